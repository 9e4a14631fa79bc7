//! The C interface of [`shaderc_cli`]: the library `dxsc` and its header, `include/dxsc.h`.
//!
//! This crate only carries values across. Options are the command's flags, which
//! [`shaderc_cli::arguments::Request`] reads, so a new flag or target needs nothing here. Each function
//! runs inside `boundary::guard`, and a result holds all that it shows to C in one `store::Store`.
//!
//! The items have their C names, and their comments become those of the header.
//!
//! # Safety
//!
//! One contract holds for every function. A pointer is null, or valid for its type and for any count
//! beside it. A string ends in a NUL. A handle came from this library and has not been destroyed, and
//! nothing changes it during a call that reads it.

#![allow(non_camel_case_types, reason = "the names are those of the header")]
#![allow(clippy::missing_safety_doc, reason = "the one contract stands above")]
#![deny(clippy::undocumented_unsafe_blocks, unsafe_op_in_unsafe_fn)]

mod boundary;
mod compile;
mod diagnostic;
mod float_mode;
mod include;
mod options;
mod output;
mod reflection;
mod result;
mod status;
mod store;

pub use compile::*;
pub use diagnostic::*;
pub use include::*;
pub use options::*;
pub use output::*;
pub use reflection::*;
pub use result::*;
pub use status::*;
