//! The formats of storage textures, which WebGPU wants in the shader and checks at binding.

use super::{Consumer, Lack, resource_mut, resources, warning};
use crate::diagnostic::Diagnostic;
use crate::{
    Channels, Encoding, GlobalId, ImageFormat, ImageUsage, Module, Norm, Resource, ResourceKind,
    Scalar, Usage,
};

/// What a WebGPU device needs to use a format in a storage texture.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tier {
    /// Nothing.
    Core,
    /// The feature `texture-formats-tier1`.
    First,
    /// The feature `texture-formats-tier2`.
    Second,
}

impl Tier {
    /// What is needed for this `usage`, unless no device can do it (WebGPU, "Plain color formats").
    pub fn of(format: ImageFormat, usage: Usage) -> Option<Tier> {
        use ImageFormat::*;
        if !usage.contains(Usage::READ | Usage::WRITTEN) {
            let is_core = format.is_baseline() || matches!(format, Rg32f | Rg32i | Rg32ui);
            return Some(if is_core { Tier::Core } else { Tier::First });
        }
        match format {
            R32f | R32i | R32ui => Some(Tier::Core),
            R8 | R8i | R8ui | R16f | R16i | R16ui | Rgba8 | Rgba8i | Rgba8ui => Some(Tier::Second),
            Rgba16f | Rgba16i | Rgba16ui | Rgba32f | Rgba32i | Rgba32ui => Some(Tier::Second),
            _ => None,
        }
    }
}

pub(super) fn settle(module: &mut Module, consumer: Consumer) -> Result<Vec<Diagnostic>, Lack> {
    let mut warnings = Vec::new();
    for (id, resource) in resources(module) {
        let Some(mut image) = module[id].image().filter(|it| it.usage == ImageUsage::Storage)
        else {
            continue;
        };
        let format = image.format.unwrap_or_else(|| {
            let mut channels = of_element(&resource, image.scalar);
            // No storage texture has three channels.
            channels.count += u32::from(channels.count == 3);
            warnings.push(assumption(module, id, channels));
            ImageFormat::from_name(&channels.to_string()).unwrap_or(ImageFormat::Rgba32f)
        });
        if format.scalar() != image.scalar {
            return Err(Lack::of_global(module, id, OTHER_NUMBERS));
        }
        if consumer == Consumer::Wgsl && Tier::of(format, module.usage(id)).is_none() {
            let what = "reading and writing one storage texture of this format; \
                it takes formats of one or four channels, which --image-format states";
            return Err(Lack::of_global(module, id, what));
        }
        image.format = Some(format);
        resource_mut(module, id).into_iter().for_each(|it| it.kind = ResourceKind::Image(image));
    }
    Ok(warnings)
}

pub(super) const OTHER_NUMBERS: &str =
    "a format that holds another kind of number than its resource is declared with";

/// The channels that hold a resource's element as it is declared.
pub(super) fn of_element(resource: &Resource, scalar: Scalar) -> Channels {
    let (bits, encoding) = match (scalar, resource.texel.and_then(|it| it.norm)) {
        (Scalar::Int, _) => (32, Encoding::Int),
        (Scalar::Float, None) => (32, Encoding::Float),
        (Scalar::Float, Some(Norm::Unorm)) => (8, Encoding::Unorm),
        (Scalar::Float, Some(Norm::Snorm)) => (8, Encoding::Snorm),
        _ => (32, Encoding::Uint),
    };
    let count = resource.texel.map_or(4, |it| it.lanes.clamp(1, 4).into());
    Channels { count, bits, encoding }
}

pub(super) fn assumption(module: &Module, id: GlobalId, channels: Channels) -> Diagnostic {
    let message = format!(
        "has no stated format, so it takes {channels} from its element type; --image-format states one"
    );
    warning(module, id, &message)
}
