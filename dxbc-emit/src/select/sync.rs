//! What threads do together: atomic operations, counters and barriers.

use super::Selector;
use super::place::Place;
use crate::machine::{Inst, RegisterId, Slot, Source, Vector};
use crate::{Error, Result};
use dxbc_ir::{Atomic, Barrier, Op, Value};
use dxbc_parse::{Opcode, Selection, SyncFlags};

impl Selector<'_> {
    pub(super) fn atomic(&mut self, atomic: Atomic, operands: &[Value]) -> Result<Vector> {
        let (register, location) = match self.module[operands[0]].op {
            Op::Image(image) => self.texel(image, operands[0])?,
            _ => match self.place(operands[0])? {
                Place::Counter(register) => return self.count(register, operands[1]),
                Place::Memory(address) => {
                    let word = self.word_at(&address, address.field.offset);
                    (word.register, self.location(word).iter().map(|it| it.terms()[0]).collect())
                }
                Place::Words(_) => {
                    return Err(Error::unsupported("an atomic operation on this memory"));
                }
            },
        };
        let mut inst = Inst::new(
            atomic_opcode(atomic),
            &[Source::Object(register, Selection::None), Source::Whole(location)],
        );
        // The expected value comes first.
        for &operand in operands[1..].iter().rev() {
            inst.sources
                .push(self.vector(operand).map(|value| Source::Whole(self.b.plain(value)))?);
        }
        self.forget_memory();
        Ok(self.b.produce(inst, Slot::First, 1))
    }

    /// The old count, after adding 1 or -1.
    fn count(&mut self, buffer: RegisterId, change: Value) -> Result<Vector> {
        let (opcode, back) = match self.vector(change)?[0].literal() {
            Some(1) => (Opcode::ImmAtomicAlloc, 0),
            Some(u32::MAX) => (Opcode::ImmAtomicConsume, 1),
            _ => return Err(Error::unsupported("changing a counter by more than one")),
        };
        let count = self.b.produce(
            Inst::new(opcode, &[Source::Object(buffer, Selection::None)]),
            Slot::First,
            1,
        );
        Ok(self.b.sum(count, back))
    }

    pub(super) fn barrier(&mut self, barrier: Barrier) {
        let mut inst = Inst::new(Opcode::Sync, &[]);
        let (flags, is_global) = (&mut inst.controls.sync, barrier.contains(Barrier::UAV_DEVICE));
        flags.set(SyncFlags::THREADS, barrier.contains(Barrier::WAIT));
        flags.set(SyncFlags::SHARED_MEMORY, barrier.contains(Barrier::SHARED));
        flags.set(SyncFlags::UAV_GROUP, barrier.contains(Barrier::UAV_GROUP) && !is_global);
        flags.set(SyncFlags::UAV_GLOBAL, is_global);
        self.b.push(inst);
        self.forget_memory();
    }
}

fn atomic_opcode(atomic: Atomic) -> Opcode {
    match atomic {
        Atomic::Add => Opcode::ImmAtomicIAdd,
        Atomic::And => Opcode::ImmAtomicAnd,
        Atomic::Or => Opcode::ImmAtomicOr,
        Atomic::Xor => Opcode::ImmAtomicXor,
        Atomic::SignedMin => Opcode::ImmAtomicIMin,
        Atomic::SignedMax => Opcode::ImmAtomicIMax,
        Atomic::UnsignedMin => Opcode::ImmAtomicUMin,
        Atomic::UnsignedMax => Opcode::ImmAtomicUMax,
        Atomic::Exchange => Opcode::ImmAtomicExch,
        Atomic::CompareExchange => Opcode::ImmAtomicCmpExch,
    }
}
