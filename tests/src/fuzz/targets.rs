//! What each fuzz target does with its bytes. It panics on a finding.
//!
//! `tests/fuzz` builds this file too, so it uses nothing else of this crate. The first two bytes of
//! an input choose a GLSL version and options; the rest is the file.

use dxbc_parse::sm1::Shader;
use dxbc_parse::text::{Floats, assemble, disassemble, disassemble_sm1};
use dxbc_parse::{Checksum, Container, Stage};
use shaderc_cli::reflect::effect;
use shaderc_cli::{
    Code, Compiled, Compiler, EffectProfile, Fixes, Majorness, Options, Target, Vulkan, glsl,
};
use spirv_read::edit::Editor;
use spirv_read::graph::Graph;

/// Something that the compiler wrote, for a validator to judge.
#[derive(Debug)]
pub struct Output {
    /// The shader's stage.
    pub stage: Stage,
    /// What it was written for.
    pub options: Options,
    /// What was written.
    pub code: Code,
}

/// A container, whose checksum is not looked at.
pub fn container(input: &[u8]) -> Vec<Output> {
    input.split_first_chunk().map_or(Vec::new(), |(&choices, file)| bytecode(choices, file))
}

/// Bytecode of Shader Model 1 to 3. What its listing assembles to must list the same.
pub fn sm1(input: &[u8]) -> Vec<Output> {
    input.split_first_chunk().map_or(Vec::new(), |(&choices, file)| sm1_bytecode(choices, file))
}

/// A listing.
pub fn assembler(input: &[u8]) -> Vec<Output> {
    let Some((&choices, file)) = input.split_first_chunk() else { return Vec::new() };
    let Ok(bytes) = assemble(&String::from_utf8_lossy(file)) else { return Vec::new() };
    if Shader::is_sm1(&bytes) { sm1_bytecode(choices, &bytes) } else { bytecode(choices, &bytes) }
}

/// A line with the profile and the entry point, and then source.
pub fn hlsl(input: &[u8]) -> Vec<Output> {
    let compile = || {
        let (&choices, rest) = input.split_first_chunk()?;
        let (line, source) = rest.split_at(rest.iter().position(|&byte| byte == b'\n')?);
        let (profile, entry) = str::from_utf8(line).ok()?.split_once(' ')?;
        let (mut options, version) = chosen(choices);
        if let Ok(profile) = profile.parse() {
            return effect(&source[1..], profile, options);
        }
        options.profile = Some(profile.parse().ok()?);
        options.entry = Some(entry.to_owned());
        Some(compile(&source[1..], stage_of(profile)?, options, version))
    };
    compile().unwrap_or_default()
}

fn stage_of(profile: &str) -> Option<Stage> {
    use Stage::*;
    let letter = "vhdgpc".find(profile.chars().next()?.to_ascii_lowercase())?;
    Some([Vertex, Hull, Domain, Geometry, Pixel, Compute][letter])
}

fn effect(source: &[u8], profile: EffectProfile, options: Options) -> Option<Vec<Output>> {
    let effect = shaderc_cli::compile_effect(source, profile, &options).ok()?;
    std::hint::black_box(effect.reflection.to_string());
    let modules = effect.modules.into_iter().zip(effect.reflection.modules);
    let output = |(compiled, module): (Compiled, effect::Module)| {
        let stage = stage_of(&module.reflection.direct3d?.profile)?;
        Some(Output { stage, options: options.clone(), code: compiled.code })
    };
    modules.map(output).collect()
}

/// A SPIR-V module, which is read in every way and written back.
pub fn spirv(input: &[u8]) -> Vec<Output> {
    let Some(Ok(module)) = input.get(2..).map(spirv_read::Module::from_bytes) else {
        return Vec::new();
    };
    std::hint::black_box((
        module.to_string(),
        module.instructions().filter(|it| it.image().is_ok()).count(),
        module.reflect().map(|it| it.to_string()).ok(),
        Graph::new(&module).map(|it| it.to_dot()).ok(),
    ));
    let mut editor = Editor::new(&module);
    if let Ok(copy) = editor.finish() {
        assert!(copy.words() == module.words(), "writing back changed the module");
    }
    editor.strip_debug();
    std::hint::black_box(editor.finish().ok());
    Vec::new()
}

fn bytecode(choices: [u8; 2], bytes: &[u8]) -> Vec<Output> {
    let Ok(container) = Container::parse(bytes, Checksum::Ignore) else { return Vec::new() };
    std::hint::black_box(disassemble(&container, Floats::Exact).ok());
    let (options, version) = chosen(choices);
    compile(bytes, container.program().stage(), options, version)
}

fn sm1_bytecode(choices: [u8; 2], bytes: &[u8]) -> Vec<Output> {
    let Ok(shader) = Shader::parse(bytes) else { return Vec::new() };
    let code_of = |shader: &Shader<'_>| {
        let listing = disassemble_sm1(shader, Floats::Exact).ok()?;
        Some(listing.lines().filter(|line| line.starts_with(' ')).collect::<Vec<_>>().join("\n"))
    };
    if let Some(code) = code_of(&shader)
        && let Ok(again) = assemble(&code)
    {
        let again = Shader::parse(&again).expect("the assembler writes what can be read");
        assert_eq!(code_of(&again), Some(code));
    }
    let (mut options, version) = chosen(choices);
    for sampler in &mut options.samplers {
        (sampler.compares, sampler.projects) = (options.buffer_members, options.relaxed_half);
    }
    compile(bytes, shader.profile().stage, options, version)
}

fn chosen([version, flags]: [u8; 2]) -> (Options, glsl::Version) {
    let flag = |bit: u8| flags >> bit & 1 != 0;
    let mut options = Options::default();
    (options.checksum, options.reflect) = (Checksum::Ignore, !flag(0));
    options.vulkan = if flag(0) { Vulkan::V1_0 } else { Vulkan::V1_3 };
    options.fixes = if flag(1) { Fixes::empty() } else { Fixes::default() };
    (options.flip_y, options.glsl.convert_depth, options.glsl.bottom_up) = [flag(2); 3].into();
    (options.buffer_members, options.backwards_compatible) = [flag(3); 2].into();
    (options.strip, options.line_directives) = [flag(4); 2].into();
    options.pack_matrix = flag(5).then_some(Majorness::Row);
    options.glsl.loose_uniforms = flag(6);
    options.relaxed_half = flag(7);
    options.optimise = version >= 0x80;
    let mut versions = glsl::Version::all().cycle();
    (options, versions.nth(version.into()).expect("the cycle has no end"))
}

/// With debug assertions, the compiler verifies its IR, and reports a fault as an internal error.
fn compile(file: &[u8], stage: Stage, mut options: Options, version: glsl::Version) -> Vec<Output> {
    let (mut compiler, mut outputs) = (Compiler::default(), Vec::new());
    let newest = glsl::Version::default();
    for target in [
        Target::Spirv,
        Target::Dxbc,
        Target::Wgsl,
        Target::Msl,
        Target::Glsl(version),
        Target::Glsl(newest),
    ] {
        options.target = target;
        match compiler.compile(file, &options) {
            Ok(compiled) => {
                std::hint::black_box(compiler.uniform_table());
                outputs.push(Output { stage, options: options.clone(), code: compiled.code });
            }
            Err(error) => {
                // A fuzzer learns these words and writes them in the file, which errors quote.
                let has_words = |text: &str| text.contains("internal error");
                let is_ours = error.diagnostics.iter().any(|it| has_words(&it.message))
                    && !has_words(&String::from_utf8_lossy(file));
                assert!(!is_ours, "{target:?}: {error}");
            }
        }
        // Most input ends in the front end, and would again. One GLSL is enough.
        if outputs.is_empty()
            || outputs.iter().any(|it| matches!(it.options.target, Target::Glsl(_)))
        {
            break;
        }
    }
    outputs
}
