//! A job whose input is an effect. Only compiling it shows which files it has.

use super::{Job, Product, Task};
use crate::files::{self, Files, Output};
use crate::flags::idle;
use crate::messages::{Failure, Reporter};
use crate::{depfile, inspect, tools};
use shaderc_cli::{Code, Compiled, Effect, EffectProfile, Includes, Input, Target, compile_effect};
use std::path::{Path, PathBuf};

/// The file that lists an effect's passes and modules.
pub(crate) fn reflection_name(stem: &str, target: Target) -> String {
    match target {
        Target::Spirv => format!("{stem}.effect.json"),
        _ => format!("{stem}.{target}.effect.json"),
    }
}

impl Job {
    /// The profile of the effect that it compiles, if it does.
    pub(crate) fn effect_profile(&self) -> Option<EffectProfile> {
        self.effect.filter(|_| self.task == Task::Compile && self.stages.is_empty())
    }

    /// What the names of its files start with, where no manifest says.
    pub(crate) fn input_stem(&self) -> String {
        let stem = self.input.file_stem().filter(|it| *it != "-");
        stem.map_or("out".into(), |it| it.to_string_lossy().into_owned())
    }

    /// Runs the library, and deals with warnings as the flags say.
    pub(crate) fn compile_effect(
        &self,
        profile: EffectProfile,
        bytes: &[u8],
        includes: &dyn Includes,
    ) -> Result<Effect, Failure> {
        let (name, mut options) = (self.input.to_string_lossy(), self.options.clone());
        options.file_stem.get_or_insert_with(|| self.input_stem());
        let input = Input::from(bytes).named(&name).with_includes(includes);
        let mut effect = compile_effect(input, profile, &options)
            .map_err(|error| Failure::File(self.input.clone(), error.diagnostics))?;
        effect.warnings = self.checks.judge(&self.input, effect.warnings)?;
        Ok(effect)
    }

    /// Gives the contents of each module in `folder`, and then those of the outputs that it names.
    pub(crate) fn run_effect(
        &self,
        profile: EffectProfile,
        bytes: &[u8],
        includes: &dyn Includes,
        folder: &Path,
    ) -> Result<Product, Failure> {
        if self.options.target == Target::SpirvAssembly
            && (self.checks.validate || self.checks.optimize)
        {
            return Err(Failure::Call(
                "for an effect, --validate and -O need --target spirv".into(),
            ));
        }
        let effect = self.compile_effect(profile, bytes, includes)?;
        let (failed, mut files) = (|message| Failure::new(&self.input, message), Vec::new());
        for (Compiled { mut code, .. }, module) in
            effect.modules.into_iter().zip(&effect.reflection.modules)
        {
            if let Code::Words(words) = &mut code {
                tools::finish(words, self).map_err(failed)?;
            }
            files.push(Output { path: folder.join(&module.file), bytes: code.to_bytes() });
        }
        if let Some(path) = self.outputs.reflection.clone() {
            files.push(Output { path, bytes: inspect::json(&effect.reflection) });
        }
        if let Some(path) = self.outputs.depfile.clone() {
            let rule =
                depfile::rule(files.iter().map(|it| &it.path), &self.input, &effect.included_files);
            files.push(Output { path, bytes: rule.map_err(failed)?.into() });
        }
        Ok(Product { files, warnings: effect.warnings })
    }

    /// Reads, compiles, reports, and writes into the folder that `-o` names.
    pub(super) fn run_effect_alone(
        mut self,
        profile: EffectProfile,
        files: &Files,
        reporter: &Reporter,
    ) -> Result<(), Failure> {
        let folder = self.effect_folder()?;
        let name = reflection_name(&self.input_stem(), self.options.target);
        self.outputs.reflection.get_or_insert(folder.join(name));
        let (bytes, includes) =
            (files.read(&self.input)?, files.includes(&self.input, &self.include));
        let mut product = self.run_effect(profile, &bytes, &includes, &folder)?;
        product.warnings.extend(idle::check([&self], &self.input)?);
        reporter.report(&self.input, &product.warnings);
        std::fs::create_dir_all(&folder).map_err(files::unwritable(&folder))?;
        files.write_all(&product.files)
    }

    fn effect_folder(&mut self) -> Result<PathBuf, Failure> {
        let (folder, outputs) = (self.outputs.output.take(), &self.outputs);
        let other = outputs.code().chain(&outputs.debug_file).chain(&outputs.messages).next();
        let complaint = match folder {
            _ if other.is_some() => {
                "of the forms of output, an effect takes only -o, --reflection and --depfile"
            }
            Some(folder) if folder.as_os_str() != "-" => return Ok(folder),
            _ => "an effect has a file for each shader, so it needs -o DIR",
        };
        Err(Failure::Call(complaint.into()))
    }
}
