//! Indices past an array of a stated length in a buffer: a read gives 0 and a write is dropped.
//!
//! Direct3D gives 0 past the end of a constant buffer. WebGPU may give any other element, and Metal
//! checks nothing. Assumes that no array or struct is loaded or stored whole.
//!
//! ```text
//! %2 = load @cb[%1]    →    %ok = lt %1, 64
//!                           %2 = select %ok, (load @cb[select %ok, %1, 0]), 0
//! ```

use super::rewrite;
use crate::analysis::Hazards;
use crate::{
    BufferKind, Builder, Flags, GlobalId, Hint, Math, Module, Op, Scalar, Type, TypeKind, Value,
};
use foldhash::HashSet;

/// The steps into arrays of buffers whose index may be past the end.
fn doubtful_steps(module: &Module) -> Vec<Value> {
    let mut hazards = Hazards::default();
    let may_leave = |&value: &Value| {
        let (Op::Access, &[array, index]) = (module[value].op, module.operands(value)) else {
            return false;
        };
        let TypeKind::Array(_, Some(length)) = module.types.kind(module[array].ty) else {
            return false;
        };
        module.root_global(array).is_some_and(|id| module[id].buffer().is_some())
            && !hazards.is_at_most(module, index, length - 1)
    };
    module.reached_code().filter(may_leave).collect()
}

/// The constant buffers in which an index may run on into other members, as Direct3D lets it. Only an
/// array of words can do the same.
pub(super) fn reaching_other_members(module: &Module) -> Vec<GlobalId> {
    let arrays = doubtful_steps(module).into_iter().map(|step| module.operands(step)[0]);
    let buffers =
        arrays.filter(|&it| !ends_buffer(module, it)).filter_map(|it| module.root_global(it));
    buffers
        .filter(|&id| module[id].buffer().is_some_and(|it| it.kind != BufferKind::Storage))
        .collect()
}

fn ends_buffer(module: &Module, place: Value) -> bool {
    let (Op::Access, &[whole, index]) = (module[place].op, module.operands(place)) else {
        return true;
    };
    let parts = module.types.part_count(module[whole].ty);
    module.literal(index).is_some_and(|it| it + 1 == parts.into()) && ends_buffer(module, whole)
}

pub(super) fn guard(module: &mut Module) {
    let doubtful = HashSet::from_iter(doubtful_steps(module));
    if doubtful.is_empty() {
        return;
    }
    rewrite(module, |cursor, access| {
        let (inst, mut operands) = (cursor[access], cursor.operands(access).to_vec());
        if !matches!(inst.op, Op::Load | Op::Store | Op::StoreLanes(_) | Op::Atomic(_)) {
            return;
        }
        let b = cursor.before();
        let Some(Tested { place, is_inside }) = test(b, operands[0], &doubtful) else { return };
        operands[0] = place;
        if inst.op == Op::Load && inst.ty.width() > 0 {
            let (read, zero) = (b.load(place), b.zero(inst.ty));
            let result = b.select(is_inside, read, zero);
            return cursor.replace(result);
        }
        b.begin_if(is_inside, Hint::None);
        let result = b.emit(inst.op, inst.ty, &operands);
        b.add_flags(result, inst.flags - Flags::GUARDED);
        b.end();
        if inst.ty == Type::VOID {
            return cursor.remove();
        }
        let zero = b.zero(inst.ty);
        let result = b.result(&[result, zero]);
        cursor.replace(result);
    });
}

/// A place that exists, and whether it is the one that was asked for.
struct Tested {
    place: Value,
    is_inside: Value,
}

/// `None` if no step on the way to `place` is doubtful.
fn test(b: &mut Builder<'_>, place: Value, doubtful: &HashSet<Value>) -> Option<Tested> {
    let (Op::Access, &[base, index]) = (b[place].op, b.operands(place)) else { return None };
    let outer = test(b, base, doubtful);
    if !doubtful.contains(&place) {
        return outer.map(|outer| Tested { place: b.access(outer.place, index), ..outer });
    }
    let (index, first) = (b.bitcast(index, Scalar::Uint), b.uint(0));
    let exists = b.math_with(Math::Lt, index, b.types.part_count(b.ty(base)));
    let index = b.select(exists, index, first);
    Some(Tested {
        place: b.access(outer.as_ref().map_or(base, |it| it.place), index),
        is_inside: outer.map_or(exists, |it| b.math(Math::And, &[it.is_inside, exists])),
    })
}
