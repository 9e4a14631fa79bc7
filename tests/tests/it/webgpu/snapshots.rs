//! Both languages for each stage. `glsl::drawn` and `executed` run the same shaders as WGSL.

use super::{compile, fixture};
use shaderc_cli::Target;

fn snapshot(name: &str, input: impl AsRef<[u8]>) {
    for target in [Target::Wgsl, Target::Msl] {
        let compiled = compile(target, &input, |_| {}).unwrap();
        insta::with_settings!({ omit_expression => true, prepend_module_to_snapshot => false }, {
            insta::assert_snapshot!(format!("{name}_{target}"), compiled.code.text().unwrap());
        });
    }
}

#[test]
fn source() {
    for name in ["lit_vertex", "lit_pixel", "compute"] {
        snapshot(name, fixture(&format!("glsl/{name}")));
    }
}

#[test]
fn bytecode() {
    snapshot("bytecode_pixel", dxbc_parse::text::assemble(crate::fixtures::PIXEL).unwrap());
}
