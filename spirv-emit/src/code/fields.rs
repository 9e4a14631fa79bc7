//! Bit fields. The IR spells them as a shift and a mask, and a GPU has one instruction for the two,
//! which not every driver finds.

use crate::section::Id;
use crate::writer::Writer;
use dxbc_ir::{Math, Op as Ir, Scalar, Type, Value};
use smallvec::SmallVec;
use spirv::Op;

/// Some bits of a word. They end at or before its top.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Field {
    offset: u32,
    width: u32,
}

impl Field {
    /// What `(word >> shift) & mask` takes, if the mask is low bits alone.
    fn new(shift: u64, mask: u64) -> Option<Field> {
        let (offset, width) = (shift as u32, mask.trailing_ones());
        (offset < 32 && width > 0 && mask >> width == 0)
            .then(|| Field { offset, width: width.min(32 - offset) })
    }

    /// A GPU can take such a part as an operand, at no cost.
    fn is_byte_or_half(self) -> bool {
        matches!(self.width, 8 | 16) && self.offset.is_multiple_of(self.width)
    }
}

impl Writer<'_> {
    /// `shifted & mask` as a field, if that is a `uint` shifted right by constants and a constant mask.
    pub(super) fn field(&mut self, ty: Type, shifted: Value, mask: Value) -> Option<Id> {
        let module = self.module;
        let (Ir::Math(Math::Shr), &[word, shift]) = (module[shifted].op, module.operands(shifted))
        else {
            return None;
        };
        // naga would add clamps to each.
        if ty.scalar() != Some(Scalar::Uint) || self.options.for_wgpu {
            return None;
        }
        let (shifts, masks) = (module.constant_lanes(shift)?, module.constant_lanes(mask)?);
        let fields = (0..ty.width() as usize).map(|lane| Field::new(shifts[lane], masks[lane]));
        let fields: SmallVec<[Field; 4]> = fields.collect::<Option<_>>()?;
        if fields.iter().all(|field| field.is_byte_or_half()) {
            return None;
        }
        let word = self.id(word);
        if fields.iter().all(|&field| field == fields[0]) {
            return Some(self.extract_field(ty, word, fields[0]));
        }
        // SPIR-V has one offset and width for all the lanes.
        let extract = |(lane, field)| {
            let word = self.op(Op::CompositeExtract, Type::UINT, [word, lane]);
            self.extract_field(Type::UINT, word, field)
        };
        let lanes: SmallVec<[Id; 4]> = (0..).zip(fields).map(extract).collect();
        Some(self.op_list(Op::CompositeConstruct, ty, &lanes))
    }

    fn extract_field(&mut self, ty: Type, word: Id, Field { offset, width }: Field) -> Id {
        let operands = [word, self.uint(offset), self.uint(width)];
        self.op(Op::BitFieldUExtract, ty, operands)
    }
}
