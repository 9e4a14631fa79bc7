//! Tells a module what only its host knows. These run before it is prepared for a target.

mod draw_bases;
mod formats;
mod push_constants;
mod stream_output;

pub use draw_bases::subtract_draw_bases;
pub use formats::{Formatted, assume_scalar_formats, state_formats};
pub use push_constants::{PushConstantError, make_push_constants};
pub use stream_output::{StreamOutput, StreamOutputError, capture_outputs};
