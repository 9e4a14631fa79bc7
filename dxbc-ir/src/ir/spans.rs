//! Where each instruction came from.

use crate::{Span, Value};

#[derive(Clone, Debug, Default)]
pub(crate) struct Spans {
    /// The span of each instruction from this one to the next entry's.
    runs: Vec<(Value, Span)>,
    /// By value, as far as they have been [tabulated](Self::tabulate).
    table: Vec<Option<Span>>,
}

impl Spans {
    pub(crate) fn clear(&mut self) {
        let Spans { runs, table } = self;
        runs.clear();
        table.clear();
    }

    pub(crate) fn reserve(&mut self, runs: usize) {
        self.runs.reserve(runs);
    }

    /// Gives `span` to the value that is made next, and to those after it.
    #[inline]
    pub(crate) fn begin(&mut self, next: Value, span: Span) {
        match self.runs.last_mut() {
            Some(last) if last.0 == next || last.1 == span => last.1 = span,
            _ => self.runs.push((next, span)),
        }
    }

    #[inline]
    pub(crate) fn of(&self, value: Value) -> Option<Span> {
        self.table.get(value.index()).copied().unwrap_or_else(|| self.search(value))
    }

    fn runs_up_to(&self, value: Value) -> usize {
        self.runs.partition_point(|&(first, _)| first <= value)
    }

    fn search(&self, value: Value) -> Option<Span> {
        Some(self.runs[self.runs_up_to(value).checked_sub(1)?].1)
    }

    /// Spares the search for the first `count` values, before a pass that asks about all of them.
    pub(crate) fn tabulate(&mut self, count: usize) {
        let next = Value(self.table.len() as u32);
        let mut current = self.search(next);
        self.table.reserve(count - next.index());
        for &(first, span) in &self.runs[self.runs_up_to(next)..] {
            self.table.resize(first.index(), current);
            current = Some(span);
        }
        self.table.resize(count, current);
    }
}
