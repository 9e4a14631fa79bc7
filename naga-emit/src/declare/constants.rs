//! Constants that stand outside functions, and the values that a host may replace.

use super::Declarations;
use crate::{Language, limits};
use dxbc_ir::{Builder, Module, Op, Scalar, Value};
use foldhash::HashMap;
use naga::{Expression, Handle, Literal, Span};

#[derive(Default)]
pub(super) struct Known {
    expressions: HashMap<Value, Handle<Expression>>,
    named: HashMap<Value, Handle<naga::Constant>>,
    overrides: HashMap<u32, Handle<naga::Override>>,
}

impl Declarations<'_> {
    pub(crate) fn literal(ir: &Module, value: Value) -> Option<Literal> {
        let bits = ir.literal(value)? as u32;
        Some(match ir[value].ty.scalar()? {
            Scalar::Bool => Literal::Bool(bits != 0),
            Scalar::Int => Literal::I32(bits as i32),
            Scalar::Uint => Literal::U32(bits),
            Scalar::Float | Scalar::Double => Literal::F32(f32::from_bits(bits)),
        })
    }

    pub(super) fn initialiser(&mut self, value: Value) -> Handle<Expression> {
        if let Some(&known) = self.constants.expressions.get(&value) {
            return known;
        }
        let (ir, ty) = (self.ir, self.ty(self.ir[value].ty));
        let expression = match (ir[value].op, Self::literal(ir, value)) {
            (_, Some(literal)) => Expression::Literal(literal),
            (Op::Composite, _) if !ir.operands(value).is_empty() => {
                self.check_listed(ir.operands(value).len());
                let parts = ir.operands(value).iter().map(|&part| self.initialiser(part));
                Expression::Compose { ty, components: parts.collect() }
            }
            _ => Expression::ZeroValue(ty),
        };
        let handle = self.out.global_expressions.append(expression, Span::UNDEFINED);
        self.constants.expressions.insert(value, handle);
        handle
    }

    pub(crate) fn check_listed(&mut self, parts: usize) {
        if parts > limits::LISTED_ELEMENTS {
            self.refuse("a list of more than 32,767 elements");
        }
    }

    pub(crate) fn named_constant(
        &mut self,
        value: Value,
        name: Option<String>,
    ) -> Handle<naga::Constant> {
        if let Some(&known) = self.constants.named.get(&value) {
            return known;
        }
        let constant =
            naga::Constant { name, ty: self.ty(self.ir[value].ty), init: self.initialiser(value) };
        let handle = self.out.constants.append(constant, Span::UNDEFINED);
        self.constants.named.insert(value, handle);
        handle
    }

    pub(crate) fn specialised(&mut self, id: u32, default: Value) -> Handle<naga::Override> {
        if let Some(&known) = self.constants.overrides.get(&id) {
            return known;
        }
        if self.options.language != Language::Wgsl {
            self.refuse("a specialisation constant, or the target's number of samples");
        } else if id > u16::MAX.into() {
            self.refuse("a specialisation constant with an ID above 65,535");
        }
        // naga's text for the greatest float is a little greater still.
        if matches!(Self::literal(self.ir, default), Some(Literal::F32(it)) if !it.abs().next_up().is_finite())
        {
            self.refuse("a specialisation constant whose default is the greatest float, or beyond");
        }
        let name = match (self.ir.specialization_name(id), id) {
            (Some(name), _) => self.name(name, "specialised"),
            (_, Builder::RASTERIZER_SAMPLES_ID) => Some("d3d_sample_count".to_owned()),
            (_, Builder::BASE_VERTEX_ID) => Some("d3d_base_vertex".to_owned()),
            (_, Builder::BASE_INSTANCE_ID) => Some("d3d_base_instance".to_owned()),
            _ => Some("specialised".to_owned()),
        };
        let (ty, init) = (self.ty(self.ir[default].ty), Some(self.initialiser(default)));
        let constant = naga::Override { name, id: Some(id as u16), ty, init };
        let handle = self.out.overrides.append(constant, Span::UNDEFINED);
        self.constants.overrides.insert(id, handle);
        handle
    }
}
