//! Does what a [`Request`] asks, with the warnings that the command would give.

use super::Request;
use super::scope::Subject;
use super::task::Task;
use crate::reflect::Reflection;
use crate::{Compiled, Compiler, Diagnostic, Effect, Error, Input, Options, Pipeline, StageInput};
use std::borrow::Cow;

/// Why the flags do not fit what is to be done.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum RequestError {
    /// One shader was asked of an effect.
    #[error("this takes one shader, and an effect has several")]
    IsEffect,
    /// An effect was asked for without its profile.
    #[error("an effect needs -T fx_2_0, fx_4_0, fx_4_1 or fx_5_0")]
    NoEffectProfile,
    /// A pipeline was asked for with a profile or an entry point for all its stages.
    #[error(
        "each stage of a pipeline has its own profile and entry point, so it takes no -T or -E"
    )]
    SharedEntryPoint,
    /// A flag that stops short of compiling was given for a pipeline, an effect or reflection.
    #[error("-P, --root-signature and --dump are for one input, and give no reflection")]
    NothingCompiled,
}

/// What a shader needs from its host.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Reflected {
    /// Its resources, inputs and outputs.
    pub reflection: Reflection,
    /// What the user should know about it.
    pub warnings: Vec<Diagnostic>,
    /// The files that HLSL included, each once, in the order first read.
    pub included_files: Vec<String>,
}

impl Request {
    /// Compiles one shader, or does what `-P`, `--root-signature` or `--dump` asks.
    pub fn compile<'a>(
        &self,
        compiler: &mut Compiler,
        input: impl Into<Input<'a>>,
    ) -> Result<Compiled, Error> {
        self.compile_with(compiler, input.into(), Cow::Borrowed(&self.options))
    }

    /// Reflects SPIR-V as it is, and anything else as it compiles.
    pub fn reflect<'a>(
        &self,
        compiler: &mut Compiler,
        input: impl Into<Input<'a>>,
    ) -> Result<Reflected, Error> {
        let input = input.into();
        if spirv_read::Module::is_spirv(input.bytes()) {
            let reflection = Reflection::of_spirv(input.bytes())?;
            let warnings = self.warnings.judge(super::scope::unused(&self.stated))?;
            return Ok(Reflected { reflection, warnings, included_files: Vec::new() });
        }
        let options = Options { reflect: true, ..self.options.clone() };
        let Compiled { reflection, warnings, included_files, .. } =
            self.compile_with(compiler, input, Cow::Owned(options))?;
        let reflection = *reflection.ok_or_else(|| Error::new(RequestError::NothingCompiled))?;
        Ok(Reflected { reflection, warnings, included_files })
    }

    /// Compiles and links a pipeline. No warning stands twice, and those about flags are the first
    /// stage's.
    pub fn compile_pipeline(&self, stages: &[StageInput<'_>]) -> Result<Pipeline, Error> {
        self.check_task()?;
        if self.options.profile.is_some() || self.effect.is_some() || self.options.entry.is_some() {
            return Err(Error::new(RequestError::SharedEntryPoint));
        }
        let mut pipeline = crate::compile_pipeline(stages, &self.options)?;
        let profile = stages.iter().find_map(|stage| stage.profile);
        let options = Options { profile, ..self.options.clone() };
        let mut idle = self.idle(Subject { is_pipeline: true, ..Subject::shader(&options) });
        let mut said = Vec::new();
        for (_, Compiled { warnings, .. }) in &mut pipeline.stages {
            warnings.retain(|warning| !said.contains(warning));
            warnings.append(&mut idle);
            said.extend_from_slice(warnings);
        }
        if self.warnings.judge(said)?.is_empty() {
            pipeline.stages.iter_mut().for_each(|(_, stage)| stage.warnings.clear());
        }
        Ok(pipeline)
    }

    /// Compiles every pass of the effect whose profile `-T` named.
    pub fn compile_effect<'a>(&self, input: impl Into<Input<'a>>) -> Result<Effect, Error> {
        self.check_task()?;
        let profile = self.effect.ok_or_else(|| Error::new(RequestError::NoEffectProfile))?;
        let mut effect = crate::compile_effect(input, profile, &self.options)?;
        let subject =
            Subject { is_effect: true, is_reflected: true, ..Subject::shader(&self.options) };
        effect.warnings.extend(self.idle(subject));
        effect.warnings = self.warnings.judge(effect.warnings)?;
        Ok(effect)
    }

    fn compile_with(
        &self,
        compiler: &mut Compiler,
        input: Input<'_>,
        mut options: Cow<'_, Options>,
    ) -> Result<Compiled, Error> {
        if self.effect.is_some() && self.task == Task::Compile {
            return Err(Error::new(RequestError::IsEffect));
        }
        if options.profile.is_some() && !input.is_source() {
            options.to_mut().profile = None;
        }
        let mut compiled = self.task.run(compiler, input, &options)?;
        if self.task == Task::Compile {
            compiled.warnings.extend(self.idle(Subject::shader(&options)));
        }
        compiled.warnings = self.warnings.judge(compiled.warnings)?;
        Ok(compiled)
    }

    fn check_task(&self) -> Result<(), Error> {
        match self.task {
            Task::Compile => Ok(()),
            _ => Err(Error::new(RequestError::NothingCompiled)),
        }
    }

    fn idle(&self, subject: Subject<'_>) -> Vec<Diagnostic> {
        let idle = self.stated.iter().filter(|(_, scope)| !scope.covers(subject));
        idle.map(|(flag, scope)| scope.warning(flag)).collect()
    }
}
