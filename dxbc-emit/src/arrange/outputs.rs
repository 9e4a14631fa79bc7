//! Lets instructions write outputs themselves, where their results are only copied there.
//!
//! ```text
//! add a, x, y;  mov o0.x, a   →   add o0.x, x, y
//! ```

use crate::machine::{Cell, Inst, Lane, Routine, Slot, Written};
use dxbc_parse::{MinPrecision, Opcode, OperandType, RegisterKind};
use foldhash::HashMap;
use smallvec::SmallVec;

/// What is done with one lane.
#[derive(Default)]
struct Uses {
    /// The outputs that it is copied to, all in one register.
    outputs: SmallVec<[Cell; 1]>,
    /// Whether anything else needs it, or it cannot be written there.
    must_stay: bool,
    writers: u32,
    /// The position of the last.
    written: usize,
}

pub(super) fn write_directly(routine: &mut Routine) {
    if routine.code.iter().all(|inst| output_of(routine, inst).is_none()) {
        return;
    }
    let mut uses = survey(routine);
    // A vector instruction writes one register, so its lanes go together or not at all.
    while routine.code.iter().fold(false, |changed, inst| keep_together(inst, &mut uses) | changed)
    {
    }
    let moves =
        |lane: Lane| Some(&uses[lane.index()]).filter(|it| !it.must_stay && !it.outputs.is_empty());
    for inst in &mut routine.code {
        if inst.as_copy().is_some_and(|(_, from)| moves(from).is_some()) {
            inst.remove();
        }
        if inst.written_lanes().all(|lane| moves(lane).is_none()) {
            continue;
        }
        for result in inst.results.take() {
            let cells = result
                .cell
                .lane()
                .and_then(moves)
                .map_or(std::slice::from_ref(&result.cell), |it| &it.outputs);
            inst.results.extend(cells.iter().map(|&cell| Written { cell, ..result }));
        }
    }
    routine.sweep();
}

fn output_of(routine: &Routine, inst: &Inst) -> Option<(Cell, Lane)> {
    inst.as_copy().filter(|&(cell, _)| {
        let Cell::Fixed(register, _) = cell else { return false };
        let register = &routine.registers[register.index()];
        register.kind != RegisterKind::IndexableTemp && register.precision == MinPrecision::Default
    })
}

fn survey(routine: &Routine) -> Vec<Uses> {
    let mut writes = HashMap::<Cell, u32>::default();
    let written =
        routine.code.iter().flat_map(|inst| &inst.results).filter(|it| it.cell.lane().is_none());
    written.for_each(|result| *writes.entry(result.cell).or_default() += 1);
    let emits = routine.code.iter().any(|inst| inst.ends_run() && !inst.is_flow());

    let (mut uses, mut run) = (routine.by_lane::<Uses>(), 0);
    let mut last_write = HashMap::<Cell, usize>::default();
    let mut depth = 0;
    for (position, inst) in routine.code.iter().enumerate() {
        run = if inst.ends_run() { position } else { run };
        depth += nesting(inst);
        if let Some((cell, lane)) = output_of(routine, inst) {
            let lane = &mut uses[lane.index()];
            let is_near = lane.writers == 1
                && lane.written >= run
                && last_write.get(&cell).is_none_or(|&it| it < lane.written);
            let is_only = writes[&cell] == 1 && !emits && depth == 0;
            let is_beside =
                lane.outputs.iter().all(|&other| other != cell && same_register(other, cell));
            lane.must_stay |= !(is_near || is_only) || !is_beside;
            lane.outputs.push(cell);
        } else {
            inst.read_lanes(&routine.registers, |lane| uses[lane.index()].must_stay = true);
        }
        for Written { cell, .. } in &inst.results {
            let Some(lane) = cell.lane().map(|lane| &mut uses[lane.index()]) else {
                last_write.insert(*cell, position);
                continue;
            };
            // A later write would reach the output too.
            lane.must_stay |= !lane.outputs.is_empty() || !can_write_outputs(routine, inst);
            (lane.writers, lane.written) = (lane.writers + 1, position);
        }
    }
    uses
}

fn nesting(inst: &Inst) -> i32 {
    use Opcode::*;
    i32::from(matches!(inst.opcode, If | Loop | Switch))
        - i32::from(matches!(inst.opcode, EndIf | EndLoop | EndSwitch))
}

fn same_register(a: Cell, b: Cell) -> bool {
    matches!((a, b), (Cell::Fixed(a, _), Cell::Fixed(b, _)) if a == b)
}

/// Where fxc always goes through a temporary, so do we.
fn can_write_outputs(routine: &Routine, inst: &Inst) -> bool {
    inst.opcode.destinations() != [OperandType::Double]
        && !inst.opcode.sources().contains(&OperandType::Double)
        && !matches!(inst.opcode, Opcode::BufInfo | Opcode::LdUavTyped)
        && !routine.has_array(inst)
        && inst.results.iter().all(|it| it.slot == inst.results[0].slot)
        && (inst.is_by_lane() || inst.results[0].slot == Slot::First)
}

/// Says whether it had to hold back another lane.
fn keep_together(inst: &Inst, uses: &mut [Uses]) -> bool {
    let output = |lane: Lane| {
        Some(&uses[lane.index()])
            .filter(|it| !it.must_stay)
            .and_then(|it| it.outputs.first().copied())
    };
    let Some(first) = inst.written_lanes().find_map(output) else { return false };
    let is_split = inst
        .written_lanes()
        .any(|lane| output(lane).is_none_or(|cell| !same_register(cell, first)));
    if is_split {
        inst.written_lanes().for_each(|lane| uses[lane.index()].must_stay = true);
    }
    is_split
}
