//! The `.shader_test` scripts of the corpus and of `fixtures/scripts`, on each back end.

use shader_tests::shader_test::{
    DXBC, ESSL310, GLSL450, Kind, MODEL_2_SPIRV, MODEL_3_SPIRV, MODEL_3_WGSL, OPTIMISED_GLSL450,
    OPTIMISED_SPIRV, Outcome, SPIRV, WGPU, WGSL,
};

#[test]
fn scripts_hold_in_spirv() {
    SPIRV.check_corpus();
}

#[test]
fn scripts_hold_in_glsl450() {
    GLSL450.check_corpus();
}

#[test]
fn scripts_hold_in_essl310() {
    ESSL310.check_corpus();
}

#[test]
fn scripts_hold_in_optimised_spirv() {
    OPTIMISED_SPIRV.check_corpus();
}

#[test]
fn scripts_hold_in_optimised_glsl450() {
    OPTIMISED_GLSL450.check_corpus();
}

#[test]
fn scripts_hold_at_shader_model_2() {
    MODEL_2_SPIRV.check_corpus();
}

#[test]
fn scripts_hold_at_shader_model_3() {
    MODEL_3_SPIRV.check_corpus();
}

#[test]
fn scripts_hold_in_wgsl() {
    WGSL.check_corpus();
}

#[test]
fn scripts_hold_in_wgsl_at_shader_model_3() {
    MODEL_3_WGSL.check_corpus();
}

#[test]
fn scripts_hold_for_wgpu() {
    WGPU.check_corpus();
}

#[test]
fn scripts_hold_in_dxbc() {
    DXBC.check_corpus();
}

#[test]
fn our_own_scripts_hold() {
    for file in std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/fixtures/scripts")).unwrap()
    {
        let file = file.unwrap();
        let script = std::fs::read_to_string(file.path()).unwrap();
        for backend in [SPIRV, GLSL450, OPTIMISED_SPIRV, OPTIMISED_GLSL450, DXBC, WGSL, WGPU] {
            backend
                .check_script(&format!("{} {}", backend.name, file.file_name().display()), &script);
        }
    }
}

#[test]
fn the_runner_tells_right_from_wrong() {
    let script = "[pixel shader fail]
float4 main() : SV_Target { return 1; }
[pixel shader]
float4 main() : SV_Target { return nothing; }
[pixel shader fail(sm>=6)]
float4 tint;
float4 main() : SV_Target { return tint * 2; }
[test]
uniform 0 float4 0.5 1 1.5 2
todo draw quad
probe (0, 0, 640, 480) rgba (1, 2, 3, 4)
probe (3, 4) rgba (1.0000001, 2, 3, 4)
probe (3, 4) rgba (1.0000001, 2, 3, 4) 1
if(sm<4) probe (0, 0) r (9)";
    let summary = |finding: shader_tests::shader_test::Finding| match finding.outcome {
        Outcome::Passed => (finding.line, finding.kind, "passed"),
        Outcome::Failed(_) => (finding.line, finding.kind, "failed"),
        Outcome::Skipped(_) => (finding.line, finding.kind, "skipped"),
    };
    let expected = [
        (1, Kind::Reject, "failed"),
        (3, Kind::Accept, "failed"),
        (5, Kind::Accept, "passed"),
        (11, Kind::Probe, "passed"),
        (12, Kind::Probe, "failed"),
        (13, Kind::Probe, "passed"),
        (14, Kind::Probe, "skipped"),
    ];
    assert_eq!(SPIRV.run_script(script).into_iter().map(summary).collect::<Vec<_>>(), expected);
}
