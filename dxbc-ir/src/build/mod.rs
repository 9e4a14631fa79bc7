//! The builder: appends instructions, and folds them where their operands allow.

mod arithmetic;
mod composite;
mod constant;
mod flow;
mod fold;
mod memory;
mod rebuild;
mod recipes;
mod relaxed;

pub(crate) use constant::Constants;
pub(crate) use flow::Open;

use crate::{Flags, Module, Op, Span, Type, Value};
use std::ops::{Deref, DerefMut};

/// A point in a function where more instructions can be put later.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Position {
    after: Value,
    reachable: bool,
}

/// Builds a module, to which it dereferences.
///
/// Code that cannot be reached, and code outside any function, is folded and then dropped: a front
/// end evaluates a constant expression by building it and asking [`Module::constant_lanes`]. The
/// builder trusts its caller to pass operands of the right types; [`verify`](crate::verify) checks.
pub struct Builder<'m> {
    module: &'m mut Module,
    position: Position,
    /// Given to each new instruction: precision and `PRECISE`.
    pub flags: Flags,
}

impl<'m> Builder<'m> {
    /// A builder outside any function.
    pub fn new(module: &'m mut Module) -> Builder<'m> {
        module.open.clear();
        Builder {
            module,
            position: Position { after: Value::NONE, reachable: false },
            flags: Flags::empty(),
        }
    }

    /// A builder that inserts after an instruction of a finished function.
    pub(crate) fn after(module: &'m mut Module, after: Value) -> Builder<'m> {
        Builder { position: Position { after, reachable: true }, ..Builder::new(module) }
    }

    /// The last instruction before the builder's position.
    pub(crate) fn last(&self) -> Value {
        self.position.after
    }

    /// Goes on after an instruction of a finished function, with its span and flags.
    pub fn resume_after(&mut self, value: Value) {
        (self.position, self.flags) =
            (Position { after: value, reachable: true }, self[value].flags);
        self.set_span_of(value);
    }

    /// Goes on after an instruction that is already in the list.
    #[inline]
    pub(crate) fn move_past(&mut self, value: Value) {
        self.position.after = value;
    }

    /// Appends an instruction that [`Cursor::remove`](crate::Cursor::remove) has taken out.
    pub fn insert(&mut self, value: Value) {
        let before = std::mem::replace(&mut self.position.after, value);
        self.module.link_after(before, value);
    }

    /// Says that the following instructions come from where `value` does.
    pub fn set_span_of(&mut self, value: Value) {
        if let Some(span) = self.module.span(value) {
            self.set_span(span);
        }
    }

    /// Says where the following instructions come from.
    #[inline]
    pub fn set_span(&mut self, span: Span) {
        let next = Value(self.module.insts.len() as u32);
        self.module.spans.begin(next, span);
    }

    /// Whether code put here would ever run.
    #[inline]
    pub fn is_reachable(&self) -> bool {
        self.position.reachable
    }

    /// Where the next instruction goes.
    #[inline]
    pub fn position(&self) -> Position {
        self.position
    }

    /// Runs `build` at an earlier position, which moves past what was put there.
    #[inline]
    pub fn at<T>(&mut self, position: &mut Position, build: impl FnOnce(&mut Self) -> T) -> T {
        let resume = std::mem::replace(&mut self.position, *position);
        let result = build(self);
        let moved = self.position;
        self.position.reachable = resume.reachable;
        if resume.after != position.after {
            self.position = resume;
        }
        *position = moved;
        result
    }

    /// Appends an instruction as it is, without folding.
    #[inline(always)]
    pub fn emit(&mut self, op: Op, ty: Type, operands: &[Value]) -> Value {
        let before = self.position.reachable.then_some(self.position.after);
        let value = self.module.push_after(before, op, ty, self.flags, operands);
        if self.position.reachable {
            self.position.after = value;
        }
        value
    }

    /// The type of a value, or of what a place holds.
    #[inline]
    pub fn ty(&self, value: Value) -> Type {
        self.module[value].ty
    }
}

impl Deref for Builder<'_> {
    type Target = Module;

    #[inline]
    fn deref(&self) -> &Module {
        self.module
    }
}

impl DerefMut for Builder<'_> {
    #[inline]
    fn deref_mut(&mut self) -> &mut Module {
        self.module
    }
}
