//! One function's code: a walk that appends expressions and statements.

mod entry;
mod flow;
mod image;
mod math;
mod memory;
mod switch;
mod sync;
mod terms;

pub(crate) use entry::entry_point;

use crate::declare::Declarations;
use dxbc_ir::{Direction, Edges, Flow, FunctionId, GlobalId, Module, Name, Op, Type, Value};
use foldhash::HashMap;
use memory::Place;
use naga::{
    Block, Expression, FunctionArgument, FunctionResult, Handle, Span, Statement, TypeInner,
};
use terms::{Facts, Term};

struct Code<'a, 'm> {
    ir: &'m Module,
    declared: &'a mut Declarations<'m>,
    out: naga::Function,
    /// The region being filled.
    block: Block,
    flow: Flow<flow::Construct>,
    edges: Edges,
    terms: HashMap<Value, Term>,
    /// These also have the variable that holds each merged value.
    places: HashMap<Value, Place>,
    /// The globals that this function has named.
    globals: HashMap<GlobalId, Place>,
    /// By expression.
    facts: Vec<Facts>,
    returns: u32,
    /// For the entry point, what it returns.
    outputs: Option<entry::Outputs>,
}

pub(crate) fn function(declared: &mut Declarations<'_>, id: FunctionId) -> naga::Function {
    let (ir, mut code) = (declared.ir, Code::new(declared));
    code.out.name = code.declared.name(ir[id].name, "function");
    for (index, parameter) in ir.parameters(id).iter().enumerate() {
        let (value, mut ty) = (ir.parameter_value(id, index), code.declared.ty(parameter.ty));
        let term = code.add(Expression::FunctionArgument(index as u32), parameter.ty);
        if parameter.direction == Direction::In {
            code.terms.insert(value, term);
        } else {
            let pointer = TypeInner::Pointer { base: ty, space: naga::AddressSpace::Function };
            ty = code.declared.add_type(None, pointer);
            code.places.insert(value, Place::Memory(term));
        }
        let name = code.declared.name(parameter.name, "argument");
        code.out.arguments.push(FunctionArgument { name, ty, binding: None });
    }
    let result = (ir[id].result != Type::VOID).then(|| code.declared.ty(ir[id].result));
    code.out.result = result.map(|ty| FunctionResult { ty, binding: None });
    code.finish(id)
}

/// naga does not see that a loop or a switch always returns, and wants a `return` after it.
fn plainly_returns(block: &Block) -> bool {
    match block.last() {
        Some(Statement::If { accept, reject, .. }) => {
            plainly_returns(accept) && plainly_returns(reject)
        }
        last => matches!(last, Some(Statement::Return { .. })),
    }
}

impl<'a, 'm> Code<'a, 'm> {
    fn new(declared: &'a mut Declarations<'m>) -> Self {
        let diagnostic_filter_leaf = declared.out.diagnostic_filter_leaf;
        Code {
            ir: declared.ir,
            declared,
            out: naga::Function { diagnostic_filter_leaf, ..Default::default() },
            block: Block::new(),
            flow: Flow::default(),
            edges: Edges::default(),
            terms: HashMap::default(),
            places: HashMap::default(),
            globals: HashMap::default(),
            facts: Vec::new(),
            returns: 0,
            outputs: None,
        }
    }

    fn finish(mut self, id: FunctionId) -> naga::Function {
        for value in self.ir.body(id) {
            self.declared.current = Some(value);
            self.instruction(value);
            // Dropping blocks recurses, so they may not nest any further.
            if self.flow.open().len() > crate::limits::NESTING {
                self.declared.refuse("control flow that nests deeper than 30 levels");
                break;
            }
        }
        let result = self.out.result.as_ref().map(|it| it.ty);
        if let Some(ty) = result.filter(|_| !plainly_returns(&self.block)) {
            self.add_last_return(ty);
        }
        naga::Function { body: self.block, ..self.out }
    }

    /// A browser would warn that it is unreachable, unless what stands before it is under an `if`.
    fn add_last_return(&mut self, ty: Handle<naga::Type>) {
        let condition = self.number(Type::BOOL, 1).handle;
        if let Some(last) = self.block.last_mut() {
            let accept = Block::from_vec(vec![std::mem::replace(last, Statement::Break)]);
            *last = Statement::If { condition, accept, reject: Block::new() };
        }
        let value = Some(self.add(Expression::ZeroValue(ty), Type::VOID).handle);
        self.push(Statement::Return { value });
    }

    fn push(&mut self, statement: Statement) {
        self.block.push(statement, Span::UNDEFINED);
    }

    /// The statements that `fill` adds, as a block of their own.
    fn nested(&mut self, fill: impl FnOnce(&mut Self)) -> Block {
        let outer = std::mem::take(&mut self.block);
        fill(self);
        std::mem::replace(&mut self.block, outer)
    }

    fn instruction(&mut self, value: Value) {
        let (inst, operands) = (self.ir[value], self.ir.operands(value));
        let term = match inst.op {
            op if op.is_control() => return self.control(value),
            Op::Variable(_) | Op::Access => return self.define_place(value),
            Op::Store => return self.store(operands[0], operands[1]),
            Op::StoreLanes(lanes) => return self.store_lanes(operands[0], lanes, operands[1]),
            Op::Barrier(barrier) => return self.barrier(barrier),
            Op::Discard => return self.push(Statement::Kill),
            Op::Call(callee) => self.call(callee, operands),
            Op::Image(op) => self.image(op, value),
            _ => Some(self.pure(value)),
        };
        self.terms.extend(term.map(|term| (value, term)));
    }

    /// An instruction that has a value whatever its operands are.
    fn pure(&mut self, value: Value) -> Term {
        let (inst, operands) = (self.ir[value], self.ir.operands(value));
        match inst.op {
            Op::Carried | Op::Result => self.merged(value),
            Op::Load => self.load(operands[0]),
            Op::ArrayLength => self.array_length(operands[0]),
            Op::Atomic(atomic) => self.atomic(atomic, operands),
            _ => {
                let terms: Vec<Term> = operands.iter().map(|&operand| self.term(operand)).collect();
                self.operation(inst.op, inst.ty, &terms)
            }
        }
    }

    fn operation(&mut self, op: Op, ty: Type, terms: &[Term]) -> Term {
        match (op, terms) {
            (Op::Math(math), _) => self.math(math, ty, terms),
            (Op::Construct, _) => self.construct(ty, terms),
            (Op::Let(name), &[term]) => self.named(name, term),
            (Op::Swizzle(lanes), &[term]) => self.swizzle(term, lanes),
            (Op::Extract(index), &[term]) => self.extract(term, index),
            (Op::Index, &[term, index]) => self.index(term, index),
            (Op::Convert, &[term]) => self.convert(term, ty),
            (Op::Bitcast, &[term]) => self.bitcast(term, ty),
            _ => self.no_form(ty),
        }
    }

    fn no_form(&mut self, ty: Type) -> Term {
        self.declared.refuse("this operation, which is an internal error");
        self.zero(ty)
    }

    /// The term of a value. A constant is built at each use, since only some are visible everywhere.
    fn term(&mut self, value: Value) -> Term {
        if let Some(&known) = self.terms.get(&value) {
            return known;
        }
        let (inst, operands) = (self.ir[value], self.ir.operands(value));
        let expression = match (inst.op, Declarations::literal(self.ir, value)) {
            (_, Some(literal)) => Expression::Literal(literal),
            (Op::Specialized(id), _) => {
                Expression::Override(self.declared.specialised(id, operands[0]))
            }
            (Op::Composite, _) if inst.ty.width() == 0 => {
                Expression::Constant(self.declared.named_constant(value, Some("table".to_owned())))
            }
            (Op::Composite, _) if operands.iter().all(|&lane| lane == operands[0]) => {
                let lane = self.term(operands[0]);
                return self.splat(lane, inst.ty.width());
            }
            (Op::Composite, _) => return self.vector_constant(inst.ty, operands),
            (Op::Zero, _) => return self.zero(inst.ty),
            _ => return self.no_form(inst.ty),
        };
        self.add(expression, inst.ty)
    }

    fn vector_constant(&mut self, ty: Type, parts: &[Value]) -> Term {
        let parts: Vec<Term> = parts.iter().map(|&part| self.term(part)).collect();
        self.construct(ty, &parts)
    }

    fn named(&mut self, name: Name, term: Term) -> Term {
        if let Some(name) = crate::declare::identifier(&self.ir[name]) {
            self.give_name(term, name);
        }
        term
    }

    fn call(&mut self, callee: FunctionId, operands: &[Value]) -> Option<Term> {
        let (function, ty) = (*self.declared.functions.get(&callee)?, self.ir[callee].result);
        let argument = |&operand: &Value| match self.ir[operand].op.is_place() {
            true => self.place(operand).term().handle,
            false => self.term(operand).handle,
        };
        let arguments = operands.iter().map(argument).collect();
        let result = (ty != Type::VOID).then(|| self.add(Expression::CallResult(function), ty));
        self.push(Statement::Call { function, arguments, result: result.map(|it| it.handle) });
        result
    }
}
