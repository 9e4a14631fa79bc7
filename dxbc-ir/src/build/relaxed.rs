//! The rules by which fxc drops an operand, though an infinity or a NaN there would have shown.

use crate::{Builder, Flags, Math, Op, Value};

impl Builder<'_> {
    /// As [`math`](Self::math), but outside `precise` a product with the constant 0 is 0, as in fxc.
    #[inline]
    pub fn relaxed_math(&mut self, math: Math, operands: &[Value]) -> Value {
        let has_constant = operands.iter().any(|&operand| self[operand].op.is_constant());
        let may_relax = has_constant && !self.flags.contains(Flags::PRECISE);
        let absorbed = may_relax.then(|| self.absorb_into_zero(math, operands)).flatten();
        absorbed.unwrap_or_else(|| self.math(math, operands))
    }

    /// What is left of an operation in which a constant 0 cancels something that is not constant.
    pub(crate) fn absorb_into_zero(&mut self, math: Math, operands: &[Value]) -> Option<Value> {
        let cancels =
            |zero: Value, other: Value| self.is_zero(zero) && !self[other].op.is_constant();
        let is_product_zero = |left, right| cancels(left, right) || cancels(right, left);
        let (first, last) = (self.ty(operands[0]), self.ty(*operands.last()?));
        let is_float = first.scalar().is_some_and(|scalar| scalar.is_float());
        match (math, operands) {
            (Math::Mul | Math::Dot | Math::MatrixMul, &[left, right])
                if is_product_zero(left, right) => {}
            (Math::Div | Math::Rem, &[left, right]) if is_float && cancels(left, right) => {}
            (Math::Mad, &[left, right, term]) if is_product_zero(left, right) => return Some(term),
            (Math::Lerp, &[from, _, weight]) if self.is_zero(weight) => return Some(from),
            (Math::Lerp, &[_, to, weight]) if self[weight].op.is_constant() => {
                return (self.number(last, 1.0) == weight).then_some(to);
            }
            _ => return None,
        }
        Some(self.zero(math.result(first, last)))
    }

    fn is_zero(&self, value: Value) -> bool {
        matches!(self[value].op, Op::Zero) || self.constant_lanes(value) == Some([0; 4])
    }
}
