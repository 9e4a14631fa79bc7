//! Builds a function anew, by moving its old code and by cloning regions of any function.
//!
//! Each instruction goes through the folding builder again, with its operands renamed. A branch on a
//! constant leaves only the region that is taken, code that can no longer be reached is dropped, and
//! merges are made afresh from the edges that are left.

use super::merger::{Label, Merger, Values};
use crate::analysis::ValueMap;
use crate::{Builder, Edge, Edges, FunctionId, Inst, Module, Op, Region, Value, When};
use foldhash::{HashMap, HashSet};

/// Rules beyond the builder's own folding.
pub(crate) trait Simplify {
    /// A simpler value for an instruction with these operands, if there is one.
    fn simplify(&self, b: &mut Builder<'_>, inst: Inst, operands: &[Value]) -> Option<Value>;
}

/// What becomes of the instructions that are passed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Mode {
    /// Those that do not change are taken over, so each can be passed once only.
    Move,
    /// They stay as they are, and can be passed again.
    Clone,
}

/// What a construct of the old code has become.
#[derive(Clone, Copy)]
enum Shape {
    /// The same kind of construct, with what its bypass carries.
    Kept { opener: Value },
    /// The one region of an `if` that is taken.
    Region,
    /// A block that starts at the one case of a switch that is taken.
    Block(Label),
}

pub(crate) struct Rewriter<'a> {
    pub(crate) out: Merger<'a>,
    pub(crate) mode: Mode,
    rules: &'a dyn Simplify,
    /// The new values of the old ones that have changed.
    renamed: ValueMap<Option<Value>>,
    /// By the old exit or marker that takes it.
    edges: HashMap<Value, Edge>,
    surveyed: HashSet<FunctionId>,
    /// By the marker of an old join: where edges to it go now.
    labels: HashMap<Value, Label>,
    open: Vec<Shape>,
    /// How many instructions and merged values have been passed.
    pub(crate) work: usize,
}

impl<'a> Rewriter<'a> {
    /// Empties a function, to be filled again. Also gives the first instruction of its old code.
    pub(crate) fn new(
        module: &'a mut Module,
        function: FunctionId,
        rules: &'a dyn Simplify,
    ) -> (Rewriter<'a>, Option<Value>) {
        let (head, renamed) = (module[function].head, ValueMap::with_room_for(module));
        module.spans.tabulate(module.insts.len());
        let mut rewriter = Rewriter {
            out: Merger::new(Builder::after(module, head)),
            mode: Mode::Move,
            rules,
            renamed,
            edges: HashMap::default(),
            surveyed: HashSet::default(),
            labels: HashMap::default(),
            open: Vec::new(),
            work: 0,
        };
        rewriter.survey(function);
        let first = rewriter.out.b.cut_after(head);
        (rewriter, first)
    }

    pub(crate) fn module(&self) -> &Module {
        &self.out.b
    }

    pub(crate) fn is_reachable(&self) -> bool {
        self.out.b.is_reachable()
    }

    fn survey(&mut self, function: FunctionId) {
        if self.surveyed.insert(function) {
            let (module, mut edges) = (&*self.out.b, Edges::default());
            let edge_at = |value| Some((value, edges.pass(module, value)?));
            let controls = module.body(function).filter(|&value| module[value].op.is_control());
            self.edges.extend(controls.filter_map(edge_at));
        }
    }

    /// Prepares to clone another function with these values for its parameters, and gives its first
    /// instruction.
    pub(crate) fn enter(&mut self, function: FunctionId, arguments: &[Value]) -> Option<Value> {
        self.survey(function);
        self.mode = Mode::Clone;
        for (index, &argument) in arguments.iter().enumerate() {
            self.rename(self.module().parameter_value(function, index), argument);
        }
        self.module().body(function).next()
    }

    /// Makes later code that names `old` name `new`.
    pub(crate) fn rename(&mut self, old: Value, new: Value) {
        self.renamed[old] = Some(new);
    }

    /// What stands for an old value now.
    pub(crate) fn value(&self, old: Value) -> Value {
        self.renamed[old].unwrap_or(old)
    }

    pub(crate) fn operands(&self, old: Value) -> Values {
        let mut operands = Values::from_slice(self.module().operands(old));
        operands.iter_mut().for_each(|operand| *operand = self.value(*operand));
        operands
    }

    fn along(&mut self, edge: Option<Edge>) -> Values {
        let copies = edge.into_iter().flat_map(|edge| edge.copies(self.module()));
        let values: Values = copies.map(|(_, source)| self.value(source)).collect();
        self.work += values.len();
        values
    }

    /// The values on the edge that an old exit or closing marker takes, if it can be reached.
    pub(crate) fn leaving(&mut self, old: Value) -> Values {
        self.along(self.edges.get(&old).copied().filter(|_| self.is_reachable()))
    }

    /// The values on the edge that an old opening marker takes.
    pub(crate) fn entering(&mut self, opener: Value) -> Values {
        self.along(Edge::at_start(self.module(), opener))
    }

    /// Makes `values` stand for the merges after an old marker.
    pub(crate) fn bind(&mut self, marker: Value, values: &[Value]) {
        self.renamed.extend(self.out.b.merges(marker).zip(values.iter().copied()));
    }

    /// Opens a block. Edges to the old join at `marker`, if one is given, will leave it.
    pub(crate) fn begin_block(&mut self, marker: Option<Value>) -> Label {
        let label = self.out.begin_block();
        self.labels.extend(marker.map(|marker| (marker, label)));
        label
    }

    /// Rewrites one old instruction, and gives the next that matters.
    pub(crate) fn pass(&mut self, old: Value) -> Option<Value> {
        let (op, next) = (self.module()[old].op, self.module().next(old));
        self.work += 1;
        let last_passed = match op {
            Op::Region(region, _) if region.opens() => self.begin(old, region),
            Op::Region(region, _) => self.next_region(old, region),
            Op::End => self.end(old),
            _ => {
                if self.is_reachable() && !op.is_merge() {
                    self.instruction(old);
                }
                return next;
            }
        };
        self.module().next(last_passed)
    }

    fn instruction(&mut self, old: Value) {
        let inst = self.module()[old];
        // Most have one to three operands, which are renamed without asking how many.
        let (few, many);
        let (operands, is_renamed) = match inst.padded_operands() {
            Some(held) => {
                few = held.map(|operand| self.value(operand));
                (&few[..inst.count.into()], few != held)
            }
            None => {
                many = self.operands(old);
                (&many[..], *many != *self.module().operands(old))
            }
        };
        let b = &mut self.out.b;
        let is_unchanged = self.mode == Mode::Move && !is_renamed && !b.may_fold(inst.op, operands);
        b.flags = inst.flags;
        b.set_span_of(old);
        let new = match inst.op {
            Op::Exit(_, when) => return self.exit(old, when, operands.first().copied()),
            Op::Return => return b.ret(operands.first().copied()),
            _ => self.rules.simplify(b, inst, operands),
        };
        match new {
            Some(new) => self.rename(old, new),
            None if is_unchanged => {
                b.insert(old);
                self.renamed.remove(old);
            }
            None => {
                let new = b.rebuild(inst, operands);
                self.rename(old, new);
            }
        }
    }

    fn exit(&mut self, old: Value, when: When, condition: Option<Value>) {
        let goal = self.edges.get(&old).and_then(|edge| self.labels.get(&edge.marker));
        let Some(&goal) = goal else { return };
        let values = self.leaving(old);
        self.out.jump(goal, condition.map(|condition| (condition, when)), values);
    }

    /// Like the other markers' functions, it gives the last old instruction that it has dealt with.
    fn begin(&mut self, opener: Value, region: Region) -> Value {
        let end = self.module().end_of(opener);
        if !self.is_reachable() {
            return end;
        }
        self.out.b.flags = self.module()[opener].flags & crate::Flags::PRECISE;
        self.out.b.set_span_of(opener);
        let operands = self.operands(opener);
        if let Some(known) = operands.first().and_then(|&operand| self.module().literal(operand)) {
            return self.begin_known(opener, region, known);
        }
        let label = self.out.begin(region, &operands);
        self.labels.insert(end, label);
        self.open.push(Shape::Kept { opener });
        if region.is_in_loop() {
            self.labels.insert(self.module().step_of(opener).unwrap_or(opener), label.repeat());
            self.carry(opener);
        }
        opener
    }

    fn carry(&mut self, opener: Value) {
        let merges: Values = self.module().merges(opener).collect();
        for (old, initial) in merges.into_iter().zip(self.entering(opener)) {
            let operands = self.module().operands(old);
            let keeps = |&round: &Value| {
                round == old
                    || round == operands[0]
                    || round == initial && self.module()[round].op.is_constant()
            };
            let changes = !operands[1..].iter().all(keeps);
            let new = self.out.carry(initial, changes);
            self.rename(old, new);
        }
    }

    /// Begins an `if` or a switch whose condition or selector has these bits.
    fn begin_known(&mut self, opener: Value, region: Region, bits: u64) -> Value {
        let module = self.module();
        let end = module.end_of(opener);
        let has_label = |&marker: &Value| {
            module.operands(marker).iter().any(|&label| module.literal(label) == Some(bits))
        };
        let takes_the_rest = |&marker: &Value| {
            matches!(module[marker].op, Op::Region(Region::Else | Region::Default, _))
        };
        let later = || module.later_markers(opener);
        let taken = match region {
            Region::Then(_) if bits == 1 => Some(opener),
            _ => later().find(has_label).or_else(|| later().find(takes_the_rest)),
        };
        let Some(taken) = taken else {
            let values = self.entering(opener);
            self.bind(end, &values);
            return end;
        };
        let shape = match region {
            Region::Then(_) => Shape::Region,
            _ => Shape::Block(self.begin_block(Some(end))),
        };
        self.open.push(shape);
        taken
    }

    fn next_region(&mut self, marker: Value, region: Region) -> Value {
        let falling = self.leaving(marker);
        match (self.open.last(), region) {
            (Some(Shape::Region), _) => {
                let end = self.module().end_of(marker);
                self.open.pop();
                self.bind(end, &falling);
                return end;
            }
            (Some(Shape::Kept { .. }), Region::Step) => {
                let arriving = self.out.begin_step(falling).unwrap_or_default();
                self.bind(marker, &arriving);
            }
            (Some(Shape::Kept { .. }), _) => {
                let labels = self.operands(marker);
                self.out.next_region(region, &labels, falling);
            }
            // One case runs into the next, if its end can be reached.
            (Some(Shape::Block(_)) | None, _) => {}
        }
        marker
    }

    fn end(&mut self, marker: Value) -> Value {
        let falling = self.leaving(marker);
        let results = match self.open.pop() {
            Some(Shape::Kept { opener }) => {
                let is_loop = matches!(self.module()[opener].op, Op::Region(Region::Loop(_), _));
                let bypassing = if is_loop { Values::new() } else { self.entering(opener) };
                self.out.end(falling, bypassing)
            }
            Some(Shape::Block(label)) => self.out.end_block(label, falling),
            Some(Shape::Region) | None => falling,
        };
        self.bind(marker, &results);
        marker
    }
}
