//! What to compile.

use crate::{Error, Includes};
use hlsl_front::limits::SOURCE_BYTES;
use hlsl_front::{NoIncludes, Source};
use std::borrow::Cow;

/// A file's contents: bytecode if it starts as bytecode does, and otherwise HLSL.
///
/// Any reference to bytes or text converts to one that has no name and may include nothing.
#[derive(Clone, Copy)]
pub struct Input<'a> {
    bytes: &'a [u8],
    name: &'a str,
    includes: &'a dyn Includes,
}

impl<'a, T: AsRef<[u8]> + ?Sized> From<&'a T> for Input<'a> {
    fn from(contents: &'a T) -> Input<'a> {
        Input { bytes: contents.as_ref(), name: "<input>", includes: &NoIncludes }
    }
}

impl<'a> Input<'a> {
    /// Gives the file's path, for diagnostics and to find includes beside it.
    #[must_use]
    pub fn named(self, name: &'a str) -> Input<'a> {
        Input { name, ..self }
    }

    /// Lets HLSL include files.
    #[must_use]
    pub fn with_includes(self, includes: &'a dyn Includes) -> Input<'a> {
        Input { includes, ..self }
    }

    /// Whether it would be read as HLSL.
    pub fn is_source(&self) -> bool {
        self.other_format().is_none()
    }

    pub(crate) fn bytecode(&self) -> Option<&'a [u8]> {
        self.bytes.starts_with(b"DXBC").then_some(self.bytes)
    }

    /// The input as HLSL, unless it is plainly something else.
    pub(crate) fn text(&self) -> Result<Cow<'a, str>, Error> {
        if let Some(message) = self.other_format() {
            return Err(Error::new(message));
        }
        // Before decoding, which may triple the size.
        if self.bytes.len() > SOURCE_BYTES {
            let message = format!("the source is longer than the limit of {SOURCE_BYTES} bytes");
            return Err(Error::new(message));
        }
        Ok(hlsl_front::decode(self.bytes))
    }

    fn other_format(&self) -> Option<&'static str> {
        Some(match self.bytes {
            [] => "the input is empty",
            [b'D', b'X', b'B', b'C', ..] => "this is bytecode, not HLSL",
            [_, 1..=3, 0xfe | 0xff, 0xff, ..] => {
                "Direct3D 9 bytecode is not supported; compile its HLSL source"
            }
            bytes if spirv_read::Module::is_spirv(bytes) => "this is SPIR-V, not bytecode or HLSL",
            _ => return None,
        })
    }

    pub(crate) fn source<'t>(&self, text: &'t str) -> Source<'t>
    where
        'a: 't,
    {
        Source::new(self.name, text).with_includes(self.includes)
    }
}
