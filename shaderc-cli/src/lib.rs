//! Compiles Direct3D shaders for Vulkan, OpenGL, WebGPU, Metal and Direct3D in one call.
//!
//! The input is bytecode from fxc or HLSL source, told apart by its first bytes. The output is what
//! [`Options::target`] names. A result of `Ok` is valid and complete; anything that the target
//! cannot do is an [`Error`]. The same input and options always give the same output.
//!
//! [`compile`] is for one shader. A [`Compiler`] keeps its memory from one shader to the next.
//! [`compile_pipeline`] links several stages, so that they fit together on any driver, and
//! [`compile_effect`] does so for each pass of an effect.
//!
//! ```
//! use shaderc_cli::{Options, compile};
//!
//! let bytecode = dxbc_parse::text::assemble("cs_5_0\ndcl_thread_group 8, 8, 1\nret")?;
//! let compiled = compile(&bytecode, &Options::default())?;
//! assert_eq!(compiled.code.words().unwrap()[0], 0x0723_0203);
//!
//! let mut options = Options::default();
//! options.profile = Some("ps_5_0".parse()?);
//! let error = compile("float4 main() : SV_Target { return tint; }", &options).unwrap_err();
//! assert!(error.to_string().starts_with("<input>:1:36: error: `tint` is not declared"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![forbid(unsafe_code)]

#[cfg(feature = "arguments")]
pub mod arguments;
mod back_end;
mod compiled;
mod compiler;
mod effect;
mod front_end;
mod input;
#[cfg(feature = "json")]
pub mod json;
pub mod limits;
mod listing;
mod message;
mod options;
mod pipeline;
mod survey;
mod target;

pub use compiled::{Code, Compiled};
pub use compiler::{Compiler, compile, compile_root_signature, preprocess, strip};
pub use dxbc_ir::adapt::{StreamOutput, StreamOutputError};
pub use dxbc_ir::d3d9::{Comparison, RegisterFile};
pub use dxbc_ir::diagnostic::{Diagnostic, Error, Location, Note, Severity};
pub use dxbc_ir::hlsl::effect::{EffectProfile, UnknownEffectProfile};
pub use dxbc_ir::hlsl::{Profile, UnknownProfile};
pub use dxbc_ir::lift::SamplerState;
pub use dxbc_ir::{
    Binding, BindingRules, Dimension, Fixes, ImageFormat, Interpolation, Majorness, Partitioning,
    Register, RegisterClass, Sampling, Stage, Winding,
};
pub use dxbc_parse::Checksum;
pub use dxbc_parse::root_signature::RootVersion;
pub use dxbc_parse::text::Floats;
pub use effect::{Effect, EffectError, compile_effect};
pub use hlsl_front::{Candidate, FileIncludes, IncludeRequest, IncludedFile, Includes, decode};
pub use hlsl_link::{
    ConstantBuffer, ConstantRegisters, GlslangClass, GlslangNumbering, Uniform, UniformTable,
    Variable, glsl,
};
pub use input::{Input, InputError};
pub use listing::disassemble;
pub use message::message;
#[cfg(feature = "naga")]
pub use naga_emit::{MetalVersion, interface as webgpu, naga};
pub use options::Options;
pub use pipeline::{Pipeline, StageInput, compile_pipeline, extension as stage_extension};
pub use shader_reflect as reflect;
pub use spirv_emit::Vulkan;
pub use survey::{Contents, entry_points};
pub use target::{Target, UnknownName};

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;
