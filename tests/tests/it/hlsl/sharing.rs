//! A compiler that shares the checking of a source gives what a new one does, whatever changes.

use shader_tests::corpus;
use shaderc_cli::{
    Compiler, FileIncludes, IncludeRequest, IncludedFile, Includes, Input, Majorness, Options,
};
use std::io;

const SOURCE: &str = r#"#include "outer.h"
    float2x3 turn; StructuredBuffer<half4> items; RWBuffer<float> results;
    static float most = 8;
    float4 place(uint id : SV_VertexID) : SV_Position { float2 cut = items[id]; return cut.xyxy; }
    float4 shade() : SV_Target { return float4(turn[1] * SCALE, INNER); }
    [numthreads(2 * INNER, 1, 1)] void fill(uint id : SV_GroupIndex) { results[id] = most; }"#;

/// All that one compilation is given.
#[derive(Clone)]
struct Call {
    name: &'static str,
    text: String,
    /// The name and the text of the file that `outer.h` includes.
    inner: Option<(&'static str, &'static str)>,
    options: Options,
}

impl Includes for Call {
    fn open(&self, request: IncludeRequest<'_>) -> io::Result<IncludedFile> {
        let (name, text) = match (request.name, request.includers) {
            ("outer.h", &[main]) if main == self.name => ("outer.h", "#include <inner.h>"),
            ("inner.h", &["outer.h", main]) if main == self.name && request.is_system => {
                self.inner.ok_or(io::ErrorKind::NotFound)?
            }
            _ => panic!("nothing asks for {request:?}"),
        };
        Ok(IncludedFile { name: name.into(), text: text.into() })
    }
}

impl Call {
    fn first() -> Call {
        let mut options = super::options("ps_5_0");
        (options.entry, options.reflect) = (Some("shade".into()), true);
        options.defines.push(("SCALE".into(), "2".into()));
        let inner = Some(("inner.h", "#define INNER 1"));
        Call { name: "all.hlsl", text: SOURCE.into(), inner, options }
    }

    fn enter(&mut self, entry: &str, profile: &str) {
        (self.options.entry, self.options.profile) = (Some(entry.into()), profile.parse().ok());
    }

    fn outcome(&self, compiler: &mut Compiler) -> String {
        let input = Input::from(&self.text).named(self.name).with_includes(self);
        format!("{:?}", compiler.compile(input, &self.options).map_err(|it| it.diagnostics))
    }
}

const CHANGES: [fn(&mut Call); 15] = [
    |call| call.enter("place", "vs_4_0"),
    |call| call.enter("fill", "cs_5_0"),
    |call| call.enter("shade", "ps_5_1"),
    |call| call.enter("shade", "ps_3_0"),
    |call| call.enter("missing", "ps_5_0"),
    |call| call.options.target = "dxbc".parse().unwrap(),
    |call| call.options.target = "glsl450".parse().unwrap(),
    |call| call.options.defines[0].1 = "3".into(),
    |call| call.options.pack_matrix = Some(Majorness::Row),
    |call| call.name = "other.hlsl",
    |call| call.text = call.text.replace("[1]", "[0]"),
    |call| call.inner = Some(("inner.h", "#define INNER 2")),
    |call| call.inner = Some(("moved/inner.h", "#define INNER 1")),
    |call| call.inner = Some(("inner.h", "#define INNER 1\n#pragma warning(disable: 3206)")),
    |call| call.inner = None,
];

#[test]
fn each_change_shows_after_each_other_one() {
    let changed = CHANGES.map(|change| {
        let mut call = Call::first();
        change(&mut call);
        call
    });
    let calls = Vec::from_iter([Call::first()].into_iter().chain(changed));
    let alone = Vec::from_iter(calls.iter().map(|call| call.outcome(&mut Compiler::default())));
    assert!(alone[0].starts_with("Ok") && alone[0].contains("truncated"), "{}", alone[0]);
    assert!(!alone[1..].contains(&alone[0]), "each change has an effect");
    let mut sharing = Compiler::sharing_checks();
    for earlier in &calls {
        for (call, expected) in calls.iter().zip(&alone) {
            earlier.outcome(&mut sharing);
            assert_eq!(&call.outcome(&mut sharing), expected);
        }
    }
}

/// Each reads in more than one way, by its macros or by where the lexer comes from.
const TRICKY_HEADERS: [&str; 9] = [
    "#if SCALE == 2\n#define INNER 1\n#else\n#define INNER 2 // two\n#endif",
    "#if SCALE == 2\ndon't /* \"*/\n#define INNER 3 /*\"*/\n#else\n#define INNER 2\n#endif",
    "#if SCALE == 2\n\"a /* b\n#define INNER 1\n#else\n'\"' /*\n#endif // */\n#define INNER 2\n#endif",
    "#define IN\\\r\nNER (1 /* one\r\n */ + \\\r\n 1)  \r\n#define CALL (x)\r\n",
    "#if SCALE == 3\n\0\n#endif\n#define INNER 1 // \0 \n",
    "#define INNER 1 // \0 \n",
    "#if SCALE == 3\n#error don't // go on\n#endif\n#define INNER __LINE__",
    "#define INNER 1\nstatic float cut = float2(1, 2); /* open",
    "\u{feff}  #define INNER 1\nstruct Pair { float a; float get() { return a; } };",
];

#[test]
fn a_header_that_is_lexed_once_reads_as_if_it_were_new() {
    let mut kept_across_headers = Compiler::sharing_checks();
    for header in TRICKY_HEADERS {
        let mut sharing = Compiler::sharing_checks();
        for scale in ["2", "4", "3", "2", "4", "2"] {
            let mut call = Call { inner: Some(("inner.h", header)), ..Call::first() };
            call.options.defines[0].1 = scale.into();
            let alone = call.outcome(&mut Compiler::default());
            assert_eq!(call.outcome(&mut sharing), alone, "{header:?} at {scale}");
            assert_eq!(call.outcome(&mut kept_across_headers), alone, "{header:?} at {scale}");
        }
    }
}

#[test]
fn the_sdk_samples_give_the_same_for_spirv_and_glsl() {
    let (mut sharing, includes) = (Compiler::sharing_checks(), FileIncludes::default());
    for row in corpus::table("hlsl").iter().filter(|row| row.get("file").contains("/Sdk/")) {
        let (text, path, mut options) = (row.bytes("file"), row.path("file"), row.hlsl_options());
        let name = path.to_string_lossy();
        let input = Input::from(&text).named(&name).with_includes(&includes);
        for target in ["spirv", "glsl450"] {
            options.target = target.parse().unwrap();
            let [shared, alone] = [&mut sharing, &mut Compiler::default()].map(|compiler| {
                let compiled = compiler.compile(input, &options).map_err(|it| it.diagnostics);
                compiled.map(|it| (it.code, it.warnings, it.included_files))
            });
            assert!(shared == alone, "{name} {} to {target}", row.get("entry"));
        }
    }
}
