//! The `shaderc` binary, run as users run it.

mod build;
mod effects;
mod files;
mod fxc;
mod glslang;
mod incremental;
mod inspect;
mod manual;
mod messages;
mod outputs;
mod pipelines;
mod response;
mod sm1;
mod spellings;
mod techniques;
mod webgpu;

use shaderc_cli::reflect::{ModuleReflection, Reflection};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::Command;

const PAINT: &str =
    "Texture2D paint : register(t1); SamplerState smooth : register(s2); float2x3 turn;
float4 main(float2 uv : TEXCOORD) : SV_Target { return paint.Sample(smooth, mul(turn, uv.xyy)); }";

/// A temporary folder to run commands in.
struct Folder(tempfile::TempDir);

#[derive(Debug)]
struct Run {
    status: i32,
    out: String,
    err: String,
}

impl Folder {
    /// One that holds `paint.hlsl`.
    fn new() -> Folder {
        let folder = Folder(tempfile::tempdir().unwrap());
        folder.write("paint.hlsl", PAINT);
        folder
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), contents).unwrap();
    }

    /// Makes or retargets a symbolic link.
    #[cfg(unix)]
    fn link(&self, name: &str, target: impl AsRef<Path>) {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        _ = std::fs::remove_file(self.path(name));
        std::os::unix::fs::symlink(target, self.path(name)).unwrap();
    }

    /// Runs a line of the shell, in which `shaderc` is the command.
    #[cfg(unix)]
    fn shell(&self, line: &str) -> Run {
        let line = line.replace("shaderc", concat!("'", env!("CARGO_BIN_EXE_shaderc"), "'"));
        Run::of(self.command("sh", "-c").arg(line))
    }

    fn bytes(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.path(name)).unwrap_or_else(|error| panic!("{name}: {error}"))
    }

    fn text(&self, name: &str) -> String {
        String::from_utf8(self.bytes(name)).unwrap()
    }

    fn module(&self, name: &str) -> ModuleReflection {
        Reflection::of_spirv(&self.bytes(name)).unwrap().module
    }

    /// Sets and bindings, in their order.
    fn bindings(&self, name: &str) -> Vec<(String, u32, u32)> {
        self.module(name).resources.into_iter().map(|it| (it.name, it.set, it.binding)).collect()
    }

    /// Arguments are split at spaces; `~` stands for a space within one.
    fn command(&self, program: &str, arguments: &str) -> Command {
        let mut command = Command::new(program);
        command.args(arguments.split_whitespace().map(|it| it.replace('~', " ")));
        command.current_dir(self.0.path()).env_remove("CLICOLOR_FORCE");
        command
    }

    fn shaderc(&self, arguments: &str) -> Command {
        self.command(env!("CARGO_BIN_EXE_shaderc"), arguments)
    }

    fn run(&self, arguments: &str) -> Run {
        Run::of(&mut self.shaderc(arguments))
    }

    /// Gives standard output.
    #[track_caller]
    fn ok(&self, arguments: &str) -> String {
        self.run(arguments).succeeded()
    }

    /// Gives standard error.
    #[track_caller]
    fn fails(&self, status: i32, arguments: &str) -> String {
        let run = self.run(arguments);
        assert_eq!(run.status, status, "{run:?}");
        run.err
    }
}

impl Run {
    fn of(command: &mut Command) -> Run {
        let output = command.output().unwrap_or_else(|error| panic!("{command:?}: {error}"));
        let [out, err] =
            [output.stdout, output.stderr].map(|it| String::from_utf8_lossy(&it).into_owned());
        Run { status: output.status.code().unwrap(), out, err }
    }

    #[track_caller]
    fn succeeded(self) -> String {
        assert_eq!(self.status, 0, "{self:?}");
        self.out
    }
}

/// Every file under `root`, by its path from there.
fn tree(root: &Path) -> BTreeMap<String, Vec<u8>> {
    let mut files = BTreeMap::new();
    for entry in root.read_dir().into_iter().flatten().flatten() {
        let name = entry.file_name().to_string_lossy().into_owned();
        files.extend(
            tree(&entry.path()).into_iter().map(|(inner, it)| (format!("{name}/{inner}"), it)),
        );
        files.extend(std::fs::read(entry.path()).ok().map(|bytes| (name, bytes)));
    }
    files
}

#[track_caller]
fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part), "no {part:?} in:\n{text}");
}

fn json(text: &str) -> serde_json::Value {
    serde_json::from_str(text).unwrap()
}

fn named(bindings: &[(&str, u32, u32)]) -> Vec<(String, u32, u32)> {
    bindings.iter().map(|&(name, set, binding)| (name.to_owned(), set, binding)).collect()
}
