//! Operations that Vulkan defines for fewer inputs than Direct3D does.

use crate::section::Id;
use crate::writer::Writer;
use dxbc_ir::{Fixes, Math, Scalar, Type, Value};
use spirv::{GlslStd450Op as Std, Op};
use std::f64::consts::TAU;

impl Writer<'_> {
    pub(super) fn shift(&mut self, math: Math, ty: Type, base: Id, count: Value) -> Id {
        let mut bits = self.id(count);
        if self.fixes(Fixes::SHIFT) && self.module.upper_bound(count) > 31 {
            bits = self.op_with(Op::BitwiseAnd, self.module[count].ty, bits, 31);
        }
        let op = match (math, ty.scalar()) {
            (Math::Shl, _) => Op::ShiftLeftLogical,
            (_, Some(Scalar::Int)) => Op::ShiftRightArithmetic,
            _ => Op::ShiftRightLogical,
        };
        self.op(op, ty, [base, bits])
    }

    /// The quotient or remainder of integers.
    pub(super) fn divide(
        &mut self,
        math: Math,
        ty: Type,
        [a, b]: [Id; 2],
        operands: &[Value],
    ) -> Id {
        let may_be_zero = self.fixes(Fixes::DIVISION) && !self.module.is_nonzero(operands[1]);
        if ty.scalar() == Some(Scalar::Uint) {
            return self.divide_unsigned(math, ty, [a, b], may_be_zero);
        }
        let is_natural = |operand| self.module.upper_bound(operand) <= i32::MAX as u32;
        match math {
            Math::Div if !may_be_zero && is_natural(operands[1]) => {
                return self.op(Op::SDiv, ty, [a, b]);
            }
            Math::Rem if !may_be_zero && operands.iter().copied().all(is_natural) => {
                return self.op(Op::SMod, ty, [a, b]);
            }
            _ => {}
        }
        // As fxc does it. Vulkan leaves negative remainders and `INT_MIN / -1` undefined.
        let unsigned = ty.with_scalar(Scalar::Uint);
        let magnitudes = [a, b].map(|operand| {
            let magnitude = self.standard(Std::SAbs, ty, &[operand]);
            self.op(Op::Bitcast, unsigned, [magnitude])
        });
        let magnitude = self.divide_unsigned(math, unsigned, magnitudes, may_be_zero);
        let positive = self.op(Op::Bitcast, ty, [magnitude]);
        let negative = self.op(Op::SNegate, ty, [positive]);
        let sign = if math == Math::Div { self.op(Op::BitwiseXor, ty, [a, b]) } else { a };
        let is_negative = self.compare_with(Op::SLessThan, ty, sign, 0);
        self.op(Op::Select, ty, [is_negative, negative, positive])
    }

    fn divide_unsigned(&mut self, math: Math, ty: Type, [a, b]: [Id; 2], may_be_zero: bool) -> Id {
        let op = if math == Math::Div { Op::UDiv } else { Op::UMod };
        if !may_be_zero {
            return self.op(op, ty, [a, b]);
        }
        let is_zero = self.compare_with(Op::IEqual, ty, b, 0);
        let divisor = self.replace_where(is_zero, ty, u32::MAX, b);
        let result = self.op(op, ty, [a, divisor]);
        self.replace_where(is_zero, ty, u32::MAX, result)
    }

    /// Vulkan promises accuracy only over ±π. Angles in that range pass through unchanged.
    pub(super) fn trigonometric(&mut self, op: Std, ty: Type, mut angle: Id) -> Id {
        if self.fixes(Fixes::TRIG_RANGE) {
            let turns = self.op_with(Op::FMul, ty, angle, TAU.recip());
            let (whole, turn) =
                (self.standard(Std::RoundEven, ty, &[turns]), self.number(ty, -TAU));
            angle = self.standard(Std::Fma, ty, &[whole, turn, angle]);
        }
        self.standard(op, ty, &[angle])
    }

    /// A negative constant is invalid, so it becomes one that is as far out of range.
    pub(super) fn buffer_index(&mut self, index: Value) -> Id {
        let is_negative = self.module.literal(index).is_some_and(|bits| (bits as i32) < 0);
        if is_negative { self.uint(i32::MAX as u32) } else { self.id(index) }
    }

    /// An index that stays within a value of type `whole`.
    pub(super) fn clamped_index(&mut self, whole: Type, index: Value) -> Id {
        let (id, last) = (self.id(index), self.module.types.part_count(whole).saturating_sub(1));
        let is_literal = self.module.literal(index).is_some();
        if !(is_literal || self.fixes(Fixes::INDEX)) || self.module.upper_bound(index) <= last {
            return id;
        }
        let ty = self.module[index].ty;
        let last = self.number(ty, last);
        if is_literal { last } else { self.standard(Std::UMin, ty, &[id, last]) }
    }
}
