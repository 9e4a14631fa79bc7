//! The calls that take an input and give a result.

use crate::boundary::{Outcome, cleared, given, guard, slice, text};
use crate::dxsc_status::{self, *};
use crate::include::Opener;
use crate::output::Product;
use crate::{dxsc_options, dxsc_result};
use shaderc_cli::arguments::Request;
use shaderc_cli::{Compiler, Error, Floats, Includes, Input, StageInput};
use std::ffi::{c_char, c_int, c_void};
use std::mem::MaybeUninit;
use std::sync::{Mutex, MutexGuard, TryLockError};

/// Keeps its memory from one shader to the next. No result depends on an earlier one.
#[derive(Default)]
pub struct dxsc_compiler(Mutex<Compiler>);

/// The contents of a file: bytecode, or HLSL in any encoding that the command reads.
#[repr(C)]
pub struct dxsc_input {
    /// Its bytes, at any alignment.
    pub data: *const c_void,
    /// How many there are.
    pub size: usize,
    /// Its name or path, for messages and to find includes beside it. NULL is allowed.
    pub name: *const c_char,
}

/// One stage of a pipeline.
#[repr(C)]
pub struct dxsc_stage_input {
    /// Its HLSL or bytecode.
    pub input: dxsc_input,
    /// The profile of HLSL, such as "vs_5_0"; NULL for bytecode.
    pub profile: *const c_char,
    /// The entry point of HLSL; NULL for "main".
    pub entry: *const c_char,
}

/// How a listing of bytecode shows floats.
#[repr(C)]
pub enum dxsc_floats {
    /// With six decimals, as fxc does.
    DXSC_FLOATS_SIX_DECIMALS = 0,
    /// With more where six would lose bits.
    DXSC_FLOATS_EXACT = 1,
}

/// Makes a compiler.
#[unsafe(no_mangle)]
pub extern "C" fn dxsc_compiler_create(
    compiler: Option<&mut MaybeUninit<Option<Box<dxsc_compiler>>>>,
) -> dxsc_status {
    guard(|| {
        *cleared(compiler)? = Some(Box::default());
        Ok(())
    })
}

/// Frees a compiler. Its results live on. NULL is allowed.
#[unsafe(no_mangle)]
pub extern "C" fn dxsc_compiler_destroy(compiler: Option<Box<dxsc_compiler>>) {
    drop(compiler);
}

/// Compiles one shader, or does what `-P`, `--root-signature` or `--dump` asks. The result has one
/// output.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dxsc_compile(
    compiler: Option<&dxsc_compiler>,
    options: Option<&dxsc_options>,
    input: Option<&dxsc_input>,
    result: Option<&mut MaybeUninit<Option<Box<dxsc_result>>>>,
) -> dxsc_status {
    run(options, result, |request, includes| {
        // SAFETY: The caller's input is valid during the call.
        let file = unsafe { File::read(given(input)?) }?;
        let compiled = request.compile(&mut *given(compiler)?.claim()?, file.input(includes));
        Ok(Ending { name: file.name, product: compiled.map(Product::of_shader) })
    })
}

/// Compiles and links the stages of one pipeline, given in any order. The result has an output for
/// each, in the same order. The options must have no `-T` or `-E`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dxsc_compile_pipeline(
    options: Option<&dxsc_options>,
    stages: *const dxsc_stage_input,
    count: usize,
    result: Option<&mut MaybeUninit<Option<Box<dxsc_result>>>>,
) -> dxsc_status {
    run(options, result, |request, includes| {
        // SAFETY: The caller gives `count` stages.
        let stages = unsafe { slice(stages, count) }?;
        // SAFETY: Each is valid during the call.
        let stages = stages.iter().map(|stage| unsafe { Stage::read(stage) });
        let stages = stages.collect::<Outcome<Vec<_>>>()?;
        let input = |at: usize| stages[at].input(includes).map_err(|it| it.in_stage(at));
        let inputs: Result<Vec<_>, _> = (0..count).map(input).collect();
        let pipeline = inputs.and_then(|inputs| request.compile_pipeline(&inputs));
        let failed = pipeline.as_ref().err().and_then(Error::stage).unwrap_or(0);
        let name = stages.get(failed).ok_or(DXSC_ERROR_RANGE)?.file.name;
        Ok(Ending { name, product: pipeline.map(Product::of_pipeline) })
    })
}

/// Compiles every pass of an effect, whose profile `-T` gives. The result has the passes, and an output
/// for each shader.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dxsc_compile_effect(
    options: Option<&dxsc_options>,
    input: Option<&dxsc_input>,
    result: Option<&mut MaybeUninit<Option<Box<dxsc_result>>>>,
) -> dxsc_status {
    run(options, result, |request, includes| {
        // SAFETY: The caller's input is valid during the call.
        let file = unsafe { File::read(given(input)?) }?;
        let effect = request.compile_effect(file.input(includes));
        Ok(Ending { name: file.name, product: effect.map(Product::of_effect) })
    })
}

/// Reflects SPIR-V from any compiler as it is, and bytecode or HLSL as it would compile. The result
/// has one output, without code.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dxsc_reflect(
    compiler: Option<&dxsc_compiler>,
    options: Option<&dxsc_options>,
    input: Option<&dxsc_input>,
    result: Option<&mut MaybeUninit<Option<Box<dxsc_result>>>>,
) -> dxsc_status {
    run(options, result, |request, includes| {
        // SAFETY: The caller's input is valid during the call.
        let file = unsafe { File::read(given(input)?) }?;
        let reflected = request.reflect(&mut *given(compiler)?.claim()?, file.input(includes));
        Ok(Ending { name: file.name, product: reflected.map(Product::of_reflection) })
    })
}

/// Lists bytecode or SPIR-V. `floats` is a `dxsc_floats`, and of the options only `--no-checksum`
/// counts. The result has one output, of text.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dxsc_disassemble(
    options: Option<&dxsc_options>,
    input: Option<&dxsc_input>,
    floats: c_int,
    result: Option<&mut MaybeUninit<Option<Box<dxsc_result>>>>,
) -> dxsc_status {
    run(options, result, |request, _| {
        let floats = match floats {
            _ if floats == dxsc_floats::DXSC_FLOATS_SIX_DECIMALS as c_int => Floats::SixDecimals,
            _ if floats == dxsc_floats::DXSC_FLOATS_EXACT as c_int => Floats::Exact,
            _ => return Err(DXSC_ERROR_RANGE),
        };
        // SAFETY: The caller's input is valid during the call.
        let file = unsafe { File::read(given(input)?) }?;
        let listing = shaderc_cli::disassemble(file.bytes, request.options.checksum, floats);
        Ok(Ending { name: file.name, product: listing.map(Product::of_listing) })
    })
}

/// What came of a call whose arguments were sound.
struct Ending<'a> {
    /// The file to name in a message that has no place of its own.
    name: &'a str,
    product: Result<Product, Error>,
}

fn run<'a>(
    options: Option<&dxsc_options>,
    result: Option<&mut MaybeUninit<Option<Box<dxsc_result>>>>,
    work: impl FnOnce(&Request, &dyn Includes) -> Outcome<Ending<'a>>,
) -> dxsc_status {
    guard(|| {
        let (result, options) = (cleared(result)?, given(options)?);
        let includes = Opener::new(options);
        let Ending { name, product } = work(&options.request, &includes)?;
        let outcome = if product.is_ok() { Ok(()) } else { Err(DXSC_ERROR_COMPILATION) };
        let product = product.unwrap_or_else(Product::of_error);
        *result = Some(Box::new(dxsc_result::new(product, name, &includes.into_names())));
        outcome
    })
}

impl dxsc_compiler {
    fn claim(&self) -> Outcome<MutexGuard<'_, Compiler>> {
        match self.0.try_lock() {
            Ok(compiler) => Ok(compiler),
            Err(TryLockError::WouldBlock) => Err(DXSC_ERROR_BUSY),
            Err(TryLockError::Poisoned(after_panic)) => {
                let mut compiler = after_panic.into_inner();
                *compiler = Compiler::default();
                self.0.clear_poison();
                Ok(compiler)
            }
        }
    }
}

struct File<'a> {
    bytes: &'a [u8],
    name: &'a str,
}

impl<'a> File<'a> {
    /// # Safety
    /// The pointers of `input` are null, or valid as long as it is.
    unsafe fn read(input: &'a dxsc_input) -> Outcome<File<'a>> {
        // SAFETY: That is what the caller promises.
        let (bytes, name) = unsafe { (slice(input.data.cast(), input.size)?, text(input.name)?) };
        Ok(File { bytes, name: name.unwrap_or("<input>") })
    }

    fn input(&self, includes: &'a dyn Includes) -> Input<'a> {
        Input::from(self.bytes).named(self.name).with_includes(includes)
    }
}

struct Stage<'a> {
    file: File<'a>,
    profile: Option<&'a str>,
    entry: Option<&'a str>,
}

impl<'a> Stage<'a> {
    /// # Safety
    /// The pointers of `stage` are null, or valid as long as it is.
    unsafe fn read(stage: &'a dxsc_stage_input) -> Outcome<Stage<'a>> {
        // SAFETY: That is what the caller promises.
        let (file, profile, entry) =
            unsafe { (File::read(&stage.input)?, text(stage.profile)?, text(stage.entry)?) };
        Ok(Stage { file, profile, entry })
    }

    fn input(&self, includes: &'a dyn Includes) -> Result<StageInput<'a>, Error> {
        let input = self.file.input(includes);
        let Some(profile) = self.profile else { return Ok(StageInput::bytecode(input)) };
        Ok(StageInput::source(
            input,
            profile.parse().map_err(Error::new)?,
            self.entry.unwrap_or("main"),
        ))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_compiler_is_usable_after_a_panic() {
        let compiler = dxsc_compiler::default();
        let status = guard(|| {
            let _claimed = compiler.claim()?;
            panic!("a fault")
        });
        assert_eq!(status, DXSC_ERROR_INTERNAL);
        assert!(compiler.claim().is_ok() && !compiler.0.is_poisoned());
    }
}
