//! What a host is told, under the names that the text has.

use super::{compile, fixture, interface, kernel};
use serde_json::{Value, json};
use shaderc_cli::{MetalVersion, Options, StageInput, Target, compile_pipeline};

/// These keys of each resource, joined by spaces.
fn columns(resources: &Value, keys: &[&str]) -> Vec<String> {
    let cell = |row: &Value, key: &str| row.pointer(key).unwrap().to_string().replace('"', "");
    let line = |row| keys.iter().map(|key| cell(row, key)).collect::<Vec<_>>().join(" ");
    resources.as_array().unwrap().iter().map(line).collect()
}

#[test]
fn names_are_those_of_the_text() {
    let source = kernel(
        "Texture2D<uint> filter, kernel, map2; uint k;",
        "u[0] = filter[k.xx] + kernel[k.xx] + map2[k.xx];",
    );
    let wgsl = interface(Target::Wgsl, &source);
    let expected = ["filter_ filter", "kernel kernel", "map2_ map2", "Globals $Globals", "u u"];
    assert_eq!(columns(&wgsl["resources"], &["/name", "/resource/name"]), expected);
    let metal = interface(Target::Msl, &source);
    assert_eq!(columns(&metal["resources"], &["/name"])[3], "kernel_");
    assert_eq!([&wgsl["entry_point"], &metal["entry_point"]], ["main", "main_"]);
    let reflection = compile(Target::Msl, &source, |_| {}).unwrap().reflection.unwrap();
    assert_eq!(reflection.module.entry_points[0].name, "main_");
}

#[test]
fn a_direct3d9_sampler_is_a_texture_and_a_sampler() {
    let source = "// profile: ps_3_0\nsampler2D paint : register(s2); float4 main(float2 uv : TEXCOORD) : COLOR { return tex2D(paint, uv); }";
    let keys = [
        "/name",
        "/binding",
        "/resource/name",
        "/resource/register/class",
        "/resource/register/index",
    ];
    assert_eq!(
        columns(&interface(Target::Wgsl, source)["resources"], &keys),
        ["paint 2 paint s 2", "paint_sampler 130 paint s 2"]
    );
    let reflection = compile(Target::Wgsl, source, |_| {}).unwrap().reflection.unwrap();
    assert!(reflection.direct3d.unwrap().unused_resources.is_empty());
}

#[test]
fn metals_slots_follow_the_registers() {
    let globals = "cbuffer C : register(b3) { uint n; }; Texture2D<uint> t : register(t5); groupshared uint cells[5];
        ByteAddressBuffer raw : register(t3); AppendStructuredBuffer<uint> list : register(u7); RWTexture2D<uint> image : register(u5);";
    let source =
        kernel(globals, "cells[n] = raw.Load(n); list.Append(t[n.xx]); image[n.xx] = u[cells[0]];");
    let metal = interface(Target::Msl, &source);
    let expected = [
        "u buffer 0",
        "raw buffer 1",
        "list_counter buffer 2",
        "C buffer 3",
        "list buffer 7",
        "image texture 0",
        "t texture 5",
    ];
    assert_eq!(columns(&metal["resources"], &["/name", "/table", "/slot"]), expected);
    assert_eq!(metal["sizes_buffer"], json!({ "slot": 4, "slots": [0, 1, 7] }));
    assert_eq!(metal["threadgroup_memory"], json!([32]));
    let compiled =
        compile(Target::Msl, &source, |it| it.metal_version = MetalVersion::V3_1).unwrap();
    let text = compiled.code.text().unwrap();
    assert!(
        text.starts_with("// language: metal3.1") && text.contains("_buffer_sizes [[buffer(4)]]"),
        "{text}"
    );
}

#[test]
fn features_and_limits_beyond_the_defaults_are_listed() {
    let source = "// profile: cs_5_0\nRWTexture2D<float4> image : register(u0); groupshared float3 cells[1100];
        [numthreads(32, 32, 1)] void main(uint2 id : SV_GroupThreadID) { cells[id.x] = 1; image[id] += cells[id.y].xyzz; }";
    let wgsl = interface(Target::Wgsl, source);
    assert_eq!(wgsl["features"], json!(["texture-formats-tier2"]));
    assert_eq!(
        wgsl["limits"],
        json!({ "maxComputeInvocationsPerWorkgroup": 1024, "maxComputeWorkgroupStorageSize": 17600 })
    );
    assert_eq!(interface(Target::Wgsl, &fixture("glsl/lit_pixel"))["limits"], json!({}));
}

#[test]
fn a_pipeline_has_one_layout() {
    let source = "Texture2D height, shadow; SamplerState s; SamplerComparisonState c;
        float4 vs(float4 p : P, out float2 uv : UV) : SV_Position { uv = p.xy; return height.Load(0) + shadow.Load(0); }
        float4 ps(float2 uv : UV) : SV_Target { return height.Sample(s, uv) * shadow.SampleCmp(c, uv, 0); }";
    let stages =
        ["vs", "ps"].map(|it| StageInput::source(source, format!("{it}_5_0").parse().unwrap(), it));
    let mut options = Options::default();
    options.target = Target::Wgsl;
    let reflection = json!(compile_pipeline(&stages, &options).unwrap().reflection);
    let textures = json!(reflection["webgpu_resources"].as_array().unwrap()[..3]);
    let expected = ["height 0 3 float", "shadow 1 1 unfilterable-float", "shadow 2 2 depth"];
    assert_eq!(
        columns(&textures, &["/name", "/binding", "/visibility", "/layout/texture/sampleType"]),
        expected
    );
    assert_eq!(
        reflection["stages"][0]["webgpu"]["outputs"],
        reflection["stages"][1]["webgpu"]["inputs"]
    );
}

#[test]
fn depths_that_are_also_sampled_are_not_filtered() {
    let source = "// profile: ps_5_0\nTexture2D<float> shadow, paint; SamplerState s; SamplerComparisonState c;
        float main(float2 uv : UV) : SV_Target {
            return shadow.SampleCmp(c, uv, 0) + shadow.Sample(s, uv) + paint.Sample(s, uv);
        }";
    let resources = &interface(Target::Wgsl, source)["resources"];
    let (textures, samplers) = resources.as_array().unwrap().split_at(3);
    assert_eq!(
        columns(&json!(textures), &["/name", "/layout/texture/sampleType"]),
        ["shadow depth", "paint float", "shadow_plain unfilterable-float"]
    );
    assert_eq!(
        columns(&json!(samplers), &["/name", "/layout/sampler/type"]),
        ["s filtering", "c comparison", "s_exact non-filtering"]
    );
}

#[test]
fn stages_share_a_uav_only_if_neither_writes_it() {
    let link = |statement: &str| {
        let source = format!(
            "RWStructuredBuffer<float4> u : register(u1); float4 vs() : SV_Position {{ return u[0]; }}
            float4 ps() : SV_Target {{ {statement} return u[1]; }}"
        );
        let stages = ["vs", "ps"]
            .map(|it| StageInput::source(&source, format!("{it}_5_0").parse().unwrap(), it));
        let mut options = Options::default();
        options.target = Target::Wgsl;
        compile_pipeline(&stages, &options)
    };
    let shared = link("").unwrap();
    assert!(shared.stages.iter().all(|it| it.1.code.text().unwrap().contains("var<storage> u:")));
    let resources = &json!(shared.reflection)["webgpu_resources"];
    assert_eq!(
        columns(resources, &["/visibility", "/layout/buffer/type"]),
        ["3 read-only-storage"]
    );
    assert!(link("u[2] = 1;").unwrap_err().to_string().contains("the vertex shader also uses"));
}

#[test]
fn constants_have_their_own_names() {
    let source = "// profile: vs_5_0
        [[vk::constant_id(1000)]] const uint filter = 1; [[vk::constant_id(2)]] const float gain = 2;
        float4 main(uint id : SV_VertexID) : SV_Position { return id * filter * gain; }";
    let mut constants = columns(&interface(Target::Wgsl, source)["constants"], &["/id", "/name"]);
    constants.sort();
    assert_eq!(constants, ["1000 filter_", "1001 d3d_base_vertex", "2 gain"]);
}

#[test]
fn clip_distances_count_as_a_varying() {
    let source = "// profile: vs_5_0
        void main(out float4 a[16] : A, out float4 p : SV_Position, out float c : SV_ClipDistance) {
            a = (float4[16])1; p = 1; c = 1;
        }";
    assert_eq!(interface(Target::Wgsl, source)["limits"]["maxInterStageShaderVariables"], 17);
}
