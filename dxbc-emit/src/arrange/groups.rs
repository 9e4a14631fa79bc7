//! The lanes that must share a register.

use crate::machine::Lane;
use arrayvec::ArrayVec;

#[derive(Clone, Debug, Default)]
pub(super) struct Group {
    pub(super) lanes: ArrayVec<Lane, 4>,
    /// Whether they are the words of a double, which take `xy` or `zw` in order.
    pub(super) is_double: bool,
}

pub(super) struct Groups {
    /// By lane: the lane at whose position its group is.
    owners: Vec<Lane>,
    groups: Vec<Group>,
    /// What [`Groups::undo`] puts back, the last first.
    replaced: Vec<(Lane, Group)>,
}

impl Groups {
    pub(super) fn new(count: usize) -> Groups {
        // Gathering adds some lanes.
        let room = count + count / 4;
        let (owners, groups) = (Vec::with_capacity(room), Vec::with_capacity(room));
        let mut groups = Groups { owners, groups, replaced: Vec::new() };
        (0..count as u32).for_each(|lane| groups.add(Lane(lane)));
        groups
    }

    /// Gives the next lane a group of its own.
    pub(super) fn add(&mut self, lane: Lane) {
        self.owners.push(lane);
        self.groups.push(Group { lanes: [lane].into_iter().collect(), is_double: false });
    }

    pub(super) fn all(&self) -> impl Iterator<Item = &Group> {
        self.groups.iter().filter(|group| !group.lanes.is_empty())
    }

    pub(super) fn of(&self, lane: Lane) -> &Group {
        &self.groups[self.owners[lane.index()].index()]
    }

    pub(super) fn are_together(&self, a: Lane, b: Lane) -> bool {
        self.owners[a.index()] == self.owners[b.index()]
    }

    /// Joins the groups of each pair, or none if one would outgrow a register.
    pub(super) fn join(&mut self, pairs: impl IntoIterator<Item = [Lane; 2]>) -> bool {
        self.replaced.clear();
        let fits = pairs.into_iter().all(|pair| self.join_pair(pair));
        if !fits {
            self.undo();
        }
        fits
    }

    /// Makes two lanes the words of a double, unless either has other company.
    pub(super) fn make_double(&mut self, words: [Lane; 2]) -> bool {
        let are_free =
            words[0] != words[1] && words.iter().all(|&word| self.of(word).lanes.len() == 1);
        if are_free && self.join([words]) {
            self.groups[self.owners[words[0].index()].index()].is_double = true;
        }
        self.of(words[0]).is_double && *self.of(words[0]).lanes == words
    }

    fn join_pair(&mut self, pair: [Lane; 2]) -> bool {
        let [kept, moved] = pair.map(|lane| self.owners[lane.index()]);
        let [first, second] = [kept, moved].map(|owner| &self.groups[owner.index()]);
        if kept == moved
            || first.is_double
            || second.is_double
            || first.lanes.len() + second.lanes.len() > 4
        {
            return kept == moved;
        }
        self.replaced.extend([(kept, first.clone()), (moved, second.clone())]);
        for lane in self.groups[moved.index()].lanes.take() {
            self.owners[lane.index()] = kept;
            self.groups[kept.index()].lanes.push(lane);
        }
        true
    }

    fn undo(&mut self) {
        while let Some((owner, group)) = self.replaced.pop() {
            group.lanes.iter().for_each(|lane| self.owners[lane.index()] = owner);
            self.groups[owner.index()] = group;
        }
    }
}
