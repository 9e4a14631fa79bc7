//! Turns programs into pipelines of modules, and makes none twice.

use super::EffectError;
use super::choices::Program;
use super::lowered::Lowered;
use super::samplers::{self, Facts};
use crate::back_end::BackEnd;
use crate::pipeline::{self, Unlinked};
use crate::reflect::effect::{Built, Module, Variant};
use crate::{Code, Compiled, Diagnostic, Error, Note, Options, Stage, StreamOutput, Target, glsl};
use dxbc_ir::diagnostic::TextRange;
use dxbc_ir::hlsl::effect::{self, Effect, ShaderUse};
use hlsl_front::{CheckedEffect, Sources};
use std::collections::HashMap;

/// Longer names of functions are cut in the names of files.
const LONGEST_NAME: usize = 100;

pub(super) struct Builder<'a, 't> {
    effect: &'a Effect,
    /// By shader.
    facts: &'a HashMap<usize, Facts>,
    checked: &'a mut CheckedEffect<'t>,
    options: &'a Options,
    found: &'a mut Vec<Diagnostic>,
    back_end: BackEnd,
    /// By shader.
    lowered: HashMap<usize, Lowered>,
    /// The position of each program's pipeline.
    pipelines: HashMap<Program, usize>,
    /// By shader and code: the positions of the modules, which differ in their reflection.
    written: HashMap<(usize, Code), Vec<usize>>,
    names: FileNames<'a>,
    built: Built,
    code: Vec<Compiled>,
}

impl<'a, 't> Builder<'a, 't> {
    pub(super) fn new(
        (effect, facts): (&'a Effect, &'a HashMap<usize, Facts>),
        checked: &'a mut CheckedEffect<'t>,
        stem: &'a str,
        options: &'a Options,
        found: &'a mut Vec<Diagnostic>,
    ) -> Self {
        let (back_end, lowered, pipelines, written, built, code) = Default::default();
        let names = FileNames { stem, target: options.target, counts: HashMap::new() };
        Builder {
            effect,
            facts,
            checked,
            options,
            found,
            back_end,
            lowered,
            pipelines,
            written,
            names,
            built,
            code,
        }
    }

    pub(super) fn finish(self) -> (Built, Vec<Compiled>) {
        (self.built, self.code)
    }

    pub(super) fn add_pass(&mut self, variants: Vec<Variant>) {
        self.built.passes.push(variants);
    }

    pub(super) fn add_if_unused(&mut self, used: &ShaderUse) -> Result<(), Error> {
        if self.lowered.contains_key(&used.shader) {
            return Ok(());
        }
        for program in Program::of(self.effect, &[used]) {
            let pipeline = self.pipeline(program, self.effect.shaders[used.shader].range, true)?;
            self.built.unused.insert(used.shader, self.built.pipelines[pipeline].modules[0]);
        }
        Ok(())
    }

    /// Gives the position of the pipeline. What has no place of its own is said of `pass`, and how the
    /// stages fit only if the program `is_certain` to be used.
    pub(super) fn pipeline(
        &mut self,
        program: Program,
        pass: TextRange,
        is_certain: bool,
    ) -> Result<usize, Error> {
        if let Some(&known) = self.pipelines.get(&program) {
            return Ok(known);
        }
        program.shaders.values().try_for_each(|&shader| self.lower(shader))?;
        let first = self.found.len();
        let outcome = self.link_and_write(&program, is_certain);
        place(&mut self.found[first..], pass);
        let stages = outcome.map_err(|mut error| {
            place(&mut error.diagnostics, pass);
            error
        })?;
        let modules = program
            .shaders
            .values()
            .zip(stages)
            .map(|(&shader, it)| self.module(shader, it))
            .collect();
        let position = self.built.add_pipeline(modules, program.stream_output.clone());
        self.pipelines.insert(program, position);
        Ok(position)
    }

    fn lower(&mut self, position: usize) -> Result<(), Error> {
        if self.lowered.contains_key(&position) {
            return Ok(());
        }
        let (shader, mut found) = (&self.effect.shaders[position], Vec::new());
        let mut options = self.options.clone();
        if let Some(facts) = self.facts.get(&position) {
            samplers::apply(facts, &mut options);
        }
        let outcome = Lowered::new(self.checked, (position, shader), options, &mut found);
        let lowered = attribute(outcome, &mut found, shader, self.checked.sources());
        self.found.append(&mut found);
        self.lowered.insert(position, lowered?);
        Ok(())
    }

    /// Without a vertex shader there is nothing to link: the host brings the stages that are missing.
    fn link_and_write(
        &mut self,
        program: &Program,
        is_certain: bool,
    ) -> Result<Vec<Compiled>, Error> {
        let (streams, sources) = (self.stream_output(program)?, self.checked.sources());
        let lowered = || program.shaders.values().map(|shader| &self.lowered[shader]);
        let mut copies: Vec<_> = lowered().map(|it| it.module.clone()).collect();
        let mut stages = Vec::new();
        for (lowered, copy) in lowered().zip(&mut copies) {
            let options = Options { stream_output: streams.clone(), ..lowered.options.clone() };
            stages.push(Unlinked { shader: lowered.shader(copy, sources), options });
        }
        let is_linked = program.shaders.contains_key(&Stage::Vertex) && stages.len() > 1;
        if is_linked {
            let warnings = pipeline::link(&mut stages, self.options)?;
            self.found.extend(warnings.into_iter().flatten().filter(|_| is_certain));
        } else {
            pipeline::share_rasteriser_options(&mut stages);
        }
        let (mut points, mut outputs) = (glsl::Points::default(), Vec::new());
        for (Unlinked { shader, options }, &position) in
            stages.into_iter().zip(program.shaders.values())
        {
            let mut outcome = self.back_end.run(shader, &options, is_linked.then_some(&mut points));
            let mut found =
                outcome.as_mut().map(|it| std::mem::take(&mut it.warnings)).unwrap_or_default();
            outputs.push(attribute(outcome, &mut found, &self.effect.shaders[position], sources)?);
            self.found.append(&mut found);
        }
        Ok(outputs)
    }

    /// In Direct3D the host declares stream output, so DXBC has it only in the reflection.
    fn stream_output(&self, program: &Program) -> Result<Vec<StreamOutput>, Error> {
        let Some(streams) = &program.stream_output else {
            return Ok(self.options.stream_output.clone());
        };
        match streams.rasterized {
            _ if self.options.target == Target::Dxbc => Ok(Vec::new()),
            Some(stream @ 1..) if program.shaders.contains_key(&Stage::Pixel) => {
                Err(Error::new(EffectError::RasterizedStream(stream)))
            }
            _ => streams.declarations.iter().map(|it| it.parse().map_err(Error::new)).collect(),
        }
    }

    /// The position of this output of a shader, which linking may have left as in another pipeline.
    fn module(&mut self, shader: usize, mut compiled: Compiled) -> usize {
        let reflection = *compiled.reflection.take().expect("every stage is reflected");
        let (modules, same_code) = (
            &mut self.built.modules,
            self.written.entry((shader, compiled.code.clone())).or_default(),
        );
        if let Some(&known) = same_code.iter().find(|&&at| modules[at].1.reflection == reflection) {
            return known;
        }
        same_code.push(modules.len());
        modules.push((
            shader,
            Module { file: self.names.next(&self.effect.shaders[shader]), reflection },
        ));
        self.code.push(compiled);
        modules.len() - 1
    }
}

fn place(diagnostics: &mut [Diagnostic], range: TextRange) {
    diagnostics
        .iter_mut()
        .filter(|it| it.span == TextRange::default())
        .for_each(|it| it.span = range);
}

/// Says which `compile` an error comes from. The places in an `asm` block's bytecode are not in the source.
fn attribute<T>(
    mut outcome: Result<T, Error>,
    found: &mut [Diagnostic],
    shader: &effect::Shader,
    sources: &Sources,
) -> Result<T, Error> {
    let errors = outcome.as_mut().err().map(|it| &mut it.diagnostics).into_iter().flatten();
    for diagnostic in found.iter_mut().chain(errors) {
        if diagnostic.span == TextRange::default()
            || matches!(shader.code, effect::Code::Assembly(_))
        {
            diagnostic.span = shader.range;
        } else if diagnostic.severity == crate::Severity::Error {
            let note = |location| Note { message: "in the shader compiled here".into(), location };
            diagnostic.notes.extend(sources.locate(shader.range).map(note));
        }
    }
    outcome
}

/// Gives `sky.Shade.spv`, and then `sky.Shade.2.spv`.
struct FileNames<'a> {
    stem: &'a str,
    target: Target,
    /// By name in lower case, since many file systems ignore case.
    counts: HashMap<String, usize>,
}

impl FileNames<'_> {
    fn next(&mut self, shader: &effect::Shader) -> String {
        let name: String = match &shader.code {
            effect::Code::Function { name, .. } => name.chars().take(LONGEST_NAME).collect(),
            effect::Code::Assembly(_) => "asm".into(),
        };
        let count = self.counts.entry(name.to_lowercase()).or_default();
        *count += 1;
        let number = if *count == 1 { String::new() } else { format!(".{count}") };
        let extension = match self.target {
            target @ Target::Glsl(_) => {
                format!("{target}.{}", pipeline::extension(shader.profile.stage()))
            }
            target => target.extension(),
        };
        format!("{}.{name}{number}.{extension}", self.stem)
    }
}
