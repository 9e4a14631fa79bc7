//! What a compilation gives.

use crate::reflect::Reflection;
use crate::{Diagnostic, glsl};

/// The output of a compilation.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Code {
    /// A SPIR-V module.
    Words(Vec<u32>),
    /// GLSL, WGSL, Metal, disassembly or IR.
    Text(String),
    /// A DXBC container.
    Bytes(Vec<u8>),
}

impl Code {
    /// The SPIR-V module, if it is one.
    pub fn words(&self) -> Option<&[u32]> {
        if let Code::Words(words) = self { Some(words) } else { None }
    }

    /// The text, if it is text.
    pub fn text(&self) -> Option<&str> {
        if let Code::Text(text) = self { Some(text) } else { None }
    }

    /// The contents of a file: little-endian words, UTF-8, or the container.
    pub fn to_bytes(&self) -> Vec<u8> {
        match self {
            Code::Words(words) => words.iter().flat_map(|word| word.to_le_bytes()).collect(),
            Code::Text(text) => text.clone().into_bytes(),
            Code::Bytes(bytes) => bytes.clone(),
        }
    }
}

/// A shader that compiled.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Compiled {
    /// The output.
    pub code: Code,
    /// What the user should know about it.
    pub warnings: Vec<Diagnostic>,
    /// The files that HLSL included, each once, in the order first read.
    pub included_files: Vec<String>,
    /// For GLSL, the final names and bindings, and the texture and sampler pairs.
    pub glsl: Option<glsl::Interface>,
    /// For WGSL, the module that the text was written from, which wgpu takes without parsing.
    #[cfg(feature = "naga")]
    pub naga: Option<Box<crate::naga::Module>>,
    /// What the shader needs from its host, if [`Options::reflect`](crate::Options::reflect) asked for it.
    pub reflection: Option<Box<Reflection>>,
}

impl Compiled {
    #[inline]
    pub(crate) fn new(
        code: Code,
        warnings: Vec<Diagnostic>,
        reflection: Option<Box<Reflection>>,
    ) -> Compiled {
        Compiled {
            code,
            warnings,
            included_files: Vec::new(),
            glsl: None,
            #[cfg(feature = "naga")]
            naga: None,
            reflection,
        }
    }
}
