//! Direct3D's instructions, before they have registers.
//!
//! Temporaries are single [`Lane`]s. An instruction may read and write any lanes; only when it is
//! encoded must those of each operand share a register, in any order.

use arrayvec::ArrayVec;
use dxbc_ir::Span;
use dxbc_parse::encode::Controls;
use dxbc_parse::{Declaration, MinPrecision, Opcode, RegisterKind, Selection};
use smallvec::SmallVec;
use std::hash::{Hash, Hasher};
use std::ops::{Deref, DerefMut, Neg};

const SIGN: u32 = 1 << 31;

/// One component of a temporary register.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Lane(pub(crate) u32);

/// A position among [`Routine::registers`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct RegisterId(pub(crate) u32);

impl Lane {
    pub(crate) fn index(self) -> usize {
        self.0 as usize
    }
}

impl RegisterId {
    pub(crate) fn index(self) -> usize {
        self.0 as usize
    }
}

/// Any register but a temporary.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Register {
    pub(crate) kind: RegisterKind,
    pub(crate) indices: ArrayVec<Index, 3>,
    pub(crate) precision: MinPrecision,
    pub(crate) is_non_uniform: bool,
    /// For an input, how many registers after the first its last index may reach.
    pub(crate) reach: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Index {
    pub(crate) base: u32,
    pub(crate) relative: Option<Lane>,
}

impl Register {
    pub(crate) fn new(kind: RegisterKind, indices: &[u32]) -> Register {
        let indices = indices.iter().map(|&base| Index { base, relative: None }).collect();
        Register {
            kind,
            indices,
            precision: MinPrecision::Default,
            is_non_uniform: false,
            reach: 0,
        }
    }

    /// The temporaries in its indices.
    fn lanes(&self) -> impl Iterator<Item = Lane> {
        self.indices.iter().filter_map(|index| index.relative)
    }

    /// The 3 in `t3`, `x3[1]` and `cb3[1]`.
    pub(crate) fn number(&self) -> u32 {
        self.indices.first().map_or(0, |index| index.base)
    }
}

/// Where 32 bits are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Cell {
    Temp(Lane),
    Literal(u32),
    /// With its component.
    Fixed(RegisterId, u8),
}

/// A cell as a source reads it. The modifiers are a float's, but for the `-` of `iadd`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Term {
    pub(crate) cell: Cell,
    pub(crate) negate: bool,
    pub(crate) absolute: bool,
}

impl Cell {
    pub(crate) fn lane(self) -> Option<Lane> {
        if let Cell::Temp(lane) = self { Some(lane) } else { None }
    }
}

impl Term {
    pub(crate) const ZERO: Term = Term::of(Cell::Literal(0));

    pub(crate) const fn of(cell: Cell) -> Term {
        Term { cell, negate: false, absolute: false }
    }

    pub(crate) fn literal(self) -> Option<u32> {
        if let Cell::Literal(bits) = self.cell { Some(bits) } else { None }
    }

    pub(crate) fn is_plain(self) -> bool {
        !self.negate && !self.absolute
    }

    /// Its lane, if it is a temporary without modifiers.
    pub(crate) fn plain_lane(self) -> Option<Lane> {
        self.cell.lane().filter(|_| self.is_plain())
    }

    pub(crate) fn abs(self) -> Term {
        match self.literal() {
            Some(bits) => (bits & !SIGN).into(),
            None => Term { absolute: true, negate: false, ..self },
        }
    }

    pub(crate) fn has_modifiers_of(self, other: Term) -> bool {
        (self.negate, self.absolute) == (other.negate, other.absolute)
    }

    /// Whether one operand can hold both, given that their temporaries share a register.
    pub(crate) fn goes_with(self, other: Term) -> bool {
        self.has_modifiers_of(other)
            && match (self.cell, other.cell) {
                (Cell::Fixed(first, _), Cell::Fixed(second, _)) => first == second,
                (first, second) => {
                    std::mem::discriminant(&first) == std::mem::discriminant(&second)
                }
            }
    }
}

/// One word is hashed much faster than five fields.
impl Hash for Term {
    fn hash<H: Hasher>(&self, state: &mut H) {
        let (number, kind) = match self.cell {
            Cell::Temp(Lane(lane)) => (lane, 4),
            Cell::Literal(bits) => (bits, 5),
            Cell::Fixed(RegisterId(register), component) => (register, component),
        };
        let rest = u32::from_le_bytes([kind, self.negate.into(), self.absolute.into(), 0]);
        state.write_u64(u64::from(number) << 32 | u64::from(rest));
    }
}

impl Neg for Term {
    type Output = Term;

    fn neg(self) -> Term {
        self.literal().map_or(Term { negate: !self.negate, ..self }, |bits| (bits ^ SIGN).into())
    }
}

impl From<u32> for Term {
    fn from(bits: u32) -> Term {
        Term::of(Cell::Literal(bits))
    }
}

impl From<f32> for Term {
    fn from(number: f32) -> Term {
        number.to_bits().into()
    }
}

impl From<Lane> for Term {
    fn from(lane: Lane) -> Term {
        Term::of(Cell::Temp(lane))
    }
}

/// One to four terms. One alone stands for any number of itself.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Vector {
    terms: [Term; 4],
    width: u8,
}

impl Vector {
    pub(crate) fn of(terms: &[Term]) -> Vector {
        terms.iter().copied().collect()
    }

    /// Adds the terms of another, for which there is room.
    pub(crate) fn append(&mut self, more: &[Term]) {
        for &term in more {
            self.terms[usize::from(self.width)] = term;
            self.width += 1;
        }
    }

    pub(crate) fn at(self, lane: usize) -> Term {
        self.terms[if lane < self.len() { lane } else { 0 }]
    }

    pub(crate) fn map(self, change: impl FnMut(Term) -> Term) -> Vector {
        self.iter().copied().map(change).collect()
    }

    pub(crate) fn abs(self) -> Vector {
        self.map(Term::abs)
    }

    /// Four terms, the first repeated where there are too few.
    pub(crate) fn padded(self) -> Vector {
        (0..4).map(|lane| self.at(lane)).collect()
    }

    pub(crate) fn is_all(self, term: impl Into<Term>) -> bool {
        let term = term.into();
        self.iter().all(|&it| it == term)
    }
}

impl Deref for Vector {
    type Target = [Term];

    fn deref(&self) -> &[Term] {
        &self.terms[..self.width.into()]
    }
}

impl DerefMut for Vector {
    fn deref_mut(&mut self) -> &mut [Term] {
        &mut self.terms[..self.width.into()]
    }
}

impl FromIterator<Term> for Vector {
    fn from_iter<I: IntoIterator<Item = Term>>(terms: I) -> Vector {
        let mut vector = Vector { terms: [Term::ZERO; 4], width: 0 };
        for (slot, term) in vector.terms.iter_mut().zip(terms) {
            (*slot, vector.width) = (term, vector.width + 1);
        }
        vector
    }
}

impl<T: Into<Term>> From<T> for Vector {
    fn from(term: T) -> Vector {
        Vector { terms: [term.into(); 4], width: 1 }
    }
}

impl Neg for Vector {
    type Output = Vector;

    fn neg(self) -> Vector {
        self.map(Term::neg)
    }
}

/// An operand other than a result.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Source {
    /// A term for each [`Written::part`].
    Lanes(Vector),
    /// Terms that all results depend on, such as a coordinate.
    Whole(Vector),
    /// A resource, whose swizzle picks each [`Written::part`].
    Picked(RegisterId),
    /// A sampler, a stream, or memory that is written.
    Object(RegisterId, Selection),
}

impl Source {
    pub(crate) fn whole(terms: impl Into<Vector>) -> Source {
        Source::Whole(terms.into())
    }

    pub(crate) fn terms(&self) -> &[Term] {
        if let Source::Lanes(terms) | Source::Whole(terms) = self { terms } else { &[] }
    }

    pub(crate) fn terms_mut(&mut self) -> &mut [Term] {
        if let Source::Lanes(terms) | Source::Whole(terms) = self { terms } else { &mut [] }
    }
}

/// Which of an opcode's two destinations is meant, as in `sincos` and `udiv`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Slot {
    First,
    Second,
}

/// One result of an instruction.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Written {
    pub(crate) cell: Cell,
    pub(crate) slot: Slot,
    /// The lane of the sources, or the component of the resource, that it comes from.
    pub(crate) part: u8,
}

/// Tells which instructions were lanes of one vector operation.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Origin(pub(crate) u32);

#[derive(Clone, Debug)]
pub(crate) struct Inst {
    /// `nop` marks one that is to be removed.
    pub(crate) opcode: Opcode,
    pub(crate) controls: Controls,
    pub(crate) is_precise: bool,
    /// Four at most for the first destination, and a status.
    pub(crate) results: ArrayVec<Written, 5>,
    pub(crate) sources: SmallVec<[Source; 3]>,
    pub(crate) origin: Origin,
    pub(crate) span: Option<Span>,
}

impl Inst {
    pub(crate) fn new(opcode: Opcode, sources: &[Source]) -> Inst {
        Inst {
            opcode,
            controls: Controls::default(),
            is_precise: false,
            results: ArrayVec::new(),
            sources: SmallVec::from_slice(sources),
            origin: Origin::default(),
            span: None,
        }
    }

    pub(crate) fn copy(to: Cell, from: Term) -> Inst {
        let mut inst = Inst::new(Opcode::Mov, &[Source::Lanes(from.into())]);
        inst.results.push(Written { cell: to, slot: Slot::First, part: 0 });
        inst
    }

    /// The first term of a source.
    pub(crate) fn term(&self, source: usize) -> Term {
        self.sources[source].terms()[0]
    }

    /// Its destination and source, if all that it does is to copy one temporary.
    pub(crate) fn as_copy(&self) -> Option<(Cell, Lane)> {
        let is_copy =
            self.opcode == Opcode::Mov && !self.controls.saturate && self.results.len() == 1;
        is_copy.then(|| Some((self.results[0].cell, self.term(0).plain_lane()?)))?
    }

    pub(crate) fn is_by_lane(&self) -> bool {
        matches!(self.sources.first(), Some(Source::Lanes(_)))
    }

    pub(crate) fn is_flow(&self) -> bool {
        use Opcode::*;
        matches!(self.opcode, If | Else | EndIf | Loop | EndLoop | Break | Continue | Ret)
            || matches!(self.opcode, Switch | Case | Default | EndSwitch)
    }

    /// Whether no instruction may move past it.
    pub(crate) fn ends_run(&self) -> bool {
        self.is_flow() || matches!(self.opcode, Opcode::Emit | Opcode::EmitStream)
    }

    pub(crate) fn remove(&mut self) {
        self.opcode = Opcode::Nop;
        self.results.clear();
        self.sources.clear();
    }

    pub(crate) fn written_lanes(&self) -> impl Iterator<Item = Lane> + Clone {
        self.results.iter().filter_map(|result| result.cell.lane())
    }

    /// Visits each temporary that it reads, those in indices too.
    pub(crate) fn read_lanes(&self, registers: &[Register], mut visit: impl FnMut(Lane)) {
        let mut visit_cell = |cell: Cell| match cell {
            Cell::Temp(lane) => visit(lane),
            Cell::Fixed(register, _) => registers[register.index()].lanes().for_each(&mut visit),
            Cell::Literal(_) => {}
        };
        for source in &self.sources {
            match *source {
                Source::Lanes(ref terms) | Source::Whole(ref terms) => {
                    terms.iter().for_each(|term| visit_cell(term.cell));
                }
                Source::Picked(register) | Source::Object(register, _) => {
                    visit_cell(Cell::Fixed(register, 0));
                }
            }
        }
        let written = self.results.iter().map(|result| result.cell);
        written.filter(|cell| cell.lane().is_none()).for_each(visit_cell);
    }

    /// Visits each register that it names, with the component if it has one.
    pub(crate) fn visit_registers(&self, mut visit: impl FnMut(RegisterId, Option<u8>)) {
        let read = self.sources.iter().flat_map(Source::terms).map(|term| term.cell);
        for cell in read.chain(self.results.iter().map(|result| result.cell)) {
            if let Cell::Fixed(register, component) = cell {
                visit(register, Some(component));
            }
        }
        for source in &self.sources {
            if let Source::Picked(register) | Source::Object(register, _) = *source {
                visit(register, None);
            }
        }
    }
}

/// Whether its first two sources may change places.
pub(crate) fn commutes(opcode: Opcode) -> bool {
    use Opcode::*;
    matches!(opcode, Add | Mul | Mad | Min | Max | Eq | Ne | And | Or | Xor)
        || matches!(opcode, IAdd | IMul | IMad | IMin | IMax | UMin | UMax | IEq | INe)
}

/// What a routine is for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Phase {
    #[default]
    Main,
    ControlPoint,
    PatchConstants,
}

/// Where a lane ends up.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Home {
    pub(crate) register: u32,
    pub(crate) component: u8,
}

/// The code of a shader, or of one phase of a hull shader.
#[derive(Debug, Default)]
pub(crate) struct Routine {
    pub(crate) phase: Phase,
    pub(crate) code: Vec<Inst>,
    pub(crate) registers: Vec<Register>,
    /// The length of each indexable temporary.
    pub(crate) arrays: Vec<u32>,
    pub(crate) lane_count: usize,
    /// By lane, once registers have been given out.
    pub(crate) homes: Vec<Home>,
    pub(crate) temps: u32,
}

impl Routine {
    pub(crate) fn new_lane(&mut self) -> Lane {
        self.lane_count += 1;
        Lane(self.lane_count as u32 - 1)
    }

    /// A table with the default for each lane.
    pub(crate) fn by_lane<T: Default>(&self) -> Vec<T> {
        std::iter::repeat_with(T::default).take(self.lane_count).collect()
    }

    /// Whether an instruction names an indexable temporary.
    pub(crate) fn has_array(&self, inst: &Inst) -> bool {
        let mut has_array = false;
        if !self.arrays.is_empty() {
            inst.visit_registers(|register, _| {
                has_array |= self.registers[register.index()].kind == RegisterKind::IndexableTemp;
            });
        }
        has_array
    }

    /// Drops the instructions that were [removed](Inst::remove).
    pub(crate) fn sweep(&mut self) {
        self.code.retain(|inst| inst.opcode != Opcode::Nop);
    }
}

/// What all routines of a shader have in common.
#[derive(Debug, Default)]
pub(crate) struct Shared {
    pub(crate) immediate_buffer: Vec<[u32; 4]>,
    pub(crate) group_memory: Vec<Declaration<'static>>,
}
