//! Places, images and counters.

use crate::{
    Atomic, Buffer, BufferKind, Builder, Flags, Global, GlobalId, GlobalKind, ImageAction,
    ImageOperands, ImageType, Math, Member, Name, Op, Packing, Precision, Register, Resource,
    ResourceKind, Scalar, Swizzle, Type, Value,
};

fn last_without_wrapping(stride: u32) -> u32 {
    (u32::MAX / stride.max(1)).saturating_sub(1)
}

impl Builder<'_> {
    /// The place or handle of a global that is not an array of resources.
    #[inline]
    pub fn global(&mut self, global: GlobalId) -> Value {
        if self.globals[global.index()].place == Value::NONE {
            self.add_place(global);
        }
        self.globals[global.index()].place
    }

    #[inline(never)]
    fn add_place(&mut self, global: GlobalId) {
        let ty = self[global].ty;
        let place = self.push(Op::Global(global), ty, Flags::empty(), &[]);
        self.globals[global.index()].place = place;
        self.global_places.push(place);
    }

    /// The place or handle of one of an array of resources. `flags` may hold `NON_UNIFORM`.
    pub fn resource_element(&mut self, global: GlobalId, index: Value, flags: Flags) -> Value {
        let element = self.element(global, &[index]);
        if !self[index].op.is_constant() {
            self.add_flags(element, flags);
        }
        element
    }

    /// The element of a global that `indices` choose: see [`Op::Global`].
    pub fn element(&mut self, global: GlobalId, indices: &[Value]) -> Value {
        let element = self.emit(Op::Global(global), self[global].ty, indices);
        self.global_places.push(element);
        element
    }

    /// A local variable, undefined unless it has an initial value.
    pub fn variable(&mut self, name: Name, ty: Type, initial: Option<Value>) -> Value {
        self.emit(Op::Variable(name), ty, initial.as_slice())
    }

    /// The place of the lane, row or element at an `int` or `uint` index. A scalar is its own lane.
    pub fn access(&mut self, place: Value, index: Value) -> Value {
        let member = self.literal(index).unwrap_or(0) as u32;
        match self.types.part(self.ty(place), member) {
            Some(ty) => self.emit(Op::Access, ty, &[place, index]),
            None => place,
        }
    }

    /// The place of the member, lane, row or element `index`.
    pub fn member(&mut self, place: Value, index: u32) -> Value {
        let index = self.uint(index);
        self.access(place, index)
    }

    /// Keeps an index that is far out of range from wrapping round to a structure that exists.
    pub fn without_wrapping(&mut self, index: Value, stride: u32) -> Value {
        let last = last_without_wrapping(stride);
        if self.upper_bound(index) <= last {
            return index;
        }
        let index = self.bitcast(index, Scalar::Uint);
        self.math_with(Math::Min, index, last)
    }

    /// The index that [`without_wrapping`](Self::without_wrapping) made `index` of, or else `index`.
    pub(crate) fn before_wrapping_guard(&self, index: Value, stride: u32) -> Value {
        let last = Some(last_without_wrapping(stride).into());
        match (self[index].op, self.ty(index), self.operands(index)) {
            (Op::Math(Math::Min), Type::UINT, &[given, most]) if self.literal(most) == last => {
                given
            }
            _ => index,
        }
    }

    /// The contents of a place.
    #[inline]
    pub fn load(&mut self, place: Value) -> Value {
        self.emit(Op::Load, self.ty(place), &[place])
    }

    /// Stores `value` in `place`.
    #[inline]
    pub fn store(&mut self, place: Value, value: Value) {
        self.emit(Op::Store, Type::VOID, &[place, value]);
    }

    /// Stores `value` in distinct lanes of a scalar or vector.
    pub fn store_lanes(&mut self, place: Value, lanes: Swizzle, value: Value) {
        if lanes.is_identity(self.ty(place).width()) {
            self.store(place, value);
        } else if lanes.width() == 1 {
            let lane = self.member(place, lanes.lane(0));
            self.store(lane, value);
        } else {
            self.emit(Op::StoreLanes(lanes), Type::VOID, &[place, value]);
        }
    }

    /// The old contents of `place`. Only a compare-and-exchange has an `expected` value.
    pub fn atomic(
        &mut self,
        atomic: Atomic,
        place: Value,
        value: Value,
        expected: Option<Value>,
    ) -> Value {
        let operands = [place, value, expected.unwrap_or(value)];
        self.emit(
            Op::Atomic(atomic),
            self.ty(place),
            &operands[..2 + usize::from(expected.is_some())],
        )
    }

    /// From `uint`s that are 0 or 1 to `bool`s as Direct3D stores them, with every bit set for true.
    pub fn spread_truth(&mut self, ones: Value) -> Value {
        self.math_with(Math::Mul, ones, u32::MAX)
    }

    /// Declares the hidden counter of a structured UAV: a storage buffer of one `uint`.
    pub fn declare_counter(&mut self, buffer: GlobalId) -> Option<GlobalId> {
        let owner = *self[buffer].resource()?;
        let name = format!("{}_counter", &self[self[buffer].name]);
        let name = self.name(&name);
        let kind = ResourceKind::Buffer(Buffer::new(
            BufferKind::Storage,
            self.layouts.vector(Scalar::Uint, 1),
        ));
        let counter = Resource {
            count: owner.count,
            counter_of: Some(buffer),
            ..Resource::new(kind, owner.register)
        };
        Some(self.add_global(Global::new(name, Type::UINT, GlobalKind::Resource(counter))))
    }

    /// Declares a constant buffer of scalars and vectors that the host sets for a pass.
    pub(crate) fn declare_host_buffer(
        &mut self,
        name: &str,
        register: Register,
        members: &[(&str, Type)],
    ) -> GlobalId {
        let (members, layouts): (Vec<_>, Vec<_>) = (members.iter())
            .map(|&(name, ty)| {
                let layout = self.layouts.vector(ty.scalar().unwrap_or(Scalar::Uint), ty.width());
                (Member { name: self.name(name), ty, precision: Precision::Full }, layout)
            })
            .unzip();
        let layout = self.layouts.structure(Packing::Registers, &layouts);
        let buffer = Buffer { bare_members: true, ..Buffer::new(BufferKind::Uniform, layout) };
        let (name, resource) =
            (self.name(name), Resource::new(ResourceKind::Buffer(buffer), register));
        let ty = self.types.structure(name, &members);
        self.add_global(Global::new(name, ty, GlobalKind::Resource(resource)))
    }

    /// Adds one to the counter in `place`, and gives the old value.
    pub fn increment_counter(&mut self, place: Value) -> Value {
        let one = self.uint(1);
        self.atomic(Atomic::Add, place, one, None)
    }

    /// Takes one from the counter in `place`, and gives the new value.
    pub fn decrement_counter(&mut self, place: Value) -> Value {
        let minus_one = self.uint(u32::MAX);
        let old = self.atomic(Atomic::Add, place, minus_one, None);
        self.math_with(Math::Sub, old, 1)
    }

    /// The type of the image behind a handle.
    pub fn image_type(&self, handle: Value) -> Option<ImageType> {
        self[self.root_global(handle)?].image()
    }

    /// An image operation.
    pub fn image(&mut self, action: ImageAction, operands: &ImageOperands) -> Value {
        let (op, list) = operands.pack(action, false);
        self.emit(Op::Image(op), self.image_result(action, operands), &list)
    }

    /// A sample, gather or fetch from a tiled resource: its result, and a status for [`Op::IsResident`].
    pub fn image_with_feedback(
        &mut self,
        action: ImageAction,
        operands: &ImageOperands,
    ) -> (Value, Value) {
        let member = |ty| Member { name: Name::NONE, ty, precision: Precision::Full };
        let members = [member(Type::UINT), member(self.image_result(action, operands))];
        let ty = self.types.structure(Name::NONE, &members);
        let (op, list) = operands.pack(action, true);
        let pair = self.emit(Op::Image(op), ty, &list);
        (self.extract(pair, 1), self.extract(pair, 0))
    }

    fn image_result(&self, action: ImageAction, operands: &ImageOperands) -> Type {
        let Some(image) = self.image_type(operands.image) else { return Type::VOID };
        match action {
            ImageAction::Sample | ImageAction::SampleProjected if operands.reference.is_some() => {
                Type::FLOAT
            }
            ImageAction::Sample
            | ImageAction::SampleProjected
            | ImageAction::Gather(_)
            | ImageAction::Fetch => Type::vector(image.scalar, 4),
            ImageAction::Store => Type::VOID,
            ImageAction::Texel => Type::vector(image.scalar, 1),
            ImageAction::Size => Type::vector(Scalar::Uint, image.size_width()),
            ImageAction::Levels | ImageAction::Samples => Type::UINT,
            ImageAction::Lod => Type::vector(Scalar::Float, 2),
        }
    }

    /// The number of mip levels of any image.
    pub fn image_levels(&mut self, image: Value) -> Value {
        if self.image_type(image).is_some_and(ImageType::has_levels) {
            self.image(ImageAction::Levels, &ImageOperands::new(image))
        } else {
            self.uint(1)
        }
    }

    /// The size of any image at a `uint` level, all zero if there is no such level. Images
    /// without levels ignore it.
    pub fn image_size(&mut self, image: Value, level: Value) -> Value {
        let mut operands = ImageOperands::new(image);
        if !self.image_type(image).is_some_and(ImageType::has_levels) {
            return self.image(ImageAction::Size, &operands);
        }
        let exists = if self.literal(level) == Some(0) {
            self.bool(true)
        } else {
            let levels = self.image_levels(image);
            self.math(Math::Lt, &[level, levels])
        };
        let first = self.uint(0);
        let level = self.select(exists, level, first);
        operands.level = Some(self.bitcast(level, Scalar::Int));
        let size = self.image(ImageAction::Size, &operands);
        let nothing = self.zero(self.ty(size));
        self.select(exists, size, nothing)
    }
}
