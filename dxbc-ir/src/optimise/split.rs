//! Splitting aggregates.
//!
//! Assumes nothing. Guarantees that a chosen array, struct or matrix variable whose parts are named
//! only by constants has become one variable for each part, and those parts likewise. What is indexed
//! at run time, or passed to a function, stays whole from there down.
//!
//! ```text
//! %1: &[float; 2] = variable            %1: &float = variable
//! %2 = access %1, 1u               →    %2: &float = variable
//! store %2, %x                          store %2, %x
//! ```

use super::{Context, Focus};
use crate::analysis::ValueMap;
use crate::{Builder, Cursor, Module, Name, Op, Type, Value};
use foldhash::HashMap;

/// A variable or a part of one that the code names.
struct Node {
    ty: Type,
    /// The positions among the nodes of the parts that are named.
    parts: HashMap<u32, usize>,
    stays_whole: bool,
    /// How often all of it is loaded or stored.
    copies: usize,
    /// The new variables.
    pieces: Pieces,
}

#[derive(Clone, Default)]
enum Pieces {
    #[default]
    Unsplit,
    Whole(Value),
    Split(Vec<Pieces>),
}

#[derive(Default)]
struct Tree {
    nodes: Vec<Node>,
    /// By place: its node.
    places: ValueMap<Option<usize>>,
}

impl Tree {
    fn add(&mut self, ty: Type) -> usize {
        let (parts, pieces) = Default::default();
        self.nodes.push(Node { ty, parts, stays_whole: ty.width() > 0, copies: 0, pieces });
        self.nodes.len() - 1
    }

    fn note(&mut self, module: &Module, user: Value) {
        for &operand in module.operands(user) {
            let Some(node) = self.places[operand] else { continue };
            let count = module.types.part_count(self.nodes[node].ty);
            let index = module.operands(user).get(1).and_then(|&index| module.literal(index));
            match (module[user].op, index.filter(|&index| index < count.into())) {
                (Op::Load | Op::Store, _) => self.nodes[node].copies += 1,
                (Op::Access, Some(index)) => {
                    let known = self.nodes[node].parts.get(&(index as u32)).copied();
                    let part = known.unwrap_or_else(|| {
                        let part = self.add(module[user].ty);
                        self.nodes[node].parts.insert(index as u32, part);
                        part
                    });
                    self.places[user] = Some(part);
                }
                _ => self.nodes[node].stays_whole = true,
            }
        }
    }

    fn splits(&self, node: usize) -> bool {
        !self.nodes[node].stays_whole && !self.nodes[node].parts.is_empty()
    }

    /// The instructions that splitting adds, if what holds the node is copied `copies` times.
    fn cost(&self, module: &Module, node: usize, copies: usize) -> usize {
        if !self.splits(node) {
            return 0;
        }
        let (Node { ty, parts, .. }, copies) =
            (&self.nodes[node], copies + self.nodes[node].copies);
        let own = copies.saturating_mul(2 * module.types.part_count(*ty) as usize);
        parts.values().map(|&part| self.cost(module, part, copies)).fold(own, usize::saturating_add)
    }

    fn declare(
        &mut self,
        b: &mut Builder<'_>,
        node: Option<usize>,
        (name, ty): (Name, Type),
        initial: Option<Value>,
    ) -> Pieces {
        let pieces = match node.filter(|&node| self.splits(node)) {
            None => Pieces::Whole(b.variable(name, ty, initial)),
            Some(node) => {
                let count = b.types.part_count(ty);
                let declare_part = |index| {
                    let part = self.nodes[node].parts.get(&index).copied();
                    let ty = b.types.part(ty, index).unwrap_or(ty);
                    let initial = initial.map(|whole| b.extract(whole, index));
                    self.declare(b, part, (name, ty), initial)
                };
                Pieces::Split((0..count).map(declare_part).collect())
            }
        };
        if let Some(node) = node {
            self.nodes[node].pieces = pieces.clone();
        }
        pieces
    }

    fn pieces(&self, place: Option<&Value>) -> &Pieces {
        let node = place.and_then(|&place| self.places[place]);
        node.map_or(&Pieces::Unsplit, |node| &self.nodes[node].pieces)
    }
}

impl Pieces {
    fn load(&self, b: &mut Builder<'_>, ty: Type) -> Value {
        match self {
            Pieces::Unsplit => b.zero(ty),
            Pieces::Whole(variable) => b.load(*variable),
            Pieces::Split(parts) => {
                let load = |(index, part): (u32, &Pieces)| {
                    let ty = b.types.part(ty, index).unwrap_or(ty);
                    part.load(b, ty)
                };
                let parts: Vec<Value> = (0..).zip(parts).map(load).collect();
                b.construct(ty, &parts)
            }
        }
    }

    fn store(&self, b: &mut Builder<'_>, value: Value) {
        match self {
            Pieces::Unsplit => {}
            Pieces::Whole(variable) => b.store(*variable, value),
            Pieces::Split(parts) => (0..).zip(parts).for_each(|(index, part)| {
                let value = b.extract(value, index);
                part.store(b, value);
            }),
        }
    }
}

/// Says whether any variable was split.
pub(super) fn split_aggregates(cx: &mut Context<'_>, focus: Focus<'_>) -> bool {
    let Context { module, function, budget, .. } = cx;
    let mut tree = Tree::default();
    for value in module.body(*function) {
        let inst = &module[value];
        if matches!(inst.op, Op::Variable(_)) && inst.ty.width() == 0 && focus.has(value) {
            tree.places[value] = Some(tree.add(inst.ty));
        } else if !tree.nodes.is_empty() {
            tree.note(module, value);
        }
    }
    let (mut cursor, mut has_split) = (Cursor::new(module, *function), false);
    while !tree.nodes.is_empty()
        && let Some(value) = cursor.advance()
    {
        let (inst, first) = (cursor[value], cursor.operands(value).first().copied());
        if let (Op::Variable(name), Some(node)) = (inst.op, tree.places[value]) {
            if tree.splits(node) && budget.try_spend(tree.cost(&cursor, node, 1)) {
                let b = cursor.before();
                b.flags = inst.flags;
                tree.declare(b, Some(node), (name, inst.ty), first);
                cursor.remove();
                has_split = true;
            }
        } else if let pieces @ Pieces::Split(_) = tree.pieces(first.as_ref()) {
            rewrite(&mut cursor, value, pieces, tree.pieces(Some(&value)));
        }
    }
    has_split
}

/// Rewrites an instruction whose first operand is now `pieces`. An access gives its `own`.
fn rewrite(cursor: &mut Cursor<'_>, value: Value, pieces: &Pieces, own: &Pieces) {
    let inst = cursor[value];
    match (inst.op, own) {
        (Op::Load, _) => {
            let loaded = pieces.load(cursor.before(), inst.ty);
            cursor.replace(loaded);
        }
        (Op::Store, _) => {
            let stored = cursor.operands(value)[1];
            pieces.store(cursor.before(), stored);
            cursor.remove();
        }
        (_, &Pieces::Whole(variable)) => cursor.replace(variable),
        _ => cursor.remove(),
    }
}

#[cfg(test)]
mod tests {
    use super::super::{Focus, after};

    #[test]
    fn a_part_that_is_indexed_stays_whole() {
        insta::assert_snapshot!(after(
            "compute shader
            struct Ray { weights: [float; 2], hits: [int; 3], origin: float3 }
            @ray: Ray, shared
            @i: int, shared
            entry main() -> void
              %start: Ray = load @ray
              %ray: &Ray = variable \"ray\" %start
              %weights: &[float; 2] = access %ray, 0u
              %second: &float = access %weights, 1u
              store %second, 0.5
              %i: int = load @i
              %hits: &[int; 3] = access %ray, 1u
              %hit: &int = access %hits, %i
              store %hit, 1
              %first_hit: &int = access %hits, 0u
              store %first_hit, 2
              %end: Ray = load %ray
              store @ray, %end
              return",
            |cx| super::split_aggregates(cx, Focus::Everything)
        ));
    }
}
