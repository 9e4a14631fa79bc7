//! Calls of user functions.

use dxbc_ir::{self as ir, Direction, Op, Value};
use smallvec::SmallVec;

use super::function::{Given, GivenObjects, Request, direction};
use super::object::{Objects, Slot};
use super::place::{Known, Place, Use};
use super::{Lowerer, Operand};
use crate::diagnostic::Result;
use crate::hir::{ExprId, FunctionId, VariableId};
use crate::types::Type;

/// An evaluated argument.
pub(super) struct Argument {
    /// What goes in. For an `out` parameter, only the type.
    pub(super) value: Operand,
    /// Where the result goes, if anywhere.
    pub(super) place: Option<Place>,
    pub(super) known: Option<Known>,
    /// Whether another argument may write the same variable, so that the order of copies shows.
    pub(super) is_contested: bool,
}

impl Lowerer<'_> {
    #[inline(never)]
    pub(super) fn call(&mut self, function: FunctionId, written: &[ExprId]) -> Result<Operand> {
        let definition = &self.program.functions[function];
        let mut arguments = SmallVec::<[Argument; 4]>::new();
        for (&parameter, &argument) in definition.parameters.iter().zip(written) {
            let is_this = definition.is_method && arguments.is_empty();
            arguments.push(if is_this {
                self.receiver(argument)?
            } else {
                self.argument(parameter, argument)?
            });
        }
        self.mark_contested(&mut arguments, written);
        match self.program.is_abstract(function) {
            true => self.dispatch(function, &mut arguments),
            false => self.invoke(function, &arguments),
        }
    }

    /// An output is contested by a later argument's effects, and by an earlier output.
    fn mark_contested(&self, arguments: &mut [Argument], written: &[ExprId]) {
        let last_effect = written.iter().rposition(|&it| self.program.exprs[it].has_effects);
        let has_several = arguments.iter().filter(|it| it.place.is_some()).nth(1).is_some();
        let mut outputs = has_several.then(foldhash::HashSet::default);
        for (at, argument) in arguments.iter_mut().enumerate() {
            if let Some(place) = &argument.place {
                argument.is_contested =
                    outputs.as_mut().is_some_and(|it| !it.insert(place.variable))
                        || Some(at) < last_effect;
            }
        }
    }

    /// A method works on a copy of its object, which goes back if the object can be written.
    fn receiver(&mut self, expr: ExprId) -> Result<Argument> {
        let place = self.place(expr, Use::Read)?;
        let value = self.load(&place)?;
        let is_writable = match place.pointer() {
            Some(pointer) => self.b.root_global(pointer).is_none_or(|it| self.b[it].is_writable()),
            None => value.data.is_none() && matches!(place.objects, Objects::Slots(_)),
        };
        Ok(Argument {
            value,
            place: is_writable.then_some(place),
            known: None,
            is_contested: false,
        })
    }

    fn argument(&mut self, parameter: VariableId, expr: ExprId) -> Result<Argument> {
        let variable = &self.program.variables[parameter];
        let (value, place) = match direction(variable) {
            Direction::Out => {
                (Operand { ty: variable.ty, ..Operand::VOID }, Some(self.place(expr, Use::Write)?))
            }
            Direction::InOut if !matches!(variable.ty, Type::Object(_)) => {
                let place = self.place(expr, Use::Both)?;
                (self.load(&place).and_then(|it| self.convert(it, variable.ty))?, Some(place))
            }
            _ => (self.operand(expr)?, None),
        };
        let known = match self.is_tracked(parameter) {
            true => self.as_constant(value.data).or_else(|| self.input_behind(expr)),
            false => None,
        };
        let objects = self.copy_objects(value.objects, value.ty, false)?;
        Ok(Argument { value: Operand { objects, ..value }, place, known, is_contested: false })
    }

    #[inline(never)]
    pub(super) fn invoke(
        &mut self,
        function: FunctionId,
        arguments: &[Argument],
    ) -> Result<Operand> {
        let definition = &self.program.functions[function];
        let (request, indices) = self.request(function, arguments)?;
        let instance = self.instance(request)?;
        let mut passed = SmallVec::<[Value; 8]>::new();
        let mut outputs = SmallVec::<[Option<Value>; 8]>::new();
        for (&parameter, argument) in definition.parameters.iter().zip(arguments) {
            let is_output = direction(&self.program.variables[parameter]) != Direction::In;
            let output = if is_output { self.output_variable(argument, &passed) } else { None };
            if let Some(value) = output.or(argument.value.data) {
                passed.push(value);
            }
            outputs.push(output);
        }
        indices.iter().for_each(|&index| passed.push(index));
        self.locate();
        let result = self.b.call(instance.function, &passed);
        let mut slots = instance.results.objects.into_iter().chain(std::iter::repeat(Slot::Unset));
        let objects = self.take_slots(&mut slots, definition.result)?;
        for ((&parameter, argument), &output) in
            definition.parameters.iter().zip(arguments).zip(&outputs)
        {
            let Operand { ty, objects: given, .. } = argument.value;
            let returns_objects = self.returns_objects(parameter);
            let objects = if returns_objects { self.take_slots(&mut slots, ty)? } else { given };
            match &argument.place {
                Some(place)
                    if output.is_some() && place.pointer() == output && !returns_objects =>
                {
                    self.remember(place, None)
                }
                Some(place) if output.is_some() || returns_objects => {
                    let data = output.map(|it| self.b.load(it));
                    self.store(place, Operand { ty, data, objects })?;
                }
                _ => {}
            }
        }
        let data =
            instance.results.constant.or((self.b.ty(result) != ir::Type::VOID).then_some(result));
        Ok(Operand { ty: definition.result, data, objects })
    }

    fn take_slots(&mut self, slots: &mut impl Iterator<Item = Slot>, ty: Type) -> Result<Objects> {
        if self.object_count(ty) == 0 {
            return Ok(Objects::None);
        }
        let taken: Vec<Slot> = slots.take(self.object_count(ty) as usize).collect();
        self.add_slots(&taken)
    }

    /// What is fixed about a call, and the run-time indices of its objects.
    fn request(
        &mut self,
        function: FunctionId,
        arguments: &[Argument],
    ) -> Result<(Request, Vec<Value>)> {
        let mut request = Request { function, is_entry: false, arguments: SmallVec::new() };
        let mut indices = Vec::new();
        for Argument { value, known, .. } in arguments {
            let mut objects = match value.objects {
                _ if self.object_count(value.ty) == 0 => GivenObjects::None,
                Objects::None => GivenObjects::None,
                Objects::Bound(handle) => GivenObjects::Bound(handle),
                Objects::Slots(_) => {
                    GivenObjects::Each(self.snapshot(value.objects, value.ty)?.into())
                }
            };
            for index in objects.indices_mut() {
                indices.push(std::mem::replace(index, self.b.uint(0)));
            }
            request.arguments.push(Given { ty: value.ty, known: *known, objects });
        }
        Ok((request, indices))
    }

    /// Outputs are copied. A whole local of the right type needs no copy, as the callee cannot see
    /// it by another name.
    fn output_variable(&mut self, argument: &Argument, passed: &[Value]) -> Option<Value> {
        let ty = self.ir_type(argument.value.ty)?;
        let direct = argument
            .place
            .as_ref()
            .filter(|it| it.ty == argument.value.ty && !argument.is_contested)
            .and_then(Place::pointer);
        let is_local = |it: &Value| matches!(self.b[*it].op, Op::Variable(_) | Op::OutParameter(_));
        let direct = direct.filter(|it| is_local(it) && !passed.contains(it));
        Some(direct.unwrap_or_else(|| self.b.variable(ir::Name::NONE, ty, argument.value.data)))
    }
}
