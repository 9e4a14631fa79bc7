//! What a consumer lacks, and where the input needs it.

use super::{Consumer, first_use};
use crate::diagnostic::{Diagnostic, TextRange};
use crate::legalise::CopyTooLarge;
use crate::{GlobalId, Module, Span, Value};

/// Why a module cannot be made to suit its consumer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The consumer lacks something.
    #[error("{} cannot express {what}", .consumer.name())]
    Lacks {
        /// Who lacks it.
        consumer: Consumer,
        /// What it is, and perhaps what to do.
        what: &'static str,
        /// Where it is used.
        span: Option<Span>,
    },
    /// A copy into or out of a buffer is too large.
    #[error(transparent)]
    Copy(#[from] CopyTooLarge),
}

impl Error {
    /// The place in the input that the error is about.
    pub fn span(&self) -> Option<Span> {
        let (Error::Lacks { span, .. } | Error::Copy(CopyTooLarge { span })) = *self;
        span
    }
}

/// Something that is lacking, and the instruction that needs it.
#[derive(Clone, Copy)]
pub(super) struct Lack {
    pub(super) what: &'static str,
    pub(super) at: Option<Value>,
}

impl Lack {
    pub(super) fn at(value: Value, what: &'static str) -> Lack {
        Lack { what, at: Some(value) }
    }

    pub(super) fn of_global(module: &Module, id: GlobalId, what: &'static str) -> Lack {
        Lack { what, at: first_use(module, id) }
    }

    pub(super) fn into_error(self, module: &Module, consumer: Consumer) -> Error {
        Error::Lacks { consumer, what: self.what, span: self.at.and_then(|at| module.span(at)) }
    }
}

/// A warning that starts with the name of a global, at its first use.
pub(super) fn warning(module: &Module, id: GlobalId, message: &str) -> Diagnostic {
    let span = first_use(module, id).and_then(|value| module.span(value));
    let name = module[module[id].name].escape_debug();
    Diagnostic::warning(
        span.map(TextRange::from).unwrap_or_default(),
        format!("`{name}` {message}"),
    )
}
