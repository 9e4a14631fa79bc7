//! The contents of buffers.

use super::dxsc_base_type;
use crate::store::Store;
use shaderc_cli::reflect::{Member, Type};
use std::ffi::c_char;

/// One dimension of an array.
#[repr(C)]
pub struct dxsc_dimension {
    /// The number of elements; 0 if it is unbounded.
    pub length: u32,
    /// Bytes between elements in a buffer; otherwise 0.
    pub stride: u32,
}

/// The shape of a member or variable.
#[repr(C)]
pub struct dxsc_type {
    /// What its components are.
    pub base: dxsc_base_type,
    /// Its name, such as "float4x4" or that of a struct, or NULL.
    pub name: *const c_char,
    /// The width of a numeric component; otherwise 0.
    pub bits: u32,
    /// The components of a vector, or the rows of a matrix; otherwise 1.
    pub rows: u32,
    /// The columns of a matrix; otherwise 1.
    pub columns: u32,
    /// Bytes between a matrix's columns, or between its rows if it is row-major; otherwise 0.
    pub matrix_stride: u32,
    /// Whether a matrix is stored row by row.
    pub is_row_major: bool,
    /// The dimensions of an array, the outermost first.
    pub dimensions: *const dxsc_dimension,
    /// How many there are.
    pub dimension_count: usize,
}

/// A member of a buffer.
#[repr(C)]
pub struct dxsc_member {
    /// Its name, or "".
    pub name: *const c_char,
    /// Its semantic, or NULL.
    pub semantic: *const c_char,
    /// Bytes from the start of its parent.
    pub offset: u32,
    /// Bytes that it takes; 0 for an unbounded array.
    pub size: u32,
    /// Bytes up to the next member in memory.
    pub padded_size: u32,
    /// False only if the shader is known not to read it.
    pub is_used: bool,
    /// Its type.
    pub r#type: dxsc_type,
    /// The numbers of its initializer, matrices row by row. The host must put them in the buffer.
    pub defaults: *const f64,
    /// How many there are.
    pub default_count: usize,
    /// The members of a struct, or of the elements of an array of structs.
    pub members: *const dxsc_member,
    /// How many there are.
    pub member_count: usize,
}

impl dxsc_type {
    pub(super) fn new(ty: &Type, store: &mut Store) -> dxsc_type {
        dxsc_type {
            base: ty.base.into(),
            name: store.text_or_null(ty.name.as_deref()),
            bits: ty.bits,
            rows: ty.rows,
            columns: ty.columns,
            matrix_stride: ty.matrix_stride.unwrap_or(0),
            is_row_major: ty.row_major,
            dimensions: store.array(&ty.array, |dimension, _| dxsc_dimension {
                length: dimension.length.value,
                stride: dimension.stride.unwrap_or(0),
            }),
            dimension_count: ty.array.len(),
        }
    }
}

impl dxsc_member {
    pub(super) fn new(member: &Member, store: &mut Store) -> dxsc_member {
        let defaults = member.default.as_deref().unwrap_or_default();
        dxsc_member {
            name: store.text(&member.name),
            semantic: store.text_or_null(member.semantic.as_deref()),
            offset: member.offset,
            size: member.size,
            padded_size: member.padded_size,
            is_used: member.used.unwrap_or(true),
            r#type: dxsc_type::new(&member.ty, store),
            defaults: store.keep(defaults.to_vec()),
            default_count: defaults.len(),
            members: store.array(&member.members, dxsc_member::new),
            member_count: member.members.len(),
        }
    }
}
