//! What a host needs to know: enough for WebGPU's layouts, or for Metal's argument tables.

mod formats;
mod layout;
mod needs;
mod resources;
mod slots;

pub use formats::TextureFormat;
pub use layout::{Access, BufferType, Layout, SampleType, SamplerType, ViewDimension};
pub(crate) use resources::{Placed, place_resources};

use crate::Language;
use crate::declare::{Declarations, Signature};
use dxbc_ir::{GlobalId, Interpolation, Module, Register, Sampling, Scalar, Stage};
use naga::Binding;
use std::collections::BTreeMap;

/// What a shader declares. It lists only what is in use.
///
/// With the `serde` feature it serialises as the `webgpu` or `metal` part of the reflection's JSON.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Interface {
    /// The name of the entry point.
    pub entry_point: String,
    /// What the host binds, in the order of their places.
    pub resources: Vec<Resource>,
    /// The attributes of a vertex shader, or the varyings of a pixel shader.
    pub inputs: Vec<Varying>,
    /// The varyings of a vertex shader, or the targets of a pixel shader.
    pub outputs: Vec<Varying>,
    /// WGSL's `override`s, each of which has a default.
    pub constants: Vec<Constant>,
    /// The optional features of WebGPU that it needs.
    pub features: Vec<&'static str>,
    /// WebGPU's limits that must be higher than their defaults, with their least values.
    pub limits: BTreeMap<&'static str, u32>,
    /// For Metal, the buffer that tells it how long its other buffers are.
    #[cfg_attr(feature = "serde", serde(skip_serializing_if = "Option::is_none"))]
    pub sizes_buffer: Option<SizesBuffer>,
    /// For Metal, the bytes to give `setThreadgroupMemoryLength` at each index from 0.
    #[cfg_attr(feature = "serde", serde(skip_serializing_if = "Vec::is_empty"))]
    pub threadgroup_memory: Vec<u32>,
}

/// One buffer, texture or sampler.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Resource {
    /// The name of its variable.
    pub name: String,
    /// The resource of Direct3D whose view or sampler goes here.
    #[cfg_attr(feature = "serde", serde(rename = "resource"))]
    pub origin: Origin,
    /// Whether it holds that buffer's hidden counter.
    #[cfg_attr(feature = "serde", serde(rename = "counter"))]
    pub is_counter: bool,
    /// Where it is bound.
    #[cfg_attr(feature = "serde", serde(flatten))]
    pub place: Place,
    /// The stages that use it, as WebGPU's bits: 1 for vertex, 2 for pixel and 4 for compute.
    pub visibility: u32,
    /// What kind of thing it is.
    pub layout: Layout,
    /// For a typed buffer, the format in which the shader takes its elements to be, such as `rg32f`.
    #[cfg_attr(feature = "serde", serde(skip_serializing_if = "Option::is_none"))]
    pub element_format: Option<String>,
}

/// A resource as Direct3D knows it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Origin {
    /// Its name in the input.
    pub name: String,
    /// Its register; for an element of an array, that element's.
    pub register: Register,
}

/// Where a resource is bound.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[cfg_attr(feature = "serde", derive(serde::Serialize), serde(untagged))]
pub enum Place {
    /// In WebGPU.
    Group {
        /// The bind group.
        group: u32,
        /// The binding in it.
        binding: u32,
    },
    /// In Metal.
    Table {
        /// The argument table.
        table: Table,
        /// The index in it.
        slot: u32,
    },
}

impl From<Place> for naga::ResourceBinding {
    /// naga knows only groups, so one stands for each of Metal's tables.
    fn from(place: Place) -> naga::ResourceBinding {
        match place {
            Place::Group { group, binding } => naga::ResourceBinding { group, binding },
            Place::Table { table, slot } => {
                naga::ResourceBinding { group: table as u32, binding: slot }
            }
        }
    }
}

/// One of Metal's argument tables.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, strum::Display)]
#[strum(serialize_all = "snake_case")]
#[cfg_attr(feature = "serde", derive(serde::Serialize), serde(rename_all = "snake_case"))]
pub enum Table {
    /// Buffers, which a vertex shader shares with its vertex buffers.
    Buffer,
    /// Textures.
    Texture,
    /// Samplers.
    Sampler,
}

/// A buffer of one `uint` for each buffer of open length, with the bytes that are bound there.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct SizesBuffer {
    /// Its own slot.
    pub slot: u32,
    /// The slots of those buffers, in the order of their sizes.
    pub slots: Vec<u32>,
}

/// An input or output at a location.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Varying {
    /// The semantic, with its index, of the first element there.
    pub semantic: String,
    /// The location.
    pub location: u32,
    /// Its kind of number.
    #[cfg_attr(feature = "serde", serde(rename = "base"))]
    pub scalar: Scalar,
    /// How many numbers it has.
    pub components: u32,
    /// How it varies, which WebGPU wants to be the same on both sides.
    pub interpolation: Interpolation,
    /// Where it is evaluated, which must be the same too.
    pub sampling: Sampling,
}

/// A value that a host may replace when it creates a pipeline.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Constant {
    /// What it is, such as `d3d_base_vertex`.
    pub name: String,
    /// Its key among a stage's `constants`.
    pub id: u16,
}

impl Interface {
    pub(crate) fn of(
        declared: &mut Declarations<'_>,
        resources: Vec<Resource>,
        signature: &Signature,
    ) -> Interface {
        let (ir, out) = (declared.ir, &declared.out);
        let constant = |it: &naga::Override| Some(Constant { name: it.name.clone()?, id: it.id? });
        let mut interface = Interface {
            entry_point: out.entry_points.iter().map(|it| &*it.name).collect(),
            inputs: varyings(ir, &signature.inputs),
            outputs: varyings(ir, &signature.outputs),
            constants: out.overrides.iter().filter_map(|(_, it)| constant(it)).collect(),
            resources,
            ..Interface::default()
        };
        if declared.options.language == Language::Wgsl {
            interface.add_needs(declared, signature);
        } else {
            interface.sizes_buffer = slots::sizes_buffer(declared, &interface.resources);
            interface.threadgroup_memory = declared.shared_sizes();
        }
        interface
    }

    /// The resources of all `stages` of a WebGPU pipeline, with one entry for each binding.
    pub fn join<'a>(stages: impl IntoIterator<Item = &'a Interface>) -> Vec<Resource> {
        let mut joined = BTreeMap::new();
        for resource in stages.into_iter().flat_map(|it| &it.resources) {
            let known = joined.entry(resource.place).or_insert_with(|| resource.clone());
            known.visibility |= resource.visibility;
            known.layout.join(resource.layout);
        }
        joined.into_values().collect()
    }
}

fn visibility(stage: Stage) -> u32 {
    match stage {
        Stage::Compute => 4,
        Stage::Pixel => 2,
        _ => 1,
    }
}

fn varyings(ir: &Module, declared: &[(GlobalId, Binding)]) -> Vec<Varying> {
    let record = |(id, binding): &(GlobalId, Binding)| {
        let (&Binding::Location { location, .. }, Some(it)) = (binding, ir[*id].varying()) else {
            return None;
        };
        let (semantic, ty) = (format!("{}{}", &ir[it.semantic], it.semantic_index), ir[*id].ty);
        let (interpolation, is_flat) = (it.interpolation, it.interpolation == Interpolation::Flat);
        let sampling = if is_flat { Sampling::Center } else { it.sampling };
        Some(Varying {
            semantic,
            location,
            scalar: ty.scalar()?,
            components: ty.width(),
            interpolation,
            sampling,
        })
    };
    let mut varyings: Vec<_> = declared.iter().filter_map(record).collect();
    varyings.sort_by_key(|it| it.location);
    varyings
}
