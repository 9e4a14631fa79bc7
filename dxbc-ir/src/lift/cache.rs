//! Recent loads and casts, so that reading the same operand again emits nothing.

use crate::{GlobalId, Scalar, Swizzle, Value};

const SLOTS: usize = 256;

/// A value, or the complement of a global, and what is taken from it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Key([u32; 3]);

impl Key {
    /// Lanes of a value in some type.
    #[inline]
    pub(super) fn cast(value: Value, swizzle: Swizzle, scalar: Scalar) -> Key {
        Key([value.0, swizzle.bits(), scalar as u32])
    }

    /// A part of a read-only global, at a run-time index plus a constant.
    #[inline]
    pub(super) fn load(global: GlobalId, index: Option<Value>, offset: u32) -> Key {
        Key([!global.0, index.unwrap_or(Value::NONE).0, offset])
    }

    #[inline]
    fn slot(self) -> usize {
        let [whole, part, detail] = self.0;
        let mixed = (whole << 14 ^ part << 3).wrapping_add(detail);
        mixed.wrapping_mul(0x9e37_79b1) as usize >> (32 - SLOTS.ilog2())
    }
}

/// A region, by its depth and a number that no other region has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Scope {
    depth: u32,
    serial: u32,
}

/// A direct-mapped table: a miss costs only a repeated instruction.
#[derive(Debug)]
pub(super) struct Cache {
    entries: Vec<(Key, Value, Scope)>,
    /// By slot: one more than the position of its entry, or 0. Only this has to be cleared.
    slots: [u16; SLOTS],
    /// The serials of the open regions, outermost first, and where the current function's begin.
    open: Vec<u32>,
    function: u32,
    serial: u32,
}

impl Default for Cache {
    fn default() -> Cache {
        Cache {
            entries: Vec::with_capacity(64),
            slots: [0; SLOTS],
            open: Vec::new(),
            function: 0,
            serial: 0,
        }
    }
}

impl Cache {
    pub(super) fn clear(&mut self) {
        self.entries.clear();
        self.slots.fill(0);
        self.open.clear();
        (self.function, self.serial) = (0, 0);
    }

    pub(super) fn enter(&mut self) {
        self.serial += 1;
        self.open.push(self.serial);
    }

    pub(super) fn leave(&mut self) {
        self.open.pop();
    }

    /// Hides what the calling function has, and gives what [`Self::leave_function`] needs.
    pub(super) fn enter_function(&mut self) -> u32 {
        self.enter();
        std::mem::replace(&mut self.function, self.open.len() as u32 - 1)
    }

    pub(super) fn leave_function(&mut self, outer: u32) {
        self.open.truncate(self.function as usize);
        self.function = outer;
    }

    pub(super) fn current_scope(&self) -> Scope {
        self.scope_at(self.open.len().saturating_sub(1) as u32)
    }

    pub(super) fn function_scope(&self) -> Scope {
        self.scope_at(self.function)
    }

    fn scope_at(&self, depth: u32) -> Scope {
        Scope { depth, serial: self.open.get(depth as usize).copied().unwrap_or(0) }
    }

    #[inline]
    pub(super) fn get(&self, key: Key) -> Option<Value> {
        let (held, value, scope) =
            *self.entries.get(usize::from(self.slots[key.slot()]).wrapping_sub(1))?;
        (held == key && scope.depth >= self.function && self.scope_at(scope.depth) == scope)
            .then_some(value)
    }

    #[inline]
    pub(super) fn put(&mut self, key: Key, value: Value, scope: Scope) -> Value {
        let slot = &mut self.slots[key.slot()];
        match self.entries.get_mut(usize::from(*slot).wrapping_sub(1)) {
            Some(entry) => *entry = (key, value, scope),
            None => {
                self.entries.push((key, value, scope));
                *slot = self.entries.len() as u16;
            }
        }
        value
    }
}
