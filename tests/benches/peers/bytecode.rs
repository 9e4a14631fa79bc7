//! Bytecode to SPIR-V, beside Debian's `libvkd3d-shader`. Both sides verify the checksum, keep
//! debug names, and free their output.

use crate::engines::{self, Figure};
use crate::probe;
use crate::timing::{Comparison, ROUNDS, interleave, interleave_for};
use shader_tests::corpus;
use shaderc_cli::{Compiler, Options};
use std::ffi::{c_char, c_int, c_uint, c_void};
use std::hint::black_box;
use std::ptr::{null, null_mut};

/// The layouts of `vkd3d_shader_code` and `vkd3d_shader_compile_info` in `vkd3d_shader.h`.
#[repr(C)]
struct Code {
    code: *const c_void,
    size: usize,
}

#[repr(C)]
struct CompileInfo {
    structure_type: c_uint,
    next: *const c_void,
    source: Code,
    source_type: c_uint,
    target_type: c_uint,
    options: *const c_void,
    option_count: c_uint,
    log_level: c_uint,
    source_name: *const c_char,
}

pub(crate) const PROBE: &str = "--probe-vkd3d";

const SOURCE_DXBC: c_uint = 1;
const TARGET_SPIRV_BINARY: c_uint = 1;

/// Says whether the peer translates a shader.
fn peer() -> impl Fn(&Vec<u8>) -> bool {
    type Compile = unsafe extern "C" fn(&CompileInfo, &mut Code, *mut *mut c_char) -> c_int;
    type Free = unsafe extern "C" fn(&mut Code);
    // The library stays loaded for the life of the process, and the types are the header's.
    let (compile, free) = unsafe {
        std::env::set_var("VKD3D_SHADER_DEBUG", "none");
        let library =
            libloading::Library::new("libvkd3d-shader.so.1").expect("libvkd3d-shader is installed");
        let library = Box::leak(Box::new(library));
        (
            *library.get::<Compile>(b"vkd3d_shader_compile").unwrap(),
            *library.get::<Free>(b"vkd3d_shader_free_shader_code").unwrap(),
        )
    };
    move |bytes| {
        let info = CompileInfo {
            structure_type: 0,
            next: null(),
            source: Code { code: bytes.as_ptr().cast(), size: bytes.len() },
            source_type: SOURCE_DXBC,
            target_type: TARGET_SPIRV_BINARY,
            options: null(),
            option_count: 0,
            log_level: 0,
            source_name: null(),
        };
        let mut output = Code { code: null(), size: 0 };
        // The input outlives the call, and the output is freed only if there is one.
        unsafe {
            let is_translated = compile(&info, &mut output, null_mut()) == 0;
            if is_translated {
                free(&mut output);
            }
            is_translated
        }
    }
}

/// The DirectX SDK shaders that `bench-dxbc.txt` lists.
pub(crate) fn shaders() -> Vec<Vec<u8>> {
    let root = corpus::root().expect("there is a corpus");
    let list = std::fs::read_to_string(root.join("../bench-dxbc.txt"))
        .expect("the list is beside the corpus");
    list.lines().map(|file| std::fs::read(root.join(file)).unwrap()).collect()
}

/// Each side takes `batch` shaders in its turn.
pub(crate) fn warm(batch: usize) -> Comparison {
    compare(ROUNDS, batch, &shaders())
}

/// fxc's bytecode of the engine jobs that both translate, all in a turn.
pub(crate) fn of_engines() -> Figure {
    let files = engines::bytecode(4..=5)?.into_iter().filter(|file| probe::passes(PROBE, file));
    let mut shaders = Vec::from_iter(files.map(|file| std::fs::read(file).unwrap()));
    shaders.retain(|bytes| shaderc_cli::compile(bytes, &unguarded()).is_ok());
    Ok(compare(21, usize::MAX, &shaders).to_string())
}

pub(crate) fn probe(file: &str) {
    assert!(peer()(&std::fs::read(file).unwrap()));
}

fn compare(rounds: usize, batch: usize, shaders: &[Vec<u8>]) -> Comparison {
    let (mut compiler, options, peer) = (Compiler::default(), unguarded(), peer());
    interleave_for(
        rounds,
        batch,
        shaders,
        |bytes| drop(black_box(compiler.compile(bytes, &options).unwrap())),
        |bytes| assert!(peer(bytes)),
    )
}

pub(crate) fn cold() -> Comparison {
    let (options, peer) = (unguarded(), peer());
    interleave(
        &shaders(),
        |bytes| drop(black_box(shaderc_cli::compile(bytes, &options).unwrap())),
        |bytes| assert!(peer(bytes)),
    )
}

pub(crate) fn stripped_bytes() -> usize {
    let mut options = Options::default();
    options.strip = true;
    shaders()
        .iter()
        .map(|bytes| shaderc_cli::compile(bytes, &options).unwrap().code.to_bytes().len())
        .sum()
}

/// The peer has no bounds guards.
fn unguarded() -> Options {
    let mut options = Options::default();
    options.fixes.remove(shaderc_cli::Fixes::BOUNDS);
    options
}
