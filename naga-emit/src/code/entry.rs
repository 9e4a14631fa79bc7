//! The entry point, which takes the inputs as parameters and returns the outputs as a struct.

use super::{Code, Place, Term};
use crate::declare::{Declarations, Signature};
use dxbc_ir::{FunctionId, Type};
use naga::{Binding, BuiltIn, Expression, FunctionResult, Handle, UnaryOperator};

pub(super) struct Outputs {
    ty: Handle<naga::Type>,
    variables: Vec<Term>,
    /// The member whose y is negated.
    flipped: Option<usize>,
}

pub(crate) fn entry_point(
    declared: &mut Declarations<'_>,
    id: FunctionId,
    signature: &Signature,
) -> naga::Function {
    let mut code = Code::new(declared);
    code.take_inputs(signature);
    code.declare_outputs(signature);
    code.finish(id)
}

impl Code<'_, '_> {
    fn take_inputs(&mut self, signature: &Signature) {
        for (position, (id, binding)) in (0..).zip(&signature.inputs) {
            self.out.arguments.push(self.declared.argument(*id, binding));
            let input = self.add(Expression::FunctionArgument(position), self.ir[*id].ty);
            if signature.apart.contains(id) {
                let variable = self.global(*id).term();
                self.write(variable, input);
            }
            self.globals.insert(*id, Place::Fixed(input));
        }
    }

    fn declare_outputs(&mut self, signature: &Signature) {
        let Some(ty) = self.declared.output_struct(signature) else { return };
        self.out.result = Some(FunctionResult { ty, binding: None });
        for &(id, _) in signature.outputs.iter().filter(|(id, _)| !signature.apart.contains(id)) {
            let variable =
                self.local(self.declared.name(self.ir[id].name, "output"), self.ir[id].ty);
            self.globals.insert(id, Place::Memory(variable));
        }
        let variables = signature.outputs.iter().map(|&(id, _)| self.global(id).term()).collect();
        let is_position =
            |(_, it): &(_, Binding)| matches!(it, Binding::BuiltIn(BuiltIn::Position { .. }));
        let flipped =
            signature.outputs.iter().position(is_position).filter(|_| self.declared.options.flip_y);
        self.outputs = Some(Outputs { ty, variables, flipped });
    }

    /// What the entry point returns here, if this is the entry point and it has outputs.
    pub(super) fn gather_outputs(&mut self) -> Option<Term> {
        let outputs = self.outputs.take()?;
        let mut members: Vec<Term> = outputs.variables.iter().map(|&it| self.read(it)).collect();
        if let Some(position) = outputs.flipped {
            let mut lanes = [0, 1, 2, 3].map(|lane| self.extract(members[position], lane));
            lanes[1] = self.unary(UnaryOperator::Negate, lanes[1]);
            members[position] = self.construct(Type::FLOAT4, &lanes);
        }
        let components = members.iter().map(|it| it.handle).collect();
        let whole = self.add(Expression::Compose { ty: outputs.ty, components }, Type::VOID);
        self.outputs = Some(outputs);
        Some(whole)
    }
}
