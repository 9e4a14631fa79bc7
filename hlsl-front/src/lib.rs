//! An HLSL front end that behaves as fxc does, from Direct3D 9 style to Shader Model 5.1.
//!
//! A [`Translator`] takes source text and gives IR: the functions that one entry point reaches, in a
//! [`Module`], and a [`Unit`] that holds their semantics, uniforms and registers. `hlsl-link` turns
//! the two into a shader. The steps are plain functions:
//!
//! ```text
//! text ─preprocess─▶ tokens ─parse─▶ syntax tree ─check─▶ typed tree ─lower─▶ IR
//! ```
//!
//! Every function is checked, but only those that the entry point reaches are lowered. Names,
//! structs, functions and loops survive into the IR. Objects do not: each use of a texture is traced
//! to the global that it came from, which clones functions that take one. Where a texel offset or
//! an object needs a value to be constant, the optimiser of `dxbc-ir` is run on just what leads to it.
//! [`Translator::check`] checks a source once for any number of entry points, and
//! [`Translator::check_effect`] does so for the shaders of an effect.
//!
//! Files are read only through [`Includes`]. No input panics, and input past the [`limits`] is an
//! error.
//!
//! ```
//! use dxbc_ir::Module;
//! use hlsl_front::{Options, Source, Translator};
//!
//! let text = "float4 tint;\nfloat4 main() : SV_Target { float3 rgb = tint; return rgb.xyzz; }";
//! let (mut translator, mut module, mut diagnostics) = (Translator::default(), Module::default(), Vec::new());
//! let (source, options) = (Source::new("tint.hlsl", text), Options::new("ps_5_0".parse()?));
//! let unit = translator.translate(source, &options, &mut module, &mut diagnostics);
//!
//! assert_eq!(unit.map(|unit| unit.uniforms.len()), Some(1));
//! assert_eq!(diagnostics[0].message, "`float4` is truncated to `float3`");
//! let location = translator.sources().locate(diagnostics[0].span);
//! assert_eq!(location.map(|at| (at.line, at.column)), Some((2, 42)));
//! # Ok::<(), dxbc_ir::hlsl::UnknownProfile>(())
//! ```

#![forbid(unsafe_code)]

mod arena;
mod ast;
mod candidate;
mod check;
mod diagnostic;
mod effect;
mod hir;
mod include;
mod intrinsic;
mod keyword;
mod lexed;
mod lexer;
pub mod limits;
mod literal;
mod lower;
mod options;
mod parse;
mod preprocess;
mod root_signature;
mod sharing;
mod source;
mod symbol;
mod token;
mod types;

use dxbc_ir::Module;
use dxbc_ir::diagnostic::Diagnostic;
use dxbc_ir::hlsl::{Profile, Unit};

pub use candidate::Candidate;
use check::Wanted;
use diagnostic::Report;
pub use effect::CheckedEffect;
pub use include::{FileIncludes, FolderCache, IncludeRequest, IncludedFile, Includes, NoIncludes};
pub use options::Options;
pub use source::{Sources, decode};
use symbol::Symbols;

/// Maps and sets keep the order of insertion, so that no output depends on a hash.
type Map<K, V> = indexmap::IndexMap<K, V, foldhash::fast::RandomState>;
type Set<T> = indexmap::IndexSet<T, foldhash::fast::RandomState>;

/// The main file of a compilation.
#[derive(Clone, Copy)]
pub struct Source<'a> {
    name: &'a str,
    text: &'a str,
    includes: &'a dyn Includes,
}

impl<'a> Source<'a> {
    /// Text that may include nothing. [`decode`] makes text of a file's bytes.
    pub fn new(name: &'a str, text: &'a str) -> Self {
        Self { name, text, includes: &NoIncludes }
    }

    /// Lets the text include files.
    #[must_use]
    pub fn with_includes(self, includes: &'a dyn Includes) -> Self {
        Self { includes, ..self }
    }
}

/// Translates sources one after another, reusing its memory. No result depends on an earlier one.
///
/// Each run adds its errors and warnings to `diagnostics`, in the order found, and gives `None` if
/// there is an error.
#[derive(Default)]
pub struct Translator {
    sources: Sources,
    symbols: Symbols,
    preprocessor: preprocess::Memory,
    type_names: parse::Names,
    ast: ast::Ast,
    checker: check::Memory,
    program: hir::Program,
    lowerer: lower::Memory,
    unit: Option<Unit>,
    report: Report,
    shares_checks: bool,
    last_check: Option<Box<sharing::LastCheck>>,
}

impl Translator {
    /// Empties `module` and fills it with the entry point and all that it reaches.
    pub fn translate(
        &mut self,
        source: Source<'_>,
        options: &Options<'_>,
        module: &mut Module,
        diagnostics: &mut Vec<Diagnostic>,
    ) -> Option<&Unit> {
        module.reset(options.profile.stage());
        let lowered = if self.shares_checks {
            self.translate_sharing(source, options, module)
        } else {
            let checked = self.check_source(source, options);
            checked.and_then(|()| self.lower_entry(Wanted::Named, options, module))
        };
        self.finish(lowered, diagnostics)
    }

    /// Checks a source, so that any number of its entry points can then be lowered. The entry point
    /// and the stage in `options` do not count.
    pub fn check<'t>(
        &'t mut self,
        source: Source<'_>,
        options: &Options<'t>,
        diagnostics: &mut Vec<Diagnostic>,
    ) -> Option<Checked<'t>> {
        let checked = self.check_source(source, options);
        let is_clean = self.report.finish(&self.sources, diagnostics) && checked.is_ok();
        is_clean.then_some(Checked { translator: self, options: *options })
    }

    /// Runs the preprocessor alone. The text that it gives compiles to the same shader.
    pub fn preprocess(
        &mut self,
        source: Source<'_>,
        defines: &[(String, String)],
        diagnostics: &mut Vec<Diagnostic>,
    ) -> Option<String> {
        self.forget_source();
        let (Self { sources, symbols, preprocessor, .. }, mut report) = (self, Report::default());
        let input = preprocess::Input { source, defines, query: None };
        let tokens = preprocess::run(input, sources, symbols, &mut report, preprocessor);
        let is_clean = report.finish(sources, diagnostics);
        Some(tokens.ok().filter(|_| is_clean)?.print(sources, symbols))
    }

    /// The unit that the last run gave.
    pub fn unit(&self) -> Option<&Unit> {
        self.unit.as_ref()
    }

    /// The files that the last run read, which say where each diagnostic and instruction comes from.
    pub fn sources(&self) -> &Sources {
        &self.sources
    }

    /// Each step first empties the memory that it is given.
    fn check_source(
        &mut self,
        source: Source<'_>,
        options: &Options<'_>,
    ) -> diagnostic::Result<()> {
        self.parse_source(source, options)?;
        let Self { symbols, ast, checker, program, report, .. } = self;
        let options = &options.for_checking();
        checker.check(check::Input { ast, symbols, options, report }, program)
    }

    fn parse_source(
        &mut self,
        source: Source<'_>,
        options: &Options<'_>,
    ) -> diagnostic::Result<()> {
        self.forget_source();
        self.report = Report::default();
        let Self { sources, symbols, preprocessor, type_names, ast, report, .. } = self;
        let input = preprocess::Input { source, defines: options.defines, query: None };
        let text = preprocess::run(input, sources, symbols, report, preprocessor)?;
        parse::run(&mut text.tokens, &options.for_checking(), symbols, report, type_names, ast)
    }

    /// `module` is empty.
    fn lower_entry(
        &mut self,
        wanted: Wanted,
        options: &Options<'_>,
        module: &mut Module,
    ) -> diagnostic::Result<Unit> {
        let Self { symbols, ast, checker, program, lowerer, report, .. } = self;
        let entry =
            checker.entry(wanted, check::Input { ast, symbols, options, report }, program)?;
        lowerer.reset(ast);
        let context = lower::Context { symbols, options, report, module, memory: lowerer };
        lower::run(program, checker.constants(), &entry, context)
    }

    fn finish(
        &mut self,
        lowered: diagnostic::Result<Unit>,
        diagnostics: &mut Vec<Diagnostic>,
    ) -> Option<&Unit> {
        let is_clean = self.report.finish(&self.sources, diagnostics);
        self.unit = lowered.ok().filter(|_| is_clean);
        self.unit()
    }

    fn forget_source(&mut self) {
        self.last_check = None;
        self.forget_unit();
    }

    fn forget_unit(&mut self) {
        if let Some(unit) = &mut self.unit {
            self.lowerer.reclaim(unit);
        }
        self.unit = None;
    }
}

/// A source that has been checked.
///
/// ```
/// use hlsl_front::{Options, Source, Translator};
///
/// let text = "float4 place(float4 at : POSITION) : SV_Position { return at; }
///     float4 shade() : SV_Target { return 1; }";
/// let (mut translator, mut module, mut diagnostics) = (Translator::default(), Default::default(), Vec::new());
/// let options = Options::new("vs_5_0".parse()?);
/// let mut checked = translator.check(Source::new("both.hlsl", text), &options, &mut diagnostics).unwrap();
/// for (entry, profile) in [("place", "vs_5_0"), ("shade", "ps_4_0")] {
///     let unit = checked.lower(entry, profile.parse()?, &mut module, &mut diagnostics).unwrap();
///     assert_eq!(&module[module[unit.entry.function].name], entry);
/// }
/// # Ok::<(), dxbc_ir::hlsl::UnknownProfile>(())
/// ```
#[derive(Debug)]
pub struct Checked<'t> {
    translator: &'t mut Translator,
    options: Options<'t>,
}

impl Checked<'_> {
    /// Empties `module` and fills it with one entry point, as [`Translator::translate`] would.
    ///
    /// Direct3D 9, Shader Models 4.0 to 5.0, and 5.1 each have their own language, so `profile` must be
    /// of the same one of these as the profile that the source was checked for.
    pub fn lower(
        &mut self,
        entry: &str,
        profile: Profile,
        module: &mut Module,
        diagnostics: &mut Vec<Diagnostic>,
    ) -> Option<&Unit> {
        let (translator, checked_as) = (&mut *self.translator, self.options.profile);
        translator.forget_unit();
        module.reset(profile.stage());
        let lowered = if profile.language() == checked_as.language() {
            translator.lower_entry(
                Wanted::Named,
                &Options { entry, profile, ..self.options },
                module,
            )
        } else {
            let message =
                format!("the source was checked for {checked_as}, and {profile} has other rules");
            Err(translator.report.error(Default::default(), message))
        };
        translator.finish(lowered, diagnostics)
    }

    /// The files that were read.
    pub fn sources(&self) -> &Sources {
        self.translator.sources()
    }
}

impl std::fmt::Debug for Translator {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Translator").field("sources", &self.sources).finish_non_exhaustive()
    }
}

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;
