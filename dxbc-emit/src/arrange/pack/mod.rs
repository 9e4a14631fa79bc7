//! Joins instructions into vector instructions, where the lanes of each operand can share a register.
//!
//! An instruction joins an earlier one by moving up to it, or by taking it down, whichever passes
//! nothing that it depends on.

mod gather;

use super::groups::Groups;
use crate::machine::{Cell, Inst, Lane, Register, Routine, Source, Term, Written, commutes};
use dxbc_parse::Opcode;
use smallvec::SmallVec;

/// Which earlier instructions one may join.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Reach {
    /// The other lanes of its own operation. This pass also gathers the operands that are read
    /// whole, so it comes first, before chance takes up the room in registers.
    Operation,
    /// The one before it.
    Neighbour,
    /// Any that is near.
    Window,
}

/// When something was last read and written, as one more than a position in the code.
#[derive(Clone, Copy, Default)]
struct Touched {
    read: usize,
    written: usize,
}

struct Packer<'a> {
    routine: &'a mut Routine,
    groups: &'a mut Groups,
    reach: Reach,
    /// By component of each register, and then by lane.
    touched: Vec<Touched>,
    /// The positions of the instructions that another may still join.
    open: Vec<usize>,
    gathered: Vec<gather::Gathered>,
}

pub(super) fn pack(routine: &mut Routine, groups: &mut Groups, reach: Reach) {
    let touched = vec![Touched::default(); 4 * routine.registers.len() + routine.lane_count];
    let room = Vec::with_capacity(routine.code.len());
    let code = std::mem::replace(&mut routine.code, room);
    let mut packer =
        Packer { routine, groups, reach, touched, open: Vec::new(), gathered: Vec::new() };
    for inst in code {
        if inst.ends_run() {
            packer.open.clear();
            packer.gathered.clear();
        }
        if reach == Reach::Operation { packer.push_gathered(inst) } else { packer.push(inst) }
    }
    routine.sweep();
}

impl Packer<'_> {
    fn slot(&self, cell: Cell) -> Option<usize> {
        match cell {
            Cell::Temp(lane) => Some(lane_slot(&self.routine.registers, lane)),
            Cell::Fixed(register, component) => Some(4 * register.index() + usize::from(component)),
            Cell::Literal(_) => None,
        }
    }

    fn writes(&self, inst: &Inst) -> impl Iterator<Item = usize> {
        inst.results.iter().filter_map(|result| self.slot(result.cell))
    }

    /// Notes what `inst` reads and writes, at this position.
    fn touch(&mut self, inst: &Inst, position: usize) {
        let (registers, touched) = (&self.routine.registers, &mut self.touched);
        inst.read_lanes(registers, |lane| {
            let read = &mut touched[lane_slot(registers, lane)].read;
            *read = (*read).max(position + 1);
        });
        for result in &inst.results {
            if let Some(slot) = self.slot(result.cell) {
                self.touched[slot].written = position + 1;
            }
        }
    }

    fn append(&mut self, inst: Inst) {
        self.touch(&inst, self.routine.code.len());
        self.routine.code.push(inst);
    }

    fn push(&mut self, mut inst: Inst) {
        if !self.may_join(&inst) {
            return self.append(inst);
        }
        let length = match self.reach {
            Reach::Operation => 4,
            Reach::Neighbour => 1,
            Reach::Window => 48,
        };
        for at in (self.open.len().saturating_sub(length)..self.open.len()).rev() {
            let position = self.open[at];
            let earlier = &self.routine.code[position];
            if !are_alike(earlier, &inst)
                || self.reach == Reach::Operation && earlier.origin != inst.origin
            {
                continue;
            }
            let rises = self.can_rise(&inst, position);
            if (rises || self.can_sink(position, &inst))
                && self.share_registers(position, &mut inst)
            {
                let earlier = &mut self.routine.code[position];
                join(earlier, &inst);
                if rises {
                    return self.touch(&inst, position);
                }
                std::mem::swap(earlier, &mut inst);
                earlier.remove();
                self.open.remove(at);
                break;
            }
        }
        self.open.push(self.routine.code.len());
        self.append(inst);
    }

    /// An indexable temporary is reached under many names, so its moves stay in their order. Other
    /// moves wait until the operations have what they need.
    fn may_join(&self, inst: &Inst) -> bool {
        let has_array = self.routine.has_array(inst);
        let is_move = inst.opcode == Opcode::Mov && !inst.controls.saturate;
        inst.is_by_lane()
            && if self.reach == Reach::Operation { has_array || !is_move } else { !has_array }
    }

    /// Whether nothing that `inst` reads is written after this length of the code.
    fn is_unchanged_since(&self, inst: &Inst, length: usize) -> bool {
        let (registers, mut is_unchanged) = (&self.routine.registers, true);
        inst.read_lanes(registers, |lane| {
            is_unchanged &= self.touched[lane_slot(registers, lane)].written <= length;
        });
        is_unchanged
    }

    fn can_rise(&self, inst: &Inst, to: usize) -> bool {
        let is_free =
            |slot: usize| self.touched[slot].written <= to && self.touched[slot].read <= to + 1;
        self.is_unchanged_since(inst, to) && self.writes(inst).all(is_free)
    }

    fn can_sink(&self, from: usize, to: &Inst) -> bool {
        let inst = &self.routine.code[from];
        let is_last = |it: Touched| it.written == from + 1 && it.read <= from + 1;
        self.writes(inst).all(|slot| is_last(self.touched[slot]))
            && self.is_unchanged_since(inst, from + 1)
            && !self.depends_on(to, inst)
    }

    /// Whether `later` reads or writes what `earlier` writes.
    fn depends_on(&self, later: &Inst, earlier: &Inst) -> bool {
        let writes = |cell: Cell| earlier.results.iter().any(|result| result.cell == cell);
        let mut depends = later.results.iter().any(|result| writes(result.cell));
        later.read_lanes(&self.routine.registers, |lane| depends |= writes(Cell::Temp(lane)));
        depends
    }

    /// Puts the operands of both in the same registers, swapping those of `inst` if that helps.
    fn share_registers(&mut self, position: usize, inst: &mut Inst) -> bool {
        let earlier = &self.routine.code[position];
        let mut fits =
            |inst: &Inst| neighbours(earlier, inst).is_some_and(|pairs| self.groups.join(pairs));
        fits(inst)
            || commutes(inst.opcode) && {
                inst.sources.swap(0, 1);
                fits(inst) || {
                    inst.sources.swap(0, 1);
                    false
                }
            }
    }
}

fn lane_slot(registers: &[Register], lane: Lane) -> usize {
    4 * registers.len() + lane.index()
}

fn are_alike(a: &Inst, b: &Inst) -> bool {
    a.opcode == b.opcode
        && (a.controls, a.is_precise, a.results[0].slot)
            == (b.controls, b.is_precise, b.results[0].slot)
        && a.results.len() + b.results.len() <= 4
        && a.sources[0].terms().len() + b.sources[0].terms().len() <= 4
}

/// The lanes that must share a register for two instructions to be one, if nothing else is in the way.
fn neighbours(a: &Inst, b: &Inst) -> Option<SmallVec<[[Lane; 2]; 4]>> {
    let mut pairs = SmallVec::new();
    let mut pair = |a: Term, b: Term| {
        if let (Cell::Temp(a), Cell::Temp(b)) = (a.cell, b.cell) {
            pairs.push([a, b]);
        }
        a.goes_with(b).then_some(())
    };
    pair(Term::of(a.results[0].cell), Term::of(b.results[0].cell))?;
    for sources in a.sources.iter().zip(&b.sources) {
        match sources {
            (Source::Lanes(a), Source::Lanes(b)) => pair(a[0], b[0])?,
            (a, b) => (a.terms() == b.terms()).then_some(())?,
        }
    }
    Some(pairs)
}

fn join(into: &mut Inst, other: &Inst) {
    let parts = into.sources[0].terms().len() as u8;
    into.results.extend(
        other.results.iter().map(|&result| Written { part: result.part + parts, ..result }),
    );
    for (source, more) in into.sources.iter_mut().zip(&other.sources) {
        if let Source::Lanes(terms) = source {
            terms.append(more.terms());
        }
    }
}
