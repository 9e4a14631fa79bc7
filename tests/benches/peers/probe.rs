//! The peers abort on some inputs, so each input is first tried in a process of its own.

use std::ffi::OsStr;
use std::process::Command;

/// Runs this benchmark again with the flag of one peer, which then takes `input` alone.
pub(crate) fn passes(flag: &str, input: impl AsRef<OsStr>) -> bool {
    let mut probe = Command::new(std::env::current_exe().unwrap());
    probe.arg(flag).arg(input).output().unwrap().status.success()
}
