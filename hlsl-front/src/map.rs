//! A map for keys that are nearly always few.

use std::hash::Hash;

use foldhash::HashMap;

/// Up to this many entries, searching them all is faster than hashing.
const FEW: usize = 16;

/// Entries keep the order in which they were added, and are never removed.
pub(crate) struct Map<K, V> {
    entries: Vec<(K, V)>,
    /// Empty until there are more than [`FEW`] entries.
    positions: HashMap<K, u32>,
}

impl<K: Clone + Eq + Hash, V> Map<K, V> {
    pub(crate) fn clear(&mut self) {
        if !self.positions.is_empty() {
            self.positions.clear();
        }
        self.entries.clear();
    }

    pub(crate) fn entries(&self) -> &[(K, V)] {
        &self.entries
    }

    pub(crate) fn get(&self, key: &K) -> Option<&V> {
        Some(&self.entries[self.position(key)?].1)
    }

    /// Adds an entry unless the key has one. Returns the position of the key's entry.
    pub(crate) fn add(&mut self, key: K, value: V) -> usize {
        self.position(&key).unwrap_or_else(|| {
            self.entries.push((key, value));
            if self.entries.len() > FEW {
                self.hash_new_entries();
            }
            self.entries.len() - 1
        })
    }

    #[inline(never)]
    fn position(&self, key: &K) -> Option<usize> {
        match self.positions.is_empty() {
            true => self.entries.iter().position(|(other, _)| other == key),
            false => self.hashed_position(key),
        }
    }

    #[inline(never)]
    fn hashed_position(&self, key: &K) -> Option<usize> {
        self.positions.get(key).map(|&position| position as usize)
    }

    #[inline(never)]
    fn hash_new_entries(&mut self) {
        for position in self.positions.len()..self.entries.len() {
            self.positions.insert(self.entries[position].0.clone(), position as u32);
        }
    }
}

impl<K, V> Default for Map<K, V> {
    fn default() -> Self {
        Self { entries: Vec::new(), positions: HashMap::default() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keys_keep_their_first_entry_however_many_there_are() {
        let mut map = Map::default();
        for count in [3 * FEW, 2] {
            map.clear();
            for key in 0..count {
                assert_eq!(map.get(&key), None);
                assert_eq!(map.add(key, key + count), key);
                assert!((0..=key).all(|it| map.add(it, 0) == it));
                assert!((0..=key).all(|it| map.get(&it) == Some(&(it + count))));
            }
        }
    }
}
