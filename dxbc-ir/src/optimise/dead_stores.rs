//! Dead stores to memory that other threads can see.
//!
//! Assumes that equal places have been shared, and that usage has been recorded. Guarantees that no
//! store is left to group-shared memory that nothing reads, and none that a later store replaces
//! before anything branches, waits or reads such memory.
//!
//! ```text
//! store @x, %1
//! store @y, %2     →    store @y, %2
//! store @x, %3          store @x, %3
//! ```

use super::Context;
use crate::{GlobalKind, ImageAction, Module, Op, Usage, Value};
use foldhash::{HashMap, HashSet};

/// The operands that say where an instruction writes a whole number, vector or texel of a resource.
pub(super) fn destination(module: &Module, value: Value) -> Option<[Value; 2]> {
    let operands = module.operands(value);
    match module[value].op {
        Op::Store => Some([operands[0]; 2]),
        Op::Image(image) if image.action == ImageAction::Store => {
            let given = image.operands(operands);
            Some([given.image, given.coordinate?])
        }
        _ => None,
    }
}

/// Whether a place is in group-shared memory that nothing reads.
pub(super) fn is_never_read(module: &Module, place: Value) -> bool {
    module.root_global(place).is_some_and(|global| {
        matches!(module[global].kind, GlobalKind::Shared)
            && !module.usage(global).contains(Usage::READ)
    })
}

pub(super) fn remove_dead_stores(cx: &mut Context<'_>) {
    let module = &*cx.module;
    let (mut unread, mut dead) = (HashMap::default(), HashSet::default());
    for value in module.body(cx.function) {
        let (op, first) = (module[value].op, module.operands(value).first().copied());
        let is_writable = |place: Value| {
            module[place].op.is_place()
                && module.root_global(place).is_none_or(|global| module[global].is_writable())
        };
        if matches!(op, Op::Store | Op::StoreLanes(_))
            && first.is_some_and(|it| is_never_read(module, it))
        {
            dead.insert(value);
        } else if let Some(destination) = destination(module, value) {
            dead.extend(unread.insert(destination, value));
        } else if op.has_effect() || !op.is_place() && first.is_some_and(is_writable) {
            // A new map, since clearing costs as much as the largest that it has been.
            unread = HashMap::default();
        }
    }
    if !dead.is_empty() {
        cx.module.retain(cx.function, |_, value| !dead.contains(&value));
    }
}

#[cfg(test)]
mod tests {
    use super::super::{after, remove_dead_code};

    #[test]
    fn a_store_stays_if_anything_may_read_it() {
        insta::assert_snapshot!(after(
            "compute shader
            @unread: uint, shared
            @x: uint, storage, u0
            @y: uint, storage, u1
            entry main() -> void
              store @unread, 1u
              store @x, 2u
              store @y, 3u
              store @x, 4u
              %seen: uint = load @y
              store @x, %seen
              return",
            |cx| {
                remove_dead_code(cx.module);
                super::remove_dead_stores(cx)
            }
        ));
    }
}
