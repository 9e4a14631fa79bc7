//! Which barriers the threads of a group may not all reach, by the rules of WGSL's "Uniformity".
//!
//! A graph has a node for each value, variable and construct, with an edge to it from each thing that
//! it depends on. What can be reached from a thread's own data varies. This is coarser than WGSL, and
//! never finer: a variable or parameter varies everywhere if it does anywhere, and so does a whole
//! loop or switch if one of its exits does.

use crate::{
    Barrier, Builtin, Flow, FunctionId, GlobalId, GlobalKind, ImageAction, Module, Op, Region,
    Value,
};
use foldhash::{HashMap, HashSet};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Node {
    /// Where variation starts.
    Thread,
    /// A value, the contents of a variable, or the flow inside the construct that a marker opens.
    Value(Value),
    /// The flow of the threads that have passed by a return.
    Past(Value),
    /// The flow in which a function is called.
    Called(FunctionId),
    /// What a function returns.
    Returned(FunctionId),
}

/// The first barrier that `matters` and is in varying control flow. It reads what
/// [`remove_dead_code`](crate::optimise::remove_dead_code) found.
pub(crate) fn first_varying_barrier(
    module: &Module,
    matters: impl Fn(Barrier) -> bool,
) -> Option<Value> {
    let is_barrier = |&value: &Value| matches!(module[value].op, Op::Barrier(it) if matters(it));
    let barriers: Vec<Value> = module.reached_code().filter(is_barrier).collect();
    barriers.first()?;
    let apart = module.globals_outside_entry();
    let mut graph = Graph { module, dependants: HashMap::default(), apart };
    module.reached_functions().iter().for_each(|&function| graph.add_function(function));
    let varying = graph.varying();
    barriers.into_iter().find(|&barrier| varying.contains(&Node::Value(barrier)))
}

struct Graph<'a> {
    module: &'a Module,
    dependants: HashMap<Node, Vec<Node>>,
    /// The globals that other functions than the entry point name. Such an input is a copy in WGSL.
    apart: HashSet<GlobalId>,
}

impl Graph<'_> {
    fn depends(&mut self, node: Node, on: Node) {
        self.dependants.entry(on).or_default().push(node);
    }

    fn varying(&self) -> HashSet<Node> {
        let (mut seen, mut waiting) = (HashSet::default(), vec![Node::Thread]);
        while let Some(node) = waiting.pop() {
            let dependants = self.dependants.get(&node).into_iter().flatten();
            waiting.extend(dependants.filter(|&&it| seen.insert(it)));
        }
        seen
    }

    fn add_function(&mut self, function: FunctionId) {
        let (module, mut flow) = (self.module, Flow::<Value>::default());
        // The flow of the threads that have not returned, and the construct that last began or ended.
        let (mut running, mut merged) = (Node::Called(function), None);
        for value in module.body(function) {
            let (node, op) = (Node::Value(value), module[value].op);
            let innermost = flow.open().last().map(|open| Node::Value(open.data));
            for around in innermost.into_iter().chain([running]) {
                self.depends(node, around);
                if let Op::Call(callee) = op {
                    self.depends(Node::Called(callee), around);
                }
            }
            merged.filter(|_| op.is_merge()).into_iter().for_each(|it| self.depends(node, it));
            module.operands(value).iter().for_each(|&it| self.depends(node, Node::Value(it)));
            match op {
                Op::Exit(exit, _) => {
                    let target = flow.target(exit).map(|depth| flow.open()[depth].data);
                    target.into_iter().for_each(|it| self.depends(Node::Value(it), node));
                }
                Op::Return => running = self.add_return(function, value, &flow, running),
                _ => self.add_effects(value),
            }
            let closed = flow.pass(op, || value).map(|it| it.data);
            if matches!(op, Op::End | Op::Region(Region::Loop(_) | Region::Step, _)) {
                merged = closed.or(flow.open().last().map(|it| it.data)).map(Node::Value);
            }
        }
    }

    /// Gives the flow after it.
    fn add_return(
        &mut self,
        function: FunctionId,
        ret: Value,
        flow: &Flow<Value>,
        running: Node,
    ) -> Node {
        self.depends(Node::Returned(function), Node::Value(ret));
        let Some(innermost) = flow.open().last() else { return running };
        let after = Node::Past(ret);
        self.depends(after, Node::Value(innermost.data));
        self.depends(after, running);
        if let Some(outermost) = flow.open().iter().find(|it| it.region.is_in_loop()) {
            self.depends(Node::Value(outermost.data), after);
        }
        after
    }

    fn add_effects(&mut self, value: Value) {
        let (module, node) = (self.module, Node::Value(value));
        let operands = module.operands(value);
        match module[value].op {
            Op::Store | Op::StoreLanes(_) if module.root_global(operands[0]).is_none() => {
                self.depends(Node::Value(module.root(operands[0])), node);
            }
            Op::Call(callee) if !module[callee].is_helper() => self.add_call(value, callee),
            Op::Load | Op::Atomic(_) if self.is_per_thread(operands[0]) => {
                self.depends(node, Node::Thread)
            }
            Op::Image(op) => {
                let is_query = matches!(
                    op.action,
                    ImageAction::Size | ImageAction::Levels | ImageAction::Samples
                );
                let is_plain_fetch =
                    op.action == ImageAction::Fetch && !self.is_per_thread(operands[0]);
                if !is_query && !is_plain_fetch {
                    self.depends(node, Node::Thread);
                }
            }
            _ => {}
        }
    }

    fn add_call(&mut self, call: Value, callee: FunctionId) {
        let module = self.module;
        self.depends(Node::Value(call), Node::Returned(callee));
        for (index, &argument) in module.operands(call).iter().enumerate() {
            let parameter = Node::Value(module.parameter_value(callee, index));
            self.depends(parameter, Node::Value(argument));
            if module[argument].op.is_place() {
                self.depends(Node::Value(argument), parameter);
            }
        }
    }

    fn is_per_thread(&self, place: Value) -> bool {
        let Some(id) = self.module.root_global(place) else { return false };
        match self.module[id].kind {
            GlobalKind::Varying(it) => {
                it.builtin != Some(Builtin::GroupId) || self.apart.contains(&id)
            }
            GlobalKind::Private(initial) => initial.is_none() || !self.module[id].is_constant,
            _ => self.module[id].is_writable(),
        }
    }
}
