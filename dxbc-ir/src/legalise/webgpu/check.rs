//! What no pass can take out.

use super::wgpu::lost_sampling;
use super::{Consumer, Lack, resources};
use crate::analysis::first_varying_barrier;
use crate::{
    Barrier, Builder, Builtin, Dimension, Flow, FunctionId, GlobalId, ImageAction, ImageType,
    Module, Op, Region, Resource, ResourceKind, Sampling, Scalar, Side, Stage, Type, TypeKind,
    Usage, Value, Varying,
};
use std::collections::BTreeSet;

pub(super) fn stage(module: &Module) -> Result<(), Lack> {
    let what = match module.stage {
        Stage::Geometry => "a geometry shader; it has only vertex, pixel and compute stages",
        Stage::Hull | Stage::Domain => "tessellation; it has only vertex, pixel and compute stages",
        _ => return Ok(()),
    };
    Err(Lack { what, at: module.entry.and_then(|entry| module.body(entry).next()) })
}

/// Judges the resources as they are declared, before any is changed.
pub(super) fn resources_as_declared(module: &Module, consumer: Consumer) -> Result<(), Lack> {
    for (id, resource) in resources(module) {
        let is_written = module.usage(id).contains(Usage::WRITTEN);
        if is_written && (module.stage, consumer) == (Stage::Vertex, Consumer::Wgsl) {
            return Err(Lack::of_global(module, id, "writing a UAV in a vertex shader"));
        }
        if let Some(what) = lacking_resource(module.stage, &resource, module.usage(id)) {
            return Err(Lack::of_global(module, id, what));
        }
    }
    first_lack(module, |value| lacking_image_operation(module, value))
}

fn first_lack(
    module: &Module,
    lacking: impl Fn(Value) -> Option<&'static str>,
) -> Result<(), Lack> {
    module
        .reached_code()
        .find_map(|value| Some(Lack::at(value, lacking(value)?)))
        .map_or(Ok(()), Err)
}

fn lacking_resource(stage: Stage, resource: &Resource, usage: Usage) -> Option<&'static str> {
    // All accesses to a buffer with atomic operations become atomic, and so are coherent.
    let is_shared = usage.contains(Usage::READ | Usage::WRITTEN) && !usage.contains(Usage::ATOMIC);
    match resource.kind {
        _ if resource.rasterizer_ordered && stage == Stage::Pixel => {
            Some("rasteriser-ordered views")
        }
        _ if resource.coherent && is_shared => {
            Some("reading what other groups write to a `globallycoherent` UAV")
        }
        ResourceKind::Image(image) => lacking_image(image, usage),
        _ => None,
    }
}

fn lacking_image(image: ImageType, usage: Usage) -> Option<&'static str> {
    match image.dimension {
        Dimension::Buffer => None,
        Dimension::Subpass => Some("input attachments"),
        Dimension::D3 if usage.contains(Usage::COMPARED) => {
            Some("comparing the texels of a 3D texture")
        }
        _ if usage.contains(Usage::ATOMIC) => Some("atomic operations on a texture; use a buffer"),
        _ if image.multisampled && image.arrayed => Some("arrays of multisampled layers"),
        _ => None,
    }
}

fn lacking_image_operation(module: &Module, value: Value) -> Option<&'static str> {
    let Op::Image(op) = module[value].op else { return None };
    let given = op.operands(module.operands(value));
    let image = module[module.root_global(given.image)?].image()?;
    let is_cube = image.dimension == Dimension::Cube;
    Some(match op.action {
        _ if op.feedback => SPARSE,
        _ if is_cube && given.offset.is_some() => "a texel offset in a cube texture",
        ImageAction::Fetch if is_cube => "loading a texel of a cube texture",
        ImageAction::Lod => "asking which level a sampler would choose",
        ImageAction::Gather(1..) if op.compares() => "gathering and comparing any channel but red",
        ImageAction::Sample | ImageAction::SampleProjected if image.scalar != Scalar::Float => {
            "filtering a texture of integers"
        }
        _ => return None,
    })
}

const SPARSE: &str = "the status of sparse resources";

/// Judges what is left after all the passes.
pub(super) fn code(module: &Module, consumer: Consumer) -> Result<(), Lack> {
    for id in module.global_ids().filter(|&id| module.usage(id).is_used()) {
        if let Some(what) = module[id].varying().and_then(|it| lacking_varying(it, consumer)) {
            return Err(Lack::of_global(module, id, what));
        }
    }
    if consumer == Consumer::Wgpu {
        module.reached_functions().iter().try_for_each(|&function| cases(module, function))?;
    }
    let doubles = types_with_doubles(module);
    first_lack(module, |value| {
        let has_doubles = |&it: &Value| doubles[module[it].ty.index()];
        if has_doubles(&value) || module.operands(value).iter().any(has_doubles) {
            return Some("doubles");
        }
        if consumer == Consumer::Wgpu && reads_layer_count(module, value) {
            return Some("the number of a texture's layers in SPIR-V; it takes it in WGSL");
        }
        lacking_operation(module, value, consumer)
    })
}

/// In a browser wgpu writes WGSL, and naga's writer has no form for this.
fn cases(module: &Module, function: FunctionId) -> Result<(), Lack> {
    let mut flow = Flow::default();
    for value in module.body(function) {
        if matches!(module[value].op, Op::Region(Region::Case | Region::Default, _))
            && flow.is_reachable()
        {
            return Err(Lack::at(
                value,
                "a case that runs into the next in SPIR-V; it takes it in WGSL",
            ));
        }
        flow.pass(module[value].op, || ());
    }
    Ok(())
}

fn reads_layer_count(module: &Module, user: Value) -> bool {
    let has_layers = |&size: &Value| {
        matches!(module[size].op, Op::Image(op) if op.action == ImageAction::Size)
            && module
                .root_global(size)
                .and_then(|id| module[id].image())
                .is_some_and(|it| it.arrayed)
    };
    module.operands(user).iter().any(has_layers)
        && !matches!(module[user].op, Op::Swizzle(lanes) if lanes.lanes().all(|lane| lane < 2))
}

fn types_with_doubles(module: &Module) -> Vec<bool> {
    let is_double = |index| Type(index as u32).scalar() == Some(Scalar::Double);
    let mut doubles: Vec<bool> = (0..module.types.count()).map(is_double).collect();
    for ty in module.types.aggregates() {
        doubles[ty.index()] = match module.types.kind(ty) {
            TypeKind::Array(element, _) => doubles[element.index()],
            TypeKind::Struct(_, members) => members.iter().any(|it| doubles[it.ty.index()]),
            _ => false,
        };
    }
    doubles
}

fn lacking_varying(varying: &Varying, consumer: Consumer) -> Option<&'static str> {
    use Builtin::*;
    if varying.capture.is_some() {
        return Some("stream output");
    }
    if consumer == Consumer::Wgpu && lost_sampling(varying) == Some(Sampling::Sample) {
        return Some("a `sample` input in SPIR-V; it takes it in WGSL");
    }
    Some(match varying.builtin? {
        PointSize if consumer != Consumer::Metal => {
            "the size of a point, which is always one pixel; --no-fix point-size drops it"
        }
        PointCoord if consumer == Consumer::Wgsl => "the position within a point sprite",
        ClipDistance if varying.side == Side::Input => "a clip distance as a pixel shader's input",
        Coverage if consumer == Consumer::Wgpu => "`SV_Coverage` in SPIR-V; it takes it in WGSL",
        CullDistance => "`SV_CullDistance`",
        Layer => "`SV_RenderTargetArrayIndex`",
        Viewport => "`SV_ViewportArrayIndex`",
        StencilRef => "`SV_StencilRef`",
        InnerCoverage => "`SV_InnerCoverage`",
        ShadingRate => "`SV_ShadingRate`",
        ViewIndex => "`SV_ViewID`",
        DrawIndex | HostBaseVertex => "the number or the base of a draw",
        BaseVertex | BaseInstance if consumer != Consumer::Metal => "the base of a draw",
        HelperLane => "asking whether a lane is a helper",
        LaneCount | LaneIndex => WAVES,
        _ => return None,
    })
}

const WAVES: &str = "wave operations without an extension";

fn lacking_operation(module: &Module, value: Value, consumer: Consumer) -> Option<&'static str> {
    let has_effects =
        |id: GlobalId| module[id].resource().is_some() && module.usage(id).contains(Usage::WRITTEN);
    let is_too_early = module.modes.early_tests && consumer == Consumer::Wgsl;
    Some(match module[value].op {
        Op::IsResident | Op::ReadStatus => SPARSE,
        Op::SamplePosition => "asking the device where a sample is",
        Op::Interpolate(_) => "evaluating an input elsewhere in the pixel",
        Op::Wave(_) => WAVES,
        Op::Barrier(_) if module.stage != Stage::Compute => "a barrier outside a compute shader",
        Op::Discard if is_too_early => EARLY_TESTS,
        op if is_too_early && op.has_effect() => {
            let written = module.root_global(*module.operands(value).first()?)?;
            let masks = module[written].varying().is_some_and(|it| it.builtin.is_some());
            (masks || has_effects(written)).then_some(EARLY_TESTS)?
        }
        _ => return None,
    })
}

const EARLY_TESTS: &str = "`[earlydepthstencil]` in a shader whose result depends on it";

/// Every barrier of WGSL and Metal waits for the group. One that waits in Direct3D too is reached by all
/// threads, but WGSL must be able to prove that.
pub(super) fn barriers(module: &Module, consumer: Consumer) -> Result<(), Lack> {
    let what = "a barrier that the threads of a group may not all reach";
    let matters = |barrier: Barrier| consumer == Consumer::Wgsl || !barrier.contains(Barrier::WAIT);
    first_varying_barrier(module, matters).map_or(Ok(()), |barrier| Err(Lack::at(barrier, what)))
}

/// The IDs under which the host gives a draw's bases must be free, if the shader needs them.
pub(super) fn constant_ids(module: &Module) -> Result<(), Lack> {
    let bases = [
        (Builtin::VertexId, Builder::BASE_VERTEX_ID),
        (Builtin::InstanceId, Builder::BASE_INSTANCE_ID),
    ];
    for id in module.global_ids().filter(|&id| module.usage(id).is_used()) {
        let builtin = module[id].varying().and_then(|it| it.builtin);
        let base = bases.iter().find(|it| Some(it.0) == builtin && module.stage == Stage::Vertex);
        if base.is_some_and(|it| module.specialization_name(it.1).is_some()) {
            let what =
                "this ID beside a constant with the ID 1001 or 1002, which a draw's bases have";
            return Err(Lack::of_global(module, id, what));
        }
    }
    Ok(())
}

/// Judges linked stages.
pub(super) fn sharing(vertex: &Module, pixel: &Module) -> Result<(), Lack> {
    let read: BTreeSet<_> = resources(vertex).iter().filter_map(|it| it.1.binding).collect();
    let is_shared = |(id, resource): &(GlobalId, Resource)| {
        pixel.usage(*id).contains(Usage::WRITTEN)
            && resource.binding.is_some_and(|it| read.contains(&it))
    };
    let what = "a UAV that the pixel shader writes and the vertex shader also uses";
    resources(pixel)
        .into_iter()
        .find(is_shared)
        .map_or(Ok(()), |(id, _)| Err(Lack::of_global(pixel, id, what)))
}
