//! Shaders that nobody means to write. Each gives valid output or an error.

use super::{TARGETS, assert_valid, compile, compile_as};
use shader_tests::job::Stage;
use shaderc_cli::Fixes;

#[track_caller]
fn assert_refused(input: impl AsRef<[u8]>, profile: &str, message: &str) {
    let error = compile_as(input.as_ref(), profile, "spirv", Fixes::all()).unwrap_err();
    assert!(error.contains(message), "{error}");
}

#[test]
fn a_function_may_never_return() {
    let source = "struct S { float a[2]; float3x2 m; }; S f() { for (;;) {} }
        float4 main(float x : X) : SV_Target { for (;;) if (x > 0) x = f().a[1]; }";
    for target in ["spirv", "glsl110", "glsl450", "essl300"] {
        assert_valid(&compile(source, target).unwrap(), Stage::Pixel);
    }
}

#[test]
fn an_ordered_view_outside_a_pixel_shader_needs_no_interlock() {
    let source =
        "RasterizerOrderedStructuredBuffer<uint> b; [numthreads(1, 1, 1)] void main() { b[0]++; }";
    for target in TARGETS {
        assert_valid(&compile_as(source, "cs_5_1", target, Fixes::all()).unwrap(), Stage::Compute);
    }
}

#[test]
fn a_constant_index_may_be_negative() {
    for place in ["structured[i]", "structured.Load(i)", "list[i]", "local[i]", "list[0][i]"] {
        let source = format!(
            "StructuredBuffer<float> structured; float4 list[4]; int n;
            float main() : SV_Target {{
                float local[2] = {{ 1, 2 }}; local[n] = 3; int i = 0; i--; return {place}.x;
            }}"
        );
        for fixes in [Fixes::all(), Fixes::empty()] {
            assert_valid(&compile_as(&source, "ps_5_0", "spirv", fixes).unwrap(), Stage::Pixel);
        }
    }
}

#[test]
fn no_profile_takes_a_group_past_the_limit() {
    for size in ["2147483648u, 16, 1", "1025, 1, 1", "1, 1, 65"] {
        for profile in ["cs_5_0", "cs_5_1"] {
            let source = format!("[numthreads({size})] void main() {{}}");
            assert_refused(source, profile, "at most 1024 threads, and 64 along z");
        }
    }
}

#[test]
fn a_tessellation_factor_past_its_domain_is_refused() {
    let source = include_str!("../../../fixtures/glsl/patch_hull.hlsl");
    assert_refused(source.replace("SV_TessFactor", "SV_TessFactor1"), "hs_5_0", "needs 3 of");
    for (value, index) in [("QUADEDGE", 4), ("QUADINT", 2), ("QUADEDGE", u32::MAX)] {
        let listing = format!(
            "// Patch Constant signature:
            // Name Index Mask Register SysValue Format Used
            // ---- ----- ---- -------- -------- ------ ----
            // SV_TessFactor {index} x 0 {value} float x
            //
            ds_5_0 \n dcl_input_control_point_count 1 \n dcl_tessellator_domain domain_quad \n ret"
        );
        let bytes = dxbc_parse::text::assemble(&listing).unwrap();
        assert_refused(bytes, "ds_5_0", "a tessellation factor has an impossible index");
    }
}

#[test]
fn tessellation_factors_may_not_overlap() {
    let source = r#"struct P { float2 edges[2] : SV_TessFactor; float inside : SV_InsideTessFactor; };
        P patch() { return (P)1; }
        [domain("tri")] [partitioning("integer")] [outputtopology("point")]
        [outputcontrolpoints(1)] [patchconstantfunc("patch")] float main() : X { return 1; }"#;
    assert_refused(source, "hs_5_0", "needs 3 of");
}
