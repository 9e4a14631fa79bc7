//! Uniform and storage blocks, padded to Direct3D's offsets.

use super::Form;
use super::bindings::Request;
use crate::glsl::feature::{Availability, Feature};
use crate::glsl::namer::{Scope, Symbol};
use crate::glsl::points::Range;
use crate::glsl::text::{put, put_line};
use crate::glsl::writer::{Section, Writer};
use crate::glsl::{Block, Options};
use dxbc_ir::{BlockRules, Buffer, BufferKind, GlobalId, Member, Stage, TypeKind};

/// The layout rules of a kind of buffer, unless it becomes loose uniforms. A uniform block is
/// relaxed because it is only read: a vector that std140 cannot place is declared lane by lane.
pub(in crate::glsl) fn block_rules(kind: BufferKind, options: &Options) -> Option<BlockRules> {
    let has_blocks = Feature::UniformBlocks.availability(options.version) == Availability::Core;
    let extended = kind != BufferKind::Storage;
    (!extended || has_blocks && !options.conventions.loose_uniforms).then_some(BlockRules {
        extended,
        relaxed: extended,
        explicit: false,
        natural: false,
    })
}

impl<'a> Writer<'a> {
    pub(super) fn declare_buffers(&mut self) {
        let module = self.module;
        let used = module.global_ids().filter(|&id| module.usage(id).is_used());
        let buffers = used.filter_map(|id| Some((id, *module[id].buffer()?)));
        for range in [Range::UniformBlocks, Range::StorageBlocks] {
            let of_kind = buffers.clone().filter(|(_, it)| {
                (it.kind == BufferKind::Storage) == (range == Range::StorageBlocks)
            });
            let request = |(id, _): (GlobalId, _)| Request {
                register: module[id]
                    .resource()
                    .filter(|it| it.counter_of.is_none())
                    .map(|it| it.register),
                count: self.resource_count(id).unwrap_or(1),
                subject: self.subject(id),
            };
            let requests: Vec<Request> = of_kind.clone().map(request).collect();
            for ((id, buffer), binding) in of_kind.zip(self.bind(range, &requests)) {
                self.blame(id);
                self.in_section(Section::Uniforms, |w| match block_rules(buffer.kind, w.options) {
                    Some(rules) => w.declare_block(id, buffer, rules, binding),
                    None => w.declare_loose(id, buffer),
                });
            }
        }
    }

    /// Tells apart what two stages may both declare, and differently.
    pub(super) fn stage_suffix(&self) -> &'static str {
        ["_vs", "_hs", "_ds", "_gs", "_ps", "_cs"][self.module.stage as usize]
    }

    pub(super) fn members_of(&self, global: GlobalId) -> Option<&'a [Member]> {
        if let TypeKind::Struct(_, members) = self.module.types.kind(self.module[global].ty) {
            Some(members)
        } else {
            None
        }
    }

    /// The names of a block and of its instance, if it has one, and the position of its first member.
    ///
    /// Blocks of one name must be equal in all stages, and members outside an instance share one
    /// scope. So a `cbuffer` keeps its name only where no other stage can differ, and of the rest
    /// only the last stage's may leave their members bare.
    fn name_block(&mut self, id: GlobalId, buffer: Buffer) -> (Symbol, Symbol, Option<u32>) {
        let (source_name, members) = (&self.module[self.module[id].name], self.members_of(id));
        let is_shared = buffer.bare_members && !source_name.starts_with('$') && !self.is_apart();
        let is_last = matches!(self.module.stage, Stage::Pixel | Stage::Compute);
        let is_bare = is_shared || buffer.bare_members && is_last;
        let first = members
            .map(|it| self.name_members(it, if is_bare { Scope::Module } else { Scope::Members }));
        let name = self
            .names
            .claim(Scope::Module, &[source_name, if is_shared { "" } else { self.stage_suffix() }]);
        let instance = if is_bare {
            Symbol::default()
        } else {
            self.names.claim(Scope::Module, &[source_name])
        };
        (name, instance, first)
    }

    fn declare_block(
        &mut self,
        id: GlobalId,
        buffer: Buffer,
        rules: BlockRules,
        binding: Option<u32>,
    ) {
        let (global, count, members) =
            (&self.module[id], self.resource_count(id), self.members_of(id));
        let (name, instance, first) = self.name_block(id, buffer);
        let is_bare = instance.is_empty();
        self.check_depth(global.ty, members.is_none().into());
        put!(
            self,
            "\nlayout(",
            if rules.extended { "std140" } else { "std430" },
            binding.map(|_| ", binding = "),
            binding,
            ") "
        );
        if rules.extended {
            put!(self, "uniform ", name);
        } else {
            self.require(Feature::StorageBuffers);
            put!(
                self,
                self.coherence(id),
                (!global.is_writable()).then_some("readonly "),
                "buffer ",
                name
            );
        }
        self.open_block();
        match members.zip(first) {
            Some((members, first)) => {
                self.padded_members(buffer, rules, members, first, is_bare.then_some(name))
            }
            None => self.member_line(global.ty, global.precision, "data"),
        }
        self.close_block();
        put!(
            self,
            (!is_bare).then_some(" "),
            instance,
            count.map(|_| "["),
            count,
            count.map(|_| "]"),
            ";\n"
        );
        self.declared.globals[id.index()] =
            first.map_or(Form::Wrapped(instance), |first| Form::Members { instance, first });

        let is_counter = global.resource().is_some_and(|it| it.counter_of.is_some());
        let name = self.names.get(name).to_owned();
        let block = self.origin(id, 0).map(|origin| Block {
            name,
            origin,
            kind: if buffer.kind == BufferKind::Storage {
                buffer.kind
            } else {
                BufferKind::Uniform
            },
            is_counter,
            count,
            binding,
        });
        self.interface.blocks.extend(block);
    }

    /// A barrier orders only what is `coherent`, and so does the interlock.
    pub(super) fn coherence(&self, id: GlobalId) -> Option<&'static str> {
        let resource = self.module[id].resource().filter(|_| self.module[id].is_writable())?;
        (resource.coherent || resource.rasterizer_ordered || self.plan.has_uav_barrier)
            .then_some("coherent ")
    }

    fn padded_members(
        &mut self,
        buffer: Buffer,
        rules: BlockRules,
        members: &[Member],
        first: u32,
        bare: Option<Symbol>,
    ) {
        let scope = if bare.is_some() { Scope::Module } else { Scope::Members };
        let (layouts, types) = (&self.module.layouts, &self.module.types);
        let mut order: Vec<_> = (0..)
            .zip(members)
            .map(|(index, member)| (layouts.part(buffer.layout, index), index, member))
            .collect();
        order.sort_by_key(|(field, ..)| field.offset);
        let mut end = 0u32;
        for (field, index, member) in order {
            let alignment = match member.ty.scalar() {
                Some(scalar) => scalar.size() * member.ty.width().next_power_of_two(),
                None if rules.extended => 16,
                None => 4,
            };
            let is_split = !field.offset.is_multiple_of(alignment);
            if is_split || end.next_multiple_of(alignment) < field.offset {
                self.pad(end, field.offset, bare.unwrap_or_default(), scope);
            }
            if is_split {
                self.split_member(member, first + index, scope);
            } else {
                self.member_line(
                    member.ty,
                    member.precision,
                    self.declared.members[(first + index) as usize],
                );
            }
            end = field.offset
                + layouts.target_size(types, member.ty, field.layout, rules).unwrap_or(0);
        }
    }

    fn split_member(&mut self, member: &Member, position: u32, scope: Scope) {
        self.declared.split_members.insert(position, self.declared.members.len() as u32);
        for lane in &["_x", "_y", "_z", "_w"][..member.ty.width() as usize] {
            let name = self.names.claim(scope, &[&self.module[member.name], lane]);
            self.declared.members.push(name);
            self.member_line(member.ty.with_width(1), member.precision, name);
        }
    }

    /// Fills the bytes from `at` to `end`, with vectors where they fit.
    fn pad(&mut self, mut at: u32, end: u32, block: Symbol, scope: Scope) {
        while at < end {
            let vectors = (at.is_multiple_of(16) && end - at >= 16).then_some((end - at) / 16);
            let name = format!("{}_pad{at}", self.names.get(block));
            let name = self.names.claim(scope, &[&name]);
            match vectors {
                Some(count) => put_line!(self, "vec4 ", name, "[", count, "];"),
                None => put_line!(self, "float ", name, ";"),
            }
            at += vectors.map_or(4, |count| 16 * count);
        }
    }
}
