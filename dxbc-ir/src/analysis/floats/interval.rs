//! Ranges of floats, and their arithmetic.

/// What the lanes of a `float` or `double` may be.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct FloatRange {
    /// No lane is less. It may be -∞.
    pub low: f64,
    /// No lane is greater. It may be ∞.
    pub high: f64,
    /// Whether a lane may be NaN instead.
    pub may_be_nan: bool,
}

impl FloatRange {
    /// Nothing is known.
    pub const ANY: FloatRange =
        FloatRange { low: f64::NEG_INFINITY, high: f64::INFINITY, may_be_nan: true };
    pub(super) const UNIT: FloatRange = FloatRange::between(0.0, 1.0);

    /// The numbers from `low` to `high`, without NaN.
    pub const fn between(low: f64, high: f64) -> FloatRange {
        FloatRange { low, high, may_be_nan: false }
    }

    pub(super) fn exactly(number: f64) -> FloatRange {
        if number.is_nan() { FloatRange::ANY } else { FloatRange::between(number, number) }
    }

    /// Whether every lane is a number from `low` to `high`.
    pub fn is_within(self, low: f64, high: f64) -> bool {
        !self.may_be_nan && low <= self.low && self.high <= high
    }

    /// Whether no lane is infinite or NaN.
    pub fn is_finite(self) -> bool {
        self.is_within(f64::MIN, f64::MAX)
    }

    /// The range of `max`, which drops a NaN operand.
    pub fn max(self, other: FloatRange) -> FloatRange {
        let sure_low = |it: FloatRange| if it.may_be_nan { f64::NEG_INFINITY } else { it.low };
        FloatRange {
            low: self.low.min(other.low).max(sure_low(self)).max(sure_low(other)),
            high: self.high.max(other.high),
            may_be_nan: self.may_be_nan && other.may_be_nan,
        }
    }

    /// The range of `min`.
    pub fn min(self, other: FloatRange) -> FloatRange {
        self.negated().max(other.negated()).negated()
    }

    pub(super) fn negated(self) -> FloatRange {
        FloatRange { low: -self.high, high: -self.low, ..self }
    }

    pub(super) fn absolute(self) -> FloatRange {
        let low = self.low.max(-self.high).max(0.0);
        FloatRange { low, high: self.high.max(-self.low), ..self }
    }

    pub(super) fn either(self, other: FloatRange) -> FloatRange {
        FloatRange {
            low: self.low.min(other.low),
            high: self.high.max(other.high),
            may_be_nan: self.may_be_nan || other.may_be_nan,
        }
    }

    pub(super) fn finite(self) -> Option<FloatRange> {
        self.is_finite().then_some(self)
    }

    /// Moves the ends outwards to `float`s, and to zero where a device may flush them, so that it
    /// holds however an operation rounds. It gives nothing for an overflow.
    pub(super) fn rounded(self) -> Option<FloatRange> {
        let down = |end: f64| match end as f32 {
            _ if (0.0..f32::MIN_POSITIVE.into()).contains(&end) => 0.0,
            near if f64::from(near) > end => near.next_down().into(),
            near => near.into(),
        };
        FloatRange::between(down(self.low), -down(-self.high)).finite()
    }

    /// The range of a sum or product of finite numbers, whose extremes are at the corners.
    fn combined(self, other: FloatRange, operation: fn(f64, f64) -> f64) -> Option<FloatRange> {
        let (first, second) = (self.finite()?, other.finite()?);
        let along = |a| {
            let ends = [second.low, second.high].map(|b| FloatRange::exactly(operation(a, b)));
            ends[0].either(ends[1])
        };
        along(first.low).either(along(first.high)).finite()?.rounded()
    }

    pub(super) fn plus(self, other: FloatRange) -> Option<FloatRange> {
        self.combined(other, |a, b| a + b)
    }

    pub(super) fn times(self, other: FloatRange) -> Option<FloatRange> {
        self.combined(other, |a, b| a * b)
    }
}
