//! What is lost on the way through naga's reader of SPIR-V.

use super::warning;
use crate::diagnostic::Diagnostic;
use crate::{BlockRules, GlobalId, Interpolation, Module, Sampling, Side, Usage, Varying};

/// In a browser wgpu writes WGSL, and naga's writer forgets the offsets that SPIR-V states.
pub(super) fn needs_offsets(module: &Module, id: GlobalId) -> bool {
    let rules = BlockRules { extended: false, relaxed: false, explicit: false, natural: true };
    let buffer = module[id].buffer().filter(|_| module.usage(id).is_used());
    buffer.is_some_and(|it| {
        module.layouts.target_size(&module.types, module[id].ty, it.layout, rules).is_none()
    })
}

/// naga's reader of SPIR-V cannot count layers, so no guard can.
pub(super) fn unguarded_layers(module: &Module) -> impl Iterator<Item = Diagnostic> {
    let is_addressed = |&id: &GlobalId| {
        module[id].image().is_some_and(|it| it.arrayed)
            && module.usage(id).intersects(Usage::FETCHED | Usage::WRITTEN)
    };
    let message = "is left to wgpu for a layer past its last, where Direct3D reads 0 and drops a write; WGSL has no such gap";
    module.global_ids().filter(is_addressed).map(|id| warning(module, id, message))
}

/// Only the edges of multisampled primitives differ, so this is no error.
pub(super) fn lost_centroids(module: &Module) -> impl Iterator<Item = Diagnostic> {
    let is_lost = |&id: &GlobalId| {
        module.usage(id).is_used()
            && module[id].varying().and_then(lost_sampling) == Some(Sampling::Centroid)
    };
    let message =
        "is taken at the pixel's centre by wgpu, and not at its centroid; WGSL has no such gap";
    module.global_ids().filter(is_lost).map(|id| warning(module, id, message))
}

/// naga's reader of SPIR-V forgets where an input with perspective is evaluated.
pub(super) fn lost_sampling(varying: &Varying) -> Option<Sampling> {
    let is_plain_input = varying.side == Side::Input && varying.builtin.is_none();
    (is_plain_input && varying.interpolation == Interpolation::Perspective)
        .then_some(varying.sampling)
}
