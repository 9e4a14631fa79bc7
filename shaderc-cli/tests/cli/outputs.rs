//! Each form of output, read back by the tool that it is for.

use crate::{Folder, PAINT, Run, assert_has, json};
use shaderc_cli::Code;
use std::path::Path;

#[test]
fn c_and_rust_source_hold_the_same_bytes() {
    let folder = Folder::new();
    folder.write("odd.hlsl", "\"??/ \\\\ \\\" é\t1\" '\"'");
    let forms = |name: &str| format!("-o {name}.out --header {name}.h --rust {name}.rs");
    folder.ok(&format!("compile paint.hlsl -T ps_5_0 {}", forms("words")));
    folder.ok(&format!("compile odd.hlsl -P --name text {}", forms("text")));
    let expected = [folder.bytes("words.out"), folder.bytes("text.out")].concat();
    assert_has(&folder.text("text.out"), "??/");

    folder.write(
        "main.c",
        "#include <stdio.h>\n#include \"words.h\"\n#include \"text.h\"
        int main(void) { fwrite(g_main, 1, sizeof g_main, stdout); fputs(text, stdout); return 0; }\n",
    );
    folder.write(
        "main.rs",
        r#"include!("words.rs"); include!("text.rs");
        fn main() {
            let bytes: Vec<u8> = MAIN.iter().flat_map(|it| it.to_le_bytes()).chain(text.bytes()).collect();
            std::io::Write::write_all(&mut std::io::stdout(), &bytes).unwrap();
        }"#,
    );
    for (compiler, arguments) in
        [("cc", "-std=c99 -Wall -Werror main.c"), ("rustc", "-D warnings main.rs")]
    {
        Run::of(&mut folder.command(compiler, &format!("{arguments} -o show"))).succeeded();
        assert!(
            std::process::Command::new(folder.path("show")).output().unwrap().stdout == expected,
            "{compiler}"
        );
    }
    assert_has(&folder.fails(2, "compile paint.hlsl -T ps_5_0 --header a.h --name a;b"), "letters");
}

#[test]
fn reflection_and_listing_come_from_the_compiling_run() {
    let folder = Folder::new();
    folder.ok("compile paint.hlsl -T ps_5_0 -o a.spv --reflection a.json --listing a.txt");
    assert_eq!(folder.text("a.json"), folder.ok("reflect --json paint.hlsl -T ps_5_0"));
    assert_eq!(folder.text("a.txt"), folder.ok("dis a.spv"));
    assert_eq!(folder.text("a.txt"), folder.ok("compile paint.hlsl -T ps_5_0 --target spvasm"));
    assert_eq!(json(&folder.text("a.json"))["format_version"], 1);
}

#[test]
fn the_library_gives_the_same_module() {
    let folder = Folder::new();
    let input = std::fs::File::open(folder.path("paint.hlsl")).unwrap();
    Run::of(folder.shaderc("compile - -T ps_5_0 -o a.spv").stdin(input)).succeeded();
    let compile = |mut compiler: shaderc_cli::Compiler| -> Code {
        let mut options = shaderc_cli::Options::default();
        options.profile = "ps_5_0".parse().ok();
        compiler.compile(PAINT, &options).unwrap().code
    };
    // A compiler can move to another thread.
    let compiler = shaderc_cli::Compiler::default();
    assert!(
        std::thread::spawn(move || compile(compiler)).join().unwrap().to_bytes()
            == folder.bytes("a.spv")
    );
}

#[test]
fn a_depfile_lists_what_was_read_and_escapes_it() {
    let folder = Folder::new();
    folder.write("a.hlsl", "#include <my $file#1.h>\n#if 0\n#include \"never.h\"\n#endif");
    folder.write("inc/my $file#1.h", "#include \"../paint.hlsl\"");
    folder.ok("compile a.hlsl -T ps_5_0 -I inc -o my~a.spv --depfile a.d");
    assert_eq!(
        folder.text("a.d"),
        "my\\ a.spv: a.hlsl \\\n  inc/my\\ $$file\\#1.h \\\n  paint.hlsl\n"
    );
    assert_has(&folder.fails(2, "compile a.hlsl -T ps_5_0 --depfile a.d"), "needs an output");
    for name in ["b\nall: c", "CC=b", "*.spv", "b[1]", "b "] {
        let run =
            Run::of(folder.shaderc("compile paint.hlsl -T ps_5_0 --depfile b.d -o").arg(name));
        assert_has(&run.err, "a depfile cannot name");
    }
}

#[test]
fn spirv_tools_validate_and_optimize() {
    let folder = Folder::new();
    folder.ok("compile paint.hlsl -T ps_5_0 -o plain.spv --validate");
    folder.ok("compile paint.hlsl -T ps_5_0 -o fast.spv --validate -O");
    assert!(folder.bytes("fast.spv").len() < folder.bytes("plain.spv").len());
    assert_eq!(folder.bindings("fast.spv"), folder.bindings("plain.spv"));
    let run = Run::of(
        folder
            .shaderc("compile paint.hlsl -T ps_5_0 -o b.spv --validate")
            .env("PATH", folder.path("none")),
    );
    assert_has(&run.err, "cannot run spirv-val");
    assert!(run.status == 1 && !folder.path("b.spv").exists());
    folder.fails(2, "compile paint.hlsl -T ps_5_0 --target glsl330 -O");
}

#[test]
fn ninja_rebuilds_just_the_users_of_an_include() {
    let folder = Folder::new();
    let example = Path::new(env!("CARGO_MANIFEST_DIR")).join("examples/cmake");
    for name in
        ["CMakeLists.txt", "shaders/sky.hlsl", "shaders/fullscreen.hlsl", "shaders/palette.hlsli"]
    {
        folder.write(&format!("my game/{name}"), std::fs::read(example.join(name)).unwrap());
    }
    let mut cmake = folder.command("cmake", "-G Ninja -S my~game -B build");
    Run::of(cmake.arg(concat!("-DSHADERC=", env!("CARGO_BIN_EXE_shaderc")))).succeeded();
    let rebuilt = || {
        let log = Run::of(&mut folder.command("ninja", "-C build")).succeeded();
        ["sky", "fullscreen"].map(|name| log.contains(&format!("Compiling {name}")))
    };
    assert_eq!([rebuilt(), rebuilt()], [[true, true], [false, false]]);
    let built = folder.path("build/sky.spv").metadata().unwrap().modified().unwrap();
    let include =
        std::fs::File::options().write(true).open(folder.path("my game/shaders/palette.hlsli"));
    include.unwrap().set_modified(built + std::time::Duration::from_secs(1)).unwrap();
    assert_eq!(rebuilt(), [true, false]);
}
