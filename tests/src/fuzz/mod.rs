//! The fuzz targets, their seeds, and the validators' verdict on what they accept.

pub mod targets;

pub use targets::Output;

use crate::{corpus, validate, webgpu};
use shaderc_cli::{Code, Target as Language, Vulkan};
use std::path::Path;

/// Longer files slow a fuzzer down more than they teach it.
const LONGEST_SEED: usize = 8000;

/// One way into the toolchain.
#[derive(Clone, Copy, Debug)]
pub struct Target {
    /// Its name for `cargo fuzz`.
    pub name: &'static str,
    /// Whether its files are text.
    pub is_text: bool,
    /// Takes any bytes as far as they go, and panics on a finding.
    pub run: fn(&[u8]) -> Vec<Output>,
    files: fn() -> Vec<Vec<u8>>,
}

/// Bytecode.
pub const CONTAINER: Target = Target {
    name: "container",
    is_text: false,
    run: targets::container,
    files: || column("dxbc", "file"),
};
/// Bytecode of Shader Models 1 to 3.
pub const SM1: Target =
    Target { name: "sm1", is_text: false, run: targets::sm1, files: sm1_shaders };
/// Listings.
pub const ASSEMBLER: Target = Target {
    name: "assembler",
    is_text: true,
    run: targets::assembler,
    files: || [column("dxbc", "listing"), sm1_listings().map(Vec::from).collect()].concat(),
};
/// Source.
pub const HLSL: Target = Target { name: "hlsl", is_text: true, run: targets::hlsl, files: sources };
/// [`HLSL`] on effects alone, which are few among its seeds.
pub const EFFECT: Target = Target { name: "effect", files: effects, ..HLSL };
/// SPIR-V from any compiler.
pub const SPIRV: Target = Target {
    name: "spirv",
    is_text: false,
    run: targets::spirv,
    files: || column("spirv", "file"),
};
/// Every target.
pub const TARGETS: [Target; 5] = [HLSL, CONTAINER, SM1, ASSEMBLER, SPIRV];

impl Target {
    /// Inputs made of the corpus's files. Half have the default options.
    pub fn seeds(self) -> Vec<Vec<u8>> {
        let files = (self.files)().into_iter().filter(|file| file.len() <= LONGEST_SEED);
        let seed = |(at, file): (usize, Vec<u8>)| {
            [vec![at as u8, if at % 2 == 0 { 0 } else { (at / 2) as u8 }], file].concat()
        };
        files.enumerate().map(seed).collect()
    }
}

fn column(table: &str, name: &str) -> Vec<Vec<u8>> {
    corpus::table(table)
        .iter()
        .filter(|row| !row.get(name).is_empty())
        .map(|row| row.bytes(name))
        .collect()
}

/// The tests' own, which have what the corpus lacks: constant tables, subroutines and most of `ps_1_x`.
fn sm1_listings() -> impl Iterator<Item = String> {
    let drawn = crate::sm1::cases().into_iter().flat_map(|case| case.stages);
    drawn.chain([crate::sm1::WITH_TABLE.to_owned()])
}

fn sm1_shaders() -> Vec<Vec<u8>> {
    let own =
        sm1_listings().map(|text| dxbc_parse::text::assemble(&text).expect("it is a listing"));
    own.chain(column("d3d9", "file")).collect()
}

/// Without line comments, where damage would be wasted.
fn sources() -> Vec<Vec<u8>> {
    let source = |row: corpus::Row| {
        let mut text = format!("{} {}\n", row.get("profile"), row.get("entry"));
        text.extend(
            row.hlsl_options()
                .defines
                .iter()
                .map(|(name, value)| format!("#define {name} {value}\n")),
        );
        text.extend(
            row.text("file")
                .lines()
                .flat_map(|line| [line.split("//").next().unwrap_or(line), "\n"]),
        );
        text.into_bytes()
    };
    ["hlsl", "glslang", "legacy"]
        .into_iter()
        .flat_map(corpus::table)
        .map(source)
        .chain(effects())
        .collect()
}

fn effects() -> Vec<Vec<u8>> {
    vec![
        concat!("fx_2_0 \n", include_str!("../../fixtures/effects/direct3d9.fx")).into(),
        concat!("fx_5_0 \n", include_str!("../../fixtures/effects/direct3d11.fx")).into(),
    ]
}

/// The validators' complaints about the outputs, each with the name of its input. The outputs that
/// they are about are saved in `folder`.
pub fn complaints(outputs: &[(String, Output)], folder: &Path) -> Vec<String> {
    let (mut found, mut texts, mut shaders) = (Vec::new(), Vec::new(), Vec::new());
    let mut seen = std::collections::HashSet::new();
    for (at, (_, output)) in outputs.iter().enumerate() {
        match &output.code {
            code if !seen.insert(code.to_bytes()) => {}
            Code::Words(words) => {
                let is_oldest = output.options.vulkan == Vulkan::V1_0;
                let verdict =
                    validate::spirv_for(if is_oldest { "vulkan1.0" } else { "vulkan1.3" }, words);
                found.extend(verdict.err().map(|complaint| (at, complaint)));
            }
            Code::Bytes(bytes) => found.extend(validate::dxbc(bytes).err().map(|it| (at, it))),
            // Nothing here compiles Metal.
            Code::Text(_) if output.options.target == Language::Msl => {}
            Code::Text(text) if output.options.target == Language::Wgsl => {
                found.extend(webgpu::read(text).err().map(|it| (at, it)))
            }
            Code::Text(text) => {
                texts.push(at);
                shaders.push((output.stage, text.clone()));
            }
        }
    }
    found.extend(
        validate::all_glsl(&shaders).into_iter().map(|(at, complaint)| (texts[at], complaint)),
    );
    found.retain(|(_, it)| !validate::is_unknown_to_glslang(it) && !is_a_drivers_limit(it));
    let describe = |(at, complaint): (usize, String)| {
        let (name, Output { code, .. }) = &outputs[at];
        let extension = match code {
            Code::Words(_) => "spv",
            Code::Text(_) => "txt",
            Code::Bytes(_) => "dxbc",
        };
        let path = folder.join(format!("{name}.{extension}"));
        std::fs::write(&path, code.to_bytes()).expect("the folder is writable");
        format!("{}: {}", path.display(), complaint.trim_end())
    };
    found.into_iter().map(describe).collect()
}

/// Direct3D allows more of these than glslang assumes a driver to have.
fn is_a_drivers_limit(complaint: &str) -> bool {
    ["gl_MaxGeometryOutputVertices", "gl_MaxCombinedTextureImageUnits"]
        .iter()
        .any(|limit| complaint.contains(limit))
}
