//! The operations and constants that WGSL has no words for.
//!
//! It has no test for NaN or infinity, no unordered comparison, no unsigned negation and no high product, and a constant that is not finite is an
//! error. Such a constant's bits go through a variable, which makes it a run-time value.
//!
//! ```text
//! %2 = is_nan %1        →    %2 = gt (and (bitcast %1), 0x7fffffff), 0x7f800000
//! %3 = mul %1, inf           %bits = variable 0x7f800000
//!                            %3 = mul %1, (bitcast (load %bits))
//! ```

use super::rewrite;
use crate::{Builder, Cursor, GlobalKind, Math, Module, Op, Scalar, Type, Value};
use foldhash::{HashMap, HashSet};

const INFINITY: u32 = 0x7f80_0000;

pub(super) fn spell_out(module: &mut Module) {
    rewrite(module, |cursor, value| {
        let inst = cursor[value];
        let Some([first, second, _]) = inst.padded_operands() else { return };
        let takes_floats = cursor[first].ty.scalar() == Some(Scalar::Float);
        let result = match inst.op {
            Op::Math(Math::MulHigh) => high_product(cursor.before(), first, second),
            Op::Math(Math::Neg) if inst.ty.scalar() == Some(Scalar::Uint) => {
                let b = cursor.before();
                let zero = b.zero(inst.ty);
                b.emit(Op::Math(Math::Sub), inst.ty, &[zero, first])
            }
            _ if !takes_floats => return,
            Op::Math(Math::IsNan) => compare_magnitude(cursor.before(), Math::Gt, first),
            Op::Math(Math::IsInf) => compare_magnitude(cursor.before(), Math::Eq, first),
            Op::Math(Math::Ne) => not_equal(cursor.before(), first, second),
            Op::Convert if inst.ty.scalar() == Some(Scalar::Bool) => {
                let b = cursor.before();
                let zero = b.zero(b.ty(first));
                not_equal(b, first, zero)
            }
            _ => return,
        };
        cursor.replace(result);
    });
    let specials = special_constants(module);
    if !specials.is_empty() {
        initialise_at_entry(module, &specials);
        hide(module, &specials);
    }
}

fn compare_magnitude(b: &mut Builder<'_>, test: Math, float: Value) -> Value {
    let bits = b.bitcast(float, Scalar::Uint);
    let magnitude = b.math_with(Math::And, bits, 0x7fff_ffff);
    b.math_with(test, magnitude, INFINITY)
}

/// naga makes `!=` false for NaN. The builder would fold these two back into one.
fn not_equal(b: &mut Builder<'_>, left: Value, right: Value) -> Value {
    let is_equal = b.math(Math::Eq, &[left, right]);
    b.emit(Op::Math(Math::Not), b.ty(is_equal), &[is_equal])
}

/// From halves of words (Warren, "Hacker's Delight", section 8-2).
fn high_product(b: &mut Builder<'_>, left: Value, right: Value) -> Value {
    let low = |b: &mut Builder<'_>, word| b.math_with(Math::And, word, 0xffff);
    let high = |b: &mut Builder<'_>, word| b.math_with(Math::Shr, word, 16);
    let [[left_low, left_high], [right_low, right_high]] =
        [left, right].map(|word| [low(b, word), high(b, word)]);
    // The product of the low halves is unsigned, whatever the type.
    let lowest = b.math(Math::Mul, &[left_low, right_low]);
    let carry = high(b, lowest);
    let carry = low(b, carry);
    let first = b.math(Math::Mad, &[left_high, right_low, carry]);
    let (first_low, first_high) = (low(b, first), high(b, first));
    let second = b.math(Math::Mad, &[left_low, right_high, first_low]);
    let second_high = high(b, second);
    let sum = b.math(Math::Mad, &[left_high, right_high, first_high]);
    b.math(Math::Add, &[sum, second_high])
}

/// The name for the bits of a float that a literal cannot be trusted with. The shortest digits of
/// the greatest float are above it, and are refused. A denormal literal may be flushed.
fn special_name(bits: u32) -> Option<&'static str> {
    match f32::from_bits(bits).abs() {
        number if number.is_nan() => Some("nan_bits"),
        f32::INFINITY => Some("infinity_bits"),
        f32::MAX => Some("greatest_bits"),
        number => number.is_subnormal().then_some("denormal_bits"),
    }
}

/// The constants that are, or hold, such a float. The parts of a constant are made before it.
fn special_constants(module: &Module) -> HashSet<Value> {
    let mut specials = HashSet::default();
    for value in (0..module.value_count() as u32).map(Value) {
        let is_special = match (module[value].op, module[value].ty) {
            (Op::Literal(bits), Type::FLOAT) => special_name(bits.0).is_some(),
            (Op::Composite, _) => module.operands(value).iter().any(|it| specials.contains(it)),
            _ => false,
        };
        specials.extend(is_special.then_some(value));
    }
    specials
}

fn initialise_at_entry(module: &mut Module, specials: &HashSet<Value>) {
    let Some(entry) = module.entry else { return };
    let mut cursor = Cursor::new(module, entry);
    for id in cursor.global_ids() {
        if let GlobalKind::Private(Some(initial)) = cursor[id].kind
            && specials.contains(&initial)
            && cursor.usage(id).is_used()
        {
            (cursor[id].kind, cursor[id].is_constant) = (GlobalKind::Private(None), false);
            let b = cursor.before();
            let place = b.global(id);
            b.store(place, initial);
        }
    }
}

/// Builds each at the top of each function that names it, where all of its code sees it.
fn hide(module: &mut Module, specials: &HashSet<Value>) {
    for function in module.reached_functions().to_vec() {
        let code: Vec<Value> = module.body(function).collect();
        let (mut cursor, mut built) = (Cursor::new(module, function), HashMap::default());
        for user in code {
            for position in 0..cursor.operands(user).len() {
                let operand = cursor.operands(user)[position];
                if specials.contains(&operand) {
                    let hidden = at_run_time(cursor.before(), operand, specials, &mut built);
                    cursor.set_operand(user, position, hidden);
                }
            }
        }
    }
    crate::optimise::remove_dead_code(module);
}

fn at_run_time(
    b: &mut Builder<'_>,
    constant: Value,
    specials: &HashSet<Value>,
    built: &mut HashMap<Value, Value>,
) -> Value {
    if !specials.contains(&constant) {
        return constant;
    }
    if let Some(&known) = built.get(&constant) {
        return known;
    }
    let value = match b.literal(constant).map(|bits| bits as u32) {
        Some(bits) => {
            let (name, word) = (b.name(special_name(bits).unwrap_or_default()), b.uint(bits));
            let variable = b.variable(name, Type::UINT, Some(word));
            let word = b.load(variable);
            b.bitcast(word, Scalar::Float)
        }
        None => {
            let mut parts = b.operands(constant).to_vec();
            parts.iter_mut().for_each(|part| *part = at_run_time(b, *part, specials, built));
            b.construct(b.ty(constant), &parts)
        }
    };
    built.insert(constant, value);
    value
}
