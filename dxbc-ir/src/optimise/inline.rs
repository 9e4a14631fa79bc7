//! Inlining.
//!
//! Assumes that calls do not recurse. Guarantees that each chosen call is replaced by its function's
//! code, with the calls in that code replaced too, unless a limit is in the way. An `out` argument is
//! a whole local that the callee cannot see by another name, so it takes the parameter's place. Code
//! with an early return goes in a loop that runs once.
//!
//! ```text
//! function f(%a)                   loop
//!   if %c: return 0                  if %c: break
//!   return %a               →        break
//! entry                            end
//!   %2 = call f(%1)                %2 = result 0, %1
//! ```

use super::Context;
use crate::edit::{Label, Mode, Rewriter, Values};
use crate::{FunctionId, Module, Op, Value, limits};
use foldhash::HashSet;

/// A call whose function is being cloned.
struct Inlining {
    call: Value,
    /// The instruction after the call.
    resume: Option<Value>,
    /// What a return leaves, if any but the last instruction is one.
    block: Option<Label>,
    result: Values,
}

/// Inlines the calls whose code fits in half of what may be added. Unrolling gets the rest.
///
/// It reads what [`remove_dead_code`](super::remove_dead_code) found.
pub(super) fn inline_what_fits(cx: &mut Context<'_>) -> bool {
    let mut sizes = vec![0usize; cx.module.function_ids().len()];
    for &function in cx.module.reached_functions() {
        let inner = cx.module.callees(function).map(|callee| sizes[callee.index()]);
        sizes[function.index()] =
            inner.fold(cx.module.body(function).count(), usize::saturating_add);
    }
    let mut room = cx.budget.left / 2;
    inline(cx, |_, callee| {
        room.checked_sub(sizes[callee.index()]).map(|rest| room = rest).is_some()
    })
}

/// Inlines the calls that are `chosen`, and says whether there were any.
pub(super) fn inline(
    cx: &mut Context<'_>,
    mut chosen: impl FnMut(Value, FunctionId) -> bool,
) -> bool {
    let Context { module, function, rules, budget, .. } = cx;
    let is_chosen =
        |&call: &Value| matches!(module[call].op, Op::Call(callee) if chosen(call, callee));
    let calls: HashSet<Value> = module.body(*function).filter(is_chosen).collect();
    if calls.is_empty() {
        return false;
    }
    let (mut rewriter, mut next) = Rewriter::new(module, *function, rules);
    let (mut open, mut has_inlined) = (Vec::<Inlining>::new(), false);
    loop {
        let Some(value) = next else {
            let Some(inlining) = open.pop() else { return has_inlined };
            next = finish(&mut rewriter, inlining);
            rewriter.mode = if open.is_empty() { Mode::Move } else { Mode::Clone };
            continue;
        };
        let (op, is_nested) = (rewriter.module()[value].op, !open.is_empty());
        next = match (op, open.last_mut()) {
            _ if !rewriter.is_reachable() => rewriter.pass(value),
            (Op::Call(callee), _)
                if rewriter.out.depth() < limits::INLINED_NESTING
                    && rewriter.module().body(callee).next().is_some()
                    && (is_nested || calls.contains(&value))
                    && budget.try_spend(rewriter.module().body(callee).count()) =>
            {
                has_inlined = true;
                open.push(begin(&mut rewriter, value, callee));
                let arguments = rewriter.operands(value);
                rewriter.enter(callee, &arguments)
            }
            (Op::Return, Some(inlining)) => {
                let result = rewriter.operands(value);
                match inlining.block {
                    Some(block) => rewriter.out.jump(block, None, result),
                    None => inlining.result = result,
                }
                rewriter.module().next(value)
            }
            _ => rewriter.pass(value),
        };
    }
}

fn returns_early(module: &Module, function: FunctionId) -> bool {
    module
        .body(function)
        .any(|value| matches!(module[value].op, Op::Return) && module.next(value).is_some())
}

fn begin(rewriter: &mut Rewriter<'_>, call: Value, callee: FunctionId) -> Inlining {
    let block = returns_early(rewriter.module(), callee).then(|| rewriter.begin_block(None));
    Inlining { call, resume: rewriter.module().next(call), block, result: Values::new() }
}

fn finish(rewriter: &mut Rewriter<'_>, inlining: Inlining) -> Option<Value> {
    let result = match inlining.block {
        Some(block) => rewriter.out.end_block(block, Values::new()),
        None => inlining.result,
    };
    if let Some(&result) = result.first() {
        rewriter.rename(inlining.call, result);
    }
    inlining.resume
}

#[cfg(test)]
mod tests {
    use super::super::after;
    use super::inline_what_fits;

    #[test]
    fn constants_and_outputs_cross_nested_calls() {
        insta::assert_snapshot!(after(
            "compute shader
            @x: int, shared
            function pick(in %first: bool, in %a: int, in %b: int) -> int
              if %first
                return %a
              end
              return %b
            function set(out %target: int, in %to: int) -> void
              %picked: int = call pick(false, 1, %to)
              store %target, %picked
              return
            entry main() -> void
              %v: &int = variable \"v\"
              call set(%v, 7)
              %seven: int = load %v
              %one: int = call pick(true, 1, %seven)
              store @x, %one
              return",
            inline_what_fits
        ));
    }

    #[test]
    fn a_return_leaves_every_loop_around_it() {
        insta::assert_snapshot!(after(
            "compute shader
            @x: int, shared
            function find(in %wanted: int) -> int
              loop
                %i: int = carried 0, %next
                %is_it: bool = eq %i, %wanted
                if %is_it
                  return %i
                end
                %next: int = add %i, 3
                %done: bool = gt %next, 99
                break if %done
              end
              %last: int = result %next
              %missed: int = neg %last
              return %missed
            entry main() -> void
              %n: int = load @x
              %found: int = call find(%n)
              store @x, %found
              return",
            inline_what_fits
        ));
    }

    #[test]
    fn a_call_tree_that_is_too_large_stays() {
        let level = |n: u32| {
            let inner = format!("call f{}()", n - 1);
            format!("function f{n}() -> void\n{inner}\n{inner}\nreturn\n")
        };
        let levels: String = (1..=40).map(level).collect();
        let text = format!(
            "compute shader\n@x: int, shared\nfunction f0() -> void\nstore @x, 1\nreturn\n{levels}
            entry main() -> void\ncall f40()\ncall f1()\nreturn"
        );
        let main = "main() -> void\n  call f40()\n  store @x, 1\n  store @x, 1\n  return\n";
        assert!(after(&text, inline_what_fits).ends_with(main));
    }
}
