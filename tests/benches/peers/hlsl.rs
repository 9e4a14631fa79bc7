//! HLSL to SPIR-V, beside glslang through libshaderc, on the rows of `hlsl.tsv` that both compile.
//!
//! Both sides reuse their compiler, keep debug names and free their output. Neither optimises,
//! though libshaderc runs the passes without which glslang's output from HLSL is not valid.

use crate::probe;
use crate::timing::{Comparison, interleave_for};
use shader_tests::corpus::{self, Row};
use shaderc_cli::{Compiler, Options};
use std::ffi::{CString, c_char, c_int, c_void};
use std::hint::black_box;
use std::path::PathBuf;
use std::process::Command;

/// HLSL is on its way out of glslang, and Debian's shared library does not link.
const PACKAGE: &str = "shaderc=2026.3";
pub(crate) const PROBE: &str = "--probe-shaderc";
const ROUNDS: usize = 11;
const LARGE_BYTES: usize = 10_000;

/// Values from `shaderc.h` and `env.h`.
const LANGUAGE_HLSL: c_int = 1;
const VULKAN: c_int = 0;
const VULKAN_1_3: u32 = 1 << 22 | 3 << 12;
const KINDS: [&str; 6] = ["vs", "ps", "cs", "gs", "hs", "ds"];

type Handle = *mut c_void;

/// `$LIBSHADERC`, or conda-forge's library, which is installed into the user's cache on first use.
fn library_path() -> PathBuf {
    let variable = |name| std::env::var_os(name).map(PathBuf::from);
    variable("LIBSHADERC").unwrap_or_else(|| {
        let cache = variable("XDG_CACHE_HOME").or_else(|| Some(variable("HOME")?.join(".cache")));
        let prefix = cache
            .expect("there is a home folder")
            .join("shaderc-ci")
            .join(PACKAGE.replace('=', "-"));
        let library = prefix.join("lib/libshaderc.so.1");
        if !library.exists() {
            let mut install = Command::new("micromamba");
            install.args(["create", "-qy", "-c", "conda-forge", PACKAGE, "-p"]).arg(&prefix);
            assert!(
                install.status().is_ok_and(|it| it.success()),
                "cannot install {PACKAGE}; set LIBSHADERC"
            );
        }
        library
    })
}

/// The library, a compiler and the options live until the process ends. Types are the header's.
struct Peer {
    library: &'static libloading::Library,
    compiler: Handle,
    compile: unsafe extern "C" fn(
        Handle,
        *const u8,
        usize,
        c_int,
        *const c_char,
        *const c_char,
        Handle,
    ) -> Handle,
    status: unsafe extern "C" fn(Handle) -> c_int,
    release: unsafe extern "C" fn(Handle),
}

struct Shader {
    text: Vec<u8>,
    options: Options,
    kind: c_int,
    entry: CString,
    peer_options: Handle,
}

impl Peer {
    fn load() -> Peer {
        unsafe {
            let library = &*Box::leak(Box::new(
                libloading::Library::new(library_path()).expect("libshaderc loads"),
            ));
            Peer {
                library,
                compiler: library
                    .get::<extern "C" fn() -> Handle>(b"shaderc_compiler_initialize")
                    .unwrap()(),
                compile: *library.get(b"shaderc_compile_into_spv").unwrap(),
                status: *library.get(b"shaderc_result_get_compilation_status").unwrap(),
                release: *library.get(b"shaderc_result_release").unwrap(),
            }
        }
    }

    unsafe fn option<F: Copy>(&self, name: &str) -> F {
        *unsafe { self.library.get(format!("shaderc_compile_options_{name}").as_bytes()) }.unwrap()
    }

    fn prepare(&self, row: &Row) -> Shader {
        type Define = unsafe extern "C" fn(Handle, *const u8, usize, *const u8, usize);
        let options = row.hlsl_options();
        let peer_options = unsafe {
            let handle = self.option::<extern "C" fn() -> Handle>("initialize")();
            self.option::<extern "C" fn(Handle, c_int)>("set_source_language")(
                handle,
                LANGUAGE_HLSL,
            );
            self.option::<extern "C" fn(Handle, c_int, u32)>("set_target_env")(
                handle, VULKAN, VULKAN_1_3,
            );
            for switch in ["set_auto_bind_uniforms", "set_auto_map_locations", "set_hlsl_offsets"] {
                self.option::<extern "C" fn(Handle, bool)>(switch)(handle, true);
            }
            for (name, value) in &options.defines {
                self.option::<Define>("add_macro_definition")(
                    handle,
                    name.as_ptr(),
                    name.len(),
                    value.as_ptr(),
                    value.len(),
                );
            }
            handle
        };
        let kind = KINDS.iter().position(|it| row.get("profile").starts_with(it)).unwrap() as c_int;
        Shader {
            text: row.bytes("file"),
            options,
            kind,
            entry: CString::new(row.get("entry")).unwrap(),
            peer_options,
        }
    }

    fn compiles(&self, shader: &Shader) -> bool {
        let Shader { text, kind, entry, peer_options, .. } = shader;
        unsafe {
            let result = (self.compile)(
                self.compiler,
                text.as_ptr(),
                text.len(),
                *kind,
                c"input".as_ptr(),
                entry.as_ptr(),
                *peer_options,
            );
            let status = (self.status)(result);
            (self.release)(result);
            status == 0
        }
    }
}

pub(crate) fn probe(row: usize) {
    let peer = Peer::load();
    std::process::exit((!peer.compiles(&peer.prepare(&corpus::table("hlsl")[row]))).into());
}

/// Neither side may include files, so the rows that do are left out.
fn compare(least_bytes: usize, batch: usize) -> Comparison {
    let (peer, mut compiler) = (Peer::load(), Compiler::default());
    let mut ours =
        |shader: &Shader| black_box(compiler.compile(&shader.text, &shader.options)).is_ok();
    let shaders: Vec<Shader> = (corpus::table("hlsl")
        .iter()
        .map(|row| peer.prepare(row))
        .enumerate())
    .filter(|(row, shader)| {
        shader.text.len() > least_bytes && ours(shader) && probe::passes(PROBE, row.to_string())
    })
    .map(|(_, shader)| shader)
    .collect();
    interleave_for(
        ROUNDS,
        batch,
        &shaders,
        |shader| assert!(ours(shader)),
        |shader| assert!(peer.compiles(shader)),
    )
}

pub(crate) fn all() -> Comparison {
    compare(0, 1)
}

/// Each side takes many different shaders in a row, as in a build. Taking turns shader by shader,
/// each starts on caches that the other has emptied.
pub(crate) fn in_batches() -> Comparison {
    compare(0, 50)
}

pub(crate) fn large() -> Comparison {
    compare(LARGE_BYTES, 1)
}
