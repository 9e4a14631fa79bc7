//! The elements of raw and structured buffers.

use super::{Access, Answer, Known, is_open_ended};
use crate::{Builder, Cursor, Flags, Math, Module, Op, Scalar, Type, Value};

pub(super) fn test(cursor: &mut Cursor<'_>, known: &mut Known, access: Value) -> Option<Access> {
    let inst = cursor[access];
    let (Op::Load | Op::Store | Op::StoreLanes(_) | Op::Atomic(_)) = inst.op else { return None };
    let place = cursor.operands(access)[0];
    let (array, index) = element_of(cursor, place)?;
    let buffer = *cursor[cursor.root_global(array)?].buffer()?;
    let (b, words) = (cursor.before(), buffer.structure_words.max(1));
    let address = Address::of(b, index, words);
    // A view has at least one element.
    if b.literal(address.number) == Some(0) {
        return None;
    }
    let stride = b.layouts.part(buffer.layout, 1).offset.saturating_mul(address.step);
    // The test makes needless what keeps the number from wrapping.
    let number = b.before_wrapping_guard(address.number, stride);
    let question = [Some(array), Some(number), Some(b.uint(address.step)), None, None];
    let Answer { is_inside, safe } = known.ask(b, question, |known, b| {
        let structures = count(b, known, array, words);
        let count = b.math_with(Math::Mul, structures, words / address.step);
        let (number, first) = (b.bitcast(number, Scalar::Uint), b.uint(0));
        let is_inside = b.math(Math::Lt, &[number, count]);
        let safe = b.select(is_inside, number, first);
        let [safe, given] = [safe, number].map(|it| Some(b.math_with(Math::Mul, it, address.step)));
        Answer { is_inside, safe: [safe, given, None] }
    });
    let mut place_from = |start: Value| {
        let index = b.math_with(Math::Add, start, address.within);
        with_element(b, place, index)
    };
    if inst.op == Op::Load && inst.ty.width() > 0 {
        let place = place_from(safe[0]?);
        let read = b.load(place);
        b.add_flags(read, inst.flags | Flags::GUARDED);
        return Some(Access { is_inside, safe_read: Some(read) });
    }
    if number != address.number {
        let place = place_from(safe[1]?);
        cursor.set_operand(access, 0, place);
    }
    Some(Access { is_inside, safe_read: None })
}

/// How many structures of this many `words` a buffer has, or how many elements if `words` is 1.
pub(super) fn count(b: &mut Builder<'_>, known: &mut Known, array: Value, words: u32) -> Value {
    known.size(b, array, |b| {
        let length = b.emit(Op::ArrayLength, Type::UINT, &[array]);
        b.math_with(Math::Div, length, words)
    })
}

/// The array without a length that `place` is in, and the index into it.
fn element_of(module: &Module, mut place: Value) -> Option<(Value, Value)> {
    while let (Op::Access, &[base, index]) = (module[place].op, module.operands(place)) {
        if is_open_ended(module, module[base].ty) {
            return Some((base, index));
        }
        place = base;
    }
    None
}

/// `place`, in another element of its buffer.
fn with_element(b: &mut Builder<'_>, place: Value, element: Value) -> Value {
    let (base, index) = (b.operands(place)[0], b.operands(place)[1]);
    if is_open_ended(b, b.ty(base)) {
        return b.access(base, element);
    }
    let base = with_element(b, base, element);
    b.access(base, index)
}

/// An index into a buffer, as `number * step + within`. A buffer holds whole structures, so one test
/// serves all the words of one, and a driver can tell that they are neighbours.
struct Address {
    number: Value,
    /// The words in a structure, or 1 if `number` is the index itself.
    step: u32,
    within: u32,
}

impl Address {
    /// `words` are those of a structure, or 1 where the buffer's elements are not words.
    fn of(b: &mut Builder<'_>, index: Value, words: u32) -> Address {
        if let Some(word) = b.literal(index).map(|bits| bits as u32) {
            return Address { number: b.uint(word / words), step: words, within: word % words };
        }
        let constant_of = |math: Math, value: Value| match (b[value].op, b.operands(value)) {
            (op, &[rest, last]) if op == Op::Math(math) => Some((rest, b.literal(last)? as u32)),
            _ => None,
        };
        let sum = constant_of(Math::Add, index).filter(|&(_, within)| within < words);
        let (start, within) = sum.unwrap_or((index, 0));
        match constant_of(Math::Mul, start) {
            Some((number, step)) if step == words => Address { number, step, within },
            _ => Address { number: index, step: 1, within: 0 },
        }
    }
}
