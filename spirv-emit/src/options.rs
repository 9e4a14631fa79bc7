//! What the caller chooses.

use dxbc_ir::{BindingRules, Fixes};

/// The oldest Vulkan that must accept the module.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Vulkan {
    /// Vulkan 1.0, with SPIR-V 1.0.
    V1_0,
    /// Vulkan 1.1, with SPIR-V 1.3.
    V1_1,
    /// Vulkan 1.2, with SPIR-V 1.5.
    V1_2,
    /// Vulkan 1.3, with SPIR-V 1.6.
    #[default]
    V1_3,
}

impl Vulkan {
    /// The version word of a module's header.
    pub(crate) fn spirv_version(self) -> u32 {
        let minor = [0, 3, 5, 6][self as usize];
        1 << 16 | minor << 8
    }
}

/// How to write a module.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// The target.
    pub vulkan: Vulkan,
    /// How registers become sets and bindings.
    pub bindings: BindingRules,
    /// The guards and corrections that give Direct3D's results.
    pub fixes: Fixes,
    /// Negates the y of each position written. Set it for the last stage before the rasteriser.
    pub flip_y: bool,
    /// Leaves out debug names and source.
    pub strip: bool,
    /// The name of the entry point, if it is not that of its function.
    pub entry_name: Option<String>,
    /// fxc's `/res_may_alias`: storage buffers and images may be views of the same memory.
    pub resources_may_alias: bool,
    /// DXC's `-fspv-reflect`: inputs and outputs state their semantics in SPIR-V.
    pub semantic_decorations: bool,
    /// Makes render target 1 the second source of blending into target 0.
    pub dual_source_blend: bool,
    /// Demands Direct3D's denormals: flushed in floats, kept in doubles. Few devices offer both.
    pub denormal_modes: bool,
    /// Writes only what wgpu loads: see [`dxbc_ir::legalise::webgpu`]. It suits [`Vulkan::V1_0`].
    pub for_wgpu: bool,
}
