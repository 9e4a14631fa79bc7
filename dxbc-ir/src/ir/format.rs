//! The formats of texels.

use crate::Scalar;
use std::fmt;

macro_rules! formats {
    ($($variant:ident $name:literal,)*) => {
        /// The texel format of a storage image.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[cfg_attr(feature = "serde", derive(serde::Serialize))]
        pub enum ImageFormat {$(
            #[doc = concat!("`", $name, "`.")]
            #[cfg_attr(feature = "serde", serde(rename = $name))]
            $variant,
        )*}

        impl ImageFormat {
            /// Its name in a GLSL layout qualifier.
            pub fn name(self) -> &'static str {
                match self {$(ImageFormat::$variant => $name,)*}
            }

            /// The format with this GLSL name.
            pub fn from_name(name: &str) -> Option<ImageFormat> {
                match name {
                    $($name => Some(ImageFormat::$variant),)*
                    _ => None,
                }
            }
        }
    };
}

formats! {
    Rgba32f "rgba32f", Rgba16f "rgba16f", Rg32f "rg32f", Rg16f "rg16f", R11fG11fB10f "r11f_g11f_b10f",
    R32f "r32f", R16f "r16f",
    Rgba16 "rgba16", Rgb10A2 "rgb10_a2", Rgba8 "rgba8", Rg16 "rg16", Rg8 "rg8", R16 "r16", R8 "r8",
    Rgba16Snorm "rgba16_snorm", Rgba8Snorm "rgba8_snorm", Rg16Snorm "rg16_snorm", Rg8Snorm "rg8_snorm",
    R16Snorm "r16_snorm", R8Snorm "r8_snorm",
    Rgba32i "rgba32i", Rgba16i "rgba16i", Rgba8i "rgba8i", Rg32i "rg32i", Rg16i "rg16i", Rg8i "rg8i",
    R32i "r32i", R16i "r16i", R8i "r8i",
    Rgba32ui "rgba32ui", Rgba16ui "rgba16ui", Rgb10A2ui "rgb10_a2ui", Rgba8ui "rgba8ui", Rg32ui "rg32ui",
    Rg16ui "rg16ui", Rg8ui "rg8ui", R32ui "r32ui", R16ui "r16ui", R8ui "r8ui",
}

impl ImageFormat {
    /// The format of one 32-bit number of this kind.
    pub fn word(scalar: Scalar) -> ImageFormat {
        match scalar {
            Scalar::Int => ImageFormat::R32i,
            Scalar::Float => ImageFormat::R32f,
            _ => ImageFormat::R32ui,
        }
    }

    /// Whether every device that has storage images has this format.
    pub fn is_baseline(self) -> bool {
        use ImageFormat::*;
        matches!(self, Rgba32f | Rgba16f | R32f | Rgba8 | Rgba8Snorm)
            || matches!(
                self,
                Rgba32i | Rgba16i | Rgba8i | R32i | Rgba32ui | Rgba16ui | Rgba8ui | R32ui
            )
    }

    /// The kind of number that a shader reads from it.
    pub fn scalar(self) -> Scalar {
        match self.name() {
            name if name.ends_with("ui") => Scalar::Uint,
            name if name.ends_with('i') => Scalar::Int,
            _ => Scalar::Float,
        }
    }

    /// Its channels, if they all have one size.
    pub fn channels(self) -> Option<Channels> {
        use Encoding::*;
        let sizes = [(1, 8), (2, 8), (4, 8), (1, 16), (2, 16), (4, 16), (1, 32), (2, 32), (4, 32)];
        let with = |encoding| sizes.map(|(count, bits)| Channels { count, bits, encoding });
        let mut all = [Float, Unorm, Snorm, Int, Uint].into_iter().flat_map(with);
        all.find(|channels| channels.to_string() == self.name())
    }
}

/// A format whose channels are alike. It displays as GLSL would name it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Channels {
    /// How many there are, from 1 to 4.
    pub count: u32,
    /// The bits of each: 8, 16 or 32.
    pub bits: u32,
    /// What those bits mean.
    pub encoding: Encoding,
}

/// How a channel stores a number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Encoding {
    /// As a float or a half float.
    Float,
    /// As an unsigned integer that stands for 0 to 1.
    Unorm,
    /// As a signed integer that stands for -1 to 1.
    Snorm,
    /// As a signed integer.
    Int,
    /// As an unsigned integer.
    Uint,
}

impl Encoding {
    /// The kind of number that a shader reads.
    pub fn scalar(self) -> Scalar {
        match self {
            Encoding::Int => Scalar::Int,
            Encoding::Uint => Scalar::Uint,
            _ => Scalar::Float,
        }
    }

    pub(crate) fn is_signed_integer(self) -> bool {
        matches!(self, Encoding::Snorm | Encoding::Int)
    }
}

impl Channels {
    /// The bits of all of them.
    pub fn element_bits(self) -> u32 {
        self.count * self.bits
    }

    /// How many words they fill, if they fill whole ones.
    pub(crate) fn whole_words(self) -> Option<u32> {
        self.element_bits().is_multiple_of(32).then_some(self.element_bits() / 32)
    }
}

impl fmt::Display for Channels {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let suffix = ["f", "", "_snorm", "i", "ui"][self.encoding as usize];
        write!(f, "{:.*}{}{suffix}", self.count as usize, "rgba", self.bits)
    }
}
