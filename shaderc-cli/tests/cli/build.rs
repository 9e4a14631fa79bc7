//! `shaderc build`.

use crate::{Folder, assert_has, json};
use std::collections::BTreeMap;
use std::path::Path;

const MANIFEST: &str = r#"version = 1
output = "out"

[defaults]
profile = "ps_5_0"
include = ["inc"]

[[shader]]
file = "src/lit.hlsl"
targets = ["spirv", "essl300"]
permutations = { FOG = [false, true], GAIN = [0.5, "1 / 4"] }

[[shader]]
file = "paint.hlsl"
flags = ["/Zpr"]
reflection = true
"#;

const LIT: &str = "#include \"tint.h\"
float4 main(float fog : FOG_IN) : SV_Target {
#ifdef FOG
    return TINT * (GAIN) * fog;
#else
    return TINT * (GAIN);
#endif
}";

fn project() -> Folder {
    let folder = Folder::new();
    folder.write("shaders.toml", MANIFEST);
    folder.write("src/lit.hlsl", LIT);
    folder.write("inc/tint.h", "#define TINT 3.0");
    folder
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

#[test]
fn a_manifest_gives_what_compile_gives() {
    let folder = project();
    assert_eq!(folder.fails(0, "build shaders.toml"), "9 compiled, 0 up to date, 0 failed\n");
    for (name, arguments) in [
        ("src/lit.FOG-1.GAIN-0.5.spv", "src/lit.hlsl -DFOG -DGAIN=0.5"),
        ("src/lit.GAIN-1%20%2F%204.essl300.glsl", "src/lit.hlsl -DGAIN=1/4 --target essl300"),
        ("paint.spv", "paint.hlsl -Zpr --reflection alone.json"),
    ] {
        folder.ok(&format!("compile -T ps_5_0 -I inc -o alone {arguments}"));
        assert!(folder.bytes(&format!("out/{name}")) == folder.bytes("alone"), "{name}");
    }
    assert_eq!(folder.text("out/paint.spv.json"), folder.text("alone.json"));
}

#[test]
fn a_manifest_may_be_saved_on_windows() {
    let folder = project();
    folder.write("shaders.toml", format!("\u{feff}{}\0", MANIFEST.replace('\n', "\r\n")));
    assert_eq!(folder.fails(0, "build shaders.toml"), "9 compiled, 0 up to date, 0 failed\n");
    folder.write("shaders.toml", "v\0e\0r\0");
    assert_has(&folder.fails(1, "build shaders.toml"), "save the file as UTF-8");
}

#[test]
fn output_is_the_same_in_any_folder_and_on_any_threads() {
    let (first, second) = (project(), project());
    first.ok("build shaders.toml -j 1");
    first.ok(&format!("build {} -j 5", second.path("shaders.toml").display()));
    assert!(tree(&first.path("out")) == tree(&second.path("out")));
}

#[test]
fn only_what_changed_is_compiled_again() {
    let folder = project();
    let compiled = |flags: &str| {
        json(&folder.fails(0, &format!("build shaders.toml --message-format json {flags}")))["compiled"].as_u64().unwrap()
    };
    assert_eq!([compiled(""), compiled("")], [9, 0]);
    folder.write("inc/tint.h", "#define TINT 4.0");
    assert_eq!(compiled(""), 8);
    folder.write("src/tint.h", "#define TINT 5.0 // hides the other");
    assert_eq!(compiled(""), 8);
    folder.write("paint.hlsl", crate::PAINT.replace("t1", "t2"));
    assert_eq!(compiled(""), 1);
    folder.write("out/paint.spv.json", "damaged");
    std::fs::remove_file(folder.path("out/src/lit.GAIN-0.5.spv")).unwrap();
    assert_eq!(compiled(""), 2);
    assert_eq!([compiled("--strip"), compiled("--strip"), compiled("--strip --force")], [9, 0, 9]);

    let other = folder.path("other-shaderc");
    crate::Run::of(folder.command("cp", "").arg(env!("CARGO_BIN_EXE_shaderc")).arg(&other))
        .succeeded();
    let run =
        crate::Run::of(&mut folder.command(&other.to_string_lossy(), "build shaders.toml --strip"));
    assert_has(&run.err, "9 compiled");
}

#[test]
fn a_folder_of_bytecode_is_built_past_its_failures() {
    let folder = Folder::new();
    let bytecode = dxbc_parse::text::assemble("cs_5_0\ndcl_thread_group 1, 1, 1\nret").unwrap();
    folder.write("in/a.dxbc", &bytecode[..40]);
    folder.write("in/b.cso", &bytecode);
    folder.write("in/deep/c.cs", &bytecode);
    folder.write("in/notes.txt", "not a shader");
    let report = folder.fails(1, "build in -o out");
    assert_has(&report, "a.dxbc: error:");
    assert!(report.ends_with("failed: a.spv\n2 compiled, 0 up to date, 1 failed\n"), "{report}");
    assert_eq!(
        Vec::from_iter(tree(&folder.path("out")).into_keys()),
        [".shaderc/state", "b.spv", "deep/c.cs.spv"]
    );
    assert_has(&folder.fails(1, "build in -o out"), "0 compiled, 2 up to date, 1 failed");
    folder.write("in/B.dxbc", &bytecode);
    assert_has(&folder.fails(1, "build in -o out"), "would both be written");
}

#[test]
fn a_wrong_manifest_is_explained() {
    let folder = project();
    let huge = format!("permutations = {{ A = {0:?}, B = {0:?}, C = {0:?} }}", [1; 100]);
    for (from, to, message) in [
        ("version = 1", "", "starts with `version = 1`"),
        ("version = 1", "version = 2\nnew = 1", "version 1, not 2"),
        ("targets", "target", "line 10: unknown field `target`"),
        ("ps_5_0", "ps5", "did you mean ps_5_0?"),
        ("/Zpr", "--nope", "shader 2: in `flags`: unexpected argument '--nope'"),
        ("reflection = true", "name = '../up'", "leaves the output folder"),
        ("[false, true]", "[]", "nothing to build"),
        ("reflection = true", &huge, "past the limit"),
    ] {
        folder.write("shaders.toml", MANIFEST.replace(from, to));
        assert_has(&folder.fails(1, "build shaders.toml"), message);
    }
    assert!(!folder.path("out").exists());
}

#[test]
fn a_killed_build_leaves_whole_files_and_is_resumed() {
    let folder = project();
    folder.write(
        "shaders.toml",
        MANIFEST.replace("[0.5, \"1 / 4\"]", &format!("{:?}", Vec::from_iter(0..100))),
    );
    let mut build = folder.shaderc("build shaders.toml -j 2").spawn().unwrap();
    while tree(&folder.path("out/src")).len() < 10 && build.try_wait().unwrap().is_none() {
        std::thread::yield_now();
    }
    build.kill().unwrap();
    build.wait().unwrap();
    let partial = tree(&folder.path("out/src"));
    let summary = json(&folder.fails(0, "build shaders.toml --message-format json"));
    assert!(summary["up_to_date"].as_u64().unwrap() >= 8, "{summary}");
    let whole = tree(&folder.path("out/src"));
    assert!(
        whole.len() == 400 && partial.iter().all(|(name, bytes)| whole.get(name) == Some(bytes))
    );
}
