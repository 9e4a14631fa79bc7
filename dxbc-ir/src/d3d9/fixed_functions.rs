//! The half-pixel offset and the alpha test, which read what the host sets in the buffer `$State`.
//!
//! Each pass wraps the entry point in a new one, which sees the output once it is final.
//!
//! ```text
//! fn main { store @position, … }    →    fn body { store @written, … }
//!                                        fn main { body(); store @position, shift(load @written) }
//! ```

use crate::optimise::remove_dead_code;
use crate::{
    Builder, Builtin, GlobalId, GlobalKind, Hint, Math, Module, Op, Register, RegisterClass,
    Scalar, Side, Stage, Swizzle, Type, Value, Varying,
};

/// Where `$State` is bound: after the [register files](super::RegisterFile). It has the `float2`
/// `d3d_viewport_size` and then the `float` `d3d_alpha_reference`.
pub const STATE_REGISTER: Register =
    Register { class: RegisterClass::Constant, index: 3, space: 0 };

#[derive(Clone, Copy)]
enum State {
    ViewportSize,
    AlphaReference,
}

/// When a pixel passes the alpha test, as `D3DCMPFUNC` says it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::EnumString, strum::IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
pub enum Comparison {
    /// No pixel passes.
    Never,
    /// Its alpha is less than the reference.
    Less,
    /// It is equal.
    Equal,
    /// It is no greater.
    LessEqual,
    /// It is greater.
    Greater,
    /// It differs.
    NotEqual,
    /// It is no less.
    GreaterEqual,
    /// Every pixel passes.
    Always,
}

/// Moves a vertex shader's position right and down by half a pixel, since Direct3D 9 has its pixel
/// centres at whole numbers. Other stages stay as they are.
pub fn shift_half_pixel(module: &mut Module) {
    let is_position = |it: &Varying| it.builtin == Some(Builtin::Position);
    let Some(position) = find_output(module, Stage::Vertex, is_position) else { return };
    finish_output(module, position, |b, position| {
        let size = load_state(b, State::ViewportSize);
        // Clip space is two units wide, and its y points up. The shift falls short of a half by 1/128,
        // so that an edge which ran through pixel centres cannot be rounded past them.
        let step = 63.0f32 / 64.0;
        let steps = b.constant(b.ty(size), [step, -step, 0.0, 0.0].map(|it| it.to_bits().into()));
        let (shift, w) = (b.math(Math::Div, &[steps, size]), b.extract(position, 3));
        let (shift, xy) = (b.math(Math::Mul, &[shift, w]), b.swizzle(position, Swizzle::new(0..2)));
        let parts = [b.math(Math::Add, &[xy, shift]), b.swizzle(position, Swizzle::new(2..4))];
        b.construct(Type::FLOAT4, &parts)
    });
}

/// Discards the pixels whose alpha in target 0 fails `comparison` with the reference, which runs from 0
/// to 1. Both are rounded to 255ths, in which Direct3D 9 takes the reference, but the alpha is not clamped.
/// Other stages stay as they are.
pub fn test_alpha(module: &mut Module, comparison: Comparison) {
    let is_first_target = |it: &Varying| it.builtin.is_none() && it.location == 0;
    let Some(target) = find_output(module, Stage::Pixel, is_first_target) else { return };
    let math = match comparison {
        Comparison::Always => return,
        Comparison::Never => None,
        Comparison::Less => Some(Math::Lt),
        Comparison::Equal => Some(Math::Eq),
        Comparison::LessEqual => Some(Math::Le),
        Comparison::Greater => Some(Math::Gt),
        Comparison::NotEqual => Some(Math::Ne),
        Comparison::GreaterEqual => Some(Math::Ge),
    };
    finish_output(module, target, |b, colour| {
        let passes = match math {
            Some(math) => {
                let alpha =
                    if b.ty(colour).width() == 4 { b.extract(colour, 3) } else { b.float(1.0) };
                let reference = load_state(b, State::AlphaReference);
                let sides = [alpha, reference].map(|side| in_255ths(b, side));
                b.math(math, &sides)
            }
            None => b.bool(false),
        };
        let fails = b.math(Math::Not, &[passes]);
        b.begin_if(fails, Hint::None);
        b.emit(Op::Discard, Type::VOID, &[]);
        b.end();
        colour
    });
}

fn in_255ths(b: &mut Builder<'_>, value: Value) -> Value {
    let value = b.convert(value, Scalar::Float);
    let scaled = b.math_with(Math::Mul, value, 255);
    let raised = b.math_with(Math::Add, scaled, 0.5);
    b.math(Math::Floor, &[raised])
}

fn find_output(module: &Module, stage: Stage, is_it: fn(&Varying) -> bool) -> Option<GlobalId> {
    let is_output = |it: &Varying| it.side == Side::Output && is_it(it);
    module
        .global_ids()
        .find(|&id| module.stage == stage && module[id].varying().is_some_and(is_output))
}

/// Passes the last value of an output through `finish`.
fn finish_output(
    module: &mut Module,
    written: GlobalId,
    finish: impl FnOnce(&mut Builder<'_>, Value) -> Value,
) {
    let Some(body) = module.entry else { return };
    let output = module.add_global(module[written]);
    (module[written].name, module[written].kind) =
        (module.name("written"), GlobalKind::Private(None));
    let mut b = Builder::new(module);
    let name = b[body].name;
    b.entry = Some(b.begin_function(name, Type::VOID, &[]));
    b.call(body, &[]);
    let [written, output] = [written, output].map(|global| b.global(global));
    let value = b.load(written);
    let value = finish(&mut b, value);
    b.store(output, value);
    b.end_function();
    remove_dead_code(module);
}

/// Declares `$State`, which no stage reads twice.
fn load_state(b: &mut Builder<'_>, state: State) -> Value {
    let members =
        [("d3d_viewport_size", Type::FLOAT.with_width(2)), ("d3d_alpha_reference", Type::FLOAT)];
    let global = b.declare_host_buffer("$State", STATE_REGISTER, &members);
    let place = b.global(global);
    let place = b.member(place, state as u32);
    b.load(place)
}
