//! Structured control flow: from regions to blocks, merge instructions and phis.

use crate::Discard;
use crate::limits;
use crate::section::Id;
use crate::writer::Writer;
use dxbc_ir::{Hint, Join, Op as Ir, Region, Type, Value, When};
use smallvec::SmallVec;
use spirv::{Capability, LoopControl, Op, SelectionControl};

/// The labels of the blocks that branch to one place, in program order.
type Edges = SmallVec<[Id; 12]>;

/// An `if`, loop or switch being written.
#[derive(Debug)]
pub(crate) struct Construct {
    opener: Value,
    /// The block that holds the merge instruction.
    header: Id,
    merge: Id,
    /// The label of the `else`, of the continue block, or of the next case.
    next: Id,
    /// By join.
    edges: [Edges; 2],
    /// Where a loop's phis start in the code.
    phis: usize,
}

/// The words of a phi with two edges, and the place of the second edge's value and block among them.
const LOOP_PHI_WORDS: usize = 7;
const LOOP_PHI_BACK_EDGE: usize = 5;

fn selection_control(hint: Hint) -> u32 {
    match hint {
        Hint::None => SelectionControl::NONE.bits(),
        Hint::Flatten => SelectionControl::FLATTEN.bits(),
        Hint::Keep => SelectionControl::DONT_FLATTEN.bits(),
    }
}

fn loop_control(hint: Hint) -> u32 {
    match hint {
        Hint::None => LoopControl::NONE.bits(),
        Hint::Flatten => LoopControl::UNROLL.bits(),
        Hint::Keep => LoopControl::DONT_UNROLL.bits(),
    }
}

impl Writer<'_> {
    fn label(&mut self, label: Id) {
        self.out.code.op(Op::Label, [label]);
        self.block = Some(label);
    }

    /// Ends the current block, if it is open, with a branch.
    fn branch(&mut self, target: Id) {
        if self.block.take().is_some() {
            self.out.code.op(Op::Branch, [target]);
        }
    }

    /// Notes that the current block takes the edge of `op`, if it has one.
    fn take_edge(&mut self, op: Ir) -> Option<dxbc_ir::Arrival> {
        let arrival = self.out.flow.arrival(op)?;
        self.out.flow.data_mut(arrival.depth).edges[arrival.join as usize].extend(self.block);
        Some(arrival)
    }

    pub(super) fn region(&mut self, region: Region, marker: Value) {
        let construct = match region {
            Region::Then(hint) => self.begin_if(marker, hint),
            Region::Loop(hint) => self.begin_loop(marker, hint),
            Region::Switch(hint) => self.begin_switch(marker, hint),
            Region::Else | Region::Step | Region::Case | Region::Default => {
                return self.next_region(region, marker);
            }
        };
        self.out.flow.begin(region, construct);
    }

    fn new_construct(&mut self, opener: Value) -> Construct {
        if self.out.flow.open().len() >= limits::NESTING {
            self.refuse("control flow nests deeper than SPIR-V's 1,023 levels");
        }
        let (header, merge) = (self.block.unwrap_or(0), self.new_id());
        Construct { opener, header, merge, next: 0, edges: Default::default(), phis: 0 }
    }

    fn begin_if(&mut self, marker: Value, hint: Hint) -> Construct {
        let mut construct = self.new_construct(marker);
        construct.next =
            if self.module.has_bypass(marker) { construct.merge } else { self.new_id() };
        let (condition, then) = (self.id(self.module.operands(marker)[0]), self.new_id());
        self.out.code.op(Op::SelectionMerge, [construct.merge, selection_control(hint)]);
        self.out.code.op(Op::BranchConditional, [condition, then, construct.next]);
        self.label(then);
        construct
    }

    fn begin_loop(&mut self, marker: Value, hint: Hint) -> Construct {
        let mut construct = self.new_construct(marker);
        let before = std::mem::replace(&mut construct.header, self.new_id());
        construct.next = self.new_id();
        self.branch(construct.header);
        self.label(construct.header);
        construct.phis = self.out.code.words.len();
        for carried in self.module.merges(marker) {
            // The initial value also stands in for the one that comes round, until that is known.
            let initial = self.id(self.module.operands(carried)[0]);
            let phi = self.op(
                Op::Phi,
                self.module[carried].ty,
                [initial, before, initial, construct.next],
            );
            self.out.value_ids[carried.index()] = phi;
        }
        let body = self.new_id();
        self.out.code.op(Op::LoopMerge, [construct.merge, construct.next, loop_control(hint)]);
        self.branch(body);
        self.label(body);
        construct
    }

    fn begin_switch(&mut self, marker: Value, hint: Hint) -> Construct {
        let (module, mut construct) = (self.module, self.new_construct(marker));
        let selector = self.id(module.operands(marker)[0]);
        let (mut default, mut targets) = (construct.merge, SmallVec::<[u32; 64]>::new());
        for case in module.later_markers(marker).filter(|&case| module[case].op != Ir::End) {
            let label = self.new_id();
            if construct.next == 0 {
                construct.next = label;
            }
            if matches!(module[case].op, Ir::Region(Region::Default, _)) {
                default = label;
            } else {
                let literals =
                    module.operands(case).iter().filter_map(|&literal| module.literal(literal));
                targets.extend(literals.flat_map(|literal| [literal as u32, label]));
            }
        }
        if targets.len() / 2 > limits::SWITCH_LABELS {
            self.refuse("a switch has more than SPIR-V's 16,383 labels");
        }
        self.out.code.op(Op::SelectionMerge, [construct.merge, selection_control(hint)]);
        self.out.code.list(Op::Switch, [selector, default], &targets);
        self.block = None;
        construct
    }

    fn next_region(&mut self, region: Region, marker: Value) {
        self.take_edge(self.module[marker].op);
        let Some(open) = self.out.flow.innermost_mut() else { return };
        let Construct { merge, next, .. } = open.data;
        // The cases take consecutive labels.
        open.data.next += u32::from(region.is_in_switch());
        let repeats = std::mem::take(&mut open.data.edges[Join::Repeat as usize]);
        self.out.flow.next_region(region);
        self.branch(if region == Region::Else { merge } else { next });
        self.label(next);
        self.merge_results(marker, &repeats);
    }

    pub(super) fn end(&mut self, marker: Value) {
        self.take_edge(Ir::End);
        let has_bypass = self.out.flow.has_bypass();
        let Some(closed) = self.out.flow.end() else { return };
        let mut construct = closed.data;
        match closed.region {
            Region::Loop(_) => self.close_body(&construct),
            Region::Step => self.close_step(&construct),
            _ => self.branch(construct.merge),
        }
        let ends = &mut construct.edges[Join::End as usize];
        ends.extend(has_bypass.then_some(construct.header));
        self.label(construct.merge);
        if ends.is_empty() {
            self.unreachable();
        }
        self.merge_results(marker, ends);
    }

    /// naga takes a case that ends in `OpUnreachable` to run into the next, so for wgpu it returns.
    fn unreachable(&mut self) {
        let open = self.out.flow.open();
        let may_return = open.iter().all(|it| it.region != Region::Step);
        if !(self.options.for_wgpu && may_return && open.iter().any(|it| it.region.is_in_switch()))
        {
            self.terminate(Op::Unreachable, &[]);
        } else if self.result == Type::VOID {
            self.terminate(Op::Return, &[]);
        } else {
            let nothing = self.null(self.result);
            self.terminate(Op::ReturnValue, &[nothing]);
        }
    }

    fn merge_results(&mut self, marker: Value, edges: &[Id]) {
        let module = self.module;
        for result in module.merges(marker) {
            self.out.value_ids[result.index()] =
                self.merge(module[result].ty, module.operands(result), edges);
        }
    }

    /// A loop without a step still has a continue block, where its carried values merge.
    fn close_body(&mut self, construct: &Construct) {
        self.branch(construct.next);
        self.label(construct.next);
        self.complete_carried(construct, construct.next);
        self.branch(construct.header);
    }

    /// A step that ends with its test has already branched back.
    fn close_step(&mut self, construct: &Construct) {
        match construct.edges[Join::Repeat as usize].first().copied().or(self.block) {
            Some(last_block) => self.complete_carried(construct, last_block),
            None => self.refuse("Vulkan cannot have a loop whose step never ends"),
        }
        self.branch(construct.header);
    }

    /// Gives the phis at a loop's top what comes round from the block `from`.
    fn complete_carried(&mut self, construct: &Construct, from: Id) {
        let module = self.module;
        for (index, carried) in module.merges(construct.opener).enumerate() {
            if let [_, values @ ..] = module.operands(carried)
                && !values.is_empty()
            {
                let edges = &construct.edges[Join::Repeat as usize];
                let next = self.merge(module[carried].ty, values, edges);
                let at = construct.phis + index * LOOP_PHI_WORDS + LOOP_PHI_BACK_EDGE;
                self.out.code.words[at..][..2].copy_from_slice(&[next, from]);
            }
        }
    }

    fn merge(&mut self, ty: Type, values: &[Value], edges: &[Id]) -> Id {
        if let [only] = *values {
            return self.id(only);
        }
        if let (&[first, second], &[from, other]) = (values, edges) {
            let pairs = [self.id(first), from, self.id(second), other];
            return self.op(Op::Phi, ty, pairs);
        }
        let pairs: SmallVec<[Id; 32]> =
            values.iter().zip(edges).flat_map(|(&value, &edge)| [self.id(value), edge]).collect();
        self.op_list(Op::Phi, ty, &pairs)
    }

    pub(super) fn exit(&mut self, op: Ir, when: When, operands: &[Value]) {
        let Some(arrival) = self.take_edge(op) else { return };
        self.out.flow.jump(op);
        let is_step = self.out.flow.open()[arrival.depth].region == Region::Step;
        let construct = self.out.flow.data_mut(arrival.depth);
        let target = if arrival.join == Join::End { construct.merge } else { construct.next };
        // A `do` loop's test is also its back edge.
        let back_edge = is_step.then_some(construct.header);
        construct.edges[Join::Repeat as usize].extend(self.block.filter(|_| is_step));
        let &[condition] = operands else {
            return self.branch(target);
        };
        let (condition, onward) = (self.id(condition), back_edge.unwrap_or_else(|| self.new_id()));
        let [if_true, if_false] =
            if when == When::True { [target, onward] } else { [onward, target] };
        self.terminate(Op::BranchConditional, &[condition, if_true, if_false]);
        if back_edge.is_none() {
            self.label(onward);
        }
    }

    fn terminate(&mut self, op: Op, operands: &[u32]) {
        self.out.code.list(op, [], operands);
        self.block = None;
    }

    pub(super) fn ret(&mut self, operands: &[Value]) {
        self.out.flow.jump(Ir::Return);
        match operands.first().map(|&value| self.id(value)) {
            Some(value) => self.terminate(Op::ReturnValue, &[value]),
            None => self.terminate(Op::Return, &[]),
        }
    }

    pub(super) fn discard(&mut self, discard: Value) {
        if self.discard == Discard::Demote {
            self.out.needs.demotion();
            return self.out.code.op(Op::DemoteToHelperInvocation, []);
        }
        let mut after = self.module.following(discard).map(|value| self.module[value].op);
        let ends_plain_if = self
            .out
            .flow
            .open()
            .last()
            .is_some_and(|construct| matches!(construct.region, Region::Then(_)))
            && after.next() == Some(Ir::End)
            && after.next() != Some(Ir::Result);
        if ends_plain_if {
            return self.terminate(Op::Kill, &[]);
        }
        // `OpKill` ends its block, and what follows must still be reached in form.
        let (always, kill, rest) = (self.number(Type::BOOL, 1), self.new_id(), self.new_id());
        self.out.code.op(Op::SelectionMerge, [rest, SelectionControl::NONE.bits()]);
        self.out.code.op(Op::BranchConditional, [always, kill, rest]);
        self.label(kill);
        self.terminate(Op::Kill, &[]);
        self.label(rest);
    }

    /// An emit or cut, in its plain form unless the shader has several streams.
    pub(super) fn stream_op(&mut self, [plain, streamed]: [Op; 2], stream: u8) {
        self.out.needs.stream(stream);
        if !self.out.needs.has(Capability::GeometryStreams) {
            return self.out.code.op(plain, []);
        }
        let stream = self.uint(stream.into());
        self.out.code.op(streamed, [stream]);
    }
}
