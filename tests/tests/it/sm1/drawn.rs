//! The cases of `tests/src/sm1/drawn.txt`, against their written values and against Direct3D 9.

use super::assembled;
use shader_tests::fxc::Fxc;
use shader_tests::rig::{OPTIMISED_ROUTES, ROUTES, Route};
use shader_tests::sm1::{Case, SIZE, cases, draw_in_direct3d_9};

/// Direct3D 9 asks for 15 bits of `pow`, and for 10 of `expp`.
const TOLERANCE: f32 = 1.0 / 8192.0;
const CHECKED_PIXEL: usize = 2 * SIZE as usize + 1;

fn agree(got: &[f32], wanted: &[f32]) -> bool {
    let is_near =
        |(got, wanted): (&f32, &f32)| (got - wanted).abs() <= TOLERANCE * wanted.abs().max(1.0);
    got.len() == wanted.len() && got.iter().zip(wanted).all(is_near)
}

fn assert_drawn(cases: &[Case], routes: &[Route]) {
    let mut failures = Vec::new();
    for case in cases {
        let ((rig, target), mut ran) = (case.rig(), 0);
        rig.check_by(routes, |job, route| {
            let pixel = &job.floats(target)[4 * CHECKED_PIXEL..][..4];
            ran += 1;
            if !agree(pixel, &case.expected) {
                failures
                    .push(format!("{}, {route:?}: {pixel:?}, not {:?}", case.name, case.expected));
            }
        });
        if ran < routes.len() {
            failures.push(format!("{}: a route was skipped", case.name));
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
fn listings_draw_their_values_as_spirv() {
    assert_drawn(&cases(), &[ROUTES[0], OPTIMISED_ROUTES[1], Route::Wgsl]);
}

#[test]
fn listings_draw_their_values_as_glsl() {
    assert_drawn(&cases(), &[Route::Glsl("glsl120"), ROUTES[2], OPTIMISED_ROUTES[3]]);
}

/// Each stage is compiled alone, so only the conventions join them.
#[test]
fn a_stage_from_source_meets_one_from_bytecode() {
    let settings = "mixed\n> c2 1 2 3 4\n> b1 1\n> expect 1.25 1 1.5 1";
    let source = [
        "// profile: vs_2_0
        float4 gain : register(c2); bool doubles : register(b1);
        void main(float4 colour : COLOR, inout float4 at : POSITION, out float2 uv : TEXCOORD3, out float4 lit : COLOR1) {
            uv = gain.xy; lit = colour; [branch] if (doubles) lit *= 2;
        }",
        "// profile: ps_2_0
        sampler other : register(s1);
        float4 main(float4 lit : COLOR1, float2 uv : TEXCOORD3) : COLOR {
            return float4(lit.x + tex2D(other, uv + 0.125).w, lit.y, lit.z + uv.y / 4, lit.w);
        }",
    ];
    let bytecode = [
        "vs_2_0 dcl_color v5 dcl_position v2
        mov oPos, v2 mov oT3.xy, c2 mov r0, v5 if b1 add r0, r0, r0 endif mov oD1, r0",
        "ps_2_0 def c0, 0.125, 0.25, 0, 0 dcl v1 dcl t3.xy dcl_2d s1
        add r0.xy, t3, c0.x texld r1, r0, s1
        mov r0, v1 add r0.x, r0.x, r1.w mad r0.z, t3.y, c0.y, r0.z mov oC0, r0",
    ];
    let mixed = [[source[0], bytecode[1]], [bytecode[0], source[1]]].map(|stages| {
        let mut case = Case::parse(settings);
        case.stages = stages.map(str::to_owned);
        case
    });
    assert_drawn(&mixed, &[ROUTES[0], Route::Glsl("glsl120"), ROUTES[2], Route::Glsl("essl100")]);
}

#[test]
#[ignore = "a step of tests/run-long"]
fn listings_draw_what_direct3d_9_draws_under_wine() {
    let cases = Vec::from_iter(cases().into_iter().filter(|case| case.wine_lacks.is_none()));
    let drawn =
        draw_in_direct3d_9(&cases, format!("{}/direct3d9", env!("CARGO_TARGET_TMPDIR")).as_ref());
    assert_eq!(drawn.len(), cases.len());
    let mut failures = Vec::new();
    for (case, theirs) in cases.iter().zip(drawn) {
        let (rig, target) = case.rig();
        rig.check_by(&[ROUTES[0], Route::Glsl("glsl120")], |job, route| {
            let ours = job.floats(target);
            let mut pixels = ours.chunks(4).zip(theirs.chunks(4));
            if let Some((ours, theirs)) = pixels.find(|(ours, theirs)| !agree(ours, theirs)) {
                failures
                    .push(format!("{}, {route:?}: {ours:?}, and under Wine {theirs:?}", case.name));
            }
        });
    }
    println!("direct3d9 cases={} differences={}", cases.len(), failures.len());
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

/// Microsoft's assembler also validates.
#[test]
#[ignore = "a step of tests/run-long"]
fn microsofts_assembler_gives_the_same_tokens() {
    let (mut fxc, mut failures) = (Fxc::start(), Vec::new());
    for case in cases().iter().filter(|case| case.fxc_differs.is_none()) {
        for listing in &case.stages {
            match fxc.compile(listing, "--assemble") {
                Ok(theirs) if theirs == assembled(listing) => {}
                other => {
                    failures.push(format!("{}: {:?}", case.name, other.map(|_| "other tokens")))
                }
            }
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}
