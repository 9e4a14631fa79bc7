//! What our SPIR-V costs on a GPU: the machine instructions and vector registers that AMD's compiler
//! makes of the engines' compute and pixel shaders.

use crate::engines::{self, Figure, Job, Missing};
use crate::radv::Radv;
use shader_tests::validate;
use shader_tests::vulkan::Cost;
use shaderc_cli::{FileIncludes, Fixes, Input, Options, Stage, Target};
use std::collections::BTreeMap;
use std::fmt::Write;

/// How many of the worst shaders a figure lists.
const LISTED: usize = 10;

/// A job, with fxc's bytecode of it.
struct Shader {
    job: Job,
    bytecode: Vec<u8>,
}

/// A shader's SPIR-V, or why it does not count.
type Module = Result<Vec<u32>, String>;

/// Ours over vkd3d's from the same bytecode, with only the corrections that vkd3d 1.2 makes too.
pub(crate) fn with_equal_guards() -> Figure {
    let fixes = Fixes::DIVISION | Fixes::POSITION_W;
    compare(|shader| shader.lifted(fixes), Shader::through_vkd3d)
}

/// Ours over vkd3d's from the same bytecode.
pub(crate) fn with_defaults() -> Figure {
    compare(|shader| shader.lifted(Fixes::default()), Shader::through_vkd3d)
}

/// Ours from source over ours from fxc's bytecode.
pub(crate) fn of_source() -> Figure {
    compare(Shader::compiled, |shader| shader.lifted(Fixes::default()))
}

fn shaders() -> Result<Vec<Shader>, Missing> {
    let pairs = engines::jobs(4..=5, Target::Spirv)?.into_iter().zip(engines::bytecode(4..=5)?);
    let is_wanted = |shader: &Shader| {
        let stage = shader.job.options.profile.map(|profile| profile.stage());
        matches!(stage, Some(Stage::Compute | Stage::Pixel))
    };
    let read = |(job, path)| Shader { job, bytecode: std::fs::read(path).expect("fxc wrote it") };
    Ok(pairs.map(read).filter(is_wanted).collect())
}

impl Shader {
    fn lifted(&self, fixes: Fixes) -> Module {
        let mut options = Options::default();
        options.fixes = fixes;
        compile(Input::from(&self.bytecode), &options)
    }

    fn compiled(&self) -> Module {
        let row = &self.job.row;
        let (text, path) = (row.bytes("file"), row.path("file"));
        let (name, includes) = (path.to_string_lossy(), FileIncludes::new(row.paths("includes")));
        compile(Input::from(&text).named(&name).with_includes(&includes), &self.job.options)
    }

    fn through_vkd3d(&self) -> Module {
        if self.indexes_resources() {
            return Err("vkd3d has no arrays of resources".into());
        }
        let file = tempfile::NamedTempFile::new().expect("there is a folder for temporary files");
        std::fs::write(&file, &self.bytecode).expect("the folder is writable");
        let module = validate::run_tool("vkd3d-compiler", &[&file.path().to_string_lossy()], &[]);
        let words = validate::to_words(&module.map_err(|_| "vkd3d refuses it")?);
        validate::spirv(&words).map_err(|_| "vkd3d's module is invalid")?;
        Ok(words)
    }

    /// vkd3d 1.2 reads the first resource of an array whatever the index, which is less work.
    fn indexes_resources(&self) -> bool {
        let mut options = Options::default();
        options.reflect = true;
        let reflection =
            shaderc_cli::compile(&self.bytecode, &options).ok().and_then(|it| it.reflection);
        reflection.is_some_and(|it| it.module.resources.iter().any(|resource| resource.count != 1))
    }
}

fn compile(input: Input<'_>, options: &Options) -> Module {
    let compiled = shaderc_cli::compile(input, options).map_err(|_| "we refuse it")?;
    Ok(compiled.code.words().expect("the target is SPIR-V").to_vec())
}

/// One shader's cost on both sides.
struct Pair<'a> {
    job: &'a Job,
    cost: Cost,
    baseline: Cost,
}

impl Pair<'_> {
    fn instructions(&self) -> f64 {
        self.cost.instructions as f64 / self.baseline.instructions as f64
    }

    fn registers(&self) -> f64 {
        self.cost.registers as f64 / self.baseline.registers as f64
    }
}

impl std::fmt::Display for Pair<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Pair { job, cost, baseline } = self;
        let [file, entry, defines] = ["file", "entry", "defines"].map(|it| job.row.get(it));
        write!(f, "{:.2}", self.instructions())?;
        write!(f, " instructions={}/{}", cost.instructions, baseline.instructions)?;
        write!(f, " registers={}/{}", cost.registers, baseline.registers)?;
        write!(f, " {file} {entry} {defines:.60}")
    }
}

fn compare(ours: impl Fn(&Shader) -> Module, base: impl Fn(&Shader) -> Module) -> Figure {
    let (shaders, mut radv) = (shaders()?, Radv::start());
    let mut measure = |shader| {
        let (baseline, module) = (base(shader)?, ours(shader)?);
        Ok(Pair { job: &shader.job, cost: radv.cost(&module)?, baseline: radv.cost(&baseline)? })
    };
    let (mut pairs, mut left_out) = (Vec::new(), BTreeMap::<String, usize>::new());
    for shader in &shaders {
        match measure(shader) {
            Ok(pair) => pairs.push(pair),
            Err(reason) => *left_out.entry(reason).or_default() += 1,
        }
    }
    pairs.sort_by(|a, b| b.instructions().total_cmp(&a.instructions()));
    let mut figure = format!(
        "instructions={:.3} registers={:.3} ({} of {} shaders)",
        geometric_mean(pairs.iter().map(Pair::instructions)),
        geometric_mean(pairs.iter().map(Pair::registers)),
        pairs.len(),
        shaders.len()
    );
    let notes = left_out.iter().map(|(reason, count)| format!("{count} left out: {reason}"));
    for line in notes.chain(pairs.iter().take(LISTED).map(Pair::to_string)) {
        write!(figure, "\n  {line}").expect("a string takes any text");
    }
    Ok(figure)
}

fn geometric_mean(ratios: impl ExactSizeIterator<Item = f64>) -> f64 {
    let count = ratios.len() as f64;
    (ratios.map(f64::ln).sum::<f64>() / count).exp()
}
