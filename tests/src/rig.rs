//! Runs bytecode listings, or HLSL, through every route to a driver.

use crate::job::{Binding, Code, Command, Draw, Error, Job, Pass, ResourceId, Shader, Stage, View};
use crate::opengl::{self, Api, Glsl};
use crate::{validate, vulkan, webgpu};
use dxbc_parse::{Checksum, Container, sm1};
use shaderc_cli::{Compiled, ImageFormat, Options, Profile, Target, Vulkan};

/// A way from a shader to a driver.
#[derive(Clone, Copy, Debug)]
pub enum Route {
    /// SPIR-V for this Vulkan version, which `spirv-val` calls by this name.
    Spirv(Vulkan, &'static str),
    /// GLSL for this target.
    Glsl(&'static str),
    /// WGSL, which naga reads back and writes as SPIR-V.
    Wgsl,
    /// SPIR-V for wgpu, which naga reads and writes again.
    Wgpu,
    /// Another route, with the whole optimiser.
    Optimised(&'static Route),
    /// Our own DXBC, and then SPIR-V of that.
    Dxbc {
        /// fxc's `/Od`.
        skip_optimisation: bool,
    },
}

impl Route {
    /// Runs a job whose shaders were translated for this route.
    pub fn run(self, job: &mut Job) -> Result<(), Error> {
        match self {
            Route::Spirv(..) => vulkan::run(job),
            Route::Wgsl | Route::Wgpu => webgpu::run(job),
            Route::Glsl(_) => opengl::run(job, if self.is_es() { Api::Es } else { Api::Desktop }),
            Route::Optimised(_) | Route::Dxbc { .. } => self.plain().run(job),
        }
    }

    /// The same route without the optimiser, or DXBC, on the way.
    pub fn plain(self) -> Route {
        match self {
            Route::Optimised(&plain) => plain,
            Route::Dxbc { .. } => ROUTES[0],
            _ => self,
        }
    }

    fn is_es(self) -> bool {
        matches!(self.plain(), Route::Glsl(target) if target.starts_with("essl"))
    }
}

/// The newest and the oldest Vulkan differ most in what they emit, and so do the two kinds of GLSL.
pub const ROUTES: [Route; 4] = [
    Route::Spirv(Vulkan::V1_3, "vulkan1.3"),
    Route::Spirv(Vulkan::V1_0, "vulkan1.0"),
    Route::Glsl("glsl450"),
    Route::Glsl("essl320"),
];

/// Each of [`ROUTES`] with the whole optimiser.
pub const OPTIMISED_ROUTES: [Route; 4] = [
    Route::Optimised(&ROUTES[0]),
    Route::Optimised(&ROUTES[1]),
    Route::Optimised(&ROUTES[2]),
    Route::Optimised(&ROUTES[3]),
];

/// The ways to WebGPU.
pub const WEBGPU_ROUTES: [Route; 3] = [Route::Wgsl, Route::Optimised(&Route::Wgsl), Route::Wgpu];

/// Through DXBC, optimised and not.
pub const DXBC_ROUTES: [Route; 2] =
    [Route::Dxbc { skip_optimisation: false }, Route::Dxbc { skip_optimisation: true }];

/// A job whose shaders are text, and whose resources are bound by register. A shader is a listing,
/// or HLSL with a line such as `// profile: ps_3_0`.
#[derive(Clone, Debug, Default)]
pub struct Rig {
    /// The resources. Its passes are filled in for each route.
    pub job: Job,
    /// For every shader; `flip_y` goes only to the last stage before the rasteriser.
    pub options: Options,

    bindings: Vec<Binding>,
    passes: Vec<(Vec<Vec<u8>>, Vec<Binding>, Command)>,
}

impl Rig {
    /// Binds a view for later passes. `register` is like `t3`, or `c1` for the counter of `u1`.
    pub fn bind(&mut self, register: &str, view: View) {
        self.bind_array(register, 0, vec![view]);
    }

    /// Binds an array of views from `register` in `space`.
    pub fn bind_array(&mut self, register: &str, space: u32, views: Vec<View>) {
        let (class, number) = register.split_at(1);
        let binding = 128 * "tsbuc".find(class).expect("a class of register") as u32
            + number.parse::<u32>().expect("a register number");
        self.bindings.retain(|old| (old.set, old.binding) != (space, binding));
        self.bindings.push(Binding { set: space, binding, views });
    }

    /// Binds a new constant buffer, or a raw or structured one, as the register's class says.
    pub fn buffer(&mut self, register: &str, words: &[u32]) -> ResourceId {
        let id = self.job.buffer(words);
        self.bind(
            register,
            if register.starts_with('b') {
                View::ConstantBuffer(id)
            } else {
                View::StorageBuffer(id)
            },
        );
        id
    }

    /// Adds a pass.
    pub fn pass(&mut self, listings: &[&str], command: Command) {
        let assemble = |listing: &&str| {
            if stated_profile(listing.as_bytes()).is_some() {
                return listing.as_bytes().to_vec();
            }
            dxbc_parse::text::assemble(listing).unwrap_or_else(|error| panic!("{error}\n{listing}"))
        };
        self.passes.push((listings.iter().map(assemble).collect(), self.bindings.clone(), command));
    }

    /// Adds a pass that runs one thread group.
    pub fn dispatch(&mut self, listing: &str) {
        self.pass(&[listing], Command::Dispatch([1; 3]));
    }

    /// As [`Self::dispatch`], for a container of bytecode or the bytes of HLSL.
    pub fn dispatch_bytes(&mut self, shader: &[u8]) {
        self.passes.push((vec![shader.to_vec()], self.bindings.clone(), Command::Dispatch([1; 3])));
    }

    /// Adds a pass that draws.
    pub fn draw(&mut self, listings: &[&str], draw: Draw) {
        self.pass(listings, Command::Draw(draw));
    }

    /// Runs the job by each route, and hands over the results. A route that needs what the driver
    /// lacks is still translated and validated; it is then skipped with a note.
    #[track_caller]
    pub fn check(&self, check: impl FnMut(&Job, Route)) {
        let [new_vulkan, _, desktop, _] = OPTIMISED_ROUTES;
        self.check_by(
            &[&ROUTES[..], &[new_vulkan, desktop, Route::Wgsl, Route::Wgpu], &DXBC_ROUTES].concat(),
            check,
        );
    }

    /// As [`Self::check`], by these routes only.
    #[track_caller]
    pub fn check_by(&self, routes: &[Route], mut check: impl FnMut(&Job, Route)) {
        let is_robust = self.asks_for_robustness();
        for &route in routes {
            let mut job = Job { is_robust, ..self.job.clone() };
            let pass = |(shaders, bindings, command): &(Vec<_>, Vec<_>, Command)| {
                let shaders = self.translate(shaders, bindings, command, route)?;
                Ok(Pass { shaders, bindings: bindings.clone(), command: command.clone() })
            };
            let passes = self.passes.iter().map(pass).collect::<Result<_, _>>();
            match passes.map(|passes| job.passes = passes).and_then(|()| route.run(&mut job)) {
                Ok(()) => check(&job, route.plain()),
                Err(error @ Error::Unsupported(_)) => crate::note_skip(&error.to_string()),
                Err(error) => panic!("{route:?}: {error}"),
            }
        }
    }

    /// Checks a resource's words. Where `expected` has [`f32::NAN`], any NaN will do.
    #[track_caller]
    pub fn expect(&self, resource: ResourceId, expected: &[u32]) {
        self.expect_all(&[(resource, expected)]);
    }

    /// As [`Self::expect`], for several resources.
    #[track_caller]
    pub fn expect_all(&self, expectations: &[(ResourceId, &[u32])]) {
        let agrees = |(&got, &want): (&u32, &u32)| {
            got == want || (want == f32::NAN.to_bits() && f32::from_bits(got).is_nan())
        };
        let mut failures = Vec::new();
        self.check(|job, route| {
            for &(resource, expected) in expectations {
                let words = job.words(resource);
                if words.len() != expected.len() || !words.iter().zip(expected).all(agrees) {
                    failures.push(format!(
                        "{route:?}\n     got {words:x?}\nexpected {expected:x?}\nas floats {:?}",
                        job.floats(resource)
                    ));
                }
            }
        });
        assert!(failures.is_empty(), "{}", failures.join("\n"));
    }

    /// Whether the reflection of any shader lists a robustness feature.
    fn asks_for_robustness(&self) -> bool {
        let asks = |bytes: &Vec<u8>| {
            let mut options = self.options.clone();
            (options.profile, options.reflect) = (stated_profile(bytes), true);
            let reflection =
                shaderc_cli::compile(bytes, &options).ok().and_then(|it| it.reflection);
            reflection
                .is_some_and(|it| it.host.features.iter().any(|name| name.starts_with("robust")))
        };
        self.passes.iter().flat_map(|(shaders, ..)| shaders).any(asks)
    }

    /// Translates the stages in order, so that a domain shader gets its hull shader's modes.
    fn translate(
        &self,
        shaders: &[Vec<u8>],
        bindings: &[Binding],
        command: &Command,
        route: Route,
    ) -> Result<Vec<Shader>, Error> {
        if let Route::Dxbc { skip_optimisation } = route {
            let mut options = self.options.clone();
            options.skip_optimisation |= skip_optimisation;
            let written = shaders.iter().map(|shader| to_dxbc(shader, &options));
            let written: Vec<Vec<u8>> = written.collect::<Result<_, _>>()?;
            return self.translate(&written, bindings, command, route.plain());
        }
        let has = |stage: &Stage| shaders.iter().any(|bytes| stage_of(bytes) == *stage);
        let last_before_rasteriser =
            [Stage::Geometry, Stage::Domain, Stage::Vertex].into_iter().find(has);
        let mut options = self.options.clone();
        options.optimise = matches!(route, Route::Optimised(_));
        let route = route.plain();
        match (route, command) {
            (Route::Glsl(_) | Route::Wgsl | Route::Wgpu, _) => {
                options.image_formats.extend(self.image_formats(bindings))
            }
            (_, Command::Draw(Draw { base_vertex: 0, base_instance: 0, .. })) => {
                vulkan::spare_draw_parameters(&mut options)
            }
            _ => {}
        }
        // The pixel shader tells the stage before it how to interpolate.
        let pixel = shaders
            .iter()
            .find(|bytes| matches!(route, Route::Glsl(_)) && stage_of(bytes) == Stage::Pixel);
        let inputs = pixel.and_then(|bytes| compile(bytes, &mut options, route).ok()?.glsl);
        let inputs = inputs.into_iter().flat_map(|it| it.varyings);
        options.glsl.interpolations =
            inputs.map(|it| (it.semantic, it.interpolation, it.sampling)).collect();
        let translate = |bytes: &Vec<u8>| {
            let stage = stage_of(bytes);
            let is_last = Some(stage) == last_before_rasteriser;
            // ES has no clip control, so there the shader does what the host does elsewhere.
            options.flip_y = is_last && (self.options.flip_y || route.is_es());
            options.glsl.convert_depth = is_last && route.is_es();
            Ok(Shader { stage, code: translate(stage, bytes, &mut options, route)? })
        };
        shaders.iter().map(translate).collect()
    }

    fn image_formats(&self, bindings: &[Binding]) -> Vec<(String, ImageFormat)> {
        let format_of = |binding: &Binding| {
            let format = match *binding.views.first()? {
                View::TexelBuffer(_, format) | View::StorageTexelBuffer(_, format) => format,
                View::StorageTexture(id) => self.job.resources[id.0].texture?.format,
                _ => return None,
            };
            let class = if binding.binding < 128 { 't' } else { 'u' };
            Some((format!("{class}{}", binding.binding % 128), format.for_images()?))
        };
        bindings.iter().filter_map(format_of).collect()
    }
}

/// The profile that HLSL states in a comment.
pub fn stated_profile(source: &[u8]) -> Option<Profile> {
    str::from_utf8(source)
        .ok()?
        .lines()
        .find_map(|line| line.strip_prefix("// profile: ")?.split(' ').next()?.parse().ok())
}

/// The stage of bytecode, or of HLSL that states its profile.
pub fn stage_of(input: &[u8]) -> Stage {
    match stated_profile(input) {
        Some(profile) => stage_of_profile(&profile.to_string()),
        None if sm1::Shader::is_sm1(input) => sm1::Shader::parse(input).unwrap().profile().stage,
        None => Container::parse(input, Checksum::Verify).unwrap().program().stage(),
    }
}

/// The stage of a profile such as `vs_4_0`.
pub fn stage_of_profile(profile: &str) -> Stage {
    use Stage::*;
    [Vertex, Hull, Domain, Geometry, Pixel, Compute]
        ["vhdgpc".find(&profile[..1]).expect("a profile")]
}

/// Writes bytecode, or HLSL that states its profile, as DXBC. What DXBC lacks is like what a driver does.
pub fn to_dxbc(shader: &[u8], options: &Options) -> Result<Vec<u8>, Error> {
    let mut options = options.clone();
    (options.target, options.flip_y) = (Target::Dxbc, false);
    options.profile = stated_profile(shader).or(options.profile);
    let compiled = shaderc_cli::compile(shader, &options).map_err(|error| {
        let text = error.to_string();
        let lacks =
            text.contains("cannot be written as DXBC") || text.contains("needs Shader Model");
        assert!(lacks, "DXBC: {text}");
        Error::Unsupported(format!("DXBC: {text}"))
    })?;
    Ok(compiled.code.to_bytes().to_vec())
}

/// A language that lacks something is like a driver that does.
fn compile(bytes: &[u8], options: &mut Options, route: Route) -> Result<Compiled, Error> {
    options.profile = stated_profile(bytes);
    match route {
        Route::Spirv(vulkan, _) => options.vulkan = vulkan,
        Route::Glsl(target) => options.target = target.parse().expect("it is a target"),
        Route::Wgsl => webgpu::as_wgsl(options),
        Route::Wgpu => webgpu::as_spirv(options),
        _ => return compile(bytes, options, route.plain()),
    }
    shaderc_cli::compile(bytes, options).map_err(|error| {
        match error.to_string().split_once(" express ") {
            Some((_, what)) if !what.contains("internal") => Error::Unsupported(format!(
                "{} for {}",
                options.target,
                what.lines().next().unwrap_or_default()
            )),
            _ => panic!("{route:?}: {error}"),
        }
    })
}

/// Translates and validates one stage.
fn translate(
    stage: Stage,
    bytes: &[u8],
    options: &mut Options,
    route: Route,
) -> Result<Code, Error> {
    let compiled = compile(bytes, options, route)?;
    if let Route::Wgsl | Route::Wgpu = route {
        return Ok(webgpu::load(&compiled)
            .unwrap_or_else(|error| panic!("{route:?}, {stage:?}: {error}"))
            .into());
    }
    let Route::Spirv(_, environment) = route else {
        let glsl = Glsl::from_compiled(stage, &compiled);
        options.glsl.hull_modes =
            compiled.glsl.and_then(|it| it.hull_modes).or(options.glsl.hull_modes);
        return Ok(glsl.into());
    };
    let words = compiled.code.words().expect("the target is SPIR-V").to_vec();
    validate::spirv_for(environment, &words)
        .unwrap_or_else(|error| panic!("{route:?}, {stage:?}: {error}"));
    Ok(Code::Spirv(words))
}

/// A number as the 32 bits of a register's component.
pub trait Bits {
    /// Its bits.
    fn bits(self) -> u32;
}

impl Bits for u32 {
    fn bits(self) -> u32 {
        self
    }
}

impl Bits for i32 {
    fn bits(self) -> u32 {
        self as u32
    }
}

impl Bits for f32 {
    fn bits(self) -> u32 {
        self.to_bits()
    }
}

/// An array of the bits of integers and floats: `bits![1.5, -2, 0x8000_0000_u32]`.
#[macro_export]
macro_rules! bits {
    ($($value:expr),* $(,)?) => { [$($crate::rig::Bits::bits($value)),*] };
}
