//! Operations that both inputs have and that no target has, spelled out in those that it does.

use crate::{Barrier, Builder, Builtin, Hint, Math, Op, Scalar, Side, Type, Value};

/// Direct3D's standard sample positions in sixteenths of a pixel from the centre (functional
/// specification 19.2.4). The pattern for `n` samples starts at index `n`.
#[rustfmt::skip]
const SAMPLE_POSITIONS: [(i8, i8); 32] = [
    (0, 0), (0, 0),
    (4, 4), (-4, -4),
    (-2, -6), (6, -2), (-6, 2), (2, 6),
    (1, -3), (-1, 3), (5, 1), (-3, -5), (-5, 5), (-7, -1), (3, 7), (7, -7),
    (1, 1), (-1, -3), (-3, 2), (4, -1), (-5, -2), (2, 5), (5, 3), (3, -5),
    (-2, 6), (0, -7), (-4, -6), (-6, 4), (-8, 0), (7, -4), (6, 7), (-7, -8),
];

impl Builder<'_> {
    /// `width` bits of `value` from bit `offset`, sign-extended for an `int`. All three have one
    /// type; width and offset use their low five bits.
    pub fn extract_bits(&mut self, value: Value, offset: Value, width: Value) -> Value {
        let ty = self.ty(value);
        if ty.scalar() == Some(Scalar::Uint) {
            let shifted = self.math(Math::Shr, &[value, offset]);
            let mask = self.low_bits(width);
            return self.math(Math::And, &[shifted, mask]);
        }
        let [offset, width] = [offset, width].map(|count| self.math_with(Math::And, count, 31));
        let (zero, bits) = (self.zero(ty), self.number(ty, 32.0));
        let end = self.math(Math::Add, &[offset, width]);
        let end = self.math(Math::Min, &[end, bits]);
        let above = self.math(Math::Sub, &[bits, end]);
        let at_top = self.math(Math::Shl, &[value, above]);
        let around = self.math(Math::Add, &[above, offset]);
        let field = self.math(Math::Shr, &[at_top, around]);
        let is_empty = self.math(Math::Eq, &[width, zero]);
        self.select(is_empty, zero, field)
    }

    /// `base` with `width` bits from bit `offset` replaced by the low bits of `insert`.
    pub fn insert_bits(
        &mut self,
        base: Value,
        insert: Value,
        offset: Value,
        width: Value,
    ) -> Value {
        let mask = self.low_bits(width);
        let mask = self.math(Math::Shl, &[mask, offset]);
        let shifted = self.math(Math::Shl, &[insert, offset]);
        let field = self.math(Math::And, &[shifted, mask]);
        if self.constant_lanes(base) == Some([0; 4]) {
            return field;
        }
        let outside = self.math(Math::Not, &[mask]);
        let rest = self.math(Math::And, &[base, outside]);
        self.math(Math::Or, &[field, rest])
    }

    fn low_bits(&mut self, width: Value) -> Value {
        let one = self.number(self.ty(width), 1.0);
        let next_bit = self.math(Math::Shl, &[one, width]);
        self.math(Math::Sub, &[next_bit, one])
    }

    /// `sum` plus the distances between the bytes of `reference` that are not zero and those of
    /// `source`. All three are `uint`s of one width.
    pub fn masked_byte_distance(
        &mut self,
        reference: Value,
        source: Value,
        mut sum: Value,
    ) -> Value {
        let zero = self.zero(self.ty(sum));
        for shift in [0, 8, 16, 24] {
            let bytes = [reference, source].map(|word| {
                let shifted = self.math_with(Math::Shr, word, shift);
                self.math_with(Math::And, shifted, 0xff)
            });
            let (high, low) = (self.math(Math::Max, &bytes), self.math(Math::Min, &bytes));
            let distance = self.math(Math::Sub, &[high, low]);
            let is_masked = self.math(Math::Eq, &[bytes[0], zero]);
            let distance = self.select(is_masked, zero, distance);
            sum = self.math(Math::Add, &[sum, distance]);
        }
        sum
    }

    /// The `float2` position of sample `index` among `count`, both `uint`; zero for a bad index.
    pub fn sample_position(&mut self, count: Value, index: Value) -> Value {
        let point = Type::vector(Scalar::Float, 2);
        let bits = |sixteenths: i8| u64::from((f32::from(sixteenths) / 16.0).to_bits());
        let points = SAMPLE_POSITIONS.map(|(x, y)| self.constant(point, [bits(x), bits(y), 0, 0]));
        let ty = self.types.array(point, Some(points.len() as u32));
        let table = self.construct(ty, &points);
        let exists = self.math(Math::Lt, &[index, count]);
        let is_standard = self.math_with(Math::Le, count, 16);
        let is_listed = self.math(Math::And, &[exists, is_standard]);
        let (row, nowhere) = (self.math(Math::Add, &[count, index]), self.uint(0));
        let row = self.select(is_listed, row, nowhere);
        self.index(table, row)
    }

    /// As [`sample_position`](Self::sample_position), but from the device and not the standard patterns.
    pub fn device_sample_position(&mut self, count: Value, index: Value) -> Value {
        self.emit(Op::SamplePosition, Type::vector(Scalar::Float, 2), &[count, index])
    }

    /// The `uint` number of samples in a pixel of the render target. No target lets a shader ask,
    /// so the host supplies it as [`RASTERIZER_SAMPLES_ID`](Self::RASTERIZER_SAMPLES_ID); the default is 1.
    pub fn rasterizer_samples(&mut self) -> Value {
        let default = self.uint(1);
        self.specialized(Self::RASTERIZER_SAMPLES_ID, default)
    }

    /// The specialisation ID of [`rasterizer_samples`](Self::rasterizer_samples).
    pub const RASTERIZER_SAMPLES_ID: u32 = 1000;
    /// The specialisation ID of a draw's first vertex, for a target whose pipeline does not give it.
    pub const BASE_VERTEX_ID: u32 = 1001;
    /// The same for its first instance.
    pub const BASE_INSTANCE_ID: u32 = 1002;

    /// The `float2` offset in pixels of an `int2` whose low four bits are signed sixteenths.
    pub fn snapped_offset(&mut self, sixteenths: Value) -> Value {
        let at_top = self.math_with(Math::Shl, sixteenths, 28);
        let signed = self.math_with(Math::Shr, at_top, 28);
        let offset = self.convert(signed, Scalar::Float);
        self.math_with(Math::Mul, offset, 0.0625)
    }

    /// In a hull shader's entry point, after it has written its own control point: waits for the
    /// others, and begins an `if` in which one invocation computes the patch constants.
    pub fn begin_patch_constants(&mut self) {
        self.emit(Op::Barrier(Barrier::WAIT), Type::VOID, &[]);
        let port = self.builtin_port(Side::Input, Builtin::InvocationId);
        let point = self.load_port(port, None);
        let is_first = self.math_with(Math::Eq, point, 0);
        self.begin_if(is_first, Hint::None);
    }
}
