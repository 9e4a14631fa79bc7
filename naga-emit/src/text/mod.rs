//! Runs naga's writers. They do not say what they have called a resource, so that is read from the text.

pub(crate) mod metal;
pub(crate) mod wgsl;

use crate::interface::{Interface, Place};
use std::collections::BTreeMap;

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
