//! Images: their types, and the one operation that reads, writes and queries them.

use crate::{ImageFormat, Scalar, Value};
use smallvec::SmallVec;

/// The shape of an image.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, strum::EnumString, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub enum Dimension {
    /// A typed buffer.
    Buffer,
    /// A line of texels.
    #[cfg_attr(feature = "serde", serde(rename = "1D"))]
    D1,
    /// A plane.
    #[cfg_attr(feature = "serde", serde(rename = "2D"))]
    D2,
    /// A volume.
    #[cfg_attr(feature = "serde", serde(rename = "3D"))]
    D3,
    /// Six faces.
    Cube,
    /// Cg's plane with coordinates in texels and one level.
    Rect,
    /// The pixel's own texel of an input attachment, fetched without a coordinate.
    #[cfg_attr(feature = "serde", serde(rename = "SubpassData"))]
    Subpass,
}

/// How an image is bound.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, strum::EnumString, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum ImageUsage {
    /// Read-only, with separate samplers.
    Sampled,
    /// Read-only, with its own sampler, as in Direct3D 9.
    Combined,
    /// An unordered-access view.
    Storage,
}

/// The element of an image as HLSL declares it. Operations take and give four lanes all the same.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Texel {
    /// How many numbers it has.
    pub lanes: u8,
    /// The range that they are stored in, if they are.
    pub norm: Option<Norm>,
}

/// A range of floats that is stored as integers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, strum::EnumString, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum Norm {
    /// From 0 to 1.
    Unorm,
    /// From -1 to 1.
    Snorm,
}

/// The type of a texture, typed buffer or typed UAV.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct ImageType {
    /// Its shape.
    pub dimension: Dimension,
    /// Whether it has layers.
    pub arrayed: bool,
    /// Whether it has several samples a texel.
    pub multisampled: bool,
    /// What its texels are read as: `Float`, `Int` or `Uint`.
    #[cfg_attr(feature = "serde", serde(rename = "texel"))]
    pub scalar: Scalar,
    /// How it is bound.
    #[cfg_attr(feature = "serde", serde(skip))]
    pub usage: ImageUsage,
    /// The format of a storage image, where the source states one.
    #[cfg_attr(feature = "serde", serde(skip))]
    pub format: Option<ImageFormat>,
}

impl ImageType {
    /// An image without layers, samples or a format.
    pub fn new(dimension: Dimension, scalar: Scalar, usage: ImageUsage) -> ImageType {
        ImageType { dimension, arrayed: false, multisampled: false, scalar, usage, format: None }
    }

    /// The lanes of an offset or a gradient.
    pub fn axes(self) -> u32 {
        match self.dimension {
            Dimension::Buffer | Dimension::D1 => 1,
            Dimension::D2 | Dimension::Rect | Dimension::Subpass => 2,
            Dimension::D3 | Dimension::Cube => 3,
        }
    }

    /// The lanes of a coordinate, the layer last.
    pub fn coordinate_width(self) -> u32 {
        self.axes() + u32::from(self.arrayed)
    }

    /// The lanes of [`ImageAction::Size`], the number of layers last.
    pub fn size_width(self) -> u32 {
        self.coordinate_width() - u32::from(self.dimension == Dimension::Cube)
    }

    /// Whether fetches and size queries name a mip level.
    pub fn has_levels(self) -> bool {
        let flat =
            matches!(self.dimension, Dimension::Buffer | Dimension::Rect | Dimension::Subpass);
        !flat && !self.multisampled && self.usage != ImageUsage::Storage
    }
}

/// What an image operation does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, strum::EnumString, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum ImageAction {
    /// Filters at a float coordinate: four lanes, or one `float` when comparing. Without a level
    /// or gradients it is for pixel shaders only.
    Sample,
    /// As `Sample`, but the coordinate has one more lane, which divides it and the reference.
    SampleProjected,
    /// This channel of the four texels around a float coordinate.
    Gather(u8),
    /// The four lanes at an `int` coordinate.
    Fetch,
    /// Writes four lanes at an `int` coordinate.
    Store,
    /// The place of the texel at an `int` coordinate, for an atomic operation.
    Texel,
    /// The `uint` size of a level that exists. [`Builder::image_size`](crate::Builder::image_size) takes any level.
    Size,
    /// The `uint` number of mip levels.
    Levels,
    /// The `uint` number of samples a texel.
    Samples,
    /// A `float2`: the level that sampling would use, clamped and then unclamped. No layer.
    Lod,
}

/// An image operation as an instruction holds it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ImageOp {
    /// What it does.
    pub action: ImageAction,
    /// Whether the result is a struct of a `uint` residency status and the usual result.
    pub feedback: bool,
    /// A bit for each optional operand that is there.
    present: u16,
}

macro_rules! operands {
    ($($(#[$doc:meta])* $field:ident,)*) => {
        /// The operands of an image operation.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[non_exhaustive]
        pub struct ImageOperands {
            /// The image's handle.
            pub image: Value,
            $($(#[$doc])* pub $field: Option<Value>,)*
        }

        impl ImageOperands {
            /// Just the image.
            pub fn new(image: Value) -> ImageOperands {
                ImageOperands { image, $($field: None,)* }
            }

            /// The optional operands that are there, each with its field's name.
            pub(crate) fn named(&self) -> impl Iterator<Item = (&'static str, Value)> {
                [$((stringify!($field), self.$field),)*].into_iter().filter_map(|(name, value)| Some((name, value?)))
            }

            /// The optional operand with this field's name.
            pub(crate) fn named_mut(&mut self, name: &str) -> Option<&mut Option<Value>> {
                match name {
                    $(stringify!($field) => Some(&mut self.$field),)*
                    _ => None,
                }
            }

            pub(crate) fn pack(&self, action: ImageAction, feedback: bool) -> (ImageOp, SmallVec<[Value; 8]>) {
                let mut list = SmallVec::from_slice(&[self.image]);
                let mut present = 0;
                $(if let Some(value) = self.$field {
                    present |= 1 << Slot::$field as u16;
                    list.push(value);
                })*
                (ImageOp { action, feedback, present }, list)
            }
        }

        #[allow(non_camel_case_types)]
        enum Slot {$($field,)*}

        impl ImageOp {
            /// Gives names to the operand list of an instruction with this operation.
            pub fn operands(self, list: &[Value]) -> ImageOperands {
                let mut rest = list[1..].iter().copied();
                ImageOperands { image: list[0], $($field: if self.has(Slot::$field) { rest.next() } else { None },)* }
            }
        }
    };
}

operands! {
    /// The sampler's handle, unless the image is combined.
    sampler,
    /// Where to read or write, the layer last.
    coordinate,
    /// The `float` to compare texels with.
    reference,
    /// A `float` added to the computed level.
    bias,
    /// The mip level: a `float` for sampling, else an `int`.
    level,
    /// The coordinate's gradient along x.
    ddx,
    /// The coordinate's gradient along y.
    ddy,
    /// An `int` offset in texels. It is a constant unless the action is a gather.
    offset,
    /// The `int` number of a sample.
    sample,
    /// The lowest `float` level to sample.
    min_level,
    /// The four lanes to store.
    texel,
}

impl ImageOp {
    fn has(self, slot: Slot) -> bool {
        self.present & 1 << slot as u16 != 0
    }

    /// Whether it compares texels with a reference.
    pub fn compares(self) -> bool {
        self.has(Slot::reference)
    }

    /// Whether it takes derivatives of its coordinate.
    pub fn has_implicit_level(self) -> bool {
        match self.action {
            ImageAction::Sample | ImageAction::SampleProjected => {
                !self.has(Slot::level) && !self.has(Slot::ddx)
            }
            action => action == ImageAction::Lod,
        }
    }
}
