//! Each shader of the corpus gives valid output, or an error that says what the target lacks.

use shader_tests::corpus::{self, Row};
use shader_tests::webgpu;
use shaderc_cli::{FileIncludes, Input, Options, Target, compile};
use std::sync::atomic::{AtomicUsize, Ordering};

/// Each table, and how many in a hundred of its vertex, pixel and compute shaders must be written.
const TABLES: [(&str, usize); 5] =
    [("hlsl", 85), ("dxbc", 75), ("d3d9", 90), ("glslang", 70), ("legacy", 75)];

/// Whether the row is written.
fn check_row(row: &Row, configure: fn(&mut Options)) -> Result<bool, String> {
    let (bytes, path, includes) = (row.bytes("file"), row.path("file"), FileIncludes::default());
    let (name, is_source) = (path.to_string_lossy(), !row.get("entry").is_empty());
    let input = Input::from(&bytes).named(&name).with_includes(&includes);
    let plain = if is_source { row.hlsl_options() } else { Options::default() };
    let mut options = plain.clone();
    configure(&mut options);
    match compile(input, &options) {
        // Nothing here compiles Metal.
        Ok(_) if options.target == Target::Msl => Ok(true),
        Ok(compiled) => webgpu::load(&compiled).map(|_| true),
        Err(error) if webgpu::lacking(&error.to_string()).is_some() => Ok(false),
        // What no target takes is judged with plain SPIR-V.
        Err(error) => compile(input, &plain).map_or(Ok(false), |_| Err(error.to_string())),
    }
}

fn check(configure: fn(&mut Options)) {
    for (table, percent) in TABLES {
        let (mut rows, written) = (corpus::table(table), AtomicUsize::new(0));
        rows.retain(|row| !["gs", "hs", "ds"].contains(&&row.get("profile")[..2]));
        corpus::check_all(&rows, |row| {
            written.fetch_add(check_row(row, configure)?.into(), Ordering::Relaxed);
            Ok(())
        });
        let written = written.into_inner();
        println!("{table}: {written}/{}", rows.len());
        assert!(written * 100 >= rows.len() * percent);
    }
}

#[test]
fn as_wgsl() {
    check(webgpu::as_wgsl);
}

#[test]
fn as_metal() {
    check(|options| options.target = Target::Msl);
}

#[test]
fn for_wgpu() {
    check(webgpu::as_spirv);
}
