//! Where each lane holds a value that may yet be read.
//!
//! Instruction `n` reads at time `2n` and writes at `2n + 1`, so a result may take the place of a
//! source. Each lane is followed backwards from its reads, through the blocks that it lives in.

use crate::error::within;
use crate::machine::Routine;
use crate::{Result, limits};
use dxbc_parse::Opcode;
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

/// Straight code, up to and with an instruction of control flow.
#[derive(Default)]
struct Block {
    time: Range<u32>,
    predecessors: SmallVec<[usize; 2]>,
}

/// A construct that has begun.
struct Open {
    opcode: Opcode,
    /// The block that ends with its first instruction.
    head: usize,
    /// The blocks that jump past its end, or to its `else`.
    leaving: Vec<usize>,
}

fn blocks(routine: &Routine) -> Vec<Block> {
    let (mut blocks, mut open) = (vec![Block::default()], Vec::<Open>::new());
    for (end, inst) in
        (1..).map(|count| 2 * count).zip(&routine.code).filter(|(_, inst)| inst.is_flow())
    {
        let block = blocks.len() - 1;
        blocks[block].time.end = end;
        let predecessors = pass(inst.opcode, block, &mut open, &mut blocks);
        blocks.push(Block { time: end..end, predecessors });
    }
    blocks
}

/// The blocks that lead to the one after `block`, which ends with `opcode`.
fn pass(
    opcode: Opcode,
    block: usize,
    open: &mut Vec<Open>,
    blocks: &mut [Block],
) -> SmallVec<[usize; 2]> {
    use Opcode::*;
    let is_target = |it: &&mut Open| it.opcode == Loop || opcode == Break && it.opcode == Switch;
    let mut from = SmallVec::new();
    if !matches!(opcode, Else | Break | Continue | Ret | EndLoop | Switch) {
        from.push(block);
    }
    match opcode {
        If | Loop | Switch => open.push(Open {
            opcode,
            head: block,
            leaving: Vec::from_iter((opcode == If).then_some(block)),
        }),
        Else => from.extend(
            open.last_mut()
                .into_iter()
                .flat_map(|it| std::mem::replace(&mut it.leaving, vec![block])),
        ),
        Case | Default => from.extend(open.last().map(|it| it.head)),
        Break => open.iter_mut().rfind(is_target).into_iter().for_each(|it| it.leaving.push(block)),
        Continue | EndLoop => {
            open.iter_mut()
                .rfind(is_target)
                .into_iter()
                .for_each(|it| blocks[it.head + 1].predecessors.push(block));
        }
        _ => {}
    }
    if matches!(opcode, EndIf | EndLoop | EndSwitch) {
        from.extend(open.pop().into_iter().flat_map(|it| it.leaving));
    }
    from
}

/// The life of each lane.
pub(super) fn lives(routine: &Routine) -> Result<Vec<Life>> {
    // By lane: the times at which it is read or written, in order.
    let mut times = routine.by_lane::<SmallVec<[u32; 4]>>();
    for (time, inst) in (0..).step_by(2).zip(&routine.code) {
        inst.read_lanes(&routine.registers, |lane| times[lane.index()].push(time));
        inst.written_lanes().for_each(|lane| times[lane.index()].push(time + 1));
    }
    let blocks = blocks(routine);
    let mut tracer = Tracer {
        visited: vec![usize::MAX; blocks.len()],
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
    blocks: Vec<Block>,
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
        let next_block = self.blocks.partition_point(|block| block.time.start <= write);
        self.blocks.get(next_block).is_none_or(|next| last < next.time.start).then(|| {
            self.steps += times.len();
            Life(SmallVec::from_buf([write..last + 1]))
        })
    }

    fn trace(&mut self, lane: usize, times: &[u32]) -> Life {
        let Tracer { blocks, visited, spans, writes, steps } = self;
        writes.clear();
        writes.extend(times.iter().filter(|&time| time % 2 == 1));
        spans.clear();
        spans.extend(writes.iter().map(|&time| time..time + 1));
        let block_at = |time: u32| blocks.partition_point(|block| block.time.start <= time) - 1;
        let reads = times.iter().filter(|&time| time % 2 == 0);
        let mut waiting: SmallVec<[(usize, u32); 8]> =
            reads.map(|&time| (block_at(time), time + 1)).collect();
        while let Some((block, end)) = waiting.pop() {
            let Block { time, predecessors } = &blocks[block];
            let write = writes[..writes.partition_point(|&write| write < end)]
                .last()
                .filter(|&&write| write >= time.start);
            spans.push(write.copied().unwrap_or(time.start)..end);
            for &earlier in predecessors.iter().filter(|_| write.is_none()) {
                if std::mem::replace(&mut visited[earlier], lane) != lane {
                    waiting.push((earlier, blocks[earlier].time.end));
                }
            }
        }
        *steps += spans.len();
        Life::from_spans(spans)
    }
}
