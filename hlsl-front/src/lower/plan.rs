//! What the entry point reaches, and what in it must be worked out at compile time.

use foldhash::HashSet;

use crate::check::Entry;
use crate::diagnostic::{Report, Result};
use crate::hir::{Event, ExprId, ExprKind, FunctionId, Loop, LoopId, Program, Storage, VariableId};
use crate::source::Span;
use crate::symbol::Symbols;

/// A value may take this many trips round a loop to reach an operand that must be constant.
const PASSES: usize = 8;

#[derive(Default)]
pub(super) struct Plan {
    /// The globals that reached code names, in the order of declaration.
    pub(super) globals: Vec<VariableId>,
    /// Variables whose values flow into an operand that must be constant.
    pub(super) tracked: HashSet<VariableId>,
    pub(super) unrolled: HashSet<LoopId>,
    /// Functions whose results flow into such an operand.
    pub(super) evaluated: HashSet<FunctionId>,
    /// A static object is assigned to, so a function's meaning depends on when it is called.
    pub(super) objects_are_global_state: bool,
    /// Some variable that holds objects is assigned to.
    pub(super) assigns_objects: bool,
    /// The functions reached, each after those that it calls.
    functions: Vec<FunctionId>,
    /// By function.
    visits: Vec<Visit>,
    /// By variable: whether it is among `globals`.
    is_named: Vec<bool>,
    tasks: Vec<Task>,
}

#[derive(Clone, Copy, PartialEq)]
enum Visit {
    NotYet,
    Open,
    Done,
}

enum Task {
    Function(FunctionId, Span),
    Leave(FunctionId),
    Global(VariableId),
}

impl Plan {
    pub(super) fn clear(&mut self) {
        let Self {
            globals,
            tracked,
            unrolled,
            evaluated,
            objects_are_global_state,
            assigns_objects,
            functions,
            visits,
            is_named,
            tasks,
        } = self;
        globals.clear();
        tracked.clear();
        unrolled.clear();
        evaluated.clear();
        *objects_are_global_state = false;
        *assigns_objects = false;
        functions.clear();
        visits.clear();
        is_named.clear();
        tasks.clear();
    }

    pub(super) fn make(
        &mut self,
        program: &Program,
        entry: &Entry,
        symbols: &Symbols,
        report: &mut Report,
    ) -> Result<()> {
        self.reach(program, entry, symbols, report)?;
        self.globals.sort_unstable_by_key(|id| id.index());
        let needs_constants = self.functions.iter().any(|&function| {
            program.events[program.functions[function].events]
                .iter()
                .any(|it| matches!(it, Event::NeedConstant(_)))
        });
        if self.assigns_objects || needs_constants {
            self.track(program);
        }
        Ok(())
    }

    /// Walks the call graph with its own stack.
    fn reach(
        &mut self,
        program: &Program,
        entry: &Entry,
        symbols: &Symbols,
        report: &mut Report,
    ) -> Result<()> {
        let Self { visits, is_named, tasks, .. } = self;
        visits.resize(program.functions.len(), Visit::NotYet);
        is_named.resize(program.variables.len(), false);
        for &root in [entry.patch_constants, Some(entry.function)].iter().flatten() {
            tasks.push(Task::Function(root, Span::default()));
        }
        // An initializer runs before any function, so it is not part of the call that names it.
        let mut globals = Vec::new();
        while let Some(task) = tasks.pop().or_else(|| globals.pop().map(Task::Global)) {
            let events = match task {
                Task::Global(id) => program.variables[id].events,
                Task::Leave(id) => {
                    visits[id.index()] = Visit::Done;
                    self.functions.push(id);
                    continue;
                }
                Task::Function(id, _) if visits[id.index()] == Visit::Done => continue,
                Task::Function(id, call) => {
                    let function = &program.functions[id];
                    let mut fail = |fault| {
                        report
                            .error(call, format!("`{}` is {fault}", &symbols[function.name.symbol]))
                    };
                    if std::mem::replace(&mut visits[id.index()], Visit::Open) == Visit::Open {
                        return Err(fail("called recursively"));
                    }
                    tasks.push(Task::Leave(id));
                    if program.is_abstract(id) {
                        tasks.extend(
                            program.implementations_of(id).map(|it| Task::Function(it, call)),
                        );
                    } else if function.body.is_none() {
                        fail("declared but never defined");
                    }
                    function.events
                }
            };
            for &event in &program.events[events] {
                match event {
                    Event::Call(call) => tasks.extend(
                        callee(program, call)
                            .map(|it| Task::Function(it, program.exprs[call].span)),
                    ),
                    Event::UseGlobal(id) if !std::mem::replace(&mut is_named[id.index()], true) => {
                        self.globals.push(id);
                        if !program.variables[id].events.is_empty() {
                            globals.push(id);
                        }
                    }
                    Event::Write { variable, has_objects: true, .. } => {
                        self.assigns_objects |= program.variables[variable].is_written;
                        self.objects_are_global_state |=
                            program.variables[variable].storage == Storage::Static;
                    }
                    _ => {}
                }
            }
        }
        report.status()
    }

    /// Follows needs backwards: from operands to variables, and from parameters to arguments.
    #[inline(never)]
    fn track(&mut self, program: &Program) {
        for _ in 0..PASSES {
            let before = (self.tracked.len(), self.unrolled.len(), self.evaluated.len());
            for position in 0..self.functions.len() {
                let function = self.functions[position];
                let is_evaluated = self.evaluated.contains(&function);
                for &event in program.events[program.functions[function].events].iter().rev() {
                    self.follow(program, event, is_evaluated);
                }
            }
            if before == (self.tracked.len(), self.unrolled.len(), self.evaluated.len()) {
                return;
            }
        }
    }

    fn follow(&mut self, program: &Program, event: Event, is_evaluated: bool) {
        match event {
            Event::NeedConstant(operand) => self.need(program, operand),
            Event::Return(value) if is_evaluated => self.need(program, value),
            Event::Write { variable, source: Some(source), .. }
                if self.tracked.contains(&variable) =>
            {
                self.need(program, source);
            }
            Event::Call(call) => {
                let ExprKind::Call(function, arguments) = program.exprs[call].kind else { return };
                for (parameter, &argument) in program.functions[function]
                    .parameters
                    .iter()
                    .zip(&program.expr_lists[arguments])
                {
                    if self.tracked.contains(parameter) {
                        self.need(program, argument);
                    }
                }
            }
            Event::Loop(id)
                if self.must_unroll(program, &program.loops[id]) && self.unrolled.insert(id) =>
            {
                program.loops[id].test.into_iter().for_each(|test| self.need(program, test));
            }
            _ => {}
        }
    }

    fn need(&mut self, program: &Program, operand: ExprId) {
        for expr in program.subexpressions(operand) {
            match expr.kind {
                ExprKind::Variable(id) if program.variables[id].storage.is_in_function() => {
                    self.tracked.insert(id);
                }
                ExprKind::Call(function, _) => _ = self.evaluated.insert(function),
                _ => {}
            }
        }
    }

    /// Whether a tracked value or an object changes from one iteration to the next.
    fn must_unroll(&self, program: &Program, body: &Loop) -> bool {
        program.events[body.events].iter().any(|event| match *event {
            Event::Write { variable, has_objects, .. } => {
                variable.index() < body.first_inner_variable
                    && (has_objects || self.tracked.contains(&variable))
            }
            _ => false,
        })
    }

    /// Whether anything is known about variables that a branch or loop could put in doubt.
    pub(super) fn knows_variables(&self) -> bool {
        self.assigns_objects || !self.tracked.is_empty()
    }
}

fn callee(program: &Program, call: ExprId) -> Option<FunctionId> {
    match program.exprs[call].kind {
        ExprKind::Call(function, _) => Some(function),
        _ => None,
    }
}
