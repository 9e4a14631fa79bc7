//! Interned spellings. Later passes keep their facts about a name in arrays indexed by symbol.

use std::hash::BuildHasher;
use std::ops::{Index, IndexMut, Range};

use foldhash::fast::FixedState;
use hashbrown::HashTable;

use crate::keyword::Keyword;

/// The spelling of a word, number or string.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug, Default)]
pub(crate) struct Symbol(u32);

impl Symbol {
    /// The empty spelling, which stands for a missing name.
    pub(crate) const EMPTY: Self = Self(0);
    /// The object of a method, which has this name whether or not the source spells it.
    pub(crate) const THIS: Self = Self(1);
}

struct Entry {
    /// [`Short::NONE`] for a longer spelling.
    short: Short,
    start: u32,
    end: u32,
    keyword: Option<Keyword>,
}

/// A spelling of up to 15 bytes, then zeros, and last its length. Most spellings fit, and are then
/// hashed and compared as one number.
#[derive(Clone, Copy, PartialEq)]
struct Short([u64; 2]);

impl Short {
    const NONE: Short = Short([u64::MAX; 2]);

    /// By length: the bits that the spelling takes.
    const MASKS: [u128; 16] = {
        let (mut masks, mut length) = ([0; 16], 0);
        while length < masks.len() {
            masks[length] = (1 << (8 * length)) - 1;
            length += 1;
        }
        masks
    };

    /// The spelling that is the first `length` bytes of `block`, if it fits.
    #[inline(always)]
    fn in_block(block: [u8; 16], length: usize) -> Option<Short> {
        let bits = u128::from_le_bytes(block) & Short::MASKS.get(length)? | (length as u128) << 120;
        Some(Short([bits as u64, (bits >> 64) as u64]))
    }

    fn of(spelling: &str) -> Option<Short> {
        let mut block = [0; 16];
        block.get_mut(..spelling.len())?.copy_from_slice(spelling.as_bytes());
        Short::in_block(block, spelling.len())
    }

    #[inline(always)]
    fn hash(self) -> u64 {
        FixedState::default().hash_one((self.0[0], self.0[1]))
    }
}

/// All spellings share one buffer, so interning does not allocate per name.
#[derive(Default)]
pub(crate) struct Symbols {
    text: String,
    entries: Vec<Entry>,
    /// Every symbol but the empty one.
    table: HashTable<Symbol>,
}

impl Symbols {
    /// Leaves only the constant symbols, with room for the names in a source of this many bytes.
    pub(crate) fn reset(&mut self, source_bytes: usize) {
        let Self { text, entries, table } = self;
        text.clear();
        entries.clear();
        entries.push(Entry { short: Short::NONE, start: 0, end: 0, keyword: None });
        table.clear();
        // Long sources have fewer new names for their length.
        let count = (source_bytes / 16).clamp(64, 1024).max(source_bytes / 32).min(1 << 19);
        table.reserve(count, |symbol| entries[symbol.0 as usize].hash(text));
        self.intern("this");
    }

    pub(crate) fn count(&self) -> usize {
        self.entries.len()
    }

    #[inline(never)]
    pub(crate) fn intern(&mut self, new: &str) -> Symbol {
        if new.is_empty() {
            return Symbol::EMPTY;
        }
        self.find(new).unwrap_or_else(|| self.add(Short::of(new), new))
    }

    /// `part` is not empty. The text after it lets it be read as one block.
    #[inline(always)]
    pub(crate) fn intern_part(&mut self, text: &str, part: Range<usize>) -> Symbol {
        let block = text.as_bytes()[part.start..].first_chunk();
        match block.and_then(|&block| Short::in_block(block, part.end - part.start)) {
            Some(short) => {
                self.find_short(short).unwrap_or_else(|| self.add(Some(short), &text[part]))
            }
            None => self.intern(&text[part]),
        }
    }

    /// The symbol of `text`. There is one if the source spells it, and may be one if an earlier source did.
    pub(crate) fn find(&self, text: &str) -> Option<Symbol> {
        match Short::of(text) {
            Some(short) => self.find_short(short),
            None => self.table.find(hash_long(text), |&symbol| self[symbol] == *text).copied(),
        }
    }

    pub(crate) fn keyword(&self, symbol: Symbol) -> Option<Keyword> {
        self.entries[symbol.0 as usize].keyword
    }

    #[inline(always)]
    fn find_short(&self, short: Short) -> Option<Symbol> {
        let is_wanted = |symbol: &Symbol| self.entries[symbol.0 as usize].short == short;
        self.table.find(short.hash(), is_wanted).copied()
    }

    #[inline(never)]
    fn add(&mut self, short: Option<Short>, new: &str) -> Symbol {
        let Self { text, entries, table } = self;
        let (symbol, start) = (Symbol(entries.len() as u32), text.len() as u32);
        text.push_str(new);
        let (end, keyword) = (text.len() as u32, Keyword::from_spelling(new));
        entries.push(Entry { short: short.unwrap_or(Short::NONE), start, end, keyword });
        let hash_of = |symbol: &Symbol| entries[symbol.0 as usize].hash(text);
        table.insert_unique(hash_of(&symbol), symbol, hash_of);
        symbol
    }
}

impl Entry {
    fn range(&self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    #[inline]
    fn hash(&self, text: &str) -> u64 {
        if self.short == Short::NONE { hash_long(&text[self.range()]) } else { self.short.hash() }
    }
}

#[inline(never)]
fn hash_long(spelling: &str) -> u64 {
    FixedState::default().hash_one(spelling)
}

impl Index<Symbol> for Symbols {
    type Output = str;

    #[inline(never)]
    fn index(&self, symbol: Symbol) -> &str {
        &self.text[self.entries[symbol.0 as usize].range()]
    }
}

/// A fact for each symbol; those never set have the default.
#[derive(Default)]
pub(crate) struct SymbolMap<T> {
    values: Vec<T>,
    unset: T,
}

impl<T: Copy> SymbolMap<T> {
    pub(crate) fn clear(&mut self) {
        self.values.clear();
    }

    #[inline(never)]
    fn grow(&mut self, index: usize) {
        self.values.resize((index + 1).next_multiple_of(64), self.unset);
    }
}

impl<T> Index<Symbol> for SymbolMap<T> {
    type Output = T;

    fn index(&self, symbol: Symbol) -> &T {
        self.values.get(symbol.0 as usize).unwrap_or(&self.unset)
    }
}

impl<T: Copy> IndexMut<Symbol> for SymbolMap<T> {
    fn index_mut(&mut self, symbol: Symbol) -> &mut T {
        let index = symbol.0 as usize;
        if index >= self.values.len() {
            self.grow(index);
        }
        &mut self.values[index]
    }
}
