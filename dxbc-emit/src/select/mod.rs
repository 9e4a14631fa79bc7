//! Chooses instructions for a module whose calls have been inlined.
//!
//! Each value becomes a list of [`Term`]s, one for each of its words. So taking values apart, putting
//! them together, negating them and reading inputs or constants costs no instruction.

mod builder;
mod doubles;
mod flow;
mod geometry;
mod image;
mod index;
mod integer;
mod math;
mod memory;
mod model4;
mod place;
mod sync;
mod transcendental;
mod varyings;

use crate::describe::{Description, View};
use crate::error::within;
use crate::machine::{Phase, Routine, Shared, Term, Vector};
use crate::{Error, Result, limits};
use builder::Builder;
use dxbc_ir::{Flags, GlobalId, Module, Op, Scalar, Type, TypeKind, Value};
use foldhash::HashMap;
use smallvec::SmallVec;

/// The terms of one value, as a run of [`Selector::terms`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
struct Words {
    start: u32,
    count: u32,
}

type Terms = SmallVec<[Term; 16]>;

impl Words {
    fn part(self, start: u32, count: u32) -> Words {
        Words { start: self.start + start, count }
    }

    fn range(self) -> std::ops::Range<usize> {
        self.start as usize..(self.start + self.count) as usize
    }
}

struct Selector<'a> {
    module: &'a Module,
    description: &'a Description<'a>,
    shared: &'a mut Shared,
    b: Builder,
    views: HashMap<GlobalId, &'a View>,
    terms: Vec<Term>,
    /// By value. A step that is written twice overwrites its own.
    values: Vec<Option<Words>>,
    /// By type: where each member of a struct starts, and last its size in words.
    starts: Vec<SmallVec<[u32; 1]>>,
    edges: flow::Edges,
    places: place::Places,
    tables: index::Tables,
}

pub(crate) fn select(
    module: &Module,
    phase: Phase,
    description: &Description<'_>,
    shared: &mut Shared,
) -> Result<Routine> {
    let entry = module.entry.ok_or(Error::unsupported("a module without an entry point"))?;
    let size = module.body(entry).count();
    let mut selector = Selector {
        module,
        description,
        shared,
        b: Builder::new(phase, description, 2 * size),
        views: description.views.iter().map(|view| (view.global, view)).collect(),
        terms: Vec::with_capacity(3 * size),
        values: vec![None; module.value_count()],
        starts: word_starts(module),
        edges: flow::Edges::of(module, entry)?,
        places: place::Places::new(module),
        tables: index::Tables::default(),
    };
    selector.function(entry)?;
    Ok(selector.b.routine)
}

fn word_starts(module: &Module) -> Vec<SmallVec<[u32; 1]>> {
    let mut starts = vec![SmallVec::new(); module.types.count()];
    for ty in module.types.aggregates() {
        let size = |ty| size_in(&starts, module, ty);
        starts[ty.index()] = match module.types.kind(ty) {
            TypeKind::Array(element, length) => {
                [size(element).saturating_mul(length.unwrap_or(1))].into()
            }
            TypeKind::Struct(_, members) => {
                let ends = members.iter().scan(0u32, |end, member| {
                    *end = end.saturating_add(size(member.ty));
                    Some(*end)
                });
                [0].into_iter().chain(ends).collect()
            }
            _ => SmallVec::new(),
        };
    }
    starts
}

fn size_in(starts: &[SmallVec<[u32; 1]>], module: &Module, ty: Type) -> u32 {
    let plain = || module.types.scalar_count(ty) as u32 * ty.scalar().map_or(1, |it| it.size() / 4);
    starts[ty.index()].last().copied().unwrap_or_else(plain)
}

impl Selector<'_> {
    /// How many words a value of this type has.
    fn size(&self, ty: Type) -> u32 {
        size_in(&self.starts, self.module, ty)
    }

    /// The lane, row, element or member `index` of a value of type `ty`.
    fn part(&self, whole: Words, ty: Type, index: u32) -> Words {
        let size = self.module.types.part(ty, index).map_or(whole.count, |part| self.size(part));
        match self.module.types.kind(ty) {
            TypeKind::Struct(..) => whole.part(self.starts[ty.index()][index as usize], size),
            _ => whole.part(index * size, size),
        }
    }

    fn make_room(&self, count: u32) -> Result<()> {
        within(
            self.terms.len() + count as usize,
            limits::WORDS,
            "the number of words in all values",
        )
    }

    fn keep(&mut self, terms: &[Term]) -> Words {
        let start = self.terms.len() as u32;
        self.terms.extend_from_slice(terms);
        Words { start, count: terms.len() as u32 }
    }

    fn zeros(&mut self, count: u32) -> Result<Words> {
        self.make_room(count)?;
        let start = self.terms.len();
        self.terms.resize(start + count as usize, Term::ZERO);
        Ok(Words { start: start as u32, count })
    }

    /// The words of a value that has been selected, or of a constant.
    fn words(&mut self, value: Value) -> Result<Words> {
        if let Some(words) = self.values[value.index()] {
            return Ok(words);
        }
        let (inst, bits) = (self.module[value], self.module.literal(value).unwrap_or(0));
        let words = match inst.op {
            Op::Literal(_) if inst.ty == Type::BOOL => {
                self.keep(&[(bits as u32).wrapping_neg().into()])
            }
            Op::Literal(_) => self.keep(
                &[bits, bits >> 32].map(|it| Term::from(it as u32))[..self.size(inst.ty) as usize],
            ),
            Op::Zero => self.zeros(self.size(inst.ty))?,
            Op::Composite => self.join(value)?,
            // It is asked for where it is used, since that may be in any branch.
            Op::Specialized(id) if self.module.is_sample_count(id) => {
                let samples = self.rasterizer_samples();
                return Ok(self.keep(&samples));
            }
            _ => return Err(Error::unsupported("a specialisation constant")),
        };
        Ok(*self.values[value.index()].insert(words))
    }

    fn terms_of(&mut self, value: Value) -> Result<Terms> {
        self.words(value).map(|words| Terms::from_slice(&self.terms[words.range()]))
    }

    /// A scalar or vector of anything but doubles.
    fn vector(&mut self, value: Value) -> Result<Vector> {
        self.words(value).map(|words| Vector::of(&self.terms[words.range()]))
    }

    /// The words of a value's operands, one after another.
    fn join(&mut self, value: Value) -> Result<Words> {
        let parts = self.module.operands(value).iter().map(|&part| self.words(part));
        let parts: SmallVec<[Words; 4]> = parts.collect::<Result<_>>()?;
        let (start, count) = (self.terms.len() as u32, self.size(self.module[value].ty));
        self.make_room(count)?;
        parts.iter().for_each(|part| self.terms.extend_from_within(part.range()));
        Ok(Words { start, count })
    }

    /// Selects any instruction but those of control flow.
    fn instruction(&mut self, value: Value) -> Result<()> {
        let (inst, operands) = (self.module[value], self.module.operands(value));
        self.b.is_precise = inst.flags.contains(Flags::PRECISE);
        let words = match inst.op {
            // Places are worked out where they are used.
            Op::Global(_) | Op::Access | Op::Carried | Op::Result => return Ok(()),
            Op::Let(_) | Op::Bitcast => self.words(operands[0])?,
            Op::Construct => self.join(value)?,
            Op::Extract(index) => {
                let whole = self.words(operands[0])?;
                self.part(whole, self.module[operands[0]].ty, index)
            }
            Op::Index => {
                let (whole, index) = (self.words(operands[0])?, self.vector(operands[1])?);
                self.index(whole, self.module[operands[0]].ty, index[0])?
            }
            Op::Load => self.load(operands[0])?,
            _ => self.computed(value).map(|terms| self.keep(&terms))?,
        };
        self.values[value.index()] = Some(words);
        self.make_room(0)
    }

    fn computed(&mut self, value: Value) -> Result<Terms> {
        let (inst, operands) = (self.module[value], self.module.operands(value));
        let vector = match inst.op {
            Op::Swizzle(swizzle) => {
                let (all, size) = (self.words(operands[0])?, self.size(inst.ty.with_width(1)));
                let mut terms = Terms::new();
                for lane in swizzle.lanes() {
                    self.terms[all.part(lane * size, size).range()]
                        .iter()
                        .for_each(|&it| terms.push(it));
                }
                return Ok(terms);
            }
            Op::Math(_) | Op::Convert if self.has_doubles(value) => return self.double(value),
            Op::Math(math) => return self.math(math, value),
            Op::Image(image) => return self.image(image, value),
            Op::Convert => {
                let kinds = [operands[0], value].map(|it| self.scalar(it));
                self.vector(operands[0]).map(|from| self.b.convert(from, kinds))?
            }
            Op::Atomic(atomic) => self.atomic(atomic, operands)?,
            Op::ArrayLength => self.array_length(operands[0])?,
            Op::ReadStatus => self.read_status(operands[0])?,
            Op::SamplePosition => self.sample_position(operands[0], operands[1])?,
            Op::IsResident => self.is_resident(operands[0])?,
            Op::Interpolate(at) => self.interpolate(at, operands)?,
            _ => return self.effect(value).map(|()| Terms::new()),
        };
        Ok(Terms::from_slice(&vector))
    }

    fn effect(&mut self, value: Value) -> Result<()> {
        let operands = self.module.operands(value);
        match self.module[value].op {
            Op::Variable(_) => self.variable(value)?,
            Op::Store => self.store(operands[0], None, operands[1])?,
            Op::StoreLanes(lanes) => self.store(operands[0], Some(lanes), operands[1])?,
            Op::Barrier(barrier) => self.barrier(barrier),
            Op::Discard => self.discard(),
            op @ (Op::Emit(stream) | Op::Cut(stream)) => self.stream(op, stream)?,
            Op::Call(_) => {
                let (what, limit) =
                    ("the size of the shader with its calls inlined", dxbc_ir::limits::GROWTH / 2);
                return Err(Error::Limit { what, limit: limit as u32, span: None });
            }
            _ => return Err(Error::unsupported("a wave operation")),
        }
        Ok(())
    }

    /// The kind of number in a scalar, vector or matrix.
    fn scalar(&self, value: Value) -> Scalar {
        self.module[value].ty.scalar().unwrap_or(Scalar::Float)
    }

    fn has_doubles(&self, value: Value) -> bool {
        let mut all = self.module.operands(value).iter().chain([&value]);
        all.any(|&it| self.scalar(it) == Scalar::Double)
    }
}
