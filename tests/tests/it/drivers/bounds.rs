//! Accesses out of range, on a device without robustness.

use super::{compiled, text};
use shader_tests::bits;
use shader_tests::job::{Format, Texture, View};
use shader_tests::rig::Rig;
use shaderc_cli::Fixes;

/// Each far index would fault, and each near one would find a neighbour.
const INDICES: [u32; 4] = [1, 2, 0x00ff_ffff, u32::MAX];

#[test]
fn reads_outside_give_zero() {
    let mut rig = Rig::default();
    rig.buffer("b0", &INDICES);
    let texture = Texture { levels: 2, ..Texture::d2(Format::Float(1), 2, 2) };
    let texture = rig.job.texture(texture, &bits![1.0, 2.0, 3.0, 4.0, 5.0]);
    rig.bind("t0", View::Texture(texture));
    let texels = rig.job.buffer(&bits![6.0, 7.0]);
    rig.bind("t1", View::TexelBuffer(texels, Format::Float(1)));
    rig.buffer("t2", &bits![8.0, 9.0, 10.0, 11.0]);
    rig.buffer("t3", &bits![12.0, 13.0]);
    let output = rig.buffer("u0", &[0xdead; 24]);
    rig.dispatch(
        "// profile: cs_5_0
        uint4 at;
        Texture2D<float> image : register(t0);
        Buffer<float> texels : register(t1);
        StructuredBuffer<float2> pairs : register(t2);
        ByteAddressBuffer words : register(t3);
        RWStructuredBuffer<float> o;
        [numthreads(4, 1, 1)] void main(uint id : SV_GroupIndex) {
            uint i = at[id];
            o[id] = image[uint2(i, 0)];
            o[4 + id] = image.Load(int3(0, 0, i));
            o[8 + id] = image.Load(int3(i, 1, 0), int2(-1, 0));
            o[12 + id] = texels[i];
            o[16 + id] = pairs[i].y;
            o[20 + id] = asfloat(words.Load(4 * i));
        }",
    );
    let rows = [[2.0, 0.0], [5.0, 0.0], [3.0, 4.0], [7.0, 0.0], [11.0, 0.0], [13.0, 0.0f32]];
    let expected = rows.map(|[first, second]| [first.to_bits(), second.to_bits(), 0, 0]);
    rig.expect(output, expected.as_flattened());
}

#[test]
fn writes_and_atomics_outside_are_dropped() {
    let mut rig = Rig::default();
    rig.buffer("b0", &INDICES);
    let image = rig.job.texture(Texture::d2(Format::Uint(1), 2, 2), &[]);
    rig.bind("u0", View::StorageTexture(image));
    let (pairs, words) = (rig.buffer("u1", &[0; 4]), rig.buffer("u2", &[5, 6]));
    let olds = rig.buffer("u3", &[0xdead; 4]);
    rig.dispatch(
        "// profile: cs_5_0
        uint4 at;
        RWTexture2D<uint> image; RWStructuredBuffer<uint2> pairs; RWByteAddressBuffer words;
        RWStructuredBuffer<uint> olds;
        [numthreads(4, 1, 1)] void main(uint id : SV_GroupIndex) {
            uint i = at[id], old;
            image[uint2(i, 0)] = 7;
            pairs[i] = uint2(8, 9);
            words.InterlockedAdd(4 * i, 10, old);
            olds[id] = old;
        }",
    );
    rig.expect_all(&[
        (image, &[0, 7, 0, 0]),
        (pairs, &[0, 0, 8, 9]),
        (words, &[5, 16]),
        (olds, &[6, 0, 0, 0]),
    ]);
}

#[test]
fn the_part_of_a_store_that_is_inside_is_written() {
    for length in 1..=7 {
        let mut rig = Rig::default();
        rig.buffer("b0", &[4, 0xffff_fff0, 0, 0]);
        let buffers = ["u0", "u1"].map(|register| rig.buffer(register, &vec![9; length]));
        rig.dispatch(
            "// profile: cs_5_0
            uint near, far; RWByteAddressBuffer computed, constant;
            [numthreads(1, 1, 1)] void main() {
                computed.Store4(near, uint4(1, 2, 3, 4));
                computed.Store4(far, 8);
                constant.Store3(4, uint3(1, 2, 3));
                constant.Store2(16, uint2(4, 5));
                constant.Store(4, 6);
            }",
        );
        let [computed, constant] = [[9, 1, 2, 3, 4, 9, 9], [9, 6, 2, 3, 4, 5, 9]];
        rig.expect_all(&[(buffers[0], &computed[..length]), (buffers[1], &constant[..length])]);
    }
}

#[test]
fn one_test_serves_every_access_to_an_element() {
    let glsl = text(
        "glsl450",
        "// profile: cs_5_0
        struct Particle { float4 place, speed; }; RWStructuredBuffer<Particle> all;
        [numthreads(64, 1, 1)] void main(uint id : SV_DispatchThreadID) {
            all[id].place += all[id].speed;
            all[id].speed *= all[0].speed;
        }",
    );
    assert_eq!(glsl.matches(".length()").count(), 1, "{glsl}");
    assert_eq!(glsl.matches(" < ").count(), 1, "{glsl}");
}

#[test]
fn the_host_is_asked_for_what_no_guard_covers() {
    let source = |index: &str| {
        format!(
            "// profile: cs_5_0
            float4 list[4]; uint i; Texture2D image; RWStructuredBuffer<float4> o;
            [numthreads(1, 1, 1)] void main() {{ o[i] = image[uint2(i, 0)] + list[{index}]; }}"
        )
    };
    let host = |index, off| {
        compiled("spirv", &source(index), |it| it.fixes.remove(off)).reflection.unwrap().host
    };
    assert_eq!(host("i & 3", Fixes::empty()).features, [""; 0]);
    assert_eq!(host("i", Fixes::empty()).features, ["robustBufferAccess"]);
    let unguarded = host("1", Fixes::BOUNDS);
    assert_eq!(
        unguarded.features,
        ["robustBufferAccess", "robustBufferAccess2", "robustImageAccess2"]
    );
    assert_eq!(unguarded.extensions, ["VK_EXT_robustness2"]);
}
