//! Where a value comes from, behind names, structs and calls.

use crate::{Module, Op, Value};

/// How many steps a search takes; it keeps each question constant in time.
const STEPS: u32 = 8;

impl Module {
    /// The value behind a name, a part of a constructed aggregate, the parameter of a function with one
    /// call, or the result of one with one `return`. It may be in another function, so it can tell
    /// facts but cannot be an operand.
    ///
    /// It reads what [`remove_dead_code`](crate::optimise::remove_dead_code) found.
    pub(crate) fn origin(&self, value: Value) -> Option<Value> {
        self.origin_within(value, STEPS)
    }

    fn origin_within(&self, value: Value, steps: u32) -> Option<Value> {
        match self[value].op {
            Op::Let(_) => Some(self.operands(value)[0]),
            Op::Parameter(index) => {
                let call = self.liveness.only_call(self.function_of_parameter(value)?)?;
                self.operands(call).get(index as usize).copied()
            }
            Op::Call(function) => {
                self.operands(self.liveness.only_return(function)?).first().copied()
            }
            Op::Extract(index) => {
                let mut whole = self.operands(value)[0];
                for left in (0..steps).rev() {
                    if self[whole].op == Op::Construct {
                        return self.operands(whole).get(index as usize).copied();
                    }
                    whole = self.origin_within(whole, left / 2)?;
                }
                None
            }
            _ => None,
        }
    }

    /// The constant that a scalar is behind names, swizzles and constructors, as the level is in
    /// `int3 at = int3(x, y, 0)`.
    pub(crate) fn constant_behind(&self, mut value: Value) -> Option<Value> {
        let mut lane = 0;
        for _ in 0..STEPS {
            (value, lane) = match self[value].op {
                Op::Literal(_) => return Some(value),
                Op::Swizzle(swizzle) => (self.operands(value)[0], swizzle.lane(lane)),
                Op::Construct | Op::Composite => self.lane_source(value, lane)?,
                _ => (self.origin(value)?, lane),
            };
        }
        None
    }
}
