//! Lifts Direct3D bytecode, Shader Models 1 to 5.1, into the IR.
//!
//! Lifting is one walk over the instructions. Only the lifter knows about registers: it remembers
//! which lane of which value each register lane holds, so a `mov` emits nothing and an instruction
//! emits one vector operation in its opcode's type. Since bytecode is already nested, values merge
//! only where an `if`, loop or switch ends.
//!
//! ```
//! use dxbc_ir::lift::{Lifter, Options};
//! use dxbc_parse::{Checksum, Container};
//!
//! let bytes = dxbc_parse::text::assemble(
//!     "cs_5_0
//!      dcl_uav_raw u0
//!      dcl_temps 1
//!      dcl_thread_group 1, 1, 1
//!      ishl r0.x, l(3), l(33)
//!      store_raw u0.x, l(0), r0.x
//!      ret",
//! )?;
//! let mut module = dxbc_ir::Module::default();
//! Lifter::default().lift(&Container::parse(&bytes, Checksum::Verify)?, Options::default(), &mut module)?;
//! assert!(module.to_string().contains(", 6u"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod cache;
mod error;
mod flow;
mod gather;
mod lane;
mod merge;
mod registers;
mod sm1;
mod sm4;

pub use error::{Error, Warning};
pub use sm1::{BUMP_REGISTER, SamplerState, Sm1Options};

use crate::{Builder, Flags, Module, Position, Scalar, Stage};
use dxbc_parse::Container;
use error::{Fault, Result};

/// How to declare what the bytecode leaves open.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Options {
    /// Gives constant buffers that are never indexed their members from `RDEF`. Otherwise each is
    /// an array of registers, which is faster to translate and smaller.
    pub buffer_members: bool,
    /// Declares indexed constant buffers at Direct3D's full 64 KiB, since shaders do read past
    /// the size that they state. On by default.
    pub full_size_buffers: bool,
    /// A buffer that has the size that it states all the same, as push constants must.
    pub exact_buffer: Option<crate::Register>,
    /// Keeps a huge index into a structured buffer out of range, where its byte offset would
    /// wrap at 32 bits, and a group-shared structure's in range. On by default.
    pub guard_structure_indices: bool,
    /// Gives explicit gradients to a sample at an input where control flow may have diverged,
    /// which only Direct3D allows. On by default.
    pub sample_inputs_anywhere: bool,
    /// Makes all arithmetic precise, even where the shader allows refactoring.
    pub all_precise: bool,
    /// Keeps `samplepos`, which only DXBC has, in place of the standard patterns.
    pub for_dxbc: bool,
}

impl Default for Options {
    fn default() -> Options {
        Options {
            buffer_members: false,
            full_size_buffers: true,
            exact_buffer: None,
            guard_structure_indices: true,
            sample_inputs_anywhere: true,
            all_precise: false,
            for_dxbc: false,
        }
    }
}

/// Lifts shaders, and keeps its memory between them.
#[derive(Debug, Default)]
pub struct Lifter {
    registers: registers::Registers,
    frames: flow::Frames,
    scratch: merge::Scratch,
    cache: cache::Cache,
    declared: sm4::Declared,
    linkage: sm4::Linkage,
    instructions: Vec<dxbc_parse::sm1::Instruction>,
    warnings: Vec<Warning>,
}

impl Lifter {
    /// Replaces the contents of `module` with the container's shader, and gives the warnings.
    pub fn lift(
        &mut self,
        container: &Container<'_>,
        options: Options,
        module: &mut Module,
    ) -> Result<&[Warning], Error> {
        let mut outcome = self.attempt_sm4(container, options, module);
        if matches!(outcome, Err((_, Fault::OutsideMembers))) {
            outcome =
                self.attempt_sm4(container, Options { buffer_members: false, ..options }, module);
        }
        outcome.map(|()| &self.warnings[..]).map_err(|(offset, fault)| fault.at(offset))
    }

    /// Empties `module` and what the last shader left here, for a program of `words` tokens.
    fn begin<'m, C>(
        &'m mut self,
        code: C,
        stage: dxbc_parse::Stage,
        words: usize,
        options: Options,
        module: &'m mut Module,
    ) -> Walk<'m, C> {
        let Lifter {
            registers,
            frames,
            scratch: _,
            cache,
            declared,
            linkage,
            instructions,
            warnings,
        } = self;
        registers.clear();
        frames.clear();
        cache.clear();
        declared.clear();
        linkage.clear();
        instructions.clear();
        warnings.clear();

        module.reset(stage_of(stage));
        module.reserve(64 + words / 2);
        let b = Builder::new(module);
        Walk {
            prologue: b.position(),
            b,
            code,
            options,
            state: self,
            offset: 0,
            always: Flags::PRECISE,
        }
    }
}

/// One shader being lifted. The lanes, merges and constructs are the same for each kind of bytecode.
struct Walk<'m, C> {
    b: Builder<'m>,
    /// What belongs to its kind.
    code: C,
    options: Options,
    state: &'m mut Lifter,
    /// Where the current instruction is in the file.
    offset: u32,
    /// The flags of every instruction: `PRECISE`, unless refactoring is allowed.
    always: Flags,
    /// The top of the current function, where control flow is uniform.
    prologue: Position,
}

/// A kind of bytecode.
trait Code {
    /// The type of all that a register holds, if it has one. Otherwise each merge finds the best.
    fn fixed_type(slot: registers::Slot) -> Option<Scalar>;
}

impl<C> Walk<'_, C> {
    fn warn(&mut self, reason: &'static str) {
        self.state.warnings.push(Warning { offset: self.offset, reason });
    }
}

fn stage_of(stage: dxbc_parse::Stage) -> Stage {
    match stage {
        dxbc_parse::Stage::Vertex => Stage::Vertex,
        dxbc_parse::Stage::Hull => Stage::Hull,
        dxbc_parse::Stage::Domain => Stage::Domain,
        dxbc_parse::Stage::Geometry => Stage::Geometry,
        dxbc_parse::Stage::Pixel => Stage::Pixel,
        dxbc_parse::Stage::Compute => Stage::Compute,
    }
}
