//! Input at and past the limits, compiled on a stack of 1 MiB.

use super::{TARGETS, assert_valid};
use hlsl_front::limits;
use shader_tests::job::Stage;
use shaderc_cli::{Code, IncludeRequest, IncludedFile, Includes, Input};

/// Every file is empty, but for one that includes itself and two with guards.
struct Files;

impl Includes for Files {
    fn open(
        &self,
        IncludeRequest { name, .. }: IncludeRequest<'_>,
    ) -> std::io::Result<IncludedFile> {
        let comment = || format!("//{}", " ".repeat(200_000));
        let text = match name {
            "itself" => "#include \"itself\"".to_owned(),
            "ifndef" => format!("{}\n#ifndef A\n#define A\nfloat u;\n#endif\n", comment()),
            "defined" => format!("#if !defined(B)\n#define B\n{}\nfloat v;\n#endif", comment()),
            _ => String::new(),
        };
        Ok(IncludedFile { name: name.to_owned(), text })
    }
}

fn compile(input: impl AsRef<[u8]> + Sync, target: &str) -> Result<Code, String> {
    let run = || super::compile(Input::from(&input).with_includes(&Files), target);
    // naga's writers have very large frames unless they are optimised.
    let mebibytes = if cfg!(debug_assertions) && ["wgsl", "msl"].contains(&target) { 2 } else { 1 };
    let thread = std::thread::Builder::new().stack_size(mebibytes << 20);
    std::thread::scope(|scope| thread.spawn_scoped(scope, run).unwrap().join().unwrap())
}

/// `tests/run-long limits` shows the times.
#[track_caller]
fn assert_refused(input: impl AsRef<[u8]> + Sync, message: &str) {
    assert_refused_for("spirv", input, message);
}

#[track_caller]
fn assert_refused_for(target: &str, input: impl AsRef<[u8]> + Sync, message: &str) {
    let start = std::time::Instant::now();
    let error = compile(input, target).err().unwrap_or_else(|| panic!("no `{message}`"));
    println!("{:5} ms  {message}", start.elapsed().as_millis());
    assert!(error.contains(message), "`{message}` is not in {error}");
}

const NAGA_NESTING: &str = "nests deeper than 30 levels";

/// Both of naga's languages take it, unless they refuse it for one of these `reasons`.
#[track_caller]
fn assert_written_by_naga(input: impl AsRef<[u8]> + Sync, reasons: &[&str]) {
    for target in ["wgsl", "msl"] {
        if let Err(error) = compile(&input, target) {
            assert!(reasons.iter().any(|it| error.contains(it)), "{error:.600}");
        }
    }
}

/// `text` again and again, with `@` for the count so far and `$` for one more.
fn counted(count: usize, text: &str) -> String {
    (0..count)
        .map(|at| text.replace('@', &at.to_string()).replace('$', &(at + 1).to_string()))
        .collect()
}

fn nested(open: &str, inner: &str, close: &str, depth: usize) -> String {
    format!("{}{inner}{}", open.repeat(depth), close.repeat(depth))
}

fn source(globals: &str, body: &str) -> String {
    format!(
        "float a; int n; int list[2]; Texture2D t; float f(float x) {{ return x; }}\n{globals}
        float main() : SV_Target {{ float b = 0; {body}; return b; }}"
    )
}

fn bytecode(declarations: &str, code: &str) -> Vec<u8> {
    let listing = format!(
        "cs_5_0\ndcl_uav_raw u0\ndcl_input vThreadID.x\ndcl_thread_group 1, 1, 1\n{declarations}
        mov r0.x, vThreadID.x\n{code}\nstore_raw u0.x, l(0), r0.x\nret"
    );
    dxbc_parse::text::assemble(&listing).unwrap()
}

#[test]
fn nesting_is_compiled_up_to_the_limit_and_refused_past_it() {
    let statements = [
        ("b = ", "f(", "a", ")"),
        ("b = ", "sin(", "a", ")"),
        ("b = ", "float(", "a", ")"),
        ("b = ", "(int)", "a", ""),
        ("b = ", "- ", "a", ""),
        ("b = ", "a ? ", "a", " : a"),
        ("b = ", "(", "a", " ? a : a)"),
        ("b = ", "(", "a", ").x"),
        ("b = ", "(a, ", "a", ")"),
        ("b = ", "list[", "n", "]"),
        ("b = ", "", "a", ".x"),
        ("", "b += ", "a", ""),
        ("float c = ", "{", "a", "}"),
        ("", "{", "b = a;", "}"),
        ("", "if (a > b++) {", "return 1;", "}"),
        ("", "for (int i = 0; i < n; ++i) {", "b += a;", "}"),
        ("", "do {", "b += a;", "} while (b < a);"),
    ];
    for (start, open, inner, close) in statements {
        let form = |depth| source("", &format!("{start}{}", nested(open, inner, close, depth)));
        for target in TARGETS {
            compile(form(limits::NESTING as usize - 6), target)
                .unwrap_or_else(|error| panic!("{error}"));
        }
        assert_written_by_naga(form(29), &[]);
        assert_written_by_naga(form(limits::NESTING as usize - 6), &[NAGA_NESTING]);
        assert_refused(form(2000), "nests deeper than the limit of 100");
    }
    let suffixed = nested("f(", "a", &format!("){}", ".x".repeat(40)), 40);
    assert_refused(source("", &format!("b = {suffixed}")), "nests deeper than the limit of 100");
    for (start, open, inner, close) in [
        ("", "namespace s {", "", "}"),
        ("", "struct {", "float x;", "} m;"),
        ("", "Buffer<", "float", "> "),
        ("#if ", "(", "1", ")"),
        ("#if ", "!", "1", ""),
    ] {
        let text = format!("{start}{}\n", nested(open, inner, close, 2000));
        assert_refused(text, "nests deeper than the limit of 100");
    }
}

#[test]
fn long_flat_source_compiles() {
    let calls = counted(2000, "float f$(float x) { return f@(x) + 1; }");
    for (globals, body) in [
        (String::new(), format!("b = a{}", " + a".repeat(10_000))),
        (String::new(), format!("b = a > 0{}", counted(3000, " && a != @"))),
        (String::new(), format!("b = {}", nested("(", "a", ")", 3000))),
        (String::new(), format!("b = {}", nested("2 + a * (", "a", ")", 3000))),
        (String::new(), format!("b = {}a", counted(3000, "n == @ ? a * @ : "))),
        (String::new(), format!("b = {}", nested("n > 1 ? n : (", "a", ")", 3000))),
        (
            "struct A { float x; } p; struct B { float y; } q;".into(),
            format!("b = ({}p).x", counted(500, "n == @ ? p : n == -@ ? q : ")),
        ),
        ("#define F(x) x\n".into(), format!("b = {}", nested("F(", "a", ")", 3000))),
        (String::new(), counted(1000, "if (n == @) b = a * @; else ")),
        (String::new(), format!("switch (n) {{ {} }}", counted(1000, "case @: return @;"))),
        (String::new(), format!("float b0 = a; {} b = b3000", counted(3000, "float b$ = b@;"))),
        (format!("float f0(float x) {{ return x; }} {calls}"), "b = f2000(a)".into()),
        (
            format!("static float s0 = a; {}", counted(2000, "static float s$ = s@ + 1;")),
            "b = s2000".into(),
        ),
        (
            format!(
                "Texture2D f0() {{ return t; }} {}",
                counted(2000, "Texture2D f$() { return f@(); }")
            ),
            "b = f2000().Load(0).x".into(),
        ),
        (
            format!(
                "float f0(int o) {{ return t.Load(0, o).x; }} {}",
                counted(2000, "float f$(int o) { return f@(o); }")
            ),
            "b = f2000(1)".into(),
        ),
        (format!("#define M0 a\n{}", counted(3000, "#define M$ M@\n")), "b = M3000".into()),
        (nested("#if 1\n", "", "#endif\n", 3000), String::new()),
    ] {
        for target in TARGETS {
            let code =
                compile(source(&globals, &body), target).unwrap_or_else(|error| panic!("{error}"));
            // The validators take quadratic time on the others.
            if body.starts_with("b = a +") {
                assert_valid(&code, Stage::Pixel);
            }
        }
        assert_written_by_naga(source(&globals, &body), &[]);
    }
}

#[test]
fn a_header_with_a_guard_counts_once() {
    let includes = "#include \"ifndef\"\n#include \"defined\"\n".repeat(400);
    compile(source(&includes, "b = u + v"), "spirv").unwrap();
}

#[test]
fn a_function_may_have_300_parameters() {
    let (parameters, sum) = (counted(299, ", float x@"), counted(299, " + x@"));
    let function = format!("void g(out float y{parameters}) {{ y = 0{sum}; }}");
    let text = source(&function, &format!("g(b{})", counted(299, ", a + @")));
    for target in ["spirv", "glsl110", "glsl450", "essl300"] {
        assert_valid(&compile(&text, target).unwrap(), Stage::Pixel);
    }
    assert_written_by_naga(text, &[]);
}

#[test]
fn long_and_deep_bytecode_compiles() {
    let step = "iadd r0.x, r0.x, l(1)\n";
    for code in [
        step.repeat(10_000),
        nested("if_nz r0.x\n", step, "endif\n", dxbc_ir::limits::FLOW_DEPTH as usize),
        nested("loop\nbreakc_z r0.x\n", step, "endloop\n", dxbc_ir::limits::FLOW_DEPTH as usize),
    ] {
        for target in TARGETS {
            compile(bytecode("dcl_temps 1", &code), target)
                .unwrap_or_else(|error| panic!("{error}"));
        }
        assert_written_by_naga(bytecode("dcl_temps 1", &code), &[NAGA_NESTING]);
    }
}

#[test]
fn the_preprocessors_limits_refuse() {
    assert_refused(vec![b' '; limits::SOURCE_BYTES + 1], "limit of 67108864 bytes");
    assert_refused(vec![0; 600 << 20], "limit of 67108864 bytes");
    assert_refused("#include \"itself\"", "includes nest deeper than the limit of 64");
    assert_refused("#include \"empty\"\n".repeat(limits::INCLUDES + 1), "limit of 16384");
    assert_refused("#define J(a, b) a##b\n#define AB J(A, B) + 1\nAB", "macros expand past");
    assert_refused(format!("#define F(x{})", counted(256, ", x@")), "at most 256 parameters");
    assert_refused(
        format!("#define P(x) x##x\n{}", nested("P(", "a", ")", 40)),
        "macros expand past",
    );
    assert_refused(
        format!("#define M0\n{}M40", counted(40, "#define M$ M@ M@\n")),
        "macros expand past",
    );
    assert_refused(format!("#define M {}", ";".repeat(limits::TOKENS)), "limit of 2097152 tokens");
}

#[test]
fn the_limits_of_declarations_refuse() {
    for (globals, message) in [
        (format!("float x{};", "[1]".repeat(33)), "type nests deeper than the limit of 32"),
        (format!("struct S0 {{}}; {}", counted(40, "struct S$ : S@ {};")), "limit of 32 bases"),
        ("float x[65537];".into(), "65536"),
        ("float x[65536][65536];".into(), "limit of 1048576"),
        (counted(1025, "void g(float x[$]) {}"), "limit of 1024 overloads"),
    ] {
        assert_refused(source(&globals, ""), message);
    }
    let loads = counted(129, "b += t@.Load(0).x;");
    assert_refused(source(&counted(129, "Texture2D t@;"), &loads), "128 `t` registers");
    assert_refused("float main(float x[4096] : A) : SV_Target { return 0; }", "limit of 2048");
    assert_refused("float main(float4 x[33] : A) : SV_Target { return 0; }", "32");
    assert_refused("float main() : SV_Target8 { return 0; }", "8 render targets");
    let distances = "void main(float4 a[3] : SV_ClipDistance) {}";
    assert_refused(distances, "more than 8 clip and cull distances");
    let errors = compile(source("", &counted(1000, "x@;")), "spirv").unwrap_err();
    assert!(errors.matches("is not declared").count() == limits::DIAGNOSTICS);
}

#[test]
fn the_limits_of_expansion_refuse() {
    let endless = "for (int i = 0; i != -1; ++i) b += t.Load(0, i & 1).x";
    assert_refused(source("", endless), "limit of 1024 iterations");
    let clones = counted(40, "float f$(int o) { return f@(o * 2) + f@(o * 2 + 1); }");
    let clones = format!("float f0(int o) {{ return t.Load(0, o & 1).x; }} {clones}");
    assert_refused(source(&clones, "b = f40(0)"), "limit of 2097152 steps");
    let large = "struct S { float4 x[65536]; }; StructuredBuffer<S> buffer;";
    assert_refused(source(large, "S s = buffer[n]; s.x[0] = a; b = s.x[n].x"), "65536 numbers");
}

#[test]
fn the_limits_of_glsl_refuse() {
    let listing = "cs_5_1\ndcl_uav_raw U0[0:99999], space=0\ndcl_thread_group 1, 1, 1
        store_raw U0[3].x, l(0), l(1)";
    assert_refused_for("glsl450", dxbc_parse::text::assemble(listing).unwrap(), "16,384 resources");
    let buffers = counted(5, "cbuffer B@ { struct { float x, y, z, w; } s@[4000]; }");
    let text = source(&buffers, &counted(5, "b += s@[1].x;"));
    assert_refused_for("glsl120", text, "65536 loose uniforms");
}

#[test]
#[ignore = "slow in a debug build"]
fn the_limits_of_output_refuse() {
    let globals = format!("#define X {}\nstatic float X = a;", "x".repeat(200));
    let sums = "b += X * X + X * X;".repeat(100_000);
    assert_refused_for("glsl450", source(&globals, &sums), "the GLSL is past the limit");
    let divisions = "udiv r0.x, r0.y, r0.y, r0.x\n".repeat(700_000);
    assert_refused(
        bytecode("dcl_temps 1", &format!("mov r0.y, r0.x\n{divisions}")),
        "4,194,303 IDs",
    );
    let merges = counted(32, "iadd r@.x, r@.x, r0.x\n") + &"breakc_z r0.x\n".repeat(270_000);
    assert_refused(bytecode("dcl_temps 32", &format!("loop\n{merges}endloop")), "limit of 8388608");
}

#[test]
fn cases_times_temporaries_stay_linear() {
    let words = |count| {
        let cases = counted(count, "case l(@)\niadd r$.x, r0.x, l(@)\nbreak\n");
        let sum = counted(count, "iadd r0.x, r0.x, r$.x\n");
        let code = format!("switch r0.x\n{cases}endswitch\n{sum}");
        let code = compile(bytecode(&format!("dcl_temps {}", count + 1), &code), "spirv").unwrap();
        assert_valid(&code, Stage::Compute);
        code.words().unwrap().len()
    };
    assert!(words(1000) < 11 * words(100));
}

#[test]
fn the_limits_of_spirv_refuse() {
    let members = format!("struct S {{ {} }};", counted(16_384, "float m@;"));
    assert_refused(source(&members, "S s; s.m0 = a; b = s.m0"), "16,383 members");
    let labels = format!("switch (n) {{ {} return 1; }}", counted(16_384, "case @:"));
    assert_refused(source("", &labels), "16,383 labels");
    assert_refused(source("", "float x[65536] = (float[65536])a; b = x[n]"), "65,535 words");
}

#[test]
fn the_limits_of_wgsl_and_metal_refuse() {
    let members = format!("struct S {{ {} }};", counted(16_384, "float m@;"));
    let labels = format!("switch (n) {{ {} return 1; }}", counted(16_384, "case @:"));
    let list = format!("static const float x[] = {{ {} }};", counted(32_768, "@,"));
    for (globals, body, message) in [
        (&*members, "S s; s.m0 = a; b = s.m0", "16,383 members"),
        ("", &labels, "16,383 labels"),
        (&list, "b = x[n]", "32,767 elements"),
        ("static float x[65536];", "x[n] = a; b = x[list[0]]", "65,535 elements"),
        ("", &nested("if (a > b++) {", "return 1;", "}", 31), NAGA_NESTING),
    ] {
        for target in ["wgsl", "msl"] {
            assert_refused_for(target, source(globals, body), message);
        }
    }
}

#[test]
fn the_limits_of_bytecode_refuse() {
    let calls = format!("call l0\nret\n{}label l40", counted(40, "label l@\ncall l$\nret\n"));
    for (declarations, code, limit) in [
        ("dcl_temps 4097", String::new(), 4096),
        ("dcl_temps 1\ndcl_indexableTemp x0[4097], 4", String::new(), 4096),
        ("dcl_temps 1\ndcl_constantbuffer CB0[4097], immediateIndexed", String::new(), 4096),
        ("dcl_temps 1\ndcl_tgsm_raw g0, 65540", String::new(), 65_536),
        ("dcl_temps 1", nested("if_nz r0.x\n", "", "endif\n", 129), 128),
        ("dcl_temps 1\ndcl_thread_group 32, 33, 1", String::new(), 1024),
        ("dcl_temps 1\ndcl_thread_group 1, 1, 65", String::new(), 64),
        (
            "dcl_temps 1\ndcl_function_table ft0 = {}\ndcl_interface fp0[254][1] = {ft0}",
            String::new(),
            253,
        ),
        ("dcl_temps 1", calls, 32),
    ] {
        assert_refused(bytecode(declarations, &code), &format!("past the limit of {limit}"));
    }
    let operand = nested("x0[", "r0.x + 0", "].x + 0", 2000);
    let error =
        dxbc_parse::text::assemble(&format!("cs_5_0\nmov r0.x, x0[{operand}].x")).unwrap_err();
    assert!(error.to_string().contains("nest"), "{error}");
}
