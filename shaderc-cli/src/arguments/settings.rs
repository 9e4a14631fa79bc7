//! The flags that say how to compile, which several commands and manifests share.

use super::glsl::GlslFlags;
use super::scope::{self, Scope, Stated};
use super::suggest::{self, AnyProfile};
use super::values::{self, Mapping, Shift};
use crate::{
    Binding, Checksum, Comparison, EffectProfile, Fixes, ImageFormat, Majorness, Options, Register,
    RootVersion, SamplerState, StreamOutput, Target, Vulkan,
};
use clap::builder::NonEmptyStringValueParser;
use clap::{Args, ValueEnum};
use std::path::PathBuf;

#[derive(Args)]
#[command(next_help_heading = "Compilation")]
pub struct Settings {
    /// The profile of HLSL, such as ps_5_0, or of an effect, such as fx_2_0
    #[arg(short = 'T', long, value_parser = suggest::any_profile)]
    pub(super) profile: Option<AnyProfile>,
    /// The entry point of HLSL [default: main]
    #[arg(short = 'E', long, value_name = "NAME")]
    entry: Option<String>,
    /// Compile only this technique of an effect; may be given several times
    #[arg(long, value_name = "NAME")]
    technique: Vec<String>,
    /// Define a macro, as 1 unless a value is given
    #[arg(short = 'D', long, value_name = "NAME[=VALUE]", value_parser = values::define)]
    define: Vec<(String, String)>,
    /// Look for included files here too
    #[arg(short = 'I', long, value_name = "DIR")]
    pub include: Vec<PathBuf>,
    /// Store matrices row by row unless the source says otherwise
    #[arg(long, overrides_with = "column_major")]
    row_major: bool,
    /// Store them column by column, which is the default
    #[arg(long)]
    column_major: bool,
    /// Keep Direct3D 9's semantics and writable uniforms in later profiles
    #[arg(long)]
    backwards_compatible: bool,
    /// Give out the registers that fxc gives with /Od, and write DXBC with the least work
    #[arg(long)]
    skip_optimization: bool,
    /// Let half be computed in medium precision
    #[arg(long)]
    relaxed_half: bool,
    /// spirv (the default), spvasm, wgsl, msl, dxbc, ir, glsl110 to glsl460, essl100, essl300, essl310 or essl320
    #[arg(long, value_parser = suggest::target)]
    pub target: Option<Target>,
    /// The oldest Vulkan to support: vulkan1.0 to vulkan1.3 (the default)
    #[arg(long, value_name = "ENV", value_parser = values::vulkan)]
    target_env: Option<Vulkan>,
    /// The version of the Metal Shading Language: 2.1 to 4.0 [default: 2.3]
    #[cfg(feature = "naga")]
    #[arg(long, value_name = "VERSION", value_parser = values::metal_version)]
    metal_version: Option<crate::MetalVersion>,
    /// Start from the settings that a consumer needs
    #[arg(long)]
    preset: Option<Preset>,
    /// Inline functions, unroll loops and fold, with shaderc's own optimiser
    #[arg(long)]
    optimize_ir: bool,
    /// Leave out debug names and source
    #[arg(long)]
    strip: bool,
    /// Leave the names and layouts of resources out of DXBC
    #[arg(long)]
    strip_reflection: bool,
    /// Leave the root signature out of DXBC
    #[arg(long)]
    strip_root_signature: bool,
    /// The version of the root signature in DXBC: 1.0, or 1.1 (the default)
    #[arg(long, value_name = "VERSION", value_parser = values::root_version)]
    root_version: Option<RootVersion>,
    /// Promise in DXBC of Shader Model 5.1 that every resource is bound
    #[arg(long)]
    all_resources_bound: bool,
    /// Keep the source and its line numbers, for a debugger such as RenderDoc
    #[arg(short = 'g', long)]
    debug: bool,
    /// Treat all arithmetic as precise, so that none is fused or reordered
    #[arg(long)]
    precise: bool,
    /// Let storage buffers and images be views of the same memory
    #[arg(long)]
    resources_may_alias: bool,
    /// State the semantics of inputs and outputs in SPIR-V, for other tools' reflection
    #[arg(long)]
    semantic_decorations: bool,
    /// The entry point's name in SPIR-V, WGSL or Metal [default: that of its function]
    #[arg(long, value_name = "NAME", value_parser = NonEmptyStringValueParser::new())]
    entry_name: Option<String>,
    /// State a typed UAV's format, or for WebGPU and Metal a typed buffer's, by name or register, such as u0=rgba8
    #[arg(long, value_name = "UAV=FORMAT", value_parser = values::image_format)]
    image_format: Vec<(String, ImageFormat)>,
    /// Give every other UAV of one float, int or uint the 32-bit format, as GLSL ES always does
    #[arg(long)]
    scalar_image_formats: bool,
    /// Make the constant buffer in this register push constants, such as b0, or b0:1 in space 1
    #[arg(long, value_name = "REGISTER[:SPACE]", value_parser = values::constant_register)]
    push_constants: Option<Register>,
    /// Read each draw's first vertex and instance from a constant buffer in this register, such as b13
    #[arg(long, value_name = "REGISTER[:SPACE]", value_parser = values::constant_register)]
    draw_buffer: Option<Register>,
    /// Capture outputs by transform feedback, such as "0:SV_Position; 1:TEXCOORD0.xy"; once for each stream
    #[arg(long, value_name = "DECLARATION")]
    stream_output: Vec<StreamOutput>,
    /// Negate the position's y; for the last stage before the rasteriser
    #[arg(long)]
    flip_y: bool,
    /// Shift a vertex shader's position by half a pixel, to where Direct3D 9 would draw it
    #[arg(long)]
    half_pixel: bool,
    /// Discard the pixels that fail Direct3D 9's alpha test, such as greater or greater-equal
    #[arg(long, value_name = "COMPARISON", value_parser = values::comparison)]
    alpha_test: Option<Comparison>,
    /// Make 0 times an infinity or NaN 0 in every product, as in Direct3D 9
    #[arg(long)]
    zero_products: bool,
    /// Make render target 1 the second source of blending
    #[arg(long)]
    dual_source_blend: bool,
    /// Demand Direct3D's handling of denormals, which few devices offer
    #[arg(long)]
    denormal_modes: bool,
    /// Leave out corrections that give Direct3D's results: all, or a list such as shift,division
    #[arg(long, value_name = "FIX", value_delimiter = ',', value_parser = values::fix)]
    no_fix: Vec<Fixes>,
    /// What to add to the registers of a class (t, s, b, u, counter), such as b=0 or t:1=32 for space 1
    #[arg(long, value_name = "CLASS[:SPACE]=N")]
    shift: Vec<Shift>,
    /// Put one register at a set and binding, such as t3=0:7, t3:1=0:7 in space 1, or counter0=0:8
    #[arg(long, value_name = "REGISTER[:SPACE]=SET:BINDING")]
    bind: Vec<Mapping>,
    /// Put $Globals, the buffer of the loose uniforms, at a set and binding
    #[arg(long, value_name = "SET:BINDING", value_parser = values::binding)]
    bind_globals: Option<Binding>,
    /// Accept bytecode whose checksum is wrong
    #[arg(long)]
    no_checksum: bool,
    /// Declare the constant buffers of bytecode with their named members
    #[arg(long)]
    buffer_members: bool,
    /// Say what Direct3D 9 bytecode cannot of a pixel shader's sampler: 2d, cube or volume, shadow, projected
    #[arg(long, value_name = "REGISTER=STATE,...", value_parser = values::sampler)]
    sampler: Vec<(usize, SamplerState)>,
    #[command(flatten)]
    glsl: GlslFlags,
}

#[derive(Clone, Copy, ValueEnum)]
enum Preset {
    /// SPIR-V that wgpu loads
    Wgpu,
}

impl Settings {
    /// Changes only what the flags mention, so that several sets of them can be applied in turn.
    pub fn apply(&self, options: &mut Options, effect: &mut Option<EffectProfile>) {
        if let Some(profile) = self.profile {
            (options.profile, *effect) = profile.split();
        }
        if let Some(Preset::Wgpu) = self.preset {
            options.prepare_for_wgpu();
        }
        if !self.technique.is_empty() {
            options.techniques.clone_from(&self.technique);
        }
        options.entry = self.entry.clone().or(options.entry.take());
        self.define.iter().for_each(|(name, value)| options.define(name, Some(value)));
        let majorness = self
            .row_major
            .then_some(Majorness::Row)
            .or(self.column_major.then_some(Majorness::Column));
        options.pack_matrix = majorness.or(options.pack_matrix);
        options.backwards_compatible |= self.backwards_compatible;
        options.skip_optimisation |= self.skip_optimization;
        options.relaxed_half |= self.relaxed_half;
        options.target = self.target.unwrap_or(options.target);
        options.vulkan = self.target_env.unwrap_or(options.vulkan);
        #[cfg(feature = "naga")]
        {
            options.metal_version = self.metal_version.unwrap_or(options.metal_version);
        }
        options.optimise |= self.optimize_ir;
        options.strip |= self.strip;
        options.strip_reflection |= self.strip_reflection;
        options.strip_root_signature |= self.strip_root_signature;
        options.root_version = self.root_version.unwrap_or(options.root_version);
        options.all_resources_bound |= self.all_resources_bound;
        options.debug_source |= self.debug;
        options.all_precise |= self.precise;
        options.resources_may_alias |= self.resources_may_alias;
        options.semantic_decorations |= self.semantic_decorations;
        options.entry_name = self.entry_name.clone().or(options.entry_name.take());
        options.image_formats.extend_from_slice(&self.image_format);
        if let Some(binding) = self.bind_globals {
            options.bindings.bind_globals(binding);
        }
        options.scalar_image_formats |= self.scalar_image_formats;
        options.push_constants = self.push_constants.or(options.push_constants);
        options.draw_buffer = self.draw_buffer.or(options.draw_buffer);
        if !self.stream_output.is_empty() {
            options.stream_output.clone_from(&self.stream_output);
        }
        options.flip_y |= self.flip_y;
        options.zero_products |= self.zero_products;
        options.half_pixel |= self.half_pixel;
        options.alpha_test = self.alpha_test.or(options.alpha_test);
        options.dual_source_blend |= self.dual_source_blend;
        options.denormal_modes |= self.denormal_modes;
        options.buffer_members |= self.buffer_members;
        self.sampler.iter().for_each(|&(register, state)| options.samplers[register] = state);
        if self.no_checksum {
            options.checksum = Checksum::Ignore;
        }
        self.glsl.apply(options);
        self.no_fix.iter().for_each(|&fix| options.fixes.remove(fix));
        self.shift.iter().for_each(|shift| shift.apply(&mut options.bindings));
        self.bind.iter().for_each(|mapping| mapping.apply(&mut options.bindings));
    }

    pub fn names_effect(&self) -> bool {
        matches!(self.profile, Some(AnyProfile::Effect(_)))
    }

    /// The flags that were given and that not every compilation reads.
    pub fn stated(&self) -> Vec<Stated> {
        [self.stated_outside_glsl(), self.glsl.stated()].concat()
    }

    fn stated_outside_glsl(&self) -> Vec<Stated> {
        scope::given(&[
            (!self.define.is_empty(), "-D", Scope::Hlsl),
            (!self.technique.is_empty(), "--technique", Scope::Effect),
            (self.row_major, "--row-major", Scope::Hlsl),
            (self.backwards_compatible, "--backwards-compatible", Scope::Hlsl),
            (self.skip_optimization, "--skip-optimization", Scope::Hlsl),
            (self.relaxed_half, "--relaxed-half", Scope::Hlsl),
            (self.debug, "-g", Scope::Hlsl),
            (self.debug, "-g", Scope::Lines),
            (!self.sampler.is_empty(), "--sampler", Scope::Bytecode),
            (self.strip, "--strip", Scope::DebugInformation),
            (self.precise, "--precise", Scope::Precise),
            (self.dual_source_blend, "--dual-source-blend", Scope::Translation),
            (!self.no_fix.is_empty(), "--no-fix", Scope::Translation),
            (!self.image_format.is_empty(), "--image-format", Scope::Translation),
            (self.preset.is_some(), "--preset", Scope::Spirv),
            (self.semantic_decorations, "--semantic-decorations", Scope::Spirv),
            (self.denormal_modes, "--denormal-modes", Scope::Spirv),
            (self.target_env.is_some(), "--target-env", Scope::Vulkan),
            (self.entry_name.is_some(), "--entry-name", Scope::SpirvOrNaga),
            #[cfg(feature = "naga")]
            (self.metal_version.is_some(), "--metal-version", Scope::Metal),
            (self.draw_buffer.is_some(), "--draw-buffer", Scope::SpirvOrNaga),
            (self.push_constants.is_some(), "--push-constants", Scope::Vulkan),
            (!self.shift.is_empty(), "--shift", Scope::Bindings),
            (!self.bind.is_empty(), "--bind", Scope::Bindings),
            (self.bind_globals.is_some(), "--bind-globals", Scope::Bindings),
        ])
    }
}
