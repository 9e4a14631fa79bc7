//! Gives vertex and pixel shaders an interface that WebGPU can describe.
//!
//! WebGPU has one varying for each location, and wants the same type on both sides. So each register
//! becomes four lanes of its first element's kind, unless a linker has matched the stages already. A
//! register keeps its location, so stages that are compiled apart still fit. A vertex shader always
//! gets a position.
//!
//! ```text
//! out float2 a @1.x; out float b @1.z;    →    out float4 a @1;
//! store @b, %1                                 store @a.z, %1
//! ```

use super::{Consumer, rewrite};
use crate::{
    Builder, Builtin, Cursor, Fixes, GlobalId, GlobalKind, Interpolation, Math, Module, Op,
    Placement, Scalar, Side, Stage, Swizzle, Type, Value, Varying,
};
use std::collections::BTreeMap;

/// Where an element is in the varying that holds its whole register.
#[derive(Clone, Copy)]
struct Home {
    whole: GlobalId,
    first: u32,
}

pub(super) fn make_plain(module: &mut Module, consumer: Consumer, fixes: Fixes) {
    let mut homes = BTreeMap::new();
    let mut registers = registers(module);
    registers.retain(|_, parts| !is_plain(module, parts));
    for parts in registers.into_values() {
        let whole = join(module, &parts);
        homes.extend(parts.iter().map(|&(id, it)| (id, Home { whole, first: it.component })));
    }
    if module.stage == Stage::Vertex {
        ensure_position(module);
        if consumer != Consumer::Metal && !fixes.contains(Fixes::POINT_SIZE) {
            drop_point_size(module);
        }
    }
    rewrite(module, |cursor, access| {
        if matches!(cursor[access].op, Op::Load | Op::Store | Op::StoreLanes(_))
            && let Some(id) = cursor.root_global(cursor.operands(access)[0])
            && let Some(&home) = homes.get(&id)
        {
            redirect(cursor, access, home);
        }
    });
}

/// The elements of each register but a vertex's attributes, in the order of their components.
fn registers(module: &Module) -> BTreeMap<(bool, u32), Vec<(GlobalId, Varying)>> {
    let mut registers = BTreeMap::<_, Vec<_>>::new();
    for id in module.global_ids() {
        let Some(&varying) = module[id].varying().filter(|it| it.builtin.is_none()) else {
            continue;
        };
        if varying.side.is_output() || module.stage == Stage::Pixel {
            let parts = registers.entry((varying.side.is_output(), varying.location)).or_default();
            parts.push((id, varying));
        }
    }
    registers.values_mut().for_each(|parts| parts.sort_by_key(|it| it.1.component));
    registers
}

fn is_plain(module: &Module, parts: &[(GlobalId, Varying)]) -> bool {
    let &[(id, varying)] = parts else { return false };
    varying.component == 0 && (module[id].ty.width() == 4 || varying.placement == Placement::Linked)
}

/// The first element gives the register its name, its kind of number and its modes.
fn join(module: &mut Module, parts: &[(GlobalId, Varying)]) -> GlobalId {
    let (mut whole, mut varying) = (module[parts[0].0], parts[0].1);
    (varying.component, varying.invariant) = (0, parts.iter().any(|it| it.1.invariant));
    if parts.iter().any(|it| it.1.interpolation == Interpolation::Flat) {
        varying.interpolation = Interpolation::Flat;
    }
    (whole.ty, whole.kind) = (whole.ty.with_width(4), GlobalKind::Varying(varying));
    parts.iter().for_each(|&(id, _)| module[id].kind = GlobalKind::Private(None));
    module.add_global(whole)
}

fn redirect(cursor: &mut Cursor<'_>, access: Value, Home { whole, first }: Home) {
    let (inst, operands) = (cursor[access], cursor.operands(access).to_vec());
    let b = cursor.before();
    let mut place = b.global(whole);
    let lanes = match (inst.op, b[operands[0]].op) {
        (_, Op::Access) => {
            let lane = b.math_with(Math::Add, b.operands(operands[0])[1], first);
            place = b.access(place, lane);
            Swizzle::new([0])
        }
        (Op::StoreLanes(lanes), _) => Swizzle::new(lanes.lanes().map(|lane| first + lane)),
        _ => Swizzle::new(first..first + b.ty(operands[0]).width()),
    };
    if let Some(&value) = operands.get(1) {
        let bits = bits_as(b, value, b.ty(place));
        b.store_lanes(place, lanes, bits);
        return cursor.remove();
    }
    let register = b.load(place);
    let part = b.swizzle(register, lanes);
    let value = bits_as(b, part, inst.ty);
    cursor.replace(value);
}

fn bits_as(b: &mut Builder<'_>, value: Value, like: Type) -> Value {
    b.bitcast(value, like.scalar().unwrap_or(Scalar::Float))
}

fn find_builtin(module: &Module, builtin: Builtin) -> Option<GlobalId> {
    let is_it = |it: &Varying| it.builtin == Some(builtin);
    module.global_ids().find(|&id| module[id].varying().is_some_and(is_it))
}

/// Direct3D would rasterise nothing without one, and primitives with all corners at zero have no area.
fn ensure_position(module: &mut Module) {
    let is_written =
        find_builtin(module, Builtin::Position).is_some_and(|id| module.usage(id).is_used());
    let Some(entry) = module.entry.filter(|_| !is_written) else { return };
    let mut cursor = Cursor::new(module, entry);
    let b = cursor.before();
    let position = b.builtin_port(Side::Output, Builtin::Position).global();
    let (place, nowhere) = (b.global(position), b.zero(Type::FLOAT4));
    b.store(place, nowhere);
}

fn drop_point_size(module: &mut Module) {
    if let Some(id) = find_builtin(module, Builtin::PointSize) {
        module[id].kind = GlobalKind::Private(None);
    }
}
