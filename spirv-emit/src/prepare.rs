//! The passes that run before a module is written, in order.

use crate::interface::Interface;
use crate::{Error, Options, Vulkan};
use dxbc_ir::legalise::{self, webgpu};
use dxbc_ir::{
    BindingError, Bindings, BlockRules, BufferKind, Fixes, Guard, Module, Remedy, assign_bindings,
    optimise,
};

/// A module that is ready to be written, with its bindings and the options that it was prepared for.
#[derive(Debug)]
pub struct Prepared<'a> {
    pub(crate) module: &'a Module,
    pub(crate) options: &'a Options,
    pub(crate) bindings: Bindings,
    pub(crate) discard: Discard,
}

impl Prepared<'_> {
    /// The module as it will be written.
    pub fn module(&self) -> &Module {
        self.module
    }
}

/// What a `discard` does to its lane.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Discard {
    Kill,
    /// The lane runs on for its neighbours' derivatives.
    Demote,
}

/// Rewrites `module` for Vulkan. It then suits these options alone, but for their bindings.
#[inline]
pub fn prepare<'a>(module: &'a mut Module, options: &'a Options) -> Result<Prepared<'a>, Error> {
    let discard = run_passes(module, options)?;
    Ok(Prepared { bindings: assign_bindings(module, &options.bindings)?, module, options, discard })
}

/// Rewrites `module` as [`prepare`] does, and gives its interface even if it has no SPIR-V form.
pub fn describe(module: &mut Module, options: &Options) -> Result<Interface, BindingError> {
    // What a pass refuses changes nothing that a host sees.
    let discard = run_passes(module, options).unwrap_or_else(|_| {
        optimise::remove_dead_code(module);
        legalise::add_guards(module, options.fixes, &remedy);
        Discard::Kill
    });
    let bindings = assign_bindings(module, &options.bindings)?;
    Ok(Interface::of(&Prepared { module, options, bindings, discard }))
}

fn run_passes(module: &mut Module, options: &Options) -> Result<Discard, Error> {
    if options.for_wgpu {
        webgpu::legalise(module, webgpu::Consumer::Wgpu, options.fixes)?;
        return Ok(Discard::Kill);
    }
    // The later steps read which globals and functions are in use.
    optimise::remove_dead_code(module);
    optimise::read_in_place(module);
    optimise::inline_wide_functions(module);
    legalise::legalize_buffers(module, |kind| Some(block_rules(kind, options.vulkan)))?;
    if options.fixes.contains(Fixes::BOUNDS) {
        legalise::guard_bounds(module, Default::default());
    }
    let discard = settle_discards(module, options);
    // Last, since the steps above build shifts and indices of their own.
    legalise::add_guards(module, options.fixes, &remedy);
    Ok(discard)
}

fn settle_discards(module: &mut Module, options: &Options) -> Discard {
    let needs_helpers =
        options.fixes.contains(Fixes::DISCARD) && legalise::discard_needs_helpers(module);
    if needs_helpers || legalise::discards_in_step(module) {
        if options.vulkan >= Vulkan::V1_3 {
            legalise::release_discarded_lanes(module);
            return Discard::Demote;
        }
        legalise::defer_discards(module);
    }
    Discard::Kill
}

/// Which guards Vulkan needs.
fn remedy(guard: Guard) -> Remedy {
    use Guard::*;
    match guard {
        // The writer compares and selects.
        NanOperand => Remedy::Native,
        ShiftCount | ZeroDivisor | SignedDivision | Conversion | Index => Remedy::Inline,
        NanSign | NanStep | HalfRounding | AngleRange => Remedy::Inline,
        ConstantZeroDivisor | Invariance | DepthRange | SamplePosition => Remedy::Inline,
        SampleInput | VertexBase | InstanceBase | PositionW | PointSize => Remedy::Inline,
    }
}

fn block_rules(kind: BufferKind, vulkan: Vulkan) -> BlockRules {
    BlockRules {
        extended: kind == BufferKind::Uniform,
        relaxed: vulkan >= Vulkan::V1_1,
        explicit: true,
        natural: false,
    }
}
