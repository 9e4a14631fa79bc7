//! What a host binds: buffers, images and samplers.

use crate::{Binding, GlobalId, ImageType, LayoutId, Register, Texel, Value};

/// How many resources a global stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Count {
    /// One, without an index.
    One,
    /// An array.
    Array(u32),
    /// An array whose length the host chooses.
    Unbounded,
}

/// Something that the host binds.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Resource {
    /// What it is.
    pub kind: ResourceKind,
    /// Its first Direct3D register.
    pub register: Register,
    /// How many there are.
    pub count: Count,
    /// The binding that the source states. [`assign_bindings`](crate::assign_bindings) gives the final one.
    pub binding: Option<Binding>,
    /// Whether writes are seen across the device (`globallycoherent`).
    pub coherent: bool,
    /// Whether overlapping pixels access it in primitive order.
    pub rasterizer_ordered: bool,
    /// The input attachment that a [`Subpass`](crate::Dimension::Subpass) image reads.
    pub attachment: Option<u32>,
    /// The buffer whose hidden counter this is. It shares that buffer's register and count.
    pub counter_of: Option<GlobalId>,
    /// For an image, what the source says of its element, if that is known.
    pub texel: Option<Texel>,
    /// Whether its name was made up from its register, as in stripped bytecode.
    pub is_nameless: bool,
    /// Whether its view is known to have a depth format.
    pub holds_depths: bool,
    /// What the host binds here, if a pass has split it from a declared resource.
    pub origin: Option<Origin>,
}

/// The resource that another was split from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Origin {
    /// The global that the input declares.
    pub global: GlobalId,
    /// The register at which Direct3D has the view or sampler.
    pub register: Register,
}

impl Resource {
    /// A single resource with no further qualities.
    pub fn new(kind: ResourceKind, register: Register) -> Resource {
        Resource {
            kind,
            register,
            count: Count::One,
            binding: None,
            coherent: false,
            rasterizer_ordered: false,
            attachment: None,
            counter_of: None,
            holds_depths: false,
            texel: None,
            is_nameless: false,
            origin: None,
        }
    }
}

/// What a resource is.
#[derive(Clone, Copy, Debug)]
pub enum ResourceKind {
    /// A sampler, for comparisons or not.
    Sampler,
    /// A texture, a typed buffer or a typed UAV.
    Image(ImageType),
    /// Memory with a type and a layout.
    Buffer(Buffer),
}

/// How a buffer is bound.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, strum::EnumString, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
#[cfg_attr(feature = "serde", derive(serde::Serialize), serde(rename_all = "snake_case"))]
pub enum BufferKind {
    /// A constant buffer.
    Uniform,
    /// A raw, structured or texture buffer, or a counter. It is writable in a `u` register.
    Storage,
    /// Vulkan's push constants, which take no binding.
    PushConstant,
}

/// A buffer. Its global's type is a struct, an array with or without a length, or a counter's `uint`.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Buffer {
    /// How it is bound.
    pub kind: BufferKind,
    /// Where each part of its type lies.
    pub layout: LayoutId,
    /// Whether the source names its members alone, as those of a `cbuffer`, and not through the buffer.
    pub bare_members: bool,
    /// For a structured buffer that is declared as words, how many one structure has; otherwise 0.
    pub structure_words: u32,
    /// The file of Direct3D 9's registers that it stands for, if any.
    pub registers: Option<crate::d3d9::RegisterFile>,
    /// A constant of its type, with the initialisers of its members and zeros for those without one.
    /// Only loose uniforms can carry them.
    pub defaults: Option<Value>,
    /// For a typed buffer that has become words, the format of its elements.
    pub channels: Option<crate::Channels>,
}

impl Buffer {
    /// A buffer whose contents are reached through its name.
    pub fn new(kind: BufferKind, layout: LayoutId) -> Buffer {
        Buffer {
            kind,
            layout,
            bare_members: false,
            structure_words: 0,
            registers: None,
            defaults: None,
            channels: None,
        }
    }
}
