//! Reflection of SPIR-V, beside SPIRV-Reflect. Both sides parse, reflect and free.

use crate::probe;
use crate::timing::{Comparison, interleave};
use shader_tests::{corpus, validate};
use spirv_reflect::ffi;
use std::hint::black_box;
use std::mem::MaybeUninit;

pub(crate) const PROBE: &str = "--probe-spirv-reflect";

fn peer(words: &[u32]) {
    let mut module = MaybeUninit::zeroed();
    // The call copies `words` and fills `module`, which is destroyed only if that succeeded.
    unsafe {
        let result = ffi::spvReflectCreateShaderModule(
            size_of_val(words),
            words.as_ptr().cast(),
            module.as_mut_ptr(),
        );
        assert_eq!(result, ffi::SpvReflectResult_SPV_REFLECT_RESULT_SUCCESS);
        ffi::spvReflectDestroyShaderModule(module.as_mut_ptr());
    }
}

pub(crate) fn probe(file: &str) {
    peer(&validate::to_words(&std::fs::read(file).unwrap()));
}

pub(crate) fn compare() -> Comparison {
    let modules: Vec<_> = corpus::table("spirv")
        .into_iter()
        .filter(|row| probe::passes(PROBE, row.path("file")))
        .map(|row| validate::to_words(&row.bytes("file")))
        .collect();
    let ours = |words: &Vec<u32>| {
        drop(black_box(
            spirv_read::Module::from_words(words).and_then(|module| module.reflect()).unwrap(),
        ))
    };
    interleave(&modules, ours, |words| peer(words))
}
