//! The game-sized shaders that `$ENGINES/jobs.tsv` lists, and fxc's bytecode of them.

use shader_tests::corpus::{self, Row};
use shader_tests::fxc::Fxc;
use shaderc_cli::{Compiler, FileIncludes, Input, Options, Target};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

/// A figure, or the note that says why there is none.
pub(crate) type Figure = Result<String, Missing>;

/// The environment variable that a figure needs.
pub(crate) struct Missing(&'static str);

impl std::fmt::Display for Missing {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "passed over: it needs ${}", self.0)
    }
}

pub(crate) fn variable(name: &'static str) -> Result<PathBuf, Missing> {
    std::env::var_os(name).map(PathBuf::from).ok_or(Missing(name))
}

/// One compilation, with its main file read.
pub(crate) struct Job {
    pub(crate) row: Row,
    pub(crate) options: Options,
    name: String,
    text: Vec<u8>,
    includes: FileIncludes,
}

/// The jobs whose shader model has one of these major numbers.
pub(crate) fn jobs(models: RangeInclusive<u8>, target: Target) -> Result<Vec<Job>, Missing> {
    let job = |row: Row| {
        let mut options = row.hlsl_options();
        options.target = target;
        options.backwards_compatible = row.get("flags").contains("-Gec");
        let name = row.path("file").to_string_lossy().into_owned();
        let (text, includes) = (row.bytes("file"), FileIncludes::new(row.paths("includes")));
        Job { row, options, name, text, includes }
    };
    let is_wanted =
        |job: &Job| job.options.profile.is_some_and(|it| models.contains(&it.model().0));
    let rows = corpus::table_in(&variable("ENGINES")?, "jobs");
    Ok(rows.into_iter().map(job).filter(is_wanted).collect())
}

impl Job {
    pub(crate) fn compiles(&self, compiler: &mut Compiler) -> bool {
        let input = Input::from(&self.text).named(&self.name).with_includes(&self.includes);
        std::hint::black_box(compiler.compile(input, &self.options)).is_ok()
    }

    /// Its command line for [`Fxc`].
    pub(crate) fn fxc_arguments(&self) -> String {
        let row = &self.row;
        let [profile, entry, flags] = ["profile", "entry", "flags"].map(|column| row.get(column));
        let defines = row.get("defines").split_whitespace().map(|it| format!(" '-D{it}'"));
        let includes = row.paths("includes").map(|it| format!(" '-I{}'", it.display()));
        let rest: String = defines.chain(includes).collect();
        format!("'{}' -T {profile} -E {entry} {flags}{rest}", self.name)
    }
}

/// The files of fxc's bytecode, which takes a minute to make, and so is kept in Cargo's target folder.
pub(crate) fn bytecode(models: RangeInclusive<u8>) -> Result<Vec<PathBuf>, Missing> {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("engine-bytecode");
    std::fs::create_dir_all(&folder).expect("the target folder is writable");
    let mut fxc = None;
    let bytecode_of = |job: Job| {
        let (arguments, mut hasher) = (job.fxc_arguments(), DefaultHasher::new());
        (&arguments, &job.text).hash(&mut hasher);
        let path = folder.join(format!("{:016x}", hasher.finish()));
        if !path.exists() {
            variable("FXC")?;
            let line = format!("{arguments} -Fo '{}'", path.display());
            fxc.get_or_insert_with(Fxc::start).time(&line).expect("fxc compiles each job");
        }
        Ok(path)
    };
    jobs(models, Target::Dxbc)?.into_iter().map(bytecode_of).collect()
}
