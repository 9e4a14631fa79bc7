//! The guards of a stage's built-in inputs and outputs.

use super::Target;
use crate::{
    Builder, Builtin, Cursor, Flags, GlobalId, GlobalKind, Guard, InterpolateAt, Interpolation,
    Math, Module, Op, OutputPrimitive, Remedy, Sampling, Scalar, Side, Stage, Swizzle, Type, Usage,
    Value,
};

pub(super) fn guard_interface(module: &mut Module, target: Target<'_>) {
    let may_draw_points = match module.stage {
        Stage::Vertex => true,
        Stage::Geometry => module.modes.geometry.output == OutputPrimitive::Points,
        Stage::Pixel | Stage::Domain => false,
        Stage::Hull | Stage::Compute => return,
    };
    let (mut has_position, mut has_point_size) = (false, false);
    for global in module.global_ids() {
        let Some(varying) = module[global].varying() else { continue };
        let Some(builtin) = varying.builtin.filter(|_| module.usage(global).is_used()) else {
            continue;
        };
        match builtin {
            Builtin::VertexId => subtract_base(module, global, Guard::VertexBase, target),
            Builtin::InstanceId => subtract_base(module, global, Guard::InstanceBase, target),
            Builtin::Position if module.stage == Stage::Pixel => {
                correct_position(module, global, target)
            }
            Builtin::Position if varying.side.is_output() => {
                has_position |= module.usage(global).contains(Usage::WRITTEN);
                if let GlobalKind::Varying(position) = &mut module[global].kind {
                    position.invariant |= target.wants(Guard::Invariance);
                }
            }
            Builtin::Depth | Builtin::DepthGreater | Builtin::DepthLess
                if target.wants(Guard::DepthRange) =>
            {
                clamp_depth(module, global)
            }
            Builtin::PointSize => has_point_size |= module.usage(global).contains(Usage::WRITTEN),
            _ => {}
        }
    }
    if module.stage == Stage::Pixel && runs_per_sample(module) && target.wants(Guard::SampleInput) {
        center_inputs(module);
    }
    if may_draw_points && has_position && !has_point_size && target.wants(Guard::PointSize) {
        write_point_size(module);
    }
}

fn subtract_base(module: &mut Module, id: GlobalId, guard: Guard, target: Target<'_>) {
    let base = match (guard, target.remedy(guard)) {
        (_, Remedy::Native | Remedy::Omitted) => return,
        (_, Remedy::FromConstant) => return subtract_constant(module, id, guard),
        (Guard::VertexBase, Remedy::FromHost) => Builtin::HostBaseVertex,
        (Guard::VertexBase, _) => Builtin::BaseVertex,
        _ => Builtin::BaseInstance,
    };
    correct_loads(module, id, |b, number| {
        let place = use_builtin(b, Side::Input, base, Usage::READ);
        let base = b.load(place);
        b.math(Math::Sub, &[number, base])
    });
}

fn subtract_constant(module: &mut Module, id: GlobalId, guard: Guard) {
    let constant = if guard == Guard::VertexBase {
        Builder::BASE_VERTEX_ID
    } else {
        Builder::BASE_INSTANCE_ID
    };
    correct_loads(module, id, |b, number| {
        let zero = b.uint(0);
        let base = b.specialized(constant, zero);
        b.math(Math::Sub, &[number, base])
    });
}

fn correct_position(module: &mut Module, position: GlobalId, target: Target<'_>) {
    let inverts_w = target.wants(Guard::PositionW) && reads_w(module, position);
    let centers = target.wants(Guard::SamplePosition) && is_off_center(module, position);
    if !inverts_w && !centers {
        return;
    }
    correct_loads(module, position, |b, loaded| {
        let kept = if centers { 2 } else { 3 };
        let (mut start, mut w) = (b.swizzle(loaded, Swizzle::new(0..kept)), b.extract(loaded, 3));
        if centers {
            let corner = b.math(Math::Floor, &[start]);
            let parts = [b.math_with(Math::Add, corner, 0.5), b.extract(loaded, 2)];
            start = b.construct(Type::FLOAT4.with_width(3), &parts);
        }
        if inverts_w {
            let one = b.float(1.0);
            w = b.math(Math::Div, &[one, w]);
        }
        b.construct(Type::FLOAT4, &[start, w])
    });
}

/// Whether something other than `position` itself makes the shader run for each sample.
fn is_off_center(module: &Module, position: GlobalId) -> bool {
    !is_per_sample(module, position) && runs_per_sample(module)
}

fn is_per_sample(module: &Module, id: GlobalId) -> bool {
    module[id].varying().is_some_and(|it| {
        it.sampling == Sampling::Sample || it.builtin == Some(Builtin::SampleIndex)
    })
}

fn runs_per_sample(module: &Module) -> bool {
    module.global_ids().any(|id| is_per_sample(module, id))
}

/// Vulkan and OpenGL may interpolate a plain input anywhere in the pixel, so this says where.
fn center_inputs(module: &mut Module) {
    let is_plain = |module: &Module, id: GlobalId| {
        module[id].varying().is_some_and(|it| {
            (it.side, it.builtin, it.sampling) == (Side::Input, None, Sampling::Center)
                && it.interpolation != Interpolation::Flat
        })
    };
    for_each_instruction(module, |cursor, value| {
        let ty = cursor[value].ty;
        if let (Op::Load, &[place]) = (cursor[value].op, cursor.operands(value))
            && ty.scalar() == Some(Scalar::Float)
            && cursor.root_global(place).is_some_and(|id| is_plain(cursor, id))
        {
            let b = cursor.before();
            let offset = b.zero(Type::FLOAT4.with_width(2));
            let centered = b.emit(Op::Interpolate(InterpolateAt::Offset), ty, &[place, offset]);
            cursor.replace_in_place(centered);
        }
    });
}

fn clamp_depth(module: &mut Module, depth: GlobalId) {
    for_each_instruction(module, |cursor, value| {
        let inst = cursor[value];
        if let (Op::Store, &[place, written]) = (inst.op, cursor.operands(value))
            && cursor[place].op == Op::Global(depth)
            && !inst.flags.contains(Flags::GUARDED)
        {
            let clamped = cursor.before().math(Math::Saturate, &[written]);
            cursor.set_operand(value, 1, clamped);
            cursor.add_flags(value, Flags::GUARDED);
        }
    });
}

/// Whether anything but a choice of its other lanes uses a load of `position`.
fn reads_w(module: &Module, position: GlobalId) -> bool {
    let takes_w = |user: Value| {
        module.operands(user).iter().any(|&operand| is_bare_load(module, operand, position))
            && !matches!(module[user].op, Op::Swizzle(lanes) if lanes.extent().1 < 3)
    };
    module.reached_functions().iter().any(|&function| module.body(function).any(takes_w))
}

#[inline]
fn is_bare_load(module: &Module, value: Value, global: GlobalId) -> bool {
    let inst = &module[value];
    matches!(inst.op, Op::Load)
        && matches!(module[inst.held[0]].op, Op::Global(loaded) if loaded == global)
        && !inst.flags.contains(Flags::GUARDED)
}

/// Passes each load of a built-in through `correct`.
fn correct_loads(
    module: &mut Module,
    global: GlobalId,
    correct: impl Fn(&mut Builder<'_>, Value) -> Value,
) {
    for_each_instruction(module, |cursor, value| {
        if is_bare_load(cursor, value, global) {
            let b = cursor.before();
            let loaded = b.load(b.operands(value)[0]);
            b.add_flags(loaded, Flags::GUARDED);
            let corrected = correct(b, loaded);
            cursor.replace_in_place(corrected);
        }
    });
}

fn write_point_size(module: &mut Module) {
    let store = |b: &mut Builder<'_>| {
        let place = use_builtin(b, Side::Output, Builtin::PointSize, Usage::WRITTEN);
        let one = b.float(1.0);
        b.store(place, one);
    };
    if module.stage == Stage::Geometry {
        // Each vertex leaves the outputs undefined, and only stream 0 is rasterised.
        for_each_instruction(module, |cursor, value| {
            if matches!(cursor[value].op, Op::Emit(0)) {
                store(cursor.before());
            }
        });
    } else if let Some(entry) = module.entry {
        store(Cursor::new(module, entry).before());
    }
}

fn for_each_instruction(module: &mut Module, visit: impl Fn(&mut Cursor<'_>, Value)) {
    for index in 0..module.reached_functions().len() {
        let function = module.reached_functions()[index];
        let mut cursor = Cursor::new(module, function);
        while let Some(value) = cursor.advance() {
            visit(&mut cursor, value);
        }
    }
}

/// The place of a built-in, which is declared if need be and recorded as used.
fn use_builtin(b: &mut Builder<'_>, side: Side, builtin: Builtin, usage: Usage) -> Value {
    let global = b.builtin_port(side, builtin).global();
    b.globals[global.index()].usage |= Usage::NAMED | usage;
    b.global(global)
}
