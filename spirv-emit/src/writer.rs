//! The state of one emission, and the assembly of its sections into a module.

use crate::code::Construct;
use crate::debug::Lines;
use crate::declare::Key;
use crate::interface::Needs;
use crate::section::{Id, Section};
use crate::{Discard, Error, Options, Prepared, limits};
use dxbc_ir::{Bindings, Fixes, Module, Name, Type, Value};
use foldhash::HashMap;
use spirv::{AddressingModel, Decoration, MemoryModel, Op, StorageClass};

/// Everything that is kept, empty, for the next module.
#[derive(Debug, Default)]
pub(crate) struct Memory {
    pub(crate) needs: Needs,
    /// The entry point and its execution modes.
    pub(crate) entry: Section,
    pub(crate) names: Section,
    pub(crate) decorations: Section,
    /// Types, constants and global variables.
    pub(crate) declarations: Section,
    /// Finished functions, then the head and variables of the one being written.
    pub(crate) functions: Section,
    /// The blocks of the function being written, or last written.
    pub(crate) code: Section,
    /// The variables that the entry point lists.
    pub(crate) interface: Vec<Id>,
    /// The function that the entry point names.
    pub(crate) entry_id: Id,
    /// By handle, 0 until declared.
    pub(crate) value_ids: Vec<Id>,
    pub(crate) type_ids: Vec<Id>,
    pub(crate) global_ids: Vec<Id>,
    pub(crate) function_ids: Vec<Id>,
    pub(crate) interned: HashMap<Key, Id>,
    pub(crate) flow: dxbc_ir::Flow<Construct>,
}

impl Memory {
    fn reset(&mut self, module: &Module, options: &Options) {
        let Memory {
            needs,
            entry,
            names,
            decorations,
            declarations,
            functions,
            code,
            interface,
            entry_id,
            value_ids,
            type_ids,
            global_ids,
            function_ids,
            interned,
            flow,
        } = self;
        let (values, globals) = (module.value_count(), module.global_ids().len());
        for (section, words) in [
            (entry, 32 + globals),
            (names, 8 + 8 * globals),
            (decorations, 12 * globals),
            (declarations, 128 + 16 * globals + values),
            (functions, 64),
            (code, 4 * values),
        ] {
            section.clear();
            section.words.reserve(words);
        }
        for (ids, count) in [
            (value_ids, module.value_count()),
            (type_ids, module.types.count()),
            (global_ids, module.global_ids().len()),
            (function_ids, module.function_ids().len()),
            (interface, 0),
        ] {
            ids.clear();
            ids.resize(count, 0);
        }
        needs.reset(options);
        *entry_id = 0;
        interned.clear();
        interned.reserve(28);
        flow.reset();
    }
}

pub(crate) struct Writer<'a> {
    pub(crate) module: &'a Module,
    pub(crate) options: &'a Options,
    pub(crate) bindings: &'a Bindings,
    pub(crate) out: &'a mut Memory,
    next_id: Id,
    /// The import of `GLSL.std.450`, 0 until used.
    pub(crate) standard_set: Id,
    /// The `uint` 0, which starts most access chains; 0 until used.
    pub(crate) zero: Id,
    /// Pointer types that were asked for lately, each after its class and pointee.
    pub(crate) recent_pointers: [(StorageClass, Id, Id); 16],
    /// The label of the block being written, until it is terminated.
    pub(crate) block: Option<Id>,
    /// What the function being written returns.
    pub(crate) result: Type,
    /// The instruction being written, for errors.
    pub(crate) current: Option<Value>,
    pub(crate) discard: Discard,
    pub(crate) has_uav_barrier: bool,
    pub(crate) lines: Option<Lines<'a>>,
    pub(crate) error: Option<Error>,
}

impl<'a> Writer<'a> {
    pub(crate) fn new(prepared: &'a Prepared<'a>, out: &'a mut Memory) -> Writer<'a> {
        let Prepared { module, options, ref bindings, discard } = *prepared;
        out.reset(module, options);
        Writer {
            module,
            options,
            bindings,
            out,
            next_id: 1,
            standard_set: 0,
            zero: 0,
            recent_pointers: [(StorageClass::Function, 0, 0); 16],
            block: None,
            result: Type::VOID,
            current: None,
            discard,
            has_uav_barrier: false,
            lines: None,
            error: None,
        }
    }

    pub(crate) fn write(mut self) -> Result<Vec<u32>, Error> {
        self.declare_globals();
        for &function in self.module.reached_functions() {
            self.function(function);
        }
        self.current = None;
        self.decorate_coherent_resources();
        self.decorate_counters();
        self.entry_point();
        let words = self.assemble();
        self.error.map_or(Ok(words), Err)
    }

    /// Joins the sections in the order of specification 2.4.
    fn assemble(&mut self) -> Vec<u32> {
        let out = &mut *self.out;
        let mut source = self.lines.take().map(|lines| lines.section).unwrap_or_default();
        let sections = [
            &mut out.entry,
            &mut source,
            &mut out.names,
            &mut out.decorations,
            &mut out.declarations,
            &mut out.functions,
            &mut out.code,
        ];
        let most = 16 + 2 * out.needs.capabilities.len() + 16 * out.needs.extensions.len();
        let length = sections.iter().fold(most, |sum, section| sum + section.words.len());
        let mut head = Section { words: Vec::with_capacity(length), overflowed: false };
        head.words.extend([
            spirv::MAGIC_NUMBER,
            self.options.vulkan.spirv_version(),
            0,
            self.next_id,
            0,
        ]);
        for &capability in &out.needs.capabilities {
            head.op(Op::Capability, [capability as u32]);
        }
        for extension in &out.needs.extensions {
            head.text(Op::Extension, &[], extension, &[]);
        }
        if self.standard_set != 0 {
            head.text(Op::ExtInstImport, &[self.standard_set], "GLSL.std.450", &[]);
        }
        head.op(Op::MemoryModel, [AddressingModel::Logical as u32, MemoryModel::GLSL450 as u32]);
        for section in sections {
            head.append(section);
        }
        if head.overflowed {
            self.refuse(
                "an array or a list of operands is longer than a SPIR-V instruction's 65,535 words",
            );
        }
        if self.next_id > limits::ID_BOUND {
            self.refuse("the shader needs more than SPIR-V's 4,194,303 IDs");
        }
        head.words
    }

    /// Records the first thing that cannot be written. Writing goes on, and its words are dropped.
    #[cold]
    pub(crate) fn refuse(&mut self, reason: &'static str) {
        let span = self.current.and_then(|value| self.module.span(value));
        self.error.get_or_insert(Error::Unsupported { reason, span });
    }

    #[inline]
    pub(crate) fn new_id(&mut self) -> Id {
        self.next_id += 1;
        self.next_id - 1
    }

    #[inline]
    pub(crate) fn fixes(&self, fix: Fixes) -> bool {
        self.options.fixes.contains(fix)
    }

    pub(crate) fn decorate(&mut self, id: Id, decoration: Decoration) {
        self.out.decorations.op(Op::Decorate, [id, decoration as u32]);
    }

    pub(crate) fn decorate_with(&mut self, id: Id, decoration: Decoration, operand: u32) {
        self.out.decorations.op(Op::Decorate, [id, decoration as u32, operand]);
    }

    pub(crate) fn name(&mut self, id: Id, name: Name) {
        if !self.options.strip && name != Name::NONE {
            self.out.names.text(Op::Name, &[id], &self.module[name], &[]);
        }
    }
}
