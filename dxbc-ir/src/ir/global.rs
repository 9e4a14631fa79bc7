//! What lives outside functions: private and shared memory, the stage interface, and resources.

use crate::{
    Binding, GlobalId, ImageType, LayoutId, Name, Precision, Register, Scalar, Texel, Type, Value,
};

/// A variable or resource of the whole module.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Global {
    /// Its name in the source.
    pub name: Name,
    /// What it holds; for an array of resources, what each one holds.
    pub ty: Type,
    /// Where it lives.
    pub kind: GlobalKind,
    /// The precision of the numbers in it.
    pub precision: Precision,
    /// Whether it is private and keeps its initial value, so that reads of it can fold.
    pub is_constant: bool,
}

impl Global {
    /// A global of full precision.
    pub fn new(name: Name, ty: Type, kind: GlobalKind) -> Global {
        Global { name, ty, kind, precision: Precision::Full, is_constant: false }
    }

    /// Its resource description, if it is a resource.
    #[inline]
    pub fn resource(&self) -> Option<&Resource> {
        if let GlobalKind::Resource(resource) = &self.kind { Some(resource) } else { None }
    }

    /// Its buffer description, if it is a buffer.
    #[inline]
    pub fn buffer(&self) -> Option<&Buffer> {
        if let ResourceKind::Buffer(buffer) = &self.resource()?.kind { Some(buffer) } else { None }
    }

    /// Its image type, if it is an image.
    #[inline]
    pub fn image(&self) -> Option<ImageType> {
        if let ResourceKind::Image(image) = self.resource()?.kind { Some(image) } else { None }
    }

    /// Its row of the interface table, if it is an input or output.
    #[inline]
    pub fn varying(&self) -> Option<&Varying> {
        if let GlobalKind::Varying(varying) = &self.kind { Some(varying) } else { None }
    }

    /// Whether a shader may change it.
    pub fn is_writable(&self) -> bool {
        match self.kind {
            GlobalKind::Private(_) => !self.is_constant,
            GlobalKind::Shared => true,
            GlobalKind::Varying(varying) => varying.side.is_output(),
            GlobalKind::Resource(resource) => {
                resource.register.class == crate::RegisterClass::Unordered
            }
        }
    }
}

/// Where a global lives.
#[derive(Clone, Copy, Debug)]
pub enum GlobalKind {
    /// One for each thread, with its constant initial value if it has one.
    Private(Option<Value>),
    /// One for each thread group.
    Shared,
    /// An input or output of the stage.
    Varying(Varying),
    /// Bound by the host.
    Resource(Resource),
}

/// Which way a varying goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::EnumString, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
#[cfg_attr(feature = "serde", derive(serde::Serialize), serde(rename_all = "snake_case"))]
pub enum Side {
    /// From the previous stage.
    Input,
    /// To the next stage.
    Output,
    /// A patch constant that a domain shader reads.
    PatchInput,
    /// A patch constant that a hull shader writes.
    PatchOutput,
}

impl Side {
    /// Whether the stage writes it.
    pub fn is_output(self) -> bool {
        matches!(self, Side::Output | Side::PatchOutput)
    }

    /// Whether there is one for the whole patch.
    pub fn is_patch(self) -> bool {
        matches!(self, Side::PatchInput | Side::PatchOutput)
    }
}

/// How a pixel input varies over a primitive.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    strum::EnumString,
    strum::IntoStaticStr,
)]
#[strum(serialize_all = "snake_case")]
#[cfg_attr(feature = "serde", derive(serde::Serialize), serde(rename_all = "snake_case"))]
pub enum Interpolation {
    /// With perspective correction.
    #[default]
    #[cfg_attr(feature = "serde", serde(rename = "smooth"))]
    Perspective,
    /// Linearly in screen space.
    #[cfg_attr(feature = "serde", serde(rename = "noperspective"))]
    Linear,
    /// Not at all.
    Flat,
}

/// Where in the pixel an input is interpolated.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    strum::EnumString,
    strum::IntoStaticStr,
)]
#[strum(serialize_all = "snake_case")]
#[cfg_attr(feature = "serde", derive(serde::Serialize), serde(rename_all = "snake_case"))]
pub enum Sampling {
    /// At the centre.
    #[default]
    Center,
    /// Within the covered area.
    Centroid,
    /// At each sample.
    Sample,
}

/// A row of the interface table. [`Builder::declare_port`](crate::Builder::declare_port) makes them.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Varying {
    /// Which way it goes.
    pub side: Side,
    /// Its semantic, without the index.
    pub semantic: Name,
    /// The number after the semantic.
    pub semantic_index: u32,
    /// What the pipeline itself reads or writes here, if anything.
    pub builtin: Option<Builtin>,
    /// Its location, unless it is built in.
    pub location: u32,
    /// Its first component in that location.
    pub component: u32,
    /// Who chose that location.
    pub placement: Placement,
    /// How it varies.
    pub interpolation: Interpolation,
    /// Where it is evaluated.
    pub sampling: Sampling,
    /// Its geometry stream.
    pub stream: u8,
    /// Whether its type is an array with one element for each vertex or control point.
    pub per_vertex: bool,
    /// Whether equal code must give equal results in every shader.
    pub invariant: bool,
    /// For the input half of a pixel shader's `inout` colour, the render target that it also is.
    pub target: Option<u32>,
    /// Where stream output puts it.
    pub capture: Option<Capture>,
}

/// Who chose the location of a varying.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, strum::EnumString, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum Placement {
    /// It is its Direct3D register, which patch constants count separately.
    #[default]
    Register,
    /// The source or a numbering that the user asked for.
    Stated,
    /// It follows from the semantic, as in Direct3D 9, where an input that is not read is not there.
    BySemantic,
    /// The linker of a pipeline, which gave the neighbouring stage the same location and type.
    Linked,
}

/// The place of an output in a buffer of stream output.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Capture {
    /// The buffer's slot.
    pub buffer: u8,
    /// Bytes from the start of a vertex.
    pub offset: u32,
    /// The bytes of one vertex in that buffer.
    pub stride: u32,
}

impl Varying {
    /// An ordinary varying at location 0, without a semantic.
    pub(crate) fn new(side: Side) -> Varying {
        Varying {
            side,
            semantic: Name::NONE,
            semantic_index: 0,
            builtin: None,
            location: 0,
            component: 0,
            interpolation: Interpolation::default(),
            sampling: Sampling::default(),
            stream: 0,
            per_vertex: false,
            invariant: false,
            target: None,
            placement: Placement::Register,
            capture: None,
        }
    }
}

/// A value that the pipeline reads or writes. Those that are not arrays are loaded and stored whole.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, strum::EnumString, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum Builtin {
    /// `float4`: the clip position; in a pixel shader, the window position with clip w.
    Position,
    /// `float`.
    PointSize,
    /// An array of `float`.
    ClipDistance,
    /// An array of `float`.
    CullDistance,
    /// `uint`, without the draw's base.
    VertexId,
    /// `uint`, without the draw's base.
    InstanceId,
    /// `uint`: the draw's base vertex.
    BaseVertex,
    /// `uint`: the same, from the host, for a target whose pipeline does not give it.
    HostBaseVertex,
    /// `uint`: the draw's base instance.
    BaseInstance,
    /// `uint`: the number of a draw within an indirect one.
    DrawIndex,
    /// `uint`: the view of a multiview pass.
    ViewIndex,
    /// `uint`.
    PrimitiveId,
    /// `uint`: the output control point or the geometry instance.
    InvocationId,
    /// `uint`: the render target's layer.
    Layer,
    /// `uint`.
    Viewport,
    /// Four `float`s.
    TessOuter,
    /// Two `float`s.
    TessInner,
    /// `float3`.
    DomainLocation,
    /// `bool`.
    FrontFacing,
    /// `float2`: the position within a point sprite.
    PointCoord,
    /// `bool`: whether the lane runs only for derivatives.
    HelperLane,
    /// `uint`.
    SampleIndex,
    /// `uint`: a bit for each sample.
    Coverage,
    /// `bool`: whether the primitive covers the whole pixel.
    InnerCoverage,
    /// `uint`: the pixel's size under variable-rate shading.
    ShadingRate,
    /// `float`.
    Depth,
    /// `float`, no less than the rasteriser's.
    DepthGreater,
    /// `float`, no greater than the rasteriser's.
    DepthLess,
    /// `uint`.
    StencilRef,
    /// `uint3`.
    DispatchThreadId,
    /// `uint3`.
    GroupId,
    /// `uint3`.
    GroupThreadId,
    /// `uint`.
    GroupIndex,
    /// `uint`: lanes in a wave.
    LaneCount,
    /// `uint`: this lane of the wave.
    LaneIndex,
}

impl Builtin {
    /// Its type, or the element type of those that are arrays.
    pub fn ty(self) -> Type {
        use Builtin::*;
        match self {
            Position => Type::FLOAT4,
            PointSize | ClipDistance | CullDistance | TessOuter | TessInner => Type::FLOAT,
            Depth | DepthGreater | DepthLess => Type::FLOAT,
            PointCoord => Type::vector(Scalar::Float, 2),
            DomainLocation => Type::vector(Scalar::Float, 3),
            FrontFacing | HelperLane | InnerCoverage => Type::BOOL,
            DispatchThreadId | GroupId | GroupThreadId => Type::vector(Scalar::Uint, 3),
            _ => Type::UINT,
        }
    }
}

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
