//! The JSON that the command writes.

use crate::{Diagnostic, Location, Note, Severity};
use serde::Serialize;
use serde_json::json;

/// The reflection of a shader, a pipeline or an effect, as the contents of a file.
pub fn reflection(reflection: &impl Serialize) -> String {
    serde_json::to_string_pretty(reflection).expect("the records have only text for keys") + "\n"
}

/// One object on one line. `file` is named where the diagnostic has no place of its own.
pub fn diagnostic(file: Option<&str>, diagnostic: &Diagnostic) -> String {
    let at = diagnostic.location.as_ref();
    let note = |it: &Note| {
        let Location { file, line, column, .. } = &it.location;
        json!({ "message": it.message, "file": file, "line": line, "column": column })
    };
    let message = json!({
        "severity": if diagnostic.severity == Severity::Error { "error" } else { "warning" },
        "message": diagnostic.message,
        "file": at.map(|at| at.file.as_str()).or(file),
        "line": at.map(|at| at.line),
        "column": at.map(|at| at.column),
        "length": at.and_then(|at| at.excerpt.get(at.highlight.clone())).map(|it| it.chars().count()),
        "notes": diagnostic.notes.iter().map(note).collect::<Vec<_>>(),
    });
    message.to_string()
}
