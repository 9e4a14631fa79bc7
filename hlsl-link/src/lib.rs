//! Turns an HLSL entry point into a shader.
//!
//! In HLSL a shader is a function whose parameters and result have semantics. In Vulkan and OpenGL
//! it is a `main` that reads and writes globals. A [`Linker`] builds that `main` as IR, for any stage:
//!
//! ```text
//! set up statics → read inputs into arguments → call the entry function → write its results out
//! ```
//!
//! It then drops what `main` does not reach, and gives registers to the resources that are left.
//! Locations and registers are the ones that fxc chooses, so a stage compiled from source works
//! with one translated from bytecode. The result, [`Linked`], lists the signatures and uniforms.
//! With the `glsl` feature, the module of that name writes a finished shader as text.
//!
//! ```
//! use hlsl_front::{Options, Source, Translator};
//!
//! let text = "Texture2D unused, paint; SamplerState smooth;
//!     float4 main(float2 a : TEXCOORD0, float2 b : TEXCOORD1) : SV_Target {
//!         return paint.Sample(smooth, a + b);
//!     }";
//! let (mut translator, mut linker) = (Translator::default(), hlsl_link::Linker::default());
//! let (mut module, mut diagnostics) = (dxbc_ir::Module::default(), Vec::new());
//! let (source, options) = (Source::new("paint.hlsl", text), Options::new("ps_5_0".parse()?));
//! let unit = translator.translate(source, &options, &mut module, &mut diagnostics).unwrap();
//! let linked = linker.link(&mut module, unit, None, &mut diagnostics).unwrap();
//!
//! let b = linked.signature().last().unwrap();
//! assert_eq!((b.register, b.component), (Some(0), 2));
//! let table = linked.uniform_table(&module, unit);
//! assert_eq!(table.uniforms[1].registers[0].to_string(), "t0");
//! # Ok::<(), dxbc_ir::hlsl::UnknownProfile>(())
//! ```

#![forbid(unsafe_code)]

#[cfg(feature = "glsl")]
pub mod glsl;
pub mod limits;
mod link;

pub use link::{
    ConstantBuffer, ConstantRegisters, GlslangClass, GlslangNumbering, Linked, Linker,
    SignatureElement, Uniform, UniformTable, Variable, pipeline,
};

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;
