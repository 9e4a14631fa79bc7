//! The operations whose results for NaN and infinity shaders count on.
//!
//! Vulkan's `SignedZeroInfNanPreserve` covers sums, products and selects, but no extended instruction
//! ("Precision and Operation of SPIR-V Instructions"). So no special value is left to one of those.

use crate::section::Id;
use crate::writer::Writer;
use dxbc_ir::{Fixes, Math, Scalar, Type, Value};
use spirv::{GlslStd450Op as Std, Op};

/// An operand or the result of `min` or `max`.
#[derive(Clone, Copy)]
pub(super) struct Compared {
    pub(super) id: Id,
    may_be_nan: bool,
}

impl Writer<'_> {
    /// naga takes neither a test for NaN nor such a constant, so for wgpu the guards are in the IR.
    fn spells_out(&self, fix: Fixes) -> bool {
        self.fixes(fix) && !self.options.for_wgpu
    }

    pub(super) fn compared(&self, value: Value, id: Id) -> Compared {
        let is_number = |bits: u64| match self.module[value].ty.scalar() {
            Some(Scalar::Double) => !f64::from_bits(bits).is_nan(),
            _ => !f32::from_bits(bits as u32).is_nan(),
        };
        let lanes = self.module.constant_lanes(value);
        Compared { id, may_be_nan: !lanes.is_some_and(|it| it.into_iter().all(is_number)) }
    }

    pub(super) fn extreme(&mut self, math: Math, ty: Type, [a, b]: [Compared; 2]) -> Compared {
        let (min, max) = match ty.scalar() {
            Some(Scalar::Int) => (Std::SMin, Std::SMax),
            Some(Scalar::Uint) => (Std::UMin, Std::UMax),
            _ if self.spells_out(Fixes::MIN_MAX) => return self.extreme_number(math, ty, [a, b]),
            _ => (Std::FMin, Std::FMax),
        };
        let id = self.standard(if math == Math::Min { min } else { max }, ty, &[a.id, b.id]);
        Compared { id, may_be_nan: true }
    }

    /// A comparison with NaN fails and so takes the second operand, which is the surer one.
    fn extreme_number(&mut self, math: Math, ty: Type, [a, b]: [Compared; 2]) -> Compared {
        let (first, second) = if a.may_be_nan { (a, b) } else { (b, a) };
        let (truth, order) = (
            ty.with_scalar(Scalar::Bool),
            if math == Math::Min { Op::FOrdLessThan } else { Op::FOrdGreaterThan },
        );
        let mut takes_first = self.op(order, truth, [first.id, second.id]);
        if second.may_be_nan {
            let is_nan = self.op(Op::IsNan, truth, [second.id]);
            takes_first = self.op(Op::LogicalOr, truth, [takes_first, is_nan]);
        }
        Compared { id: self.op(Op::Select, ty, [takes_first, first.id, second.id]), ..second }
    }

    pub(super) fn saturate(&mut self, ty: Type, id: Id) -> Id {
        let [zero, one] = [0, 1].map(|it| Compared { id: self.number(ty, it), may_be_nan: false });
        if !self.spells_out(Fixes::MIN_MAX) {
            return self.standard(Std::FClamp, ty, &[id, zero.id, one.id]);
        }
        let raised = self.extreme_number(Math::Max, ty, [Compared { id, may_be_nan: true }, zero]);
        self.extreme_number(Math::Min, ty, [raised, one]).id
    }

    /// Direct3D may fuse the two or not, and so may a driver.
    pub(super) fn multiply_add(&mut self, ty: Type, [a, b, c]: [Id; 3]) -> Id {
        let product = self.op(Op::FMul, ty, [a, b]);
        self.op(Op::FAdd, ty, [product, c])
    }

    /// Zero gives -∞, a negative number NaN, and ∞ and NaN themselves.
    pub(super) fn logarithm(&mut self, function: Std, ty: Type, x: Id) -> Id {
        let mut result = self.standard(function, ty, &[x]);
        if !self.spells_out(Fixes::SPECIAL_FLOATS) {
            return result;
        }
        let [infinity, lowest, nan] =
            [f32::INFINITY, f32::NEG_INFINITY, f32::NAN].map(|it| self.number(ty, it));
        let zero = self.number(ty, 0);
        let cases = [
            (Op::FOrdEqual, infinity, infinity),
            (Op::FOrdEqual, zero, lowest),
            (Op::FUnordLessThan, zero, nan),
        ];
        for (test, bound, special) in cases {
            let holds = self.op(test, ty.with_scalar(Scalar::Bool), [x, bound]);
            result = self.op(Op::Select, ty, [holds, special, result]);
        }
        result
    }
}
