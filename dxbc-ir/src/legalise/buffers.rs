//! Makes buffers declarable and their accesses simple, keeping Direct3D's bytes.
//!
//! Assumes that dead code has been removed. Guarantees that each buffer in use either fits the
//! target's rules or is a plain array of words (four to an element where arrays are aligned to
//! 16 bytes), and that no array or struct is loaded from or stored to a buffer whole where
//! the rules are explicit. What `bits` names becomes words too, and so do Direct3D 9's `c` registers if
//! they hold integers.
//!
//! ```text
//! cbuffer { float2 taps[3]; float bias; }       cbuffer { uint4 words[3]; }
//! %1 = load @cb.bias                       →    %1 = bitcast (load @cb[2].z)
//! ```

use super::accesses::{CopyTooLarge, rewrite_accesses};
use super::bits::{self, StoredBools};
use crate::d3d9::RegisterFile;
use crate::{
    BlockRules, Buffer, BufferKind, Builder, GlobalId, Layout, LayoutId, Math, Module, Op, Packing,
    Scalar, Swizzle, Type, TypeKind, Value,
};
use smallvec::SmallVec;
use std::collections::BTreeSet;

/// A buffer that is now an array of words, as it was declared.
#[derive(Clone, Copy)]
struct Flattened {
    ty: Type,
    layout: LayoutId,
    /// Words in each element of the new array: 1 or 4.
    lanes: u32,
    /// Whether its integers are stored as floats.
    holds_floats: bool,
}

/// Rewrites the buffers whose layout does not fit their `rules`, and splits whole copies. Buffers
/// without rules are left alone.
pub fn legalize_buffers(
    module: &mut Module,
    rules: impl Fn(BufferKind) -> Option<BlockRules>,
) -> Result<(), CopyTooLarge> {
    legalize_with_words(module, rules, BTreeSet::new())
}

/// As [`legalize_buffers`], where the buffers and group-shared variables in `as_words` become words
/// whatever their layout.
pub(super) fn legalize_with_words(
    module: &mut Module,
    rules: impl Fn(BufferKind) -> Option<BlockRules>,
    mut as_words: BTreeSet<GlobalId>,
) -> Result<(), CopyTooLarge> {
    let mut treatments = SmallVec::<[Treatment; 16]>::new();
    let mut has_work = false;
    as_words.append(&mut bits::globals_as_words(module));
    for id in module.global_ids() {
        let buffer = module[id].buffer().filter(|_| module.usage(id).is_used());
        let treatment = match buffer.and_then(|&buffer| Some((buffer, rules(buffer.kind)?))) {
            Some((buffer, rules))
                if as_words.contains(&id)
                    || holds_floats(buffer) && has_integers(module, module[id].ty)
                    || !module.layouts.fits(&module.types, module[id].ty, buffer.layout, rules) =>
            {
                has_work = true;
                Treatment::Flattened(flatten(module, id, buffer, rules))
            }
            // Only a type that states its offsets differs from the same type outside a buffer.
            Some((_, rules)) if rules.explicit && module.liveness.copies_aggregates => {
                has_work = true;
                Treatment::Split
            }
            None if as_words.contains(&id) && module[id].buffer().is_none() => {
                has_work = true;
                Treatment::Flattened(flatten_shared(module, id))
            }
            _ => continue,
        };
        treatments.resize(id.index(), Treatment::None);
        treatments.push(treatment);
    }
    if !has_work {
        return Ok(());
    }
    let choose = |module: &Module, access: Value, global: GlobalId| {
        let is_copy = || {
            module[access].op != Op::ArrayLength
                && module[module.operands(access)[0]].ty.is_aggregate()
        };
        match *treatments.get(global.index())? {
            Treatment::Flattened(buffer) => Some(Some(buffer)),
            Treatment::Split if is_copy() => Some(None),
            _ => None,
        }
    };
    let mut bools = StoredBools::default();
    rewrite_accesses(module, choose, |b, access, buffer| rewrite(b, &mut bools, access, buffer))
}

#[derive(Clone, Copy)]
enum Treatment {
    None,
    Split,
    Flattened(Flattened),
}

fn holds_floats(buffer: Buffer) -> bool {
    buffer.registers == Some(RegisterFile::Float)
}

fn has_integers(module: &Module, ty: Type) -> bool {
    let ty = module.types.innermost(ty);
    match module.types.kind(ty) {
        TypeKind::Struct(_, members) => members.iter().any(|it| has_integers(module, it.ty)),
        _ => ty.scalar().is_some_and(Scalar::is_integer),
    }
}

fn flatten(module: &mut Module, id: GlobalId, buffer: Buffer, rules: BlockRules) -> Flattened {
    let old = Flattened {
        ty: module[id].ty,
        layout: buffer.layout,
        lanes: if rules.extended { 4 } else { 1 },
        holds_floats: holds_floats(buffer),
    };
    let length = module.layouts.size(old.layout).div_ceil(4 * old.lanes).max(1);
    let length = (buffer.kind != BufferKind::Storage).then_some(length);
    let element = module.layouts.vector(Scalar::Uint, old.lanes);
    let layout = module.layouts.array(Packing::Tight, element, length);
    let ty = module.types.array(Type::vector(Scalar::Uint, old.lanes), length);
    let is_structured = matches!(module.types.kind(old.ty), TypeKind::Array(_, None));
    let structure_words =
        if is_structured { module.layouts.part(old.layout, 1).offset / 4 } else { 0 };
    module.retype_buffer(id, ty, Buffer { structure_words, ..Buffer::new(buffer.kind, layout) });
    old
}

fn flatten_shared(module: &mut Module, id: GlobalId) -> Flattened {
    let ty = module[id].ty;
    let layout = bits::tight_layout(module, ty);
    let words = module.types.array(Type::UINT, Some(module.layouts.size(layout) / 4));
    module.retype(id, words);
    Flattened { ty, layout, lanes: 1, holds_floats: false }
}

fn rewrite(
    b: &mut Builder<'_>,
    bools: &mut StoredBools,
    access: Value,
    flattened: Option<Flattened>,
) -> Option<Value> {
    let (op, operands) = (b[access].op, SmallVec::<[Value; 3]>::from_slice(b.operands(access)));
    let target = match flattened {
        Some(buffer) => Target::Words(Words::locate(b, buffer, operands[0])),
        None => Target::Typed(operands[0]),
    };
    match (op, target) {
        (Op::Load, _) => Some(target.load(b, bools)),
        (Op::Atomic(atomic), Target::Words(words)) => {
            let (place, kind) = (words.word(b, 0), b.ty(access).scalar().unwrap_or(Scalar::Uint));
            let expected = operands.get(2).map(|&expected| b.bitcast(expected, Scalar::Uint));
            let value = b.bitcast(operands[1], Scalar::Uint);
            let old = b.atomic(atomic, place, value, expected);
            Some(b.bitcast(old, kind))
        }
        (Op::ArrayLength, Target::Words(words)) => {
            let stride = b.layouts.part(words.layout, 1).offset;
            let length = b.emit(Op::ArrayLength, Type::UINT, &[words.array]);
            Some(b.math_with(Math::Div, length, stride / 4))
        }
        (Op::StoreLanes(lanes), _) => {
            target.store_parts(b, bools, lanes.lanes(), operands[1]);
            None
        }
        _ => {
            target.store(b, bools, operands[1]);
            None
        }
    }
}

/// A part of a buffer.
#[derive(Clone, Copy)]
enum Target {
    Typed(Value),
    Words(Words),
}

impl Target {
    fn ty(self, b: &Builder<'_>) -> Type {
        match self {
            Target::Typed(place) => b.ty(place),
            Target::Words(words) => words.ty,
        }
    }

    fn part(self, b: &mut Builder<'_>, index: u32) -> Target {
        match self {
            Target::Typed(place) => Target::Typed(b.member(place, index)),
            Target::Words(words) => Target::Words(words.part(b, index)),
        }
    }

    fn load(self, b: &mut Builder<'_>, bools: &mut StoredBools) -> Value {
        let ty = self.ty(b);
        match self {
            Target::Typed(place) if !ty.is_aggregate() => b.load(place),
            Target::Words(words) if words.is_one_load(b) => words.load(b, bools),
            _ => {
                let parts: Vec<Value> = (0..b.types.part_count(ty))
                    .map(|index| self.part(b, index).load(b, bools))
                    .collect();
                b.construct(ty, &parts)
            }
        }
    }

    fn store(self, b: &mut Builder<'_>, bools: &StoredBools, value: Value) {
        let ty = self.ty(b);
        match self {
            Target::Typed(place) if !ty.is_aggregate() => b.store(place, value),
            Target::Words(words) if ty.width() == 1 => words.store(b, bools, value),
            _ => self.store_parts(b, bools, 0..b.types.part_count(ty), value),
        }
    }

    fn store_parts(
        self,
        b: &mut Builder<'_>,
        bools: &StoredBools,
        parts: impl Iterator<Item = u32>,
        value: Value,
    ) {
        for (from, to) in (0..).zip(parts) {
            let part = b.extract(value, from);
            self.part(b, to).store(b, bools, part);
        }
    }
}

/// A part of a flattened buffer, at `elements * lanes + words + offset / 4` words from its start.
#[derive(Clone, Copy)]
struct Words {
    array: Value,
    lanes: u32,
    holds_floats: bool,
    elements: Value,
    words: Value,
    offset: u32,
    ty: Type,
    layout: LayoutId,
}

impl Words {
    fn locate(b: &mut Builder<'_>, buffer: Flattened, place: Value) -> Words {
        match (b[place].op, b.operands(place)) {
            (Op::Access, &[base, index]) => {
                let base = Words::locate(b, buffer, base);
                match b.literal(index) {
                    Some(index) => base.part(b, index as u32),
                    None => base.indexed(b, index),
                }
            }
            _ => {
                let array = b.renew_global(place);
                let (zero, Flattened { ty, layout, lanes, holds_floats }) = (b.uint(0), buffer);
                Words {
                    array,
                    lanes,
                    holds_floats,
                    elements: zero,
                    words: zero,
                    offset: 0,
                    ty,
                    layout,
                }
            }
        }
    }

    fn part(self, b: &Builder<'_>, index: u32) -> Words {
        let (field, ty) =
            (b.layouts.part(self.layout, index), b.types.part(self.ty, index).unwrap_or(self.ty));
        Words { offset: self.offset.wrapping_add(field.offset), layout: field.layout, ty, ..self }
    }

    fn indexed(self, b: &mut Builder<'_>, index: Value) -> Words {
        let stride = b.layouts.part(self.layout, 1).offset / 4;
        let mut part = self.part(b, 0);
        let (sum, stride) = if stride.is_multiple_of(self.lanes) {
            (&mut part.elements, stride / self.lanes)
        } else {
            (&mut part.words, stride)
        };
        let index = b.bitcast(index, Scalar::Uint);
        let step = b.math_with(Math::Mul, index, stride);
        *sum = b.math(Math::Add, &[*sum, step]);
        part
    }

    /// The place of the array's element that holds the word `after` words on, and the lane in it.
    fn element(self, b: &mut Builder<'_>, after: u32) -> (Value, Value) {
        let word = b.math_with(Math::Add, self.words, self.offset / 4 + after);
        let (carry, lane) = (
            b.math_with(Math::Shr, word, self.lanes.ilog2()),
            b.math_with(Math::And, word, self.lanes - 1),
        );
        let index = b.math(Math::Add, &[self.elements, carry]);
        (b.access(self.array, index), lane)
    }

    fn word(self, b: &mut Builder<'_>, after: u32) -> Value {
        let (element, lane) = self.element(b, after);
        b.access(element, lane)
    }

    /// Whether it is a scalar, or a 32-bit vector within one element of the array.
    fn is_one_load(self, b: &Builder<'_>) -> bool {
        let is_packed = matches!(b.layouts.get(self.layout), Layout::Strided(4, _))
            && b.literal(self.words) == Some(0);
        self.ty.width() == 1
            || self.ty.width() > 1
                && is_packed
                && self.offset / 4 % self.lanes + self.ty.width() <= self.lanes
    }

    fn load(self, b: &mut Builder<'_>, bools: &mut StoredBools) -> Value {
        let mut word = |after| {
            let place = self.word(b, after);
            b.load(place)
        };
        let bits = match (self.ty, self.ty.width()) {
            (Type::DOUBLE, _) => {
                let halves = [word(0), word(1)];
                b.construct(Type::vector(Scalar::Uint, 2), &halves)
            }
            (_, 1) => word(0),
            (_, width) => {
                let (element, first) = (self.element(b, 0).0, self.offset / 4 % 4);
                let element = b.load(element);
                b.swizzle(element, Swizzle::new(first..first + width))
            }
        };
        match self.ty.scalar() {
            Some(Scalar::Bool) | None => {
                let truth = b.convert(bits, Scalar::Bool);
                if self.lanes == 1 {
                    bools.note(truth, bits);
                }
                truth
            }
            Some(scalar) if self.holds_floats && scalar.is_integer() => {
                let stored = b.bitcast(bits, Scalar::Float);
                let whole = b.whole_number(stored, Scalar::Int);
                b.bitcast(whole, scalar)
            }
            Some(scalar) => b.bitcast(bits, scalar),
        }
    }

    fn store(self, b: &mut Builder<'_>, bools: &StoredBools, value: Value) {
        let bits = if self.ty == Type::BOOL {
            bools.word(b, value)
        } else {
            b.bitcast(value, Scalar::Uint)
        };
        for after in 0..b.ty(bits).width() {
            let (place, word) = (self.word(b, after), b.extract(bits, after));
            b.store(place, word);
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::BlockRules;
    use crate::text::after;

    #[test]
    fn a_layout_that_does_not_fit_becomes_words_and_copies_are_split() {
        let rules =
            |_| Some(BlockRules { extended: true, relaxed: true, explicit: true, natural: false });
        insta::assert_snapshot!(after(
            "compute shader
            struct Tail { taps: [float2; 3], bias: float }
            struct Pair { a: float, b: int }
            @tail: Tail, uniform {0 by 16, 40}, b0
            @pair: Pair, storage {0, 4}, u0
            entry main() -> void
              %place: &float = access @tail, 1u
              %bias: float = load %place
              %pair: Pair = construct %bias, 7
              store @pair, %pair
              return",
            |module| super::legalize_buffers(module, rules).unwrap()
        ));
    }
}
