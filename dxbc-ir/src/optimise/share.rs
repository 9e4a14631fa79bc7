//! Common subexpressions.
//!
//! Assumes nothing. Guarantees that no instruction repeats an earlier one that it can see, unless its
//! value depends on memory that can change or on which lanes are running.
//!
//! ```text
//! %2 = mul %1, %0           %2 = mul %1, %0
//! %3 = mul %0, %1      →    store @x, %2
//! store @x, %3
//! ```

use super::{Context, Options};
use crate::{Builtin, Cursor, Flags, ImageAction, Math, Module, Op, RegisterClass, Type, Value};
use foldhash::fast::RandomState;
use hashbrown::HashTable;
use std::hash::BuildHasher;

/// All that decides an instruction's value.
#[derive(PartialEq, Eq, Hash)]
struct Key<'m>(Op, Type, Flags, Operands<'m>);

#[derive(PartialEq, Eq, Hash)]
enum Operands<'m> {
    /// One to three with their number, sorted if their order is of no account.
    Few([Value; 3], usize),
    Other(&'m [Value]),
}

fn key(module: &Module, value: Value) -> Key<'_> {
    use Math::{Add, And, Dot, Eq, Mul, Ne, Or, Xor};
    let (inst, all) = (&module[value], module.operands(value));
    let operands = match (inst.op, inst.padded_operands()) {
        (Op::Math(Add | Mul | And | Or | Xor | Eq | Ne | Dot), Some([a, b, _])) => {
            Operands::Few([a.min(b), a.max(b), a.max(b)], 2)
        }
        (_, Some(few)) => Operands::Few(few, all.len()),
        (_, None) => Operands::Other(all),
    };
    Key(inst.op, inst.ty, inst.flags, operands)
}

fn is_pure(module: &Module, value: Value, options: Options) -> bool {
    let reads_what_is_fixed = || {
        module.root_global(module.operands(value)[0]).is_some_and(|global| {
            let builtin = module[global].varying().and_then(|varying| varying.builtin);
            let is_view = module[global]
                .resource()
                .is_some_and(|it| it.register.class == RegisterClass::Texture);
            let may_change = module[global].is_writable() || is_view && options.resources_may_alias;
            !may_change && builtin != Some(Builtin::HelperLane)
        })
    };
    match module[value].op {
        Op::Math(_) | Op::Swizzle(_) | Op::Construct | Op::Extract(_) | Op::Index => true,
        Op::Convert | Op::Bitcast | Op::Access | Op::Global(_) | Op::ArrayLength => true,
        Op::Image(image) => image.action != ImageAction::Store && reads_what_is_fixed(),
        Op::Load | Op::Interpolate(_) => reads_what_is_fixed(),
        _ => false,
    }
}

/// The regions of a function, numbered as they begin.
struct Scopes {
    is_open: Vec<bool>,
    stack: Vec<usize>,
}

impl Scopes {
    fn pass(&mut self, op: Op) {
        let closes =
            matches!(op, Op::End) || matches!(op, Op::Region(region, _) if !region.opens());
        if let Some(closed) = self.stack.pop_if(|_| closes) {
            self.is_open[closed] = false;
        }
        if let Op::Region(..) = op {
            self.stack.push(self.is_open.len());
            self.is_open.push(true);
        }
    }
}

pub(super) fn share(cx: &mut Context<'_>, options: Options) {
    let mut scopes = Scopes { is_open: vec![true], stack: vec![0] };
    // Each instruction with its scope. Its key does not change once the cursor has passed it.
    let mut known = HashTable::<(Value, usize)>::with_capacity(cx.module.body(cx.function).count());
    let (mut cursor, hasher) = (Cursor::new(cx.module, cx.function), RandomState::default());
    while let Some(value) = cursor.advance() {
        scopes.pass(cursor[value].op);
        let Some(&scope) = scopes.stack.last().filter(|_| is_pure(&cursor, value, options)) else {
            continue;
        };
        let own = key(&cursor, value);
        let entry = known.entry(
            hasher.hash_one(&own),
            |&(other, _)| key(&cursor, other) == own,
            |&(other, _)| hasher.hash_one(key(&cursor, other)),
        );
        let earlier = entry.or_insert((value, scope)).into_mut();
        if !scopes.is_open[earlier.1] {
            *earlier = (value, scope);
        }
        cursor.replace(earlier.0);
    }
}

#[cfg(test)]
mod tests {
    use super::super::{Options, after};

    #[test]
    fn only_what_is_visible_and_fixed_is_shared() {
        insta::assert_snapshot!(after(
            "pixel shader
            @in: float, input 0.0
            @c: bool, input front_facing
            @out: float, output 0.0
            entry main() -> void
              %a: float = load @in
              %again: float = load @in
              %before: float = load @out
              %product: float = mul %a, %before
              %c: bool = load @c
              if %c
                %swapped: float = mul %before, %again
                %root: float = sqrt %swapped
                store @out, %root
              end
              %hidden: float = sqrt %product
              %strict: float = mul %a, %before [precise]
              %changed: float = load @out
              %sum: float = mad %hidden, %strict, %changed
              store @out, %sum
              return",
            |cx| super::share(cx, Options::default())
        ));
    }

    #[test]
    fn a_view_is_read_again_if_a_write_may_reach_it() {
        let loads = |resources_may_alias| {
            let text = "compute shader
                @from: uint, storage, t0
                @to: uint, storage, u0
                entry main() -> void
                  %first: uint = load @from
                  store @to, %first
                  %second: uint = load @from
                  store @to, %second
                  return";
            let options = Options { resources_may_alias, ..Options::default() };
            after(text, |cx| super::share(cx, options)).matches("load").count()
        };
        assert_eq!([loads(false), loads(true)], [1, 2]);
    }
}
