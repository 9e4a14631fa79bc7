//! Structured control flow, and the edges along which registers leave a construct.

use super::error::{ensure, invalid, within};
use super::lane::Lanes;
use super::merge::Carried;
use super::registers::Slot;
use super::{Lifting, Result};
use crate::{Exit, Hint, Math, Op, Position, Scalar, Stage, Type, Value, limits};
use dxbc_parse::{Instruction, Instructions, Opcode, Operand, Test};
use smallvec::SmallVec;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Kind {
    #[default]
    Then,
    Else,
    Loop,
    Switch,
    /// A switch whose default has been seen.
    FullSwitch,
}

/// The ways to one place: where each leaves from, and the registers that differ from the start.
#[derive(Debug, Default)]
pub(super) struct Edges {
    /// Each with the end of its part of `registers`.
    pub(super) from: Vec<(Position, usize)>,
    pub(super) registers: Vec<(Slot, Lanes)>,
}

impl Edges {
    fn clear(&mut self) {
        self.from.clear();
        self.registers.clear();
    }

    fn add(&mut self, position: Position, registers: impl Iterator<Item = (Slot, Lanes)>) {
        self.registers.extend(registers);
        self.from.push((position, self.registers.len()));
    }
}

#[derive(Debug, Default)]
pub(super) struct Frame {
    kind: Kind,
    /// An `if`'s.
    condition: Option<Value>,
    /// Just before the construct, if it can be reached.
    before: Option<Position>,
    journal_mark: usize,
    /// Values numbered below this were made before the construct.
    pub(super) first_value: usize,
    pub(super) to_end: Edges,
    pub(super) to_top: Edges,
    pub(super) carried: Vec<Carried>,
    labels: Vec<u32>,
}

/// The open constructs. Closed ones stay behind them, for their memory.
#[derive(Debug, Default)]
pub(super) struct Frames {
    frames: Vec<Frame>,
    depth: usize,
    /// The depth at which the current function began.
    floor: usize,
    /// Whether some path has returned so far.
    has_returned: bool,
}

impl Frames {
    pub(super) fn clear(&mut self) {
        (self.depth, self.floor, self.has_returned) = (0, 0, false);
    }

    /// Whether neighbouring pixels may have taken different ways to get here.
    pub(super) fn may_diverge(&self, is_uniform: impl Fn(Value) -> bool) -> bool {
        let mut open = self.frames[self.floor..self.depth].iter();
        self.has_returned || open.any(|frame| !frame.condition.is_some_and(&is_uniform))
    }

    fn open(&mut self) -> &mut [Frame] {
        &mut self.frames[self.floor..self.depth]
    }

    pub(super) fn is_empty(&self) -> bool {
        self.depth == self.floor
    }

    /// Hides the calling function's constructs, and gives what [`Self::leave_function`] needs.
    pub(super) fn enter_function(&mut self) -> usize {
        std::mem::replace(&mut self.floor, self.depth)
    }

    pub(super) fn leave_function(&mut self, floor: usize) {
        self.floor = floor;
    }

    fn innermost(&mut self, kinds: &[Kind]) -> Result<&mut Frame> {
        let frame = self.open().last_mut().filter(|frame| kinds.contains(&frame.kind));
        frame.ok_or_else(|| {
            invalid("this instruction does not match the innermost if, loop or switch")
        })
    }
}

impl<'a> Lifting<'a, '_> {
    pub(super) fn flow(
        &mut self,
        instruction: &Instruction<'a>,
        code: &mut Instructions<'a>,
    ) -> Result {
        match instruction.opcode() {
            Opcode::If => self.begin_if(instruction),
            Opcode::Else => self.begin_else(),
            Opcode::Loop => self.begin_loop(code.clone()),
            Opcode::Switch => self.begin_switch(instruction.operands().read()?),
            Opcode::Case | Opcode::Default => self.begin_case(instruction, code),
            Opcode::EndIf => self.end(&[Kind::Then, Kind::Else]),
            Opcode::EndLoop => self.end(&[Kind::Loop]),
            Opcode::EndSwitch => self.end(&[Kind::Switch, Kind::FullSwitch]),
            Opcode::Break | Opcode::Breakc => self.exit(Exit::Break, instruction),
            Opcode::Continue | Opcode::Continuec => self.exit(Exit::Continue, instruction),
            Opcode::Discard => {
                ensure(self.b.stage == Stage::Pixel, "only a pixel shader can discard")?;
                self.conditionally(instruction, |lifting| {
                    lifting.b.emit(Op::Discard, Type::VOID, &[]);
                    Ok(())
                })
            }
            _ => {
                self.state.frames.has_returned |=
                    instruction.opcode() == Opcode::Retc || !self.state.frames.is_empty();
                self.conditionally(instruction, Self::ret)
            }
        }
    }

    /// Whether a conditional instruction acts.
    fn condition(&mut self, instruction: &Instruction<'a>) -> Result<Value> {
        let is_set = self.next_vector(&mut instruction.operands(), 1, Scalar::Bool)?;
        Ok(if instruction.test() == Test::NonZero {
            is_set
        } else {
            self.b.math(Math::Not, &[is_set])
        })
    }

    /// Lifts an action that writes no SSA register, under the instruction's test if it has one.
    pub(super) fn conditionally(
        &mut self,
        instruction: &Instruction<'a>,
        action: impl FnOnce(&mut Self) -> Result,
    ) -> Result {
        if !instruction.opcode().is_conditional() {
            return action(self);
        }
        let condition = self.condition(instruction)?;
        self.b.begin_if(condition, Hint::None);
        self.state.cache.enter();
        action(self)?;
        self.state.cache.leave();
        self.b.end();
        Ok(())
    }

    fn open(&mut self, kind: Kind) -> Result<&mut Frame> {
        let frames = &mut self.state.frames;
        within(frames.depth as u32 + 1, limits::FLOW_DEPTH, "the nesting of control flow")?;
        if frames.depth == frames.frames.len() {
            frames.frames.push(Frame::default());
        }
        let frame = &mut frames.frames[frames.depth];
        frames.depth += 1;
        (frame.kind, frame.condition) = (kind, None);
        frame.before = self.b.is_reachable().then(|| self.b.position());
        frame.journal_mark = self.state.registers.enter();
        frame.first_value = self.b.value_count();
        frame.to_end.clear();
        frame.to_top.clear();
        frame.carried.clear();
        frame.labels.clear();
        self.state.cache.enter();
        Ok(frame)
    }

    /// Records an edge from here to the top or the end of the innermost construct of one of these kinds.
    fn add_edge(&mut self, exit: Exit, kinds: &[Kind]) -> Result {
        let frame =
            self.state.frames.open().iter_mut().rev().find(|frame| kinds.contains(&frame.kind));
        let frame = frame.ok_or_else(|| invalid("there is no loop or switch to leave"))?;
        if self.b.is_reachable() {
            let edges = if exit == Exit::Break { &mut frame.to_end } else { &mut frame.to_top };
            edges.add(self.b.position(), self.state.registers.written_since(frame.journal_mark));
            within(edges.registers.len() as u32, limits::LIFTED_SIZE, "the lifted size")?;
        }
        Ok(())
    }

    fn next_region(&mut self) {
        self.state.registers.leave();
        self.state.registers.enter();
        self.state.cache.leave();
        self.state.cache.enter();
    }

    fn begin_if(&mut self, instruction: &Instruction<'a>) -> Result {
        let condition = self.condition(instruction)?;
        self.open(Kind::Then)?.condition = Some(condition);
        self.b.begin_if(condition, Hint::None);
        Ok(())
    }

    fn begin_else(&mut self) -> Result {
        self.state.frames.innermost(&[Kind::Then])?.kind = Kind::Else;
        self.add_edge(Exit::Break, &[Kind::Else])?;
        self.next_region();
        self.b.begin_else();
        Ok(())
    }

    fn begin_loop(&mut self, body: Instructions<'a>) -> Result {
        let mut carried = std::mem::take(&mut self.open(Kind::Loop)?.carried);
        self.plan_carried(body, &mut carried)?;
        self.b.begin_loop(Hint::None);
        self.start_carried(&mut carried);
        self.state.frames.innermost(&[Kind::Loop])?.carried = carried;
        Ok(())
    }

    fn begin_switch(&mut self, selector: Operand<'a>) -> Result {
        let selector = self.scalar_source(selector, Scalar::Int)?;
        self.open(Kind::Switch)?;
        self.b.begin_switch(selector, Hint::None);
        Ok(())
    }

    /// Takes this label and those straight after it as one case.
    fn begin_case(&mut self, first: &Instruction<'a>, code: &mut Instructions<'a>) -> Result {
        let (mut labels, mut is_default) = (SmallVec::<[Value; 8]>::new(), false);
        let mut next = Some(*first);
        while let Some(instruction) = next {
            if instruction.opcode() == Opcode::Default {
                self.state.frames.innermost(&[Kind::Switch])?.kind = Kind::FullSwitch;
                is_default = true;
            } else {
                let lane = self.scalar_lane(instruction.operands().read()?)?;
                let label =
                    lane.known_bits().ok_or_else(|| invalid("a case label is not a constant"))?;
                self.state.frames.innermost(&[Kind::Switch, Kind::FullSwitch])?.labels.push(label);
                labels.push(self.b.int(label as i32));
            }
            next = code
                .clone()
                .next()
                .transpose()?
                .filter(|next| matches!(next.opcode(), Opcode::Case | Opcode::Default));
            if next.is_some() {
                code.next();
            }
        }
        self.next_region();
        if is_default {
            self.b.begin_default(&labels)
        } else {
            self.b.begin_case(&labels)
        }
        Ok(())
    }

    fn exit(&mut self, exit: Exit, instruction: &Instruction<'a>) -> Result {
        let is_set = instruction
            .opcode()
            .is_conditional()
            .then(|| self.next_vector(&mut instruction.operands(), 1, Scalar::Bool));
        let is_set = is_set.transpose()?;
        self.add_edge(
            exit,
            if exit == Exit::Break {
                &[Kind::Loop, Kind::Switch, Kind::FullSwitch]
            } else {
                &[Kind::Loop]
            },
        )?;
        match is_set {
            Some(is_set) => self.b.exit_if(exit, is_set, instruction.test() == Test::NonZero),
            None => self.b.exit(exit),
        }
        Ok(())
    }

    fn end(&mut self, kinds: &[Kind]) -> Result {
        let is_loop = self.state.frames.innermost(kinds)?.kind == Kind::Loop;
        self.add_edge(if is_loop { Exit::Continue } else { Exit::Break }, kinds)?;
        let mut frame = std::mem::take(self.state.frames.innermost(kinds)?);
        self.state.frames.depth -= 1;
        self.state.registers.leave();
        self.state.cache.leave();
        self.b.end();

        frame.labels.sort_unstable();
        ensure(
            frame.labels.windows(2).all(|pair| pair[0] != pair[1]),
            "a switch has the same label twice",
        )?;
        if let (Kind::Then | Kind::Switch, Some(before)) = (frame.kind, frame.before) {
            frame.to_end.add(before, std::iter::empty());
        }
        self.finish_carried(&mut frame)?;
        self.merge_results(&mut frame)?;
        let depth = self.state.frames.depth;
        self.state.frames.frames[depth] = frame;
        Ok(())
    }
}
