//! The state that carries on down a script, and the sections that change it.

use super::resource::{Declared, InputElement, Role, parse_sampler};
use super::script::{Model, Requirements, Section, items, number};
use super::{Backend, Finding, Kind, Outcome};
use crate::job::{Compare, Job, Sampler, Shader, Stage};
use shaderc_cli::{Comparison, Options, Target};
use std::collections::BTreeMap;

/// By a heading's first word: the stage, and how its profiles start.
const STAGES: [(&str, Stage, &str); 6] = [
    ("vertex", Stage::Vertex, "vs"),
    ("hull", Stage::Hull, "hs"),
    ("domain", Stage::Domain, "ds"),
    ("geometry", Stage::Geometry, "gs"),
    ("pixel", Stage::Pixel, "ps"),
    ("compute", Stage::Compute, "cs"),
];

pub(super) const OTHER_MODEL: &str = "for another shader model";

/// Why a shader cannot run.
#[derive(Clone)]
enum Fault {
    Rejected(String),
    Invalid(String),
    /// The target cannot express something that a later one can.
    Lacking(String),
}

/// The construct that an error says another target has.
fn lacking(message: &str) -> Option<&str> {
    let named = || Some(message.split_once(" cannot express ")?.1.split_once("; the lowest")?.0);
    named()
        .or(crate::webgpu::lacking(message))
        .or(message.contains("needs an image format").then_some("typed UAVs without a format"))
}

struct Source {
    stage: Stage,
    text: String,
    /// fxc rejects it, so what the script goes on to draw with it is for a later model.
    must_fail: bool,
    /// Under the present requirements.
    compiled: Option<Result<Shader, Fault>>,
}

pub(super) struct Machine {
    pub(super) backend: Backend,
    requirements: Requirements,
    sources: Vec<Source>,
    pub(super) resources: BTreeMap<(Role, u32), Declared>,
    pub(super) samplers: BTreeMap<u32, Sampler>,
    pub(super) layout: Vec<InputElement>,
    pub(super) uniforms: Vec<u32>,
    /// The comparison and the reference of Direct3D 9's alpha test.
    alpha_test: Option<(Comparison, f32)>,
    pub(super) depth_test: Compare,
    pub(super) depth_bounds: Option<[f32; 2]>,
    pub(super) sample_mask: u32,
    /// The script has set state that the harness cannot, so nothing after that counts.
    pub(super) unsupported: Option<&'static str>,
    /// What went wrong with the last draw or dispatch, and so with its probes.
    pub(super) last_fault: Option<Outcome>,
    /// A multisampled target is read back resolved, so drawing on it again repeats the job so far.
    pub(super) replay: Option<Job>,
    pub(super) findings: Vec<Finding>,
}

pub(super) fn run(backend: Backend, sections: &[Section<'_>]) -> Vec<Finding> {
    let mut machine = Machine {
        backend,
        requirements: Requirements::parse(backend.models, std::iter::empty()),
        sources: Vec::new(),
        resources: BTreeMap::new(),
        samplers: BTreeMap::new(),
        layout: Vec::new(),
        uniforms: vec![0; 4096],
        alpha_test: None,
        depth_test: Compare::Less,
        depth_bounds: None,
        sample_mask: u32::MAX,
        unsupported: None,
        last_fault: None,
        replay: None,
        findings: Vec::new(),
    };
    sections.iter().for_each(|section| machine.section(section));
    machine.findings
}

impl Machine {
    pub(super) fn model(&self) -> Option<Model> {
        self.requirements.model
    }

    pub(super) fn is_d3d9(&self) -> bool {
        self.model().is_some_and(|model| model.0 < 4)
    }

    /// `words` are a comparison, and its reference if it needs one.
    pub(super) fn set_alpha_test(&mut self, words: &[&str]) {
        let reference = words.last().and_then(|last| last.parse().ok());
        let name = words[..words.len() - usize::from(reference.is_some())].join("-");
        self.alpha_test = Some((name.parse().expect("a comparison"), reference.unwrap_or(0.0)));
        self.sources.iter_mut().for_each(|source| source.compiled = None);
    }

    /// The words of `$State`.
    pub(super) fn fixed_state(&self) -> [u32; 4] {
        let target =
            self.resources.get(&(Role::RenderTarget, 0)).and_then(|it| it.resource.texture);
        let [width, height] = target.map_or([640, 480], |it| [it.size[0], it.size[1]]);
        [width as f32, height as f32, self.alpha_test.map_or(0.0, |it| it.1), 0.0].map(f32::to_bits)
    }

    fn section(&mut self, section: &Section<'_>) {
        let mut words = items(section.heading);
        let name = words.next().unwrap_or_default();
        let mut slot = || words.next().map_or(0, number);
        let lines = || section.lines().map(|(_, line)| line);
        match (name, Role::from_name(name), STAGES.iter().find(|it| it.0 == name)) {
            (_, Some(role), _) => {
                self.resources.insert((role, slot()), Declared::parse(role, section));
                self.replay = None;
                if self.needs_format(role) {
                    self.sources.iter_mut().for_each(|source| source.compiled = None);
                }
            }
            (_, _, Some(&(_, stage, _))) => self.shader_section(stage, section),
            ("require", ..) => {
                self.requirements = Requirements::parse(self.backend.models, lines());
                self.sources.iter_mut().for_each(|source| source.compiled = None);
            }
            ("sampler", ..) => _ = self.samplers.insert(slot(), parse_sampler(section)),
            ("input", ..) => self.layout = lines().map(InputElement::parse).collect(),
            ("test", ..) => section.lines().for_each(|(line, text)| self.command(line, text)),
            ("preproc", ..) => self.preprocessor_section(section),
            ("effect", ..) => {
                let outcome = Outcome::Skipped("a whole effect".to_owned());
                self.findings.push(Finding { line: section.line, kind: Kind::Accept, outcome });
            }
            _ => panic!("line {}: unknown section [{}]", section.line, section.heading),
        }
    }

    fn shader_section(&mut self, stage: Stage, section: &Section<'_>) {
        let must_fail = self.model().is_some_and(|model| section.must_fail(model));
        self.set_source(stage, section.source(), must_fail);
        let outcome = match (self.has(stage).then(|| self.compile(stage)), must_fail) {
            (Some(Ok(_)), true) if self.is_d3d9() => {
                Outcome::Skipped("old models' limits are not enforced".to_owned())
            }
            (None, _) => Outcome::Skipped(OTHER_MODEL.to_owned()),
            (Some(Ok(_)), false) | (Some(Err(Fault::Rejected(_))), true) => Outcome::Passed,
            (Some(Err(Fault::Lacking(what))), false) => Outcome::Skipped(what),
            (Some(Ok(_) | Err(Fault::Lacking(_))), true) => {
                Outcome::Failed("it compiles".to_owned())
            }
            (Some(Err(Fault::Rejected(why) | Fault::Invalid(why))), _) => Outcome::Failed(why),
        };
        let kind = if must_fail { Kind::Reject } else { Kind::Accept };
        self.findings.push(Finding { line: section.line, kind, outcome });
    }

    /// Whether the present shader model has this stage.
    fn has(&self, stage: Stage) -> bool {
        self.model().is_some() && (!self.is_d3d9() || matches!(stage, Stage::Vertex | Stage::Pixel))
    }

    fn preprocessor_section(&mut self, section: &Section<'_>) {
        let must_fail = section.heading.ends_with("fail");
        let result = shaderc_cli::preprocess(&section.source(), &Options::default());
        let outcome = match result.as_ref().map(|it| it.code.text().unwrap_or_default()) {
            Ok(text) if must_fail || !text.contains("pass") || text.contains("fail") => {
                Outcome::Failed(format!("it gives {text:?}"))
            }
            Err(error) if !must_fail => Outcome::Failed(error.to_string()),
            _ => Outcome::Passed,
        };
        let kind = if must_fail { Kind::Reject } else { Kind::Accept };
        self.findings.push(Finding { line: section.line, kind, outcome });
    }

    pub(super) fn set_source(&mut self, stage: Stage, text: String, must_fail: bool) {
        self.sources.retain(|source| source.stage != stage);
        self.sources.push(Source { stage, text, must_fail, compiled: None });
    }

    pub(super) fn source(&self, stage: Stage) -> Option<&str> {
        self.sources.iter().find(|source| source.stage == stage).map(|source| &*source.text)
    }

    pub(super) fn options(&self, stage: Stage) -> Options {
        let (major, minor) = self.model().expect("only parts that apply are compiled");
        let prefix = STAGES.iter().find(|it| it.1 == stage).expect("every stage is listed").2;
        let mut options = self.requirements.options.clone();
        options.profile = format!("{prefix}_{major}_{minor}").parse().ok();
        options.half_pixel = self.is_d3d9();
        options.alpha_test = self.alpha_test.map(|it| it.0);
        let views = self.resources.iter().filter(|((role, _), _)| self.needs_format(*role));
        let formats = views.filter_map(|(&(role, slot), it)| {
            let class = if role == Role::Unordered { 'u' } else { 't' };
            Some((format!("{class}{slot}"), it.format.for_images()?))
        });
        options.image_formats = formats.collect();
        if let Some(hull) = self.source(Stage::Hull).filter(|_| stage == Stage::Domain) {
            let hull = shaderc_cli::compile(hull, &self.options(Stage::Hull));
            options.glsl.hull_modes = hull.ok().and_then(|it| it.glsl?.hull_modes);
        }
        (self.backend.configure)(&mut options);
        options
    }

    /// ES needs the formats of typed UAVs, and WGSL those of all typed buffers too.
    fn needs_format(&self, role: Role) -> bool {
        let mut options = Options::default();
        (self.backend.configure)(&mut options);
        match options.target {
            Target::Glsl(version) => version.is_es() && role == Role::Unordered,
            _ if options.for_wgpu || options.target == Target::Wgsl => {
                matches!(role, Role::Unordered | Role::ShaderResource)
            }
            _ => false,
        }
    }

    fn compile(&mut self, stage: Stage) -> Result<Shader, Fault> {
        let (options, validate) = (self.options(stage), self.backend.validate);
        let source = self
            .sources
            .iter_mut()
            .find(|source| source.stage == stage)
            .expect("the script gives the stage");
        let compile = || {
            let compiled = shaderc_cli::compile(&source.text, &options).map_err(|error| {
                let message = error
                    .diagnostics
                    .iter()
                    .rev()
                    .map(ToString::to_string)
                    .collect::<Vec<_>>()
                    .join("\n");
                // A fault of ours is no rejection.
                if message.contains("internal error") {
                    Fault::Invalid(message)
                } else if let Some(what) = lacking(&message) {
                    Fault::Lacking(format!("the target lacks {what}"))
                } else {
                    Fault::Rejected(message)
                }
            })?;
            Ok(Shader { stage, code: validate(stage, compiled).map_err(Fault::Invalid)? })
        };
        source.compiled.get_or_insert_with(compile).clone()
    }

    /// The shaders that the script has given for any of `stages`.
    pub(super) fn shaders(&mut self, stages: &[Stage]) -> Result<Vec<Shader>, Outcome> {
        if self
            .sources
            .iter()
            .any(|it| (it.must_fail || !self.has(it.stage)) && stages.contains(&it.stage))
        {
            return Err(Outcome::Skipped(OTHER_MODEL.to_owned()));
        }
        let given: Vec<Stage> =
            stages.iter().copied().filter(|&it| self.source(it).is_some()).collect();
        let compile = |stage| {
            self.compile(stage).map_err(|fault| match fault {
                Fault::Lacking(what) => Outcome::Skipped(what),
                _ => Outcome::Failed("its shader does not compile".to_owned()),
            })
        };
        given.into_iter().map(compile).collect()
    }
}
