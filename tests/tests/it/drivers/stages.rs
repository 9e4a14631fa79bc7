//! Discards, positions, depth, precision and special values.

use super::{COVER, compiled, covering, text};
use shader_tests::job::{Compare, Draw, Format, ResourceId, Texture};
use shader_tests::rig::{ROUTES, Rig};
use shader_tests::{bits, validate};
use shaderc_cli::Vulkan;

fn shade(rig: &mut Rig, pixel: &str, texture: Texture) -> ResourceId {
    let target = rig.job.texture(texture, &[]);
    let draw = covering(&mut rig.job, target);
    rig.draw(&[COVER, pixel], draw);
    target
}

#[test]
fn a_march_that_only_a_discard_ends_does_end() {
    let mut rig = Rig::default();
    rig.buffer("b0", &bits![100.0, 0.0, 0.0, 0.0]);
    let pixel = "// profile: ps_5_0
        float far;
        float main(float4 p : SV_Position) : SV_Target {
            float t = 0;
            [loop] while (true) {
                if (p.x < 2 && t >= p.x * 4) break;
                t += 1;
                if (t > far) discard;
            }
            return ddx(t);
        }";
    let target = shade(&mut rig, pixel, Texture::d2(Format::Float(1), 4, 2));
    rig.expect(target, &bits![4.0, 4.0, 0.0, 0.0, 4.0, 4.0, 0.0, 0.0]);
}

#[test]
fn a_counted_loop_keeps_its_discarded_lanes_for_derivatives() {
    let source = "// profile: ps_5_0
        int rounds;
        float main(float4 p : SV_Position) : SV_Target {
            float sum = 0;
            [loop] for (int i = 0; i < rounds; i++) {
                clip(1 - p.x);
                if (i == 1) continue;
                sum += p.x;
            }
            return ddx(sum);
        }";
    let listing = "ps_5_0
        dcl_constantbuffer cb0[1], immediateIndexed
        dcl_input_ps_siv linear noperspective v0.x, position
        dcl_output o0.x
        dcl_temps 1
        mov r0.xy, l(0, 0, 0, 0)
        loop
          ige r0.z, r0.y, cb0[0].x
          if_nz r0.z
            break
          endif
          lt r0.z, l(1.0), v0.x
          discard_nz r0.z
          ieq r0.z, r0.y, l(1)
          iadd r0.y, r0.y, l(1)
          continuec_nz r0.z
          add r0.x, r0.x, v0.x
        endloop
        deriv_rtx_coarse o0.x, r0.x
        ret";
    for pixel in [source, listing] {
        let mut rig = Rig::default();
        rig.buffer("b0", &[4, 0, 0, 0]);
        let target = shade(&mut rig, pixel, Texture::d2(Format::Float(1), 2, 2));
        rig.expect(target, &bits![3.0, 0.0, 3.0, 0.0]);
    }
}

#[test]
fn a_discard_stays_an_early_exit_where_no_derivative_follows() {
    let source = "// profile: ps_5_0
        Texture2D t; SamplerState s;
        float4 main(float2 uv : UV) : SV_Target {
            float4 c = t.Sample(s, uv);
            clip(c.a - 0.5);
            return c * t.SampleLevel(s, c.xy, 0);
        }";
    assert!(
        text("spvasm", source).contains("OpKill") || text("spvasm", source).contains("OpTerminate")
    );
    assert!(!text("glsl330", source).contains("discarded"));
}

#[test]
fn positions_are_invariant() {
    let listing = "vs_4_0 \n dcl_input v0.xyzw \n dcl_output_siv o0.xyzw, position \n mov o0.xyzw, v0.xyzw \n ret";
    for input in [COVER.as_bytes().to_vec(), dxbc_parse::text::assemble(listing).unwrap()] {
        for (target, mark) in [
            ("spvasm", " Invariant"),
            ("glsl120", "invariant gl_Position;"),
            ("essl100", "invariant gl_Position;"),
        ] {
            let mut options = shaderc_cli::Options::default();
            (options.target, options.profile) = (target.parse().unwrap(), "vs_4_0".parse().ok());
            assert!(
                shaderc_cli::compile(&input, &options).unwrap().code.text().unwrap().contains(mark),
                "{target}"
            );
        }
    }
}

#[test]
fn written_depth_is_clamped() {
    let pixel = "// profile: ps_5_0
        float main(float4 p : SV_Position, out float depth : SV_Depth) : SV_Target { depth = p.x - 1; return 1; }";
    let mut rig = Rig::default();
    let colour = rig.job.texture(Texture::d2(Format::Float(1), 3, 1), &[]);
    let depth = rig.job.texture(Texture::d2(Format::Depth, 3, 1), &[]);
    let draw = Draw { depth: Some((depth, Compare::Always)), ..covering(&mut rig.job, colour) };
    rig.draw(&[COVER, pixel], draw);
    rig.check_by(&ROUTES[..3], |job, route| {
        assert_eq!(job.floats(depth), [0.0, 0.5, 1.0], "{route:?}")
    });
    // These drivers clamp anyway.
    let assembly = text("spvasm", pixel);
    assert_eq!(["OpSelect", "SMin"].map(|it| assembly.matches(it).count()), [1, 1]);
}

#[test]
fn the_position_stays_at_the_centre_under_sample_shading() {
    let mut rig = Rig::default();
    let pixel = "// profile: ps_5_0
        float2 main(float4 p : SV_Position, uint s : SV_SampleIndex) : SV_Target { return s == 0 ? 4 * p.xy : 0; }";
    let target =
        shade(&mut rig, pixel, Texture { samples: 4, ..Texture::d2(Format::Float(2), 2, 1) });
    rig.expect(target, &bits![0.5, 0.5, 1.5, 0.5]);
}

#[test]
fn plain_inputs_stay_at_the_centre_under_sample_shading() {
    let mut rig = Rig::default();
    let pixel = "// profile: ps_5_0
        float2 main(float4 p : SV_Position, float2 uv : UV, uint s : SV_SampleIndex) : SV_Target {
            return s == 0 ? 4 * uv : 0;
        }";
    let target =
        shade(&mut rig, pixel, Texture { samples: 4, ..Texture::d2(Format::Float(2), 2, 1) });
    rig.expect(target, &bits![0.25, 0.5, 0.75, 0.5]);
}

#[test]
fn half_has_32_bits_in_es_from_shader_model_4_on() {
    let source = |profile: &str, semantic: &str| {
        format!(
            "// profile: {profile}\nfloat4 main(half2 uv : TEXCOORD) : {semantic} {{ return uv.xyxy * uv.x; }}"
        )
    };
    let modern = source("ps_5_0", "SV_Target");
    assert!(!text("essl300", &modern).contains("mediump"));
    assert!(
        compiled("essl300", &modern, |it| it.relaxed_half = true)
            .code
            .text()
            .unwrap()
            .contains("mediump")
    );
    assert!(text("essl300", &source("ps_3_0", "COLOR")).contains("mediump"));
}

#[test]
fn special_values_rest_on_no_extended_instruction() {
    let source = "// profile: cs_5_0
        float4 v; RWStructuredBuffer<float> o;
        [numthreads(1, 1, 1)] void main() {
            float nan = v.x, infinity = v.y, zero = v.z, two = v.w;
            o[0] = min(nan, two); o[1] = max(two, nan); o[2] = saturate(nan); o[3] = saturate(infinity);
            o[4] = mad(infinity, two, two); o[5] = log2(zero); o[6] = log2(infinity); o[7] = log2(-two);
            o[8] = two / 0.0; o[9] = zero / 0.0; o[10] = -two / 0.0;
        }";
    let mut rig = Rig::default();
    let (nan, infinity) = (f32::NAN, f32::INFINITY);
    rig.buffer("b0", &bits![nan, infinity, 0.0, 2.0]);
    let output = rig.buffer("u0", &[0xdead; 11]);
    rig.dispatch(source);
    rig.expect(
        output,
        &bits![2.0, 2.0, 0.0, 1.0, infinity, -infinity, infinity, nan, infinity, nan, -infinity],
    );
    let assembly = text("spvasm", source);
    for left_to_the_driver in ["FMin", "NMin", "FMax", "NMax", "Clamp", "Fma", "OpFDiv"] {
        assert!(!assembly.contains(left_to_the_driver), "{left_to_the_driver}\n{assembly}");
    }
}

#[test]
fn strict_arithmetic_is_never_fused() {
    let source = "// profile: ps_5_0\nfloat4 a, b, c; float4 main() : SV_Target { return a * b - lerp(a, b, c); }";
    let assembly =
        compiled("spvasm", source, |it| it.all_precise = true).code.text().unwrap().to_owned();
    assert_eq!(
        (assembly.matches("NoContraction").count(), assembly.contains("Fma")),
        (5, false),
        "{assembly}"
    );
}

#[test]
fn patch_constants_have_other_locations_than_control_points() {
    let source = "// profile: ds_5_0
        struct Point { float4 p : POSITION; float4 c : COLOR; };
        struct Patch { float edges[3] : SV_TessFactor; float inside : SV_InsideTessFactor; float2 j : J; };
        [domain(\"tri\")] float4 main(Patch k, OutputPatch<Point, 3> v) : SV_Position { return v[0].p + v[1].c * k.j.x; }";
    let shader = compiled("spirv", source, |it| it.vulkan = Vulkan::V1_0);
    validate::spirv_for("vulkan1.0", shader.code.words().unwrap()).unwrap();
    let inputs = &shader.reflection.unwrap().module.entry_points[0].inputs;
    let places: Vec<_> = inputs.iter().filter_map(|it| Some((it.location?, it.patch))).collect();
    assert_eq!(places, [(29, true), (0, false), (1, false)]);
}
