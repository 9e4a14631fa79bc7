//! Descriptors and push constants.

use super::{Shader, types};
use crate::{Access, DescriptorKind, Image, Member, PushConstants, Resource, Slot};
use dxbc_ir::{
    Binding, Buffer, BufferKind, Count, Dimension, GlobalId, ImageType, ImageUsage, ResourceKind,
};
use spirv_emit::interface::{self, ImageShape};
use spirv_read::Id;
use spirv_read::reflect::Padding;
use std::collections::BTreeMap;

impl Shader<'_> {
    pub(super) fn resources(&self) -> Vec<Resource> {
        let counter = |from: &interface::Resource| {
            let owner = self.module[from.global].resource()?.counter_of?;
            from.binding.map(|Binding { set, binding }| (owner, Slot { set, binding }))
        };
        let counters: BTreeMap<GlobalId, Slot> =
            self.interface.resources.iter().filter_map(counter).collect();
        let record = |from: &interface::Resource| {
            Some(Resource { counter: counters.get(&from.global).copied(), ..self.resource(from)? })
        };
        let mut resources: Vec<_> = self.interface.resources.iter().filter_map(record).collect();
        resources.sort_by_key(|resource| (resource.set, resource.binding));
        resources
    }

    pub(super) fn push_constants(&self) -> Vec<PushConstants> {
        let record = |from: &interface::Resource| {
            let buffer = self.module[from.global].buffer()?;
            (buffer.kind == BufferKind::PushConstant)
                .then(|| self.push_constant_block(from, buffer))
        };
        self.interface.resources.iter().filter_map(record).collect()
    }

    /// `None` for push constants, which have no descriptor.
    fn resource(&self, from: &interface::Resource) -> Option<Resource> {
        let (Binding { set, binding }, source) =
            (from.binding?, self.module[from.global].resource()?);
        let length = match source.count {
            Count::One => None,
            Count::Array(length) => Some(length),
            Count::Unbounded => Some(0),
        };
        let mut resource = Resource {
            name: self.name(from.global),
            id: Id(self.ids.variable(from.global)),
            set,
            binding,
            register: Some(source.origin.map_or(source.register, |it| it.register).into()),
            kind: descriptor_kind(source.kind),
            count: length.unwrap_or(1),
            array: length.into_iter().map(types::count).collect(),
            access: access(from),
            image: self.module[from.global].image().map(|ty| self.image(from.global, ty)),
            input_attachment_index: source.attachment,
            user_type: self.declaration(from.global).map(|it| it.user_type.clone()),
            used_by: used_by(from),
            ..Resource::default()
        };
        if let ResourceKind::Buffer(buffer) = &source.kind {
            self.add_block(&mut resource, from, buffer);
        } else if let Some(declared) = self.declaration(from.global) {
            // Bytecode reads a `tbuffer` as a texel buffer.
            (resource.members, resource.size) = (declared.members.clone(), declared.size);
        }
        Some(resource)
    }

    /// The members that the input declares stand in for those of the output, if it declares any.
    fn add_block(&self, resource: &mut Resource, from: &interface::Resource, buffer: &Buffer) {
        let block = self.block(from.global, buffer);
        (resource.type_name, resource.size) = (block.ty.name, Some(block.size));
        match self.declaration(from.global).filter(|it| !it.members.is_empty()) {
            Some(declaration) => {
                resource.size = declaration.size.or(resource.size);
                resource.members.clone_from(&declaration.members);
                allow(&mut resource.members, resource.access);
            }
            None => {
                resource.members = block.members;
                // Only the members of a storage buffer state what they allow.
                if buffer.kind == BufferKind::Storage {
                    resource.members.iter_mut().for_each(|member| member.access = resource.access);
                }
            }
        }
    }

    fn push_constant_block(&self, from: &interface::Resource, buffer: &Buffer) -> PushConstants {
        let block = self.block(from.global, buffer);
        let offset = block.members.iter().map(|member| member.offset).min().unwrap_or(0);
        PushConstants {
            name: self.name(from.global),
            id: Id(self.ids.variable(from.global)),
            offset,
            size: block.size.saturating_sub(offset),
            members: self.declaration(from.global).map_or(block.members, |it| it.members.clone()),
            used_by: used_by(from),
        }
    }

    fn block(&self, global: GlobalId, buffer: &Buffer) -> Member {
        let padding =
            if buffer.kind == BufferKind::Uniform { Padding::Uniform } else { Padding::None };
        types::block(self.module, self.module[global].ty, buffer.layout).into_block(padding).into()
    }

    fn name(&self, global: GlobalId) -> String {
        match &self.module[self.module[global].name] {
            "" => types::struct_name(self.module, self.module[global].ty).unwrap_or_default(),
            name => name.to_owned(),
        }
    }

    fn image(&self, global: GlobalId, ty: ImageType) -> Image {
        let shape = ImageShape::of(ty, self.module.usage(global));
        let mut image = Image::default();
        image.dimension = shape.dimension.into();
        image.arrayed = ty.arrayed;
        image.multisampled = ty.multisampled;
        image.depth = shape.is_depth;
        image.format = shape.format.into();
        image.texel = types::base(ty.scalar);
        image
    }
}

fn descriptor_kind(kind: ResourceKind) -> DescriptorKind {
    match kind {
        ResourceKind::Sampler => DescriptorKind::Sampler,
        ResourceKind::Buffer(Buffer { kind: BufferKind::Storage, .. }) => {
            DescriptorKind::StorageBuffer
        }
        ResourceKind::Buffer(_) => DescriptorKind::UniformBuffer,
        ResourceKind::Image(image) => match (image.dimension, image.usage) {
            (Dimension::Subpass, _) => DescriptorKind::InputAttachment,
            (Dimension::Buffer, ImageUsage::Storage) => DescriptorKind::StorageTexelBuffer,
            (Dimension::Buffer, _) => DescriptorKind::UniformTexelBuffer,
            (_, ImageUsage::Storage) => DescriptorKind::StorageImage,
            (_, ImageUsage::Combined) => DescriptorKind::CombinedImageSampler,
            (_, ImageUsage::Sampled) => DescriptorKind::SampledImage,
        },
    }
}

fn access(resource: &interface::Resource) -> Access {
    match (resource.permission.read, resource.permission.write) {
        (false, false) => Access::None,
        (true, false) => Access::Read,
        (false, true) => Access::Write,
        (true, true) => Access::ReadWrite,
    }
}

fn used_by(resource: &interface::Resource) -> Vec<usize> {
    Vec::from_iter(resource.is_accessed.then_some(0))
}

fn allow(members: &mut [Member], access: Access) {
    for member in members {
        member.access = access;
        allow(&mut member.members, access);
    }
}
