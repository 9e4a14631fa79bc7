//! The operations that WGSL has no words for, in those that it has.
//!
//! ```text
//! %2 = is_nan %1    →    %2 = gt (and (bitcast %1), 0x7fffffff), 0x7f800000
//! ```

use super::{Consumer, rewrite};
use crate::{Builder, Math, Module, Op, Scalar, Type, Value};

const INFINITY: u32 = 0x7f80_0000;

pub(super) fn spell_out(module: &mut Module, consumer: Consumer) {
    rewrite(module, |cursor, value| {
        let inst = cursor[value];
        let Some([first, second, _]) = inst.padded_operands() else { return };
        let (ty, b) = (cursor[first].ty, cursor.before());
        let result = match (inst.op, ty.scalar()) {
            (Op::Math(Math::MulHigh), _) => high_product(b, first, second),
            (Op::Math(Math::Neg), Some(Scalar::Uint)) => {
                let zero = b.zero(ty);
                b.emit(Op::Math(Math::Sub), ty, &[zero, first])
            }
            (Op::Math(Math::IsNan), Some(Scalar::Float)) => compare_magnitude(b, Math::Gt, first),
            (Op::Math(Math::IsInf), Some(Scalar::Float)) => compare_magnitude(b, Math::Eq, first),
            (Op::Math(Math::Ne), Some(Scalar::Float)) => not_equal(b, first, second),
            (Op::Convert, Some(Scalar::Float)) if inst.ty.scalar() == Some(Scalar::Bool) => {
                let zero = b.zero(ty);
                not_equal(b, first, zero)
            }
            (Op::Math(math), _) if ty == Type::FLOAT && is_geometric(math) => {
                in_a_plane(b, math, value)
            }
            // naga's reader of SPIR-V works out `OpSMod` in floats.
            (Op::Math(Math::Rem), Some(Scalar::Int)) if consumer == Consumer::Wgpu => {
                let quotient = b.emit(Op::Math(Math::Div), ty, &[first, second]);
                let whole = b.math(Math::Mul, &[quotient, second]);
                b.math(Math::Sub, &[first, whole])
            }
            // naga's reader of SPIR-V takes these for `&&` and `||`, which WGSL has only for scalars.
            (Op::Math(math @ (Math::And | Math::Or)), Some(Scalar::Bool))
                if ty.width() > 1 && consumer == Consumer::Wgpu =>
            {
                let choices = if math == Math::And { [second, first] } else { [first, second] };
                b.emit(Op::Math(Math::Select), ty, &[first, choices[0], choices[1]])
            }
            _ => return,
        };
        cursor.replace(result);
    });
}

fn is_geometric(math: Math) -> bool {
    use Math::*;
    matches!(math, Dot | Normalize | Reflect | Refract | FaceForward)
}

/// A function of vectors, for scalars: each is the first lane of a vector whose second is 0.
fn in_a_plane(b: &mut Builder<'_>, math: Math, value: Value) -> Value {
    let mut operands = b.operands(value).to_vec();
    let vectors = operands.len() - usize::from(math == Math::Refract);
    operands[..vectors].iter_mut().for_each(|operand| *operand = b.resize(*operand, 2));
    let result = b.math(math, &operands);
    b.extract(result, 0)
}

fn compare_magnitude(b: &mut Builder<'_>, test: Math, float: Value) -> Value {
    let bits = b.bitcast(float, Scalar::Uint);
    let magnitude = b.math_with(Math::And, bits, 0x7fff_ffff);
    b.math_with(test, magnitude, INFINITY)
}

/// naga makes `!=` false for NaN. The builder would fold these two back into one.
fn not_equal(b: &mut Builder<'_>, left: Value, right: Value) -> Value {
    let is_equal = b.math(Math::Eq, &[left, right]);
    b.emit(Op::Math(Math::Not), b.ty(is_equal), &[is_equal])
}

/// From halves of words (Warren, "Hacker's Delight", section 8-2).
fn high_product(b: &mut Builder<'_>, left: Value, right: Value) -> Value {
    let low = |b: &mut Builder<'_>, word| b.math_with(Math::And, word, 0xffff);
    let high = |b: &mut Builder<'_>, word| b.math_with(Math::Shr, word, 16);
    let [[left_low, left_high], [right_low, right_high]] =
        [left, right].map(|word| [low(b, word), high(b, word)]);
    // The product of the low halves is unsigned, whatever the type.
    let lowest = b.math(Math::Mul, &[left_low, right_low]);
    let carry = high(b, lowest);
    let carry = low(b, carry);
    let first = b.math(Math::Mad, &[left_high, right_low, carry]);
    let (first_low, first_high) = (low(b, first), high(b, first));
    let second = b.math(Math::Mad, &[left_low, right_high, first_low]);
    let second_high = high(b, second);
    let sum = b.math(Math::Mad, &[left_high, right_high, first_high]);
    b.math(Math::Add, &[sum, second_high])
}
