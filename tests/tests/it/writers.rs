//! `emit` only reads its module, so no output depends on one that was emitted before.

use dxbc_ir::{Module, RegisterClass};
use hlsl_front::{Source, Translator};
use hlsl_link::{Linker, glsl};
use spirv_emit::{Emitter, Options, Vulkan};

/// Each writer has passes that rewrite its buffer, its inputs, its arithmetic or its discard.
const SOURCE: &str = "Texture2D paint : register(t3); [[vk::binding(7)]] SamplerState smooth;
    cbuffer Odd { float4x3 turn; float2 taps[2]; float after; }
    float4 main(float2 a : A, float2 b : B, float4 at : SV_Position) : SV_Target {
        clip(a.x);
        b += saturate(sin(at.w)) + int(a.x) / int(a.y);
        return paint.Sample(smooth, mul(a.xyxy, turn).xy + b) * after;
    }";

fn module() -> Module {
    let (mut translator, mut module) = (Translator::default(), Module::default());
    let options = hlsl_front::Options::new("ps_5_0".parse().unwrap());
    let unit = translator.translate(
        Source::new("odd.hlsl", SOURCE),
        &options,
        &mut module,
        &mut Vec::new(),
    );
    Linker::default().link(&mut module, unit.unwrap(), None, &mut Vec::new()).unwrap();
    module
}

fn bindings(words: &[u32]) -> Vec<u32> {
    let reflection = spirv_read::Module::from_words(words).unwrap().reflect().unwrap();
    reflection.resources.iter().map(|resource| resource.binding).collect()
}

#[test]
fn a_second_writing_follows_new_shifts() {
    let (mut module, mut emitter, mut options) = (module(), Emitter::default(), Options::default());
    for (shift, expected) in [(0, [3, 7, 256]), (20, [7, 23, 256]), (1, [4, 7, 256])] {
        options.bindings.shift(RegisterClass::Texture, None, shift);
        assert_eq!(bindings(&emitter.emit(&module, &options).unwrap()), expected);
        let prepared = spirv_emit::prepare(&mut module, &options).unwrap();
        assert_eq!(bindings(&emitter.write(&prepared, None).unwrap().words), expected);
    }
}

#[test]
fn a_second_preparation_guards_nothing_twice() {
    let (mut module, options) = (module(), Options::default());
    let once = spirv_emit::prepare(&mut module, &options).unwrap().module().to_string();
    assert!(once.contains("[guarded]"));
    assert_eq!(spirv_emit::prepare(&mut module, &options).unwrap().module().to_string(), once);
}

#[test]
#[expect(clippy::unnecessary_mut_passed, reason = "programs may pass the module so")]
fn one_module_serves_every_target() {
    let (mut shared, mut spirv, mut text) =
        (module(), Emitter::default(), glsl::Emitter::default());
    let mut oldest = Options::default();
    (oldest.vulkan, oldest.for_wgpu) = (Vulkan::V1_0, true);
    for options in [oldest, Options::default()] {
        let alone = Emitter::default().emit(&module(), &options).unwrap();
        assert!(spirv.emit(&mut shared, &options).unwrap() == alone);

        let options = glsl::Options::default();
        let alone = glsl::Emitter::default().emit(&module(), &options, None).unwrap();
        assert_eq!(text.emit(&mut shared, &options, None).unwrap().text, alone.text);
    }
}
