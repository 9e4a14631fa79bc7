//! Writes that share one `if`.
//!
//! A raw buffer may end within the words of one `Store4`, and those before the end are still written.
//! They share the test of the first word all the same. The others are clamped to the buffer's last
//! word and written in reverse order, so that the word that belongs there is written last.

use super::{Known, elements, is_open_ended};
use crate::{Cursor, Flags, Hint, Math, Module, Op, Scalar, Value};
use smallvec::SmallVec;

/// The most writes that are put in reverse order.
const LONGEST_RUN: usize = 16;

/// Writes under one test. They wait for the next effect or read.
#[derive(Default)]
pub(super) struct Writes {
    is_inside: Option<Value>,
    waiting: SmallVec<[Value; 8]>,
    /// The last of the elements that they store, if those follow one another.
    run_end: Option<Element>,
}

impl Writes {
    /// Takes the write that `cursor` is at, which stores `element` if that is known.
    pub(super) fn add(
        &mut self,
        cursor: &mut Cursor<'_>,
        write: Value,
        is_inside: Value,
        element: Option<Element>,
    ) {
        if self.is_inside != Some(is_inside) {
            self.flush(cursor);
        }
        self.run_end = element.filter(|_| self.waiting.is_empty());
        self.is_inside = Some(is_inside);
        self.waiting.push(take(cursor, write));
    }

    /// Whether a write to `element` needs no test, since it comes after those that are waiting.
    pub(super) fn are_followed_by(&self, element: Element) -> bool {
        self.waiting.len() < LONGEST_RUN && self.run_end.and_then(Element::next) == Some(element)
    }

    /// Takes such a write, which `cursor` is at.
    pub(super) fn extend_run(
        &mut self,
        cursor: &mut Cursor<'_>,
        known: &mut Known,
        write: Value,
        element: Element,
    ) {
        let index = cursor.operands(cursor.operands(write)[0])[1];
        let b = cursor.before();
        let count = elements::count(b, known, element.array, 1);
        let operands = [b.bitcast(index, Scalar::Uint), b.math_with(Math::Sub, count, 1)];
        let clamped = b.math(Math::Min, &operands);
        let place = b.access(element.array, clamped);
        cursor.set_operand(write, 0, place);
        self.run_end = Some(element);
        self.waiting.insert(0, take(cursor, write));
    }

    pub(super) fn flush(&mut self, cursor: &mut Cursor<'_>) {
        if let Some(is_inside) = self.is_inside.take() {
            let b = cursor.before();
            b.begin_if(is_inside, Hint::None);
            self.waiting.drain(..).for_each(|write| b.insert(write));
            b.end();
            self.run_end = None;
        }
    }
}

fn take(cursor: &mut Cursor<'_>, write: Value) -> Value {
    cursor.add_flags(write, Flags::GUARDED);
    cursor.remove();
    write
}

/// An element of a buffer, at an index `start + offset` that does not wrap.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Element {
    array: Value,
    start: Option<Value>,
    offset: u32,
}

impl Element {
    /// The element that `write` stores whole, unless it is a word of a structure or has a guard.
    pub(super) fn stored_by(module: &Module, write: Value) -> Option<Element> {
        let (Op::Store, &[place, _]) = (module[write].op, module.operands(write)) else {
            return None;
        };
        let (Op::Access, &[array, index]) = (module[place].op, module.operands(place)) else {
            return None;
        };
        if !is_open_ended(module, module[array].ty)
            || module[module.root_global(array)?].buffer()?.structure_words > 1
            || module[write].flags.contains(Flags::GUARDED)
        {
            return None;
        }
        let constant = |value| module.literal(value).map(|bits| bits as u32);
        let sum = match (module[index].op, module.operands(index)) {
            (Op::Math(Math::Add), &[start, offset]) => constant(offset)
                .filter(|&offset| module.upper_bound(start).checked_add(offset).is_some())
                .map(|offset| (Some(start), offset)),
            _ => constant(index).map(|offset| (None, offset)),
        };
        let (start, offset) = sum.unwrap_or((Some(index), 0));
        Some(Element { array, start, offset })
    }

    fn next(self) -> Option<Element> {
        Some(Element { offset: self.offset.checked_add(1)?, ..self })
    }
}
