//! HLSL in Direct3D 9's profiles gives Direct3D 9's results.

mod arithmetic;
mod faults;
mod fixed_functions;
mod loops;
mod registers;

use shader_tests::bits;
use shader_tests::job::{Attribute, Draw, Format, ResourceId, Texture, Topology, VertexBuffer};
use shader_tests::rig::{OPTIMISED_ROUTES, ROUTES, Rig, Route};
use shaderc_cli::reflect::Reflection;
use shaderc_cli::{Compiled, Error, Options};

const EVERY_ROUTE: [Route; 9] = [
    Route::Wgsl,
    ROUTES[0],
    ROUTES[1],
    OPTIMISED_ROUTES[0],
    Route::Glsl("glsl120"),
    Route::Glsl("glsl330"),
    Route::Glsl("essl100"),
    Route::Optimised(&Route::Glsl("essl100")),
    Route::Glsl("essl300"),
];

fn compile(
    profile: &str,
    source: &str,
    adjust: impl FnOnce(&mut Options),
) -> Result<Compiled, Error> {
    let mut options = Options::default();
    (options.profile, options.reflect) = (Some(profile.parse().unwrap()), true);
    adjust(&mut options);
    shaderc_cli::compile(source, &options)
}

#[track_caller]
fn reflect(profile: &str, source: &str) -> Reflection {
    *compile(profile, source, |_| ()).unwrap_or_else(|error| panic!("{error}")).reflection.unwrap()
}

/// The rows of fxc's table of registers, sorted, each as `name=c3:2` or `name=s1`.
#[track_caller]
fn table(profile: &str, source: &str) -> String {
    let mut rows = Vec::new();
    for resource in reflect(profile, source).module.resources {
        let register = resource.register.unwrap();
        rows.extend(
            (register.class != 'b')
                .then(|| (register.class, register.index, format!("{}={register}", resource.name))),
        );
        for member in &resource.members {
            let row = |run: &shaderc_cli::reflect::ConstantRegisters| {
                (
                    run.class,
                    run.index,
                    format!("{}={}{}:{}", member.name, run.class, run.index, run.count),
                )
            };
            rows.extend(member.registers.iter().map(row));
        }
    }
    rows.sort();
    rows.into_iter().map(|row| row.2).collect::<Vec<_>>().join(" ")
}

/// A vertex shader that gives the pixel shader `value` as `TEXCOORD0` and `COLOR0`.
fn passing(value: [f32; 4]) -> String {
    let [x, y, z, w] = value;
    format!(
        "// profile: vs_3_0
        float4 main(float4 p : POSITION, out float4 t : TEXCOORD0, out float4 c : COLOR0) : POSITION {{
            t = c = float4({x:?}, {y:?}, {z:?}, {w:?});
            return p;
        }}"
    )
}

/// Draws a triangle over a new target of one row.
fn draw(rig: &mut Rig, stages: [&str; 2], width: u32) -> ResourceId {
    let target = rig.job.texture(Texture::d2(Format::Float(4), width, 1), &[]);
    let buffer = rig.job.buffer(&bits![-2.0, 2.0, 6.0, 2.0, -2.0, -6.0]);
    let attributes = vec![Attribute { location: 0, format: Format::Float(2), offset: 0 }];
    let vertex_buffers = vec![VertexBuffer { buffer, stride: 8, per_instance: false, attributes }];
    rig.draw(&stages, Draw { vertex_buffers, ..Draw::new(Topology::Triangles, 3, target) });
    target
}

/// Every route must run, and give the pixels to within the precision of `log2` and `exp2`.
#[track_caller]
fn expect_pixels(mut rig: Rig, stages: [&str; 2], expected: &[f32]) {
    let (target, mut ran) = (draw(&mut rig, stages, expected.len() as u32 / 4), 0);
    let is_close = |(got, want): (&f32, &f32)| (got - want).abs() <= 1e-4 * want.abs();
    rig.check_by(&EVERY_ROUTE, |job, route| {
        let pixels = job.floats(target);
        assert!(
            pixels.iter().zip(expected).all(is_close),
            "{route:?}: {pixels:?}, not {expected:?}\n{}",
            stages[1]
        );
        ran += 1;
    });
    assert_eq!(ran, EVERY_ROUTE.len());
}

/// Runs a `ps_3_0` shader whose `TEXCOORD0` is `input`.
#[track_caller]
fn shade(rig: Rig, pixel: &str, input: [f32; 4], expected: [f32; 4]) {
    expect_pixels(rig, [&passing(input), &format!("// profile: ps_3_0\n{pixel}")], &expected);
}

/// A rig whose `c` registers hold the floats from 1 on.
fn counting_constants() -> Rig {
    let mut rig = Rig::default();
    rig.buffer("b0", &(1..=256).map(|number| (number as f32).to_bits()).collect::<Vec<_>>());
    rig
}
