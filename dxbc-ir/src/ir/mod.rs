//! The data model: values, types, operations, globals and constructs.

mod flow;
mod format;
mod global;
mod handle;
mod image;
mod interface;
mod layout;
mod list;
mod math;
mod module;
mod op;
mod operands;
mod resource;
mod spans;
mod stage;
mod swizzle;
mod types;
mod varying;

pub use flow::{Arrival, Construct, Flow, Join};
pub use format::{Channels, Encoding, ImageFormat};
pub use global::{Global, GlobalKind};
pub(crate) use handle::Run;
pub use handle::{DemandId, FunctionId, GlobalId, LayoutId, Name, Span, Value};
pub use image::{
    Dimension, ImageAction, ImageOp, ImageOperands, ImageType, ImageUsage, Norm, Texel,
};
pub use interface::{Element, Port, SystemValue};
pub use layout::{BlockRules, Field, Layout, Layouts, Majorness, Packing};
pub use math::Math;
pub use module::{Direction, Function, Module, Parameter, Usage};
pub use op::{
    Atomic, Barrier, Exit, Flags, Hint, Inst, InterpolateAt, Literal, Op, Reduction, Region, Wave,
    When,
};
pub(crate) use operands::padded;
pub use resource::{Buffer, BufferKind, Count, Origin, Resource, ResourceKind};
pub use stage::{
    Domain, Geometry, InputPrimitive, Modes, OutputPrimitive, Partitioning, Stage, Tessellation,
    Winding,
};
pub use swizzle::Swizzle;
pub use types::{Member, Precision, Scalar, Type, TypeKind, Types};
pub use varying::{Builtin, Capture, Interpolation, Placement, Sampling, Side, Varying};
