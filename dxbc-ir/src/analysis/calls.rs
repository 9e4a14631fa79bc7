//! The call graph.

use crate::{FunctionId, GlobalId, Module, Op, Value};
use foldhash::HashSet;

impl Module {
    /// The instructions of the [`reached_functions`](Self::reached_functions).
    pub fn reached_code(&self) -> impl Iterator<Item = Value> {
        self.reached_functions().iter().flat_map(|&function| self.body(function))
    }

    /// The globals that any of those functions names, other than the entry point.
    pub fn globals_outside_entry(&self) -> HashSet<GlobalId> {
        let others = self.reached_functions().iter().filter(|&&it| Some(it) != self.entry);
        let operands = others.flat_map(|&it| self.body(it)).flat_map(|value| self.operands(value));
        operands.filter_map(|&it| self.root_global(it)).collect()
    }

    /// The function of each call that `function` makes, in order.
    pub fn callees(&self, function: FunctionId) -> impl Iterator<Item = FunctionId> {
        let callee =
            |value: Value| if let Op::Call(callee) = self[value].op { Some(callee) } else { None };
        self.body(function).filter_map(callee)
    }

    /// Whether an instruction calls a [helper](crate::Function::is_helper), and so has no effect.
    pub fn calls_helper(&self, value: Value) -> bool {
        matches!(self[value].op, Op::Call(callee) if self[callee].is_helper)
    }

    /// These functions, and all that they call, directly or not.
    pub fn reached_from(&self, roots: &[FunctionId]) -> HashSet<FunctionId> {
        let (mut reached, mut waiting) = (HashSet::default(), roots.to_vec());
        while let Some(function) = waiting.pop() {
            if reached.insert(function) {
                waiting.extend(self.callees(function));
            }
        }
        reached
    }
}
