//! Names from input stay text in what is written.

use super::assert_valid;
use shader_tests::job::Stage;
use shader_tests::validate::run_tool;
use shaderc_cli::{Checksum, Code, Options};
use spirv_read::Module;
use spirv_read::graph::Graph;

/// Each name is as long as a placeholder, or shorter.
const PLACEHOLDERS: [&str; 6] = [
    "Buffer_xxxxxxxxxxxxxxxxxxxxxxxxx",
    "Struct_xxxxxxxxxxxxxxxxxxxxxxxxx",
    "Member_xxxxxxxxxxxxxxxxxxxxxxxxx",
    "Global_xxxxxxxxxxxxxxxxxxxxxxxxx",
    "Texture_xxxxxxxxxxxxxxxxxxxxxxxx",
    "SEMANTIC_XXXXXXXXXXXXXXXXXXXXXXX",
];

const HOSTILE: [&str; 12] = [
    "\n#error evil\n",
    "*/ evil; /*",
    "x; }; float evil(",
    "\"]; evil [label=\"",
    "x\\",
    "<b>&amp;\\N\x1b[2J",
    "é\u{202e}日本",
    "gl_Position",
    "__VERSION__",
    "main",
    "7",
    "",
];

/// Bytecode in which everything is called `name`.
fn bytecode(name: &str) -> Vec<u8> {
    let [buffer, structure, member, global, texture, semantic] = PLACEHOLDERS;
    let listing = format!(
        "// Buffer Definitions:
//
// cbuffer {buffer}
// {{
//   struct {structure}
//   {{
//       float4 {member}; // Offset: 0
//   }} {global}; // Offset: 0 Size: 16
// }}
//
// Resource Bindings:
//
// Name Type Format Dim HLSL Bind Count
// ---- ---- ------ --- --------- -----
// {texture} texture float4 2d t0 1
// {buffer} cbuffer NA NA cb0 1
//
// Input signature:
//
// Name Index Mask Register SysValue Format Used
// ---- ----- ---- -------- -------- ------ ----
// {semantic} 0 xyzw 0 NONE float xyzw
//
ps_5_0
dcl_constantbuffer CB0[1], immediateIndexed
dcl_resource_texture2d (float,float,float,float) t0
dcl_input_ps linear v0.xyzw
dcl_output o0.xyzw
dcl_temps 1
ld r0.xyzw, l(0, 0, 0, 0), t0.xyzw
mad o0.xyzw, r0.xyzw, v0.xyzw, cb0[0].xyzw
ret"
    );
    let mut bytes = dxbc_parse::text::assemble(&listing).unwrap();
    for placeholder in PLACEHOLDERS {
        let find = |bytes: &[u8]| {
            bytes.windows(placeholder.len()).position(|it| it == placeholder.as_bytes())
        };
        assert!(find(&bytes).is_some(), "{placeholder}");
        while let Some(at) = find(&bytes) {
            bytes[at..][..placeholder.len()].fill(0);
            bytes[at..][..name.len()].copy_from_slice(name.as_bytes());
        }
    }
    bytes
}

fn translate(name: &str, target: &str) -> Code {
    let mut options = Options::default();
    options.target = target.parse().unwrap();
    (options.checksum, options.buffer_members) = (Checksum::Ignore, true);
    shaderc_cli::compile(&bytecode(name), &options)
        .unwrap_or_else(|error| panic!("{name:?}: {error}"))
        .code
}

#[test]
fn in_glsl() {
    let is_in_a_name = |letter: char| letter.is_ascii_alphanumeric() || letter == '_';
    let mut shaders = Vec::new();
    for target in ["glsl450", "essl300"] {
        let signs = |code: &Code| code.text().unwrap().replace(is_in_a_name, "");
        let plain = translate("plain", target);
        assert!(plain.text().unwrap().matches("plain").count() >= 4);
        for name in HOSTILE {
            let code = translate(name, target);
            assert!(name.is_empty() || signs(&code) == signs(&plain), "{name:?}: {code:?}");
            shaders.push((Stage::Pixel, code.text().unwrap().to_owned()));
        }
    }
    assert_eq!(shader_tests::validate::all_glsl(&shaders), []);
}

#[test]
fn in_wgsl_and_metal() {
    let is_in_a_name = |letter: char| letter.is_ascii_alphanumeric() || letter == '_';
    for target in ["wgsl", "msl"] {
        let signs = |code: &Code| code.text().unwrap().replace(is_in_a_name, "");
        let plain = translate("plain", target);
        assert!(plain.text().unwrap().matches("plain").count() >= 4);
        for name in HOSTILE.into_iter().chain(["vec4", "loop", "_", "metal", "fragment"]) {
            let code = translate(name, target);
            assert!(name.is_empty() || signs(&code) == signs(&plain), "{name:?}: {code:?}");
            if target == "wgsl" {
                shader_tests::webgpu::read(code.text().unwrap()).unwrap();
            }
        }
    }
}

#[test]
fn in_spirv_its_listing_and_its_graph() {
    let nodes = |name| {
        let code = translate(name, "spirv");
        assert_valid(&code, Stage::Pixel);
        let module = Module::from_words(code.words().unwrap()).unwrap();
        assert!(!module.to_string().contains('\x1b'));
        let drawn = run_tool("dot", &["-Tplain"], Graph::new(&module).unwrap().to_dot().as_bytes());
        let drawn = String::from_utf8(drawn.unwrap()).unwrap();
        assert!(!drawn.contains('\x1b'));
        (drawn.lines().filter(|line| line.starts_with("node ")).count(), drawn.contains("evil"))
    };
    let (count, _) = nodes("plain");
    for name in &HOSTILE[..7] {
        assert_eq!(nodes(name), (count, name.contains("evil")), "{name:?}");
    }
}

#[test]
fn a_files_name_stays_out_of_line_directives() {
    let source =
        "#line 7 \"*/ evil\\n#error\"\nfloat4 main(float4 c : COLOR) : SV_Target { return c; }";
    let mut options = Options::default();
    (options.profile, options.line_directives) = (Some("ps_5_0".parse().unwrap()), true);
    options.target = "glsl450".parse().unwrap();
    let code = shaderc_cli::compile(source, &options).unwrap().code;
    assert!(code.text().is_some_and(|text| text.contains("#line 7") && !text.contains("evil")));
}
