//! What a tool asks before it compiles: what a file holds, and what can be chosen for it.

use crate::{Candidate, Error, Input, InputError, Options};
use hlsl_front::Translator;
use std::borrow::Cow;

/// What an [`Input`] holds.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Contents<'a> {
    /// HLSL, decoded as the compiler reads it.
    Source(Cow<'a, str>),
    /// Direct3D bytecode of any shader model.
    Bytecode,
    /// A SPIR-V module.
    Spirv,
}

impl<'a> Input<'a> {
    /// Tells what it holds by its first bytes. The error names any other format that is known.
    pub fn contents(&self) -> Result<Contents<'a>, InputError> {
        if self.bytecode().is_some() {
            Ok(Contents::Bytecode)
        } else if spirv_read::Module::is_spirv(self.bytes()) {
            Ok(Contents::Spirv)
        } else {
            self.text().map(Contents::Source)
        }
    }
}

/// Lists the functions of HLSL that look like entry points, by their attributes and semantics.
///
/// The source need only parse, and the options need no profile.
///
/// ```
/// use shaderc_cli::{Options, Stage, entry_points};
///
/// let found = entry_points("[numthreads(8, 8, 1)] void clear() {}", &Options::default())?;
/// assert_eq!((&*found[0].name, found[0].stage), ("clear", Some(Stage::Compute)));
/// # Ok::<(), shaderc_cli::Error>(())
/// ```
pub fn entry_points<'a>(
    input: impl Into<Input<'a>>,
    options: &Options,
) -> Result<Vec<Candidate>, Error> {
    let input = input.into();
    let text = input.text().map_err(Error::new)?;
    let profile = options.profile.unwrap_or(crate::EffectProfile::Fx5_0.highest());
    let (mut translator, mut error) = (Translator::default(), Error::default());
    let front = options.for_profile(profile);
    translator.candidates(input.source(&text), &front, &mut error.diagnostics).ok_or_else(|| {
        error.diagnostics.iter_mut().for_each(|found| translator.sources().explain(found));
        error
    })
}
