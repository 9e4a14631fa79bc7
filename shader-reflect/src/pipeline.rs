//! What the stages of a pipeline need together.

use crate::{Host, PipelineLayout, Reflection};
use std::fmt;

/// The stages of one pipeline, with their one layout.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct PipelineReflection {
    /// The version of the serialised form, as in each stage.
    pub format_version: u32,
    /// The descriptors and push constants of all stages, and any conflicts between them.
    #[cfg_attr(feature = "serde", serde(flatten))]
    pub layout: PipelineLayout,
    /// What a Vulkan host must enable for all of them.
    pub host: Host,
    /// For WGSL, the entries of the bind group layouts that all of them share.
    #[cfg(feature = "naga")]
    #[cfg_attr(feature = "serde", serde(skip_serializing_if = "Option::is_none"))]
    pub webgpu_resources: Option<Vec<naga_emit::interface::Resource>>,
    /// Each stage's own reflection.
    pub stages: Vec<Reflection>,
}

impl PipelineReflection {
    /// Joins every entry point of `stages`.
    pub fn new(stages: Vec<Reflection>) -> PipelineReflection {
        let entries = stages
            .iter()
            .flat_map(|it| (0..it.module.entry_points.len()).map(move |place| (&it.module, place)));
        let (layout, mut host) = (PipelineLayout::merge(entries), Host::default());
        stages.iter().for_each(|stage| host.join(&stage.host));
        // A stage alone can only suspect that it needs this.
        host.features.retain(|feature| feature != "maintenance4");
        if layout.reads_narrower {
            host.enable("maintenance4", None);
        }
        PipelineReflection {
            format_version: crate::ModuleReflection::default().format_version,
            layout,
            host,
            #[cfg(feature = "naga")]
            webgpu_resources: (stages
                .iter()
                .map(|it| it.webgpu.as_ref())
                .collect::<Option<Vec<_>>>())
            .filter(|interfaces| !interfaces.is_empty())
            .map(naga_emit::Interface::join),
            stages,
        }
    }
}

impl fmt::Display for PipelineReflection {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        #[cfg(feature = "naga")]
        if let Some(resources) = &self.webgpu_resources {
            return crate::table::naga::write_joined(f, resources);
        }
        write!(f, "{}{}", self.layout, self.host)
    }
}
