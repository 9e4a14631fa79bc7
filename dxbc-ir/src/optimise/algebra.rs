//! Algebraic rules: what an instruction comes to when only some of its operands are known.
//!
//! The builder folds what is wholly constant. These rules are tried on each instruction that
//! propagation, inlining or unrolling passes. Each gives the same bits for every input, unless the
//! arithmetic is [`Arithmetic::Relaxed`] and the instruction is not `precise`.
//!
//! ```text
//! %2 = and false, %1          →    false
//! %4 = lt 4, (min %3, 4)           false
//! %6 = mul %5, 0.0                 0.0, if relaxed
//! ```

use super::by_rows;
use super::foregone::{self, Outcome};
use crate::edit::{Simplify, Values};
use crate::{BufferKind, Builder, Flags, GlobalKind, Inst, Math, Module, Op, Scalar, Type, Value};
use smallvec::SmallVec;

/// How many instructions deep a search for a constant goes; it keeps each rule constant in time.
const DEPTH: u32 = 4;

/// Which rules may be applied to floats.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Arithmetic {
    /// None that changes a result, as for bytecode.
    #[default]
    Exact,
    /// Also fxc's, outside `precise`: a product with 0 is 0, and a factor of 1 and a term of 0 go.
    Relaxed,
    /// Only those of fxc's `/Od`, where an operation keeps its operands even if one of them decides it.
    Unoptimised,
}

impl Arithmetic {
    /// The rules that fxc follows with or without `/Od`.
    pub fn of_fxc(skips_optimisation: bool) -> Arithmetic {
        if skips_optimisation { Arithmetic::Unoptimised } else { Arithmetic::Relaxed }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Rules {
    pub(super) arithmetic: Arithmetic,
    /// Whether values keep the names that the source gave them, which hide them from the builder.
    pub(super) keeps_names: bool,
}

impl Simplify for Rules {
    fn simplify(&self, b: &mut Builder<'_>, inst: Inst, operands: &[Value]) -> Option<Value> {
        match (inst.op, operands) {
            (Op::Let(_), &[value]) if !self.keeps_names => Some(value),
            (Op::Load, &[place]) => table_entry(b, place),
            (Op::Swizzle(swizzle), &[vector]) if may_have_known_lane(b, vector, DEPTH) => {
                let lanes = swizzle.lanes().map(|lane| known_part(b, vector, lane, DEPTH));
                let lanes: SmallVec<[Value; 4]> = lanes.collect::<Option<_>>()?;
                Some(b.construct(inst.ty, &lanes))
            }
            (Op::Extract(index), &[whole]) => known_part(b, whole, index, DEPTH).or_else(|| {
                let index = b.uint(index);
                load_of_part(b, whole, index)
            }),
            (Op::Index, &[whole, index]) => load_of_part(b, whole, index),
            (Op::Image(image), _) => {
                let mut given = image.operands(operands);
                given.offset.take_if(|&mut offset| b.constant_lanes(offset) == Some([0; 4]))?;
                let (image, operands) = given.pack(image.action, image.feedback);
                Some(b.emit(Op::Image(image), inst.ty, &operands))
            }
            (Op::Math(math), _) if self.arithmetic == Arithmetic::Unoptimised => {
                let is_precise = inst.flags.contains(Flags::PRECISE);
                (!is_precise).then(|| by_rows::expand(b, math, operands))?
            }
            (Op::Math(math), _) => {
                let is_float = b.ty(*operands.last()?).scalar().is_none_or(Scalar::is_float);
                let may_relax =
                    self.arithmetic == Arithmetic::Relaxed && !inst.flags.contains(Flags::PRECISE);
                exact(b, math, inst.ty, operands).or_else(|| {
                    (may_relax || !is_float).then(|| relaxed(b, math, inst.ty, operands))?
                })
            }
            _ => None,
        }
    }
}

fn unnamed(module: &Module, mut value: Value) -> Value {
    for _ in 0..DEPTH {
        if let Op::Let(_) = module[value].op {
            value = module.operands(value)[0];
        }
    }
    value
}

/// What a constant global holds at a place whose indices are all known.
fn table_entry(b: &mut Builder<'_>, place: Value) -> Option<Value> {
    match (b[place].op, b.operands(place)) {
        (Op::Global(global), _) if b[global].is_constant => match b[global].kind {
            GlobalKind::Private(initial) => initial,
            _ => None,
        },
        (Op::Access, &[base, index]) if b[index].op.is_constant() => {
            let whole = table_entry(b, base)?;
            Some(b.index(whole, index))
        }
        _ => None,
    }
}

/// Loads just one part of what was loaded whole from a constant buffer.
fn load_of_part(b: &mut Builder<'_>, whole: Value, index: Value) -> Option<Value> {
    let is_load = b[whole].op == Op::Load && b.ty(whole).is_aggregate();
    let place = *b.operands(whole).first().filter(|_| is_load)?;
    (b[b.root_global(place)?].buffer()?.kind != BufferKind::Storage).then(|| {
        let part = b.access(place, index);
        b.load(part)
    })
}

/// The lane, row, element or member `index` of `value`, if that part is a constant.
fn known_part(b: &mut Builder<'_>, value: Value, index: u32, depth: u32) -> Option<Value> {
    let inst = b[value];
    if inst.op.is_constant() {
        return Some(b.extract(value, index));
    }
    let depth = depth.checked_sub(1).filter(|_| inst.ty.width() != 1)?;
    let operand = |b: &Builder<'_>, position: usize| b.operands(value)[position];
    match inst.op {
        Op::Let(_) => known_part(b, operand(b, 0), index, depth),
        Op::Swizzle(swizzle) => known_part(b, operand(b, 0), swizzle.lane(index), depth),
        Op::Construct if inst.ty.width() == 0 => {
            Some(operand(b, index as usize)).filter(|&part| b[part].op.is_constant())
        }
        Op::Construct => {
            let (part, lane) = b.lane_source(value, index)?;
            known_part(b, part, lane, depth)
        }
        Op::Result if b.operands(value).len() <= DEPTH as usize => {
            let first = known_part(b, operand(b, 0), index, depth)?;
            let mut others = 1..b.operands(value).len();
            others
                .all(|at| known_part(b, operand(b, at), index, depth) == Some(first))
                .then_some(first)
        }
        Op::Math(Math::Select) => {
            let if_true = known_part(b, operand(b, 1), index, depth)?;
            (known_part(b, operand(b, 2), index, depth) == Some(if_true)).then_some(if_true)
        }
        _ if b.is_by_lane(value) => {
            let lanes =
                (0..b.operands(value).len()).map(|at| known_part(b, operand(b, at), index, depth));
            let lanes: SmallVec<[Value; 3]> = lanes.collect::<Option<_>>()?;
            let lane = b.rebuild(inst.with_width(1), &lanes);
            b[lane].op.is_constant().then_some(lane)
        }
        _ => None,
    }
}

/// Whether [`known_part`] is worth asking about each lane of a vector.
fn may_have_known_lane(module: &Module, value: Value, depth: u32) -> bool {
    let (inst, operands) = (&module[value], module.operands(value));
    let may_be_known = |&operand: &Value| may_have_known_lane(module, operand, depth - 1);
    match inst.op {
        op if op.is_constant() => true,
        _ if depth == 0 || inst.ty.width() == 1 => false,
        Op::Construct => operands.iter().any(may_be_known),
        Op::Math(Math::Select) => operands[1..].iter().all(may_be_known),
        Op::Let(_) | Op::Swizzle(_) | Op::Result => operands.first().is_some_and(may_be_known),
        _ => module.is_by_lane(value) && operands.iter().all(may_be_known),
    }
}

/// The rules that hold for every kind of number.
fn exact(b: &mut Builder<'_>, math: Math, ty: Type, operands: &[Value]) -> Option<Value> {
    match (math, operands) {
        (Math::Neg | Math::Not, &[inner]) if b[inner].op == Op::Math(math) => {
            Some(b.operands(inner)[0])
        }
        (Math::Abs | Math::Saturate, &[inner]) if b[inner].op == Op::Math(math) => Some(inner),
        (Math::Any | Math::All, &[vector]) => {
            let decisive = b.bool(math == Math::Any);
            (0..b.ty(vector).width())
                .any(|lane| known_part(b, vector, lane, DEPTH) == Some(decisive))
                .then_some(decisive)
        }
        (Math::Select, &[_, left, right]) | (Math::And | Math::Or, &[left, right])
            if left == right =>
        {
            Some(left)
        }
        (Math::Select, &[condition, left, right]) if b.ty(condition) == ty => {
            (is_all(b, left, 1.0) && is_all(b, right, 0.0)).then_some(condition)
        }
        (Math::Lt | Math::Le, &[low, high]) | (Math::Gt | Math::Ge, &[high, low]) => {
            let ceiling =
                ceiling(b, high).filter(|_| b[low].op.is_constant() && ty == Type::BOOL)?;
            let is_strict = matches!(math, Math::Lt | Math::Gt);
            let may_hold = b.math(if is_strict { Math::Lt } else { Math::Le }, &[low, ceiling]);
            (b.literal(may_hold) == Some(0)).then_some(may_hold)
        }
        _ => None,
    }
}

/// The constant that a `min` or `clamp` keeps `value` from exceeding.
pub(super) fn ceiling(module: &Module, value: Value) -> Option<Value> {
    let value = unnamed(module, value);
    let is_number = |&bound: &Value| match (module[bound].ty, module.literal(bound)) {
        (Type::FLOAT, Some(bits)) => !f32::from_bits(bits as u32).is_nan(),
        (ty, bits) => bits.is_some() && ty != Type::DOUBLE,
    };
    match (module[value].op, module.operands(value)) {
        (Op::Math(Math::Min), bounds) | (Op::Math(Math::Clamp), [_, _, bounds @ ..]) => {
            bounds.iter().copied().find(is_number)
        }
        _ => None,
    }
}

/// The number that a constant has in every lane, as the bits of a double, which tell -0 from 0.
#[inline]
fn uniform_bits(module: &Module, value: Value) -> Option<u64> {
    let (lanes, scalar) = (module.constant_lanes(value)?, module[value].ty.scalar()?);
    (lanes == [lanes[0]; 4]).then(|| foregone::number(scalar, lanes[0]).to_bits())
}

/// Whether `value` is a constant with `number` in every lane.
fn is_all(module: &Module, value: Value, number: f64) -> bool {
    uniform_bits(module, value) == Some(number.to_bits())
}

/// The rules that hold for floats only if they are finite.
fn relaxed(b: &mut Builder<'_>, math: Math, ty: Type, operands: &[Value]) -> Option<Value> {
    let may_be_nan = |operand| foregone::may_be_nan(b, operand);
    match foregone::outcome(b, math, operands, |left, right| left == right, may_be_nan) {
        Some(Outcome::Number(number)) => Some(b.number(ty, number)),
        Some(Outcome::Operand(kept)) => Some(kept),
        None => with_constant(b, math, ty, operands)
            .or_else(|| without_cancelled_lanes(b, math, operands))
            .or_else(|| by_rows::expand(b, math, operands)),
    }
}

fn with_constant(b: &mut Builder<'_>, math: Math, ty: Type, operands: &[Value]) -> Option<Value> {
    if !operands.iter().any(|&operand| b[operand].op.is_constant()) {
        return None;
    }
    b.absorb_into_zero(math, operands).or_else(|| neutral(b, math, ty, operands))
}

/// A product in which the lanes that meet a constant 0 are 0 too, so that what fed them is dead.
fn without_cancelled_lanes(b: &mut Builder<'_>, math: Math, operands: &[Value]) -> Option<Value> {
    let (Math::Mul | Math::Dot | Math::Mad, &[left, right, ..]) = (math, operands) else {
        return None;
    };
    if b.ty(left).width() < 2 || b.ty(left) != b.ty(right) {
        return None;
    }
    let cancelled = [cancel_lanes(b, left, right), cancel_lanes(b, right, left)];
    if cancelled == [None; 2] {
        return None;
    }
    let mut operands = Values::from_slice(operands);
    operands[0] = cancelled[0].unwrap_or(left);
    operands[1] = cancelled[1].unwrap_or(right);
    Some(b.math(math, &operands))
}

/// `vector` with 0 in each unknown lane where `factors` has a constant 0, if it has such a lane.
fn cancel_lanes(b: &mut Builder<'_>, vector: Value, factors: Value) -> Option<Value> {
    if !may_have_known_lane(b, factors, DEPTH) {
        return None;
    }
    let ty = b.ty(vector);
    let zero = b.zero(ty.with_width(1));
    let is_cancelled = |&lane: &u32| {
        known_part(b, factors, lane, DEPTH) == Some(zero)
            && known_part(b, vector, lane, DEPTH).is_none()
    };
    let cancelled: SmallVec<[u32; 4]> = (0..ty.width()).filter(is_cancelled).collect();
    if cancelled.is_empty() {
        return None;
    }
    let lane = |lane| if cancelled.contains(&lane) { zero } else { b.extract(vector, lane) };
    let lanes: Values = (0..ty.width()).map(lane).collect();
    Some(b.construct(ty, &lanes))
}

/// The rules for operands that are 0 or 1.
fn neutral(b: &mut Builder<'_>, math: Math, ty: Type, operands: &[Value]) -> Option<Value> {
    if !matches!(math, Math::Add | Math::Sub | Math::Mul | Math::Div | Math::And | Math::Or) {
        return None;
    }
    let numbers = [operands[0], operands[1]].map(|operand| uniform_bits(b, operand));
    let find = |number: f64| numbers.iter().position(|&bits| bits == Some(number.to_bits()));
    let (zero, one) = (find(0.0), find(1.0));
    let kept = match (math, zero, one) {
        (Math::And, Some(_), _) => return Some(b.zero(ty)),
        (Math::Mul, _, Some(at)) | (Math::Add, Some(at), _) => operands[1 - at],
        (Math::And, _, Some(at)) if ty.scalar() == Some(Scalar::Bool) => operands[1 - at],
        (Math::Or, _, Some(at)) if ty.scalar() == Some(Scalar::Bool) => operands[at],
        (Math::Sub, Some(1), _) | (Math::Div, _, Some(1)) => operands[0],
        _ => return None,
    };
    (b.ty(kept) == ty).then_some(kept)
}

#[cfg(test)]
mod tests {
    use super::super::{Arithmetic, after, propagate::propagate};

    const FLOATS: &str = "compute shader
        @f: float, shared
        entry main() -> void
          %x: float = load @f
          %zero: float = mul %x, 0.0
          store @f, %zero
          %kept: float = mul %x, 0.0 [precise]
          store @f, %kept
          %same: float = add 0.0, %x
          %negative: float = neg %same
          %positive: float = neg %negative
          store @f, %positive
          return";

    #[test]
    fn relaxed_rules_spare_what_is_precise() {
        insta::assert_snapshot!(after(FLOATS, propagate));
    }

    #[test]
    fn exact_arithmetic_keeps_products_and_sums() {
        insta::assert_snapshot!(after(FLOATS, |cx| {
            cx.rules.arithmetic = Arithmetic::Exact;
            propagate(cx)
        }));
    }

    #[test]
    fn parts_and_bounds_are_seen_through() {
        insta::assert_snapshot!(after(
            "compute shader
            struct Light { reach: float, steps: [int; 4] }
            @light: Light, uniform {0, 16 by 16}, b0
            @table: [int; 2], constant = {[int; 2]: 7, 8}
            @i: int, shared
            @b: bool, shared
            entry main() -> void
              %n: int = load @i
              %pair: int2 = construct 3, %n
              %named: int2 = let \"named\" %pair
              %sum: int2 = add %named, (1, 1)
              %four: int = swizzle.x %sum
              store @i, %four
              %entry: &int = access @table, 1u
              %eight: int = load %entry
              store @i, %eight
              %most: int = min %n, 4
              %never: bool = lt 4, %most
              store @b, %never
              %perhaps: bool = le 4, %most
              store @b, %perhaps
              %whole: Light = load @light
              %steps: [int; 4] = extract.1 %whole
              %step: int = index %steps, %n
              store @i, %step
              return",
            propagate
        ));
    }
}
