//! Gives each group of lanes the first register with components that are free while they live.

use super::groups::{Group, Groups};
use super::lives::{Life, lives};
use crate::error::within;
use crate::machine::{Home, Routine};
use crate::{Result, limits};
use arrayvec::ArrayVec;
use std::cmp::Reverse;
use std::collections::binary_heap::PeekMut;
use std::collections::{BTreeSet, BinaryHeap};

/// When each component of a register is taken.
type Taken = [Life; 4];

/// The registers that every group tries. Real shaders seldom have more.
const ALWAYS_TRIED: usize = 32;

#[derive(Default)]
struct File {
    registers: Vec<Taken>,
    /// The later registers that are tried too.
    tried: BTreeSet<usize>,
    /// Later registers that had no room, by when they may next have some. Trying each of them for
    /// each group would take quadratic time.
    resting: BinaryHeap<Reverse<(u32, usize)>>,
}

impl File {
    /// Finds room for lives of which the first begins at `start`, no earlier than the last group's.
    fn find(&mut self, start: u32, lives: &[&Life], is_double: bool) -> (usize, [u8; 4]) {
        while let Some(first) = self.resting.peek_mut().filter(|first| first.0.0 <= start) {
            self.tried.insert(PeekMut::pop(first).0.1);
        }
        let mut first = self.registers.iter().take(ALWAYS_TRIED).enumerate();
        if let Some(found) =
            first.find_map(|(at, taken)| Some((at, components(taken, lives, is_double)?)))
        {
            return found;
        }
        let mut next = ALWAYS_TRIED;
        while let Some(&register) = self.tried.range(next..).next() {
            let taken = &self.registers[register];
            if let Some(components) = components(taken, lives, is_double) {
                return (register, components);
            }
            let change = taken.iter().filter_map(|life| life.next_end(start)).min();
            self.tried.remove(&register);
            self.resting.push(Reverse((change.unwrap_or(start), register)));
            next = register + 1;
        }
        self.tried.extend(Some(self.registers.len()).filter(|&new| new >= ALWAYS_TRIED));
        self.registers.push(Taken::default());
        (self.registers.len() - 1, [0, 1, 2, 3])
    }
}

pub(super) fn allocate(routine: &mut Routine, groups: &Groups) -> Result<()> {
    let lives = lives(routine)?;
    let start =
        |group: &Group| group.lanes.iter().filter_map(|lane| lives[lane.index()].start()).min();
    let mut waiting: Vec<(u32, &Group)> =
        groups.all().filter_map(|group| Some((start(group)?, group))).collect();
    waiting.sort_by_key(|&(start, _)| start);

    let (mut file, in_arrays) = (File::default(), routine.arrays.iter().sum::<u32>() as usize);
    routine.homes = vec![Home::default(); routine.lane_count];
    for (start, group) in waiting {
        let wanted: ArrayVec<&Life, 4> =
            group.lanes.iter().map(|lane| &lives[lane.index()]).collect();
        let (register, components) = file.find(start, &wanted, group.is_double);
        within(register + 1 + in_arrays, limits::TEMPS, "the number of temporary registers")?;
        for ((lane, life), component) in group.lanes.iter().zip(wanted).zip(components) {
            file.registers[register][usize::from(component)].add(life);
            routine.homes[lane.index()] = Home { register: register as u32, component };
        }
    }
    routine.temps = file.registers.len() as u32;
    Ok(())
}

/// A free component for each life.
fn components(taken: &Taken, lives: &[&Life], is_double: bool) -> Option<[u8; 4]> {
    let is_free = |life: usize, component: u8| !taken[usize::from(component)].overlaps(lives[life]);
    if is_double {
        return [0, 2]
            .into_iter()
            .find(|&low| is_free(0, low) && is_free(1, low + 1))
            .map(|low| [low, low + 1, 0, 0]);
    }
    let mut free = ArrayVec::<u8, 4>::new();
    for life in 0..lives.len() {
        let mask =
            (0..4).filter(|&component| is_free(life, component)).fold(0, |mask, it| mask | 1 << it);
        free.push(Some(mask).filter(|&mask| mask != 0)?);
    }
    let mut chosen = [0; 4];
    choose(&free, 0, &mut chosen).then_some(chosen)
}

/// Chooses one bit of each mask in `free`, none twice and none of `used`.
fn choose(free: &[u8], used: u8, chosen: &mut [u8]) -> bool {
    let Some((&first, rest)) = free.split_first() else { return true };
    (0..4).filter(|component| first & !used & 1 << component != 0).any(|component| {
        chosen[0] = component;
        choose(rest, used | 1 << component, &mut chosen[1..])
    })
}
