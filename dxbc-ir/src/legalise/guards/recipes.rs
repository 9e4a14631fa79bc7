//! Each guard of an operation, spelled in operations that every target gets right.

use super::Target;
use crate::analysis::{integer_limits, zero_lanes};
use crate::{Builder, Flags, Guard, Inst, Math, Op, Remedy, Scalar, Type, Value};
use std::f64::consts::TAU;

/// A function of scalars or vectors, with the name that it has as a helper.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::EnumString, strum::IntoStaticStr)]
pub(crate) enum Recipe {
    #[strum(serialize = "d3d_shift_count")]
    ShiftCount,
    #[strum(serialize = "d3d_index")]
    Index,
    #[strum(serialize = "d3d_div")]
    Quotient,
    #[strum(serialize = "d3d_rem")]
    Remainder,
    #[strum(serialize = "d3d_int")]
    ToInt,
    #[strum(serialize = "d3d_uint")]
    ToUint,
    #[strum(serialize = "d3d_f32tof16")]
    ToHalf,
    #[strum(serialize = "d3d_min")]
    Min,
    #[strum(serialize = "d3d_max")]
    Max,
    #[strum(serialize = "d3d_clamp")]
    Clamp,
    #[strum(serialize = "saturate")]
    Saturate,
    #[strum(serialize = "d3d_sign")]
    Sign,
    #[strum(serialize = "d3d_step")]
    Step,
    #[strum(serialize = "d3d_sin")]
    Sin,
    #[strum(serialize = "d3d_cos")]
    Cos,
    #[strum(serialize = "d3d_tan")]
    Tan,
}

impl Recipe {
    pub(super) fn for_instruction(inst: Inst) -> Option<Recipe> {
        Some(match inst.op {
            Op::Access | Op::Index => Recipe::Index,
            Op::Convert if inst.ty.scalar() == Some(Scalar::Int) => Recipe::ToInt,
            Op::Convert => Recipe::ToUint,
            Op::Math(Math::Shl | Math::Shr) => Recipe::ShiftCount,
            Op::Math(Math::Div) => Recipe::Quotient,
            Op::Math(Math::Rem) => Recipe::Remainder,
            Op::Math(Math::FloatToHalf) => Recipe::ToHalf,
            Op::Math(Math::Min) => Recipe::Min,
            Op::Math(Math::Max) => Recipe::Max,
            Op::Math(Math::Clamp) => Recipe::Clamp,
            Op::Math(Math::Saturate) => Recipe::Saturate,
            Op::Math(Math::Sign) => Recipe::Sign,
            Op::Math(Math::Step) => Recipe::Step,
            Op::Math(Math::Sin) => Recipe::Sin,
            Op::Math(Math::Cos) => Recipe::Cos,
            Op::Math(Math::Tan) => Recipe::Tan,
            _ => return None,
        })
    }

    /// The type of its result, given that of its first argument.
    pub(super) fn result(self, first: Type) -> Type {
        match self {
            Recipe::ToInt => first.with_scalar(Scalar::Int),
            Recipe::ToUint | Recipe::ToHalf | Recipe::Index => first.with_scalar(Scalar::Uint),
            _ => first,
        }
    }
}

/// Builds recipes for one target.
pub(super) struct Cook<'a, 'm> {
    pub(super) b: &'a mut Builder<'m>,
    pub(super) target: Target<'a>,
}

impl Cook<'_, '_> {
    pub(super) fn follow(&mut self, recipe: Recipe, arguments: &[Value]) -> Value {
        let [first, second, third] = crate::ir::padded(arguments);
        match recipe {
            Recipe::ShiftCount => self.b.math_with(Math::And, first, 31),
            Recipe::Index => self.index(first, second),
            Recipe::Quotient => self.divide(Math::Div, first, second),
            Recipe::Remainder => self.divide(Math::Rem, first, second),
            Recipe::ToInt => self.saturating_conversion(first, Scalar::Int),
            Recipe::ToUint => self.saturating_conversion(first, Scalar::Uint),
            Recipe::ToHalf => self.half_bits(first),
            Recipe::Min => self.extreme(Math::Min, first, second),
            Recipe::Max => self.extreme(Math::Max, first, second),
            Recipe::Clamp => {
                let raised = self.extreme(Math::Max, first, second);
                let raised = self.named("raised", raised);
                self.extreme(Math::Min, raised, third)
            }
            Recipe::Saturate => self.saturate(first),
            Recipe::Sign => self.sign(first),
            Recipe::Step => {
                let is_past = self.b.math(Math::Le, &[first, second]);
                self.one_if(is_past, self.b.ty(first))
            }
            Recipe::Sin => self.of_reduced_angle(Math::Sin, first),
            Recipe::Cos => self.of_reduced_angle(Math::Cos, first),
            Recipe::Tan => self.of_reduced_angle(Math::Tan, first),
        }
    }

    /// Builds the target's own form of an operation, whose bad cases the recipe sees to.
    fn bare(&mut self, build: impl FnOnce(&mut Builder<'_>) -> Value) -> Value {
        self.b.flags |= Flags::GUARDED;
        let result = build(self.b);
        self.b.flags -= Flags::GUARDED;
        result
    }

    fn bare_math(&mut self, math: Math, operands: &[Value]) -> Value {
        self.bare(|b| b.math(math, operands))
    }

    fn named(&mut self, name: &str, value: Value) -> Value {
        let name = self.b.name(name);
        self.b.named(name, value)
    }

    /// `value`, but `number` in the lanes where `condition` holds.
    fn replace_where(&mut self, condition: Value, number: impl Into<f64>, value: Value) -> Value {
        let number = self.b.number(self.b.ty(value), number.into());
        self.b.select(condition, number, value)
    }

    fn one_if(&mut self, condition: Value, ty: Type) -> Value {
        self.b.convert(condition, ty.scalar().unwrap_or(Scalar::Float))
    }

    /// Read as unsigned, a negative index is past the end too.
    fn index(&mut self, index: Value, last: Value) -> Value {
        // `bitcast` would look through an earlier cast, and leave that behind as dead code.
        let is_signed = self.b.ty(index) == Type::INT;
        let index = if is_signed { self.b.emit(Op::Bitcast, Type::UINT, &[index]) } else { index };
        self.bare_math(Math::Min, &[index, last])
    }

    /// Signed numbers are divided as fxc does it: by their magnitudes.
    fn divide(&mut self, math: Math, dividend: Value, divisor: Value) -> Value {
        if self.b.ty(dividend).scalar().is_some_and(Scalar::is_float) {
            return self.divide_by_constant_zero(math, dividend, divisor);
        }
        if self.b.ty(dividend).scalar() == Some(Scalar::Uint) {
            return self.divide_unsigned(math, dividend, divisor);
        }
        let [above, below] = [dividend, divisor].map(|operand| {
            let magnitude = self.b.math(Math::Abs, &[operand]);
            self.b.bitcast(magnitude, Scalar::Uint)
        });
        let magnitude = self.divide_unsigned(math, above, below);
        let magnitude = self.b.bitcast(magnitude, Scalar::Int);
        let magnitude = self.named("magnitude", magnitude);
        let sign = match math {
            Math::Div => self.b.math(Math::Xor, &[dividend, divisor]),
            _ => dividend,
        };
        let is_negative = self.b.math_with(Math::Lt, sign, 0);
        let negated = self.b.math(Math::Neg, &[magnitude]);
        self.b.select(is_negative, negated, magnitude)
    }

    /// A driver may take such a division to be unreachable. In the lanes that have the zero, this
    /// divides by 1 and multiplies by an infinity, or for a remainder by NaN.
    fn divide_by_constant_zero(&mut self, math: Math, dividend: Value, divisor: Value) -> Value {
        let (ty, zeros) = (self.b.ty(divisor), zero_lanes(self.b, divisor));
        let is_zero = self.b.constant(ty.with_scalar(Scalar::Bool), zeros.map(u64::from));
        let one = self.b.number(ty, 1.0);
        let special = self.b.math(math, &[one, divisor]);
        let (divisor, factor) =
            (self.b.select(is_zero, one, divisor), self.b.select(is_zero, special, one));
        let result = self.bare_math(math, &[dividend, divisor]);
        self.b.math(Math::Mul, &[result, factor])
    }

    /// A zero divisor must not reach the target at all: in SPIR-V it leaves the whole shader's
    /// behaviour undefined, and not only the result.
    fn divide_unsigned(&mut self, math: Math, dividend: Value, divisor: Value) -> Value {
        if !self.target.wants(Guard::ZeroDivisor) || self.b.is_nonzero(divisor) {
            return self.bare_math(math, &[dividend, divisor]);
        }
        let is_zero = self.b.math_with(Math::Eq, divisor, 0);
        let is_zero = self.named("by_zero", is_zero);
        let divisor = self.replace_where(is_zero, u32::MAX, divisor);
        let divisor = self.named("divisor", divisor);
        let result = self.bare_math(math, &[dividend, divisor]);
        self.replace_where(is_zero, u32::MAX, result)
    }

    /// Each test is left out where the float's range passes it.
    fn saturating_conversion(&mut self, float: Value, to: Scalar) -> Value {
        let (ty, range) = (self.b.ty(float), self.b.float_range(float));
        let (least, greatest) = integer_limits(ty.with_scalar(to));
        let mut raised = float;
        if !range.is_within(least, f64::INFINITY) {
            let floor = self.b.number(ty, least);
            raised = self.bare_math(Math::Max, &[float, floor]);
        }
        let mut result = self.bare(|b| b.convert(raised, to));
        // The greatest is no `float`, so it is selected.
        if range.high > greatest {
            let is_over = self.b.math_with(Math::Ge, float, greatest + 1.0);
            result = self.replace_where(is_over, greatest, result);
        }
        // A `max` that drops NaN has made it the least value.
        let is_zero_already =
            to == Scalar::Uint && self.target.remedy(Guard::NanOperand) == Remedy::Native;
        if range.may_be_nan && !is_zero_already {
            let is_nan = self.b.math(Math::IsNan, &[float]);
            result = self.replace_where(is_nan, 0, result);
        }
        result
    }

    /// The targets promise no rounding mode, so rounding towards zero takes integer code.
    fn half_bits(&mut self, float: Value) -> Value {
        const INFINITY: u32 = 0x7f80_0000;
        const LEAST_NORMAL_HALF: u32 = 0x3880_0000;
        const EXPONENT_BIAS_GAP: u32 = (127 - 15) << 23;
        let ty = self.b.ty(float).with_scalar(Scalar::Uint);
        let bits = self.b.emit(Op::Bitcast, ty, &[float]);
        let magnitude = self.b.math_with(Math::And, bits, 0x7fff_ffff);
        let magnitude = self.named("magnitude", magnitude);

        let rebiased = self.b.math_with(Math::Sub, magnitude, EXPONENT_BIAS_GAP);
        let shortened = self.b.math_with(Math::Shr, rebiased, 13);
        let normal = self.b.math_with(Math::Min, shortened, 0x7bff);
        let absolute = self.b.bitcast(magnitude, Scalar::Float);
        let scaled = self.b.math_with(Math::Mul, absolute, 1 << 24);
        let denormal = self.bare(|b| b.convert(scaled, Scalar::Uint));
        let is_small = self.b.math_with(Math::Lt, magnitude, LEAST_NORMAL_HALF);
        let finite = self.b.select(is_small, denormal, normal);
        let mut half = self.named("finite", finite);
        let range = self.b.float_range(float);
        let may_be_infinite = range.low.is_infinite() || range.high.is_infinite();
        let specials = [(may_be_infinite, Math::Eq, 0x7c00), (range.may_be_nan, Math::Gt, 0x7fff)];
        for (_, test, special) in specials.into_iter().filter(|(can_occur, ..)| *can_occur) {
            let is_special = self.b.math_with(test, magnitude, INFINITY);
            half = self.replace_where(is_special, special, half);
        }

        let high = self.b.math_with(Math::Shr, bits, 16);
        let sign = self.b.math_with(Math::And, high, 0x8000);
        self.b.math(Math::Or, &[sign, half])
    }

    fn extreme(&mut self, math: Math, first: Value, second: Value) -> Value {
        let mut result = self.bare_math(math, &[first, second]);
        for (operand, other) in [(second, first), (first, second)] {
            let is_nan = self.b.math(Math::IsNan, &[operand]);
            result = self.b.select(is_nan, other, result);
        }
        result
    }

    fn saturate(&mut self, value: Value) -> Value {
        let [zero, one] = [0.0, 1.0].map(|number| self.b.number(self.b.ty(value), number));
        let is_positive = self.b.math(Math::Gt, &[value, zero]);
        let capped = self.bare_math(Math::Min, &[value, one]);
        self.b.select(is_positive, capped, zero)
    }

    fn sign(&mut self, value: Value) -> Value {
        let is_positive = self.b.math_with(Math::Gt, value, 0);
        let is_negative = self.b.math_with(Math::Lt, value, 0);
        let sign = self.one_if(is_positive, self.b.ty(value));
        self.replace_where(is_negative, -1, sign)
    }

    /// Takes off the nearest whole number of turns, so that angles between ±π stay as they are. It
    /// rounds with `floor`, which even the oldest GLSL has.
    fn of_reduced_angle(&mut self, math: Math, angle: Value) -> Value {
        let ty = self.b.ty(angle);
        let [per_radian, half, back] = [TAU.recip(), 0.5, -TAU].map(|it| self.b.number(ty, it));
        let turns = self.b.math(Math::Mad, &[angle, per_radian, half]);
        let whole = self.b.math(Math::Floor, &[turns]);
        let reduced = self.b.math(Math::Mad, &[whole, back, angle]);
        self.bare_math(math, &[reduced])
    }
}
