//! Variables that are only written, or only read.
//!
//! Assumes nothing. Guarantees that no local is left that nothing reads, and that a local which keeps
//! its constant initial value and is indexed at run time is a constant global, from which reads fold
//! as soon as their index is known.
//!
//! ```text
//! %1 = variable "weights" {1, 4, 1}        @weights: constant = {1, 4, 1}
//! %2 = access %1, %i                  →    %2 = access @weights, %i
//! ```

use super::{Context, Focus};
use crate::{Builder, Global, GlobalKind, Module, Op, Uses, Value};
use foldhash::{HashMap, HashSet};

#[derive(Default)]
struct Treatment {
    is_read: bool,
    is_written: bool,
    is_indexed: bool,
}

fn treatment(module: &Module, uses: &Uses, variable: Value) -> Treatment {
    let mut found = Treatment::default();
    for user in uses.accesses(module, variable) {
        match module[user].op {
            Op::Access => found.is_indexed |= module.literal(module.operands(user)[1]).is_none(),
            Op::Load => found.is_read = true,
            Op::Store | Op::StoreLanes(_) => found.is_written = true,
            _ => (found.is_read, found.is_written) = (true, true),
        }
    }
    found
}

/// Says whether any variable went.
pub(super) fn settle_variables(cx: &mut Context<'_>, focus: Focus<'_>) -> bool {
    let Context { module, function, .. } = cx;
    let is_chosen =
        |&value: &Value| matches!(module[value].op, Op::Variable(_)) && focus.has(value);
    let variables: Vec<Value> = module.body(*function).filter(is_chosen).collect();
    if variables.is_empty() {
        return false;
    }
    let is_local_place = |op| matches!(op, Op::Variable(_) | Op::Access);
    let mut uses = Uses::of(module, *function, is_local_place);
    // Clones of one variable share their initial value, and so their table.
    let (mut unread, mut tables) = (HashSet::default(), HashMap::default());
    for variable in variables {
        let Treatment { is_read, is_written, is_indexed } = treatment(module, &uses, variable);
        let initial = module.operands(variable).first().copied();
        if !is_read {
            unread.insert(variable);
        } else if let Some(initial) = initial.filter(|&initial| module[initial].op.is_constant())
            && is_indexed
            && !is_written
            && module[variable].ty.is_aggregate()
        {
            let table =
                *tables.entry(initial).or_insert_with(|| add_table(module, variable, initial));
            uses.replace(module, variable, table);
            unread.insert(variable);
        }
    }
    if unread.is_empty() {
        return false;
    }
    module.retain(*function, |module, value| {
        let place = match module[value].op {
            Op::Store | Op::StoreLanes(_) => module.operands(value)[0],
            _ => value,
        };
        !unread.contains(&module.root(place))
    });
    true
}

fn add_table(module: &mut Module, variable: Value, contents: Value) -> Value {
    let inst = module[variable];
    let name = if let Op::Variable(name) = inst.op { name } else { crate::Name::NONE };
    let mut table = Global::new(name, inst.ty, GlobalKind::Private(Some(contents)));
    (table.is_constant, table.precision) = (true, inst.flags.precision());
    let table = module.add_global(table);
    Builder::new(module).global(table)
}

#[cfg(test)]
mod tests {
    use super::super::{Focus, after};

    #[test]
    fn tables_become_globals_and_unread_variables_go() {
        insta::assert_snapshot!(after(
            "compute shader
            @x: int, shared
            entry main() -> void
              %i: int = load @x
              %table: &[int; 2] = variable \"table\" {[int; 2]: 4, 5}
              %changed: &[int; 2] = variable \"changed\" {[int; 2]: 6, 7}
              %unread: &[int; 2] = variable \"unread\"
              %entry: &int = access %table, %i
              %value: int = load %entry
              %lost: &int = access %unread, %i
              store %lost, %value
              %kept: &int = access %changed, %i
              store %kept, %value
              %first: &int = access %changed, 0u
              %out: int = load %first
              store @x, %out
              return",
            |cx| super::settle_variables(cx, Focus::Everything)
        ));
    }
}
