//! What one 32-bit lane of a register holds, and which type suits a set of them.

use crate::{Module, Scalar, Swizzle, Type, Value};
use dxbc_parse::Mask;

/// Known bits, or a word of a value. The high half tells which value, so that lanes are copied and
/// compared as single integers. The low half is the bits, or the value's type above the word's number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Lane(u64);

pub(super) type Lanes = [Lane; 4];

pub(super) const ZERO: Lanes = [Lane::bits(0); 4];

impl Lane {
    /// Known bits, which take the type of whoever reads them.
    #[inline]
    pub(super) const fn bits(bits: u32) -> Lane {
        Lane(bits as u64)
    }

    /// A word of a value. A `bool` stands for all bits or none; a double has two words a lane.
    #[inline]
    pub(super) fn of(module: &Module, value: Value, word: u8) -> Lane {
        Lane(u64::from(value.0 + 1) << 32 | u64::from(module[value].ty.0 << 2) | u64::from(word))
    }

    #[inline]
    pub(super) fn source(self) -> Option<Value> {
        ((self.0 >> 32) as u32).checked_sub(1).map(Value)
    }

    #[inline]
    pub(super) fn known_bits(self) -> Option<u32> {
        self.0.try_into().ok()
    }

    /// The type of its source.
    #[inline]
    pub(super) fn ty(self) -> Option<Type> {
        self.source().map(|_| Type(self.0 as u32 >> 2))
    }

    /// Which word of its source it is.
    #[inline]
    pub(super) fn word(self) -> u32 {
        self.0 as u32 & 3
    }

    /// Whether both are known bits, or both words of one value.
    #[inline]
    pub(super) fn has_source_of(self, other: Lane) -> bool {
        (self.0 ^ other.0) >> 32 == 0
    }
}

/// The lanes of a scalar or vector of 32-bit numbers; a scalar is in every one.
#[inline]
pub(super) fn lanes_of(module: &Module, value: Value) -> Lanes {
    const WORDS_BY_WIDTH: [[u64; 4]; 4] = [[0, 0, 0, 0], [0, 1, 1, 1], [0, 1, 2, 2], [0, 1, 2, 3]];
    // Scalars and vectors are numbered in fours, by width.
    let (first, words) =
        (Lane::of(module, value, 0), &WORDS_BY_WIDTH[module[value].ty.index() % 4]);
    let lane = |at: usize| Lane(first.0 | words[at]);
    [first, lane(1), lane(2), lane(3)]
}

/// Puts the first of `lanes` in the components of `register` that `mask` names.
#[inline]
pub(super) fn scatter(lanes: &Lanes, mask: Mask, register: &mut Lanes) {
    if !mask.is_empty() {
        // The first component goes last, over the spare lanes that were sent to it.
        let to = mask.padded_lanes();
        for from in [3, 2, 1, 0] {
            register[usize::from(to[from] & 3)] = lanes[from];
        }
    }
}

/// The lanes of a register that are read together. The first repeats in the spare places, so
/// nothing has to loop over their number, which the processor could not foresee.
#[derive(Clone, Copy)]
pub(super) struct Picked {
    lanes: Lanes,
    width: u8,
}

impl Picked {
    pub(super) const NONE: Picked = Picked { lanes: ZERO, width: 0 };

    /// The lanes in `mask`, after a swizzle.
    #[inline]
    pub(super) fn swizzled(register: &Lanes, swizzle: dxbc_parse::Swizzle, mask: Mask) -> Picked {
        let [x, y, z, w] = mask.padded_lanes();
        let lane = |lane| register[usize::from(swizzle.get(lane))];
        if mask.count() == 1 {
            return Picked::one(lane(x));
        }
        Picked { lanes: [lane(x), lane(y), lane(z), lane(w)], width: mask.count() }
    }

    #[inline]
    pub(super) fn new(register: &Lanes, mask: Mask) -> Picked {
        let [x, y, z, w] = mask.padded_lanes();
        let lane = |lane| register[usize::from(lane & 3)];
        Picked { lanes: [lane(x), lane(y), lane(z), lane(w)], width: mask.count() }
    }

    #[inline]
    pub(super) fn one(lane: Lane) -> Picked {
        Picked { lanes: [lane; 4], width: 1 }
    }

    #[inline]
    pub(super) fn width(&self) -> u32 {
        self.width.into()
    }

    #[inline]
    pub(super) fn first(&self) -> Lane {
        self.lanes[0]
    }

    #[inline]
    pub(super) fn padded(&self) -> &Lanes {
        &self.lanes
    }

    /// Whether all are known bits, or all words of one value.
    #[inline]
    pub(super) fn has_one_source(&self) -> bool {
        let [Lane(x), Lane(y), Lane(z), Lane(w)] = self.lanes;
        ((x ^ y) | (x ^ z) | (x ^ w)) >> 32 == 0
    }

    /// Which words of their one source they are.
    #[inline]
    pub(super) fn words(&self) -> Swizzle {
        let [x, y, z, w] = self.lanes;
        Swizzle::first_of([x.word(), y.word(), z.word(), w.word()], self.width())
    }
}

/// Finds the type in which lanes can travel together unchanged, with the fewest casts. It has a bit
/// for each [`Scalar`] that a lane was computed in, and then what their known bits say.
#[derive(Clone, Copy, Default)]
pub(super) struct Kinds(u16);

impl Kinds {
    const COMPUTED: u16 = 0x1f;
    const NOT_BOOL: u16 = 1 << 5;
    const NOT_FLOAT: u16 = 1 << 6;
    const NONZERO: u16 = 1 << 7;
    const NEGATIVE: u16 = 1 << 8;

    #[inline]
    pub(super) fn of(lanes: &[Lane]) -> Kinds {
        lanes.iter().fold(Kinds::default(), |kinds, &lane| kinds.with_lane(lane))
    }

    #[inline]
    pub(super) fn with_lane(self, lane: Lane) -> Kinds {
        match lane.ty() {
            Some(ty) => self.with(ty.scalar().unwrap_or(Scalar::Uint)),
            None => self.with_bits(lane.0 as u32),
        }
    }

    #[inline]
    pub(super) fn with(self, scalar: Scalar) -> Kinds {
        Kinds(self.0 | 1 << scalar as u16)
    }

    #[inline]
    pub(super) fn with_bits(self, bits: u32) -> Kinds {
        let flag = |holds: bool, flag: u16| u16::from(holds) * flag;
        // A driver may flush a denormal or change a NaN that it takes for a float.
        let is_safe_float = (bits << 1 == 0) | f32::from_bits(bits).is_normal();
        Kinds(
            self.0
                | flag(bits.wrapping_add(1) > 1, Kinds::NOT_BOOL)
                | flag(!is_safe_float, Kinds::NOT_FLOAT)
                | flag(bits != 0, Kinds::NONZERO)
                | flag(bits > i32::MAX as u32, Kinds::NEGATIVE),
        )
    }

    #[inline]
    pub(super) fn join(self, other: Kinds) -> Kinds {
        Kinds(self.0 | other.0)
    }

    /// The type that the computed lanes share, if there are any.
    #[inline]
    pub(super) fn computed(self) -> Option<Scalar> {
        let is_only = |&scalar: &Scalar| self.0 & Kinds::COMPUTED == 1 << scalar as u16;
        let only = [Scalar::Bool, Scalar::Int, Scalar::Float].into_iter().find(is_only);
        (self.0 & Kinds::COMPUTED != 0).then_some(only.unwrap_or(Scalar::Uint))
    }

    pub(super) fn best(self) -> Scalar {
        let has = |flag| self.0 & flag != 0;
        match self.computed() {
            Some(Scalar::Bool) if has(Kinds::NOT_BOOL) => Scalar::Uint,
            Some(Scalar::Float) if has(Kinds::NOT_FLOAT) => Scalar::Uint,
            Some(scalar) => scalar,
            None if !has(Kinds::NONZERO) => Scalar::Uint,
            None if !has(Kinds::NOT_BOOL) => Scalar::Bool,
            None if !has(Kinds::NOT_FLOAT) => Scalar::Float,
            None if has(Kinds::NEGATIVE) => Scalar::Int,
            None => Scalar::Uint,
        }
    }
}
