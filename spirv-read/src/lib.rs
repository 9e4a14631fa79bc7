//! Reads any SPIR-V module, from version 1.0 to 1.6.
//!
//! A [`Module`] is a run of words that is known to divide into [`Instruction`]s. On it stand:
//!
//! - [`Instruction::operands`], typed by the grammar, and [`image`] for image instructions;
//! - [`graph`]: definitions and uses, blocks, effect order and calls, and a picture of them;
//! - [`edit`]: changes that keep IDs and the bound right;
//! - [`reflect`]: entry points, descriptors and buffer layouts.
//!
//! Opcodes and enumerants that the grammar lacks are kept as numbers. This is no validator: it
//! checks what it relies on, and gives an [`Error`] with a word offset, never a panic.
//!
//! ```
//! use spirv_read::edit::{Editor, NewInstruction};
//! use spirv_read::spirv::{Capability, MAGIC_NUMBER, Op};
//! use spirv_read::Module;
//!
//! let empty = Module::from_words(&[MAGIC_NUMBER, 0x0001_0300, 0, 1, 0])?;
//! let mut editor = Editor::new(&empty);
//! editor.add(NewInstruction::new(Op::Capability).word(Capability::Shader as u32));
//! let module = editor.finish()?;
//!
//! assert_eq!(module.instructions().next().unwrap().to_string(), "OpCapability Shader");
//! assert_eq!(module.reflect()?.capabilities[0].known(), Some(Capability::Shader));
//! # Ok::<(), spirv_read::Error>(())
//! ```
#![forbid(unsafe_code)]

mod disassemble;
pub mod edit;
mod error;
mod grammar;
pub mod graph;
pub mod image;
mod instruction;
pub mod limits;
mod module;
mod operand;
pub mod reflect;

pub use error::{Error, ErrorKind, Result};
pub use instruction::{Id, Instruction};
pub use module::Module;
pub use operand::{Operand, Operands, Value};
pub use rspirv::grammar::OperandKind;
pub use spirv;

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;
