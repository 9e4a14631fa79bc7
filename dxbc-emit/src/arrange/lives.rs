//! Where each lane holds a value that may yet be read.
//!
//! Instruction `n` reads at time `2n` and writes at `2n + 1`, so a result may take the place of a
//! source. Each lane is followed backwards from its reads, through the blocks that it lives in.
//! Constructs that do not write it are passed in one step, or time would grow with lanes times blocks.

use super::blocks::{Block, Blocks};
use crate::error::within;
use crate::machine::Routine;
use crate::{Result, limits};
use smallvec::SmallVec;
use std::ops::Range;

/// Spans of time, in order and apart.
#[derive(Clone, Debug, Default)]
pub(super) struct Life(SmallVec<[Range<u32>; 1]>);

impl Life {
    pub(super) fn start(&self) -> Option<u32> {
        self.0.first().map(|span| span.start)
    }

    /// The first time after `time` at which it stops holding a value.
    pub(super) fn next_end(&self, time: u32) -> Option<u32> {
        self.0.get(self.0.partition_point(|span| span.end <= time)).map(|span| span.end)
    }

    pub(super) fn size(&self) -> usize {
        self.0.len()
    }

    /// It takes time in proportion to `other`.
    pub(super) fn overlaps(&self, other: &Life) -> bool {
        other.0.iter().any(|span| {
            let later = self.0.partition_point(|own| own.end <= span.start);
            self.0.get(later).is_some_and(|own| own.start < span.end)
        })
    }

    /// Adds a life that it does not overlap.
    pub(super) fn add(&mut self, other: &Life) {
        for span in &other.0 {
            let later = self.0.partition_point(|own| own.end <= span.start);
            match later.checked_sub(1).map(|earlier| &mut self.0[earlier]) {
                Some(earlier) if earlier.end == span.start => earlier.end = span.end,
                _ => self.0.insert(later, span.clone()),
            }
        }
    }

    fn from_spans(spans: &mut [Range<u32>]) -> Life {
        spans.sort_unstable_by_key(|span| span.start);
        let mut life = Life::default();
        for span in spans {
            match life.0.last_mut() {
                Some(last) if last.end >= span.start => last.end = last.end.max(span.end),
                _ => life.0.push(span.clone()),
            }
        }
        life
    }
}

/// The life of each lane.
pub(super) fn lives(routine: &Routine) -> Result<Vec<Life>> {
    // By lane: the times at which it is read or written, in order.
    let mut times = routine.by_lane::<SmallVec<[u32; 4]>>();
    for (time, inst) in (0..).step_by(2).zip(&routine.code) {
        inst.read_lanes(&routine.registers, |lane| times[lane.index()].push(time));
        inst.written_lanes().for_each(|lane| times[lane.index()].push(time + 1));
    }
    let blocks = Blocks::of(routine);
    let mut tracer = Tracer {
        visited: vec![usize::MAX; blocks.all.len()],
        blocks,
        spans: Vec::new(),
        writes: Vec::new(),
        steps: 0,
    };
    let mut lives = Vec::with_capacity(times.len());
    for (lane, times) in times.iter().enumerate() {
        lives.push(tracer.within_block(times).unwrap_or_else(|| tracer.trace(lane, times)));
        within(tracer.steps, limits::WORDS, "the number of branches that all values live across")?;
    }
    Ok(lives)
}

struct Tracer {
    blocks: Blocks,
    /// By block: the last lane that was found to live at its end.
    visited: Vec<usize>,
    spans: Vec<Range<u32>>,
    writes: Vec<u32>,
    steps: usize,
}

impl Tracer {
    /// The life of a lane that is not used, or is written once and then read only in the same block.
    fn within_block(&mut self, times: &[u32]) -> Option<Life> {
        let Some((&write, reads)) = times.split_first() else { return Some(Life::default()) };
        if write % 2 == 0 || reads.iter().any(|time| time % 2 == 1) {
            return None;
        }
        let last = reads.last().copied().unwrap_or(write);
        let next_block = self.blocks.all.get(self.blocks.at(write) + 1);
        next_block.is_none_or(|next| last < next.time.start).then(|| {
            self.steps += times.len();
            Life(SmallVec::from_elem(write..last + 1, 1))
        })
    }

    fn trace(&mut self, lane: usize, times: &[u32]) -> Life {
        let Tracer { blocks, visited, spans, writes, steps } = self;
        writes.clear();
        writes.extend(times.iter().filter(|&time| time % 2 == 1));
        spans.clear();
        spans.extend(writes.iter().map(|&time| time..time + 1));
        let reads = times.iter().filter(|&time| time % 2 == 0);
        let mut waiting: SmallVec<[(usize, u32); 8]> =
            reads.map(|&time| (blocks.at(time), time + 1)).collect();
        while let Some((block, end)) = waiting.pop() {
            let Block { time, predecessors, .. } = &blocks.all[block];
            let write = writes[..writes.partition_point(|&write| write < end)].last().copied();
            if let Some(write) = write.filter(|&write| write >= time.start) {
                spans.push(write..end);
                continue;
            }
            let first = blocks.first_in_chain(block, write.unwrap_or(0));
            spans.push(first.map_or(time.start, |first| blocks.all[first].time.end)..end);
            for &earlier in if first.is_some() { first.as_slice() } else { predecessors } {
                if std::mem::replace(&mut visited[earlier], lane) != lane {
                    waiting.push((earlier, blocks.all[earlier].time.end));
                }
            }
        }
        *steps += spans.len();
        Life::from_spans(spans)
    }
}
