//! The entry point for a whole pipeline: each stage's front end, the linker, and then the back ends.

use crate::back_end::{BackEnd, Shader};
use crate::front_end::FrontEnd;
use crate::reflect::PipelineReflection;
use crate::{
    BindingRules, Compiled, Diagnostic, Error, Fixes, Input, Options, Profile, Stage, Target, glsl,
};
use dxbc_ir::Module;
use dxbc_ir::legalise::webgpu::{self, Consumer};
use hlsl_link::pipeline;

/// One stage to compile.
#[derive(Clone, Copy)]
pub struct StageInput<'a> {
    input: Input<'a>,
    pub(crate) profile: Option<Profile>,
    entry: Option<&'a str>,
}

impl<'a> StageInput<'a> {
    /// An entry point of HLSL.
    pub fn source(input: impl Into<Input<'a>>, profile: Profile, entry: &'a str) -> StageInput<'a> {
        StageInput { input: input.into(), profile: Some(profile), entry: Some(entry) }
    }

    /// Bytecode, which knows its stage.
    pub fn bytecode(input: impl Into<Input<'a>>) -> StageInput<'a> {
        StageInput { input: input.into(), profile: None, entry: None }
    }
}

/// Stages that fit together.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Pipeline {
    /// Each stage's output, in the order in which they were given.
    pub stages: Vec<(Stage, Compiled)>,
    /// Their one layout, and what each needs from its host.
    pub reflection: PipelineReflection,
}

/// Compiles and links the stages of one pipeline, given in any order.
///
/// The options are for all of them, but for the profile and the entry point. Those that concern the
/// rasteriser or stream output go to the last stage before it.
pub fn compile_pipeline(inputs: &[StageInput<'_>], options: &Options) -> Result<Pipeline, Error> {
    let (mut read, mut stages) = (Vec::new(), Vec::new());
    for (position, StageInput { input, profile, entry }) in inputs.iter().copied().enumerate() {
        let options =
            Options { profile, entry: entry.map(str::to_owned), reflect: true, ..options.clone() };
        let mut front_end = FrontEnd::default();
        front_end.read(input, &options).map_err(|error| error.in_stage(position))?;
        read.push((position, front_end, options));
    }
    read.sort_by_key(|(_, front_end, _)| front_end.module.stage);
    for (position, front_end, options) in &mut read {
        let shader = front_end.shader(&inputs[*position].input);
        stages.push(Unlinked { shader, options: std::mem::take(options) });
    }
    let warnings = link(&mut stages, options)?;

    let (mut back_end, mut points, mut outputs) =
        (BackEnd::default(), glsl::Points::default(), Vec::new());
    let write = |stage: Unlinked<'_>| back_end.run(stage.shader, &stage.options, Some(&mut points));
    let results: Vec<_> = stages.into_iter().map(write).collect();
    for (((position, mut front_end, _), warnings), result) in
        read.into_iter().zip(warnings).zip(results)
    {
        front_end.found.extend(warnings);
        let compiled = front_end.finish(result).map_err(|error| error.in_stage(position))?;
        outputs.push((position, (front_end.module.stage, compiled)));
    }
    let reflections =
        outputs.iter().filter_map(|(_, (_, compiled))| compiled.reflection.as_deref().cloned());
    let reflection = PipelineReflection::new(reflections.collect());
    outputs.sort_by_key(|&(position, _)| position);
    Ok(Pipeline { stages: outputs.into_iter().map(|(_, stage)| stage).collect(), reflection })
}

/// What GLSL's tools call a stage in the name of its file, such as `frag`.
pub fn extension(stage: Stage) -> &'static str {
    ["vert", "tesc", "tese", "geom", "frag", "comp"][stage as usize]
}

/// One stage between its front end and its back end.
pub(crate) struct Unlinked<'a> {
    pub(crate) shader: Shader<'a>,
    pub(crate) options: Options,
}

/// Leaves the options that concern the rasteriser to the last stage before it.
pub(crate) fn share_rasteriser_options(stages: &mut [Unlinked<'_>]) {
    let last = stages.iter().map(|it| it.shader.module.stage).rfind(|&stage| stage < Stage::Pixel);
    for Unlinked { options, .. } in
        stages.iter_mut().filter(|it| Some(it.shader.module.stage) != last)
    {
        (options.flip_y, options.glsl.convert_depth) = (false, false);
        options.stream_output.clear();
        options.fixes.remove(Fixes::POINT_SIZE);
    }
}

fn share_options(stages: &mut [Unlinked<'_>]) {
    share_rasteriser_options(stages);
    let hull =
        stages.iter().map(|stage| &stage.shader.module).find(|module| module.stage == Stage::Hull);
    let hull = hull.map(|module| module.modes.tessellation);
    for Unlinked { options, .. } in stages {
        // The linker states every binding, mode and interpolation.
        options.bindings = BindingRules::default();
        options.glsl.interpolations.clear();
        options.glsl.hull_modes = hull.and_then(|modes| modes.partitioning.zip(modes.winding));
    }
}

/// Links stages that are in the order in which they run, and gives the warnings about each.
pub(crate) fn link(
    stages: &mut [Unlinked<'_>],
    options: &Options,
) -> Result<Vec<Vec<Diagnostic>>, Error> {
    share_options(stages);
    let mut linking = pipeline::Options::default();
    linking.bindings = options.for_spirv().bindings;
    linking.joins_locations = matches!(options.target, Target::Glsl(_));
    linking.framebuffer_fetch = options.glsl.framebuffer_fetch;
    linking.has_depth_textures = options.consumer().is_some();
    let (mut modules, mut declared) = (Vec::new(), Vec::new());
    for Unlinked { shader, options } in stages {
        options.check_for_dxbc()?;
        // Linking drops the outputs that only stream output takes.
        crate::back_end::capture(shader.module, &std::mem::take(&mut options.stream_output))?;
        modules.push(&mut *shader.module);
        declared.push(shader.declared.as_deref());
    }
    // Direct3D links by registers, so for DXBC the stages are only checked, in copies.
    let is_checked = |_: &&&mut Module| options.target == Target::Dxbc;
    let mut copies: Vec<Module> =
        modules.iter().filter(is_checked).map(|it| Module::clone(it)).collect();
    let mut modules = if copies.is_empty() { modules } else { copies.iter_mut().collect() };
    let contents = |stage: usize, global| declared[stage].map(|it| it.contents(global));
    let warnings = pipeline::link(&mut modules, &linking, contents).map_err(Error::new)?;
    if let ([vertex, pixel], Some(Consumer::Wgsl)) = (&*modules, options.consumer()) {
        webgpu::check_pipeline(vertex, pixel).map_err(Error::new)?;
    }
    Ok(warnings)
}
