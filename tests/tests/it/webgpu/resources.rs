//! Resources that WebGPU binds as something else, by what a shader reads and writes.

use super::{check, compile, expect, kernel, words_in_wgsl};
use shader_tests::bits;
use shader_tests::job::{Compare, Format, Sampler, Shape, Texture, View};
use shader_tests::rig::Rig;
use shaderc_cli::{Fixes, ImageFormat, Target};

/// The views are plain buffers, so the stated format is all that the shader goes by.
fn with_format(register: &str, format: &str) -> Rig {
    let mut rig = Rig::default();
    rig.options.image_formats.push((register.to_owned(), ImageFormat::from_name(format).unwrap()));
    rig
}

#[test]
fn a_typed_buffer_is_unpacked_by_its_format() {
    let cases: [(&str, &str, &[u32], [u32; 4]); 8] = [
        ("rgba8", "float4", &[0, 0xff00_ff00], bits![0.0, 1.0, 0.0, 1.0]),
        ("rgba8_snorm", "float4", &[0, 0x807f_8100], bits![0.0, -1.0, 1.0, -1.0]),
        ("rg16f", "float4", &[0, 0xc000_3800], bits![0.5, -2.0, 0.0, 1.0]),
        ("r16ui", "uint4", &[0x8002_0001], bits![0x8002, 0, 0, 1]),
        ("r8i", "int4", &[0x0000_fe01], bits![-2, 0, 0, 1]),
        ("rg8ui", "uint4", &[0x0403_0201], bits![3, 4, 0, 1]),
        ("rgba16i", "int4", &[0, 0, 0xffff_0001, 0x8000_7fff], bits![1, -1, 32767, -32768]),
        ("rg32f", "float4", &[1, 2], bits![0, 0, 0, 0]),
    ];
    for (format, ty, words, expected) in cases {
        let mut rig = with_format("t0", format);
        rig.buffer("t0", words);
        let output = rig.buffer("u0", &[1, 9, 9, 9]);
        let body = "uint4 texel = asuint(t[u[0]]); for (int i = 0; i < 4; i++) u[i] = texel[i];";
        rig.dispatch(&kernel(&format!("Buffer<{ty}> t;"), body));
        expect(&rig, output, &expected);
    }
}

#[test]
fn a_typed_buffer_is_packed_by_its_format() {
    let cases: [(&str, &str, &str, &[u32]); 5] = [
        ("rgba8", "float4", "-1, 0.2, 2, 1", &[9, 0xffff_3300]),
        ("rgba8_snorm", "float4", "-2, 0, 1, -1", &[9, 0x817f_0081]),
        ("rg16f", "float4", "0.5, -2, 7, 7", &[9, 0xc000_3800]),
        ("rgba8i", "int4", "-200, -1, 200, 1", &[9, 0x017f_ff80]),
        ("rgba16ui", "uint4", "1, 70000, 3, 4", &[9, 9, 0xffff_0001, 0x0004_0003]),
    ];
    for (format, ty, texel, expected) in cases {
        let mut rig = with_format("u1", format);
        rig.buffer("u0", &[1]);
        let output = rig.buffer("u1", &vec![9; expected.len()]);
        let body =
            format!("t[u[0]] = {ty}({texel}) * ({ty})u[0]; t[u[0] + 1] = 5; t[u[0] << 31] = 5;");
        rig.dispatch(&kernel(&format!("RWBuffer<{ty}> t : register(u1);"), &body));
        expect(&rig, output, expected);
    }
}

#[test]
fn a_format_that_is_not_stated_is_the_elements_with_a_warning() {
    let globals =
        "Buffer<float3> a; RWTexture2D<unorm float4> b; RWTexture2D<int3> c; RWBuffer<int> d;";
    let source =
        kernel(globals, "b[u[0].xx] = a[1].xyzz; c[u[1].xx] = 1; InterlockedAdd(d[0], 1);");
    let warnings = compile(Target::Wgsl, &source, |_| {}).unwrap().warnings;
    let starts: Vec<_> =
        warnings.iter().map(|it| it.message.split(" from ").next().unwrap()).collect();
    let expected = [("a", "rgb32f"), ("b", "rgba8"), ("c", "rgba32i")];
    assert_eq!(
        starts,
        expected
            .map(|(name, format)| format!("`{name}` has no stated format, so it takes {format}"))
    );
    assert!(warnings.iter().all(|it| it.location.as_ref().is_some_and(|at| at.line == 4)));
}

#[test]
fn an_array_of_resources_is_its_elements() {
    let mut rig = Rig::default();
    let views = [10, 20, 30].map(|word| View::StorageBuffer(rig.job.buffer(&[word, word + 1])));
    rig.bind_array("t2", 0, views.to_vec());
    let output = rig.buffer("u0", &[2, 0, 0]);
    let source = kernel(
        "StructuredBuffer<uint> parts[3] : register(t2);",
        "u[1] = parts[u[0]][1]; u[2] = parts[1][0];",
    );
    rig.dispatch(&source.replace("cs_5_0", "cs_5_1"));
    expect(&rig, output, &[2, 31, 20]);
}

#[test]
fn a_texture_is_both_compared_and_read() {
    let mut rig = Rig::default();
    let depths = rig.job.texture(Texture::d2(Format::Depth, 1, 1), &bits![0.25]);
    rig.bind("t0", View::Texture(depths));
    rig.bind("s0", View::Sampler(Sampler { compare: Some(Compare::Less), ..Sampler::default() }));
    rig.bind("s1", View::Sampler(Sampler::default()));
    let output = rig.buffer("u0", &[0; 3]);
    let body = "u[0] = t.SampleCmpLevelZero(c, 0, 0.125); u[1] = 8 * t.SampleLevel(s, 0, 0); u[2] = 16 * t.Load(0);";
    rig.dispatch(&kernel("Texture2D<float> t; SamplerComparisonState c; SamplerState s;", body));
    expect(&rig, output, &[1, 2, 4]);
}

#[test]
fn a_1d_array_keeps_its_layers_and_levels() {
    let mut rig = Rig::default();
    let lines = Texture {
        shape: Shape::D1Array,
        layers: 2,
        levels: 2,
        ..Texture::d2(Format::Float(1), 2, 1)
    };
    let lines = rig.job.texture(lines, &bits![1.0, 2.0, 3.0, 4.0, 5.0, 6.0]);
    rig.bind("t0", View::Texture(lines));
    rig.bind("s0", View::Sampler(Sampler::default()));
    let output = rig.buffer("u0", &[0; 6]);
    let body = "u[0] = t.SampleLevel(s, float2(0.25, 0.6), 0, 1); u[1] = t.Load(int3(0, 1, 1));
        u[2] = t.SampleLevel(s, float2(0.75, -3), 0); t.GetDimensions(1, u[3], u[4], u[5]);";
    rig.dispatch(&kernel("Texture1DArray<float> t; SamplerState s;", body));
    assert_eq!(words_in_wgsl(&rig, output), [4, 6, 2, 1, 2, 2]);
}

#[test]
fn buffers_keep_direct3ds_bytes() {
    let globals = "struct Pair { float a, b; };
        cbuffer Padded { Pair pairs[2] : packoffset(c1); float far : packoffset(c6.z); float3x2 tall : packoffset(c7); };
        cbuffer Words { float2x2 turn; float taps[2]; float tail; };
        struct Tight { float3 a; float3 b; }; StructuredBuffer<Tight> tight;";
    let body = "uint i = u[0]; u[0] = pairs[i].b; u[1] = far; u[2] = tall[2][i];
        u[3] = turn[i][1]; u[4] = taps[i]; u[5] = tail; u[6] = tight[i].b.y; u[7] = pairs[i + 100].a;";
    let counting: Vec<u32> = (0..36).map(|it| (it as f32).to_bits()).collect();
    let mut rig = Rig::default();
    for register in ["b0", "b1", "t0"] {
        rig.buffer(register, &counting);
    }
    let output = rig.buffer("u0", &[1; 8]);
    rig.dispatch(&kernel(globals, body));
    check(&rig, |job| assert_eq!(job.words(output), [9, 26, 34, 5, 12, 13, 10, 0]));
}

#[test]
fn an_index_past_an_array_in_a_constant_buffer_reads_the_next_register() {
    let mut rig = Rig::default();
    rig.buffer("b0", &(0..12).collect::<Vec<_>>());
    let output = rig.buffer("u0", &[2, 3]);
    let body = "u[0] = list[u[0]].y; u[1] = list[u[1]].y;";
    rig.dispatch(&kernel("cbuffer C { uint4 list[2]; uint4 next; };", body));
    expect(&rig, output, &[9, 0]);
}

#[test]
fn an_array_of_counters_is_its_elements() {
    for statement in ["w[u[0]][0] = w[u[0]].IncrementCounter();", "u[0] = w[1].IncrementCounter();"]
    {
        let source = kernel("RWStructuredBuffer<uint> w[2] : register(u1);", statement);
        let source = source.replace("cs_5_0", "cs_5_1");
        compile(Target::Wgsl, source, |it| it.fixes.remove(Fixes::BOUNDS)).unwrap();
    }
}
