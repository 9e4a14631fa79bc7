//! All of naga's module that is outside its functions.

mod buffers;
mod constants;
mod globals;
mod types;
mod varyings;

pub(crate) use buffers::Stored;
pub(crate) use types::{scalar, vector_size};
pub(crate) use varyings::Signature;

use crate::interface::{self, Interface};
use crate::{Error, Options, code, limits};
use dxbc_ir::{FunctionId, GlobalId, Module, Name, Stage, Value};
use foldhash::HashMap;
use naga::diagnostic_filter::{
    DiagnosticFilter, DiagnosticFilterNode, FilterableTriggeringRule, Severity,
    StandardFilterableTriggeringRule,
};
use naga::{Handle, Span};

/// naga's module while it is built, with what each part of the IR has become.
pub(crate) struct Declarations<'a> {
    pub(crate) ir: &'a Module,
    pub(crate) options: &'a Options,
    pub(crate) out: naga::Module,
    pub(crate) functions: HashMap<FunctionId, Handle<naga::Function>>,
    pub(crate) globals: HashMap<GlobalId, Handle<naga::GlobalVariable>>,
    /// The instruction being translated, which a refusal is about.
    pub(crate) current: Option<Value>,
    types: types::Known,
    buffers: buffers::Known,
    constants: constants::Known,
    /// The first thing that was found lacking. The walk goes on, and its result is dropped.
    refusal: Option<Error>,
}

pub(crate) fn translate(
    ir: &Module,
    options: &Options,
) -> Result<(naga::Module, Interface), Error> {
    let mut declared = Declarations {
        ir,
        options,
        out: naga::Module::default(),
        functions: HashMap::default(),
        globals: HashMap::default(),
        current: None,
        types: Default::default(),
        buffers: Default::default(),
        constants: Default::default(),
        refusal: None,
    };
    let resources = declared.declare_resources(interface::place_resources(ir, options)?);
    let signature = declared.declare_varyings();
    declared.allow_divergent_derivatives();
    for &id in ir.reached_functions() {
        if ir.entry == Some(id) {
            let function = code::entry_point(&mut declared, id, &signature);
            declared.add_entry_point(id, function);
        } else {
            let function = code::function(&mut declared, id);
            declared.functions.insert(id, declared.out.functions.append(function, Span::UNDEFINED));
        }
    }
    let interface = Interface::of(&mut declared, resources, &signature);
    declared.refusal.map_or(Ok((declared.out, interface)), Err)
}

impl Declarations<'_> {
    pub(crate) fn refuse(&mut self, what: &'static str) {
        let span = self.current.and_then(|value| self.ir.span(value));
        self.refusal.get_or_insert(Error::lacks(self.options.language, what, span));
    }

    pub(crate) fn name(&self, name: Name, otherwise: &str) -> Option<String> {
        Some(identifier(&self.ir[name]).unwrap_or_else(|| otherwise.to_owned()))
    }

    /// Direct3D takes derivatives in any flow, and WGSL only where it is told to.
    fn allow_divergent_derivatives(&mut self) {
        if self.ir.reached_code().any(|value| self.ir[value].op.needs_neighbours()) {
            let rule = StandardFilterableTriggeringRule::DerivativeUniformity;
            let triggering_rule = FilterableTriggeringRule::Standard(rule);
            let inner = DiagnosticFilter { new_severity: Severity::Off, triggering_rule };
            let node = DiagnosticFilterNode { inner, parent: None };
            self.out.diagnostic_filter_leaf =
                Some(self.out.diagnostic_filters.append(node, Span::UNDEFINED));
        }
    }

    fn add_entry_point(&mut self, id: FunctionId, mut function: naga::Function) {
        let name = self.options.entry_name.as_deref().unwrap_or(&self.ir[self.ir[id].name]);
        let name = identifier(name).unwrap_or_else(|| "main".to_owned());
        function.name = Some(name.clone());
        let (stage, workgroup_size) = match self.ir.stage {
            Stage::Compute => (naga::ShaderStage::Compute, self.ir.modes.workgroup_size),
            Stage::Pixel => (naga::ShaderStage::Fragment, [0; 3]),
            _ => (naga::ShaderStage::Vertex, [0; 3]),
        };
        // In WGSL it is left only where it changes nothing.
        let is_early = self.ir.modes.early_tests && self.options.language != crate::Language::Wgsl;
        self.out.entry_points.push(naga::EntryPoint {
            name,
            stage,
            early_depth_test: is_early.then_some(naga::EarlyDepthTest::Force),
            workgroup_size,
            workgroup_size_overrides: None,
            function,
            mesh_info: None,
            task_payload: None,
            incoming_ray_payload: None,
        });
    }
}

/// The letters and digits of a name, joined by single underscores. naga's writers see to reserved words.
pub(crate) fn identifier(name: &str) -> Option<String> {
    let words = name.split(|letter: char| !letter.is_ascii_alphanumeric());
    let mut joined = words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join("_");
    joined.truncate(limits::NAME_BYTES);
    joined.contains(|letter: char| letter.is_ascii_alphabetic()).then_some(joined)
}
