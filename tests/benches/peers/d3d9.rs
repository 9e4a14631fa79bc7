//! Shader Model 2 and 3 bytecode to GLSL 1.20, beside Debian's MojoShader. Both sides list the
//! uniforms and attributes, and free their output. Ours has every correction on.

use crate::engines::{self, Figure};
use crate::timing::interleave_for;
use shaderc_cli::{Compiler, Options};
use std::ffi::{c_char, c_int, c_uint, c_void};
use std::hint::black_box;
use std::ptr::null;

const ROUNDS: usize = 21;

/// The first field of `MOJOSHADER_parseData`.
#[repr(C)]
struct Parsed {
    error_count: c_int,
}

type Unused = *const c_void;

/// Says whether the peer translates a shader.
fn peer() -> impl Fn(&Vec<u8>) -> bool {
    type Parse = unsafe extern "C" fn(
        profile: *const c_char,
        entry: *const c_char,
        bytes: *const u8,
        size: c_uint,
        swizzles: Unused,
        swizzle_count: c_uint,
        samplers: Unused,
        sampler_count: c_uint,
        malloc: Unused,
        free: Unused,
        allocator: Unused,
    ) -> *const Parsed;
    type Free = unsafe extern "C" fn(*const Parsed);
    // The library stays loaded for the life of the process, and the types are the header's.
    let (parse, free) = unsafe {
        let library = libloading::Library::new("libmojoshader.so.0");
        let library = Box::leak(Box::new(library.expect("libmojoshader0 is installed")));
        (
            *library.get::<Parse>(b"MOJOSHADER_parse").unwrap(),
            *library.get::<Free>(b"MOJOSHADER_freeParseData").unwrap(),
        )
    };
    // The input outlives the call, whose result is never null.
    move |bytes| unsafe {
        let (profile, size, none) = (c"glsl120".as_ptr(), bytes.len() as c_uint, null());
        let parsed = parse(
            profile,
            c"main".as_ptr(),
            bytes.as_ptr(),
            size,
            none,
            0,
            none,
            0,
            none,
            none,
            none,
        );
        let is_translated = (*parsed).error_count == 0;
        free(parsed);
        is_translated
    }
}

/// fxc's bytecode of the engine jobs that both translate, all in a turn.
pub(crate) fn compare() -> Figure {
    let files = engines::bytecode(2..=3)?;
    let mut shaders = Vec::from_iter(files.iter().map(|file| std::fs::read(file).unwrap()));
    let (peer, mut compiler, mut options) = (peer(), Compiler::default(), Options::default());
    options.target = "glsl120".parse().unwrap();
    let mut ours = |bytes: &Vec<u8>| black_box(compiler.compile(bytes, &options)).is_ok();
    shaders.retain(|bytes| ours(bytes) && peer(bytes));
    let (ours, peer) = (|it: &_| assert!(ours(it)), |it: &_| assert!(peer(it)));
    Ok(interleave_for(ROUNDS, usize::MAX, &shaders, ours, peer).to_string())
}
