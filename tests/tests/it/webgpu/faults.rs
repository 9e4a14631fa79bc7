//! The files in `fixtures/webgpu`, as WGSL, as Metal and as SPIR-V for wgpu.

use super::preset::load;
use super::{compile, fixture};
use serde_json::{Value, json};
use shader_tests::rig::{stated_profile, to_dxbc};
use shaderc_cli::{ImageFormat, Options, Target};

/// The layouts of a case's resources, which are the same from source and from bytecode.
fn layouts(name: &str, configure: fn(&mut Options)) -> Vec<Value> {
    let source = fixture(&format!("webgpu/{name}")).into_bytes();
    let [from_source, from_bytecode] = [&source, &to_dxbc(&source, &Options::default()).unwrap()]
        .map(|input| {
            let mut options = Options::default();
            options.profile = stated_profile(input);
            configure(&mut options);
            let loaded = load(input.into(), options).unwrap();
            compile(Target::Msl, input, configure).unwrap();
            let interface = compile(Target::Wgsl, input, configure)
                .unwrap()
                .reflection
                .unwrap()
                .webgpu
                .unwrap();
            let layouts: Vec<Value> =
                interface.resources.iter().map(|it| json!(it.layout)).collect();
            let buffers = loaded
                .global_variables
                .iter()
                .filter(|(_, it)| it.space == naga::AddressSpace::Uniform);
            for (_, buffer) in buffers {
                assert_eq!(
                    loaded.types[buffer.ty].inner.size(loaded.to_ctx()),
                    layouts[0]["buffer"]["minBindingSize"]
                );
            }
            layouts
        });
    assert_eq!(from_source.len(), from_bytecode.len());
    from_bytecode
}

fn uniform(bytes: u32) -> Value {
    json!({ "buffer": { "type": "uniform", "minBindingSize": bytes } })
}

#[test]
fn an_indexed_constant_buffer_is_as_large_as_it_is_declared() {
    assert_eq!(layouts("wgpu_64k", |_| {}), [uniform(64)]);
}

#[test]
fn a_matrix_of_two_rows() {
    assert_eq!(layouts("wgpu_cbuffer_mat2", |_| {}), [uniform(32)]);
}

#[test]
fn a_cast_from_float_to_int() {
    let texture =
        json!({ "sampleType": "unfilterable-float", "viewDimension": "2d", "multisampled": false });
    assert_eq!(layouts("wgpu_float_to_int", |_| {}), [json!({ "texture": texture })]);
}

#[test]
fn a_storage_texture_has_the_stated_format() {
    let found = layouts("wgpu_storage_texture", |it| {
        it.image_formats.push(("u0".into(), ImageFormat::Rgba16f))
    });
    let texture = json!({ "access": "write-only", "format": "rgba16float", "viewDimension": "2d" });
    assert_eq!(found, [json!({ "storageTexture": texture })]);
}

#[test]
fn typed_buffers_are_storage_buffers() {
    let words = json!({ "buffer": { "type": "read-only-storage", "minBindingSize": 4 } });
    assert_eq!(layouts("wgpu_typed_buffer", |_| {}), [words.clone(), words]);
}
