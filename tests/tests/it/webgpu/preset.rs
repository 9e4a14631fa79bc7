//! SPIR-V that naga, and so wgpu, can load.

use shader_tests::job::{Code, Command, Draw, Format, Job, Pass, Shader, Stage, Texture, Topology};
use shader_tests::{vulkan, webgpu};
use shaderc_cli::{Input, Options, compile};

pub(super) fn load(input: Input<'_>, mut options: Options) -> Result<naga::Module, String> {
    webgpu::as_spirv(&mut options);
    webgpu::load(&compile(input, &options).map_err(|it| it.to_string())?).map(|it| it.module)
}

#[test]
fn an_ordinary_compute_shader_loads() {
    let source =
        "StructuredBuffer<float4> from; RWStructuredBuffer<float4> to; RWByteAddressBuffer total;
        uint count; groupshared float4 tile[64];
        [numthreads(64, 1, 1)] void main(uint id : SV_DispatchThreadID, uint lane : SV_GroupIndex) {
            tile[lane] = from[id];
            GroupMemoryBarrierWithGroupSync();
            if (id < count) { to[id] = max(tile[63 - lane], 0); total.InterlockedAdd(0, 1); }
        }";
    let mut options = Options::default();
    options.profile = "cs_5_0".parse().ok();
    load(source.into(), options.clone()).unwrap();
    options.debug_source = true;
    for padding in [0, 70_000] {
        load(Input::from(&format!("{source}{}", " ".repeat(padding))), options.clone()).unwrap();
    }
}

#[test]
fn a_buffer_with_gaps_is_words_since_a_browser_would_close_them() {
    let mut options = Options::default();
    options.profile = "ps_5_0".parse().ok();
    for (place, keeps_members) in [("c1", true), ("c3", false)] {
        let source = format!(
            "cbuffer C {{ float a : packoffset(c0); float4 b : packoffset({place}); }};
            float4 main() : SV_Target {{ return a + b; }}"
        );
        let module = load(Input::from(&source), options.clone()).unwrap();
        let has_b = |ty: &naga::Type| matches!(&ty.inner, naga::TypeInner::Struct { members, .. } if members.len() == 2);
        assert_eq!(module.types.iter().any(|(_, ty)| has_b(ty)), keeps_members);
    }
}

#[test]
fn joined_registers_carry_their_values() {
    let source = "struct Between {
            float4 position : SV_Position; float2 a : A; float b : B;
            nointerpolation float c : C; nointerpolation int2 d : D;
        };
        Between vs(uint id : SV_VertexID) {
            Between o = { id == 1 ? 3 : -1, id == 2 ? 3 : -1, 0, 1, 1, 2, 3, 4, -5, 6 };
            return o;
        }
        float4 ps(Between i) : SV_Target { return float4(i.a.x + 10 * i.a.y, i.b, i.c, i.d.x * i.d.y); }";
    let shader = |(stage, entry): (Stage, &str)| {
        let mut options = Options::default();
        (options.profile, options.entry) =
            (format!("{entry}_5_0").parse().ok(), Some(entry.to_owned()));
        options.prepare_for_wgpu();
        load(source.into(), options.clone()).unwrap();
        let words = compile(source, &options).unwrap().code.words().unwrap().to_vec();
        Shader { stage, code: Code::Spirv(words) }
    };
    let mut job = Job::default();
    let target = job.texture(Texture::d2(Format::Float(4), 1, 1), &[]);
    job.passes.push(Pass {
        shaders: [(Stage::Vertex, "vs"), (Stage::Pixel, "ps")].map(shader).to_vec(),
        bindings: Vec::new(),
        command: Command::Draw(Draw::new(Topology::Triangles, 3, target)),
    });
    vulkan::run(&mut job).unwrap();
    assert_eq!(job.floats(target), [21.0, 3.0, 4.0, -30.0]);
}

#[test]
fn a_centroid_that_naga_forgets_has_a_warning() {
    let mut options = Options::default();
    options.profile = "ps_5_0".parse().ok();
    webgpu::as_spirv(&mut options);
    for (modes, is_kept) in [("centroid", false), ("noperspective centroid", true)] {
        let source = format!("float main({modes} float x : X) : SV_Target {{ return x; }}");
        let compiled = compile(&source, &options).unwrap();
        let module = webgpu::load(&compiled).unwrap().module;
        let input = &module.entry_points[0].function.arguments[0].binding;
        let Some(naga::Binding::Location { sampling, .. }) = input else { panic!("{input:?}") };
        assert_eq!(*sampling == Some(naga::Sampling::Centroid), is_kept);
        assert_eq!(compiled.warnings.is_empty(), is_kept);
    }
}
