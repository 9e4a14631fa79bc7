//! Operations and flow that WGSL has no direct form for, by what they compute.

use super::{check, compile, expect, kernel, words_in_wgsl};
use shader_tests::bits;
use shader_tests::job::{Draw, Format, Texture, Topology};
use shader_tests::rig::Rig;
use shaderc_cli::{Fixes, Register, RegisterClass, Target};

#[track_caller]
fn expect_words(source: &str, given: &[u32], expected: &[u32]) {
    let mut rig = Rig::default();
    let words = rig.buffer("u0", given);
    rig.dispatch(source);
    expect(&rig, words, expected);
}

#[test]
fn nan_is_unequal_and_true() {
    let body = "float x = asfloat(u[0]); u[0] = x != x; u[1] = x != 1; u[2] = (bool)x; u[3] = isnan(x) + 2 * isinf(x);";
    expect_words(&kernel("", body), &bits![f32::NAN, 9, 9, 9], &[1, 1, 1, 1]);
    expect_words(&kernel("", body), &bits![f32::NEG_INFINITY, 9, 9, 9], &[0, 1, 1, 2]);
    expect_words(&kernel("", body), &bits![-0.0, 9, 9, 9], &[0, 1, 0, 0]);
}

#[test]
fn constants_need_not_be_finite() {
    let table = "static const float table[] = { 1, 1.#INF, -3.402823466e38 }; static float2 start = { 2, -1.#INF };";
    let body = "u[0] = asuint(table[u[0]]); u[1] = asuint(table[u[1]]); start.x += u[2]; u[2] = asuint(start[u[2]]);";
    expect_words(
        &kernel(table, body),
        &[1, 2, 1],
        &bits![f32::INFINITY, f32::MIN, f32::NEG_INFINITY],
    );
}

#[test]
fn what_would_be_an_error_in_a_constant_expression_compiles() {
    let body = "uint zero = 0; u[0] = u[1] / 0u + (u[2] << 40u); u[1] = asuint(clamp(asfloat(u[1]), 2, 1) + pow(0, asfloat(u[3])));";
    for fixes in [Fixes::all(), Fixes::empty()] {
        compile(Target::Wgsl, kernel("", body), |options| options.fixes = fixes).unwrap();
    }
}

#[test]
fn a_case_runs_into_the_next() {
    let listing = "cs_5_0 \n dcl_uav_raw u0 \n dcl_input vThreadID.x \n dcl_temps 1 \n dcl_thread_group 5, 1, 1
        ishl r0.x, vThreadID.x, l(2)
        switch vThreadID.x
          case l(0) \n atomic_iadd u0, r0.x, l(1)
          default \n atomic_iadd u0, r0.x, l(10)
          case l(1) \n atomic_iadd u0, r0.x, l(100) \n break
          case l(2) \n case l(3) \n atomic_iadd u0, r0.x, l(1000) \n break
        endswitch \n ret";
    let mut rig = Rig::default();
    let words = rig.buffer("u0", &[0; 5]);
    rig.dispatch(listing);
    assert_eq!(words_in_wgsl(&rig, words), [111, 100, 1000, 1000, 110]);
}

#[test]
fn a_function_may_end_in_a_loop_or_a_switch() {
    let functions = "uint find(uint n) { for (;;) { if (n % 7 == 0) return n; n++; } }
        uint pick(uint n) { switch (n) { case 1: return 5; default: if (n > 9) return 6; else return 7; } }";
    expect_words(&kernel(functions, "u[0] = find(u[0]); u[1] = pick(u[1]);"), &[8, 10], &[14, 6]);
    compile(Target::Wgsl, kernel("", "if (u[0]) for (;;) u[1]++;"), |_| {}).unwrap();
}

#[test]
fn atomic_minima_and_maxima_keep_their_sign_in_any_memory() {
    let globals = "struct Tile { float weight; int least; }; groupshared Tile tile; RWByteAddressBuffer raw : register(u1);";
    let body = "tile.weight = 1; tile.least = 3; InterlockedMin(tile.least, -(int)u[0]); u[0] = tile.least;
        int old; raw.InterlockedMax(0, (int)u[1], old); u[1] = old; raw.InterlockedMax(4, u[2]);";
    let mut rig = Rig::default();
    let (words, raw) = (rig.buffer("u0", &[4, 2, 2]), rig.buffer("u1", &bits![-7, -7]));
    rig.dispatch(&kernel(globals, body));
    expect(&rig, words, &bits![-4, -7, 2]);
    expect(&rig, raw, &bits![2, -7]);
}

#[test]
fn a_barrier_may_depend_on_a_static_that_is_the_same_for_the_group() {
    let source = "// profile: cs_5_0
        RWStructuredBuffer<uint> u; groupshared uint cells[4]; static uint rounds, lane;
        void turn() { uint next = cells[(lane + 1) % 4]; GroupMemoryBarrierWithGroupSync(); cells[lane] = next; }
        [numthreads(4, 1, 1)] void main(uint3 group : SV_GroupID, uint index : SV_GroupIndex) {
            rounds = group.x + 2; lane = index; cells[lane] = lane;
            for (uint round = 0; round < rounds; round++) { GroupMemoryBarrierWithGroupSync(); turn(); }
            u[lane] = cells[lane];
        }";
    expect_words(source, &[9; 4], &[2, 3, 0, 1]);
}

#[test]
fn ids_start_from_zero_by_constants_or_by_a_buffer() {
    let vertex = "// profile: vs_5_0
        void main(uint v : SV_VertexID, uint i : SV_InstanceID, out float4 p : SV_Position, out nointerpolation uint2 ids : IDS) {
            p = float4(v == 1 ? 3 : -1, v == 2 ? 3 : -1, 0, 1); ids = uint2(v, i) + 1;
        }";
    let pixel = "// profile: ps_5_0
        float4 main(float4 p : SV_Position, nointerpolation uint2 ids : IDS) : SV_Target { return ids.xyxy; }";
    for draw_buffer in
        [None, Some(Register { class: RegisterClass::Constant, index: 13, space: 0 })]
    {
        let mut rig = Rig::default();
        rig.options.draw_buffer = draw_buffer;
        rig.buffer("b13", &[6, 4]);
        let target = rig.job.texture(Texture::d2(Format::Float(4), 1, 1), &[]);
        let draw =
            Draw { base_vertex: 6, base_instance: 4, ..Draw::new(Topology::Triangles, 3, target) };
        rig.draw(&[vertex, pixel], draw);
        check(&rig, |job| assert_eq!(job.floats(target), [1.0; 4]));
        rig.expect(target, &bits![1.0, 1.0, 1.0, 1.0]);
    }
}

#[test]
fn metal_is_told_the_level_of_a_comparison_and_fences_a_write_that_it_may_read_back() {
    let globals = "Texture2D<float> t; SamplerComparisonState c; RWTexture2D<float> both, only;";
    let body = "both[u[0].xx] = t.SampleCmpLevelZero(c, 0, 0); only[u[0].xx] = both[u[1].xx];";
    let compiled = compile(Target::Msl, kernel(globals, body), |_| {}).unwrap();
    let text = compiled.code.text().unwrap();
    let line = |part| text.lines().position(|it| it.contains(part));
    assert_eq!(line("metal::level(0)"), line("t.sample_compare("), "{text}");
    assert_eq!(line("both.fence();"), line("both.write(").map(|it| it + 1), "{text}");
    assert!(line("both.write(").is_some() && line("only.fence").is_none());
}

#[test]
fn a_remainder_keeps_every_bit() {
    let body = "int2 rest = int2(u[0] >> 1, u[1] >> 1) % int2(7, 8); u[0] = rest.x; u[1] = rest.y;";
    expect_words(&kernel("", body), &[2 * 1_000_000_007, 2 * 1_000_000_003], &[6, 3]);
}
