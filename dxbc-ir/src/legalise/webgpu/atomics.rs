//! Atomic operations on plain words.
//!
//! In WGSL a word is atomic by its type, which also says whether `min` and `max` are signed. So
//! memory that has atomic operations becomes nothing but integers, read and written one at a time,
//! and a comparison of the other sign is a loop.
//!
//! ```text
//! %2 = atomic.signed_max @word, %1    →    loop: %seen = carried (load @word), %2
//!                                            %2 = atomic.compare_exchange @word, (max %seen, %1), %seen
//!                                            break if (eq %2, %seen)
//! ```

use super::rewrite;
use crate::{Atomic, Builder, Exit, GlobalId, Hint, Math, Module, Op, Scalar, Type, Usage, Value};
use std::collections::BTreeSet;

fn is_atomic(module: &Module, id: GlobalId) -> bool {
    module.usage(id).contains(Usage::ATOMIC) && module[id].image().is_none()
}

/// The memories with atomic operations that hold more than integers, or are copied whole.
pub(super) fn mixed_memories(module: &Module) -> BTreeSet<GlobalId> {
    let is_mixed =
        |&id: &GlobalId| !matches!(module.types.innermost(module[id].ty), Type::INT | Type::UINT);
    let copied = |value: Value| {
        let (Op::Load | Op::Store, &[place, ..]) = (module[value].op, module.operands(value))
        else {
            return None;
        };
        module.root_global(place).filter(|_| module[place].ty.is_aggregate())
    };
    let mixed =
        module.global_ids().filter(is_mixed).chain(module.reached_code().filter_map(copied));
    mixed.filter(|&id| is_atomic(module, id)).collect()
}

pub(super) fn match_signs(module: &mut Module) {
    if !module.global_ids().any(|id| is_atomic(module, id)) {
        return;
    }
    rewrite(module, |cursor, value| {
        let (math, kind) = match (cursor[value].op, cursor[value].ty) {
            (Op::Atomic(Atomic::SignedMin), Type::UINT) => (Math::Min, Scalar::Int),
            (Op::Atomic(Atomic::SignedMax), Type::UINT) => (Math::Max, Scalar::Int),
            (Op::Atomic(Atomic::UnsignedMin), Type::INT) => (Math::Min, Scalar::Uint),
            (Op::Atomic(Atomic::UnsignedMax), Type::INT) => (Math::Max, Scalar::Uint),
            _ => return,
        };
        let old = by_exchanging(cursor.before(), value, math, kind);
        cursor.replace(old);
    });
}

fn by_exchanging(b: &mut Builder<'_>, atomic: Value, math: Math, kind: Scalar) -> Value {
    let (place, operand) = (b.operands(atomic)[0], b.operands(atomic)[1]);
    let first = b.load(place);
    b.begin_loop(Hint::None);
    let seen = b.carried(first);
    let compared = [seen, operand].map(|it| b.bitcast(it, kind));
    let chosen = b.math(math, &compared);
    let wanted = b.bitcast(chosen, b.ty(place).scalar().unwrap_or(kind));
    let old = b.atomic(Atomic::CompareExchange, place, wanted, Some(seen));
    let is_done = b.math(Math::Eq, &[old, seen]);
    b.exit_if(Exit::Break, is_done, true);
    b.set_carried(seen, &[first, old]);
    b.end();
    b.result(&[old])
}
