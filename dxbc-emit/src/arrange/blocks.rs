//! The ways that control can take through a routine, in the times of [`lives`](super::lives).

use crate::machine::Routine;
use dxbc_parse::Opcode;
use smallvec::SmallVec;
use std::ops::Range;

/// Straight code, up to and with an instruction of control flow.
#[derive(Default)]
pub(super) struct Block {
    pub(super) time: Range<u32>,
    pub(super) predecessors: SmallVec<[usize; 2]>,
    /// Its place among [`Blocks::chains`].
    chain: Option<usize>,
}

pub(super) struct Blocks {
    pub(super) all: Vec<Block>,
    /// By instruction: its block.
    homes: Vec<u32>,
    /// Blocks in order, with one construct between each and the next, all of which leads to that
    /// next one. So what lives there lives in the whole construct, unless the construct writes it.
    chains: Vec<SmallVec<[usize; 4]>>,
}

/// A construct that has begun.
struct Open {
    opcode: Opcode,
    /// The block that ends with its first instruction.
    head: usize,
    /// The blocks that jump past its end, or to its `else`.
    leaving: Vec<usize>,
}

impl Blocks {
    pub(super) fn of(routine: &Routine) -> Blocks {
        let homes = Vec::with_capacity(routine.code.len());
        let mut blocks = Blocks { all: vec![Block::default()], homes, chains: Vec::new() };
        let (mut open, mut reaching) = (Vec::<Open>::new(), Vec::new());
        let ends = (1..).map(|count| 2 * count).zip(&routine.code);
        for (end, inst) in ends.filter(|(_, inst)| inst.is_flow()) {
            let block = blocks.all.len() - 1;
            let closed = open.last().filter(|_| closes(inst.opcode)).map(|it| it.head);
            blocks.all[block].time.end = end;
            blocks.homes.resize(end as usize / 2, block as u32);
            let predecessors = pass(inst.opcode, block, &mut open, &mut blocks.all);
            blocks.all.push(Block { time: end..end, predecessors, chain: None });
            if let Some(head) = closed.filter(|&head| blocks.all_lead_to_last(head, &mut reaching))
            {
                blocks.chain_last_to(head);
            }
        }
        blocks
    }

    /// The block that has this time.
    pub(super) fn at(&self, time: u32) -> usize {
        self.homes.get(time as usize / 2).map_or(self.all.len() - 1, |&block| block as usize)
    }

    /// The first block of the chain up to `block` that ends after `time`, unless that is `block`.
    pub(super) fn first_in_chain(&self, block: usize, time: u32) -> Option<usize> {
        let chain = &self.chains[self.all[block].chain?];
        let first = chain.partition_point(|&earlier| self.all[earlier].time.end <= time);
        chain.get(first).copied().filter(|&first| first < block)
    }

    /// Whether each block from `head` on has a way to the last one. `reaching` is working memory.
    fn all_lead_to_last(&self, head: usize, reaching: &mut Vec<bool>) -> bool {
        let last = self.all.len() - 1;
        reaching.clear();
        reaching.resize(last - head, false);
        let mut waiting = SmallVec::<[usize; 8]>::from_slice(&[last]);
        while let Some(block) = waiting.pop() {
            for &earlier in &self.all[block].predecessors {
                if !std::mem::replace(&mut reaching[earlier - head], true) && earlier != head {
                    waiting.push(earlier);
                }
            }
        }
        !reaching.contains(&false)
    }

    fn chain_last_to(&mut self, head: usize) {
        let Blocks { all, chains, .. } = self;
        let last = all.len() - 1;
        let chain = *all[head].chain.get_or_insert_with(|| {
            chains.push(SmallVec::from_slice(&[head]));
            chains.len() - 1
        });
        chains[chain].push(last);
        all[last].chain = Some(chain);
    }
}

fn closes(opcode: Opcode) -> bool {
    matches!(opcode, Opcode::EndIf | Opcode::EndLoop | Opcode::EndSwitch)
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
    if closes(opcode) {
        from.extend(open.pop().into_iter().flat_map(|it| it.leaving));
    }
    from
}
