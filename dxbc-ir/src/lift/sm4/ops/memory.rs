//! Raw and structured buffers, group-shared memory, atomics and barriers.

use crate::lift::error::{ensure, invalid};
use crate::lift::lane::{ZERO, lanes_of, scatter};
use crate::lift::sm4::declare::{Shape, View};
use crate::lift::sm4::operand::selected;
use crate::lift::sm4::{Lifting, Result};
use crate::{
    Atomic, Barrier, Dimension, ImageAction, ImageOperands, Math, Op, RegisterClass, Scalar, Stage,
    Type, Value,
};
use arrayvec::ArrayVec;
use dxbc_parse::{Instruction, Mask, Opcode, Operand, Operands, RegisterKind, SyncFlags};

/// Memory that is addressed in bytes and accessed in words.
#[derive(Clone, Copy)]
struct Words {
    /// The place of an array of `uint`s, or the handle of a texel buffer of them.
    base: Value,
    stride: Option<u32>,
    /// Group-shared memory, whose bad indices have no defined result.
    is_shared: bool,
}

/// Where one word is.
enum Word {
    Place(Value),
    Texel(ImageOperands),
}

impl<'a> Lifting<'a, '_> {
    fn words(&mut self, operand: &Operand<'a>, instruction: &Instruction<'a>) -> Result<Words> {
        if operand.kind() == RegisterKind::SharedMemory {
            let shared = self.state.declared.shared.get(&operand.register());
            let &(global, stride) =
                shared.ok_or_else(|| invalid("group-shared memory is used but not declared"))?;
            return Ok(Words { base: self.b.global(global), stride, is_shared: true });
        }
        let chosen = self.choose(operand, Some(instruction))?;
        let Shape::Words(stride) = chosen.view.shape else {
            return Err(invalid("the resource is neither raw nor structured"));
        };
        Ok(Words { base: self.reach(chosen.view.global, &chosen), stride, is_shared: false })
    }

    fn writable_words(
        &mut self,
        operand: &Operand<'a>,
        instruction: &Instruction<'a>,
    ) -> Result<Words> {
        ensure(
            matches!(operand.kind(), RegisterKind::Uav | RegisterKind::SharedMemory),
            "this kind of resource cannot be written",
        )?;
        self.words(operand, instruction)
    }

    /// The structure's index, if the opcode has one, and the offset in bytes.
    fn address(
        &mut self,
        opcode: Opcode,
        operands: &mut Operands<'a>,
    ) -> Result<(Option<Value>, Value)> {
        let is_structured = matches!(
            opcode,
            Opcode::LdStructured | Opcode::LdStructuredFeedback | Opcode::StoreStructured
        );
        let index =
            is_structured.then(|| self.next_vector(operands, 1, Scalar::Uint)).transpose()?;
        Ok((index, self.next_vector(operands, 1, Scalar::Uint)?))
    }

    /// The number of the addressed word, as a run-time part and a constant to add to it.
    fn first_word(
        &mut self,
        words: Words,
        (index, bytes): (Option<Value>, Value),
    ) -> Result<(Value, u32)> {
        ensure(
            words.stride.is_some() == index.is_some(),
            "a raw buffer is accessed as structured, or the reverse",
        )?;
        let start = match index.zip(words.stride) {
            Some((index, stride)) => {
                let index = self.guarded_structure(words, index, stride);
                self.b.math_with(Math::Mul, index, stride / 4)
            }
            None => self.b.uint(0),
        };
        if let Some(bytes) = self.b.literal(bytes) {
            return Ok((start, bytes as u32 / 4));
        }
        let within = self.b.math_with(Math::Shr, bytes, 2);
        Ok((self.b.math(Math::Add, &[start, within]), 0))
    }

    /// A group-shared structure is clamped as a whole, so that its words need no guards of their own
    /// and a driver can read them at once.
    fn guarded_structure(&mut self, words: Words, index: Value, stride: u32) -> Value {
        if !self.options.guard_structure_indices {
            return index;
        }
        if !words.is_shared {
            return self.b.without_wrapping(index, stride);
        }
        let length = self.b.types.part_count(self.b.ty(words.base));
        let last = (length / (stride / 4).max(1)).saturating_sub(1);
        if stride <= 4 || self.b.upper_bound(index) <= last {
            return index;
        }
        self.b.math_with(Math::Min, index, last)
    }

    fn word(&mut self, words: Words, (start, constant): (Value, u32), after: u8) -> Word {
        let index = self.b.math_with(Math::Add, start, constant + u32::from(after));
        if self.b.ty(words.base) != Type::HANDLE {
            return Word::Place(self.b.access(words.base, index));
        }
        Word::Texel(ImageOperands {
            coordinate: Some(self.b.bitcast(index, Scalar::Int)),
            ..ImageOperands::new(words.base)
        })
    }

    #[inline(never)]
    pub(super) fn load_words(&mut self, instruction: &Instruction<'a>) -> Result {
        let (results, mut operands) = self.results(instruction)?;
        let (address, resource) =
            (self.address(instruction.opcode(), &mut operands)?, operands.read()?);
        let words = self.words(&resource, instruction)?;
        let first = self.first_word(words, address)?;
        let needed = Some(selected(&resource, results.value.mask()))
            .filter(|needed| !needed.is_empty())
            .unwrap_or(Mask::X);
        let (mut loaded, mut status) = (ArrayVec::<Value, 4>::new(), None);
        for lane in needed.lanes() {
            let value = match self.word(words, first, lane) {
                Word::Place(place) => self.b.load(place),
                Word::Texel(texel) if results.status.is_none() => {
                    self.b.image(ImageAction::Fetch, &texel)
                }
                Word::Texel(texel) => {
                    let (value, own) = self.b.image_with_feedback(ImageAction::Fetch, &texel);
                    status = Some(status.map_or(own, |earlier| self.worse_status(earlier, own)));
                    value
                }
            };
            loaded.push(value);
        }
        // As one vector, the words take one cast to their reader's type, however often they are read.
        let whole = self.b.construct(Type::vector(Scalar::Uint, loaded.len() as u32), &loaded);
        let mut lanes = ZERO;
        scatter(&lanes_of(&self.b, whole), needed, &mut lanes);
        if let Some(destination) = results.status {
            self.write(
                &destination,
                status.ok_or_else(|| invalid("this kind of memory gives no feedback"))?,
            )?;
        }
        self.finish_read(instruction, &results.value, &resource, lanes)
    }

    fn worse_status(&mut self, first: Value, second: Value) -> Value {
        let is_first_mapped = self.b.emit(Op::IsResident, Type::BOOL, &[first]);
        self.b.select(is_first_mapped, second, first)
    }

    pub(super) fn store_words(&mut self, instruction: &Instruction<'a>) -> Result {
        let mut operands = instruction.operands();
        let resource = operands.read()?;
        let (words, address) = (
            self.writable_words(&resource, instruction)?,
            self.address(instruction.opcode(), &mut operands)?,
        );
        let (first, source) =
            (self.first_word(words, address)?, self.source(&operands.read()?, resource.mask())?);
        if source.lanes.width() == 0 {
            return Ok(());
        }
        let values = self.typed(&source, Scalar::Uint);
        for (from, lane) in (0..).zip(resource.mask().lanes()) {
            let value = self.b.extract(values, from);
            match self.word(words, first, lane) {
                Word::Place(place) => self.b.store(place, value),
                Word::Texel(texel) => {
                    let texel = ImageOperands { texel: Some(self.b.splat(value, 4)), ..texel };
                    self.b.image(ImageAction::Store, &texel);
                }
            }
        }
        Ok(())
    }

    pub(super) fn buffer_info(&mut self, instruction: &Instruction<'a>) -> Result {
        let (destination, mut operands) = self.destination(instruction)?;
        let chosen = self.choose(&operands.read()?, Some(instruction))?;
        let is_buffer = matches!(chosen.view.shape, Shape::Words(_))
            || matches!(chosen.view.shape, Shape::Image(image) if image.dimension == Dimension::Buffer);
        ensure(is_buffer, "the resource is not a buffer")?;
        let buffer = self.reach(chosen.view.global, &chosen);
        let length = match self.b.ty(buffer) {
            Type::HANDLE => self.b.image(ImageAction::Size, &ImageOperands::new(buffer)),
            _ => self.b.emit(Op::ArrayLength, Type::UINT, &[buffer]),
        };
        let answer = match chosen.view.shape {
            Shape::Words(None) => self.b.math_with(Math::Mul, length, 4),
            Shape::Words(Some(stride)) => self.b.math_with(Math::Div, length, stride / 4),
            _ => length,
        };
        self.write(&destination, answer)
    }

    pub(super) fn count(&mut self, instruction: &Instruction<'a>) -> Result {
        let (destination, mut operands) = self.destination(instruction)?;
        let resource = operands.read()?;
        ensure(resource.kind() == RegisterKind::Uav, "only a UAV has a counter")?;
        let chosen = self.choose(&resource, Some(instruction))?;
        let counter = chosen.view.counter.or_else(|| self.b.declare_counter(chosen.view.global));
        let counter = counter.ok_or_else(|| invalid("only a UAV has a counter"))?;
        let view = View { counter: Some(counter), ..chosen.view };
        self.state.declared.views.insert((RegisterClass::Unordered, resource.register()), view);
        let place = self.reach(counter, &chosen);
        let is_alloc = instruction.opcode() == Opcode::ImmAtomicAlloc;
        let count = if is_alloc {
            self.b.increment_counter(place)
        } else {
            self.b.decrement_counter(place)
        };
        self.write(&destination, count)
    }

    pub(super) fn atomic(&mut self, instruction: &Instruction<'a>) -> Result {
        let (atomic, mut operands) = (atomic_of(instruction.opcode()), instruction.operands());
        let destination =
            (instruction.opcode().destinations().len() > 1).then(|| operands.read()).transpose()?;
        let place = self.atomic_place(&operands.read()?, operands.read()?, instruction)?;
        let scalar =
            self.b.ty(place).scalar().filter(|it| it.is_integer() || atomic == Atomic::Exchange);
        let scalar = scalar.ok_or_else(|| invalid("floats can only be exchanged atomically"))?;
        let expected = (atomic == Atomic::CompareExchange)
            .then(|| self.scalar_source(operands.read()?, scalar))
            .transpose()?;
        let value = self.scalar_source(operands.read()?, scalar)?;
        let old = self.b.atomic(atomic, place, value, expected);
        destination.map_or(Ok(()), |destination| self.write(&destination, old))
    }

    fn atomic_place(
        &mut self,
        resource: &Operand<'a>,
        address: Operand<'a>,
        instruction: &Instruction<'a>,
    ) -> Result<Value> {
        let view = self.state.declared.views.get(&(RegisterClass::Unordered, resource.register()));
        let word = if resource.kind() == RegisterKind::Uav
            && view.is_some_and(|view| matches!(view.shape, Shape::Image(_)))
        {
            let (handle, image) = self.typed_view(resource, instruction)?;
            Word::Texel(self.uav_texel(handle, image, address)?)
        } else {
            let words = self.writable_words(resource, instruction)?;
            let mut lane = |lane: u32| {
                self.source(&address, Mask::from_bits(1 << lane))
                    .map(|source| self.typed(&source, Scalar::Uint))
            };
            let address =
                if words.stride.is_some() { (Some(lane(0)?), lane(1)?) } else { (None, lane(0)?) };
            let first = self.first_word(words, address)?;
            self.word(words, first, 0)
        };
        Ok(match word {
            Word::Place(place) => place,
            Word::Texel(texel) => self.b.image(ImageAction::Texel, &texel),
        })
    }

    pub(super) fn sync(&mut self, instruction: &Instruction<'a>) -> Result {
        let (flags, mut barrier) = (instruction.sync_flags(), Barrier::empty());
        ensure(
            self.b.stage == Stage::Compute || !flags.contains(SyncFlags::THREADS),
            "only a compute shader can wait for its group",
        )?;
        barrier.set(Barrier::WAIT, flags.contains(SyncFlags::THREADS));
        barrier.set(Barrier::SHARED, flags.contains(SyncFlags::SHARED_MEMORY));
        barrier.set(Barrier::UAV_GROUP, flags.contains(SyncFlags::UAV_GROUP));
        barrier.set(Barrier::UAV_DEVICE, flags.contains(SyncFlags::UAV_GLOBAL));
        self.b.emit(Op::Barrier(barrier), Type::VOID, &[]);
        Ok(())
    }
}

fn atomic_of(opcode: Opcode) -> Atomic {
    use Opcode::*;
    match opcode {
        AtomicAnd | ImmAtomicAnd => Atomic::And,
        AtomicOr | ImmAtomicOr => Atomic::Or,
        AtomicXor | ImmAtomicXor => Atomic::Xor,
        AtomicIMin | ImmAtomicIMin => Atomic::SignedMin,
        AtomicIMax | ImmAtomicIMax => Atomic::SignedMax,
        AtomicUMin | ImmAtomicUMin => Atomic::UnsignedMin,
        AtomicUMax | ImmAtomicUMax => Atomic::UnsignedMax,
        AtomicCmpStore | ImmAtomicCmpExch => Atomic::CompareExchange,
        ImmAtomicExch => Atomic::Exchange,
        _ => Atomic::Add,
    }
}
