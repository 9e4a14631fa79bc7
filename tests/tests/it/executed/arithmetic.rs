//! Arithmetic and conversions.

use super::{compute, computes};
use shader_tests::bits;
use shader_tests::rig::{ROUTES, Rig};

const NAN: f32 = f32::NAN;
const INF: f32 = f32::INFINITY;
const SIGN: u32 = 1 << 31;

fn doubles(first: f64, second: f64) -> [u32; 4] {
    let [a, b] = [first, second].map(f64::to_bits);
    [a as u32, (a >> 32) as u32, b as u32, (b >> 32) as u32]
}

#[test]
fn moves_keep_every_bit() {
    let odd = bits![0x7fa0_0001, 1, SIGN, 0xffc1_2345_u32];
    computes(
        "mov r0.xyzw, r4.xyzw \n movc r1.xyzw, r4.zzzz, r4.xyzw, l(1.0, 1.0, 1.0, 1.0)",
        &[odd],
        &[odd, odd].concat(),
    );
}

#[test]
fn conditions_test_bits_and_true_is_all_ones() {
    let code = "movc r0.xy, r4.xyxx, l(1, 1, 0, 0), l(2, 2, 0, 0)
        eq r0.z, r4.x, r4.y
        mov r0.w, l(0)
        if_nz r4.x
          and r0.w, r0.z, l(1.0)
        endif
        ilt r1.x, r4.x, r4.y
        iadd r1.x, r1.x, r1.x
        itof r1.y, r0.z";
    computes(code, &[bits![-0.0, 0, 0, 0]], &bits![1, 2, -1, 1.0, -2, -1.0]);
}

#[test]
fn sources_are_read_before_destinations_are_written() {
    let inputs = [bits![7, 2, 0, 1], bits![10, 20, 30, 40]];
    computes("mov r0.xyzw, r4.xyzw \n mov r0.xy, r0.yxxx", &inputs, &[2, 7, 0, 1]);
    computes("mov r0.xy, r4.xyxx \n udiv r0.x, r0.y, r0.x, r0.y", &inputs, &[3, 1]);
    let swap = "mov r0.xyzw, r4.xyzw \n mov r1.xyzw, r5.xyzw \n swapc r0.xyzw, r1.xyzw, r0.xyzw, r0.xyzw, r1.xyzw";
    computes(swap, &inputs, &[10, 20, 0, 40, 7, 2, 30, 1]);
    computes(
        "mov r0.x, r4.z \n sincos r0.x, r0.y, r0.x \n round_ne r0.xy, r0.xyxx \n ftou r0.xy, r0.xyxx",
        &inputs,
        &[0, 1],
    );
}

#[test]
fn wide_results_come_high_half_first_and_may_be_dropped() {
    let code = "imul r0.x, r0.y, r4.x, r4.y
        umul r0.z, r0.w, r4.x, r4.y
        imul null, r1.x, r4.y, r4.z
        udiv null, r1.y, r4.y, r4.z
        uaddc r1.z, r1.w, r4.x, r4.z
        usubb r2.x, r2.y, r4.z, r4.x
        imad r2.z, r4.x, r4.z, r4.z
        umad r2.w, r4.z, r4.z, r4.x";
    computes(
        code,
        &[bits![-2, 0x4000_0001, 3, 0]],
        &bits![-1, 0x7fff_fffe, 0x4000_0000, 0x7fff_fffe, 0xc000_0003_u32, 2, 1, 1, 5, 1, -3, 7],
    );
}

#[test]
fn modifiers_take_the_type_of_the_opcode() {
    let code = "iadd r0.x, -r4.x, l(0) \n mov r0.y, -r4.y \n mov r0.z, -|r4.z| \n add r0.w, |r4.z|, -r4.y \n ineg r1.x, r4.w";
    computes(code, &[bits![5, 5.0, -3.0, i32::MIN]], &bits![-5, -5.0, -3.0, -2.0, i32::MIN]);
}

#[test]
fn min_max_and_saturate_drop_nan() {
    let code = "min r0.xyzw, r4.xyzw, r5.xyzw \n max r1.xyzw, r4.xyzw, r5.xyzw \n mov_sat r2.xyzw, r4.xyzw \n add_sat r3.x, r4.w, -r4.w";
    let expected = bits![2.0, -3.0, NAN, 1.0, 2.0, -3.0, NAN, INF, 0.0, 0.0, 0.0, 1.0, 0.0];
    computes(code, &[bits![NAN, -3.0, NAN, INF], bits![2.0, NAN, NAN, 1.0]], &expected);
}

/// What is no longer NaN may be compared by its bits, and what is finite by the target's own `min`.
#[test]
fn extremes_of_extremes_are_right_for_every_kind_of_number() {
    let code = "max r4.xyzw, r4.xyzw, l(-8.0, -8.0, -8.0, -8.0)
        min r0.xyzw, r4.xyzw, l(2.0, 2.0, 2.0, 2.0)
        mov_sat r1.xyzw, r4.xyzw
        max r2.xyzw, r0.xyzw, r1.wzyx
        min r3.xyzw, r4.xyzw, l(-1.0, -1.0, -1.0, -1.0)";
    let rows = [
        [-8.0, -3.0, 0.5, 2.0],
        [0.0, 0.0, 0.5, 1.0],
        [1.0, 0.5, 0.5, 2.0],
        [-8.0, -3.0, -1.0, -1.0],
    ];
    computes(
        code,
        &[bits![NAN, -3.0, 0.5, INF]],
        rows.map(|it| it.map(f32::to_bits)).as_flattened(),
    );
    let negative = bits![0xffc0_0000_u32, -INF, -0.5, 3e38];
    computes("mov_sat r0.xyzw, r4.xyzw", &[negative], &bits![0.0, 0.0, 0.0, 1.0]);
}

#[test]
fn a_float_that_is_bounded_on_one_side_keeps_its_other_guards() {
    let code = "max r5.xyzw, r4.xyzw, l(0, 0, 0, 0) \n min r6.xyzw, r4.xyzw, l(4.0, 4.0, 4.0, 4.0)
        ftoi r0.xyzw, r5.xyzw \n ftoi r1.xyzw, r6.xyzw \n ftou r2.xyzw, r6.xyzw";
    let expected = bits![0, 0, 0, i32::MAX, 4, i32::MIN, -2, 4, 4, 0, 0, 4];
    computes(code, &[bits![NAN, -INF, -2.0, INF]], &expected);
    let code = "max r5.xyzw, r4.xyzw, l(0, 0, 0, 0) \n log r0.xy, r5.xwxx \n log r0.zw, |r4.xxxy|
        mov_sat r6.x, r4.z \n log r1.x, r6.x \n f32tof16 r1.y, r5.w";
    computes(code, &[bits![NAN, -INF, -2.0, INF]], &bits![-INF, INF, NAN, INF, -INF, 0x7c00]);
}

#[test]
fn only_ne_is_true_of_nan() {
    let code =
        "eq r0.x, r4.x, r4.x \n ne r0.y, r4.x, r4.x \n lt r0.z, r4.x, r4.y \n ge r0.w, r4.x, r4.y
        not r1.xy, r0.zwzz
        mov r1.z, l(0)
        if_z r0.z
          mov r1.z, l(1)
        endif";
    computes(code, &[bits![NAN, 1.0, 0, 0]], &bits![0, -1, 0, 0, -1, -1, 1]);
}

#[test]
fn infinities_and_nan_propagate() {
    let code = "mul r0.x, r4.x, r4.z \n add r0.y, r4.x, -r5.x \n div r0.z, l(1.0), r4.y \n div r0.w, r4.y, r4.y
        rsq r1.x, r4.z \n log r1.y, r4.z \n sqrt r1.z, r4.w \n add r1.w, r4.y, r4.z \n rcp r2.x, r4.x";
    computes(
        code,
        &[bits![INF, -0.0, 0.0, -1.0], bits![INF, 0, 0, 0]],
        &bits![NAN, NAN, -INF, NAN, INF, -INF, NAN, 0.0, 0.0],
    );
}

#[test]
fn denormals_are_flushed_in_floats_and_kept_in_doubles() {
    let mut rig = Rig::default();
    rig.options.denormal_modes = true;
    rig.buffer("b0", &[1, 0, 0, 0]);
    let output = rig.buffer("u0", &[9; 3]);
    let code = "dadd r0.xy, cb0[0].xyxy, cb0[0].xyxy \n add r0.z, cb0[0].x, cb0[0].x";
    rig.dispatch(&compute("dcl_constantbuffer cb0[1], immediateIndexed", code, 3));
    // GLSL has no way to ask.
    rig.check_by(&ROUTES[..2], |job, _| assert_eq!(job.words(output), [2, 0, 0]));
}

/// The lifter knows these registers as floats, and must still not compare them as floats.
#[test]
fn a_computed_minus_zero_is_true() {
    let code = "mov r1.xy, -r4.xyxx
        movc r0.xy, r1.xyxx, l(1, 1, 0, 0), l(2, 2, 0, 0)
        mov r0.z, l(2)
        if_nz r1.x
          mov r0.z, l(1)
        endif";
    computes(code, &[bits![0.0, -0.0, 0, 0]], &[1, 2, 1]);
}

#[test]
fn constant_fields_differ_by_lane_and_stop_at_the_top() {
    let code = "ubfe r0.xyzw, l(5, 6, 7, 31), l(0, 5, 28, 1), r4.xxxx
        ushr r1.xy, r4.xyxx, l(27, 27, 0, 0)
        and r1.xy, r1.xyxx, l(-1, -1, 0, 0)
        ushr r1.zw, r4.xxxy, l(0, 0, 30, 30)
        and r1.zw, r1.zzzw, l(0, 0, 7, 7)";
    let expected = [0x18, 0x33, 0xf, 0x791a_2b3c, 0x1e, 0x8, 3, 1];
    computes(code, &[[0xf234_5678, 0x4000_0000, 0, 0]], &expected);
}

#[test]
fn shifts_use_five_bits_of_the_count() {
    let code = "ishl r0.xy, r4.xxxx, r4.zwzz \n ishr r0.z, r4.y, r4.z \n ushr r0.w, r4.y, r4.w \n ishl r1.x, r4.x, l(34) \n ishr r1.y, r4.y, l(76)";
    computes(
        code,
        &[bits![3, SIGN, 33, -1]],
        &bits![6, SIGN, 0xc000_0000_u32, 1, 12, 0xfff8_0000_u32],
    );
}

#[test]
fn division_by_zero_gives_all_ones() {
    let code = "udiv r0.xyz, r1.xyz, r4.xyzx, r5.xyzx \n udiv r0.w, r1.w, r4.x, l(0)";
    computes(
        code,
        &[bits![7, 0, -1, 0], bits![0, 0, 2, 0]],
        &bits![-1, -1, i32::MAX, -1, -1, -1, 1, -1],
    );
}

#[test]
fn conversions_to_integers_truncate_and_saturate() {
    let inputs = [
        bits![-1.9, NAN, 2147483648.0, -INF],
        bits![2147483520.0, 4294967040.0, 4294967296.0, 1.9],
    ];
    computes(
        "ftoi r0.xyzw, r4.xyzw \n ftoi r1.xyzw, r5.xyzw",
        &inputs,
        &bits![-1, 0, i32::MAX, i32::MIN, 2147483520, i32::MAX, i32::MAX, 1],
    );
    computes(
        "ftou r0.xyzw, r4.xyzw \n ftou r1.xyzw, r5.xyzw",
        &inputs,
        &bits![0, 0, SIGN, 0, 2147483520, 4294967040_u32, -1, 1],
    );
    let code =
        "dtoi r0.xy, r4.xyzw \n dtoi r0.zw, r5.xyzw \n dtou r1.xy, r4.xyzw \n dtou r1.zw, r5.xyzw";
    computes(
        code,
        &[doubles(-2.9, 1e10), doubles(f64::NAN, 2147483647.5)],
        &bits![-2, i32::MAX, 0, i32::MAX, 0, -1, 0, i32::MAX],
    );
    computes(
        "itof r0.x, r4.x \n utof r0.y, r4.x",
        &[bits![i32::MIN, 0, 0, 0]],
        &bits![-2147483648.0, 2147483648.0],
    );
}

#[test]
fn bit_fields_wrap_their_operands_and_stop_at_bit_31() {
    let inputs = [
        bits![4, 32, 8, 36],
        bits![4, 4, 28, 40],
        bits![0x9abc_def0_u32, -1, 0x9abc_def0_u32, 0x700],
    ];
    computes("ubfe r0.xyzw, r4.xyzw, r5.xyzw, r6.xyzw", &inputs, &[0xf, 0, 9, 7]);
    computes("ibfe r0.xyzw, r4.xyzw, r5.xyzw, r6.xyzw", &inputs, &bits![-1, 0, -7, 7]);
    computes(
        "bfi r0.xyzw, r4.xyzw, r5.xyzw, l(0x35, 0x35, 0x35, 0x35), r6.xyzw",
        &inputs,
        &[0x9abc_de50, u32::MAX, 0x5abc_def0, 0x500],
    );
    computes(
        "ubfe r0.x, l(8), l(28), r6.x \n ibfe r0.y, l(8), l(28), r6.x \n bfi r0.z, l(0), l(3), r6.y, r6.w",
        &inputs,
        &bits![9, -7, 0x700],
    );
}

#[test]
fn first_bits_count_from_the_top() {
    let code = "firstbit_hi r0.xyzw, r4.xyzw \n firstbit_shi r1.xyzw, r4.xyzw \n firstbit_lo r2.xyzw, r4.xyzw \n countbits r3.xy, r4.ywyy \n bfrev r3.z, r4.z";
    computes(
        code,
        &[bits![0, -1, 0x10, -256]],
        &bits![-1, 0, 27, 0, -1, -1, 27, 24, -1, 0, 4, 8, 32, 24, 0x0800_0000],
    );
}

#[test]
fn precise_arithmetic_is_neither_fused_nor_reordered() {
    // 4097² is 16785409, which rounds to 16785408; fused, the difference would be 1.
    let code = "mul [precise(x)] r0.x, r4.x, r4.x
        add [precise(x)] r0.x, r0.x, -r4.y
        add [precise] r0.y, r4.z, r4.w
        add [precise] r0.y, r0.y, -r4.w
        mad [precise] r1.x, r4.x, r4.x, -r4.y
        mad [precise] r1.y, r5.x, r5.x, -r4.y
        eq r0.z, r1.x, r1.y";
    computes(
        code,
        &[bits![4097.0, 16785408.0, 1.0, 1e10], bits![4097.0, 0, 0, 0]],
        &bits![0.0, 0.0, -1],
    );
}

#[test]
fn halves_round_towards_zero() {
    let inputs = [
        bits![1.0009765, 1e6, -INF, 6e-8],
        bits![-65519.0, 1e-10, 6.1e-5, -0.0],
        bits![0x7bff, 0xfc00, 1, 0x1234_3c00],
    ];
    let code =
        "f32tof16 r0.xyzw, r4.xyzw \n f32tof16 r1.xyzw, r5.xyzw \n f16tof32 r2.xyzw, r6.xyzw";
    computes(
        code,
        &inputs,
        &bits![
            0x3c00,
            0x7bff,
            0xfc00,
            1,
            0xfbff,
            0,
            0x3ff,
            0x8000,
            65504.0,
            -INF,
            5.9604645e-8,
            1.0
        ],
    );
    computes(
        "f32tof16 r0.x, r4.x \n f16tof32 r0.x, r0.x",
        &[bits![0x7f80_0001, 0, 0, 0]],
        &bits![NAN],
    );
}

#[test]
fn doubles_take_two_components() {
    let inputs = [doubles(1.5, -2.0), doubles(0.25, 3.0), bits![0.5, 0, -7, 0]];
    computes(
        "dadd r0.xyzw, r4.zwxy, -r5.xyzw \n dmul r1.zw, |r4.xyzw|, d(0.0l, 4.0l) \n dmax r1.xy, r4.zwzw, r5.xyxy",
        &inputs,
        &[doubles(-2.25, -1.5), doubles(0.25, 8.0)].concat(),
    );
    computes(
        "ddiv r0.xy, r4.xyxy, r5.xyxy \n dfma r0.zw, r4.zwzw, r5.zwzw, r4.xyxy \n drcp r1.xy, r5.xyxy \n dmov_sat r1.zw, r5.xyzw",
        &inputs,
        &[doubles(6.0, -4.5), doubles(4.0, 1.0)].concat(),
    );
    computes("dmovc r0.xyzw, r6.yxyx, r4.xyzw, r5.xyzw", &inputs, &doubles(0.25, -2.0));
    computes(
        "ftod r0.zw, r6.x \n itod r0.xy, r6.z \n utod r1.xyzw, r6.zyzz",
        &inputs,
        &[doubles(-7.0, 0.5), doubles(4294967289.0, 0.0)].concat(),
    );
    computes(
        "dlt r0.yw, r4.xyzw, r5.xyzw \n dtof r0.xz, r4.xyzw \n dne r1.x, r4.xyxy, r5.xyxy",
        &inputs,
        &bits![1.5, 0, -2.0, -1, -1],
    );
    let ulp = f64::from(f32::EPSILON);
    computes(
        "dtof r0.xy, r4.xyzw",
        &[doubles(1.0 + ulp / 2.0, 1.0 + 1.5 * ulp)],
        &[0x3f80_0000, 0x3f80_0002],
    );
}

#[test]
fn sincos_is_accurate_over_a_hundred_pi() {
    const ALLOWED_ERROR: f64 = 0.0008;
    let angles = [-314.0_f32, -100.5, 3.5, 313.7];
    let mut rig = Rig::default();
    rig.buffer("b0", &angles.map(f32::to_bits));
    let output = rig.buffer("u0", &[0; 8]);
    rig.dispatch(&compute(
        "dcl_constantbuffer cb0[1], immediateIndexed",
        "sincos r0.xyzw, r1.xyzw, cb0[0].xyzw",
        8,
    ));
    let exact = [f64::sin, f64::cos].map(|function| angles.map(|angle| function(angle.into())));
    rig.check(|job, route| {
        for (got, want) in job.floats(output).into_iter().zip(exact.as_flattened()) {
            assert!((f64::from(got) - want).abs() <= ALLOWED_ERROR, "{route:?}: {got} for {want}");
        }
    });
}

#[test]
fn exp_and_log_are_base_two_at_any_precision() {
    let code = "exp r0.x, r4.x \n log r0.y, r4.y
        add r1.x {min16f}, r4.x {def32 as min16f}, l(0.5) {def32 as min16f}
        mov r0.z, r1.x {min16f as def32}
        iadd r1.y {min16i}, r4.z {def32 as min16i}, l(-9) {def32 as min16i}
        mov r0.w, r1.y {min16i as def32}";
    computes(code, &[bits![3.0, 16.0, 4, 0]], &bits![8.0, 4.0, 3.5, -5]);
}

#[test]
fn rounding_dot_products_and_msad() {
    let code = "round_ne r0.xy, r4.xyxx \n round_ni r0.z, r4.y \n round_pi r0.w, r4.y \n round_z r1.x, r4.y \n frc r1.y, r4.z
        dp2 r1.z, r4.xyxx, r4.zwzz \n dp3 r1.w, r4.xyzx, l(1.0, 1.0, 4.0, 9.0) \n dp4 r2.x, r4.xyzw, r4.wwww \n msad r2.y, r5.x, r5.y, r5.z";
    let expected =
        bits![2.0, -2.0, -2.0, -1.0, -1.0, 0.75, -3.625, 0.0, 5.5, 100 + 5 + 255 - 1 + 16];
    computes(
        code,
        &[bits![2.5, -1.5, -0.25, 2.0], bits![0x10_ff_00_0a, 0x20_01_77_05, 100, 0]],
        &expected,
    );
}

#[test]
fn a_precise_round_trip_through_a_float_rounds() {
    let code = "utof [precise(x)] r0.x, cb0[0].x \n ftoi [precise(x)] r0.x, r0.x
        itof [precise(y)] r0.y, cb0[0].x \n ftou [precise(y)] r0.y, r0.y";
    let mut rig = shader_tests::rig::Rig::default();
    rig.buffer("b0", &[0x69e1_4ea4, 0, 0, 0]);
    let output = rig.buffer("u0", &[0; 2]);
    rig.dispatch(&super::compute("dcl_constantbuffer cb0[1], immediateIndexed", code, 2));
    rig.expect(output, &[0x69e1_4e80; 2]);
}
