//! The settings of a compilation, and what each stage of it takes from them.

use crate::{
    BindingRules, Checksum, Comparison, Error, Fixes, GlslangNumbering, ImageFormat, Majorness,
    Profile, Register, RootVersion, SamplerState, StreamOutput, Target, Vulkan, glsl,
};
use dxbc_ir::legalise::webgpu::Consumer;
use dxbc_ir::optimise;

/// The settings of one compilation. The defaults give Direct3D's results on Vulkan 1.3.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// The kind of output.
    pub target: Target,
    /// The oldest Vulkan that must accept SPIR-V output.
    pub vulkan: Vulkan,
    /// The version of the Metal Shading Language.
    #[cfg(feature = "naga")]
    pub metal_version: crate::MetalVersion,
    /// How registers become sets and bindings.
    pub bindings: BindingRules,
    /// The guards and corrections that give Direct3D's results.
    pub fixes: Fixes,
    /// Runs the whole optimiser: functions are inlined, variables become values, and loops with
    /// `[unroll]` or few rounds are unrolled. Registers and bindings are the same without it.
    pub optimise: bool,
    /// Negates the y of each position written. Set it for the last stage before the rasteriser.
    pub flip_y: bool,
    /// Shifts a vertex shader's position by half a pixel, to where Direct3D 9 would draw it. The host
    /// sets `d3d_viewport_size`.
    pub half_pixel: bool,
    /// Makes a pixel shader discard what fails Direct3D 9's alpha test. The host sets
    /// `d3d_alpha_reference`.
    pub alpha_test: Option<Comparison>,
    /// Tests the factors of each product, so that 0 times an infinity or NaN is 0, as in Direct3D 9.
    pub zero_products: bool,
    /// Leaves out debug names, and overrides [`Options::debug_source`].
    pub strip: bool,
    /// fxc's `/Qstrip_reflect`: DXBC goes without the names and layouts of its resources.
    pub strip_reflection: bool,
    /// fxc's `/Qstrip_rootsignature`: DXBC goes without its root signature.
    pub strip_root_signature: bool,
    /// fxc's `/force_rootsig_ver`: the version of the root signature in DXBC.
    pub root_version: RootVersion,
    /// fxc's `/all_resources_bound`, which DXBC of Shader Model 5.1 passes on to the driver.
    pub all_resources_bound: bool,
    /// fxc's `/Zi`: SPIR-V from HLSL holds the text of each file and the line of each instruction,
    /// and GLSL has `#line` directives.
    pub debug_source: bool,
    /// fxc's `/Gis`: all arithmetic is `precise`, so that none is fused or reordered.
    pub all_precise: bool,
    /// The name of the entry point in SPIR-V, WGSL or Metal, if it is not that of its function.
    pub entry_name: Option<String>,
    /// Formats for typed UAVs, by name or register, such as `u0`. WebGPU and Metal also take them for
    /// typed buffers that are only read.
    pub image_formats: Vec<(String, ImageFormat)>,
    /// Gives each other typed UAV of one `float`, `int` or `uint` the 32-bit format, as GLSL ES always does.
    pub scalar_image_formats: bool,
    /// The constant buffer that is push constants in SPIR-V.
    pub push_constants: Option<Register>,
    /// A constant buffer in which the host gives each draw's first vertex and first instance, as two
    /// `uint`s, in place of the target's own way to leave them out of the IDs. GLSL and DXBC ignore it.
    pub draw_buffer: Option<Register>,
    /// What each stream writes to buffers, by transform feedback.
    pub stream_output: Vec<StreamOutput>,
    /// fxc's `/res_may_alias`: storage buffers and images may be views of the same memory.
    pub resources_may_alias: bool,
    /// DXC's `-fspv-reflect`: inputs and outputs state their semantics in SPIR-V.
    pub semantic_decorations: bool,
    /// Makes render target 1 the second source of blending into target 0.
    pub dual_source_blend: bool,
    /// Demands Direct3D's denormals in SPIR-V: flushed in floats, kept in doubles.
    pub denormal_modes: bool,
    /// Writes only the SPIR-V that wgpu loads. [`Options::prepare_for_wgpu`] sets it.
    pub for_wgpu: bool,
    /// Whether the checksum of bytecode is verified.
    pub checksum: Checksum,
    /// Gives the constant buffers of bytecode their named members in SPIR-V too, as GLSL has them.
    pub buffer_members: bool,
    /// By register, what a pixel shader in Direct3D 9 bytecode cannot say of its samplers.
    pub samplers: [SamplerState; 16],
    /// The stage and shader model of HLSL. Bytecode knows its own.
    pub profile: Option<Profile>,
    /// The entry point of HLSL, if it is not `main`.
    pub entry: Option<String>,
    /// The techniques of an effect to compile, each a name or `group::name`. Empty means all.
    pub techniques: Vec<String>,
    /// What the names of an effect's files start with, if not the stem of the input's name.
    pub file_stem: Option<String>,
    /// Macros, each a name and its replacement.
    pub defines: Vec<(String, String)>,
    /// How matrices are stored where the source does not say.
    pub pack_matrix: Option<Majorness>,
    /// fxc's `/Gec`: Direct3D 9's semantics keep their meaning, and uniforms may be assigned to.
    pub backwards_compatible: bool,
    /// fxc's `/Od`: a resource that is dead only through algebra, as in `x * 0`, keeps its register.
    /// DXBC is then written with the least work.
    pub skip_optimisation: bool,
    /// Lets `half` be computed in medium precision, as it is in GLSL ES from a Direct3D 9 profile.
    /// From Shader Model 4 on it is otherwise `float`.
    pub relaxed_half: bool,
    /// The choices that only OpenGL has.
    pub glsl: glsl::Conventions,
    /// Writes `#line` directives into GLSL from HLSL.
    pub line_directives: bool,
    /// Gives HLSL glslang's locations, bindings and buffer layouts, in place of fxc's.
    pub glslang: Option<GlslangNumbering>,
    /// Fills [`Compiled::reflection`](crate::Compiled::reflection). Without it that costs nothing.
    pub reflect: bool,
}

impl Options {
    /// Sets what naga, and so wgpu, needs to read the SPIR-V. What wgpu lacks is then an error.
    pub fn prepare_for_wgpu(&mut self) {
        // naga knows neither relaxed block layout nor what came with later versions.
        (self.vulkan, self.for_wgpu) = (Vulkan::V1_0, true);
    }

    /// Who reads the output, if it has WebGPU's kinds of resource.
    pub(crate) fn consumer(&self) -> Option<Consumer> {
        match self.target {
            Target::Spirv | Target::SpirvAssembly if self.for_wgpu => Some(Consumer::Wgpu),
            #[cfg(feature = "naga")]
            Target::Wgsl | Target::Msl => Some(self.for_naga().language.consumer()),
            _ => None,
        }
    }

    /// OpenGL's and Direct3D's instance IDs start from zero already.
    pub(crate) fn draw_register(&self) -> Option<Register> {
        self.draw_buffer.filter(|_| !matches!(self.target, Target::Glsl(_) | Target::Dxbc))
    }

    /// The fixes that are left to a writer.
    fn writers_fixes(&self) -> Fixes {
        if self.draw_register().is_some() { self.fixes - Fixes::DRAW_BASE } else { self.fixes }
    }

    #[cfg(feature = "naga")]
    pub(crate) fn for_naga(&self) -> naga_emit::Options {
        let mut options = naga_emit::Options::default();
        if self.target == Target::Msl {
            options.language = naga_emit::Language::Metal(self.metal_version);
        }
        options.bindings.clone_from(&self.bindings);
        options.fixes = self.writers_fixes();
        options.flip_y = self.flip_y;
        options.dual_source_blend = self.dual_source_blend;
        options.entry_name.clone_from(&self.entry_name);
        options
    }

    /// Replaces a macro's definition, or removes it.
    pub fn define(&mut self, name: &str, value: Option<&str>) {
        self.defines.retain(|it| it.0 != name);
        self.defines.extend(value.map(|value| (name.to_owned(), value.to_owned())));
    }

    pub(crate) fn for_spirv(&self) -> spirv_emit::Options {
        let mut options = spirv_emit::Options::default();
        options.vulkan = self.vulkan;
        options.bindings.clone_from(&self.bindings);
        // GLSL, DXBC and Metal have their own bindings, so their reflection must not fail on Vulkan's.
        let has_own = matches!(self.target, Target::Glsl(_) | Target::Dxbc)
            || self.consumer() == Some(Consumer::Metal);
        // WebGPU has no aliases.
        if has_own || self.glslang.is_some() && self.consumer().is_none() {
            options.bindings.allow_aliases();
        }
        options.fixes = self.writers_fixes();
        options.flip_y = self.flip_y;
        options.strip = self.strip;
        options.entry_name.clone_from(&self.entry_name);
        options.dual_source_blend = self.dual_source_blend;
        options.resources_may_alias = self.resources_may_alias;
        options.semantic_decorations = self.semantic_decorations;
        options.denormal_modes = self.denormal_modes;
        options.for_wgpu = self.consumer() == Some(Consumer::Wgpu);
        options
    }

    /// `profile` is that of HLSL input.
    pub(crate) fn for_glsl(
        &self,
        version: glsl::Version,
        profile: Option<Profile>,
    ) -> glsl::Options {
        let mut options = glsl::Options::default();
        options.version = version;
        options.fixes = self.fixes;
        options.flip_y = self.flip_y;
        options.dual_source_blend = self.dual_source_blend;
        options.small_integers = profile.is_some_and(|profile| profile.is_d3d9());
        options.conventions.clone_from(&self.glsl);
        options
    }

    pub(crate) fn for_hlsl(&self) -> Option<hlsl_front::Options<'_>> {
        self.profile.map(|profile| self.for_profile(profile))
    }

    pub(crate) fn for_profile(&self, profile: Profile) -> hlsl_front::Options<'_> {
        let mut options = hlsl_front::Options::new(profile);
        options.entry = self.entry.as_deref().unwrap_or(options.entry);
        options.defines = &self.defines;
        options.pack_matrix = self.pack_matrix;
        options.backwards_compatible = self.backwards_compatible;
        options.skip_optimisation = self.skip_optimisation;
        options.all_precise = self.all_precise;
        let is_es = matches!(self.target, Target::Glsl(it) if it.is_es());
        options.half_is_medium =
            self.relaxed_half && self.target != Target::Dxbc || is_es && options.profile.is_d3d9();
        options.guard_structure_indices = self.corrects(Fixes::INDEX);
        options.fixes = self.fixes;
        options.for_dxbc = self.target == Target::Dxbc;
        options.glslang_layout = self.glslang.is_some();
        options
    }

    pub(crate) fn for_optimising(&self, arithmetic: optimise::Arithmetic) -> optimise::Options {
        let resources_may_alias = self.resources_may_alias;
        optimise::Options { arithmetic, resources_may_alias, ..Default::default() }
    }

    /// Refuses the settings that would change what DXBC computes, or where it is bound.
    pub(crate) fn check_for_dxbc(&self) -> Result<(), Error> {
        let settings = [
            (self.flip_y, "a flipped position"),
            (self.half_pixel, "the half-pixel offset"),
            (self.alpha_test.is_some(), "an alpha test"),
            (!self.stream_output.is_empty(), "stream output, which the host declares in Direct3D,"),
            (self.push_constants.is_some(), "a block of push constants"),
            (self.glslang.is_some(), "glslang's numbering"),
        ];
        match settings.into_iter().find(|it| it.0 && self.target == Target::Dxbc) {
            Some((_, what)) => Err(Error::new(dxbc_emit::Error::Unsupported { what, span: None })),
            None => Ok(()),
        }
    }

    pub(crate) fn for_dxbc(&self) -> dxbc_emit::Options {
        let mut options = dxbc_emit::Options::default();
        options.skip_optimisation = self.skip_optimisation;
        options.resources_may_alias = self.resources_may_alias;
        options.all_resources_bound = self.all_resources_bound;
        options.root_version = self.root_version;
        options.strip_reflection = self.strip_reflection;
        options.strip_root_signature = self.strip_root_signature;
        options
    }

    /// Direct3D needs no correction to give its own results.
    fn corrects(&self, fix: Fixes) -> bool {
        self.target != Target::Dxbc && self.fixes.contains(fix)
    }

    pub(crate) fn for_lifting_sm1(&self) -> dxbc_ir::lift::Sm1Options {
        let mut options = dxbc_ir::lift::Sm1Options::default();
        options.samplers = self.samplers;
        options.fixes = self.fixes;
        // Old OpenGL has few uniforms to spare.
        options.trim_constants = matches!(self.target, Target::Glsl(_));
        options.all_precise = self.all_precise;
        options
    }

    pub(crate) fn for_lifting(&self) -> dxbc_ir::lift::Options {
        let mut options = dxbc_ir::lift::Options::default();
        let is_glsl = matches!(self.target, Target::Glsl(_));
        options.buffer_members = self.buffer_members || is_glsl || self.target.is_nagas();
        // OpenGL and WebGPU want the bound range to cover the whole block.
        options.full_size_buffers =
            !is_glsl && self.target != Target::Dxbc && self.consumer().is_none();
        options.for_dxbc = self.target == Target::Dxbc;
        options.exact_buffer = self.push_constants;
        options.guard_structure_indices = self.corrects(Fixes::INDEX);
        options.all_precise = self.all_precise;
        options.sample_inputs_anywhere = self.corrects(Fixes::DIVERGENT_SAMPLE);
        options
    }
}
