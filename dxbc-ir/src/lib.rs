//! A typed SSA intermediate representation for shaders, with Direct3D's semantics.
//!
//! A [`Module`] holds one shader stage: types, globals, functions and one entry point. Front ends
//! fill it through a [`Builder`], which folds constants as it goes; back ends walk
//! [`Module::body`].
//!
//! # Values and places
//!
//! Every instruction is a [`Value`]. A few are *places* ([`Op::is_place`]): they name memory, and
//! their type is the type of what is stored there. Places and resource handles are operands only;
//! they are never stored, returned or merged.
//!
//! # Order and scope
//!
//! An instruction runs where it stands in its function's list. Constants, parameters and globals
//! stand in no list and are visible everywhere.
//!
//! The order in which values were made says nothing about the order in which they run.
//!
//! Control flow is nested. An [`Op::Region`] marker opens a region that lasts until the marker
//! that it names, so a walk needs a stack but no recursion:
//!
//! ```text
//! then(c) … [else …] end      loop … [step …] end      switch(x) case(1, 2) … default … end
//! ```
//!
//! A value is visible from where it stands to the end of its region. It leaves only as an operand
//! of an [`Op::Result`] after a `step` or an `end`, or of an [`Op::Carried`] at the top of its loop.
//! Those have one operand for each edge that arrives, and are parallel copies. [`Flow`] defines the
//! edges and their order. No code follows an unconditional exit in its region.
//!
//! # Changing a module
//!
//! A [`Cursor`] inserts, removes, moves and replaces instructions, and [`Uses`] lists who names what.
//! The passes are in [`optimise`] and [`legalise`]. A module prints as text with `Display`, and
//! `str::parse` reads that text back.
//!
//! # Meaning
//!
//! Each operation means what Direct3D means by it, for every input: see [`Math`] and [`Builtin`].
//! [`legalise::add_guards`] adds each [`Guard`] that a target needs, unless [`Fixes`] turns it off.
//! Buffers keep Direct3D's bytes through a [`Layout`] beside their type.
//!
//! ```
//! use dxbc_ir::{Builder, Element, Math, Module, Side, Stage, Type};
//!
//! let mut module = Module::new(Stage::Pixel);
//! let mut b = Builder::new(&mut module);
//! let semantic = b.name("SV_Target");
//! let target = b.declare_port(Side::Output, None, &Element::new(semantic, 0, Type::FLOAT));
//!
//! let name = b.name("main");
//! let main = b.begin_function(name, Type::VOID, &[]);
//! let (half, three) = (b.float(0.5), b.float(3.0));
//! let product = b.math(Math::Mul, &[half, three]);
//! b.store_port(target, None, product);
//! b.end_function();
//! module.entry = Some(main);
//!
//! dxbc_ir::verify(&module)?;
//! assert!(module.to_string().contains("store @SV_Target, 1.5"));
//! # Ok::<(), dxbc_ir::VerifyError>(())
//! ```

#![forbid(unsafe_code)]

pub mod adapt;
mod analysis;
mod binding;
mod build;
pub mod d3d9;
pub mod diagnostic;
mod edit;
mod fixes;
pub mod hlsl;
mod ir;
pub mod legalise;
#[cfg(feature = "dxbc")]
pub mod lift;
pub mod limits;
pub mod optimise;
mod text;
pub mod undefined;
mod verify;

pub use analysis::{Edge, Edges, FloatRange, Progression, Use, Uses};
pub use binding::{
    Binding, BindingError, BindingRules, Bindings, Register, RegisterClass, assign_bindings,
};
pub use build::{Builder, Position};
pub use edit::Cursor;
pub use fixes::{Fixes, Guard, Remedy};
pub use ir::*;
pub use text::ParseError;
pub use verify::{VerifyError, verify};

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;
