//! glslangValidator's command line for HLSL.

use crate::flags;
use crate::job::{Job, Task};
use crate::messages::Failure;
use shaderc_cli::{Fixes, GlslangClass, GlslangNumbering, Vulkan};
use std::iter::Peekable;
use std::path::PathBuf;

/// glslang's name for each stage, and the profile that takes the most of its HLSL.
const STAGES: [(&str, &str); 6] = [
    ("vert", "vs_5_1"),
    ("tesc", "hs_5_1"),
    ("tese", "ds_5_1"),
    ("geom", "gs_5_1"),
    ("frag", "ps_5_1"),
    ("comp", "cs_5_1"),
];

/// The word in `--shift-WORD-binding`, the short form, and the class.
const SHIFTS: [(&str, &str, GlslangClass); 7] = [
    ("sampler", "ssb", GlslangClass::Sampler),
    ("texture", "stb", GlslangClass::Texture),
    ("image", "sib", GlslangClass::Image),
    ("ubo", "sub", GlslangClass::UniformBuffer),
    ("cbuffer", "scb", GlslangClass::UniformBuffer),
    ("ssbo", "sbb", GlslangClass::StorageBuffer),
    ("uav", "suavb", GlslangClass::Uav),
];

/// Flags that ask for what is done anyway, or that change no result.
const HARMLESS: &str = "-V -V100 -l -t -s -C -O -Os -Od --aml --auto-map-locations --hlsl-offsets \
    --quiet --nan-clamp --ku --keep-uncalled --error-column --enhanced-msgs --absolute-path";

/// What the arguments have said so far.
#[derive(Default)]
struct Call<'a> {
    job: Job,
    numbering: GlslangNumbering,
    /// Each with the stage that it is for, if only one.
    shifts: Vec<(Option<&'a str>, GlslangClass, Option<u32>, u32)>,
    inputs: Vec<&'a str>,
    stage: Option<&'a str>,
    source_entry: Option<&'a str>,
    output: Option<&'a str>,
    is_hlsl: bool,
    is_hexadecimal: bool,
}

pub(crate) fn job(arguments: &[String]) -> Result<Job, Failure> {
    let mut call = Call::default();
    call.job.options.vulkan = Vulkan::V1_0;
    // A host that was written for glslang expects Vulkan's meaning of these.
    call.job.options.fixes.remove(Fixes::DRAW_BASE | Fixes::POSITION_W);
    let mut rest = arguments.iter().map(String::as_str).peekable();
    while let Some(argument) = rest.next() {
        call.read(argument, &mut rest)
            .map_err(|reason| Failure::Call(format!("{argument}: {reason}")))?;
    }
    call.finish().map_err(|reason| Failure::Call(reason.to_owned()))
}

impl<'a> Call<'a> {
    fn read(
        &mut self,
        argument: &'a str,
        rest: &mut Peekable<impl Iterator<Item = &'a str>>,
    ) -> Result<(), &'static str> {
        // Long flags may be in any letter case.
        let flag = if argument.starts_with("--") {
            argument.to_ascii_lowercase()
        } else {
            argument.to_owned()
        };
        if let Some(class) = shifted_class(&flag) {
            return self.read_shift(class, rest);
        }
        let (job, mut value) = (&mut self.job, || rest.next().ok_or("expected a value"));
        match flag.as_str() {
            "-D" => self.is_hlsl = true,
            "-S" => self.stage = Some(value()?),
            "-o" => self.output = Some(value()?),
            "-x" => self.is_hexadecimal = true,
            "-E" => job.task = Task::Preprocess,
            "-H" | "--spirv-dis" => job.outputs.listing = Some("-".into()),
            "-g" => job.options.debug_source = true,
            "-g0" => job.options.strip = true,
            "-e" | "--entry-point" => job.options.entry = Some(value()?.to_owned()),
            "--sep" | "--source-entrypoint" => self.source_entry = Some(value()?),
            "--d" | "--define-macro" => define(job, value()?)?,
            "--u" | "--undef-macro" => job.options.define(value()?, None),
            "--stdin" => self.inputs.push("-"),
            "--target-env" | "--client" => {
                job.options.vulkan = job.options.vulkan.max(vulkan(value()?)?)
            }
            "--amb" | "--auto-map-binding" | "--auto-map-bindings" => {
                self.numbering.auto_map = true
            }
            "--hlsl-iomap" | "--hlsl-iomapper" | "--hlsl-iomapping" => {
                self.numbering.by_register_class = true
            }
            "--hlsl-dx-position-w" => job.options.fixes.insert(Fixes::POSITION_W),
            "--hlsl-dx9-compatible" => job.options.backwards_compatible = true,
            "--iy" | "--invert-y" => job.options.flip_y = true,
            "--vn" | "--variable-name" => job.outputs.name = Some(flags::identifier(value()?)?),
            "--depfile" => job.outputs.depfile = Some(value()?.into()),
            "--spirv-val" => job.checks.validate = true,
            "-w" | "--suppress-warnings" => job.checks.warnings.no_warnings = true,
            flag if HARMLESS.split(' ').any(|harmless| harmless == flag) => {}
            _ => match argument.split_at_checked(2) {
                Some(("-D", text)) => define(job, text)?,
                Some(("-U", name)) => job.options.define(name, None),
                Some(("-I", "")) => job.include.push(value()?.into()),
                Some(("-I", folder)) => job.include.push(folder.into()),
                _ if argument.starts_with('-') => {
                    return Err("this flag of glslang is not supported");
                }
                _ => self.inputs.push(argument),
            },
        }
        Ok(())
    }

    /// `[STAGE] SHIFT`, or `[STAGE] SHIFT SET [SHIFT SET]...`.
    fn read_shift(
        &mut self,
        class: GlslangClass,
        rest: &mut Peekable<impl Iterator<Item = &'a str>>,
    ) -> Result<(), &'static str> {
        let stage = rest.next_if(|word| STAGES.iter().any(|stage| stage.0 == *word));
        let number = || rest.next_if(|word| word.parse::<u32>().is_ok())?.parse().ok();
        match std::iter::from_fn(number).collect::<Vec<u32>>().as_slice() {
            &[shift] => self.shifts.push((stage, class, None, shift)),
            pairs if !pairs.is_empty() && pairs.len() % 2 == 0 => {
                self.shifts
                    .extend(pairs.chunks(2).map(|pair| (stage, class, Some(pair[1]), pair[0])));
            }
            _ => return Err("expected a number, or pairs of a number and a set"),
        }
        Ok(())
    }

    fn finish(self) -> Result<Job, &'static str> {
        let Call { mut job, mut numbering, .. } = self;
        let [input] = self.inputs[..] else { return Err("expected one input file") };
        if !self.is_hlsl && !input.ends_with(".hlsl") {
            return Err("only HLSL is supported; say -D, or end the file's name with .hlsl");
        }
        let named = self.stage.or_else(|| input.trim_end_matches(".hlsl").rsplit('.').next());
        let Some(&(stage, profile)) = STAGES.iter().find(|it| Some(it.0) == named) else {
            return Err("expected -S with vert, tesc, tese, geom, frag or comp, or such a suffix");
        };
        // After `-S`, glslang takes the name of any stage to mean that one.
        let is_meant = |only| only == stage || self.stage.is_some();
        let shifts = self.shifts.into_iter().filter(|it| it.0.is_none_or(is_meant));
        numbering.shifts = shifts.map(|(_, class, set, shift)| (class, set, shift)).collect();
        (job.input, job.options.profile, job.options.glslang) =
            (input.into(), profile.parse().ok(), Some(numbering));
        if let Some(function) = self.source_entry {
            job.options.entry_name = job.options.entry.replace(function.to_owned());
        }
        let usual =
            if job.task == Task::Preprocess { "-".to_owned() } else { format!("{stage}.spv") };
        let form = match job.outputs.name {
            Some(_) => &mut job.outputs.header,
            None if self.is_hexadecimal => &mut job.outputs.hexadecimal,
            None => &mut job.outputs.output,
        };
        *form = Some(PathBuf::from(self.output.unwrap_or(&usual)));
        Ok(job)
    }
}

fn shifted_class(flag: &str) -> Option<GlslangClass> {
    let name = flag.strip_prefix("--")?;
    let word = name
        .strip_prefix("shift-")
        .and_then(|it| it.trim_end_matches('s').strip_suffix("-binding"));
    SHIFTS.iter().find(|it| Some(it.0) == word || it.1 == name).map(|it| it.2)
}

/// Unlike fxc, glslang defines a macro without a value as nothing.
fn define(job: &mut Job, text: &str) -> Result<(), &'static str> {
    let (name, value) = flags::define(text)?;
    job.options.define(&name, Some(if text.contains('=') { &value } else { "" }));
    Ok(())
}

/// The newest Vulkan whose SPIR-V the environment takes.
fn vulkan(environment: &str) -> Result<Vulkan, &'static str> {
    Ok(match environment {
        "vulkan100" | "vulkan1.0" | "spirv1.0" | "spirv1.1" | "spirv1.2" => Vulkan::V1_0,
        "vulkan1.1" | "spirv1.3" | "spirv1.4" => Vulkan::V1_1,
        "vulkan1.2" | "spirv1.5" => Vulkan::V1_2,
        "vulkan1.3" | "vulkan1.4" | "spirv1.6" => Vulkan::V1_3,
        _ => return Err("expected vulkan1.0 to vulkan1.4, or spirv1.0 to spirv1.6"),
    })
}
