//! Changing functions that are finished.
//!
//! A [`Cursor`] changes instructions one at a time and leaves the constructs as they are. A
//! [`Rewriter`] builds a function anew from its old code and from copies of any other, and so can
//! drop, repeat and redirect edges.

mod cursor;
mod merger;
mod rewriter;

pub use cursor::Cursor;
pub(crate) use merger::{Label, Values};
pub(crate) use rewriter::{Mode, Rewriter, Simplify};
