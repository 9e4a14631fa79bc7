//! The Metal Shading Language, from naga's writer, with the two things that it leaves out.

use super::{last_word, rename};
use crate::interface::{Access, Interface, Layout, Place, Resource, Table};
use crate::{Error, MetalVersion, Shader};
use naga::back::msl::{self, BindSamplerTarget, BindTarget};
use naga::{Binding, BuiltIn, Expression, ImageClass, Literal, SampleLevel, TypeInner};
use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};

pub(crate) fn write(shader: &mut Shader, version: MetalVersion) -> Result<String, Error> {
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
    let (text, written) =
        msl::write_string(&with_levels(&shader.module), &shader.info, &options, &pipeline)
            .map_err(|error| Error::internal(&error))?;
    for name in written.entry_point_names {
        interface.entry_point = name.map_err(|error| Error::internal(&error))?;
    }
    rename(interface, text.lines().filter_map(resource_name));
    Ok(with_fences(text, interface))
}

/// For a comparison at level 0 naga's writer names no level, and Metal then takes one from derivatives.
/// It does write a stated level, which only its validator refuses.
fn with_levels(module: &naga::Module) -> Cow<'_, naga::Module> {
    let is_depths = |(_, ty): (_, &naga::Type)| {
        matches!(ty.inner, TypeInner::Image { class: ImageClass::Depth { .. }, .. })
    };
    if !module.types.iter().any(is_depths) {
        return Cow::Borrowed(module);
    }
    let mut copy = module.clone();
    let entries = copy.entry_points.iter_mut().map(|it| &mut it.function);
    for function in copy.functions.iter_mut().map(|(_, it)| it).chain(entries) {
        let zero = function.expressions.fetch_if(|it| *it == Expression::Literal(Literal::I32(0)));
        for (_, expression) in function.expressions.iter_mut() {
            if let Expression::ImageSample { depth_ref: Some(_), gather: None, level, .. } =
                expression
                && let (SampleLevel::Zero, Some(zero)) = (*level, zero)
            {
                *level = SampleLevel::Exact(zero);
            }
        }
    }
    Cow::Owned(copy)
}

/// A thread reads back its own write to a texture only after that texture's `fence`, for which naga
/// has no statement.
fn with_fences(text: String, interface: &Interface) -> String {
    let is_read_back = |it: &&Resource| {
        matches!(it.layout, Layout::StorageTexture { access: Access::ReadWrite, .. })
    };
    let textures: BTreeSet<&str> =
        interface.resources.iter().filter(is_read_back).map(|it| &*it.name).collect();
    if textures.is_empty() {
        return text;
    }
    let mut fenced = String::with_capacity(text.len());
    for line in text.split_inclusive('\n') {
        fenced.push_str(line);
        if let Some((start, _)) = line.split_once(".write(")
            && textures.contains(start.trim_start())
        {
            fenced.extend([start, ".fence();\n"]);
        }
    }
    fenced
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
fn resource_name(line: &str) -> Option<(Place, &str)> {
    let (declaration, attribute) = line.rsplit_once(" [[")?;
    let (kind, slot) = attribute.strip_suffix(")]]")?.split_once('(')?;
    let table = [Table::Buffer, Table::Texture, Table::Sampler]
        .into_iter()
        .find(|it| it.to_string() == kind)?;
    Some((Place::Table { table, slot: slot.parse().ok()? }, last_word(declaration)))
}
