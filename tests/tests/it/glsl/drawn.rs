//! Stages that were compiled apart, linked by the driver and run.

use super::fixture;
use shader_tests::bits;
use shader_tests::job::{
    Address, Attribute, Draw, Format, ResourceId, Sampler, Texture, Topology, VertexBuffer, View,
};
use shader_tests::rig::{ROUTES, Rig, Route};

const OLD_AND_NEW: [Route; 10] = [
    ROUTES[0],
    Route::Wgsl,
    Route::Glsl("glsl110"),
    Route::Glsl("glsl120"),
    Route::Glsl("glsl130"),
    Route::Glsl("glsl330"),
    Route::Glsl("glsl450"),
    Route::Glsl("essl100"),
    Route::Glsl("essl300"),
    Route::Glsl("essl310"),
];

/// One clockwise triangle over a new target of this size.
fn covering(rig: &mut Rig, topology: Topology, size: u32, fill: &[u32]) -> (ResourceId, Draw) {
    let target = rig.job.texture(Texture::d2(Format::Float(4), size, size), fill);
    let buffer = rig.job.buffer(&bits![-1.0, 1.0, 3.0, 1.0, -1.0, -3.0]);
    let attributes = vec![Attribute { location: 0, format: Format::Float(2), offset: 0 }];
    let vertex_buffers = vec![VertexBuffer { buffer, stride: 8, per_instance: false, attributes }];
    (target, Draw { vertex_buffers, ..Draw::new(topology, 3, target) })
}

/// Every route must run: none may be skipped.
#[track_caller]
fn expect(rig: &Rig, routes: &[Route], target: ResourceId, expected: &[f32]) {
    let mut ran = 0;
    rig.check_by(routes, |job, route| {
        assert_eq!(job.floats(target), expected, "{route:?}");
        ran += 1;
    });
    assert_eq!(ran, routes.len());
}

#[test]
fn a_direct3d_9_pair_draws_on_old_and_new_targets() {
    let mut rig = Rig::default();
    // Each stage reads its own registers of `b0`, so the pixel shader's `c1` is a column here too.
    #[rustfmt::skip]
    rig.buffer("b0", &bits![
        1.0, 0.0, 0.0, 0.0,   0.0, 1.0, 0.0, 0.0,   0.0, 0.0, 1.0, 0.0,   0.0, 0.0, 0.0, 1.0,
        0.0, 0.0, 0.5, 9.0,   9.0, 1.0, 9.0, 9.0,   0.0, 0.0, -1.0, 9.0,  9.0, 7.0, 9.0, 9.0,
        0.5, 0.0, 9.0, 9.0,   0.0, -0.5, 9.0, 9.0,  0.5, 0.5, 9.0, 9.0,
    ]);
    let paint = rig.job.texture(Texture::d2(Format::Float(1), 2, 2), &bits![4.0, 8.0, 12.0, 16.0]);
    rig.bind("s0", View::Combined(paint, Sampler::default()));
    let (target, draw) = covering(&mut rig, Topology::Triangles, 2, &[]);
    let pixel = fixture("glsl/lit_pixel").replace("* tint", "* (tint + float4(1, 1, 1, 1))");
    rig.draw(&[&fixture("glsl/lit_vertex"), &pixel], draw);
    let expected =
        [[3.0, 1.0, 1.0, 0.0], [6.0, 1.0, 1.0, 0.0], [9.0, 1.0, 1.0, 1.0], [12.0, 1.0, 1.0, 1.0]];
    expect(&rig, &OLD_AND_NEW, target, expected.as_flattened());
}

const PASS_POSITION: &str =
    "// profile: vs_3_0\nfloat4 main(float2 p : POSITION) : POSITION { return float4(p, 0, 1); }";

/// Draws one pixel with `b0` holding the floats from 1 to 32.
#[track_caller]
fn shade(routes: &[Route], pixel: &str, expected: [f32; 4]) {
    for loose_uniforms in [false, true] {
        let mut rig = Rig::default();
        rig.options.glsl.loose_uniforms = loose_uniforms;
        rig.buffer("b0", &(1..=32).map(|number| (number as f32).to_bits()).collect::<Vec<_>>());
        let (target, draw) = covering(&mut rig, Topology::Triangles, 1, &[]);
        rig.draw(&[PASS_POSITION, &format!("// profile: ps_3_0\n{pixel}")], draw);
        expect(&rig, routes, target, &expected);
    }
}

#[test]
fn matrices_of_any_shape_keep_direct3d_memory() {
    // `a` has rows (1, 5, 9) and (2, 6, 10); `b` has (13, 14), (17, 18) and (21, 22).
    let pixel = "float2x3 a; row_major float3x2 b;
        float4 main() : COLOR {
            float2x2 both = mul(a, b);
            return float4(both[1][0], mul(float2(1, 10), a).z + mul(a, float3(1, 0, 1)).y,
                          transpose(b)[1].z + a._m12, determinant(both));
        }";
    shade(&OLD_AND_NEW, pixel, [338.0, 121.0, 32.0, 96.0 * 2.0 - 96.0]);
}

#[test]
fn arrays_are_copied_returned_and_nested_on_every_target() {
    let pixel = "struct Row { float cells[2]; };
        float4 given[2];
        static float grid[2][3] = { 1, 2, 3, 4, 5, 6 };
        static float zeros[40];
        Row swapped(Row row) { Row result = { row.cells[1], row.cells[0] }; return result; }
        float4 main() : COLOR {
            Row row = { given[0].y, given[1].z };
            row = swapped(row);
            float copy[3] = grid[1];
            grid[1][2] = zeros[39] += given[0].w;
            float sum = 0;
            for (int i = 0; i < 2; i++) { int next = i + 1; sum += grid[i][next]; }
            return float4(row.cells[0], row.cells[1], copy[2], sum);
        }";
    shade(&OLD_AND_NEW, pixel, [7.0, 2.0, 6.0, 6.0]);
}

#[test]
fn old_targets_get_the_functions_that_they_lack() {
    let pixel = "float4 n;
        float4 main() : COLOR {
            int3 k = n.wzy - 6;
            float3 picked = n.xyz > 1.5 && n.xyz < 2.5 ? n.www : -n.xyz;
            float2 rounded = round(n.yz + 0.5);
            return float4(rounded.x * 10 + rounded.y, trunc(-n.z / 2) + fmod(-n.z, n.y),
                          abs(k.y) * 100 + max(k.x, k.z) + clamp(k.y, -2, 5) * sign(k.x), dot(picked, float3(1, 10, 100)));
        }";
    shade(&OLD_AND_NEW, pixel, [34.0, -2.0, 300.0, -261.0]);
}

#[test]
fn members_that_std140_cannot_place_keep_their_bytes() {
    let split =
        "float a; float3 b; float c; float2 d; float4 main() : COLOR { return float4(b.yz, d); }";
    let in_tail = "float2 taps[2]; float bias; float4 main() : COLOR { return float4(taps[1], taps[0].x, bias); }";
    let mut rig = Rig::default();
    rig.buffer("b0", &bits![1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0]);
    for (pixel, expected) in [(split, [3.0, 4.0, 6.0, 7.0]), (in_tail, [5.0, 6.0, 1.0, 7.0])] {
        let mut rig = rig.clone();
        let (target, draw) = covering(&mut rig, Topology::Triangles, 1, &[]);
        rig.draw(
            &[
                PASS_POSITION,
                &format!("// profile: ps_4_0\n{}", pixel.replace("COLOR", "SV_Target")),
            ],
            draw,
        );
        expect(&rig, &OLD_AND_NEW, target, &expected);
    }
}

#[test]
fn a_float_operation_on_halves_has_full_precision() {
    let pixel = "half4 n; float4 main() : COLOR { return (float4)n * 40000.0f + 1; }";
    shade(&OLD_AND_NEW, pixel, [40001.0, 80001.0, 120001.0, 160001.0]);
}

#[test]
fn a_name_may_mean_something_else_in_each_stage() {
    let vertex = "// profile: vs_4_0
        cbuffer Object : register(b0) { float scale; }; Texture2D paint; SamplerState wrapped : register(s1);
        float4 main(float2 p : POSITION, out float seen : SEEN) : SV_Position {
            seen = scale * paint.SampleLevel(wrapped, 1.25, 0).x;
            return float4(p, 0, 1);
        }";
    let pixel = "// profile: ps_4_0
        cbuffer Object : register(b1) { float2 scale; }; Texture2D paint; SamplerState clamped;
        float4 main(float seen : SEEN) : SV_Target { return float4(scale, paint.Sample(clamped, 1.25).x, round(seen)); }";
    let mut rig = Rig::default();
    rig.buffer("b0", &bits![10.0, 0, 0, 0]);
    rig.buffer("b1", &bits![3.0, 4.0, 0, 0]);
    let paint = rig.job.texture(Texture::d2(Format::Float(1), 2, 1), &bits![1.0, 2.0]);
    rig.bind("t0", View::Texture(paint));
    rig.bind("s0", View::Sampler(Sampler::default()));
    rig.bind("s1", View::Sampler(Sampler { address: Address::Wrap, ..Sampler::default() }));
    let (target, draw) = covering(&mut rig, Topology::Triangles, 1, &[]);
    rig.draw(&[vertex, pixel], draw);
    expect(
        &rig,
        &["glsl330", "glsl450", "essl300", "essl310"].map(Route::Glsl),
        target,
        &[3.0, 4.0, 2.0, 10.0],
    );
}

#[test]
fn small_whole_powers_take_a_negative_base() {
    let pixel = "float4 n; float4 main() : COLOR {
        return float4(pow(-n.yz, 2).y, pow(-n.y, 5), pow(n.x - 1, 0), pow(-2.0, 3) + pow(-n.y, 8));
    }";
    shade(&OLD_AND_NEW, pixel, [9.0, -32.0, 1.0, 248.0]);
}

#[test]
fn colours_are_clamped_before_shader_model_3() {
    for (profile, expected) in [("vs_2_0", [1.0, 0.0, 0.0, 1.0]), ("vs_3_0", [2.0, -1.0, 0.0, 1.0])]
    {
        let vertex = format!("// profile: {profile}
            float4 main(float2 p : POSITION, out float4 c : COLOR) : POSITION {{ c = float4(2, -1, 0, 1); return float4(p, 0, 1); }}");
        let mut rig = Rig::default();
        let (target, draw) = covering(&mut rig, Topology::Triangles, 1, &[]);
        rig.draw(
            &[&vertex, "// profile: ps_3_0\nfloat4 main(float4 c : COLOR) : COLOR { return c; }"],
            draw,
        );
        expect(&rig, &OLD_AND_NEW[..3], target, &expected);
    }
}

#[test]
fn an_inout_colour_reads_the_target_on_request() {
    let mut rig = Rig::default();
    rig.options.glsl.framebuffer_fetch = true;
    let (target, draw) = covering(&mut rig, Topology::Triangles, 1, &bits![1.0, 2.0, 3.0, 4.0]);
    rig.draw(
        &[
            PASS_POSITION,
            "// profile: ps_3_0\nvoid main(inout float4 colour : COLOR) { colour.g *= 5; }",
        ],
        draw,
    );
    let routes = ["glsl330", "essl100", "essl300"].map(Route::Glsl);
    expect(&rig, &routes, target, &[1.0, 10.0, 3.0, 4.0]);
}

#[test]
fn five_stages_from_source_link_and_draw() {
    let mut rig = Rig::default();
    rig.buffer("b1", &bits![0.125, 0.0, 0.0, 0.125]);
    let paint = rig.job.texture(Texture::d2(Format::Float(1), 2, 1), &bits![1.0, 2.0]);
    rig.bind("t0", View::Texture(paint));
    rig.bind("s0", View::Sampler(Sampler::default()));
    rig.bind("s1", View::Sampler(Sampler { address: Address::Wrap, ..Sampler::default() }));
    let (target, draw) = covering(&mut rig, Topology::Patches(3), 1, &[]);
    let stages = ["vertex", "hull", "domain", "geometry", "pixel"]
        .map(|it| fixture(&format!("glsl/patch_{it}")));
    rig.draw(&stages.each_ref().map(String::as_str), draw);
    let routes =
        [ROUTES[0], Route::Glsl("glsl400"), Route::Glsl("glsl450"), Route::Glsl("essl320")];
    expect(&rig, &routes, target, &[12.0, 0.0, 0.25, 21.0]);
}

#[test]
fn every_form_of_loop_computes_the_same() {
    let mut rig = Rig::default();
    let items = rig.buffer("u0", &bits![1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 6]);
    let totals = rig.buffer("u1", &bits![0, -7]);
    rig.dispatch(&fixture("glsl/compute"));
    rig.expect_all(&[
        (items, &bits![1.0, 21.0, 3.0, 43.0, 5.0, 65.0, 6]),
        (totals, &bits![-122208, -5]),
    ]);
}

#[test]
fn the_compute_cases_write_their_words() {
    let folder = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/fixtures/cases")).unwrap();
    let mut count = 0;
    for source in folder.map(|file| std::fs::read_to_string(file.unwrap().path()).unwrap()) {
        let Some(words) = source.lines().find_map(|line| line.strip_prefix("// expect-u0: "))
        else {
            continue;
        };
        let word = |text: &str| {
            text.strip_prefix("0x").map_or_else(|| text.parse(), |hex| u32::from_str_radix(hex, 16))
        };
        let expected: Vec<u32> = words.split(' ').map(|text| word(text).unwrap()).collect();
        let mut rig = Rig::default();
        rig.options.pack_matrix = source.contains(" -Zpr\n").then_some(shaderc_cli::Majorness::Row);
        let output = rig.buffer("u0", &vec![77; expected.len()]);
        rig.dispatch(&source);
        rig.expect(output, &expected);
        count += 1;
    }
    assert!(count > 30, "only {count} cases state their words");
}
