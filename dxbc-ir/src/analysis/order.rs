//! Program order within a list that is being built.

use super::ValueMap;
use crate::{Module, Value};

/// Numbers the instructions of a list as it grows at its end, and only when it is asked.
#[derive(Debug)]
pub(crate) struct Order {
    /// They count from 1.
    positions: ValueMap<u32>,
    /// The last instruction that has a number.
    numbered: Value,
    count: u32,
}

impl Order {
    pub(crate) fn after(head: Value) -> Order {
        Order { positions: ValueMap::default(), numbered: head, count: 0 }
    }

    /// Whether `value` stands before `marker`, or in no list.
    pub(crate) fn precedes(&mut self, module: &Module, value: Value, marker: Value) -> bool {
        for later in module.following(self.numbered) {
            self.count += 1;
            self.positions[later] = self.count;
            self.numbered = later;
        }
        self.positions[value] < self.positions[marker]
    }

    /// What [`rewind`](Self::rewind) needs if the list is cut back to its present end.
    pub(crate) fn mark(&self) -> Value {
        self.numbered
    }

    pub(crate) fn rewind(&mut self, mark: Value) {
        self.numbered = mark;
    }
}
