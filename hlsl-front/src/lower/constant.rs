//! Constants: those that the checker asks for, and those followed through tracked variables.

use dxbc_ir::{Op, Scalar, Value};

use super::Lowerer;
use super::object::{Objects, Slot};
use super::place::{Data, Home, Known, Place};
use crate::arena::List;
use crate::hir::{Event, ExprId, ExprKind, VariableId};
use crate::types::{Shape, Type};

impl Lowerer<'_> {
    /// The value of a constant expression, if the builder can fold it.
    pub(super) fn folded(&mut self, expr: ExprId) -> Option<Value> {
        if !self.program.exprs[expr].is_constant {
            return None;
        }
        self.operand(expr).ok()?.data.filter(|&value| self.b[value].op.is_constant())
    }

    /// The value of a constant scalar, truncated to an integer.
    pub(crate) fn constant_int(&mut self, expr: ExprId) -> Option<i64> {
        let value = self.folded(expr)?;
        if self.b.ty(value).scalar() == Some(Scalar::Uint) {
            return Some(self.b.literal(value)? as i64);
        }
        let value = self.b.convert(value, Scalar::Int);
        Some((self.b.literal(value)? as i32).into())
    }

    /// Makes the variable stand for its value, if that folds. Without an initializer it is zero.
    pub(crate) fn define_constant(&mut self, id: VariableId) -> bool {
        let variable = &self.program.variables[id];
        let value = match variable.initializer {
            Some(initializer) => self.folded(initializer),
            None => self.ir_type(variable.ty).map(|ty| self.b.zero(ty)),
        };
        value.map(|value| *self.home(id) = Home::new(variable.ty, Data::Value(value))).is_some()
    }

    pub(super) fn is_tracked(&self, variable: VariableId) -> bool {
        !self.shader.plan.tracked.is_empty() && self.shader.plan.tracked.contains(&variable)
    }

    pub(super) fn as_constant(&self, value: Option<Value>) -> Option<Known> {
        value.filter(|&value| self.b[value].op.is_constant()).map(Known::Constant)
    }

    /// Whether `value` is built from parts, or is some lanes of such a vector, and a part is constant.
    pub(super) fn has_constant_parts(&self, value: Value) -> bool {
        let whole =
            if let Op::Swizzle(_) = self.b[value].op { self.b.operands(value)[0] } else { value };
        self.b[whole].op == Op::Construct
            && self.b.operands(whole).iter().any(|&part| self.b[part].op.is_constant())
    }

    /// Notes that `value`, or something unknown, was stored in `place`.
    pub(super) fn remember(&mut self, place: &Place, value: Option<Value>) {
        let Some(variable) = place.variable.filter(|&it| self.is_tracked(it)) else { return };
        let whole = match self.home(variable).known {
            Some(Known::Constant(whole)) => Some(whole),
            _ => None,
        };
        let updated = value.and_then(|value| self.updated(whole, place, value));
        self.home(variable).known = self.as_constant(updated);
    }

    /// The variable's value once `value` is in `place`.
    fn updated(&mut self, whole: Option<Value>, place: &Place, mut value: Value) -> Option<Value> {
        let Data::Pointer(mut pointer) = place.data else { return None };
        let mut path = Vec::new();
        while self.b[pointer].op == Op::Access {
            let &[parent, index] = self.b.operands(pointer) else { return None };
            path.push(self.b.literal(index)? as u32);
            pointer = parent;
        }
        if path.is_empty() && place.lanes.is_none() {
            return Some(value);
        }
        let mut parents = vec![whole?];
        for &index in path.iter().rev() {
            parents.push(self.b.extract(parents[parents.len() - 1], index));
        }
        let mut old = parents.pop()?;
        if let Some((shape, swizzle)) = place.lanes {
            for (lane, &component) in (0..).zip(swizzle.components()) {
                let lane = self.b.extract(value, lane);
                old = self.replaced(old, component.into(), lane).filter(|_| !shape.is_grid())?;
            }
            value = old;
        }
        path.into_iter().try_fold(value, |part, index| self.replaced(parents.pop()?, index, part))
    }

    fn replaced(&mut self, whole: Value, index: u32, part: Value) -> Option<Value> {
        let ty = self.b.ty(whole);
        let count = self.b.types.part_count(ty);
        self.spend(count as usize).ok()?;
        let parts: Vec<Value> = (0..count)
            .map(|at| if at == index { part } else { self.b.extract(whole, at) })
            .collect();
        Some(self.b.construct(ty, &parts))
    }

    /// Drops what is known of the variables that `events` write, where paths meet.
    pub(super) fn forget(&mut self, events: List<Event>) {
        if !self.shader.plan.knows_variables() {
            return;
        }
        for event in &self.program.events[events] {
            let &Event::Write { variable, has_objects, .. } = event else { continue };
            if !self.program.variables[variable].is_written {
                continue;
            }
            let home = *self.home(variable);
            self.home(variable).known = None;
            if let (true, Objects::Slots(first)) = (has_objects, home.objects) {
                let count = self.object_count(home.ty) as usize;
                self.shader.slots[first as usize..][..count].fill(Slot::Ambiguous);
            }
        }
    }

    /// Whether lowering `expr` here would give a constant.
    pub(super) fn is_known(&self, expr: ExprId) -> bool {
        self.program.subexpressions(expr).all(|part| match part.kind {
            ExprKind::Variable(id) => match self.state.homes[id.index()] {
                Home { known: Some(Known::Constant(_)), .. } => true,
                Home { data: Data::Value(value), .. } => self.b[value].op.is_constant(),
                _ => false,
            },
            ExprKind::Intrinsic(intrinsic, _) => intrinsic.is_pure(),
            ExprKind::Call(..)
            | ExprKind::Method(..)
            | ExprKind::Element(..)
            | ExprKind::Contents(_) => false,
            _ => true,
        })
    }

    /// The part of an input that `expr` is an unchanged copy of.
    pub(super) fn input_behind(&mut self, expr: ExprId) -> Option<Known> {
        let types = &self.program.types;
        let (base, skipped) = match self.program.exprs[expr].kind {
            ExprKind::Variable(id) => {
                return self.home(id).known.filter(|it| matches!(it, Known::Input(..)));
            }
            ExprKind::Field(base, field) => {
                let Type::Struct(id) = self.program.exprs[base].ty else { return None };
                (base, types[id].fields[field as usize].start.scalars)
            }
            ExprKind::Index(base, index)
                if self.is_known(index) && !self.program.exprs[index].has_effects =>
            {
                let index = self.value(index).ok()?;
                (
                    base,
                    (self.b.literal(index)? as u32)
                        .checked_mul(types.size(self.program.exprs[expr].ty).scalars)?,
                )
            }
            ExprKind::Swizzle(base, swizzle)
                if swizzle.components().windows(2).all(|it| it[1] == it[0] + 1) =>
            {
                (base, swizzle.components()[0].into())
            }
            ExprKind::Convert(base) => {
                let (from, to) = self.program.exprs[base]
                    .ty
                    .numeric()
                    .zip(self.program.exprs[expr].ty.numeric())?;
                let keeps_lanes =
                    from.count() >= to.count() && !matches!(from.shape, Shape::Matrix(..));
                (keeps_lanes && from.scalar.is_float() && to.scalar.is_float())
                    .then_some((base, 0))?
            }
            _ => return None,
        };
        let Known::Input(parameter, first) = self.input_behind(base)? else { return None };
        Some(Known::Input(parameter, first.checked_add(skipped)?))
    }
}
