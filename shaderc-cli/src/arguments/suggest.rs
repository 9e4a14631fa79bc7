//! Profiles and targets, with the likely one when a name is wrong.

use crate::{EffectProfile, Profile, Target, UnknownEffectProfile};

/// Each stage's prefix, and what else people call it.
const STAGES: [(&str, &[&str]); 6] = [
    ("vs", &["vert", "vp"]),
    ("ps", &["pixel", "frag", "fs", "fp"]),
    ("cs", &["comp"]),
    ("gs", &["geom"]),
    ("hs", &["hull", "tesc"]),
    ("ds", &["domain", "tese"]),
];

/// What `-T` takes.
#[derive(Clone, Copy)]
pub enum AnyProfile {
    Shader(Profile),
    Effect(EffectProfile),
}

impl AnyProfile {
    /// The profile of a shader and that of an effect, of which it is one.
    pub fn split(self) -> (Option<Profile>, Option<EffectProfile>) {
        match self {
            AnyProfile::Shader(profile) => (Some(profile), None),
            AnyProfile::Effect(profile) => (None, Some(profile)),
        }
    }
}

pub fn any_profile(name: &str) -> Result<AnyProfile, String> {
    if !name.to_ascii_lowercase().starts_with("fx") {
        return profile(name).map(AnyProfile::Shader);
    }
    name.parse().map(AnyProfile::Effect).map_err(|error: UnknownEffectProfile| error.to_string())
}

pub fn profile(name: &str) -> Result<Profile, String> {
    name.parse().map_err(|error| {
        let typed = name.to_ascii_lowercase();
        let is_meant = |name: &&str| typed.starts_with(name);
        let stage = STAGES.iter().find(|it| is_meant(&it.0) || it.1.iter().any(is_meant));
        let digits: Vec<u32> = typed.chars().filter_map(|letter| letter.to_digit(10)).collect();
        let wanted = digits.first().map_or(50, |major| major * 10 + digits.get(1).unwrap_or(&0));
        let models = [11u32, 20, 30, 40, 41, 50, 51].into_iter();
        let known = models.filter_map(|model| {
            let name = format!("{}_{}_{}", stage?.0, model / 10, model % 10);
            name.parse::<Profile>().ok().map(|_| (model.abs_diff(wanted), name))
        });
        with_hint(error, known.min().map(|it| it.1))
    })
}

pub fn target(name: &str) -> Result<Target, String> {
    name.parse().map_err(|error| with_hint(error, likely_target(&name.to_ascii_lowercase())))
}

fn likely_target(typed: &str) -> Option<String> {
    let digits: String = typed.chars().filter(char::is_ascii_digit).collect();
    if typed.starts_with("webgl") {
        return Some(if digits.starts_with('2') { "essl300" } else { "essl100" }.to_owned());
    }
    if typed.starts_with("webgpu") || typed.starts_with("wgpu") {
        return Some("wgsl".to_owned());
    }
    if typed.starts_with("metal") {
        return Some("msl".to_owned());
    }
    if typed.starts_with("vulkan") || typed == "spv" {
        return Some("spirv".to_owned());
    }
    if typed.contains("gl")
        || typed.starts_with("es")
        || typed.starts_with(&digits) && !digits.is_empty()
    {
        let (family, usual) = if typed.contains("es") { ("essl", 300) } else { ("glsl", 330) };
        let wanted = format!("{digits:0<3}").parse().ok().filter(|&it| it > 0).unwrap_or(usual);
        let versions =
            (100u32..=460).step_by(10).map(|it| (it.abs_diff(wanted), format!("{family}{it}")));
        return versions.filter(|it| it.1.parse::<Target>().is_ok()).min().map(|it| it.1);
    }
    let distances = ["spirv", "spvasm"].map(|name| (strsim::osa_distance(name, typed), name));
    distances.into_iter().min().filter(|it| it.0 <= 3).map(|it| it.1.to_owned())
}

fn with_hint(error: impl std::fmt::Display, likely: Option<String>) -> String {
    likely.map_or_else(|| error.to_string(), |likely| format!("{error}; did you mean {likely}?"))
}
