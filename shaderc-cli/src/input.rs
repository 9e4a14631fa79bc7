//! What to compile.

use crate::Includes;
use dxbc_parse::sm1::Shader;
use hlsl_front::limits::SOURCE_BYTES;
use hlsl_front::{NoIncludes, Source};
use std::borrow::Cow;

/// The first bytes of files that are found beside shaders, none of which could start HLSL.
const FOREIGN: [(&[u8], &str); 16] = [
    (b"BC\xc0\xde", "this is DXIL or other LLVM bitcode, not fxc's bytecode or HLSL"),
    (b"\x10\x2a\x11", "this is an Xbox 360 shader, not fxc's bytecode or HLSL"),
    (b"BSCD\x01", "this is bytecode packed by fxc's /compress; unpack it with /decompress"),
    (b"MTLB\x01", "this is a Metal library, not bytecode or HLSL"),
    (b"Microsoft C/C++ MSF", "this is a PDB file, not bytecode or HLSL"),
    (b"UnityFS\0", "this is a Unity asset bundle; extract the shader first"),
    (b"PK\x03\x04", "this is a ZIP archive; extract the shader first"),
    (b"7z\xbc\xaf", "this is a 7-Zip archive; extract the shader first"),
    (b"\x1f\x8b", "this is compressed with gzip; extract the shader first"),
    (b"\x28\xb5\x2f\xfd", "this is compressed with Zstandard; extract the shader first"),
    (b"\x7fELF", "this is an ELF program or library, not bytecode or HLSL"),
    (b"MZ\x90\0", "this is a Windows program or library, not bytecode or HLSL"),
    (b"DDS |\0", "this is a DDS texture, not bytecode or HLSL"),
    (b"\xabKTX", "this is a KTX texture, not bytecode or HLSL"),
    (b"\x89PNG", "this is a PNG image, not bytecode or HLSL"),
    (b"version https://git-lfs", "this is a Git LFS pointer; fetch the file with `git lfs pull`"),
];

/// Why an input cannot be read as HLSL.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum InputError {
    /// It is empty or of another format, which the message names.
    #[error("{0}")]
    OtherFormat(&'static str),
    /// It is past the front end's limit.
    #[error("the source is longer than the limit of {SOURCE_BYTES} bytes")]
    TooLong,
    /// [`Options::profile`](crate::Options::profile) is not set.
    #[error("this is not bytecode, and HLSL needs a profile, such as ps_5_0")]
    NoProfile,
}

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

    pub(crate) fn bytes(&self) -> &'a [u8] {
        self.bytes
    }

    pub(crate) fn name(&self) -> &'a str {
        self.name
    }

    pub(crate) fn bytecode(&self) -> Option<&'a [u8]> {
        (self.bytes.starts_with(b"DXBC") || Shader::is_sm1(self.bytes)).then_some(self.bytes)
    }

    /// The input as HLSL, unless it is plainly something else.
    pub(crate) fn text(&self) -> Result<Cow<'a, str>, InputError> {
        if let Some(message) = self.other_format() {
            return Err(InputError::OtherFormat(message));
        }
        // Before decoding, which may triple the size.
        if self.bytes.len() > SOURCE_BYTES {
            return Err(InputError::TooLong);
        }
        Ok(hlsl_front::decode(self.bytes))
    }

    fn other_format(&self) -> Option<&'static str> {
        Some(match self.bytes {
            [] => "the input is empty",
            _ if self.bytecode().is_some() => "this is bytecode, not HLSL",
            [0, 1 | 2, b'X', b'F' | b'T', ..] => {
                "this is a preshader or a texture shader, which only D3DX can run"
            }
            [_, 0x09 | 0x10 | 0x20, 0xff, 0xfe, ..] | [0xcf, 0x0b, 0xf0, 0xbc, ..] => {
                "this is a compiled effect (an fx_ profile); compile its HLSL source"
            }
            [b'M', b'G', b'F', b'X', _, 0..=8, ..] => {
                "this is a compiled MonoGame effect; compile its HLSL source"
            }
            [b'X', b'N', b'B', _, 1..=5, ..] => "this is XNA content; compile its HLSL source",
            bytes if spirv_read::Module::is_spirv(bytes) => "this is SPIR-V, not bytecode or HLSL",
            bytes => FOREIGN.iter().find(|(magic, _)| bytes.starts_with(magic))?.1,
        })
    }

    pub(crate) fn source<'t>(&self, text: &'t str) -> Source<'t>
    where
        'a: 't,
    {
        Source::new(self.name, text).with_includes(self.includes)
    }
}
