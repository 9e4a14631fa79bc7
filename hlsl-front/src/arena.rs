//! Flat storage for tree nodes, addressed by typed 32-bit handles.

use std::hash::{Hash, Hasher};
use std::marker::PhantomData;
use std::num::NonZeroU32;
use std::ops::{Index, IndexMut, Range};

/// One item of an [`Arena`]. It counts from one, so that an optional handle is no larger.
pub(crate) struct Id<T>(NonZeroU32, PhantomData<fn() -> T>);

/// A run of neighbouring items of an [`Arena`].
pub(crate) struct List<T> {
    start: u32,
    len: u32,
    item: PhantomData<fn() -> T>,
}

pub(crate) struct Arena<T>(Vec<T>);

impl<T> Id<T> {
    pub(crate) fn index(self) -> usize {
        self.0.get() as usize - 1
    }

    fn new(index: usize) -> Self {
        Self(NonZeroU32::MIN.saturating_add(index as u32), PhantomData)
    }
}

impl<T> List<T> {
    pub(crate) const EMPTY: Self = Self { start: 0, len: 0, item: PhantomData };

    pub(crate) fn len(self) -> usize {
        self.len as usize
    }

    pub(crate) fn is_empty(self) -> bool {
        self.len == 0
    }
}

impl<T> Arena<T> {
    pub(crate) fn clear(&mut self) {
        self.0.clear();
    }

    pub(crate) fn reserve(&mut self, count: usize) {
        self.0.reserve(count);
    }

    pub(crate) fn len(&self) -> usize {
        self.0.len()
    }

    pub(crate) fn push(&mut self, item: T) -> Id<T> {
        self.0.push(item);
        Id::new(self.0.len() - 1)
    }

    pub(crate) fn extend(&mut self, items: impl IntoIterator<Item = T>) -> List<T> {
        let start = self.0.len();
        self.0.extend(items);
        self.since(start)
    }

    #[inline(never)]
    pub(crate) fn list(&mut self, items: &[T]) -> List<T>
    where
        T: Copy,
    {
        self.extend(items.iter().copied())
    }

    /// The items added since the arena had `start` of them.
    pub(crate) fn since(&self, start: usize) -> List<T> {
        List { start: start as u32, len: (self.0.len() - start) as u32, item: PhantomData }
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = (Id<T>, &T)> {
        self.iter_over(0..self.0.len())
    }

    pub(crate) fn iter_over(&self, indices: Range<usize>) -> impl Iterator<Item = (Id<T>, &T)> {
        indices.clone().map(Id::new).zip(&self.0[indices])
    }
}

impl<T> Default for Arena<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T> Index<Id<T>> for Arena<T> {
    type Output = T;

    fn index(&self, id: Id<T>) -> &T {
        &self.0[id.index()]
    }
}

impl<T> IndexMut<Id<T>> for Arena<T> {
    fn index_mut(&mut self, id: Id<T>) -> &mut T {
        &mut self.0[id.index()]
    }
}

impl<T> Index<List<T>> for Arena<T> {
    type Output = [T];

    fn index(&self, list: List<T>) -> &[T] {
        &self.0[list.start as usize..][..list.len as usize]
    }
}

// Derives would ask the same of `T`.
impl<T> Copy for Id<T> {}
impl<T> Copy for List<T> {}
impl<T> Eq for Id<T> {}

impl<T> Clone for Id<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Clone for List<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Default for List<T> {
    fn default() -> Self {
        Self::EMPTY
    }
}

impl<T> PartialEq for Id<T> {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}

impl<T> Hash for Id<T> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.hash(state);
    }
}
