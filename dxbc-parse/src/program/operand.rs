//! Operands: a register or an immediate value, with its indices and modifiers.

use super::fields::*;
use crate::limits::MAX_INDEX_DEPTH;
use crate::reader::Coded;
use crate::{Error, Mask, MinPrecision, RegisterKind, Result, Selection, Swizzle, Words};

/// The operands of an instruction. As an iterator, it ends after the first error.
#[derive(Clone, Copy, Debug)]
pub struct Operands<'a> {
    rest: Words<'a>,
}

impl<'a> Operands<'a> {
    #[inline]
    pub(super) fn new(words: Words<'a>) -> Self {
        Self { rest: words }
    }

    /// The next operand, which must be there.
    #[inline(always)]
    pub fn read(&mut self) -> Result<Operand<'a>> {
        Operand::read(&mut self.rest, 0)
    }

    /// Takes the next operand if it is the commonest source, a swizzled temporary without
    /// modifiers, and gives its number and swizzle. This is quicker than [`Self::read`].
    #[inline]
    pub fn read_temp(&mut self) -> Option<(u32, Swizzle)> {
        const TEMP: u32 = INDEX_COUNT.put(1) | FOUR_COMPONENTS;
        let (&[token, register], _) = self.rest.as_slice().split_first_chunk()?;
        let [token, register] = [u32::from_le_bytes(token), u32::from_le_bytes(register)];
        let form = token & !(SELECTION.put(!0) | SELECTION_MODE.put(!0));
        (form == TEMP && self.rest.take(2, "").is_ok()).then(|| (register, swizzle_of(token)))
    }

    /// Likewise takes an immediate of 32 bits, and gives it as [`Operand::immediate`] does.
    #[inline]
    pub fn read_immediate(&mut self) -> Option<[u32; 4]> {
        const IMMEDIATE: u32 = REGISTER_KIND.put(RegisterKind::Immediate32 as u32);
        let (token, word) = (self.rest.get(0)?, |at| self.rest.get(at));
        let (lanes, length) = match token ^ IMMEDIATE {
            ONE_COMPONENT => ([word(1)?; 4], 2),
            FOUR_COMPONENTS => ([word(1)?, word(2)?, word(3)?, word(4)?], 5),
            _ => return None,
        };
        self.rest.take(length, "").is_ok().then_some(lanes)
    }
}

impl<'a> Iterator for Operands<'a> {
    type Item = Result<Operand<'a>>;

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        (!self.rest.is_empty()).then(|| self.read().inspect_err(|_| self.rest = Words::default()))
    }
}

/// A register reference or an immediate value.
#[derive(Clone, Copy, Debug)]
pub struct Operand<'a> {
    kind: RegisterKind,
    token: u32,
    /// The extended token without its kind; zero if there is none.
    modifiers: u16,
    /// The indices, or the immediate value, already checked.
    body: &'a [[u8; 4]],
}

/// One index of an operand: a constant, plus perhaps a register's value.
#[derive(Clone, Copy, Debug, Default)]
pub struct Index<'a> {
    /// The constant part.
    pub immediate: u32,
    /// The scalar that is added at run time.
    pub relative: Option<Operand<'a>>,
}

impl<'a> Index<'a> {
    fn read(words: &mut Words<'a>, form: u32, depth: u32) -> Result<Self> {
        let at = words.offset();
        if form > INDEX_SUM_64 {
            return Err(Error::unknown(at, "index representation", form));
        }
        if matches!(form, INDEX_IMMEDIATE_64 | INDEX_SUM_64) && words.read("an index")? != 0 {
            return Err(Error::malformed(at, "a register index does not fit in 32 bits"));
        }
        let immediate = if form == INDEX_RELATIVE { 0 } else { words.read("an index")? };
        if form < INDEX_RELATIVE {
            return Ok(Self { immediate, relative: None });
        }
        if depth == MAX_INDEX_DEPTH {
            return Err(Error::limit(at, "the nesting of indices", MAX_INDEX_DEPTH));
        }
        Ok(Self { immediate, relative: Some(Operand::read(words, depth + 1)?) })
    }
}

impl<'a> Operand<'a> {
    /// Nearly every operand is a register with constant indices, or an immediate of 32 bits.
    #[inline(always)]
    pub(super) fn read(words: &mut Words<'a>, depth: u32) -> Result<Self> {
        let mut rest = *words;
        if let Ok(token) = rest.read("")
            && let Some((kind, length)) = plain_form(token)
            && let Ok(body) = rest.take(length, "")
        {
            *words = rest;
            return Ok(Self { kind, token, modifiers: 0, body: body.as_slice() });
        }
        let (operand, rest) = Self::read_any(*words, depth)?;
        *words = rest;
        Ok(operand)
    }

    #[inline(never)]
    fn read_any(mut rest: Words<'a>, depth: u32) -> Result<(Self, Words<'a>)> {
        let (at, words) = (rest.offset(), &mut rest);
        let token = words.read("an operand")?;
        let kind = RegisterKind::decode(REGISTER_KIND.get(token), at)?;
        let modifiers = if EXTENDED.is_set(token) { read_modifiers(words)? } else { 0 };
        let length = match (kind, COMPONENT_COUNT.get(token)) {
            (RegisterKind::Immediate32, ONE_COMPONENT) => 1,
            (RegisterKind::Immediate64, ONE_COMPONENT) => 2,
            (RegisterKind::Immediate32 | RegisterKind::Immediate64, FOUR_COMPONENTS) => 4,
            (RegisterKind::Immediate32 | RegisterKind::Immediate64, _) | (_, 3) => {
                return Err(Error::malformed(
                    at,
                    "an operand has an impossible number of components",
                ));
            }
            _ if INDEX_FORMS.is_set(token) => indices_length(*words, token, depth)?,
            _ => INDEX_COUNT.get(token),
        };
        let body = words.take(length, "an operand")?.as_slice();
        Ok((Self { kind, token, modifiers: MODIFIERS.get(modifiers) as u16, body }, rest))
    }

    #[inline]
    fn extension(&self) -> u32 {
        MODIFIERS.put(self.modifiers.into())
    }

    #[inline]
    fn word(&self, index: usize) -> Option<u32> {
        self.body.get(index).copied().map(u32::from_le_bytes)
    }

    /// The register file.
    #[inline]
    pub fn kind(&self) -> RegisterKind {
        self.kind
    }

    /// The components, as encoded. [`Self::mask`] and [`Self::swizzle`] even out the forms.
    #[inline]
    pub fn selection(&self) -> Selection {
        let selection = SELECTION.get(self.token);
        match (COMPONENT_COUNT.get(self.token), SELECTION_MODE.get(self.token)) {
            (FOUR_COMPONENTS, SELECT_MASK) => Selection::Mask(Mask::from_bits(selection)),
            (FOUR_COMPONENTS, SELECT_SWIZZLE) => Selection::Swizzle(Swizzle(selection as u8)),
            (FOUR_COMPONENTS, _) => Selection::One(selection as u8 & 3),
            (ONE_COMPONENT, _) => Selection::Scalar,
            _ => Selection::None,
        }
    }

    /// The components written or declared: `x` for a scalar register, none for `null`.
    #[inline]
    pub fn mask(&self) -> Mask {
        let form = (COMPONENT_COUNT.get(self.token), SELECTION_MODE.get(self.token));
        if form == (FOUR_COMPONENTS, SELECT_MASK) {
            return Mask::from_bits(SELECTION.get(self.token));
        }
        self.mask_of_any_form()
    }

    #[inline(never)]
    fn mask_of_any_form(&self) -> Mask {
        match self.selection() {
            Selection::Mask(mask) => mask,
            Selection::None => Mask::NONE,
            Selection::Scalar => Mask::X,
            Selection::One(lane) => Mask::from_bits(1 << lane),
            Selection::Swizzle(swizzle) => {
                Mask::from_bits(swizzle.to_array().iter().fold(0, |all, lane| all | 1 << lane))
            }
        }
    }

    /// The components read. A scalar reads its one component in every lane.
    #[inline]
    pub fn swizzle(&self) -> Swizzle {
        let has_four = COMPONENT_COUNT.get(self.token) == FOUR_COMPONENTS;
        if has_four { swizzle_of(self.token) } else { Swizzle::splat(0) }
    }

    /// Whether the value is negated, after [`Self::absolute`].
    #[inline]
    pub fn negate(&self) -> bool {
        NEGATE.is_set(self.extension())
    }

    /// Whether the absolute value is taken.
    #[inline]
    pub fn absolute(&self) -> bool {
        ABSOLUTE.is_set(self.extension())
    }

    /// The least precision that will do.
    #[inline]
    pub fn min_precision(&self) -> MinPrecision {
        MinPrecision::from_code(MIN_PRECISION.get(self.extension()))
            .unwrap_or(MinPrecision::Default)
    }

    /// Whether a resource's index may differ between the threads of a wave.
    #[inline]
    pub fn non_uniform(&self) -> bool {
        NON_UNIFORM.is_set(self.extension())
    }

    /// The number of indices, from 0 to 3. In `cb1[2]` there are two.
    #[inline]
    pub fn index_count(&self) -> u32 {
        INDEX_COUNT.get(self.token)
    }

    /// Whether any index has a run-time part.
    #[inline]
    pub fn is_relative(&self) -> bool {
        INDEX_FORMS.is_set(self.token)
            && (0..self.index_count()).any(|n| INDEX_FORM.nth(n).get(self.token) >= INDEX_RELATIVE)
    }

    /// The constant part of the first index: the 3 in `r3` and in `cb3[1]`.
    #[inline]
    pub fn register(&self) -> u32 {
        self.index(0).immediate
    }

    /// As [`Self::register`], unless any index has a run-time part.
    #[inline]
    pub fn fixed_register(&self) -> Option<u32> {
        if INDEX_FORMS.is_set(self.token) {
            return (!self.is_relative()).then(|| self.register());
        }
        self.word(0)
    }

    /// Index `n`; zero if the operand has fewer.
    #[inline]
    pub fn index(&self, n: u32) -> Index<'a> {
        if INDEX_FORMS.is_set(self.token) {
            return self.index_by_walking(n).unwrap_or_default();
        }
        Index { immediate: self.word(n as usize).unwrap_or(0), relative: None }
    }

    #[inline(never)]
    fn index_by_walking(self, n: u32) -> Option<Index<'a>> {
        let mut words = Words::new(self.body, 0);
        let mut read = |n| Index::read(&mut words, INDEX_FORM.nth(n).get(self.token), 0).ok();
        (0..self.index_count()).map_while(&mut read).nth(n as usize)
    }

    /// The four components of an immediate, with a scalar repeated. A double takes two, low first.
    #[inline]
    pub fn immediate(&self) -> [u32; 4] {
        let last = self.body.len().saturating_sub(1);
        let lane = |lane: usize| self.word(lane & last).unwrap_or(0);
        [lane(0), lane(1), lane(2), lane(3)]
    }
}

/// What an operand of four components reads, found without a branch.
#[inline]
fn swizzle_of(token: u32) -> Swizzle {
    // By mode: the bits of the selection that count, what repeats them, and the lanes to add.
    const MODES: [[u8; 4]; 4] =
        [[0, 0, Swizzle::XYZW.0, 0], [0xff, 1, 0, 0], [3, 0x55, 0, 0], [3, 0x55, 0, 0]];
    let [kept, times, added, _] = MODES[SELECTION_MODE.get(token) as usize];
    Swizzle((SELECTION.get(token) as u8 & kept) * times + added)
}

/// The kind of an operand and the words after its token, where the token alone tells them.
#[inline(always)]
fn plain_form(token: u32) -> Option<(RegisterKind, u32)> {
    if EXTENDED.is_set(token) || INDEX_FORMS.is_set(token) {
        return None;
    }
    let kind = RegisterKind::from_code(REGISTER_KIND.get(token))?;
    let components = COMPONENT_COUNT.get(token);
    // One word for one component, and four for four.
    let immediate = components * components;
    let length = if kind == RegisterKind::Immediate32 { immediate } else { INDEX_COUNT.get(token) };
    let is_empty_immediate = (kind == RegisterKind::Immediate32) & (components == 0);
    let is_plain = (components != 3) & (kind != RegisterKind::Immediate64) & !is_empty_immediate;
    is_plain.then_some((kind, length))
}

#[inline]
fn read_modifiers(words: &mut Words<'_>) -> Result<u32> {
    let mut modifiers = 0;
    loop {
        let at = words.offset();
        let token = words.read("an extended operand")?;
        match EXTENSION_KIND.get(token) {
            0 => {}
            MODIFIER_TOKEN => modifiers = token,
            kind => return Err(Error::unknown(at, "extended operand", kind)),
        }
        MinPrecision::decode(MIN_PRECISION.get(modifiers), at)?;
        if !EXTENDED.is_set(token) {
            return Ok(modifiers);
        }
    }
}

/// Checks indices that are not all plain constants, and counts their words.
#[inline(never)]
fn indices_length(start: Words<'_>, token: u32, depth: u32) -> Result<u32> {
    let mut words = start;
    for n in 0..INDEX_COUNT.get(token) {
        Index::read(&mut words, INDEX_FORM.nth(n).get(token), depth)?;
    }
    Ok((start.len() - words.len()) as u32)
}
