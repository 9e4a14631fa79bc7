//! What is known of a float's range, so that needless guards can be left out.
//!
//! Nothing is assumed of what the host supplies: a constant buffer, a texture or an input may hold
//! infinities and NaN.

mod interval;
#[cfg(test)]
mod tests;

pub use interval::FloatRange;

use crate::{Builtin, Math, Module, Op, Precision, Scalar, Stage, Value};

/// How many instructions one search visits; it keeps each question constant in time.
const VISITS: u32 = 24;
/// No device has a render target this wide or high.
const TARGET_SIZE: f64 = (1 << 20) as f64;

impl Module {
    /// What a scalar or vector of floats may be.
    ///
    /// It reads what [`remove_dead_code`](crate::optimise::remove_dead_code) found.
    pub fn float_range(&self, value: Value) -> FloatRange {
        Search { module: self, visits: VISITS }.range(value, Lanes::ALL)
    }
}

/// The lanes of a vector that a search asks about, as a bit each.
#[derive(Clone, Copy)]
struct Lanes(u32);

impl Lanes {
    const ALL: Lanes = Lanes(0xf);

    fn below(self, width: u32) -> impl Iterator<Item = u32> {
        (0..width).filter(move |lane| self.0 >> lane & 1 == 1)
    }
}

struct Search<'m> {
    module: &'m Module,
    visits: u32,
}

impl Search<'_> {
    fn range(&mut self, value: Value, lanes: Lanes) -> FloatRange {
        self.known_range(value, lanes).unwrap_or(FloatRange::ANY)
    }

    fn known_range(&mut self, value: Value, lanes: Lanes) -> Option<FloatRange> {
        let (module, inst) = (self.module, &self.module[value]);
        let (operands, width) = (module.operands(value), inst.ty.width());
        let lanes = if width == 1 { Lanes(1) } else { lanes };
        if let Some(bits) = module.constant_lanes(value) {
            let number = |lane: u32| match inst.ty.scalar() {
                Some(Scalar::Double) => f64::from_bits(bits[lane as usize]),
                _ => f32::from_bits(bits[lane as usize] as u32).into(),
            };
            let each = lanes.below(width).map(|lane| FloatRange::exactly(number(lane)));
            return each.reduce(FloatRange::either);
        }
        self.visits = self.visits.checked_sub(1)?;
        // A number of less precision may overflow much sooner.
        if inst.ty.scalar() != Some(Scalar::Float) || inst.flags.precision() != Precision::Full {
            return None;
        }
        match inst.op {
            Op::Math(math) => self.of_math(math, operands, lanes),
            Op::Swizzle(swizzle) => {
                let chosen = lanes.below(width).fold(0, |set, lane| set | 1 << swizzle.lane(lane));
                self.known_range(operands[0], Lanes(chosen))
            }
            Op::Construct => self.of_parts(operands, lanes),
            Op::Convert => self.of_conversion(operands[0]),
            Op::Load if lanes.0 < 0b100 && self.is_pixel_position(operands[0]) => {
                Some(FloatRange::between(0.0, TARGET_SIZE))
            }
            Op::Image(image) if image.compares() => Some(FloatRange::UNIT),
            _ => self.known_range(module.origin(value)?, lanes),
        }
    }

    fn of_parts(&mut self, parts: &[Value], Lanes(mut left): Lanes) -> Option<FloatRange> {
        let mut whole = None::<FloatRange>;
        for &part in parts {
            let width = self.module[part].ty.width();
            let own = left & ((1 << width) - 1);
            left >>= width;
            if own != 0 {
                let range = self.known_range(part, Lanes(own))?;
                whole = Some(whole.map_or(range, |whole| whole.either(range)));
            }
        }
        whole
    }

    fn of_conversion(&self, from: Value) -> Option<FloatRange> {
        let range = match (self.module[from].ty.scalar()?, self.module.upper_bound(from)) {
            (Scalar::Bool, _) => FloatRange::UNIT,
            (Scalar::Int, 0x8000_0000..) => FloatRange::between(i32::MIN.into(), i32::MAX.into()),
            (Scalar::Int | Scalar::Uint, highest) => FloatRange::between(0.0, highest.into()),
            _ => return None,
        };
        range.rounded()
    }

    fn is_pixel_position(&self, place: Value) -> bool {
        let Op::Global(global) = self.module[place].op else { return false };
        let builtin = self.module[global].varying().and_then(|varying| varying.builtin);
        self.module.stage == Stage::Pixel && builtin == Some(Builtin::Position)
    }

    fn of_math(&mut self, math: Math, operands: &[Value], lanes: Lanes) -> Option<FloatRange> {
        let mut of = |index: usize| self.range(operands[index], lanes);
        match math {
            Math::Saturate | Math::Step => Some(FloatRange::UNIT),
            Math::Sign => Some(FloatRange::between(-1.0, 1.0)),
            Math::Neg => Some(of(0).negated()),
            Math::Abs => Some(of(0).absolute()),
            Math::Min => Some(of(0).min(of(1))),
            Math::Max => Some(of(0).max(of(1))),
            Math::Clamp => Some(of(0).max(of(1)).min(of(2))),
            Math::Select => Some(of(1).either(of(2))),
            Math::Floor | Math::Ceil | Math::Trunc | Math::Round => {
                let range = of(0);
                Some(FloatRange { low: range.low.floor(), high: range.high.ceil(), ..range })
            }
            Math::Fract => of(0).finite().and(Some(FloatRange::UNIT)),
            Math::Add => of(0).finite()?.plus(of(1)),
            Math::Sub => of(0).finite()?.plus(of(1).negated()),
            Math::Mul => of(0).finite()?.times(of(1)),
            Math::Mad => of(0).finite()?.times(of(1))?.plus(of(2)),
            _ => None,
        }
    }
}
