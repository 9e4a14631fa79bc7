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
