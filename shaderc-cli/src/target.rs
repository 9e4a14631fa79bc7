//! The kinds of output, and their names.

use crate::glsl;
use std::str::FromStr;

/// The kind of output.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Target {
    /// A SPIR-V module for Vulkan.
    #[default]
    Spirv,
    /// The same module, disassembled.
    SpirvAssembly,
    /// The IR as text.
    Ir,
    /// GLSL or GLSL ES.
    Glsl(glsl::Version),
    /// Direct3D bytecode, of the input's own shader model.
    Dxbc,
    /// WGSL for WebGPU.
    #[cfg(feature = "naga")]
    Wgsl,
    /// The Metal Shading Language.
    #[cfg(feature = "naga")]
    Msl,
}

impl Target {
    /// Every target of this build.
    pub fn all() -> impl Iterator<Item = Target> {
        let others = [Target::Spirv, Target::SpirvAssembly, Target::Dxbc, Target::Ir].into_iter();
        #[cfg(feature = "naga")]
        let others = others.chain([Target::Wgsl, Target::Msl]);
        others.chain(glsl::Version::all().map(Target::Glsl))
    }

    /// The extension of its files, such as `spv`. GLSL's also depends on the stage, so it has `glsl`.
    pub fn extension(self) -> String {
        match self {
            Target::Spirv => "spv".into(),
            Target::Glsl(_) => "glsl".into(),
            #[cfg(feature = "naga")]
            Target::Msl => "metal".into(),
            _ => self.to_string(),
        }
    }

    /// Whether naga writes it.
    pub(crate) fn is_nagas(self) -> bool {
        !matches!(
            self,
            Target::Spirv | Target::SpirvAssembly | Target::Ir | Target::Glsl(_) | Target::Dxbc
        )
    }
}

/// A name that is not one of those listed.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("expected {expected}")]
pub struct UnknownName {
    expected: &'static str,
}

const TARGETS: &str = if cfg!(feature = "naga") {
    "spirv, spvasm, wgsl, msl, dxbc, ir, glsl110 to glsl460, essl100, essl300, essl310 or essl320"
} else {
    "spirv, spvasm, dxbc, ir, glsl110 to glsl460, essl100, essl300, essl310 or essl320"
};

impl FromStr for Target {
    type Err = UnknownName;

    fn from_str(name: &str) -> Result<Target, UnknownName> {
        match name.to_ascii_lowercase().as_str() {
            "spirv" => Ok(Target::Spirv),
            "spvasm" => Ok(Target::SpirvAssembly),
            "ir" => Ok(Target::Ir),
            "dxbc" => Ok(Target::Dxbc),
            #[cfg(feature = "naga")]
            "wgsl" => Ok(Target::Wgsl),
            #[cfg(feature = "naga")]
            "msl" => Ok(Target::Msl),
            name => name.parse().map(Target::Glsl).map_err(|_| UnknownName { expected: TARGETS }),
        }
    }
}

impl std::fmt::Display for Target {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Target::Spirv => f.write_str("spirv"),
            Target::SpirvAssembly => f.write_str("spvasm"),
            Target::Ir => f.write_str("ir"),
            Target::Dxbc => f.write_str("dxbc"),
            Target::Glsl(version) => version.fmt(f),
            #[cfg(feature = "naga")]
            Target::Wgsl => f.write_str("wgsl"),
            #[cfg(feature = "naga")]
            Target::Msl => f.write_str("msl"),
        }
    }
}
