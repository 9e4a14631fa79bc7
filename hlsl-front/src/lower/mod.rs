//! Lowers the checked program to IR, starting from the entry point.
//!
//! A value has two halves. Its numbers become IR values, in a type from which objects are left
//! out. Its objects never exist at run time: they are followed back to the globals that they came
//! from (see `object`). Nothing is unrolled or propagated here: what needs that is left to the
//! optimiser (see `demand`).

mod argument;
mod buffer_method;
mod call;
mod claim;
mod constant;
mod constants;
mod convert;
mod demand;
mod evaluate;
mod expression;
mod function;
mod globals;
mod image;
mod interface;
mod intrinsic;
mod layout;
mod legacy;
mod loops;
mod matrix;
mod object;
mod offsets;
mod place;
mod plan;
mod refusal;
mod resource;
mod resource_type;
mod selector;
mod signature;
mod statement;
mod tessellation;
mod types;
mod undefined;
mod uniform;

use std::collections::VecDeque;
use std::mem::{swap, take};

use dxbc_ir::hlsl::{Claim, Declaration, Evaluation, Parameter, Stream, Uniform, Unit};
use dxbc_ir::{Builder, Flags, Module, Name, Value};

use crate::Map;
use crate::ast::Ast;
use crate::check::Entry;
use crate::diagnostic::{Report, Reported, Result};
use crate::hir::{ExprId, Program, VariableId};
use crate::source::Span;
use crate::symbol::{Symbol, Symbols};
use crate::types::Type;
use crate::{Options, limits};

use demand::Demands;
use function::{Frame, Request};
use object::{Numbers, Objects, Slot};
use place::Home;
use plan::Plan;
use resource::Resources;
use types::LoweredStruct;
use undefined::Doubts;

/// What lowering works with, for an entry point or for the checker's constants.
pub(crate) struct Context<'a> {
    pub(crate) symbols: &'a Symbols,
    pub(crate) options: &'a Options<'a>,
    pub(crate) report: &'a mut Report,
    pub(crate) module: &'a mut Module,
    pub(crate) memory: &'a mut Memory,
}

/// What lowering keeps from one compilation to the next.
#[derive(Default)]
pub(crate) struct Memory {
    state: State,
    shader: Shader,
}

/// What belongs to the module being filled.
#[derive(Default)]
struct State {
    /// By variable.
    homes: Vec<Home>,
    /// By struct.
    structs: Vec<Option<LoweredStruct>>,
    /// For each field of each lowered struct, how many IR members come before it.
    member_positions: Vec<u32>,
    /// Room to put a name together.
    text: String,
    /// Steps of work left.
    budget: usize,
}

impl Memory {
    /// A source may take a few steps for each of its nodes, and [`limits::EXPANSION`] more.
    pub(crate) fn reset(&mut self, ast: &Ast) {
        let Self { state: State { homes, structs, member_positions, text, budget }, shader } = self;
        homes.clear();
        structs.clear();
        member_positions.clear();
        text.clear();
        *budget = limits::EXPANSION + 16 * (ast.exprs.len() + ast.stmts.len());
        shader.clear();
    }

    /// Takes back the buffers that went into a unit.
    pub(crate) fn reclaim(&mut self, unit: &mut Unit) {
        swap(&mut self.shader.parameters, &mut unit.entry.parameters);
        swap(&mut self.shader.uniforms, &mut unit.uniforms);
        swap(&mut self.shader.claims, &mut unit.claims);
        swap(&mut self.shader.objects, &mut unit.objects);
        swap(&mut self.shader.members, &mut unit.members);
    }
}

/// The result of an expression.
#[derive(Clone, Copy)]
struct Operand {
    /// For an interface, the class that it turned out to be.
    ty: Type,
    /// `None` if the type holds no numbers.
    data: Option<Value>,
    objects: Objects,
}

impl Operand {
    const VOID: Self = Self { ty: Type::Void, data: None, objects: Objects::NONE };

    fn plain(ty: impl Into<Type>, value: Value) -> Self {
        Self { ty: ty.into(), data: Some(value), objects: Objects::NONE }
    }
}

pub(crate) struct Lowerer<'a> {
    program: &'a Program,
    symbols: &'a Symbols,
    options: &'a Options<'a>,
    report: &'a mut Report,
    b: Builder<'a>,
    state: &'a mut State,
    /// The expression being lowered.
    span: Span,
    /// The module that holds each variable's `constant`, unless that is the one being filled.
    folded_by_checker: Option<&'a Module>,
    frame: Frame,
    /// Inside an update such as `+=`: the indices evaluated since the last call.
    kept_indices: Option<Map<ExprId, Value>>,
    shader: &'a mut Shader,
}

/// What is gathered about the whole shader.
#[derive(Default)]
struct Shader {
    plan: Plan,
    /// In an effect, the value of each uniform parameter of the entry point.
    arguments: Map<VariableId, ExprId>,
    rounds_to_power_of_two: bool,
    slots: Vec<Slot>,
    numbers: Numbers,
    demands: Demands,
    doubts: Doubts,
    instances: Map<Request, dxbc_ir::FunctionId>,
    /// Functions that are declared and wait for their bodies.
    queue: VecDeque<(Request, dxbc_ir::FunctionId)>,
    resources: Resources,
    /// The private copies of constant arrays that are indexed at run time.
    tables: Map<VariableId, Value>,
    /// By variable: its position in `uniforms`.
    uniform_positions: Vec<Option<u32>>,
    uniforms: Vec<Uniform>,
    claims: Vec<Claim>,
    objects: Vec<(dxbc_ir::GlobalId, dxbc_ir::hlsl::Object)>,
    members: Vec<Declaration>,
    /// Room for those of a signature.
    parameters: Vec<Parameter>,
    stream_variables: Vec<VariableId>,
    streams: Vec<Stream>,
    evaluations: Vec<Evaluation>,
}

impl Shader {
    fn clear(&mut self) {
        let Self {
            plan,
            arguments,
            rounds_to_power_of_two,
            slots,
            numbers,
            demands,
            doubts,
            instances,
            queue,
            resources,
            tables,
            uniform_positions,
            uniforms,
            claims,
            objects,
            members,
            parameters,
            stream_variables,
            streams,
            evaluations,
        } = self;
        plan.clear();
        arguments.clear();
        *rounds_to_power_of_two = false;
        slots.clear();
        numbers.clear();
        demands.clear();
        doubts.clear();
        instances.clear();
        queue.clear();
        resources.clear();
        tables.clear();
        uniform_positions.clear();
        uniforms.clear();
        claims.clear();
        objects.clear();
        members.clear();
        parameters.clear();
        stream_variables.clear();
        streams.clear();
        evaluations.clear();
    }
}

/// `constants` is the module into which the checker folded.
pub(crate) fn run(
    program: &Program,
    constants: &Module,
    entry: &Entry,
    context: Context<'_>,
) -> Result<Unit> {
    context.module.modes = entry.modes;
    let shader = &mut context.memory.shader;
    shader.plan.make(program, entry, context.symbols, context.report)?;
    shader.arguments.extend(entry.arguments.iter().copied());
    shader.rounds_to_power_of_two = entry.factors.are_powers_of_two;
    shader.uniform_positions.resize(program.variables.len(), None);
    Lowerer { folded_by_checker: Some(constants), ..Lowerer::new(program, context) }.unit(entry)
}

impl<'a> Lowerer<'a> {
    pub(crate) fn new(program: &'a Program, context: Context<'a>) -> Self {
        let Memory { state, shader } = context.memory;
        state.homes.resize(program.variables.len(), Home::NOWHERE);
        Self {
            program,
            symbols: context.symbols,
            options: context.options,
            report: context.report,
            b: Builder::new(context.module),
            state,
            span: Span::default(),
            folded_by_checker: None,
            frame: Frame::default(),
            kept_indices: None,
            shader,
        }
    }

    fn unit(mut self, entry: &Entry) -> Result<Unit> {
        // What feeds a `precise` value is not traced: everything is treated as if it did.
        self.b.flags.set(Flags::PRECISE, self.program.has_precise || self.options.all_precise);
        self.declare_uniforms(entry.function)?;
        self.declare_streams(entry.function)?;
        let mut initializer = self.initialize_globals()?;
        let main = self.signature(entry.function)?;
        let patch_constants = entry.patch_constants.map(|it| self.signature(it)).transpose()?;
        while let Some((request, function)) = self.shader.queue.pop_front() {
            if self.define(request, function).is_err() && self.state.budget == 0 {
                break;
            }
        }
        self.report.status()?;
        if !self.shader.doubts.is_empty() {
            let signatures = [Some(&main), patch_constants.as_ref()].into_iter().flatten();
            self.warn_of_undefined(
                &signatures.map(|it| it.function).collect::<Vec<_>>(),
                initializer,
            );
        }
        if !self.shader.demands.is_empty() {
            let signatures = [Some(&main), patch_constants.as_ref()].into_iter().flatten();
            self.settle(signatures.map(|it| it.function).collect(), initializer.take())?;
        }
        let clip_planes = self.clip_planes(&entry.clip_planes)?;
        let Shader { uniforms, claims, objects, members, streams, evaluations, .. } = self.shader;
        Ok(Unit {
            profile: self.options.profile,
            backwards_compatible: self.options.backwards_compatible,
            skip_optimisation: self.options.skip_optimisation,
            glslang_layout: self.options.glslang_layout,
            fixes: self.options.fixes,
            entry: main,
            patch_constants,
            initializer,
            clip_planes,
            root_signature: entry.root_signature.clone(),
            streams: take(streams),
            evaluations: take(evaluations),
            uniforms: take(uniforms),
            claims: take(claims),
            objects: take(objects),
            factors: entry.factors,
            members: take(members),
        })
    }

    fn home(&mut self, variable: VariableId) -> &mut Home {
        &mut self.state.homes[variable.index()]
    }

    #[inline(never)]
    fn name(&mut self, symbol: Symbol) -> Name {
        self.b.name(&self.symbols[symbol])
    }

    /// An error at the expression being lowered.
    #[cold]
    fn error(&mut self, message: impl Into<String>) -> Reported {
        self.report.error(self.span, message)
    }

    fn spend(&mut self, steps: usize) -> Result<()> {
        if let Some(rest) = self.state.budget.checked_sub(steps) {
            self.state.budget = rest;
            return Ok(());
        }
        Err(self.out_of_steps())
    }

    #[cold]
    fn out_of_steps(&mut self) -> Reported {
        self.state.budget = 0;
        let limit = limits::EXPANSION;
        self.error(format!(
            "cloning functions and copying aggregates go past the limit of {limit} steps"
        ))
    }
}
