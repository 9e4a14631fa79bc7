//! Flattening.
//!
//! Assumes that dead code has been removed. Guarantees that an `if` which only computes values has
//! become selects, if it has `[flatten]`, or is small and lacks `[branch]`. Nothing is made to run that
//! could fault or be undefined where the source guarded it: no read at an unknown index, and no
//! integer division.
//!
//! ```text
//! if %c
//!   %2 = add %1, 1            %2 = add %1, 1
//! end                    →    %3 = select %c, %2, %1
//! %3 = result %2, %1
//! ```

use super::Context;
use crate::{
    BufferKind, Builder, Cursor, Flow, FunctionId, GlobalKind, Hint, ImageAction, Math, Module, Op,
    Region, Scalar, Value,
};
use foldhash::{HashMap, HashSet};

/// The cost up to which running both sides is cheaper than branching.
const SMALL: usize = 8;
/// The numbers in the largest result that is selected part by part.
const SELECTED_SCALARS: u64 = 64;

/// What it costs to run `value` whether it is wanted or not, if that is safe.
fn cost(module: &Module, value: Value) -> Option<usize> {
    let (inst, operands) = (&module[value], module.operands(value));
    match inst.op {
        Op::Math(Math::Div | Math::Rem) if inst.ty.scalar().is_some_and(Scalar::is_integer) => None,
        Op::Math(_) | Op::Convert | Op::Result => Some(1),
        Op::Swizzle(_) | Op::Construct | Op::Extract(_) | Op::Bitcast | Op::Let(_) | Op::Access => {
            Some(0)
        }
        Op::Load => is_always_there(module, operands[0]).then_some(1),
        Op::Image(image) => {
            use ImageAction::{Gather, Lod, Sample, SampleProjected};
            let mut handles = operands.iter().filter(|&&operand| module[operand].op.is_place());
            let is_safe = matches!(image.action, Sample | SampleProjected | Gather(_) | Lod)
                && handles.all(|&handle| is_always_there(module, handle));
            is_safe.then_some(SMALL + 1)
        }
        _ => None,
    }
}

/// Whether a place can be read whatever the shader's data is, and whatever other threads do.
fn is_always_there(module: &Module, place: Value) -> bool {
    match (module[place].op, module.operands(place)) {
        (Op::Access, &[base, index]) => {
            let count = module.types.part_count(module[base].ty);
            module.literal(index).is_some_and(|index| index < count.into())
                && is_always_there(module, base)
        }
        (Op::Global(global), indices) => {
            let is_storage =
                module[global].buffer().is_some_and(|it| it.kind == BufferKind::Storage);
            indices.is_empty() && !is_storage && !matches!(module[global].kind, GlobalKind::Shared)
        }
        (op, _) => matches!(op, Op::Variable(_) | Op::OutParameter(_)),
    }
}

/// The markers to remove, and by each such end its condition.
fn choose(module: &Module, function: FunctionId) -> (HashSet<Value>, HashMap<Value, Value>) {
    let (mut markers, mut openers) = (HashSet::default(), HashMap::default());
    // Each open construct has its opening marker and what its code costs.
    let mut flow = Flow::<(Value, Option<usize>)>::default();
    for value in module.body(function) {
        let op = module[value].op;
        let added = match flow.pass(op, || (value, Some(0))).map(|closed| closed.data) {
            Some((opener, total)) => {
                let total = total.filter(|&total| is_worth_it(module, opener, total));
                if total.is_some() {
                    markers.extend(module.later_markers(opener).chain([opener]));
                    openers.insert(value, opener);
                }
                total
            }
            None if matches!(op, Op::Region(..)) => Some(0),
            None => cost(module, value),
        };
        if let Some(construct) = flow.innermost_mut() {
            construct.data.1 = construct.data.1.zip(added).map(|(total, added)| total + added);
        }
    }
    (markers, openers)
}

fn is_worth_it(module: &Module, opener: Value, cost: usize) -> bool {
    let mut results = module.merges(module.end_of(opener));
    let is_wanted = match module[opener].op {
        Op::Region(Region::Then(Hint::Flatten), _) => true,
        Op::Region(Region::Then(Hint::None), _) => cost <= SMALL,
        _ => false,
    };
    is_wanted
        && results.all(|result| module.types.scalar_count(module[result].ty) <= SELECTED_SCALARS)
}

pub(super) fn flatten(cx: &mut Context<'_>) {
    let (markers, openers) = choose(cx.module, cx.function);
    let (mut cursor, mut condition) = (Cursor::new(cx.module, cx.function), None);
    while !markers.is_empty()
        && let Some(value) = cursor.advance()
    {
        if !matches!(cursor[value].op, Op::Result) {
            condition = openers.get(&value).map(|&opener| cursor.operands(opener)[0]);
        } else if let (Some(condition), &[if_true, if_false]) = (condition, cursor.operands(value))
        {
            let flags = cursor[value].flags;
            let b = cursor.before();
            b.flags = flags;
            let selected = select(b, condition, if_true, if_false);
            cursor.replace(selected);
        }
        if cursor[value].op.is_control() && markers.contains(&value) {
            cursor.remove();
        }
    }
}

fn select(b: &mut Builder<'_>, condition: Value, if_true: Value, if_false: Value) -> Value {
    let ty = b.ty(if_true);
    if ty.width() > 0 {
        return b.select(condition, if_true, if_false);
    }
    let count = b.types.part_count(ty);
    let select_part = |index| {
        let (if_true, if_false) = (b.extract(if_true, index), b.extract(if_false, index));
        select(b, condition, if_true, if_false)
    };
    let parts: Vec<Value> = (0..count).map(select_part).collect();
    b.construct(ty, &parts)
}

#[cfg(test)]
mod tests {
    use super::super::after;

    fn flattened(code: &str) -> String {
        let text = format!(
            "pixel shader
            @paint: handle, image combined d2 float, s0
            @words: [uint], storage by 4, t0
            @uv: float2, input 0.0
            @c: bool, input front_facing
            @out: float4, output 0.0
            entry main() -> void
              %c: bool = load @c
              %uv: float2 = load @uv
              {code}
              store @out, %colour
              return"
        );
        after(&text, super::flatten)
    }

    fn sampling(marker: &str) -> String {
        flattened(&format!(
            "{marker} %c
              %texel: float4 = image.sample @paint, coordinate %uv
            end
            %colour: float4 = result %texel, (0.0, 0.0, 0.0, 1.0)"
        ))
    }

    #[test]
    fn nested_branches_become_selects() {
        insta::assert_snapshot!(flattened(
            "%u: float = swizzle.x %uv
            if %c
              %is_left: bool = lt %u, 0.5
              if %is_left
                %twice: float = add %u, %u
              end
              %inner: float = result %twice, %u
            else
              %negative: float = neg %u
            end
            %grey: float = result %inner, %negative
            %colour: float4 = swizzle.xxxx %grey"
        ));
    }

    #[test]
    fn a_sample_is_moved_only_when_asked() {
        assert!(sampling("if.flatten").contains("select %1, %3, (0.0, 0.0, 0.0, 1.0)"));
        assert!(sampling("if").contains("  if %1\n"));
    }

    #[test]
    fn a_guarded_read_stays_guarded() {
        let text = flattened(
            "if.flatten %c
              %word: &uint = access @words, 3u
              %bits: uint = load %word
            end
            %merged: uint = result %bits, 0u
            %grey: float = bitcast %merged
            %colour: float4 = swizzle.xxxx %grey",
        );
        assert!(text.contains("if.flatten %1"), "{text}");
    }
}
