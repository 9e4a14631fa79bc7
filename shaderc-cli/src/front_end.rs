//! The first half of each route: fill the module from source or from bytecode.

use crate::back_end::{Origin, Shader};
use crate::reflect::Declarations;
use crate::{
    Compiled, Diagnostic, Error, Input, InputError, Options, Severity, Target, UniformTable,
};
use dxbc_ir::adapt::Formatted;
use dxbc_ir::diagnostic::TextRange;
use dxbc_ir::hlsl::Unit;
use dxbc_ir::legalise::webgpu;
use dxbc_ir::lift::Lifter;
use dxbc_ir::{Module, adapt, d3d9, optimise};
use dxbc_parse::{Container, sm1};
use hlsl_front::{Sources, Translator};
use hlsl_link::Linker;

/// The readers, with the memory that they keep and what they last read.
#[derive(Debug, Default)]
pub(crate) struct FrontEnd {
    pub(crate) module: Module,
    /// Present if reflection is wanted.
    pub(crate) declared: Option<Box<Declarations>>,
    /// The errors and warnings so far.
    pub(crate) found: Vec<Diagnostic>,
    is_source: bool,
    is_linked: bool,
    lifter: Lifter,
    translator: Translator,
    linker: Linker,
}

impl FrontEnd {
    pub(crate) fn sharing_checks() -> FrontEnd {
        FrontEnd { translator: Translator::sharing_checks(), ..FrontEnd::default() }
    }

    #[inline]
    pub(crate) fn read(&mut self, input: Input<'_>, options: &Options) -> Result<(), Error> {
        (self.is_source, self.is_linked, self.declared) = (false, false, None);
        self.found.clear();
        let read = match input.bytecode() {
            Some(bytes) if sm1::Shader::is_sm1(bytes) => self.lift_sm1(bytes, options),
            Some(bytes) => self.lift(bytes, options),
            None => self.translate(input, options),
        };
        read.and_then(|()| adapt(&mut self.module, options, &mut self.found))
            .or_else(|error| self.finish(Err(error)).map(drop))
    }

    fn translate(&mut self, input: Input<'_>, options: &Options) -> Result<(), Error> {
        let FrontEnd { module, translator, linker, found, .. } = self;
        let text = input.text().map_err(Error::new)?;
        let front = options.for_hlsl().ok_or_else(|| Error::new(InputError::NoProfile))?;
        self.is_source = true;
        let unit = translator
            .translate(input.source(&text), &front, module, found)
            .ok_or_else(Error::default)?;
        self.declared = link_source(linker, module, unit, options, found)?;
        self.is_linked = true;
        Ok(())
    }

    #[inline(never)]
    fn lift(&mut self, bytes: &[u8], options: &Options) -> Result<(), Error> {
        let container = Container::parse(bytes, options.checksum).map_err(Error::new)?;
        let warnings = self
            .lifter
            .lift(&container, options.for_lifting(), &mut self.module)
            .map_err(Error::new)?;
        self.found.extend(warnings.iter().map(|it| Diagnostic::new(Severity::Warning, it)));
        let declared = options.reflect.then(|| Declarations::of_bytecode(&container, &self.module));
        self.declared = declared.transpose().map_err(Error::new)?.map(Box::new);
        Ok(())
    }

    #[inline(never)]
    fn lift_sm1(&mut self, bytes: &[u8], options: &Options) -> Result<(), Error> {
        let shader = sm1::Shader::parse(bytes).map_err(Error::new)?;
        if options.target == Target::Dxbc {
            let what = "bytecode of Shader Model 1 to 3";
            return Err(Error::new(dxbc_emit::Error::Unsupported { what, span: None }));
        }
        let warnings = self
            .lifter
            .lift_sm1(&shader, options.for_lifting_sm1(), &mut self.module)
            .map_err(Error::new)?;
        self.found.extend(warnings.iter().map(|it| Diagnostic::new(Severity::Warning, it)));
        let declared = options.reflect.then(|| Declarations::of_sm1(&shader, &self.module));
        self.declared = declared.transpose().map_err(Error::new)?.map(Box::new);
        Ok(())
    }

    /// `input` is what was read.
    pub(crate) fn shader<'a>(&'a mut self, input: &Input<'a>) -> Shader<'a> {
        let origin = match self.translator.unit().zip(self.linker.linked()) {
            Some((unit, linked)) if self.is_source => Origin::Source(unit, linked),
            _ => Origin::Bytecode(input.bytecode().unwrap_or_default()),
        };
        let sources = self.is_source.then(|| self.translator.sources());
        Shader { module: &mut self.module, declared: self.declared.take(), sources, origin }
    }

    /// Adds what was found on the way to a back end's result.
    pub(crate) fn finish(&mut self, result: Result<Compiled, Error>) -> Result<Compiled, Error> {
        locate(
            result,
            std::mem::take(&mut self.found),
            self.is_source.then(|| self.translator.sources()),
        )
    }

    pub(crate) fn uniform_table(&self) -> Option<UniformTable> {
        let linked = self.linker.linked().filter(|_| self.is_linked)?;
        Some(linked.uniform_table(&self.module, self.translator.unit()?))
    }
}

/// Builds the entry point, and gives the declarations if reflection is wanted.
pub(crate) fn link_source(
    linker: &mut Linker,
    module: &mut Module,
    unit: &Unit,
    options: &Options,
    found: &mut Vec<Diagnostic>,
) -> Result<Option<Box<Declarations>>, Error> {
    let linked =
        linker.link(module, unit, options.glslang.as_ref(), found).ok_or_else(Error::default)?;
    // Only DXBC holds the root signature, and refuses a wrong one.
    if let Some(root) = unit.root_signature.as_ref().filter(|_| options.target != Target::Dxbc)
        && let Err(fault) = dxbc_emit::check_root_signature(module, unit, options.root_version)
    {
        found.push(Diagnostic::warning(root.range, format!("{fault} (fxc rejects this)")));
    }
    let declared = options.reflect.then(|| Declarations::of_source(unit, linked, module));
    Ok(declared.transpose().map_err(Error::new)?.map(Box::new))
}

/// Tells the module what only the host knows.
pub(crate) fn adapt(
    module: &mut Module,
    options: &Options,
    found: &mut Vec<Diagnostic>,
) -> Result<(), Error> {
    let consumer = options.consumer();
    let which = if consumer.is_some() { Formatted::UavsAndBuffers } else { Formatted::Uavs };
    found.extend(adapt::state_formats(module, &options.image_formats, which));
    if options.scalar_image_formats || matches!(options.target, Target::Glsl(it) if it.is_es()) {
        adapt::assume_scalar_formats(module);
    }
    if options.zero_products {
        d3d9::test_products_for_zero(module);
    }
    if options.half_pixel {
        d3d9::shift_half_pixel(module);
    }
    if let Some(comparison) = options.alpha_test {
        d3d9::test_alpha(module, comparison);
    }
    if let Some(register) = options.push_constants {
        optimise::remove_dead_code(module);
        adapt::make_push_constants(module, register).map_err(Error::new)?;
    }
    if let Some(register) = options.draw_register() {
        adapt::subtract_draw_bases(module, register);
    }
    // Here, since linking and reflection must see the resources that the host will bind.
    if let Some(consumer) = consumer {
        found.extend(
            webgpu::settle_resources(module, consumer).map_err(|it| Error::at(it.span(), it))?,
        );
    }
    Ok(())
}

/// Puts what was `found` before the result's own diagnostics, and says where they all are.
pub(crate) fn locate(
    mut result: Result<Compiled, Error>,
    mut found: Vec<Diagnostic>,
    sources: Option<&Sources>,
) -> Result<Compiled, Error> {
    let diagnostics = match &mut result {
        Ok(compiled) => {
            compiled
                .included_files
                .extend(sources.into_iter().flat_map(Sources::included_files).map(str::to_owned));
            &mut compiled.warnings
        }
        Err(error) => &mut error.diagnostics,
    };
    found.append(diagnostics);
    for diagnostic in &mut found {
        match (sources, diagnostic.span) {
            (Some(sources), _) => sources.explain(diagnostic),
            // Bytecode has no lines, so a message about an instruction starts with its offset.
            (None, span @ TextRange { start, .. }) if span != TextRange::default() => {
                diagnostic.message.insert_str(0, &format!("at byte {start} ({start:#x}): "));
            }
            (None, _) => {}
        }
    }
    *diagnostics = found;
    result
}
