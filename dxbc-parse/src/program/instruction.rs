//! Instructions: an opcode token, its extensions, and operands.

use super::fields::*;
use crate::reader::Coded;
use crate::{
    Dimension, Error, Mask, Opcode, Operands, QueryType, Result, ReturnType, SyncFlags, Test,
    Version, Words,
};

/// The instructions of a [`Program`](crate::Program). It ends after the first error.
#[derive(Clone, Debug)]
pub struct Instructions<'a> {
    rest: Words<'a>,
    version: Version,
}

impl<'a> Instructions<'a> {
    #[inline]
    pub(super) fn new(code: Words<'a>, version: Version) -> Self {
        Self { rest: code, version }
    }

    /// The words that are left.
    pub fn word_count(&self) -> usize {
        self.rest.len()
    }

    /// The opcode of the next instruction, if there is one and it is known.
    #[inline]
    pub fn peek(&self) -> Option<Opcode> {
        Opcode::from_code(OPCODE.get(self.rest.get(0)?))
    }

    /// Moves on to the next instruction whose opcode is `wanted`, or that only decoding can
    /// measure or find fault with. It gives the opcode of the last one passed.
    #[inline]
    pub fn skip_until(&mut self, wanted: impl Fn(Opcode) -> bool) -> Option<Opcode> {
        let (mut passed, mut rest) = (None, self.rest);
        while let Some(token) = rest.get(0)
            && let Some(opcode) = Opcode::from_code(OPCODE.get(token))
            && !(wanted(opcode) | is_long(opcode, token) | (LENGTH.get(token) == 0))
            && rest.take(LENGTH.get(token), "").is_ok()
        {
            passed = Some(opcode);
        }
        self.rest = rest;
        passed
    }

    /// The next instruction, which must be there.
    #[inline(always)]
    pub fn read(&mut self) -> Result<Instruction<'a>> {
        let at = self.rest.offset();
        let token = { self.rest }.read("an instruction")?;
        let opcode = Opcode::decode(OPCODE.get(token), at)?;
        let long = is_long(opcode, token);
        let length = if long { self.rest.get(1).unwrap_or(2) } else { LENGTH.get(token) };
        let mut body = self.rest.take(length, "an instruction")?;
        body.take(1 + u32::from(long), "an instruction")?;
        let mut extensions = [0; 3];
        if EXTENDED.is_set(token) && !long {
            (extensions, body) = read_extensions(body, at)?;
        }
        Ok(Instruction { opcode, version: self.version, token, at, extensions, body })
    }
}

/// The extended opcode tokens by kind, and the words after them.
#[inline(never)]
fn read_extensions(mut body: Words<'_>, at: u32) -> Result<([u32; 3], Words<'_>)> {
    let mut extensions = [0; 3];
    loop {
        let token = body.read("an extended opcode")?;
        match EXTENSION_KIND.get(token) {
            0 => {}
            kind @ SAMPLE_CONTROLS_TOKEN..=RETURN_TYPE_TOKEN => {
                extensions[kind as usize - 1] = token
            }
            kind => return Err(Error::unknown(at, "extended opcode", kind)),
        }
        if !EXTENDED.is_set(token) {
            return Ok((extensions, body));
        }
    }
}

/// Instructions that can outgrow the length field give their length in a second word.
#[inline]
fn is_long(opcode: Opcode, token: u32) -> bool {
    opcode == Opcode::CustomData
        || EXTENDED.is_set(token)
            && (Opcode::DclFunctionBody..=Opcode::DclInterface).contains(&opcode)
}

impl<'a> Iterator for Instructions<'a> {
    type Item = Result<Instruction<'a>>;

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        (!self.rest.is_empty()).then(|| self.read().inspect_err(|_| self.rest = Words::default()))
    }
}

/// One instruction or declaration.
#[derive(Clone, Copy, Debug)]
pub struct Instruction<'a> {
    opcode: Opcode,
    pub(crate) version: Version,
    pub(crate) token: u32,
    at: u32,
    /// The extended opcode tokens by kind, from 1; zero where absent.
    extensions: [u32; 3],
    /// What follows the opcode tokens.
    pub(crate) body: Words<'a>,
}

impl<'a> Instruction<'a> {
    #[inline]
    fn extension(&self, kind: u32) -> Option<u32> {
        Some(self.extensions[kind as usize - 1]).filter(|&token| token != 0)
    }

    /// What it does.
    #[inline]
    pub fn opcode(&self) -> Opcode {
        self.opcode
    }

    /// Where it starts in the file, in bytes.
    #[inline]
    pub fn offset(&self) -> u32 {
        self.at
    }

    /// The operands, destinations first. fxc pads some instructions after those that the
    /// [`Opcode`] lists. For declarations use [`Self::declaration`].
    #[inline]
    pub fn operands(&self) -> Operands<'a> {
        let mut words = self.body;
        if self.opcode == Opcode::FCall && words.read("a call site").is_err() {
            words = self.body;
        }
        Operands::new(words)
    }

    /// Which function of the interface's table an `fcall` calls.
    pub fn call_site(&self) -> u32 {
        self.body.get(0).unwrap_or(0)
    }

    /// Whether the result is clamped to 0..=1.
    #[inline]
    pub fn saturate(&self) -> bool {
        SATURATE.is_set(self.token) && self.opcode != Opcode::Sync
    }

    /// When a [conditional](Opcode::is_conditional) instruction acts.
    #[inline]
    pub fn test(&self) -> Test {
        if TEST_NONZERO.is_set(self.token) { Test::NonZero } else { Test::Zero }
    }

    /// The components of the result that must be computed exactly as written.
    #[inline]
    pub fn precise(&self) -> Mask {
        Mask::from_bits(PRECISE.get(self.token))
    }

    /// What a `sync` waits for and orders.
    #[inline]
    pub fn sync_flags(&self) -> SyncFlags {
        SyncFlags::from_bits_truncate(SYNC_FLAGS.get(self.token))
    }

    /// The type in which a `resinfo` or `sampleinfo` answers.
    pub fn query_type(&self) -> QueryType {
        match RESINFO_RETURN.get(self.token) {
            _ if self.opcode == Opcode::SampleInfo && SAMPLE_INFO_UINT.is_set(self.token) => {
                QueryType::Uint
            }
            0 => QueryType::Float,
            1 => QueryType::ReciprocalFloat,
            _ => QueryType::Uint,
        }
    }

    /// The immediate texel offset, each from -8 to 7.
    #[inline]
    pub fn texel_offset(&self) -> Option<[i8; 3]> {
        let token = self.extension(SAMPLE_CONTROLS_TOKEN)?;
        Some([0, 1, 2].map(|axis| ((TEXEL_OFFSET.nth(axis).get(token) << 4) as i8) >> 4))
    }

    /// The resource's shape and structure stride, which shader model 5 repeats at each access.
    pub fn resource_dimension(&self) -> Result<Option<(Dimension, u32)>> {
        let decode = |token| {
            Ok((
                Dimension::decode(EXTENDED_DIMENSION.get(token), self.at)?,
                EXTENDED_STRIDE.get(token),
            ))
        };
        self.extension(DIMENSION_TOKEN).map(decode).transpose()
    }

    /// The resource's return types, which shader model 5 repeats at each access.
    pub fn resource_return_types(&self) -> Result<Option<[ReturnType; 4]>> {
        let decode = |token| return_types(EXTENDED_RETURN_TYPES.get(token), self.at);
        self.extension(RETURN_TYPE_TOKEN).map(decode).transpose()
    }
}

pub(super) fn return_types(token: u32, at: u32) -> Result<[ReturnType; 4]> {
    let lane = |lane| ReturnType::decode(RETURN_TYPE.nth(lane).get(token), at);
    Ok([lane(0)?, lane(1)?, lane(2)?, lane(3)?])
}
