//! What a call gave, and the functions that show it.

use crate::boundary::{cleared, given, guard};
use crate::dxsc_status::{self, DXSC_ERROR_NO_REFLECTION};
use crate::output::{Described, Product};
use crate::store::{Store, c_string};
use crate::{dxsc_diagnostic, dxsc_output, dxsc_pass};
use std::ffi::{CString, c_char};
use std::mem::MaybeUninit;
use std::sync::OnceLock;

/// The outputs and diagnostics of one call.
pub struct dxsc_result {
    outputs: Vec<dxsc_output>,
    passes: Vec<dxsc_pass>,
    diagnostics: Vec<dxsc_diagnostic>,
    included_files: Vec<*const c_char>,
    messages: CString,
    described: Option<Described>,
    json: OnceLock<CString>,
    /// What the fields above point into.
    _store: Store,
}

impl dxsc_result {
    /// `input` is the name of the input.
    pub(crate) fn new(product: Product, input: &str, included_files: &[String]) -> dxsc_result {
        let (Product { code, described, diagnostics }, mut store) = (product, Store::default());
        let output =
            |(position, code)| dxsc_output::new(position, code, described.as_ref(), &mut store);
        let effect = described.as_ref().and_then(Described::effect);
        let messages = diagnostics.iter().map(|it| shaderc_cli::message(Some(input), it));
        dxsc_result {
            outputs: code.into_iter().enumerate().map(output).collect(),
            passes: effect.map(|effect| dxsc_pass::all(effect, &mut store)).unwrap_or_default(),
            diagnostics: diagnostics
                .iter()
                .map(|it| dxsc_diagnostic::new(it, input, &mut store))
                .collect(),
            included_files: included_files.iter().map(|name| store.text(name)).collect(),
            messages: c_string(&messages.collect::<String>()),
            described,
            json: OnceLock::new(),
            _store: store,
        }
    }
}

/// Frees a result and all that it showed. NULL is allowed.
#[unsafe(no_mangle)]
pub extern "C" fn dxsc_result_destroy(result: Option<Box<dxsc_result>>) {
    drop(result);
}

/// Shows the shaders. After an error there are none.
#[unsafe(no_mangle)]
pub extern "C" fn dxsc_result_outputs(
    result: Option<&dxsc_result>,
    outputs: Option<&mut MaybeUninit<*const dxsc_output>>,
    count: Option<&mut MaybeUninit<usize>>,
) -> dxsc_status {
    show(result.map(|result| &*result.outputs), outputs, count)
}

/// Shows the passes of an effect, technique after technique. Other results have none.
#[unsafe(no_mangle)]
pub extern "C" fn dxsc_result_passes(
    result: Option<&dxsc_result>,
    passes: Option<&mut MaybeUninit<*const dxsc_pass>>,
    count: Option<&mut MaybeUninit<usize>>,
) -> dxsc_status {
    show(result.map(|result| &*result.passes), passes, count)
}

/// Shows the errors and warnings.
#[unsafe(no_mangle)]
pub extern "C" fn dxsc_result_diagnostics(
    result: Option<&dxsc_result>,
    diagnostics: Option<&mut MaybeUninit<*const dxsc_diagnostic>>,
    count: Option<&mut MaybeUninit<usize>>,
) -> dxsc_status {
    show(result.map(|result| &*result.diagnostics), diagnostics, count)
}

/// The errors and warnings as the command prints them; "" if there are none, as for NULL.
#[unsafe(no_mangle)]
pub extern "C" fn dxsc_result_messages(result: Option<&dxsc_result>) -> *const c_char {
    result.map_or(c"", |result| &result.messages).as_ptr()
}

/// Shows the names of the included files, each once, in the order first read. After an error, those
/// that were read until then.
#[unsafe(no_mangle)]
pub extern "C" fn dxsc_result_included_files(
    result: Option<&dxsc_result>,
    names: Option<&mut MaybeUninit<*const *const c_char>>,
    count: Option<&mut MaybeUninit<usize>>,
) -> dxsc_status {
    show(result.map(|result| &*result.included_files), names, count)
}

/// Shows all that is known of the shader, pipeline or effect, as the JSON of `--reflection`.
#[unsafe(no_mangle)]
pub extern "C" fn dxsc_result_reflection_json(
    result: Option<&dxsc_result>,
    json: Option<&mut MaybeUninit<*const c_char>>,
) -> dxsc_status {
    guard(|| {
        let (json, result) = (cleared(json)?, given(result)?);
        let described = result.described.as_ref().ok_or(DXSC_ERROR_NO_REFLECTION)?;
        *json = result.json.get_or_init(|| c_string(&described.json())).as_ptr();
        Ok(())
    })
}

fn show<T>(
    items: Option<&[T]>,
    start: Option<&mut MaybeUninit<*const T>>,
    count: Option<&mut MaybeUninit<usize>>,
) -> dxsc_status {
    guard(|| {
        let (start, count) = (cleared(start), cleared(count));
        let (start, count, items) = (start?, count?, given(items)?);
        if !items.is_empty() {
            (*start, *count) = (items.as_ptr(), items.len());
        }
        Ok(())
    })
}
