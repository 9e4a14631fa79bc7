//! Dead code, constructs included.
//!
//! Assumes nothing. Guarantees that each construct left has an effect in it, gives a value that feeds
//! one, or has an exit from such a construct. As in fxc, a loop that does nothing is taken to end, if
//! it has a way out and does not wait for another thread to write a UAV.
//!
//! ```text
//! %1 = sample @noise
//! loop                       →    return
//!   break if (lt %1, %i)
//! end
//! return
//! ```

use super::Context;
use crate::analysis::{Control, ValueMap};
use crate::{Exit, Flow, FunctionId, Module, Op, RegisterClass, Value};
use foldhash::HashSet;

/// What is taken of a loop that does nothing.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum IdleLoops {
    End,
    MayRunOn,
}

/// How a function's instructions hang together, besides by their operands.
#[derive(Default)]
struct Survey {
    /// By instruction: the opening marker of the construct that it is in, or belongs to.
    homes: ValueMap<Option<Value>>,
    /// By marker or exit: the next on the list of a construct's later markers and its exits, which
    /// starts at its opening marker.
    next_parts: ValueMap<Option<Value>>,
    /// The instructions that must stay.
    roots: Vec<Value>,
    /// The reads of UAVs in loops.
    polls: HashSet<Value>,
    flow: Flow<Value>,
    last_closed: Option<Value>,
}

impl Survey {
    fn pass(&mut self, module: &Module, value: Value, idle_loops: IdleLoops) {
        let op = module[value].op;
        let innermost = self.flow.open().last().map(|construct| construct.data);
        let home = if let Op::Result = op { self.last_closed.or(innermost) } else { innermost };
        if home.is_some() {
            self.homes[value] = home;
        }
        match op {
            _ if op.is_control() => self.steer(value, op, idle_loops),
            _ if op.has_effect() => self.roots.push(value),
            _ => {}
        }
        if matches!(op, Op::Load | Op::Image(_))
            && self.flow.target(Exit::Continue).is_some()
            && reads_uav(module, value)
        {
            self.polls.insert(value);
        }
    }

    fn steer(&mut self, value: Value, op: Op, idle_loops: IdleLoops) {
        let open = self.flow.open();
        let owner = match op {
            Op::Exit(exit, _) => self.flow.target(exit).map(|depth| open[depth].data),
            Op::Region(region, _) if region.opens() => None,
            Op::Region(..) | Op::End => open.last().map(|construct| construct.data),
            _ => None,
        };
        if let Some(owner) = owner {
            self.next_parts[value] = self.next_parts[owner].replace(value);
        }
        let closed = self.flow.pass(op, || value);
        let is_loop = closed.is_some_and(|it| it.region.is_in_loop());
        let may_never_end =
            is_loop && (!self.flow.is_reachable() || idle_loops == IdleLoops::MayRunOn);
        if may_never_end || op == Op::Return {
            self.roots.push(value);
        }
        self.last_closed = closed.map(|closed| closed.data);
    }
}

pub(super) fn remove_dead_flow(cx: &mut Context<'_>) {
    let (module, mut survey) = (&*cx.module, Survey::default());
    module.body(cx.function).for_each(|value| survey.pass(module, value, cx.idle_loops));
    let Survey { homes, next_parts, roots: mut waiting, polls, .. } = survey;
    waiting.extend(awaited(module, cx.function, &polls));
    let mut is_live = ValueMap::<bool>::with_room_for(module);
    waiting.iter().for_each(|&root| is_live[root] = true);
    while let Some(value) = waiting.pop() {
        let mut keep = |needed: Value| {
            if !std::mem::replace(&mut is_live[needed], true) {
                waiting.push(needed);
            }
        };
        module.operands(value).iter().copied().for_each(&mut keep);
        homes[value].into_iter().for_each(&mut keep);
        if module[value].op.is_control() {
            next_parts[value].into_iter().for_each(keep);
        }
    }
    cx.module.retain(cx.function, |_, value| is_live[value]);
}

fn reads_uav(module: &Module, read: Value) -> bool {
    let global = module.root_global(module.operands(read)[0]);
    global
        .and_then(|it| module[it].resource())
        .is_some_and(|it| it.register.class == RegisterClass::Unordered)
}

/// Those of `polls`, the reads of UAVs in loops, that decide when a loop ends.
fn awaited(module: &Module, function: FunctionId, polls: &HashSet<Value>) -> Vec<Value> {
    if polls.is_empty() {
        return Vec::new();
    }
    let control = Control::of(module, function);
    let loops =
        module.body(function).filter_map(|value| control.course(value)).filter(|it| it.repeats);
    let mut waiting: Vec<Value> = loops.flat_map(|course| &course.deciders).copied().collect();
    let (mut seen, mut awaited) = (HashSet::default(), Vec::new());
    while let Some(value) = waiting.pop() {
        if seen.insert(value) {
            awaited.extend(polls.get(&value));
            waiting.extend(module.operands(value));
            // What a merge gives also depends on the way that was taken to it.
            let course = control.owner(value).and_then(|opener| control.course(opener));
            waiting.extend(course.iter().flat_map(|course| &course.deciders));
        }
    }
    awaited
}

#[cfg(test)]
mod tests {
    use super::super::after;

    #[test]
    fn idle_constructs_go_with_what_steered_them() {
        insta::assert_snapshot!(after(
            "compute shader
            @idle: int, shared
            @x: int, shared
            entry main() -> void
              %n: int = load @idle
              loop
                %i: int = carried 0, %next
                %next: int = add %i, 1
                %done: bool = eq %next, %n
                break if %done
              end
              %count: int = result %next
              switch %count
              case 0
                break
              end
              loop
                %m: int = load @x
                %is_zero: bool = eq %m, 0
                if %is_zero
                  break
                end
                if %is_zero
                end
                store @x, 0
              end
              return",
            super::remove_dead_flow
        ));
    }
}
