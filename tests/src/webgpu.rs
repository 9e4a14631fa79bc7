//! Runs WGSL, or SPIR-V for wgpu, as wgpu does on Vulkan: naga reads it and writes SPIR-V.
//!
//! It is the host that docs/webgpu.md describes, and takes all that it binds from the reflection. With
//! `SHADER_WGSL_FOLDER` set, each text is also saved there with its reflection, for Dawn to judge.

use crate::job::{self, Binding, Code, Command, Error, Job, Pass, Shape, View};
use crate::{validate, vulkan};
use dxbc_ir::Builder;
use naga::back::{PipelineConstants, pipeline_constants, spv, wgsl};
use naga::valid::{Capabilities, ModuleInfo, ValidationFlags, Validator};
use shaderc_cli::reflect::{DescriptorKind, Reflection};
use shaderc_cli::webgpu::{Interface, Layout, Place};
use shaderc_cli::{Compiled, Options, Target};
use std::collections::BTreeMap;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

/// A shader that naga has read.
#[derive(Clone, Debug)]
pub struct Loaded {
    /// What naga has made of it.
    pub module: naga::Module,
    info: ModuleInfo,
    /// By group and binding.
    wanted: BTreeMap<(u32, u32), Wanted>,
}

/// What the reflection asks for at one binding.
#[derive(Clone, Copy, Debug)]
struct Wanted {
    /// Where a job has the view: the default set and binding of the register.
    view: (u32, u32),
    is_sampler: bool,
    /// The least size of a buffer.
    bytes: u32,
}

fn default_binding(class: char, index: u32, is_counter: bool) -> u32 {
    128 * "tsbu".find(class).filter(|_| !is_counter).unwrap_or(4) as u32 + index
}

/// Chooses WGSL, with the reflection that [`load`] needs.
pub fn as_wgsl(options: &mut Options) {
    (options.target, options.reflect) = (Target::Wgsl, true);
}

/// The same for SPIR-V.
pub fn as_spirv(options: &mut Options) {
    (options.target, options.reflect) = (Target::Spirv, true);
    options.prepare_for_wgpu();
}

/// What an error says that the target lacks, unless it is about something else.
pub fn lacking(message: &str) -> Option<&str> {
    let after = |start| Some(message.split_once(start)?.1);
    let starts = ["WGSL cannot express ", "wgpu cannot express ", "it, cannot express "];
    starts.into_iter().find_map(after)?.lines().next().filter(|what| !what.contains("internal"))
}

/// An error with each of its causes.
fn causes(error: &dyn std::error::Error) -> String {
    error.source().map_or(error.to_string(), |source| format!("{error}: {}", causes(source)))
}

fn validated(module: &naga::Module) -> Result<ModuleInfo, String> {
    let mut validator = Validator::new(ValidationFlags::all(), Capabilities::all());
    validator.validate(module).map_err(|it| causes(&it))
}

/// Parses and validates the output of a compilation.
pub fn load(compiled: &Compiled) -> Result<Loaded, String> {
    let reflection = compiled.reflection.as_deref().ok_or("it was not reflected")?;
    match (compiled.code.text(), &reflection.webgpu) {
        (Some(text), Some(interface)) => {
            save(text, reflection);
            load_text(text, interface)
        }
        _ => load_words(compiled.code.words().ok_or("it is neither WGSL nor SPIR-V")?, reflection),
    }
}

fn save(text: &str, reflection: &Reflection) {
    let Some(folder) = std::env::var_os("SHADER_WGSL_FOLDER") else { return };
    let name = BuildHasherDefault::<DefaultHasher>::default().hash_one(text);
    let path = std::path::Path::new(&folder).join(format!("{name:x}.wgsl"));
    std::fs::write(&path, text).unwrap();
    std::fs::write(path.with_extension("json"), serde_json::to_vec(reflection).unwrap()).unwrap();
}

/// Parses and validates WGSL.
pub fn read(text: &str) -> Result<(naga::Module, ModuleInfo), String> {
    let module = naga::front::wgsl::parse_str(text).map_err(|it| it.emit_to_string(text))?;
    validated(&module).map(|info| (module, info))
}

fn load_text(text: &str, interface: &Interface) -> Result<Loaded, String> {
    let (module, info) = read(text)?;
    let mut wanted = BTreeMap::new();
    for resource in &interface.resources {
        let Place::Group { group, binding } = resource.place else { return Err("a slot".into()) };
        let mut variables = module.global_variables.iter().map(|(_, variable)| variable);
        let variable = variables.find(|it| it.binding == Some(resource.place.into()));
        if variable.and_then(|it| it.name.as_ref()) != Some(&resource.name) {
            return Err(format!("the text has no {resource:?}"));
        }
        let register = resource.origin.register;
        let view = (
            register.space,
            default_binding(register.class.letter(), register.index, resource.is_counter),
        );
        let bytes = if let Layout::Buffer { min_binding_size, .. } = resource.layout {
            min_binding_size
        } else {
            0
        };
        let is_sampler = matches!(resource.layout, Layout::Sampler { .. });
        wanted.insert((group, binding), Wanted { view, is_sampler, bytes });
    }
    if module.entry_points[0].name != interface.entry_point {
        return Err(format!("the text has no entry point `{}`", interface.entry_point));
    }
    Ok(Loaded { info, module, wanted })
}

fn load_words(words: &[u32], reflection: &Reflection) -> Result<Loaded, String> {
    validate::spirv_for("vulkan1.0", words)?;
    let options =
        naga::front::spv::Options { adjust_coordinate_space: false, ..Default::default() };
    let module = naga::front::spv::parse_u8_slice(&validate::to_bytes(words), &options)
        .map_err(|it| causes(&it))?;
    let info = validated(&module)?;
    // In a browser wgpu must write it as WGSL.
    wgsl::write_string(&module, &info, wgsl::WriterFlags::empty()).map_err(|it| causes(&it))?;
    let (resources, mut wanted) = (&reflection.module.resources, BTreeMap::new());
    for resource in resources {
        let (place, register) =
            ((resource.set, resource.binding), resource.register.ok_or("no register")?);
        let is_counter =
            resources.iter().any(|it| it.counter.is_some_and(|at| (at.set, at.binding) == place));
        let view = (register.space, default_binding(register.class, register.index, is_counter));
        let (is_sampler, bytes) =
            (resource.kind == DescriptorKind::Sampler, resource.size.unwrap_or(0));
        wanted.insert(place, Wanted { view, is_sampler, bytes: bytes.next_multiple_of(16) });
    }
    Ok(Loaded { module, info, wanted })
}

impl From<Loaded> for Code {
    fn from(loaded: Loaded) -> Code {
        Code::Naga(Box::new(loaded))
    }
}

impl Loaded {
    fn to_spirv(&self, values: &[(u32, u32)]) -> Result<Vec<u32>, String> {
        let is_declared =
            |id: u32| self.module.overrides.iter().any(|(_, it)| it.id == Some(id as u16));
        let values = values.iter().filter(|(id, _)| is_declared(*id));
        let constants: PipelineConstants =
            values.map(|&(id, value)| (id.to_string(), value.into())).collect();
        let (module, info) =
            pipeline_constants::process_overrides(&self.module, &self.info, None, &constants)
                .map_err(|it| causes(&it))?;
        // No bounds checks, so that the shader's own are what is tested.
        let flags = spv::WriterFlags::FORCE_POINT_SIZE;
        let options = spv::Options {
            lang_version: (1, 3),
            flags,
            fake_missing_bindings: true,
            ..Default::default()
        };
        spv::write_vec(&module, &info, &options, None).map_err(|it| causes(&it))
    }
}

/// Runs a job whose views are at the default bindings of their registers.
pub fn run(job: &mut Job) -> Result<(), Error> {
    // Drivers take naga's SPIR-V, but it gives group-shared arrays a stride and `SampleMask` no array.
    if std::env::var_os("SHADER_VULKAN_VALIDATION").is_some() {
        return Err(Error::Unsupported("a validation layer that takes naga's SPIR-V".into()));
    }
    let mut lowered = job.clone();
    for texture in lowered.resources.iter_mut().filter_map(|it| it.texture.as_mut()) {
        texture.shape = match texture.shape {
            Shape::D1 => Shape::D2,
            Shape::D1Array => Shape::D2Array,
            shape => shape,
        };
    }
    lowered.passes =
        job.passes.iter().map(|pass| lower(&mut lowered, pass)).collect::<Result<_, _>>()?;
    vulkan::run(&mut lowered)?;
    job.resources.iter_mut().zip(lowered.resources).for_each(|(given, run)| given.data = run.data);
    Ok(())
}

fn lower(job: &mut Job, given: &Pass) -> Result<Pass, Error> {
    let (mut pass, mut wanted) = (given.clone(), BTreeMap::<_, Wanted>::new());
    let values = host_values(job, &given.command);
    for shader in &mut pass.shaders {
        let Code::Naga(loaded) = &shader.code else { continue };
        for (&place, &asked) in &loaded.wanted {
            let known = wanted.entry(place).or_insert(asked);
            known.bytes = known.bytes.max(asked.bytes);
        }
        shader.code = Code::Spirv(loaded.to_spirv(&values).map_err(Error::Failed)?);
    }
    let bind = |((set, binding), wanted): (_, Wanted)| {
        let view = find_view(&given.bindings, wanted.view)
            .ok_or_else(|| Error::Failed(format!("nothing is bound for {wanted:?}")))?;
        Ok(Binding { set, binding, views: vec![as_wanted(job, view, wanted)] })
    };
    pass.bindings = wanted.into_iter().map(bind).collect::<Result<_, Error>>()?;
    Ok(pass)
}

fn host_values(job: &Job, command: &Command) -> Vec<(u32, u32)> {
    let Command::Draw(draw) = command else { return Vec::new() };
    let target = draw.attachments().next().and_then(|id| job.resources[id.0].texture);
    vec![
        (Builder::BASE_VERTEX_ID, draw.base_vertex),
        (Builder::BASE_INSTANCE_ID, draw.base_instance),
        (Builder::RASTERIZER_SAMPLES_ID, target.map_or(1, |it| it.samples)),
    ]
}

fn find_view(bindings: &[Binding], (set, binding): (u32, u32)) -> Option<View> {
    let mut in_set = bindings.iter().filter(|it| it.set == set);
    in_set.find_map(|it| it.views.get(binding.checked_sub(it.binding)? as usize).copied())
}

fn as_wanted(job: &mut Job, view: View, wanted: Wanted) -> View {
    match view {
        View::TexelBuffer(id, _) | View::StorageTexelBuffer(id, _) => View::StorageBuffer(id),
        View::Combined(_, sampler) if wanted.is_sampler => View::Sampler(sampler),
        View::Combined(id, _) => View::Texture(id),
        View::ConstantBuffer(id) => {
            // Exactly what the reflection asks for, so that a read past that finds nothing.
            let mut data = job.resources[id.0].data.clone();
            data.resize(wanted.bytes as usize, 0);
            job.resources.push(job::Resource { texture: None, data });
            View::ConstantBuffer(job::ResourceId(job.resources.len() - 1))
        }
        _ => view,
    }
}
