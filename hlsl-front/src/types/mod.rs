//! HLSL's types. A [`Type`] is a small value; what does not fit in one is kept in [`Types`].

pub(crate) mod builtin;
mod convert;
mod numeric;
mod object;

use std::ops::{Index, IndexMut};

pub(crate) use convert::cost;
pub(crate) use dxbc_ir::hlsl::PatchKind;
pub(crate) use dxbc_ir::{Majorness, OutputPrimitive};
pub(crate) use numeric::{Numeric, Scalar, Shape};
pub(crate) use object::{
    Access, Counter, Dimension, EffectObject, Object, Sampler, StateObject, Texture,
};

use crate::Set;
use crate::arena::{Arena, Id};
use crate::hir::{FunctionId, Qualifiers};
use crate::source::Span;
use crate::symbol::{Symbol, Symbols};

pub(crate) type StructId = Id<Struct>;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Type {
    Void,
    Numeric(Numeric),
    Array(ArrayId),
    Struct(StructId),
    Object(ObjectId),
    /// The type of `NULL`, which converts to any object.
    Null,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct ArrayId(u32);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct ObjectId(u32);

impl Type {
    pub(crate) const BOOL: Self = Self::scalar(Scalar::Bool);
    pub(crate) const INT: Self = Self::scalar(Scalar::Int);
    pub(crate) const UINT: Self = Self::scalar(Scalar::Uint);
    pub(crate) const FLOAT: Self = Self::scalar(Scalar::Float);

    pub(crate) const fn scalar(scalar: Scalar) -> Self {
        Self::Numeric(Numeric::new(scalar, Shape::Scalar))
    }

    /// A scalar for a length of one.
    pub(crate) fn vector(scalar: Scalar, length: u8) -> Self {
        Self::Numeric(Numeric::new(scalar, Shape::of_length(length)))
    }

    pub(crate) fn numeric(self) -> Option<Numeric> {
        match self {
            Self::Numeric(numeric) => Some(numeric),
            _ => None,
        }
    }
}

impl From<Numeric> for Type {
    fn from(numeric: Numeric) -> Self {
        Self::Numeric(numeric)
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Array {
    pub(crate) element: Type,
    /// `None` for an unbounded array of resources.
    pub(crate) length: Option<u32>,
    /// `InputPatch` and `OutputPatch` are arrays in all but name.
    pub(crate) patch: Option<PatchKind>,
}

/// A struct, class or interface.
#[derive(Default)]
pub(crate) struct Struct {
    pub(crate) name: Symbol,
    /// Inherited fields come first, so a field has one index in every derived struct.
    pub(crate) fields: Vec<Field>,
    /// Every base and interface, direct or not, the nearest first.
    pub(crate) ancestors: Vec<StructId>,
    pub(crate) methods: Vec<FunctionId>,
    pub(crate) is_interface: bool,
    /// Its definition had an error.
    pub(crate) is_faulty: bool,
    pub(crate) is_complete: bool,
    pub(crate) size: Size,
    pub(crate) depth: u32,
    pub(crate) has_grid: bool,
}

#[derive(Clone)]
pub(crate) struct Field {
    pub(crate) name: Symbol,
    pub(crate) span: Span,
    pub(crate) ty: Type,
    pub(crate) qualifiers: Qualifiers,
    /// The size of the fields before this one.
    pub(crate) start: Size,
}

/// How many scalars and how many objects a type holds.
#[derive(Clone, Copy, PartialEq, Eq, Default)]
pub(crate) struct Size {
    pub(crate) scalars: u32,
    pub(crate) objects: u32,
}

impl Size {
    pub(crate) fn total(self) -> u32 {
        self.scalars.saturating_add(self.objects)
    }

    pub(crate) fn plus(self, other: Self) -> Self {
        let scalars = self.scalars.saturating_add(other.scalars);
        Self { scalars, objects: self.objects.saturating_add(other.objects) }
    }

    fn times(self, count: u32) -> Self {
        let scalars = self.scalars.saturating_mul(count);
        Self { scalars, objects: self.objects.saturating_mul(count) }
    }
}

#[derive(Default)]
pub(crate) struct Types {
    arrays: Set<Array>,
    objects: Set<Object>,
    pub(crate) structs: Arena<Struct>,
}

impl Types {
    pub(crate) fn clear(&mut self) {
        let Self { arrays, objects, structs } = self;
        arrays.clear();
        objects.clear();
        structs.clear();
    }

    pub(crate) fn array(&mut self, array: Array) -> Type {
        Type::Array(ArrayId(self.arrays.insert_full(array).0 as u32))
    }

    pub(crate) fn object(&mut self, object: Object) -> Type {
        Type::Object(ObjectId(self.objects.insert_full(object).0 as u32))
    }

    pub(crate) fn as_object(&self, ty: Type) -> Option<Object> {
        match ty {
            Type::Object(object) => Some(self[object]),
            _ => None,
        }
    }

    pub(crate) fn is_interface(&self, ty: Type) -> bool {
        matches!(ty, Type::Struct(id) if self[id].is_interface)
    }

    /// The type under all array dimensions.
    pub(crate) fn innermost(&self, mut ty: Type) -> Type {
        while let Type::Array(array) = ty {
            ty = self[array].element;
        }
        ty
    }

    /// An unbounded array counts as one element.
    #[inline]
    pub(crate) fn size(&self, ty: Type) -> Size {
        match ty {
            Type::Void => Size::default(),
            Type::Numeric(numeric) => Size { scalars: numeric.count().into(), objects: 0 },
            Type::Array(id) => self.size_of_array(id),
            Type::Struct(id) => self[id].size,
            Type::Object(_) | Type::Null => Size { scalars: 0, objects: 1 },
        }
    }

    #[inline(never)]
    fn size_of_array(&self, id: ArrayId) -> Size {
        self.size(self[id].element).times(self[id].length.unwrap_or(1))
    }

    /// Whether it holds a matrix of several rows and columns.
    pub(crate) fn has_grid(&self, ty: Type) -> bool {
        match self.innermost(ty) {
            Type::Struct(id) => self[id].has_grid,
            ty => ty.numeric().is_some_and(|it| it.shape.is_grid()),
        }
    }

    pub(crate) fn has_objects(&self, ty: Type) -> bool {
        !matches!(ty, Type::Numeric(_)) && self.size(ty).objects > 0
    }

    pub(crate) fn depth(&self, ty: Type) -> u32 {
        match ty {
            Type::Array(id) => 1 + self.depth(self[id].element),
            Type::Struct(id) => self[id].depth,
            _ => 0,
        }
    }

    pub(crate) fn derives_from(&self, derived: StructId, base: StructId) -> bool {
        self[derived].ancestors.contains(&base)
    }

    /// The type of each scalar and object, in the order that an initializer fills them.
    pub(crate) fn leaves(&self, ty: Type) -> Vec<Type> {
        match ty {
            _ if self.size(ty).total() == 0 => Vec::new(),
            Type::Numeric(numeric) => vec![Type::scalar(numeric.scalar); numeric.count().into()],
            Type::Array(id) => {
                self.leaves(self[id].element).repeat(self[id].length.unwrap_or(1) as usize)
            }
            Type::Struct(id) if !self[id].is_interface => {
                self[id].fields.iter().flat_map(|field| self.leaves(field.ty)).collect()
            }
            _ => vec![ty],
        }
    }

    /// The one kind of number in a texel.
    pub(crate) fn texel_scalar(&self, texel: Type) -> Scalar {
        let first = texel.numeric().or_else(|| self.leaves(texel).first()?.numeric());
        first.map_or(Scalar::Float, |numeric| numeric.scalar)
    }

    /// The type as HLSL writes it.
    pub(crate) fn name(&self, ty: Type, symbols: &Symbols) -> String {
        let mut name = String::new();
        self.write_name(ty, symbols, &mut name);
        name
    }

    pub(crate) fn write_name(&self, ty: Type, symbols: &Symbols, name: &mut String) {
        match ty {
            Type::Void => name.push_str("void"),
            Type::Null => name.push_str("NULL"),
            Type::Numeric(numeric) => numeric.write_name(name),
            Type::Struct(id) if self[id].name == Symbol::EMPTY => name.push_str("struct"),
            Type::Struct(id) => name.push_str(&symbols[self[id].name]),
            Type::Object(id) => {
                name.extend(self[id].name());
                if let Some(element) = self[id].element() {
                    name.push('<');
                    self.write_name(element, symbols, name);
                    name.push('>');
                }
            }
            Type::Array(_) => {
                self.write_name(self.innermost(ty), symbols, name);
                for length in self.lengths(ty) {
                    *name += &length.map_or("[]".to_owned(), |length| format!("[{length}]"));
                }
            }
        }
    }

    /// The length of each array dimension, the outermost first.
    pub(crate) fn lengths(&self, mut ty: Type) -> impl Iterator<Item = Option<u32>> {
        std::iter::from_fn(move || {
            let Type::Array(id) = ty else { return None };
            ty = self[id].element;
            Some(self[id].length)
        })
    }
}

impl Index<ArrayId> for Types {
    type Output = Array;

    fn index(&self, id: ArrayId) -> &Array {
        &self.arrays[id.0 as usize]
    }
}

impl Index<ObjectId> for Types {
    type Output = Object;

    fn index(&self, id: ObjectId) -> &Object {
        &self.objects[id.0 as usize]
    }
}

impl Index<StructId> for Types {
    type Output = Struct;

    fn index(&self, id: StructId) -> &Struct {
        &self.structs[id]
    }
}

impl IndexMut<StructId> for Types {
    fn index_mut(&mut self, id: StructId) -> &mut Struct {
        &mut self.structs[id]
    }
}
