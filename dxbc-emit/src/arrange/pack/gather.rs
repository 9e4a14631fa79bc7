//! Puts the terms of an operand that is read or written whole in one register, by copies if need be.

use super::{Packer, Touched};
use crate::machine::{Cell, Inst, Lane, Slot, Source, Term, Vector};
use dxbc_parse::OperandType;
use smallvec::SmallVec;

/// How many gathered vectors are kept for later instructions.
const REMEMBERED: usize = 8;

/// Terms that were copied into one register.
pub(super) struct Gathered {
    from: Vector,
    to: Vector,
    /// The length of the code when that was done.
    time: usize,
}

/// Each lane with the first.
fn pairs(terms: &[Term]) -> impl Iterator<Item = [Lane; 2]> {
    let mut lanes = terms.iter().filter_map(|term| term.cell.lane());
    let first = lanes.next();
    lanes.filter_map(move |lane| Some([first?, lane]))
}

impl Packer<'_> {
    pub(super) fn push_gathered(&mut self, mut inst: Inst) {
        // One lane of an operation on single words has nothing to gather.
        let is_scalar = |source: &Source| matches!(source, Source::Lanes(_));
        let is_double = inst.opcode.destinations() == [OperandType::Double];
        if !is_double && inst.results.len() == 1 && inst.sources.iter().all(is_scalar) {
            return self.push(inst);
        }
        let objects =
            inst.opcode.destinations().iter().filter(|&&ty| ty == OperandType::Object).count();
        for (position, source) in inst.sources.iter_mut().enumerate() {
            let ty = position
                .checked_sub(objects)
                .and_then(|position| inst.opcode.sources().get(position));
            match source {
                Source::Whole(terms) if ty == Some(&OperandType::Double) => {
                    *terms = self.double(*terms)
                }
                Source::Whole(terms) if terms.len() > 1 => *terms = self.vector(*terms),
                _ => {}
            }
        }
        let results: Vector = inst
            .results
            .iter()
            .filter(|it| it.slot == Slot::First)
            .map(|it| Term::of(it.cell))
            .collect();
        if is_double && self.is_double(&results) || !is_double && self.groups.join(pairs(&results))
        {
            return self.push(inst);
        }
        // A double with one word unused still writes both.
        let count = if is_double { 2 } else { results.len() };
        let fresh: Vector = (0..count).map(|_| self.new_lane().into()).collect();
        let mut copies = Vec::new();
        for (position, result) in
            inst.results.iter_mut().filter(|it| it.slot == Slot::First).enumerate()
        {
            let lane = fresh[if is_double { result.part.into() } else { position }];
            copies.push(Inst::copy(std::mem::replace(&mut result.cell, lane.cell), lane));
        }
        if is_double {
            let first = inst.results[0];
            inst.results = (0..)
                .zip(fresh.iter())
                .map(|(part, it)| crate::machine::Written { cell: it.cell, part, ..first })
                .collect();
            self.is_double(&fresh);
        }
        self.groups.join(pairs(&fresh));
        self.push(inst);
        copies.into_iter().for_each(|copy| self.append(copy));
    }

    fn new_lane(&mut self) -> Lane {
        let lane = self.routine.new_lane();
        self.groups.add(lane);
        self.touched.push(Touched::default());
        lane
    }

    fn copied(&mut self, term: Term) -> Term {
        let lane = self.new_lane();
        self.append(Inst::copy(Cell::Temp(lane), term));
        lane.into()
    }

    /// Whether two words lie as a double's must, or can be made to.
    fn is_double(&mut self, words: &[Term]) -> bool {
        let &[low, high] = words else { return false };
        match (low.cell, high.cell) {
            (Cell::Temp(low), Cell::Temp(high)) => self.groups.make_double([low, high]),
            (Cell::Fixed(_, first), Cell::Fixed(_, second)) => {
                low.goes_with(high) && first % 2 == 0 && second == first + 1
            }
            _ => low.goes_with(high),
        }
    }

    fn double(&mut self, words: Vector) -> Vector {
        if self.is_double(&words) {
            return words;
        }
        let copy = words.map(|word| Term { cell: self.copied(Term::of(word.cell)).cell, ..word });
        self.is_double(&copy);
        copy
    }

    fn vector(&mut self, terms: Vector) -> Vector {
        if terms.iter().all(|term| term.goes_with(terms[0])) && self.groups.join(pairs(&terms)) {
            return terms;
        }
        let earlier = self
            .gathered
            .iter()
            .rev()
            .take(REMEMBERED)
            .find(|it| *it.from == *terms && self.is_current(it));
        if let Some(earlier) = earlier {
            return earlier.to;
        }
        let to = self.gather(terms);
        self.gathered.push(Gathered { from: terms, to, time: self.routine.code.len() });
        to
    }

    fn is_current(&self, gathered: &Gathered) -> bool {
        let reader = Inst::new(dxbc_parse::Opcode::Nop, &[Source::Whole(gathered.from)]);
        self.is_unchanged_since(&reader, gathered.time)
    }

    /// Leaves in place as many temporaries as there is room beside.
    fn gather(&mut self, terms: Vector) -> Vector {
        let distinct: Vector = (0..terms.len())
            .filter(|&at| !terms[..at].contains(&terms[at]))
            .map(|at| terms[at])
            .collect();
        let mut kept = SmallVec::<[Lane; 4]>::new();
        for lane in distinct.iter().filter_map(|term| term.plain_lane()) {
            let with: SmallVec<[Lane; 4]> = kept.iter().copied().chain([lane]).collect();
            let leads = |at: &usize| {
                !with[..*at].iter().any(|&earlier| self.groups.are_together(earlier, with[*at]))
            };
            let groups = (0..with.len()).filter(leads).map(|at| self.groups.of(with[at]));
            let taken: usize =
                groups.map(|group| if group.is_double { 5 } else { group.lanes.len() }).sum();
            if taken + distinct.len() - with.len() <= 4 {
                kept = with;
            }
        }
        let placed = distinct.map(|term| match term.plain_lane() {
            Some(lane) if kept.contains(&lane) => term,
            _ => self.copied(term),
        });
        self.groups.join(pairs(&placed));
        terms.map(|term| distinct.iter().position(|&it| it == term).map_or(term, |at| placed[at]))
    }
}
