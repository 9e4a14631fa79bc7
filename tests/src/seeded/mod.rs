//! Runs two compilations of one shader, of any stage, on the same seeded inputs, and compares all
//! that they write.
//!
//! Everything comes from the modules' reflection. Inputs depend on their binding, or on their
//! location and component, so the modules must agree on those and on nothing else.

mod code;
mod fuel;
mod interface;
mod neighbours;
mod recorder;
mod resources;
mod scene;
mod written;

pub use interface::Place;
pub use written::TOLERANCE;

use crate::job::{Error, Job};
use resources::Untyped;
use spirv_read::Module;
use spirv_read::reflect::{EntryPoint, Reflection};
use std::collections::BTreeMap;

type Result<T> = std::result::Result<T, Error>;

impl From<spirv_read::Error> for Error {
    fn from(error: spirv_read::Error) -> Self {
        Self::Failed(error.to_string())
    }
}

/// How two compilations compare.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// They wrote something, and the same.
    Equal,
    /// The first difference.
    Different(String),
    /// Why there is nothing to compare.
    NotRun(String),
}

/// A valid module with one entry point.
struct Subject<'m> {
    module: Module<'m>,
    reflection: Reflection,
}

impl<'m> Subject<'m> {
    fn new(words: &'m [u32]) -> Result<Self> {
        let module = Module::from_words(words)?;
        Ok(Self { reflection: module.reflect()?, module })
    }

    fn entry(&self) -> &EntryPoint {
        &self.reflection.entry_points[0]
    }

    /// The first of these modes that it states.
    fn mode_of(&self, modes: &[spirv::ExecutionMode]) -> Option<spirv::ExecutionMode> {
        let mut stated = self.entry().execution_modes.iter().filter_map(|it| it.mode.known());
        stated.find(|mode| modes.contains(mode))
    }
}

/// Compares two valid modules. The first decides how a resource is viewed where they differ.
/// Outputs count only where `is_defined` says that the shader gives them a value.
pub fn compare(modules: [&[u32]; 2], is_defined: impl Fn(Place) -> bool) -> Verdict {
    compare_with(modules, is_defined, &Stated::default())
}

/// What takes the place of seeded numbers.
#[derive(Clone, Debug, Default)]
pub struct Stated {
    /// Words of the buffers in set 0, by binding and position.
    pub words: BTreeMap<(u32, usize), u32>,
    /// What every vertex has in an attribute, by location.
    pub attributes: BTreeMap<u32, [f32; 4]>,
}

/// As [`compare`], for shaders that need some of their inputs to be just so.
pub fn compare_with(
    modules: [&[u32]; 2],
    is_defined: impl Fn(Place) -> bool,
    stated: &Stated,
) -> Verdict {
    match try_compare(modules, &is_defined, stated) {
        Ok(verdict) => verdict,
        Err(error @ Error::Unsupported(_)) => Verdict::NotRun(error.to_string()),
        Err(Error::Failed(message)) => Verdict::Different(message),
    }
}

/// Builds a pipeline with a valid module and neighbours that suit it, and runs nothing.
pub fn build(module: &[u32]) -> Result<()> {
    crate::vulkan::build(&mut job_for(module)?)
}

/// What AMD's compiler makes of a valid compute or pixel shader, built as by [`build`].
pub fn cost(module: &[u32]) -> Result<crate::vulkan::Cost> {
    crate::vulkan::cost(&mut job_for(module)?)
}

fn job_for(module: &[u32]) -> Result<Job> {
    let subjects = [Subject::new(module)?, Subject::new(module)?];
    let resources = resources::Resources::new(&subjects, Untyped::Integers)?;
    let mut job = scene::Scene::new(&subjects[0])?.stage(&resources, &subjects[0])?.job;
    let blocks = subjects[0].reflection.push_constants.iter();
    job.push_constants =
        vec![0; blocks.map(|it| (it.offset + it.size) as usize / 4).max().unwrap_or(0)];
    Ok(job)
}

fn try_compare(
    modules: [&[u32]; 2],
    is_defined: &dyn Fn(Place) -> bool,
    stated: &Stated,
) -> Result<Verdict> {
    let limited = |words| fuel::limited(&Subject::new(words)?);
    let modules = [limited(modules[0])?, limited(modules[1])?];
    let subjects = [Subject::new(&modules[0])?, Subject::new(&modules[1])?];
    let scenes = [scene::Scene::new(&subjects[0])?, scene::Scene::new(&subjects[1])?];
    let mut verdict = Verdict::NotRun("it wrote nothing".into());
    for untyped in [Untyped::Integers, Untyped::Floats] {
        let mut resources = resources::Resources::new(&subjects, untyped)?;
        resources.state(stated);
        let [first, second] = [0, 1].map(|at| scenes[at].run(&resources, &subjects[at]));
        let Some((first, second)) = first?.zip(second?) else {
            if verdict != Verdict::Equal {
                verdict = Verdict::NotRun("its loops were cut short".into());
            }
            continue;
        };
        if let Some(difference) = first.difference(&second, is_defined) {
            return Ok(Verdict::Different(format!(
                "{difference}, with untyped words as {untyped:?}"
            )));
        }
        if first.is_something(is_defined) {
            verdict = Verdict::Equal;
        }
        if !resources.has_untyped_words {
            break;
        }
    }
    Ok(verdict)
}
