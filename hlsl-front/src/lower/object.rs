//! Objects at compile time.
//!
//! The objects inside a value are numbered in the order of its components. A uniform's objects are
//! named by the variable and that number, so taking a member or element only adds to the number. A
//! local variable has one [`Slot`] for each, which says what was last assigned.

use dxbc_ir::{Math, Scalar, Value};

use super::{Lowerer, Operand};
use crate::diagnostic::Result;
use crate::hir::VariableId;
use crate::types::Type;

/// An object of a uniform, or of a parameter of the entry point.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Handle {
    pub(super) variable: VariableId,
    pub(super) offset: u32,
    /// A `uint` added to `offset` at run time.
    pub(super) index: Option<Value>,
    pub(super) is_non_uniform: bool,
}

impl Handle {
    pub(super) fn first_of(variable: VariableId) -> Self {
        Self { variable, offset: 0, index: None, is_non_uniform: false }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Slot {
    Unset,
    /// It depends on the path taken at run time.
    Ambiguous,
    Bound(Handle),
}

/// The first of a value's objects; the others follow it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Objects {
    /// There are none, or none is bound.
    None,
    Bound(Handle),
    /// A position in the lowerer's slots.
    Slots(u32),
}

impl Objects {
    pub(super) fn skip(self, count: u32) -> Self {
        match self {
            Self::None => Self::None,
            Self::Bound(handle) => {
                Self::Bound(Handle { offset: handle.offset.saturating_add(count), ..handle })
            }
            Self::Slots(first) => Self::Slots(first + count),
        }
    }
}

impl Lowerer<'_> {
    pub(super) fn object_count(&self, ty: Type) -> u32 {
        if matches!(ty, Type::Numeric(_)) { 0 } else { self.program.types.size(ty).objects }
    }

    /// Unset slots for a variable of type `ty`.
    pub(super) fn new_slots(&mut self, ty: Type) -> Result<Objects> {
        self.add_slots(&vec![Slot::Unset; self.object_count(ty) as usize])
    }

    pub(super) fn add_slots(&mut self, slots: &[Slot]) -> Result<Objects> {
        if slots.is_empty() {
            return Ok(Objects::None);
        }
        self.spend(slots.len())?;
        self.shader.slots.extend_from_slice(slots);
        Ok(Objects::Slots((self.shader.slots.len() - slots.len()) as u32))
    }

    fn slot(&self, objects: Objects) -> Slot {
        match objects {
            Objects::None => Slot::Unset,
            Objects::Bound(handle) => Slot::Bound(handle),
            Objects::Slots(position) => self.shader.slots[position as usize],
        }
    }

    /// What each object of a value of type `ty` is just now.
    pub(super) fn snapshot(&mut self, objects: Objects, ty: Type) -> Result<Vec<Slot>> {
        let count = self.object_count(ty);
        if count == 0 {
            return Ok(Vec::new());
        }
        self.spend(count as usize)?;
        Ok((0..count).map(|at| self.slot(objects.skip(at))).collect())
    }

    /// Objects that later assignments to `objects` do not change, in slots of their own if `is_written`.
    pub(super) fn copy_objects(
        &mut self,
        objects: Objects,
        ty: Type,
        is_written: bool,
    ) -> Result<Objects> {
        if !is_written && !matches!(objects, Objects::Slots(_)) {
            return Ok(objects);
        }
        let slots = self.snapshot(objects, ty)?;
        self.add_slots(&slots)
    }

    pub(super) fn assign_objects(&mut self, target: Objects, slots: &[Slot]) -> Result<()> {
        let Objects::Slots(first) = target else {
            return Err(self.error("this object cannot be assigned"));
        };
        self.shader.slots[first as usize..][..slots.len()].copy_from_slice(slots);
        Ok(())
    }

    pub(super) fn join_objects(&mut self, ty: Type, operands: &[Operand]) -> Result<Objects> {
        let mut slots = Vec::new();
        for operand in operands {
            slots.extend(self.snapshot(operand.objects, operand.ty)?);
        }
        if slots.len() != self.object_count(ty) as usize {
            return Err(self
                .error("a class instance cannot be stored as an interface in an array or struct"));
        }
        self.add_slots(&slots)
    }

    /// The objects of the element at a run-time `index` of an array of `element`.
    pub(super) fn index_objects(
        &mut self,
        array: Objects,
        element: Type,
        index: Value,
        is_non_uniform: bool,
    ) -> Result<Objects> {
        let innermost = self.program.types.innermost(element);
        let can_be_indexed = self.program.types.is_interface(innermost)
            || matches!(innermost, Type::Object(_)) && self.options.profile.has_spaces();
        let (Objects::Bound(mut handle), true) = (array, can_be_indexed) else {
            return Err(self.error("this index must be a constant; only a global array of objects in Shader Model 5.1 takes any other"));
        };
        let (index, stride) = (self.b.convert(index, Scalar::Uint), self.object_count(element));
        let scaled = self.b.math_with(Math::Mul, index, stride);
        handle.index =
            Some(handle.index.map_or(scaled, |outer| self.b.math(Math::Add, &[outer, scaled])));
        handle.is_non_uniform |= is_non_uniform;
        Ok(Objects::Bound(handle))
    }

    /// The global that an object about to be used is.
    pub(super) fn handle(&mut self, object: Operand) -> Result<Handle> {
        match self.slot(object.objects) {
            Slot::Bound(handle) => Ok(handle),
            Slot::Unset => Err(self.error("this object is used before it is given a value")),
            Slot::Ambiguous => {
                Err(self.error("which object this is must be known at compile time"))
            }
        }
    }
}

/// Keeps in `slots` only what `others` agrees on.
pub(super) fn merge(slots: &mut [Slot], others: &[Slot]) {
    for (slot, other) in slots.iter_mut().zip(others).filter(|(slot, other)| *slot != *other) {
        *slot = if *other == Slot::Unset { *slot } else { Slot::Ambiguous };
    }
}
