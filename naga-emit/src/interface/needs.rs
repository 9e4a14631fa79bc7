//! The features and limits that a WebGPU device must be asked for.

use super::{BufferType, Interface, Layout, Place, Varying};
use crate::declare::{Declarations, Signature};
use dxbc_ir::Stage;
use dxbc_ir::legalise::webgpu::Tier;
use naga::{Binding, BuiltIn};

impl Interface {
    pub(super) fn add_needs(&mut self, declared: &mut Declarations<'_>, signature: &Signature) {
        let ir = declared.ir;
        let bindings = signature.inputs.iter().chain(&signature.outputs);
        self.features.extend(bindings.filter_map(|(_, binding)| feature_of_varying(binding)));
        for id in ir.global_ids().filter(|&id| ir.usage(id).is_used()) {
            match ir[id].image().and_then(|image| Tier::of(image.format?, ir.usage(id))) {
                Some(Tier::First) => self.features.push("texture-formats-tier1"),
                Some(Tier::Second) => self.features.push("texture-formats-tier2"),
                Some(Tier::Core) | None => {}
            }
        }
        self.features.sort_unstable();
        self.features.dedup();
        self.add_resource_limits();
        match ir.stage {
            Stage::Compute => self.add_compute_limits(declared),
            Stage::Pixel => {
                let is_counted = |it: &&(_, Binding)| {
                    !matches!(it.1, Binding::BuiltIn(BuiltIn::Position { .. }))
                };
                let count = signature.inputs.iter().filter(is_counted).count() as u32;
                self.need("maxInterStageShaderVariables", 16, locations(&self.inputs).max(count));
            }
            _ => {
                self.need("maxVertexAttributes", 16, locations(&self.inputs));
                // Every four clip distances take the place of the last location.
                let is_clip = |it: &&(_, Binding)| it.1 == Binding::BuiltIn(BuiltIn::ClipDistances);
                let distances = signature.outputs.iter().find(is_clip);
                let taken =
                    distances.map_or(0, |&(id, _)| ir.types.part_count(ir[id].ty).div_ceil(4));
                let needed = locations(&self.outputs).saturating_add(taken);
                self.need("maxInterStageShaderVariables", 16, needed);
            }
        }
    }

    /// The defaults are those of WebGPU's section "Limits".
    fn need(&mut self, limit: &'static str, default: u32, needed: u32) {
        if needed > default {
            let least = self.limits.entry(limit).or_default();
            *least = needed.max(*least);
        }
    }

    fn add_resource_limits(&mut self) {
        let mut counts = std::collections::BTreeMap::new();
        for (place, layout) in
            self.resources.iter().map(|it| (it.place, it.layout)).collect::<Vec<_>>()
        {
            let limit = match layout {
                Layout::Buffer { kind: BufferType::Uniform, min_binding_size } => {
                    self.need("maxUniformBufferBindingSize", 65_536, min_binding_size);
                    ("maxUniformBuffersPerShaderStage", 12)
                }
                Layout::Buffer { .. } => ("maxStorageBuffersPerShaderStage", 8),
                Layout::Sampler { .. } => ("maxSamplersPerShaderStage", 16),
                Layout::Texture { .. } => ("maxSampledTexturesPerShaderStage", 16),
                Layout::StorageTexture { .. } => ("maxStorageTexturesPerShaderStage", 4),
            };
            *counts.entry(limit).or_insert(0) += 1;
            if let Place::Group { group, binding } = place {
                self.need("maxBindGroups", 4, group.saturating_add(1));
                self.need("maxBindingsPerBindGroup", 1000, binding.saturating_add(1));
            }
        }
        counts.into_iter().for_each(|((limit, default), count)| self.need(limit, default, count));
    }

    fn add_compute_limits(&mut self, declared: &mut Declarations<'_>) {
        let [x, y, z] = declared.ir.modes.workgroup_size;
        self.need("maxComputeWorkgroupSizeX", 256, x);
        self.need("maxComputeWorkgroupSizeY", 256, y);
        self.need("maxComputeInvocationsPerWorkgroup", 256, x.saturating_mul(y).saturating_mul(z));
        let bytes = declared.shared_sizes().into_iter().fold(0, u32::saturating_add);
        self.need("maxComputeWorkgroupStorageSize", 16_384, bytes);
    }
}

fn feature_of_varying(binding: &Binding) -> Option<&'static str> {
    match binding {
        Binding::BuiltIn(BuiltIn::ClipDistances) => Some("clip-distances"),
        Binding::BuiltIn(BuiltIn::PrimitiveIndex) => Some("primitive-index"),
        Binding::Location { blend_src: Some(_), .. } => Some("dual-source-blending"),
        _ => None,
    }
}

fn locations(varyings: &[Varying]) -> u32 {
    varyings.last().map_or(0, |last| last.location.saturating_add(1))
}
