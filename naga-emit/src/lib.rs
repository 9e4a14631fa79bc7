//! Writes a [`dxbc_ir::Module`] as a [`naga::Module`], and through naga as WGSL or Metal.
//!
//! The input is a module that passes [`dxbc_ir::verify`]. The output has passed naga's validator, has
//! the functions, loops and names of the input, and computes what Direct3D computes unless
//! [`Options::fixes`] says otherwise. What the [`Language`] lacks is an [`Error`] with a place.
//!
//! [`prepare()`] rewrites the module into what WebGPU can say, and [`Prepared::build`] only reads the
//! result. [`emit`] does both to a copy. A [`Shader`] holds the module, which wgpu takes as it is, and
//! its [`Interface`]. [`Shader::write`] gives the text.
//!
//! ```
//! let module: dxbc_ir::Module = "
//!     compute shader, threads 8 8 1
//!     @total: uint, storage, u1
//!     entry count() -> void
//!       %old: uint = atomic.add @total, 1u
//!       return".parse()?;
//! let mut shader = naga_emit::emit(&module, &Default::default())?;
//! assert!(shader.write()?.contains("var<storage, read_write> total: atomic<u32>;"));
//! assert_eq!(shader.interface.entry_point, "count");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![forbid(unsafe_code)]

mod code;
mod declare;
pub mod interface;
mod limits;
mod options;
mod text;

pub use interface::Interface;
pub use naga;
pub use options::{Language, MetalVersion, Options};

use dxbc_ir::diagnostic::Diagnostic;
use dxbc_ir::legalise::webgpu;
use dxbc_ir::{BindingError, Module, Span};
use naga::valid::{Capabilities, ModuleInfo, ValidationFlags, Validator};

/// Why a module has no form in a language.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The language lacks something, or the module is past one of its limits.
    #[error(transparent)]
    Unsupported(#[from] webgpu::Error),
    /// The resources cannot all be bound.
    #[error(transparent)]
    Binding(#[from] BindingError),
    /// naga has refused what this crate built, which is a fault of this crate.
    #[error("internal error: naga refuses the module: {0}")]
    Internal(String),
}

impl Error {
    /// The place in the input that the error is about.
    pub fn span(&self) -> Option<Span> {
        if let Error::Unsupported(error) = self { error.span() } else { None }
    }

    fn lacks(language: Language, what: &'static str, span: Option<Span>) -> Error {
        webgpu::Error::Lacks { consumer: language.consumer(), what, span }.into()
    }

    fn internal(error: &dyn std::error::Error) -> Error {
        let causes = std::iter::successors(Some(error), |it| it.source());
        Error::Internal(causes.map(ToString::to_string).collect::<Vec<_>>().join(": "))
    }
}

/// A module that is ready to be built, with the options that it was prepared for.
#[derive(Debug)]
pub struct Prepared<'a> {
    module: &'a Module,
    options: &'a Options,
    warnings: Vec<Diagnostic>,
}

/// Rewrites `module` for a language. It then suits these options alone.
pub fn prepare<'a>(module: &'a mut Module, options: &'a Options) -> Result<Prepared<'a>, Error> {
    let warnings = webgpu::legalise(module, options.language.consumer(), options.fixes)?;
    Ok(Prepared { module, options, warnings })
}

impl Prepared<'_> {
    /// The module as it will be built.
    pub fn module(&self) -> &Module {
        self.module
    }

    /// Builds and validates naga's module.
    pub fn build(self) -> Result<Shader, Error> {
        let Prepared { module, options, warnings } = self;
        let (module, interface) = declare::translate(module, options)?;
        let mut validator = Validator::new(ValidationFlags::all(), Capabilities::all());
        let info = validator.validate(&module).map_err(|error| Error::internal(&error))?;
        Ok(Shader { module, interface, warnings, info, language: options.language })
    }
}

/// Prepares and builds a copy of `module`, which can so be emitted again with any options.
pub fn emit(module: &Module, options: &Options) -> Result<Shader, Error> {
    prepare(&mut module.clone(), options)?.build()
}

/// A shader in naga's form.
#[derive(Debug)]
pub struct Shader {
    /// A valid module with one entry point.
    pub module: naga::Module,
    /// What it needs from its host, under the names that the module has.
    pub interface: Interface,
    /// The formats that were assumed.
    pub warnings: Vec<Diagnostic>,
    info: ModuleInfo,
    language: Language,
}

impl Shader {
    /// The text in the language that it was built for. naga's writers change some names, so this also
    /// puts those of the text into the [`interface`](Self::interface).
    pub fn write(&mut self) -> Result<String, Error> {
        match self.language {
            Language::Wgsl => text::wgsl::write(self),
            Language::Metal(version) => text::metal::write(self, version),
        }
    }
}

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;
