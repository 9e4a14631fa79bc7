//! The reflection as text for people.

mod effect;
#[cfg(feature = "hlsl")]
mod glsl;
mod module;
#[cfg(feature = "naga")]
pub(crate) mod naga;

use crate::{Direct3d, Host, Reflection};
use std::collections::BTreeMap;
use std::fmt::{self, Formatter};

impl fmt::Display for Reflection {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        if let Some(direct3d) = &self.direct3d {
            writeln!(f, "Profile: {}", direct3d.profile)?;
        }
        write!(f, "{}", self.module)?;
        self.direct3d.iter().try_for_each(|it| declarations(f, it))?;
        #[cfg(feature = "hlsl")]
        if let Some(interface) = &self.glsl {
            return glsl::write(f, interface);
        }
        #[cfg(feature = "naga")]
        match (&self.webgpu, &self.metal) {
            (Some(interface), _) => return naga::write(f, "WebGPU", interface),
            (_, Some(interface)) => return naga::write(f, "Metal", interface),
            _ => {}
        }
        self.host.fmt(f)
    }
}

impl fmt::Display for Host {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        section(f, "Vulkan features", &self.features)?;
        section(f, "Vulkan properties", &self.properties)?;
        section(f, "Vulkan limits", limits(&self.limits))?;
        section(f, "Vulkan extensions", &self.extensions)
    }
}

/// Nothing if there are no lines. Names in them come from the input, and are escaped.
fn section(
    f: &mut Formatter<'_>,
    title: &str,
    lines: impl IntoIterator<Item = impl AsRef<str>>,
) -> fmt::Result {
    let mut lines = lines.into_iter().peekable();
    if lines.peek().is_some() {
        writeln!(f, "\n{title}")?;
    }
    lines.try_for_each(|line| writeln!(f, "  {}", line.as_ref().escape_debug()))
}

fn limits(limits: &BTreeMap<String, u32>) -> impl Iterator<Item = String> {
    limits.iter().map(|(name, least)| format!("{name} >= {least}"))
}

fn suffix(label: &str, value: Option<impl fmt::Display>) -> String {
    value.map(|value| format!("{label}{value}")).unwrap_or_default()
}

fn declarations(f: &mut Formatter<'_>, shader: &Direct3d) -> fmt::Result {
    let inputs = shader.inputs.iter().filter(|it| it.used == Some(false));
    let inputs = inputs
        .map(|it| format!("input {}{}{}", it.semantic, it.index, suffix(" : v", it.register)));
    let resources = shader.unused_resources.iter();
    let resources =
        resources.map(|it| format!("{} {}{}", it.user_type, it.name, suffix(" : ", it.register)));
    section(f, "Unused", inputs.chain(resources))?;
    let interfaces = shader.interfaces.iter().map(|it| {
        let choices: Vec<_> =
            it.choices.iter().map(|it| format!("{} = {}", it.name, it.value)).collect();
        format!("{}{}: {}", it.name, suffix(" in slot ", it.slot), choices.join(", "))
    });
    section(f, "Interfaces", interfaces)?;
    #[cfg(any(feature = "dxbc", feature = "hlsl"))]
    if let Some(signature) = &shader.root_signature {
        section(f, "Root signature", format!("{signature:#}").lines())?;
    }
    Ok(())
}
