//! Constants. Equal ones are one value, but that zeros have two spellings in an aggregate.

use crate::{Builder, Flags, Literal, Op, Scalar, Type, Value};
use foldhash::HashMap;
use foldhash::quality::FixedState;
use std::hash::BuildHasher;

/// The numbers below this, which are most indices, masks and shift counts, need no hashing.
const SMALL: usize = 128;

/// Finds a module's constants by their bits, vectors of doubles by their lanes' handles, and
/// aggregates by a hash of their parts' handles.
#[derive(Clone, Debug)]
pub(crate) struct Constants {
    /// The `int`s, and then the `uint`s.
    small: [[Value; SMALL]; 2],
    scalars: HashMap<(Type, u64), Value>,
    others: HashMap<(Type, [u64; 2]), Value>,
}

impl Default for Constants {
    fn default() -> Constants {
        let (scalars, others) = Default::default();
        Constants { small: [[Value::NONE; SMALL]; 2], scalars, others }
    }
}

impl Constants {
    pub(crate) fn clear(&mut self) {
        let Constants { small, scalars, others } = self;
        *small = [[Value::NONE; SMALL]; 2];
        scalars.clear();
        others.clear();
    }

    pub(crate) fn reserve(&mut self, count: usize) {
        self.scalars.reserve(count / 2);
        self.others.reserve(count / 2);
    }

    #[inline]
    fn slot(ty: Type, bits: u64) -> Option<(usize, usize)> {
        (bits < SMALL as u64 && matches!(ty, Type::INT | Type::UINT))
            .then_some(((ty == Type::UINT).into(), bits as usize))
    }

    #[inline]
    pub(crate) fn scalar(&self, ty: Type, bits: u64) -> Option<Value> {
        match Constants::slot(ty, bits) {
            Some((kind, number)) => Some(self.small[kind][number]).filter(|&it| it != Value::NONE),
            None => self.scalars.get(&(ty, bits)).copied(),
        }
    }
}

impl Builder<'_> {
    #[inline]
    fn intern(&mut self, ty: Type, key: [u64; 2], add: impl FnOnce(&mut Self) -> Value) -> Value {
        if let Some(&value) = self.constants.others.get(&(ty, key)) {
            return value;
        }
        let value = add(self);
        self.constants.others.insert((ty, key), value);
        value
    }

    /// The scalar with these bits: 0 or 1 for a `bool`, the low word for other 32-bit numbers.
    #[inline]
    pub fn scalar(&mut self, scalar: Scalar, bits: u64) -> Value {
        let ty = Type::vector(scalar, 1);
        match Constants::slot(ty, bits).map(|(kind, number)| self.constants.small[kind][number]) {
            Some(value) if value != Value::NONE => value,
            _ => self.any_scalar(ty, bits),
        }
    }

    #[inline(never)]
    fn any_scalar(&mut self, ty: Type, bits: u64) -> Value {
        let bits = match ty {
            Type::BOOL => u64::from(bits != 0),
            Type::DOUBLE => bits,
            _ => bits & 0xffff_ffff,
        };
        let (new, constants) = (Value(self.value_count() as u32), &mut self.constants);
        let slot = match Constants::slot(ty, bits) {
            Some((kind, number)) => &mut constants.small[kind][number],
            None => constants.scalars.entry((ty, bits)).or_insert(Value::NONE),
        };
        if *slot != Value::NONE {
            return *slot;
        }
        *slot = new;
        let mut literal = Literal(bits as u32);
        if ty == Type::DOUBLE {
            literal = Literal(self.doubles.len() as u32);
            self.doubles.push(bits);
        }
        self.push(Op::Literal(literal), ty, Flags::empty(), &[])
    }

    /// A `bool` constant.
    pub fn bool(&mut self, value: bool) -> Value {
        self.scalar(Scalar::Bool, value.into())
    }

    /// An `int` constant.
    pub fn int(&mut self, value: i32) -> Value {
        self.scalar(Scalar::Int, value as u64)
    }

    /// A `uint` constant.
    pub fn uint(&mut self, value: u32) -> Value {
        self.scalar(Scalar::Uint, value.into())
    }

    /// A `float` constant.
    pub fn float(&mut self, value: f32) -> Value {
        self.scalar(Scalar::Float, value.to_bits().into())
    }

    /// A `double` constant.
    pub fn double(&mut self, value: f64) -> Value {
        self.scalar(Scalar::Double, value.to_bits())
    }

    /// The scalar or vector of type `ty` whose lanes have these bits.
    #[inline]
    pub fn constant(&mut self, ty: Type, lanes: [u64; 4]) -> Value {
        match ty.scalar() {
            Some(scalar) if ty.width() > 1 => self.vector(ty, scalar, &lanes),
            scalar => self.scalar(scalar.unwrap_or(Scalar::Uint), lanes[0]),
        }
    }

    fn vector(&mut self, ty: Type, scalar: Scalar, lanes: &[u64; 4]) -> Value {
        let width = ty.width() as usize;
        let mut words = [0, 1, 2, 3].map(|lane| if lane < width { lanes[lane] as u32 } else { 0 });
        if matches!(scalar, Scalar::Bool | Scalar::Double) {
            for (word, &bits) in words.iter_mut().zip(&lanes[..width]) {
                *word = self.scalar(scalar, bits).0;
            }
        }
        let pair = |at: usize| u64::from(words[at]) << 32 | u64::from(words[at + 1]);
        self.intern(ty, [pair(0), pair(2)], |b| {
            let mut parts = [b.scalar(scalar, lanes[0]); 4];
            for lane in (1..width).filter(|&lane| lanes[lane] != lanes[0]) {
                parts[lane] = b.scalar(scalar, lanes[lane]);
            }
            b.push(Op::Composite, ty, Flags::empty(), &parts[..width])
        })
    }

    /// The scalar or vector of type `ty` with `number`, converted, in every lane.
    pub fn number(&mut self, ty: Type, number: f64) -> Value {
        if ty == Type::UINT {
            return self.uint(number as u32);
        }
        let bits = super::fold::convert(
            Scalar::Double,
            ty.scalar().unwrap_or(Scalar::Uint),
            number.to_bits(),
        );
        self.constant(ty, [bits; 4])
    }

    /// The value of type `ty` whose numbers are all zero.
    pub fn zero(&mut self, ty: Type) -> Value {
        if ty.width() > 0 {
            return self.constant(ty, [0; 4]);
        }
        self.intern(ty, [0; 2], |b| b.push(Op::Zero, ty, Flags::empty(), &[]))
    }

    /// A scalar that the host may replace under `id`, and that is otherwise the constant `default`.
    pub fn specialized(&mut self, id: u32, default: Value) -> Value {
        let ty = self.ty(default);
        self.push(Op::Specialized(id), ty, Flags::empty(), &[default])
    }

    /// A specialisation constant that the source declares.
    pub fn declare_specialized(&mut self, id: u32, name: crate::Name, default: Value) -> Value {
        self.specializations.insert(id, name);
        self.specialized(id, default)
    }

    /// The constant with these constant parts, one for each lane, row, element or member.
    pub(super) fn composite(&mut self, ty: Type, parts: &[Value]) -> Value {
        if ty.width() == 0 {
            let add = |b: &mut Self| b.push(Op::Composite, ty, Flags::empty(), parts);
            let found = self.intern(ty, [FixedState::default().hash_one(parts), 1], add);
            return if self.operands(found) == parts { found } else { add(self) };
        }
        let bits = |lane| parts.get(lane).and_then(|&part| self.literal(part)).unwrap_or(0);
        self.constant(ty, std::array::from_fn(bits))
    }
}
