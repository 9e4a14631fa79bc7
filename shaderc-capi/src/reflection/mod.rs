//! The part of the reflection that most hosts need, as plain structs.

mod enums;
mod member;

pub use enums::*;
pub use member::*;

use crate::store::Store;
use shaderc_cli::reflect::{EntryPoint, PushConstants, Reflection, Resource, Variable};
use std::ffi::c_char;

/// Stands for a number that something does not have.
pub const DXSC_NONE: u32 = 0xffff_ffff;

/// What a shader needs from its host. Sets, bindings and locations are those of SPIR-V, whatever the
/// target. OpenGL's names and binding points are in the JSON, with all else that is known.
#[repr(C)]
pub struct dxsc_reflection {
    /// One, except in SPIR-V from another compiler.
    pub entry_points: *const dxsc_entry_point,
    /// How many there are.
    pub entry_point_count: usize,
    /// The descriptors, by set and binding.
    pub resources: *const dxsc_resource,
    /// How many there are.
    pub resource_count: usize,
    /// The blocks of push constants. An entry point uses one at most.
    pub push_constants: *const dxsc_push_constants,
    /// How many there are.
    pub push_constant_count: usize,
}

/// A function that a pipeline can call.
#[repr(C)]
pub struct dxsc_entry_point {
    /// The name by which a Vulkan host selects it.
    pub name: *const c_char,
    /// Its stage.
    pub stage: dxsc_stage,
    /// The size of a workgroup, or zeros.
    pub workgroup_size: [u32; 3],
    /// Its inputs.
    pub inputs: *const dxsc_variable,
    /// How many there are.
    pub input_count: usize,
    /// Its outputs.
    pub outputs: *const dxsc_variable,
    /// How many there are.
    pub output_count: usize,
}

/// An input or output of a stage, or a member of one.
#[repr(C)]
pub struct dxsc_variable {
    /// Its name, or "".
    pub name: *const c_char,
    /// Its semantic, or NULL.
    pub semantic: *const c_char,
    /// Its first location, or `DXSC_NONE`, as for a built-in.
    pub location: u32,
    /// Its first component there.
    pub component: u32,
    /// SPIR-V's number for the built-in that it is, or `DXSC_NONE`.
    pub builtin: u32,
    /// The `VkFormat` of a scalar, a vector, or each column or element; otherwise 0.
    pub vk_format: u32,
    /// Its type. For data of each vertex, the first dimension counts vertices.
    pub r#type: dxsc_type,
    /// The members of a struct, or of the elements of an array of structs.
    pub members: *const dxsc_variable,
    /// How many there are.
    pub member_count: usize,
}

/// A descriptor, or an array of them.
#[repr(C)]
pub struct dxsc_resource {
    /// Its name, or "".
    pub name: *const c_char,
    /// Its HLSL type, or NULL.
    pub hlsl_type: *const c_char,
    /// Its descriptor type.
    pub kind: dxsc_descriptor,
    /// Its descriptor set.
    pub set: u32,
    /// Its binding.
    pub binding: u32,
    /// The number of descriptors; 0 for an unbounded array.
    pub count: u32,
    /// The class of its Direct3D register: 't', 's', 'b' or 'u'; 0 if it has none.
    pub register_class: c_char,
    /// The number of its first register, or `DXSC_NONE`.
    pub register_index: u32,
    /// The space of that register, or `DXSC_NONE`.
    pub register_space: u32,
    /// The set of the buffer that holds its counter, or `DXSC_NONE`.
    pub counter_set: u32,
    /// The binding of that buffer, or `DXSC_NONE`.
    pub counter_binding: u32,
    /// Whether an entry point uses it.
    pub is_used: bool,
    /// Whether the shader may write to it.
    pub is_writable: bool,
    /// The bytes of a buffer, without any unbounded array; otherwise 0.
    pub size: u32,
    /// The members of a buffer, in the order of their declarations.
    pub members: *const dxsc_member,
    /// How many there are.
    pub member_count: usize,
}

/// A block of push constants.
#[repr(C)]
pub struct dxsc_push_constants {
    /// Its name, or "".
    pub name: *const c_char,
    /// Where its first member starts.
    pub offset: u32,
    /// Bytes from there to the end of its last member.
    pub size: u32,
    /// Its members, with offsets from byte 0.
    pub members: *const dxsc_member,
    /// How many there are.
    pub member_count: usize,
}

impl dxsc_reflection {
    pub(crate) fn new(
        Reflection { module, .. }: &Reflection,
        store: &mut Store,
    ) -> dxsc_reflection {
        dxsc_reflection {
            entry_points: store.array(&module.entry_points, dxsc_entry_point::new),
            entry_point_count: module.entry_points.len(),
            resources: store.array(&module.resources, dxsc_resource::new),
            resource_count: module.resources.len(),
            push_constants: store.array(&module.push_constants, dxsc_push_constants::new),
            push_constant_count: module.push_constants.len(),
        }
    }
}

impl dxsc_entry_point {
    fn new(entry: &EntryPoint, store: &mut Store) -> dxsc_entry_point {
        let workgroup = entry.workgroup_size.as_ref();
        dxsc_entry_point {
            name: store.text(&entry.name),
            stage: entry.stage.into(),
            workgroup_size: workgroup.map_or([0; 3], |size| size.each_ref().map(|it| it.value)),
            inputs: store.array(&entry.inputs, dxsc_variable::new),
            input_count: entry.inputs.len(),
            outputs: store.array(&entry.outputs, dxsc_variable::new),
            output_count: entry.outputs.len(),
        }
    }
}

impl dxsc_variable {
    fn new(variable: &Variable, store: &mut Store) -> dxsc_variable {
        dxsc_variable {
            name: store.text(&variable.name),
            semantic: store.text_or_null(variable.semantic.as_deref()),
            location: variable.location.unwrap_or(DXSC_NONE),
            component: variable.component.unwrap_or(0),
            builtin: variable.builtin_id.unwrap_or(DXSC_NONE),
            vk_format: variable.format.map_or(0, |format| format.number()),
            r#type: dxsc_type::new(&variable.ty, store),
            members: store.array(&variable.members, dxsc_variable::new),
            member_count: variable.members.len(),
        }
    }
}

impl dxsc_resource {
    fn new(resource: &Resource, store: &mut Store) -> dxsc_resource {
        let Resource { register, counter, .. } = *resource;
        dxsc_resource {
            name: store.text(&resource.name),
            hlsl_type: store.text_or_null(resource.user_type.as_deref()),
            kind: resource.kind.into(),
            set: resource.set,
            binding: resource.binding,
            count: resource.count,
            register_class: register.map_or(0, |it| it.class as c_char),
            register_index: register.map_or(DXSC_NONE, |it| it.index),
            register_space: register.map_or(DXSC_NONE, |it| it.space),
            counter_set: counter.map_or(DXSC_NONE, |it| it.set),
            counter_binding: counter.map_or(DXSC_NONE, |it| it.binding),
            is_used: !resource.used_by.is_empty(),
            is_writable: resource.access.is_writable(),
            size: resource.size.unwrap_or(0),
            members: store.array(&resource.members, dxsc_member::new),
            member_count: resource.members.len(),
        }
    }
}

impl dxsc_push_constants {
    fn new(block: &PushConstants, store: &mut Store) -> dxsc_push_constants {
        dxsc_push_constants {
            name: store.text(&block.name),
            offset: block.offset,
            size: block.size,
            members: store.array(&block.members, dxsc_member::new),
            member_count: block.members.len(),
        }
    }
}
