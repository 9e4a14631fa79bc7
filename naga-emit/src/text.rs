//! Runs naga's writers. They do not say what they have called a resource, so that is read from the text.

use crate::interface::{Interface, Place, Table};
use crate::{Error, MetalVersion, Shader};
use naga::back::msl::{self, BindSamplerTarget, BindTarget};
use naga::back::wgsl;
use naga::{Binding, BuiltIn, TypeInner};
use std::collections::BTreeMap;

/// naga's writer leaves out the module's own filter.
const DIVERGENT_DERIVATIVES: &str = "diagnostic(off, derivative_uniformity);\n\n";

pub(crate) fn wgsl(shader: &mut Shader) -> Result<String, Error> {
    let mut text = wgsl::write_string(&shader.module, &shader.info, wgsl::WriterFlags::empty())
        .map_err(|error| Error::internal(&error))?;
    if shader.module.diagnostic_filter_leaf.is_some() {
        text.insert_str(0, DIVERGENT_DERIVATIVES);
    }
    rename(&mut shader.interface, text.split("@group(").skip(1).filter_map(wgsl_resource));
    // The entry point comes last.
    if let Some((_, function)) = text.rsplit_once("\nfn ") {
        shader.interface.entry_point = function.split('(').take(1).collect();
    }
    Ok(text)
}

/// From `0) @binding(1) var<uniform> name: …`.
fn wgsl_resource(declaration: &str) -> Option<(Place, &str)> {
    let (group, rest) = declaration.split_once(") @binding(")?;
    let (binding, rest) = rest.split_once(')')?;
    let place = Place::Group { group: group.parse().ok()?, binding: binding.parse().ok()? };
    Some((place, last_word(rest.split_once(':')?.0)))
}

pub(crate) fn metal(shader: &mut Shader, version: MetalVersion) -> Result<String, Error> {
    let interface = &mut shader.interface;
    let entry_points = shader.module.entry_points.iter();
    let options = msl::Options {
        lang_version: (version as u8 / 10, version as u8 % 10),
        per_entry_point_map: entry_points.map(|it| (it.name.clone(), slots(interface))).collect(),
        fake_missing_bindings: false,
        // The module has Direct3D's own guards.
        zero_initialize_workgroup_memory: false,
        force_loop_bounding: false,
        emit_int_div_checks: false,
        ..Default::default()
    };
    let pipeline = msl::PipelineOptions {
        allow_and_force_point_size: writes_point_size(&shader.module),
        vertex_pulling_transform: false,
        ..Default::default()
    };
    let (text, written) = msl::write_string(&shader.module, &shader.info, &options, &pipeline)
        .map_err(|error| Error::internal(&error))?;
    for name in written.entry_point_names {
        interface.entry_point = name.map_err(|error| Error::internal(&error))?;
    }
    rename(interface, text.lines().filter_map(metal_resource));
    Ok(text)
}

fn slots(interface: &Interface) -> msl::EntryPointResources {
    let mut resources = BTreeMap::new();
    for resource in &interface.resources {
        let Place::Table { table, slot } = resource.place else { continue };
        let slot_in = |wanted| (table == wanted).then_some(slot as u8);
        let target = BindTarget {
            buffer: slot_in(Table::Buffer),
            texture: slot_in(Table::Texture),
            sampler: slot_in(Table::Sampler).map(BindSamplerTarget::Resource),
            external_texture: None,
            mutable: resource.layout.is_writable(),
        };
        resources.insert(resource.place.into(), target);
    }
    let sizes_buffer = interface.sizes_buffer.as_ref().map(|it| it.slot as u8);
    msl::EntryPointResources { resources, immediates_buffer: None, sizes_buffer }
}

fn writes_point_size(module: &naga::Module) -> bool {
    module.types.iter().any(|(_, ty)| {
        let TypeInner::Struct { members, .. } = &ty.inner else { return false };
        members.iter().any(|it| it.binding == Some(Binding::BuiltIn(BuiltIn::PointSize)))
    })
}

/// From `, constant Block& name [[buffer(1)]]`.
fn metal_resource(line: &str) -> Option<(Place, &str)> {
    let (declaration, attribute) = line.rsplit_once(" [[")?;
    let (kind, slot) = attribute.strip_suffix(")]]")?.split_once('(')?;
    let table = [Table::Buffer, Table::Texture, Table::Sampler]
        .into_iter()
        .find(|it| it.to_string() == kind)?;
    Some((Place::Table { table, slot: slot.parse().ok()? }, last_word(declaration)))
}

fn last_word(text: &str) -> &str {
    text.split_whitespace().next_back().unwrap_or_default()
}

fn rename<'a>(interface: &mut Interface, names: impl Iterator<Item = (Place, &'a str)>) {
    let names: BTreeMap<Place, &str> = names.collect();
    for resource in &mut interface.resources {
        if let Some(name) = names.get(&resource.place) {
            (*name).clone_into(&mut resource.name);
        }
    }
}
