//! Times this workspace beside its peers, in one process and on the same files.
//!
//! `cargo bench -p shader-tests --bench peers [-- NAME]` prints `NAME speedup=R`: the peer's time over ours, or
//! `NAME value=V` for a figure that has no peer.

mod building;
mod bytecode;
mod d3d9;
mod engines;
mod glsl;
mod hlsl;
mod machine;
mod memory;
mod probe;
mod process;
mod radv;
mod reflect;
mod released;
mod scaling;
mod shapes;
mod threads;
mod timing;
mod writing;

type Benchmark = fn() -> String;

const BENCHMARKS: &[(&str, Benchmark)] = &[
    ("dxbc-spirv", || bytecode::warm(1).to_string()),
    ("dxbc-spirv-batch", || bytecode::warm(usize::MAX).to_string()),
    ("dxbc-spirv-cold", || bytecode::cold().to_string()),
    ("engines-dxbc-spirv", || noted(bytecode::of_engines())),
    ("d3d9-glsl", || noted(d3d9::compare())),
    ("hlsl-spirv", || hlsl::all().by_mean()),
    ("hlsl-spirv-batch", || hlsl::in_batches().by_mean()),
    ("hlsl-spirv-large", || hlsl::large().to_string()),
    ("hlsl-dxbc", || noted(writing::beside_fxc())),
    ("engines-build", || noted(released::build())),
    ("reflect", || reflect::compare().to_string()),
    ("glsl-cost", || glsl::cost().as_cost()),
    ("allocations", memory::allocations),
    ("peak-memory", || noted(memory::peak())),
    ("scaling-time", scaling::time),
    ("scaling-memory", scaling::memory),
    ("process-hlsl", || process::source().to_string()),
    ("gpu-cost", || noted(machine::with_equal_guards())),
    ("gpu-cost-defaults", || noted(machine::with_defaults())),
    ("gpu-cost-source", || noted(machine::of_source())),
    ("build-threads", threads::build),
    ("build-scaling", building::scaling),
    ("spirv-bytes", || format!("value={}", bytecode::stripped_bytes())),
];

fn noted(figure: engines::Figure) -> String {
    figure.unwrap_or_else(|missing| missing.to_string())
}

fn main() {
    let arguments: Vec<String> =
        std::env::args().skip(1).filter(|argument| argument != "--bench").collect();
    match &arguments[..] {
        [flag, file] if flag == bytecode::PROBE => return bytecode::probe(file),
        [flag, file] if flag == reflect::PROBE => return reflect::probe(file),
        [flag, row] if flag == hlsl::PROBE => return hlsl::probe(row.parse().expect("a row")),
        _ => {}
    }
    if arguments == [radv::SERVE] {
        return radv::serve();
    }
    if shader_tests::corpus::root().is_none() {
        return;
    }
    for (name, compare) in BENCHMARKS {
        if arguments.is_empty() || arguments.iter().any(|argument| argument == name) {
            println!("{name} {}", compare());
        }
    }
}
