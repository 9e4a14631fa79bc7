//! Makes each element of an array of resources a resource of its own, at its own register.
//!
//! ```text
//!                                       switch %i
//! %1 = sample @maps[%i], …       →        case 0: %2 = sample @maps_0, …
//!                                         default: %3 = sample @maps_1, …
//!                                       %1 = result %2, %3
//! ```

use super::{Lack, resources, try_rewrite};
use crate::{
    Builder, Count, Exit, GlobalId, GlobalKind, Hint, Inst, Module, Op, Origin, Scalar, Type, Value,
};
use std::collections::BTreeMap;

/// As many as Direct3D 11 has registers for textures.
const MOST_CHOICES: u32 = 128;
const TOO_MANY: &str =
    "a run-time index into an array of resources that is unbounded or has more than 128";

pub(super) fn split(module: &mut Module) -> Result<(), Lack> {
    if resources(module).iter().all(|(_, resource)| resource.count == Count::One) {
        return Ok(());
    }
    let mut elements = Elements::default();
    let room = module.value_count() + crate::limits::GROWTH;
    try_rewrite(module, |cursor, value| {
        let (inst, operands) = (cursor[value], cursor.operands(value));
        if inst.op.is_place() || first_element(cursor, operands).is_none() {
            return Ok(());
        }
        if cursor.value_count() > room {
            return Err(Lack::at(value, "so many run-time indices into arrays of resources"));
        }
        let operands = operands.to_vec();
        let result = elements.choose(cursor.before(), inst, operands);
        cursor.replace(result.ok_or(Lack::at(value, TOO_MANY))?);
        Ok(())
    })
}

/// The first operand that is in an array of resources.
struct Element {
    position: usize,
    array: GlobalId,
    index: Value,
}

fn first_element(module: &Module, operands: &[Value]) -> Option<Element> {
    operands.iter().enumerate().find_map(|(position, &operand)| {
        let root = module.root(operand);
        let (Op::Global(array), &[index]) = (module[root].op, module.operands(root)) else {
            return None;
        };
        Some(Element { position, array, index })
    })
}

#[derive(Default)]
struct Elements(BTreeMap<(GlobalId, u32), GlobalId>);

impl Elements {
    /// Builds `inst` for the elements that its operands choose.
    fn choose(&mut self, b: &mut Builder<'_>, inst: Inst, operands: Vec<Value>) -> Option<Value> {
        let Some(Element { position, array, index }) = first_element(b, &operands) else {
            let result = b.emit(inst.op, inst.ty, &operands);
            b.add_flags(result, inst.flags);
            return Some(result);
        };
        let count = b[array].resource()?.count;
        let mut with_element = |b: &mut Builder<'_>, number| {
            let (element, mut operands) = (self.declare(b, array, number), operands.clone());
            operands[position] = moved(b, operands[position], element);
            self.choose(b, inst, operands)
        };
        match (b.literal(index), count) {
            (Some(number), _) => with_element(b, number as u32),
            (None, Count::Array(length @ ..=MOST_CHOICES)) => {
                let (selector, mut results) = (b.bitcast(index, Scalar::Uint), Vec::new());
                b.begin_switch(selector, Hint::None);
                for number in 0..length {
                    let label = [b.uint(number)];
                    if number + 1 < length {
                        b.begin_case(&label)
                    } else {
                        b.begin_default(&[])
                    }
                    results.push(with_element(b, number)?);
                    b.exit(Exit::Break);
                }
                b.end();
                Some(if inst.ty == Type::VOID { results[0] } else { b.result(&results) })
            }
            (None, _) => None,
        }
    }

    fn declare(&mut self, module: &mut Module, array: GlobalId, number: u32) -> GlobalId {
        if let Some(&known) = self.0.get(&(array, number)) {
            return known;
        }
        let mut global = module[array];
        let name = format!("{}[{number}]", &module[global.name]);
        global.name = module.name(&name);
        if let GlobalKind::Resource(resource) = &mut global.kind {
            resource.count = Count::One;
            resource.register.index = resource.register.index.saturating_add(number);
            if let Some(stated) = &mut resource.binding {
                stated.binding = stated.binding.saturating_add(number);
            }
            resource.origin = Some(Origin { global: array, register: resource.register });
            resource.counter_of = resource.counter_of.map(|it| self.declare(module, it, number));
        }
        *self.0.entry((array, number)).or_insert(module.add_global(global))
    }
}

/// The same part of another global.
fn moved(b: &mut Builder<'_>, place: Value, to: GlobalId) -> Value {
    let (Op::Access, &[base, index]) = (b[place].op, b.operands(place)) else {
        return b.global(to);
    };
    let base = moved(b, base, to);
    b.access(base, index)
}
