//! The plan for a TOML manifest. Users keep these files, so version 1 must always be read.

use super::Plan;
use crate::files::{self, Files};
use crate::flags::{self, Build, Checks, SPELLINGS, Settings};
use crate::job::{Job, StageJob};
use crate::messages::Failure;
use clap::{CommandFactory, FromArgMatches, Parser};
use serde::Deserialize;
use std::collections::BTreeMap;
use std::collections::hash_map::{Entry, HashMap};
use std::path::{Component, Path, PathBuf};

const VERSION: i64 = 1;

/// The most outputs of one manifest.
const MAX_TASKS: usize = 250_000;

/// Read first, since a later version may have keys that this one does not know.
#[derive(Deserialize)]
struct Versioned {
    version: Option<i64>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Manifest {
    #[serde(rename = "version")]
    _version: i64,
    output: Option<String>,
    #[serde(default)]
    defaults: Shader,
    #[serde(default, rename = "shader")]
    shaders: Vec<Shader>,
    #[serde(default, rename = "pipeline")]
    pipelines: Vec<Shader>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Shader {
    file: Option<String>,
    name: Option<String>,
    profile: Option<String>,
    entry: Option<String>,
    targets: Option<Vec<String>>,
    reflection: Option<bool>,
    include: Vec<String>,
    flags: Vec<String>,
    defines: BTreeMap<String, Value>,
    permutations: BTreeMap<String, Vec<Value>>,
    stages: Vec<Stage>,
}

/// One stage of a pipeline. Bytecode has only a file, and HLSL may leave that to its pipeline.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Stage {
    file: Option<String>,
    profile: Option<String>,
    entry: Option<String>,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "a macro's value must be text, a number, true or false")]
enum Value {
    Switch(bool),
    Integer(i64),
    Float(f64),
    Text(String),
}

impl Value {
    /// `false` leaves the macro undefined.
    fn replacement(&self) -> Option<String> {
        match self {
            Value::Switch(is_defined) => is_defined.then(|| "1".to_owned()),
            Value::Integer(number) => Some(number.to_string()),
            Value::Float(number) => Some(format!("{number:?}")),
            Value::Text(text) => Some(text.clone()),
        }
    }
}

#[derive(Parser)]
#[command(no_binary_name = true, args_override_self = true, disable_help_flag = true)]
struct Flags {
    #[command(flatten)]
    checks: Checks,
    #[command(flatten)]
    settings: Settings,
}

/// Reads each distinct list of `flags` once, since that takes as long as compiling a shader.
struct FlagReader<'a> {
    root: &'a Path,
    command: clap::Command,
    known: HashMap<&'a [String], Flags>,
}

impl<'a> FlagReader<'a> {
    fn read(&mut self, flags: &'a [String]) -> Result<&Flags, String> {
        let unknown = match self.known.entry(flags) {
            Entry::Occupied(known) => return Ok(known.into_mut()),
            Entry::Vacant(unknown) => unknown,
        };
        let arguments = SPELLINGS.translate_flags(flags.iter().map(Into::into).collect())?;
        let matches = self.command.try_get_matches_from_mut(arguments);
        let mut read = matches.and_then(|it| Flags::from_arg_matches(&it)).map_err(|error| {
            let text = error.to_string();
            text.lines().next().unwrap_or_default().trim_start_matches("error: ").to_owned()
        })?;
        read.settings.include.iter_mut().for_each(|folder| *folder = self.root.join(&folder));
        Ok(unknown.insert(read))
    }
}

pub(super) fn plan(arguments: &Build, files: &Files) -> Result<Plan, Failure> {
    let path = &arguments.input;
    if files::is_named_as_source(path) {
        let message = "source is built from a manifest, or as an effect with -T fx_2_0, fx_4_0, fx_4_1 or fx_5_0";
        return Err(Failure::Call(message.into()));
    }
    let text = files::text(&files.read(path)?).map_err(|it| Failure::new(path, it))?;
    let manifest = parse(&text).map_err(|it| Failure::new(path, it))?;
    let root = path.parent().unwrap_or(Path::new(""));
    let output =
        arguments.output.clone().or_else(|| Some(root.join(portable(manifest.output.as_ref()?))));
    let output =
        output.ok_or_else(|| Failure::Call("give -o DIR, or `output` in the manifest".into()))?;
    let mut plan = Plan { output, tasks: Vec::new() };
    let mut flags = FlagReader { root, command: Flags::command(), known: HashMap::new() };
    for (table, shaders) in [("shader", &manifest.shaders), ("pipeline", &manifest.pipelines)] {
        for (number, shader) in (1..).zip(shaders) {
            let added = match shader.stages.is_empty() == (table == "shader") {
                true => add(&mut plan, &mut flags, [&manifest.defaults, shader], arguments),
                false => Err("a [[pipeline]] has `stages`, and a [[shader]] has none".into()),
            };
            added.map_err(|message| {
                Failure::new(path, format_args!("{table} {number}: {message}"))
            })?;
        }
    }
    Ok(plan)
}

fn parse(text: &str) -> Result<Manifest, String> {
    let explain = |error: toml::de::Error| {
        let before = text.get(..error.span().map_or(0, |span| span.start)).unwrap_or_default();
        format!("line {}: {}", before.matches('\n').count() + 1, error.message())
    };
    match toml::from_str::<Versioned>(text).map_err(explain)?.version {
        Some(VERSION) => {}
        Some(other) => {
            return Err(format!("this shaderc reads manifests of version {VERSION}, not {other}"));
        }
        None => return Err(format!("a manifest starts with `version = {VERSION}`")),
    }
    let manifest: Manifest = toml::from_str(text).map_err(explain)?;
    if !manifest.defaults.stages.is_empty() {
        Err("[defaults] cannot have `stages`".into())
    } else if manifest.shaders.is_empty() && manifest.pipelines.is_empty() {
        Err("there is no [[shader]] or [[pipeline]] in it".into())
    } else {
        Ok(manifest)
    }
}

/// Either slash separates folders, so that one manifest serves every system.
fn portable(path: &str) -> PathBuf {
    path.replace('\\', "/").into()
}

/// Adds every permutation and target. Each of `layers`, then the command line, overrides the last.
fn add<'a>(
    plan: &mut Plan,
    flags: &mut FlagReader<'a>,
    layers: [&'a Shader; 2],
    arguments: &Build,
) -> Result<(), String> {
    let ([defaults, shader], root) = (layers, flags.root);
    let shared_file = shader.file.as_ref().or(defaults.file.as_ref());
    let first_file = shader.stages.first().and_then(|stage| stage.file.as_ref());
    let file = portable(first_file.or(shared_file).ok_or("it needs a `file`")?);
    let mut job = Job { checks: arguments.checks, ..Job::new(root.join(&file)) };
    layers.into_iter().try_for_each(|layer| apply(layer, flags, &mut job))?;
    job.apply(&arguments.settings);
    if !shader.stages.is_empty() {
        let stages = shader.stages.iter().map(|stage| stage.job(root, shared_file));
        job.stages = stages.collect::<Result<_, _>>()?;
        job.options.profile = job.stages.iter().find_map(|stage| Some(stage.entry.as_ref()?.0));
        job.options.entry = None;
    }
    job.options.entry.take_if(|_| job.effect.is_some());
    let listed = shader.targets.as_ref().or(defaults.targets.as_ref());
    let targets = match listed.filter(|_| arguments.settings.target.is_none()) {
        Some(names) => names.iter().map(|name| flags::target(name)).collect::<Result<_, _>>()?,
        None => vec![job.options.target],
    };
    let axes: BTreeMap<_, _> = defaults.permutations.iter().chain(&shader.permutations).collect();
    let count = axes.values().map(|values| values.len()).fold(1, usize::saturating_mul);
    match count.saturating_mul(targets.len()) {
        0 => return Err("an empty list of targets or values leaves nothing to build".into()),
        tasks if tasks > MAX_TASKS - plan.tasks.len() => {
            return Err(format!("the manifest is past the limit of {MAX_TASKS} outputs"));
        }
        _ => {}
    }
    let stem = stem(shader.name.as_deref(), &file, job.options.entry.as_deref())?;
    let has_reflection =
        arguments.reflection || shader.reflection.or(defaults.reflection) == Some(true);
    for mut number in 0..count {
        let (mut job, mut stem) = (job.clone(), stem.clone());
        for (name, values) in &axes {
            let value = values[number % values.len()].replacement();
            number /= values.len();
            define(&mut job, name, value.as_deref())?;
            stem.extend(value.map(|value| format!(".{name}-{}", in_file_name(&value))));
        }
        for &target in &targets {
            job.options.target = target;
            match job.stages.is_empty() {
                true => plan.add(&stem, job.clone(), has_reflection),
                false => plan.add_pipeline(&stem, job.clone(), has_reflection).map_err(explain)?,
            }
        }
    }
    Ok(())
}

fn explain(failure: Failure) -> String {
    let (file, diagnostics) = failure.parts();
    let file = file.map(|it| format!("{}: ", it.display())).unwrap_or_default();
    diagnostics.into_iter().fold(file, |text, diagnostic| text + &diagnostic.message)
}

impl Stage {
    fn job(&self, root: &Path, shared_file: Option<&String>) -> Result<StageJob, String> {
        let file = self.file.as_ref().or(shared_file).ok_or("a stage needs a `file`")?;
        let profile = self.profile.as_deref().map(flags::profile).transpose()?;
        Ok(StageJob {
            input: root.join(portable(file)),
            entry: profile.map(|profile| (profile, self.entry.clone())),
        })
    }
}

fn apply<'a>(layer: &'a Shader, flags: &mut FlagReader<'a>, job: &mut Job) -> Result<(), String> {
    job.include.extend(layer.include.iter().map(|folder| flags.root.join(portable(folder))));
    let Flags { checks, settings } =
        flags.read(&layer.flags).map_err(|message| format!("in `flags`: {message}"))?;
    job.apply(settings);
    job.checks.add(*checks);
    if let Some(profile) = &layer.profile {
        job.set_profile(flags::any_profile(profile)?);
    }
    job.options.entry = layer.entry.clone().or(job.options.entry.take());
    layer
        .defines
        .iter()
        .try_for_each(|(name, value)| define(job, name, value.replacement().as_deref()))
}

fn define(job: &mut Job, name: &str, value: Option<&str>) -> Result<(), String> {
    flags::identifier(name).map_err(|reason| format!("the macro `{name}`: {reason}"))?;
    job.options.define(name, value);
    Ok(())
}

/// The start of a shader's output names, which stays inside the output folder.
fn stem(name: Option<&str>, file: &Path, entry: Option<&str>) -> Result<String, String> {
    let is_plain = |part: &Component<'_>| matches!(part, Component::Normal(_));
    if let Some(name) = name {
        let is_inside = !name.is_empty() && portable(name).components().all(|part| is_plain(&part));
        return is_inside
            .then(|| name.replace('\\', "/"))
            .ok_or_else(|| format!("the name `{name}` leaves the output folder"));
    }
    let file = file.with_extension("");
    let parts = file.components().filter(is_plain).map(|part| part.as_os_str().to_string_lossy());
    let stem = parts.collect::<Vec<_>>().join("/");
    Ok(match entry {
        Some(entry) if entry != "main" => format!("{stem}.{}", in_file_name(entry)),
        _ => stem,
    })
}

fn in_file_name(text: &str) -> String {
    let escape = |byte: u8| match byte.is_ascii_alphanumeric() || b"_-+.".contains(&byte) {
        true => char::from(byte).to_string(),
        false => format!("%{byte:02X}"),
    };
    text.bytes().map(escape).collect()
}
