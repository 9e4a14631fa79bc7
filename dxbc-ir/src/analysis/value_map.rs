//! A fact for each value. It is faster than hashing, and small for a small function.

use crate::{Module, Value};
use std::ops::{Index, IndexMut};

/// A function's values are mostly neighbours, so they fall on few pages.
const PAGE: usize = 128;
/// The most values that room is made for at first.
const EXPECTED: usize = 4096;
/// The start of a page that has only defaults. It is past all facts, so one test finds both.
const ABSENT: u32 = 1 << 31;

/// Values that were never given a fact have the default.
#[derive(Debug, Default)]
pub(crate) struct ValueMap<T> {
    /// By page: where it starts among the facts, or [`ABSENT`].
    pages: Vec<u32>,
    facts: Vec<T>,
    unset: T,
}

impl<T: Copy + Default> ValueMap<T> {
    /// For a pass that will have a fact about most values.
    pub(crate) fn with_room_for(module: &Module) -> ValueMap<T> {
        let pages = module.value_count().min(EXPECTED) / PAGE + 2;
        ValueMap {
            pages: vec![ABSENT; pages],
            facts: Vec::with_capacity(pages * PAGE),
            unset: T::default(),
        }
    }

    #[inline]
    fn position(&self, key: Value) -> usize {
        let start = self.pages.get(key.index() / PAGE).copied().unwrap_or(ABSENT);
        start as usize + key.index() % PAGE
    }

    #[inline(never)]
    fn add_page(&mut self, key: Value) -> usize {
        let (page, start) = (key.index() / PAGE, self.facts.len());
        if self.pages.len() <= page {
            self.pages.resize((page + 1).next_multiple_of(16), ABSENT);
        }
        self.pages[page] = start as u32;
        // Most tables need a few pages, and growing to those one by one would copy each.
        self.facts.reserve(if start == 0 { 4 * PAGE } else { PAGE });
        self.facts.resize(start + PAGE, T::default());
        start + key.index() % PAGE
    }

    /// Gives a value the default again.
    #[inline]
    pub(crate) fn remove(&mut self, key: Value) {
        let position = self.position(key);
        if let Some(fact) = self.facts.get_mut(position) {
            *fact = T::default();
        }
    }
}

impl<T: Copy + Default> Index<Value> for ValueMap<T> {
    type Output = T;

    #[inline]
    fn index(&self, key: Value) -> &T {
        self.facts.get(self.position(key)).unwrap_or(&self.unset)
    }
}

impl<T: Copy + Default> IndexMut<Value> for ValueMap<T> {
    #[inline]
    fn index_mut(&mut self, key: Value) -> &mut T {
        let known = Some(self.position(key)).filter(|&it| it < self.facts.len());
        let position = known.unwrap_or_else(|| self.add_page(key));
        &mut self.facts[position]
    }
}

impl<T: Copy> Extend<(Value, T)> for ValueMap<Option<T>> {
    fn extend<I: IntoIterator<Item = (Value, T)>>(&mut self, pairs: I) {
        pairs.into_iter().for_each(|(key, fact)| self[key] = Some(fact));
    }
}
