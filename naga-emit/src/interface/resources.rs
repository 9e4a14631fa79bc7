//! Where each resource goes, and what kind of thing the host binds there.

use super::{
    Access, BufferType, Layout, Origin, Place, Resource, SampleType, SamplerType, ViewDimension,
    slots,
};
use crate::{Error, Language, Options};
use dxbc_ir::legalise::webgpu::Lookup;
use dxbc_ir::{
    Binding, BufferKind, Dimension, GlobalId, ImageType, Module, ResourceKind, Scalar, Usage,
    assign_bindings,
};
use std::collections::{BTreeMap, BTreeSet};

/// A resource that is still to be declared, which gives its record a name and a size.
pub(crate) struct Placed {
    pub(crate) id: GlobalId,
    pub(crate) kind: ResourceKind,
    pub(crate) record: Resource,
}

pub(crate) fn place_resources(ir: &Module, options: &Options) -> Result<Vec<Placed>, Error> {
    let places: BTreeMap<GlobalId, Place> = if options.language == Language::Wgsl {
        let bindings = assign_bindings(ir, &options.bindings)?;
        let place = |Binding { set, binding }| Place::Group { group: set, binding };
        ir.global_ids().filter_map(|id| Some((id, place(bindings.of(id)?)))).collect()
    } else {
        slots::assign(ir).map_err(|what| Error::lacks(options.language, what, None))?
    };
    let survey = Survey::of(ir);
    let mut placed: Vec<Placed> =
        places.into_iter().filter_map(|(id, at)| survey.place(id, at)).collect();
    placed.sort_by_key(|it| it.record.place);
    Ok(placed)
}

struct Survey<'a> {
    ir: &'a Module,
    /// The ways in which each texture and sampler is used.
    lookups: BTreeSet<(GlobalId, Lookup)>,
}

impl Survey<'_> {
    fn of(ir: &Module) -> Survey<'_> {
        let mut lookups = BTreeSet::new();
        for (lookup, given) in ir.reached_code().filter_map(|value| Lookup::of(ir, value)) {
            let handles = given.sampler.into_iter().chain([given.image]);
            lookups.extend(handles.filter_map(|it| Some((ir.root_global(it)?, lookup))));
        }
        Survey { ir, lookups }
    }

    fn has(&self, id: GlobalId, lookup: Lookup) -> bool {
        self.lookups.contains(&(id, lookup))
    }

    fn place(&self, id: GlobalId, place: Place) -> Option<Placed> {
        let (ir, resource) = (self.ir, self.ir[id].resource()?);
        let owner = resource.counter_of.unwrap_or(id);
        let declared = ir[owner].resource()?.origin.map_or(owner, |it| it.global);
        let register = resource.origin.map_or(resource.register, |it| it.register);
        let record = Resource {
            name: String::new(),
            origin: Origin { name: ir[ir[declared].name].to_owned(), register },
            is_counter: resource.counter_of.is_some(),
            place,
            visibility: super::visibility(ir.stage),
            layout: self.layout(id, resource.kind),
            element_format: ir[id].buffer().and_then(|it| Some(it.channels?.to_string())),
        };
        Some(Placed { id, kind: resource.kind, record })
    }

    fn layout(&self, id: GlobalId, kind: ResourceKind) -> Layout {
        match kind {
            ResourceKind::Image(image) => self.texture(id, image),
            ResourceKind::Sampler if self.has(id, Lookup::Comparing) => {
                Layout::Sampler { kind: SamplerType::Comparison }
            }
            ResourceKind::Sampler if self.has(id, Lookup::Exact) => {
                Layout::Sampler { kind: SamplerType::NonFiltering }
            }
            ResourceKind::Sampler => Layout::Sampler { kind: SamplerType::Filtering },
            ResourceKind::Buffer(buffer) => {
                // A vertex shader may share a UAV only if no stage declares it writable.
                let is_written = self.ir.usage(id).contains(Usage::WRITTEN);
                let kind = match buffer.kind {
                    BufferKind::Storage if is_written => BufferType::Storage,
                    BufferKind::Storage => BufferType::ReadOnlyStorage,
                    _ => BufferType::Uniform,
                };
                Layout::Buffer { kind, min_binding_size: 0 }
            }
        }
    }

    fn texture(&self, id: GlobalId, image: ImageType) -> Layout {
        let view_dimension = match (image.dimension, image.arrayed) {
            (Dimension::D3, _) => ViewDimension::D3,
            (Dimension::Cube, false) => ViewDimension::Cube,
            (Dimension::Cube, true) => ViewDimension::CubeArray,
            (_, false) => ViewDimension::D2,
            (_, true) => ViewDimension::D2Array,
        };
        if let Some(format) = image.format.filter(|_| self.ir[id].is_writable()) {
            let access = match self.ir.usage(id) {
                usage if usage.contains(Usage::READ | Usage::WRITTEN) => Access::ReadWrite,
                usage if usage.contains(Usage::WRITTEN) => Access::WriteOnly,
                _ => Access::ReadOnly,
            };
            return Layout::StorageTexture { access, format: format.into(), view_dimension };
        }
        let sample_type = match image.scalar {
            Scalar::Int => SampleType::Sint,
            Scalar::Uint => SampleType::Uint,
            _ if self.has(id, Lookup::Comparing) => SampleType::Depth,
            _ if self.has(id, Lookup::Filtering) => SampleType::Float,
            _ => SampleType::UnfilterableFloat,
        };
        Layout::Texture { sample_type, view_dimension, multisampled: image.multisampled }
    }
}
