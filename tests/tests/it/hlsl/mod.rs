//! HLSL to SPIR-V. What shaders compute is checked by the scripts in `fixtures/scripts`.

mod bindings;
mod cases;
mod corpus;
mod diagnostics;
mod entry_points;
mod forms;
mod interface;
mod layouts;
mod liveness;
mod preprocessor;
mod rejected;
mod sharing;
mod snapshots;
mod undefined;
mod values;
mod wrapper;

use shader_tests::validate;
use shaderc_cli::{Compiler, Diagnostic, Options, UniformTable};
use spirv_read::reflect::{Member, Reflection, Resource, Variable};

fn options(profile: &str) -> Options {
    let mut options = Options::default();
    options.profile = Some(profile.parse().unwrap());
    options
}

/// A shader that compiled to valid SPIR-V.
struct Built {
    words: Vec<u32>,
    warnings: Vec<Diagnostic>,
    reflection: Reflection,
    table: UniformTable,
}

#[track_caller]
fn build(profile: &str, source: &str) -> Built {
    build_with(&options(profile), source)
}

#[track_caller]
fn build_with(options: &Options, source: &str) -> Built {
    let mut compiler = Compiler::default();
    let compiled = compiler.compile(source, options).unwrap_or_else(|error| panic!("{error}"));
    let words = compiled.code.words().unwrap().to_vec();
    validate::spirv(&words).unwrap_or_else(|error| panic!("{error}"));
    let reflection = spirv_read::Module::from_words(&words).unwrap().reflect().unwrap();
    Built {
        words,
        warnings: compiled.warnings,
        reflection,
        table: compiler.uniform_table().unwrap(),
    }
}

/// The errors, as the command prints them.
#[track_caller]
fn errors(profile: &str, source: &str) -> String {
    shaderc_cli::compile(source, &options(profile)).expect_err("it compiles").to_string()
}

impl Built {
    #[track_caller]
    fn resource(&self, name: &str) -> &Resource {
        let resources = &self.reflection.resources;
        resources
            .iter()
            .find(|it| it.name == name)
            .unwrap_or_else(|| panic!("no {name} in {resources:#?}"))
    }

    /// Each resource as `name set:binding`, by set and binding.
    fn bindings(&self) -> String {
        let mut resources: Vec<_> = self.reflection.resources.iter().collect();
        resources.sort_by_key(|it| (it.set, it.binding));
        resources
            .iter()
            .map(|it| format!("{} {}:{}", it.name, it.set, it.binding))
            .collect::<Vec<_>>()
            .join(", ")
    }

    fn inputs(&self) -> String {
        interface(&self.reflection.entry_points[0].inputs)
    }

    fn outputs(&self) -> String {
        interface(&self.reflection.entry_points[0].outputs)
    }

    fn assembly(&self) -> String {
        spirv_read::Module::from_words(&self.words).unwrap().to_string()
    }

    /// Each uniform as `name@offset`.
    fn offsets(&self) -> String {
        let variables =
            self.table.uniforms.iter().filter(|it| it.buffer.is_some()).map(|it| &it.variable);
        variables.map(|it| format!("{}@{}", it.name, it.offset)).collect::<Vec<_>>().join(" ")
    }
}

/// Variables as `name@location.component`, by location, and then the built-ins by name.
fn interface(variables: &[Variable]) -> String {
    let describe =
        |it: &Variable| match (it.builtin.as_ref(), it.location, it.component.unwrap_or(0)) {
            (Some(builtin), ..) => (u32::MAX, 0, builtin.to_string()),
            (None, Some(location), 0) => (location, 0, format!("{}@{location}", it.name)),
            (None, Some(location), component) => {
                (location, component, format!("{}@{location}.{component}", it.name))
            }
            (None, None, _) => panic!("{} has no location", it.name),
        };
    let mut described: Vec<_> = variables.iter().map(describe).collect();
    described.sort();
    described.into_iter().map(|it| it.2).collect::<Vec<_>>().join(" ")
}

fn offsets(members: &[Member]) -> Vec<u32> {
    members.iter().map(|member| member.offset).collect()
}
