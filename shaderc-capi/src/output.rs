//! The code that a call gives, and the passes of an effect that use it.

use crate::dxsc_reflection;
use crate::store::Store;
use shaderc_cli::arguments::Reflected;
use shaderc_cli::reflect::effect::{EffectReflection, Pass, Technique};
use shaderc_cli::reflect::{PipelineReflection, Reflection};
use shaderc_cli::{Code, Compiled, Diagnostic, Effect, Error, Pipeline, json};
use std::ffi::{c_char, c_void};
use std::ptr;

/// What the data of an output is.
#[repr(C)]
pub enum dxsc_format {
    /// There is none, as from `dxsc_reflect`.
    DXSC_FORMAT_NONE = 0,
    /// SPIR-V, aligned as `uint32_t`.
    DXSC_FORMAT_SPIRV = 1,
    /// UTF-8, followed by a NUL that the size leaves out.
    DXSC_FORMAT_TEXT = 2,
    /// A DXBC container.
    DXSC_FORMAT_DXBC = 3,
}

/// One shader.
#[repr(C)]
pub struct dxsc_output {
    /// What `data` is.
    pub format: dxsc_format,
    /// Its code.
    pub data: *const c_void,
    /// The bytes of its code.
    pub size: usize,
    /// What it needs from its host, or NULL if it was not reflected.
    pub reflection: *const dxsc_reflection,
    /// In an effect, the name that the JSON has for its file; otherwise NULL.
    pub name: *const c_char,
}

/// Shaders that run together.
#[repr(C)]
pub struct dxsc_variant {
    /// Their positions among the result's outputs, in the order in which they run.
    pub outputs: *const usize,
    /// How many there are.
    pub output_count: usize,
}

/// One draw of an effect. Its states and annotations are in the JSON.
#[repr(C)]
pub struct dxsc_pass {
    /// The name of its technique's `fxgroup`, or NULL.
    pub group: *const c_char,
    /// The name of its technique, or NULL.
    pub technique: *const c_char,
    /// Its name, or NULL.
    pub name: *const c_char,
    /// Usually one. A pass that chooses from arrays has one for each choice, in the order of the
    /// JSON's `variants`, and a compute shader has its own.
    pub variants: *const dxsc_variant,
    /// How many there are.
    pub variant_count: usize,
}

/// What any call gives, still in the library's types.
#[derive(Default)]
pub(crate) struct Product {
    pub(crate) code: Vec<Option<Code>>,
    pub(crate) described: Option<Described>,
    pub(crate) diagnostics: Vec<Diagnostic>,
}

/// The reflection of a whole result.
pub(crate) enum Described {
    Shader(Box<Reflection>),
    /// With that of each stage, in the order of the inputs.
    Pipeline(Box<PipelineReflection>, Vec<Option<Box<Reflection>>>),
    Effect(Box<EffectReflection>),
}

impl Product {
    pub(crate) fn of_shader(Compiled { code, warnings, reflection, .. }: Compiled) -> Product {
        let described = reflection.map(Described::Shader);
        Product { code: vec![Some(code)], described, diagnostics: warnings }
    }

    pub(crate) fn of_pipeline(pipeline: Pipeline) -> Product {
        let (mut code, mut stages, mut diagnostics) = (Vec::new(), Vec::new(), Vec::new());
        for (_, compiled) in pipeline.stages {
            code.push(Some(compiled.code));
            stages.push(compiled.reflection);
            diagnostics.extend(compiled.warnings);
        }
        let described = Some(Described::Pipeline(pipeline.reflection.into(), stages));
        Product { code, described, diagnostics }
    }

    pub(crate) fn of_effect(Effect { reflection, modules, warnings, .. }: Effect) -> Product {
        let code = modules.into_iter().map(|module| Some(module.code)).collect();
        Product {
            code,
            described: Some(Described::Effect(reflection.into())),
            diagnostics: warnings,
        }
    }

    pub(crate) fn of_reflection(Reflected { reflection, warnings, .. }: Reflected) -> Product {
        let described = Some(Described::Shader(reflection.into()));
        Product { code: vec![None], described, diagnostics: warnings }
    }

    pub(crate) fn of_listing(listing: String) -> Product {
        Product { code: vec![Some(Code::Text(listing))], ..Product::default() }
    }

    pub(crate) fn of_error(error: Error) -> Product {
        Product { diagnostics: error.diagnostics, ..Product::default() }
    }
}

impl Described {
    pub(crate) fn json(&self) -> String {
        match self {
            Described::Shader(shader) => json::reflection(shader),
            Described::Pipeline(pipeline, _) => json::reflection(pipeline),
            Described::Effect(effect) => json::reflection(effect),
        }
    }

    fn of_output(&self, position: usize) -> Option<&Reflection> {
        match self {
            Described::Shader(shader) => Some(shader),
            Described::Pipeline(_, stages) => stages[position].as_deref(),
            Described::Effect(effect) => Some(&effect.modules[position].reflection),
        }
    }

    pub(crate) fn effect(&self) -> Option<&EffectReflection> {
        if let Described::Effect(effect) = self { Some(effect) } else { None }
    }
}

impl dxsc_output {
    pub(crate) fn new(
        position: usize,
        code: Option<Code>,
        described: Option<&Described>,
        store: &mut Store,
    ) -> dxsc_output {
        use dxsc_format::*;
        let (format, size, data) = match code {
            None => (DXSC_FORMAT_NONE, 0, ptr::null()),
            Some(Code::Words(words)) => {
                (DXSC_FORMAT_SPIRV, size_of_val(&*words), store.keep(words).cast())
            }
            Some(Code::Text(text)) => {
                (DXSC_FORMAT_TEXT, text.len(), store.keep((text + "\0").into_bytes()).cast())
            }
            Some(Code::Bytes(bytes)) => (DXSC_FORMAT_DXBC, bytes.len(), store.keep(bytes).cast()),
        };
        let reflection = described.and_then(|described| described.of_output(position));
        let effect = described.and_then(Described::effect);
        dxsc_output {
            format,
            data,
            size,
            reflection: store
                .array(reflection.as_slice(), |it, store| dxsc_reflection::new(it, store)),
            name: store.text_or_null(effect.map(|effect| &*effect.modules[position].file)),
        }
    }
}

impl dxsc_pass {
    pub(crate) fn all(effect: &EffectReflection, store: &mut Store) -> Vec<dxsc_pass> {
        let mut passes = Vec::new();
        for technique in &effect.techniques {
            passes.extend(
                technique.passes.iter().map(|pass| Self::new(effect, technique, pass, store)),
            );
        }
        passes
    }

    fn new(
        effect: &EffectReflection,
        technique: &Technique,
        pass: &Pass,
        store: &mut Store,
    ) -> dxsc_pass {
        dxsc_pass {
            group: store.text_or_null(technique.group.as_deref()),
            technique: store.text_or_null(technique.name.as_deref()),
            name: store.text_or_null(pass.name.as_deref()),
            variants: store.array(&pass.variants, |variant, store| {
                let modules = &effect.pipelines[variant.pipeline].modules;
                dxsc_variant { outputs: store.keep(modules.clone()), output_count: modules.len() }
            }),
            variant_count: pass.variants.len(),
        }
    }
}
