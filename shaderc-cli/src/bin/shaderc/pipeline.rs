//! `compile` with several inputs or with `--stage`: a linked pipeline, written to a folder.

use crate::files::{self, Files};
use crate::flags::idle;
use crate::job::{EntryPoint, Job, Task};
use crate::messages::{Failure, Reporter};
use std::path::PathBuf;

pub(crate) fn run(
    mut job: Job,
    inputs: &[PathBuf],
    stages: &[EntryPoint],
    files: &Files,
    reporter: &Reporter,
) -> Result<(), Failure> {
    let folder = job.outputs.output.take().filter(|it| it.as_os_str() != "-");
    let folder = folder.ok_or_else(|| {
        Failure::Call("several inputs or stages are a pipeline, which needs -o DIR".into())
    })?;
    let outputs = &job.outputs;
    if outputs.code().next().or(outputs.debug_file.as_ref()).or(outputs.messages.as_ref()).is_some()
        || job.task != Task::Compile
    {
        return Err(Failure::Call(
            "of the forms of output, a pipeline takes only -o, --reflection and --depfile".into(),
        ));
    }
    if job.options.profile.is_some() || job.effect.is_some() || job.options.entry.is_some() {
        return Err(Failure::Call(
            "a pipeline takes --stage PROFILE:ENTRY for its HLSL, and not -T or -E".into(),
        ));
    }
    let bytes = inputs.iter().map(|path| files.read(path)).collect::<Result<Vec<_>, _>>()?;
    let bytes = job.add_stages(inputs, &bytes, stages, &folder)?;
    let mut product = job.run_pipeline(&bytes, &files.includes(&job.input, &job.include))?;
    product.warnings.extend(idle::check([&job], &job.input)?);
    reporter.report(&job.input, &product.warnings);
    std::fs::create_dir_all(&folder).map_err(files::unwritable(&folder))?;
    files.write_all(&product.files)
}
