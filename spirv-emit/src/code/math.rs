//! Numeric operations that are one SPIR-V instruction, or a short formula.

use super::special::Compared;
use crate::Vulkan;
use crate::declare::Key;
use crate::section::Id;
use crate::writer::Writer;
use dxbc_ir::{Flags, Math, Scalar, Type, Value};
use spirv::{Decoration, GlslStd450Op as Std, Op};

#[derive(Clone, Copy)]
enum Form {
    Core(Op),
    Standard(Std),
    /// More than one instruction, or one that depends on more than the kind of number.
    Formula,
}

/// How `math` is computed on `bool`, `int`, `uint` and floats.
#[rustfmt::skip]
#[inline]
fn forms(math: Math) -> &'static [Form; 4] {
    use Form::{Core, Formula, Standard};
    macro_rules! numbers {
        ($int:ident, $uint:ident, $float:ident) => { &[Formula, Core(Op::$int), Core(Op::$uint), Core(Op::$float)] };
    }
    macro_rules! bits {
        ($bool:ident, $integer:ident, $float:ident) => { &[Core(Op::$bool), Core(Op::$integer), Core(Op::$integer), Core(Op::$float)] };
    }
    macro_rules! table {
        ($($special:pat => $row:expr,)* ; core: $($core:ident $op:ident),* ; standard: $($standard:ident $function:ident),*) => {
            match math {
                $($special => $row,)*
                $(Math::$core => &[Core(Op::$op); 4],)*
                $(Math::$standard => &[Standard(Std::$function); 4],)*
                _ => &[Formula; 4],
            }
        };
    }
    table! {
        Math::Neg => numbers!(SNegate, SNegate, FNegate),
        Math::Add => numbers!(IAdd, IAdd, FAdd),
        Math::Sub => numbers!(ISub, ISub, FSub),
        Math::Lt => numbers!(SLessThan, ULessThan, FOrdLessThan),
        Math::Le => numbers!(SLessThanEqual, ULessThanEqual, FOrdLessThanEqual),
        Math::Gt => numbers!(SGreaterThan, UGreaterThan, FOrdGreaterThan),
        Math::Ge => numbers!(SGreaterThanEqual, UGreaterThanEqual, FOrdGreaterThanEqual),
        Math::Eq => bits!(LogicalEqual, IEqual, FOrdEqual),
        Math::Ne => bits!(LogicalNotEqual, INotEqual, FUnordNotEqual),
        Math::Not => bits!(LogicalNot, Not, Nop),
        Math::And => bits!(LogicalAnd, BitwiseAnd, Nop),
        Math::Or => bits!(LogicalOr, BitwiseOr, Nop),
        Math::Xor => bits!(LogicalNotEqual, BitwiseXor, Nop),
        Math::Mul => &[Formula, Core(Op::IMul), Core(Op::IMul), Formula],
        Math::Div => numbers!(SDiv, UDiv, FDiv),
        Math::Rem => numbers!(SMod, UMod, FRem),
        Math::Shr => numbers!(ShiftRightArithmetic, ShiftRightLogical, Nop),
        Math::Fma => &[Formula, Formula, Formula, Standard(Std::Fma)],
        Math::Abs => &[Formula, Standard(Std::SAbs), Standard(Std::SAbs), Standard(Std::FAbs)],
        Math::Sign => &[Formula, Standard(Std::SSign), Standard(Std::SSign), Standard(Std::FSign)],
        Math::FirstBitHigh => &[Formula, Standard(Std::FindSMsb), Standard(Std::FindUMsb), Formula],
        ;
        core: CountBits BitCount, ReverseBits BitReverse, IsNan IsNan, IsInf IsInf, Any Any, All All,
            Dot Dot, Transpose Transpose, Ddx DPdx, Ddy DPdy, DdxCoarse DPdxCoarse,
            DdyCoarse DPdyCoarse, DdxFine DPdxFine, DdyFine DPdyFine, Fwidth Fwidth,
            Shl ShiftLeftLogical;
        standard: FirstBitLow FindILsb, Floor Floor, Ceil Ceil, Trunc Trunc, Round RoundEven,
            Fract Fract, Sqrt Sqrt, Rsqrt InverseSqrt, Exp Exp, Exp2 Exp2,
            Asin Asin, Acos Acos, Atan Atan, Atan2 Atan2, Sinh Sinh, Cosh Cosh, Tanh Tanh,
            Degrees Degrees, Radians Radians, Cross Cross, Length Length, Distance Distance,
            Normalize Normalize, Reflect Reflect, Refract Refract, FaceForward FaceForward,
            Determinant Determinant, Sin Sin, Cos Cos, Tan Tan, Step Step
    }
}

impl Writer<'_> {
    pub(super) fn math(&mut self, math: Math, value: Value) -> Id {
        let (inst, operands) = (&self.module[value], self.module.operands(value));
        let Some([a, b, c]) = inst.padded_operands() else {
            return self.no_form();
        };
        if math == Math::And
            && let Some(field) = self.field(inst.ty, a, b)
        {
            return field;
        }
        let ids = [self.id(a), self.id(b), self.id(c)];
        let scalar = self.module[a].ty.scalar().unwrap_or(Scalar::Float);
        self.out.needs.math(math, scalar);
        let start = self.out.code.words.len();
        let id = match forms(math)[(scalar as usize).min(Scalar::Float as usize)] {
            Form::Core(op) => {
                let ty = self.ty(inst.ty);
                self.first_operands(op, ty, ids, operands.len())
            }
            Form::Standard(op) => self.standard_of(op, inst.ty, ids, operands.len()),
            Form::Formula if self.is_one_operation(math, inst) => {
                self.standard(Std::Fma, inst.ty, &ids)
            }
            Form::Formula => self.formula(math, inst.ty, operands, ids),
        };
        if !inst.flags.is_empty()
            && !matches!(inst.ty.scalar(), Some(Scalar::Bool | Scalar::Double))
        {
            self.relax(id, inst.flags.precision());
        }
        if inst.flags.contains(Flags::PRECISE) && scalar.is_float() {
            self.forbid_contraction(start);
        }
        id
    }

    /// Marks the float arithmetic written from word `at` on.
    fn forbid_contraction(&mut self, mut at: usize) {
        while let Some(&[header, _, result]) = self.out.code.words.get(at..at + 3) {
            let is_arithmetic = match Op::from_u32(header & 0xffff) {
                Some(
                    Op::FAdd
                    | Op::FSub
                    | Op::FMul
                    | Op::FDiv
                    | Op::FRem
                    | Op::Dot
                    | Op::VectorTimesScalar,
                ) => true,
                Some(Op::VectorTimesMatrix | Op::MatrixTimesVector | Op::MatrixTimesMatrix) => true,
                Some(Op::ExtInst) => self.out.code.words[at + 4] == Std::Fma as u32,
                _ => false,
            };
            if is_arithmetic {
                self.decorate(result, Decoration::NoContraction);
            }
            at += header as usize >> 16;
        }
    }

    fn formula(&mut self, math: Math, ty: Type, operands: &[Value], [a, b, c]: [Id; 3]) -> Id {
        let type_of = |index: usize| self.module[operands[index]].ty;
        match math {
            Math::Mul if type_of(1) == ty => self.op(Op::FMul, ty, [a, b]),
            Math::Mul => self.op(Op::VectorTimesScalar, ty, [a, b]),
            Math::Mad if ty.scalar().is_some_and(Scalar::is_float) => {
                self.multiply_add(ty, [a, b, c])
            }
            Math::Mad | Math::Fma => {
                let product = self.op(Op::IMul, ty, [a, b]);
                self.op(Op::IAdd, ty, [product, c])
            }
            Math::Log => self.logarithm(Std::Log, ty, operands[0]),
            Math::Log2 => self.logarithm(Std::Log2, ty, operands[0]),
            Math::Pow => {
                let logarithm = self.logarithm(Std::Log2, ty, operands[0]);
                let exponent = self.op(Op::FMul, ty, [logarithm, b]);
                self.standard(Std::Exp2, ty, &[exponent])
            }
            Math::MulHigh => self.multiply_high(ty, a, b),
            Math::Min | Math::Max => {
                let [a, b] = [(0, a), (1, b)].map(|(at, id)| self.compared(operands[at], id));
                self.extreme(math, ty, [a, b]).id
            }
            Math::Clamp => {
                let [a, b, c] =
                    [(0, a), (1, b), (2, c)].map(|(at, id)| self.compared(operands[at], id));
                let raised = self.extreme(Math::Max, ty, [a, b]);
                self.extreme(Math::Min, ty, [raised, c]).id
            }
            Math::Saturate => self.saturate(ty, self.compared(operands[0], a)),
            Math::Select => self.select(ty, type_of(0), [a, b, c]),
            Math::HalfToFloat => self.half_to_float(ty, a),
            Math::FloatToHalf => self.float_to_half(ty, a),
            // Rows are SPIR-V's columns, so the factors change sides.
            Math::MatrixMul if type_of(0).width() > 0 => self.op(Op::MatrixTimesVector, ty, [b, a]),
            Math::MatrixMul if type_of(1).width() > 0 => self.op(Op::VectorTimesMatrix, ty, [b, a]),
            Math::MatrixMul => self.op(Op::MatrixTimesMatrix, ty, [b, a]),
            _ => self.as_fxc_expands(math, ty, [a, b, c]),
        }
    }

    /// The library has these too, but leaves cases undefined or rounds them otherwise.
    fn as_fxc_expands(&mut self, math: Math, ty: Type, [a, b, c]: [Id; 3]) -> Id {
        match math {
            Math::Lerp => {
                let difference = self.op(Op::FSub, ty, [b, a]);
                self.multiply_add(ty, [c, difference, a])
            }
            Math::SmoothStep => {
                let (along, whole) = (self.op(Op::FSub, ty, [c, a]), self.op(Op::FSub, ty, [b, a]));
                let fraction = self.op(Op::FDiv, ty, [along, whole]);
                let (t, slope, three) = (
                    self.saturate(ty, Compared::unknown(fraction)),
                    self.number(ty, -2),
                    self.number(ty, 3),
                );
                let (square, rest) = (
                    self.op(Op::FMul, ty, [t, t]),
                    self.standard(Std::Fma, ty, &[t, slope, three]),
                );
                self.op(Op::FMul, ty, [square, rest])
            }
            _ => self.no_form(),
        }
    }

    #[cold]
    fn no_form(&mut self) -> Id {
        self.refuse("internal error: an operation has no SPIR-V form for its operands");
        0
    }

    fn multiply_high(&mut self, ty: Type, a: Id, b: Id) -> Id {
        let word = self.ty(ty);
        let pair = self.intern(Key::Words(Op::TypeStruct, word, word), |writer| {
            writer.declare_type(Op::TypeStruct, &[word, word])
        });
        let op = if ty.scalar() == Some(Scalar::Int) { Op::SMulExtended } else { Op::UMulExtended };
        let product = self.typed_op(op, pair, &[a, b]);
        self.op(Op::CompositeExtract, ty, [product, 1])
    }

    fn select(&mut self, ty: Type, condition_type: Type, [mut condition, a, b]: [Id; 3]) -> Id {
        // A scalar chooses between vectors from SPIR-V 1.4.
        if condition_type.width() != ty.width() && self.options.vulkan < Vulkan::V1_2 {
            condition = self.splat(ty.with_scalar(Scalar::Bool), condition);
        }
        self.op(Op::Select, ty, [condition, a, b])
    }
}
