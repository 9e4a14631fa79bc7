//! Warns of flags that apply to nothing that is being compiled.

use crate::{Diagnostic, Options, Severity, Target};
use dxbc_ir::legalise::webgpu::Consumer;
use std::collections::BTreeSet;

/// The compilations that a flag can change.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Scope {
    Hlsl,
    Effect,
    Bytecode,
    Spirv,
    /// SPIR-V, and the reflection of any target, which describes the SPIR-V.
    Vulkan,
    /// The same, and WGSL.
    Bindings,
    /// SPIR-V, WGSL and Metal.
    SpirvOrNaga,
    Metal,
    /// SPIR-V, and the `#line` directives that `-g` gives GLSL.
    DebugInformation,
    /// The targets that can say where their code comes from.
    Lines,
    /// Every target but DXBC.
    Translation,
    Glsl,
    GlslVertexShader,
    /// The targets that can say `precise`.
    Precise,
}

/// What is being compiled.
#[derive(Clone, Copy)]
pub struct Subject<'a> {
    pub options: &'a Options,
    pub is_effect: bool,
    pub is_pipeline: bool,
    pub is_reflected: bool,
}

impl Subject<'_> {
    pub(super) fn shader(options: &Options) -> Subject<'_> {
        Subject { options, is_effect: false, is_pipeline: false, is_reflected: options.reflect }
    }
}

/// A flag that was given, by our name for it.
pub type Stated = (&'static str, Scope);

/// The flags that are given, out of rows that say whether each is.
pub fn given(rows: &[(bool, &'static str, Scope)]) -> Vec<Stated> {
    rows.iter().filter(|row| row.0).map(|&(_, flag, scope)| (flag, scope)).collect()
}

impl Scope {
    pub fn covers(self, subject: Subject<'_>) -> bool {
        let options = subject.options;
        let is_spirv = matches!(options.target, Target::Spirv | Target::SpirvAssembly);
        match (self, options.target) {
            (Scope::Hlsl, _) => options.profile.is_some() || subject.is_effect,
            (Scope::Effect, _) => subject.is_effect,
            (Scope::Bytecode, _) => options.profile.is_none(),
            (Scope::Spirv, _) => is_spirv,
            (Scope::Vulkan, _) => is_spirv || subject.is_reflected,
            (Scope::Bindings, _) => {
                Scope::Vulkan.covers(subject) || options.consumer() == Some(Consumer::Wgsl)
            }
            (Scope::SpirvOrNaga, target) => is_spirv || target.is_nagas(),
            (Scope::Metal, _) => options.consumer() == Some(Consumer::Metal),
            (Scope::Translation, target) => target != Target::Dxbc,
            (Scope::Lines, target) => !target.is_nagas(),
            (Scope::DebugInformation, Target::Dxbc) => true,
            (Scope::DebugInformation, target) => {
                is_spirv || options.debug_source && !target.is_nagas()
            }
            (Scope::Glsl, Target::Glsl(_)) => true,
            (Scope::GlslVertexShader, Target::Glsl(_)) => {
                subject.is_pipeline
                    || options
                        .profile
                        .is_none_or(|profile| profile.stage() == dxbc_ir::Stage::Vertex)
            }
            (Scope::Glsl | Scope::GlslVertexShader, _) => false,
            (Scope::Precise, Target::Glsl(it)) => it.number() >= if it.is_es() { 320 } else { 400 },
            (Scope::Precise, _) => true,
        }
    }

    /// What to say of a flag of this scope that covers nothing.
    pub fn warning(self, flag: &str) -> Diagnostic {
        let message = format!("{flag} has no use here: it is for {}", self.name());
        Diagnostic::new(Severity::Warning, message)
    }

    fn name(self) -> &'static str {
        match self {
            Scope::Hlsl => "HLSL input",
            Scope::Effect => "effects",
            Scope::Bytecode => "Direct3D 9 bytecode",
            Scope::Spirv | Scope::Vulkan | Scope::DebugInformation => "SPIR-V targets",
            Scope::Bindings => "SPIR-V and WGSL",
            Scope::SpirvOrNaga => "SPIR-V, WGSL and Metal",
            Scope::Metal => "Metal",
            Scope::Lines => "the targets other than WGSL and Metal",
            Scope::Translation => "the targets other than DXBC",
            Scope::Glsl => "GLSL targets",
            Scope::GlslVertexShader => "vertex shaders with a GLSL target",
            Scope::Precise => "every target but GLSL before glsl400 and essl320",
        }
    }
}

/// A warning for each flag, where nothing is compiled because the input is SPIR-V already.
pub fn unused<'a>(stated: impl IntoIterator<Item = &'a Stated>) -> Vec<Diagnostic> {
    let flags: BTreeSet<&str> = stated.into_iter().map(|&(flag, _)| flag).collect();
    let message = |flag| format!("{flag} has no use here: SPIR-V is taken as it is");
    flags.into_iter().map(|flag| Diagnostic::new(Severity::Warning, message(flag))).collect()
}
