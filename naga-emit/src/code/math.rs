//! Numeric operations: an operator, a built-in function, or a short formula.

use super::{Code, Term};
use dxbc_ir::{Math, Scalar, Type};
use naga::{
    BinaryOperator as Binary, DerivativeAxis as Axis, DerivativeControl as Control, Expression,
    MathFunction as Function, RelationalFunction, UnaryOperator as Unary,
};

#[derive(Clone, Copy)]
enum Form {
    Operator(Binary),
    Function(Function),
    /// A function that WGSL has only for vectors.
    Geometric(Function),
    Derivative(Axis, Control),
    Formula,
}

#[rustfmt::skip]
fn form(math: Math, scalar: Scalar) -> Form {
    macro_rules! table {
        ($($special:pat $(if $guard:expr)? => $row:expr,)* ; $($form:ident $list:ident: $($math:ident $name:ident),*;)*) => {
            match math {
                $($special $(if $guard)? => $row,)*
                $($(Math::$math => Form::$form($list::$name),)*)*
                _ => Form::Formula,
            }
        };
    }
    table! {
        Math::Xor if scalar == Scalar::Bool => Form::Operator(Binary::NotEqual),
        Math::Ddx => Form::Derivative(Axis::X, Control::None),
        Math::Ddy => Form::Derivative(Axis::Y, Control::None),
        Math::DdxCoarse => Form::Derivative(Axis::X, Control::Coarse),
        Math::DdyCoarse => Form::Derivative(Axis::Y, Control::Coarse),
        Math::DdxFine => Form::Derivative(Axis::X, Control::Fine),
        Math::DdyFine => Form::Derivative(Axis::Y, Control::Fine),
        Math::Fwidth => Form::Derivative(Axis::Width, Control::None),
        ;
        Operator Binary: Add Add, Sub Subtract, Mul Multiply, Div Divide, Rem Modulo, And And,
            Or InclusiveOr, Xor ExclusiveOr, Shl ShiftLeft, Shr ShiftRight, Eq Equal, Ne NotEqual,
            Lt Less, Le LessEqual, Gt Greater, Ge GreaterEqual;
        Function Function: Abs Abs, Sign Sign, Fma Fma, Min Min, Max Max, Saturate Saturate,
            CountBits CountOneBits, ReverseBits ReverseBits, FirstBitLow FirstTrailingBit,
            FirstBitHigh FirstLeadingBit, Floor Floor, Ceil Ceil, Trunc Trunc, Round Round,
            Fract Fract, Sqrt Sqrt, Rsqrt InverseSqrt, Exp Exp, Exp2 Exp2, Log Log, Log2 Log2,
            Sin Sin, Cos Cos, Tan Tan, Asin Asin, Acos Acos, Atan Atan, Atan2 Atan2, Sinh Sinh,
            Cosh Cosh, Tanh Tanh, Degrees Degrees, Radians Radians, Step Step, Cross Cross,
            Transpose Transpose, Determinant Determinant;
        Geometric Function: Dot Dot, Length Length, Distance Distance, Normalize Normalize,
            Reflect Reflect, Refract Refract, FaceForward FaceForward;
    }
}

impl Code<'_, '_> {
    pub(super) fn math(&mut self, math: Math, ty: Type, terms: &[Term]) -> Term {
        match (form(math, terms[0].ty.scalar().unwrap_or(Scalar::Float)), terms) {
            (Form::Operator(op), &[left, right]) => {
                let right = self.right_operand(op, right);
                self.binary_as(ty, op, left, right)
            }
            (Form::Geometric(fun), _) if terms[0].ty.width() == 1 => self.in_a_plane(fun, terms),
            (Form::Function(fun) | Form::Geometric(fun), _) => self.builtin(fun, ty, terms),
            (Form::Derivative(axis, ctrl), &[term]) => {
                self.add(Expression::Derivative { axis, ctrl, expr: term.handle }, ty)
            }
            _ => self.formula(math, ty, terms),
        }
    }

    /// A count is unsigned. A constant count above 31 is an error, and so is a constant divisor of 0.
    fn right_operand(&mut self, op: Binary, term: Term) -> Term {
        let is_shift = matches!(op, Binary::ShiftLeft | Binary::ShiftRight);
        let divides = matches!(op, Binary::Divide | Binary::Modulo);
        let is_allowed = |&lane: &u32| if is_shift { lane < 32 } else { lane != 0 };
        let is_doubtful = (is_shift || divides && term.ty.scalar() != Some(Scalar::Float))
            && self.are_constant(&[term])
            && !self.literal_lanes(term.handle).is_some_and(|lanes| lanes.iter().all(is_allowed));
        let term = if is_doubtful { self.at_run_time(term) } else { term };
        if is_shift { self.bitcast(term, term.ty.with_scalar(Scalar::Uint)) } else { term }
    }

    /// A function of vectors, for scalars: each is the first lane of a vector whose second is 0.
    fn in_a_plane(&mut self, fun: Function, terms: &[Term]) -> Term {
        let (pair, mut arguments) = (Type::FLOAT.with_width(2), terms.to_vec());
        let vectors = terms.len() - usize::from(fun == Function::Refract);
        for argument in &mut arguments[..vectors] {
            let zero = self.number(Type::FLOAT, 0);
            *argument = self.construct(pair, &[*argument, zero]);
        }
        let gives_scalar = matches!(fun, Function::Dot | Function::Length | Function::Distance);
        let result = self.builtin(fun, if gives_scalar { Type::FLOAT } else { pair }, &arguments);
        self.extract(result, 0)
    }

    fn formula(&mut self, math: Math, ty: Type, terms: &[Term]) -> Term {
        match (math, terms) {
            (Math::Neg, &[term]) => self.unary(Unary::Negate, term),
            (Math::Not, &[term]) if ty.scalar() == Some(Scalar::Bool) => {
                self.unary(Unary::LogicalNot, term)
            }
            (Math::Not, &[term]) => self.unary(Unary::BitwiseNot, term),
            (Math::Any | Math::All, &[term]) if term.ty == Type::BOOL => term,
            (Math::Any | Math::All, &[term]) => {
                let fun = if math == Math::Any {
                    RelationalFunction::Any
                } else {
                    RelationalFunction::All
                };
                self.derive(Expression::Relational { fun, argument: term.handle }, ty, &[term])
            }
            (Math::Select, &[condition, accept, reject]) => self.select(condition, accept, reject),
            (Math::Mad, &[left, right, addend]) => self.multiply_add(left, right, addend),
            // Rows are naga's columns, so the factors change sides.
            (Math::MatrixMul, &[left, right]) => self.binary_as(ty, Binary::Multiply, right, left),
            (Math::HalfToFloat, &[term]) => self.by_lane(ty, term, Self::half_to_float),
            (Math::FloatToHalf, &[term]) => self.by_lane(ty, term, Self::float_to_half),
            _ => self.as_fxc_expands(math, ty, terms),
        }
    }

    /// WGSL has these too, but leaves cases undefined or rounds them otherwise.
    fn as_fxc_expands(&mut self, math: Math, ty: Type, terms: &[Term]) -> Term {
        match (math, terms) {
            (Math::Clamp, &[term, least, most]) => {
                let raised = self.builtin(Function::Max, ty, &[term, least]);
                self.builtin(Function::Min, ty, &[raised, most])
            }
            (Math::Pow, &[base, exponent]) => {
                let logarithm = self.builtin(Function::Log2, ty, &[base]);
                let product = self.binary(Binary::Multiply, logarithm, exponent);
                self.builtin(Function::Exp2, ty, &[product])
            }
            (Math::Lerp, &[from, to, along]) => {
                let difference = self.binary(Binary::Subtract, to, from);
                self.multiply_add(along, difference, from)
            }
            (Math::SmoothStep, &[from, to, term]) => self.smooth_step(from, to, term),
            _ => self.no_form(ty),
        }
    }

    fn multiply_add(&mut self, left: Term, right: Term, addend: Term) -> Term {
        let product = self.binary(Binary::Multiply, left, right);
        self.binary(Binary::Add, product, addend)
    }

    /// Equal edges give NaN, which a comparison takes to 0 where `saturate` might not.
    fn smooth_step(&mut self, from: Term, to: Term, term: Term) -> Term {
        let [along, whole] = [term, to].map(|it| self.binary(Binary::Subtract, it, from));
        let fraction = self.binary(Binary::Divide, along, whole);
        let [zero, one, slope, three] = [0, 1, -2, 3].map(|it| self.number(term.ty, it));
        let is_positive = self.compare(Binary::Greater, fraction, zero);
        let capped = self.builtin(Function::Min, term.ty, &[fraction, one]);
        let t = self.select(is_positive, capped, zero);
        let (square, rest) =
            (self.binary(Binary::Multiply, t, t), self.multiply_add(t, slope, three));
        self.binary(Binary::Multiply, square, rest)
    }

    fn by_lane(&mut self, ty: Type, whole: Term, of_lane: fn(&mut Self, Term) -> Term) -> Term {
        let lane = |lane| {
            let lane = self.extract(whole, lane);
            of_lane(self, lane)
        };
        let lanes: Vec<Term> = (0..ty.width()).map(lane).collect();
        self.construct(ty, &lanes)
    }

    fn half_to_float(&mut self, bits: Term) -> Term {
        let pair = self.builtin(Function::Unpack2x16float, Type::FLOAT.with_width(2), &[bits]);
        self.extract(pair, 0)
    }

    fn float_to_half(&mut self, float: Term) -> Term {
        let zero = self.number(Type::FLOAT, 0);
        let pair = self.construct(Type::FLOAT.with_width(2), &[float, zero]);
        self.builtin(Function::Pack2x16float, Type::UINT, &[pair])
    }
}
