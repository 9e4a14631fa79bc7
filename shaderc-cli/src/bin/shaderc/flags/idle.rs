//! Warns of flags that apply to none of a command's jobs, and of one that is missing.

use crate::job::{Job, Task};
use crate::messages::Failure;
use shaderc_cli::{Diagnostic, Severity};
use std::collections::BTreeMap;
use std::path::Path;

/// Extensions that promise another format, and the target that gives it.
const EXTENSIONS: [(&str, &str); 5] = [
    ("glsl essl vert frag geom comp tesc tese", "glsl450 or the like"),
    ("spvasm", "spvasm"),
    ("dxbc", "dxbc"),
    ("wgsl", "wgsl"),
    ("metal msl", "msl"),
];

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
            first.take_if(|_| scope.covers(job.subject()));
        }
    }
    let mut warnings = Vec::new();
    for ((flag, scope), job) in idle {
        let Some(job) = job else { continue };
        warnings.extend(job.checks.judge(file, vec![scope.warning(flag)])?);
    }
    Ok(warnings)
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
