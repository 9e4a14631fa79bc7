//! The types in buffers. They have Direct3D's bytes by WGSL's own rules, with members for padding.

use super::Declarations;
use super::types::Members;
use dxbc_ir::{Buffer, BufferKind, GlobalId, LayoutId, Member, Scalar, Type, TypeKind, Usage};
use foldhash::HashMap;
use naga::Handle;

/// A part of a buffer.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Stored {
    ty: Type,
    layout: LayoutId,
    kind: BufferKind,
}

#[derive(Default)]
pub(super) struct Known {
    handles: HashMap<Stored, Handle<naga::Type>>,
    /// Where each member of a struct is among those of its padded form.
    positions: HashMap<(Stored, u32), u32>,
}

impl Stored {
    pub(crate) fn whole(ty: Type, buffer: &Buffer) -> Stored {
        Stored { ty, layout: buffer.layout, kind: buffer.kind }
    }

    /// The type in which a buffer holds a scalar or vector.
    pub(crate) fn numbers(ty: Type) -> Type {
        if ty.scalar() == Some(Scalar::Bool) { ty.with_scalar(Scalar::Uint) } else { ty }
    }
}

impl Declarations<'_> {
    pub(super) fn buffer_type(&mut self, id: GlobalId, buffer: &Buffer) -> Handle<naga::Type> {
        let (global, stored) = (&self.ir[id], Stored::whole(self.ir[id].ty, buffer));
        match self.ir.types.kind(global.ty) {
            _ if self.ir.usage(id).contains(Usage::ATOMIC) => self.atomic_type(global.ty),
            TypeKind::Struct(name, declared) => {
                // A `cbuffer` has one name for both, and the variable keeps it.
                let suffix = if self.ir[name] == self.ir[global.name] { "_block" } else { "" };
                let members = self.stored_members(stored, declared);
                self.structure(self.name(name, "Block").map(|name| name + suffix), members)
            }
            _ => self.stored_type(stored),
        }
    }

    /// The lane, row, element or member `index`, and its number in naga's type.
    pub(crate) fn stored_part(&self, whole: Stored, index: u32) -> (Stored, u32) {
        let ty = self.ir.types.part(whole.ty, index).unwrap_or(whole.ty);
        let layout = self.ir.layouts.part(whole.layout, index).layout;
        let position = self.buffers.positions.get(&(whole, index)).copied();
        (Stored { ty, layout, ..whole }, position.unwrap_or(index))
    }

    fn stored_type(&mut self, stored: Stored) -> Handle<naga::Type> {
        if let Some(&known) = self.buffers.handles.get(&stored) {
            return known;
        }
        let handle = match self.ir.types.kind(stored.ty) {
            TypeKind::Array(_, length) => {
                let element = self.stored_type(self.stored_part(stored, 0).0);
                self.array(element, length)
            }
            TypeKind::Struct(name, declared) => {
                let mut members = self.stored_members(stored, declared);
                if stored.kind == BufferKind::Uniform {
                    let end = members.end.next_multiple_of(16);
                    self.pad(&mut members, end, stored.kind);
                }
                self.structure(self.name(name, "Struct"), members)
            }
            _ => self.ty(Stored::numbers(stored.ty)),
        };
        self.buffers.handles.insert(stored, handle);
        handle
    }

    fn stored_members(&mut self, whole: Stored, declared: &[Member]) -> Members {
        let offset = |index| self.ir.layouts.part(whole.layout, index).offset;
        let mut order: Vec<_> =
            (0..).zip(declared).map(|(index, it)| (offset(index), index, it)).collect();
        order.sort_by_key(|&(offset, ..)| offset);
        let mut members = Members::default();
        for (offset, index, member) in order {
            let ty = self.stored_type(self.stored_part(whole, index).0);
            if self.layout_of(ty).alignment.round_up(members.end) != offset {
                self.pad(&mut members, offset, whole.kind);
            }
            self.buffers.positions.insert((whole, index), members.list.len() as u32);
            self.add_member(&mut members, self.name(member.name, "member"), ty);
        }
        members
    }

    /// An array in a uniform buffer has elements of 16 bytes, and starts at a multiple of that.
    fn pad(&mut self, members: &mut Members, end: u32, kind: BufferKind) {
        let (unit, size) =
            if kind == BufferKind::Uniform { (Type::UINT4, 16) } else { (Type::UINT, 4) };
        while members.end < end {
            let count =
                if members.end.is_multiple_of(size) { (end - members.end) / size } else { 0 };
            let element = self.ty(if count > 0 { unit } else { Type::UINT });
            let ty = if count > 1 { self.array(element, Some(count)) } else { element };
            self.add_member(members, Some("padding".to_owned()), ty);
        }
    }
}
