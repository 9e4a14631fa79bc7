//! Appends instructions, one for each lane, and reuses those that an enclosing region already has.

use crate::describe::Description;
use crate::machine::{
    Cell, Inst, Lane, Origin, Phase, Register, RegisterId, Routine, Slot, Source, Term, Vector,
    Written, commutes,
};
use dxbc_ir::optimise::Arithmetic;
use dxbc_ir::{Scalar, Span};
use dxbc_parse::{Opcode, OperandType, Test, Version};
use foldhash::{HashMap, HashMapExt};
use smallvec::SmallVec;

/// An opcode, and what else decides the value that it gives.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Operation {
    pub(super) opcode: Opcode,
    pub(super) slot: Slot,
    pub(super) saturate: bool,
}

impl From<Opcode> for Operation {
    fn from(opcode: Opcode) -> Operation {
        Operation { opcode, slot: Slot::First, saturate: false }
    }
}

impl Operation {
    /// The second result of `sincos`, `imul` or `udiv`.
    pub(super) fn second(opcode: Opcode) -> Operation {
        Operation { slot: Slot::Second, ..opcode.into() }
    }
}

/// All that decides an instruction's results.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Key {
    operation: Operation,
    is_precise: bool,
    terms: SmallVec<[Term; 3]>,
}

impl Key {
    pub(super) fn new(opcode: Opcode, terms: &[Term]) -> Key {
        Key { operation: opcode.into(), is_precise: false, terms: SmallVec::from_slice(terms) }
    }
}

pub(super) struct Builder {
    pub(super) routine: Routine,
    pub(super) version: Version,
    /// Whether floats follow fxc's rules of algebra.
    is_relaxed: bool,
    /// Given to each new instruction.
    pub(super) is_precise: bool,
    pub(super) span: Option<Span>,
    origin: Origin,
    /// By lane: the position of the one instruction that writes it. Merged values have none.
    definitions: Vec<Option<u32>>,
    registers: HashMap<Register, RegisterId>,
    /// The first result of each instruction, with the region that has it.
    known: HashMap<Key, (Lane, Region)>,
    /// The regions that are open, the innermost last.
    regions: Vec<Region>,
}

/// A region's depth, and a number that no other has.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Region {
    depth: u32,
    serial: u32,
}

impl Builder {
    /// `size` is about how many instructions there will be.
    pub(super) fn new(phase: Phase, description: &Description<'_>, size: usize) -> Builder {
        Builder {
            routine: Routine { phase, code: Vec::with_capacity(size), ..Routine::default() },
            version: description.version,
            is_relaxed: description.arithmetic != Arithmetic::Exact,
            is_precise: false,
            span: None,
            origin: Origin::default(),
            definitions: Vec::with_capacity(size),
            registers: HashMap::with_capacity(size.min(256) / 4),
            known: HashMap::with_capacity(size),
            regions: vec![Region::default()],
        }
    }

    pub(super) fn may_relax(&self) -> bool {
        self.is_relaxed && !self.is_precise
    }

    pub(super) fn enter_region(&mut self) {
        self.next_origin();
        self.regions.push(Region { depth: self.regions.len() as u32, serial: self.origin.0 });
    }

    pub(super) fn leave_region(&mut self) {
        self.regions.pop();
    }

    pub(super) fn region(&self) -> Region {
        self.regions.last().copied().unwrap_or_default()
    }

    pub(super) fn is_open(&self, region: Region) -> bool {
        self.regions.get(region.depth as usize) == Some(&region)
    }

    pub(super) fn register(&mut self, register: Register) -> RegisterId {
        let all = &mut self.routine.registers;
        *self.registers.entry(register).or_insert_with_key(|register| {
            all.push(register.clone());
            RegisterId(all.len() as u32 - 1)
        })
    }

    /// A lane that several copies write.
    pub(super) fn merged_lane(&mut self) -> Lane {
        self.definitions.push(None);
        self.routine.new_lane()
    }

    pub(super) fn definition(&self, term: Term) -> Option<&Inst> {
        let position = self.definitions[term.cell.lane()?.index()]?;
        self.routine.code.get(position as usize)
    }

    /// Begins another vector operation.
    pub(super) fn next_origin(&mut self) {
        self.origin.0 += 1;
    }

    pub(super) fn push(&mut self, inst: Inst) {
        self.routine.code.push(Inst { origin: self.origin, span: self.span, ..inst });
    }

    /// Appends an instruction with a new lane for each of its first `count` parts.
    pub(super) fn produce(&mut self, mut inst: Inst, slot: Slot, count: u8) -> Vector {
        let lanes = (0..count).map(|part| self.add_result(&mut inst, slot, part).into()).collect();
        self.push(inst);
        lanes
    }

    /// Gives one more result to the instruction that is appended next.
    pub(super) fn add_result(&mut self, inst: &mut Inst, slot: Slot, part: u8) -> Lane {
        self.definitions.push(Some(self.routine.code.len() as u32));
        let lane = self.routine.new_lane();
        inst.results.push(Written { cell: Cell::Temp(lane), slot, part });
        lane
    }

    /// The `count` results of an earlier instruction with this key.
    pub(super) fn recall(&self, key: &Key, count: u8) -> Option<Vector> {
        let &(first, _) = self.known.get(key).filter(|(_, region)| self.is_open(*region))?;
        Some((0..count.into()).map(|part| Lane(first.0 + part).into()).collect())
    }

    /// As [`produce`](Self::produce), unless an earlier instruction has the same key.
    pub(super) fn once(
        &mut self,
        key: Key,
        count: u8,
        make: impl FnOnce(&mut Self) -> Inst,
    ) -> Vector {
        self.recall(&key, count).unwrap_or_else(|| {
            let mut inst = make(self);
            (inst.controls.saturate, inst.is_precise) = (key.operation.saturate, key.is_precise);
            let (slot, first) = (key.operation.slot, Lane(self.routine.lane_count as u32));
            self.known.insert(key, (first, self.region()));
            self.produce(inst, slot, count)
        })
    }

    /// An instruction whose results each depend on all of its sources.
    pub(super) fn whole(&mut self, opcode: Opcode, sources: &[Vector], count: u8) -> Vector {
        let terms = sources.iter().flat_map(|source| source.iter().copied()).collect();
        let key = Key { operation: opcode.into(), is_precise: self.is_precise, terms };
        let sources: SmallVec<[Source; 3]> = sources.iter().copied().map(Source::Whole).collect();
        self.once(key, count, |_| Inst::new(opcode, &sources))
    }

    /// An operation lane by lane. Only operands that are floats keep their modifiers.
    pub(super) fn each<const N: usize>(
        &mut self,
        operation: impl Into<Operation>,
        mut sources: [Vector; N],
    ) -> Vector {
        let operation = operation.into();
        for (source, ty) in sources.iter_mut().zip(operation.opcode.sources()) {
            if matches!(ty, OperandType::Int | OperandType::Uint) {
                *source = self.plain(*source);
            }
        }
        self.each_as_given(operation, sources)
    }

    pub(super) fn each_as_given<const N: usize>(
        &mut self,
        operation: Operation,
        sources: [Vector; N],
    ) -> Vector {
        self.next_origin();
        let width = sources.iter().map(|source| source.len()).max().unwrap_or(0);
        (0..width).map(|lane| self.lane(operation, sources.map(|source| source.at(lane)))).collect()
    }

    fn lane<const N: usize>(&mut self, operation: Operation, mut terms: [Term; N]) -> Term {
        if let Some(folded) = fold(operation, &terms) {
            return folded;
        }
        // fxc puts a literal second.
        if commutes(operation.opcode) && terms[0].literal().is_some() {
            terms.swap(0, 1);
        }
        let mut sources = terms.map(|term| Source::Lanes(term.into()));
        // Shader Model 4 shifts all lanes by one count.
        if self.version < Version::SM5_0
            && matches!(operation.opcode, Opcode::IShl | Opcode::IShr | Opcode::UShr)
        {
            sources[N - 1] = Source::whole(terms[N - 1]);
        }
        let key =
            Key { operation, is_precise: self.is_precise, terms: SmallVec::from_slice(&terms) };
        self.once(key, 1, |_| Inst::new(operation.opcode, &sources))[0]
    }

    pub(super) fn unary(&mut self, opcode: Opcode, a: impl Into<Vector>) -> Vector {
        self.each(opcode, [a.into()])
    }

    pub(super) fn binary(
        &mut self,
        opcode: Opcode,
        a: impl Into<Vector>,
        b: impl Into<Vector>,
    ) -> Vector {
        self.each(opcode, [a.into(), b.into()])
    }

    /// The same bits without modifiers.
    pub(super) fn plain(&mut self, vector: Vector) -> Vector {
        if vector.iter().all(|term| term.is_plain()) {
            return vector;
        }
        self.next_origin();
        vector
            .map(|term| if term.is_plain() { term } else { self.lane(Opcode::Mov.into(), [term]) })
    }

    /// The same bits in a temporary, as an index must be.
    pub(super) fn temp(&mut self, term: Term) -> Lane {
        term.plain_lane().unwrap_or_else(|| {
            self.next_origin();
            let copy = |_: &mut Self| Inst::new(Opcode::Mov, &[Source::Lanes(term.into())]);
            let lane = self.once(Key::new(Opcode::Mov, &[term]), 1, copy)[0].cell.lane();
            lane.unwrap_or(Lane(0))
        })
    }

    pub(super) fn add(&mut self, a: impl Into<Vector>, b: impl Into<Vector>) -> Vector {
        let (a, b) = (a.into(), b.into());
        let is_zero = |it: Vector, other: Vector| it.abs().is_all(0.0) && it.len() <= other.len();
        match self.may_relax() {
            true if is_zero(b, a) => a,
            true if is_zero(a, b) => b,
            _ => self.binary(Opcode::Add, a, b),
        }
    }

    pub(super) fn mul(&mut self, a: impl Into<Vector>, b: impl Into<Vector>) -> Vector {
        let (a, b) = (a.into(), b.into());
        let known = |factor: Vector, other: Vector| match factor.len() <= other.len() {
            true if factor.is_all(1.0) => Some(other),
            true if factor.is_all(-1.0) => Some(-other),
            true if factor.abs().is_all(0.0) => Some(other.map(|_| Term::ZERO)),
            _ => None,
        };
        let known = self.may_relax().then(|| known(b, a).or(known(a, b))).flatten();
        known.unwrap_or_else(|| self.binary(Opcode::Mul, a, b))
    }

    /// `a * b + c`. It is fused later, if nothing else needs the product.
    pub(super) fn mad(
        &mut self,
        a: impl Into<Vector>,
        b: impl Into<Vector>,
        c: impl Into<Vector>,
    ) -> Vector {
        if self.is_precise {
            return self.each(Opcode::Mad, [a.into(), b.into(), c.into()]);
        }
        let product = self.mul(a, b);
        self.add(product, c)
    }

    pub(super) fn saturate(&mut self, a: Vector) -> Vector {
        self.each(Operation { saturate: true, ..Opcode::Mov.into() }, [a])
    }

    /// What to test, and how, to learn whether the `bool` is true.
    pub(super) fn test(&self, condition: Term) -> (Term, Test) {
        match self.definition(condition) {
            Some(it) if it.opcode == Opcode::INe && it.term(1) == Term::ZERO => {
                (it.term(0), Test::NonZero)
            }
            Some(it) if it.opcode == Opcode::IEq && it.term(1) == Term::ZERO => {
                (it.term(0), Test::Zero)
            }
            Some(it) if it.opcode == Opcode::Not => (it.term(0), Test::Zero),
            _ => (condition, Test::NonZero),
        }
    }

    /// `condition ? a : b`, where the condition is a `bool`.
    pub(super) fn choose(
        &mut self,
        condition: Vector,
        a: impl Into<Vector>,
        b: impl Into<Vector>,
    ) -> Vector {
        let (a, b, way) = (a.into(), b.into(), self.test(condition[0]).1);
        let is_uniform = condition.iter().all(|&term| self.test(term).1 == way);
        let tested = if is_uniform { condition.map(|term| self.test(term).0) } else { condition };
        let is_mask = *tested == *condition && a.iter().all(|term| term.is_plain());
        match way {
            _ if is_mask && b.is_all(0) && b.len() <= a.len().max(tested.len()) => {
                self.binary(Opcode::And, tested, a)
            }
            Test::Zero if is_uniform => self.each(Opcode::Movc, [tested, b, a]),
            _ => self.each(Opcode::Movc, [tested, a, b]),
        }
    }

    /// Between any two kinds of 32-bit number.
    pub(super) fn convert(&mut self, value: Vector, [from, to]: [Scalar; 2]) -> Vector {
        use Scalar::*;
        match (from, to) {
            _ if from == to => value,
            (Bool, Float) => self.choose(value, 1.0, 0),
            (Bool, _) => self.choose(value, 1, 0),
            (Float, Bool) => self.binary(Opcode::Ne, value, 0.0),
            (_, Bool) => self.binary(Opcode::INe, value, 0),
            (Float, Int) => self.unary(Opcode::FtoI, value),
            (Float, _) => self.unary(Opcode::FtoU, value),
            (Int, Float) => self.unary(Opcode::ItoF, value),
            (_, Float) => self.unary(Opcode::UtoF, value),
            _ => value,
        }
    }
}

/// The lanes that the optimiser could not see to be known, since their neighbours are not.
fn fold(operation: Operation, terms: &[Term]) -> Option<Term> {
    use Opcode::*;
    if let (Movc, Some(condition)) = (operation.opcode, terms[0].literal()) {
        return Some(terms[if condition == 0 { 2 } else { 1 }]);
    }
    let (a, b) = (terms[0].literal()?, terms[terms.len() - 1].literal()?);
    // Direct3D flushes denormals, and a NaN's bits are the device's own.
    let normal = |bits| Some(f32::from_bits(bits)).filter(|it| it.is_normal() || *it == 0.0);
    let float = |number: f32| normal(number.to_bits()).map(Term::from);
    match (operation.opcode, operation.slot) {
        (Mov, _) if operation.saturate => float(normal(a)?.clamp(0.0, 1.0).abs()),
        (Add, _) => float(normal(a)? + normal(b)?),
        (Mul, _) => float(normal(a)? * normal(b)?),
        (FtoI, _) => Some((f32::from_bits(a) as i32 as u32).into()),
        (FtoU, _) => Some((f32::from_bits(a) as u32).into()),
        (ItoF, _) => float(a as i32 as f32),
        (UtoF, _) => float(a as f32),
        (INeg, _) => Some(a.wrapping_neg().into()),
        (IEq | INe, _) => {
            Some(if (a == b) == (operation.opcode == IEq) { u32::MAX } else { 0 }.into())
        }
        (And, _) => Some((a & b).into()),
        (Or, _) => Some((a | b).into()),
        (Xor, _) => Some((a ^ b).into()),
        (IAdd, _) => Some(a.wrapping_add(b).into()),
        (IMul, Slot::Second) => Some(a.wrapping_mul(b).into()),
        (IShl, _) => Some(a.wrapping_shl(b).into()),
        (IShr, _) => Some(((a as i32).wrapping_shr(b) as u32).into()),
        (UShr, _) => Some(a.wrapping_shr(b).into()),
        _ => None,
    }
}
