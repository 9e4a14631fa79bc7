//! Describes the functions that the pipeline calls, for the linker.

use dxbc_ir::hlsl::{Evaluation, Parameter, Signature, Stream, Vertices};
use dxbc_ir::{self as ir, Direction, InputPrimitive, InterpolateAt, Op, Precision, Stage, Value};

use super::function::{Given, GivenObjects, Request, direction};
use super::object::Handle;
use super::place::Known;
use super::{Lowerer, Operand};
use crate::diagnostic::Result;
use crate::hir::{ExprId, ExprKind, FunctionId, Variable};
use crate::keyword::Modifiers;
use crate::types::{EffectObject, Object, Type};

const PRIMITIVES: [(Modifiers, InputPrimitive); 5] = [
    (Modifiers::POINT, InputPrimitive::Point),
    (Modifiers::LINE, InputPrimitive::Line),
    (Modifiers::TRIANGLE, InputPrimitive::Triangle),
    (Modifiers::LINE_ADJ, InputPrimitive::LineAdjacent),
    (Modifiers::TRIANGLE_ADJ, InputPrimitive::TriangleAdjacent),
];

const STREAMS: usize = 4;

impl Lowerer<'_> {
    pub(super) fn signature(&mut self, function: FunctionId) -> Result<Signature> {
        let definition = &self.program.functions[function];
        let mut request = Request { function, is_entry: true, arguments: Default::default() };
        let mut parameters = std::mem::take(&mut self.shader.parameters);
        for &id in &definition.parameters {
            let variable = &self.program.variables[id];
            let size = self.program.types.size(variable.ty);
            let is_stream =
                matches!(self.program.types.as_object(variable.ty), Some(Object::Stream(..)));
            if size.objects > 0 && !is_stream && direction(variable) != Direction::In {
                return Err(self.report.error(
                    variable.name.span,
                    "an output of the entry point cannot hold objects",
                ));
            }
            if matches!(
                self.program.types.as_object(variable.ty),
                Some(Object::Effect(EffectObject::String))
            ) {
                return Err(self
                    .report
                    .error(variable.name.span, "the entry point cannot take a string"));
            }
            let objects = if size.objects > 0 {
                GivenObjects::Bound(Handle::first_of(id))
            } else {
                GivenObjects::None
            };
            request.arguments.push(Given { ty: variable.ty, known: None, objects });
            if size.scalars > 0 && Self::is_passed(&request, variable) {
                let declaration = self.declaration(variable.name, variable.ty, variable.qualifiers);
                parameters.push(Parameter {
                    declaration,
                    direction: direction(variable),
                    vertices: self.vertices(variable),
                });
            }
        }
        if self.object_count(definition.result) > 0 {
            return Err(self
                .report
                .error(definition.name.span, "the entry point cannot return objects"));
        }
        let result = (self.program.types.size(definition.result).scalars > 0).then(|| {
            self.declaration(definition.name, definition.result, definition.result_qualifiers)
        });
        Ok(Signature {
            function: self.instance(request)?.function,
            range: definition.name.span,
            parameters,
            result,
        })
    }

    fn vertices(&mut self, parameter: &Variable) -> Option<Vertices> {
        if let Type::Array(id) = parameter.ty
            && let Some(kind) = self.program.types[id].patch
        {
            return Some(Vertices::Patch(kind));
        }
        let primitive = parameter
            .qualifiers
            .first_of(PRIMITIVES)
            .filter(|_| self.b.stage == Stage::Geometry)?;
        Some(Vertices::Primitive(primitive))
    }

    /// Declares an `Append` for each stream parameter, and sets the primitives of a geometry shader.
    pub(super) fn declare_streams(&mut self, entry: FunctionId) -> Result<()> {
        for &id in &self.program.functions[entry].parameters {
            let variable = &self.program.variables[id];
            self.span = variable.name.span;
            if let Some(primitive) = variable.qualifiers.first_of(PRIMITIVES) {
                self.b.modes.geometry.input = primitive;
            }
            let Some(Object::Stream(primitive, vertex)) = self.program.types.as_object(variable.ty)
            else {
                continue;
            };
            if self.b.stage != Stage::Geometry || self.shader.streams.len() == STREAMS {
                return Err(self.error("only a geometry shader has streams, and at most four"));
            }
            let points = ir::OutputPrimitive::Points;
            if !self.shader.streams.is_empty()
                && (primitive != points || self.b.modes.geometry.output != points)
            {
                return Err(self.error("a shader with several streams must emit points"));
            }
            self.b.modes.geometry.output = primitive;
            let name =
                self.b.format_name(format_args!("{}_append", &self.symbols[variable.name.symbol]));
            let parameter = self.ir_type(vertex).map(|ty| self.in_parameter("vertex", ty));
            let append = self.b.declare_function(name, ir::Type::VOID, parameter.as_slice());
            let vertex = self.declaration(variable.name, vertex, variable.qualifiers);
            self.shader.stream_variables.push(id);
            self.shader.streams.push(Stream { vertex, append });
        }
        Ok(())
    }

    fn in_parameter(&mut self, name: &str, ty: ir::Type) -> ir::Parameter {
        ir::Parameter {
            name: self.b.name(name),
            ty,
            direction: Direction::In,
            precision: Precision::Full,
        }
    }

    /// `Append(vertex)`, or `RestartStrip()` if there is no vertex.
    pub(super) fn stream_method(&mut self, stream: Handle, vertex: Option<Operand>) -> Result<()> {
        let found = self.shader.stream_variables.iter().position(|&id| id == stream.variable);
        let position =
            found.ok_or_else(|| self.error("a stream must be a parameter of the entry point"))?;
        match vertex {
            Some(vertex) => {
                self.b.call(self.shader.streams[position].append, vertex.data.as_slice())
            }
            None => self.b.emit(Op::Cut(position as u8), ir::Type::VOID, &[]),
        };
        Ok(())
    }

    /// `EvaluateAttribute*`, as a call of a function that the linker defines.
    pub(super) fn evaluate_input(
        &mut self,
        at: InterpolateAt,
        input: ExprId,
        operand: Option<Value>,
    ) -> Result<Value> {
        let expr = &self.program.exprs[input];
        let found = self.input_behind(input).zip(self.ir_type(expr.ty));
        if let (None, ExprKind::Swizzle(base, swizzle)) = (found, expr.kind)
            && let Some(whole) =
                self.program.exprs[base].ty.numeric().filter(|it| !it.shape.is_matrix())
        {
            let value = self.evaluate_input(at, base, operand)?;
            return Ok(self.pick(value, whole.shape, swizzle.components().iter().copied()));
        }
        let Some((Known::Input(parameter, first_scalar), ty)) = found else {
            return Err(self.error("only an unchanged input of the pixel shader can be evaluated"));
        };
        let name = self.b.name("evaluate_input");
        let parameters = operand.map(|it| self.in_parameter("at", self.b.ty(it)));
        let function = self.b.declare_function(name, ty, parameters.as_slice());
        self.shader.evaluations.push(Evaluation {
            function,
            at,
            parameter: parameter as usize,
            first_scalar,
            range: expr.span,
        });
        Ok(self.b.call(function, operand.as_slice()))
    }
}
