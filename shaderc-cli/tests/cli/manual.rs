//! The commands that the manual shows on the repository's examples.

use super::Folder;
use std::path::{Path, PathBuf};

const TRIANGLE: &str = "tests/examples/triangle.hlsl";

fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..")
}

fn read(file: &str) -> String {
    std::fs::read_to_string(root().join(file)).unwrap()
}

/// Runs a page's commands in order, and gives the folder that they wrote to.
fn run_page(page: &str, commands: usize) -> Folder {
    let folder = Folder::new();
    folder.write(TRIANGLE, read(TRIANGLE));
    for example in std::fs::read_dir(root().join("examples")).unwrap().map(Result::unwrap) {
        if example.path().is_file() {
            let name = format!("examples/{}", example.file_name().display());
            folder.write(&name, std::fs::read(example.path()).unwrap());
        }
    }
    let text = read(page);
    let arguments = |line: &str| {
        let command = line.split('#').next()?;
        let through_cargo = || command.strip_prefix("cargo run --release -p shaderc-cli -- ");
        command.strip_prefix("shaderc ").or_else(through_cargo).map(str::to_owned)
    };
    let shown: Vec<String> = text.lines().filter_map(arguments).collect();
    assert_eq!(shown.len(), commands, "{shown:?}");
    for arguments in shown {
        let run = folder.run(&arguments);
        let is_quiet = run.err.lines().all(|line| line.ends_with(" 0 failed"));
        assert!(run.status == 0 && is_quiet, "{arguments}: {run:?}");
    }
    folder
}

#[test]
fn the_readme_commands_work() {
    let folder = run_page("README.md", 9);
    assert_eq!(folder.bindings("lit.spv").len(), 3);
    assert_eq!(folder.bindings("squares.spv"), [("u0".to_owned(), 0, 384)]);
    assert!(folder.text("squares.dot").starts_with("digraph"));
}

#[test]
fn the_walk_to_pixels_shows_the_real_source_and_tables() {
    let folder = run_page("docs/first-triangle.md", 5);
    for name in ["vert.spv", "frag.spv", "vert.wgsl", "frag"] {
        assert!(folder.path(&format!("out/triangle.{name}")).exists(), "{name}");
    }
    let page = read("docs/first-triangle.md");
    assert!(page.contains(&read(TRIANGLE)));

    let commands = page.lines().filter_map(|line| line.strip_prefix("shaderc reflect "));
    let printed: String = commands.map(|rest| folder.run(&format!("reflect {rest}")).out).collect();
    let tables = Vec::from_iter(page.split("```").filter_map(|block| block.strip_prefix("text\n")));
    assert_eq!(tables.len(), 3);
    for table in tables {
        assert!(printed.contains(table), "{table} is not in {printed}");
    }
}

#[test]
fn the_commands_for_users_of_fxc_work() {
    let folder = run_page("docs/from-fxc.md", 5);
    assert!(folder.bytes("lit.cso").starts_with(b"DXBC"));
    assert!(folder.text("lit.wgsl").contains("@fragment"));
    assert_eq!(folder.bindings("lit.spv"), folder.bindings("from-bytecode.spv"));
}

#[test]
fn the_commands_for_users_of_glslang_work() {
    let folder = run_page("docs/from-glslang.md", 2);
    let bindings = folder.bindings("lit.spv").into_iter().map(|(.., binding)| binding);
    assert_eq!(Vec::from_iter(bindings), [0, 16, 32]);
}

#[test]
fn the_command_for_users_of_hlsl2glslfork_works() {
    let folder = run_page("docs/from-hlsl2glslfork.md", 1);
    assert!(folder.text("out/glow.vert").contains("uniform mat4 Transform;"));
    assert!(folder.text("out/glow.frag").starts_with("#version 100\n"));
}

#[test]
fn the_commands_for_users_of_direct3d_9_work() {
    let folder = run_page("docs/from-direct3d9.md", 5);
    for name in ["out/glow.vert.spv", "effect/glow.effect.json", "water.spv"] {
        assert!(folder.path(name).exists(), "{name}");
    }
}

#[test]
fn the_direct3d_9_bytecode_commands_work() {
    let folder = run_page("docs/direct3d9-bytecode.md", 4);
    let names = folder.bindings("water.spv").into_iter().map(|(name, ..)| name);
    assert_eq!(Vec::from_iter(names), ["s0", "s1", "s3", "$Globals", "$Bump"]);
}

#[test]
fn the_glsl_commands_work() {
    let folder = run_page("docs/glsl.md", 2);
    assert!(
        folder
            .text("out/lit.vert")
            .contains("gl_Position.z = 2.0 * gl_Position.z - gl_Position.w;")
    );
    assert!(folder.text("lit.frag").starts_with("#version 300 es\n"));
}

#[test]
fn the_effect_commands_work() {
    let folder = run_page("docs/effects.md", 3);
    for name in ["Place.spv", "Shade.2.spv", "Place.essl100.vert", "essl100.effect.json"] {
        assert!(folder.path(&format!("out/glow.{name}")).exists(), "{name}");
    }
}

#[test]
fn the_dxbc_commands_work() {
    let folder = run_page("docs/dxbc.md", 3);
    assert!(folder.bytes("lit.cso").starts_with(b"DXBC"));
    assert!(folder.text("lit.h").contains("const BYTE g_place[]"));
}

#[test]
fn the_webgpu_commands_work() {
    let folder = run_page("docs/webgpu.md", 4);
    assert!(folder.text("web/lit.vert.wgsl").contains("@vertex"));
    assert!(folder.text("lit.metal").contains("fragment "));
}
