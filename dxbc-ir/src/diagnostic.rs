//! Errors and warnings, in one shape for every input and target.

use crate::Span;
use std::fmt;
use std::ops::Range;
use std::sync::Arc;

/// A run of bytes in the input. For HLSL, the front end maps it to a file and a line.
///
/// An instruction's [`Span`] is the start of such a range. The default is nowhere.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct TextRange {
    /// The first byte.
    pub start: u32,
    /// One past the last.
    pub end: u32,
}

impl From<Span> for TextRange {
    fn from(span: Span) -> TextRange {
        TextRange { start: span.0, end: span.0.saturating_add(1) }
    }
}

/// The characters of a long source line that are kept on each side of the place meant.
const CONTEXT: usize = 120;

/// How much a diagnostic matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Severity {
    /// There is output, which may not be what was meant.
    Warning,
    /// There is no output.
    Error,
}

/// One thing to tell the user.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Diagnostic {
    /// How much it matters.
    pub severity: Severity,
    /// What is wrong, without a capital or a full stop. For binary input it starts with the offset.
    pub message: String,
    /// What it is about, as the stage that found it knows the input.
    pub span: TextRange,
    /// Where in HLSL source that is. The front end's `Sources::explain` fills in this and the notes.
    pub location: Option<Location>,
    /// The macro and the `#include` directives that led there, innermost first.
    pub notes: Vec<Note>,
}

/// A place in HLSL source, as `#line` directives present it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Location {
    /// The file's name.
    pub file: String,
    /// The line, from 1.
    pub line: u32,
    /// The column in characters, from 1.
    pub column: u32,
    /// The line's text, or of a long line the part around the column.
    pub excerpt: String,
    /// The bytes of `excerpt` that are meant.
    pub highlight: Range<usize>,
}

/// Another place that bears on a diagnostic.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Note {
    /// How it bears on it.
    pub message: String,
    /// Where it is.
    pub location: Location,
}

impl Location {
    /// The place of the bytes `highlight` in a line, which must lie between its characters.
    pub fn new(file: &str, line: u32, line_text: &str, highlight: Range<usize>) -> Location {
        let (before, after) = line_text.split_at(highlight.start);
        let start = before.char_indices().nth_back(CONTEXT).map_or(0, |(at, _)| at);
        let end =
            before.len() + after.char_indices().nth(CONTEXT).map_or(after.len(), |(at, _)| at);
        let highlight = highlight.start - start..highlight.end.min(end) - start;
        Location {
            file: file.to_owned(),
            line,
            column: before.chars().count() as u32 + 1,
            excerpt: line_text[start..end].to_owned(),
            highlight,
        }
    }

    /// The excerpt, and under it a line of carets.
    fn write_excerpt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let blank = |letter| if letter == '\t' { letter } else { ' ' };
        let before = self.excerpt.get(..self.highlight.start).unwrap_or_default();
        let indent: String = before.chars().map(blank).collect();
        let width =
            self.excerpt.get(self.highlight.clone()).map_or(0, |meant| meant.chars().count());
        write!(f, "\n    {}\n    {indent}{}", printable(&self.excerpt), "^".repeat(width.max(1)))
    }
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}:{}", printable(&self.file), self.line, self.column)
    }
}

/// Source text must not drive the terminal that shows it.
fn printable(text: &str) -> String {
    text.replace(|letter: char| letter.is_control() && letter != '\t', "\u{fffd}")
}

impl Diagnostic {
    /// One that has no place in a source.
    pub fn new(severity: Severity, message: impl fmt::Display) -> Diagnostic {
        Diagnostic::about(TextRange::default(), severity, message.to_string())
    }

    /// An error about a part of the input.
    pub fn error(span: TextRange, message: impl Into<String>) -> Diagnostic {
        Diagnostic::about(span, Severity::Error, message.into())
    }

    /// A warning about a part of the input.
    pub fn warning(span: TextRange, message: impl Into<String>) -> Diagnostic {
        Diagnostic::about(span, Severity::Warning, message.into())
    }

    fn about(span: TextRange, severity: Severity, message: String) -> Diagnostic {
        Diagnostic { severity, message, span, location: None, notes: Vec::new() }
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let severity = if self.severity == Severity::Error { "error" } else { "warning" };
        let Some(location) = &self.location else {
            return write!(f, "{severity}: {}", printable(&self.message));
        };
        write!(f, "{location}: {severity}: {}", printable(&self.message))?;
        location.write_excerpt(f)?;
        self.notes
            .iter()
            .try_for_each(|note| write!(f, "\n{}: note: {}", note.location, note.message))
    }
}

/// Why there is no output: at least one error, and the warnings found on the way.
///
/// The default is empty, for a stage that has reported its errors elsewhere and whose caller adds them.
#[derive(Clone, Debug, Default, thiserror::Error)]
#[error("{}", .diagnostics.iter().map(Diagnostic::to_string).collect::<Vec<_>>().join("\n"))]
pub struct Error {
    /// In the order of the input.
    pub diagnostics: Vec<Diagnostic>,
    refusal: Option<Arc<dyn std::error::Error + Send + Sync>>,
    stage: Option<usize>,
}

impl Error {
    /// A stage's own error, as one diagnostic.
    pub fn new(refusal: impl std::error::Error + Send + Sync + 'static) -> Error {
        Error::at(None, refusal)
    }

    /// A stage's own error about an instruction.
    #[cold]
    pub fn at(
        span: Option<Span>,
        refusal: impl std::error::Error + Send + Sync + 'static,
    ) -> Error {
        let span = span.map(TextRange::from).unwrap_or_default();
        let diagnostics = vec![Diagnostic::error(span, refusal.to_string())];
        Error { diagnostics, refusal: Some(Arc::new(refusal)), stage: None }
    }

    /// The same error, about the input at this position among those of a pipeline.
    pub fn in_stage(self, position: usize) -> Error {
        Error { stage: Some(position), ..self }
    }

    /// The position of the input that it is about, if that is one of a pipeline's.
    pub fn stage(&self) -> Option<usize> {
        self.stage
    }

    /// The stage's own error, if it is a `T`. Faults in HLSL text have only their diagnostics.
    pub fn downcast_ref<T: std::error::Error + 'static>(&self) -> Option<&T> {
        self.refusal.as_deref()?.downcast_ref()
    }
}

/// Errors are equal if they say the same.
impl PartialEq for Error {
    fn eq(&self, other: &Error) -> bool {
        self.diagnostics == other.diagnostics
    }
}

impl Eq for Error {}
