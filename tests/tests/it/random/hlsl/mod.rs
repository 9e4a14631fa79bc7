//! Random HLSL programs. Several share a shader, which saves the driver's fixed cost.

mod arithmetic;
mod expressions;
mod fxc;
mod generate;
mod interpret;
mod print;
mod program;

use super::Language;
use super::bytecode::machine::Buffers;
use generate::Reader;
use interpret::Open;
use program::Program;
use shader_tests::rig::{Rig, Route};
use shader_tests::rng::Rng;
use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};

/// Between two that Debian 12's Mesa miscompiles. `tests/run-long` has those too, on a newer driver.
const SEEDS: Range<u64> = 141..321;
const PROGRAMS_IN_A_SHADER: usize = 3;
const THREADS: usize = 4;

/// A program, with each thread's input.
#[derive(Clone)]
struct Case {
    seed: u64,
    program: Program,
    inputs: [[i32; 4]; THREADS],
    expected: Vec<u32>,
}

impl Case {
    fn new(seed: u64) -> Case {
        Case::for_reader(seed, Reader::Shaderc)
    }

    /// Leaves out the statements that have no one right result.
    fn for_reader(seed: u64, reader: Reader) -> Case {
        let mut rng = Rng(!seed);
        let mut word =
            |()| if rng.one_in(5) { rng.word() as i32 } else { rng.below(13) as i32 - 4 };
        let inputs = [[(); 4]; THREADS].map(|input| input.map(&mut word));
        let cell = format!("cells[thread + {}]", seed as usize % PROGRAMS_IN_A_SHADER * THREADS);
        let program = generate::program(seed, &cell, reader);
        let mut case = Case { seed, program, inputs, expected: Vec::new() };
        while let Err(Open(statement)) = case.interpret() {
            assert!(case.program.omitted.insert(statement), "seed {seed} cannot be repaired");
        }
        case
    }

    fn interpret(&mut self) -> Result<(), Open> {
        let hashes = self.inputs.iter().map(|&input| interpret::run(&self.program, input));
        hashes.collect::<Result<_, _>>().map(|hashes| self.expected = hashes)
    }
}

fn shader(cases: &[Case]) -> String {
    let call = |(at, Case { program, .. }): (usize, &Case)| {
        let (entry, slot) = (program.function_name(program.functions.len() - 1), at * THREADS);
        format!("  hashes[id + {slot}] = {entry}(inputs[id + {slot}]);\n")
    };
    let programs: String = cases.iter().map(|case| case.program.to_string()).collect();
    let calls: String = cases.iter().enumerate().map(call).collect();
    format!(
        "// profile: cs_5_0
StructuredBuffer<int4> inputs : register(t0);
RWStructuredBuffer<uint> hashes : register(u0);
RWStructuredBuffer<int4> cells : register(u1);
static uint thread;
{programs}[numthreads({THREADS}, 1, 1)] void main(uint id : SV_GroupIndex) {{
  thread = id;
{calls}}}"
    )
}

/// Whether the driver's words differ from the interpreter's, or the shader does not run.
fn fails(cases: &[Case], route: Route) -> bool {
    fails_as(shader(cases).as_bytes(), cases, route)
}

/// As [`fails`], for their source or for bytecode that was made of it.
fn fails_as(shader: &[u8], cases: &[Case], route: Route) -> bool {
    let expected = cases.iter().flat_map(|case| &case.expected);
    let inputs: Vec<u32> =
        cases.iter().flat_map(|it| it.inputs).flatten().map(|it| it as u32).collect();
    let (mut rig, mut words) = (Rig::default(), Vec::new());
    rig.buffer("t0", &inputs);
    rig.buffer("u1", &[0; 4 * THREADS * PROGRAMS_IN_A_SHADER]);
    let hashes = rig.buffer("u0", &vec![0; THREADS * cases.len()]);
    rig.dispatch_bytes(shader);
    let run = || rig.check_by(&[route], |job, _| words = job.words(hashes));
    catch_unwind(AssertUnwindSafe(run)).is_err() || words.iter().ne(expected)
}

/// Takes out the statements that the failure does not need, in ever shorter runs.
fn reduced(mut case: Case, mut fails: impl FnMut(&[Case]) -> bool) -> String {
    // The last one returns the hash.
    let statements: Vec<usize> = (0..case.program.statements.len() - 1).collect();
    for run in [16, 4, 1].into_iter().flat_map(|length| statements.rchunks(length)) {
        let mut smaller = case.clone();
        smaller.program.omitted.extend(run);
        if smaller.program.to_string() != case.program.to_string()
            && smaller.interpret().is_ok()
            && fails(std::slice::from_ref(&smaller))
        {
            case = smaller;
        }
    }
    format!("inputs {:?}\n{}", case.inputs, shader(std::slice::from_ref(&case)))
}

#[test]
fn spirv_gives_the_interpreters_words() {
    check(Language::Spirv);
}

#[test]
fn glsl_gives_the_interpreters_words() {
    check(Language::Glsl);
}

#[test]
fn webgpu_gives_the_interpreters_words() {
    check(Language::WebGpu);
}

#[test]
fn optimised_spirv_gives_the_interpreters_words() {
    check(Language::OptimisedSpirv);
}

#[test]
fn optimised_glsl_gives_the_interpreters_words() {
    check(Language::OptimisedGlsl);
}

#[test]
fn lifted_dxbc_gives_the_interpreters_words() {
    check(Language::Dxbc);
}

#[test]
fn dxbc_gives_the_interpreters_words() {
    for seed in super::seeds(0..300).step_by(PROGRAMS_IN_A_SHADER) {
        let cases: Vec<Case> = (seed..).take(PROGRAMS_IN_A_SHADER).map(Case::new).collect();
        let inputs = cases.iter().flat_map(|it| it.inputs).flatten().map(|it| it as u32);
        let expected: Vec<u32> = cases.iter().flat_map(|it| it.expected.clone()).collect();
        let buffers = Buffers::from([
            ("t0", inputs.collect()),
            ("u0", vec![0; expected.len()]),
            ("u1", vec![0; 4 * THREADS * PROGRAMS_IN_A_SHADER]),
        ]);
        super::check_dxbc(seed, shader(&cases).as_bytes(), THREADS, &buffers, &expected);
    }
}

fn check(language: Language) {
    let (seeds, mut failed): (Vec<u64>, Vec<u64>) = (super::seeds(SEEDS).collect(), Vec::new());
    for seeds in seeds.chunks(PROGRAMS_IN_A_SHADER) {
        let route = language.route(seeds[0] as usize / PROGRAMS_IN_A_SHADER);
        let cases: Vec<Case> = seeds.iter().copied().map(Case::new).collect();
        if !fails(&cases, route) {
            continue;
        }
        eprintln!("seeds {seeds:?} fail together by {route:?}");
        for case in cases.into_iter().filter(|it| fails(std::slice::from_ref(it), route)) {
            eprintln!("seed {} fails alone", case.seed);
            // Reducing takes many runs, so it waits until one seed is asked for.
            if seeds.len() == 1 {
                eprintln!("{}", reduced(case, |cases| fails(cases, route)));
            }
        }
        failed.extend(seeds);
    }
    assert!(failed.is_empty(), "seeds {failed:?} failed");
}

/// Repairs could quietly take out whatever is hard to keep, or leave nothing that input changes.
#[test]
fn the_usual_programs_are_varied_and_depend_on_their_input() {
    let cases: Vec<Case> = SEEDS.take(60).map(Case::new).collect();
    let source = shader(&cases);
    let forms = "inout |(out |switch|default:|continue;|do {|; ; )|while (|mul(|transpose(|._m| %= | <<= |--| ? | && |cells[t";
    for form in forms.split('|') {
        assert!(source.matches(form).count() >= 3, "few programs have `{form}`");
    }
    let varies = |case: &&Case| case.expected[0] != case.expected[1];
    assert!(cases.iter().filter(varies).count() > cases.len() * 9 / 10);
}
