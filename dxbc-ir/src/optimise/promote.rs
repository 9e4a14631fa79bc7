//! Locals to SSA values.
//!
//! Assumes that aggregates have been split. Guarantees that no chosen variable is left that is only
//! loaded and stored, whole or by lanes. One that a case writes stays if a case of that switch runs
//! into the next, since nothing can merge there. A variable starts as zero unless it is given a value.
//!
//! Constructs are nested, so no dominance frontier is needed: a variable merges at the joins of each
//! construct that writes it (Brandis and Mössenböck, "Single-pass generation of static
//! single-assignment form for structured languages", 1994).
//!
//! ```text
//! %1 = variable 0                 if %c
//! if %c: store %1, 5        →     end
//! %2 = load %1                    %2 = result 5, 0
//! ```

use super::{Context, Focus};
use crate::analysis::ValueMap;
use crate::{
    Builder, Cursor, Flow, FunctionId, Join, Math, Module, Op, Region, Swizzle, Value, limits,
};
use foldhash::HashMap;
use smallvec::SmallVec;

/// The variables to promote, and by opening marker those that a construct writes and does not declare.
#[derive(Default)]
struct Survey {
    /// Each with the number of constructs around it.
    variables: ValueMap<Option<u32>>,
    /// Those that were chosen, even if they were given up later.
    declared: Vec<Value>,
    written: HashMap<Value, Vec<Value>>,
    /// The operands that all merges would have.
    size: usize,
}

#[derive(Default)]
struct Surveyed {
    written: Vec<Value>,
    edges: usize,
    has_fallthrough: bool,
}

impl Survey {
    fn of(module: &Module, function: FunctionId, focus: Focus<'_>) -> Survey {
        let (mut survey, mut flow) = (Survey::default(), Flow::<(Value, Surveyed)>::default());
        for value in module.body(function) {
            let op = module[value].op;
            if let Some(arrival) = flow.arrival(op) {
                flow.data_mut(arrival.depth).1.edges += 1;
            }
            let (depth, falls) = (flow.open().len(), flow.is_reachable());
            let innermost = flow.innermost_mut().map(|construct| &mut construct.data.1);
            match (op, innermost) {
                (Op::Variable(_), _) if focus.has(value) => {
                    survey.variables[value] = Some(depth as u32);
                    survey.declared.push(value);
                }
                (Op::Region(Region::Case | Region::Default, _), Some(switch)) => {
                    switch.has_fallthrough |= falls
                }
                (_, innermost) => {
                    let written = survey.note_use(module, value);
                    innermost.into_iter().for_each(|construct| construct.written.extend(written));
                }
            }
            if let Some((opener, closed)) =
                flow.pass(op, || (value, Surveyed::default())).map(|it| it.data)
            {
                let written = survey.close(closed, flow.open().len());
                flow.innermost_mut()
                    .into_iter()
                    .for_each(|outer| outer.data.1.written.extend(&written));
                survey.written.insert(opener, written);
            }
        }
        let Survey { variables, written, .. } = &mut survey;
        written.values_mut().for_each(|list| list.retain(|&it| variables[it].is_some()));
        survey
    }

    /// Gives up a variable that `user` needs in memory, and gives the one that it writes.
    fn note_use(&mut self, module: &Module, user: Value) -> Option<Value> {
        let (op, operands) = (module[user].op, module.operands(user));
        match op {
            Op::Store | Op::StoreLanes(_) => return Some(module.root(operands[0])),
            Op::Load => {}
            Op::Access if module[operands[0]].ty.width() > 0 => {}
            _ => {
                for &place in operands.iter().filter(|&&operand| module[operand].op.is_place()) {
                    self.variables.remove(module.root(place));
                }
            }
        }
        None
    }

    fn close(&mut self, construct: Surveyed, depth: usize) -> Vec<Value> {
        let Surveyed { mut written, edges, has_fallthrough } = construct;
        written
            .retain(|&variable| self.variables[variable].is_some_and(|own| own as usize <= depth));
        written.sort_unstable();
        written.dedup();
        self.size = self.size.saturating_add(written.len().saturating_mul(edges + 1));
        if has_fallthrough || self.size > limits::GROWTH {
            written.drain(..).for_each(|variable| self.variables.remove(variable));
        }
        written
    }
}

/// An open construct. Each list of values has one for each of `written`.
struct Open {
    written: Vec<Value>,
    /// The values before it, or a loop's carried ones.
    at_start: Vec<Value>,
    /// By join: a list for each edge.
    edges: [Vec<Vec<Value>>; 2],
}

struct Promoter<'m> {
    cursor: Cursor<'m>,
    survey: Survey,
    flow: Flow<Open>,
    /// What each variable holds at the cursor.
    current: ValueMap<Option<Value>>,
}

/// Says whether any variable was promoted.
pub(super) fn promote_variables(cx: &mut Context<'_>, focus: Focus<'_>) -> bool {
    cx.module.spans.tabulate(cx.module.insts.len());
    let survey = Survey::of(cx.module, cx.function, focus);
    if survey.declared.iter().all(|&variable| survey.variables[variable].is_none()) {
        return false;
    }
    let cursor = Cursor::new(cx.module, cx.function);
    let mut promoter =
        Promoter { cursor, survey, flow: Flow::default(), current: ValueMap::default() };
    while let Some(value) = promoter.cursor.advance() {
        if promoter.cursor[value].op.is_control() {
            promoter.control(value)
        } else {
            promoter.memory(value)
        }
    }
    true
}

impl Promoter<'_> {
    fn memory(&mut self, value: Value) {
        let inst = self.cursor[value];
        let operands = inst.padded_operands();
        let place = match (inst.op, operands) {
            (Op::Variable(_) | Op::Access, _) => value,
            (Op::Load | Op::Store | Op::StoreLanes(_), Some([place, ..])) => place,
            _ => return,
        };
        let variable = self.cursor.root(place);
        if self.survey.variables[variable].is_none() {
            return;
        }
        let lane = (place != variable).then(|| self.cursor.operands(place)[1]);
        // What a variable starts with, or what is stored.
        let given = operands.map(|[.., last]| last);
        let (b, held) = (self.cursor.before(), self.current[variable]);
        let new = match (inst.op, given, held, lane) {
            (Op::Variable(_), ..) => given.unwrap_or_else(|| b.zero(inst.ty)),
            (Op::Load, _, Some(held), lane) => {
                let loaded = lane.map_or(held, |lane| b.index(held, lane));
                return self.cursor.replace(loaded);
            }
            (Op::Store, Some(given), _, None) => given,
            (Op::Store, Some(given), Some(held), Some(lane)) => with_lane(b, held, lane, given),
            (Op::StoreLanes(lanes), Some(given), Some(held), _) => {
                with_lanes(b, held, lanes, given)
            }
            _ => return self.cursor.remove(),
        };
        self.current[variable] = Some(new);
        self.cursor.remove();
    }

    fn values_of(&self, variables: &[Value]) -> Vec<Value> {
        let held = |&it: &Value| self.current[it].expect("it is declared before the construct");
        variables.iter().map(held).collect()
    }

    fn set(&mut self, variables: &[Value], values: &[Value]) {
        self.current.extend(variables.iter().copied().zip(values.iter().copied()));
    }

    fn control(&mut self, value: Value) {
        let op = self.cursor[value].op;
        if let Some(arrival) = self.flow.arrival(op) {
            let values = self.values_of(&self.flow.open()[arrival.depth].data.written);
            self.flow.data_mut(arrival.depth).edges[arrival.join as usize].push(values);
        }
        match op {
            Op::Region(region, _) if region.opens() => self.begin(value, region),
            Op::Region(region, _) => self.next_region(region),
            Op::End => self.end(),
            _ => self.flow.jump(op),
        }
    }

    fn begin(&mut self, opener: Value, region: Region) {
        let written = self.survey.written.remove(&opener).unwrap_or_default();
        let mut at_start = self.values_of(&written);
        if region.is_in_loop() {
            let b = self.cursor.after();
            at_start.iter_mut().for_each(|value| *value = b.carried(*value));
            self.set(&written, &at_start);
        }
        self.flow.begin(region, Open { written, at_start, edges: Default::default() });
    }

    fn next_region(&mut self, region: Region) {
        self.flow.next_region(region);
        let Some(construct) = self.flow.innermost_mut() else { return };
        let open = &mut construct.data;
        let values = match region {
            Region::Step => {
                let edges = std::mem::take(&mut open.edges[Join::Repeat as usize]);
                merge(self.cursor.after(), &edges, &open.at_start)
            }
            _ => open.at_start.clone(),
        };
        self.current.extend(open.written.iter().copied().zip(values));
    }

    fn end(&mut self) {
        let has_bypass = self.flow.has_bypass();
        let Some(construct) = self.flow.end() else { return };
        let Open { written, mut at_start, edges: [mut ends, repeats] } = construct.data;
        let b = self.cursor.after();
        if construct.region.is_in_loop() {
            for (index, value) in at_start.iter_mut().enumerate() {
                let carried = std::mem::replace(value, b.operands(*value)[0]);
                let rounds = repeats.iter().map(|edge| edge[index]);
                b.set_carried(carried, &std::iter::once(*value).chain(rounds).collect::<Vec<_>>());
            }
        }
        ends.extend(has_bypass.then(|| at_start.clone()));
        let results = merge(b, &ends, &at_start);
        self.set(&written, &results);
    }
}

/// A result for each variable that some edge has changed from what is `visible` after the join.
fn merge(b: &mut Builder<'_>, edges: &[Vec<Value>], visible: &[Value]) -> Vec<Value> {
    let merge_one = |(index, &unchanged): (usize, &Value)| {
        let operands: SmallVec<[Value; 4]> = edges.iter().map(|edge| edge[index]).collect();
        if operands.iter().all(|&it| it == unchanged) { unchanged } else { b.result(&operands) }
    };
    visible.iter().enumerate().map(merge_one).collect()
}

fn with_lanes(b: &mut Builder<'_>, vector: Value, lanes: Swizzle, new: Value) -> Value {
    let ty = b.ty(vector);
    let lane = |lane| match lanes.lanes().position(|written| written == lane) {
        Some(position) => b.extract(new, position as u32),
        None => b.extract(vector, lane),
    };
    let all: SmallVec<[Value; 4]> = (0..ty.width()).map(lane).collect();
    b.construct(ty, &all)
}

/// A lane that does not exist is not written.
fn with_lane(b: &mut Builder<'_>, vector: Value, index: Value, new: Value) -> Value {
    let ty = b.ty(vector);
    let lane = |lane: u32| {
        let (is_it, old) = (b.math_with(Math::Eq, index, lane), b.extract(vector, lane));
        b.select(is_it, new, old)
    };
    let all: SmallVec<[Value; 4]> = (0..ty.width()).map(lane).collect();
    b.construct(ty, &all)
}

#[cfg(test)]
mod tests {
    use super::super::{Focus, after};

    fn promoted(code: &str) -> String {
        let globals = "@x: int, shared\n@v: int3, shared";
        let text = format!("compute shader\n{globals}\nentry main() -> void\n{code}\nreturn");
        after(&text, |cx| super::promote_variables(cx, Focus::Everything))
    }

    #[test]
    fn a_loop_with_a_step_carries_its_variables() {
        insta::assert_snapshot!(promoted(
            "%sum: &int = variable 0
            %i: &int = variable 0
            loop
              %1: int = load %i
              %goes_on: bool = lt %1, 9
              break unless %goes_on
              %n: int = load @x
              %skips: bool = eq %n, 0
              continue if %skips
              %2: int = load %sum
              %3: int = add %2, %n
              store %sum, %3
            step
              %4: int = load %i
              %5: int = add %4, 1
              store %i, %5
            end
            %total: int = load %sum
            store @x, %total"
        ));
    }

    #[test]
    fn lanes_are_written_alone_and_branches_start_afresh() {
        insta::assert_snapshot!(promoted(
            "%n: int = load @x
            %v: &int3 = variable
            %is_zero: bool = eq %n, 0
            if %is_zero
              store.zx %v, (7, 8)
            else
              %lane: &int = access %v, %n
              store %lane, 9
            end
            %out: int3 = load %v
            store @v, %out"
        ));
    }

    #[test]
    fn what_falls_into_the_next_case_stays_in_memory() {
        insta::assert_snapshot!(promoted(
            "%n: int = load @x
            %falls: &int = variable \"falls\" 0
            %breaks: &int = variable \"breaks\" 0
            switch %n
            case 0
              store %falls, 1
            case 1
              break
            end
            switch %n
            case 0
              store %breaks, 2
              break
            case 1
              store %breaks, 3
            end
            %1: int = load %falls
            %2: int = load %breaks
            %sum: int = add %1, %2
            store @x, %sum"
        ));
    }
}
