//! Runs `.shader_test` scripts: HLSL, its inputs, and the values that Direct3D gives.
//!
//! Each part of a script runs at the lowest of the back end's shader models that it allows. Marks for
//! other implementations' faults (`todo`, `bug`) are ignored, and tolerances are the script's own.

mod commands;
mod machine;
mod probe;
mod resource;
mod script;
mod tally;

use crate::job::{self, Code, Job};
use crate::opengl::{self, Api, Glsl};
use crate::{corpus, validate, vulkan, webgpu};
use shaderc_cli::Options;
use std::path::Path;
use std::sync::Mutex;
pub use tally::{Finding, Kind, Outcome, Tally};

/// A target, and the driver that runs it.
#[derive(Clone, Copy)]
pub struct Backend {
    /// Names the line of figures.
    pub name: &'static str,
    /// The lists in `tests/known-failures` that apply to it.
    pub known_failures: &'static [&'static str],
    /// The shader models that it may compile for, each as its major and minor number, the lowest first.
    pub models: &'static [(u8, u8)],
    /// Chooses the target. The profile and the script's options are already set.
    pub configure: fn(&mut Options),
    /// Has an outside tool judge the compiler's output, and gives it in the driver's form.
    pub validate: fn(job::Stage, shaderc_cli::Compiled) -> Result<Code, String>,
    /// Runs a job whose resources are at the default bindings of their registers.
    pub run: fn(&mut Job) -> Result<(), job::Error>,
}

const LATER_MODELS: &[(u8, u8)] = &[(4, 0), (4, 1), (5, 0), (5, 1)];

/// SPIR-V on Vulkan 1.3.
pub const SPIRV: Backend = Backend {
    name: "spirv",
    known_failures: &["hlsl"],
    models: LATER_MODELS,
    configure: vulkan::spare_draw_parameters,
    validate: |_, compiled| {
        let words = compiled.code.words().ok_or("the output is not SPIR-V")?;
        validate::spirv(words).map(|()| Code::Spirv(words.to_vec()))
    },
    run: vulkan::run,
};

/// GLSL 4.50 on desktop OpenGL. The driver's own compiler is the judge of these.
pub const GLSL450: Backend = Backend {
    name: "glsl450",
    known_failures: &["hlsl"],
    models: LATER_MODELS,
    configure: |options| options.target = "glsl450".parse().expect("it is a target"),
    validate: |stage, compiled| Ok(Glsl::from_compiled(stage, &compiled).into()),
    run: |job| opengl::run(job, Api::Desktop),
};

/// GLSL ES 3.10, where the vertex shader is always the last before the rasteriser.
pub const ESSL310: Backend = Backend {
    name: "essl310",
    known_failures: &["hlsl", "opengl-es"],
    configure: |options| {
        options.target = "essl310".parse().expect("it is a target");
        (options.flip_y, options.glsl.convert_depth) = (true, true);
    },
    run: |job| opengl::run(job, Api::Es),
    ..GLSL450
};

/// [`SPIRV`] with the whole optimiser.
pub const OPTIMISED_SPIRV: Backend = Backend {
    name: "optimised-spirv",
    configure: |options| {
        (SPIRV.configure)(options);
        options.optimise = true;
    },
    ..SPIRV
};

/// [`GLSL450`] with the whole optimiser.
pub const OPTIMISED_GLSL450: Backend = Backend {
    name: "optimised-glsl450",
    configure: |options| {
        (GLSL450.configure)(options);
        options.optimise = true;
    },
    ..GLSL450
};

/// WGSL, which naga reads back and writes as SPIR-V.
pub const WGSL: Backend = Backend {
    name: "wgsl",
    known_failures: &["hlsl"],
    models: LATER_MODELS,
    configure: webgpu::as_wgsl,
    validate: |_, compiled| webgpu::load(&compiled).map(Code::from),
    run: webgpu::run,
};

/// SPIR-V for wgpu, which naga reads and writes again.
pub const WGPU: Backend = Backend { name: "wgpu", configure: webgpu::as_spirv, ..WGSL };

/// [`WGSL`] at Shader Model 3.
pub const MODEL_3_WGSL: Backend =
    Backend { name: "sm3-wgsl", known_failures: &["direct3d9"], models: &[(3, 0)], ..WGSL };

/// [`SPIRV`] at Shader Model 2.
pub const MODEL_2_SPIRV: Backend = Backend {
    name: "sm2-spirv",
    known_failures: &["direct3d9", "model-2"],
    models: &[(2, 0)],
    ..SPIRV
};

/// [`SPIRV`] at Shader Model 3.
pub const MODEL_3_SPIRV: Backend =
    Backend { name: "sm3-spirv", known_failures: &["direct3d9"], models: &[(3, 0)], ..SPIRV };

/// Our own DXBC, and then [`SPIRV`] of that.
pub const DXBC: Backend = Backend {
    name: "dxbc",
    configure: |options| options.target = shaderc_cli::Target::Dxbc,
    validate: |stage, compiled| {
        let mut options = Options::default();
        (SPIRV.configure)(&mut options);
        let lifted = shaderc_cli::compile(&*compiled.code.to_bytes(), &options);
        (SPIRV.validate)(stage, lifted.map_err(|error| error.to_string())?)
    },
    ..SPIRV
};

impl Backend {
    /// Runs one script. It panics if the script is malformed.
    pub fn run_script(self, text: &str) -> Vec<Finding> {
        machine::run(self, &script::sections(text))
    }

    /// Runs one script, and panics unless it has probes and every case that the driver can run passes.
    #[track_caller]
    pub fn check_script(self, name: &str, text: &str) {
        let mut findings = self.run_script(text);
        assert!(findings.iter().any(|it| it.kind == Kind::Probe), "{name} probes nothing");
        findings.retain(|it| match &it.outcome {
            Outcome::Skipped(reason)
                if reason.starts_with("the driver lacks")
                    || [WGSL.name, WGPU.name].contains(&self.name)
                        && reason.starts_with("the target lacks") =>
            {
                crate::note_skip(reason);
                false
            }
            outcome => *outcome != Outcome::Passed,
        });
        let faults: Vec<String> =
            findings.iter().map(|it| format!("{name}:{}: {:?}", it.line, it.outcome)).collect();
        assert!(faults.is_empty(), "{}", faults.join("\n"));
    }

    /// Runs the corpus's scripts, or those whose path holds `$SHADER_TEST`, and prints the figures.
    ///
    /// It panics unless exactly the cases in the back end's lists of known failures fail, and those in
    /// the lists that `$SHADER_KNOWN_FAILURES` names for the driver.
    pub fn check_corpus(self) -> Tally {
        let filter = std::env::var("SHADER_TEST").unwrap_or_default();
        let mut rows = corpus::table("exec");
        rows.retain(|row| row.get("file").contains(&filter));
        let tally = Mutex::new(Tally::default());
        corpus::check_all(&rows, |row| {
            let findings = self.run_script(&row.text("file"));
            tally.lock().unwrap().add(row.get("file"), findings);
            Ok(())
        });
        let tally = tally.into_inner().unwrap();
        // Unlike `println!`, this shows when the test passes.
        let figures = format!("\nshader_test {} {tally}\n", self.name);
        std::io::Write::write_all(&mut std::io::stdout(), figures.as_bytes()).ok();

        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("known-failures");
        let read =
            |name: &&str| std::fs::read_to_string(folder.join(format!("{name}.txt"))).unwrap();
        let of_driver = std::env::var("SHADER_KNOWN_FAILURES").unwrap_or_default();
        let lists = [self.known_failures, &Vec::from_iter(of_driver.split_whitespace())].concat();
        let surprises = tally.surprises(&lists.iter().map(read).collect::<String>());
        assert!(surprises.is_empty(), "against {lists:?}:\n{}", surprises.join("\n"));
        tally
    }
}
