//! The globals behind handles. Each is made when it is first used.
//!
//! Before Shader Model 5.1 each element of an array is a resource of its own, as it is in bytecode.

use std::fmt::Write;

use dxbc_ir::hlsl::{self};
use dxbc_ir::{
    self as ir, Buffer, BufferKind, Count, Flags, Global, GlobalId, GlobalKind, Math, Register,
    RegisterClass, Resource, ResourceKind, Value,
};

use super::Lowerer;
use super::claim::{add, class_of};
use super::object::{Bound, Handle, Slot, UNSET};
use super::selector::Selector;
use crate::Map;
use crate::diagnostic::Result;
use crate::hir::{Placement, Qualifiers, VariableId};
use crate::keyword::Modifiers;
use crate::types::{Access, Counter, Dimension, Majorness, Object, Scalar, Texture, Type};

/// Which of the resources that go with one object is meant.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Part {
    Itself,
    Counter,
    /// The texture of a Direct3D 9 sampler, which a function of this shape reads.
    Texture(Dimension),
    /// What the host has chosen for an interface.
    Selector,
}

#[derive(Default)]
pub(super) struct Resources {
    /// By variable, object and part: the global, and the element of it.
    made: Map<(VariableId, u32, Part), (GlobalId, Option<u32>)>,
    pub(super) claims: Map<(VariableId, RegisterClass), usize>,
    /// The claims of the textures that samplers imply, and the one dimension that each variable has.
    pub(super) implied: Map<VariableId, (usize, Dimension)>,
    /// What the host sets for the interfaces in each variable, in their order.
    pub(super) selectors: Map<VariableId, Vec<Selector>>,
}

impl Resources {
    pub(super) fn clear(&mut self) {
        let Self { made, claims, implied, selectors } = self;
        made.clear();
        claims.clear();
        implied.clear();
        selectors.clear();
    }
}

/// An object, or an array of nothing but objects, inside a variable.
struct Leaf {
    ty: Type,
    /// What follows the variable's name in its own.
    path: String,
    /// The position of the object in question within `ty`.
    element: u32,
    /// How many registers of each class come before `ty` in the variable.
    before: [u32; 4],
}

impl<'a> Lowerer<'a> {
    /// The IR handle or place of a resource.
    pub(super) fn resource(&mut self, handle: Handle, part: Part) -> Result<Value> {
        match handle.slot {
            Slot::Unset => Err(self.error(UNSET)),
            Slot::Bound(bound) => self.bound_resource(bound, part),
            Slot::Chosen(choice) => {
                let like = self.global_like(handle.ty, part)?;
                Ok(self.stand_in(choice, like, part))
            }
        }
    }

    /// The type of the variable that an object is in, if that is known.
    pub(super) fn declared_type(&self, handle: Handle) -> Type {
        match handle.slot {
            Slot::Bound(bound) => self.program.variables[bound.variable].ty,
            _ => handle.ty,
        }
    }

    /// A global that any code can be built on that suits `part` of an object of type `ty`.
    #[cold]
    fn global_like(&mut self, ty: Type, part: Part) -> Result<Global> {
        let object = self.program.types.as_object(ty);
        let (contents, kind) = match (part, object) {
            (Part::Counter | Part::Selector, _) | (_, None) => {
                let layout = self.b.layouts.vector(ir::Scalar::Uint, 1);
                (ir::Type::UINT, ResourceKind::Buffer(Buffer::new(BufferKind::Storage, layout)))
            }
            (_, Some(object)) => {
                let placement = Placement { input_attachment: Some(0), ..Placement::default() };
                let part = self.shaped(ty, part)?;
                self.resource_kind(object, part, &placement)?
            }
        };
        let class = object.and_then(class_of).unwrap_or(RegisterClass::Constant);
        let mut resource = Resource::new(kind, Register { class, index: 0, space: 0 });
        resource.count = Count::Unbounded;
        Ok(Global::new(ir::Name::NONE, contents, GlobalKind::Resource(resource)))
    }

    /// The resource that takes the place of a stand-in.
    #[cold]
    pub(super) fn chosen_resource(
        &mut self,
        bound: Bound,
        part: Part,
        stand_in: GlobalId,
    ) -> Result<Value> {
        let resource = self.bound_resource(bound, part)?;
        let image = |global: GlobalId| {
            self.b[global].image().map(|it| (it.dimension, it.arrayed, it.scalar))
        };
        let is_alike = self.b.ty(resource) == self.b[stand_in].ty
            && self.b.root_global(resource).and_then(image) == image(stand_in);
        if is_alike {
            Ok(resource)
        } else {
            Err(self.error("this object is declared as another kind"))
        }
    }

    fn shaped(&mut self, declared: Type, part: Part) -> Result<Part> {
        let Part::Texture(written) = part else { return Ok(part) };
        self.shape_behind(declared, written).map(Part::Texture)
    }

    fn bound_resource(&mut self, handle: Bound, part: Part) -> Result<Value> {
        if part == Part::Selector {
            return self.selector(handle);
        }
        let part = self.shaped(self.program.variables[handle.variable].ty, part)?;
        let (global, element) = self.global_of(handle.variable, handle.offset, part)?;
        let Some(element) = element else { return Ok(self.b.global(global)) };
        let element = self.b.uint(element);
        let index = handle.index.map_or(element, |index| self.b.math(Math::Add, &[index, element]));
        let flags = if handle.is_non_uniform { Flags::NON_UNIFORM } else { Flags::empty() };
        Ok(self.b.resource_element(global, index, flags))
    }

    fn global_of(
        &mut self,
        id: VariableId,
        offset: u32,
        part: Part,
    ) -> Result<(GlobalId, Option<u32>)> {
        if let Some(&known) = self.shader.resources.made.get(&(id, offset, part)) {
            return Ok(known);
        }
        let leaf = self.leaf(id, offset);
        let has_binding = self
            .program
            .placement(&self.program.variables[id])
            .is_some_and(|it| it.binding.is_some());
        let is_unbounded = self.program.types.lengths(leaf.ty).next() == Some(None);
        let is_array = matches!(leaf.ty, Type::Array(_))
            && (self.options.profile.has_spaces() || has_binding || is_unbounded);
        let made = match (is_array, leaf.element) {
            (true, element @ 1..) => (self.global_of(id, offset - element, part)?.0, Some(element)),
            _ => (self.make_global(id, offset, leaf, is_array, part)?, is_array.then_some(0)),
        };
        self.shader.resources.made.insert((id, offset, part), made);
        Ok(made)
    }

    fn leaf(&self, id: VariableId, offset: u32) -> Leaf {
        let (types, variable) = (&self.program.types, &self.program.variables[id]);
        let mut leaf =
            Leaf { ty: variable.ty, path: String::new(), element: offset, before: [0; 4] };
        while !matches!(types.innermost(leaf.ty), Type::Object(_)) {
            // Writing to a `String` cannot fail.
            match leaf.ty {
                Type::Array(array) => {
                    leaf.ty = types[array].element;
                    let stride = self.object_count(leaf.ty).max(1);
                    let _ = write!(leaf.path, "[{}]", leaf.element / stride);
                    add(&mut leaf.before, self.register_classes(leaf.ty), leaf.element / stride);
                    leaf.element %= stride;
                }
                Type::Struct(structure) => {
                    let fields = &types[structure].fields;
                    let earlier = fields.partition_point(|it| it.start.objects <= leaf.element);
                    let Some((field, earlier)) = fields[..earlier].split_last() else { break };
                    earlier
                        .iter()
                        .for_each(|it| add(&mut leaf.before, self.register_classes(it.ty), 1));
                    let _ = write!(leaf.path, ".{}", &self.symbols[field.name]);
                    (leaf.ty, leaf.element) = (field.ty, leaf.element - field.start.objects);
                }
                _ => break,
            }
        }
        leaf
    }

    fn make_global(
        &mut self,
        id: VariableId,
        offset: u32,
        mut leaf: Leaf,
        is_array: bool,
        part: Part,
    ) -> Result<GlobalId> {
        let (types, variable) = (&self.program.types, &self.program.variables[id]);
        let object = types.as_object(types.innermost(leaf.ty));
        let found = object.and_then(|it| Some((it, class_of(it)?)));
        let found = found.and_then(|(object, class)| {
            Some((object, class, *self.shader.resources.claims.get(&(id, class))?))
        });
        let (object, class, mut claim) =
            found.ok_or_else(|| self.error("this object cannot be bound to a shader"))?;
        let distance = leaf.before[class as usize].saturating_add(leaf.element);
        let no_placement = Placement::default();
        let placement = self.program.placement(variable).unwrap_or(&no_placement);
        if part == Part::Counter {
            return self
                .make_counter(id, offset, placement)
                .inspect(|&it| self.shader.claims[claim].resources.push((it, distance)));
        }
        if let Part::Texture(dimension) = part {
            claim = self.texture_claim(id, claim, dimension)?;
        }
        let (ty, kind) = self.resource_kind(object, part, placement)?;
        let mut resource = Resource::new(
            kind,
            Register { class: self.shader.claims[claim].class, index: 0, space: 0 },
        );
        resource.count = match types.lengths(leaf.ty).next() {
            Some(None) => Count::Unbounded,
            Some(_) if is_array => Count::Array(self.object_count(leaf.ty)),
            _ => Count::One,
        };
        resource.binding = placement
            .binding
            .map(|it| ir::Binding { binding: it.binding.saturating_add(offset), ..it });
        resource.coherent = variable.qualifiers.has(Modifiers::GLOBALLY_COHERENT);
        resource.rasterizer_ordered = object.access() == Access::RasterizerOrdered;
        resource.attachment = placement.input_attachment;
        if let Object::Texture(Texture { element, norm, .. }) = object {
            resource.texel = Some(ir::Texel { lanes: types.size(element).total() as u8, norm });
        }
        if !is_array && matches!(leaf.ty, Type::Array(_)) {
            let _ = write!(leaf.path, "[{}]", leaf.element);
        }
        let name = self.qualified(variable.namespace, variable.name, &leaf.path)?;
        let mut global = Global::new(name, ty, GlobalKind::Resource(resource));
        global.precision = match object {
            Object::Sampler(it) if it.is_half => self.precision(Type::scalar(Scalar::Half)),
            _ => self.precision(object.element().unwrap_or(Type::Void)),
        };
        let global = self.b.add_global(global);
        self.shader.claims[claim].resources.push((global, distance));
        let particular = self.particular(object).filter(|_| part == Part::Itself);
        self.shader.objects.extend(particular.map(|it| (global, it)));
        self.describe_element(id, object);
        Ok(global)
    }

    fn particular(&self, object: Object) -> Option<hlsl::Object> {
        Some(match object {
            Object::Sampler(sampler) if sampler.compares => hlsl::Object::ComparisonSampler,
            Object::Texture(Texture { samples: Some(count), .. }) => {
                hlsl::Object::Multisampled(count)
            }
            Object::Texture(it)
                if self.program.types.texel_scalar(it.element) == Scalar::Double =>
            {
                hlsl::Object::DoubleTexels
            }
            Object::Raw(_) => hlsl::Object::Raw,
            Object::Structured { counter: Counter::Append, .. } => hlsl::Object::Append,
            Object::Structured { counter: Counter::Consume, .. } => hlsl::Object::Consume,
            _ => return None,
        })
    }

    /// The IR's types do not tell every matrix from a vector or an array, so reflection asks here.
    fn describe_element(&mut self, id: VariableId, object: Object) {
        let (element, modifiers) = match object {
            Object::Structured { element, majorness: Majorness::Row, .. } => {
                (element, Modifiers::ROW_MAJOR)
            }
            Object::Structured { element, .. } | Object::Constants { element, .. } => {
                (element, Modifiers::empty())
            }
            _ => return,
        };
        if self.uniform(id).is_some_and(|it| it.element.is_none()) {
            let qualifiers = Qualifiers { modifiers, ..Qualifiers::default() };
            let declared = self.declaration(self.program.variables[id].name, element, qualifiers);
            if let Some(uniform) = self.uniform(id) {
                uniform.element = Some(Box::new(declared));
            }
        }
    }

    fn make_counter(
        &mut self,
        id: VariableId,
        offset: u32,
        placement: &Placement,
    ) -> Result<GlobalId> {
        let (buffer, _) = self.global_of(id, offset, Part::Itself)?;
        let counter =
            self.b.declare_counter(buffer).ok_or_else(|| self.error("this has no counter"))?;
        if let (Some(binding), GlobalKind::Resource(resource)) =
            (placement.counter_binding, &mut self.b[counter].kind)
        {
            resource.binding =
                Some(ir::Binding { set: placement.binding.map_or(0, |it| it.set), binding });
        }
        Ok(counter)
    }
}
