//! Compiles as the flags of `shaderc compile` say, for hosts that keep their options as text.
//!
//! ```
//! use shaderc_cli::{Compiler, arguments::Request};
//!
//! let request = Request::parse(["/T", "ps_5_0", "-DGREY=0.25", "--target", "glsl330"])?;
//! let source = "float4 main() : SV_Target { return GREY; }";
//! let compiled = request.compile(&mut Compiler::default(), source)?;
//! assert!(compiled.code.text().unwrap().starts_with("#version 330"));
//!
//! assert!(Request::parse(["-o", "sky.spv"]).is_err());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

// The hidden modules are the parts that the `shaderc` command joins with its flags for files. They
// change with it.
mod foreign;
mod glsl;
mod parse;
mod run;
#[doc(hidden)]
pub mod scope;
#[doc(hidden)]
pub mod settings;
#[doc(hidden)]
pub mod spellings;
#[doc(hidden)]
pub mod suggest;
#[doc(hidden)]
pub mod task;
#[doc(hidden)]
pub mod values;
#[doc(hidden)]
pub mod warnings;

pub use parse::ArgumentError;
pub use run::{Reflected, RequestError};

use crate::{EffectProfile, Options};
use std::collections::BTreeSet;
use std::path::PathBuf;

/// What a list of flags asks for. Making one reads no file and prints nothing.
#[derive(Clone, Debug, Default)]
pub struct Request {
    /// The options, which may be changed further.
    pub options: Options,
    /// What `-T` named, if that was the profile of an effect.
    pub effect: Option<EffectProfile>,
    /// The folders of `-I`, for the caller's [`Includes`](crate::Includes) to search.
    pub include: Vec<PathBuf>,
    task: task::Task,
    warnings: warnings::Warnings,
    stated: BTreeSet<scope::Stated>,
}
