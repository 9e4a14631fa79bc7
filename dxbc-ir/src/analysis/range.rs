//! What is known of an integer's range, so that needless guards can be left out.

use crate::{Builtin, Inst, Math, Module, Op, Scalar, Stage, Swizzle, Type, Value};
use foldhash::HashMap;

/// How many instructions deep the search goes; it keeps each question constant in time.
const DEPTH: u32 = 4;
/// The same for a question that decides a guard. Names and calls count as steps too.
const FINISHED_DEPTH: u32 = 6;

/// The highest value of each loop counter. Only a finished module has them, and only there does a
/// search follow a parameter to its argument.
type Counters<'a> = Option<&'a HashMap<Value, u32>>;

impl Module {
    /// A number that no lane of an integer exceeds when read as unsigned.
    #[inline]
    pub fn upper_bound(&self, value: Value) -> u32 {
        self.literal(value).map_or_else(|| self.bound(value, DEPTH, None), |bits| bits as u32)
    }

    /// As [`upper_bound`](Self::upper_bound), given the bounds of the values that are loop counters.
    pub(super) fn upper_bound_given(&self, value: Value, counters: &HashMap<Value, u32>) -> u32 {
        self.bound(value, FINISHED_DEPTH, Some(counters))
    }

    /// Whether no lane of a number can have all its bits clear.
    pub fn is_nonzero(&self, value: Value) -> bool {
        self.constant_lanes(value).is_some_and(|lanes| !lanes.contains(&0))
    }

    /// Whether an integer is known not to be 0, by its range or by a bit that is always set.
    pub fn is_never_zero(&self, value: Value) -> bool {
        let is_even = |value: Value| match (self[value].op, self.operands(value)) {
            (Op::Math(Math::Mul), factors) => {
                factors.iter().any(|&it| self.literal(it).is_some_and(|it| it % 2 == 0))
            }
            _ => false,
        };
        let has_floor = |term: Value, rest: Value| {
            self.literal(term).filter(|&it| it != 0).is_some_and(|term| {
                self.upper_bound(rest).checked_add(term as u32).is_some()
                    || term % 2 == 1 && is_even(rest)
            })
        };
        match (self[value].op, self.operands(value)) {
            (Op::Math(Math::Add), &[a, b]) => has_floor(a, b) || has_floor(b, a),
            (Op::Math(Math::Or), &[a, b]) => self.is_nonzero(a) || self.is_nonzero(b),
            _ => self.is_nonzero(value),
        }
    }

    fn bound(&self, value: Value, depth: u32, counters: Counters<'_>) -> u32 {
        let inst = &self[value];
        if !inst.ty.scalar().is_some_and(Scalar::is_integer) {
            return u32::MAX;
        }
        let operands = inst.held;
        let of = |index: usize| match self[operands[index]] {
            Inst { op: Op::Literal(bits), ty: Type::INT | Type::UINT, .. } => bits.0,
            _ => self.bound(operands[index], depth - 1, counters),
        };
        match inst.op {
            Op::Literal(bits) => bits.0,
            Op::Composite => {
                self.constant_lanes(value).into_iter().flatten().max().unwrap_or(0) as u32
            }
            Op::Swizzle(lanes) => {
                let source = counters.and_then(|_| self.origin(operands[0])).unwrap_or(operands[0]);
                let bound = self.thread_bound(source, lanes);
                bound.unwrap_or_else(|| if depth == 0 { u32::MAX } else { of(0) })
            }
            Op::Load | Op::Carried => counters
                .and_then(|counters| counters.get(&value).copied())
                .or_else(|| self.thread_bound(value, Swizzle::new(0..inst.ty.width().max(1))))
                .unwrap_or(u32::MAX),
            _ if depth == 0 => u32::MAX,
            Op::Let(_) | Op::Bitcast => of(0),
            Op::Parameter(_) | Op::Call(_) | Op::Extract(_) => counters
                .and_then(|_| self.origin(value))
                .map_or(u32::MAX, |origin| self.bound(origin, depth - 1, counters)),
            Op::Construct if inst.count == 2 => of(0).max(of(1)),
            Op::Math(Math::Select) => of(1).max(of(2)),
            Op::Math(Math::Or | Math::Xor) => {
                u32::MAX.checked_shr((of(0) | of(1)).leading_zeros()).unwrap_or(0)
            }
            // fxc does not know this one, which shows in the registers of an array of resources.
            Op::Math(Math::Div) if counters.is_some() && inst.ty.scalar() == Some(Scalar::Uint) => {
                let divisor = self.literal(operands[1]).map_or(0, |bits| bits as u32);
                of(0).checked_div(divisor).unwrap_or(u32::MAX)
            }
            Op::Math(Math::And) => of(0).min(of(1)),
            Op::Math(Math::Add) => of(0).saturating_add(of(1)),
            Op::Math(Math::Mul) => of(0).saturating_mul(of(1)),
            Op::Math(Math::Mad) => of(0).saturating_mul(of(1)).saturating_add(of(2)),
            Op::Math(Math::Shl) => of(0).saturating_mul(1 << of(1).min(31)),
            Op::Math(Math::Shr)
                if self[value].ty.scalar() == Some(Scalar::Uint) || of(0) <= i32::MAX as u32 =>
            {
                of(0) >> self.literal(operands[1]).map_or(0, |count| count & 31)
            }
            Op::Math(Math::Min) if self[value].ty.scalar() == Some(Scalar::Uint) => {
                of(0).min(of(1))
            }
            Op::Math(Math::Rem) if self.is_nonzero(operands[1]) => {
                let is_natural =
                    inst.ty.scalar() == Some(Scalar::Uint) || of(0).max(of(1)) <= i32::MAX as u32;
                if is_natural { of(1) - 1 } else { u32::MAX }
            }
            _ => u32::MAX,
        }
    }

    /// The bound of some lanes of a load of a thread's number in its group or patch.
    fn thread_bound(&self, load: Value, lanes: Swizzle) -> Option<u32> {
        let place = *self.operands(load).first().filter(|_| matches!(self[load].op, Op::Load))?;
        let size = self.modes.workgroup_size;
        match self[self.root_global(place)?].varying()?.builtin? {
            Builtin::GroupIndex => size.into_iter().fold(1, u32::saturating_mul).checked_sub(1),
            Builtin::GroupThreadId if self[place].op == Op::Access => {
                size.into_iter().max()?.checked_sub(1)
            }
            Builtin::GroupThreadId => {
                lanes.lanes().filter_map(|lane| size.get(lane as usize)).max()?.checked_sub(1)
            }
            Builtin::InvocationId if self.stage == Stage::Hull => {
                self.modes.tessellation.output_points.checked_sub(1)
            }
            _ => None,
        }
    }
}
