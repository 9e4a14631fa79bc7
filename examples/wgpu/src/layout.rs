//! From the reflection to wgpu's layouts.

use shaderc_cli::webgpu::{
    BufferType, Layout, Place, Resource, SampleType, SamplerType, ViewDimension,
};

/// The entry of a resource in group 0.
pub fn entry(resource: &Resource) -> wgpu::BindGroupLayoutEntry {
    wgpu::BindGroupLayoutEntry {
        binding: binding(resource),
        visibility: stages(resource.visibility),
        ty: binding_type(resource.layout),
        count: None,
    }
}

pub fn binding(resource: &Resource) -> u32 {
    let Place::Group { group: 0, binding } = resource.place else {
        panic!("these shaders have one register space")
    };
    binding
}

fn stages(visibility: u32) -> wgpu::ShaderStages {
    use wgpu::ShaderStages as Stages;
    let all = [(1, Stages::VERTEX), (2, Stages::FRAGMENT), (4, Stages::COMPUTE)];
    all.into_iter().filter(|(bit, _)| visibility & bit != 0).fold(Stages::empty(), |sum, (_, it)| sum | it)
}

fn binding_type(layout: Layout) -> wgpu::BindingType {
    match layout {
        Layout::Buffer { kind, min_binding_size } => wgpu::BindingType::Buffer {
            ty: match kind {
                BufferType::Uniform => wgpu::BufferBindingType::Uniform,
                _ => wgpu::BufferBindingType::Storage { read_only: !layout.is_writable() },
            },
            has_dynamic_offset: false,
            min_binding_size: wgpu::BufferSize::new(min_binding_size.into()),
        },
        Layout::Sampler { kind } => wgpu::BindingType::Sampler(match kind {
            SamplerType::Filtering => wgpu::SamplerBindingType::Filtering,
            SamplerType::NonFiltering => wgpu::SamplerBindingType::NonFiltering,
            SamplerType::Comparison => wgpu::SamplerBindingType::Comparison,
        }),
        Layout::Texture { sample_type, view_dimension, multisampled } => {
            wgpu::BindingType::Texture {
                sample_type: texels(sample_type),
                view_dimension: shape(view_dimension),
                multisampled,
            }
        }
        Layout::StorageTexture { .. } => panic!("these shaders have no storage texture"),
    }
}

fn texels(sample_type: SampleType) -> wgpu::TextureSampleType {
    match sample_type {
        SampleType::Float => wgpu::TextureSampleType::Float { filterable: true },
        SampleType::UnfilterableFloat => wgpu::TextureSampleType::Float { filterable: false },
        SampleType::Depth => wgpu::TextureSampleType::Depth,
        SampleType::Sint => wgpu::TextureSampleType::Sint,
        SampleType::Uint => wgpu::TextureSampleType::Uint,
    }
}

fn shape(dimension: ViewDimension) -> wgpu::TextureViewDimension {
    match dimension {
        ViewDimension::D2 => wgpu::TextureViewDimension::D2,
        ViewDimension::D2Array => wgpu::TextureViewDimension::D2Array,
        ViewDimension::Cube => wgpu::TextureViewDimension::Cube,
        ViewDimension::CubeArray => wgpu::TextureViewDimension::CubeArray,
        ViewDimension::D3 => wgpu::TextureViewDimension::D3,
    }
}
