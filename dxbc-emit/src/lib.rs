//! Writes a [`Module`] as Direct3D bytecode: a DXBC container for Shader Model 4.0 to 5.1.
//!
//! The IR does not say all that a container must, such as the signatures' unused elements and the
//! source's types. So a module comes with what it was made from: [`emit_source`] takes the linker's
//! results, and [`emit_bytecode`] the container that was lifted.
//!
//! | Step | Does |
//! |---|---|
//! | `describe` | Signatures, bindings and buffer layouts |
//! | `phases` | Optimises a copy of the module, or one for each phase of a hull shader |
//! | `select` | Chooses instructions, one for each lane |
//! | `arrange` | Joins them into vector instructions, and gives out registers by lane |
//! | `write` | Checks them against the profile, declares what they name, and encodes it all |
//!
//! ```
//! use dxbc_ir::lift::Lifter;
//! use dxbc_parse::text::{Floats, assemble, disassemble};
//! use dxbc_parse::{Checksum, Container};
//!
//! let wasteful = assemble(
//!     "vs_5_0
//!      dcl_globalFlags refactoringAllowed
//!      dcl_input v0.xy
//!      dcl_output o0.xy
//!      dcl_temps 2
//!      mul r0.x, v0.x, l(2.5)
//!      mul r1.w, v0.y, l(4.0)
//!      add o0.x, r0.x, v0.y
//!      add o0.y, r1.w, v0.x
//!      ret",
//! )?;
//! let (container, mut module) = (Container::parse(&wasteful, Checksum::Verify)?, Default::default());
//! Lifter::default().lift(&container, Default::default(), &mut module)?;
//!
//! let output = dxbc_emit::emit_bytecode(&module, &container, Default::default())?;
//! let listing = disassemble(&Container::parse(&output.bytes, Checksum::Verify)?, Floats::Exact)?;
//! assert!(listing.contains("mad o0.xy, v0.xyxx, l(2.500000, 4.000000, 0.000000, 0.000000), v0.yxyy"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
#![forbid(unsafe_code)]

mod arrange;
mod describe;
mod error;
pub mod limits;
mod machine;
mod phases;
mod root;
mod select;
mod write;

pub use error::Error;
#[cfg(feature = "hlsl")]
pub use root::check_root_signature;
pub use root::emit_root_signature;

use describe::Description;
use dxbc_ir::Module;
use dxbc_ir::diagnostic::Diagnostic;
use dxbc_parse::validate::validate;
use dxbc_parse::{Checksum, Container};
use error::Result;

/// How to compile.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// fxc's `/Od`: does only what bytecode cannot be written without, which is the fastest.
    pub skip_optimisation: bool,
    /// fxc's `/res_may_alias`: a write to one resource may change what another reads.
    pub resources_may_alias: bool,
    /// fxc's `/all_resources_bound`, a promise to the driver in Shader Model 5.1.
    pub all_resources_bound: bool,
    /// fxc's `/Qstrip_reflect`: leaves out the `RDEF` and `STAT` chunks.
    pub strip_reflection: bool,
    /// fxc's `/Qstrip_rootsignature`.
    pub strip_root_signature: bool,
    /// fxc's `/force_rootsig_ver`.
    pub root_version: dxbc_parse::root_signature::RootVersion,
}

/// A shader that was written.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Output {
    /// The container.
    pub bytes: Vec<u8>,
    /// What the user should know about it.
    pub warnings: Vec<Diagnostic>,
}

/// Writes HLSL. `module` and `unit` are those that were `linked`.
#[cfg(feature = "hlsl")]
pub fn emit_source(
    module: &Module,
    unit: &dxbc_ir::hlsl::Unit,
    linked: &hlsl_link::Linked,
    options: Options,
) -> Result<Output> {
    let bytes = emit(module, describe::source::describe(module, unit, linked, options)?, options)?;
    let lacks =
        "this is the Shader Model 4 program alone; feature level 9 also needs Direct3D 9 code";
    let warning = unit.profile.is_level_9().then(|| Diagnostic::warning(unit.entry.range, lacks));
    Ok(Output { bytes, warnings: warning.into_iter().collect() })
}

/// Writes bytecode anew. `module` was lifted from `container`, whose signatures, resource
/// definitions and root signature are kept.
pub fn emit_bytecode(
    module: &Module,
    container: &Container<'_>,
    options: Options,
) -> Result<Output> {
    let written = emit(module, describe::bytecode::describe(module, container)?, options);
    // The lifter takes more than the validator does, so the fault may be the input's.
    let bytes = written.map_err(|error| match error {
        Error::Invalid(_) => validate(container).err().map_or(error, Error::InvalidInput),
        _ => error,
    })?;
    Ok(Output { bytes, warnings: Vec::new() })
}

fn emit(module: &Module, mut description: Description<'_>, options: Options) -> Result<Vec<u8>> {
    let mut shared = machine::Shared::default();
    let mut routines = Vec::new();
    for (phase, module) in phases::optimised(module, &description, options)? {
        description.note_used_members(&module);
        let mut routine = select::select(&module, phase, &description, &mut shared)?;
        arrange::arrange(&mut routine, description.version, options)?;
        routines.push(routine);
    }
    let bytes = write::container(module, description, &shared, &routines, options)?;
    // Direct3D does not check a program, and a driver may do anything with a malformed one.
    validate(&Container::parse(&bytes, Checksum::Ignore)?)?;
    Ok(bytes)
}

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;
