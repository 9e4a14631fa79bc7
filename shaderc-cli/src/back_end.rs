//! The second half of each route: prepare the module for its target, write it, and reflect it.

use crate::reflect::{Declarations, Reflection};
use crate::{Code, Compiled, Error, Options, Profile, StreamOutput, Target, glsl};
use dxbc_ir::hlsl::Unit;
use dxbc_ir::optimise::{Arithmetic, optimise};
use dxbc_ir::{Module, Span, adapt};
use dxbc_parse::{Checksum, Container};
use hlsl_front::Sources;
use hlsl_link::Linked;
use spirv_emit::{DebugSource, SourcePosition};

/// What a front end made.
pub(crate) struct Shader<'a> {
    pub(crate) module: &'a mut Module,
    /// Present if reflection is wanted.
    pub(crate) declared: Option<Box<Declarations>>,
    /// Present for HLSL.
    pub(crate) sources: Option<&'a Sources>,
    pub(crate) origin: Origin<'a>,
}

/// What a module was made from, which DXBC describes it by.
#[derive(Clone, Copy)]
pub(crate) enum Origin<'a> {
    Source(&'a Unit, &'a Linked),
    Bytecode(&'a [u8]),
}

/// The writers, with the memory that they keep.
#[derive(Debug, Default)]
pub(crate) struct BackEnd {
    spirv: spirv_emit::Emitter,
    glsl: glsl::Emitter,
}

impl BackEnd {
    /// `points` are those that the earlier stages of a linked pipeline have taken in OpenGL.
    #[inline]
    pub(crate) fn run(
        &mut self,
        shader: Shader<'_>,
        options: &Options,
        points: Option<&mut glsl::Points>,
    ) -> Result<Compiled, Error> {
        options.check_for_dxbc()?;
        capture(shader.module, &options.stream_output)?;
        if options.optimise && options.target != Target::Dxbc {
            let arithmetic =
                if shader.sources.is_some() { Arithmetic::Relaxed } else { Arithmetic::Exact };
            optimise(shader.module, options.for_optimising(arithmetic)).map_err(Error::new)?;
        }
        verify(shader.module)?;
        match options.target {
            Target::Spirv | Target::SpirvAssembly => self.spirv(shader, options),
            Target::Glsl(version) => self.glsl(shader, version, options, points),
            Target::Ir => ir(shader, options),
            Target::Dxbc => dxbc(shader, options),
            #[cfg(feature = "naga")]
            Target::Wgsl | Target::Msl => naga(shader, options),
        }
    }

    fn spirv(&mut self, shader: Shader<'_>, options: &Options) -> Result<Compiled, Error> {
        let Shader { module, declared, sources, .. } = shader;
        let refused = |error: spirv_emit::Error| Error::at(error.span(), error);
        let position_of = |span| position_in(sources?, span);
        let source = debug_source(sources, options, &position_of);
        let target = options.for_spirv();

        let prepared = spirv_emit::prepare(module, &target).map_err(refused)?;
        verify(prepared.module())?;
        let output = self.spirv.write(&prepared, source.as_ref()).map_err(refused)?;
        let reflection =
            declared.map(|it| Box::new(Reflection::of_prepared(&prepared, &output.ids, *it)));

        let code = match options.target {
            Target::SpirvAssembly => disassemble(&output.words)?,
            _ => Code::Words(output.words),
        };
        Ok(Compiled::new(code, Vec::new(), reflection))
    }

    #[inline(never)]
    fn glsl(
        &mut self,
        shader: Shader<'_>,
        version: glsl::Version,
        options: &Options,
        points: Option<&mut glsl::Points>,
    ) -> Result<Compiled, Error> {
        let Shader { module, declared, sources, origin } = shader;
        let refused = |error: glsl::Error| Error::at(error.span(), error);
        let line_of = |Span(offset)| Some(sources?.file_and_line(offset)?.1);
        let has_lines = options.line_directives || options.debug_source && !options.strip;
        let lines = has_lines.then_some(&line_of as glsl::Lines<'_>);
        let mut target = options.for_glsl(version, sources.and(options.profile));
        target.small_integers |=
            matches!(origin, Origin::Bytecode(bytes) if dxbc_parse::sm1::Shader::is_sm1(bytes));
        target.pipeline = points.as_deref().cloned();

        // Reflection needs the module unprepared, but the writer's errors are the better ones.
        let reflection = reflect(module, declared, options);
        let prepared = glsl::prepare(module, &target).map_err(refused)?;
        verify(prepared.module())?;
        let output = self.glsl.write(&prepared, lines).map_err(refused)?;

        let mut reflection = reflection?;
        if let Some(reflection) = &mut reflection {
            reflection.glsl = Some(output.interface.clone());
        }
        if let Some((points, taken)) = points.zip(output.pipeline) {
            *points = taken;
        }
        let compiled = Compiled::new(Code::Text(output.text), output.warnings, reflection);
        Ok(Compiled { glsl: Some(output.interface), ..compiled })
    }
}

#[inline(never)]
fn dxbc(shader: Shader<'_>, options: &Options) -> Result<Compiled, Error> {
    let Shader { module, declared, origin, .. } = shader;
    let output = match origin {
        Origin::Source(unit, linked) => {
            dxbc_emit::emit_source(module, unit, linked, options.for_dxbc())
        }
        Origin::Bytecode(bytes) => {
            let container = Container::parse(bytes, Checksum::Ignore).map_err(Error::new)?;
            dxbc_emit::emit_bytecode(module, &container, options.for_dxbc())
        }
    };
    let output = output.map_err(|error| Error::at(error.span(), error))?;
    Ok(Compiled::new(
        Code::Bytes(output.bytes),
        output.warnings,
        reflect(module, declared, options)?,
    ))
}

#[cfg(feature = "naga")]
#[inline(never)]
fn naga(Shader { module, declared, .. }: Shader<'_>, options: &Options) -> Result<Compiled, Error> {
    let refused = |error: naga_emit::Error| Error::at(error.span(), error);
    let (target, is_wgsl) = (options.for_naga(), options.target == Target::Wgsl);

    // Reflection needs the module unprepared, but the writer's errors are the better ones.
    let reflection = reflect(module, declared, options);
    let prepared = naga_emit::prepare(module, &target).map_err(refused)?;
    verify(prepared.module())?;
    let mut shader = prepared.build().map_err(refused)?;
    let text = shader.write().map_err(refused)?;

    let mut reflection = reflection?;
    if let Some(reflection) = &mut reflection {
        let entry_points = reflection.module.entry_points.iter_mut();
        entry_points.for_each(|it| it.name.clone_from(&shader.interface.entry_point));
        *if is_wgsl { &mut reflection.webgpu } else { &mut reflection.metal } =
            Some(shader.interface);
    }
    let compiled = Compiled::new(Code::Text(text), shader.warnings, reflection);
    Ok(Compiled { naga: is_wgsl.then(|| Box::new(shader.module)), ..compiled })
}

fn ir(Shader { module, declared, .. }: Shader<'_>, options: &Options) -> Result<Compiled, Error> {
    let entry = module.entry;
    dxbc_ir::optimise::remove_functions_but(module, entry.as_slice());
    dxbc_ir::optimise::remove_dead_code(module);
    verify(module)?;
    Ok(Compiled::new(
        Code::Text(module.to_string()),
        Vec::new(),
        reflect(module, declared, options)?,
    ))
}

pub(crate) fn capture(module: &mut Module, streams: &[StreamOutput]) -> Result<(), Error> {
    if streams.is_empty() {
        Ok(())
    } else {
        adapt::capture_outputs(module, streams).map_err(Error::new)
    }
}

/// The reflection for a target other than SPIR-V.
fn reflect(
    module: &Module,
    declared: Option<Box<Declarations>>,
    options: &Options,
) -> Result<Option<Box<Reflection>>, Error> {
    declared
        .map(|it| Reflection::of_module(module, *it, &options.for_spirv()).map(Box::new))
        .transpose()
}

/// Debug builds verify the module before a writer's passes and after them.
fn verify(module: &Module) -> Result<(), Error> {
    if cfg!(debug_assertions) { dxbc_ir::verify(module).map_err(Error::new) } else { Ok(()) }
}

fn disassemble(words: &[u32]) -> Result<Code, Error> {
    Ok(Code::Text(spirv_read::Module::from_words(words).map_err(Error::new)?.to_string()))
}

fn debug_source<'a>(
    sources: Option<&'a Sources>,
    options: &Options,
    position_of: &'a dyn Fn(Span) -> Option<SourcePosition>,
) -> Option<DebugSource<'a>> {
    let (major, minor) = options.profile.filter(|_| options.debug_source).map(Profile::model)?;
    let version = 100 * u32::from(major) + 10 * u32::from(minor);
    Some(DebugSource { files: sources?.texts().collect(), version, position_of })
}

fn position_in(sources: &Sources, Span(offset): Span) -> Option<SourcePosition> {
    let (file, line, column) = sources.position_in_text(offset)?;
    Some(SourcePosition { file, line, column })
}
