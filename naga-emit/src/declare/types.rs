//! The types of values. A row of a matrix is one of naga's columns.

use super::Declarations;
use crate::limits;
use dxbc_ir::{Member, Name, Scalar, Type, TypeKind};
use foldhash::HashMap;
use naga::proc::{Alignment, Layouter, TypeLayout};
use naga::{ArraySize, Handle, Span, StructMember, TypeInner, VectorSize};
use std::num::NonZeroU32;

#[derive(Default)]
pub(super) struct Known {
    handles: HashMap<Type, Handle<naga::Type>>,
    layouter: Layouter,
}

pub(crate) fn scalar(scalar: Scalar) -> naga::Scalar {
    match scalar {
        Scalar::Bool => naga::Scalar::BOOL,
        Scalar::Int => naga::Scalar::I32,
        Scalar::Uint => naga::Scalar::U32,
        Scalar::Float => naga::Scalar::F32,
        Scalar::Double => naga::Scalar::F64,
    }
}

pub(crate) fn vector_size(width: u32) -> VectorSize {
    match width {
        2 => VectorSize::Bi,
        3 => VectorSize::Tri,
        _ => VectorSize::Quad,
    }
}

/// The members of a struct, each at the next place that its alignment allows.
pub(super) struct Members {
    pub(super) list: Vec<StructMember>,
    pub(super) end: u32,
    alignment: Alignment,
}

impl Default for Members {
    fn default() -> Members {
        Members { list: Vec::new(), end: 0, alignment: Alignment::ONE }
    }
}

impl Declarations<'_> {
    pub(crate) fn add_type(
        &mut self,
        name: Option<String>,
        inner: TypeInner,
    ) -> Handle<naga::Type> {
        self.out.types.insert(naga::Type { name, inner }, Span::UNDEFINED)
    }

    pub(crate) fn layout_of(&mut self, ty: Handle<naga::Type>) -> TypeLayout {
        match self.types.layouter.update(self.out.to_ctx()) {
            Ok(()) => self.types.layouter[ty],
            Err(_) => {
                self.refuse("a type as large as this");
                TypeLayout { size: 4, alignment: Alignment::FOUR }
            }
        }
    }

    pub(crate) fn ty(&mut self, ty: Type) -> Handle<naga::Type> {
        if let Some(&known) = self.types.handles.get(&ty) {
            return known;
        }
        let handle = match self.ir.types.kind(ty) {
            TypeKind::Vector(kind, width) => self.add_type(
                None,
                TypeInner::Vector { size: vector_size(width), scalar: scalar(kind) },
            ),
            TypeKind::Matrix(rows, columns) => {
                let (columns, rows) = (vector_size(rows), vector_size(columns));
                self.add_type(None, TypeInner::Matrix { columns, rows, scalar: naga::Scalar::F32 })
            }
            TypeKind::Array(element, length) => {
                if length.is_some_and(|length| length > limits::ARRAY_LENGTH) {
                    self.refuse("an array of more than 65,535 elements outside a buffer");
                }
                let element = self.ty(element);
                self.array(element, length)
            }
            TypeKind::Struct(name, members) => self.plain_struct(name, members),
            _ => {
                self.add_type(None, TypeInner::Scalar(scalar(ty.scalar().unwrap_or(Scalar::Uint))))
            }
        };
        self.types.handles.insert(ty, handle);
        handle
    }

    pub(super) fn array(
        &mut self,
        base: Handle<naga::Type>,
        length: Option<u32>,
    ) -> Handle<naga::Type> {
        let size = length.and_then(NonZeroU32::new).map_or(ArraySize::Dynamic, ArraySize::Constant);
        let stride = self.layout_of(base).to_stride();
        self.add_type(None, TypeInner::Array { base, size, stride })
    }

    /// The same arrays, of atomic integers.
    pub(super) fn atomic_type(&mut self, ty: Type) -> Handle<naga::Type> {
        if let TypeKind::Array(element, length) = self.ir.types.kind(ty) {
            let element = self.atomic_type(element);
            return self.array(element, length);
        }
        self.add_type(None, TypeInner::Atomic(scalar(ty.scalar().unwrap_or(Scalar::Uint))))
    }

    fn plain_struct(&mut self, name: Name, declared: &[Member]) -> Handle<naga::Type> {
        let mut members = Members::default();
        for member in declared {
            let ty = self.ty(member.ty);
            self.add_member(&mut members, self.name(member.name, "member"), ty);
        }
        if declared.is_empty() {
            let word = self.ty(Type::UINT);
            self.add_member(&mut members, Some("unused".to_owned()), word);
        }
        self.structure(self.name(name, "Struct"), members)
    }

    pub(super) fn add_member(
        &mut self,
        members: &mut Members,
        name: Option<String>,
        ty: Handle<naga::Type>,
    ) {
        let TypeLayout { size, alignment } = self.layout_of(ty);
        let offset = alignment.round_up(members.end);
        members.list.push(StructMember { name, ty, binding: None, offset });
        members.end = offset.saturating_add(size).min(i32::MAX as u32);
        members.alignment = members.alignment.max(alignment);
    }

    pub(super) fn structure(
        &mut self,
        name: Option<String>,
        members: Members,
    ) -> Handle<naga::Type> {
        if members.list.len() > limits::LABELS_AND_MEMBERS {
            self.refuse("a struct of more than 16,383 members");
        }
        let span = members.alignment.round_up(members.end);
        self.add_type(name, TypeInner::Struct { members: members.list, span })
    }
}
