//! Structured control flow. A merged value is a variable that each edge writes.

use super::switch::Switch;
use super::{Code, Place, Term};
use dxbc_ir::{Edge, Exit, Op, Region, Type, Value, When};
use naga::{Block, Statement, UnaryOperator};

/// An `if`, loop or switch being built.
pub(super) struct Construct {
    /// The statements before it in its own region.
    before: Block,
    shape: Shape,
}

enum Shape {
    If { condition: Term, accept: Option<Block> },
    Loop(Loop),
    Switch(Switch),
}

struct Loop {
    opener: Value,
    /// Set once the step has begun.
    body: Option<Block>,
    /// The variable in which a `do` loop keeps its test while the carried values are written.
    is_done: Option<Term>,
    has_break: bool,
    returns_before: u32,
}

impl Code<'_, '_> {
    pub(super) fn control(&mut self, value: Value) {
        let (op, edge) = (self.ir[value].op, self.edges.pass(self.ir, value));
        match op {
            Op::Region(region, _) if region.opens() => self.begin(region, value),
            Op::Region(region, _) => {
                self.take(edge);
                self.next_region(region, value);
            }
            Op::End => {
                self.take(edge);
                self.end();
            }
            Op::Exit(exit, when) => self.exit(value, exit, when, edge),
            _ => self.ret(value),
        }
        if matches!(op, Op::Exit(..) | Op::Return) {
            self.flow.jump(op);
        }
    }

    fn merge_variable(&mut self, merge: Value) -> Term {
        if let Some(known) = self.places.get(&merge) {
            return known.term();
        }
        let name = if self.ir[merge].op == Op::Carried { "carried" } else { "merged" };
        let variable = self.local(Some(name.to_owned()), self.ir[merge].ty);
        self.places.insert(merge, Place::Memory(variable));
        variable
    }

    pub(super) fn merged(&mut self, merge: Value) -> Term {
        let variable = self.merge_variable(merge);
        self.read(variable)
    }

    /// Each source was read before any variable is written, so the copies are parallel.
    fn take(&mut self, edge: Option<Edge>) {
        let ir = self.ir;
        for (merge, source) in edge.into_iter().flat_map(|edge| edge.copies(ir)) {
            if source != merge {
                let (variable, value) = (self.merge_variable(merge), self.term(source));
                self.write(variable, value);
            }
        }
    }

    fn begin(&mut self, region: Region, opener: Value) {
        self.take(Edge::at_start(self.ir, opener));
        let shape = match (region, self.ir.operands(opener)) {
            (Region::Then(_), &[condition]) => {
                Shape::If { condition: self.term(condition), accept: None }
            }
            (Region::Switch(_), &[selector]) => Shape::Switch(Switch::new(self.term(selector))),
            _ => {
                let returns_before = self.returns;
                Shape::Loop(Loop {
                    opener,
                    body: None,
                    is_done: None,
                    has_break: false,
                    returns_before,
                })
            }
        };
        self.flow.begin(region, Construct { before: std::mem::take(&mut self.block), shape });
    }

    fn next_region(&mut self, region: Region, marker: Value) {
        let (finished, runs_on) = (std::mem::take(&mut self.block), self.flow.is_reachable());
        self.flow.next_region(region);
        match self.flow.innermost_mut().map(|open| &mut open.data.shape) {
            Some(Shape::If { accept, .. }) => *accept = Some(finished),
            Some(Shape::Switch(switch)) => {
                switch.end_case(finished, runs_on);
                switch.begin_case(self.ir, marker);
            }
            Some(Shape::Loop(Loop { opener, body, .. })) => {
                *body = Some(finished);
                // Metal's step stands before its body, and cannot see what that has read.
                for carried in self.ir.merges(*opener) {
                    let again = self.merged(carried);
                    self.terms.insert(carried, again);
                }
            }
            None => {}
        }
    }

    fn end(&mut self) {
        let Some(Construct { before, shape }) = self.flow.end().map(|it| it.data) else { return };
        let break_if = if let Shape::Loop(open) = &shape { self.last_test(open) } else { None };
        let last = std::mem::replace(&mut self.block, before);
        let in_order = |first: Option<Block>, last| match first {
            Some(first) => (first, last),
            None => (last, Block::new()),
        };
        match shape {
            Shape::If { condition, accept } => {
                let (accept, reject) = in_order(accept, last);
                self.push(Statement::If { condition: condition.handle, accept, reject });
            }
            Shape::Loop(Loop { body, .. }) => {
                let (body, continuing) = in_order(body, last);
                self.push(Statement::Loop {
                    body,
                    continuing,
                    break_if: break_if.map(|it| it.handle),
                });
            }
            Shape::Switch(mut switch) => {
                switch.end_case(last, false);
                self.switch(switch);
            }
        }
    }

    /// WGSL refuses a loop that it sees no way out of, so such a loop gets one that is never taken.
    fn last_test(&mut self, open: &Loop) -> Option<Term> {
        if let Some(is_done) = open.is_done {
            return Some(self.read(is_done));
        }
        let is_endless = !open.has_break && open.returns_before == self.returns;
        is_endless.then(|| self.number(Type::BOOL, 0))
    }

    fn exit(&mut self, value: Value, exit: Exit, when: When, edge: Option<Edge>) {
        let condition = self.ir.operands(value).first().map(|&condition| {
            let condition = self.term(condition);
            if when == When::False {
                self.unary(UnaryOperator::LogicalNot, condition)
            } else {
                condition
            }
        });
        let Some(depth) = self.flow.target(exit) else { return };
        let is_done = (self.flow.open()[depth].region == Region::Step).then(|| {
            // Nothing reads the results unless the loop ends here.
            self.take(edge);
            let condition = condition.unwrap_or_else(|| self.number(Type::BOOL, 1));
            let is_done = self.local(Some("is_done".to_owned()), Type::BOOL);
            self.write(is_done, condition);
            is_done
        });
        if let Shape::Loop(open) = &mut self.flow.data_mut(depth).shape {
            open.has_break |= exit == Exit::Break;
            open.is_done = is_done;
        }
        let jump = |code: &mut Self| {
            code.take(edge);
            code.push(if exit == Exit::Break { Statement::Break } else { Statement::Continue });
        };
        match condition {
            _ if is_done.is_some() => {}
            Some(condition) => self.when(condition, jump),
            None => jump(self),
        }
    }

    /// An `if` around what `fill` adds.
    pub(super) fn when(&mut self, condition: Term, fill: impl FnOnce(&mut Self)) {
        let accept = self.nested(fill);
        self.push(Statement::If { condition: condition.handle, accept, reject: Block::new() });
    }

    fn ret(&mut self, ret: Value) {
        if self.flow.open().iter().any(|open| open.region == Region::Step) {
            self.declared.refuse("a return from the step of a loop");
        }
        self.returns += 1;
        let given = self.ir.operands(ret).first().map(|&value| self.term(value));
        let value = given.or_else(|| self.gather_outputs()).map(|it| it.handle);
        self.push(Statement::Return { value });
    }
}
