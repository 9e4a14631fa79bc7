//! Expressions with their types, and the ways to combine them.
//!
//! WGSL works out a constant expression when it compiles, and an overflow, a NaN or a division by
//! zero is then an error. What the IR has left unfolded is therefore made a run-time expression.

use super::Code;
use crate::declare::{scalar, vector_size};
use crate::limits;
use dxbc_ir::{Scalar, Swizzle, Type};
use naga::{
    BinaryOperator, Expression, Handle, Literal, MathFunction, Range, Span, Statement,
    SwizzleComponent, UnaryOperator,
};

/// An expression, and the type of its value or of what it points to.
#[derive(Clone, Copy)]
pub(super) struct Term {
    pub(super) handle: Handle<Expression>,
    pub(super) ty: Type,
}

#[derive(Clone, Copy)]
pub(super) struct Facts {
    /// How many operations are nested in its text.
    depth: u8,
    is_constant: bool,
    /// Whether a statement says where it is evaluated, so that it can have a name.
    is_emitted: bool,
}

pub(super) const LANES: [SwizzleComponent; 4] = SwizzleComponent::XYZW;

impl Code<'_, '_> {
    /// Adds an expression that has no operands, or that the writers always put in a temporary.
    pub(super) fn add(&mut self, expression: Expression, ty: Type) -> Term {
        use Expression::*;
        let is_constant =
            matches!(expression, Literal(_) | Constant(_) | Override(_) | ZeroValue(_));
        let is_emitted = !expression.needs_pre_emit()
            && !matches!(expression, CallResult(_) | AtomicResult { .. });
        let handle = self.out.expressions.append(expression, Span::UNDEFINED);
        self.facts.push(Facts { depth: 0, is_constant, is_emitted });
        if is_emitted {
            self.push(Statement::Emit(Range::new_from_bounds(handle, handle)));
        }
        Term { handle, ty }
    }

    /// Adds a value that is computed from `operands`.
    pub(super) fn derive(&mut self, expression: Expression, ty: Type, operands: &[Term]) -> Term {
        let deepest = operands.iter().map(|it| self.facts[it.handle.index()].depth).max();
        let (depth, is_constant) = (deepest.unwrap_or(0) + 1, self.are_constant(operands));
        let term = self.add(expression, ty);
        self.facts[term.handle.index()] = Facts { depth, is_constant, is_emitted: true };
        if depth >= limits::EXPRESSION_DEPTH {
            self.give_name(term, "part".to_owned());
        }
        term
    }

    pub(super) fn give_name(&mut self, term: Term, name: String) {
        let facts = &mut self.facts[term.handle.index()];
        if facts.is_emitted {
            facts.depth = 0;
            self.out.named_expressions.insert(term.handle, name);
        }
    }

    pub(super) fn are_constant(&self, terms: &[Term]) -> bool {
        terms.iter().all(|it| self.facts[it.handle.index()].is_constant)
    }

    pub(super) fn at_run_time(&mut self, term: Term) -> Term {
        let variable = self.copy(term);
        self.read(variable)
    }

    /// `first`, in a form that keeps an operation on it and on `others` from being constant.
    fn unfolded(&mut self, first: Term, others: &[Term]) -> Term {
        let is_constant = self.are_constant(&[first]) && self.are_constant(others);
        if is_constant { self.at_run_time(first) } else { first }
    }

    pub(super) fn zero(&mut self, ty: Type) -> Term {
        let handle = self.declared.ty(ty);
        self.add(Expression::ZeroValue(handle), ty)
    }

    /// `number` in each lane of a scalar or vector type.
    pub(super) fn number(&mut self, ty: Type, number: i32) -> Term {
        let literal = match ty.scalar() {
            Some(Scalar::Bool) => Literal::Bool(number != 0),
            Some(Scalar::Int) => Literal::I32(number),
            Some(Scalar::Uint) => Literal::U32(number as u32),
            _ => Literal::F32(number as f32),
        };
        let lane = self.add(Expression::Literal(literal), ty.with_width(1));
        self.splat(lane, ty.width())
    }

    /// The bits of the lanes of an integer that is written as numbers.
    pub(super) fn literal_lanes(&self, term: Handle<Expression>) -> Option<Vec<u32>> {
        match self.out.expressions[term] {
            Expression::Literal(Literal::I32(number)) => Some(vec![number as u32]),
            Expression::Literal(Literal::U32(number)) => Some(vec![number]),
            Expression::Splat { value, .. } => self.literal_lanes(value),
            Expression::Compose { ref components, .. } => {
                let parts = components.iter().map(|&part| self.literal_lanes(part));
                parts.collect::<Option<Vec<_>>>().map(|parts| parts.concat())
            }
            _ => None,
        }
    }

    pub(super) fn splat(&mut self, lane: Term, width: u32) -> Term {
        if width == lane.ty.width() {
            return lane;
        }
        let splat = Expression::Splat { size: vector_size(width), value: lane.handle };
        self.derive(splat, lane.ty.with_width(width), &[lane])
    }

    pub(super) fn swizzle(&mut self, whole: Term, lanes: Swizzle) -> Term {
        match (whole.ty.width(), lanes.width()) {
            (1, width) => self.splat(whole, width),
            (_, 1) => self.extract(whole, lanes.lane(0)),
            (width, _) if lanes.is_identity(width) => whole,
            (_, width) => {
                let pattern = [0, 1, 2, 3].map(|at| LANES[lanes.lane(at.min(width - 1)) as usize]);
                let swizzle =
                    Expression::Swizzle { size: vector_size(width), vector: whole.handle, pattern };
                self.derive(swizzle, whole.ty.with_width(width), &[whole])
            }
        }
    }

    pub(super) fn construct(&mut self, ty: Type, parts: &[Term]) -> Term {
        match *parts {
            [] => self.zero(ty),
            [whole] if whole.ty == ty => whole,
            _ => {
                self.declared.check_listed(parts.len());
                let components = parts.iter().map(|it| it.handle).collect();
                let compose = Expression::Compose { ty: self.declared.ty(ty), components };
                self.derive(compose, ty, parts)
            }
        }
    }

    /// A scalar is its own lane.
    pub(super) fn extract(&mut self, whole: Term, index: u32) -> Term {
        let Some(ty) = self.ir.types.part(whole.ty, index) else { return whole };
        self.derive(Expression::AccessIndex { base: whole.handle, index }, ty, &[whole])
    }

    pub(super) fn index(&mut self, whole: Term, index: Term) -> Term {
        if let Some(known) = self.known_index(whole.ty, index) {
            return self.extract(whole, known);
        }
        // naga indexes a matrix only in memory.
        if whole.ty.matrix_shape().is_some() {
            let variable = self.copy(whole);
            let row = self.element(variable, index);
            return self.read(row);
        }
        let (ty, index) =
            (self.ir.types.part(whole.ty, 0).unwrap_or(whole.ty), self.unfolded(index, &[]));
        self.derive(
            Expression::Access { base: whole.handle, index: index.handle },
            ty,
            &[whole, index],
        )
    }

    /// A constant past the end is an error, so it becomes the last index.
    pub(super) fn known_index(&self, whole: Type, index: Term) -> Option<u32> {
        let last = self.ir.types.part_count(whole).checked_sub(1).unwrap_or(i32::MAX as u32);
        Some(last.min(*self.literal_lanes(index.handle)?.first()?))
    }

    /// The pointer to a part that is chosen at run time.
    pub(super) fn element(&mut self, pointer: Term, index: Term) -> Term {
        let ty = self.ir.types.part(pointer.ty, 0).unwrap_or(pointer.ty);
        let index = self.unfolded(index, &[]);
        self.add(Expression::Access { base: pointer.handle, index: index.handle }, ty)
    }

    pub(super) fn convert(&mut self, term: Term, ty: Type) -> Term {
        let Some(kind) = ty.scalar().filter(|_| term.ty != ty) else { return term };
        let term = self.unfolded(term, &[]);
        self.derive(Expression::As { expr: term.handle, target: scalar(kind) }, ty, &[term])
    }

    pub(super) fn bitcast(&mut self, term: Term, ty: Type) -> Term {
        if term.ty == ty {
            return term;
        }
        let term = if ty.scalar() == Some(Scalar::Float) { self.unfolded(term, &[]) } else { term };
        let cast = Expression::Bitcast { expr: term.handle, ty: self.declared.ty(ty) };
        self.derive(cast, ty, &[term])
    }

    pub(super) fn unary(&mut self, op: UnaryOperator, term: Term) -> Term {
        let term = self.unfolded(term, &[]);
        self.derive(Expression::Unary { op, expr: term.handle }, term.ty, &[term])
    }

    pub(super) fn binary_as(
        &mut self,
        ty: Type,
        op: BinaryOperator,
        left: Term,
        right: Term,
    ) -> Term {
        let left = self.unfolded(left, &[right]);
        self.derive(
            Expression::Binary { op, left: left.handle, right: right.handle },
            ty,
            &[left, right],
        )
    }

    pub(super) fn binary(&mut self, op: BinaryOperator, left: Term, right: Term) -> Term {
        self.binary_as(left.ty, op, left, right)
    }

    pub(super) fn compare(&mut self, op: BinaryOperator, left: Term, right: Term) -> Term {
        self.binary_as(left.ty.with_scalar(Scalar::Bool), op, left, right)
    }

    pub(super) fn select(&mut self, condition: Term, accept: Term, reject: Term) -> Term {
        let select = Expression::Select {
            condition: condition.handle,
            accept: accept.handle,
            reject: reject.handle,
        };
        self.derive(select, accept.ty, &[condition, accept, reject])
    }

    pub(super) fn builtin(&mut self, fun: MathFunction, ty: Type, arguments: &[Term]) -> Term {
        let mut arguments = arguments.to_vec();
        arguments[0] = self.unfolded(arguments[0], &arguments[1..]);
        let [arg1, arg2, arg3] = [1, 2, 3].map(|at| arguments.get(at).map(|it| it.handle));
        self.derive(
            Expression::Math { fun, arg: arguments[0].handle, arg1, arg2, arg3 },
            ty,
            &arguments,
        )
    }
}
