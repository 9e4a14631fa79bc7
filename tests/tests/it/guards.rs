//! The guards that a software driver cannot miss, because it does what Direct3D does where the
//! targets promise nothing.

use shaderc_cli::{Fixes, Options};

#[test]
fn each_guard_is_written_unless_it_is_turned_off() {
    // What SPIR-V and GLSL then hold.
    let guards = [
        (Fixes::SHIFT, "u.x << u.y", ["OpBitwiseAnd", " & 31u"]),
        (Fixes::SHIFT, "asint(u.x) >> asint(u.y)", ["OpBitwiseAnd", " & 31"]),
        (Fixes::DIVISION, "u.x / u.y", ["OpSelect", "0xffffffffu"]),
        (Fixes::DIVISION, "u.x % u.y", ["OpSelect", "0xffffffffu"]),
        (Fixes::CONVERSION, "uint(f.x)", ["OpSelect", "0xffffffffu"]),
        (Fixes::MIN_MAX, "asuint(min(f.x, f.y))", ["OpIsNan", "isnan"]),
        (Fixes::INDEX, "shared_words[u.x]", ["UMin", "min("]),
        (Fixes::INDEX, "result[u.x]", ["UMin", "min("]),
        (Fixes::BOUNDS, "result[u.x]", ["OpArrayLength", ".length()"]),
    ];
    for (fix, expression, marks) in guards {
        let source = format!(
            "uint2 u; float2 f; groupshared uint shared_words[5]; RWStructuredBuffer<uint> result;
            [numthreads(1, 1, 1)] void main() {{ result[0] = {expression}; }}"
        );
        for (target, mark) in ["spvasm", "glsl450"].into_iter().zip(marks) {
            let mut options = Options::default();
            (options.profile, options.target) =
                (Some("cs_5_0".parse().unwrap()), target.parse().unwrap());
            // The test of an element's bounds takes the place of the clamp of its index.
            let all = if fix == Fixes::INDEX { Fixes::all() - Fixes::BOUNDS } else { Fixes::all() };
            for fixes in [all, all - fix] {
                options.fixes = fixes;
                let code = shaderc_cli::compile(&source, &options).unwrap().code;
                let text = code.text().unwrap();
                assert_eq!(text.contains(mark), fixes.contains(fix), "{mark} in {text}");
            }
        }
    }
}

#[test]
fn a_loop_counter_needs_no_guard_on_any_target() {
    for (count, is_guarded) in [(4, false), (40, true)] {
        let source = format!(
            "groupshared int list[4]; RWByteAddressBuffer result;
            [numthreads(1, 1, 1)] void main() {{
                for (int i = 0; i < {count}; i++) list[i] += 1 << i;
                result.Store(0, list[2]);
            }}"
        );
        let marks = [
            ("spvasm", ["UMin", "OpBitwiseAnd"]),
            ("glsl450", ["list[min(uint(i), 3u)] += ", "(i & 31)"]),
        ];
        for (target, marks) in marks {
            let mut options = Options::default();
            (options.profile, options.target) =
                (Some("cs_5_0".parse().unwrap()), target.parse().unwrap());
            let code = shaderc_cli::compile(&source, &options).unwrap().code;
            let text = code.text().unwrap();
            assert_eq!(marks.map(|mark| text.contains(mark)), [is_guarded; 2], "{text}");
        }
    }
}

#[test]
fn a_comparison_that_may_not_be_refactored_is_precise_in_glsl() {
    for (flags, is_precise) in [("", true), ("dcl_globalFlags refactoringAllowed", false)] {
        let listing = format!(
            "ps_5_0
            {flags}
            dcl_input_ps linear v0.xy
            dcl_output o0.x
            ge o0.x, v0.x, v0.y
            ret"
        );
        let mut options = Options::default();
        options.target = "glsl450".parse().unwrap();
        let bytecode = dxbc_parse::text::assemble(&listing).unwrap();
        let code = shaderc_cli::compile(&bytecode, &options).unwrap().code;
        let text = code.text().unwrap();
        assert_eq!(text.contains("precise bool _1 = "), is_precise, "{text}");
    }
}

#[test]
fn spirv_spells_out_only_the_special_floats_that_can_occur() {
    let selects = [
        ("max(f.x, f.y)", 1),
        ("saturate(f.x)", 1),
        ("saturate(u * 0.25)", 0),
        ("max(saturate(f.x), saturate(f.y))", 2),
        ("log2(f.x)", 3),
        ("log2(abs(f.x))", 2),
        ("log2(u + 1.0)", 0),
        ("pow(f.x, f.y)", 3),
    ];
    for (expression, count) in selects {
        let text = assembly(&format!("return {expression};"), Fixes::all());
        assert_eq!(text.matches("OpSelect").count(), count, "{expression}: {text}");
    }
}

#[test]
fn a_precise_mad_is_one_instruction_only_without_the_special_floats() {
    let code = "precise float sum = mad(f.x, f.y, f.x); return sum;";
    assert!(!assembly(code, Fixes::all()).contains("Fma"));
    let text = assembly(code, Fixes::all() - Fixes::SPECIAL_FLOATS);
    assert!(text.contains("Fma") && text.contains("NoContraction"), "{text}");
}

#[test]
fn a_shift_and_a_mask_of_low_bits_are_one_field() {
    let fields = [
        ("u >> 5 & 63", 1),
        ("dot(u >> uint3(0, 5, 30) & uint3(31, 63, 31), 1.0)", 3),
        ("u >> 5 & 62", 0),
        ("int(u) >> 30 & 63", 0),
        ("u >> 8 & 255", 0),
    ];
    for (expression, count) in fields {
        let text = assembly(&format!("return {expression};"), Fixes::all());
        assert_eq!(text.matches("OpBitFieldUExtract").count(), count, "{expression}: {text}");
    }
}

/// The SPIR-V of a pixel shader with this body.
fn assembly(body: &str, fixes: Fixes) -> String {
    let mut options = Options::default();
    (options.profile, options.target, options.fixes) =
        (Some("ps_5_0".parse().unwrap()), "spvasm".parse().unwrap(), fixes);
    let source = format!("float2 f; uint u; float main() : SV_Target {{ {body} }}");
    shaderc_cli::compile(&source, &options).unwrap().code.text().unwrap().to_owned()
}
