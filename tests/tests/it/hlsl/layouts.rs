//! Where Direct3D puts each member of a buffer.

use super::{build, build_with, errors, options};
use shaderc_cli::Majorness;

#[track_caller]
fn offsets(declarations: &str) -> String {
    build(
        "ps_5_0",
        &format!("{declarations}\nfloat last;\nfloat4 main() : SV_Target {{ return last; }}"),
    )
    .offsets()
}

#[test]
fn nothing_straddles_a_register() {
    assert_eq!(offsets("float a; float2 b; float2 c; float3 d;"), "a@0 b@4 c@16 d@32 last@44");
    assert_eq!(offsets("bool a; double b; min16float c;"), "a@0 b@8 c@16 last@32");
}

#[test]
fn aggregates_start_a_register_and_share_their_last() {
    assert_eq!(offsets("float a; float b[2];"), "a@0 b@16 last@36");
    assert_eq!(offsets("float a; struct { float2 x; } b;"), "a@0 b@16 last@24");
    assert_eq!(offsets("float a; float2 b[2][3];"), "a@0 b@16 last@104");
}

#[test]
fn majorness_comes_from_the_qualifier_then_the_pragma_then_the_option() {
    assert_eq!(offsets("float2x3 m;"), "m@0 last@40");
    assert_eq!(offsets("row_major float2x3 m;"), "m@0 last@28");
    assert_eq!(
        offsets("#pragma pack_matrix(row_major)\nfloat2x3 m; column_major float2x3 n;"),
        "m@0 n@32 last@72"
    );
    let mut options = options("ps_5_0");
    options.pack_matrix = Some(Majorness::Row);
    let source = "float2x3 m;\n#pragma pack_matrix(column_major)\nfloat2x3 n; float last;\nfloat4 main() : SV_Target { return last; }";
    assert_eq!(build_with(&options, source).offsets(), "m@0 n@32 last@72");
}

#[test]
fn stated_offsets_stand_and_the_rest_follow() {
    assert_eq!(
        offsets("cbuffer B { float2 a : packoffset(c3.z); float b : packoffset(c0.y); }"),
        "a@56 b@4 last@0"
    );
    assert_eq!(offsets("float a; float4 b : register(c2);"), "a@48 b@32 last@52");
}

#[test]
fn an_empty_struct_at_a_register_takes_no_room_but_ends_the_register() {
    let after = "struct E {}; float a : register(c9); E e : register(c1);";
    assert_eq!(offsets(after), "a@144 last@160");
    let source = "struct E {}; E e : register(c3); float a : register(c2); float b; float4 c[3];
        float4 main() : SV_Target { return a + b + c[0]; }";
    for profile in ["ps_5_0", "ps_5_1"] {
        assert_eq!(build(profile, source).offsets(), "a@32 b@36 c@48");
    }
}

#[test]
fn members_in_use_may_not_overlap() {
    let source = "cbuffer B { float4 a : packoffset(c0); float b : packoffset(c0.w); }
        float4 main() : SV_Target { return a * b; }";
    assert!(errors("ps_5_0", source).contains("`a` and `b` overlap"));
}
