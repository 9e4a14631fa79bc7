//! Passes that take out what a target lacks. Whoever prepares a module for a writer runs them.

mod accesses;
mod bits;
mod bounds;
mod buffers;
mod discard;
mod discard_loops;
mod gradients;
mod guards;
mod indices;
mod matrices;
mod nesting;
pub mod webgpu;

pub use accesses::CopyTooLarge;
pub use bounds::{ImageBounds, Reliance, guard_bounds, reliance_on_device};
pub use buffers::legalize_buffers;
pub use discard::{
    defer_discards, discard_needs_helpers, discards_in_step, release_discarded_lanes,
};
pub use gradients::state_gradients;
pub(crate) use guards::Recipe;
pub use guards::add_guards;
pub use indices::choose_among_indices;
pub use matrices::transpose_stored_matrices;
pub use nesting::flatten_deep_buffers;
