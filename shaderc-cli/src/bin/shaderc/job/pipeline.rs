//! A job whose inputs are the stages of one pipeline.

use super::{Job, Product};
use crate::files::Output;
use crate::messages::Failure;
use crate::{depfile, inspect, tools};
use shaderc_cli::{Code, Includes, Input, Profile, Stage, StageInput, Target, compile_pipeline};
use std::path::{Path, PathBuf};

/// A profile, with its entry point if that is not `main`.
pub(crate) type EntryPoint = (Profile, Option<String>);

/// One stage.
#[derive(Clone, Debug)]
pub(crate) struct StageJob {
    pub(crate) input: PathBuf,
    /// Bytecode has none.
    pub(crate) entry: Option<EntryPoint>,
}

/// Gives each `--stage` to the only HLSL input, or else to the next. The result is by input.
pub(crate) fn share_out<'a>(
    inputs: &[Vec<u8>],
    wanted: &'a [EntryPoint],
) -> Result<Vec<&'a [EntryPoint]>, Failure> {
    let is_source = |bytes: &Vec<u8>| Input::from(bytes).is_source();
    let sources = inputs.iter().filter(|bytes| is_source(bytes)).count();
    if !wanted.is_empty() && sources != 1 && sources != wanted.len() {
        return Err(Failure::Call("give one HLSL input, or one for each --stage".into()));
    }
    let mut wanted = wanted.chunks(if sources == 1 { usize::MAX } else { 1 });
    Ok(inputs
        .iter()
        .map(|bytes| is_source(bytes).then(|| wanted.next()).flatten().unwrap_or_default())
        .collect())
}

impl StageJob {
    /// The end of its output's name, such as `vert.spv`. `bytes` are those of bytecode.
    pub(crate) fn extension(&self, bytes: &[u8], target: Target) -> Result<String, Failure> {
        let stage = match self.entry {
            Some((profile, _)) => profile.stage(),
            None if Input::from(bytes).is_source() => {
                let input = self.input.display();
                return Err(Failure::Call(format!(
                    "{input} is not bytecode, and HLSL in a pipeline needs a stage, such as vs_5_0:main"
                )));
            }
            None => stage_of_bytecode(bytes).map_err(|error| Failure::new(&self.input, error))?,
        };
        let stage = shaderc_cli::stage_extension(stage);
        Ok(match target {
            Target::Glsl(_) => stage.to_owned(),
            target => format!("{stage}.{}", target.extension()),
        })
    }
}

fn stage_of_bytecode(bytes: &[u8]) -> Result<Stage, dxbc_parse::Error> {
    use dxbc_parse::Stage::*;
    use dxbc_parse::{Checksum, Container, sm1};
    let stage = match sm1::Shader::is_sm1(bytes) {
        true => sm1::Shader::parse(bytes)?.profile().stage,
        false => Container::parse(bytes, Checksum::Ignore)?.program().stage(),
    };
    Ok(match stage {
        Vertex => Stage::Vertex,
        Hull => Stage::Hull,
        Domain => Stage::Domain,
        Geometry => Stage::Geometry,
        Pixel => Stage::Pixel,
        Compute => Stage::Compute,
    })
}

impl Job {
    /// Makes this job a pipeline of `inputs`, with a file in `folder` for each stage. Gives the bytes
    /// of each stage's input.
    pub(crate) fn add_stages(
        &mut self,
        inputs: &[PathBuf],
        bytes: &[Vec<u8>],
        wanted: &[EntryPoint],
        folder: &Path,
    ) -> Result<Vec<Vec<u8>>, Failure> {
        let mut contents = Vec::new();
        for ((input, bytes), entries) in inputs.iter().zip(bytes).zip(share_out(bytes, wanted)?) {
            for entry in entries.iter().cloned().map(Some).chain(entries.is_empty().then_some(None))
            {
                let stage = StageJob { input: input.clone(), entry };
                let mut name =
                    input.file_stem().filter(|it| *it != "-").unwrap_or("out".as_ref()).to_owned();
                name.push(format!(".{}", stage.extension(bytes, self.options.target)?));
                self.outputs.stages.push(folder.join(name));
                self.stages.push(stage);
                contents.push(bytes.clone());
            }
        }
        self.options.profile = wanted.first().map(|(profile, _)| *profile);
        Ok(contents)
    }

    /// Gives the contents of every output. `bytes` are those of each stage's input.
    pub(crate) fn run_pipeline(
        &self,
        bytes: &[Vec<u8>],
        includes: &dyn Includes,
    ) -> Result<Product, Failure> {
        let names: Vec<_> = self.stages.iter().map(|stage| stage.input.to_string_lossy()).collect();
        let inputs = self.stages.iter().zip(bytes).zip(&names).map(|((stage, bytes), name)| {
            let input = Input::from(bytes).named(name).with_includes(includes);
            match &stage.entry {
                Some((profile, entry)) => {
                    StageInput::source(input, *profile, entry.as_deref().unwrap_or("main"))
                }
                None => StageInput::bytecode(input),
            }
        });
        let pipeline = compile_pipeline(&inputs.collect::<Vec<_>>(), &self.options_for_words());
        let pipeline = pipeline.map_err(|error| {
            let file = error.stage().map_or(&self.input, |position| &self.stages[position].input);
            Failure::File(file.clone(), error.diagnostics)
        })?;

        let failed = |message| Failure::new(&self.input, message);
        let (mut files, mut warnings, mut included) = (Vec::new(), Vec::new(), Vec::new());
        for ((_, mut compiled), path) in pipeline.stages.into_iter().zip(&self.outputs.stages) {
            if let Code::Words(words) = &mut compiled.code {
                tools::finish(words, self).map_err(failed)?;
            }
            let bytes = match self.options.target {
                Target::SpirvAssembly => tools::as_text(&compiled.code).map_err(failed)?.into(),
                _ => compiled.code.to_bytes(),
            };
            files.push(Output { path: path.clone(), bytes });
            // Stages of one source share most of theirs.
            compiled.warnings.retain(|warning| !warnings.contains(warning));
            warnings.append(&mut compiled.warnings);
            included.append(&mut compiled.included_files);
        }
        if let Some(path) = self.outputs.reflection.clone() {
            files.push(Output { path, bytes: inspect::json(&pipeline.reflection) });
        }
        if let Some(path) = self.outputs.depfile.clone() {
            let others =
                names.iter().filter(|name| **name != names[0]).map(|name| name.to_string());
            let read: Vec<String> =
                others.chain(included).collect::<indexmap::IndexSet<_>>().into_iter().collect();
            let targets = self.outputs.stages.iter().chain(&self.outputs.reflection);
            files.push(Output {
                path,
                bytes: depfile::rule(targets, &self.input, &read).map_err(failed)?.into(),
            });
        }
        Ok(Product { files, warnings: self.checks.judge(&self.input, warnings)? })
    }
}
