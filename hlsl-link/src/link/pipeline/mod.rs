//! Joins the stages of one pipeline, whether they come from source or from bytecode.
//!
//! [`link`] takes modules that no writer has prepared yet. Afterwards each input is written, in the
//! same place, type and modes, by the stage before it, and each resource states a binding that
//! nothing else in the pipeline has.
//!
//! ```
//! use hlsl_link::pipeline;
//!
//! let mut stages: [dxbc_ir::Module; 2] = [
//!     "vertex shader
//!     @unread: float4, output 0.0, semantic COLOR 0
//!     @uv: float4, output 1.0, semantic UV 0
//!     entry main() -> void
//!       store @uv, (1.0, 2.0, 3.0, 4.0)
//!       return".parse()?,
//!     "pixel shader
//!     @uv: float2, input 5.0, semantic UV 0
//!     @out: float2, output 0.0
//!     entry main() -> void
//!       %uv: float2 = load @uv
//!       store @out, %uv
//!       return".parse()?,
//! ];
//! pipeline::link(&mut stages.each_mut(), &Default::default(), |_, _| ())?;
//! assert!(stages[0].to_string().contains("float2, output 0.0, semantic UV 0"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod homes;
mod resources;
mod slots;
mod varyings;

use dxbc_ir::diagnostic::Diagnostic;
use dxbc_ir::optimise::remove_dead_code;
use dxbc_ir::{BindingError, BindingRules, GlobalId, Module, Stage};
use std::hash::Hash;

/// How to link.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// The binding that each resource keeps, unless one of an earlier stage has it.
    pub bindings: BindingRules,
    /// Makes the varyings of one location one variable, for GLSL, which has no components.
    pub joins_locations: bool,
    /// Whether a pixel shader's `inout` colours read the render target, and not a varying.
    pub framebuffer_fetch: bool,
    /// Whether a texture that is compared is another resource than one that is not, as in WebGPU.
    pub has_depth_textures: bool,
}

/// Why stages are not one pipeline.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A stage is missing, repeated or out of place, or two disagree on their patches.
    #[error("{0}")]
    Stages(&'static str),
    /// A varying is written as floats and read as integers, or the other way round.
    #[error("the {} shader reads `{semantic}` as another kind of number than the stage before writes", .stage.name())]
    InputType {
        /// The stage that reads it.
        stage: Stage,
        /// Its semantic, with the index.
        semantic: String,
    },
    /// The stages would overwrite each other's push constants.
    #[error("`{0}` and `{1}` differ, but would be the same push constants")]
    PushConstants(String, String),
    /// Two resources were told to take one binding.
    #[error(transparent)]
    Binding(#[from] BindingError),
}

/// Links `stages`, which are in the order in which they run, and gives the warnings about each.
///
/// Two stages have the same resource if its name, its type and its `contents` are the same. Those
/// are asked for by the stage's position, and may be the members that its input declares.
pub fn link<Contents: Eq + Hash>(
    stages: &mut [&mut Module],
    options: &Options,
    contents: impl Fn(usize, GlobalId) -> Contents,
) -> Result<Vec<Vec<Diagnostic>>, Error> {
    check(stages).map_err(Error::Stages)?;
    stages.iter_mut().for_each(|module| remove_dead_code(module));
    let mut warnings = vec![Vec::new(); stages.len()];
    // From the end, since a stage that writes less may also read less.
    for reader in (1..stages.len()).rev() {
        let (earlier, later) = stages.split_at_mut(reader);
        warnings[reader] = varyings::link(earlier[reader - 1], later[0], options)?;
    }
    resources::bind(stages, options, contents)?;
    Ok(warnings)
}

fn check(stages: &[&mut Module]) -> Result<(), &'static str> {
    let find = |stage| stages.iter().find(|module| module.stage == stage);
    if !stages.is_sorted_by(|first, second| first.stage < second.stage) {
        return Err("a pipeline has each stage at most once, in order");
    }
    if find(Stage::Compute).is_some() {
        return if stages.len() == 1 {
            Ok(())
        } else {
            Err("a compute shader is a pipeline by itself")
        };
    }
    find(Stage::Vertex).ok_or("a pipeline needs a vertex shader")?;
    match (find(Stage::Hull), find(Stage::Domain)) {
        (None, None) => Ok(()),
        (Some(hull), Some(domain)) => check_patches(hull, domain),
        _ => Err("a hull shader and a domain shader need each other"),
    }
}

fn check_patches(hull: &Module, domain: &Module) -> Result<(), &'static str> {
    let written = hull.modes.tessellation;
    if written.domain != domain.modes.tessellation.domain {
        return Err("the hull shader and the domain shader have different domains");
    }
    let is_per_vertex = |&id: &GlobalId| domain[id].varying().is_some_and(|it| it.per_vertex);
    let points =
        domain.global_ids().find(is_per_vertex).map(|id| domain.types.part_count(domain[id].ty));
    match points.is_some_and(|read| read != written.output_points.max(1)) {
        true => Err(
            "the domain shader takes another number of control points than the hull shader gives",
        ),
        false => Ok(()),
    }
}
