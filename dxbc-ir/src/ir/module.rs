//! The module: flat arenas for everything in one shader.

use crate::ir::Run;
use crate::optimise::Role;
use crate::{
    Flags, FunctionId, Global, GlobalId, Inst, Layouts, Modes, Name, Op, Precision, Span, Stage,
    Type, Types, Value,
};
use std::fmt::Write;
use std::ops::{Index, IndexMut};

/// Which way a parameter's value is copied.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::EnumString, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum Direction {
    /// Into the function, which sees a value.
    In,
    /// Out of the function, which sees a place.
    Out,
    /// Both ways.
    InOut,
}

/// A parameter of a function.
#[derive(Clone, Copy, Debug)]
pub struct Parameter {
    /// Its name in the source.
    pub name: Name,
    /// Its type.
    pub ty: Type,
    /// Which way it is copied.
    pub direction: Direction,
    /// The precision of the numbers in it.
    pub precision: Precision,
}

/// A function. Calls never recurse.
#[derive(Clone, Copy, Debug)]
pub struct Function {
    /// Its name in the source.
    pub name: Name,
    /// The type that it returns.
    pub result: Type,
    /// The precision of what it returns.
    pub precision: Precision,
    pub(crate) parameters: Run,
    /// Whether it was dropped because nothing calls it any more.
    pub(crate) is_removed: bool,
    pub(crate) is_helper: bool,
    /// Its [`Op::Entry`]. The parameters' values follow it in the arena.
    pub(crate) head: Value,
}

impl Function {
    /// Whether it holds a [`Guard`](crate::Guard). It then has no effect, and shares its name, an
    /// identifier, with the same guard for other types.
    pub fn is_helper(&self) -> bool {
        self.is_helper
    }
}

bitflags::bitflags! {
    /// What the code that the entry point reaches does with a global.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Usage: u8 {
        /// Names it at all, if only to ask its size.
        const NAMED = 1;
        /// Reads it.
        const READ = 2;
        /// Writes it.
        const WRITTEN = 4;
        /// Changes it atomically, and so also reads and writes it.
        const ATOMIC = 8;
        /// Compares its texels with a reference.
        const COMPARED = 16;
        /// Reads a texel at an integer coordinate.
        const FETCHED = 32;
    }
}

impl Usage {
    /// Whether anything names the global.
    pub fn is_used(self) -> bool {
        !self.is_empty()
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct GlobalSlot {
    pub(crate) global: Global,
    /// Its place, shared by all who name it without an index.
    pub(crate) place: Value,
    pub(crate) usage: Usage,
}

/// One shader. [`Module::reset`] empties it and keeps its memory.
#[derive(Clone, Debug, Default)]
pub struct Module {
    /// The stage that it runs in.
    pub stage: Stage,
    /// That stage's settings.
    pub modes: Modes,
    /// The function that the pipeline calls. It takes and returns nothing.
    pub entry: Option<FunctionId>,
    /// Its arrays and structs.
    pub types: Types,
    /// The layouts of its buffers.
    pub layouts: Layouts,

    pub(crate) insts: Vec<Inst>,
    /// The operands of the instructions that have more than three.
    pub(crate) operands: Vec<Value>,
    pub(crate) doubles: Vec<u64>,
    pub(crate) globals: Vec<GlobalSlot>,
    /// Every [`Op::Global`].
    pub(crate) global_places: Vec<Value>,
    pub(crate) functions: Vec<Function>,
    pub(crate) parameters: Vec<Parameter>,
    /// The names of the source's own specialisation constants, by their IDs.
    pub(crate) specializations: std::collections::BTreeMap<u32, Name>,
    pub(crate) spans: super::spans::Spans,
    pub(crate) text: String,
    /// Where each name but the empty one ends in `text`.
    name_ends: Vec<u32>,
    pub(crate) constants: crate::build::Constants,
    pub(crate) liveness: crate::optimise::Liveness,
    pub(crate) hazards: crate::analysis::Hazards,
    /// The builder's stacks, kept here for their memory.
    pub(crate) open: crate::build::Open,
}

impl Module {
    /// An empty module.
    pub fn new(stage: Stage) -> Module {
        Module { stage, ..Module::default() }
    }

    /// The name of the specialisation constant that the source declares with this ID, if it does.
    pub fn specialization_name(&self, id: u32) -> Option<Name> {
        self.specializations.get(&id).copied()
    }

    /// Whether the specialisation constant with this ID is the render target's number of samples.
    pub fn is_sample_count(&self, id: u32) -> bool {
        id == crate::Builder::RASTERIZER_SAMPLES_ID && self.specialization_name(id).is_none()
    }

    /// Empties the module for another shader.
    pub fn reset(&mut self, new_stage: Stage) {
        let Module {
            stage,
            modes,
            entry,
            types,
            layouts,
            insts,
            operands,
            doubles,
            globals,
            global_places,
            functions,
            parameters,
            specializations,
            spans,
            text,
            name_ends,
            constants,
            liveness,
            hazards,
            open,
        } = self;
        (*stage, *modes, *entry) = (new_stage, Modes::default(), None);
        types.clear();
        layouts.clear();
        insts.clear();
        operands.clear();
        doubles.clear();
        globals.clear();
        global_places.clear();
        functions.clear();
        parameters.clear();
        specializations.clear();
        spans.clear();
        text.clear();
        name_ends.clear();
        constants.clear();
        liveness.clear();
        hazards.clear();
        open.clear();
    }

    /// Makes room for about this many instructions, which a new module would otherwise grow to in
    /// a dozen steps.
    pub fn reserve(&mut self, instructions: usize) {
        self.insts.reserve(instructions);
        self.operands.reserve(instructions / 2);
        self.spans.reserve(instructions / 2);
        self.constants.reserve(instructions / 8);
        self.globals.reserve(16);
        self.global_places.reserve(16);
        self.name_ends.reserve(32);
        self.text.reserve(256);
    }

    /// Keeps `text` as a name.
    pub fn name(&mut self, text: &str) -> Name {
        if text.is_empty() {
            return Name::NONE;
        }
        self.text.push_str(text);
        self.finish_name()
    }

    /// Keeps formatted text as a name, without allocating for it.
    pub fn format_name(&mut self, text: std::fmt::Arguments<'_>) -> Name {
        // Writing to a `String` cannot fail.
        let _ = self.text.write_fmt(text);
        self.finish_name()
    }

    /// Keeps `stem` followed by a number as a name.
    pub fn numbered_name(&mut self, stem: &str, number: u32) -> Name {
        self.text.push_str(stem);
        for place in (0..=number.checked_ilog10().unwrap_or(0)).rev() {
            self.text.push(char::from(b'0' + (number / 10u32.pow(place) % 10) as u8));
        }
        self.finish_name()
    }

    fn finish_name(&mut self) -> Name {
        self.name_ends.push(self.text.len() as u32);
        Name(self.name_ends.len() as u32)
    }

    /// Adds a global.
    pub fn add_global(&mut self, global: Global) -> GlobalId {
        self.globals.push(GlobalSlot { global, place: Value::NONE, usage: Usage::empty() });
        GlobalId(self.globals.len() as u32 - 1)
    }

    /// Declares a buffer anew. Places that were made before keep the old type.
    pub(crate) fn retype_buffer(&mut self, id: GlobalId, ty: Type, buffer: crate::Buffer) {
        self.retype(id, ty);
        if let crate::GlobalKind::Resource(resource) = &mut self[id].kind {
            resource.kind = crate::ResourceKind::Buffer(buffer);
        }
    }

    /// Places that were made before keep the old type.
    pub(crate) fn retype(&mut self, id: GlobalId, ty: Type) {
        let slot = &mut self.globals[id.index()];
        (slot.global.ty, slot.place) = (ty, Value::NONE);
    }

    /// Every global, in the order of declaration.
    pub fn global_ids(&self) -> impl ExactSizeIterator<Item = GlobalId> + Clone + use<> {
        (0..self.globals.len() as u32).map(GlobalId)
    }

    /// What is done with a global, as [`remove_dead_code`](crate::optimise::remove_dead_code) last found.
    #[inline]
    pub fn usage(&self, global: GlobalId) -> Usage {
        self.globals[global.index()].usage
    }

    /// Whether it uses a rasteriser-ordered view in the one stage where that orders anything.
    pub fn needs_interlock(&self) -> bool {
        let is_ordered = |id| {
            self.usage(id).is_used() && self[id].resource().is_some_and(|it| it.rasterizer_ordered)
        };
        self.stage == Stage::Pixel && self.global_ids().any(is_ordered)
    }

    /// The bytes of the group-shared memory in use, without any padding.
    pub fn shared_bytes(&self) -> u32 {
        let is_shared = |&id: &GlobalId| {
            matches!(self[id].kind, crate::GlobalKind::Shared) && self.usage(id).is_used()
        };
        let bytes = |id: GlobalId| {
            let size = self.types.innermost(self[id].ty).scalar().map_or(4, crate::Scalar::size);
            self.types.scalar_count(self[id].ty).saturating_mul(size.into())
        };
        self.global_ids()
            .filter(is_shared)
            .map(bytes)
            .fold(0, u64::saturating_add)
            .try_into()
            .unwrap_or(u32::MAX)
    }

    /// Every function, in the order in which they were begun.
    pub fn function_ids(&self) -> impl ExactSizeIterator<Item = FunctionId> + use<> {
        (0..self.functions.len() as u32).map(FunctionId)
    }

    /// The functions that the entry point reaches, each after those that it calls, as
    /// [`remove_dead_code`](crate::optimise::remove_dead_code) last found.
    pub fn reached_functions(&self) -> &[FunctionId] {
        &self.liveness.functions
    }

    /// A function's parameters.
    pub fn parameters(&self, function: FunctionId) -> &[Parameter] {
        self[function].parameters.of(&self.parameters)
    }

    pub(crate) fn parameters_mut(&mut self, function: FunctionId) -> &mut [Parameter] {
        self[function].parameters.of_mut(&mut self.parameters)
    }

    /// The value or place of a function's parameter.
    pub fn parameter_value(&self, function: FunctionId, index: usize) -> Value {
        Value(self[function].head.0 + 1 + index as u32)
    }

    /// The function that has this parameter.
    pub(crate) fn function_of_parameter(&self, parameter: Value) -> Option<FunctionId> {
        let Op::Parameter(index) = self[parameter].op else { return None };
        self.function_with_head(Value(parameter.0.checked_sub(1 + index)?))
    }

    /// Functions are in the order of their heads.
    pub(crate) fn function_with_head(&self, head: Value) -> Option<FunctionId> {
        let position = self.functions.binary_search_by_key(&head, |function| function.head).ok()?;
        Some(FunctionId(position as u32))
    }

    /// One more than the highest [`Value::index`].
    pub fn value_count(&self) -> usize {
        self.insts.len()
    }

    /// The bits of a scalar constant. A `bool` is 0 or 1, and 32-bit numbers are zero-extended.
    #[inline]
    pub fn literal(&self, value: Value) -> Option<u64> {
        match self[value] {
            Inst { op: Op::Literal(at), ty: Type::DOUBLE, .. } => Some(self.doubles[at.0 as usize]),
            Inst { op: Op::Literal(bits), .. } => Some(bits.0.into()),
            _ => None,
        }
    }

    /// The scalar constant with this type and these bits, if the module has it.
    #[inline]
    pub fn find_literal(&self, ty: Type, bits: u64) -> Option<Value> {
        self.constants.scalar(ty, bits)
    }

    /// The bits of each lane of a constant scalar or vector. A scalar fills all four; a short
    /// vector repeats its last lane.
    #[inline]
    pub fn constant_lanes(&self, value: Value) -> Option<[u64; 4]> {
        match self[value].op {
            Op::Literal(_) => Some([self.literal(value)?; 4]),
            Op::Composite if self[value].ty.width() > 0 => {
                let lanes = self.operands(value);
                let lane =
                    |lane: usize| self.literal(lanes[lane.min(lanes.len() - 1)]).unwrap_or(0);
                Some([lane(0), lane(1), lane(2), lane(3)])
            }
            _ => None,
        }
    }

    /// The variable, parameter, global or texel that a place is part of.
    #[inline]
    pub fn root(&self, mut place: Value) -> Value {
        while matches!(self[place].op, Op::Access) {
            place = self[place].held[0];
        }
        place
    }

    /// The global that a place or handle is part of.
    #[inline]
    pub fn root_global(&self, place: Value) -> Option<GlobalId> {
        let root = self.root(place);
        match self[root].op {
            Op::Global(global) => Some(global),
            Op::Image(_) => self.root_global(self.operands(root)[0]),
            _ => None,
        }
    }

    /// Where an instruction came from.
    #[inline]
    pub fn span(&self, value: Value) -> Option<Span> {
        self.spans.of(value)
    }

    /// Adds to an instruction's flags. Constants and globals are shared, and stay as they are.
    pub fn add_flags(&mut self, value: Value, flags: Flags) {
        let inst = &mut self.insts[value.index()];
        let is_shared = matches!(inst.op, Op::Global(_)) && inst.count == 0;
        if !inst.op.is_constant() && !is_shared {
            inst.flags |= flags;
        }
    }

    /// Makes an instruction another of the same type, in its place.
    pub(crate) fn redefine(&mut self, value: Value, op: Op, operands: &[Value]) {
        let role = Role::of(self, op, operands);
        self.insts[value.index()] = Inst { op, role, ..self[value] };
        self.set_operands(value, operands);
    }
}

impl Index<Value> for Module {
    type Output = Inst;

    #[inline]
    fn index(&self, value: Value) -> &Inst {
        &self.insts[value.index()]
    }
}

impl Index<GlobalId> for Module {
    type Output = Global;

    #[inline]
    fn index(&self, global: GlobalId) -> &Global {
        &self.globals[global.index()].global
    }
}

impl IndexMut<GlobalId> for Module {
    fn index_mut(&mut self, global: GlobalId) -> &mut Global {
        &mut self.globals[global.index()].global
    }
}

impl Index<FunctionId> for Module {
    type Output = Function;

    fn index(&self, function: FunctionId) -> &Function {
        &self.functions[function.index()]
    }
}

impl IndexMut<FunctionId> for Module {
    fn index_mut(&mut self, function: FunctionId) -> &mut Function {
        &mut self.functions[function.index()]
    }
}

impl Index<Name> for Module {
    type Output = str;

    fn index(&self, name: Name) -> &str {
        let end_of =
            |count: usize| count.checked_sub(1).map_or(0, |last| self.name_ends[last] as usize);
        &self.text[end_of(name.index().saturating_sub(1))..end_of(name.index())]
    }
}
