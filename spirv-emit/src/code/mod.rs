//! Function bodies: one small function for each family of operations.

mod composite;
mod convert;
mod fields;
mod flow;
mod image;
mod math;
mod memory;
mod special;
mod sync;

pub(crate) use flow::Construct;

use crate::limits;
use crate::section::Id;
use crate::writer::Writer;
use dxbc_ir::{Direction, FunctionId, Op as Ir, Scalar, Type, Value};
use smallvec::SmallVec;
use spirv::{FunctionControl, GlslStd450Op, Op, StorageClass};

impl Writer<'_> {
    pub(crate) fn function(&mut self, function: FunctionId) {
        let module = self.module;
        self.out.functions.append(&mut self.out.code);
        let parameters = module.parameters(function);
        if parameters.len() > limits::PARAMETERS {
            self.refuse("a function has more than SPIR-V's 255 parameters");
        }
        let mut types = SmallVec::<[Id; 8]>::new();
        for parameter in parameters {
            let ty = self.ty(parameter.ty);
            types.push(if parameter.direction == Direction::In {
                ty
            } else {
                self.pointer_type(StorageClass::Function, ty)
            });
        }
        self.result = module[function].result;
        let result = self.ty(self.result);
        let (ty, id) = (self.function_type(result, &types), self.new_id());
        self.out.function_ids[function.index()] = id;
        self.name(id, module[function].name);
        self.out.functions.op(Op::Function, [result, id, FunctionControl::NONE.bits(), ty]);
        for (index, (parameter, ty)) in parameters.iter().zip(types).enumerate() {
            let id = self.new_id();
            self.out.functions.op(Op::FunctionParameter, [ty, id]);
            self.out.value_ids[module.parameter_value(function, index).index()] = id;
            self.name(id, parameter.name);
        }
        let first = self.new_id();
        self.out.functions.op(Op::Label, [first]);
        self.block = Some(first);
        self.out.flow.reset();
        for value in module.body(function) {
            self.current = Some(value);
            if self.lines.is_some() {
                self.mark_line(value);
            }
            self.instruction(value);
        }
        self.out.code.op(Op::FunctionEnd, []);
    }

    #[inline(always)]
    fn instruction(&mut self, value: Value) {
        let (inst, operands) = (&self.module[value], self.module.operands(value));
        let ty = inst.ty;
        let id = match inst.op {
            Ir::Math(math) => self.math(math, value),
            Ir::Swizzle(swizzle) => self.swizzle(ty, operands[0], swizzle),
            Ir::Construct => self.apply(Op::CompositeConstruct, value),
            Ir::Extract(index) => self.extract(ty, operands[0], index),
            Ir::Index => self.index(ty, operands[0], operands[1]),
            Ir::Let(_) => self.id(operands[0]),
            Ir::Bitcast => self.apply(Op::Bitcast, value),
            Ir::Convert => self.convert_as_flagged(ty, operands[0], inst.flags),
            Ir::Variable(name) => self.variable(value, name),
            Ir::Load => self.load(operands[0]),
            Ir::Store => return self.store(operands[0], operands[1]),
            Ir::StoreLanes(lanes) => return self.store_lanes(operands[0], lanes, operands[1]),
            Ir::ArrayLength => self.array_length(operands[0]),
            Ir::Interpolate(at) => self.interpolate(at, operands),
            Ir::Image(image) => self.image(image, value),
            Ir::IsResident => self.is_resident(operands[0]),
            Ir::Atomic(atomic) => self.atomic(atomic, operands),
            Ir::Barrier(barrier) => return self.barrier(barrier),
            Ir::Wave(wave) => self.wave(wave, ty, operands),
            Ir::Emit(stream) => {
                return self.stream_op([Op::EmitVertex, Op::EmitStreamVertex], stream);
            }
            Ir::Cut(stream) => {
                return self.stream_op([Op::EndPrimitive, Op::EndStreamPrimitive], stream);
            }
            Ir::Call(function) => self.call(function, ty, operands),
            Ir::Region(region, _) => return self.region(region, value),
            Ir::End => return self.end(value),
            Ir::Exit(_, when) => return self.exit(inst.op, when, operands),
            Ir::ReadStatus => return self.refuse("Vulkan cannot tell whether a buffer is mapped"),
            Ir::SamplePosition => return self.refuse("Vulkan cannot ask where a sample is"),
            Ir::Demand(_) => return self.refuse("a value must be known at compile time"),
            Ir::Return => return self.ret(operands),
            Ir::Discard => return self.discard(value),
            // Places become one access chain where they are used, and merges are written with their construct.
            Ir::Access | Ir::Global(_) | Ir::Carried | Ir::Result => return,
            Ir::Literal(_) | Ir::Composite | Ir::Zero | Ir::Specialized(_) => return,
            Ir::Parameter(_) | Ir::OutParameter(_) | Ir::Entry => return,
        };
        self.out.value_ids[value.index()] = id;
    }

    fn call(&mut self, function: FunctionId, ty: Type, arguments: &[Value]) -> Id {
        let mut operands =
            SmallVec::<[Id; 8]>::from_slice(&[self.out.function_ids[function.index()]]);
        operands.extend(arguments.iter().map(|&argument| self.id(argument)));
        self.op_list(Op::FunctionCall, ty, &operands)
    }

    /// Appends an instruction with a result.
    #[inline]
    fn op<const N: usize>(&mut self, op: Op, ty: Type, operands: [u32; N]) -> Id {
        let ty = self.ty(ty);
        self.first_operands(op, ty, operands, N)
    }

    /// Appends an instruction with a result, and with the first `count` of these operands.
    #[inline(always)]
    fn first_operands<const N: usize>(
        &mut self,
        op: Op,
        ty: Id,
        operands: [u32; N],
        count: usize,
    ) -> Id {
        let id = self.new_id();
        self.out.code.some_of(op, [ty, id], operands, count);
        id
    }

    fn op_list(&mut self, op: Op, ty: Type, operands: &[u32]) -> Id {
        let ty = self.ty(ty);
        self.typed_op(op, ty, operands)
    }

    /// As [`Self::op`], for a type that the IR does not have.
    #[inline]
    fn typed_op(&mut self, op: Op, ty: Id, operands: &[u32]) -> Id {
        let id = self.new_id();
        self.out.code.list(op, [ty, id], operands);
        id
    }

    /// Appends an instruction whose operands are those of the IR's.
    fn apply(&mut self, op: Op, value: Value) -> Id {
        let (inst, operands) = (&self.module[value], self.module.operands(value));
        let ty = inst.ty;
        if let Some([a, b, c]) = inst.padded_operands() {
            let (ty, ids) = (self.ty(ty), [self.id(a), self.id(b), self.id(c)]);
            return self.first_operands(op, ty, ids, operands.len());
        }
        let id = self.op_list(op, ty, &[]);
        let header = self.out.code.words.len() - 3;
        for &operand in operands {
            // A constant that this declares goes to another section.
            let operand = self.id(operand);
            self.out.code.words.push(operand);
        }
        self.out.code.end_at(header);
        id
    }

    /// Appends an instruction of `GLSL.std.450`.
    #[inline]
    fn standard(&mut self, op: GlslStd450Op, ty: Type, operands: &[Id]) -> Id {
        let count = operands.len();
        self.standard_of(op, ty, [operands[0], operands[count / 2], operands[count - 1]], count)
    }

    fn standard_of(&mut self, op: GlslStd450Op, ty: Type, operands: [Id; 3], count: usize) -> Id {
        if self.standard_set == 0 {
            self.standard_set = self.new_id();
        }
        let (ty, id) = (self.ty(ty), self.new_id());
        self.out.code.some_of(Op::ExtInst, [ty, id, self.standard_set, op as u32], operands, count);
        id
    }

    /// Compares a value of type `ty` with a constant.
    fn compare_with(&mut self, op: Op, ty: Type, left: Id, right: impl Into<f64>) -> Id {
        let right = self.number(ty, right);
        self.op(op, ty.with_scalar(Scalar::Bool), [left, right])
    }
}
