//! The values of flags that have a syntax of their own.

use crate::{
    Binding, BindingRules, Fixes, ImageFormat, Profile, Register, RegisterClass, RootVersion,
    Vulkan,
};
use std::str::FromStr;

pub(crate) fn vulkan(name: &str) -> Result<Vulkan, &'static str> {
    match name.to_ascii_lowercase().trim_start_matches("vulkan") {
        "1.0" => Ok(Vulkan::V1_0),
        "1.1" => Ok(Vulkan::V1_1),
        "1.2" => Ok(Vulkan::V1_2),
        "1.3" => Ok(Vulkan::V1_3),
        _ => Err("expected vulkan1.0, vulkan1.1, vulkan1.2 or vulkan1.3"),
    }
}

pub fn define(text: &str) -> Result<(String, String), &'static str> {
    let (name, value) = text.split_once('=').unwrap_or((text, "1"));
    match name.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_') {
        true => Ok((name.to_owned(), value.to_owned())),
        false => Err("expected the name of a macro"),
    }
}

/// A name that both C and Rust take.
pub fn identifier(text: &str) -> Result<String, &'static str> {
    let is_word = text.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_');
    match is_word && text.starts_with(|first: char| !first.is_ascii_digit()) {
        true => Ok(text.to_owned()),
        false => Err("expected letters, digits and underscores, and no digit first"),
    }
}

pub fn stage(text: &str) -> Result<(Profile, Option<String>), String> {
    let (profile, entry) = text.split_once(':').map_or((text, None), |it| (it.0, Some(it.1)));
    Ok((super::suggest::profile(profile)?, entry.map(str::to_owned)))
}

pub(crate) fn image_format(text: &str) -> Result<(String, ImageFormat), &'static str> {
    let parse = |(uav, format): (&str, _)| Some((uav.to_owned(), ImageFormat::from_name(format)?));
    text.rsplit_once('=')
        .and_then(parse)
        .ok_or("expected a UAV and a GLSL format, such as u0=rgba8")
}

/// A sampler's number and its states, such as `s1=2d,shadow`.
pub(crate) fn sampler(text: &str) -> Result<(usize, crate::SamplerState), &'static str> {
    use crate::{Dimension, SamplerState};
    let parse = |(register, words): (&str, &str)| {
        let mut state = SamplerState::default();
        for word in words.split(',') {
            match (word, state.dimension) {
                ("2d", None) => state.dimension = Some(Dimension::D2),
                ("cube", None) => state.dimension = Some(Dimension::Cube),
                ("volume", None) => state.dimension = Some(Dimension::D3),
                ("shadow", _) => state.compares = true,
                ("projected", _) => state.projects = true,
                _ => return None,
            }
        }
        Some((register.strip_prefix('s')?.parse().ok().filter(|&number| number < 16)?, state))
    };
    text.to_ascii_lowercase().split_once('=').and_then(parse).ok_or(
        "expected one of s0 to s15, and then 2d, cube or volume, shadow, projected, such as s1=2d,shadow",
    )
}

/// `SET:BINDING`.
pub(crate) fn binding(text: &str) -> Result<Binding, &'static str> {
    let parse = |(set, binding): (&str, &str)| {
        Some(Binding { set: set.parse().ok()?, binding: binding.parse().ok()? })
    };
    text.split_once(':').and_then(parse).ok_or("expected a set and a binding, such as 0:7")
}

pub(crate) fn constant_register(text: &str) -> Result<Register, &'static str> {
    let (register, space) = text.split_once(':').unwrap_or((text, "0"));
    let parse = |index: &str| {
        Some(Register {
            class: RegisterClass::Constant,
            index: index.parse().ok()?,
            space: space.parse().ok()?,
        })
    };
    register
        .strip_prefix(['b', 'B'])
        .and_then(parse)
        .ok_or("expected a b register and perhaps a space, such as b0 or b0:1")
}

pub(crate) fn fix(name: &str) -> Result<Fixes, String> {
    let spelled = |flag: &str| flag.to_ascii_lowercase().replace('_', "-");
    let known = || {
        Fixes::all()
            .iter_names()
            .map(|(flag, fix)| (spelled(flag), fix))
            .chain([("all".into(), Fixes::all())])
    };
    let found = known().find(|(known, _)| known == name).map(|(_, fix)| fix);
    found.ok_or_else(|| {
        format!("expected one of {}", known().map(|(name, _)| name).collect::<Vec<_>>().join(", "))
    })
}

pub(crate) fn comparison(name: &str) -> Result<crate::Comparison, &'static str> {
    name.parse().map_err(
        |_| "expected never, less, equal, less-equal, greater, not-equal, greater-equal or always",
    )
}

/// A register class, or `None` for the counters of UAVs.
fn class(name: &str) -> Option<Option<RegisterClass>> {
    let classes = [
        RegisterClass::Texture,
        RegisterClass::Sampler,
        RegisterClass::Constant,
        RegisterClass::Unordered,
    ];
    let is_named =
        |class: &RegisterClass| name.eq_ignore_ascii_case(class.letter().encode_utf8(&mut [0; 4]));
    if name == "counter" { Some(None) } else { classes.into_iter().find(is_named).map(Some) }
}

/// Splits `WHAT[:SPACE]=VALUE`.
fn assignment(text: &str) -> Option<(&str, Option<u32>, &str)> {
    let (left, value) = text.split_once('=')?;
    match left.split_once(':') {
        Some((what, space)) => Some((what, Some(space.parse().ok()?), value)),
        None => Some((left, None, value)),
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Shift {
    class: Option<RegisterClass>,
    space: Option<u32>,
    amount: u32,
}

impl FromStr for Shift {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Shift, Self::Err> {
        let shift = |(what, space, amount): (_, _, &str)| {
            Some(Shift { class: class(what)?, space, amount: amount.parse().ok()? })
        };
        assignment(text)
            .and_then(shift)
            .ok_or("expected a class, perhaps a space, and a number, such as b=0 or t:1=32")
    }
}

impl Shift {
    pub(crate) fn apply(self, rules: &mut BindingRules) {
        match self.class {
            Some(class) => rules.shift(class, self.space, self.amount),
            None => rules.shift_counters(self.space, self.amount),
        };
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Mapping {
    register: Register,
    is_counter: bool,
    binding: Binding,
}

impl FromStr for Mapping {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Mapping, Self::Err> {
        let mapping = |(what, space, target): (&str, Option<u32>, &str)| {
            let (name, index) = what.split_at(what.find(|letter: char| letter.is_ascii_digit())?);
            let class = class(name)?;
            let register = Register {
                class: class.unwrap_or(RegisterClass::Unordered),
                index: index.parse().ok()?,
                space: space.unwrap_or(0),
            };
            Some(Mapping { register, is_counter: class.is_none(), binding: binding(target).ok()? })
        };
        assignment(text)
            .and_then(mapping)
            .ok_or("expected a register, perhaps a space, a set and a binding, such as t3=0:7")
    }
}

impl Mapping {
    pub(crate) fn apply(self, rules: &mut BindingRules) {
        if self.is_counter {
            rules.bind_counter(self.register, self.binding)
        } else {
            rules.bind(self.register, self.binding)
        };
    }
}

pub(super) fn root_version(text: &str) -> Result<RootVersion, String> {
    match text.to_ascii_lowercase().as_str() {
        "1.0" | "rootsig_1_0" => Ok(RootVersion::V1_0),
        "1.1" | "rootsig_1_1" => Ok(RootVersion::V1_1),
        _ => Err("expected 1.0 or 1.1, or rootsig_1_0 or rootsig_1_1".into()),
    }
}

#[cfg(feature = "naga")]
pub(super) fn metal_version(text: &str) -> Result<crate::MetalVersion, String> {
    text.parse().map_err(|_| "expected 2.1, 2.2, 2.3, 2.4, 3.0, 3.1, 3.2 or 4.0".to_owned())
}
