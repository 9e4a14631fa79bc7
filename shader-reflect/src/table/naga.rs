//! What a WebGPU or Metal host needs, as text.

use super::{section, suffix};
use naga_emit::interface::{Interface, Layout, Place, Resource, Varying};
use std::fmt::{self, Formatter};

pub(super) fn write(f: &mut Formatter<'_>, api: &str, interface: &Interface) -> fmt::Result {
    let sizes = interface.sizes_buffer.iter().map(|it| {
        format!("buffer {}: a uint with the bytes of each of the buffers {:?}", it.slot, it.slots)
    });
    section(f, &format!("{api} bindings"), interface.resources.iter().map(resource).chain(sizes))?;
    section(f, &format!("{api} inputs"), interface.inputs.iter().map(varying))?;
    section(f, &format!("{api} outputs"), interface.outputs.iter().map(varying))?;
    let lengths = interface.threadgroup_memory.iter().enumerate();
    section(
        f,
        "Metal threadgroup memory",
        lengths.map(|(at, bytes)| format!("{at}: {bytes} bytes")),
    )?;
    let constants = interface.constants.iter().map(|it| format!("{}: {}", it.id, it.name));
    section(f, "WebGPU constants", constants)?;
    section(f, "WebGPU features", &interface.features)?;
    let limits = interface.limits.iter().map(|(name, least)| format!("{name} >= {least}"));
    section(f, "WebGPU limits", limits)
}

pub(crate) fn write_joined(f: &mut Formatter<'_>, resources: &[Resource]) -> fmt::Result {
    section(f, "WebGPU bindings", resources.iter().map(resource))
}

fn resource(resource: &Resource) -> String {
    let place = match resource.place {
        Place::Group { group, binding } => format!("group {group}, binding {binding}"),
        Place::Table { table, slot } => format!("{table} {slot}"),
    };
    let kind = match resource.layout {
        Layout::Buffer { kind, min_binding_size } => {
            format!("{kind} buffer of {min_binding_size} bytes or more")
        }
        Layout::Sampler { kind } => format!("{kind} sampler"),
        Layout::Texture { sample_type, view_dimension, multisampled } => {
            let samples = if multisampled { " multisampled" } else { "" };
            format!("{sample_type} {view_dimension}{samples} texture")
        }
        Layout::StorageTexture { access, format, view_dimension } => {
            format!("{access} {format} {view_dimension} storage texture")
        }
    };
    let (origin, elements) =
        (&resource.origin, suffix(", elements ", resource.element_format.as_ref()));
    let counter = if resource.is_counter { "the counter of " } else { "" };
    format!(
        "{place}: {}, {kind}{elements}, for {counter}{} ({})",
        resource.name, origin.name, origin.register
    )
}

fn varying(varying: &Varying) -> String {
    let width = suffix("", Some(varying.components).filter(|&it| it > 1));
    format!("location {}: {}{width} {}", varying.location, varying.scalar.name(), varying.semantic)
}
