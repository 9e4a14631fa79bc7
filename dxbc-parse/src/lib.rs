//! Borrowed views of Direct3D shader bytecode: the DXBC container, shader models 4.0 to 5.1.
//!
//! [`Container::parse`] checks the header, the checksum and the chunk table. Everything else is
//! decoded when asked for, straight from the input and without allocating:
//!
//! - [`Program`] yields [`Instruction`]s. Each has [`Operand`]s, or is a [`Declaration`].
//! - [`Signature`]s say which semantic lives in which register.
//! - [`rdef`] names the resources and lays out the constant buffers; [`ifce`] lists class types.
//!   Stripped shaders have neither.
//!
//! [`sm1`] does the same for Direct3D 8 and 9, whose shader models 1 to 3 have no container.
//!
//! No input makes this crate panic. Malformed data gives an [`Error`] with its byte offset. Only
//! the encoding is checked: whether the instructions make sense together is the caller's concern.
//!
//! [`root_signature`] reads, writes and checks Direct3D 12's root signatures, which it does allocate.
//!
//! The `encode` feature writes bytecode. `text` adds fxc's listing and an assembler for it,
//! `validate` a check that the instructions do make sense together, and `serde` the
//! serialising of root signatures.
//!
//! ```
//! # #[cfg(feature = "text")] {
//! use dxbc_parse::{Checksum, Container, Opcode, RegisterKind, Stage};
//!
//! let bytes = dxbc_parse::text::assemble("ps_5_0 \n dcl_output o0.x \n mov o0.x, l(0.5) \n ret")?;
//! let program = Container::parse(&bytes, Checksum::Verify)?.program();
//! assert_eq!(program.stage(), Stage::Pixel);
//!
//! let mov = program.instructions().nth(1).unwrap()?;
//! let mut operands = mov.operands();
//! assert_eq!(mov.opcode(), Opcode::Mov);
//! assert_eq!(operands.read()?.kind(), RegisterKind::Output);
//! assert_eq!(f32::from_bits(operands.read()?.immediate()[0]), 0.5);
//! # }
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
#![forbid(unsafe_code)]

#[macro_use]
mod macros;

mod checksum;
mod container;
#[cfg(feature = "encode")]
pub mod encode;
mod error;
pub mod ifce;
pub mod limits;
mod program;
pub mod rdef;
mod reader;
pub mod root_signature;
mod signature;
pub mod sm1;
mod statistics;
#[cfg(feature = "text")]
pub mod text;
#[cfg(feature = "validate")]
pub mod validate;

pub use checksum::checksum;
pub use container::{Checksum, Chunk, Container, Features};
pub use error::{Error, ErrorKind, Result};
pub use program::*;
pub use reader::Words;
pub use signature::{ComponentType, Element, Signature, SystemValue};
pub use statistics::Statistics;

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;
