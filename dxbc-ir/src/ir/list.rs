//! A function's list of instructions. Only this file reads or writes a link.

use crate::{Flags, FunctionId, Inst, Module, Op, Type, Value};

impl Module {
    /// A function's instructions in order. One that is only declared has none.
    #[inline]
    pub fn body(&self, function: FunctionId) -> impl Iterator<Item = Value> + Clone {
        self.following(self[function].head)
    }

    /// The instructions after `value` in its function.
    #[inline]
    pub fn following(&self, value: Value) -> impl Iterator<Item = Value> + Clone {
        let mut last = value;
        std::iter::from_fn(move || self.next(last).inspect(|&next| last = next))
    }

    /// The instruction after `value` in its function.
    #[inline]
    pub fn next(&self, value: Value) -> Option<Value> {
        Some(self[value].next).filter(|&next| next != Value::NONE)
    }

    /// Adds an instruction that stands in no list.
    #[inline(always)]
    pub(crate) fn push(&mut self, op: Op, ty: Type, flags: Flags, operands: &[Value]) -> Value {
        self.push_after(None, op, ty, flags, operands)
    }

    /// Adds an instruction, in the list of `before` if that is given.
    #[inline(always)]
    pub(crate) fn push_after(
        &mut self,
        before: Option<Value>,
        op: Op,
        ty: Type,
        flags: Flags,
        operands: &[Value],
    ) -> Value {
        let value = Value(self.insts.len() as u32);
        let next = before.map_or(Value::NONE, |before| {
            std::mem::replace(&mut self.insts[before.index()].next, value)
        });
        let (held, count) = super::operands::hold(value, operands, &mut self.operands);
        let role = crate::optimise::Role::of(self, op, operands);
        self.insts.push(Inst { op, ty, flags, held, count, role, next });
        value
    }

    /// Puts an instruction that stands in no list after `before`.
    pub(crate) fn link_after(&mut self, before: Value, value: Value) {
        self.liveness.swept = None;
        let next = std::mem::replace(&mut self.insts[before.index()].next, value);
        self.insts[value.index()].next = next;
    }

    /// Takes the instruction after `before` out of its list.
    #[inline]
    pub(crate) fn unlink_after(&mut self, before: Value) {
        self.liveness.swept = None;
        self.insts[before.index()].next = self[self[before].next].next;
    }

    /// Takes the instructions that are not `kept` out of a function. Nothing that stays may use them.
    pub(crate) fn retain(&mut self, function: FunctionId, kept: impl Fn(&Module, Value) -> bool) {
        let mut last = self[function].head;
        while let Some(value) = self.next(last) {
            if kept(self, value) { last = value } else { self.unlink_after(last) }
        }
    }

    /// Ends a list at `last`, and gives the first of the instructions that followed. They keep their
    /// order among themselves.
    pub(crate) fn cut_after(&mut self, last: Value) -> Option<Value> {
        self.liveness.swept = None;
        let first = self.next(last);
        self.insts[last.index()].next = Value::NONE;
        first
    }
}
