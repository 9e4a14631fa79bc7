//! The kinds of resource. They serialise as the members of WebGPU's `GPUBindGroupLayoutEntry`.

use super::TextureFormat;

/// What is bound at one place.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "camelCase", rename_all_fields = "camelCase"))]
pub enum Layout {
    /// A constant, raw, structured or typed buffer, or a counter.
    Buffer {
        /// How it is bound.
        #[cfg_attr(feature = "serde", serde(rename = "type"))]
        kind: BufferType,
        /// The fewest bytes that may be bound.
        min_binding_size: u32,
    },
    /// A sampler.
    Sampler {
        /// What it may do.
        #[cfg_attr(feature = "serde", serde(rename = "type"))]
        kind: SamplerType,
    },
    /// A texture that is only read.
    Texture {
        /// What its texels are.
        sample_type: SampleType,
        /// Its shape.
        view_dimension: ViewDimension,
        /// Whether it has several samples a texel.
        multisampled: bool,
    },
    /// A typed UAV that is a texture.
    StorageTexture {
        /// What the shader does to it.
        access: Access,
        /// The format that the view must have.
        format: TextureFormat,
        /// Its shape.
        view_dimension: ViewDimension,
    },
}

impl Layout {
    /// Whether a shader may change what is bound.
    pub fn is_writable(self) -> bool {
        matches!(
            self,
            Layout::Buffer { kind: BufferType::Storage, .. }
                | Layout::StorageTexture { access: Access::WriteOnly | Access::ReadWrite, .. }
        )
    }

    /// Makes it suit another stage too, which uses the same resource.
    pub(super) fn join(&mut self, other: Layout) {
        match (self, other) {
            (
                Layout::Buffer { min_binding_size, .. },
                Layout::Buffer { min_binding_size: size, .. },
            ) => {
                *min_binding_size = size.max(*min_binding_size);
            }
            (
                Layout::Texture { sample_type, .. },
                Layout::Texture { sample_type: SampleType::Float, .. },
            ) => {
                *sample_type = SampleType::Float;
            }
            (Layout::Sampler { kind }, Layout::Sampler { kind: SamplerType::NonFiltering }) => {
                *kind = SamplerType::NonFiltering;
            }
            _ => {}
        }
    }
}

macro_rules! names {
    ($($(#[$doc:meta])* $name:ident { $($variant:ident $text:literal,)* })*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
        #[cfg_attr(feature = "serde", derive(serde::Serialize))]
        pub enum $name {$(
            #[doc = concat!("`", $text, "`.")]
            #[strum(serialize = $text)]
            #[cfg_attr(feature = "serde", serde(rename = $text))]
            $variant,
        )*}
    )*};
}

pub(super) use names;

names! {
    /// WebGPU's `GPUBufferBindingType`.
    BufferType { Uniform "uniform", Storage "storage", ReadOnlyStorage "read-only-storage", }
    /// WebGPU's `GPUSamplerBindingType`.
    SamplerType { Filtering "filtering", NonFiltering "non-filtering", Comparison "comparison", }
    /// WebGPU's `GPUTextureSampleType`.
    SampleType {
        Float "float", UnfilterableFloat "unfilterable-float", Depth "depth", Sint "sint", Uint "uint",
    }
    /// WebGPU's `GPUTextureViewDimension`.
    ViewDimension { D2 "2d", D2Array "2d-array", Cube "cube", CubeArray "cube-array", D3 "3d", }
    /// WebGPU's `GPUStorageTextureAccess`.
    Access { WriteOnly "write-only", ReadOnly "read-only", ReadWrite "read-write", }
}
