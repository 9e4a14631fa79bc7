//! Engines often make their threads flush denormals to zero. Constants would then be read and folded to
//! other values than the command gives, so each call runs in the default mode, which Rust assumes.

pub(crate) fn with_default<T>(body: impl FnOnce() -> T) -> T {
    // The optimiser does not know that arithmetic depends on the mode, but moves none out of a call.
    #[inline(never)]
    fn apart<T>(body: impl FnOnce() -> T) -> T {
        body()
    }
    let callers = register::swap(register::DEFAULT);
    let result = std::hint::black_box(apart(std::hint::black_box(body)));
    register::swap(callers);
    result
}

/// cbindgen:ignore
#[cfg(all(any(target_arch = "x86", target_arch = "x86_64"), target_feature = "sse"))]
mod register {
    /// MXCSR with every exception masked, rounding to nearest, and denormals kept.
    pub(super) const DEFAULT: u32 = 0x1f80;

    pub(super) fn swap(new: u32) -> u32 {
        let mut old = 0;
        // SAFETY: Both pointers are to locals. `new` is the mode that Rust assumes, or else the one
        // that the caller had, and then no arithmetic of ours follows.
        unsafe {
            std::arch::asm!("stmxcsr [{}]", "ldmxcsr [{}]", in(reg) &raw mut old, in(reg) &raw const new, options(nostack));
        }
        old
    }
}

/// cbindgen:ignore
#[cfg(target_arch = "aarch64")]
mod register {
    /// FPCR with no exception trapped, rounding to nearest, and denormals kept.
    pub(super) const DEFAULT: u64 = 0;

    pub(super) fn swap(new: u64) -> u64 {
        let old;
        // SAFETY: `new` is the mode that Rust assumes, or else the one that the caller had, and then no
        // arithmetic of ours follows.
        unsafe {
            std::arch::asm!("mrs {}, fpcr", "msr fpcr, {}", out(reg) old, in(reg) new, options(nostack));
        }
        old
    }
}

/// cbindgen:ignore
#[cfg(not(any(
    all(any(target_arch = "x86", target_arch = "x86_64"), target_feature = "sse"),
    target_arch = "aarch64"
)))]
mod register {
    pub(super) const DEFAULT: u32 = 0;

    pub(super) fn swap(new: u32) -> u32 {
        new
    }
}
