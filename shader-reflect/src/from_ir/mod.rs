//! The model from the IR. `spirv-emit` decides how Vulkan sees a module, and writes by the same rules.

mod entry;
mod resources;
pub(crate) mod types;

use crate::{Declaration, Declarations, ModuleReflection, Reflection, SpecializationConstant};
use dxbc_ir::{GlobalId, Module};
use spirv_emit::Ids;
use spirv_emit::interface::{Constant, Interface};
use spirv_read::Id;

/// What the records of one shader are made from.
struct Shader<'a> {
    module: &'a Module,
    interface: &'a Interface,
    ids: &'a Ids<'a>,
    declared: &'a Declarations,
}

pub(crate) fn reflect(
    module: &Module,
    interface: &Interface,
    ids: &Ids<'_>,
    declared: Declarations,
) -> Reflection {
    let shader = Shader { module, interface, ids, declared: &declared };
    let reflected = ModuleReflection {
        entry_points: vec![shader.entry_point()],
        resources: shader.resources(),
        push_constants: shader.push_constants(),
        specialization_constants: shader.constants(),
        capabilities: interface.capabilities.iter().map(|&it| it.into()).collect(),
        extensions: interface.extensions.iter().map(|&it| it.to_owned()).collect(),
        ..ModuleReflection::default()
    };
    let in_use = interface.resources.iter().map(|resource| as_declared(module, resource.global));
    let mut reflection = Reflection::new(reflected, declared.into_direct3d(in_use));
    reflection.host.add_needs_of(module, interface);
    reflection
}

/// The global that the input declares, of which a pass may have made several.
fn as_declared(module: &Module, id: GlobalId) -> GlobalId {
    module[id].resource().and_then(|it| it.origin).map_or(id, |origin| origin.global)
}

impl Shader<'_> {
    fn declaration(&self, id: GlobalId) -> Option<&Declaration> {
        self.declared.of(as_declared(self.module, id))
    }

    fn constants(&self) -> Vec<SpecializationConstant> {
        let record = |from: &Constant| {
            let mut constant = SpecializationConstant::default();
            constant.id = Id(self.ids.constant(from.number));
            constant.constant_id = from.number;
            let name = self.module.specialization_name(from.number);
            constant.name = name.map_or_else(String::new, |it| self.module[it].to_owned());
            constant.ty = types::plain(self.module, from.ty);
            constant.default = from.default;
            constant
        };
        let mut constants: Vec<_> = self.interface.constants.iter().map(record).collect();
        constants.sort_by_key(|constant| constant.id);
        constants
    }
}
