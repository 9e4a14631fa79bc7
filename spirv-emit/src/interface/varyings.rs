//! The places, decorations and capabilities of inputs and outputs.

use super::Needs;
use crate::{Options, Vulkan};
use dxbc_ir::{
    Builtin, GlobalId, Interpolation, Module, Placement, Sampling, Scalar, Side, Stage, Type,
};
use foldhash::HashSet;
use spirv::{BuiltIn, Capability};

/// An input or output as SPIR-V declares it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Varying {
    /// Its global.
    pub global: GlobalId,
    /// Which way it goes.
    pub side: Side,
    /// Its type, but see [`Varying::is_in_array`].
    pub ty: Type,
    /// Where the pipeline finds it.
    pub place: Place,
    /// How it is decorated to vary. Only a pixel shader's inputs have any but the default.
    pub interpolation: Interpolation,
    /// Where it is decorated to be evaluated, likewise.
    pub sampling: Sampling,
}

/// Where the pipeline finds an input or output.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    /// It is built in.
    BuiltIn(BuiltIn),
    /// It has a location.
    Location {
        /// That location.
        location: u32,
        /// Its first component there.
        component: u32,
        /// Which source of dual-source blending it is.
        index: Option<u32>,
    },
}

impl Varying {
    /// Whether the variable is an array of one [`Varying::ty`], as Vulkan's sample mask is.
    pub fn is_in_array(&self) -> bool {
        self.place == Place::BuiltIn(BuiltIn::SampleMask)
    }

    #[inline]
    pub(crate) fn of(
        module: &Module,
        options: &Options,
        id: GlobalId,
        source: &dxbc_ir::Varying,
    ) -> Varying {
        let dxbc_ir::Varying { side, location, component, .. } = *source;
        let is_target = module.stage == Stage::Pixel && side.is_output();
        let place = match source.builtin {
            Some(builtin) => Place::BuiltIn(built_in(builtin, module.stage, side)),
            None if is_target && options.dual_source_blend => {
                Place::Location { location: 0, component, index: Some(location) }
            }
            None if side.is_patch() && source.placement == Placement::Register => {
                Place::Location { location: patch_location(location), component, index: None }
            }
            None => Place::Location { location, component, index: None },
        };
        let (interpolation, sampling) = (Interpolation::Perspective, Sampling::Center);
        let mut varying =
            Varying { global: id, side, ty: module[id].ty, place, interpolation, sampling };
        // WebGPU wants both stages to say the same.
        let is_passed_on = options.for_wgpu
            && module.stage == Stage::Vertex
            && side.is_output()
            && source.builtin.is_none();
        if module.stage == Stage::Pixel && !side.is_output() || is_passed_on {
            varying.interpolate_as(source);
        }
        varying
    }

    fn interpolate_as(&mut self, source: &dxbc_ir::Varying) {
        let is_fixed =
            source.builtin == Some(Builtin::Position) || self.ty.scalar() == Some(Scalar::Bool);
        if !is_fixed {
            self.interpolation = source.interpolation;
        }
        let varies = !is_fixed && source.interpolation != Interpolation::Flat;
        if varies || source.sampling == Sampling::Sample {
            self.sampling = source.sampling;
        }
    }
}

impl Needs {
    /// The declaration of one of the module's inputs and outputs.
    #[inline]
    pub(crate) fn varying(&mut self, stage: Stage, source: &dxbc_ir::Varying, declared: &Varying) {
        if let Some(capability) =
            source.builtin.and_then(|it| capability_of(it, stage, self.vulkan))
        {
            self.require(capability);
        }
        if declared.sampling == Sampling::Sample {
            self.require(Capability::SampleRateShading);
        }
        if source.capture.is_some() {
            self.require(Capability::TransformFeedback);
        }
        self.stream(source.stream);
    }
}

/// Patch constants may not share locations with control points, whose number neither stage can be
/// sure of. So they count down from the last of the 30 locations that Vulkan promises them.
fn patch_location(register: u32) -> u32 {
    29u32.checked_sub(register).unwrap_or(register)
}

/// Whether the stage before may write more components of a vector than this stage declares.
pub(super) fn may_read_narrower(module: &Module) -> bool {
    let inputs = module.global_ids().filter_map(|id| Some((id, module[id].varying()?)));
    let inputs = inputs.filter(|(_, it)| !it.side.is_output() && it.builtin.is_none());
    let starts: HashSet<_> =
        inputs.clone().map(|(_, it)| (it.side.is_patch(), it.location, it.component)).collect();
    let has_room = |(id, input): (GlobalId, &dxbc_ir::Varying)| {
        let width = module.types.innermost(module[id].ty).width();
        let end = input.component + width;
        module.usage(id).is_used()
            && input.placement != Placement::Linked
            && width > 1
            && end < 4
            && !starts.contains(&(input.side.is_patch(), input.location, end))
    };
    module.stage != Stage::Vertex && inputs.into_iter().any(has_room)
}

/// Vulkan's name for a built-in.
fn built_in(builtin: Builtin, stage: Stage, side: Side) -> BuiltIn {
    match builtin {
        Builtin::Position if stage == Stage::Pixel => BuiltIn::FragCoord,
        Builtin::Position => BuiltIn::Position,
        Builtin::PointSize => BuiltIn::PointSize,
        Builtin::ClipDistance => BuiltIn::ClipDistance,
        Builtin::CullDistance => BuiltIn::CullDistance,
        Builtin::VertexId => BuiltIn::VertexIndex,
        Builtin::InstanceId => BuiltIn::InstanceIndex,
        Builtin::BaseVertex | Builtin::HostBaseVertex => BuiltIn::BaseVertex,
        Builtin::BaseInstance => BuiltIn::BaseInstance,
        Builtin::DrawIndex => BuiltIn::DrawIndex,
        Builtin::ViewIndex => BuiltIn::ViewIndex,
        Builtin::PrimitiveId => BuiltIn::PrimitiveId,
        Builtin::InvocationId => BuiltIn::InvocationId,
        Builtin::Layer => BuiltIn::Layer,
        Builtin::Viewport => BuiltIn::ViewportIndex,
        Builtin::TessOuter => BuiltIn::TessLevelOuter,
        Builtin::TessInner => BuiltIn::TessLevelInner,
        Builtin::DomainLocation => BuiltIn::TessCoord,
        Builtin::FrontFacing => BuiltIn::FrontFacing,
        Builtin::PointCoord => BuiltIn::PointCoord,
        Builtin::HelperLane => BuiltIn::HelperInvocation,
        Builtin::SampleIndex => BuiltIn::SampleId,
        Builtin::Coverage => BuiltIn::SampleMask,
        Builtin::InnerCoverage => BuiltIn::FullyCoveredEXT,
        Builtin::ShadingRate if side.is_output() => BuiltIn::PrimitiveShadingRateKHR,
        Builtin::ShadingRate => BuiltIn::ShadingRateKHR,
        Builtin::Depth | Builtin::DepthGreater | Builtin::DepthLess => BuiltIn::FragDepth,
        Builtin::StencilRef => BuiltIn::FragStencilRefEXT,
        Builtin::DispatchThreadId => BuiltIn::GlobalInvocationId,
        Builtin::GroupId => BuiltIn::WorkgroupId,
        Builtin::GroupThreadId => BuiltIn::LocalInvocationId,
        Builtin::GroupIndex => BuiltIn::LocalInvocationIndex,
        Builtin::LaneCount => BuiltIn::SubgroupSize,
        Builtin::LaneIndex => BuiltIn::SubgroupLocalInvocationId,
    }
}

fn capability_of(builtin: Builtin, stage: Stage, vulkan: Vulkan) -> Option<Capability> {
    let is_before_geometry = matches!(stage, Stage::Vertex | Stage::Domain);
    let has_core_layers = vulkan >= Vulkan::V1_2;
    Some(match builtin {
        Builtin::PointSize if stage == Stage::Geometry => Capability::GeometryPointSize,
        Builtin::PointSize if stage == Stage::Domain => Capability::TessellationPointSize,
        Builtin::ClipDistance => Capability::ClipDistance,
        Builtin::CullDistance => Capability::CullDistance,
        Builtin::BaseVertex
        | Builtin::HostBaseVertex
        | Builtin::BaseInstance
        | Builtin::DrawIndex => Capability::DrawParameters,
        Builtin::ViewIndex => Capability::MultiView,
        Builtin::Layer if stage != Stage::Geometry && has_core_layers => Capability::ShaderLayer,
        Builtin::Viewport if stage != Stage::Geometry && has_core_layers => {
            Capability::ShaderViewportIndex
        }
        Builtin::Layer | Builtin::Viewport if is_before_geometry => {
            Capability::ShaderViewportIndexLayerEXT
        }
        Builtin::Viewport => Capability::MultiViewport,
        Builtin::Layer | Builtin::PrimitiveId if stage == Stage::Pixel => Capability::Geometry,
        Builtin::SampleIndex => Capability::SampleRateShading,
        Builtin::InnerCoverage => Capability::FragmentFullyCoveredEXT,
        Builtin::ShadingRate => Capability::FragmentShadingRateKHR,
        Builtin::StencilRef => Capability::StencilExportEXT,
        Builtin::LaneCount | Builtin::LaneIndex => Capability::GroupNonUniform,
        _ => return None,
    })
}
