//! `shaderc build` of the engines' shaders on one thread, beside the released version of itself.

use crate::engines::{self, Figure, Job};
use crate::timing::interleave_for;
use shaderc_cli::Target;
use std::cell::Cell;
use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

const RELEASE: &str = "b5a7640";
const ROUNDS: usize = 11;

/// `$SHADERC_RELEASED`, or else the command as it is built from this repository's history.
fn released() -> PathBuf {
    engines::variable("SHADERC_RELEASED").unwrap_or_else(|_| {
        let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join(RELEASE);
        let shaderc = folder.join("target/release/shaderc");
        if !shaderc.exists() {
            std::fs::create_dir_all(&folder).expect("the target folder is writable");
            let script = r#"git -C "$1/.." archive "$2" | tar x && "$3" build -q --release -p shaderc-cli --target-dir target"#;
            let mut build = Command::new("sh");
            build.args(["-c", script, "sh", env!("CARGO_MANIFEST_DIR"), RELEASE, env!("CARGO")]);
            let built = build.current_dir(&folder).status();
            assert!(built.is_ok_and(|it| it.success()), "cannot build {RELEASE}");
        }
        shaderc
    })
}

/// Its table in a manifest, where it is called by its number.
fn table(number: usize, Job { row, options, .. }: &Job) -> String {
    let (file, folders) = (row.path("file"), Vec::from_iter(row.paths("includes")));
    let [profile, entry] = ["profile", "entry"].map(|column| row.get(column));
    let flags = if options.backwards_compatible { "'-Gec'" } else { "" };
    let mut table = format!(
        "[[shader]]\nname = '{number}'\nfile = {file:?}\nprofile = '{profile}'\nentry = '{entry}'\n\
         include = {folders:?}\nflags = [{flags}]\n"
    );
    for (name, value) in &options.defines {
        writeln!(table, "defines.{name} = {value:?}").unwrap();
    }
    table
}

pub(crate) fn build() -> Figure {
    let mut jobs = Vec::from_iter(engines::jobs(4..=5, Target::Spirv)?.into_iter().enumerate());
    let [ours, peer] = [crate::process::shaderc(), released()];
    let (folder, builds) =
        (tempfile::tempdir().expect("there is a temporary folder"), Cell::new(0));
    let write_manifest = |jobs: &[(usize, Job)]| {
        let tables: String = jobs.iter().map(|(number, job)| table(*number, job)).collect();
        std::fs::write(folder.path().join("shaders.toml"), format!("version = 1\n{tables}"))
            .expect("the folder is writable");
    };
    // Each build has a new output folder, which is its number.
    let succeeds = |shaderc: &Path| {
        let output = builds.replace(builds.get() + 1).to_string();
        let mut command = Command::new(shaderc);
        command.args(["build", "shaders.toml", "-j", "1", "-o", &output]).stderr(Stdio::null());
        command.current_dir(&folder).status().expect("shaderc runs").success()
    };
    write_manifest(&jobs);
    succeeds(&peer);
    jobs.retain(|(number, _)| folder.path().join(format!("0/{number}.spv")).exists());
    write_manifest(&jobs);
    let (ours, peer) = (|_: &_| assert!(succeeds(&ours)), |_: &_| assert!(succeeds(&peer)));
    Ok(interleave_for(ROUNDS, 1, &[()], ours, peer).of_whole(jobs.len()))
}
