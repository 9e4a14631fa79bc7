//! Makes each typed buffer a storage buffer of words, which the shader packs and unpacks itself.
//!
//! ```text
//! Buffer<float2> uvs;                 storage uint uvs[];
//! %2 = fetch @uvs, %1           →     %2 = bitcast (load @uvs[2 * %1], load @uvs[2 * %1 + 1]), 0, 1
//! ```

use super::{Lack, formats, resources, try_rewrite};
use crate::diagnostic::Diagnostic;
use crate::{
    Buffer, BufferKind, Builder, Channels, Dimension, Encoding, GlobalId, ImageAction, ImageType,
    Math, Module, Op, Packing, Resource, Scalar, Type, Usage, Value,
};
use std::collections::BTreeMap;

pub(super) fn make_storage(module: &mut Module) -> Result<Vec<Diagnostic>, Lack> {
    let (mut warnings, mut formats) = (Vec::new(), BTreeMap::new());
    for (id, resource) in resources(module) {
        if let Some(image) = module[id].image().filter(|it| it.dimension == Dimension::Buffer) {
            let channels = channels_of(module, id, &resource, image, &mut warnings)
                .map_err(|what| Lack::of_global(module, id, what))?;
            formats.insert(id, channels);
        }
    }
    if formats.is_empty() {
        return Ok(warnings);
    }
    formats.iter().for_each(|(&id, &channels)| declare(module, id, channels));
    try_rewrite(module, |cursor, value| {
        let is_atomic = matches!(cursor[value].op, Op::Atomic(_));
        let texel = if is_atomic { cursor.operands(value)[0] } else { value };
        let Op::Image(op) = cursor[texel].op else { return Ok(()) };
        let given = op.operands(cursor.operands(texel));
        let channels = cursor.root_global(given.image).and_then(|id| formats.get(&id));
        let Some(&channels) = channels.filter(|_| !cursor[value].op.is_place()) else {
            return Ok(());
        };
        let b = cursor.before();
        let mut elements = Elements { words: b.renew_global(given.image), channels, b };
        let index = given.coordinate.map(|it| elements.b.bitcast(it, Scalar::Uint));
        let result = match (op.action, index, given.texel) {
            (ImageAction::Fetch, Some(index), _) => elements.fetch(index),
            (ImageAction::Store, Some(index), Some(texel)) => {
                elements.store(index, texel);
                cursor.remove();
                return Ok(());
            }
            (ImageAction::Texel, Some(index), _) => elements.atomic(index, value),
            (ImageAction::Size, ..) => elements.count(),
            _ => return Err(Lack::at(value, "sampling a buffer")),
        };
        cursor.replace(result);
        Ok(())
    })?;
    Ok(warnings)
}

fn channels_of(
    module: &Module,
    id: GlobalId,
    resource: &Resource,
    image: ImageType,
    warnings: &mut Vec<Diagnostic>,
) -> Result<Channels, &'static str> {
    let (usage, declared) = (module.usage(id), formats::of_element(resource, image.scalar));
    let channels = match image.format {
        Some(format) if format.scalar() != image.scalar => return Err(formats::OTHER_NUMBERS),
        Some(format) => format.channels().ok_or("a typed buffer whose channels differ in size")?,
        // Direct3D allows no other.
        None if usage.contains(Usage::ATOMIC) => Channels { count: 1, bits: 32, ..declared },
        None => {
            warnings.push(formats::assumption(module, id, declared));
            declared
        }
    };
    if usage.contains(Usage::ATOMIC) && (channels.count, channels.bits) != (1, 32) {
        return Err("atomic operations on a typed buffer whose element is not one word");
    }
    if usage.contains(Usage::WRITTEN) && channels.element_bits() % 32 != 0 {
        return Err("writing a typed buffer whose elements are not whole words");
    }
    Ok(channels)
}

fn declare(module: &mut Module, id: GlobalId, channels: Channels) {
    let word = module.layouts.vector(Scalar::Uint, 1);
    let layout = module.layouts.array(Packing::Tight, word, None);
    let ty = module.types.array(Type::UINT, None);
    let buffer = Buffer {
        structure_words: channels.whole_words().unwrap_or(0),
        channels: Some(channels),
        ..Buffer::new(BufferKind::Storage, layout)
    };
    module.retype_buffer(id, ty, buffer);
}

/// The elements of one buffer.
struct Elements<'a, 'm> {
    b: &'a mut Builder<'m>,
    words: Value,
    channels: Channels,
}

impl Elements<'_, '_> {
    fn count(&mut self) -> Value {
        let words = self.b.emit(Op::ArrayLength, Type::UINT, &[self.words]);
        let bytes = self.b.math_with(Math::Mul, words, 4);
        self.b.math_with(Math::Div, bytes, self.channels.element_bits() / 8)
    }

    /// The place of the word that holds a channel, and the channel's first bit in it.
    fn locate(&mut self, index: Value, channel: u32) -> (Value, Value) {
        let (b, Channels { count, bits, .. }) = (&mut *self.b, self.channels);
        let (word, bit) = if let Some(words) = self.channels.whole_words() {
            let index = if words > 1 { b.without_wrapping(index, words) } else { index };
            let first = b.math_with(Math::Mul, index, words);
            (b.math_with(Math::Add, first, channel * bits / 32), b.uint(channel * bits % 32))
        } else {
            let index = b.without_wrapping(index, count);
            let first = b.math_with(Math::Mul, index, count);
            let nth = b.math_with(Math::Add, first, channel);
            let within = b.math_with(Math::And, nth, 32 / bits - 1);
            (b.math_with(Math::Shr, nth, (32 / bits).ilog2()), b.math_with(Math::Mul, within, bits))
        };
        (b.access(self.words, word), bit)
    }

    /// A missing channel is 0, but for alpha, which is 1 inside the buffer.
    fn fetch(&mut self, index: Value) -> Value {
        let scalar = self.channels.encoding.scalar();
        let lane = |channel| match channel {
            _ if channel < self.channels.count => {
                let (place, bit) = self.locate(index, channel);
                let word = self.b.load(place);
                decode(self.b, self.channels, word, bit)
            }
            3 => {
                let count = self.count();
                let is_inside = self.b.math(Math::Lt, &[index, count]);
                self.b.convert(is_inside, scalar)
            }
            _ => self.b.zero(Type::vector(scalar, 1)),
        };
        let lanes = [0, 1, 2, 3].map(lane);
        self.b.construct(Type::vector(scalar, 4), &lanes)
    }

    fn store(&mut self, index: Value, texel: Value) {
        let in_a_word = 32 / self.channels.bits;
        for first in (0..self.channels.count).step_by(in_a_word as usize) {
            let mut word = self.b.uint(0);
            for nth in 0..in_a_word {
                let number = self.b.extract(texel, first + nth);
                let bits = encode(self.b, self.channels, number);
                let placed = self.b.math_with(Math::Shl, bits, nth * self.channels.bits);
                word = if nth == 0 { bits } else { self.b.math(Math::Or, &[word, placed]) };
            }
            let (place, _) = self.locate(index, first);
            self.b.store(place, word);
        }
    }

    fn atomic(&mut self, index: Value, old: Value) -> Value {
        let (op, mut operands) = (self.b[old].op, self.b.operands(old).to_vec());
        operands[0] = self.locate(index, 0).0;
        operands[1..].iter_mut().for_each(|it| *it = self.b.bitcast(*it, Scalar::Uint));
        let word = self.b.emit(op, Type::UINT, &operands);
        self.b.bitcast(word, self.channels.encoding.scalar())
    }
}

/// The greatest number that a channel stores.
fn greatest(Channels { bits, encoding, .. }: Channels) -> u32 {
    u32::MAX >> (32 - bits + u32::from(encoding.is_signed_integer()))
}

/// The number in the channel that starts at `bit` of `word` (Direct3D 11.3, "Data Conversion").
fn decode(b: &mut Builder<'_>, channels: Channels, word: Value, bit: Value) -> Value {
    let Channels { bits, encoding, .. } = channels;
    if bits == 32 {
        return b.bitcast(word, encoding.scalar());
    }
    let kind = if encoding.is_signed_integer() { Scalar::Int } else { Scalar::Uint };
    let lowered = b.math(Math::Shr, &[word, bit]);
    let raised = b.math_with(Math::Shl, lowered, 32 - bits);
    let raised = b.bitcast(raised, kind);
    let stored = b.math_with(Math::Shr, raised, 32 - bits);
    match encoding {
        Encoding::Int | Encoding::Uint => stored,
        Encoding::Float => b.math(Math::HalfToFloat, &[stored]),
        Encoding::Unorm | Encoding::Snorm => {
            let whole = b.convert(stored, Scalar::Float);
            let fraction = b.math_with(Math::Div, whole, greatest(channels));
            if kind == Scalar::Int { b.math_with(Math::Max, fraction, -1) } else { fraction }
        }
    }
}

/// The bits of a channel that holds `number`, from bit 0.
fn encode(b: &mut Builder<'_>, channels: Channels, number: Value) -> Value {
    let (Channels { bits, encoding, .. }, most) = (channels, f64::from(greatest(channels)));
    let clamped = |b: &mut Builder<'_>, value, least| {
        let raised = b.math_with(Math::Max, value, least);
        b.math_with(Math::Min, raised, most)
    };
    let stored = match encoding {
        _ if bits == 32 => return b.bitcast(number, Scalar::Uint),
        Encoding::Float => return b.math(Math::FloatToHalf, &[number]),
        Encoding::Uint => return b.math_with(Math::Min, number, most),
        Encoding::Int => clamped(b, number, -most - 1.0),
        Encoding::Unorm | Encoding::Snorm => {
            let scaled = b.math_with(Math::Mul, number, most);
            let nearest = b.math(Math::Round, &[scaled]);
            let whole = b.convert(nearest, Scalar::Int);
            clamped(b, whole, if encoding == Encoding::Snorm { -most } else { 0.0 })
        }
    };
    let stored = b.bitcast(stored, Scalar::Uint);
    b.math_with(Math::And, stored, (1u32 << bits) - 1)
}
