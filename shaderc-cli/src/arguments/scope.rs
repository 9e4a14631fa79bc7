//! Warns of flags that apply to nothing that is being compiled.

use crate::job::{Job, Task};
use crate::messages::Failure;
use shaderc_cli::{Diagnostic, Severity, Target};
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

/// Extensions that promise another format, and the target that gives it.
const EXTENSIONS: [(&str, &str); 3] = [
    ("glsl essl vert frag geom comp tesc tese", "glsl450 or the like"),
    ("spvasm", "spvasm"),
    ("dxbc", "dxbc"),
];

/// The compilations that a flag can change.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Scope {
    Hlsl,
    Effect,
    Bytecode,
    Spirv,
    /// SPIR-V, and the reflection of any target, which describes the SPIR-V.
    Bindings,
    /// SPIR-V, and the `#line` directives that `-g` gives GLSL.
    DebugInformation,
    /// Every target but DXBC.
    Translation,
    Glsl,
    GlslVertexShader,
    /// The targets that can say `precise`.
    Precise,
}

/// A flag that was given, by our name for it.
pub(crate) type Stated = (&'static str, Scope);

/// The flags that are given, out of rows that say whether each is.
pub(super) fn given(rows: &[(bool, &'static str, Scope)]) -> Vec<Stated> {
    rows.iter().filter(|row| row.0).map(|&(_, flag, scope)| (flag, scope)).collect()
}

impl Scope {
    fn covers(self, job: &Job) -> bool {
        let (options, is_spirv) = (&job.options, job.gives_spirv());
        match (self, options.target) {
            (Scope::Hlsl, _) => options.profile.is_some() || job.effect_profile().is_some(),
            (Scope::Effect, _) => job.effect_profile().is_some(),
            (Scope::Bytecode, _) => options.profile.is_none(),
            (Scope::Spirv, _) => is_spirv,
            (Scope::Bindings, _) => is_spirv || options.reflect || job.outputs.reflection.is_some(),
            (Scope::Translation, target) => target != Target::Dxbc,
            (Scope::DebugInformation, Target::Dxbc) => true,
            (Scope::DebugInformation, _) => is_spirv || options.debug_source,
            (Scope::Glsl, Target::Glsl(_)) => true,
            (Scope::GlslVertexShader, Target::Glsl(_)) => {
                !job.stages.is_empty()
                    || options
                        .profile
                        .is_none_or(|profile| profile.stage() == dxbc_ir::Stage::Vertex)
            }
            (Scope::Glsl | Scope::GlslVertexShader, _) => false,
            (Scope::Precise, Target::Glsl(it)) => it.number() >= if it.is_es() { 320 } else { 400 },
            (Scope::Precise, _) => true,
        }
    }

    fn name(self) -> &'static str {
        match self {
            Scope::Hlsl => "HLSL input",
            Scope::Effect => "effects",
            Scope::Bytecode => "Direct3D 9 bytecode",
            Scope::Spirv | Scope::Bindings | Scope::DebugInformation => "SPIR-V targets",
            Scope::Translation => "SPIR-V and GLSL targets",
            Scope::Glsl => "GLSL targets",
            Scope::GlslVertexShader => "vertex shaders with a GLSL target",
            Scope::Precise => "SPIR-V, glsl400 and later, and essl320",
        }
    }
}

/// A warning for each flag that applies to none of `jobs`. Where the checks make it an error, that
/// is about `file`.
pub(crate) fn check<'a>(
    jobs: impl IntoIterator<Item = &'a Job>,
    file: &Path,
) -> Result<Vec<Diagnostic>, Failure> {
    // Each flag has the first job that it was given to, until it applies to one.
    let mut idle = BTreeMap::new();
    for job in jobs.into_iter().filter(|job| job.task == Task::Compile) {
        for &(flag, scope) in &job.stated {
            let first = idle.entry((flag, scope)).or_insert(Some(job));
            first.take_if(|_| scope.covers(job));
        }
    }
    let mut warnings = Vec::new();
    for ((flag, scope), job) in idle {
        let Some(job) = job else { continue };
        let message = format!("{flag} has no use here: it is for {}", scope.name());
        warnings.extend(job.checks.judge(file, vec![Diagnostic::new(Severity::Warning, message)])?);
    }
    Ok(warnings)
}

/// A warning for each flag of a job that is not run, because its input is SPIR-V already.
pub(crate) fn unused(job: &Job) -> Vec<Diagnostic> {
    let flags: BTreeSet<&str> = job.stated.iter().map(|&(flag, _)| flag).collect();
    let message = |flag| format!("{flag} has no use here: SPIR-V is taken as it is");
    flags.into_iter().map(|flag| Diagnostic::new(Severity::Warning, message(flag))).collect()
}

/// A warning if the name of a file promises another format, for a job that has no `--target`.
pub(crate) fn misleading_name(output: &Path) -> Option<Diagnostic> {
    let extension = output.extension()?;
    let is_listed = |list: &str| list.split(' ').any(|known| extension.eq_ignore_ascii_case(known));
    let (_, target) = EXTENSIONS.iter().find(|(list, _)| is_listed(list))?;
    let message = format!(
        "{} gets binary SPIR-V; for what its name promises, say --target {target}",
        output.display()
    );
    Some(Diagnostic::new(Severity::Warning, message))
}
