//! Files as people save them, and where includes may come from.

use super::{TARGETS, compile};
use shaderc_cli::{FileIncludes, Input, Options};

const SOURCE: &str = "// Café\n#define HALF(x) \\\n ((x) / 2)\nfloat4 tint;
float4 main(float4 colour : COLOR) : SV_Target { return HALF(tint) * colour; }\n";

/// The ways to save text.
fn savings(text: &str) -> Vec<Vec<u8>> {
    let (marked, windows) = (format!("\u{feff}{text}"), text.replace('\n', "\r\n"));
    vec![
        text.replace('\n', "\r").into(),
        text.trim_end().into(),
        format!("{text}\0").into(),
        format!("{text}\x1a").into(),
        // Windows-1252, and a comment in Shift-JIS.
        text.chars().map(|letter| letter as u8).collect(),
        [b"/* \x93\xfa\x96\x7b\x8c\xea\x95\x5c */", text.as_bytes()].concat(),
        [b"// \x82\xcc\x95\x5c\n", text.as_bytes()].concat(),
        format!("\u{feff}{windows}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        marked.into(),
        windows.into(),
    ]
}

#[test]
fn source_gives_the_same_output_however_it_was_saved() {
    for target in TARGETS {
        let clean = compile(SOURCE, target).unwrap();
        for saved in savings(SOURCE) {
            assert_eq!(compile(&saved, target).as_ref(), Ok(&clean), "{saved:?}");
        }
    }
}

#[test]
fn a_backslash_joins_a_comment_unless_it_may_be_half_a_character() {
    let mut options = Options::default();
    options.profile = Some("ps_5_0".parse().unwrap());
    let compile = |comment: &[u8]| {
        let source = [comment, b"\n#define tint 2\nfloat4 main() : SV_Target { return tint; }"];
        shaderc_cli::compile(&source.concat(), &options)
    };
    for joined in ["// café\\".as_bytes(), "// 表\\".as_bytes(), b"// caf\xe9 \\"] {
        assert!(compile(joined).unwrap_err().to_string().contains("`tint` is not declared"));
    }
    let warnings = compile(b"// \x95\x5c").unwrap().warnings;
    assert!(warnings.len() == 1 && warnings[0].to_string().contains("half a character"));
}

#[test]
fn utf16_without_its_mark_is_explained() {
    let unmarked = |text: &str| -> [Vec<u8>; 2] {
        [u16::to_le_bytes, u16::to_be_bytes].map(|it| text.encode_utf16().flat_map(it).collect())
    };
    for saved in [SOURCE, "#define A 1\n", "float a;"].into_iter().flat_map(unmarked) {
        let error = compile(&saved, "spirv").unwrap_err();
        assert!(error.contains("a NUL byte is not text"), "{error}");
    }
    for saved in unmarked("ps_5_0\nret") {
        let error = dxbc_parse::text::assemble(&hlsl_front::decode(&saved)).unwrap_err();
        assert!(error.message.contains("a NUL byte is not text"), "{error}");
    }
}

#[test]
fn a_listing_gives_the_same_bytecode_however_it_was_saved() {
    let listing = include_str!("../../../fixtures/pixel.asm");
    let clean = dxbc_parse::text::assemble(listing).unwrap();
    // A listing has no block comments.
    for saved in savings(listing).iter().filter(|it| !it.starts_with(b"/*")) {
        assert!(dxbc_parse::text::assemble(&hlsl_front::decode(saved)).unwrap() == clean);
    }
}

#[test]
fn an_include_may_be_saved_in_any_way_and_in_a_folder_of_any_name() {
    let root = tempfile::tempdir().unwrap();
    let folder = root.path().join("Meine Schattierer é 日本");
    std::fs::create_dir(&folder).unwrap();
    let (name, includes) = (folder.join("main.hlsl"), FileIncludes::default());
    let input = Input::from("#include \"größe 1.h\"").named(name.to_str().unwrap());
    for saved in savings(SOURCE) {
        std::fs::write(folder.join("größe 1.h"), &saved).unwrap();
        let code = compile(input.with_includes(&includes), "spirv").unwrap();
        assert_eq!(Ok(code), compile(SOURCE, "spirv"), "{saved:?}");
    }
}

#[test]
fn semantics_and_profiles_may_have_any_letter_case() {
    let other = SOURCE.replace("COLOR", "Color0").replace("SV_Target", "sv_TARGET");
    for target in TARGETS {
        let mut options = Options::default();
        (options.target, options.strip) = (target.parse().unwrap(), true);
        let [plain, odd] = [(SOURCE, "ps_5_0"), (&other, "PS_5_0")].map(|(source, profile)| {
            options.profile = Some(profile.parse().unwrap());
            shaderc_cli::compile(source, &options).unwrap().code
        });
        assert_eq!(plain, odd);
    }
}

#[test]
fn padding_after_a_container_is_ignored() {
    let bytes = dxbc_parse::text::assemble(include_str!("../../../fixtures/pixel.asm")).unwrap();
    for target in TARGETS {
        for padding in [&[0][..], &[0xcd; 4096]] {
            assert_eq!(
                compile(&[&bytes, padding].concat(), target).unwrap(),
                compile(&bytes, target).unwrap()
            );
        }
    }
}

#[test]
fn includes_are_off_unless_given_and_can_be_confined() {
    let root = tempfile::tempdir().unwrap();
    let (inside, outside) = (root.path().join("shaders"), root.path().join("shaders.h"));
    std::fs::create_dir(&inside).unwrap();
    std::fs::write(&outside, SOURCE).unwrap();
    std::fs::write(inside.join("own.h"), SOURCE).unwrap();
    let mut escapes = vec!["../shaders.h", "..\\SHADERS.H", outside.to_str().unwrap()];
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink(&outside, inside.join("link.h")).unwrap();
        escapes.push("link.h");
    }
    let free = FileIncludes::new([&inside]);
    let confined = free.clone().confined_to(&inside);
    let include = |name: &str, includes: &FileIncludes| {
        compile(Input::from(&format!("#include \"{name}\"")).with_includes(includes), "spirv")
    };
    include("own.h", &confined).unwrap();
    for name in escapes {
        include(name, &free).unwrap();
        assert!(include(name, &confined).unwrap_err().contains("no such file"), "{name}");
        let error = compile(&format!("#include \"{name}\""), "spirv").unwrap_err();
        assert!(error.contains("includes are turned off"), "{error}");
    }
}
