//! What ten times the input costs, on every route.

use crate::memory;
use crate::shapes::{SHAPES, Shape};
use shaderc_cli::{Options, compile};
use std::path::Path;
use std::process::Command;

/// The first shows the cost that does not grow, which is taken off the others.
const SIZES: [usize; 3] = [25, 2_025, 20_025];

/// The worst ratio of `cost` over the shapes and their targets.
fn worst(cost: impl Fn(&Shape, &str, &[u8]) -> f64) -> String {
    let mut worst = (0.0, String::new());
    for shape in SHAPES {
        let inputs = SIZES.map(shape.make);
        for target in shape.targets {
            let [fixed, small, large] = inputs.each_ref().map(|input| cost(shape, target, input));
            let (ratio, route) =
                ((large - fixed) / (small - fixed), format!("{} to {target}", shape.name));
            eprintln!("  {route}: {ratio:.2}");
            if ratio > worst.0 {
                worst = (ratio, route);
            }
        }
    }
    format!("value={:.2} ({})", worst.0, worst.1)
}

/// Counts the instructions that the command executes, since the clock also shows the caches.
pub(crate) fn time() -> String {
    let shaderc = crate::process::shaderc();
    worst(|shape, target, input| instructions(&shaderc, shape, target, input))
}

fn instructions(shaderc: &Path, shape: &Shape, target: &str, input: &[u8]) -> f64 {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("in"), input).unwrap();
    let mut command = Command::new("valgrind");
    command.current_dir(&folder).args(["--tool=cachegrind", "--cache-sim=no"]).arg(shaderc);
    command.args(["compile", "in", "-T", shape.profile, "--target", target, "-o", "out"]);
    let output = command.output().expect("valgrind is installed");
    let report = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success(), "{}: {report}", shape.name);
    let (_, count) = report.split_once("refs:").expect("cachegrind counts instructions");
    count.lines().next().unwrap().trim().replace(',', "").parse().unwrap()
}

pub(crate) fn memory() -> String {
    worst(|shape, target, input| {
        let mut options = Options::default();
        (options.target, options.profile) = (target.parse().unwrap(), shape.profile.parse().ok());
        memory::measure(|| drop(compile(input, &options).unwrap())).peak as f64
    })
}
