//! What goes back to JavaScript.

use serde_json::json;
use shaderc_cli::{Code, Diagnostic, Error, json};
use std::collections::HashSet;
use wasm_bindgen::JsValue;

/// The JSON of a [`Report`], and then the code of each module.
pub(crate) type Answer = Vec<JsValue>;

/// What is said beside the code.
#[derive(Default)]
pub(crate) struct Report {
    /// Each as JSON.
    warnings: Vec<String>,
    included_files: Vec<String>,
}

impl Report {
    /// `file` is named where a warning has no place of its own.
    pub(crate) fn add(&mut self, file: &str, warnings: &[Diagnostic], included: &[String]) {
        self.warnings.extend(warnings.iter().map(|warning| json::diagnostic(Some(file), warning)));
        self.included_files.extend_from_slice(included);
    }

    /// `reflection` is JSON.
    pub(crate) fn finish<'a>(
        mut self,
        reflection: Option<String>,
        codes: impl IntoIterator<Item = &'a Code>,
    ) -> Answer {
        let mut listed = HashSet::new();
        self.included_files.retain(|file| listed.insert(file.clone()));
        let mut codes = codes.into_iter().peekable();
        let report = format!(
            r#"{{"isText":{},"warnings":[{}],"includedFiles":{}{}}}"#,
            codes.peek().is_some_and(|code| code.text().is_some()),
            self.warnings.join(","),
            json!(self.included_files),
            reflection.map(|json| format!(r#","reflection":{json}"#)).unwrap_or_default(),
        );
        [report.into()].into_iter().chain(codes.map(|code| code.to_bytes().into())).collect()
    }
}

/// Why there is no answer. It is thrown as a string of JSON.
#[derive(Debug)]
pub struct Failure {
    /// The input's name, for diagnostics that have no place of their own.
    file: Option<String>,
    error: Error,
}

impl Failure {
    pub(crate) fn of(file: &str) -> impl FnOnce(Error) -> Failure {
        |error| Failure { file: Some(file.to_owned()), error }
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Failure {
        Failure { file: None, error }
    }
}

impl From<Failure> for JsValue {
    fn from(Failure { file, error }: Failure) -> JsValue {
        let as_json = |diagnostic| json::diagnostic(file.as_deref(), diagnostic);
        let diagnostics: Vec<_> = error.diagnostics.iter().map(as_json).collect();
        let message = json!(error.to_string());
        format!(r#"{{"message":{message},"diagnostics":[{}]}}"#, diagnostics.join(",")).into()
    }
}
