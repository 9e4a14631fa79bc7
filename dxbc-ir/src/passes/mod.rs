//! Whole-module rewrites. Each is one function, run by whoever drives a back end.

mod accesses;
mod buffers;
mod dead_code;
mod discard;
mod matrices;
mod plain_interface;

pub use accesses::CopyTooLarge;
pub use buffers::legalize_buffers;
pub use dead_code::remove_dead_code;
pub(crate) use dead_code::{Liveness, Role};
pub use discard::{defer_discards, discard_needs_helpers};
pub use matrices::transpose_stored_matrices;
pub use plain_interface::make_interface_plain;
