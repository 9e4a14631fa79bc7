//! The plan for a folder of bytecode.

use super::{Plan, state};
use crate::flags::Build;
use crate::job::Job;
use crate::messages::{Failure, Reporter};
use shaderc_cli::{Diagnostic, Severity};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use walkdir::WalkDir;

/// A file with one of these is meant to be bytecode, so it is an error if it is not.
const BYTECODE_EXTENSIONS: [&str; 2] = ["dxbc", "cso"];

/// These say nothing of the stage, unlike `.vs`, so the output's extension replaces them.
const PLAIN_EXTENSIONS: [&str; 6] = ["dxbc", "cso", "o", "bin", "fxo", "fxc"];

pub(super) fn plan(arguments: &Build, reporter: &Reporter) -> Result<Plan, Failure> {
    let root = &arguments.input;
    let output =
        arguments.output.clone().ok_or_else(|| Failure::Call("a folder needs -o DIR".into()))?;
    let skip = |link: &Path, reason: &str| {
        let warning =
            Diagnostic::new(Severity::Warning, format!("this link is passed over: {reason}"));
        arguments.checks.judge(link, vec![warning]).map(|warnings| reporter.report(link, &warnings))
    };
    let files = find(root, skip)?;
    if files.is_empty() {
        return Err(Failure::new(root, "there is no bytecode in it; HLSL needs a manifest"));
    }
    let mut plan = Plan { output, tasks: Vec::new() };
    for file in files {
        let mut stem = file.strip_prefix(root).unwrap_or(&file).to_owned();
        if has_extension(&file, &PLAIN_EXTENSIONS) {
            stem.set_extension("");
        }
        let mut job = Job { checks: arguments.checks, ..Job::new(file) };
        job.apply(&arguments.settings);
        (job.options.profile, job.effect) = (None, None);
        plan.add(&stem.to_string_lossy(), job, arguments.reflection);
    }
    Ok(plan)
}

fn has_extension(path: &Path, known: &[&str]) -> bool {
    path.extension().is_some_and(|found| known.iter().any(|it| found.eq_ignore_ascii_case(it)))
}

/// The files to compile, in order. Links are followed, and `skip` is told of those that cannot be.
fn find(
    root: &Path,
    skip: impl Fn(&Path, &str) -> Result<(), Failure>,
) -> Result<Vec<PathBuf>, Failure> {
    const LOOPS: &str = "it leads to a folder that holds it";
    let resolved_root = root.canonicalize().unwrap_or_default();
    let holds_root =
        |link: &Path| link.canonicalize().is_ok_and(|it| resolved_root.starts_with(it));
    let walk = WalkDir::new(root).min_depth(1).follow_links(true).sort_by_file_name();
    let (mut walk, mut files) =
        (walk.into_iter().filter_entry(|it| it.file_name() != state::FOLDER), Vec::new());
    while let Some(step) = walk.next() {
        match step {
            Ok(entry) if entry.path_is_symlink() && holds_root(entry.path()) => {
                walk.skip_current_dir();
                skip(entry.path(), LOOPS)?;
            }
            Ok(entry) if entry.file_type().is_file() => {
                let path = entry.into_path();
                let is_wanted =
                    has_extension(&path, &BYTECODE_EXTENSIONS) || may_be_bytecode(&path);
                files.extend(is_wanted.then_some(path));
            }
            Ok(_) => {}
            Err(error) => match (error.path().unwrap_or(root), error.io_error()) {
                (link, None) => skip(link, LOOPS)?,
                // Its job will fail, and say why.
                (path, _) if has_extension(path, &BYTECODE_EXTENSIONS) => files.push(path.into()),
                (link, _) if link.is_symlink() && !link.exists() => skip(link, "it leads nowhere")?,
                (path, Some(cause)) => {
                    return Err(Failure::new(path, format_args!("cannot read it: {cause}")));
                }
            },
        }
    }
    Ok(files)
}

/// A file that cannot be read may be, and its job will say why it failed.
fn may_be_bytecode(path: &Path) -> bool {
    let mut magic = [0; 4];
    match std::fs::File::open(path).and_then(|mut file| file.read_exact(&mut magic)) {
        Ok(()) => dxbc_parse::Container::is_bytecode(&magic),
        Err(error) => error.kind() != io::ErrorKind::UnexpectedEof,
    }
}
