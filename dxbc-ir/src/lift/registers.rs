//! The registers that are SSA values, with a journal that can undo a region's writes.

use super::lane::{Lanes, ZERO};
use crate::limits;

/// An output register or a temporary.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Slot(u32);

impl Slot {
    pub(super) fn output(register: u32) -> Slot {
        Slot(register)
    }

    #[inline]
    pub(super) fn temp(register: u32) -> Slot {
        Slot(register.saturating_add(limits::SIGNATURE_REGISTERS))
    }

    pub(super) fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Copy, Debug)]
struct Contents {
    lanes: Lanes,
    /// The depth of the region whose part of the journal has this register; 0 for none.
    journaled_at: u32,
}

#[derive(Debug, Default)]
pub(super) struct Registers {
    contents: Vec<Contents>,
    /// What each register held before its first write in each open region.
    journal: Vec<(Slot, Contents)>,
    /// Where each open region's part of the journal starts.
    regions: Vec<usize>,
}

impl Registers {
    pub(super) fn clear(&mut self) {
        self.contents.clear();
        self.journal.clear();
        self.regions.clear();
    }

    /// Starts afresh with this many temporaries as values. What was never written reads as zero.
    pub(super) fn reset(&mut self, temps: u32) {
        self.clear();
        self.contents.resize(Slot::temp(temps).index(), Contents { lanes: ZERO, journaled_at: 0 });
    }

    pub(super) fn count(&self) -> usize {
        self.contents.len()
    }

    #[inline]
    pub(super) fn get(&self, slot: Slot) -> Option<&Lanes> {
        self.contents.get(slot.index()).map(|contents| &contents.lanes)
    }

    #[inline(always)]
    pub(super) fn get_mut(&mut self, slot: Slot) -> Option<&mut Lanes> {
        let (contents, depth) = (self.contents.get_mut(slot.index())?, self.regions.len() as u32);
        if contents.journaled_at != depth {
            note(&mut self.journal, slot, contents);
            contents.journaled_at = depth;
        }
        Some(&mut contents.lanes)
    }

    /// Opens a region, and gives the mark for [`Self::written_since`].
    pub(super) fn enter(&mut self) -> usize {
        self.regions.push(self.journal.len());
        self.journal.len()
    }

    /// Closes a region and undoes its writes.
    pub(super) fn leave(&mut self) {
        let start = self.regions.pop().unwrap_or(0);
        for (slot, contents) in self.journal.drain(start..) {
            self.contents[slot.index()] = contents;
        }
    }

    /// The registers written since `mark`, perhaps more than once each, as they are now.
    pub(super) fn written_since(&self, mark: usize) -> impl Iterator<Item = (Slot, Lanes)> {
        self.journal[mark..].iter().map(|&(slot, _)| (slot, self.contents[slot.index()].lanes))
    }
}

#[inline(never)]
fn note(journal: &mut Vec<(Slot, Contents)>, slot: Slot, contents: &Contents) {
    journal.push((slot, *contents));
}
