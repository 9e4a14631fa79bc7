//! Use lists: from a value to the instructions that name it.

use super::ValueMap;
use crate::{FunctionId, Module, Op, Value};
use smallvec::SmallVec;

/// An operand of an instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Use {
    /// The instruction.
    pub user: Value,
    /// Which of its operands it is.
    pub position: usize,
}

/// The uses of values in one function, as they were when it was listed.
#[derive(Debug, Default)]
pub struct Uses {
    /// By value: the position of its list.
    positions: ValueMap<Option<u32>>,
    lists: Vec<List>,
}

type List = SmallVec<[Use; 2]>;

impl Uses {
    /// Lists the uses of the values that are `wanted`.
    pub fn of(module: &Module, function: FunctionId, wanted: impl Fn(Op) -> bool) -> Uses {
        let mut uses = Uses::default();
        for user in module.body(function) {
            for (position, &operand) in module.operands(user).iter().enumerate() {
                if wanted(module[operand].op) {
                    uses.list_mut(operand).push(Use { user, position });
                }
            }
        }
        uses
    }

    /// The uses of `value`, in program order.
    pub fn get(&self, value: Value) -> &[Use] {
        self.positions[value].map_or(&[], |position| &self.lists[position as usize])
    }

    fn list_mut(&mut self, value: Value) -> &mut List {
        let position = *self.positions[value].get_or_insert_with(|| {
            self.lists.push(List::new());
            self.lists.len() as u32 - 1
        });
        &mut self.lists[position as usize]
    }

    /// The instructions that use a place or a part of it, those that take the parts included.
    pub fn accesses(&self, module: &Module, place: Value) -> impl Iterator<Item = Value> {
        let mut waiting = SmallVec::<[Use; 8]>::from_slice(self.get(place));
        std::iter::from_fn(move || {
            let user = waiting.pop()?.user;
            if let Op::Access = module[user].op {
                waiting.extend_from_slice(self.get(user));
            }
            Some(user)
        })
    }

    /// Makes every user of `old` name `new` instead, which must be visible to all of them.
    pub fn replace(&mut self, module: &mut Module, old: Value, new: Value) {
        let moved = std::mem::take(self.list_mut(old));
        for &Use { user, position } in &moved {
            module.set_operand(user, position, new);
        }
        self.list_mut(new).extend(moved);
    }
}
