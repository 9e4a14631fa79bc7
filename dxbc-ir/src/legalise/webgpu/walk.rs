//! Ways through a module that the passes share.

use crate::optimise::remove_dead_code;
use crate::{Cursor, GlobalId, GlobalKind, Module, Resource, Value};

pub(super) fn resource_mut(module: &mut Module, id: GlobalId) -> Option<&mut Resource> {
    if let GlobalKind::Resource(resource) = &mut module[id].kind { Some(resource) } else { None }
}

/// The resources in use.
pub(super) fn resources(module: &Module) -> Vec<(GlobalId, Resource)> {
    let used = module.global_ids().filter(|&id| module.usage(id).is_used());
    used.filter_map(|id| Some((id, *module[id].resource()?))).collect()
}

/// The first instruction that names a global, which is where a message about it belongs.
pub fn first_use(module: &Module, id: GlobalId) -> Option<Value> {
    let is_it = |&operand: &Value| module.root_global(operand) == Some(id);
    module.reached_code().find(|&value| module.operands(value).iter().take(2).any(is_it))
}

/// Visits each instruction that the entry point reaches, and then removes what has become dead.
pub(super) fn try_rewrite<E>(
    module: &mut Module,
    mut visit: impl FnMut(&mut Cursor<'_>, Value) -> Result<(), E>,
) -> Result<(), E> {
    for function in module.reached_functions().to_vec() {
        let mut cursor = Cursor::new(module, function);
        while let Some(value) = cursor.advance() {
            visit(&mut cursor, value)?;
        }
    }
    remove_dead_code(module);
    Ok(())
}

pub(super) fn rewrite(module: &mut Module, mut visit: impl FnMut(&mut Cursor<'_>, Value)) {
    let Ok(()) = try_rewrite::<std::convert::Infallible>(module, |cursor, value| {
        visit(cursor, value);
        Ok(())
    });
}
