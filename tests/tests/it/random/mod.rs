//! Random programs, compiled and run, against interpreters that share no code with the compiler.
//!
//! `SHADER_RANDOM_SEEDS=FIRST..END` chooses the programs. Each runs as SPIR-V and as GLSL,
//! taking the versions in turn, and again through the whole optimiser. For WebGPU it takes the three routes in turn. As DXBC, each runs in a third
//! interpreter.

mod bytecode;
mod hlsl;

use bytecode::machine::{self, Buffers};
use shader_tests::rig::{self, DXBC_ROUTES, OPTIMISED_ROUTES, ROUTES, Route, WEBGPU_ROUTES};
use shaderc_cli::Options;
use std::ops::Range;

fn seeds(usual: Range<u64>) -> Range<u64> {
    shader_tests::fxc::chosen_seeds().unwrap_or(usual)
}

#[derive(Clone, Copy, Debug)]
enum Language {
    Spirv,
    Glsl,
    OptimisedSpirv,
    OptimisedGlsl,
    Dxbc,
    WebGpu,
}

impl Language {
    fn route(self, nth_shader: usize) -> Route {
        let [new_vulkan, old_vulkan, desktop, embedded] = match self {
            Language::Spirv | Language::Glsl => ROUTES,
            Language::OptimisedSpirv | Language::OptimisedGlsl => OPTIMISED_ROUTES,
            Language::WebGpu => return WEBGPU_ROUTES[nth_shader % 3],
            Language::Dxbc => return DXBC_ROUTES[nth_shader % 2],
        };
        let versions = match self {
            Language::Spirv | Language::OptimisedSpirv => [new_vulkan, old_vulkan],
            _ => [desktop, embedded],
        };
        versions[nth_shader % 2]
    }
}

/// Writes a shader as DXBC, with and without `/Od`, and checks the words that it leaves in `u0`.
fn check_dxbc(seed: u64, shader: &[u8], threads: usize, buffers: &Buffers, expected: &[u32]) {
    for skip_optimisation in [false, true] {
        let (mut options, mut buffers) = (Options::default(), buffers.clone());
        options.skip_optimisation = skip_optimisation;
        let run = || machine::run(&rig::to_dxbc(shader, &options).unwrap(), threads, &mut buffers);
        let has_run = std::panic::catch_unwind(std::panic::AssertUnwindSafe(run)).is_ok();
        assert!(has_run && buffers["u0"] == expected, "seed {seed}, /Od {skip_optimisation}");
    }
}
