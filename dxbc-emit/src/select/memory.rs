//! Loads and stores.

use super::builder::Key;
use super::place::{Address, Memory, Place, Step};
use super::{Selector, Terms, Words};
use crate::machine::{Cell, Inst, Register, RegisterId, Slot, Source, Term, Vector};
use crate::{Error, Result};
use dxbc_ir::{Builtin, Op, Scalar, Swizzle, Value};
use dxbc_parse::{Mask, Opcode, RegisterKind, ResourceLayout, Selection, Version};
use smallvec::SmallVec;

/// A word of raw or structured memory.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Word {
    pub(super) register: RegisterId,
    structure: Option<Term>,
    /// The bytes that are known only at run time.
    base: Term,
    offset: u32,
}

/// A store of fewer than four words.
#[derive(Clone, Copy)]
pub(super) struct OpenStore {
    position: usize,
    /// The word that would follow them.
    next: Word,
}

impl Selector<'_> {
    /// Says that writable memory may have changed.
    pub(super) fn forget_memory(&mut self) {
        self.places.epoch += 1;
    }

    pub(super) fn load(&mut self, place: Value) -> Result<Words> {
        let (module, ty) = (self.module, self.module[place].ty);
        let address = match self.place(place)? {
            Place::Words(words) => return self.input(place, words),
            Place::Memory(address) => address,
            Place::Counter(_) => return Err(Error::unsupported("reading a counter")),
        };
        self.make_room(self.size(ty))?;
        let (mut offsets, mut bools) = (Vec::new(), Vec::new());
        self.visit_words(ty, address.field, &mut |offset, scalar| {
            bools.extend((scalar == Scalar::Bool).then_some(offsets.len()));
            offsets.push(offset);
        });
        let mut terms = self.read(&address, &offsets);
        // A buffer's `bool` may be any number.
        if module.root_global(place).is_some_and(|global| module[global].resource().is_some()) {
            for words in bools.chunks(4) {
                let truths = self.b.binary(
                    Opcode::INe,
                    words.iter().map(|&word| terms[word]).collect::<Vector>(),
                    0,
                );
                for (&word, &truth) in words.iter().zip(truths.iter()) {
                    let stored = std::mem::replace(&mut terms[word], truth);
                    if matches!(address.memory, Memory::Structured(..)) {
                        self.places.stored_bools.insert(truth, stored);
                    }
                }
            }
        }
        Ok(self.keep(&terms))
    }

    fn input(&mut self, place: Value, words: Words) -> Result<Words> {
        let varying =
            self.module.root_global(place).and_then(|global| self.module[global].varying());
        if varying.is_some_and(|it| it.builtin == Some(Builtin::InnerCoverage)) {
            let is_covered = self.b.binary(Opcode::INe, self.terms[words.start as usize], 0);
            return Ok(self.keep(&is_covered));
        }
        let is_written_here =
            varying.is_some_and(|it| self.register_kind(it) == RegisterKind::Output);
        if is_written_here { Err(Error::unsupported("reading an output")) } else { Ok(words) }
    }

    fn read(&mut self, address: &Address, offsets: &[u32]) -> Terms {
        if let Some((step, rest)) = without_lane_step(address) {
            let shifted = |index: u32| {
                offsets.iter().map(|offset| offset + index * step.stride).collect::<Vec<_>>()
            };
            let parts: Vec<Terms> =
                (0..step.count).map(|index| self.read(&rest, &shifted(index))).collect();
            return self.choose_among(&parts, step.index);
        }
        match address.memory {
            Memory::Registers => {
                let first = self.indexed(address);
                self.read_registers(&first, offsets)
            }
            Memory::Texels => {
                offsets.iter().map(|&offset| self.read_texel(address, offset)).collect()
            }
            Memory::Raw | Memory::Structured(..) => {
                // In the order of their offsets, words fall into the fewest reads.
                let mut order: Vec<usize> = (0..offsets.len()).collect();
                order.sort_by_key(|&word| offsets[word]);
                let mut terms = Terms::from_elem(Term::ZERO, offsets.len());
                order
                    .into_iter()
                    .for_each(|word| terms[word] = self.read_word(address, offsets[word]));
                terms
            }
        }
    }

    /// The register at offset 0, with the steps of `address` as its last index.
    fn indexed(&mut self, address: &Address) -> Register {
        let (mut register, last) = (address.register.clone(), address.register.indices.len() - 1);
        address
            .steps
            .iter()
            .for_each(|step| self.advance(&mut register, last, step.index, step.stride / 16));
        register
    }

    fn cell(&mut self, first: &Register, offset: u32) -> Cell {
        let mut register = first.clone();
        register.indices.iter_mut().rev().take(1).for_each(|row| row.base += offset / 16);
        Cell::Fixed(self.b.register(register), (offset % 16 / 4) as u8)
    }

    /// Only `mov` reads an indexable temporary, which may then change.
    pub(super) fn read_registers(&mut self, first: &Register, offsets: &[u32]) -> Terms {
        self.b.next_origin();
        let read = |&offset: &u32| match Term::of(self.cell(first, offset)) {
            term if first.kind == RegisterKind::IndexableTemp => self.b.produce(
                Inst::new(Opcode::Mov, &[Source::Lanes(term.into())]),
                Slot::First,
                1,
            )[0],
            term => term,
        };
        offsets.iter().map(read).collect()
    }

    /// The sum of the steps, in units of `unit` bytes.
    fn distance(&mut self, steps: &[Step], unit: u32) -> Term {
        steps.iter().fold(Term::ZERO, |sum, step| {
            let scaled = self.b.times(step.index, step.stride / unit);
            let sum = self.b.sum(scaled, sum);
            self.b.plain(sum)[0]
        })
    }

    fn read_texel(&mut self, address: &Address, offset: u32) -> Term {
        let (register, row) =
            (self.b.register(address.register.clone()), self.distance(&address.steps, 16));
        let row = self.b.sum(row, offset / 16);
        let key = Key::new(Opcode::Ld, &[Term::of(Cell::Fixed(register, 0)), row[0]]);
        let read = self.reading(Opcode::Ld, &[Source::whole(row.padded())], register);
        self.b.once(key, 4, |_| read)[offset as usize % 16 / 4]
    }

    pub(super) fn word_at(&mut self, address: &Address, offset: u32) -> Word {
        let (structure, offset) = match address.memory {
            Memory::Structured(_, Some(structure)) => {
                (Some(self.b.plain(structure.into())[0]), offset)
            }
            Memory::Structured(stride, None) => (Some((offset / stride).into()), offset % stride),
            _ => (None, offset),
        };
        Word {
            register: self.b.register(address.register.clone()),
            structure,
            base: self.distance(&address.steps, 1),
            offset,
        }
    }

    /// The operands that say where a word is.
    pub(super) fn location(&mut self, word: Word) -> SmallVec<[Source; 3]> {
        let bytes = self.b.sum(word.base, word.offset);
        word.structure.map(Source::whole).into_iter().chain([Source::whole(bytes)]).collect()
    }

    /// Each read gives four words, of which those that stay unused are dropped later.
    fn read_word(&mut self, address: &Address, offset: u32) -> Term {
        let word = self.word_at(address, offset);
        let opcode = if word.structure.is_some() { Opcode::LdStructured } else { Opcode::LdRaw };
        let epoch = self.places.epoch;
        let key = |start: u32| {
            let buffer = Term::of(Cell::Fixed(word.register, 0));
            Key::new(
                opcode,
                &[
                    buffer,
                    word.structure.unwrap_or(Term::ZERO),
                    word.base,
                    start.into(),
                    epoch.into(),
                ],
            )
        };
        let earlier = (0..4).find_map(|part| {
            Some(self.b.recall(&key(word.offset.checked_sub(4 * part)?), 4)?[part as usize])
        });
        earlier.unwrap_or_else(|| {
            let location = self.location(word);
            let read = self.reading(opcode, &location, word.register);
            self.b.once(key(word.offset), 4, |_| read)[0]
        })
    }

    /// A place may span two tiles, so this is the status of its last word unless the first is unmapped.
    pub(super) fn read_status(&mut self, place: Value) -> Result<Vector> {
        let Place::Memory(address) = self.place(place)? else {
            return Err(Error::unsupported("the status of this memory"));
        };
        let last = 4 * self.size(self.module[place].ty).saturating_sub(1);
        let first = self.word_status(&address, 0);
        if last == 0 {
            return Ok(first);
        }
        let is_mapped = self.b.whole(Opcode::CheckAccessFullyMapped, &[first], 1);
        let last = self.word_status(&address, last);
        Ok(self.b.choose(is_mapped, last, first))
    }

    fn word_status(&mut self, address: &Address, offset: u32) -> Vector {
        use Opcode::*;
        let word = self.word_at(address, address.field.offset.wrapping_add(offset));
        let opcode = if word.structure.is_some() { LdStructuredFeedback } else { LdRawFeedback };
        let location = self.location(word);
        let mut read = self.reading(opcode, &location, word.register);
        self.b.add_result(&mut read, Slot::First, 0);
        self.b.produce(read, Slot::Second, 1)
    }

    /// An instruction that reads `resource`, which comes after `sources`.
    pub(super) fn reading(&self, opcode: Opcode, sources: &[Source], resource: RegisterId) -> Inst {
        let mut inst = Inst::new(opcode, sources);
        inst.sources.push(Source::Picked(resource));
        inst
    }

    pub(super) fn store(
        &mut self,
        place: Value,
        lanes: Option<Swizzle>,
        value: Value,
    ) -> Result<()> {
        let (ty, terms) = (self.module[place].ty, self.terms_of(value)?);
        let size = self.size(ty.with_width(1));
        let chosen: Vec<usize> = match lanes {
            Some(lanes) => lanes
                .lanes()
                .flat_map(|lane| lane * size..(lane + 1) * size)
                .map(|it| it as usize)
                .collect(),
            None => (0..terms.len()).collect(),
        };
        match self.place(place)? {
            Place::Words(words) => {
                for (word, &term) in chosen.into_iter().zip(&terms) {
                    self.write_output(self.terms[words.start as usize + word].cell, term)?;
                }
            }
            Place::Memory(address) => {
                let mut all = Vec::new();
                self.visit_words(ty, address.field, &mut |offset, _| all.push(offset));
                self.write(
                    &address,
                    &chosen.into_iter().map(|word| all[word]).collect::<Vec<_>>(),
                    &terms,
                );
            }
            Place::Counter(_) => return Err(Error::unsupported("setting a counter")),
        }
        Ok(())
    }

    /// A word that the signature has no room for is a literal, and is dropped.
    fn write_output(&mut self, cell: Cell, term: Term) -> Result<()> {
        match cell {
            Cell::Literal(_) => {}
            Cell::Temp(_) => return Err(Error::unsupported("writing an output at an index")),
            Cell::Fixed(..) => self.b.push(Inst::copy(cell, term)),
        }
        Ok(())
    }

    fn write(&mut self, address: &Address, offsets: &[u32], terms: &[Term]) {
        if let Some((step, rest)) = without_lane_step(address) {
            for index in 0..step.count {
                let shifted: Vec<u32> =
                    offsets.iter().map(|offset| offset + index * step.stride).collect();
                let (old, is_it) =
                    (self.read(&rest, &shifted), self.b.binary(Opcode::IEq, step.index, index));
                let new: Terms = terms
                    .iter()
                    .zip(old)
                    .map(|(&term, old)| self.b.choose(is_it, term, old)[0])
                    .collect();
                self.write(&rest, &shifted, &new);
            }
        } else if address.memory == Memory::Registers {
            let first = self.indexed(address);
            self.b.next_origin();
            for (&offset, &term) in offsets.iter().zip(terms) {
                let cell = self.cell(&first, offset);
                self.b.push(Inst::copy(cell, term));
            }
        } else {
            let plain: Terms = terms
                .chunks(4)
                .flat_map(|words| self.b.plain(Vector::of(words)).to_vec())
                .collect();
            let mut words: Vec<(u32, Term)> = offsets.iter().copied().zip(plain).collect();
            if address.register.kind == RegisterKind::Uav {
                for (_, term) in &mut words {
                    *term = self.places.stored_bools.get(term).copied().unwrap_or(*term);
                }
            }
            words.sort_by_key(|&(offset, _)| offset);
            words.into_iter().for_each(|(offset, term)| self.write_word(address, offset, term));
        }
    }

    /// Joins the last store if this is its next word, and only arithmetic stands between them.
    fn write_word(&mut self, address: &Address, offset: u32, term: Term) {
        let word = self.word_at(address, offset);
        let code = &mut self.b.routine.code;
        let is_free = |open: &OpenStore| code[open.position + 1..].iter().all(Inst::is_by_lane);
        let mut store =
            match self.places.open_store.take().filter(|open| open.next == word && is_free(open)) {
                Some(OpenStore { position, .. }) => {
                    std::mem::replace(&mut code[position], Inst::new(Opcode::Nop, &[]))
                }
                None => {
                    let opcode = if word.structure.is_some() {
                        Opcode::StoreStructured
                    } else {
                        Opcode::StoreRaw
                    };
                    let mut store =
                        Inst::new(opcode, &[Source::Object(word.register, Selection::None)]);
                    store.sources.extend(
                        self.location(word).into_iter().chain([Source::Whole(Vector::of(&[]))]),
                    );
                    store
                }
            };
        let last = store.sources.len() - 1;
        let values: Vector = store.sources[last].terms().iter().copied().chain([term]).collect();
        store.sources[0] = Source::Object(
            word.register,
            Selection::Mask(Mask::from_bits((1 << values.len()) - 1)),
        );
        store.sources[last] = Source::Whole(values);
        let (position, next) =
            (self.b.routine.code.len(), Word { offset: word.offset.wrapping_add(4), ..word });
        self.places.open_store = (values.len() < 4).then_some(OpenStore { position, next });
        self.b.push(store);
        self.forget_memory();
    }

    pub(super) fn array_length(&mut self, buffer: Value) -> Result<Vector> {
        let size =
            self.handle(buffer).map(|register| self.query(Opcode::BufInfo, None, register))?[0];
        let own = self.module.root_global(buffer).and_then(|global| self.module[global].buffer());
        Ok(match self.layout_of(buffer) {
            Some(ResourceLayout::Raw) => self.b.binary(Opcode::UShr, size, 2),
            _ => self.b.times(size, own.map_or(1, |it| it.structure_words.max(1))),
        })
    }

    /// `emit` or `cut`.
    pub(super) fn stream(&mut self, op: Op, stream: u8) -> Result<()> {
        let is_emit = matches!(op, Op::Emit(_));
        let inst = if self.b.version >= Version::SM5_0 || stream > 0 {
            let stream = self.b.register(Register::new(RegisterKind::Stream, &[stream.into()]));
            Inst::new(
                if is_emit { Opcode::EmitStream } else { Opcode::CutStream },
                &[Source::Object(stream, Selection::None)],
            )
        } else {
            Inst::new(if is_emit { Opcode::Emit } else { Opcode::Cut }, &[])
        };
        self.b.push(inst);
        Ok(())
    }
}

/// A step within registers, which no index can take, and the address without it.
fn without_lane_step(address: &Address) -> Option<(Step, Address)> {
    let has_registers = matches!(address.memory, Memory::Registers | Memory::Texels);
    let position = address.steps.iter().position(|step| has_registers && step.stride % 16 != 0)?;
    let mut rest = address.clone();
    Some((rest.steps.remove(position), rest))
}
