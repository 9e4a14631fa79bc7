//! Several stages in one command or one entry of a manifest.

use crate::{Folder, assert_has, json, named, tree};

const SKY: &str = "#include \"tint.h\"
Texture2D height, albedo;
void Place(float4 v : POSITION, out float4 p : SV_Position, out float4 uv : UV) { p = uv = v + height.Load(0); }
float4 Shade(float2 uv : UV) : SV_Target { return albedo.Load(int3(uv, 0)) * TINT; }";

const PIXEL: &str = "ps_4_0 \n dcl_output o0.xyzw \n mov o0.xyzw, l(1.0, 0, 0, 1.0) \n ret";

fn project() -> Folder {
    let folder = Folder::new();
    folder.write("sky.hlsl", SKY);
    folder.write("tint.h", "#define TINT 2");
    folder.write("red.dxbc", dxbc_parse::text::assemble(PIXEL).unwrap());
    folder
}

fn names(folder: &Folder, path: &str) -> Vec<String> {
    tree(&folder.path(path)).into_keys().filter(|name| !name.starts_with('.')).collect()
}

#[test]
fn each_stage_is_a_file_in_the_folder() {
    let folder = project();
    let stages = "sky.hlsl --stage vs_5_0:Place --stage ps_5_0:Shade";
    folder.ok(&format!("compile {stages} -o out --reflection sky.json --depfile sky.d --validate"));
    assert_eq!(folder.bindings("out/sky.vert.spv"), named(&[("height", 0, 0)]));
    assert_eq!(folder.bindings("out/sky.frag.spv"), named(&[("albedo", 0, 1)]));
    assert_eq!(json(&folder.text("sky.json"))["bindings"][1]["name"], "albedo");
    assert_has(&folder.text("sky.d"), "tint.h");

    folder.ok(&format!("compile {stages} -o gl --target essl300 --flip-y"));
    assert_eq!(names(&folder, "gl"), ["sky.frag", "sky.vert"]);
    assert_has(&folder.text("gl/sky.vert"), "out vec2 v_UV0;");

    folder.ok("compile red.dxbc sky.hlsl --stage vs_4_0:Place -o mixed");
    assert_eq!(names(&folder, "mixed"), ["red.frag.spv", "sky.vert.spv"]);
}

#[test]
fn a_pipeline_that_fails_writes_nothing() {
    let folder = project();
    assert_has(&folder.fails(2, "compile sky.hlsl --stage vs_5_0:Place"), "needs -o DIR");
    assert_has(
        &folder.fails(2, "compile red.dxbc sky.hlsl -o out"),
        "HLSL in a pipeline needs a stage",
    );
    assert_has(&folder.fails(2, "compile red.dxbc sky.hlsl -T vs_5_0 -o out"), "not -T or -E");
    assert_has(&folder.fails(1, "compile red.dxbc red.dxbc -o out"), "each stage at most once");
    assert_has(
        &folder.fails(1, "compile sky.hlsl --stage vs_5_0:Place --stage ps_5_0:None -o out"),
        "None",
    );
    let error = folder.fails(1, "compile red.dxbc sky.hlsl --stage vs_5_0:None -o out");
    assert!(error.starts_with("sky.hlsl: error"), "{error}");
    assert!(!folder.path("out").exists());
}

#[test]
fn reflecting_stages_apart_finds_their_clash() {
    let message = project().fails(1, "reflect sky.hlsl --stage vs_5_0:Place --stage ps_5_0:Shade");
    assert_has(&message, "is `height` in the vertex stage, and a different `albedo`");
}

#[test]
fn a_manifest_rebuilds_a_pipeline_when_any_stage_changes() {
    let folder = project();
    let manifest = r#"version = 1
        output = "out"
        [[pipeline]]
        file = "sky.hlsl"
        targets = ["spirv", "glsl330"]
        reflection = true
        stages = [{ profile = "vs_5_0", entry = "Place" }, { file = "red.dxbc" }]"#;
    folder.write("shaders.toml", manifest);
    let build = || folder.ok("build shaders.toml");
    build();
    let expected = "sky.frag.spv sky.glsl330.frag sky.glsl330.pipeline.json sky.glsl330.vert sky.pipeline.json sky.vert.spv";
    assert_eq!(names(&folder, "out").join(" "), expected);
    folder
        .write("red.dxbc", dxbc_parse::text::assemble(&PIXEL.replacen("1.0", "0.25", 1)).unwrap());
    build();
    assert_has(&folder.text("out/sky.glsl330.frag"), "0.25");
}

#[test]
fn the_whole_optimiser_leaves_one_function() {
    let folder = project();
    let functions = |flag| {
        folder
            .ok(&format!("compile sky.hlsl -T ps_5_0 -E Shade --target spvasm {flag}"))
            .matches("OpFunctionEnd")
            .count()
    };
    assert_eq!((functions(""), functions("--optimize-ir")), (2, 1));
}
