//! Metal's slots. It has one table of each kind where Direct3D has registers for reading and for writing.
//!
//! A resource takes the slot of its register's number if that is free: constant buffers choose first,
//! then `t` and then `u` registers, and space 0 before the others. The rest take the lowest free slots.

use super::{Place, Resource, SizesBuffer, Table};
use crate::declare::Declarations;
use crate::limits::METAL_SLOTS;
use dxbc_ir::{GlobalId, Module, RegisterClass, ResourceKind};
use naga::{ArraySize, TypeInner};
use std::collections::{BTreeMap, BTreeSet};

const TOO_MANY: &str = "more than 31 buffers, 128 textures or 16 samplers in one stage";

fn lowest_free(table: Table, taken: &BTreeSet<Place>) -> Option<u32> {
    (0..METAL_SLOTS[table as usize]).find(|&slot| !taken.contains(&Place::Table { table, slot }))
}

pub(super) fn assign(ir: &Module) -> Result<BTreeMap<GlobalId, Place>, &'static str> {
    let used = ir.global_ids().filter(|&id| ir.usage(id).is_used());
    let mut resources: Vec<_> = used.filter_map(|id| Some((id, ir[id].resource()?))).collect();
    resources.sort_by_key(|(_, it)| {
        let (register, is_counter) = (it.register, it.counter_of.is_some());
        (
            is_counter,
            register.space,
            register.class != RegisterClass::Constant,
            register.class,
            register.index,
        )
    });
    let (mut places, mut taken, mut displaced) = (BTreeMap::new(), BTreeSet::new(), Vec::new());
    for (id, resource) in resources {
        let table = match resource.kind {
            ResourceKind::Buffer(_) => Table::Buffer,
            ResourceKind::Image(_) => Table::Texture,
            ResourceKind::Sampler => Table::Sampler,
        };
        let slot = resource.register.index;
        if slot < METAL_SLOTS[table as usize] && taken.insert(Place::Table { table, slot }) {
            places.insert(id, Place::Table { table, slot });
        } else {
            displaced.push((id, table));
        }
    }
    for (id, table) in displaced {
        let place = Place::Table { table, slot: lowest_free(table, &taken).ok_or(TOO_MANY)? };
        taken.insert(place);
        places.insert(id, place);
    }
    Ok(places)
}

/// naga wants the sizes in the order in which the buffers are declared.
pub(super) fn sizes_buffer(
    declared: &mut Declarations<'_>,
    resources: &[Resource],
) -> Option<SizesBuffer> {
    let out = &declared.out;
    let is_open =
        |ty| matches!(out.types[ty].inner, TypeInner::Array { size: ArraySize::Dynamic, .. });
    let open = out.global_variables.iter().filter(|(_, it)| is_open(it.ty));
    let slots: Vec<u32> = open.filter_map(|(_, it)| Some(it.binding?.binding)).collect();
    slots.first()?;
    let slot = lowest_free(Table::Buffer, &resources.iter().map(|it| it.place).collect());
    if slot.is_none() {
        declared.refuse(TOO_MANY);
    }
    Some(SizesBuffer { slot: slot?, slots })
}
