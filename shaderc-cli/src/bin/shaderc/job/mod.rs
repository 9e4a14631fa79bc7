//! One compilation, from its input to the contents of each file that it writes.

mod effect;
mod log;
mod outputs;
mod pipeline;

pub(crate) use effect::reflection_name;
pub(crate) use outputs::Outputs;
pub(crate) use pipeline::{EntryPoint, StageJob, share_out};
pub(crate) use shaderc_cli::arguments::task::Task;

use crate::files::{self, Files, Output};
use crate::flags::{AnyProfile, Checks, Settings, idle};
use crate::messages::{Failure, Reporter};
use crate::tools;
use shaderc_cli::arguments::scope::{Stated, Subject};
use shaderc_cli::{
    Code, Compiled, Compiler, Diagnostic, EffectProfile, Includes, Input, Options, Target,
};
use std::path::{Path, PathBuf};

#[derive(Clone, Debug, Default)]
pub(crate) struct Job {
    pub(crate) input: PathBuf,
    /// The stages, if it is a pipeline. `input` is then the first one's.
    pub(crate) stages: Vec<StageJob>,
    /// Stands in for the profile of the options, if the input is an effect.
    pub(crate) effect: Option<EffectProfile>,
    pub(crate) include: Vec<PathBuf>,
    pub(crate) options: Options,
    pub(crate) task: Task,
    pub(crate) checks: Checks,
    pub(crate) outputs: Outputs,
    /// The flags that were given and that not every compilation reads.
    pub(crate) stated: Vec<Stated>,
    /// About the arguments.
    pub(crate) warnings: Vec<Diagnostic>,
}

/// What a job gives. Nothing has been written yet.
pub(crate) struct Product {
    pub(crate) files: Vec<Output>,
    pub(crate) warnings: Vec<Diagnostic>,
}

impl Job {
    pub(crate) fn new(input: PathBuf) -> Job {
        Job { input, ..Job::default() }
    }

    /// The file of the one shader, or that of each stage.
    pub(crate) fn inputs(&self) -> impl Iterator<Item = &PathBuf> {
        let stages = self.stages.iter().map(|stage| &stage.input);
        stages.chain(self.stages.is_empty().then_some(&self.input))
    }

    pub(crate) fn apply(&mut self, settings: &Settings) {
        settings.apply(&mut self.options, &mut self.effect);
        self.include.extend_from_slice(&settings.include);
        self.stated.extend(settings.stated());
    }

    pub(crate) fn set_profile(&mut self, profile: AnyProfile) {
        (self.options.profile, self.effect) = profile.split();
    }

    pub(crate) fn subject(&self) -> Subject<'_> {
        Subject {
            options: &self.options,
            is_effect: self.effect_profile().is_some(),
            is_pipeline: !self.stages.is_empty(),
            is_reflected: self.options.reflect || self.outputs.reflection.is_some(),
        }
    }

    pub(crate) fn gives_spirv(&self) -> bool {
        matches!(self.options.target, Target::Spirv | Target::SpirvAssembly)
    }

    /// Forgets the profile if `bytes`, those of the input, need none.
    pub(crate) fn fit_to(&mut self, bytes: &[u8]) {
        self.options.profile.take_if(|_| !Input::from(bytes).is_source());
    }

    /// Reads, compiles, reports and writes.
    pub(crate) fn run_alone(mut self, files: &Files, reporter: &Reporter) -> Result<(), Failure> {
        if let Some(profile) = self.effect_profile() {
            return self.run_effect_alone(profile, files, reporter);
        }
        let is_printed = |path: &PathBuf| path.as_os_str() == "-";
        if self.outputs.depfile.is_some() && self.outputs.code().all(is_printed) {
            return Err(Failure::Call("--depfile needs an output file to name".into()));
        }
        if self.outputs.code().next().is_none() && !self.outputs.all().any(is_printed) {
            self.outputs.output = Some("-".into());
        }
        files.protect(&self.input);
        files.check(self.outputs.all())?;
        let outcome = self.read_and_run(files);
        let log = |text: String| {
            self.outputs.messages.clone().map(|path| Output { path, bytes: text.into() })
        };
        let written = outcome.and_then(|mut product| {
            reporter.report(&self.input, &product.warnings);
            product.files.extend(log(reporter.plain(Some(&self.input), &product.warnings)));
            files.write_all(&product.files)
        });
        let Err(failure) = written else { return Ok(()) };
        let (file, diagnostics) = failure.parts();
        let log = log(reporter.plain(file, &diagnostics))
            .filter(|log| log::may_take(&log.path, &failure, &self.input));
        // The failure matters more than a second one about its log.
        let _ = files.write_all(log.as_slice());
        Err(failure)
    }

    fn read_and_run(&mut self, files: &Files) -> Result<Product, Failure> {
        let bytes = files.read(&self.input)?;
        self.fit_to(&bytes);
        let includes = files.includes(&self.input, &self.include);
        let mut product = self.run(&mut Compiler::default(), &bytes, &includes)?;
        product.warnings.extend(self.checks.judge(&self.input, self.warnings.clone())?);
        product.warnings.extend(idle::check([&*self], &self.input)?);
        Ok(product)
    }

    /// Gives the contents of every output. `bytes` are those of the input.
    pub(crate) fn run(
        &self,
        compiler: &mut Compiler,
        bytes: &[u8],
        includes: &dyn Includes,
    ) -> Result<Product, Failure> {
        let mut options = self.options_for_words();
        options.reflect = self.outputs.reflection.is_some();
        let failed = |message| Failure::new(&self.input, message);
        let mut finish = |options: &Options| {
            let mut compiled = self.compile(compiler, bytes, includes, options)?;
            if let Code::Words(words) = &mut compiled.code {
                tools::finish(words, self).map_err(failed)?;
            }
            Ok(compiled)
        };
        let compiled = finish(&options)?;
        let mut files = self.contents(&compiled).map_err(failed)?;
        if let Some(path) = &self.outputs.debug_file {
            (options.debug_source, options.strip, options.reflect) = (true, false, false);
            let path = debug_file(path, &compiled.code);
            files.push(Output { path, bytes: finish(&options)?.code.to_bytes() });
        }
        Ok(Product { files, warnings: compiled.warnings })
    }

    /// The tools take words, so disassembly comes after them.
    fn options_for_words(&self) -> Options {
        let mut options = self.options.clone();
        if options.target == Target::SpirvAssembly {
            options.target = Target::Spirv;
        }
        options
    }

    /// Runs the library, and deals with warnings as the flags say.
    pub(crate) fn compile(
        &self,
        compiler: &mut Compiler,
        bytes: &[u8],
        includes: &dyn Includes,
        options: &Options,
    ) -> Result<Compiled, Failure> {
        let name = self.input.to_string_lossy();
        let input = Input::from(bytes).named(&name).with_includes(includes);
        if self.effect_profile().is_some() {
            return Err(Failure::Call("this takes one shader, and an effect has several".into()));
        }
        if options.profile.is_none() && self.task == Task::Compile && input.is_source() {
            return Err(Failure::Call(format!(
                "{name} is not bytecode, and HLSL needs a profile, such as -T ps_5_0"
            )));
        }
        let outcome = self.task.run(compiler, input, options);
        let mut compiled =
            outcome.map_err(|error| Failure::File(self.input.clone(), error.diagnostics))?;
        compiled.warnings = self.checks.judge(&self.input, compiled.warnings)?;
        Ok(compiled)
    }
}

/// As in fxc, a path that ends in a slash is a folder, where the file is named by a hash of the code.
fn debug_file(path: &Path, code: &Code) -> PathBuf {
    if !files::names_folder(path) {
        return path.to_owned();
    }
    let extension = match code {
        Code::Words(_) => "spv",
        Code::Bytes(_) => "dxbc",
        Code::Text(_) => "txt",
    };
    path.join(format!("{:032x}.{extension}", xxhash_rust::xxh3::xxh3_128(&code.to_bytes())))
}
