//! What the targets lack is an error of ours, at the line that needs it.

use super::{compile, fixture, kernel};
use shaderc_cli::{Fixes, Options, Target};

/// `source` has its profile on line 1, and needs the thing on line 3.
#[track_caller]
fn assert_lacks(targets: &[Target], profile: &str, source: &str, what: &str) {
    for &target in targets {
        let source = format!("// profile: {profile}\n{source}");
        let error = compile(target, source, Options::prepare_for_wgpu).unwrap_err();
        let last = error.diagnostics.last().unwrap();
        assert!(
            last.message.contains(" cannot express ") && last.message.contains(what),
            "{target}: {error}"
        );
        assert_eq!(last.location.as_ref().map(|it| it.line), Some(3), "{target}: {error}");
    }
}

const ALL: [Target; 3] = [Target::Wgsl, Target::Msl, Target::Spirv];

fn pixel(globals: &str, value: &str) -> String {
    format!("{globals} float4 main(float2 uv : UV) : SV_Target {{\nreturn {value}; }}")
}

#[test]
fn what_all_three_lack() {
    let texture = "Texture2D t; SamplerState s; static uint status;";
    for (globals, value, what) in [
        ("double d;", "(float)(d * d)", "doubles"),
        (texture, "t.Sample(s, uv, 0, 0, status) + CheckAccessFullyMapped(status)", "sparse"),
        (texture, "t.CalculateLevelOfDetail(s, uv)", "which level"),
        ("Texture2DMSArray<float4> t;", "t.Load(int3(uv, 0), 1)", "multisampled layers"),
        ("RasterizerOrderedBuffer<uint> t : register(u1);", "t[0]++", "rasteriser-ordered"),
        ("globallycoherent RWBuffer<uint> t : register(u1);", "t[0]++", "globallycoherent"),
        ("", "EvaluateAttributeCentroid(uv).xyxy", "elsewhere in the pixel"),
    ] {
        assert_lacks(&ALL, "ps_5_0", &pixel(globals, value), what);
    }
    let atomic = "RWTexture2D<uint> t; [numthreads(1, 1, 1)] void main() {\nInterlockedAdd(t[uint2(0, 0)], 1); }";
    assert_lacks(&ALL, "cs_5_0", atomic, "atomic operations on a texture");
    let layer = "\nuint main() : SV_RenderTargetArrayIndex { return 1; }";
    assert_lacks(&ALL, "vs_5_0", layer, "SV_RenderTargetArrayIndex");
}

#[test]
fn geometry_and_tessellation_stages() {
    for (stage, what) in
        [("geometry", "a geometry shader"), ("hull", "tessellation"), ("domain", "tessellation")]
    {
        for target in ALL {
            let error =
                compile(target, fixture(&format!("glsl/patch_{stage}")), Options::prepare_for_wgpu);
            let error = error.unwrap_err().diagnostics.pop().unwrap();
            assert!(error.message.contains(what) && error.location.is_some(), "{error}");
        }
    }
}

#[test]
fn what_only_some_lack() {
    let bindless = pixel("Texture2D t[];", "t[(uint)uv.x].Load(0)");
    assert_lacks(&ALL, "ps_5_1", &bindless, "unbounded");
    let writing = "RWByteAddressBuffer b; void main() {\nb.Store(0, 1); }";
    assert_lacks(&ALL[..1], "vs_5_0", writing, "UAV in a vertex shader");
    let both_ways = pixel("RWTexture2D<float2> t : register(u1);", "(t[uv] += 1).xyxy");
    assert_lacks(&ALL[..1], "ps_5_0", &both_ways, "reading and writing one storage texture");
    let early = "RWByteAddressBuffer b; [earlydepthstencil] void main() {\nb.Store(0, 1); }";
    assert_lacks(&ALL[..1], "ps_5_0", early, "earlydepthstencil");
    assert_lacks(
        &ALL[1..2],
        "ps_5_0",
        &pixel("", "GetRenderTargetSampleCount()"),
        "number of samples",
    );
    let layers = pixel(
        "Texture2DArray t; static uint3 size; uint3 measure() {\nt.GetDimensions(size.x, size.y, size.z); return size; }",
        "measure().z",
    );
    assert_lacks(&ALL[2..], "ps_5_0", &layers, "layers");
    assert_lacks(&ALL[2..], "ps_5_0", "\nuint main() : SV_Coverage { return 1; }", "SV_Coverage");
    let source = "\nfloat main(sample float x : X) : SV_Target { return x; }";
    assert_lacks(&ALL[2..], "ps_5_0", source, "a `sample` input");
}

#[test]
fn a_point_size_is_dropped_only_on_request() {
    let source = "\nfloat4 main(float4 p : POSITION, out float size : PSIZE) : POSITION { size = 4; return p; }";
    assert_lacks(&[ALL[0], ALL[2]], "vs_3_0", source, "--no-fix point-size");
    let source = format!("// profile: vs_3_0\n{source}");
    compile(Target::Wgsl, &source, |options| options.fixes.remove(Fixes::POINT_SIZE)).unwrap();
    assert!(
        compile(Target::Msl, &source, |_| {})
            .unwrap()
            .code
            .text()
            .unwrap()
            .contains("[[point_size]]")
    );
}

#[test]
fn a_barrier_that_threads_may_not_all_reach() {
    let globals = "groupshared uint n; RWByteAddressBuffer u; uint limit; void wait() {\nGroupMemoryBarrierWithGroupSync(); }";
    for body in [
        "if (i < 3) wait();",
        "if (i == 0) return; wait();",
        "n = i; if (n) wait();",
        "for (uint k = 0; k < limit; k++) { wait(); if (u.Load(0)) break; }",
        "for (uint k = 0; k < limit; k++) { wait(); if (k == i) return; }",
        "uint x = limit; if (i) x = 2; if (x) wait();",
    ] {
        let source = format!(
            "{globals} [numthreads(8, 1, 1)] void main(uint i : SV_GroupIndex) {{ {body} u.Store(4, n); }}"
        );
        assert_lacks(&ALL[..1], "cs_5_0", &source, "may not all reach");
    }
}

#[test]
fn flow_nests_up_to_the_limit() {
    for (open, close) in [
        ("if (u[@]) { u[0]++;", "}"),
        ("while (u[@]) {", "u[0]--; }"),
        ("switch (u[@]) { case 1: u[0]++;", "break; }"),
    ] {
        let nested = |depth: usize| {
            let opened: String = (0..depth).map(|at| open.replace('@', &at.to_string())).collect();
            let source = kernel(
                "",
                &format!("{opened} InterlockedCompareStore(u[0], 1, 2); {}", close.repeat(depth)),
            );
            move |target| {
                compile(target, &source, |options| options.fixes.remove(Fixes::BOUNDS)).map(drop)
            }
        };
        for target in [Target::Wgsl, Target::Msl] {
            nested(30)(target).unwrap();
            assert!(nested(31)(target).unwrap_err().to_string().contains("deeper than 30 levels"));
        }
    }
}

#[test]
fn a_barrier_that_does_not_wait_in_direct3d_must_be_reached_by_all() {
    let source = "RWByteAddressBuffer u; [numthreads(4, 1, 1)] void main(uint i : SV_GroupIndex) { if (i) { u.Store(0, 1);
        DeviceMemoryBarrier(); u.Store(4, 2); } }";
    assert_lacks(&ALL, "cs_5_0", source, "may not all reach");
}

#[test]
fn a_constant_may_not_have_the_id_of_a_value_that_the_host_supplies() {
    let source = "[[vk::constant_id(1001)]] const uint a = 7;
        float4 main(uint id : SV_VertexID) : SV_Position { return id + a; }";
    assert_lacks(&[ALL[0], ALL[2]], "vs_5_0", source, "1001 or 1002");
    let source = "// profile: ps_5_0\n[[vk::constant_id(1000)]] const uint a = 7;
        uint main() : SV_Target { return a + GetRenderTargetSampleCount(); }";
    let error = compile(Target::Spirv, source, |_| {}).unwrap_err().to_string();
    assert!(error.contains("the constant ID 1000, which `a` has"), "{error}");
}
