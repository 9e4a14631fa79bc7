//! What our output costs to run beside vkd3d's: creating the pipeline and one dispatch, on lavapipe.

use crate::timing::interleave_for;
use shader_tests::job::{Binding, Code, Command, Format, Job, Pass, Shader, Stage, View};
use shader_tests::rng::Rng;
use shader_tests::{corpus, validate, vulkan};
use spirv_read::reflect::DescriptorKind;

/// Heavy compute shaders of the DirectX SDK, with the first words of `b0` and the groups to run.
const SHADERS: [(&str, [u32; 4], u32); 5] = [
    ("NBodyGravityCS11/NBodyGravityCS11", [2048, 16, 0, 0], 16),
    ("FluidCS11/FluidCS11_ForceCS_Shared", [4096, 0, 0x3e00_0000, 0x3f80_0000], 16),
    ("FluidCS11/FluidCS11_DensityCS_Shared", [4096, 0, 0x3e00_0000, 0x3f80_0000], 16),
    ("BC6HBC7EncoderDecoder11/BC7Decode", [256, 64, 98, 65536], 256),
    ("BC6HBC7EncoderDecoder11/BC6HDecode", [256, 64, 95, 65536], 256),
];

/// A round takes a quarter of a minute, but a few are too noisy to show a difference of 5%.
const ROUNDS: usize = 21;

/// Each buffer has the same seeded floats, viewed as the module declares it.
fn job(words: Vec<u32>, constants: [u32; 4], groups: u32) -> Job {
    let (mut job, mut rng) = (Job::default(), Rng(1));
    let data: Vec<u32> =
        (0..1 << 18).map(|_| (rng.below(1 << 24) as f32 / (1 << 24) as f32).to_bits()).collect();
    let resources = spirv_read::Module::from_words(&words).unwrap().reflect().unwrap().resources;
    let bind = |resource: &spirv_read::reflect::Resource| {
        let view = match resource.kind {
            DescriptorKind::UniformBuffer => {
                View::ConstantBuffer(job.buffer(&[&constants, &[0; 252][..]].concat()))
            }
            DescriptorKind::UniformTexelBuffer => {
                View::TexelBuffer(job.buffer(&data), Format::Uint(1))
            }
            DescriptorKind::StorageTexelBuffer => {
                View::StorageTexelBuffer(job.buffer(&data), Format::Uint(1))
            }
            _ => View::StorageBuffer(job.buffer(&data)),
        };
        Binding { set: resource.set, binding: resource.binding, views: vec![view] }
    };
    let bindings = resources.iter().map(bind).collect();
    let shaders = vec![Shader { stage: Stage::Compute, code: Code::Spirv(words) }];
    job.passes.push(Pass { shaders, bindings, command: Command::Dispatch([groups, 1, 1]) });
    job
}

/// The time of our output over that of vkd3d's, for the shader where that is highest.
pub(crate) fn cost() -> String {
    // No other thread exists before the driver is loaded.
    unsafe {
        std::env::remove_var("GALLIVM_PERF");
        std::env::set_var("MESA_SHADER_CACHE_DISABLE", "true");
    }
    let ratio = |&(name, constants, groups): &(&str, _, _)| {
        let path = corpus::root().unwrap().join(format!("slimshader/Sdk/Direct3D11/{name}.dxbc"));
        let ours = shaderc_cli::compile(&std::fs::read(&path).unwrap(), &Default::default())
            .unwrap()
            .code
            .to_bytes();
        let theirs = validate::run_tool("vkd3d-compiler", &[&path.to_string_lossy()], &[]).unwrap();
        let jobs = [theirs, ours].map(|bytes| job(validate::to_words(&bytes), constants, groups));
        let side =
            |side: usize| move |jobs: &[Job; 2]| vulkan::run(&mut jobs[side].clone()).unwrap();
        interleave_for(ROUNDS, 1, &[jobs], side(0), side(1)).ratio()
    };
    let ratios = SHADERS.each_ref().map(ratio);
    format!("value={:.2} (the worst of {ratios:.2?})", ratios.into_iter().fold(0.0, f64::max))
}
