//! What a shader needs from its host, in one model for HLSL, bytecode and SPIR-V.
//!
//! A [`Reflection`] displays as tables and, with the `serde` feature, serialises. It has one of two
//! origins:
//!
//! - [`Reflection::of_spirv`] takes a module from any compiler, and has what that module states.
//! - [`Reflection::of_module`] and [`Reflection::of_prepared`] take the IR, with the [`Declarations`]
//!   of its source or bytecode. They write and read no SPIR-V, so they serve every target. The result
//!   also has registers and semantics, and each buffer has the members that the source declared, in
//!   Direct3D's sizes, even where the output declares plain words.
//!
//! [`PipelineReflection::new`] joins the stages of a pipeline, and [`effect`] has the model of an effect.
//!
//! ```
//! # #[cfg(feature = "hlsl")] {
//! use hlsl_front::{Options, Source, Translator};
//! use shader_reflect::{Declarations, Reflection};
//!
//! let text = "cbuffer Paint : register(b2) { float gloss; float3 tint; }
//!     float4 main() : SV_Target { return float4(tint, 1); }";
//! let (mut translator, mut linker) = (Translator::default(), hlsl_link::Linker::default());
//! let (mut module, mut diagnostics) = (dxbc_ir::Module::default(), Vec::new());
//! let (source, options) = (Source::new("paint.hlsl", text), Options::new("ps_5_0".parse()?));
//! let unit = translator.translate(source, &options, &mut module, &mut diagnostics).unwrap();
//! let linked = linker.link(&mut module, unit, None, &mut diagnostics).unwrap();
//!
//! let declared = Declarations::of_source(unit, linked, &module)?;
//! let shader = Reflection::of_module(&module, declared, &spirv_emit::Options::default())?;
//! let paint = &shader.module.resources[0];
//! assert_eq!((paint.binding, paint.register.unwrap().index), (258, 2));
//! assert_eq!((paint.members[0].used, paint.members[1].offset), (Some(false), 4));
//! # }
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![forbid(unsafe_code)]

mod declared;
mod direct3d;
pub mod effect;
mod from_ir;
mod from_spirv;
mod host;
pub mod limits;
mod module;
mod pipeline;
mod table;

#[cfg(feature = "dxbc")]
pub use declared::BytecodeError;
pub use declared::Declarations;
#[cfg(feature = "hlsl")]
pub use declared::SourceTooLarge;
pub use direct3d::{
    Choice, ClassInstance, ConstantRegisters, Declaration, Direct3d, Element, InterfaceVariable,
    Register,
};
pub use dxbc_ir::diagnostic::Error;
#[cfg(any(feature = "dxbc", feature = "hlsl"))]
pub use dxbc_parse::root_signature;
pub use host::Host;
pub use module::{Member, ModuleReflection, PushConstants, Resource};
pub use pipeline::PipelineReflection;
pub use spirv_read::reflect::{
    Access, BaseType, Conflict, Count, DescriptorKind, Dimension, EntryPoint, Enumerant,
    ExecutionMode, Format, Image, Interpolation, LayoutBinding, PipelineLayout, PushConstantRange,
    Slot, SpecializationConstant, Stage, Type, Variable,
};

use dxbc_ir::Module;
use spirv_emit::interface::Interface;
use spirv_emit::{Ids, Prepared};

/// All that is known about a shader.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Reflection {
    /// Entry points, descriptors and layouts. For a target other than SPIR-V, those that SPIR-V
    /// would have.
    #[cfg_attr(feature = "serde", serde(flatten))]
    pub module: ModuleReflection,
    /// What a Vulkan host must enable.
    pub host: Host,
    /// What only bytecode and HLSL know.
    #[cfg_attr(feature = "serde", serde(skip_serializing_if = "Option::is_none"))]
    pub direct3d: Option<Direct3d>,
    /// For a GLSL target, the final names and bindings, and the texture and sampler pairs. Only the
    /// GLSL writer knows them, so whoever runs it puts its result here.
    #[cfg(feature = "hlsl")]
    #[cfg_attr(feature = "serde", serde(skip_serializing_if = "Option::is_none"))]
    pub glsl: Option<hlsl_link::glsl::Interface>,
    /// The same for WGSL: the final names, and the entries of the bind group layouts.
    #[cfg(feature = "naga")]
    #[cfg_attr(feature = "serde", serde(skip_serializing_if = "Option::is_none"))]
    pub webgpu: Option<naga_emit::Interface>,
    /// The same for Metal: the final names, and the slots in the argument tables.
    #[cfg(feature = "naga")]
    #[cfg_attr(feature = "serde", serde(skip_serializing_if = "Option::is_none"))]
    pub metal: Option<naga_emit::Interface>,
}

impl Reflection {
    /// Reflects SPIR-V from any compiler.
    pub fn of_spirv(bytes: &[u8]) -> Result<Reflection, Error> {
        let read = spirv_read::Module::from_bytes(bytes).and_then(|module| module.reflect());
        Ok(Reflection::new(read.map_err(Error::new)?.into(), None))
    }

    /// Reflects a shader for any target. No writer may have prepared `module` yet.
    ///
    /// A shader that SPIR-V cannot express is reflected all the same, so the only error is that
    /// `options` do not give each resource a binding. Every `id` in the result is 0.
    pub fn of_module(
        module: &Module,
        declared: Declarations,
        options: &spirv_emit::Options,
    ) -> Result<Reflection, Error> {
        let mut module = module.clone();
        let interface = spirv_emit::describe(&mut module, options).map_err(Error::new)?;
        Ok(from_ir::reflect(&module, &interface, &Ids::default(), declared))
    }

    /// Reflects a shader that has been written as SPIR-V, with the `ids` that the writer gave.
    pub fn of_prepared(
        prepared: &Prepared<'_>,
        ids: &Ids<'_>,
        declared: Declarations,
    ) -> Reflection {
        from_ir::reflect(prepared.module(), &Interface::of(prepared), ids, declared)
    }

    fn new(module: ModuleReflection, direct3d: Option<Direct3d>) -> Reflection {
        Reflection {
            host: Host::of(&module),
            module,
            direct3d,
            #[cfg(feature = "hlsl")]
            glsl: None,
            #[cfg(feature = "naga")]
            webgpu: None,
            #[cfg(feature = "naga")]
            metal: None,
        }
    }
}

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;
