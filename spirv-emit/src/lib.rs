//! Writes a [`dxbc_ir::Module`] as Vulkan SPIR-V.
//!
//! The input is a module that passes [`dxbc_ir::verify`]. The output passes `spirv-val` for the
//! chosen [`Vulkan`] version and computes what Direct3D computes, unless [`Options::fixes`] says
//! otherwise. It declares only the resources, inputs, capabilities and extensions in use, and the
//! same module and options always give the same words.
//!
//! [`prepare()`] rewrites the module into what Vulkan can say, and [`Emitter::write`] only reads the
//! result. [`Emitter::emit`] does both to a copy. The [`interface`] module says what the output
//! declares without writing it.
//!
//! Writing is one walk over each function. Instructions go straight into a word buffer for their
//! section, and types, constants and globals are declared when first needed. An [`Emitter`] keeps
//! those buffers from one module to the next.
//!
//! ```
//! use dxbc_ir::{Builder, Module, Stage, Type};
//! use spirv_emit::{Emitter, Options};
//!
//! let mut module = Module::new(Stage::Compute);
//! module.modes.workgroup_size = [8, 8, 1];
//! let mut b = Builder::new(&mut module);
//! let name = b.name("main");
//! b.entry = Some(b.begin_function(name, Type::VOID, &[]));
//! b.end_function();
//!
//! let mut emitter = Emitter::default();
//! let words = emitter.emit(&module, &Options::default())?;
//! assert_eq!(words[0], 0x0723_0203);
//! # Ok::<(), spirv_emit::Error>(())
//! ```

#![forbid(unsafe_code)]

mod code;
mod debug;
mod declare;
mod ids;
pub mod interface;
mod limits;
mod options;
mod prepare;
mod section;
mod writer;

pub use debug::{DebugSource, SourcePosition};
pub use ids::Ids;
pub use options::{Options, Vulkan};
pub use prepare::{Prepared, describe, prepare};

use dxbc_ir::legalise::{CopyTooLarge, webgpu};
use dxbc_ir::{BindingError, ImageFormat, Module, Span};
use prepare::Discard;
use writer::{Memory, Writer};

/// Why a module has no SPIR-V form.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The resources cannot all be bound.
    #[error(transparent)]
    Binding(#[from] BindingError),
    /// A copy into or out of a buffer is too large.
    #[error(transparent)]
    Copy(#[from] CopyTooLarge),
    /// wgpu lacks something.
    #[error(transparent)]
    Wgpu(#[from] webgpu::Error),
    /// A storage image's format does not suit its kind of number, or its atomic operations.
    #[error("`{}` cannot have the format {}", .name.escape_debug(), .format.name())]
    ImageFormat {
        /// The image's name.
        name: String,
        /// The format that was stated for it.
        format: ImageFormat,
    },
    /// The target lacks something, or the module is past one of SPIR-V's limits.
    #[error("{reason}")]
    Unsupported {
        /// What it is.
        reason: &'static str,
        /// Where it is used.
        span: Option<Span>,
    },
}

impl Error {
    /// The place in the input that the error is about.
    pub fn span(&self) -> Option<Span> {
        match self {
            Error::Binding(_) | Error::ImageFormat { .. } => None,
            Error::Wgpu(error) => error.span(),
            Error::Copy(CopyTooLarge { span }) | Error::Unsupported { span, .. } => *span,
        }
    }
}

/// A module in SPIR-V.
#[derive(Debug)]
#[non_exhaustive]
pub struct Output<'a> {
    /// Its words.
    pub words: Vec<u32>,
    /// The IDs in it of what a host may need to find.
    pub ids: Ids<'a>,
}

/// Writes modules, and keeps its memory between them.
#[derive(Debug, Default)]
pub struct Emitter {
    memory: Memory,
}

impl Emitter {
    /// Prepares and writes a copy of `module`, which can so be emitted again with any options.
    pub fn emit(&mut self, module: &Module, options: &Options) -> Result<Vec<u32>, Error> {
        Ok(self.write(&prepare(&mut module.clone(), options)?, None)?.words)
    }

    /// Writes a prepared module. Unless [`Options::strip`] is set, the words also hold the text of
    /// `source`, and the line that each instruction comes from.
    pub fn write(
        &mut self,
        prepared: &Prepared<'_>,
        source: Option<&DebugSource<'_>>,
    ) -> Result<Output<'_>, Error> {
        let mut writer = Writer::new(prepared, &mut self.memory);
        if let Some(source) = source.filter(|_| !prepared.options.strip) {
            writer.describe_source(source);
        }
        let words = writer.write()?;
        Ok(Output { words, ids: Ids(Some(&self.memory)) })
    }
}

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;
