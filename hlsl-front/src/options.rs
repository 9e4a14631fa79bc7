//! The settings of one translation.

use dxbc_ir::Majorness;
use dxbc_ir::hlsl::Profile;
use dxbc_ir::hlsl::effect::EffectProfile;

/// What fxc takes on its command line.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Options<'a> {
    /// `/T`: the stage and shader model.
    pub profile: Profile,
    /// `/E`: the entry point, which may be `space::name`.
    pub entry: &'a str,
    /// Set while an effect is compiled.
    pub(crate) effect: Option<EffectProfile>,
    /// `/D`: macros, each a name and its replacement.
    pub defines: &'a [(String, String)],
    /// `/Zpr` or `/Zpc`: how matrices are stored where the source does not say.
    pub pack_matrix: Option<Majorness>,
    /// `/Gec`: from Shader Model 4 on, Direct3D 9's semantics keep their meaning, and a shader may
    /// assign to its own copy of a uniform.
    pub backwards_compatible: bool,
    /// `/Od`: a resource that is dead only through algebra, as in `x * 0`, stays in use.
    pub skip_optimisation: bool,
    /// `/Gis`: all arithmetic is `precise`.
    pub all_precise: bool,
    /// Marks `half` as needing only medium precision, as GLSL ES users expect. In Direct3D it is `float`.
    pub half_is_medium: bool,
    /// Keeps a huge index into a structured buffer out of range, where its byte offset would
    /// wrap at 32 bits. On by default.
    pub guard_structure_indices: bool,
    /// Which of Direct3D 9's results its profiles get. All by default.
    pub fixes: dxbc_ir::Fixes,
    /// Lays out buffers and signatures as glslang does, where that differs from fxc.
    pub glslang_layout: bool,
    /// Keeps what only Direct3D's own bytecode can say: the status of a read from a buffer, a
    /// comparing gather of any channel but red, and the device's own sample positions. The other
    /// writers refuse those.
    pub for_dxbc: bool,
}

impl Options<'_> {
    /// The entry point `main`, and the defaults.
    pub fn new(profile: Profile) -> Self {
        Self {
            profile,
            entry: "main",
            effect: None,
            defines: &[],
            pack_matrix: None,
            backwards_compatible: false,
            skip_optimisation: false,
            all_precise: false,
            half_is_medium: false,
            guard_structure_indices: true,
            fixes: dxbc_ir::Fixes::all(),
            glslang_layout: false,
            for_dxbc: false,
        }
    }

    /// What parsing and checking are given, so that they cannot depend on the entry point, its stage
    /// or the settings that tell one target from another.
    pub(crate) fn for_checking(&self) -> Options<'static> {
        Options {
            profile: self.profile.language(),
            entry: "",
            defines: &[],
            guard_structure_indices: true,
            for_dxbc: false,
            ..*self
        }
    }
}
