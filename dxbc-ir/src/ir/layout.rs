//! Where each part of a type lies in a buffer, and Direct3D's rules for choosing that.

use crate::ir::Run;
use crate::{LayoutId, Scalar, Type, TypeKind, Types};
use smallvec::SmallVec;

/// A member's place in a struct.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Field {
    /// Bytes from the start of the struct.
    pub offset: u32,
    /// The member's own layout.
    pub layout: LayoutId,
}

/// A tree that mirrors a type, down to its scalars.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Layout<'a> {
    /// One number.
    Scalar,
    /// Lanes, rows or elements, this many bytes apart. The rows of a column-major matrix are one
    /// number apart, and the lanes of each row a column apart.
    Strided(u32, LayoutId),
    /// A struct's members, which may be in any order and may overlap.
    Fields(&'a [Field]),
}

/// One of Direct3D's two ways to pack data.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Packing {
    /// Constant and texture buffers: nothing straddles a 16-byte register, and structs, array
    /// elements and matrix vectors start one.
    Registers,
    /// Structured buffers: each number at the next multiple of its size.
    Tight,
}

/// Which way a matrix is stored.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Majorness {
    /// Column by column.
    #[default]
    Column,
    /// Row by row.
    Row,
}

/// The layout rules of a target, for one kind of block.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BlockRules {
    /// Arrays, structs and matrices are aligned to 16 bytes, as in std140.
    pub extended: bool,
    /// A vector need only avoid straddling 16 bytes, as from Vulkan 1.1.
    pub relaxed: bool,
    /// Offsets and strides can be stated. Otherwise only the outermost members can be moved, by
    /// padding, as in GLSL.
    pub explicit: bool,
    /// There are no doubles, and only a struct can be padded to a stride, as in WGSL.
    pub natural: bool,
}

#[derive(Clone, Copy, Debug)]
enum Shape {
    Scalar,
    Strided(u32, LayoutId),
    Fields(Run),
}

#[derive(Clone, Copy, Debug)]
struct Node {
    shape: Shape,
    /// Up to the end of the last number. Sizes saturate, and front ends refuse such large ones.
    size: u32,
    /// The size of the largest number in it.
    alignment: u32,
    starts_register: bool,
}

/// A module's layouts. Equal handles are equal layouts, but not the other way round.
#[derive(Clone, Debug, Default)]
pub struct Layouts {
    nodes: Vec<Node>,
    fields: Vec<Field>,
}

fn round_up(size: u32, multiple: u32) -> u32 {
    size.checked_next_multiple_of(multiple).unwrap_or(u32::MAX)
}

impl Layouts {
    pub(crate) fn clear(&mut self) {
        self.nodes.clear();
        self.fields.clear();
    }

    fn add(&mut self, node: Node) -> LayoutId {
        self.nodes.push(node);
        LayoutId(self.nodes.len() as u32 - 1)
    }

    /// `count` parts that start `stride` bytes apart.
    pub(crate) fn strided(
        &mut self,
        part: LayoutId,
        count: u32,
        stride: u32,
        starts_register: bool,
    ) -> LayoutId {
        let Node { size, alignment, .. } = self.nodes[part.index()];
        let size = stride.saturating_mul(count.saturating_sub(1)).saturating_add(size);
        self.add(Node { shape: Shape::Strided(stride, part), size, alignment, starts_register })
    }

    /// `width` numbers `stride` bytes apart; one number alone is a scalar.
    fn lanes(
        &mut self,
        scalar: Scalar,
        width: u32,
        stride: u32,
        starts_register: bool,
    ) -> LayoutId {
        let size = scalar.size();
        let one =
            self.add(Node { shape: Shape::Scalar, size, alignment: size, starts_register: false });
        if width == 1 { one } else { self.strided(one, width, stride, starts_register) }
    }

    /// The layout of a scalar or vector.
    pub fn vector(&mut self, scalar: Scalar, width: u32) -> LayoutId {
        self.lanes(scalar, width, scalar.size(), false)
    }

    /// The layout of a matrix, or of the array of rows that stands for one. For a matrix that the
    /// front end keeps as its only row, take the [`part`](Self::part) of the result.
    pub fn matrix(
        &mut self,
        packing: Packing,
        scalar: Scalar,
        shape: (u32, u32),
        major: Majorness,
    ) -> LayoutId {
        let (rows, columns) = shape;
        let (vectors, lanes) =
            if major == Majorness::Row { (rows, columns) } else { (columns, rows) };
        let vector_size = lanes * scalar.size();
        let between =
            if packing == Packing::Registers { round_up(vector_size, 16) } else { vector_size };
        let (row_stride, lane_stride) = if major == Majorness::Row {
            (between, scalar.size())
        } else {
            (scalar.size(), between)
        };
        let row = self.lanes(scalar, columns, lane_stride, vectors > 1);
        self.strided(row, rows, row_stride, vectors > 1)
    }

    /// The layout of an array; `None` for the contents of a structured or raw buffer.
    pub fn array(&mut self, packing: Packing, element: LayoutId, length: Option<u32>) -> LayoutId {
        let Node { size, alignment, .. } = self.nodes[element.index()];
        let stride = round_up(size, if packing == Packing::Registers { 16 } else { alignment });
        self.strided(element, length.unwrap_or(1), stride, true)
    }

    /// The offset that a member gets when the members before it end at `end`.
    pub fn next_offset(&self, packing: Packing, end: u32, member: LayoutId) -> u32 {
        let node = self.nodes[member.index()];
        let offset = round_up(end, node.alignment);
        let straddles = (offset % 16).saturating_add(node.size) > 16;
        if packing == Packing::Registers && (node.starts_register || straddles) {
            round_up(offset, 16)
        } else {
            offset
        }
    }

    /// The layout of a struct whose members follow one another.
    pub fn structure(&mut self, packing: Packing, members: &[LayoutId]) -> LayoutId {
        let mut end = 0;
        let place = |&layout: &LayoutId| {
            let offset = self.next_offset(packing, end, layout);
            end = offset.saturating_add(self.size(layout));
            Field { offset, layout }
        };
        let fields: SmallVec<[Field; 16]> = members.iter().map(place).collect();
        let layout = self.fields(&fields);
        if packing == Packing::Tight {
            let node = &mut self.nodes[layout.index()];
            node.size = round_up(node.size, node.alignment);
        }
        layout
    }

    /// The layout of a struct whose members have these offsets.
    pub fn fields(&mut self, fields: &[Field]) -> LayoutId {
        let size = fields
            .iter()
            .map(|field| field.offset.saturating_add(self.size(field.layout)))
            .max()
            .unwrap_or(0);
        let alignment = fields
            .iter()
            .map(|field| self.nodes[field.layout.index()].alignment)
            .max()
            .unwrap_or(4);
        let shape = Shape::Fields(Run::append(&mut self.fields, fields.iter().copied()));
        self.add(Node { shape, size, alignment, starts_register: true })
    }

    /// An array's or struct's layout with other layouts, over the same bytes, for its parts.
    pub(crate) fn with_parts(&mut self, layout: LayoutId, parts: &[LayoutId]) -> LayoutId {
        if (0..).zip(parts).all(|(index, &part)| self.part(layout, index).layout == part) {
            return layout;
        }
        let shape = match self.get(layout) {
            Layout::Scalar => Shape::Scalar,
            Layout::Strided(stride, _) => Shape::Strided(stride, parts[0]),
            Layout::Fields(fields) => {
                let replace = |(field, &layout): (&Field, _)| Field { layout, ..*field };
                let fields: Vec<Field> = fields.iter().zip(parts).map(replace).collect();
                Shape::Fields(Run::append(&mut self.fields, fields))
            }
        };
        self.add(Node { shape, ..self.nodes[layout.index()] })
    }

    /// What `layout` stands for.
    #[inline]
    pub fn get(&self, layout: LayoutId) -> Layout<'_> {
        match self.nodes[layout.index()].shape {
            Shape::Scalar => Layout::Scalar,
            Shape::Strided(stride, part) => Layout::Strided(stride, part),
            Shape::Fields(fields) => Layout::Fields(fields.of(&self.fields)),
        }
    }

    /// Bytes up to the end of the last number, which is the size that Direct3D reports.
    pub fn size(&self, layout: LayoutId) -> u32 {
        self.nodes[layout.index()].size
    }

    /// Where the lane, row, element or member `index` lies.
    pub fn part(&self, layout: LayoutId, index: u32) -> Field {
        match self.get(layout) {
            Layout::Scalar => Field { offset: 0, layout },
            Layout::Strided(stride, layout) => Field { offset: stride.wrapping_mul(index), layout },
            Layout::Fields(fields) => fields[index as usize],
        }
    }

    /// How the matrix with this layout is stored, and the bytes between its stored vectors.
    pub fn matrix_storage(&self, layout: LayoutId) -> (Majorness, u32) {
        let row = self.part(layout, 1);
        let lane_stride = self.part(row.layout, 1).offset;
        if lane_stride < row.offset {
            (Majorness::Row, row.offset)
        } else {
            (Majorness::Column, lane_stride)
        }
    }

    /// Whether a target can declare a block of type `ty` with exactly this layout.
    pub fn fits(&self, types: &Types, ty: Type, layout: LayoutId, rules: BlockRules) -> bool {
        Fit { layouts: self, types, rules }.extent(ty, layout, true).is_some()
    }

    /// The bytes that a target gives to a member of a block that [`fits`](Self::fits), padding included.
    pub fn target_size(
        &self,
        types: &Types,
        ty: Type,
        layout: LayoutId,
        rules: BlockRules,
    ) -> Option<u32> {
        Fit { layouts: self, types, rules }.extent(ty, layout, false).map(|extent| extent.size)
    }
}

/// Checks a layout against "Offset and Stride Assignment" in the Vulkan specification, which
/// contains std140 and std430.
struct Fit<'a> {
    layouts: &'a Layouts,
    types: &'a Types,
    rules: BlockRules,
}

#[derive(Clone, Copy)]
struct Extent {
    alignment: u32,
    size: u32,
}

impl Fit<'_> {
    fn extent(&self, ty: Type, layout: LayoutId, outermost: bool) -> Option<Extent> {
        let stride = || self.layouts.part(layout, 1).offset;
        match self.types.kind(ty) {
            _ if self.rules.natural && ty.scalar() == Some(Scalar::Double) => None,
            TypeKind::Scalar(scalar) => Some(vector_extent(scalar, 1)),
            TypeKind::Vector(scalar, width) => {
                (stride() == scalar.size()).then(|| vector_extent(scalar, width))
            }
            TypeKind::Matrix(rows, columns) => {
                let (major, stride) = self.layouts.matrix_storage(layout);
                let (vectors, lanes) =
                    if major == Majorness::Row { (rows, columns) } else { (columns, rows) };
                self.repeated(vector_extent(Scalar::Float, lanes), vectors, stride)
            }
            TypeKind::Array(element, length) => {
                let element = self.extent(element, self.layouts.part(layout, 0).layout, false)?;
                self.repeated(element, length.unwrap_or(1), stride())
            }
            TypeKind::Struct(..) => self.structure(ty, layout, outermost),
            TypeKind::Void | TypeKind::Handle => None,
        }
    }

    fn aggregate_alignment(&self, alignment: u32) -> u32 {
        if self.rules.extended { alignment.max(16) } else { alignment }
    }

    fn repeated(&self, element: Extent, count: u32, stride: u32) -> Option<Extent> {
        let alignment = self.aggregate_alignment(element.alignment);
        let least = round_up(element.size, alignment);
        let fits = if self.rules.natural {
            stride == least && least == round_up(element.size, element.alignment)
        } else {
            stride == least
                || self.rules.explicit && stride > least && stride.is_multiple_of(alignment)
        };
        fits.then_some(Extent { alignment, size: stride.checked_mul(count)? })
    }

    fn structure(&self, ty: Type, layout: LayoutId, outermost: bool) -> Option<Extent> {
        let (TypeKind::Struct(_, members), Layout::Fields(fields)) =
            (self.types.kind(ty), self.layouts.get(layout))
        else {
            return None;
        };
        let mut order: SmallVec<[(Field, Type); 32]> =
            fields.iter().zip(members).map(|(f, m)| (*f, m.ty)).collect();
        let movable = outermost || self.rules.explicit;
        if movable {
            order.sort_unstable_by_key(|(field, _)| field.offset);
        }
        let (mut end, mut alignment) = (0, self.aggregate_alignment(4));
        for (Field { offset, layout }, ty) in order {
            let member = self.extent(ty, layout, false)?;
            let in_order =
                if movable { offset >= end } else { offset == round_up(end, member.alignment) };
            if !in_order || !self.is_aligned(ty, offset, member) {
                return None;
            }
            (end, alignment) = (offset.checked_add(member.size)?, alignment.max(member.alignment));
        }
        (end > 0).then_some(Extent { alignment, size: round_up(end, alignment) })
    }

    fn is_aligned(&self, ty: Type, offset: u32, member: Extent) -> bool {
        let relaxed = self.rules.relaxed
            && ty.scalar().is_some_and(|scalar| offset.is_multiple_of(scalar.size()));
        offset.is_multiple_of(member.alignment) || relaxed && offset % 16 + member.size <= 16
    }
}

fn vector_extent(scalar: Scalar, width: u32) -> Extent {
    Extent { alignment: scalar.size() * width.next_power_of_two(), size: scalar.size() * width }
}
