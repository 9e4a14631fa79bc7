//! The settings of a compilation.

use crate::boundary::{Outcome, cleared, given, guard, slice, text};
use crate::dxsc_status::{self, DXSC_ERROR_ARGUMENT};
use crate::include::Source;
use crate::store::c_string;
use shaderc_cli::arguments::{ArgumentError, Request};
use std::ffi::{CString, c_char};
use std::mem::MaybeUninit;

/// What to compile to, and how.
#[derive(Clone, Default)]
pub struct dxsc_options {
    pub(crate) request: Request,
    pub(crate) includes: Source,
    error: CString,
}

/// Makes the default options: SPIR-V for Vulkan 1.3, no reflection, and no includes.
#[unsafe(no_mangle)]
pub extern "C" fn dxsc_options_create(
    options: Option<&mut MaybeUninit<Option<Box<dxsc_options>>>>,
) -> dxsc_status {
    guard(|| {
        *cleared(options)? = Some(Box::default());
        Ok(())
    })
}

/// Makes a copy that can be changed apart, as for one permutation.
#[unsafe(no_mangle)]
pub extern "C" fn dxsc_options_clone(
    options: Option<&dxsc_options>,
    copy: Option<&mut MaybeUninit<Option<Box<dxsc_options>>>>,
) -> dxsc_status {
    guard(|| {
        let copy = cleared(copy)?;
        *copy = Some(Box::new(given(options)?.clone()));
        Ok(())
    })
}

/// Frees options. NULL is allowed.
#[unsafe(no_mangle)]
pub extern "C" fn dxsc_options_destroy(options: Option<Box<dxsc_options>>) {
    drop(options);
}

/// Reads flags of `shaderc compile`, fxc or DXC, with one word in each string, as in
/// `{"-T", "ps_5_0", "-DFOG=1", "--target", "glsl330"}`. They override those of earlier calls. A call
/// that fails changes no option.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dxsc_options_add_arguments(
    options: Option<&mut dxsc_options>,
    arguments: *const *const c_char,
    count: usize,
) -> dxsc_status {
    change(options, |request| {
        // SAFETY: The caller gives `count` pointers.
        let arguments = unsafe { slice(arguments, count) }?;
        // SAFETY: Each is null or a string.
        let words = arguments.iter().map(|&word| given(unsafe { text(word) }?));
        Ok(request.add(words.collect::<Outcome<Vec<_>>>()?))
    })
}

/// Defines a macro as `-DNAME=VALUE` does, and much faster. The value may be "", but not NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dxsc_options_define(
    options: Option<&mut dxsc_options>,
    name: *const c_char,
    value: *const c_char,
) -> dxsc_status {
    change(options, |request| {
        // SAFETY: Each is null or a string.
        let (name, value) = unsafe { (text(name)?, text(value)?) };
        Ok(request.define(given(name)?, given(value)?))
    })
}

/// Why the last flags or macro gave `DXSC_ERROR_ARGUMENT`; otherwise "", as for NULL. The text lives
/// until the options are changed or destroyed.
#[unsafe(no_mangle)]
pub extern "C" fn dxsc_options_error(options: Option<&dxsc_options>) -> *const c_char {
    options.map_or(c"", |options| &options.error).as_ptr()
}

/// Says whether `dxsc_compile` reflects the shader too. Pipelines and effects always are.
#[unsafe(no_mangle)]
pub extern "C" fn dxsc_options_set_reflection(
    options: Option<&mut dxsc_options>,
    is_wanted: bool,
) -> dxsc_status {
    guard(|| {
        given(options)?.request.options.reflect = is_wanted;
        Ok(())
    })
}

/// Keeps the reason why the library refuses a change.
fn change(
    options: Option<&mut dxsc_options>,
    apply: impl FnOnce(&mut Request) -> Outcome<Result<(), ArgumentError>>,
) -> dxsc_status {
    guard(|| {
        let options = given(options)?;
        options.error = CString::default();
        apply(&mut options.request)?.map_err(|error| {
            options.error = c_string(&error.to_string());
            DXSC_ERROR_ARGUMENT
        })
    })
}
