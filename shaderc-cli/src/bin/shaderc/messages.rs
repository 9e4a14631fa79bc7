//! Errors and warnings on standard error: for people, for editors, or as JSON.

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use clap::{Args, ColorChoice, ValueEnum};
use shaderc_cli::{Diagnostic, Location, Severity, json};
use std::fmt::Display;
use std::io::Write;
use std::path::{Path, PathBuf};

/// Why a command did not finish.
pub(crate) enum Failure {
    /// The arguments are wrong.
    Call(String),
    /// A file is wrong, or cannot be read or written.
    File(PathBuf, Vec<Diagnostic>),
    /// Some files were, and have been reported.
    Reported,
}

impl Failure {
    pub(crate) fn new(file: &Path, message: impl Display) -> Failure {
        Failure::File(file.to_owned(), vec![Diagnostic::new(Severity::Error, message)])
    }

    /// The file that it is about, and what to say.
    pub(crate) fn parts(&self) -> (Option<&Path>, Vec<Diagnostic>) {
        match self {
            Failure::Call(message) => (None, vec![Diagnostic::new(Severity::Error, message)]),
            Failure::File(file, diagnostics) => (Some(file), diagnostics.clone()),
            Failure::Reported => (None, Vec::new()),
        }
    }
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Format {
    /// FILE:LINE:COLUMN: error: MESSAGE, or coloured excerpts on a terminal
    Text,
    /// FILE(LINE,COLUMN): error: MESSAGE, as fxc writes and MSBuild reads
    Msbuild,
    /// One JSON object a line
    Json,
}

#[derive(Args, Default)]
#[command(next_help_heading = "Messages")]
pub(crate) struct Reporter {
    /// How errors and warnings are written [default: text, or msbuild for the fxc command]
    #[arg(long, global = true, value_name = "FORMAT")]
    message_format: Option<Format>,
    /// When they are coloured
    #[arg(long, global = true, value_name = "WHEN", default_value = "auto")]
    color: ColorChoice,
}

impl Reporter {
    pub(crate) fn is_json(&self) -> bool {
        self.message_format == Some(Format::Json)
    }

    pub(crate) fn imitate_fxc(&mut self) {
        self.message_format.get_or_insert(Format::Msbuild);
    }

    pub(crate) fn fail(&self, failure: &Failure) {
        let (file, diagnostics) = failure.parts();
        diagnostics.iter().for_each(|diagnostic| self.one(file, diagnostic));
    }

    /// `file` is named where a diagnostic has no place of its own.
    pub(crate) fn report(&self, file: &Path, diagnostics: &[Diagnostic]) {
        diagnostics.iter().for_each(|diagnostic| self.one(Some(file), diagnostic));
    }

    /// The lines that [`Reporter::report`] writes where there is no colour.
    pub(crate) fn plain(&self, file: Option<&Path>, diagnostics: &[Diagnostic]) -> String {
        let file = file.map(Path::to_string_lossy);
        let line = |diagnostic: &Diagnostic| match file.as_deref() {
            file if self.is_json() => json::diagnostic(file, diagnostic) + "\n",
            file if self.message_format == Some(Format::Msbuild) => for_msbuild(file, diagnostic),
            file => shaderc_cli::message(file, diagnostic),
        };
        diagnostics.iter().map(line).collect()
    }

    fn one(&self, file: Option<&Path>, diagnostic: &Diagnostic) {
        let choice = match self.color {
            ColorChoice::Auto => anstream::AutoStream::choice(&std::io::stderr()),
            ColorChoice::Always => anstream::ColorChoice::Always,
            ColorChoice::Never => anstream::ColorChoice::Never,
        };
        let is_text = self.message_format.is_none_or(|format| format == Format::Text);
        let text = match !is_text || choice == anstream::ColorChoice::Never {
            true => self.plain(file, std::slice::from_ref(diagnostic)),
            false => coloured(file.map(Path::to_string_lossy).as_deref(), diagnostic) + "\n",
        };
        // If standard error is closed there is nobody left to tell.
        let _ = write!(anstream::AutoStream::new(std::io::stderr(), choice), "{text}");
    }
}

/// A name must not drive the terminal that shows it.
pub(crate) fn printable(text: &str) -> String {
    text.replace(char::is_control, "\u{fffd}")
}

/// One line for the diagnostic, and one for each note.
fn for_msbuild(file: Option<&str>, diagnostic: &Diagnostic) -> String {
    let place = |at: &Location| format!("{}({},{})", at.file, at.line, at.column);
    let line = |origin: &str, kind: &str, message: &str| {
        printable(&format!("{origin}: {kind}: {message}")) + "\n"
    };
    let origin =
        diagnostic.location.as_ref().map_or_else(|| file.unwrap_or("fxc").to_owned(), place);
    let severity = if diagnostic.severity == Severity::Error { "error" } else { "warning" };
    let notes =
        diagnostic.notes.iter().map(|note| line(&place(&note.location), "note", &note.message));
    line(&origin, severity, &diagnostic.message) + &notes.collect::<String>()
}

fn coloured(file: Option<&str>, diagnostic: &Diagnostic) -> String {
    fn excerpt<'a>(group: Group<'a>, at: &'a Location) -> Group<'a> {
        let snippet =
            Snippet::source(&at.excerpt).line_start(at.line as usize).path(printable(&at.file));
        group.element(snippet.annotation(AnnotationKind::Primary.span(at.highlight.clone())))
    }
    let level = if diagnostic.severity == Severity::Error { Level::ERROR } else { Level::WARNING };
    let group = Group::with_title(level.primary_title(&diagnostic.message));
    let first = match (&diagnostic.location, file) {
        (Some(at), _) => excerpt(group, at),
        (None, Some(file)) => group.element(annotate_snippets::Origin::path(printable(file))),
        (None, None) => group,
    };
    let notes = (diagnostic.notes.iter()).map(|note| {
        excerpt(Group::with_title(Level::NOTE.primary_title(&note.message)), &note.location)
    });
    Renderer::styled().render(&[first].into_iter().chain(notes).collect::<Vec<_>>())
}
