//! Checks what C gives, and keeps from C what it cannot take.

use crate::dxsc_status::{self, *};
use crate::float_mode;
use std::ffi::{CStr, c_char};
use std::mem::MaybeUninit;
use std::panic::{AssertUnwindSafe, catch_unwind};

pub(crate) type Outcome<T = ()> = Result<T, dxsc_status>;

/// Runs the body of a function of the header.
pub(crate) fn guard(body: impl FnOnce() -> Outcome) -> dxsc_status {
    // Of what outlives a call, only a compiler can be left half changed, and its lock then says so.
    match float_mode::with_default(|| catch_unwind(AssertUnwindSafe(body))) {
        Ok(outcome) => outcome.err().unwrap_or(DXSC_OK),
        Err(_) => DXSC_ERROR_INTERNAL,
    }
}

pub(crate) fn given<T>(pointer: Option<T>) -> Outcome<T> {
    pointer.ok_or(DXSC_ERROR_NULL)
}

/// Fills an output argument with what it holds if the call fails.
pub(crate) fn cleared<T: Default>(out: Option<&mut MaybeUninit<T>>) -> Outcome<&mut T> {
    Ok(given(out)?.write(T::default()))
}

/// # Safety
/// `start` is null, or points to `count` values that do not change during `'a`.
pub(crate) unsafe fn slice<'a, T>(start: *const T, count: usize) -> Outcome<&'a [T]> {
    match count {
        0 => Ok(&[]),
        _ if start.is_null() => Err(DXSC_ERROR_NULL),
        _ if count > isize::MAX as usize / size_of::<T>() => Err(DXSC_ERROR_RANGE),
        // SAFETY: It is neither null nor too long, and the caller promises the rest.
        _ => Ok(unsafe { std::slice::from_raw_parts(start, count) }),
    }
}

/// `None` for a null pointer.
///
/// # Safety
/// `start` is null, or points to bytes that end in a NUL and do not change during `'a`.
pub(crate) unsafe fn text<'a>(start: *const c_char) -> Outcome<Option<&'a str>> {
    // SAFETY: It is not null, and the caller promises the rest.
    let text = (!start.is_null()).then(|| unsafe { CStr::from_ptr(start) });
    text.map(CStr::to_str).transpose().map_err(|_| DXSC_ERROR_UTF8)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_becomes_a_status() {
        assert_eq!(guard(|| panic!("a fault")), DXSC_ERROR_INTERNAL);
    }
}
