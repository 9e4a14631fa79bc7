//! What the caller chooses.

use dxbc_ir::legalise::webgpu::Consumer;
use dxbc_ir::{BindingRules, Fixes};

/// What a module is built for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Language {
    /// WebGPU, as text or as a module for wgpu.
    #[default]
    Wgsl,
    /// The Metal Shading Language.
    Metal(MetalVersion),
}

impl Language {
    /// Whose rules [`dxbc_ir::legalise::webgpu`] follows for it.
    pub fn consumer(self) -> Consumer {
        match self {
            Language::Wgsl => Consumer::Wgsl,
            Language::Metal(_) => Consumer::Metal,
        }
    }
}

/// A version of the Metal Shading Language. It parses from and displays as `2.3`.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, strum::Display, strum::EnumString,
)]
#[non_exhaustive]
pub enum MetalVersion {
    /// macOS 10.14 and iOS 12, the first with invariant positions.
    #[strum(serialize = "2.1")]
    V2_1 = 21,
    /// macOS 10.15 and iOS 13.
    #[strum(serialize = "2.2")]
    V2_2 = 22,
    /// macOS 11 and iOS 14.
    #[default]
    #[strum(serialize = "2.3")]
    V2_3 = 23,
    /// macOS 12 and iOS 15.
    #[strum(serialize = "2.4")]
    V2_4 = 24,
    /// macOS 13 and iOS 16.
    #[strum(serialize = "3.0")]
    V3_0 = 30,
    /// macOS 14 and iOS 17.
    #[strum(serialize = "3.1")]
    V3_1 = 31,
    /// macOS 15 and iOS 18.
    #[strum(serialize = "3.2")]
    V3_2 = 32,
    /// macOS 26 and iOS 26.
    #[strum(serialize = "4.0")]
    V4_0 = 40,
}

/// How to build a module.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// The target.
    pub language: Language,
    /// How registers become WebGPU's groups and bindings. Metal's slots follow the registers.
    pub bindings: BindingRules,
    /// The guards and corrections that give Direct3D's results.
    pub fixes: Fixes,
    /// Negates the y of the position. Both targets have Direct3D's direction without it.
    pub flip_y: bool,
    /// Makes render target 1 the second source of blending into target 0.
    pub dual_source_blend: bool,
    /// The name of the entry point, if it is not that of its function.
    pub entry_name: Option<String>,
}
