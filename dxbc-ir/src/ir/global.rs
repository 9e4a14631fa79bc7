//! What lives outside functions: private and shared memory, varyings and resources.

use crate::{Buffer, ImageType, Name, Precision, Resource, ResourceKind, Type, Value, Varying};

/// A variable or resource of the whole module.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Global {
    /// Its name in the source.
    pub name: Name,
    /// What it holds; for an array of resources, what each one holds.
    pub ty: Type,
    /// Where it lives.
    pub kind: GlobalKind,
    /// The precision of the numbers in it.
    pub precision: Precision,
    /// Whether it is private and keeps its initial value, so that reads of it can fold.
    pub is_constant: bool,
}

impl Global {
    /// A global of full precision.
    pub fn new(name: Name, ty: Type, kind: GlobalKind) -> Global {
        Global { name, ty, kind, precision: Precision::Full, is_constant: false }
    }

    /// Its resource description, if it is a resource.
    #[inline]
    pub fn resource(&self) -> Option<&Resource> {
        if let GlobalKind::Resource(resource) = &self.kind { Some(resource) } else { None }
    }

    /// Its buffer description, if it is a buffer.
    #[inline]
    pub fn buffer(&self) -> Option<&Buffer> {
        if let ResourceKind::Buffer(buffer) = &self.resource()?.kind { Some(buffer) } else { None }
    }

    /// Its image type, if it is an image.
    #[inline]
    pub fn image(&self) -> Option<ImageType> {
        if let ResourceKind::Image(image) = self.resource()?.kind { Some(image) } else { None }
    }

    /// Its row of the interface table, if it is an input or output.
    #[inline]
    pub fn varying(&self) -> Option<&Varying> {
        if let GlobalKind::Varying(varying) = &self.kind { Some(varying) } else { None }
    }

    /// Whether a shader may change it.
    pub fn is_writable(&self) -> bool {
        match self.kind {
            GlobalKind::Private(_) => !self.is_constant,
            GlobalKind::Shared => true,
            GlobalKind::Varying(varying) => varying.side.is_output(),
            GlobalKind::Resource(resource) => {
                resource.register.class == crate::RegisterClass::Unordered
            }
        }
    }
}

/// Where a global lives.
#[derive(Clone, Copy, Debug)]
pub enum GlobalKind {
    /// One for each thread, with its constant initial value if it has one.
    Private(Option<Value>),
    /// One for each thread group.
    Shared,
    /// An input or output of the stage.
    Varying(Varying),
    /// Bound by the host.
    Resource(Resource),
}
