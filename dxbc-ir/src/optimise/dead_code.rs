//! Dead-code removal.
//!
//! Assumes an entry point. Guarantees that each instruction left in a reached function has an
//! effect or feeds one, and records which functions are reached and how each global is used. It
//! also notes the loops and what may need a guard, which saves a later pass its own walk.
//!
//! ```text
//! %1 = load @a             %1 = load @a
//! %2 = add %1, %1    →     store @b, %1
//! store @b, %1
//! ```

use crate::analysis::may_need_guard;
use crate::{FunctionId, GlobalKind, ImageAction, Math, Module, Op, Region, Usage, Value};
use std::hint::select_unpredictable;

/// In a mark, besides its [`Usage`]: an array or struct is loaded or stored whole.
const COPIED: Usage = Usage::from_bits_retain(0x80);
/// In [`Role::first`], where it means nothing for the operand: the walk must look at the instruction.
const NOTABLE: Usage = Usage::from_bits_retain(0x40);

/// What an instruction means to this pass. It is worked out when the instruction is made, where
/// its kind is known without asking.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Role {
    /// Its own mark if nothing uses it.
    unused: Usage,
    /// What it does with its first operand. Without `NAMED` it hands on its own mark.
    first: Usage,
}

impl Role {
    #[inline(always)]
    pub(crate) fn of(module: &Module, op: Op, operands: &[Value]) -> Role {
        let copying = |usage: Usage| {
            let is_whole = operands.first().is_some_and(|&place| module[place].ty.is_aggregate());
            usage | Usage::NAMED | if is_whole { COPIED } else { Usage::empty() }
        };
        let first = match op {
            Op::Access => Usage::empty(),
            Op::Load | Op::ReadStatus | Op::Interpolate(_) => copying(Usage::READ),
            Op::Store | Op::StoreLanes(_) => copying(Usage::WRITTEN),
            Op::Atomic(_) => copying(Usage::READ | Usage::WRITTEN | Usage::ATOMIC),
            Op::Image(image) => match image.action {
                ImageAction::Texel => Usage::empty(),
                ImageAction::Size | ImageAction::Levels | ImageAction::Samples => Usage::NAMED,
                ImageAction::Store => Usage::NAMED | Usage::WRITTEN,
                ImageAction::Fetch => Usage::NAMED | Usage::READ | Usage::FETCHED,
                _ if image.compares() => Usage::NAMED | Usage::READ | Usage::COMPARED,
                _ => Usage::NAMED | Usage::READ,
            },
            _ => Usage::NAMED,
        };
        let is_notable = matches!(op, Op::Call(_) | Op::Discard | Op::Region(Region::Loop(_), _))
            || matches!(op, Op::Return) && !operands.is_empty()
            || is_power_or_derivative(op)
            || may_need_guard(module, op, operands);
        Role {
            unused: if op.has_effect() { Usage::NAMED } else { Usage::empty() },
            first: if is_notable { first | NOTABLE } else { first },
        }
    }

    /// What it does with its first operand, given its own mark.
    #[inline]
    fn use_of_first(self, own: Usage) -> Usage {
        select_unpredictable(self.first.contains(Usage::NAMED), self.first, own)
    }
}

#[inline(always)]
fn is_power_or_derivative(op: Op) -> bool {
    matches!(op, Op::Math(math) if math == Math::Pow || math.is_derivative())
}

/// The calls of one function in the reached code, or its returns of a value.
#[derive(Clone, Copy, Debug, Default)]
enum Seen {
    #[default]
    Never,
    Once(Value),
    Often,
}

impl Seen {
    fn add(&mut self, value: Value) {
        *self = if matches!(self, Seen::Never) { Seen::Once(value) } else { Seen::Often };
    }

    fn only(self) -> Option<Value> {
        if let Seen::Once(value) = self { Some(value) } else { None }
    }
}

/// The ways into and out of a function.
#[derive(Clone, Copy, Debug, Default)]
struct Crossings {
    calls: Seen,
    returns: Seen,
}

/// What the pass found, and its working memory.
#[derive(Clone, Debug, Default)]
pub(crate) struct Liveness {
    /// Callees first.
    pub(crate) functions: Vec<FunctionId>,
    /// Whether an array or struct is loaded from or stored to a global whole.
    pub(crate) copies_aggregates: bool,
    pub(crate) has_discard: bool,
    pub(crate) has_power_or_derivative: bool,
    /// The entry point that all this holds for. Any change to a list or an operand clears it.
    pub(crate) swept: Option<FunctionId>,
    /// By value: what its users do with it, which is nothing if it is dead. An access hands its
    /// mark on to its base, so a global's place ends with its usage.
    marks: Vec<Usage>,
    /// By function: whether it is reached and not yet sorted.
    waiting: Vec<bool>,
    /// By function.
    crossings: Vec<Crossings>,
    /// The instructions of the reached functions, each function's after its `Entry`.
    order: Vec<Value>,
    /// The positions in `order`, last first, of those that were unused when the walk came to them.
    unused: Vec<u32>,
    /// The positions in `order` of the instructions that may need a guard, dead or not.
    noted: Vec<u32>,
    /// The positions in `order` of the markers that open loops.
    loops: Vec<u32>,
    /// Each caller's `Entry`, and its callee.
    calls: Vec<(Value, FunctionId)>,
    pending: Vec<Value>,
    /// Functions being walked, each with the position in `calls` of its next.
    walks: Vec<(FunctionId, usize)>,
}

impl Liveness {
    pub(crate) fn clear(&mut self) {
        let Liveness {
            functions,
            copies_aggregates,
            has_discard,
            has_power_or_derivative,
            swept,
            marks,
            waiting,
            crossings,
            order,
            unused,
            noted,
            loops,
            calls,
            pending,
            walks,
        } = self;
        (*copies_aggregates, *has_discard, *has_power_or_derivative) = (false, false, false);
        *swept = None;
        functions.clear();
        marks.clear();
        waiting.clear();
        crossings.clear();
        order.clear();
        unused.clear();
        noted.clear();
        loops.clear();
        calls.clear();
        pending.clear();
        walks.clear();
    }

    /// How many instructions were of a kind that may need a guard.
    #[inline]
    pub(crate) fn noted_count(&self) -> usize {
        self.noted.len()
    }

    /// One of them, unless it was dead.
    #[inline]
    pub(crate) fn noted(&self, index: usize) -> Option<Value> {
        Some(self.order[self.noted[index] as usize]).filter(|&value| self.is_live(value))
    }

    /// The instruction that was left before it.
    pub(crate) fn before_noted(&self, index: usize) -> Value {
        self.live_before(self.noted[index])
    }

    /// For each loop, the instruction that was left before it, and its marker.
    pub(crate) fn loops(&self) -> impl Iterator<Item = (Value, Value)> {
        self.loops
            .iter()
            .map(|&position| (self.live_before(position), self.order[position as usize]))
    }

    /// The call of a function that has just one.
    pub(crate) fn only_call(&self, function: FunctionId) -> Option<Value> {
        self.crossings.get(function.index())?.calls.only()
    }

    /// The `return` of a function that has just one, and gives a value.
    pub(crate) fn only_return(&self, function: FunctionId) -> Option<Value> {
        self.crossings.get(function.index())?.returns.only()
    }

    #[inline]
    fn is_live(&self, value: Value) -> bool {
        !self.marks[value.index()].is_empty()
    }

    /// A function's `Entry` is always live.
    fn live_before(&self, position: u32) -> Value {
        let mut earlier = self.order[..position as usize].iter().copied();
        earlier.rfind(|&value| self.is_live(value)).unwrap_or(self.order[0])
    }

    /// Lists the functions that the entry point reaches, and puts their instructions in `order`.
    fn list(&mut self, module: &Module) {
        self.waiting.resize(module.functions.len(), false);
        self.crossings.resize(module.functions.len(), Crossings::default());
        self.pending.extend(module.entry.map(|entry| module[entry].head));
        while let Some(head) = self.pending.pop() {
            self.order.push(head);
            for value in module.following(head) {
                if module[value].role.first.contains(NOTABLE) {
                    self.note(module, head, value);
                }
                self.order.push(value);
            }
        }
        self.sort_functions(module);
    }

    /// `value` is in the function of `head`, and comes next in `order`.
    #[inline]
    fn note(&mut self, module: &Module, head: Value, value: Value) {
        let position = self.order.len() as u32;
        match module[value].op {
            Op::Discard => self.has_discard = true,
            op if is_power_or_derivative(op) => self.has_power_or_derivative = true,
            Op::Return => {
                if let Some(function) = module.function_with_head(head) {
                    self.crossings[function.index()].returns.add(value);
                }
            }
            Op::Region(..) => self.loops.push(position),
            Op::Call(callee) => {
                self.calls.push((head, callee));
                self.crossings[callee.index()].calls.add(value);
                if !std::mem::replace(&mut self.waiting[callee.index()], true) {
                    self.pending.push(module[callee].head);
                }
            }
            _ => self.noted.push(position),
        }
    }

    /// A depth-first walk of the calls, which finishes each function after those that it calls.
    fn sort_functions(&mut self, module: &Module) {
        self.calls.sort_by_key(|&(caller, _)| caller);
        let first_call = |function: FunctionId| {
            (function, self.calls.partition_point(|&(caller, _)| caller < module[function].head))
        };
        self.walks.extend(module.entry.map(first_call));
        while let Some((function, call)) = self.walks.pop() {
            match self.calls.get(call).filter(|it| it.0 == module[function].head) {
                Some(&(_, callee)) => {
                    self.walks.push((function, call + 1));
                    let is_new = std::mem::take(&mut self.waiting[callee.index()]);
                    self.walks.extend(is_new.then(|| first_call(callee)));
                }
                None => self.functions.push(function),
            }
        }
    }

    /// One backward walk sees every user before what it uses, but for the values that come round a
    /// loop. Those are followed afterwards.
    fn mark(&mut self, module: &Module) {
        let marks = &mut self.marks[..module.insts.len()];
        for (position, &value) in self.order.iter().enumerate().rev() {
            let inst = &module[value];
            let own = marks[value.index()] | inst.role.unused;
            if own.is_empty() {
                self.unused.push(position as u32);
                continue;
            }
            marks[value.index()] = own;
            match inst.held_operands().filter(|_| !matches!(inst.op, Op::Carried)) {
                Some([first, second, third]) => {
                    marks[first.index()] |= inst.role.use_of_first(own);
                    marks[second.index()] |= Usage::NAMED;
                    marks[third.index()] |= Usage::NAMED;
                }
                None if matches!(inst.op, Op::Carried) => self.pending.push(value),
                None => {
                    let operands = module.operands(value);
                    operands.iter().for_each(|operand| marks[operand.index()] |= Usage::NAMED);
                    marks[operands[0].index()] |= inst.role.use_of_first(own);
                }
            }
        }
        while let Some(value) = self.pending.pop() {
            let operands = module.operands(value);
            let mut usage = module[value].role.use_of_first(marks[value.index()]);
            for &operand in operands {
                if !marks[operand.index()].contains(usage) {
                    marks[operand.index()] |= usage;
                    self.pending.push(operand);
                }
                usage = Usage::NAMED;
            }
        }
    }
}

/// Removes instructions whose values nothing uses. It costs nothing if the code has not changed since.
pub fn remove_dead_code(module: &mut Module) {
    let Liveness { swept, marks, .. } = &module.liveness;
    if swept.is_some() && *swept == module.entry && marks.len() == module.value_count() {
        return;
    }
    let mut liveness = std::mem::take(&mut module.liveness);
    liveness.clear();
    liveness.marks.resize(module.value_count(), Usage::empty());
    liveness.order.reserve(module.value_count());
    liveness.list(module);
    liveness.mark(module);
    sweep(module, &liveness);
    liveness.copies_aggregates = record_usage(module, &liveness.marks).contains(COPIED);
    liveness.swept = module.entry;
    module.liveness = liveness;
}

/// Unlinks the dead instructions, last first, so that a run of them hands on what follows it.
fn sweep(module: &mut Module, Liveness { order, marks, unused, .. }: &Liveness) {
    for position in unused.iter().map(|&position| position as usize) {
        if marks[order[position].index()].is_empty() {
            module.unlink_after(order[position - 1]);
        }
    }
}

/// Gives each global the marks of its places, and returns all of those together.
fn record_usage(module: &mut Module, marks: &[Usage]) -> Usage {
    let mut all = Usage::empty();
    module.globals.iter_mut().for_each(|slot| slot.usage = Usage::empty());
    for &place in &module.global_places {
        let (Op::Global(id), mark) = (module[place].op, marks[place.index()]) else { continue };
        all |= mark;
        module.globals[id.index()].usage |= mark & Usage::all();
        // A host binds a counter through its buffer, so the buffer stays even if only the counter is used.
        if let GlobalKind::Resource(resource) = module[id].kind
            && let Some(buffer) = resource.counter_of
        {
            module.globals[buffer.index()].usage |= mark & Usage::NAMED;
        }
    }
    all
}

/// Removes the functions that none of `roots` reaches.
pub fn remove_functions_but(module: &mut Module, roots: &[FunctionId]) {
    let reached = module.reached_from(roots);
    for function in module.function_ids().filter(|function| !reached.contains(function)) {
        module.cut_after(module[function].head);
        module[function].is_removed = true;
    }
}

#[cfg(test)]
mod tests {
    use crate::text::after;

    #[test]
    fn only_what_feeds_an_effect_stays() {
        insta::assert_snapshot!(after(
            "compute shader
            @a: int, shared
            function unreached() -> void
              return
            entry main() -> void
              %used: int = load @a
              %unused: int = add %used, %used
              loop
                %idle: int = carried 0, %idle_next
                %count: int = carried 0, %count_next
                %idle_next: int = add %idle, 1
                %count_next: int = add %count, 1
                %done: bool = eq %count, %used
                break if %done
              end
              return",
            super::remove_dead_code
        ));
    }
}
