//! Facts about a module, found without changing it.

mod calls;
mod control;
mod counters;
mod edges;
mod floats;
mod hazards;
mod lanes;
mod order;
mod origins;
mod range;
mod uniformity;
mod uses;
mod value_map;

pub(crate) use control::{Control, Course};
pub use counters::Progression;
pub use edges::{Edge, Edges};
pub use floats::FloatRange;
pub(crate) use hazards::{Hazards, integer_limits, may_need_guard, zero_lanes};
pub(crate) use order::Order;
pub(crate) use uniformity::first_varying_barrier;
pub use uses::{Use, Uses};
pub(crate) use value_map::ValueMap;
