//! What the integration tests share: the corpus, validators, and a harness that runs shaders.

pub mod corpus;
pub mod fuzz;
pub mod fxc;
pub mod interface;
pub mod job;
pub mod opengl;
pub mod rig;
pub mod rng;
pub mod seeded;
pub mod shader_test;
pub mod sm1;
pub mod validate;
pub mod vulkan;
pub mod webgpu;

/// Says that the current test leaves something out. Unlike `eprintln!`, it shows when a test passes.
pub fn note_skip(reason: &str) {
    let note =
        format!("skipped in {}: {reason}\n", std::thread::current().name().unwrap_or("a test"));
    std::io::Write::write_all(&mut std::io::stderr(), note.as_bytes()).ok();
}

// The pages are outside every published crate, so their Rust examples are compiled from here.
#[cfg(all(doctest, feature = "manual"))]
mod manual {
    #[doc = include_str!("../../docs/effects.md")]
    struct Effects;
    #[doc = include_str!("../../docs/library.md")]
    struct Library;
    #[doc = include_str!("../../docs/pipelines.md")]
    struct Pipelines;
}
