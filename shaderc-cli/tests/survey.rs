//! What a tool asks before it compiles.

use shaderc_cli::{Contents, Input, Options, Stage, Target, compile, entry_points};

fn listed(source: &str) -> Vec<(String, Option<Stage>)> {
    let found = entry_points(source, &Options::default()).unwrap();
    found.into_iter().map(|candidate| (candidate.name, candidate.stage)).collect()
}

#[test]
fn each_stage_is_told_by_its_attributes_or_outputs_and_then_compiles() {
    let source = r#"
        struct Base { float4 at : SV_Position; };
        struct Vertex : Base { float4 tint : COLOR0; };
        typedef struct { float4 first : SV_Target0; } Targets;
        struct Factors { float edges[3] : SV_TessFactor; float inside : SV_InsideTessFactor; };
        float helper(Vertex vertex) { return vertex.at.x; }
        Vertex place(float4 at : POSITION) { return (Vertex)at.x; }
        Factors factors() { return (Factors)1; }
        [domain("tri")] [partitioning("integer")] [outputtopology("triangle_cw")]
        [outputcontrolpoints(3)] [patchconstantfunc("factors")]
        Vertex hull(InputPatch<Vertex, 3> patch) { return patch[0]; }
        [domain("tri")]
        Vertex split(Factors factors, const OutputPatch<Vertex, 3> patch) { return patch[0]; }
        [maxvertexcount(1)] void emit(point Vertex one[1], inout PointStream<Vertex> to) {}
        namespace sky { namespace day { Targets shade() { return (Targets)1; } } }
        void depth(out float z : sv_depth) { z = 0; }
        [numthreads(1, 1, 1)] void clear() {}"#;
    let expected = [
        ("place", Stage::Vertex, "vs_5_0"),
        ("hull", Stage::Hull, "hs_5_0"),
        ("split", Stage::Domain, "ds_5_0"),
        ("emit", Stage::Geometry, "gs_5_0"),
        ("sky::day::shade", Stage::Pixel, "ps_5_0"),
        ("depth", Stage::Pixel, "ps_5_0"),
        ("clear", Stage::Compute, "cs_5_0"),
    ];
    assert_eq!(listed(source), expected.map(|(name, stage, _)| (name.to_owned(), Some(stage))));
    for (name, _, profile) in expected {
        let mut options = Options::default();
        (options.entry, options.profile) = (Some(name.into()), profile.parse().ok());
        compile(source, &options).unwrap_or_else(|error| panic!("{name}: {error}"));
    }
}

#[test]
fn a_function_whose_stage_is_in_doubt_is_listed_without_one() {
    let source = "float3 pass_on(float3 at : POSITION) : WORLD { return at; }
        void cut(float alpha : ALPHA) { clip(alpha); }
        void main() {}";
    assert_eq!(listed(source), ["pass_on", "cut", "main"].map(|name| (name.to_owned(), None)));
}

#[test]
fn prototypes_methods_and_earlier_overloads_are_left_out() {
    let source = "float4 declared() : SV_Target;
        struct Sky { float4 colour() : COLOR; };
        float4 Sky::colour() : COLOR { return 1; }
        float4 twice(float4 at : POSITION) : POSITION { return at; }
        float4 twice() : COLOR { return undeclared; }";
    assert_eq!(listed(source), [("twice".to_owned(), Some(Stage::Pixel))]);
}

#[test]
fn source_that_does_not_parse_is_an_error_with_its_place() {
    let error = entry_points(Input::from("\nvoid main( {").named("a.hlsl"), &Options::default());
    assert!(error.unwrap_err().to_string().starts_with("a.hlsl:2:12: error: "));
}

#[test]
fn contents_are_told_by_the_first_bytes() {
    let bytecode = dxbc_parse::text::assemble("ps_2_0\nmov oC0, c0").unwrap();
    let spirv = compile(&bytecode, &Options::default()).unwrap().code.to_bytes();
    assert_eq!(Input::from(&bytecode).contents(), Ok(Contents::Bytecode));
    assert_eq!(Input::from(&spirv).contents(), Ok(Contents::Spirv));
    assert_eq!(Input::from(b"\xff\xfea\0;\0").contents(), Ok(Contents::Source("a;".into())));
    assert!(Input::from(b"\x89PNG").contents().unwrap_err().to_string().contains("PNG"));
}

#[test]
fn every_target_that_has_a_name_is_listed() {
    let names: Vec<_> = Target::all().map(|target| target.to_string()).collect();
    assert!(Target::all().eq(names.iter().map(|name| name.parse().unwrap())));
    let refusal = "unknown".parse::<Target>().unwrap_err().to_string();
    for word in refusal.split([' ', ',']).filter(|word| word.parse::<Target>().is_ok()) {
        assert!(names.iter().any(|name| name == word), "{word} is not listed");
    }
}
