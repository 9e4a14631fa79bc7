//! Each place where a target may need help to compute what Direct3D computes, and its switch.

bitflags::bitflags! {
    /// The guards and corrections that a back end adds. Each costs time or a device feature; the
    /// default is all of them.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Fixes: u32 {
        /// Shift counts use their low five bits.
        const SHIFT = 1;
        /// Integer division by zero gives `!0`.
        const DIVISION = 1 << 1;
        /// Floats saturate when converted to integers, and NaN gives 0.
        const CONVERSION = 1 << 2;
        /// `min`, `max`, `clamp` and `saturate` drop a NaN operand.
        const MIN_MAX = 1 << 3;
        /// `f32tof16` rounds towards zero.
        const HALF_ROUNDING = 1 << 4;
        /// The arguments of `sin` and `cos` are reduced to ±π first.
        const TRIG_RANGE = 1 << 5;
        /// Vertex and instance IDs leave out the draw's bases.
        const DRAW_BASE = 1 << 6;
        /// A pixel's `SV_Position.w` is clip w, not its reciprocal.
        const POSITION_W = 1 << 7;
        /// Points are one pixel wide.
        const POINT_SIZE = 1 << 8;
        /// A discarded pixel still feeds its neighbours' derivatives.
        const DISCARD = 1 << 9;
        /// Infinities, NaN and the sign of zero are kept, where the target can promise that.
        const SPECIAL_FLOATS = 1 << 10;
        /// Indices into local and group-shared arrays are clamped, so that a bad one harms nothing
        /// else, and those into structured buffers do not wrap.
        const INDEX = 1 << 11;
        /// In bytecode, a sample at an input picks the right level even in divergent control flow.
        const DIVERGENT_SAMPLE = 1 << 12;
        /// A read outside a texture, or a typed, raw or structured buffer, gives 0, and such a write
        /// is dropped.
        const BOUNDS = 1 << 13;
        /// Shaders that compute a position alike get the same one.
        const INVARIANCE = 1 << 14;
        /// A written depth is clamped to the range from 0 to 1.
        const DEPTH_CLAMP = 1 << 15;
        /// `SV_Position` and plain inputs are at the pixel's centre even in a shader that runs for each sample.
        const PIXEL_CENTER = 1 << 16;
        /// Before Shader Model 4, `pow`, `sqrt`, `rsqrt` and `log` ignore the sign of their operand.
        const ABSOLUTE = 1 << 17;
        /// Before Shader Model 4, quotients, roots, logarithms and powers stay finite, so that their
        /// product with 0 is 0.
        const FINITE = 1 << 18;
        /// Before Shader Model 4, integers are floats, and do not wrap.
        const FLOAT_INTEGERS = 1 << 19;
        /// Before Shader Model 4, `round` takes halves upwards.
        const ROUNDING = 1 << 20;
    }
}

impl Default for Fixes {
    fn default() -> Fixes {
        Fixes::all()
    }
}

/// A case in which a target's own operation may not compute what Direct3D's does. Each target has a
/// table that gives a [`Remedy`] for each; see [`add_guards`](crate::legalise::add_guards).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Guard {
    /// A shift count is above 31.
    ShiftCount,
    /// An integer is divided by zero.
    ZeroDivisor,
    /// A divisor is negative, or the dividend of a remainder is.
    SignedDivision,
    /// A float that is converted to an integer is out of range, or is NaN.
    Conversion,
    /// An operand of `min`, `max`, `clamp` or `saturate` is NaN.
    NanOperand,
    /// The operand of `sign` is NaN.
    NanSign,
    /// An operand of `step` is NaN.
    NanStep,
    /// A float lies between two half floats.
    HalfRounding,
    /// An angle is beyond ±π.
    AngleRange,
    /// An index that is not constant is past the end of anything but an array in a buffer.
    Index,
    /// The vertex ID includes the draw's base.
    VertexBase,
    /// The instance ID includes the draw's base.
    InstanceBase,
    /// A pixel's position has the reciprocal of clip w.
    PositionW,
    /// A point is drawn by a shader that writes no size.
    PointSize,
    /// A float is divided by a constant zero.
    ConstantZeroDivisor,
    /// Two shaders may round one position differently.
    Invariance,
    /// A written depth is outside the range from 0 to 1.
    DepthRange,
    /// A shader that runs for each sample gets the sample's position.
    SamplePosition,
    /// Such a shader may get its plain inputs at the sample too.
    SampleInput,
}

impl Guard {
    /// The switch that turns it off. Some have none, and are always added where they are needed.
    pub fn fix(self) -> Fixes {
        match self {
            Guard::ShiftCount => Fixes::SHIFT,
            Guard::ZeroDivisor => Fixes::DIVISION,
            Guard::Conversion => Fixes::CONVERSION,
            Guard::NanOperand => Fixes::MIN_MAX,
            Guard::HalfRounding => Fixes::HALF_ROUNDING,
            Guard::AngleRange => Fixes::TRIG_RANGE,
            Guard::Index => Fixes::INDEX,
            Guard::VertexBase | Guard::InstanceBase => Fixes::DRAW_BASE,
            Guard::PositionW => Fixes::POSITION_W,
            Guard::PointSize => Fixes::POINT_SIZE,
            Guard::ConstantZeroDivisor => Fixes::SPECIAL_FLOATS,
            Guard::Invariance => Fixes::INVARIANCE,
            Guard::DepthRange => Fixes::DEPTH_CLAMP,
            Guard::SamplePosition | Guard::SampleInput => Fixes::PIXEL_CENTER,
            Guard::SignedDivision | Guard::NanSign | Guard::NanStep => Fixes::empty(),
        }
    }
}

/// How a target comes by what a [`Guard`] ensures.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Remedy {
    /// What its writer writes for the operation is right as it is.
    Native,
    /// It goes without, because it can neither state the case nor promise anything about it.
    Omitted,
    /// The guard is built at each use.
    Inline,
    /// The guard is a [helper function](crate::Function::is_helper), one for each type. The guards
    /// of built-in inputs and outputs are always inline.
    Helper,
    /// As `Inline`, but [`Guard::VertexBase`] reads
    /// [`Builtin::HostBaseVertex`](crate::Builtin::HostBaseVertex).
    FromHost,
    /// As `Inline`, but the bases of a draw are the specialisation constants
    /// [`BASE_VERTEX_ID`](crate::Builder::BASE_VERTEX_ID) and
    /// [`BASE_INSTANCE_ID`](crate::Builder::BASE_INSTANCE_ID), which are 0 by default.
    FromConstant,
}
