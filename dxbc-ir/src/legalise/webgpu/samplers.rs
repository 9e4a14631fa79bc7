//! Gives each texture and sampler one type in WGSL, by splitting those that would need two.
//!
//! Assumes that arrays of resources have been split. The new half takes the lowest free register of its
//! class, and its [`Origin`] says what the host binds there.
//!
//! ```text
//! sample @combined(s2), …              →    sample @combined(t2), sampler @combined_sampler(s2), …
//! sample @depth(t0), reference %1      →    sample @depth(t0), reference %1
//! fetch @depth(t0), …                       fetch @depth_plain(t1), …
//! ```

use super::{resource_mut, resources, rewrite};
use crate::{
    Cursor, GlobalId, ImageAction, ImageOp, ImageOperands, ImageUsage, Module, Op, Origin,
    Register, RegisterClass, ResourceKind, Scalar, Usage, Value,
};
use std::collections::{BTreeMap, BTreeSet};

/// How an operation reads texels, which decides the types of its texture and sampler.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Lookup {
    /// It compares depths.
    Comparing,
    /// It reads floats through a sampler.
    Filtering,
    /// It fetches, gathers integers, or reads depths as they are.
    Exact,
}

impl Lookup {
    /// The lookup that an instruction makes, with its operands.
    pub fn of(module: &Module, value: Value) -> Option<(Lookup, ImageOperands)> {
        let Op::Image(op) = module[value].op else { return None };
        let given = op.operands(module.operands(value));
        let lookup = match op.action {
            _ if op.compares() => Lookup::Comparing,
            ImageAction::Fetch => Lookup::Exact,
            _ if !takes_sampler(op) => return None,
            _ if holds_depths(module, given.image) => Lookup::Exact,
            _ if module[value].ty.scalar() == Some(Scalar::Float) => Lookup::Filtering,
            _ => Lookup::Exact,
        };
        Some((lookup, given))
    }

    /// A texture's type depends only on whether it is compared.
    fn for_texture(self) -> Lookup {
        self.min(Lookup::Filtering)
    }
}

fn holds_depths(module: &Module, image: Value) -> bool {
    module.root_global(image).and_then(|id| module[id].resource()).is_some_and(|it| it.holds_depths)
}

/// What is compared must have a depth format, and WebGPU filters those only by comparing.
pub(super) fn mark_depths(module: &mut Module) {
    for id in module.global_ids() {
        if module.usage(id).contains(Usage::COMPARED) {
            resource_mut(module, id).into_iter().for_each(|it| it.holds_depths = true);
        }
    }
}

fn takes_sampler(op: ImageOp) -> bool {
    use ImageAction::*;
    matches!(op.action, Sample | SampleProjected | Gather(_) | Lod)
}

/// The registers that are taken, by any resource that the module declares.
struct Registers(BTreeSet<(RegisterClass, u32, u32)>);

impl Registers {
    fn of(module: &Module) -> Registers {
        let resources = module.global_ids().filter_map(|id| module[id].resource());
        Registers(resources.map(|it| Self::key(it.register)).collect())
    }

    fn key(register: Register) -> (RegisterClass, u32, u32) {
        (register.class, register.space, register.index)
    }

    /// `wanted` if it is free, and otherwise the lowest that is.
    fn take(&mut self, wanted: Register) -> Register {
        let others = (0..).map(|index| Register { index, ..wanted });
        std::iter::once(wanted)
            .chain(others)
            .find(|&it| self.0.insert(Self::key(it)))
            .unwrap_or(wanted)
    }
}

/// A copy of a resource that stands for the same view or sampler, under its name with a suffix.
fn copy(module: &mut Module, id: GlobalId, suffix: &str) -> GlobalId {
    let mut global = module[id];
    let name = format!("{}_{suffix}", &module[global.name]);
    global.name = module.name(&name);
    let copy = module.add_global(global);
    note_origin(module, copy, id);
    copy
}

fn note_origin(module: &mut Module, id: GlobalId, global: GlobalId) {
    if let Some(resource) = resource_mut(module, id) {
        resource.origin.get_or_insert(Origin { global, register: resource.register });
    }
}

fn move_to_free_register(
    module: &mut Module,
    id: GlobalId,
    class: RegisterClass,
    registers: &mut Registers,
) {
    if let Some(resource) = resource_mut(module, id) {
        resource.register = registers.take(Register { class, ..resource.register });
        resource.binding = None;
    }
}

pub(super) fn split_combined(module: &mut Module) {
    let (mut registers, mut samplers) = (Registers::of(module), BTreeMap::new());
    for (id, resource) in resources(module) {
        let Some(mut image) = module[id].image().filter(|it| it.usage == ImageUsage::Combined)
        else {
            continue;
        };
        let sampler = copy(module, id, "sampler");
        image.usage = ImageUsage::Sampled;
        note_origin(module, id, id);
        for (half, kind) in [(id, ResourceKind::Image(image)), (sampler, ResourceKind::Sampler)] {
            resource_mut(module, half).into_iter().for_each(|it| it.kind = kind);
        }
        let (moved, class) = match resource.register.class {
            RegisterClass::Sampler => (id, RegisterClass::Texture),
            _ => (sampler, RegisterClass::Sampler),
        };
        move_to_free_register(module, moved, class, &mut registers);
        samplers.insert(id, sampler);
    }
    if samplers.is_empty() {
        return;
    }
    rewrite(module, |cursor, value| {
        let Op::Image(op) = cursor[value].op else { return };
        let mut given = op.operands(cursor.operands(value));
        let sampler = cursor.root_global(given.image).and_then(|id| samplers.get(&id));
        if let Some(&sampler) = sampler.filter(|_| takes_sampler(op) && given.sampler.is_none()) {
            given.sampler = Some(cursor.before().global(sampler));
            replace_operands(cursor, value, &given);
        }
    });
}

pub(super) fn split_by_lookup(module: &mut Module) {
    let mut lookups = BTreeSet::new();
    for (lookup, given) in module.reached_code().filter_map(|value| Lookup::of(module, value)) {
        lookups.extend(module.root_global(given.image).map(|id| (id, lookup.for_texture())));
        lookups.extend(given.sampler.and_then(|it| module.root_global(it)).map(|id| (id, lookup)));
    }
    let (mut registers, mut twins) = (Registers::of(module), BTreeMap::new());
    // The first kind of lookup keeps the resource.
    for (&(earlier, _), &(id, lookup)) in lookups.iter().zip(lookups.iter().skip(1)) {
        if let Some(class) =
            module[id].resource().map(|it| it.register.class).filter(|_| earlier == id)
        {
            let twin = copy(module, id, if lookup == Lookup::Exact { "exact" } else { "plain" });
            move_to_free_register(module, twin, class, &mut registers);
            twins.insert((id, lookup), twin);
        }
    }
    if twins.is_empty() {
        return;
    }
    rewrite(module, |cursor, value| {
        let Some((lookup, mut given)) = Lookup::of(cursor, value) else { return };
        let b = cursor.before();
        let mut twin_of = |handle: Value, lookup| {
            let twin = b.root_global(handle).and_then(|id| twins.get(&(id, lookup)));
            twin.map_or(handle, |&twin| b.global(twin))
        };
        given.image = twin_of(given.image, lookup.for_texture());
        given.sampler = given.sampler.map(|it| twin_of(it, lookup));
        replace_operands(cursor, value, &given);
    });
}

fn replace_operands(cursor: &mut Cursor<'_>, value: Value, given: &ImageOperands) {
    let inst = cursor[value];
    let Op::Image(op) = inst.op else { return };
    let b = cursor.before();
    b.flags = inst.flags;
    let result = b.image(op.action, given);
    cursor.replace(result);
}
