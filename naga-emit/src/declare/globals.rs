//! Resources, and private and group-shared variables.

use super::{Declarations, scalar};
use crate::interface::{self, Access, Layout, Placed, SampleType, SamplerType};
use dxbc_ir::{BufferKind, Dimension, GlobalId, GlobalKind, ImageType, Op, ResourceKind, Usage};
use naga::{
    AddressSpace, Handle, ImageClass, ImageDimension, ResourceBinding, Span, StorageAccess,
    TypeInner,
};

impl Declarations<'_> {
    pub(super) fn declare_resources(&mut self, placed: Vec<Placed>) -> Vec<interface::Resource> {
        placed.into_iter().map(|it| self.declare_resource(it)).collect()
    }

    fn declare_resource(&mut self, Placed { id, kind, mut record }: Placed) -> interface::Resource {
        let (space, ty) = match kind {
            ResourceKind::Sampler => {
                let comparison = record.layout == Layout::Sampler { kind: SamplerType::Comparison };
                (AddressSpace::Handle, self.add_type(None, TypeInner::Sampler { comparison }))
            }
            ResourceKind::Image(image) => {
                (AddressSpace::Handle, self.image_type(image, record.layout))
            }
            ResourceKind::Buffer(buffer) => {
                let access =
                    if record.layout.is_writable() { Access::ReadWrite } else { Access::ReadOnly };
                let space = match buffer.kind {
                    BufferKind::Storage => AddressSpace::Storage { access: storage_access(access) },
                    _ => AddressSpace::Uniform,
                };
                (space, self.buffer_type(id, &buffer))
            }
        };
        if let Layout::Buffer { min_binding_size, .. } = &mut record.layout {
            *min_binding_size = self.layout_of(ty).size;
        }
        let handle = self.add_global(id, space, ty);
        let variable = &mut self.out.global_variables[handle];
        variable.binding = Some(ResourceBinding::from(record.place));
        record.name = variable.name.clone().unwrap_or_default();
        record
    }

    fn image_type(&mut self, image: ImageType, layout: Layout) -> Handle<naga::Type> {
        let dim = match image.dimension {
            Dimension::D3 => ImageDimension::D3,
            Dimension::Cube => ImageDimension::Cube,
            _ => ImageDimension::D2,
        };
        let class = match layout {
            Layout::StorageTexture { access, format, .. } => {
                ImageClass::Storage { format: format.into(), access: storage_access(access) }
            }
            Layout::Texture { sample_type: SampleType::Depth, .. } => {
                ImageClass::Depth { multi: image.multisampled }
            }
            _ => ImageClass::Sampled { kind: scalar(image.scalar).kind, multi: image.multisampled },
        };
        self.add_type(None, TypeInner::Image { dim, arrayed: image.arrayed, class })
    }

    fn add_global(
        &mut self,
        id: GlobalId,
        space: AddressSpace,
        ty: Handle<naga::Type>,
    ) -> Handle<naga::GlobalVariable> {
        let variable = naga::GlobalVariable {
            name: self.name(self.ir[id].name, "global"),
            space,
            binding: None,
            ty,
            init: None,
            memory_decorations: naga::MemoryDecorations::empty(),
        };
        let handle = self.out.global_variables.append(variable, Span::UNDEFINED);
        self.globals.insert(id, handle);
        handle
    }

    /// The bytes of each group-shared variable, which both targets round up to a multiple of 16.
    pub(crate) fn shared_sizes(&mut self) -> Vec<u32> {
        let variables = self.out.global_variables.iter().map(|(_, it)| it);
        let types: Vec<_> =
            variables.filter(|it| it.space == AddressSpace::WorkGroup).map(|it| it.ty).collect();
        types.into_iter().map(|ty| self.layout_of(ty).size.next_multiple_of(16)).collect()
    }

    /// The variable of a global. An input or output gets a private one.
    pub(crate) fn variable(&mut self, id: GlobalId) -> Handle<naga::GlobalVariable> {
        if let Some(&known) = self.globals.get(&id) {
            return known;
        }
        let global = &self.ir[id];
        let is_atomic = self.ir.usage(id).contains(Usage::ATOMIC);
        let ty = if is_atomic { self.atomic_type(global.ty) } else { self.ty(global.ty) };
        let is_shared = matches!(global.kind, GlobalKind::Shared);
        let space = if is_shared { AddressSpace::WorkGroup } else { AddressSpace::Private };
        let handle = self.add_global(id, space, ty);
        if let GlobalKind::Private(Some(initial)) = global.kind
            && self.ir[initial].op != Op::Zero
        {
            self.out.global_variables[handle].init = Some(self.initialiser(initial));
        }
        handle
    }
}

fn storage_access(access: Access) -> StorageAccess {
    match access {
        Access::ReadOnly => StorageAccess::LOAD,
        Access::WriteOnly => StorageAccess::STORE,
        Access::ReadWrite => StorageAccess::LOAD | StorageAccess::STORE,
    }
}
