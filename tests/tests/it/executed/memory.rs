//! Constant buffers, arrays, raw and structured buffers, atomics and shared memory.

use super::{compute, computes, reads};
use shader_tests::bits;
use shader_tests::job::{Command, Format, Texture, View};
use shader_tests::rig::{Rig, Route};

/// Reads words by register and component from a buffer whose word N holds N, as registers and as
/// the given members.
#[track_caller]
fn reads_members(members: &str, words: &[u32]) {
    let header = format!(
        "// Buffer Definitions:\n// cbuffer Data\n// {{\n{members}\n// }}\n// Resource Bindings:\n// ---\n// Data cbuffer NA NA cb0 1\n//\n"
    );
    let read = |(at, word): (usize, &u32)| {
        format!(
            "mov r{}.{}, cb0[{}].{}\n",
            at / 4,
            &"xyzw"[at % 4..][..1],
            word / 4,
            &"xyzw"[*word as usize % 4..][..1]
        )
    };
    let code: String = words.iter().enumerate().map(read).collect();
    for as_members in [false, true] {
        let mut rig = Rig::default();
        rig.options.buffer_members = as_members;
        rig.buffer("b0", &(0..32).map(|word| (word as f32).to_bits()).collect::<Vec<_>>());
        let output = rig.buffer("u0", &vec![0; words.len()]);
        rig.dispatch(
            &(header.clone()
                + &compute("dcl_constantbuffer cb0[8], immediateIndexed", &code, words.len())),
        );
        rig.expect(output, &words.iter().map(|&word| (word as f32).to_bits()).collect::<Vec<_>>());
    }
}

#[test]
fn constant_buffer_members_align_to_four_bytes() {
    let members = "// float a; // Offset: 0 Size: 4
        // float2 b; // Offset: 4 Size: 8
        // float3 c; // Offset: 16 Size: 12
        // float2x3 columns; // Offset: 32 Size: 40
        // row_major float2x3 rows; // Offset: 80 Size: 28
        // float4 last; // Offset: 112 Size: 16";
    reads_members(members, &[0, 1, 2, 6, 9, 12, 17, 22, 24, 26, 31]);
}

#[test]
fn a_member_fills_the_last_register_of_the_one_before() {
    let members = "// float3 list[2]; // Offset: 0 Size: 28
        // float after_list; // Offset: 28 Size: 4
        // struct Pair
        // {
        // float2 both; // Offset: 32
        // } pair; // Offset: 32 Size: 8
        // float2 after_pair; // Offset: 40 Size: 8
        // float2x2 matrix; // Offset: 48 Size: 24
        // float after_matrix; // Offset: 72 Size: 4
        // float4 last; // Offset: 112 Size: 16";
    reads_members(members, &[2, 6, 7, 9, 10, 11, 17, 18]);
}

#[test]
fn constant_buffers_are_indexed_past_their_declared_size() {
    let mut rig = Rig::default();
    rig.buffer("b1", &(0..4 * 4096).collect::<Vec<_>>());
    rig.buffer("b2", &[1; 8]);
    rig.buffer("b0", &[9, 4095, 0, 0]);
    let output = rig.buffer("u0", &[0xdead; 3]);
    let declarations = "dcl_constantbuffer cb0[1], immediateIndexed
        dcl_constantbuffer cb1[2], dynamicIndexed \n dcl_constantbuffer cb2[2], dynamicIndexed";
    let code = "mov r4.xy, cb0[0].xyxx \n mov r0.x, cb1[r4.x + 1].y \n mov r0.y, cb1[r4.y + 0].w \n mov r0.z, cb2[r4.x + 0].x";
    rig.dispatch(&compute(declarations, code, 3));
    rig.check(|job, route| {
        // WebGPU's buffers have the declared size. Direct3D promises nothing between that and the bound one.
        let is_declared_size = matches!(route, Route::Wgsl | Route::Wgpu);
        assert_eq!(job.words(output), if is_declared_size { [0; 3] } else { [41, 16383, 0] });
    });
}

#[test]
fn the_immediate_constant_buffer_reads_zero_out_of_range() {
    let code = "dcl_immediateConstantBuffer { { 1, 2, 3, 4}, { 5, 6.5, 7, 8} }
        mov r0.x, icb[r4.x + 1].y \n mov r0.y, icb[r4.y + 0].x \n mov r0.z, icb[r4.z + 0].x \n mov r0.w, icb[r4.z + 1].w";
    computes(code, &[bits![0, 2, -1, 0]], &bits![6.5, 0, 0, 4]);
}

#[test]
fn a_bad_array_index_harms_nothing_else() {
    let code = "dcl_indexableTemp x0[2], 4
        dcl_indexableTemp x1[3], 2
        dcl_tgsm_raw g0, 8
        dcl_tgsm_structured g1, 8, 2
        mov x1[r4.x + 1].xy, l(1, 2.5, 0, 0)
        mov x1[0].y, l(3)
        store_structured g1.xy, r4.x, l(0), l(4, 5, 0, 0)
        mov x0[r4.y + 0].xyzw, l(9, 9, 9, 9)
        mov x0[r4.z + 0].xyzw, l(9, 9, 9, 9)
        store_raw g0.x, r4.y, l(9)
        store_raw g0.x, r4.z, l(9)
        mov r0.xy, x1[r4.x + 1].xyxx
        mov r0.z, x1[r4.w + 0].y
        ld_structured r0.w, r4.x, l(4), g1.xxxx";
    computes(code, &[bits![1, 8, 0x1000_0000, 0]], &bits![1, 2.5, 3, 5]);
}

#[test]
fn raw_and_structured_offsets_are_bytes() {
    let mut rig = Rig::default();
    let words: Vec<u32> = (100..112).collect();
    rig.buffer("t0", &words);
    rig.buffer("t1", &words);
    let written = rig.buffer("u1", &[0; 6]);
    let declarations =
        "dcl_resource_raw t0 \n dcl_resource_structured t1, 12 \n dcl_uav_structured u1, 12";
    let code = "ld_raw r0.xy, cb0[0].x, t0.zxxx
        ld_structured r0.zw, cb0[0].y, cb0[0].z, t1.xxyx
        store_structured u1.xy, l(1), cb0[0].z, r0.zxxx
        ld_structured r1.xyz, l(1), l(0), u1.xyzx
        bufinfo r2.x, t0.xyzw \n bufinfo r2.y, t1.xxxx \n bufinfo r1.w, u1.xxxx";
    reads(&rig, declarations, code, &[20, 2, 4], &[107, 105, 108, 107, 0, 108, 107, 2, 48, 4]);
    rig.dispatch(&compute("dcl_uav_raw u1", "store_raw u1.xyz, l(8), l(1, 2, 3, 4)", 0));
    rig.expect(written, &[0, 0, 1, 2, 3, 0]);
}

#[test]
fn buffers_read_zero_and_drop_writes_out_of_range() {
    let mut rig = Rig::default();
    rig.buffer("t0", &[1, 2, 3, 4]);
    rig.buffer("u1", &[1, 2, 3, 4]);
    let code = "ld_raw r0.xyzw, cb0[0].x, t0.xyzw
        store_structured u1.xy, cb0[0].y, l(0), l(9, 9, 9, 9)
        store_structured u1.xy, cb0[0].z, l(0), l(9, 9, 9, 9)
        ld_structured r1.xy, cb0[0].y, l(0), u1.xyxx
        ld_structured r1.zw, l(0), l(0), u1.xxxy
        ld_structured r2.x, cb0[0].z, l(0), u1.xxxx";
    // The last index is one whose byte offset wraps to zero.
    reads(
        &rig,
        "dcl_resource_raw t0 \n dcl_uav_structured u1, 8",
        code,
        &[8, 2, 1 << 31],
        &[3, 4, 0, 0, 0, 0, 1, 2, 0],
    );
}

#[test]
fn typed_buffers_count_elements() {
    let mut rig = Rig::default();
    let [source, written] = [[1, 2, 3, 4, 5, 6], [0; 6]].map(|words| rig.job.buffer(&words));
    rig.bind("t0", View::TexelBuffer(source, Format::Uint(2)));
    rig.bind("u1", View::StorageTexelBuffer(written, Format::Sint(1)));
    let declarations = "dcl_resource_buffer (uint,uint,uint,uint) t0 \n dcl_uav_typed_buffer (sint,sint,sint,sint) u1";
    let code = "ld r0.xyzw, cb0[0].xxxx, t0.xyzw \n bufinfo r1.x, t0.xxxx \n bufinfo r1.y, u1.xxxx
        store_uav_typed u1.xyzw, cb0[0].xxxx, l(-5, 0, 0, 0) \n imm_atomic_imax r1.z, u1, cb0[0].x, l(-2) \n imm_atomic_exch r1.w, u1, cb0[0].x, l(0)";
    reads(&rig, declarations, code, &[2], &bits![5, 6, 0, 1, 3, 6, -5, -2]);
}

#[test]
fn atomics_return_the_old_value_in_every_kind_of_memory() {
    let steps = [
        ("exch", "l(12)"),
        ("iadd", "l(-2)"),
        ("and", "l(6)"),
        ("or", "l(9)"),
        ("xor", "l(-1)"),
        ("imax", "l(3)"),
        ("imin", "l(-4)"),
        ("umin", "l(5)"),
        ("umax", "l(-7)"),
        ("cmp_exch", "l(0), l(1)"),
        ("cmp_exch", "l(-7), l(8)"),
        ("exch", "l(0)"),
    ];
    for (declaration, place) in [
        ("dcl_uav_raw u1", "u1, cb0[0].y"),
        ("dcl_uav_structured u1, 8", "u1, cb0[0].xyxx"),
        ("dcl_tgsm_structured g0, 8, 2", "g0, cb0[0].xyxx"),
        ("dcl_uav_typed_texture2d (uint,uint,uint,uint) u2", "u2, cb0[0].xyxx"),
    ] {
        let mut rig = Rig::default();
        rig.buffer("u1", &[0; 4]);
        let image = rig.job.texture(Texture::d2(Format::Uint(1), 2, 5), &[]);
        rig.bind("u2", View::StorageTexture(image));
        let step = |(at, (name, values)): (usize, &(&str, &str))| {
            format!("imm_atomic_{name} r{}.{}, {place}, {values}\n", at / 4, &"xyzw"[at % 4..][..1])
        };
        let code = format!(
            "imm_atomic_exch r9.x, {place}, l(0) \n atomic_cmp_store {place}, l(0), l(77)\n"
        ) + &steps.iter().enumerate().map(step).collect::<String>();
        reads(
            &rig,
            declaration,
            &code,
            &[1, 4],
            &bits![77, 12, 10, 2, 11, -12, 3, -4, 5, -7, -7, 8],
        );
    }
}

#[test]
fn alloc_returns_the_old_count_and_consume_the_new() {
    let mut rig = Rig::default();
    rig.buffer("u1", &[0; 4]);
    rig.buffer("u2", &[0; 4]);
    let [first, second] = ["c1", "c2"].map(|register| rig.buffer(register, &[5]));
    let output = rig.buffer("u0", &[0; 3]);
    let code =
        "imm_atomic_alloc r0.x, u1 \n imm_atomic_alloc r0.y, u1 \n imm_atomic_consume r0.z, u2";
    rig.dispatch(&compute("dcl_uav_structured_opc u1, 4 \n dcl_uav_structured u2, 4", code, 3));
    rig.expect_all(&[(output, &[5, 6, 4]), (first, &[7]), (second, &[4])]);
}

#[test]
fn sync_orders_shared_and_uav_memory_across_a_group() {
    let listing = "cs_5_0
        dcl_uav_raw_glc u0
        dcl_input vThreadIDInGroupFlattened
        dcl_input vThreadGroupID.y
        dcl_temps 2
        dcl_tgsm_raw g0, 256
        dcl_thread_group 8, 4, 2
        ishl r0.x, vThreadIDInGroupFlattened.x, l(2)
        xor r0.y, r0.x, l(252)
        imad r0.zw, vThreadGroupID.yyyy, l(0, 0, 256, 256), r0.xxxy
        store_raw g0.x, r0.x, vThreadIDInGroupFlattened.x
        sync_g
        sync_g_t
        ld_raw r1.x, r0.y, g0.xxxx
        store_raw u0.x, r0.z, r1.x
        sync_uglobal
        sync_ugroup_t
        ld_raw r1.y, r0.w, u0.xxxx
        sync_uglobal_g_t
        imad r1.x, r1.y, l(100), r1.x
        store_raw u0.x, r0.z, r1.x
        ret";
    let mut rig = Rig::default();
    let output = rig.buffer("u0", &[0; 128]);
    rig.pass(&[listing], Command::Dispatch([1, 2, 1]));
    rig.expect(
        output,
        &(0..128).map(|thread| thread % 64 * 100 + 63 - thread % 64).collect::<Vec<_>>(),
    );
}

#[test]
fn thread_ids_place_each_thread() {
    let mut rig = Rig::default();
    let output = rig.buffer("u0", &[0; 8]);
    rig.pass(&[crate::fixtures::COMPUTE], Command::Dispatch([1, 2, 1]));
    rig.expect(output, &[1, 0, 11, 10, 101, 100, 111, 110]);
}

/// Reads element `v` of a range that starts at `t4` in space 2, from each of four threads.
fn reads_range(last: &str, index: &str, expected: [u32; 4]) {
    let listing = format!(
        "cs_5_1
        dcl_constantbuffer CB0[3:3][1], immediateIndexed, space=1
        dcl_resource_raw T0[4:{last}], space=2
        dcl_uav_raw U0[0:0], space=0
        dcl_input vThreadID.x
        dcl_temps 1
        dcl_thread_group 4, 1, 1
        mov r0.x, CB0[3][0].x
        and r0.y, vThreadID.x, l(1)
        ld_raw r0.z, l(0), T0{index}
        ishl r0.w, vThreadID.x, l(2)
        store_raw U0[0].x, r0.w, r0.z
        ret"
    );
    let mut rig = Rig::default();
    let constants = rig.job.buffer(&[2, 0, 0, 0]);
    rig.bind_array("b3", 1, vec![View::ConstantBuffer(constants)]);
    let views = [40, 50, 60].map(|word| View::StorageBuffer(rig.job.buffer(&[word])));
    rig.bind_array("t4", 2, views.to_vec());
    let output = rig.buffer("u0", &[0; 4]);
    rig.dispatch(&listing);
    rig.expect(output, &expected);
}

#[test]
fn range_indices_are_absolute_in_their_space() {
    reads_range("6", "[5].xxxx", [50; 4]);
    reads_range("6", "[r0.x + 4].xxxx", [60; 4]);
    reads_range("*", "[r0.x + 4].xxxx", [60; 4]);
}

#[test]
fn non_uniform_indices_differ_between_threads() {
    reads_range("6", "[r0.y + 5].xxxx {nonuniform}", [50, 60, 50, 60]);
}

#[test]
fn a_bad_index_into_shared_structures_takes_the_last_one() {
    let code = "store_structured g0.xyz, l(0), l(0), l(1, 2, 3, 0)
        store_structured g0.xyz, cb0[0].x, l(0), l(4, 5, 6, 0)
        ld_structured r0.xyz, cb0[0].y, l(0), g0.xyzx
        ld_structured r0.w, cb0[0].z, l(8), g0.xxxx";
    let indices = [3, 0x5555_5556, 0];
    reads(&Rig::default(), "dcl_tgsm_structured g0, 12, 3", code, &indices, &[4, 5, 6, 3]);
}
