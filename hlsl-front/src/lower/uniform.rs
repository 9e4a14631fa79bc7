//! Uniform variables, and the constant buffers that hold their numbers.

use dxbc_ir::hlsl::{self, Claim, Length, Uniform};
use dxbc_ir::{
    self as ir, BufferKind, Global, GlobalId, GlobalKind, Member, Register, RegisterClass,
    Resource, ResourceKind,
};
use smallvec::SmallVec;

use super::Lowerer;
use super::layout::{Reading, Rules};
use super::object::Objects;
use super::offsets::Held;
use super::place::{Data, Home};
use crate::ast::Name;
use crate::diagnostic::Result;
use crate::hir::{BufferId, FunctionId, NamespaceId, Placement, Storage, VariableId};
use crate::keyword::Modifiers;
use crate::source::Span;

type Variables = SmallVec<[VariableId; 16]>;

/// A buffer to declare.
pub(super) struct Block<'a> {
    pub(super) name: ir::Name,
    pub(super) span: Span,
    pub(super) is_texture: bool,
    /// `register(c3)` places a member, as it does only in `$Globals`.
    pub(super) takes_registers: bool,
    pub(super) placement: &'a Placement,
}

impl Lowerer<'_> {
    /// Buffers claim their registers in fxc's order: `$Globals`, `$Params`, and then as declared.
    pub(super) fn declare_uniforms(&mut self, entry: FunctionId) -> Result<()> {
        let program = self.program;
        let globals =
            || program.variables.iter().filter(|(_, it)| matches!(it.storage, Storage::Uniform(_)));
        let pushed = |variable| program.placement(variable).filter(|it| it.is_push_constant);
        let (mut loose, mut passed, mut bound) =
            (Variables::new(), Variables::new(), Variables::new());
        let mut with_interfaces = Variables::new();
        for (id, variable) in globals() {
            self.list_uniform(id)?;
            if self.may_need_selectors(variable.ty) {
                with_interfaces.push(id);
            }
            let is_loose = matches!(variable.storage, Storage::Uniform(buffer) if buffer.is_none_or(|it| self.is_dissolved(it)));
            if is_loose && pushed(variable).is_none() {
                loose.push(id);
            }
        }
        for &id in &program.functions[entry].parameters {
            if self.shader.arguments.contains_key(&id) {
                continue;
            }
            let is_uniform = program.variables[id].qualifiers.has(Modifiers::UNIFORM);
            let may_need_selectors = self.may_need_selectors(program.variables[id].ty);
            if may_need_selectors {
                with_interfaces.push(id);
            }
            if is_uniform
                || may_need_selectors
                || self.register_classes(program.variables[id].ty) != [0; 4]
            {
                self.list_uniform(id)?;
                bound.push(id);
            }
            if is_uniform {
                if self.options.profile.is_d3d9() { &mut loose } else { &mut passed }.push(id);
            }
        }
        if self.has_register_files() {
            loose.iter().try_for_each(|&id| self.declare_constant(id))?;
        } else {
            let placement = Placement { binding: program.globals_binding, ..Placement::default() };
            self.implicit_block("$Globals", &loose, &placement)?;
        }
        self.implicit_block("$Params", &passed, &Placement::default())?;

        let mut buffers = program.buffers.iter().peekable();
        for (id, variable) in globals() {
            while let Some((buffer, _)) =
                buffers.next_if(|(_, it)| it.variables.start <= id.index())
            {
                self.written_block(buffer)?;
            }
            if let Some(placement) = pushed(variable) {
                self.implicit_block("$PushConstants", &[id], placement)?;
            }
            self.claim_objects(id)?;
        }
        buffers.try_for_each(|(buffer, _)| self.written_block(buffer))?;
        bound.iter().try_for_each(|&id| self.claim_objects(id))?;
        if with_interfaces.is_empty() { Ok(()) } else { self.declare_selectors(&with_interfaces) }
    }

    #[inline(never)]
    fn list_uniform(&mut self, id: VariableId) -> Result<()> {
        let variable = &self.program.variables[id];
        let objects =
            if self.object_count(variable.ty) > 0 { Objects::of(id) } else { Objects::NONE };
        *self.home(id) = Home { objects, ..Home::new(variable.ty, Data::None) };
        let size = self.program.types.size(variable.ty);
        let is_interface =
            self.program.types.is_interface(self.program.types.innermost(variable.ty));
        if size.scalars == 0 && !is_interface && self.register_classes(variable.ty) == [0; 4] {
            return Ok(());
        }
        self.spend(1)?;
        let mut uniform =
            Uniform::new(self.declaration(variable.name, variable.ty, variable.qualifiers));
        if variable.namespace.is_some() {
            uniform.declaration.name = self.qualified(variable.namespace, variable.name, "")?;
        }
        if let Some(written) = variable.initializer.and_then(|it| self.folded(it)) {
            let major = variable.qualifiers.majorness();
            uniform.default = Some(self.reread(written, variable.ty, major, Reading::Default)?);
        }
        self.shader.uniform_positions[id.index()] = Some(self.shader.uniforms.len() as u32);
        self.shader.uniforms.push(uniform);
        Ok(())
    }

    /// The name by which a host knows a uniform, such as `sky::layers[1].image`.
    pub(super) fn qualified(
        &mut self,
        namespace: Option<NamespaceId>,
        name: Name,
        path: &str,
    ) -> Result<ir::Name> {
        if namespace.is_none() && path.is_empty() {
            return Ok(self.name(name.symbol));
        }
        let namespaces = &self.program.namespaces;
        let outwards = std::iter::successors(namespace, |&id| namespaces[id].outer);
        let names = [name].into_iter().chain(outwards.map(|id| namespaces[id].name));
        let mut names: Vec<&str> = names.map(|it| &self.symbols[it.symbol]).collect();
        names.reverse();
        let text = names.join("::") + path;
        self.spend(text.len() / 16).map(|()| self.b.name(&text))
    }

    pub(super) fn uniform(&mut self, id: VariableId) -> Option<&mut Uniform> {
        let position = (*self.shader.uniform_positions.get(id.index())?)?;
        self.shader.uniforms.get_mut(position as usize)
    }

    pub(super) fn mark_used(&mut self, id: VariableId) {
        if let Some(uniform) = self.uniform(id) {
            uniform.is_used = true;
        }
    }

    #[inline(never)]
    fn implicit_block(
        &mut self,
        name: &str,
        members: &[VariableId],
        placement: &Placement,
    ) -> Result<()> {
        let mut with_numbers = members
            .iter()
            .map(|&id| &self.program.variables[id])
            .filter(|it| self.program.types.size(it.ty).scalars > 0);
        let Some(span) = with_numbers.next().map(|first| first.name.span) else { return Ok(()) };
        let block = Block {
            name: self.b.name(name),
            span,
            is_texture: false,
            takes_registers: name == "$Globals",
            placement,
        };
        self.declare_block(&block, members)
    }

    fn written_block(&mut self, id: BufferId) -> Result<()> {
        if self.is_dissolved(id) {
            return Ok(());
        }
        let (buffer, mut members) = (&self.program.buffers[id], Variables::new());
        self.program.members(id).for_each(|(member, _)| members.push(member));
        let (name, span) = (self.qualified(buffer.namespace, buffer.name, "")?, buffer.name.span);
        let class = if buffer.is_texture { 't' } else { 'b' };
        if self.clauses(&buffer.placement).next().is_some()
            && self.stated(&buffer.placement, class).is_none()
        {
            let message = format!("this buffer needs a `{class}` register");
            self.report.tolerate(self.options.profile.takes_glslang_forms(), span, &message)?;
        }
        let block = Block {
            name,
            span,
            is_texture: buffer.is_texture,
            takes_registers: false,
            placement: &buffer.placement,
        };
        self.declare_block(&block, &members)
    }

    pub(super) fn declare_block(
        &mut self,
        block: &Block<'_>,
        variables: &[VariableId],
    ) -> Result<()> {
        let offsets: SmallVec<[_; 16]> =
            variables.iter().map(|&id| self.stated_offset(block, id)).collect();
        let is_placed_loosely = block.takes_registers
            && self.options.profile.has_spaces()
            && offsets.iter().any(Option::is_some);
        let rules = if is_placed_loosely { Rules::MixedRegisters } else { self.register_rules() };
        let (mut held, mut with_numbers) = (SmallVec::<[_; 16]>::new(), SmallVec::<[_; 16]>::new());
        let mut members = SmallVec::<[_; 16]>::new();
        for (&id, offset) in variables.iter().zip(offsets) {
            let variable = &self.program.variables[id];
            let rules = if offset.is_some() && rules == Rules::Registers {
                Rules::MixedRegisters
            } else {
                rules
            };
            let layout = self.layout(variable.ty, variable.qualifiers.majorness(), rules);
            if let Some(ty) = self.ir_type(variable.ty) {
                let name = self.uniform(id).map_or(ir::Name::NONE, |it| it.declaration.name);
                members.push(Member { name, ty, precision: self.precision(variable.ty) });
                with_numbers.push((id, block.takes_registers && offset.is_some()));
            } else if !self.is_empty_aggregate(variable.ty) || !self.has_fxc_buffers() {
                continue;
            }
            held.push(Held { ty: variable.ty, offset, layout });
        }
        let fields = match block.takes_registers {
            true => self.place_globals(&held, rules),
            false => self.place_members(&held, None, rules),
        };
        let (claim, Some(global)) = self.add_block(block, &members, &fields) else { return Ok(()) };
        for (member, (id, has_register)) in (0..).zip(with_numbers) {
            self.home(id).data = Data::Member(global, member);
            if let Some(uniform) = self.uniform(id) {
                uniform.storage = Some(hlsl::Storage { buffer: claim, member, has_register });
            }
        }
        Ok(())
    }

    /// Returns the block's claim and, unless it is empty, its global.
    pub(super) fn add_block(
        &mut self,
        block: &Block<'_>,
        members: &[Member],
        fields: &[ir::Field],
    ) -> (usize, Option<GlobalId>) {
        let (class, kind) = match block {
            Block { is_texture: true, .. } => (RegisterClass::Texture, BufferKind::Storage),
            _ if block.placement.is_push_constant => {
                (RegisterClass::Constant, BufferKind::PushConstant)
            }
            _ => (RegisterClass::Constant, BufferKind::Uniform),
        };
        let global = (!members.is_empty()).then(|| {
            let mut buffer = ir::Buffer::new(kind, self.b.layouts.fields(fields));
            buffer.bare_members = true;
            let mut resource =
                Resource::new(ResourceKind::Buffer(buffer), Register { class, index: 0, space: 0 });
            resource.binding = block.placement.binding;
            let ty = self.b.types.structure(block.name, members);
            self.b.add_global(Global::new(block.name, ty, GlobalKind::Resource(resource)))
        });
        let register = self.stated(block.placement, class.letter());
        self.shader.claims.push(Claim {
            name: block.name,
            range: block.span,
            class,
            index: register.map(|it| it.index),
            space: register.map_or(0, |it| it.space),
            length: Length::Whole(1),
            resources: global.map_or_else(SmallVec::new, |it| [(it, 0)].into()),
        });
        (self.shader.claims.len() - 1, global)
    }
}
