//! The reflection that is built from the IR is what `spirv-read` finds in the SPIR-V of that IR.

use dxbc_ir::{Fixes, Module, lift};
use dxbc_parse::{Checksum, Container};
use hlsl_front::{FileIncludes, Source, Translator};
use shader_tests::corpus::{self, Verdict};
use shaderc_cli::Profile;
use shaderc_cli::reflect::{Declarations, ModuleReflection, Reflection};
use spirv_emit::{Emitter, Options, Vulkan};
use spirv_read::Id;
use std::sync::atomic::{AtomicUsize, Ordering};

/// Between them they take each branch of the rules that the writer and the reflection share.
fn option_sets() -> [Options; 3] {
    let [plain, mut oldest, mut other] = <[Options; 3]>::default();
    (oldest.vulkan, oldest.for_wgpu, oldest.denormal_modes) = (Vulkan::V1_0, true, true);
    (other.vulkan, other.dual_source_blend, other.fixes) = (Vulkan::V1_2, true, Fixes::empty());
    other.entry_name = Some("start".into());
    [plain, oldest, other]
}

/// Takes out what the IR knows and its SPIR-V does not state.
fn as_spirv_states_it(mut module: ModuleReflection, vulkan: Vulkan) -> ModuleReflection {
    for entry in &mut module.entry_points {
        entry.inputs.iter_mut().chain(&mut entry.outputs).for_each(|it| it.semantic = None);
    }
    for resource in &mut module.resources {
        resource.register = None;
        resource.counter = resource.counter.filter(|_| vulkan >= Vulkan::V1_2);
    }
    module
}

fn without_ids(mut module: ModuleReflection) -> ModuleReflection {
    for entry in &mut module.entry_points {
        entry.id = Id(0);
        entry.inputs.iter_mut().chain(&mut entry.outputs).for_each(|it| it.id = Some(Id(0)));
    }
    module.resources.iter_mut().for_each(|it| it.id = Id(0));
    module.push_constants.iter_mut().for_each(|it| it.id = Id(0));
    module.specialization_constants.iter_mut().for_each(|it| it.id = Id(0));
    module
}

fn equal(ours: &ModuleReflection, theirs: &ModuleReflection) -> Verdict {
    if ours == theirs {
        return Ok(());
    }
    let (ours, theirs) = (format!("{ours:#?}"), format!("{theirs:#?}"));
    let same = ours.lines().zip(theirs.lines()).take_while(|(a, b)| a == b).count();
    let around = |text: &str| {
        text.lines().skip(same.saturating_sub(8)).take(12).map(str::trim).collect::<String>()
    };
    Err(format!("\n{}\nis not\n{}", around(&ours), around(&theirs)).into())
}

/// Gives for how many sets of options the module has SPIR-V to compare with.
fn compare(module: &Module) -> Result<usize, Box<dyn std::error::Error>> {
    let (mut emitter, mut compared) = (Emitter::default(), 0);
    for options in option_sets() {
        let mut copy = module.clone();
        let Ok(prepared) = spirv_emit::prepare(&mut copy, &options) else { continue };
        let Ok(output) = emitter.write(&prepared, None) else { continue };
        let built = Reflection::of_prepared(&prepared, &output.ids, Declarations::default()).module;
        let unwritten = Reflection::of_module(module, Declarations::default(), &options)?.module;
        equal(&unwritten, &without_ids(built.clone()))?;
        let mut found =
            ModuleReflection::from(spirv_read::Module::from_words(&output.words)?.reflect()?);
        // `spirv-read` may also guess a counter from its name.
        found = as_spirv_states_it(found, options.vulkan);
        equal(&as_spirv_states_it(built, options.vulkan), &found)?;
        compared += 1;
    }
    Ok(compared)
}

fn translate(source: Source<'_>, options: &hlsl_front::Options<'_>) -> Option<Module> {
    let (mut translator, mut module) = (Translator::default(), Module::default());
    let unit = translator.translate(source, options, &mut module, &mut Vec::new())?;
    hlsl_link::Linker::default().link(&mut module, unit, None, &mut Vec::new())?;
    Some(module)
}

#[test]
fn for_the_corpus_of_bytecode() {
    corpus::check_all(&corpus::table("dxbc"), |row| {
        let bytes = row.bytes("file");
        let (mut module, mut options) = (Module::default(), lift::Options::default());
        // Half of the shaders have typed buffers, and half have arrays of registers.
        options.buffer_members = bytes[4].is_multiple_of(2);
        lift::Lifter::default().lift(
            &Container::parse(&bytes, Checksum::Ignore)?,
            options,
            &mut module,
        )?;
        if compare(&module)? > 0 { Ok(()) } else { Err("it has no SPIR-V".into()) }
    });
}

#[test]
fn for_the_corpus_of_hlsl() {
    let (rows, compared) =
        (["hlsl", "glslang", "legacy"].map(corpus::table).concat(), AtomicUsize::new(0));
    corpus::check_all(&rows, |row| {
        let (text, path, includes) = (row.text("file"), row.path("file"), FileIncludes::default());
        let (name, given) = (path.to_string_lossy(), row.hlsl_options());
        let mut options = hlsl_front::Options::new(given.profile.ok_or("no profile")?);
        (options.entry, options.defines) = (row.get("entry"), &given.defines);
        // Other tests say which rows must compile.
        if let Some(module) =
            translate(Source::new(&name, &text).with_includes(&includes), &options)
        {
            compared.fetch_add(compare(&module)?, Ordering::Relaxed);
        }
        Ok(())
    });
    assert!(compared.into_inner() >= 2 * rows.len());
}

/// Each has what the corpus has little or none of.
const RARE: [(&str, &str); 8] = [
    ("cs_5_1", include_str!("../../../fixtures/reflection/particles.hlsl")),
    ("ps_5_0", include_str!("../../../fixtures/reflection/material.hlsl")),
    (
        "cs_5_1",
        "RWBuffer<uint> o; [numthreads(8, 1, 1)] void main(uint i : SV_GroupIndex) {
            o[i] = WaveActiveSum(i) + WaveActiveCountBits(i > 2) + WaveReadLaneAt(i, 1) + WaveGetLaneCount()
                + QuadReadAcrossX(i) + WaveActiveAnyTrue(i > 3) + WaveIsFirstLane(); }",
    ),
    (
        "ps_5_1",
        "Texture2D t[]; SamplerState s[4]; struct K { uint k; }; ConstantBuffer<K> c[2];
        float4 main(float4 p : P, uint i : I) : SV_Target { uint status;
            float4 v = t[NonUniformResourceIndex(i)].Sample(s[c[i].k], p.xy, 0, p.z, status);
            return CheckAccessFullyMapped(status) ? v : t[0].Gather(s[0], p.xy, (int2)p.zw); }",
    ),
    (
        "ps_5_1",
        "RasterizerOrderedTexture2D<float4> o; float4 main(sample float4 p : P, float4 q : Q, inout uint m : SV_Coverage) : SV_Target {
            o[p.xy] += ddx_fine(p); clip(p.w); return EvaluateAttributeCentroid(q) + ddy(q * q); }",
    ),
    (
        "ps_5_0",
        "cbuffer Odd { float2 taps[2]; float after; double unread; } RWStructuredBuffer<uint> only_counted;
        float4 main() : SV_Target { return after + only_counted.IncrementCounter(); }",
    ),
    (
        "vs_5_0",
        "float4 main(uint v : SV_VertexID, uint i : SV_InstanceID, [[vk::builtin(\"BaseVertex\")]] uint b : B)
            : SV_Position { return (float)((double)v * 0.1L) + i + b; }",
    ),
    ("ps_3_0", "samplerRECT r; float4 main(float2 p : TEXCOORD) : COLOR { return texRECT(r, p); }"),
];

#[test]
fn for_rare_features() {
    for (profile, text) in RARE {
        let options = hlsl_front::Options::new(profile.parse::<Profile>().unwrap());
        let module = translate(Source::new("rare.hlsl", text), &options).expect(text);
        assert!(compare(&module).unwrap_or_else(|error| panic!("{text}: {error}")) >= 2, "{text}");
    }
}
