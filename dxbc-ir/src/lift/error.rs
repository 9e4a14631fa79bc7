//! What can be wrong with bytecode that parses.

/// Why bytecode cannot be lifted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// It cannot be decoded.
    #[error(transparent)]
    Parse(#[from] dxbc_parse::Error),
    /// It breaks one of Direct3D's rules.
    #[error("at byte {offset} ({offset:#x}): {reason}")]
    Invalid {
        /// Where the instruction is in the file.
        offset: u32,
        /// Which rule.
        reason: &'static str,
    },
    /// It is past one of the [`limits`](crate::limits).
    #[error("at byte {offset} ({offset:#x}): {what} is past the limit of {limit}")]
    Limit {
        /// Where the instruction is in the file.
        offset: u32,
        /// What is counted.
        what: &'static str,
        /// How much is allowed.
        limit: u32,
    },
}

/// Something in the bytecode that the output does not do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("at byte {offset} ({offset:#x}): {reason}")]
pub struct Warning {
    pub(super) offset: u32,
    pub(super) reason: &'static str,
}

/// An [`Error`] that does not know its offset yet.
#[derive(Debug)]
pub(super) enum Fault {
    Parse(dxbc_parse::Error),
    Invalid(&'static str),
    Limit(&'static str, u32),
    /// A constant buffer is read where `RDEF` has no member, so it must be lifted as an array.
    OutsideMembers,
}

/// A fault in a box, so that results come back in registers.
#[derive(Debug)]
pub(super) struct Failure(pub(super) Box<Fault>);

pub(super) type Result<T = (), E = Failure> = std::result::Result<T, E>;

impl From<Fault> for Failure {
    #[cold]
    #[inline(never)]
    fn from(fault: Fault) -> Failure {
        Failure(Box::new(fault))
    }
}

impl From<dxbc_parse::Error> for Failure {
    #[cold]
    #[inline(never)]
    fn from(error: dxbc_parse::Error) -> Failure {
        Fault::Parse(error).into()
    }
}

#[cold]
#[inline(never)]
pub(super) fn invalid(reason: &'static str) -> Failure {
    Fault::Invalid(reason).into()
}

impl Fault {
    pub(super) fn at(self, offset: u32) -> Error {
        match self {
            Fault::Parse(error) => Error::Parse(error),
            Fault::Invalid(reason) => Error::Invalid { offset, reason },
            Fault::Limit(what, limit) => Error::Limit { offset, what, limit },
            Fault::OutsideMembers => {
                Error::Invalid { offset, reason: "a constant buffer is read outside its members" }
            }
        }
    }
}

#[inline]
pub(super) fn ensure(holds: bool, reason: &'static str) -> Result {
    if holds { Ok(()) } else { Err(invalid(reason)) }
}

#[inline]
pub(super) fn within(count: u32, limit: u32, what: &'static str) -> Result<u32> {
    if count <= limit { Ok(count) } else { Err(Fault::Limit(what, limit).into()) }
}
