//! WGSL, Metal, and SPIR-V for wgpu. `executed`, the scripts and the random programs also run as WGSL.

mod code;
mod corpus;
mod faults;
mod preset;
mod reflection;
mod refusals;
mod resources;
mod snapshots;

use shader_tests::job::{Job, ResourceId};
use shader_tests::rig::{Rig, WEBGPU_ROUTES, stated_profile};
use shader_tests::webgpu;
use shaderc_cli::{Compiled, Error, Options, Target};

fn fixture(name: &str) -> String {
    std::fs::read_to_string(format!("{}/fixtures/{name}.hlsl", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

/// Compiles bytecode, or HLSL that states its profile, with reflection. WGSL must read back.
fn compile(
    target: Target,
    input: impl AsRef<[u8]>,
    configure: impl FnOnce(&mut Options),
) -> Result<Compiled, Error> {
    let mut options = Options::default();
    webgpu::as_wgsl(&mut options);
    (options.target, options.profile) = (target, stated_profile(input.as_ref()));
    configure(&mut options);
    let compiled = shaderc_cli::compile(input.as_ref(), &options)?;
    if target == Target::Wgsl {
        webgpu::load(&compiled).unwrap();
    }
    Ok(compiled)
}

/// The reflection's part for the target, as JSON.
fn interface(target: Target, source: &str) -> serde_json::Value {
    let reflection = compile(target, source, |_| {}).unwrap().reflection.unwrap();
    serde_json::to_value(reflection.webgpu.or(reflection.metal)).unwrap()
}

/// Runs a rig by each route to WebGPU. None may be skipped.
#[track_caller]
fn check(rig: &Rig, mut check: impl FnMut(&Job)) {
    let mut runs = 0;
    rig.check_by(&WEBGPU_ROUTES, |job, _| {
        check(job);
        runs += 1;
    });
    assert_eq!(runs, WEBGPU_ROUTES.len());
}

#[track_caller]
fn expect(rig: &Rig, resource: ResourceId, expected: &[u32]) {
    check(rig, |job| assert_eq!(job.words(resource), expected, "{:?}", job.floats(resource)));
}

/// A compute shader of one thread, with `u` as a buffer of `uint`s in `u0`.
fn kernel(globals: &str, body: &str) -> String {
    format!(
        "// profile: cs_5_0\nRWStructuredBuffer<uint> u : register(u0);\n{globals}\n\
         [numthreads(1, 1, 1)] void main() {{ {body} }}"
    )
}
