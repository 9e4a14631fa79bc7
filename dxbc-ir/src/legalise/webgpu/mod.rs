//! Takes out what WebGPU lacks, or says that it cannot.
//!
//! [`settle_resources`] decides what the host binds, so a pipeline runs it before it links its
//! stages. [`legalise`] does that if it is still to do, and then all the rest.
//!
//! ```
//! use dxbc_ir::legalise::webgpu::{Consumer, legalise};
//! use dxbc_ir::{Fixes, Module};
//!
//! let mut module: Module = "
//!     pixel shader
//!     @x: float4, input 0.0
//!     @out: float4, output 0.0
//!     entry main() -> void
//!       %x: float4 = load @x
//!       %bad: bool4 = is_nan %x
//!       %ones: float4 = convert %bad
//!       store @out, %ones
//!       return".parse()?;
//! legalise(&mut module, Consumer::Wgsl, Fixes::all())?;
//! assert!(!module.to_string().contains("is_nan"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod arrays;
mod atomics;
mod check;
mod constants;
mod error;
mod fixed_arrays;
mod formats;
mod images;
mod numbers;
mod precise;
mod samplers;
#[cfg(test)]
mod tests;
mod typed_buffers;
mod varyings;
mod walk;
mod wgpu;

pub use error::Error;
pub use formats::Tier;
pub use samplers::Lookup;
pub use walk::first_use;

use super::{CopyTooLarge, ImageBounds};
use crate::diagnostic::Diagnostic;
use crate::optimise::{self, Arithmetic, remove_dead_code};
use crate::{BlockRules, BufferKind, Fixes, Guard, Module, Remedy, Resource, ResourceKind};
use error::{Lack, warning};
use walk::{resource_mut, resources, rewrite, try_rewrite};

/// Who reads the result. All three get WebGPU's kinds of resource.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Consumer {
    /// Any WebGPU, as WGSL.
    #[default]
    Wgsl,
    /// Metal, through naga's writer.
    Metal,
    /// wgpu, as SPIR-V. It also has push constants.
    Wgpu,
}

impl Consumer {
    fn name(self) -> &'static str {
        match self {
            Consumer::Wgsl => "WGSL",
            Consumer::Metal => "Metal, as naga writes it,",
            Consumer::Wgpu => "wgpu",
        }
    }
}

/// Leaves only resources of the kinds that WebGPU binds, and warns of each format that it assumes.
/// A second run changes nothing.
pub fn settle_resources(module: &mut Module, consumer: Consumer) -> Result<Vec<Diagnostic>, Error> {
    // Code that nothing calls would keep the resources' old types.
    let entry = module.entry;
    optimise::remove_functions_but(module, entry.as_slice());
    remove_dead_code(module);
    resource_passes(module, consumer).map_err(|lack| lack.into_error(module, consumer))
}

fn resource_passes(module: &mut Module, consumer: Consumer) -> Result<Vec<Diagnostic>, Lack> {
    check::stage(module)?;
    check::resources_as_declared(module, consumer)?;
    // Before arrays are split, so that each has one warning.
    let mut warnings = typed_buffers::make_storage(module)?;
    warnings.extend(formats::settle(module, consumer)?);
    if consumer == Consumer::Wgpu {
        warnings.extend(wgpu::unguarded_layers(module));
        warnings.extend(wgpu::lost_centroids(module));
    } else {
        bind_push_constants(module);
    }
    arrays::split(module)?;
    samplers::split_combined(module);
    images::make_plain(module)?;
    if consumer != Consumer::Metal {
        samplers::mark_depths(module);
    }
    samplers::split_by_lookup(module);
    Ok(warnings)
}

/// Rewrites `module` so that each instruction has a form in WGSL, with the guards among `fixes`.
pub fn legalise(
    module: &mut Module,
    consumer: Consumer,
    fixes: Fixes,
) -> Result<Vec<Diagnostic>, Error> {
    let warnings = settle_resources(module, consumer)?;
    optimise::read_in_place(module);
    optimise::inline_wide_functions(module);
    if check::barriers(module, consumer).is_err() {
        see_through_variables(module);
    }
    if consumer != Consumer::Metal && fixes.contains(Fixes::DRAW_BASE) {
        check::constant_ids(module).map_err(|lack| lack.into_error(module, consumer))?;
    }
    varyings::make_plain(module, consumer, fixes);
    settle_memory(module, consumer, fixes)?;
    settle_discards(module, fixes);
    super::add_guards(module, fixes, &|guard| remedy(guard, consumer));
    // Last, since the guards test for NaN and have infinities.
    numbers::spell_out(module, consumer);
    precise::fence(module);
    constants::hide_special(module);
    let checked = check::code(module, consumer).and_then(|()| check::barriers(module, consumer));
    checked.map(|()| warnings).map_err(|lack| lack.into_error(module, consumer))
}

/// Checks that one layout of WebGPU can serve two stages that have been linked. The error's place is in
/// the pixel shader.
pub fn check_pipeline(vertex: &Module, pixel: &Module) -> Result<(), Error> {
    check::sharing(vertex, pixel).map_err(|lack| lack.into_error(pixel, Consumer::Wgsl))
}

/// WGSL takes every static variable to differ between threads, where fxc follows its value.
fn see_through_variables(module: &mut Module) {
    let options = optimise::Options {
        arithmetic: Arithmetic::Exact,
        resources_may_alias: true,
        ..Default::default()
    };
    let optimised = optimise::optimise(module, options);
    debug_assert!(optimised.is_ok(), "{optimised:?}");
    remove_dead_code(module);
}

fn settle_memory(
    module: &mut Module,
    consumer: Consumer,
    fixes: Fixes,
) -> Result<(), CopyTooLarge> {
    // WGSL indexes a matrix by its stored vectors, and only then can a layout be judged.
    super::transpose_stored_matrices(module)?;
    let rules = |kind| {
        let extended = kind == BufferKind::Uniform;
        Some(BlockRules { extended, relaxed: false, explicit: true, natural: true })
    };
    let mut as_words = atomics::mixed_memories(module);
    if consumer == Consumer::Wgpu {
        as_words.extend(module.global_ids().filter(|&id| wgpu::needs_offsets(module, id)));
    }
    if fixes.contains(Fixes::BOUNDS) {
        as_words.extend(fixed_arrays::reaching_other_members(module));
    }
    super::buffers::legalize_with_words(module, rules, as_words)?;
    atomics::match_signs(module);
    if fixes.contains(Fixes::BOUNDS) {
        fixed_arrays::guard(module);
        let knows_layers = consumer != Consumer::Wgpu;
        super::guard_bounds(module, ImageBounds { knows_layers, ..Default::default() });
    }
    Ok(())
}

/// A browser lets a discarded lane run on and wgpu ends it, so this is right under both.
fn settle_discards(module: &mut Module, fixes: Fixes) {
    let needs_helpers = fixes.contains(Fixes::DISCARD) && super::discard_needs_helpers(module);
    if needs_helpers || super::discards_in_step(module) {
        super::defer_discards(module);
    } else if module.liveness.has_discard {
        super::release_discarded_lanes(module);
    }
}

fn remedy(guard: Guard, consumer: Consumer) -> Remedy {
    use Guard::*;
    match guard {
        ShiftCount | Index | NanStep | ConstantZeroDivisor => Remedy::Inline,
        ZeroDivisor | SignedDivision | Conversion | NanOperand | NanSign => Remedy::Helper,
        HalfRounding | AngleRange => Remedy::Helper,
        PositionW | SamplePosition | Invariance | DepthRange => Remedy::Inline,
        VertexBase | InstanceBase if consumer == Consumer::Metal => Remedy::Inline,
        VertexBase | InstanceBase => Remedy::FromConstant,
        // A plain input is at the centre (WGSL, "Interpolation"), and a point is one pixel wide.
        SampleInput | PointSize => Remedy::Native,
    }
}

/// WebGPU has no push constants, so they stay the constant buffer that they are in Direct3D.
fn bind_push_constants(module: &mut Module) {
    for id in module.global_ids() {
        if let Some(Resource { kind: ResourceKind::Buffer(buffer), .. }) = resource_mut(module, id)
            && buffer.kind == BufferKind::PushConstant
        {
            buffer.kind = BufferKind::Uniform;
        }
    }
}
