//! The command line.

mod checks;
pub(crate) mod idle;
mod preprocessed;
mod program;
mod response;

pub(crate) use checks::Checks;
pub(crate) use program::SPELLINGS;
pub(crate) use shaderc_cli::arguments::settings::Settings;
pub(crate) use shaderc_cli::arguments::suggest::{AnyProfile, any_profile, profile, target};
pub(crate) use shaderc_cli::arguments::values::{define, identifier};

use crate::files::Files;
use crate::job::{EntryPoint, Job, Outputs, Task};
use crate::messages::{Failure, Reporter};
use clap::builder::{OsStringValueParser, TypedValueParser};
use clap::{Args, Parser, Subcommand};
use shaderc_cli::Target;
use shaderc_cli::arguments::{task::TaskFlags, values};
use std::num::NonZeroUsize;
use std::path::PathBuf;

const EXAMPLES: &str = "\
Examples:
  shaderc compile sky.dxbc -o sky.spv
  shaderc compile sky.hlsl -T ps_5_0 -E SkyPS --target glsl330
  shaderc reflect --json sky.hlsl -T ps_5_0 -E SkyPS
  shaderc build shaders.toml -o out

Exit status: 0 for complete output, 1 for an error in the input, 2 for a wrong call.";

const COMPILE_EXAMPLES: &str = "\
Examples:
  shaderc compile sky.dxbc -o sky.spv --reflection sky.json
  shaderc compile sky.hlsl -T ps_5_0 -DFOG=1 -I include -o sky.spv --depfile sky.d
  shaderc compile sky.hlsl --stage vs_5_0:SkyVS --stage ps_5_0:SkyPS -o out
  shaderc compile vs.dxbc ps.dxbc --target essl300 -o out
  shaderc compile /nologo /T ps_5_0 /Zpr /Fh sky.h /Vn g_sky sky.hlsl

fxc's and DXC's spellings work too, after - or /: Fo, Fh, Fc, Fx, Fd, Fe, Fre, Vn, MF, P, Zi, Zpr,
Gec, Gis, WX, HV, fvk-b-shift, fspv-target-env and their kin. @FILE stands for the arguments in FILE.";

const REFLECT_EXAMPLES: &str = "\
Examples:
  shaderc reflect sky.spv
  shaderc reflect --json sky.hlsl -T ps_5_0 --target essl300
  shaderc reflect --json sky.fx -T fx_2_0
  shaderc reflect vertex.dxbc pixel.spv
  shaderc reflect sky.hlsl --stage vs_5_0:SkyVS --stage ps_5_0:SkyPS";

const BUILD_EXAMPLES: &str = "\
Examples:
  shaderc build dumped-bytecode -o out --target glsl450
  shaderc build sky.fx -T fx_2_0 -o out
  shaderc build shaders.toml --strip -j 4

A manifest:
  version = 1
  output = \"out\"

  [[shader]]
  file = \"lit.hlsl\"
  profile = \"ps_5_0\"
  targets = [\"spirv\", \"essl300\"]
  permutations = { FOG = [0, 1], LIGHTS = [1, 2, 4] }";

const GLSLANG_EXAMPLES: &str = "\
Example:
  shaderc glslang -D -V -S frag -e main --amb --shift-sampler-binding 16 -o sky.spv sky.hlsl";

const FXC_EXAMPLES: &str = "\
Examples:
  shaderc fxc /nologo /T ps_5_0 /E SkyPS /Fo sky.cso sky.hlsl
  shaderc fxc /T vs_4_0 /Fh sky.h /Vn g_sky /Qstrip_reflect sky.hlsl
  shaderc fxc /dumpbin sky.cso

A copy of this program, or a link to it, that is named fxc runs this command.";

/// Compiles Direct3D shaders for Vulkan, OpenGL and Direct3D.
#[derive(Parser)]
#[command(name = "shaderc", version, after_help = EXAMPLES, args_override_self = true)]
pub(crate) struct Arguments {
    #[command(subcommand)]
    pub(crate) command: Command,
    #[command(flatten)]
    pub(crate) reporter: Reporter,
}

// Describing the flags of every command would cost more than a small compilation.
#[derive(Subcommand)]
#[command(defer = true)]
pub(crate) enum Command {
    /// Compile bytecode or HLSL
    #[command(after_help = COMPILE_EXAMPLES)]
    Compile(Box<Compile>),
    /// Compile HLSL to DXBC with fxc's arguments and the form of its messages
    #[command(after_help = FXC_EXAMPLES)]
    Fxc(Box<Compile>),
    /// Compile a folder of bytecode, an effect, or the shaders of a manifest, on all cores
    #[command(after_help = BUILD_EXAMPLES)]
    Build(Box<Build>),
    /// Show what a shader, or a pipeline of several, needs from its host
    #[command(after_help = REFLECT_EXAMPLES)]
    Reflect(Box<Reflect>),
    /// Draw a shader's SPIR-V for Graphviz
    #[command(after_help = "Example:\n  shaderc graph sky.spv | dot -Tsvg > sky.svg")]
    Graph(Box<Graph>),
    /// Print the listing of bytecode or SPIR-V
    #[command(after_help = "Example:\n  shaderc dis --lossless sky.dxbc -o sky.asm")]
    Dis(Disassemble),
    /// Assemble an fxc-style listing into bytecode
    #[command(after_help = "Example:\n  shaderc asm sky.asm -o sky.dxbc")]
    Asm(Paths),
    /// Compile HLSL with glslangValidator's arguments, bindings and locations
    #[command(after_help = GLSLANG_EXAMPLES)]
    Glslang {
        /// What glslangValidator would be given
        #[arg(required = true, trailing_var_arg = true, allow_hyphen_values = true)]
        arguments: Vec<String>,
    },
    /// Print a shell's completion script
    #[command(after_help = "Example:\n  source <(shaderc completions bash)")]
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
}

#[derive(Args)]
pub(crate) struct Paths {
    /// The file to read, or - for standard input
    pub(crate) input: PathBuf,
    /// The file to write [default: standard output]
    #[arg(short, long, value_name = "FILE")]
    pub(crate) output: Option<PathBuf>,
}

#[derive(Args)]
pub(crate) struct Disassemble {
    #[command(flatten)]
    pub(crate) paths: Paths,
    /// Print floats exactly where fxc's six decimals would lose bits
    #[arg(long)]
    pub(crate) lossless: bool,
    /// Accept bytecode whose checksum is wrong
    #[arg(long)]
    pub(crate) no_checksum: bool,
}

#[derive(Args)]
#[command(
    mut_arg("preprocess", |it| it.conflicts_with_all(["reflection", "listing", "hex_listing", "debug_file", "validate", "optimize"])),
    mut_arg("root_signature", |it| it.conflicts_with_all(["reflection", "stages"])),
    mut_arg("dump", |it| it.conflicts_with_all(["reflection", "stages"]))
)]
pub(crate) struct Compile {
    /// The file to read, or - for standard input; several are the stages of one pipeline
    #[arg(required = true, value_name = "INPUT", value_parser = OsStringValueParser::new().map(|it| SPELLINGS.input_path(it)))]
    pub(crate) inputs: Vec<PathBuf>,
    /// A stage of a pipeline, from the only HLSL input or else from the next; -o is then a folder
    #[arg(long = "stage", value_name = "PROFILE[:ENTRY]", value_parser = values::stage)]
    pub(crate) stages: Vec<EntryPoint>,
    #[command(flatten)]
    task: TaskFlags,
    /// The name after fxc's `/P`.
    #[arg(long, hide = true)]
    preprocess_to: Option<PathBuf>,
    #[command(flatten)]
    outputs: Outputs,
    #[command(flatten)]
    checks: Checks,
    #[command(flatten)]
    settings: Settings,
}

#[derive(Args)]
pub(crate) struct Build {
    /// A folder of bytecode, a TOML manifest, or with -T fx_2_0 or the like an effect
    pub(crate) input: PathBuf,
    /// The folder to write to [default: the manifest's `output`]
    #[arg(short, long, value_name = "DIR")]
    pub(crate) output: Option<PathBuf>,
    /// How many threads to use [default: one for each core]
    #[arg(short, long, value_name = "N")]
    pub(crate) jobs: Option<NonZeroUsize>,
    /// Compile even what is up to date
    #[arg(long)]
    pub(crate) force: bool,
    /// Write each output's reflection beside it, as JSON
    #[arg(long)]
    pub(crate) reflection: bool,
    #[command(flatten)]
    pub(crate) checks: Checks,
    #[command(flatten)]
    pub(crate) settings: Settings,
}

#[derive(Args)]
pub(crate) struct Reflect {
    /// SPIR-V, bytecode or HLSL; several are the stages of one pipeline
    #[arg(required = true, value_name = "INPUT")]
    pub(crate) inputs: Vec<PathBuf>,
    /// The file to write [default: standard output]
    #[arg(short, long, value_name = "FILE")]
    pub(crate) output: Option<PathBuf>,
    /// Write JSON
    #[arg(long)]
    pub(crate) json: bool,
    /// A stage of a pipeline, from the only HLSL input or else from the next
    #[arg(long = "stage", value_name = "PROFILE[:ENTRY]", value_parser = values::stage)]
    pub(crate) stages: Vec<EntryPoint>,
    #[command(flatten)]
    pub(crate) settings: Settings,
}

#[derive(Args)]
pub(crate) struct Graph {
    #[command(flatten)]
    pub(crate) paths: Paths,
    #[command(flatten)]
    pub(crate) settings: Settings,
}

impl Arguments {
    /// Those of this process. A request for help, or a mistake in our own flags, ends it.
    pub(crate) fn read(files: &Files) -> Result<Arguments, Failure> {
        let arguments = response::expand(std::env::args_os().collect(), files)?;
        let mut arguments =
            Arguments::parse_from(program::translate(arguments).map_err(Failure::Call)?);
        if let Command::Fxc(compile) = &mut arguments.command {
            if compile.settings.names_effect() && compile.task() != Task::Preprocess {
                let message = "compiled effects cannot be written; `shaderc build` gives each shader of an effect";
                return Err(Failure::Call(message.into()));
            }
            compile.imitate_fxc();
            arguments.reporter.imitate_fxc();
        }
        Ok(arguments)
    }
}

impl Compile {
    pub(crate) fn is_pipeline(&self) -> bool {
        self.inputs.len() > 1 || !self.stages.is_empty()
    }

    /// Gives DXBC, and lists it if no file is to hold it.
    fn imitate_fxc(&mut self) {
        self.settings.target.get_or_insert(Target::Dxbc);
        if self.outputs.code().next().is_none() && self.task() != Task::Preprocess {
            self.outputs.listing = Some("-".into());
        }
    }

    fn task(&self) -> Task {
        self.task.task().unwrap_or_default()
    }

    pub(crate) fn job(&self) -> Result<Job, Failure> {
        let (checks, settings, task) = (self.checks, &self.settings, self.task());
        let (input, mut outputs) = (self.inputs[0].clone(), self.outputs.clone());
        if let Some(output) = self.preprocess_to.clone() {
            if outputs.output.is_some() {
                return Err(Failure::Call(
                    "-P is followed by a file to write, and so is -o".into(),
                ));
            }
            preprocessed::check_order(&output, &input)?;
            outputs.output = Some(output);
        }
        let mut job = Job { task, outputs, checks, ..Job::new(input) };
        job.apply(settings);
        if !job.gives_spirv() && (checks.validate || checks.optimize) {
            return Err(Failure::Call("--validate and -O work only on SPIR-V".into()));
        }
        if settings.target.is_none() && task == Task::Compile {
            job.warnings.extend(job.outputs.output.as_deref().and_then(idle::misleading_name));
        }
        Ok(job)
    }
}
