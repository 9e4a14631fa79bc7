//! The flags that only GLSL targets read.

use super::scope::{self, Scope, Stated};
use crate::glsl::{Attribute, Bindings};
use crate::{Interpolation, Options, Partitioning, Sampling, Winding};
use clap::Args;

#[derive(Args, Clone)]
#[command(next_help_heading = "GLSL")]
pub(crate) struct GlslFlags {
    /// Convert depth from 0..w to -w..w; for the last stage before the rasteriser
    #[arg(long)]
    convert_depth: bool,
    /// Turn a pixel shader's position and vertical derivatives over, for a window's framebuffer
    #[arg(long)]
    bottom_up: bool,
    /// Read the render target through inout colours
    #[arg(long)]
    framebuffer_fetch: bool,
    /// Write uniforms one by one, not in blocks
    #[arg(long)]
    loose_uniforms: bool,
    /// Read gl_Vertex, gl_MultiTexCoord0 and their kin
    #[arg(long)]
    fixed_function: bool,
    /// Write varyings as plain variables, not in blocks
    #[arg(long)]
    plain_varyings: bool,
    /// Write #line directives
    #[arg(long)]
    line_directives: bool,
    /// How binding points are given out: per-stage (the default), shared or host
    #[arg(long, value_name = "HOW", value_parser = bindings)]
    gl_bindings: Option<Bindings>,
    /// Name or place a vertex attribute, such as POSITION=position, COLOR=3 or TEXCOORD1=uv:4
    #[arg(long, value_name = "SEMANTIC=[NAME][:LOCATION]", value_parser = attribute)]
    attribute: Vec<Attribute>,
    /// Interpolate a varying as the pixel shader does, such as COLOR1=flat or TEXCOORD0=noperspective,centroid
    #[arg(long, value_name = "SEMANTIC=MODES", value_parser = interpolation)]
    interpolation: Vec<(String, Interpolation, Sampling)>,
    /// For a domain shader, its hull shader's modes, such as fractional_odd,triangle_cw
    #[arg(long, value_name = "PARTITIONING,TOPOLOGY", value_parser = hull_modes)]
    hull_modes: Option<(Partitioning, Winding)>,
    /// The length to give each unbounded array of resources
    #[arg(long, value_name = "N")]
    unbounded_length: Option<std::num::NonZeroU32>,
}

impl GlslFlags {
    pub(crate) fn apply(&self, options: &mut Options) {
        options.line_directives |= self.line_directives;
        let glsl = &mut options.glsl;
        glsl.convert_depth |= self.convert_depth;
        glsl.bottom_up |= self.bottom_up;
        glsl.framebuffer_fetch |= self.framebuffer_fetch;
        glsl.loose_uniforms |= self.loose_uniforms;
        glsl.fixed_function_attributes |= self.fixed_function;
        glsl.plain_varyings |= self.plain_varyings;
        glsl.bindings = self.gl_bindings.unwrap_or(glsl.bindings);
        glsl.attributes.extend_from_slice(&self.attribute);
        glsl.interpolations.extend_from_slice(&self.interpolation);
        glsl.unbounded_length = self.unbounded_length.or(glsl.unbounded_length);
        glsl.hull_modes = self.hull_modes.or(glsl.hull_modes);
    }

    pub(super) fn stated(&self) -> Vec<Stated> {
        scope::given(&[
            (self.convert_depth, "--convert-depth", Scope::Glsl),
            (self.bottom_up, "--bottom-up", Scope::Glsl),
            (self.framebuffer_fetch, "--framebuffer-fetch", Scope::Glsl),
            (self.loose_uniforms, "--loose-uniforms", Scope::Glsl),
            (self.fixed_function, "--fixed-function", Scope::Glsl),
            (self.plain_varyings, "--plain-varyings", Scope::Glsl),
            (self.line_directives, "--line-directives", Scope::Glsl),
            (self.line_directives, "--line-directives", Scope::Hlsl),
            (self.gl_bindings.is_some(), "--gl-bindings", Scope::Glsl),
            (!self.attribute.is_empty(), "--attribute", Scope::GlslVertexShader),
            (!self.interpolation.is_empty(), "--interpolation", Scope::Glsl),
            (self.unbounded_length.is_some(), "--unbounded-length", Scope::Glsl),
            (self.hull_modes.is_some(), "--hull-modes", Scope::Glsl),
        ])
    }
}

fn bindings(name: &str) -> Result<Bindings, &'static str> {
    match name {
        "per-stage" => Ok(Bindings::PerStage),
        "shared" => Ok(Bindings::Shared),
        "host" => Ok(Bindings::Host),
        _ => Err("expected per-stage, shared or host"),
    }
}

fn attribute(text: &str) -> Result<Attribute, &'static str> {
    const EXPECTED: &str =
        "expected a semantic with a name, a location or both, such as TEXCOORD1=uv:4";
    let (semantic, choice) = text.split_once('=').filter(|it| !it.1.is_empty()).ok_or(EXPECTED)?;
    let (name, location) = match choice.split_once(':') {
        Some((name, location)) => (name, Some(location.parse().map_err(|_| EXPECTED)?)),
        None => choice.parse().map_or((choice, None), |location| ("", Some(location))),
    };
    let name = (!name.is_empty()).then(|| name.to_owned());
    Ok(Attribute { semantic: semantic.to_owned(), name, location })
}

fn interpolation(text: &str) -> Result<(String, Interpolation, Sampling), &'static str> {
    let (semantic, modes) = text.split_once('=').unwrap_or((text, ""));
    let mut chosen = (semantic.to_owned(), Interpolation::Perspective, Sampling::Center);
    for mode in modes.split(',') {
        match mode {
            "flat" | "nointerpolation" => chosen.1 = Interpolation::Flat,
            "noperspective" => chosen.1 = Interpolation::Linear,
            "centroid" => chosen.2 = Sampling::Centroid,
            "sample" => chosen.2 = Sampling::Sample,
            _ => return Err("expected a semantic, and flat, noperspective, centroid or sample"),
        }
    }
    Ok(chosen)
}

fn hull_modes(text: &str) -> Result<(Partitioning, Winding), &'static str> {
    let (partitioning, topology) = text.split_once(',').unwrap_or((text, ""));
    let partitioning = match partitioning {
        "integer" | "pow2" => Partitioning::Integer,
        "fractional_odd" => Partitioning::FractionalOdd,
        "fractional_even" => Partitioning::FractionalEven,
        _ => return Err("expected integer, pow2, fractional_odd or fractional_even first"),
    };
    let winding = match topology {
        "point" => Winding::Points,
        "line" => Winding::Lines,
        "triangle_cw" => Winding::Clockwise,
        "triangle_ccw" => Winding::CounterClockwise,
        _ => return Err("expected point, line, triangle_cw or triangle_ccw after a comma"),
    };
    Ok((partitioning, winding))
}
