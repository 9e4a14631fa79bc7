//! What decides how each loop and switch of a function is left.

use crate::{Exit, Flow, FunctionId, Join, Module, Op, Value};
use foldhash::HashMap;

/// How control goes through one construct.
#[derive(Clone, Debug, Default)]
pub(crate) struct Course {
    /// The conditions and selectors that decide by which edge it is left.
    pub(crate) deciders: Vec<Value>,
    pub(crate) has_continue: bool,
    /// Whether it is a loop with an edge back to its top.
    pub(crate) repeats: bool,
    /// How many instructions it has.
    pub(crate) size: usize,
}

#[derive(Debug, Default)]
pub(crate) struct Control {
    /// By opening marker.
    courses: HashMap<Value, Course>,
    /// By carried value or result: the opening marker of its construct.
    owners: HashMap<Value, Value>,
}

struct Open {
    opener: Value,
    /// The instructions before it.
    start: usize,
    course: Course,
    /// The outermost construct that already has this one's condition among its deciders.
    decides_from: usize,
}

impl Control {
    pub(crate) fn of(module: &Module, function: FunctionId) -> Control {
        let (mut control, mut flow) = (Control::default(), Flow::<Open>::default());
        let mut owner = None;
        for (position, value) in module.body(function).enumerate() {
            let op = module[value].op;
            if !op.is_control() && !op.is_merge() {
                continue;
            }
            note_edge(&mut flow, module, value);
            let depth = flow.open().len();
            let closed = flow.pass(op, || Open {
                opener: value,
                start: position,
                course: Course { deciders: module.operands(value).to_vec(), ..Course::default() },
                decides_from: depth,
            });
            if let Some(Open { opener, start, course, .. }) = closed.map(|closed| closed.data) {
                control.courses.insert(opener, Course { size: position - start, ..course });
                owner = Some(opener);
            } else if matches!(op, Op::Region(..)) {
                owner = flow.open().last().map(|construct| construct.data.opener);
            } else if op.is_merge() {
                control.owners.extend(owner.map(|owner| (value, owner)));
            }
        }
        control
    }

    pub(crate) fn course(&self, opener: Value) -> Option<&Course> {
        self.courses.get(&opener)
    }

    /// The opening marker of the construct that a carried value or result belongs to.
    pub(crate) fn owner(&self, merge: Value) -> Option<Value> {
        self.owners.get(&merge).copied()
    }
}

fn note_edge(flow: &mut Flow<Open>, module: &Module, value: Value) {
    let op = module[value].op;
    if op == Op::Return {
        let outermost_loop = flow.open().iter().position(|open| open.region.is_in_loop());
        outermost_loop.into_iter().for_each(|depth| note_way_out(flow, module, depth));
    }
    let Some(arrival) = flow.arrival(op) else { return };
    let course = &mut flow.data_mut(arrival.depth).course;
    course.has_continue |= matches!(op, Op::Exit(Exit::Continue, _));
    course.repeats |= arrival.join == Join::Repeat;
    if let Op::Exit(..) = op {
        course.deciders.extend(module.operands(value));
        note_way_out(flow, module, arrival.depth);
    }
}

/// Makes the condition of each open construct a decider of the loops and switches around it, from
/// `outermost` inwards.
fn note_way_out(flow: &mut Flow<Open>, module: &Module, outermost: usize) {
    for depth in outermost + 1..flow.open().len() {
        let inner = flow.data_mut(depth);
        let (opener, known) = (inner.opener, inner.decides_from);
        inner.decides_from = known.min(outermost);
        for outer in outermost..known {
            let region = flow.open()[outer].region;
            if region.is_in_loop() || region.is_in_switch() {
                flow.data_mut(outer).course.deciders.extend(module.operands(opener));
            }
        }
    }
}
