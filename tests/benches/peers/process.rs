//! One small compilation as a whole process, beside glslang's own command.

use crate::timing::{Comparison, interleave_for};
use shader_tests::corpus;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

const SOURCE: &str = "slimshader/Sdk/Direct3D11/SimpleBezier11/SimpleBezier11.hlsl";

/// The release build of the command, which lies above this benchmark's folder.
pub(crate) fn shaderc() -> PathBuf {
    let built = Command::new(env!("CARGO"))
        .args(["build", "-q", "--release", "-p", "shaderc-cli"])
        .status();
    assert!(built.is_ok_and(|status| status.success()), "cannot build shaderc");
    std::env::current_exe().unwrap().ancestors().nth(2).unwrap().join("shaderc")
}

pub(crate) fn source() -> Comparison {
    let (shaderc, folder) = (shaderc(), tempfile::tempdir().unwrap());
    let output = folder.path().join("out.spv");
    let run = |program: &Path, arguments: &[&str], input: &PathBuf| {
        let mut command = Command::new(program);
        command
            .args(arguments)
            .arg(input)
            .arg("-o")
            .arg(&output)
            // Cargo's folders would be searched for every library that a program loads.
            .env_remove("LD_LIBRARY_PATH")
            .stdout(Stdio::null())
            .stderr(Stdio::null());
        assert!(command.status().is_ok_and(|status| status.success()), "{command:?} failed");
    };
    let ours = ["compile", "-T", "ps_4_0", "-E", "BezierPS"];
    let theirs = ["-D", "-V", "-S", "frag", "-e", "BezierPS"];
    interleave_for(
        51,
        1,
        &[corpus::root().expect("there is a corpus").join(SOURCE)],
        |input| run(&shaderc, &ours, input),
        |input| run("glslangValidator".as_ref(), &theirs, input),
    )
}
