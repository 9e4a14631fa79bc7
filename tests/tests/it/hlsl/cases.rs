//! The files in `fixtures/cases`, each against the result that its first lines state.

use super::{Built, build, build_with, offsets, options};
use shader_tests::shader_test::{SPIRV, WGSL};
use shader_tests::validate;
use shaderc_cli::{Majorness, Vulkan};
use spirv_read::reflect::DescriptorKind;

const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/fixtures/cases");

pub(super) fn source(name: &str) -> String {
    std::fs::read_to_string(format!("{FOLDER}/{name}.hlsl")).unwrap()
}

pub(super) fn stated<'a>(source: &'a str, key: &str) -> Option<&'a str> {
    source.lines().find_map(|line| line.strip_prefix("// ")?.strip_prefix(key)?.strip_prefix(": "))
}

/// Flags may follow it.
fn profile(source: &str) -> &str {
    stated(source, "profile").and_then(|it| it.split(' ').next()).unwrap()
}

pub(super) fn case(name: &str) -> Built {
    let source = source(name);
    build(profile(&source), &source)
}

/// Runs a case as a script's shader, between the script's resources and its commands.
#[track_caller]
pub(super) fn run(name: &str, resources: &str, commands: &str) {
    let source = source(name);
    let (stage, model) = profile(&source).split_once('_').unwrap();
    let (stage, model) = (if stage == "cs" { "compute" } else { "pixel" }, model.replace('_', "."));
    let options = if source.contains(" -Zpr\n") { "options: row-major" } else { "" };
    let source = source.replace("\n[", "\n [");
    let script = format!(
        "[require]\nshader model >= {model}\n{options}\n{resources}\n[{stage} shader]\n{source}\n[test]\n{commands}"
    );
    [SPIRV, WGSL].iter().for_each(|backend| backend.check_script(name, &script));
}

fn dispatch(name: &str, words: &[&str]) {
    let probes: String = words
        .iter()
        .enumerate()
        .map(|(at, word)| format!("probe uav 0 ({at}) rui ({word})\n"))
        .collect();
    let buffer = format!(
        "[uav 0]\nformat r32-uint\nsize (raw_buffer, {})\n{}",
        words.len(),
        "77 ".repeat(words.len())
    );
    run(name, &buffer, &format!("dispatch 1 1 1\n{probes}"));
}

#[test]
fn compute_cases_write_their_words() {
    let mut count = 0;
    for file in std::fs::read_dir(FOLDER).unwrap() {
        let name = file.unwrap().path().file_stem().unwrap().to_string_lossy().into_owned();
        if let Some(words) = stated(&source(&name), "expect-u0") {
            dispatch(&name, &words.split(' ').collect::<Vec<_>>());
            count += 1;
        }
    }
    assert!(count > 20, "only {count} cases state their words");
    dispatch("raw_atomic_int_literal", &["35", "30"]);
}

#[test]
fn append_counter_binding() {
    let built = case("append_counter_binding");
    assert_eq!(built.bindings(), "hits 0:384, hits_counter 0:512");
    assert_eq!(
        built.resource("hits").counter.as_ref().map(|it| (it.set, it.binding)),
        Some((0, 512))
    );
}

#[test]
fn cbuffer_array_tail() {
    assert_eq!(case("cbuffer_array_tail").offsets(), "taps@0 bias@40");
    let commands = "uniform 0 float4 1 2 9 9\nuniform 8 float4 10 20 5 9\ndraw quad\nprobe (0, 0) rgba (11, 22, 5, 1)";
    run("cbuffer_array_tail", "", commands);
}

#[test]
fn discard_keeps_derivatives() {
    let probes = "probe (6, 0, 7, 480) rgba (3, 0, 0, 1)\nprobe (7, 0, 8, 480) rgba (9, 9, 9, 9)";
    run("discard_keeps_derivatives", "", &format!("clear rtv 0 9 9 9 9\ndraw quad\n{probes}"));
}

#[test]
fn dx9_sampler() {
    let built = case("dx9_sampler");
    assert_eq!(built.bindings(), "paint 0:130");
    assert_eq!(built.resource("paint").kind, DescriptorKind::CombinedImageSampler);
    assert_eq!(built.outputs(), "COLOR0@0");
    let assembly = built.assembly();
    assert!(
        assembly.lines().any(|line| line.contains("OpVectorShuffle") && line.ends_with(" 1 0")),
        "{assembly}"
    );
}

#[test]
fn effect_blocks() {
    run("effect_blocks", "", "draw quad\nprobe (0, 0, 640, 480) rgba (0, 1, 0, 1)");
}

/// The line from y = 0.25 to 0.75 covers rows 60 to 180 of 480, and flipped rows 300 to 420.
#[test]
fn gs_flip_y() {
    let mut flipping = SPIRV;
    flipping.configure = |options| options.flip_y = options.profile == "gs_5_0".parse().ok();
    let script = format!(
        "[require]\nshader model >= 5.0\n[rtv 0]\nsize (2d, 1, 480)\n[input layout]\n0 r32g32-float POSITION\n[vb 0]\n0 0
[geometry shader]\n{}\n[pixel shader]\nfloat4 main() : SV_Target {{ return 1; }}
[test]\ndraw point list 1\nprobe (0, 0, 1, 299) r (0)\nprobe (0, 301, 1, 419) r (1)\nprobe (0, 421, 1, 480) r (0)",
        source("gs_flip_y").replace("\n[", "\n [")
    );
    flipping.check_script("gs_flip_y", &script);
}

#[test]
fn packoffset_gap() {
    assert_eq!(offsets(&case("packoffset_gap").resource("Spaced").members), [0, 16]);
}

#[test]
fn reflect_matrix_shape() {
    let built = case("reflect_matrix_shape");
    let shape = |at: usize| {
        let it = &built.table.uniforms[at].variable;
        (it.numbers.map(|(_, rows, columns)| (rows, columns)), it.major, it.offset, it.size)
    };
    assert_eq!(shape(0), (Some((2, 3)), Some(Majorness::Row), 0, 28));
    assert_eq!(shape(1), (Some((2, 3)), Some(Majorness::Column), 32, 40));
}

#[test]
fn reflect_unordered_offsets() {
    let built = case("reflect_unordered_offsets");
    let buffer = built.resource("Shuffled");
    assert_eq!(
        buffer.members.iter().map(|it| (it.offset, it.size)).collect::<Vec<_>>(),
        [(32, 16), (4, 4)]
    );
    assert_eq!((buffer.size, built.table.buffers[0].size), (Some(48), 48));
}

#[test]
fn row_major_in_constantbuffer() {
    run(
        "row_major_in_constantbuffer",
        "",
        "uniform 4 float4 5 6 7 8\ndraw quad\nprobe (0, 0) rgba (5, 6, 7, 8)",
    );
}

#[test]
fn structured_stride() {
    let buffer = "[uav 0]\nstride 32\nsize (buffer, 2)\n0 1 2 3 4 5 6 7";
    run(
        "structured_stride",
        buffer,
        "dispatch 1 1 1\nprobe uav 0 (15) r (6)\nprobe uav 0 (8, 0, 15, 1) r (0)",
    );
}

#[test]
fn unrolled_offset() {
    let mut options = options("ps_5_0");
    options.vulkan = Vulkan::V1_1;
    let built = build_with(&options, &source("unrolled_offset"));
    validate::spirv_for("vulkan1.1", &built.words).unwrap();
    assert_eq!(built.assembly().matches("OpImageSampleImplicitLod").count(), 3);

    let resources = "[srv 0]\nformat r32-float\nsize (2d, 5, 1)\n1 2 4 8 16\n[sampler 1]\nfilter point point point
[vertex shader]\nvoid main(out float2 at : TEXCOORD0, out float4 p : SV_Position, float2 q : POSITION) { at = 0.5; p = float4(q, 0, 1); }";
    run("unrolled_offset", resources, "draw quad\nprobe (0, 0) r (21)");
}
