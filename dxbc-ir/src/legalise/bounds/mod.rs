//! Accesses outside a resource: a read gives 0 and a write is dropped, as in Direct3D.
//!
//! Assumes that buffers have been legalised and dead code removed. Guarantees that no texel, and no
//! element of a buffer without a length, is touched out of range. A read goes to the first texel or
//! element instead, so it needs no branch. Accesses at one address share a test, and so do the words
//! of one structure.
//!
//! ```text
//! %2 = load @words[%1]    →    %ok = lt %1, (length @words)
//! store @words[%1], %3         %2 = select %ok, (load @words[select %ok, %1, 0]), 0
//!                              if %ok: store @words[%1], %3
//! ```

mod elements;
mod reliance;
#[cfg(test)]
mod tests;
mod texels;
mod writes;

pub use reliance::{Reliance, reliance_on_device};

use crate::optimise::remove_dead_code;
use crate::{
    Builder, Cursor, Flags, FunctionId, GlobalId, Hint, ImageAction, Inst, Module, Op, Position,
    Type, TypeKind, Usage, Value,
};
use smallvec::SmallVec;
use writes::{Element, Writes};

/// How many earlier tests a new one is compared with.
const REMEMBERED: usize = 16;
/// How deep two addresses are compared.
const COMPARED: u32 = 4;

/// What a target can ask of an image, and what it promises by itself.
#[derive(Clone, Copy, Debug)]
pub struct ImageBounds {
    /// It can ask for the number of mip levels. Otherwise a level is taken to exist.
    pub knows_levels: bool,
    /// It can ask for the number of samples. Otherwise a sample is taken to exist.
    pub knows_samples: bool,
    /// It can ask for the number of layers. Otherwise a layer is taken to exist.
    pub knows_layers: bool,
    /// Its storage images already behave as Direct3D's.
    pub has_safe_storage: bool,
}

impl Default for ImageBounds {
    fn default() -> ImageBounds {
        ImageBounds {
            knows_levels: true,
            knows_samples: true,
            knows_layers: true,
            has_safe_storage: false,
        }
    }
}

/// Guards every access to a texel, or to an element of a raw or structured buffer.
#[inline]
pub fn guard_bounds(module: &mut Module, images: ImageBounds) {
    if module.global_ids().any(|id| is_addressed(module, id)) {
        for function in module.reached_functions().to_vec() {
            guard_function(module, function, images);
        }
        remove_dead_code(module);
    }
}

fn is_addressed(module: &Module, id: GlobalId) -> bool {
    let usage = module.usage(id);
    usage.intersects(Usage::FETCHED | Usage::WRITTEN) && module[id].image().is_some()
        || usage.is_used() && is_open_ended(module, module[id].ty)
}

fn is_open_ended(module: &Module, ty: Type) -> bool {
    matches!(module.types.kind(ty), TypeKind::Array(_, None))
}

/// What is asked of a resource: its handle or array, then an index or a coordinate, a level, a sample
/// and an offset.
type Question = [Option<Value>; 5];

/// A test that has been built, with the parts of an address that is in range whatever it gives.
#[derive(Clone, Copy)]
struct Answer {
    is_inside: Value,
    safe: [Option<Value>; 3],
}

/// The answers that the code being built can see, each with the depth of its region.
struct Known {
    answers: Vec<(Question, Answer, usize)>,
    depth: usize,
    /// The resources whose sizes have been asked for outside every region, with the sizes.
    sizes: SmallVec<[(Value, Value); 8]>,
    /// Before the last plain instruction outside every region, which may set a loop's counter and
    /// must then stay next to that loop.
    outside: Position,
}

impl Known {
    fn new(top: Position) -> Known {
        Known { answers: Vec::new(), depth: 0, sizes: SmallVec::new(), outside: top }
    }

    fn ask(
        &mut self,
        b: &mut Builder<'_>,
        question: Question,
        find_out: impl FnOnce(&mut Self, &mut Builder<'_>) -> Answer,
    ) -> Answer {
        let is_same = |(old, new): (&Option<Value>, &Option<Value>)| match (*old, *new) {
            (Some(old), Some(new)) => are_equal(b, old, new, COMPARED),
            (old, new) => old == new,
        };
        let mut recent = self.answers.iter().rev().take(REMEMBERED);
        if let Some(&(_, answer, _)) = recent.find(|it| it.0.iter().zip(&question).all(is_same)) {
            return answer;
        }
        let answer = find_out(self, b);
        self.answers.push((question, answer, self.depth));
        answer
    }

    /// A resource's size takes a GPU many instructions to work out, so `query` is built only once in
    /// a function, outside its loops and branches. That cannot be done for one of an array.
    fn size(
        &mut self,
        b: &mut Builder<'_>,
        resource: Value,
        query: impl FnOnce(&mut Builder<'_>) -> Value,
    ) -> Value {
        if !matches!((b[resource].op, b.operands(resource)), (Op::Global(_), [])) {
            return query(b);
        }
        if let Some(&(_, size)) =
            self.sizes.iter().rev().take(REMEMBERED).find(|it| it.0 == resource)
        {
            return size;
        }
        let size = if self.depth == 0 { query(b) } else { b.at(&mut self.outside, query) };
        self.sizes.push((resource, size));
        size
    }

    fn pass(&mut self, op: Op, before: Position) {
        match op {
            Op::Region(region, _) if region.opens() => self.depth += 1,
            Op::Region(..) | Op::End => {
                self.answers.truncate(self.answers.partition_point(|it| it.2 < self.depth));
                self.depth -= usize::from(op == Op::End);
            }
            _ if self.depth == 0 && !op.is_merge() => self.outside = before,
            _ => {}
        }
    }
}

/// Whether two values are computed alike from the same values, and without reading memory.
fn are_equal(module: &Module, a: Value, b: Value, depth: u32) -> bool {
    use Op::*;
    let (first, second) = (module.operands(a), module.operands(b));
    a == b
        || depth > 0
            && (module[a].op, module[a].ty) == (module[b].op, module[b].ty)
            && matches!(
                module[a].op,
                Math(_) | Bitcast | Convert | Swizzle(_) | Construct | Global(_)
            )
            && first.len() == second.len()
            && first.iter().zip(second).all(|(&a, &b)| are_equal(module, a, b, depth - 1))
}

/// An access that may be out of range.
struct Access {
    is_inside: Value,
    /// For a read of a scalar or vector: the same, at an address that is in range.
    safe_read: Option<Value>,
}

fn guard_function(module: &mut Module, function: FunctionId, images: ImageBounds) {
    let mut cursor = Cursor::new(module, function);
    let (mut known, mut writes) = (Known::new(cursor.position()), Writes::default());
    while let Some(value) = cursor.advance() {
        let inst = cursor[value];
        let is_plain_write = is_write(inst.op) && inst.ty == Type::VOID;
        if !is_plain_write && (inst.op.has_effect() || reads_writable_resource(&cursor, value)) {
            writes.flush(&mut cursor);
        }
        known.pass(inst.op, cursor.position());
        let element = Element::stored_by(&cursor, value);
        if let Some(element) = element.filter(|&it| writes.are_followed_by(it)) {
            writes.extend_run(&mut cursor, &mut known, value, element);
            continue;
        }
        let access = (!inst.flags.contains(Flags::GUARDED)).then(|| {
            texels::test(&mut cursor, &mut known, value, images)
                .or_else(|| elements::test(&mut cursor, &mut known, value))
        });
        let Some(Access { is_inside, safe_read }) = access.flatten() else {
            if is_plain_write && is_on_resource(&cursor, value) {
                writes.flush(&mut cursor);
            }
            continue;
        };
        if is_plain_write {
            writes.add(&mut cursor, value, is_inside, element);
        } else {
            let result = or_zero(cursor.before(), value, is_inside, safe_read);
            cursor.replace(result);
        }
    }
}

fn is_write(op: Op) -> bool {
    matches!(op, Op::Store | Op::StoreLanes(_))
        || matches!(op, Op::Image(image) if image.action == ImageAction::Store)
}

fn is_on_resource(module: &Module, value: Value) -> bool {
    let global = module.operands(value).first().and_then(|&place| module.root_global(place));
    global.is_some_and(|id| module[id].resource().is_some())
}

/// Any resource may be a view of what is being written.
fn reads_writable_resource(module: &Module, value: Value) -> bool {
    matches!(module[value].op, Op::Load | Op::Image(_)) && is_on_resource(module, value)
}

/// The value of a read or an atomic operation, or zero where it is out of range.
fn or_zero(
    b: &mut Builder<'_>,
    access: Value,
    is_inside: Value,
    safe_read: Option<Value>,
) -> Value {
    let Inst { op, ty, flags, .. } = b[access];
    let zero = b.zero(ty);
    match safe_read {
        Some(read) if ty.width() > 0 => b.select(is_inside, read, zero),
        // A fetch with feedback keeps its status.
        Some(read) => {
            let (status, texel) = (b.extract(read, 0), b.extract(read, 1));
            let nothing = b.zero(b.ty(texel));
            let texel = b.select(is_inside, texel, nothing);
            b.construct(ty, &[status, texel])
        }
        None => {
            let operands = SmallVec::<[Value; 4]>::from_slice(b.operands(access));
            b.begin_if(is_inside, Hint::None);
            let result = b.emit(op, ty, &operands);
            b.add_flags(result, flags | Flags::GUARDED);
            b.end();
            b.result(&[result, zero])
        }
    }
}
