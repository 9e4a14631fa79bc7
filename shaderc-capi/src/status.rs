//! How a call ended.

use dxsc_status::*;
use std::ffi::{CStr, c_char, c_int};

/// How a call ended.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum dxsc_status {
    /// It did all that was asked. A result may have warnings.
    DXSC_OK = 0,
    /// The input cannot be compiled as asked. There is a result, whose diagnostics say why.
    DXSC_ERROR_COMPILATION = 1,
    /// A flag is wrong, and `dxsc_options_error` says how.
    DXSC_ERROR_ARGUMENT = 2,
    /// A pointer that is needed is NULL.
    DXSC_ERROR_NULL = 3,
    /// A string is not UTF-8.
    DXSC_ERROR_UTF8 = 4,
    /// A number is no value of its enum, or is a size that nothing can have.
    DXSC_ERROR_RANGE = 5,
    /// The compiler is in use, by another thread or by the call that runs this include callback.
    DXSC_ERROR_BUSY = 6,
    /// The result has no reflection; see `dxsc_options_set_reflection`.
    DXSC_ERROR_NO_REFLECTION = 7,
    /// The library has a fault, which it has described on standard error. All handles stay usable.
    DXSC_ERROR_INTERNAL = 8,
}

const TEXTS: [(dxsc_status, &CStr); 9] = [
    (DXSC_OK, c"success"),
    (DXSC_ERROR_COMPILATION, c"the input cannot be compiled"),
    (DXSC_ERROR_ARGUMENT, c"a flag is wrong"),
    (DXSC_ERROR_NULL, c"a pointer is null"),
    (DXSC_ERROR_UTF8, c"a string is not UTF-8"),
    (DXSC_ERROR_RANGE, c"a number is out of range"),
    (DXSC_ERROR_BUSY, c"the compiler is in use"),
    (DXSC_ERROR_NO_REFLECTION, c"the result has no reflection"),
    (DXSC_ERROR_INTERNAL, c"dxsc has an internal fault"),
];

impl dxsc_status {
    pub(crate) fn text(self) -> &'static CStr {
        text_of(self as c_int)
    }
}

fn text_of(status: c_int) -> &'static CStr {
    let known = TEXTS.into_iter().find(|&(known, _)| known as c_int == status);
    known.map_or(c"unknown status", |(_, text)| text)
}

/// A few words for a `dxsc_status`, or for a number that is none. The text is static.
#[unsafe(no_mangle)]
pub extern "C" fn dxsc_status_text(status: c_int) -> *const c_char {
    text_of(status).as_ptr()
}

/// The version of the library that is running, such as "0.1.0". The text is static.
#[unsafe(no_mangle)]
pub extern "C" fn dxsc_version() -> *const c_char {
    concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}
