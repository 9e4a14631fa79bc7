//! Values that differ from those of later models.

use super::{compile, counting_constants, shade};
use shader_tests::rig::Rig;
use shaderc_cli::Fixes;
use std::f32::consts::{FRAC_PI_2, PI};

#[test]
fn what_would_be_infinite_vanishes_in_a_product_with_zero() {
    let pixel = "float4 main(float4 t : TEXCOORD0) : COLOR {
        return float4(rsqrt(t.x), log(t.x), exp(t.z), pow(t.x, -t.z)) * t.y + t.x / t.w + fmod(t.z, t.x) + 1;
    }";
    shade(Rig::default(), pixel, [0.0, 0.0, 500.0, 0.0], [1.0; 4]);
}

#[test]
fn on_request_every_product_with_zero_is_zero() {
    let pixel = "float4 huge; float2x2 m; float4 main(float4 t : TEXCOORD0) : COLOR {
        return float4(huge.x * t.x + dot(huge.xy, t.xy), lerp(t.y, huge.x, t.x), mul(t.xy, m).x, mul(mul(m, t.y * float2x2(0, 0, 1, 1)), t.yy).x);
    }";
    let (mut rig, infinity) = (Rig::default(), f32::INFINITY);
    rig.options.zero_products = true;
    rig.buffer(
        "b0",
        &[infinity, 3.0, 0.0, 0.0, 5.0, 7.0, 0.0, 0.0, infinity, 4.0, 0.0, 0.0].map(f32::to_bits),
    );
    shade(rig, pixel, [0.0, 2.0, 0.0, 0.0], [8.0, 2.0, 6.0, 40.0]);
}

#[test]
fn an_angle_has_a_value_just_outside_its_range() {
    let pixel =
        "float4 main(float4 t : TEXCOORD0) : COLOR { return float4(asin(t.xy), acos(t.xy) + 1); }";
    shade(
        Rig::default(),
        pixel,
        [1.0001, -1.0001, 0.0, 0.0],
        [FRAC_PI_2, -FRAC_PI_2, 1.0, PI + 1.0],
    );
}

#[test]
fn a_power_that_fxc_multiplies_out_keeps_its_sign() {
    let pixel = "float raise(float x, float n) { return pow(x, n); }
        float4 main(float4 t : TEXCOORD0) : COLOR { return float4(pow(t.x, 3), raise(t.x, 3), pow(t.x, t.y), round(2.5)); }";
    shade(Rig::default(), pixel, [-2.0, 3.0, 0.0, 0.0], [-8.0, -8.0, 8.0, 3.0]);
}

#[test]
fn integers_stay_floats_through_variables_calls_and_branches() {
    let pixel = "static int total = 2;
        static const int steps[2] = { 3, 5 };
        int grow(int n, inout int2 pair) { pair.y *= n; total += n * n; return n < 0 ? -n : n * n; }
        float4 main(float4 t : TEXCOORD0) : COLOR {
            int2 pair = t.xy;
            int big = grow(pair.x, pair), power = 1;
            for (int i = 0; i < 12; i++) { if (power > 0) power *= steps[pair.x > 0] * 2; }
            return float4(big, pair.y, total, power);
        }";
    shade(Rig::default(), pixel, [100000.5, -300000.5, 0.0, 0.0], [1e10, -3e10, 1e10, 1e12]);
}

#[test]
fn whole_quotients_and_remainders_are_exact() {
    let pixel = "float4 main(float4 t : TEXCOORD0) : COLOR {
        int4 n = t;
        return float4(n.x / n.y, n.x % n.y + 1, n.z / n.w, n.z % n.w);
    }";
    shade(Rig::default(), pixel, [123.25, 41.25, -17.5, 5.5], [3.0, 1.0, -3.0, -2.0]);
}

#[test]
fn an_integer_input_is_not_cut_down() {
    let pixel = "float4 list[4]; float4 main(int2 n : TEXCOORD0) : COLOR { return float4(n.x, list[n.y].xyz); }";
    shade(counting_constants(), pixel, [2.5, 1.9999, 0.0, 0.0], [2.5, 9.0, 10.0, 11.0]);
}

#[test]
fn the_bytes_of_a_colour_are_not_cut_down() {
    let pixel = "float4 main(float4 c : TEXCOORD0) : COLOR { return D3DCOLORtoUBYTE4(c); }";
    shade(Rig::default(), pixel, [0.5, 0.25, 1.0, 0.0], [255.002, 63.7505, 127.501, 0.0]);
}

#[test]
fn each_correction_has_its_switch() {
    let pixel = "float4 main(float4 t : TEXCOORD0) : COLOR { return float4(sqrt(t.x), t.x / t.y, (int)t.z * 3, round(t.w)); }";
    let text = |without: Fixes| {
        let compiled = compile("ps_3_0", pixel, |it| {
            (it.target, it.fixes) = ("glsl330".parse().unwrap(), !without)
        });
        compiled.unwrap().code.text().unwrap().to_owned()
    };
    for (fix, sign) in [
        (Fixes::ABSOLUTE, "sqrt(abs("),
        (Fixes::FINITE, "d3d_finite_divide("),
        (Fixes::FLOAT_INTEGERS, "trunc("),
        (Fixes::ROUNDING, "floor("),
    ] {
        assert!(text(Fixes::empty()).contains(sign) && !text(fix).contains(sign), "{fix:?}");
    }
}

#[test]
fn a_face_that_the_light_only_grazes_has_no_highlight() {
    let pixel =
        "float4 main(float4 t : TEXCOORD0) : COLOR { return lit(saturate(t.x), t.y, t.z); }";
    shade(Rig::default(), pixel, [-1.0, 0.5, 1.0, 0.0], [1.0, 0.0, 0.0, 1.0]);
}
