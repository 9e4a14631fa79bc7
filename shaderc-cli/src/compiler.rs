//! The entry points for one shader: a front end, and then a back end.

use crate::back_end::BackEnd;
use crate::front_end::{FrontEnd, locate};
use crate::{Code, Compiled, Error, Input, Options, UniformTable};
use dxbc_parse::{Chunk, Container, encode};
use hlsl_front::Translator;

/// Compiles one shader.
pub fn compile<'a>(input: impl Into<Input<'a>>, options: &Options) -> Result<Compiled, Error> {
    Compiler::default().compile(input, options)
}

/// Runs the HLSL preprocessor alone. Of the options it reads only [`Options::defines`].
pub fn preprocess<'a>(input: impl Into<Input<'a>>, options: &Options) -> Result<Compiled, Error> {
    let input = input.into();
    let text = input.text().map_err(Error::new)?;
    let (mut translator, mut found) = (Translator::default(), Vec::new());
    let text = translator.preprocess(input.source(&text), &options.defines, &mut found);
    let result = text.map(|text| Compiled::new(Code::Text(text), Vec::new(), None));
    locate(result.ok_or_else(Error::default), found, Some(translator.sources()))
}

/// Compiles the root signature that a macro holds, as fxc's `rootsig_1_0` and `rootsig_1_1` do.
///
/// [`Options::entry`] names the macro. Of the other options it reads only [`Options::defines`] and
/// [`Options::root_version`].
pub fn compile_root_signature<'a>(
    input: impl Into<Input<'a>>,
    options: &Options,
) -> Result<Compiled, Error> {
    let input = input.into();
    let text = input.text().map_err(Error::new)?;
    let (mut translator, mut found) = (Translator::default(), Vec::new());
    let name = options.entry.as_deref().unwrap_or("main");
    let root =
        translator.root_signature_macro(input.source(&text), &options.defines, name, &mut found);
    let result = root.ok_or_else(Error::default).and_then(|root| {
        let bytes = dxbc_emit::emit_root_signature(&root, options.root_version);
        Ok(Compiled::new(
            Code::Bytes(bytes.map_err(|it| Error::at(it.span(), it))?),
            Vec::new(),
            None,
        ))
    });
    locate(result, found, Some(translator.sources()))
}

/// Gives bytecode back without the chunks that the options strip: its debug information for
/// [`Options::strip`], its reflection or its root signature.
pub fn strip(bytecode: &[u8], options: &Options) -> Result<Compiled, Error> {
    let container = Container::parse(bytecode, options.checksum).map_err(Error::new)?;
    let is_kept = |chunk: &Chunk<'_>| match &chunk.tag() {
        b"SDBG" | b"SPDB" => !options.strip,
        b"RDEF" | b"STAT" => !options.strip_reflection,
        b"RTS0" => !options.strip_root_signature,
        _ => true,
    };
    let chunks: Vec<_> = container.chunks().filter(is_kept).map(Into::into).collect();
    Ok(Compiled::new(Code::Bytes(encode::container(&chunks)), Vec::new(), None))
}

/// Compiles shaders one after another, reusing its memory. No result depends on an earlier one.
#[derive(Debug, Default)]
pub struct Compiler {
    front_end: FrontEnd,
    back_end: BackEnd,
}

impl Compiler {
    /// A compiler that parses and checks a source only once when it is given it several times in a
    /// row, for other entry points or targets. It compares the text, the macros and every included
    /// file first, so the results are the same as without. It also lexes a header once for all the
    /// sources that include it. It may ask twice for an include.
    pub fn sharing_checks() -> Compiler {
        Compiler { front_end: FrontEnd::sharing_checks(), ..Compiler::default() }
    }

    /// Compiles one shader.
    pub fn compile<'a>(
        &mut self,
        input: impl Into<Input<'a>>,
        options: &Options,
    ) -> Result<Compiled, Error> {
        let input = input.into();
        self.front_end.read(input, options)?;
        let result = self.back_end.run(self.front_end.shader(&input), options, None);
        self.front_end.finish(result)
    }

    /// The uniforms of the shader just compiled, if it was HLSL.
    pub fn uniform_table(&self) -> Option<UniformTable> {
        self.front_end.uniform_table()
    }
}
