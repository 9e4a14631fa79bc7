//! What threads do together: atomic operations and barriers.

use super::{Code, Term};
use crate::declare::scalar;
use dxbc_ir::{Atomic, Barrier, GlobalId, Scalar, Type, Usage, Value};
use naga::{AtomicFunction, BinaryOperator, Block, Expression, PredeclaredType, Statement};

impl Code<'_, '_> {
    /// Legalising has given each minimum and maximum the sign of its place.
    pub(super) fn atomic(&mut self, atomic: Atomic, operands: &[Value]) -> Term {
        let (pointer, value) = (self.place(operands[0]).term(), self.term(operands[1]));
        let fun = match atomic {
            Atomic::Add => AtomicFunction::Add,
            Atomic::And => AtomicFunction::And,
            Atomic::Or => AtomicFunction::InclusiveOr,
            Atomic::Xor => AtomicFunction::ExclusiveOr,
            Atomic::SignedMin | Atomic::UnsignedMin => AtomicFunction::Min,
            Atomic::SignedMax | Atomic::UnsignedMax => AtomicFunction::Max,
            Atomic::Exchange => AtomicFunction::Exchange { compare: None },
            Atomic::CompareExchange => {
                let expected = self.term(operands[2]);
                return self.compare_exchange(pointer, value, expected);
            }
        };
        let ty = self.declared.ty(value.ty);
        let old = self.add(Expression::AtomicResult { ty, comparison: false }, value.ty);
        let result = Some(old.handle);
        self.push(Statement::Atomic { pointer: pointer.handle, fun, value: value.handle, result });
        old
    }

    /// WGSL's may fail although the contents are as expected, so it is tried until it tells the truth.
    fn compare_exchange(&mut self, pointer: Term, value: Term, expected: Term) -> Term {
        let kind = scalar(value.ty.scalar().unwrap_or(Scalar::Uint));
        let outcome = PredeclaredType::AtomicCompareExchangeWeakResult(kind);
        let ty = self.declared.out.generate_predeclared_type(outcome);
        let variable = self.local(Some("old".to_owned()), value.ty);
        let body = self.nested(|code| {
            let base =
                code.add(Expression::AtomicResult { ty, comparison: true }, Type::VOID).handle;
            let fun = AtomicFunction::Exchange { compare: Some(expected.handle) };
            code.push(Statement::Atomic {
                pointer: pointer.handle,
                fun,
                value: value.handle,
                result: Some(base),
            });
            let old = code.add(Expression::AccessIndex { base, index: 0 }, value.ty);
            let exchanged = code.add(Expression::AccessIndex { base, index: 1 }, Type::BOOL);
            code.write(variable, old);
            let differs = code.compare(BinaryOperator::NotEqual, old, expected);
            let is_done = code.binary(BinaryOperator::LogicalOr, exchanged, differs);
            code.when(is_done, |code| code.push(Statement::Break));
        });
        self.push(Statement::Loop { body, continuing: Block::new(), break_if: None });
        self.read(variable)
    }

    pub(super) fn barrier(&mut self, barrier: Barrier) {
        let ir = self.ir;
        let mut memories = naga::Barrier::empty();
        if barrier.intersects(Barrier::UAV_GROUP | Barrier::UAV_DEVICE) {
            memories |= naga::Barrier::STORAGE;
            let is_shared =
                |id: GlobalId| ir[id].image().is_some() && ir.usage(id).contains(Usage::WRITTEN);
            memories.set(naga::Barrier::TEXTURE, ir.global_ids().any(is_shared));
        }
        memories.set(
            naga::Barrier::WORK_GROUP,
            barrier.contains(Barrier::SHARED) || memories.is_empty(),
        );
        self.push(match barrier.contains(Barrier::WAIT) {
            true => Statement::ControlBarrier(memories),
            false => Statement::MemoryBarrier(memories),
        });
    }
}
