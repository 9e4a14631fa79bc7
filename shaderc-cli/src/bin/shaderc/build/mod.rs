//! `build`: many jobs on all cores, leaving out those that are up to date.

mod builder;
mod effects;
mod folder;
mod manifest;
mod sources;
mod state;
mod summary;

use crate::files::{self, Files};
use crate::flags::{Build, idle};
use crate::job::{Job, reflection_name};
use crate::messages::{Failure, Reporter};
use builder::{Builder, Progress};
use indicatif::{ProgressBar, ProgressStyle};
use rayon::iter::Either;
use rayon::prelude::*;
use shaderc_cli::{Compiler, Diagnostic, Severity, Target};
use sources::{Sources, lock};
use state::{Record, State};
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use summary::Summary;

/// What to build.
struct Plan {
    output: PathBuf,
    tasks: Vec<Task>,
}

struct Task {
    /// Its output's path within the output folder, or for a pipeline a name of that kind.
    name: String,
    job: Job,
}

impl Task {
    /// Where the modules of an effect go.
    fn folder(&self) -> &Path {
        self.job.outputs.reflection.as_deref().and_then(Path::parent).unwrap_or(Path::new(""))
    }

    /// The modules that a record names. Whatever it says, they are in the task's folder.
    fn modules(&self, record: &Record) -> Vec<PathBuf> {
        let names = record.modules.iter().flat_map(|name| Path::new(name).file_name());
        names.map(|name| self.folder().join(name)).collect()
    }
}

impl Plan {
    /// Adds an effect, whose one known output is its reflection.
    fn add_effect(&mut self, stem: &str, mut job: Job) {
        let name = reflection_name(stem, job.options.target);
        job.options.file_stem = stem.rsplit('/').next().map(str::to_owned);
        job.outputs.reflection = Some(self.output.join(&name));
        job.stated.extend(job.checks.stated());
        self.tasks.push(Task { name, job });
    }

    /// Adds a job whose output is `stem` and its target's extension.
    fn add(&mut self, stem: &str, mut job: Job, has_reflection: bool) {
        if job.effect_profile().is_some() {
            return self.add_effect(stem, job);
        }
        let name = match job.options.target {
            target @ Target::Glsl(_) => format!("{stem}.{target}.glsl"),
            target => format!("{stem}.{}", target.extension()),
        };
        job.outputs.output = Some(self.output.join(&name));
        job.outputs.reflection = has_reflection.then(|| self.output.join(format!("{name}.json")));
        job.stated.extend(job.checks.stated());
        self.tasks.push(Task { name, job });
    }

    /// Adds a pipeline, whose outputs are `stem`, a GLSL target, and each stage's extension.
    fn add_pipeline(
        &mut self,
        stem: &str,
        mut job: Job,
        has_reflection: bool,
    ) -> Result<(), Failure> {
        let target = job.options.target;
        let stem =
            if let Target::Glsl(_) = target { format!("{stem}.{target}") } else { stem.to_owned() };
        for stage in &job.stages {
            let bytes = if stage.entry.is_none() { files::read(&stage.input)? } else { Vec::new() };
            job.outputs
                .stages
                .push(self.output.join(format!("{stem}.{}", stage.extension(&bytes, target)?)));
        }
        let name = match target {
            Target::Spirv | Target::Glsl(_) => format!("{stem}.pipeline"),
            _ => format!("{stem}.{target}.pipeline"),
        };
        job.outputs.reflection = has_reflection.then(|| self.output.join(format!("{name}.json")));
        job.stated.extend(job.checks.stated());
        self.tasks.push(Task { name, job });
        Ok(())
    }

    fn jobs(&self) -> impl Iterator<Item = &Job> {
        self.tasks.iter().map(|task| &task.job)
    }

    fn outputs(&self) -> impl Iterator<Item = &PathBuf> {
        self.jobs().flat_map(|job| job.outputs.all())
    }

    /// Names that differ only in letter case are one file on Windows and macOS.
    fn check_names(&self) -> Result<(), String> {
        let mut inputs = HashMap::new();
        for Task { name, job } in &self.tasks {
            let folded = name.to_lowercase();
            if Path::new(&folded).starts_with(state::FOLDER) {
                return Err(format!("{name} would be in the folder of the build's own records"));
            }
            if let Some(earlier) = inputs.insert(folded, &job.input) {
                let [first, second] = [earlier, &job.input].map(|path| path.display());
                return Err(format!("{first} and {second} would both be written to {name}"));
            }
        }
        Ok(())
    }

    /// Links can make an output another's, or an input. [`Sources`] sees to included files.
    fn check_files(&self, files: &Files) -> Result<(), Failure> {
        let mut inputs: Vec<&PathBuf> = self.jobs().flat_map(Job::inputs).collect();
        inputs.dedup();
        inputs.into_iter().for_each(|input| files.protect(input));
        files.check(self.outputs().chain([&State::path(&self.output)]))
    }
}

pub(crate) fn run(arguments: &Build, files: &Files, reporter: &Reporter) -> Result<(), Failure> {
    let input = &arguments.input;
    let plan = match input.is_dir() {
        true => folder::plan(arguments, reporter)?,
        false if effects::is_effect(arguments) => effects::plan(arguments)?,
        false => manifest::plan(arguments, files)?,
    };
    plan.check_names().map_err(|message| Failure::new(input, message))?;
    reporter.report(input, &idle::check(plan.jobs(), input)?);
    let pool =
        rayon::ThreadPoolBuilder::new().num_threads(arguments.jobs.map_or(0, usize::from)).build();
    let pool = pool.map_err(|error| Failure::Call(format!("cannot start the threads: {error}")))?;
    let unusable = |error| Failure::new(&plan.output, format_args!("cannot build here: {error}"));
    let on_wait = || {
        let notice = Diagnostic::new(Severity::Warning, "waiting for another build in this folder");
        reporter.report(&plan.output, &[notice]);
    };
    let state = State::open(&plan.output, pool.current_num_threads(), on_wait).map_err(unusable)?;
    // Another build changes which files the outputs are, so this comes after the wait.
    plan.check_files(files)?;
    let builder = Builder { sources: Sources::new(plan.outputs()), state, force: arguments.force };
    let bar = progress_bar(&plan, reporter);
    let (mut summary, deferred) = pool.install(|| build_all(&builder, &plan.tasks, &bar));
    effects::finish(deferred, (&plan, files), &builder, &mut summary);
    bar.finish_and_clear();
    builder.state.close().map_err(unusable)?;
    summary.report(&plan.tasks, reporter)
}

fn progress_bar(plan: &Plan, reporter: &Reporter) -> ProgressBar {
    if reporter.is_json() {
        return ProgressBar::hidden();
    }
    let style = ProgressStyle::with_template("{wide_bar} {pos}/{len}, {eta} left");
    ProgressBar::new(plan.tasks.len() as u64).with_style(style.expect("the template is valid"))
}

/// The tasks with their numbers. Those with the same source and macros stand together, so that a
/// compiler checks it once for all their entry points and targets.
fn by_source(tasks: &[Task]) -> Vec<(usize, &Task)> {
    let mut ordered: Vec<_> = tasks.iter().enumerate().collect();
    ordered.sort_by_key(|&(_, Task { job, .. })| {
        let language = job.options.profile.map(|it| it.language().model());
        (job.input.as_os_str(), &job.options.defines, language)
    });
    ordered
}

/// Gives the effects that are left to do, each with the number of its task.
fn build_all(
    builder: &Builder,
    tasks: &[Task],
    bar: &ProgressBar,
) -> (Summary, Vec<(usize, effects::Deferred)>) {
    let summary = Mutex::new(Summary::default());
    let build = |compiler: &mut Compiler, (number, task): (usize, &Task)| {
        let outcome = builder.build(compiler, task);
        bar.inc(1);
        let mut summary = lock(&summary);
        let (progress, warnings) = outcome.map_err(|it| summary.fail(number, task, &it)).ok()?;
        summary.say(number, &task.job.input, warnings);
        match progress {
            Progress::UpToDate => summary.up_to_date += 1,
            Progress::Written => summary.compiled += 1,
            Progress::Waiting(pending) => return Some(Either::Left((number, pending))),
            Progress::Effect(deferred) => return Some(Either::Right((number, *deferred))),
        }
        None
    };
    let (mut waiting, mut effects): (Vec<_>, Vec<_>) = by_source(tasks)
        .into_par_iter()
        .map_init(Compiler::sharing_checks, build)
        .flatten_iter()
        .partition_map(|it| it);
    waiting.sort_unstable_by_key(|&(number, _)| number);
    effects.sort_unstable_by_key(|&(number, _)| number);
    let mut summary = summary.into_inner().unwrap_or_else(PoisonError::into_inner);
    for (number, pending) in waiting {
        match builder.finish(&tasks[number], *pending) {
            Ok(()) => summary.compiled += 1,
            Err(failure) => summary.fail(number, &tasks[number], &failure),
        }
    }
    (summary, effects)
}
