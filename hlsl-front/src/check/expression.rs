//! Names, members, indexing, conversions and places.

use smallvec::SmallVec;

use super::Checker;
use super::scope::Binding;
use crate::arena::{Id, List};
use crate::ast::{self, Name, Path, TypeSpec};
use crate::diagnostic::{Reported, Result, Warning};
use crate::hir::{Event, Expr, ExprId, ExprKind, LateForm, Storage, Swizzle, VariableId};
use crate::keyword::Modifiers;
use crate::literal::Number;
use crate::source::Span;
use crate::types::{
    Access, Counter, Dimension, EffectObject, Numeric, Object, Scalar, Shape, StateObject, Type,
};

pub(super) type Operands = SmallVec<[ExprId; 6]>;

impl Checker<'_> {
    pub(super) fn expression(&mut self, id: ast::ExprId) -> Result<ExprId> {
        use ast::ExprKind as Written;
        let ast::Expr { ref kind, span } = self.ast.exprs[id];
        match *kind {
            Written::Number(number, scalar) => self.number(number, scalar, span),
            Written::String(_) => self.unbound(Object::Effect(EffectObject::String), id),
            Written::EffectShader(_) => {
                self.unbound(Object::Effect(EffectObject::Shader(None)), id)
            }
            Written::StateBlock(_) => {
                self.unbound(Object::Effect(EffectObject::State(StateObject::Block)), id)
            }
            Written::Declaration(ty, declarator) => {
                self.tested_variable(ty, &self.ast.declarators[declarator], span)
            }
            Written::Path(path) => self.path(path),
            Written::Unary(op, operand) => self.unary(op, operand, span),
            Written::Step { target, op, is_postfix } => self.step(target, op, is_postfix, span),
            Written::Binary(..) => self.binary_chain(id),
            Written::Assign(op, target, value) => self.assignment(op, target, value, span),
            Written::Conditional(..) => self.conditional_chain(id),
            Written::Comma(items) => self.comma(items, span),
            Written::Cast(ty, dimensions, value) => self.cast(ty, dimensions, value, span),
            Written::Construct(ty, arguments) => self.constructor(ty, arguments, span),
            Written::Call(path, arguments) => self.call(path, arguments, span),
            Written::Method(object, name, arguments) => {
                self.method_call(object, name, arguments, span)
            }
            Written::Member(base, name) => self.member(base, name, span),
            Written::Index(base, index) => self.index(base, index, span),
            Written::Braces(_) | Written::SamplerState(_) => {
                self.fail(span, "this can only initialize a variable")
            }
        }
    }

    pub(super) fn expressions(&mut self, list: List<ast::ExprId>) -> Result<Operands> {
        let mut operands = Operands::new();
        for &written in &self.ast.expr_lists[list] {
            operands.push(self.expression(written)?);
        }
        Ok(operands)
    }

    fn number(&mut self, number: Number, mut scalar: Scalar, span: Span) -> Result<ExprId> {
        if scalar == Scalar::LiteralInt && u32::try_from(number.as_int()).is_err() {
            self.report.tolerate(
                true,
                span,
                "this is too large for an integer, so it is a float",
            )?;
            scalar = Scalar::LiteralFloat;
        }
        Ok(self.literal(number, Type::scalar(scalar), span))
    }

    pub(super) fn literal(&mut self, number: Number, ty: Type, span: Span) -> ExprId {
        let kind = ExprKind::Literal(number);
        self.program.exprs.push(Expr { kind, ty, span, is_constant: true, has_effects: false })
    }

    /// An object whose contents count only in an effect.
    #[cold]
    pub(super) fn unbound(&mut self, object: Object, written: ast::ExprId) -> Result<ExprId> {
        let (ast::Expr { kind, span }, ty) =
            (self.ast.exprs[written], self.program.types.object(object));
        let expr = self.push(ExprKind::Unbound, ty, span);
        if self.gathers_effect() {
            self.make_effect_object(expr, kind)?;
        }
        Ok(expr)
    }

    fn path(&mut self, path: Path) -> Result<ExprId> {
        let name = path.name;
        match self.lookup(path)? {
            Some(Binding::Variable(variable)) => Ok(self.variable_use(variable, name.span)),
            Some(Binding::Field(index)) => {
                let this = self.this(name)?;
                self.field(this, index, name.span)
            }
            Some(Binding::Faulty) => Err(Reported),
            Some(Binding::Type(_)) => Err(self.name_error(name, "{} is a type, not a value")),
            None if self.text(name) == "NULL" => {
                Ok(self.push(ExprKind::Unbound, Type::Null, name.span))
            }
            None => Err(self.name_error(name, "{} is not declared")),
        }
    }

    fn variable_use(&mut self, id: VariableId, span: Span) -> ExprId {
        let variable = &self.program.variables[id];
        let ty = variable.ty;
        if !variable.storage.is_in_function() && variable.constant.is_none() {
            self.log(Event::UseGlobal(id));
        }
        self.push(ExprKind::Variable(id), ty, span)
    }

    /// The object of the method being checked, which `member` needs.
    pub(super) fn this(&mut self, member: Name) -> Result<ExprId> {
        match self.body.function.map(|id| &self.program.functions[id]) {
            Some(function) if function.is_method => {
                Ok(self.variable_use(function.parameters[0], member.span))
            }
            _ => Err(self.name_error(member, "{} is a member, and there is no object here")),
        }
    }

    fn field(&mut self, base: ExprId, index: u32, span: Span) -> Result<ExprId> {
        if let Type::Struct(id) = self.ty(base)
            && let Some(field) = self.program.types[id].fields.get(index as usize)
        {
            return Ok(self.push(ExprKind::Field(base, index), field.ty, span));
        }
        Err(self.type_error(base, "this is not a member of {}"))
    }

    fn comma(&mut self, items: List<ast::ExprId>, span: Span) -> Result<ExprId> {
        let items = self.expressions(items)?;
        let ty = self.ty(items[items.len() - 1]);
        let items = self.program.expr_lists.list(&items);
        Ok(self.push(ExprKind::Comma(items), ty, span))
    }

    /// Looks inside a `ConstantBuffer<T>`; other expressions stay as they are.
    pub(super) fn contents(&mut self, expr: ExprId) -> ExprId {
        match self.program.types.as_object(self.ty(expr)) {
            Some(Object::Constants { element, .. }) => {
                self.push(ExprKind::Contents(expr), element, self.span(expr))
            }
            _ => expr,
        }
    }

    fn member(&mut self, base: ast::ExprId, name: Name, span: Span) -> Result<ExprId> {
        let base = self.expression(base)?;
        self.member_of(base, name, span)
    }

    pub(super) fn member_of(&mut self, base: ExprId, name: Name, span: Span) -> Result<ExprId> {
        let base = self.contents(base);
        match self.ty(base) {
            Type::Numeric(numeric) => {
                if let Some(swizzle) = swizzle(self.text(name), numeric.shape) {
                    let ty = Type::vector(numeric.scalar, swizzle.components().len() as u8);
                    return Ok(self.push(ExprKind::Swizzle(base, swizzle), ty, span));
                }
            }
            Type::Struct(id) => match self.scopes.member(self.scopes.of_struct(id), name.symbol) {
                Some(Binding::Field(index)) => return self.field(base, index, span),
                Some(Binding::Variable(variable)) => return Ok(self.variable_use(variable, span)),
                _ if self.program.types[id].is_faulty => return Err(Reported),
                _ => {}
            },
            Type::Array(id) if self.text(name) == "Length" => {
                if let Some(length) = self.program.types[id].length {
                    return Ok(self.literal(Number::Int(length.into()), Type::UINT, span));
                }
            }
            _ => {}
        }
        let ty = self.type_name(self.ty(base));
        Err(self.name_error(name, &format!("`{ty}` has no member {{}}")))
    }

    fn index(&mut self, base: ast::ExprId, index: ast::ExprId, span: Span) -> Result<ExprId> {
        if let Some(texel) = self.two_step_index(base, index, span)? {
            return Ok(texel);
        }
        let (base, index) = (self.expression(base)?, self.expression(index)?);
        self.subscript(base, index, span)
    }

    pub(super) fn subscript(&mut self, base: ExprId, index: ExprId, span: Span) -> Result<ExprId> {
        let (element, length) = match self.ty(base) {
            Type::Array(id) => (self.program.types[id].element, self.program.types[id].length),
            Type::Numeric(Numeric { scalar, shape: Shape::Vector(length) }) => {
                (Type::scalar(scalar), Some(length.into()))
            }
            Type::Numeric(Numeric { scalar, shape: Shape::Matrix(rows, columns) }) => {
                (Numeric::new(scalar, Shape::Vector(columns)).into(), Some(rows.into()))
            }
            Type::Object(id) => return self.element(base, self.program.types[id], index, span),
            _ => return Err(self.type_error(base, "{} cannot be indexed")),
        };
        let index = self.array_index(index)?;
        // Against a length, lowering checks it: fxc lets dead code be out of range.
        if length.is_none()
            && let Some(value @ ..0) = self.constant_int(index)
        {
            let message = format!("index {value} is outside {{}}");
            return Err(self.type_error(base, &message));
        }
        Ok(self.push(ExprKind::Index(base, index), element, span))
    }

    fn array_index(&mut self, index: ExprId) -> Result<ExprId> {
        let Some(numeric) = self.ty(index).numeric() else {
            return Err(self.type_error(index, "an index must be a number, not {}"));
        };
        if numeric.shape != Shape::Scalar {
            self.glslang_form(self.span(index), "an index must be a scalar")?;
        }
        self.convert(index, if numeric.scalar.is_unsigned() { Type::UINT } else { Type::INT })
    }

    fn element(
        &mut self,
        base: ExprId,
        object: Object,
        index: ExprId,
        span: Span,
    ) -> Result<ExprId> {
        let (element, coordinates) = match object {
            Object::Structured { element, counter: Counter::Explicit, .. } => (element, 1),
            Object::Texture(it)
                if !matches!(it.dimension, Dimension::Cube | Dimension::Subpass) =>
            {
                (it.element, it.coordinates())
            }
            _ => return Err(self.type_error(base, "{} cannot be indexed")),
        };
        let given = self.ty(index).numeric();
        if given.is_some_and(|given| given.count() > coordinates) {
            self.glslang_form(self.span(index), "this index has too many components")?;
        }
        let is_signed = given.is_some_and(|given| !given.scalar.is_unsigned());
        let scalar = if is_signed { Scalar::Int } else { Scalar::Uint };
        let index = self.convert(index, Type::vector(scalar, coordinates))?;
        Ok(self.push(ExprKind::Element(base, index), element, span))
    }

    fn cast(
        &mut self,
        ty: Id<TypeSpec>,
        dimensions: List<ast::Dimension>,
        value: ast::ExprId,
        span: Span,
    ) -> Result<ExprId> {
        let ty = self.type_spec(ty)?.ty;
        let ty = self.with_dimensions(ty, dimensions)?;
        let value = self.expression(value)?;
        self.explicit_conversion(value, ty, span)
    }

    pub(super) fn explicit_conversion(
        &mut self,
        value: ExprId,
        to: Type,
        span: Span,
    ) -> Result<ExprId> {
        let value = self.contents(value);
        if to != Type::Void && !self.program.types.can_cast(self.ty(value), to) {
            let message = format!("cannot cast {{}} to `{}`", self.type_name(to));
            return Err(self.type_error(value, &message));
        }
        Ok(self.conversion(value, to, span))
    }

    /// Converts without a cast.
    pub(super) fn convert(&mut self, value: ExprId, to: Type) -> Result<ExprId> {
        if self.ty(value) == to {
            return Ok(value);
        }
        let value = self.contents(value);
        self.check_conversion(self.ty(value), to, self.span(value))?;
        Ok(self.conversion(value, to, self.span(value)))
    }

    #[inline]
    pub(super) fn check_conversion(&mut self, from: Type, to: Type, span: Span) -> Result<()> {
        match (from, to) {
            (Type::Numeric(from), Type::Numeric(to)) if from.shape == to.shape => Ok(()),
            _ => self.check_reshaping(from, to, span),
        }
    }

    #[inline(never)]
    fn check_reshaping(&mut self, from: Type, to: Type, span: Span) -> Result<()> {
        let cost = self.program.types.implicit_cost(from, to);
        let shrinks = from.numeric().zip(to.numeric()).is_some_and(|(a, b)| a.count() > b.count());
        if cost.is_some() && !shrinks {
            return Ok(());
        }
        let (from, to) = (self.type_name(from), self.type_name(to));
        if cost.is_none() {
            return self.fail(span, format!("cannot convert `{from}` to `{to}`"));
        }
        self.report.warn(Warning::Truncation, span, format!("`{from}` is truncated to `{to}`"));
        Ok(())
    }

    /// A literal without a type takes the one that it is used as. A fraction is a `float` before it
    /// is a `double`, unless it is folded first.
    pub(super) fn conversion(&mut self, value: ExprId, to: Type, span: Span) -> ExprId {
        let from = self.program.exprs[value];
        match (from.kind, from.ty, to) {
            _ if from.ty == to => value,
            (
                ExprKind::Literal(Number::Int(large @ 0x8000_0000..=0xffff_ffff)),
                Type::Numeric(from),
                Type::Numeric(target),
            ) if from.scalar == Scalar::LiteralInt && target.scalar.is_float() => {
                let message =
                    "without a `u` suffix this number wraps to a negative `int`, as in fxc";
                self.report.warn(Warning::Other, span, message);
                self.literal(Number::Int((large as i32).into()), to, span)
            }
            (ExprKind::Literal(number), Type::Numeric(from), Type::Numeric(target))
                if from.scalar == Scalar::LiteralInt
                    || from.scalar == Scalar::LiteralFloat
                        && target.scalar.is_float()
                        && target.scalar != Scalar::Double =>
            {
                self.literal(number, to, span)
            }
            _ => self.push(ExprKind::Convert(value), to, span),
        }
    }

    /// Checks that `target` can be written, and logs that it is.
    pub(super) fn write_to(&mut self, target: ExprId) -> Result<()> {
        self.write_numbers_to(target)?;
        let root = self.program.root_variable(target);
        let Some(id) = root.filter(|_| self.program.types.has_objects(self.ty(target))) else {
            return Ok(());
        };
        self.program.variables[id].has_objects_assigned = true;
        match self.program.variables[id].storage {
            Storage::Uniform(_) => {
                self.fail(self.span(target), "a global object cannot be assigned")
            }
            _ => Ok(()),
        }
    }

    /// As [`write_to`](Self::write_to), for a write that leaves the objects in `target` as they are.
    pub(super) fn write_numbers_to(&mut self, target: ExprId) -> Result<()> {
        if let Some(reason) = self.why_read_only(target) {
            return self.fail(self.span(target), format!("this cannot be written: {reason}"));
        }
        if let Some(parts) = self.written_parts(target) {
            return parts.into_iter().try_for_each(|part| self.write_numbers_to(part));
        }
        if let ExprKind::Swizzle(base, swizzle) = self.program.exprs[target].kind
            && let ExprKind::Element(object, _) = self.program.exprs[base].kind
            && let Some(Object::Texture(texture)) = self.program.types.as_object(self.ty(object))
            && (swizzle.components().len() as u32)
                < self.program.types.size(texture.element).scalars
        {
            self.glslang_form_if_reached(self.span(target), LateForm::PartOfTexel)?;
        }
        let Some(id) = self.program.root_variable(target) else { return Ok(()) };
        let variable = &mut self.program.variables[id];
        variable.is_written = true;
        let may_change = self.profile.is_d3d9() || self.options.backwards_compatible;
        if matches!(variable.storage, Storage::Uniform(_)) && !may_change {
            let message = "a uniform is constant unless in backwards-compatible mode";
            self.glslang_form(self.span(target), message)?;
        }
        self.log(Event::Write(id));
        Ok(())
    }

    /// The operands of a constructor such as `float4(a, b)`, which may be assigned to if they may.
    fn written_parts(&self, target: ExprId) -> Option<Vec<ExprId>> {
        let ExprKind::Construct(parts) = self.program.exprs[target].kind else { return None };
        let parts = &self.program.expr_lists[parts];
        let is_numeric = |&part: &ExprId| self.ty(part).numeric().is_some();
        (is_numeric(&target) && parts.iter().all(is_numeric)).then(|| parts.to_vec())
    }

    pub(super) fn why_read_only(&self, mut place: ExprId) -> Option<&'static str> {
        if let Some(parts) = self.written_parts(place) {
            return parts.into_iter().find_map(|part| self.why_read_only(part));
        }
        loop {
            place = match self.program.exprs[place].kind {
                ExprKind::Variable(id) => {
                    let variable = &self.program.variables[id];
                    let is_const = variable.qualifiers.has(Modifiers::CONST)
                        || variable.storage == Storage::SpecializationConstant;
                    return is_const.then_some("it is constant");
                }
                ExprKind::Swizzle(_, swizzle) if swizzle.repeats() => {
                    return Some("it repeats a component");
                }
                ExprKind::Field(base, _)
                | ExprKind::Index(base, _)
                | ExprKind::Swizzle(base, _) => base,
                ExprKind::Convert(base) if self.is_reinterpretation(base, place) => base,
                ExprKind::Assign(..) | ExprKind::Update { yields_old: false, .. } => {
                    match self.program.assigned_place(place) {
                        Some(assigned) => assigned,
                        None => return Some("finding it again would repeat an effect"),
                    }
                }
                ExprKind::Element(object, _) => {
                    let access = self.program.types.as_object(self.ty(object)).map(Object::access);
                    return (access == Some(Access::Read)).then_some("the resource is read-only");
                }
                _ => return Some("it is not a variable"),
            };
        }
    }

    /// A cast of a place is still a place, unless it makes components up.
    fn is_reinterpretation(&self, base: ExprId, cast: ExprId) -> bool {
        let [base, cast] = [base, cast].map(|it| self.program.types.size(self.ty(it)));
        base.objects == 0 && base.scalars >= cast.scalars && cast.scalars > 0
    }
}

fn swizzle(name: &str, shape: Shape) -> Option<Swizzle> {
    let (rows, columns) = shape.dimensions();
    if !shape.is_matrix() {
        let letters: &[u8] = if name.starts_with(['x', 'y', 'z', 'w']) { b"xyzw" } else { b"rgba" };
        let position = |letter| letters[..columns.into()].iter().position(|&it| it == letter);
        return Swizzle::new(name.bytes().map(|letter| position(letter).map(|at| at as u8)));
    }
    // `_m00_m11` counts from zero, `_11_22` from one.
    let (prefix, first) = if name.starts_with("_m") { ("_m", b'0') } else { ("_", b'1') };
    Swizzle::new(name.strip_prefix(prefix)?.split(prefix).map(|digits| {
        let &[row, column] = digits.as_bytes() else { return None };
        let (row, column) = (row.checked_sub(first)?, column.checked_sub(first)?);
        (row < rows && column < columns).then(|| row * columns + column)
    }))
}
