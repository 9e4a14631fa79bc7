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
}

struct Entry {
    head: Head,
    start: u32,
    end: u32,
    keyword: Option<Keyword>,
}

/// The first bytes of a spelling, and zeros after its end. Most spellings fit, and are then hashed and
/// compared as one number.
#[derive(Clone, Copy, PartialEq)]
struct Head([u64; 2]);

impl Head {
    const BYTES: usize = 16;

    /// That of a part of `text` which is not empty.
    #[inline]
    fn of(text: &[u8], part: Range<usize>) -> Head {
        let block = text[part.start..].first_chunk().copied();
        let block = block.unwrap_or_else(|| padded(&text[part.start..]));
        let unused_bits = 8 * Head::BYTES.saturating_sub(part.len());
        let bits = u128::from_le_bytes(block) & u128::MAX >> unused_bits;
        Head([bits as u64, (bits >> 64) as u64])
    }
}

#[cold]
fn padded(short: &[u8]) -> [u8; Head::BYTES] {
    std::array::from_fn(|at| short.get(at).copied().unwrap_or(0))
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
    /// Leaves only the empty spelling, with room for the names in a source of this many bytes.
    pub(crate) fn reset(&mut self, source_bytes: usize) {
        let Self { text, entries, table } = self;
        text.clear();
        entries.clear();
        entries.push(Entry { head: Head([0; 2]), start: 0, end: 0, keyword: None });
        table.clear();
        // Long sources have fewer new names for their length.
        let count = (source_bytes / 16).clamp(64, 1024).max(source_bytes / 32).min(1 << 19);
        table.reserve(count, |symbol| entries[symbol.0 as usize].hash(text));
    }

    pub(crate) fn intern(&mut self, new: &str) -> Symbol {
        if new.is_empty() { Symbol::EMPTY } else { self.intern_part(new, 0..new.len()) }
    }

    /// `part` is not empty. The text after it lets its start be read as one block.
    #[inline(never)]
    pub(crate) fn intern_part(&mut self, text: &str, part: Range<usize>) -> Symbol {
        let head = Head::of(text.as_bytes(), part.clone());
        let found = self.find_with(head, &text.as_bytes()[part.clone()]);
        found.unwrap_or_else(|| self.add(head, &text[part]))
    }

    /// The symbol of `text`, if the source spells it anywhere.
    pub(crate) fn find(&self, text: &str) -> Option<Symbol> {
        let bytes = Some(text.as_bytes()).filter(|it| !it.is_empty())?;
        self.find_with(Head::of(bytes, 0..bytes.len()), bytes)
    }

    pub(crate) fn keyword(&self, symbol: Symbol) -> Option<Keyword> {
        self.entries[symbol.0 as usize].keyword
    }

    #[inline]
    fn find_with(&self, head: Head, wanted: &[u8]) -> Option<Symbol> {
        let is_wanted = |symbol: &Symbol| {
            let entry = &self.entries[symbol.0 as usize];
            (entry.head, entry.range().len()) == (head, wanted.len())
                && (wanted.len() <= Head::BYTES || self.text.as_bytes()[entry.range()] == *wanted)
        };
        self.table.find(hash(head, wanted), is_wanted).copied()
    }

    #[inline(never)]
    fn add(&mut self, head: Head, new: &str) -> Symbol {
        let Self { text, entries, table } = self;
        let (symbol, start) = (Symbol(entries.len() as u32), text.len() as u32);
        text.push_str(new);
        let (end, keyword) = (text.len() as u32, Keyword::from_spelling(new));
        entries.push(Entry { head, start, end, keyword });
        let key = hash(head, new.as_bytes());
        table.insert_unique(key, symbol, |symbol| entries[symbol.0 as usize].hash(text));
        symbol
    }
}

impl Entry {
    fn range(&self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    fn hash(&self, text: &str) -> u64 {
        hash(self.head, &text.as_bytes()[self.range()])
    }
}

#[inline]
fn hash(Head([low, high]): Head, spelling: &[u8]) -> u64 {
    let hasher = FixedState::default();
    if spelling.len() <= Head::BYTES {
        hasher.hash_one((low, high))
    } else {
        hasher.hash_one(spelling)
    }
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
