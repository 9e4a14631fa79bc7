//! WGSL, from naga's writer.

use super::{last_word, rename};
use crate::interface::Place;
use crate::{Error, Shader};
use naga::back::wgsl;
use std::collections::BTreeMap;

/// naga's writer leaves out the module's own filter.
const DIVERGENT_DERIVATIVES: &str = "diagnostic(off, derivative_uniformity);\n\n";

pub(crate) fn write(shader: &mut Shader) -> Result<String, Error> {
    let mut text = wgsl::write_string(&shader.module, &shader.info, wgsl::WriterFlags::empty())
        .map_err(|error| Error::internal(&error))?;
    if shader.module.diagnostic_filter_leaf.is_some() {
        text.insert_str(0, DIVERGENT_DERIVATIVES);
    }
    rename(&mut shader.interface, text.split("@group(").skip(1).filter_map(resource));
    let names: BTreeMap<u16, &str> = text.lines().filter_map(constant_name).collect();
    for constant in &mut shader.interface.constants {
        names.get(&constant.id).into_iter().for_each(|&it| it.clone_into(&mut constant.name));
    }
    // The entry point comes last.
    if let Some((_, function)) = text.rsplit_once("\nfn ") {
        shader.interface.entry_point = function.split('(').take(1).collect();
    }
    Ok(text)
}

/// From `0) @binding(1) var<uniform> name: …`.
fn resource(declaration: &str) -> Option<(Place, &str)> {
    let (group, rest) = declaration.split_once(") @binding(")?;
    let (binding, rest) = rest.split_once(')')?;
    let place = Place::Group { group: group.parse().ok()?, binding: binding.parse().ok()? };
    Some((place, last_word(rest.split_once(':')?.0)))
}

/// From `@id(7) override name: …`.
fn constant_name(line: &str) -> Option<(u16, &str)> {
    let (id, rest) = line.strip_prefix("@id(")?.split_once(") override ")?;
    Some((id.parse().ok()?, rest.split_once(':')?.0))
}
