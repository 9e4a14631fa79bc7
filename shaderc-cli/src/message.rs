//! Diagnostics as plain text.

use crate::Diagnostic;

/// The lines that the command prints. `file` is named where the diagnostic has no place of its own.
pub fn message(file: Option<&str>, diagnostic: &Diagnostic) -> String {
    match file.filter(|_| diagnostic.location.is_none()) {
        // A name must not drive the terminal that shows it.
        Some(file) => format!("{}: {diagnostic}\n", file.replace(char::is_control, "\u{fffd}")),
        None => format!("{diagnostic}\n"),
    }
}
