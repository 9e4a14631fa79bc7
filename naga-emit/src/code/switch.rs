//! Switches. In WGSL no case runs into the next, so a switch that needs it becomes a row of `if`s.

use super::{Code, Term};
use crate::limits;
use dxbc_ir::{Module, Op, Region, Type, Value};
use naga::{BinaryOperator, Block, Statement, SwitchCase, SwitchValue};

pub(super) struct Switch {
    selector: Term,
    cases: Vec<Case>,
}

#[derive(Default)]
struct Case {
    labels: Vec<SwitchValue>,
    body: Block,
    runs_on: bool,
}

impl Switch {
    pub(super) fn new(selector: Term) -> Switch {
        Switch { selector, cases: Vec::new() }
    }

    pub(super) fn begin_case(&mut self, ir: &Module, marker: Value) {
        let label = |bits: u64| match self.selector.ty {
            Type::INT => SwitchValue::I32(bits as i32),
            _ => SwitchValue::U32(bits as u32),
        };
        let numbers = ir.operands(marker).iter().filter_map(|&it| ir.literal(it)).map(label);
        let is_default = matches!(ir[marker].op, Op::Region(Region::Default, _));
        let labels = numbers.chain(is_default.then_some(SwitchValue::Default));
        match self.cases.last_mut().filter(|last| last.runs_on && last.body.is_empty()) {
            Some(last) => last.labels.extend(labels),
            None => self.cases.push(Case { labels: labels.collect(), ..Case::default() }),
        }
    }

    pub(super) fn end_case(&mut self, body: Block, runs_on: bool) {
        if let Some(last) = self.cases.last_mut() {
            (last.body, last.runs_on) = (body, runs_on);
        }
    }
}

impl Code<'_, '_> {
    pub(super) fn switch(&mut self, Switch { selector, mut cases }: Switch) {
        if cases.iter().map(|case| case.labels.len()).sum::<usize>() >= limits::LABELS_AND_MEMBERS {
            self.declared.refuse("a switch with more than 16,383 labels");
        }
        if !cases.iter().any(|case| case.labels.contains(&SwitchValue::Default)) {
            cases.push(Case { labels: vec![SwitchValue::Default], ..Case::default() });
        }
        if cases.iter().any(|case| case.runs_on) {
            self.in_a_row(selector, cases);
        } else {
            self.plain_switch(selector, cases);
        }
    }

    fn plain_switch(&mut self, selector: Term, cases: Vec<Case>) {
        let mut listed = Vec::new();
        for Case { labels, mut body, .. } in cases {
            for (position, &value) in labels.iter().enumerate() {
                let fall_through = position + 1 < labels.len();
                let body = if fall_through { Block::new() } else { std::mem::take(&mut body) };
                listed.push(SwitchCase { value, body, fall_through });
            }
        }
        self.push(Statement::Switch { selector: selector.handle, cases: listed });
    }

    /// One switch finds the first case to run. Another, of one case, holds the row and takes its breaks.
    fn in_a_row(&mut self, selector: Term, mut cases: Vec<Case>) {
        let variable = self.local(Some("first_case".to_owned()), Type::INT);
        let mut bodies = Vec::new();
        for (position, case) in (0..).zip(&mut cases) {
            let number = self.number(Type::INT, position);
            let choice = self.nested(|code| code.write(variable, number));
            bodies.push((number, std::mem::replace(&mut case.body, choice)));
        }
        self.plain_switch(selector, cases);
        let first = self.read(variable);
        let row = self.nested(|code| {
            for (number, body) in bodies {
                let is_reached = code.compare(BinaryOperator::LessEqual, first, number);
                code.when(is_reached, |code| code.block = body);
            }
        });
        self.plain_switch(
            first,
            vec![Case { labels: vec![SwitchValue::Default], body: row, runs_on: false }],
        );
    }
}
