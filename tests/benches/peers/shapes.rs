//! The shapes of input that compilers get quadratic on.

use std::fmt::Write;

/// Makes an input of about this many instructions or lines.
type Make = fn(usize) -> Vec<u8>;

pub(crate) struct Shape {
    pub(crate) name: &'static str,
    /// It counts only for source.
    pub(crate) profile: &'static str,
    pub(crate) targets: &'static [&'static str],
    pub(crate) make: Make,
}

impl Shape {
    const fn any(name: &'static str, make: Make) -> Shape {
        Shape {
            name,
            profile: "ps_5_0",
            targets: &["spirv", "glsl450", "dxbc", "wgsl", "msl"],
            make,
        }
    }

    /// The other targets keep the loop, so their work does not grow at all.
    const fn unrolled(name: &'static str, make: Make) -> Shape {
        Shape { targets: &["dxbc"], ..Shape::any(name, make) }
    }

    const fn d3d9(name: &'static str, make: Make) -> Shape {
        Shape {
            name,
            profile: "ps_3_0",
            targets: &["spirv", "glsl120", "essl100", "wgsl", "msl"],
            make,
        }
    }
}

pub(crate) const SHAPES: &[Shape] = &[
    Shape::any("straight bytecode", |size| {
        let line = |at: usize| {
            format!(
                "mad r{}.xyzw, r{}.yzwx, cb0[{}].xyzw, r{}.xyzw\n",
                (at + 1) % 8,
                at % 8,
                at % 64,
                (at + 5) % 8
            )
        };
        bytecode(8, (0..size).map(line).collect())
    }),
    Shape::any("branching bytecode", |size| {
        let branch = |at: usize| {
            let (to, from) = ((at + 1) % 8, at % 8);
            format!(
                "if_nz r{from}.x\nadd r{to}.xyzw, r{from}.xyzw, r{to}.wzyx\nelse\nmul r{to}.xy, r{from}.zwzz, r{to}.xyxx\nendif\n"
            )
        };
        bytecode(8, (0..size / 5).map(branch).collect())
    }),
    Shape::any("live registers in loops", |size| {
        // The larger input has ten times the registers and ten times the loops.
        let registers = size / 25;
        let each = |at: usize| {
            let line = |step: usize| {
                format!(
                    "add r{0}.xyzw, r{0}.xyzw, r{1}.yzwx\n",
                    (20 * at + step) % registers,
                    (20 * at + step + 1) % registers
                )
            };
            format!(
                "loop\nbreakc_z r{}.x\n{}endloop\n",
                20 * at % registers,
                (0..20).map(line).collect::<String>()
            )
        };
        bytecode(registers, (0..size / 25).map(each).collect())
    }),
    Shape::any("straight source", |size| {
        source(
            String::new(),
            (0..size).map(|at| format!("float4 v{at} = x.yzwx * k + x; x = v{at};\n")).collect(),
        )
    }),
    Shape::any("branching source", |size| {
        let branch = |at| format!("if (x.x > {at})\n    x += k;\nelse\n    x.yz *= k.xy;\n");
        source(String::new(), (0..size / 4).map(branch).collect())
    }),
    Shape::any("functions", |size| {
        let function = |at| format!("float4 f{at}(float4 x) {{ return x.yzwx * k + {at}; }}\n");
        source(
            (0..size / 2).map(function).collect(),
            (0..size / 2).map(|at| format!("x = f{at}(x);\n")).collect(),
        )
    }),
    Shape::any("macros", |size| {
        let define = |at| format!("#define M{at}(a) ((a).yzwx * k + {at})\n");
        source(
            (0..size / 2).map(define).collect(),
            (0..size / 2).map(|at| format!("x = M{at}(x);\n")).collect(),
        )
    }),
    Shape::any("a chain of calls", |size| {
        let link =
            |at| format!("float4 f{}(float4 x) {{ return f{at}(x.yzwx * k) + x; }}\n", at + 1);
        let chain: String = (0..size / 20).map(link).collect();
        let first = "float4 f0(float4 x) { return x; }";
        source(format!("{first}\n{chain}"), format!("x = f{}(x);", size / 20))
    }),
    Shape::unrolled("an unrolled loop", |size| {
        let body = "x += t.SampleLevel(s, x.xy + i * k.xy, 0) * k;";
        let statement = format!("[unroll] for (int i = 0; i < {}; i++) {body}", size / 20);
        source("Texture2D t; SamplerState s;".into(), statement)
    }),
    Shape::d3d9("Direct3D 9 source", |size| {
        let branch =
            |at| format!("if (x.x > {at})\n    x += mul(x, m);\nelse\n    x.yz *= k.xy;\n");
        let statements: String = (0..size / 4).map(branch).collect();
        let main = "float4 main(float4 x : TEXCOORD) : COLOR";
        format!("float4 k; float4x4 m;\n{main} {{\n{statements}return x;\n}}\n").into_bytes()
    }),
    Shape::d3d9("Direct3D 9 bytecode", |size| {
        let branch = |at| {
            format!(
                "if_gt r0.x, r0.y\nmad r0, r0.yzwx, c{}, r0\nendif\nmul r0.x, r0.x, r0.w\n",
                at % 64
            )
        };
        let code: String = (0..size / 4).map(branch).collect();
        let listing = format!("ps_3_0\ndcl_texcoord v0\nmov r0, v0\n{code}mov oC0, r0\n");
        dxbc_parse::text::assemble(&listing).unwrap()
    }),
];

/// A compute shader that loads its registers, runs `code`, and stores them.
fn bytecode(registers: usize, code: String) -> Vec<u8> {
    let mut listing = format!(
        "cs_5_0\ndcl_globalFlags refactoringAllowed\ndcl_constantbuffer cb0[64], immediateIndexed\ndcl_uav_raw u0\ndcl_temps {registers}\ndcl_thread_group 1, 1, 1\n"
    );
    (0..registers)
        .for_each(|at| writeln!(listing, "mov r{at}.xyzw, cb0[{}].xyzw", at % 64).unwrap());
    listing.push_str(&code);
    (0..registers)
        .for_each(|at| writeln!(listing, "store_raw u0.xyzw, l({}), r{at}.xyzw", 16 * at).unwrap());
    dxbc_parse::text::assemble(&(listing + "ret\n")).unwrap()
}

fn source(declarations: String, statements: String) -> Vec<u8> {
    format!("float4 k;\n{declarations}float4 main(float4 x : X) : SV_Target {{\n{statements}return x;\n}}\n").into_bytes()
}
