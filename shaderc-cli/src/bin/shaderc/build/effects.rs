//! Effects, whose files are known only once they are compiled.
//!
//! So none is written until every task has run. Each file is then held to the rules that the plan
//! holds other outputs to: it is no input, no included file, and no other task's output.

use super::builder::{Builder, Pending};
use super::summary::Summary;
use super::{Plan, Task};
use crate::files::{self, Files, Identity};
use crate::flags::Build;
use crate::job::Job;
use crate::messages::Failure;
use std::collections::HashMap;
use std::path::{Path, PathBuf};

/// An effect that is up to date, or compiled and not yet written.
pub(super) struct Deferred {
    pub(super) modules: Vec<PathBuf>,
    /// What the last build made of it, if that is out of date and still as it was left.
    pub(super) stale: Vec<PathBuf>,
    pub(super) pending: Option<Pending>,
}

/// Whether the input is an effect and not a manifest. `-T` may also be meant for a manifest's shaders.
pub(super) fn is_effect(arguments: &Build) -> bool {
    let is_toml = arguments.input.extension().is_some_and(|it| it.eq_ignore_ascii_case("toml"));
    arguments.settings.names_effect() && !is_toml
}

/// The plan for one effect.
pub(super) fn plan(arguments: &Build) -> Result<Plan, Failure> {
    let output =
        arguments.output.clone().ok_or_else(|| Failure::Call("an effect needs -o DIR".into()))?;
    let mut job = Job { checks: arguments.checks, ..Job::new(arguments.input.clone()) };
    job.apply(&arguments.settings);
    let mut plan = Plan { output, tasks: Vec::new() };
    plan.add(&job.input_stem(), job, true);
    Ok(plan)
}

/// Writes the effects, each of which comes with the number of its task.
pub(super) fn finish(
    effects: Vec<(usize, Deferred)>,
    (plan, files): (&Plan, &Files),
    builder: &Builder,
    summary: &mut Summary,
) {
    if effects.is_empty() {
        return;
    }
    let (mut claims, mut replaced) = (Claims::new(plan, files, builder), Vec::new());
    for (number, Deferred { modules, stale, pending }) in effects {
        let task = &plan.tasks[number];
        let write = |()| pending.map(|pending| builder.finish(task, pending)).transpose();
        match claims.take(task, &modules).and_then(write) {
            Ok(None) => summary.up_to_date += 1,
            Ok(Some(())) => replaced.push((number, stale)),
            Err(failure) => summary.fail(number, task, &failure),
        }
    }
    for (number, stale) in replaced {
        match claims.remove_unclaimed(&stale) {
            Ok(()) => summary.compiled += 1,
            Err(failure) => summary.fail(number, &plan.tasks[number], &failure),
        }
    }
}

/// The task that each file of the build belongs to, by its input.
struct Claims<'a> {
    owners: HashMap<Identity, &'a Path>,
    files: &'a Files,
    builder: &'a Builder,
}

impl<'a> Claims<'a> {
    fn new(plan: &'a Plan, files: &'a Files, builder: &'a Builder) -> Claims<'a> {
        let claimed =
            |job: &'a Job| job.outputs.all().map(|path| (Identity::of_place(path), &*job.input));
        Claims { owners: plan.jobs().flat_map(claimed).collect(), files, builder }
    }

    /// Takes the names of an effect's modules, if they are free.
    fn take(&mut self, task: &'a Task, modules: &[PathBuf]) -> Result<(), Failure> {
        self.files.check(modules.iter().chain(task.job.outputs.all()))?;
        for path in modules {
            if let Some(owner) = self.owners.insert(Identity::of_place(path), &task.job.input) {
                let [first, second] = [owner, &task.job.input].map(Path::display);
                return Err(Failure::new(
                    path,
                    format_args!("{first} and {second} would both be written to it"),
                ));
            }
            if self.builder.sources.was_read(path) {
                return Err(Failure::new(path, "it is left as it was, since a shader includes it"));
            }
        }
        Ok(())
    }

    /// Removes the modules of an earlier build that nothing makes or reads now.
    fn remove_unclaimed(&self, earlier: &[PathBuf]) -> Result<(), Failure> {
        let is_stale = |path: &&PathBuf| {
            !self.owners.contains_key(&Identity::of_place(path))
                && !self.builder.sources.was_read(path)
                && self.files.check([*path]).is_ok()
        };
        earlier
            .iter()
            .filter(is_stale)
            .try_for_each(|path| std::fs::remove_file(path).map_err(files::unwritable(path)))
    }
}
