//! A walk over a function that may insert, remove, move and replace as it goes.

use crate::{Builder, Flags, FunctionId, Module, Name, Op, Position, Value};
use smallvec::SmallVec;
use std::ops::{Deref, DerefMut};

/// What a replaced instruction becomes, until its users name the replacement themselves.
const STAND_IN: Op = Op::Let(Name::NONE);

fn is_stand_in(module: &Module, value: Value) -> bool {
    matches!(module[value].op, STAND_IN)
}

/// Visits the instructions of a function in order. It dereferences to the module.
///
/// Replacing costs no search: users come later, and are brought up to date as the cursor reaches
/// them. A cursor that is dropped early goes on to the end for that. What it builds is not visited.
///
/// ```
/// use dxbc_ir::{Cursor, Math, Module, Op};
///
/// let mut module: Module = "
///     compute shader, threads 1 1 1
///     @x: uint, shared
///     entry main() -> void
///       %old: uint = load @x
///       %new: uint = mul %old, 2u
///       store @x, %new
///       return".parse()?;
/// let main = module.entry.unwrap();
/// let mut cursor = Cursor::new(&mut module, main);
/// while let Some(value) = cursor.advance() {
///     if cursor[value].op == Op::Math(Math::Mul) {
///         let factor = cursor.operands(value)[0];
///         let sum = cursor.before().math(Math::Add, &[factor, factor]);
///         cursor.replace(sum);
///     }
/// }
/// drop(cursor);
/// assert!(module.to_string().contains("%2: uint = add %1, %1\n  store @x, %2"));
/// # Ok::<(), dxbc_ir::ParseError>(())
/// ```
pub struct Cursor<'m> {
    /// Stands just before the current instruction.
    b: Builder<'m>,
    /// `None` once it has been removed or passed.
    current: Option<Value>,
    /// The instruction last visited, whose span new ones get.
    origin: Value,
    /// What stood before that instruction when the cursor came to it.
    previous: Value,
    /// These name values from further on, so they are brought up to date last.
    carried: SmallVec<[Value; 16]>,
    has_replaced: bool,
}

impl<'m> Cursor<'m> {
    /// A cursor before the first instruction of a function.
    pub fn new(module: &'m mut Module, function: FunctionId) -> Cursor<'m> {
        let head = module[function].head;
        let (b, carried) = (Builder::after(module, head), SmallVec::new());
        Cursor { b, current: None, origin: head, previous: head, carried, has_replaced: false }
    }

    /// A cursor at `value`, which it looks for after `earlier`. It knows of no carried value before
    /// that, so it may [`replace_in_place`](Self::replace_in_place) but not `replace`.
    pub(crate) fn at(module: &'m mut Module, earlier: Value, value: Value) -> Cursor<'m> {
        let between = module.following(earlier).take_while(|&other| other != value);
        let previous = between.last().unwrap_or(earlier);
        let (b, carried) = (Builder::after(module, previous), SmallVec::new());
        Cursor { b, current: Some(value), origin: value, previous, carried, has_replaced: false }
    }

    /// Goes to the next instruction.
    #[inline]
    pub fn advance(&mut self) -> Option<Value> {
        self.pass_current();
        let value = self.b.next(self.b.last())?;
        (self.current, self.origin, self.previous) = (Some(value), value, self.b.last());
        if let Op::Carried = self.b[value].op {
            self.carried.push(value);
        }
        if self.has_replaced {
            self.update_operands(value);
        }
        Some(value)
    }

    #[inline]
    fn pass_current(&mut self) {
        if let Some(current) = self.current.take() {
            self.b.move_past(current);
        }
    }

    #[inline]
    fn update_operands(&mut self, user: Value) {
        let are_current = |held: [Value; 3]| !held.iter().any(|&it| is_stand_in(&self.b, it));
        if !self.b[user].held_operands().is_some_and(are_current) {
            self.replace_stand_ins(user);
        }
    }

    fn replace_stand_ins(&mut self, user: Value) {
        for position in 0..self.b.operands(user).len() {
            let mut operand = self.b.operands(user)[position];
            while is_stand_in(&self.b, operand) {
                operand = self.b.operands(operand)[0];
                self.b.set_operand(user, position, operand);
            }
        }
    }

    /// Just before the current instruction.
    #[inline]
    pub(crate) fn position(&self) -> Position {
        self.b.position()
    }

    /// Builds before the current instruction, with its span and with no flags.
    pub fn before(&mut self) -> &mut Builder<'m> {
        self.b.flags = Flags::empty();
        self.b.set_span_of(self.origin);
        &mut self.b
    }

    /// Builds after the current instruction, which can then no longer be removed or replaced.
    pub fn after(&mut self) -> &mut Builder<'m> {
        self.pass_current();
        self.before()
    }

    /// Takes the current instruction out. Either nothing uses it, or [`Builder::insert`] puts it
    /// back where its users still see it.
    pub fn remove(&mut self) {
        if self.current.take().is_some() {
            let before = self.b.last();
            self.b.unlink_after(before);
        }
    }

    /// Removes the current instruction, and makes its users name `with`.
    pub fn replace(&mut self, with: Value) {
        let Some(current) = self.current.filter(|&current| current != with) else { return };
        self.remove();
        self.b.redefine(current, STAND_IN, &[with]);
        self.has_replaced = true;
    }

    /// Makes the current instruction give `with`, so that none of its users has to change. If
    /// `with` has just been built, nothing else may use it: the current instruction takes its place.
    pub(crate) fn replace_in_place(&mut self, with: Value) {
        let Some(current) = self.current else { return };
        let is_new = with == self.b.last() && with != self.previous;
        if !is_new {
            return self.b.redefine(current, STAND_IN, &[with]);
        }
        let built = self.b.following(self.previous).take_while(|&value| value != with);
        let before = built.last().unwrap_or(self.previous);
        let (inst, operands) = (self.b[with], SmallVec::<[Value; 4]>::from(self.b.operands(with)));
        self.b.unlink_after(before);
        self.b.move_past(before);
        self.b.redefine(current, inst.op, &operands);
        self.b.insts[current.index()].flags = inst.flags;
    }
}

impl Drop for Cursor<'_> {
    fn drop(&mut self) {
        if self.has_replaced {
            while self.advance().is_some() {}
            for carried in std::mem::take(&mut self.carried) {
                self.update_operands(carried);
            }
        }
    }
}

impl Deref for Cursor<'_> {
    type Target = Module;

    #[inline]
    fn deref(&self) -> &Module {
        &self.b
    }
}

impl DerefMut for Cursor<'_> {
    #[inline]
    fn deref_mut(&mut self) -> &mut Module {
        &mut self.b
    }
}
