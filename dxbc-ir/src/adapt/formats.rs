//! The formats of typed UAVs, which Direct3D leaves to the view.

use crate::diagnostic::{Diagnostic, Severity};
use crate::{Dimension, GlobalKind, ImageFormat, ImageUsage, Module, ResourceKind, Texel};

/// The resources whose format a target's shader has to know.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Formatted {
    /// Typed UAVs.
    Uavs,
    /// Those, and the typed buffers that are only read, which WebGPU has as plain words.
    UavsAndBuffers,
}

/// Gives them the formats that are stated for their names or registers. There is a warning for each
/// name that fits none of them, in a shader that has some.
pub fn state_formats(
    module: &mut Module,
    formats: &[(String, ImageFormat)],
    which: Formatted,
) -> Vec<Diagnostic> {
    let has_buffers = which == Formatted::UavsAndBuffers;
    let mut warnings = Vec::new();
    for (name, format) in formats {
        let (mut has_any, mut is_found) = (false, false);
        for id in module.global_ids() {
            let is_named = module[module[id].name] == *name;
            if let GlobalKind::Resource(resource) = &mut module[id].kind
                && let ResourceKind::Image(image) = &mut resource.kind
                && (image.usage == ImageUsage::Storage
                    || has_buffers && image.dimension == Dimension::Buffer)
            {
                has_any = true;
                if is_named || name.eq_ignore_ascii_case(&resource.register.to_string()) {
                    (image.format, is_found) = (Some(*format), true);
                }
            }
        }
        if has_any && !is_found {
            let kinds = if has_buffers { "typed UAV or buffer" } else { "typed UAV" };
            let message = format!("the shader has no {kinds} `{name}` to give a format");
            warnings.push(Diagnostic::new(Severity::Warning, message));
        }
    }
    warnings
}

/// Gives the 32-bit format to each typed UAV of one `float`, `int` or `uint` that has none yet.
pub fn assume_scalar_formats(module: &mut Module) {
    for id in module.global_ids() {
        if let GlobalKind::Resource(resource) = &mut module[id].kind
            && resource.texel == Some(Texel { lanes: 1, norm: None })
            && let ResourceKind::Image(image) = &mut resource.kind
            && image.usage == ImageUsage::Storage
        {
            image.format.get_or_insert(ImageFormat::word(image.scalar));
        }
    }
}
