//! Removes the instructions and results that nothing needs.

use crate::machine::{Cell, Inst, Lane, Routine, Slot, Written};
use dxbc_parse::Opcode;
use smallvec::SmallVec;

pub(super) fn remove(routine: &mut Routine) {
    let mut writers = routine.by_lane::<SmallVec<[u32; 2]>>();
    let mut waiting = Vec::new();
    for (position, inst) in (0..).zip(&routine.code) {
        inst.written_lanes().for_each(|lane| writers[lane.index()].push(position));
        waiting.extend(has_effect(inst).then_some(position));
    }
    let mut is_read = vec![false; routine.lane_count];
    while let Some(position) = waiting.pop() {
        routine.code[position as usize].read_lanes(&routine.registers, |lane| {
            if !std::mem::replace(&mut is_read[lane.index()], true) {
                writers[lane.index()].iter().for_each(|&writer| waiting.push(writer));
            }
        });
    }
    routine.code.iter_mut().for_each(|inst| trim(inst, |lane| is_read[lane.index()]));
    routine.sweep();
}

fn is_atomic(inst: &Inst) -> bool {
    (Opcode::ImmAtomicAlloc..=Opcode::ImmAtomicUMin).contains(&inst.opcode)
}

fn has_effect(inst: &Inst) -> bool {
    is_atomic(inst) || inst.written_lanes().next().is_none()
}

fn trim(inst: &mut Inst, is_read: impl Fn(Lane) -> bool) {
    let is_needed = |cell: Cell| cell.lane().is_none_or(&is_read);
    if inst.written_lanes().all(&is_read) && inst.is_by_lane() {
        return;
    }
    if !is_atomic(inst) {
        let had_results = !inst.results.is_empty();
        let texel = inst.results.iter().copied().find(|result| result.slot == Slot::First);
        inst.results.retain(|result| is_needed(result.cell));
        // fxc never reads for a status alone.
        if let [Written { slot: Slot::Second, .. }] = inst.results[..]
            && !inst.is_by_lane()
        {
            inst.results.extend(texel);
        }
        if had_results && inst.results.is_empty() {
            inst.remove();
        }
    } else if let Some(opcode) =
        without_result(inst.opcode).filter(|_| !is_needed(inst.results[0].cell))
    {
        inst.opcode = opcode;
        inst.results.clear();
    }
}

fn without_result(opcode: Opcode) -> Option<Opcode> {
    use Opcode::*;
    Some(match opcode {
        ImmAtomicIAdd => AtomicIAdd,
        ImmAtomicAnd => AtomicAnd,
        ImmAtomicOr => AtomicOr,
        ImmAtomicXor => AtomicXor,
        ImmAtomicCmpExch => AtomicCmpStore,
        ImmAtomicIMax => AtomicIMax,
        ImmAtomicIMin => AtomicIMin,
        ImmAtomicUMax => AtomicUMax,
        ImmAtomicUMin => AtomicUMin,
        _ => return None,
    })
}
