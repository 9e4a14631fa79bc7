//! fxc's and DXC's arguments.

use crate::{Folder, assert_has, named};

#[test]
fn fxc_needs_no_command() {
    let folder = Folder::new();
    folder.ok("compile paint.hlsl -T ps_5_0 --row-major -o ours.spv --header ours.h --name sky");
    let input = folder.path("paint.hlsl");
    for call in [
        format!(
            "/nologo /I build /T ps_5_0 /E main /O3 /Ges /Zpr /Fo theirs.spv /Fh theirs.h /Vn sky {}",
            input.display()
        ),
        "compile -Tps_5_0 -Emain -Zpc -Zpr -Fotheirs.spv -Fhtheirs.h -Vnsky -spirv -Od paint.hlsl"
            .to_owned(),
    ] {
        folder.write("theirs.spv", "");
        folder.ok(&call);
        assert!(folder.bytes("theirs.spv") == folder.bytes("ours.spv"), "{call}");
        assert_eq!(folder.text("theirs.h"), folder.text("ours.h"));
    }
    folder.ok("compile paint.hlsl -T ps_5_0 -Zpr -Zpc -o columns.spv");
    folder.ok("compile paint.hlsl -T ps_5_0 -o usual.spv");
    assert!(folder.bytes("columns.spv") == folder.bytes("usual.spv"));
    assert!(folder.bytes("columns.spv") != folder.bytes("ours.spv"));
}

#[test]
fn a_missing_value_does_not_make_the_input_the_output() {
    let folder = Folder::new();
    folder.write("b.hlsl", "kept");
    folder.fails(2, "compile paint.hlsl -T ps_5_0 -o -Od b.hlsl");
    assert_eq!(folder.text("b.hlsl"), "kept");
}

#[test]
fn preprocessing_takes_either_form() {
    let folder = Folder::new();
    folder.write("a.hlsl", "#include <b.h>\nVALUE OTHER");
    folder.write("inc/b.h", "included");
    let text = folder.ok("compile -P a.hlsl /DVALUE=0.5 /D OTHER /I inc");
    assert_has(&text, "included");
    assert_has(&text, "0.5 1");
    folder.ok("compile /P fxc.i a.hlsl -DVALUE=0.5 -DOTHER -Iinc");
    folder.ok("compile a.hlsl -P -Fi dxc.i -DVALUE=0.5 -DOTHER -Iinc");
    assert_eq!([folder.text("fxc.i"), folder.text("dxc.i")], [text.as_str(); 2]);
}

#[test]
fn dxc_moves_bindings_and_flips_y() {
    let folder = Folder::new();
    folder.ok("compile paint.hlsl -T ps_5_0 -Fo a.spv -fvk-b-shift 7 0 -fvk-s-shift 20 all -fvk-bind-register t1 0 5 3");
    assert_eq!(
        folder.bindings("a.spv"),
        named(&[("$Globals", 0, 7), ("smooth", 0, 22), ("paint", 3, 5)])
    );
    folder.write("v.hlsl", "float4 main(float4 p : P) : SV_Position { return p; }");
    let listing =
        |flags: &str| folder.ok(&format!("compile v.hlsl -T vs_5_0 --target spvasm {flags}"));
    assert_eq!(
        listing("-fvk-invert-y -fspv-target-env=vulkan1.1"),
        listing("--flip-y --target-env vulkan1.1")
    );
    assert_ne!(listing("-fvk-invert-y"), listing(""));
    folder.fails(2, "compile v.hlsl -T vs_5_0 -fvk-b-shift 7");
    folder.fails(2, "compile v.hlsl -T vs_5_0 -fvk-use-gl-layout");
    super::assert_has(&folder.fails(2, "compile v.hlsl -T vs_5_0 /Fd v.pdb"), "-Fd'");
}
