//! Flags given to the library.

use shaderc_cli::arguments::{Request, RequestError};
use shaderc_cli::{Compiler, Diagnostic, Error, Majorness, Severity, StageInput, Target};

const PIXEL: &str = "float4 tint; float4 main() : SV_Target { return tint; }";
const STAGES: &str = "static float2 cut = float3(1, 2, 3);
    float4 VS(float4 p : POSITION) : SV_Position { return p * cut.x; }
    float4 PS() : SV_Target { return cut.y; }";

fn request(line: &str) -> Request {
    Request::parse(line.split_whitespace()).unwrap()
}

fn refusal(line: &str) -> String {
    Request::parse(line.split_whitespace()).unwrap_err().to_string()
}

fn messages(diagnostics: &[Diagnostic]) -> Vec<&str> {
    diagnostics.iter().map(|it| it.message.as_str()).collect()
}

fn misfit<T: std::fmt::Debug>(outcome: Result<T, Error>) -> RequestError {
    *outcome.unwrap_err().downcast_ref().unwrap()
}

#[test]
fn every_spelling_gives_the_same_options() {
    let ours = request("-T ps_5_0 -E Sky -D A=2 -I a/b --row-major --shift t:1=32");
    let theirs = request(r"/nologo /Tps_5_0 /ESky /DA=2 /I a\b /Zpr -fvk-t-shift 32 1");
    assert_eq!(format!("{ours:?}"), format!("{theirs:?}"));
    assert_eq!(ours.options.pack_matrix, Some(Majorness::Row));
    assert_eq!(ours.include, [std::path::Path::new("a/b")]);
}

#[test]
fn later_flags_override_and_an_error_changes_nothing() {
    let mut request = request("-T fx_2_0 -DA=1 -DB --target dxbc");
    request.add(["-T", "vs_4_0", "-DA=2"]).unwrap();
    request.add(["--target", "ir", "--nothing"]).unwrap_err();
    assert_eq!((request.effect, request.options.target), (None, Target::Dxbc));
    assert_eq!(request.options.defines, [("B".into(), "1".into()), ("A".into(), "2".into())]);
}

#[test]
fn a_later_profile_overrides_a_root_signature() {
    let mut request = request("-T rootsig_1_1");
    request.add(["-T", "ps_5_0"]).unwrap();
    let source = "float4 main() : SV_Target { return 1; }";
    assert!(request.compile(&mut Compiler::default(), source).unwrap().code.words().is_some());
}

#[test]
fn what_only_the_command_can_do_is_refused() {
    let lines =
        ["-o a.spv", "/Fh a.h", "a.hlsl", "@a.rsp", "--validate", "-O", "--stage vs_5_0", "--help"];
    for line in lines {
        assert!(refusal(line).contains("is not an option of the library"), "{line}");
    }
}

#[test]
fn a_mistake_is_one_line_that_names_it() {
    assert!(refusal("--flip-z").ends_with("did you mean --flip-y?"));
    assert!(refusal("--target webgl2").ends_with("did you mean essl300?"));
    assert_eq!(refusal("/T"), "/T: a value must follow");
    assert_eq!(refusal("--preset dawn").lines().count(), 1);
    assert!(refusal("-P --dump").contains("cannot be used with"));
}

#[test]
fn a_flag_without_a_use_is_a_warning_that_can_be_hidden_or_fatal() {
    let compile = |line| request(line).compile(&mut Compiler::default(), PIXEL);
    let warnings = compile("-T ps_5_0 --bottom-up").unwrap().warnings;
    assert_eq!(messages(&warnings), ["--bottom-up has no use here: it is for GLSL targets"]);
    assert_eq!(compile("-T ps_5_0 --bottom-up -w").unwrap().warnings, []);
    let error = compile("-T ps_5_0 --bottom-up /WX").unwrap_err();
    assert_eq!(error.diagnostics[0].severity, Severity::Error);
}

#[test]
fn a_pipeline_says_each_warning_once() {
    let stages = [("vs_5_0", "VS"), ("ps_5_0", "PS")]
        .map(|(profile, entry)| StageInput::source(STAGES, profile.parse().unwrap(), entry));
    let counts = |line| {
        let pipeline = request(line).compile_pipeline(&stages)?;
        Ok::<Vec<_>, Error>(pipeline.stages.iter().map(|it| it.1.warnings.len()).collect())
    };
    assert_eq!(counts("-DA").unwrap(), [1, 0]);
    assert_eq!(counts("--bottom-up").unwrap(), [2, 0]);
    assert_eq!(counts("-w").unwrap(), [0, 0]);
    assert_eq!(counts("/WX").unwrap_err().diagnostics.len(), 1);
    assert_eq!(misfit(counts("-E VS")), RequestError::SharedEntryPoint);
    assert_eq!(misfit(counts("-P")), RequestError::NothingCompiled);
}

#[test]
fn an_effect_and_a_shader_are_not_taken_for_each_other() {
    let shader = request("-T fx_2_0").compile(&mut Compiler::default(), PIXEL);
    assert_eq!(misfit(shader), RequestError::IsEffect);
    assert_eq!(misfit(request("-T ps_5_0").compile_effect(PIXEL)), RequestError::NoEffectProfile);
}

#[test]
fn spirv_is_reflected_as_it_is_and_source_as_it_compiles() {
    let (request, compiler) = (request("-T ps_5_0 --shift b=7"), &mut Compiler::default());
    let spirv = request.compile(compiler, PIXEL).unwrap().code.to_bytes();
    for (input, warnings) in [(PIXEL.as_bytes(), 0), (&spirv, 1)] {
        let reflected = request.reflect(compiler, input).unwrap();
        assert!(reflected.reflection.to_string().contains("tint"));
        assert_eq!(reflected.warnings.len(), warnings);
    }
}

#[test]
fn a_flag_and_its_value_in_one_string_are_refused() {
    for word in ["-I include", "/T ps_5_0 /E main", "--target dxbc"] {
        assert!(Request::parse([word]).unwrap_err().to_string().ends_with("as two strings"));
    }
    Request::parse(["-I", "My Shaders", "-DA=1 + 2", "/IMy Shaders", "--include=a b"]).unwrap();
}

#[test]
fn a_macro_is_defined_as_by_its_flag() {
    let mut direct = request("-DA=1");
    direct.define("A", "2").unwrap();
    direct.define("2", "A").unwrap_err();
    assert_eq!(format!("{direct:?}"), format!("{:?}", request("-DA=2")));
}
