//! Interned spellings. Later passes keep their facts about a name in arrays indexed by symbol.

use std::hash::{BuildHasher, Hasher};
use std::ops::{Index, IndexMut, Range};

use foldhash::fast::FixedState;

use crate::keyword::Keyword;

/// The spelling of a word, number or string.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug, Default)]
pub(crate) struct Symbol(u32);

impl Symbol {
    /// The empty spelling, which stands for a missing name.
    pub(crate) const EMPTY: Self = Self(0);
}

struct Entry {
    start: u32,
    end: u32,
    keyword: Option<Keyword>,
}

/// A place in the hash table. [`Symbol::EMPTY`] marks a free one.
#[derive(Clone, Copy, Default)]
struct Slot {
    hash: u32,
    symbol: Symbol,
}

/// All spellings share one buffer, so interning does not allocate per name.
#[derive(Default)]
pub(crate) struct Symbols {
    text: String,
    entries: Vec<Entry>,
    /// Open addressing with linear probing.
    slots: Vec<Slot>,
}

impl Symbols {
    /// Leaves only the empty spelling, in a table that suits a source of this many bytes.
    pub(crate) fn reset(&mut self, source_bytes: usize) {
        let Self { text, entries, slots } = self;
        text.clear();
        entries.clear();
        entries.push(Entry { start: 0, end: 0, keyword: None });
        slots.clear();
        // Long sources have fewer new names for their length.
        let count = (source_bytes / 8).clamp(128, 2048).max(source_bytes / 16).min(1 << 20);
        slots.resize(count.next_power_of_two(), Slot::default());
    }

    #[inline(never)]
    pub(crate) fn intern(&mut self, text: &str) -> Symbol {
        let hash = hash(text);
        let slot = self.slot_of(text, hash);
        if self.slots[slot].symbol != Symbol::EMPTY || text.is_empty() {
            return self.slots[slot].symbol;
        }
        let symbol = Symbol(self.entries.len() as u32);
        let start = self.text.len() as u32;
        self.text.push_str(text);
        let end = self.text.len() as u32;
        self.entries.push(Entry { start, end, keyword: Keyword::from_spelling(text) });
        self.slots[slot] = Slot { hash, symbol };
        if self.entries.len() * 2 > self.slots.len() {
            self.grow();
        }
        symbol
    }

    /// The symbol of `text`, if the source spells it anywhere.
    pub(crate) fn find(&self, text: &str) -> Option<Symbol> {
        Some(self.slots[self.slot_of(text, hash(text))].symbol)
            .filter(|&symbol| symbol != Symbol::EMPTY)
    }

    pub(crate) fn keyword(&self, symbol: Symbol) -> Option<Keyword> {
        self.entries[symbol.0 as usize].keyword
    }

    #[inline]
    fn slot_of(&self, text: &str, hash: u32) -> usize {
        let mask = self.slots.len() - 1;
        let mut at = hash as usize & mask;
        while let slot = self.slots[at]
            && slot.symbol != Symbol::EMPTY
            && (slot.hash != hash
                || self.text.as_bytes()[self.range(slot.symbol)] != *text.as_bytes())
        {
            at = (at + 1) & mask;
        }
        at
    }

    fn range(&self, symbol: Symbol) -> Range<usize> {
        let entry = &self.entries[symbol.0 as usize];
        entry.start as usize..entry.end as usize
    }

    #[cold]
    fn grow(&mut self) {
        let count = self.slots.len() * 4;
        self.slots.clear();
        self.slots.resize(count, Slot::default());
        for symbol in (1..self.entries.len() as u32).map(Symbol) {
            let hash = hash(&self[symbol]);
            let slot = self.slot_of(&self[symbol], hash);
            self.slots[slot] = Slot { hash, symbol };
        }
    }
}

#[inline]
fn hash(text: &str) -> u32 {
    let mut hasher = FixedState::default().build_hasher();
    hasher.write(text.as_bytes());
    hasher.finish() as u32
}

impl Index<Symbol> for Symbols {
    type Output = str;

    #[inline(never)]
    fn index(&self, symbol: Symbol) -> &str {
        &self.text[self.range(symbol)]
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
