//! Target profiles, such as `ps_5_0`.

use crate::Stage;
use std::fmt;
use std::str::FromStr;

const STAGES: [(&str, Stage); 6] = [
    ("vs", Stage::Vertex),
    ("hs", Stage::Hull),
    ("ds", Stage::Domain),
    ("gs", Stage::Geometry),
    ("ps", Stage::Pixel),
    ("cs", Stage::Compute),
];

/// A stage and a shader model. Parse one from its name, in any letter case.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Profile {
    stage: Stage,
    model: (u8, u8),
    is_level_9: bool,
}

impl Profile {
    /// Its stage.
    pub fn stage(self) -> Stage {
        self.stage
    }

    /// How the profiles of a stage start, such as `ps`.
    pub fn prefix(stage: Stage) -> &'static str {
        STAGES.iter().find(|(_, named)| *named == stage).map_or("", |it| it.0)
    }

    /// The major and minor number of its shader model.
    pub fn model(self) -> (u8, u8) {
        self.model
    }

    /// Whether it is from before Shader Model 4.
    pub fn is_d3d9(self) -> bool {
        self.model.0 < 4
    }

    /// Whether it is Shader Model 4 for Direct3D 9's hardware, such as `ps_4_0_level_9_3`.
    pub fn is_level_9(self) -> bool {
        self.is_level_9
    }

    /// Whether it has register spaces, and arrays of resources that are indexed at run time.
    pub fn has_spaces(self) -> bool {
        self.model >= (5, 1)
    }

    /// One profile that stands for all with the same language: Direct3D 9's, that of Shader Models 4.0
    /// to 5.0, or that of 5.1.
    #[must_use]
    pub fn language(self) -> Profile {
        let model = if self.is_d3d9() { (3, 0) } else { self.model.max((5, 0)) };
        Profile { stage: Stage::Pixel, model, is_level_9: false }
    }

    /// Whether forms that glslang takes and fxc rejects get a warning rather than an error. Source
    /// written for Vulkan is compiled as Shader Model 5.1.
    pub fn takes_glslang_forms(self) -> bool {
        self.has_spaces()
    }
}

/// The text names no profile.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error(
    "`{0}` is not a profile; they run from vs_1_1 and ps_1_1 to vs_5_1, hs_5_1, ds_5_1, gs_5_1, ps_5_1 and cs_5_1"
)]
pub struct UnknownProfile(String);

impl FromStr for Profile {
    type Err = UnknownProfile;

    fn from_str(text: &str) -> Result<Profile, UnknownProfile> {
        let unknown = || UnknownProfile(text.escape_debug().to_string());
        let lower = text.to_ascii_lowercase();
        let (prefix, model) = lower.split_once('_').ok_or_else(unknown)?;
        let &(_, stage) = STAGES.iter().find(|(name, _)| *name == prefix).ok_or_else(unknown)?;
        let is_d3d9_stage = matches!(stage, Stage::Vertex | Stage::Pixel);
        let model = match model {
            "5_1" => (5, 1),
            "5_0" => (5, 0),
            _ if matches!(stage, Stage::Hull | Stage::Domain) => return Err(unknown()),
            "4_1" => (4, 1),
            "4_0" => (4, 0),
            _ if !is_d3d9_stage => return Err(unknown()),
            "4_0_level_9_0" | "4_0_level_9_1" | "4_0_level_9_3" => (4, 0),
            "3_0" | "3_sw" => (3, 0),
            "2_0" | "2_a" | "2_b" | "2_x" | "2_sw" => (2, 0),
            "1_1" | "1_2" | "1_3" | "1_4" => (1, model.as_bytes()[2] - b'0'),
            _ => return Err(unknown()),
        };
        Ok(Profile { stage, model, is_level_9: lower.contains("level_9") })
    }
}

impl fmt::Display for Profile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}_{}_{}", Profile::prefix(self.stage), self.model.0, self.model.1)
    }
}
