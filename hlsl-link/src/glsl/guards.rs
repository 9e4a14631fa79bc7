//! Which of Direct3D's guards each version of GLSL needs, and how they are written.

use super::Version;
use super::feature::{Availability, Feature};
use dxbc_ir::legalise::ImageBounds;
use dxbc_ir::{Dimension, Guard, ImageOperands, ImageType, Remedy, Stage};

/// A guard is inline where that is as short as a call would be.
pub(super) fn remedy(guard: Guard, version: Version, stage: Stage) -> Remedy {
    use Guard::*;
    let given = |feature: Feature, remedy| match feature.availability(version) {
        Availability::Core => remedy,
        _ => Remedy::Omitted,
    };
    match guard {
        // The older versions may hold integers in floats.
        ShiftCount | Index => given(Feature::Integers, Remedy::Inline),
        ZeroDivisor | SignedDivision | Conversion => given(Feature::Integers, Remedy::Helper),
        // The versions without `isnan` promise nothing about NaN.
        NanOperand | NanSign => given(Feature::ModernLibrary, Remedy::Helper),
        NanStep => given(Feature::ModernLibrary, Remedy::Inline),
        HalfRounding | AngleRange => Remedy::Helper,
        VertexBase => Remedy::FromHost,
        // `gl_InstanceID` leaves out the base.
        InstanceBase => Remedy::Native,
        PositionW | SamplePosition | SampleInput => Remedy::Inline,
        // The versions without bit casts cannot write an infinity.
        ConstantZeroDivisor => given(Feature::BitCasts, Remedy::Inline),
        Invariance => given(Feature::Invariant, Remedy::Inline),
        // OpenGL clamps for every format (OpenGL 4.6, section 15.2.3).
        DepthRange => Remedy::Native,
        // Desktop GL has a point size of its own, which starts at 1. ES gives that size to the
        // points of a later stage.
        PointSize if version.is_es() && stage == Stage::Vertex => Remedy::Inline,
        PointSize => Remedy::Native,
    }
}

pub(super) fn image_bounds(version: Version) -> ImageBounds {
    let has = |feature: Feature| feature.availability(version) == Availability::Core;
    ImageBounds {
        knows_levels: has(Feature::QueryLevels),
        knows_samples: has(Feature::QuerySamples),
        knows_layers: true,
        // OpenGL 4.6, section 8.26. ES leaves the alpha of such a load undefined.
        has_safe_storage: !version.is_es(),
    }
}

/// Whether a comparison must state its gradients, since the plain form needs an extension.
pub(super) fn lacks_plain_comparison(
    version: Version,
    image: ImageType,
    given: &ImageOperands,
) -> bool {
    let is_layered = image.dimension == Dimension::D2 || version.is_es();
    image.arrayed
        && is_layered
        && given.offset.is_some()
        && Feature::ShadowArrayOffsets.availability(version) != Availability::Core
}
