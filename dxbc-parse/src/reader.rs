//! Bounds-checked views that remember where in the file they are.

use crate::limits::MAX_NAME_LENGTH;
use crate::{Error, Result};
use core::ffi::CStr;

/// An enum that the format stores as a number.
pub(crate) trait Coded: Sized {
    /// Decodes `code`, which was found at byte `offset` of the file.
    fn decode(code: u32, offset: u32) -> Result<Self>;
}

/// The `count` bits of `word` that start at bit `first`.
#[inline]
pub(crate) const fn bits(word: u32, first: u32, count: u32) -> u32 {
    (word >> first) & ((1 << count) - 1)
}

/// A run of little-endian 32-bit words, at any alignment.
#[derive(Clone, Copy, Debug, Default)]
pub struct Words<'a> {
    words: &'a [[u8; 4]],
    /// Where they end in the file, which reading from the front leaves as it is.
    end: u32,
}

impl<'a> Words<'a> {
    #[inline]
    pub(crate) fn new(words: &'a [[u8; 4]], offset: u32) -> Self {
        Self { words, end: offset.wrapping_add(4 * words.len() as u32) }
    }

    #[inline]
    pub(crate) fn as_slice(&self) -> &'a [[u8; 4]] {
        self.words
    }

    /// The number of words.
    #[inline]
    pub fn len(&self) -> usize {
        self.words.len()
    }

    /// Whether there are no words.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.words.is_empty()
    }

    /// The word at `index`.
    #[inline]
    pub fn get(&self, index: usize) -> Option<u32> {
        self.words.get(index).copied().map(u32::from_le_bytes)
    }

    /// The words in order.
    #[inline]
    pub fn iter(&self) -> impl ExactSizeIterator<Item = u32> + Clone + use<'a> {
        self.words.iter().copied().map(u32::from_le_bytes)
    }

    /// The words as stored.
    #[inline]
    pub fn as_bytes(&self) -> &'a [u8] {
        self.words.as_flattened()
    }

    #[inline]
    pub(crate) fn offset(&self) -> u32 {
        self.end.wrapping_sub(4 * self.words.len() as u32)
    }

    /// Removes the first word.
    #[inline]
    pub(crate) fn read(&mut self, what: &'static str) -> Result<u32> {
        let Some((first, rest)) = self.words.split_first() else {
            return Err(Error::out_of_bounds(self.end, what));
        };
        self.words = rest;
        Ok(u32::from_le_bytes(*first))
    }

    /// Removes the first `count` words.
    #[inline]
    pub(crate) fn take(&mut self, count: u32, what: &'static str) -> Result<Self> {
        let Some((words, rest)) = self.words.split_at_checked(count as usize) else {
            return Err(Error::out_of_bounds(self.offset(), what));
        };
        self.words = rest;
        Ok(Self { words, end: self.offset() })
    }

    /// The first `N` words; those past the end read as zero, as fields of later versions do.
    #[inline]
    pub(crate) fn fields<const N: usize>(&self) -> [u32; N] {
        core::array::from_fn(|index| self.get(index).unwrap_or(0))
    }
}

/// Bytes whose contents refer to each other by offset, as a chunk's do.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Region<'a> {
    pub(crate) bytes: &'a [u8],
    /// Where `bytes` starts in the file.
    pub(crate) offset: u32,
}

impl<'a> Region<'a> {
    #[inline]
    pub(crate) fn slice(&self, start: u32, length: u64, what: &'static str) -> Result<Self> {
        let offset = self.offset.saturating_add(start);
        let tail = self.bytes.get(start as usize..);
        let bytes =
            tail.zip(usize::try_from(length).ok()).and_then(|(tail, length)| tail.get(..length));
        bytes.map(|bytes| Self { bytes, offset }).ok_or_else(|| Error::out_of_bounds(offset, what))
    }

    #[inline]
    pub(crate) fn as_words(&self) -> Words<'a> {
        Words::new(self.bytes.as_chunks().0, self.offset)
    }

    #[inline]
    pub(crate) fn words(&self, start: u32, count: u32, what: &'static str) -> Result<Words<'a>> {
        Ok(self.slice(start, u64::from(count) * 4, what)?.as_words())
    }

    /// `count` records of `stride` words each.
    #[inline]
    pub(crate) fn table(
        &self,
        start: u32,
        count: u32,
        stride: u32,
        what: &'static str,
    ) -> Result<Table<'a>> {
        // Writers leave any value in the offset of an empty table.
        let start = if count == 0 { 0 } else { start };
        let words = self.slice(start, u64::from(count) * u64::from(stride) * 4, what)?.as_words();
        Ok(Table { words, stride, count })
    }

    /// The zero-terminated string at `start`.
    pub(crate) fn string(&self, start: u32) -> Result<&'a str> {
        let offset = self.offset.saturating_add(start);
        let tail = self.bytes.get(start as usize..).unwrap_or_default();
        match CStr::from_bytes_until_nul(&tail[..tail.len().min(MAX_NAME_LENGTH + 1)]) {
            Ok(text) => {
                text.to_str().map_err(|_| Error::malformed(offset, "a name is not valid text"))
            }
            Err(_) if tail.len() > MAX_NAME_LENGTH => {
                Err(Error::limit(offset, "a name's length", MAX_NAME_LENGTH as u32))
            }
            Err(_) => Err(Error::out_of_bounds(offset, "a name")),
        }
    }
}

/// Records of one size, already known to be in bounds.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Table<'a> {
    words: Words<'a>,
    stride: u32,
    count: u32,
}

impl<'a> Table<'a> {
    #[inline]
    pub(crate) fn records(self) -> impl ExactSizeIterator<Item = Words<'a>> + Clone {
        (0..self.count).map(move |index| {
            let start = index * self.stride;
            let words = &self.words.words[start as usize..][..self.stride as usize];
            Words::new(words, self.words.offset() + 4 * start)
        })
    }
}
