//! The operations whose results for NaN and infinity shaders count on.
//!
//! Vulkan's `SignedZeroInfNanPreserve` covers sums, products and selects, but no extended instruction
//! ("Precision and Operation of SPIR-V Instructions"). So no special value is left to one of those,
//! and each case is spelled out unless the operand's range rules it out.

use crate::section::Id;
use crate::writer::Writer;
use dxbc_ir::{Fixes, Flags, FloatRange, Inst, Math, Scalar, Type, Value};
use spirv::{GlslStd450Op as Std, Op};

/// An operand or the result of `min` or `max`.
#[derive(Clone, Copy)]
pub(super) struct Compared {
    pub(super) id: Id,
    range: FloatRange,
    /// Its bits, if it is one `float` constant in every lane, from +0 to ∞.
    natural: Option<u32>,
}

impl Compared {
    /// A float of which nothing is known.
    pub(super) fn unknown(id: Id) -> Compared {
        Compared { id, range: FloatRange::ANY, natural: None }
    }
}

impl Writer<'_> {
    /// naga takes neither a test for NaN nor such a constant, so for wgpu the guards are in the IR.
    fn spells_out(&self, fix: Fixes) -> bool {
        self.fixes(fix) && !self.options.for_wgpu
    }

    pub(super) fn compared(&self, value: Value, id: Id) -> Compared {
        let scalar = self.module[value].ty.scalar();
        if !(scalar.is_some_and(Scalar::is_float) && self.spells_out(Fixes::MIN_MAX)) {
            return Compared::unknown(id);
        }
        let lanes = self.module.constant_lanes(value).filter(|_| scalar == Some(Scalar::Float));
        let uniform = lanes.filter(|lanes| *lanes == [lanes[0]; 4]).map(|lanes| lanes[0] as u32);
        let natural = uniform.filter(|&bits| bits <= f32::INFINITY.to_bits());
        Compared { id, range: self.module.float_range(value), natural }
    }

    pub(super) fn extreme(&mut self, math: Math, ty: Type, [a, b]: [Compared; 2]) -> Compared {
        let (min, max) = match ty.scalar() {
            Some(Scalar::Int) => (Std::SMin, Std::SMax),
            Some(Scalar::Uint) => (Std::UMin, Std::UMax),
            _ => (Std::FMin, Std::FMax),
        };
        let (function, range) = match math {
            Math::Min => (min, a.range.min(b.range)),
            _ => (max, a.range.max(b.range)),
        };
        let is_plain = !(ty.scalar().is_some_and(Scalar::is_float)
            && self.spells_out(Fixes::MIN_MAX))
            || a.range.is_finite() && b.range.is_finite();
        let (first, second) = if a.natural.is_some() || !a.range.may_be_nan && b.range.may_be_nan {
            (b, a)
        } else {
            (a, b)
        };
        let id = match second.natural {
            _ if is_plain => self.standard(function, ty, &[a.id, b.id]),
            Some(bound) if !first.range.may_be_nan => self.extreme_bits(math, ty, first.id, bound),
            _ => self.extreme_number(math, ty, [first, second]),
        };
        Compared { id, range, natural: None }
    }

    /// Any number compares with one whose sign is clear as their bits do, read as `int`s.
    fn extreme_bits(&mut self, math: Math, ty: Type, number: Id, bound: u32) -> Id {
        let integers = ty.with_scalar(Scalar::Int);
        let operands = [self.op(Op::Bitcast, integers, [number]), self.number(integers, bound)];
        let function = if math == Math::Min { Std::SMin } else { Std::SMax };
        let bits = self.standard(function, integers, &operands);
        self.op(Op::Bitcast, ty, [bits])
    }

    /// A comparison with NaN fails and so takes the second operand, which should be the surer one.
    fn extreme_number(&mut self, math: Math, ty: Type, [first, second]: [Compared; 2]) -> Id {
        let (truth, order) = (
            ty.with_scalar(Scalar::Bool),
            if math == Math::Min { Op::FOrdLessThan } else { Op::FOrdGreaterThan },
        );
        let mut takes_first = self.op(order, truth, [first.id, second.id]);
        if second.range.may_be_nan {
            let is_nan = self.op(Op::IsNan, truth, [second.id]);
            takes_first = self.op(Op::LogicalOr, truth, [takes_first, is_nan]);
        }
        self.op(Op::Select, ty, [takes_first, first.id, second.id])
    }

    pub(super) fn saturate(&mut self, ty: Type, x: Compared) -> Id {
        let [zero, one] = [0f32, 1.0].map(|number| Compared {
            id: self.number(ty, number),
            range: FloatRange::between(number.into(), number.into()),
            natural: (ty.scalar() == Some(Scalar::Float)).then_some(number.to_bits()),
        });
        if !self.spells_out(Fixes::MIN_MAX) || x.range.is_finite() {
            return self.standard(Std::FClamp, ty, &[x.id, zero.id, one.id]);
        }
        let raised = self.extreme(Math::Max, ty, [x, zero]);
        self.extreme(Math::Min, ty, [raised, one]).id
    }

    /// A driver may not fuse a precise product and sum, but Direct3D lets a precise `mad` be one
    /// operation. Only its special values keep it from being that extended instruction.
    pub(super) fn is_one_operation(&self, math: Math, inst: &Inst) -> bool {
        math == Math::Mad
            && inst.flags.contains(Flags::PRECISE)
            && inst.ty.scalar() == Some(Scalar::Float)
            && !self.fixes(Fixes::SPECIAL_FLOATS)
    }

    /// Direct3D may fuse the two or not, and so may a driver.
    pub(super) fn multiply_add(&mut self, ty: Type, [a, b, c]: [Id; 3]) -> Id {
        let product = self.op(Op::FMul, ty, [a, b]);
        self.op(Op::FAdd, ty, [product, c])
    }

    /// Zero gives -∞, a negative number NaN, and ∞ and NaN themselves.
    pub(super) fn logarithm(&mut self, function: Std, ty: Type, operand: Value) -> Id {
        let x = self.id(operand);
        let mut result = self.standard(function, ty, &[x]);
        if !self.spells_out(Fixes::SPECIAL_FLOATS) {
            return result;
        }
        let FloatRange { low, high, may_be_nan } = self.module.float_range(operand);
        let cases = [
            (may_be_nan || high.is_infinite(), Op::FUnordGreaterThanEqual, f32::INFINITY, None),
            (low < f32::MIN_POSITIVE.into(), Op::FOrdEqual, 0.0, Some(f32::NEG_INFINITY)),
            (low < 0.0, Op::FOrdLessThan, 0.0, Some(f32::NAN)),
        ];
        for (_, test, bound, special) in cases.into_iter().filter(|(can_occur, ..)| *can_occur) {
            let bound = self.number(ty, bound);
            let special = special.map_or(x, |special| self.number(ty, special));
            let holds = self.op(test, ty.with_scalar(Scalar::Bool), [x, bound]);
            result = self.op(Op::Select, ty, [holds, special, result]);
        }
        result
    }
}
