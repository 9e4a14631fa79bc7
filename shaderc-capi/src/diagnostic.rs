//! Errors and warnings.

use crate::store::Store;
use shaderc_cli::{Diagnostic, Location, Note, Severity};
use std::ffi::c_char;

/// How much a diagnostic matters.
#[repr(C)]
pub enum dxsc_severity {
    /// It does not stop the compilation.
    DXSC_SEVERITY_WARNING = 0,
    /// There is no output.
    DXSC_SEVERITY_ERROR = 1,
}

/// A place in HLSL, as `#line` directives present it, or else just an input.
#[repr(C)]
pub struct dxsc_location {
    /// The name of the file.
    pub file: *const c_char,
    /// The line, from 1; 0 if the place is the whole input.
    pub line: u32,
    /// The column in characters, from 1; 0 likewise.
    pub column: u32,
    /// The line's text, or of a long line the part around the column; "" likewise.
    pub excerpt: *const c_char,
    /// The first byte of `excerpt` that is meant.
    pub highlight_start: usize,
    /// One past the last.
    pub highlight_end: usize,
}

/// Another place that bears on a diagnostic.
#[repr(C)]
pub struct dxsc_note {
    /// How it bears on it.
    pub message: *const c_char,
    /// Where it is.
    pub location: dxsc_location,
}

/// One thing to tell the user.
#[repr(C)]
pub struct dxsc_diagnostic {
    /// How much it matters.
    pub severity: dxsc_severity,
    /// What is wrong.
    pub message: *const c_char,
    /// Where it is.
    pub location: dxsc_location,
    /// The macro and the `#include` directives that led there, innermost first.
    pub notes: *const dxsc_note,
    /// How many there are.
    pub note_count: usize,
}

impl dxsc_diagnostic {
    /// `input` is the name of the input.
    pub(crate) fn new(diagnostic: &Diagnostic, input: &str, store: &mut Store) -> dxsc_diagnostic {
        dxsc_diagnostic {
            severity: match diagnostic.severity {
                Severity::Error => dxsc_severity::DXSC_SEVERITY_ERROR,
                _ => dxsc_severity::DXSC_SEVERITY_WARNING,
            },
            message: store.text(&diagnostic.message),
            location: match &diagnostic.location {
                Some(location) => dxsc_location::new(location, store),
                None => dxsc_location::whole(input, store),
            },
            notes: store.array(&diagnostic.notes, dxsc_note::new),
            note_count: diagnostic.notes.len(),
        }
    }
}

impl dxsc_note {
    fn new(note: &Note, store: &mut Store) -> dxsc_note {
        dxsc_note {
            message: store.text(&note.message),
            location: dxsc_location::new(&note.location, store),
        }
    }
}

impl dxsc_location {
    fn new(location: &Location, store: &mut Store) -> dxsc_location {
        dxsc_location {
            file: store.text(&location.file),
            line: location.line,
            column: location.column,
            excerpt: store.text(&location.excerpt),
            highlight_start: location.highlight.start,
            highlight_end: location.highlight.end,
        }
    }

    fn whole(file: &str, store: &mut Store) -> dxsc_location {
        let (file, excerpt) = (store.text(file), c"".as_ptr());
        dxsc_location { file, line: 0, column: 0, excerpt, highlight_start: 0, highlight_end: 0 }
    }
}
