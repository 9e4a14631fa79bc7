//! Collects errors and warnings, so that one run reports several.

use crate::limits;
use crate::source::{Sources, Span};

pub(crate) use dxbc_ir::diagnostic::{Diagnostic, Severity};

/// Proof that an error is in the [`Report`]. It unwinds to the next statement or declaration.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Reported;

pub(crate) type Result<T> = std::result::Result<T, Reported>;

/// The warnings that `#pragma warning` can name, by fxc's numbers.
#[derive(Clone, Copy)]
pub(crate) enum Warning {
    Other = 0,
    MacroRedefined = 1519,
    LoopVariableConflict = 3078,
    Truncation = 3206,
    UnknownAttribute = 3554,
    UnknownPragma = 3568,
    IncompleteOutput = 3578,
}

/// One number of a `#pragma warning`. A severity of `None` silences it.
#[derive(Clone)]
pub(crate) struct WarningRule {
    pub(crate) at: Span,
    pub(crate) number: u32,
    pub(crate) severity: Option<Severity>,
}

#[derive(Clone, Default)]
pub(crate) struct Report {
    diagnostics: Vec<(Diagnostic, Option<Warning>)>,
    errors: usize,
    /// Warnings that are given only if there is an error at the same place.
    hints: Vec<Diagnostic>,
    pub(crate) rules: Vec<WarningRule>,
}

impl Report {
    #[cold]
    pub(crate) fn error(&mut self, span: Span, message: impl Into<String>) -> Reported {
        self.errors += 1;
        if self.errors <= limits::DIAGNOSTICS {
            self.add(Diagnostic::error(span, message), None);
        }
        Reported
    }

    #[cold]
    pub(crate) fn warn(&mut self, kind: Warning, span: Span, message: impl Into<String>) {
        if self.diagnostics.len() < limits::DIAGNOSTICS {
            self.add(Diagnostic::warning(span, message), Some(kind));
        }
    }

    /// Notes something that fxc takes without a word, and that would explain an error there.
    #[cold]
    pub(crate) fn hint(&mut self, span: Span, message: String) {
        if self.hints.len() < limits::DIAGNOSTICS {
            self.hints.push(Diagnostic::warning(span, message));
        }
    }

    /// Reports a form that fxc rejects: as a warning where `is_tolerated`, else as an error.
    #[cold]
    pub(crate) fn tolerate(&mut self, is_tolerated: bool, span: Span, message: &str) -> Result<()> {
        if !is_tolerated {
            return Err(self.error(span, message));
        }
        self.warn_of_rejected(span, message);
        Ok(())
    }

    /// Reports a form that fxc rejects, and that has a meaning here in every profile.
    #[cold]
    pub(crate) fn warn_of_rejected(&mut self, span: Span, message: &str) {
        self.warn(Warning::Other, span, format!("{message} (fxc rejects this)"));
    }

    /// Code that is cloned meets the same fault many times.
    fn add(&mut self, diagnostic: Diagnostic, kind: Option<Warning>) {
        if self.diagnostics.iter().all(|(earlier, _)| *earlier != diagnostic) {
            self.diagnostics.push((diagnostic, kind));
        }
    }

    /// Whether so many errors stand that going on is pointless.
    pub(crate) fn is_full(&self) -> bool {
        self.errors >= limits::DIAGNOSTICS
    }

    pub(crate) fn status(&self) -> Result<()> {
        if self.errors == 0 { Ok(()) } else { Err(Reported) }
    }

    /// Hands the diagnostics over, and keeps the rules. Returns whether none is an error.
    pub(crate) fn finish(&mut self, sources: &Sources, into: &mut Vec<Diagnostic>) -> bool {
        if self.diagnostics.is_empty() {
            return true;
        }
        self.errors = 0;
        self.add_hints();
        let start = into.len();
        self.apply_rules(sources, into);
        into[start..].iter().all(|it| it.severity != Severity::Error)
    }

    #[cold]
    fn add_hints(&mut self) {
        for hint in std::mem::take(&mut self.hints) {
            let is_about_it = |(it, _): &(Diagnostic, _)| {
                it.severity == Severity::Error && it.span.start == hint.span.start
            };
            if self.diagnostics.iter().any(is_about_it) {
                self.add(hint, None);
            }
        }
    }

    /// Gives the diagnostics in the order found, with `#pragma warning` applied.
    #[cold]
    fn apply_rules(&mut self, sources: &Sources, into: &mut Vec<Diagnostic>) {
        let apply = |(mut diagnostic, kind): (Diagnostic, Option<Warning>)| {
            let order = |span: Span| sources.reading_order(span.start);
            let rule = self.rules.iter().rev().find(|rule| {
                kind.is_some_and(|kind| kind as u32 == rule.number)
                    && order(rule.at) < order(diagnostic.span)
            });
            if let Some(rule) = rule {
                diagnostic.severity = rule.severity?;
            }
            Some(diagnostic)
        };
        into.extend(self.diagnostics.drain(..).filter_map(apply));
    }
}
