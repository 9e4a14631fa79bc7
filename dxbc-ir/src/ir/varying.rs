//! The inputs and outputs of a stage.

use crate::{Name, Scalar, Type};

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
