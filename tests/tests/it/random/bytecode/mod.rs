//! Random bytecode programs, translated and run, against an interpreter.

mod generate;
mod interpret;
pub(super) mod machine;
mod opcodes;
mod program;

use super::Language;
use program::Program;
use shader_tests::rig::{Rig, Route};
use std::collections::HashSet;
use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};

/// Past one that Debian 12's Mesa miscompiles. `tests/run-long` has that too, on a newer driver.
const SEEDS: Range<u64> = 180..420;
/// Optimised, seed 346 is another: that driver loses a value round a `continue` in an inner loop.
const OPTIMISED_SEEDS: Range<u64> = 180..340;

/// How the driver's words differ from those expected, if they do.
fn difference(program: &Program, expected: &[u32], route: Route) -> Option<String> {
    let mut rig = Rig::default();
    rig.buffer("b0", program.constants.as_flattened());
    rig.buffer("t0", program.inputs.as_flattened().as_flattened());
    let output = rig.buffer("u0", &vec![interpret::UNWRITTEN; expected.len()]);
    let mut words = None;
    let run = || {
        rig.dispatch(&program.to_string());
        rig.check_by(&[route], |job, _| words = Some(job.words(output)));
    };
    let Some(words) = catch_unwind(AssertUnwindSafe(run)).ok().and(words) else {
        return Some("it did not run".into());
    };
    let at = words.iter().zip(expected).position(|(got, wanted)| got != wanted)?;
    let stride = expected.len() / program::THREADS;
    Some(format!(
        "byte {} of thread {} is {:#x}, not {:#x}\ninputs {:x?}\ncb0 {:x?}",
        4 * (at % stride),
        at / stride,
        words[at],
        expected[at],
        program.inputs[at / stride],
        program.constants
    ))
}

/// Takes out each operation that the failure does not need.
fn reduced(mut program: Program, mut failure: String, route: Route) -> String {
    for at in (0..program.operations.len()).rev() {
        let operation = program.operations[at].take();
        match interpret::run(&program).ok().and_then(|words| difference(&program, &words, route)) {
            Some(still) => failure = still,
            None => program.operations[at] = operation,
        }
    }
    format!("{failure}\n{program}")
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
fn rewritten_bytecode_gives_the_interpreters_words() {
    for seed in super::seeds(0..300) {
        let (program, expected) = generate::program(seed);
        let bytecode = dxbc_parse::text::assemble(&program.to_string()).unwrap();
        let buffers = machine::Buffers::from([
            ("b0", program.constants.as_flattened().to_vec()),
            ("t0", program.inputs.as_flattened().as_flattened().to_vec()),
            ("u0", vec![interpret::UNWRITTEN; expected.len()]),
        ]);
        super::check_dxbc(seed, &bytecode, program::THREADS, &buffers, &expected);
    }
}

fn check(language: Language) {
    let is_optimised = matches!(language.route(0), Route::Optimised(_));
    let (seeds, mut failed) =
        (super::seeds(if is_optimised { OPTIMISED_SEEDS } else { SEEDS }), Vec::new());
    for seed in seeds.clone() {
        let (program, expected) = generate::program(seed);
        // ES and WGSL have no doubles.
        let has_doubles = program.operations.iter().flatten().any(|it| it.opcode.has_doubles());
        let route = match language {
            Language::Glsl | Language::OptimisedGlsl if has_doubles => language.route(0),
            Language::WebGpu if has_doubles => continue,
            _ => language.route(seed as usize),
        };
        if let Some(failure) = difference(&program, &expected, route) {
            // Reducing takes a run for each operation.
            let failure = if seeds.end - seeds.start == 1 {
                reduced(program, failure, route)
            } else {
                failure
            };
            eprintln!("seed {seed}, {route:?}: {failure}");
            failed.push(seed);
        }
    }
    assert!(failed.is_empty(), "seeds {failed:?} failed");
}

/// Repairs could quietly draw away every instruction that is hard to keep.
#[test]
fn the_usual_programs_have_every_instruction() {
    let listings: String = SEEDS.map(|seed| generate::program(seed).0.to_string()).collect();
    let words: HashSet<_> = listings.split_whitespace().collect();
    let flow = ["else", "default", "continue", "continuec_z", "breakc_z", "retc_nz", "callc_z"];
    for name in opcodes::OPCODES.iter().map(|opcode| opcode.name).chain(flow) {
        assert!(words.contains(name), "no program has {name}");
    }
}
