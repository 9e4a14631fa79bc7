//! The formats of storage textures, by their names in the IR, in naga and in WebGPU.

use super::layout::names;
use dxbc_ir::ImageFormat;

macro_rules! formats {
    ($($ir:ident $variant:ident $text:literal,)*) => {
        names! {
            /// WebGPU's `GPUTextureFormat`, for a storage texture.
            TextureFormat { $($variant $text,)* }
        }

        impl From<ImageFormat> for TextureFormat {
            fn from(format: ImageFormat) -> TextureFormat {
                match format {$(ImageFormat::$ir => TextureFormat::$variant,)*}
            }
        }

        impl From<TextureFormat> for naga::StorageFormat {
            fn from(format: TextureFormat) -> naga::StorageFormat {
                match format {$(TextureFormat::$variant => naga::StorageFormat::$variant,)*}
            }
        }
    };
}

formats! {
    Rgba32f Rgba32Float "rgba32float", Rgba16f Rgba16Float "rgba16float",
    Rg32f Rg32Float "rg32float", Rg16f Rg16Float "rg16float",
    R11fG11fB10f Rg11b10Ufloat "rg11b10ufloat", R32f R32Float "r32float",
    R16f R16Float "r16float", Rgba16 Rgba16Unorm "rgba16unorm",
    Rgb10A2 Rgb10a2Unorm "rgb10a2unorm", Rgba8 Rgba8Unorm "rgba8unorm",
    Rg16 Rg16Unorm "rg16unorm", Rg8 Rg8Unorm "rg8unorm",
    R16 R16Unorm "r16unorm", R8 R8Unorm "r8unorm",
    Rgba16Snorm Rgba16Snorm "rgba16snorm", Rgba8Snorm Rgba8Snorm "rgba8snorm",
    Rg16Snorm Rg16Snorm "rg16snorm", Rg8Snorm Rg8Snorm "rg8snorm",
    R16Snorm R16Snorm "r16snorm", R8Snorm R8Snorm "r8snorm",
    Rgba32i Rgba32Sint "rgba32sint", Rgba16i Rgba16Sint "rgba16sint",
    Rgba8i Rgba8Sint "rgba8sint", Rg32i Rg32Sint "rg32sint",
    Rg16i Rg16Sint "rg16sint", Rg8i Rg8Sint "rg8sint",
    R32i R32Sint "r32sint", R16i R16Sint "r16sint",
    R8i R8Sint "r8sint", Rgba32ui Rgba32Uint "rgba32uint",
    Rgba16ui Rgba16Uint "rgba16uint", Rgb10A2ui Rgb10a2Uint "rgb10a2uint",
    Rgba8ui Rgba8Uint "rgba8uint", Rg32ui Rg32Uint "rg32uint",
    Rg16ui Rg16Uint "rg16uint", Rg8ui Rg8Uint "rg8uint",
    R32ui R32Uint "r32uint", R16ui R16Uint "r16uint",
    R8ui R8Uint "r8uint",
}
