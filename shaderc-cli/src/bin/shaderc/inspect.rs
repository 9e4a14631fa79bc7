//! `reflect` and `graph`, which take SPIR-V as it is and compile anything else first.

use crate::files::Files;
use crate::flags::{Graph, Reflect, Settings, idle};
use crate::job::{Job, share_out};
use crate::messages::{Failure, Reporter};
use serde::Serialize;
use shaderc_cli::arguments::scope;
use shaderc_cli::reflect::{PipelineReflection, Reflection};
use shaderc_cli::{Compiled, Compiler, Diagnostic, Effect, Severity, Target};
use spirv_read::Module;
use std::path::Path;

pub(crate) fn json(value: &impl Serialize) -> Vec<u8> {
    shaderc_cli::json::reflection(value).into_bytes()
}

fn job(input: &Path, settings: &Settings) -> Job {
    let mut job = Job::new(input.to_owned());
    job.apply(settings);
    job
}

fn compile(
    job: &Job,
    bytes: &[u8],
    files: &Files,
    reporter: &Reporter,
) -> Result<Compiled, Failure> {
    let includes = files.includes(&job.input, &job.include);
    let compiled = job.compile(&mut Compiler::default(), bytes, &includes, &job.options)?;
    reporter.report(&job.input, &compiled.warnings);
    Ok(compiled)
}

pub(crate) fn graph(
    Graph { paths, settings }: &Graph,
    files: &Files,
    reporter: &Reporter,
) -> Result<(), Failure> {
    let (mut job, mut bytes) = (job(&paths.input, settings), files.read(&paths.input)?);
    if Module::is_spirv(&bytes) {
        reporter.report(&job.input, &scope::unused(&job.stated));
    } else {
        job.options.target = Target::Spirv;
        job.fit_to(&bytes);
        bytes = compile(&job, &bytes, files, reporter)?.code.to_bytes();
        reporter.report(&job.input, &idle::check([&job], &job.input)?);
    }
    let dot =
        Module::from_bytes(&bytes).and_then(|it| Ok(spirv_read::graph::Graph::new(&it)?.to_dot()));
    let dot = dot.map_err(|error| Failure::new(&paths.input, error))?;
    files.write(paths.output.as_deref(), dot.into())
}

pub(crate) fn reflect(
    arguments: &Reflect,
    files: &Files,
    reporter: &Reporter,
) -> Result<(), Failure> {
    if arguments.settings.names_effect() {
        return reflect_effect(arguments, files, reporter);
    }
    let (stages, output) = (stages(arguments, files, reporter)?, arguments.output.as_deref());
    if let [only] = stages.as_slice() {
        let text = if arguments.json { json(only) } else { only.to_string().into_bytes() };
        return files.write(output, text);
    }
    let pipeline = PipelineReflection::new(stages);
    let text = if arguments.json { json(&pipeline) } else { pipeline.to_string().into_bytes() };
    let layout = &pipeline.layout;
    if layout.conflicts.is_empty() {
        return files.write(output, text);
    }
    // A failure leaves files as they were, but standard output may show what was found.
    if output.is_none() {
        files.write(None, text)?;
    }
    let conflicts = layout.conflicts.iter().map(|it| Diagnostic::new(Severity::Error, it));
    Err(Failure::File(arguments.inputs[arguments.inputs.len() - 1].clone(), conflicts.collect()))
}

fn reflect_effect(arguments: &Reflect, files: &Files, reporter: &Reporter) -> Result<(), Failure> {
    let mut job = job(&arguments.inputs[0], &arguments.settings);
    job.options.reflect = true;
    let is_alone = arguments.inputs.len() == 1 && arguments.stages.is_empty();
    let profile = job.effect.filter(|_| is_alone);
    let profile = profile
        .ok_or_else(|| Failure::Call("an effect is one input, and takes no --stage".into()))?;
    let (bytes, includes) = (files.read(&job.input)?, files.includes(&job.input, &job.include));
    let Effect { reflection, mut warnings, .. } = job.compile_effect(profile, &bytes, &includes)?;
    warnings.extend(idle::check([&job], &job.input)?);
    reporter.report(&job.input, &warnings);
    let text = if arguments.json { json(&reflection) } else { reflection.to_string().into_bytes() };
    files.write(arguments.output.as_deref(), text)
}

/// One reflection for each input, or for each `--stage` of HLSL.
fn stages(
    arguments: &Reflect,
    files: &Files,
    reporter: &Reporter,
) -> Result<Vec<Reflection>, Failure> {
    let inputs =
        arguments.inputs.iter().map(|path| files.read(path)).collect::<Result<Vec<_>, _>>()?;
    let (mut stages, mut jobs) = (Vec::new(), Vec::new());
    for ((path, bytes), chosen) in
        arguments.inputs.iter().zip(&inputs).zip(share_out(&inputs, &arguments.stages)?)
    {
        if Module::is_spirv(bytes) {
            let reflection = Reflection::of_spirv(bytes);
            stages.push(reflection.map_err(|error| Failure::File(path.into(), error.diagnostics))?);
            continue;
        }
        let mut job = job(path, &arguments.settings);
        job.options.reflect = true;
        job.fit_to(bytes);
        if chosen.is_empty() {
            stages.extend(compile(&job, bytes, files, reporter)?.reflection.map(|it| *it));
        }
        for (profile, entry) in chosen {
            (job.options.profile, job.options.entry) = (Some(*profile), entry.clone());
            stages.extend(compile(&job, bytes, files, reporter)?.reflection.map(|it| *it));
        }
        jobs.push(job);
    }
    let first = &arguments.inputs[0];
    let warnings = match jobs.is_empty() {
        true => scope::unused(&arguments.settings.stated()),
        false => idle::check(&jobs, first)?,
    };
    reporter.report(first, &warnings);
    Ok(stages)
}
