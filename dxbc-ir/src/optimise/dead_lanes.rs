//! Dead code by lane.
//!
//! Assumes nothing. Guarantees that a lane-wise operation computes only the lanes that are read, and
//! that the parts of a vector, matrix, array or struct that nothing reads are built from zeros, so that
//! what fed them is dead. The swizzles that it leaves fold when constants are next propagated.
//!
//! ```text
//! %3: float4 = add %1, %2           %3: float = add %1.y, %2.y
//! store @x, %3.y               →    store @x, %3
//! ```

use super::Context;
use crate::analysis::ValueMap;
use crate::edit::Values;
use crate::{Builder, Cursor, FunctionId, Inst, Module, Op, Swizzle, Value};

/// A bit for each lane or part. Parts past 32 share the bits.
pub(super) type Lanes = u32;
const ALL: Lanes = Lanes::MAX;

pub(super) fn bit(index: u32) -> Lanes {
    1 << (index % Lanes::BITS)
}

/// The lanes of each value that are read.
pub(super) struct Live {
    lanes: ValueMap<Lanes>,
    waiting: Vec<Value>,
}

impl Live {
    pub(super) fn of(module: &Module, function: FunctionId) -> Live {
        let mut live = Live { lanes: ValueMap::with_room_for(module), waiting: Vec::new() };
        for root in module.body(function).filter(|&value| module[value].op.has_effect()) {
            live.read(module, root, ALL);
        }
        while let Some(value) = live.waiting.pop() {
            live.follow(module, value, live.get(value));
        }
        live
    }

    pub(super) fn get(&self, value: Value) -> Lanes {
        self.lanes[value]
    }

    #[inline]
    fn read(&mut self, module: &Module, value: Value, lanes: Lanes) {
        let lanes = match module[value].ty.width() {
            _ if lanes == 0 || module[value].op.is_constant() => return,
            0 => lanes,
            1 => 1,
            width => lanes & (bit(width) - 1),
        };
        let known = &mut self.lanes[value];
        if lanes & !*known != 0 {
            *known |= lanes;
            self.waiting.push(value);
        }
    }

    fn follow(&mut self, module: &Module, value: Value, lanes: Lanes) {
        let (inst, mut first) = (&module[value], 0);
        for &operand in module.operands(value) {
            let read = match inst.op {
                Op::Swizzle(swizzle) => {
                    let kept = (0..swizzle.width()).filter(|&at| lanes & bit(at) != 0);
                    kept.fold(0, |read, at| read | bit(swizzle.lane(at)))
                }
                Op::Construct => read_of_part(module, value, operand, lanes, &mut first),
                Op::Extract(index) if module[operand].ty.width() == 0 => bit(index),
                Op::Let(_) | Op::Carried | Op::Result => lanes,
                _ if module.is_by_lane(value) => lanes,
                _ => ALL,
            };
            self.read(module, operand, read);
        }
    }
}

/// What `lanes` of a constructed value read of its next part, which starts at `first`.
fn read_of_part(
    module: &Module,
    whole: Value,
    part: Value,
    lanes: Lanes,
    first: &mut u32,
) -> Lanes {
    if module[whole].ty.width() == 0 {
        *first += 1;
        return if lanes & bit(*first - 1) != 0 { ALL } else { 0 };
    }
    let width = module[part].ty.width();
    *first += width;
    lanes >> (*first - width) & (bit(width) - 1)
}

pub(super) fn remove_dead_lanes(cx: &mut Context<'_>) {
    let live = Live::of(cx.module, cx.function);
    let mut cursor = Cursor::new(cx.module, cx.function);
    while let Some(value) = cursor.advance() {
        let (inst, lanes) = (cursor[value], live.get(value));
        let is_partly_read = lanes != 0 && lanes.count_ones() < inst.ty.width();
        if let Op::Construct = inst.op {
            clear_unread_parts(&mut cursor, value, lanes);
        } else if is_partly_read && cursor.is_by_lane(value) {
            let operands = Values::from_slice(cursor.operands(value));
            let narrowed = narrow(cursor.before(), inst, &operands, lanes);
            cursor.replace(narrowed);
        }
    }
}

fn clear_unread_parts(cursor: &mut Cursor<'_>, whole: Value, lanes: Lanes) {
    let mut first = 0;
    for position in 0..cursor.operands(whole).len() {
        let part = cursor.operands(whole)[position];
        if read_of_part(cursor, whole, part, lanes, &mut first) == 0 {
            let ty = cursor[part].ty;
            let zero = cursor.before().zero(ty);
            cursor.set_operand(whole, position, zero);
        }
    }
}

/// Computes only `lanes`, and spreads them over the old width with the others left arbitrary.
fn narrow(b: &mut Builder<'_>, inst: Inst, operands: &[Value], lanes: Lanes) -> Value {
    let kept = Swizzle::new((0..inst.ty.width()).filter(|&lane| lanes & bit(lane) != 0));
    b.flags = inst.flags;
    let narrow_operand = |&operand: &Value| {
        if b.ty(operand).width() == 1 { operand } else { b.swizzle(operand, kept) }
    };
    let operands: Values = operands.iter().map(narrow_operand).collect();
    let narrowed = b.rebuild(inst.with_width(kept.width()), &operands);
    let place_of = |lane| kept.lanes().position(|own| own == lane).unwrap_or(0) as u32;
    b.swizzle(narrowed, Swizzle::new((0..inst.ty.width()).map(place_of)))
}

#[cfg(test)]
mod tests {
    use super::super::{after, propagate::propagate};

    #[test]
    fn an_unread_lane_frees_what_fed_it_round_a_loop() {
        insta::assert_snapshot!(after(
            "compute shader
            @wanted: float2, shared
            @unwanted: float, shared
            @c: bool, shared
            entry main() -> void
              loop
                %sum: float3 = carried (0.0, 0.0, 0.0), %more
                %xz: float2 = load @wanted
                %y: float = load @unwanted
                %term: float3 = construct %y, %xz
                %more: float3 = add %sum, %term
                %done: bool = load @c
                break if %done
              end
              %total: float3 = result %more
              %out: float2 = swizzle.zy %total
              store @wanted, %out
              return",
            |cx| {
                super::remove_dead_lanes(cx);
                propagate(cx)
            }
        ));
    }
}
