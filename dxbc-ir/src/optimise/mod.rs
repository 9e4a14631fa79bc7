//! Passes that make a module simpler and keep its meaning.
//!
//! | Function | Does | For |
//! |---|---|---|
//! | [`remove_dead_code`] | Drops what nothing uses, and records what is in use | Every route |
//! | [`meet_demands`] | Changes only as much as makes each [`Op::Demand`] a constant | Front ends |
//! | [`optimise_observably`] | Only what shows in registers and results when fxc does it | The linker |
//! | [`settle_operands`] | As `meet_demands`, for operands that may also stay unknown | Writers |
//! | [`read_in_place`], [`inline_wide_functions`] | Avoid calls that a target takes badly or not at all | Writers |
//! | [`optimise`] | Everything | Targets without a compiler of their own, and users who ask |
//!
//! Growth is bounded by [`limits::GROWTH`]. Debug builds verify a function after each pass.
//!
//! ```
//! use dxbc_ir::{Module, optimise};
//!
//! let mut module: Module = "
//!     pixel shader
//!     @x: int, output 0.0
//!     function twice(in %n: int) -> int
//!       %sum: int = add %n, %n
//!       return %sum
//!     entry main() -> void
//!       %answer: int = call twice(21)
//!       store @x, %answer
//!       return".parse()?;
//! optimise::optimise(&mut module, Default::default())?;
//! assert!(module.to_string().ends_with("store @x, 42\n  return\n"));
//! # Ok::<(), dxbc_ir::ParseError>(())
//! ```

mod algebra;
mod by_rows;
mod conditions;
mod dead_code;
mod dead_flow;
mod dead_lanes;
mod dead_members;
mod dead_stores;
mod demands;
mod early_exits;
mod flatten;
mod foregone;
mod hoist;
mod in_place;
mod inline;
mod needs;
mod observable;
mod promote;
mod propagate;
mod share;
mod specialise;
mod specials;
mod split;
mod statics;
mod unroll;
mod variables;
mod wide_calls;
mod wishes;

pub use algebra::Arithmetic;
pub(crate) use dead_code::{Liveness, Role};
pub use dead_code::{remove_dead_code, remove_functions_but};
pub use demands::meet_demands;
pub use in_place::read_in_place;
pub use observable::optimise_observably;
pub use wide_calls::inline_wide_functions;
pub use wishes::settle_operands;

use crate::verify::verify_function;
use crate::{FunctionId, Module, Op, Region, Span, Value, VerifyError, limits};
use algebra::Rules;
use dead_flow::IdleLoops;
use needs::{Needs, Summaries};

/// How often unrolling may uncover variables that splitting and promotion can then take.
const ROUNDS: usize = 8;

/// What [`optimise`] may assume.
#[derive(Clone, Copy, Debug, Default)]
pub struct Options {
    /// Which rules hold for floats.
    pub arithmetic: Arithmetic,
    /// Whether a write to one resource may change what another reads, as with fxc's `/res_may_alias`.
    pub resources_may_alias: bool,
    /// How far to go.
    pub effort: Effort,
}

/// How much [`optimise`] does.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Effort {
    /// Every pass.
    #[default]
    Full,
    /// Only inlines, and turns variables into values.
    Least,
}

/// Why the optimiser left something as it was.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Obstacle {
    /// A loop that a demand needs unrolled is past [`limits::UNROLLED_ITERATIONS`].
    #[error(
        "this loop must be unrolled, but runs past the limit of {} iterations",
        limits::UNROLLED_ITERATIONS
    )]
    Iterations(Option<Span>),
    /// The module would have grown past [`limits::GROWTH`].
    #[error("unrolling, cloning and copying go past the limit of {} steps", limits::GROWTH)]
    Growth,
}

/// What is left of [`limits::GROWTH`].
struct Budget {
    left: usize,
    obstacle: Option<Obstacle>,
}

impl Default for Budget {
    fn default() -> Budget {
        Budget { left: limits::GROWTH, obstacle: None }
    }
}

impl Budget {
    /// Takes `steps` if there are that many left.
    fn try_spend(&mut self, steps: usize) -> bool {
        match self.left.checked_sub(steps) {
            Some(left) => self.left = left,
            None => self.obstacle = Some(Obstacle::Growth),
        }
        self.obstacle != Some(Obstacle::Growth)
    }
}

/// The variables and calls that a pass may change.
#[derive(Clone, Copy)]
enum Focus<'a> {
    Everything,
    Only(&'a Needs),
}

impl Focus<'_> {
    fn has(self, value: Value) -> bool {
        match self {
            Focus::Everything => true,
            Focus::Only(needs) => needs.has(value),
        }
    }
}

/// What each pass works with.
struct Context<'m> {
    module: &'m mut Module,
    function: FunctionId,
    rules: Rules,
    idle_loops: IdleLoops,
    budget: Budget,
}

impl<'m> Context<'m> {
    /// At the entry point, if the module has one.
    fn new(module: &'m mut Module, rules: Rules) -> Option<Context<'m>> {
        let (function, budget) = (module.entry?, Budget::default());
        Some(Context { function, module, rules, idle_loops: IdleLoops::End, budget })
    }

    fn run<T>(&mut self, pass: impl FnOnce(&mut Self) -> T) -> Result<T, VerifyError> {
        let outcome = pass(self);
        if cfg!(debug_assertions) {
            verify_function(self.module, self.function)?;
        }
        Ok(outcome)
    }

    /// Turns variables into values, and says whether that changed anything.
    fn leave_memory(&mut self, focus: Focus<'_>) -> Result<bool, VerifyError> {
        if !self.has_variables() {
            return Ok(false);
        }
        let is_settled = self.run(|cx| variables::settle_variables(cx, focus))?;
        let is_split = self.run(|cx| split::split_aggregates(cx, focus))?;
        Ok(self.run(|cx| promote::promote_variables(cx, focus))? || is_settled || is_split)
    }

    /// It reads what [`remove_dead_code`] found.
    fn optimise(mut self, options: Options) -> Result<Option<Obstacle>, VerifyError> {
        self.run(inline::inline_what_fits)?;
        self.run(|cx| statics::localise_statics(cx, Focus::Everything))?;
        remove_dead_code(self.module);
        for function in self.module.reached_functions().to_vec() {
            self.function = function;
            match options.effort {
                Effort::Full => self.optimise_function(options)?,
                Effort::Least => _ = self.leave_memory(Focus::Everything)?,
            }
        }
        remove_dead_code(self.module);
        Ok(self.budget.obstacle)
    }

    fn has(&self, is_wanted: impl Fn(Op) -> bool) -> bool {
        self.module.body(self.function).any(|value| is_wanted(self.module[value].op))
    }

    fn has_variables(&self) -> bool {
        self.has(|op| matches!(op, Op::Variable(_)))
    }

    fn optimise_function(&mut self, options: Options) -> Result<(), VerifyError> {
        for round in 0..ROUNDS {
            let has_promoted = self.leave_memory(Focus::Everything)?;
            if has_promoted || round == 0 {
                self.run(propagate::propagate)?;
                // Promotion merges more than is read, and unrolling would copy all of it.
                self.run(dead_flow::remove_dead_flow)?;
            }
            let has_unrolled = self.has(|op| matches!(op, Op::Region(Region::Loop(_), _))) && {
                let needs = Needs::of(self.module, self.function, &Summaries::default());
                self.run(|cx| unroll::unroll(cx, &needs, unroll::Scope::Worthwhile))?
            };
            let may_promote_more = has_unrolled || has_promoted && self.has_variables();
            if !may_promote_more {
                break;
            }
        }
        self.run(early_exits::branch_on_early_exits)?;
        // Lanes come before flattening, so that a branch is judged by what it really computes.
        self.run(dead_members::remove_dead_members)?;
        self.run(dead_lanes::remove_dead_lanes)?;
        self.run(propagate::propagate)?;
        self.run(dead_flow::remove_dead_flow)?;
        self.run(flatten::flatten)?;
        self.run(|cx| share::share(cx, options))?;
        self.run(dead_stores::remove_dead_stores)?;
        // Sharing makes the two sides of selects and the operands of merges equal.
        self.run(propagate::propagate)?;
        self.run(dead_flow::remove_dead_flow)
    }
}

/// Runs every pass on what the entry point reaches. It gives the first limit that held it back.
///
/// The error is for debug builds, and means that a pass has a fault.
pub fn optimise(module: &mut Module, options: Options) -> Result<Option<Obstacle>, VerifyError> {
    let arithmetic = options.arithmetic;
    remove_dead_code(module);
    let cx = Context::new(module, Rules { arithmetic, keeps_names: false });
    cx.map_or(Ok(None), |cx| cx.optimise(options))
}

/// The text of the code after `pass` has run on the entry point of this text.
#[cfg(test)]
fn after<T>(text: &str, pass: impl FnOnce(&mut Context<'_>) -> T) -> String {
    crate::text::after(text, |module| {
        let rules = Rules { arithmetic: Arithmetic::Relaxed, keeps_names: true };
        pass(&mut Context::new(module, rules).unwrap());
    })
}
