//! WGSL and Metal from each command.

use crate::{Folder, assert_has, json, tree};

const SKY: &str = "Texture2D height, albedo;
void Place(uint id : SV_VertexID, out float4 p : SV_Position, out float2 uv : UV) { p = height.Load(id); uv = p.xy; }
float4 Shade(float4 p : SV_Position, float2 uv : UV) : SV_Target { return albedo.Load(int3(uv, 0)); }
technique11 Day { pass {
    SetVertexShader(CompileShader(vs_5_0, Place())); SetPixelShader(CompileShader(ps_5_0, Shade()));
} }";

fn with_sky() -> Folder {
    let folder = Folder::new();
    folder.write("sky.hlsl", SKY);
    folder
}

fn names(folder: &Folder, path: &str) -> Vec<String> {
    tree(&folder.path(path)).into_keys().filter(|name| !name.starts_with('.')).collect()
}

#[test]
fn source_and_its_bytecode_are_bound_alike() {
    let folder = Folder::new();
    folder.ok("compile paint.hlsl -T ps_5_0 --target dxbc -o paint.dxbc");
    for input in ["paint.hlsl -T ps_5_0", "paint.dxbc"] {
        let wgsl = folder.ok(&format!("compile {input} --target wgsl --shift t=10"));
        assert_has(&wgsl, "@group(0) @binding(11)\nvar paint: texture_2d<f32>;");
        let metal = folder.ok(&format!("compile {input} --target msl"));
        for slot in ["paint [[texture(1)]]", "[[sampler(2)]]", "[[buffer(0)]]"] {
            assert_has(&metal, slot);
        }
    }
}

#[test]
fn a_build_gives_what_compile_gives() {
    let folder = Folder::new();
    folder.write(
        "shaders.toml",
        "version = 1\noutput = 'out'\n[[shader]]\nfile = 'paint.hlsl'\nprofile = 'ps_5_0'
        targets = ['wgsl', 'msl']\nreflection = true",
    );
    folder.ok("build shaders.toml");
    assert_eq!(
        names(&folder, "out"),
        ["paint.metal", "paint.metal.json", "paint.wgsl", "paint.wgsl.json"]
    );
    for (target, file) in [("wgsl", "out/paint.wgsl"), ("msl", "out/paint.metal")] {
        let flags = format!("paint.hlsl -T ps_5_0 --target {target}");
        assert_eq!(folder.text(file), folder.ok(&format!("compile {flags}")));
        let reflection = folder.ok(&format!("reflect --json {flags}"));
        assert_eq!(folder.text(&format!("{file}.json")), reflection);
    }
}

#[test]
fn a_pipeline_has_one_layout() {
    let folder = with_sky();
    let stages = "sky.hlsl --stage vs_5_0:Place --stage ps_5_0:Shade";
    folder.ok(&format!("compile {stages} --target wgsl -o web --reflection sky.json"));
    assert_eq!(names(&folder, "web"), ["sky.frag.wgsl", "sky.vert.wgsl"]);
    let resources = &json(&folder.text("sky.json"))["webgpu_resources"];
    for (binding, (name, visibility)) in [("height", 1), ("albedo", 2)].into_iter().enumerate() {
        assert_eq!(resources[binding]["name"], name);
        assert_eq!(resources[binding]["binding"], binding);
        assert_eq!(resources[binding]["visibility"], visibility);
    }
    folder.ok(&format!("compile {stages} --target msl -o apple"));
    assert_eq!(names(&folder, "apple"), ["sky.frag.metal", "sky.vert.metal"]);
}

#[test]
fn an_effect_gives_each_shader_of_its_passes() {
    let folder = with_sky();
    for (target, extension, stage) in [("wgsl", "wgsl", "@vertex"), ("msl", "metal", "vertex ")] {
        folder.ok(&format!("compile sky.hlsl -T fx_5_0 --target {target} -o {target}"));
        assert_has(&folder.text(&format!("{target}/sky.Place.{extension}")), stage);
        assert_eq!(names(&folder, target).len(), 3);
    }
}

#[test]
fn the_flags_of_these_targets_reach_the_text() {
    let folder = with_sky();
    let place = |flags: &str| folder.run(&format!("compile sky.hlsl -T vs_5_0 -E Place {flags}"));
    assert_has(&place("--target msl").out, "// language: metal2.3");
    assert_has(&place("--target msl --metal-version 3.1").out, "// language: metal3.1");
    assert_has(&place("--target wgsl --metal-version 3.1").err, "--metal-version");
    assert_eq!(place("--target msl --metal-version 1.2").status, 2);
    assert_has(&place("--target wgsl").out, "@id(1001) override d3d_base_vertex");
    assert_has(&place("--target wgsl -g").err, "-g has no use here");
    assert_eq!(place("--target wgsl --precise").err, "");
    let from_buffer = place("--target wgsl --draw-buffer b13").succeeded();
    assert_has(&from_buffer, "@binding(269)");
    assert!(!from_buffer.contains("override"));
}

#[test]
fn what_webgpu_lacks_is_an_error_at_its_line_and_nothing_is_written() {
    let folder = Folder::new();
    folder.write("far.hlsl", "double far;\nfloat main() : SV_Target {\n    return far * far;\n}");
    for target in ["--target wgsl", "--target msl", "--preset wgpu"] {
        let error = folder.fails(1, &format!("compile far.hlsl -T ps_5_0 {target} -o far.out"));
        assert_has(&error, "cannot express doubles");
        assert_has(&error, "far.hlsl:3");
        assert!(!folder.path("far.out").exists());
    }
}
