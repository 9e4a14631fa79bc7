//! Constants, each declared once.

use super::Key;
use crate::section::Id;
use crate::writer::{Memory, Writer};
use dxbc_ir::{Name, Op as Ir, Scalar, Type, Value};
use spirv::{Decoration, Op};

const CONSTANT: [Op; 3] = [Op::ConstantFalse, Op::ConstantTrue, Op::Constant];

impl Writer<'_> {
    /// The ID of a value that has been written, or of a constant.
    #[inline]
    pub(crate) fn id(&mut self, value: Value) -> Id {
        match self.out.value_ids[value.index()] {
            0 => self.constant(value),
            id => id,
        }
    }

    /// The module has each scalar and vector once, so its constants need no interning.
    #[inline(never)]
    fn constant(&mut self, value: Value) -> Id {
        let (module, ty) = (self.module, self.module[value].ty);
        let id = match module[value].op {
            Ir::Literal(_) => self.declare_scalar(CONSTANT, ty, module.literal(value).unwrap_or(0)),
            Ir::Composite if ty.width() > 0 => {
                let lanes = module.operands(value);
                let mut lane = |at: usize| self.id(lanes[at.min(lanes.len() - 1)]);
                let ids = [lane(0), lane(1), lane(2), lane(3)];
                self.declare_constant(Op::ConstantComposite, ty, ids, lanes.len())
            }
            Ir::Composite => {
                let parts = module.operands(value);
                // Every part must be declared before this declaration begins.
                parts.iter().for_each(|&part| _ = self.id(part));
                let id = self.declare_constant(Op::ConstantComposite, ty, [], 0);
                let Memory { declarations, value_ids, .. } = &mut *self.out;
                let header = declarations.words.len() - 3;
                declarations.words.extend(parts.iter().map(|part| value_ids[part.index()]));
                declarations.end_at(header);
                id
            }
            Ir::Specialized(number) => self.specialized(number, module.operands(value)[0]),
            _ => self.null(ty),
        };
        self.out.value_ids[value.index()] = id;
        id
    }

    /// Declares a zero of any type.
    pub(crate) fn null(&mut self, ty: Type) -> Id {
        self.declare_constant(Op::ConstantNull, ty, [], 0)
    }

    /// Declares a constant with the first `count` of these operands.
    #[inline]
    fn declare_constant<const N: usize>(
        &mut self,
        op: Op,
        ty: Type,
        operands: [u32; N],
        count: usize,
    ) -> Id {
        let (ty, id) = (self.ty(ty), self.new_id());
        self.out.declarations.some_of(op, [ty, id], operands, count);
        id
    }

    /// Declares a scalar with the opcodes for false, for true and for a number.
    fn declare_scalar(&mut self, [no, yes, number]: [Op; 3], ty: Type, bits: u64) -> Id {
        let (op, count) = match ty {
            Type::BOOL => (if bits == 0 { no } else { yes }, 0),
            Type::DOUBLE => (number, 2),
            _ => (number, 1),
        };
        self.declare_constant(op, ty, [bits as u32, (bits >> 32) as u32], count)
    }

    fn scalar(&mut self, ty: Type, bits: u64) -> Id {
        if let Some(value) = self.module.find_literal(ty, bits) {
            return self.id(value);
        }
        let key = if ty == Type::DOUBLE {
            Key::Double(bits)
        } else {
            Key::Words(Op::Constant, ty.index() as u32, bits as u32)
        };
        self.intern(key, |writer| writer.declare_scalar(CONSTANT, ty, bits))
    }

    fn specialized(&mut self, number: u32, default: Value) -> Id {
        self.intern(Key::Words(Op::SpecConstant, number, 0), |writer| {
            let (ty, bits) =
                (writer.module[default].ty, writer.module.literal(default).unwrap_or(0));
            let id = writer.declare_scalar(
                [Op::SpecConstantFalse, Op::SpecConstantTrue, Op::SpecConstant],
                ty,
                bits,
            );
            writer.decorate_with(id, Decoration::SpecId, number);
            writer.name(id, writer.module.specialization_name(number).unwrap_or(Name::NONE));
            id
        })
    }

    #[inline]
    pub(crate) fn uint(&mut self, value: u32) -> Id {
        self.scalar(Type::UINT, value.into())
    }

    /// The scalar or vector of type `ty` with `number` in every lane. Integers wrap.
    pub(crate) fn number(&mut self, ty: Type, number: impl Into<f64>) -> Id {
        let number = number.into();
        let bits = match ty.scalar() {
            Some(Scalar::Double) => number.to_bits(),
            Some(Scalar::Float) => (number as f32).to_bits().into(),
            _ => (number as i64 as u32).into(),
        };
        let lane = self.scalar(ty.with_width(1), bits);
        if ty.width() == 1 {
            return lane;
        }
        self.intern(Key::Words(Op::ConstantComposite, ty.width(), lane), |writer| {
            writer.declare_constant(Op::ConstantComposite, ty, [lane; 4], ty.width() as usize)
        })
    }
}
