//! The files in `fixtures/d3d9`, each against the result that its first lines state.

use super::{compile, counting_constants, expect_pixels, passing, reflect, table};
use shader_tests::bits;
use shader_tests::job::{Format, Sampler, Stage, Texture, View};
use shader_tests::rig::Rig;
use shaderc_cli::reflect::{BaseType, PipelineReflection};

const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/fixtures/d3d9");

struct Case {
    profile: String,
    text: String,
}

fn case(name: &str) -> Case {
    let text = std::fs::read_to_string(format!("{FOLDER}/{name}.hlsl")).unwrap();
    Case { profile: text.split_whitespace().nth(2).unwrap().to_owned(), text }
}

impl Case {
    /// The source of one stage, with its entry point as `main`.
    fn stage(&self, stage: &str) -> String {
        let (model, upper) = (&self.profile[2..], stage.to_uppercase());
        let (_, code) = self.text.split_once('\n').unwrap();
        format!("// profile: {stage}{model}\n#define {stage} main\n#define {upper} main\n{code}")
    }

    fn table(&self) -> String {
        table(&self.profile, &self.text)
    }
}

#[test]
fn every_file_is_named_here() {
    for file in std::fs::read_dir(FOLDER).unwrap() {
        let name = file.unwrap().path().file_stem().unwrap().to_string_lossy().into_owned();
        assert!(include_str!("faults.rs").contains(&format!("\"{name}\"")), "{name} has no test");
    }
}

#[test]
fn pixel_shaders_give_their_values() {
    for (name, input, expected) in [
        ("abs_in_pow_sqrt_log", [-0.25; 4], [2f32.powi(-32), 0.5, 2.0, -2.0]),
        ("constructor_as_lvalue", [1.0, 2.0, 3.0, 4.0], [3.0, 4.0, 1.0, 2.0]),
        ("diffuse_semantic", [0.5; 4], [0.5; 4]),
        ("es100_constant_argument_index", [0.0; 4], [10.0; 4]),
        ("int_is_float", [1e5; 4], [1.0; 4]),
        ("noise_in_unused_function", [0.0; 4], [1.0; 4]),
        ("round_half", [0.5, 1.5, 2.5, -1.5], [1.0, 2.0, 3.0, -1.0]),
        ("stateblock", [0.0; 4], [1.0; 4]),
        ("sv_position_in_ps3", [0.0; 4], [0.0, 0.0, 0.0, 1.0]),
        ("zero_times_inf", [0.0; 4], [0.0, 0.0, 0.0, 1.0]),
    ] {
        expect_pixels(counting_constants(), [&passing(input), &case(name).stage("ps")], &expected);
    }
    let stages = [passing([2.0; 4]), case("es100_dynamic_index").stage("ps")];
    expect_pixels(
        counting_constants(),
        [&stages[0], &stages[1]],
        &[0.0, 0.0, 0.0, 0.0, 9.0, 10.0, 11.0, 12.0],
    );
}

#[test]
fn stages_link_and_draw() {
    for (name, expected) in [
        ("d3d9_abs_roots", [2.0, 0.5, 2.0, 8.0]),
        ("d3d9_centroid_suffix", [1.0, 2.0, 3.0, 4.0]),
        ("d3d9_int_math", [3.0, -1.0, 20.0, 1e10]),
        ("d3d9_location", [0.0; 4]),
        ("d3d9_unwritten_varying", [1.0, 2.0, 5.0, 5.0]),
        ("d3d9_wider_input", [1.0, 2.0, 0.5, 0.5]),
        ("d3d9_zero_times_inf", [0.0, 0.0, 0.0, 1.0]),
        ("link_centroid", [0.0; 4]),
        ("link_int_varying", [0.0; 4]),
        ("link_unread_input", [0.0; 4]),
        ("link_wider_input", [0.0; 4]),
    ] {
        let case = case(name);
        let [vertex, pixel] = ["vs", "ps"].map(|stage| case.stage(stage));
        let reflections = [&vertex, &pixel].map(|text| reflect(&text[12..18], text));
        let inputs = &reflections[1].module.entry_points[0].inputs;
        assert!(
            inputs.iter().all(|it| it.location.is_some_and(|at| at < 16)),
            "{name}: {inputs:?}"
        );
        assert_eq!(PipelineReflection::new(reflections.into()).layout.conflicts, [], "{name}");

        // The only vertex buffer holds the position, so it stands in for the other attribute.
        let vertex = vertex
            .replace("inout float2 t : TEXCOORD0) {}", "out float2 t : TEXCOORD0) { t = 0; }");
        let vertex =
            vertex.replace("inout float t : TEXCOORD0) {}", "out float t : TEXCOORD0) { t = 0; }");
        let mut rig = Rig::default();
        rig.buffer("b0", &[0; 4]);
        // WGSL refuses `PSIZE` otherwise.
        rig.options.fixes.remove(shaderc_cli::Fixes::POINT_SIZE);
        expect_pixels(rig, [&vertex, &pixel], &expected);
    }
}

#[test]
fn registers_are_those_of_fxc() {
    for (name, expected) in [
        ("d3d9_register_order", "glowState+glow=s0 plain=s1"),
        ("dead_sampler_in_product", "B=s0"),
        ("matrix_tail_overlap", "World=c0:3 Tint=c3:1"),
        ("registers_packed", "Flag=b3:1 Scale=c0:1 Bias=c1:1 Count=i2:1"),
        ("texture_sampler_pairs", "S+A=s0 S+B=s1"),
    ] {
        assert_eq!(case(name).table(), expected, "{name}");
    }
}

#[test]
fn samples_are_where_fxc_takes_them() {
    let with_texture = || {
        let mut rig = Rig::default();
        rig.buffer(
            "b0",
            &bits![0.0, 0.0, 9.0, 9.0, 0.5, 0.0, 9.0, 9.0, 0.0, 0.5, 9.0, 9.0, 0.5, 0.5, 9.0, 9.0],
        );
        let texels =
            rig.job.texture(Texture::d2(Format::Float(1), 2, 2), &bits![1.0, 2.0, 4.0, 8.0]);
        rig.bind("s0", View::Combined(texels, Sampler::default()));
        rig
    };
    for (name, expected) in
        [("tex1d_row", [1.0, 0.0, 0.0, 1.0]), ("es100_counted_while", [15.0, 0.0, 0.0, 4.0])]
    {
        expect_pixels(with_texture(), [&passing([0.25; 4]), &case(name).stage("ps")], &expected);
    }
}

#[test]
fn vertex_shaders_are_valid_in_es_100() {
    for name in ["essl100_argument_loop", "essl100_array_argument", "essl100_uniform_loop"] {
        let Case { profile, text } = case(name);
        let compiled = compile(&profile, &text, |it| it.target = "essl100".parse().unwrap());
        let glsl = compiled.unwrap_or_else(|error| panic!("{name}: {error}"));
        shader_tests::validate::glsl(Stage::Vertex, glsl.code.text().unwrap()).unwrap();
    }
}

#[test]
fn attributes_are_floats_under_their_usages() {
    for (name, semantic, location) in
        [("int_attribute", "BLENDINDICES", 7), ("sv_position_attribute", "POSITION", 0)]
    {
        let Case { profile, text } = case(name);
        let reflection = reflect(&profile, &text);
        let input = &reflection.module.entry_points[0].inputs[0];
        assert_eq!((input.ty.base, input.location), (BaseType::Float, Some(location)));
        assert_eq!(reflection.direct3d.unwrap().inputs[0].semantic, semantic);
    }
}

#[test]
fn loose_uniforms_have_their_initialisers() {
    let text = case("const_global_default").text;
    let glsl = |target: &str| {
        compile("ps_3_0", &text, |it| it.target = target.parse().unwrap())
            .unwrap()
            .code
            .text()
            .unwrap()
            .to_owned()
    };
    assert!(
        glsl("glsl120").contains(
            "uniform float PI = 3.14159;\nuniform float W[3] = float[3](0.25, 0.5, 0.25);"
        ),
        "{}",
        glsl("glsl120")
    );
    assert!(glsl("glsl110").contains("uniform float PI;"));
}

#[test]
fn a_system_value_that_direct3d_9_lacks_is_refused() {
    let text = case("over_system_value_output").text;
    for semantic in
        ["SV_RenderTargetArrayIndex", "SV_ViewportArrayIndex", "SV_PrimitiveID", "SV_IsFrontFace"]
    {
        let error = compile("vs_3_0", &text.replace("SV_RenderTargetArrayIndex", semantic), |_| ())
            .unwrap_err();
        assert!(error.to_string().contains("is not an output of this stage"), "{error}");
    }
}
