//! The WebAssembly half of the npm package, which `js/index.ts` gives its public shape.
//!
//! Options arrive as the words of a command line. Records leave as JSON, so they are the same as the
//! command's, and code leaves as bytes. A function fails by throwing a string: the JSON of its
//! diagnostics. Nothing is kept between calls, so the instance can be replaced after a trap.

#![forbid(unsafe_code)]

mod answer;
mod host;

use answer::{Answer, Failure, Report};
use host::{Includer, Stage};
use serde_json::json;
use shaderc_cli::arguments::Request;
use shaderc_cli::{Checksum, Compiler, Contents, Error, Floats, Input, StageInput, Target, json};
use wasm_bindgen::prelude::*;

/// A panic would otherwise be a trap without its message.
#[wasm_bindgen(start)]
fn start() {
    std::panic::set_hook(Box::new(|panic| wasm_bindgen::throw_str(&panic.to_string())));
}

/// Compiles one shader.
#[wasm_bindgen(unchecked_return_type = "[string, ...Uint8Array<ArrayBuffer>[]]")]
pub fn compile(
    contents: &[u8],
    name: &str,
    words: Vec<String>,
    includer: &Includer,
    reflect: bool,
) -> Result<Answer, Failure> {
    let mut request = request(words)?;
    request.options.reflect = reflect;
    let input = Input::from(contents).named(name).with_includes(includer);
    let compiled = request.compile(&mut Compiler::default(), input).map_err(Failure::of(name))?;
    let mut report = Report::default();
    report.add(name, &compiled.warnings, &compiled.included_files);
    Ok(report.finish(compiled.reflection.as_ref().map(json::reflection), [&compiled.code]))
}

/// Compiles and links the stages of a pipeline.
#[wasm_bindgen(
    js_name = compilePipeline,
    unchecked_return_type = "[string, ...Uint8Array<ArrayBuffer>[]]"
)]
pub fn compile_pipeline(
    stages: Vec<Stage>,
    words: Vec<String>,
    includer: &Includer,
) -> Result<Answer, Failure> {
    let request = request(words)?;
    let given: Vec<_> = stages.iter().map(Stage::read).collect::<Result<_, _>>()?;
    let inputs: Vec<StageInput<'_>> = given.iter().map(|stage| stage.input(includer)).collect();
    let pipeline = request.compile_pipeline(&inputs).map_err(|error| match error.stage() {
        Some(position) => Failure::of(&given[position].name)(error),
        None => error.into(),
    })?;
    let mut report = Report::default();
    for (stage, (_, compiled)) in given.iter().zip(&pipeline.stages) {
        report.add(&stage.name, &compiled.warnings, &compiled.included_files);
    }
    let codes = pipeline.stages.iter().map(|(_, compiled)| &compiled.code);
    Ok(report.finish(Some(json::reflection(&pipeline.reflection)), codes))
}

/// Compiles each pass of an effect.
#[wasm_bindgen(
    js_name = compileEffect,
    unchecked_return_type = "[string, ...Uint8Array<ArrayBuffer>[]]"
)]
pub fn compile_effect(
    contents: &[u8],
    name: &str,
    words: Vec<String>,
    includer: &Includer,
) -> Result<Answer, Failure> {
    let input = Input::from(contents).named(name).with_includes(includer);
    let effect = request(words)?.compile_effect(input).map_err(Failure::of(name))?;
    let mut report = Report::default();
    report.add(name, &effect.warnings, &effect.included_files);
    let codes = effect.modules.iter().map(|module| &module.code);
    Ok(report.finish(Some(json::reflection(&effect.reflection)), codes))
}

/// The reflection of SPIR-V, bytecode or HLSL.
#[wasm_bindgen]
pub fn reflect(
    contents: &[u8],
    name: &str,
    words: Vec<String>,
    includer: &Includer,
) -> Result<String, Failure> {
    let input = Input::from(contents).named(name).with_includes(includer);
    let reflected = request(words)?.reflect(&mut Compiler::default(), input);
    Ok(json::reflection(&reflected.map_err(Failure::of(name))?.reflection))
}

/// The functions of HLSL that look like entry points.
#[wasm_bindgen(js_name = entryPoints)]
pub fn entry_points(
    contents: &[u8],
    name: &str,
    words: Vec<String>,
    includer: &Includer,
) -> Result<String, Failure> {
    let input = Input::from(contents).named(name).with_includes(includer);
    let found = shaderc_cli::entry_points(input, &request(words)?.options);
    let found = found.map_err(Failure::of(name))?.into_iter().map(|candidate| {
        json!({ "name": candidate.name, "stage": candidate.stage.map(shaderc_cli::Profile::prefix) })
    });
    Ok(serde_json::Value::from_iter(found).to_string())
}

/// The listing of bytecode or SPIR-V.
#[wasm_bindgen]
pub fn disassemble(contents: &[u8], lossless: bool, checksum: bool) -> Result<String, Failure> {
    let floats = if lossless { Floats::Exact } else { Floats::SixDecimals };
    let checksum = if checksum { Checksum::Verify } else { Checksum::Ignore };
    Ok(shaderc_cli::disassemble(contents, checksum, floats)?)
}

/// The bytecode of a listing.
#[wasm_bindgen(unchecked_return_type = "Uint8Array<ArrayBuffer>")]
pub fn assemble(listing: &[u8]) -> Result<Vec<u8>, Failure> {
    Ok(dxbc_parse::text::assemble(&shaderc_cli::decode(listing)).map_err(Error::new)?)
}

/// What a file holds.
#[wasm_bindgen]
pub fn identify(contents: &[u8]) -> Result<String, Failure> {
    let contents = match Input::from(contents).contents().map_err(Error::new)? {
        Contents::Source(text) => json!({ "kind": "source", "text": text }),
        Contents::Bytecode => json!({ "kind": "bytecode" }),
        Contents::Spirv => json!({ "kind": "spirv" }),
    };
    Ok(contents.to_string())
}

/// The name of every target.
#[wasm_bindgen]
pub fn targets() -> Vec<String> {
    Target::all().map(|target| target.to_string()).collect()
}

fn request(words: Vec<String>) -> Result<Request, Error> {
    let request = Request::parse(words).map_err(Error::new)?;
    if !request.include.is_empty() {
        let refusal = "-I names a folder, and here only the `include` callback finds files";
        return Err(Error::new(std::io::Error::other(refusal)));
    }
    Ok(request)
}
