//! Which instructions may meet an input for which a target's own operation is not Direct3D's.

use crate::{Flags, Guard, Math, Module, Op, Scalar, Type, Value};
use foldhash::HashMap;
use std::f64::consts::PI;

/// Whether an instruction is of a kind for which [`Hazards::guard_for`] may name a guard. This is
/// asked as the instruction is built, so that no walk has to look for them.
#[inline(always)]
pub(crate) fn may_need_guard(module: &Module, op: Op, operands: &[Value]) -> bool {
    use Math::*;
    match op {
        Op::Math(Shl | Shr | Div | Rem | Min | Max | Clamp | Saturate | Sign | Step) => true,
        Op::Math(Sin | Cos | Tan | FloatToHalf) | Op::Convert | Op::Index => true,
        Op::Access => operands.get(1).is_some_and(|&index| !module[index].op.is_constant()),
        _ => false,
    }
}

/// Decides which guards are needed. A module keeps one, for its memory.
#[derive(Clone, Debug, Default)]
pub(crate) struct Hazards {
    /// The highest value of each loop counter. It is filled in when a range first falls short.
    counters: HashMap<Value, u32>,
    knows_counters: bool,
}

impl Hazards {
    pub(crate) fn clear(&mut self) {
        self.counters.clear();
        self.knows_counters = false;
    }

    /// The guard that `value` needs, among those that are `wanted`.
    ///
    /// It reads what [`remove_dead_code`](crate::optimise::remove_dead_code) found.
    #[inline]
    pub(crate) fn guard_for(
        &mut self,
        module: &Module,
        value: Value,
        wanted: impl Fn(Guard) -> bool,
    ) -> Option<Guard> {
        use Math::*;
        let inst = &module[value];
        let [first, second, _] =
            inst.padded_operands().filter(|_| !inst.flags.contains(Flags::GUARDED))?;
        let takes_floats = module[first].ty.scalar().is_some_and(Scalar::is_float);
        let gives_integers = || inst.ty.scalar().is_some_and(Scalar::is_integer);
        let guard = match inst.op {
            Op::Access | Op::Index => Guard::Index,
            Op::Convert if takes_floats && gives_integers() => Guard::Conversion,
            Op::Math(Shl | Shr) => Guard::ShiftCount,
            Op::Math(Div | Rem) if takes_floats => {
                zero_lanes(module, second).contains(&true).then_some(Guard::ConstantZeroDivisor)?
            }
            Op::Math(Div | Rem) if wanted(Guard::ZeroDivisor) && !module.is_nonzero(second) => {
                Guard::ZeroDivisor
            }
            Op::Math(Div | Rem) if inst.ty.scalar() == Some(Scalar::Int) => Guard::SignedDivision,
            Op::Math(Min | Max | Clamp | Saturate) if takes_floats => Guard::NanOperand,
            Op::Math(Sign) if takes_floats => Guard::NanSign,
            Op::Math(Step) => Guard::NanStep,
            Op::Math(Sin | Cos | Tan) => Guard::AngleRange,
            Op::Math(FloatToHalf) => Guard::HalfRounding,
            _ => return None,
        };
        (wanted(guard) && !self.is_ruled_out(module, value, guard)).then_some(guard)
    }

    /// Whether the ranges of its operands keep `value` from what `guard` is against.
    fn is_ruled_out(&mut self, module: &Module, value: Value, guard: Guard) -> bool {
        const NATURAL: u32 = i32::MAX as u32;
        match (guard, module.operands(value)) {
            (Guard::ShiftCount, &[_, count]) => self.is_at_most(module, count, 31),
            // The targets agree on the quotient of any number by a positive one.
            (Guard::SignedDivision, &[dividend, divisor]) => {
                let is_quotient = module[value].op == Op::Math(Math::Div);
                self.is_at_most(module, divisor, NATURAL)
                    && (is_quotient || self.is_at_most(module, dividend, NATURAL))
            }
            (Guard::Conversion, &[float]) => {
                let (least, greatest) = integer_limits(module[value].ty);
                module.float_range(float).is_within(least, greatest)
            }
            (Guard::AngleRange, &[angle]) => module.float_range(angle).is_within(-PI, PI),
            (Guard::Index, &[whole, index]) => {
                let last = module.types.part_count(module[whole].ty).saturating_sub(1);
                // A writer must see to a constant index even without guards, to be valid.
                module[index].op.is_constant()
                    || is_buffer_array(module, whole)
                    || self.is_at_most(module, index, last)
            }
            _ => false,
        }
    }

    pub(crate) fn is_at_most(&mut self, module: &Module, value: Value, limit: u32) -> bool {
        if module.upper_bound_given(value, &self.counters) <= limit {
            return true;
        }
        if std::mem::replace(&mut self.knows_counters, true) {
            return false;
        }
        self.find_counters(module);
        !self.counters.is_empty() && module.upper_bound_given(value, &self.counters) <= limit
    }

    fn find_counters(&mut self, module: &Module) {
        for (previous, marker) in module.liveness.loops() {
            module.bound_counters(previous, marker, |counter, highest| {
                self.counters.insert(counter, highest);
            });
        }
    }
}

/// The least and the greatest number of an `int` or `uint`.
pub(crate) fn integer_limits(ty: Type) -> (f64, f64) {
    match ty.scalar() {
        Some(Scalar::Int) => (i32::MIN.into(), i32::MAX.into()),
        _ => (0.0, u32::MAX.into()),
    }
}

/// Which lanes of a float are a constant zero of either sign.
pub(crate) fn zero_lanes(module: &Module, value: Value) -> [bool; 4] {
    let sign = if module[value].ty.scalar() == Some(Scalar::Double) { 1 << 63 } else { 1 << 31 };
    module.constant_lanes(value).map_or([false; 4], |lanes| lanes.map(|bits| bits & !sign == 0))
}

/// [`guard_bounds`](crate::legalise::guard_bounds) or the device guards these.
fn is_buffer_array(module: &Module, whole: Value) -> bool {
    module[whole].ty.is_aggregate()
        && module.root_global(whole).is_some_and(|global| module[global].buffer().is_some())
}
