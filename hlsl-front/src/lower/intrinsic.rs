//! Intrinsic functions.

use dxbc_ir::{self as ir, Barrier, Builtin, Hint, Math, Op, Side, Stage, Swizzle, Value, Wave};

use super::convert::Values;
use super::refusal::Refusal;
use super::types::ir_scalar;
use super::{Lowerer, Operand};
use crate::diagnostic::Result;
use crate::hir::ExprId;
use crate::intrinsic::{Formula, Intrinsic};
use crate::types::{Numeric, Scalar, Shape, Type};

impl Lowerer<'_> {
    pub(super) fn values(&mut self, arguments: &[ExprId]) -> Result<Values> {
        let mut values = Values::new();
        for &argument in arguments {
            values.push(self.value(argument)?);
        }
        Ok(values)
    }

    /// The type of an expression that the checker found to be numeric.
    pub(super) fn numeric(&self, expr: ExprId) -> Numeric {
        self.program.exprs[expr].ty.numeric().unwrap_or(Numeric::new(Scalar::Int, Shape::Scalar))
    }

    pub(super) fn intrinsic(
        &mut self,
        intrinsic: Intrinsic,
        arguments: &[ExprId],
        ty: Type,
    ) -> Result<Operand> {
        let inputs = match intrinsic {
            Intrinsic::Interlocked(operation) => {
                return self.interlocked(operation, arguments).map(|()| Operand::VOID);
            }
            Intrinsic::Evaluate(at) => {
                return self.evaluate_attribute(at, arguments).map(|it| Operand::plain(ty, it));
            }
            Intrinsic::Message => {
                return arguments
                    .iter()
                    .try_fold(Operand::VOID, |void, &it| self.operand(it).map(|_| void));
            }
            Intrinsic::SinCos | Intrinsic::Modf | Intrinsic::Frexp | Intrinsic::SplitDouble => 1,
            Intrinsic::TessFactors(_) => 2,
            _ => arguments.len(),
        };
        let values = self.values(&arguments[..inputs])?;
        self.locate();
        let data = match ty.numeric() {
            Some(result) => Some(self.function(intrinsic, arguments, &values, result)?),
            None => self.procedure(intrinsic, arguments, &values).map(|()| None)?,
        };
        Ok(Operand { ty, data, ..Operand::VOID })
    }

    #[inline(never)]
    fn function(
        &mut self,
        intrinsic: Intrinsic,
        arguments: &[ExprId],
        values: &[Value],
        result: Numeric,
    ) -> Result<Value> {
        let scalar = ir_scalar(result.scalar);
        Ok(match intrinsic {
            Intrinsic::Math(math) if math.is_derivative() && self.b.stage != Stage::Pixel => self
                .per_row(values, |this, row| {
                    this.refuse_if_used(Refusal::Derivative, this.b.ty(row[0]))
                }),
            Intrinsic::Math(Math::Pow) if result.shape.is_grid() => {
                self.matrix_power(values[0], values[1], result.shape)
            }
            Intrinsic::Math(math) => {
                self.per_row(values, |this, rows| this.math_intrinsic(math, rows))
            }
            Intrinsic::Formula(formula) => {
                self.per_row(values, |this, rows| this.formula(formula, rows, scalar))
            }
            Intrinsic::Reduce(math) => {
                self.reduce(math, values[0], self.numeric(arguments[0]).shape)
            }
            Intrinsic::Mul => self.product(
                [values[0], values[1]],
                [self.numeric(arguments[0]), self.numeric(arguments[1])],
                result,
            ),
            Intrinsic::Transpose => self.transpose(values[0], self.numeric(arguments[0]).shape),
            Intrinsic::Determinant if self.b.ty(values[0]).width() == 1 => values[0],
            Intrinsic::Determinant => self.b.math(Math::Determinant, values),
            Intrinsic::Modf => {
                let whole = self.math(Math::Trunc, values);
                self.output(arguments[1], Operand::plain(result, whole))?;
                self.math(Math::Sub, &[values[0], whole])
            }
            Intrinsic::Frexp => {
                let exponent = self.per_row(values, |this, row| this.exponent(row[0]));
                self.output(arguments[1], Operand::plain(result, exponent))?;
                self.per_row(values, |this, row| this.mantissa(row[0]))
            }
            Intrinsic::Noise => self.refuse_if_used(Refusal::Noise, ir::Type::FLOAT),
            Intrinsic::RenderTargetSampleCount => self.rasterizer_samples()?,
            Intrinsic::RenderTargetSamplePosition => {
                let count = self.rasterizer_samples()?;
                self.position_among(count, values[0])
            }
            Intrinsic::IsFullyMapped => self.b.convert(values[0], scalar),
            Intrinsic::Wave(wave) => {
                self.per_row(values, |this, rows| this.wave(wave, rows, scalar))
            }
            Intrinsic::Builtin(Builtin::HelperLane) if self.b.stage != Stage::Pixel => {
                self.b.bool(false)
            }
            Intrinsic::Builtin(builtin) => {
                let port = self.b.builtin_port(Side::Input, builtin);
                self.b.load_port(port, None)
            }
            _ => values[0],
        })
    }

    #[inline(never)]
    fn procedure(
        &mut self,
        intrinsic: Intrinsic,
        arguments: &[ExprId],
        values: &[Value],
    ) -> Result<()> {
        match intrinsic {
            Intrinsic::Clip => self.clip(values[0], self.numeric(arguments[0]).shape),
            Intrinsic::SinCos => [Math::Sin, Math::Cos]
                .into_iter()
                .zip(&arguments[1..])
                .try_for_each(|(math, &output)| {
                    let value = self.math(math, values);
                    self.output(output, Operand::plain(self.numeric(arguments[0]), value))
                }),
            Intrinsic::SplitDouble => {
                (0..2).zip(&arguments[1..]).try_for_each(|(word, &output)| {
                    let value = self.per_row(values, |this, row| this.double_word(row[0], word));
                    self.output(
                        output,
                        Operand::plain(self.numeric(arguments[0]).with_scalar(Scalar::Uint), value),
                    )
                })
            }
            Intrinsic::Barrier(barrier) => self.barrier(barrier),
            Intrinsic::TessFactors(factors) => {
                self.tess_factors(factors, [values[0], values[1]], &arguments[2..])
            }
            _ => Ok(()),
        }
    }

    fn math_intrinsic(&mut self, math: Math, operands: &[Value]) -> Value {
        match (math, self.b.ty(operands[0]).scalar()) {
            (Math::Abs, Some(ir::Scalar::Uint)) => operands[0],
            (Math::Sign, Some(ir::Scalar::Uint)) => {
                let is_set = self.b.convert(operands[0], ir::Scalar::Bool);
                self.b.convert(is_set, ir::Scalar::Int)
            }
            (Math::Sign, _) => {
                let sign = self.b.math(math, operands);
                self.b.convert(sign, ir::Scalar::Int)
            }
            (Math::FirstBitHigh | Math::FirstBitLow, _) => {
                let position = self.b.math(math, operands);
                self.b.bitcast(position, ir::Scalar::Uint)
            }
            (Math::Round, _)
                if self.options.profile.is_d3d9()
                    && self.options.fixes.contains(ir::Fixes::ROUNDING) =>
            {
                let raised = self.b.math_with(Math::Add, operands[0], 0.5);
                self.b.math(Math::Floor, &[raised])
            }
            (Math::Atan2, _) => self.angle(operands[0], operands[1]),
            (Math::Dot, _) => self.dot(operands[0], operands[1]),
            _ => self.fxc_math(math, operands),
        }
    }

    /// fxc's `atan2` takes no sign from a zero: on the negative x axis it is always π.
    fn angle(&mut self, y: Value, x: Value) -> Value {
        let height = self.b.math(Math::Abs, &[y]);
        let above = self.b.math(Math::Atan2, &[height, x]);
        let (is_below, below) =
            (self.b.math_with(Math::Lt, y, 0), self.b.math(Math::Neg, &[above]));
        self.b.select(is_below, below, above)
    }

    /// fxc weighs multiplying against `log` and `exp` for the whole matrix, and not row by row.
    fn matrix_power(&mut self, base: Value, exponent: Value, shape: Shape) -> Value {
        let exponents = self.rows(exponent, shape);
        let is_one_number = exponents.iter().all(|&it| it == exponents[0]);
        self.per_row(&[base, exponent], |this, row| {
            let components = shape.count().into();
            let product = is_one_number.then(|| this.b.whole_power(row[0], row[1], components));
            product.flatten().unwrap_or_else(|| this.b.math(Math::Pow, row))
        })
    }

    fn reduce(&mut self, math: Math, value: Value, shape: Shape) -> Value {
        let rows: Values =
            self.rows(value, shape).into_iter().map(|row| self.b.math(math, &[row])).collect();
        let rows = self.vector(&rows);
        self.b.math(math, &[rows])
    }

    fn clip(&mut self, value: Value, shape: Shape) -> Result<()> {
        let is_negative = self.per_row(&[value], |this, row| this.b.math_with(Math::Lt, row[0], 0));
        let any_is = self.reduce(Math::Any, is_negative, shape);
        self.b.begin_if(any_is, Hint::None);
        self.discard().map(|()| self.b.end())
    }

    fn barrier(&mut self, barrier: Barrier) -> Result<()> {
        if self.b.stage != Stage::Compute && barrier != Barrier::UAV_DEVICE {
            return self.refuse_if_reached(Refusal::Barrier);
        }
        self.b.emit(Op::Barrier(barrier), ir::Type::VOID, &[]);
        Ok(())
    }

    fn wave(&mut self, wave: Wave, operands: &[Value], result: ir::Scalar) -> Value {
        let ty = match wave {
            Wave::Ballot => ir::Type::UINT4,
            Wave::AllEqual => {
                return self.per_lane(operands[0], |this, lane| {
                    this.b.emit(Op::Wave(wave), ir::Type::BOOL, &[lane])
                });
            }
            _ => ir::Type::vector(result, operands.first().map_or(1, |&it| self.b.ty(it).width())),
        };
        self.b.emit(Op::Wave(wave), ty, operands)
    }

    pub(super) fn per_lane(
        &mut self,
        vector: Value,
        mut apply: impl FnMut(&mut Self, Value) -> Value,
    ) -> Value {
        let lanes: Values = (0..self.b.ty(vector).width())
            .map(|at| {
                let lane = self.b.extract(vector, at);
                apply(self, lane)
            })
            .collect();
        self.vector(&lanes)
    }

    fn formula(&mut self, formula: Formula, operands: &[Value], result: ir::Scalar) -> Value {
        let first = operands[0];
        match formula {
            Formula::AsDouble => self.join_doubles(first, operands[1]),
            Formula::Bitcast => self.b.bitcast(first, result),
            Formula::ColorToBytes => {
                let bgra = self.b.swizzle(first, Swizzle::new([2, 1, 0, 3]));
                let scaled = self.b.math_with(Math::Mul, bgra, Formula::BYTES_IN_A_COLOR);
                // For Direct3D 9 fxc writes only the product, and cuts down nothing but a constant.
                let is_kept = self.options.profile.is_d3d9()
                    && self.options.fixes.contains(ir::Fixes::FLOAT_INTEGERS)
                    && self.b.constant_lanes(scaled).is_none();
                if is_kept {
                    self.b.whole_number(scaled, result)
                } else {
                    self.b.convert(scaled, result)
                }
            }
            Formula::Dst => {
                let [y, z, other_y, w] = [(0, 1), (0, 2), (1, 1), (1, 3)]
                    .map(|(of, lane)| self.b.extract(operands[of], lane));
                let (one, product) =
                    (self.b.number(self.b.ty(y), 1.0), self.b.math(Math::Mul, &[y, other_y]));
                self.vector(&[one, product, z, w])
            }
            Formula::IsFinite => {
                let tests = [Math::IsNan, Math::IsInf].map(|test| self.b.math(test, operands));
                let is_special = self.b.math(Math::Or, &tests);
                self.b.math(Math::Not, &[is_special])
            }
            Formula::Ldexp => {
                let scale = self.b.math(Math::Exp2, &operands[1..]);
                self.b.math(Math::Mul, &[first, scale])
            }
            Formula::Lit => self.lit(first, operands[1], operands[2]),
            Formula::Log10 => {
                let log = self.b.math(Math::Log2, operands);
                self.b.math_with(Math::Mul, log, std::f64::consts::LOG10_2)
            }
            Formula::Msad4 => self.msad4(first, operands[1], operands[2]),
            Formula::Reciprocal => {
                let one = self.b.number(self.b.ty(first), 1.0);
                self.b.math(Math::Div, &[one, first])
            }
        }
    }

    fn join_doubles(&mut self, low: Value, high: Value) -> Value {
        let mut at = 0;
        self.per_lane(low, |this, low| {
            let high = this.b.extract(high, at);
            at += 1;
            let words = this.vector(&[low, high]);
            this.b.bitcast(words, ir::Scalar::Double)
        })
    }

    fn double_word(&mut self, doubles: Value, word: u32) -> Value {
        self.per_lane(doubles, |this, double| {
            let words = this.b.bitcast(double, ir::Scalar::Uint);
            this.b.extract(words, word)
        })
    }

    fn lit(&mut self, n_dot_l: Value, n_dot_h: Value, power: Value) -> Value {
        let (zero, one) = (self.b.float(0.0), self.b.float(1.0));
        let diffuse = self.b.math(Math::Max, &[n_dot_l, zero]);
        // Direct3D 9's instruction is dark at 0 too.
        let below = if self.options.profile.is_d3d9() { Math::Le } else { Math::Lt };
        let faces_away = [n_dot_l, n_dot_h].map(|it| self.b.math(below, &[it, zero]));
        let is_dark = self.b.math(Math::Or, &faces_away);
        let shine = self.b.math(Math::Pow, &[n_dot_h, power]);
        let specular = self.b.select(is_dark, zero, shine);
        self.vector(&[one, diffuse, specular, one])
    }

    /// Compares the reference with the source at four byte positions.
    fn msad4(&mut self, reference: Value, source: Value, sums: Value) -> Value {
        let (low, high) = (self.b.extract(source, 0), self.b.extract(source, 1));
        let mut windows = Values::from_slice(&[low]);
        for shift in [8, 16, 24] {
            let halves = [
                self.b.math_with(Math::Shr, low, shift),
                self.b.math_with(Math::Shl, high, 32 - shift),
            ];
            windows.push(self.b.math(Math::Or, &halves));
        }
        let (reference, windows) = (self.b.splat(reference, 4), self.vector(&windows));
        self.b.masked_byte_distance(reference, windows, sums)
    }

    /// `frexp`'s power of two, as a float; zero for zero.
    fn exponent(&mut self, value: Value) -> Value {
        let bits = self.b.bitcast(value, ir::Scalar::Int);
        let field = self.b.math_with(Math::Shr, bits, 23);
        let field = self.b.math_with(Math::And, field, 0xff);
        let exponent = self.b.math_with(Math::Sub, field, 126);
        let exponent = self.b.convert(exponent, ir::Scalar::Float);
        self.unless_zero(value, exponent)
    }

    /// `frexp`'s fraction, from 0.5 up to 1. fxc drops its sign.
    fn mantissa(&mut self, value: Value) -> Value {
        let bits = self.b.bitcast(value, ir::Scalar::Int);
        let fraction = self.b.math_with(Math::And, bits, 0x007f_ffff);
        let bits = self.b.math_with(Math::Or, fraction, 0x3f00_0000);
        let mantissa = self.b.bitcast(bits, ir::Scalar::Float);
        self.unless_zero(value, mantissa)
    }

    fn unless_zero(&mut self, value: Value, result: Value) -> Value {
        let (is_set, zero) =
            (self.b.convert(value, ir::Scalar::Bool), self.b.zero(self.b.ty(result)));
        self.b.select(is_set, result, zero)
    }
}
