//! A run of instructions, as words.

use crate::limits;
use spirv::Op;

/// The number that SPIR-V gives to a result. No result has 0.
pub(crate) type Id = spirv::Word;

#[derive(Debug, Default)]
pub(crate) struct Section {
    pub(crate) words: Vec<u32>,
    /// Whether an instruction had more words than its header can count.
    pub(crate) overflowed: bool,
}

impl Section {
    pub(crate) fn clear(&mut self) {
        self.words.clear();
        self.overflowed = false;
    }

    #[inline]
    pub(crate) fn op<const N: usize>(&mut self, op: Op, operands: [u32; N]) {
        self.some_of(op, operands, [], 0);
    }

    /// An instruction with fixed operands and the first `used` of some others. Writing them all and
    /// taking back the rest costs less than a loop whose length the processor must guess.
    #[inline(always)]
    pub(crate) fn some_of<const N: usize, const M: usize>(
        &mut self,
        op: Op,
        fixed: [u32; N],
        others: [u32; M],
        used: usize,
    ) {
        const { assert!(N + M < 12) };
        let (mut words, count) = ([0; 12], 1 + N + used);
        words[0] = (count as u32) << 16 | op as u32;
        words[1..][..N].copy_from_slice(&fixed);
        words[1 + N..][..M].copy_from_slice(&others);
        let end = self.words.len() + count;
        self.words.extend_from_slice(&words[..1 + N + M]);
        if M > 0 {
            self.words.truncate(end);
        }
    }

    /// An instruction whose fixed operands are followed by any number of others.
    #[inline]
    pub(crate) fn list<const N: usize>(&mut self, op: Op, fixed: [u32; N], rest: &[u32]) {
        let header = self.words.len();
        self.op(op, fixed);
        // Most have a few, for which a call to copy them costs more than the copying.
        for &word in rest {
            self.words.push(word);
        }
        self.end_at(header);
    }

    /// Makes all the words from `header` on one instruction.
    #[inline]
    pub(crate) fn end_at(&mut self, header: usize) {
        let count = self.words.len() - header;
        self.overflowed |= count > limits::INSTRUCTION_WORDS;
        self.words[header] = (count as u32) << 16 | self.words[header] & 0xffff;
    }

    /// An instruction with a string among its operands. A string ends at its first NUL.
    pub(crate) fn text(&mut self, op: Op, before: &[u32], text: &str, after: &[u32]) {
        let mut end = text.bytes().take(limits::NAME_BYTES).take_while(|&byte| byte != 0).count();
        while !text.is_char_boundary(end) {
            end -= 1;
        }
        let (whole, rest) = text.as_bytes()[..end].as_chunks::<4>();
        let count = 2 + before.len() + whole.len() + after.len();
        self.overflowed |= count > limits::INSTRUCTION_WORDS;
        self.words.push((count as u32) << 16 | op as u32);
        self.words.extend(before.iter().copied());
        self.words.extend(whole.iter().map(|&bytes| u32::from_le_bytes(bytes)));
        self.words.push(rest.iter().rev().fold(0, |word, &byte| word << 8 | u32::from(byte)));
        self.words.extend_from_slice(after);
    }

    pub(crate) fn append(&mut self, other: &mut Section) {
        self.words.append(&mut other.words);
        self.overflowed |= other.overflowed;
    }
}
