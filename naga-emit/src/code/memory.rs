//! Variables, loads and stores.

use super::{Code, Term};
use crate::declare::Stored;
use dxbc_ir::{GlobalId, GlobalKind, Op, Swizzle, Type, Value};
use naga::{Expression, LocalVariable, Span, Statement};

/// What a place of the IR has become.
#[derive(Clone, Copy)]
pub(super) enum Place {
    /// A pointer.
    Memory(Term),
    /// A pointer into a buffer, whose types are their own.
    Buffer(Term, Stored),
    /// The contents themselves: an input, a constant table, an image or a sampler.
    Fixed(Term),
}

impl Place {
    pub(super) fn term(self) -> Term {
        let (Place::Memory(term) | Place::Buffer(term, _) | Place::Fixed(term)) = self;
        term
    }
}

impl Code<'_, '_> {
    /// The pointer to a new variable.
    pub(super) fn local(&mut self, name: Option<String>, ty: Type) -> Term {
        let variable = LocalVariable { name, ty: self.declared.ty(ty), init: None };
        let variable = self.out.local_variables.append(variable, Span::UNDEFINED);
        self.add(Expression::LocalVariable(variable), ty)
    }

    /// The pointer to a new variable that holds `term`.
    pub(super) fn copy(&mut self, term: Term) -> Term {
        let variable = self.local(Some("copy".to_owned()), term.ty);
        self.write(variable, term);
        variable
    }

    pub(super) fn read(&mut self, pointer: Term) -> Term {
        self.add(Expression::Load { pointer: pointer.handle }, pointer.ty)
    }

    pub(super) fn write(&mut self, pointer: Term, value: Term) {
        self.push(Statement::Store { pointer: pointer.handle, value: value.handle });
    }

    pub(super) fn place(&mut self, place: Value) -> Place {
        match (self.ir[place].op, self.places.get(&place)) {
            (_, Some(&known)) => known,
            (Op::Global(id), _) => self.global(id),
            _ => Place::Fixed(self.no_form(self.ir[place].ty)),
        }
    }

    pub(super) fn global(&mut self, id: GlobalId) -> Place {
        if let Some(&known) = self.globals.get(&id) {
            return known;
        }
        let global = &self.ir[id];
        let place = match global.kind {
            GlobalKind::Private(Some(contents)) if global.is_constant => {
                let name = self.declared.name(global.name, "table");
                let constant = self.declared.named_constant(contents, name);
                Place::Fixed(self.add(Expression::Constant(constant), global.ty))
            }
            _ => {
                let variable = self.declared.variable(id);
                let term = self.add(Expression::GlobalVariable(variable), global.ty);
                match global.buffer() {
                    Some(buffer) => Place::Buffer(term, Stored::whole(global.ty, buffer)),
                    None if global.ty == Type::HANDLE => Place::Fixed(term),
                    None => Place::Memory(term),
                }
            }
        };
        self.globals.insert(id, place);
        place
    }

    pub(super) fn define_place(&mut self, value: Value) {
        let (inst, operands) = (self.ir[value], self.ir.operands(value));
        let place = if let Op::Variable(name) = inst.op {
            let variable = self.local(self.declared.name(name, "local"), inst.ty);
            if let &[initial] = operands {
                let initial = self.term(initial);
                self.write(variable, initial);
            }
            Place::Memory(variable)
        } else {
            let (whole, index) = (self.place(operands[0]), self.term(operands[1]));
            self.part(whole, index)
        };
        self.places.insert(value, place);
    }

    fn part(&mut self, whole: Place, index: Term) -> Place {
        if let Some(known) = self.known_index(whole.term().ty, index) {
            return self.member(whole, known);
        }
        match whole {
            Place::Fixed(contents) => Place::Fixed(self.index(contents, index)),
            Place::Memory(pointer) => Place::Memory(self.element(pointer, index)),
            Place::Buffer(pointer, stored) => {
                Place::Buffer(self.element(pointer, index), self.declared.stored_part(stored, 0).0)
            }
        }
    }

    fn member(&mut self, whole: Place, index: u32) -> Place {
        let Term { handle: base, ty } = whole.term();
        let ty = self.ir.types.part(ty, index).unwrap_or(ty);
        match whole {
            Place::Fixed(contents) => Place::Fixed(self.extract(contents, index)),
            Place::Memory(_) => {
                Place::Memory(self.add(Expression::AccessIndex { base, index }, ty))
            }
            Place::Buffer(_, stored) => {
                let (stored, index) = self.declared.stored_part(stored, index);
                Place::Buffer(self.add(Expression::AccessIndex { base, index }, ty), stored)
            }
        }
    }

    pub(super) fn load(&mut self, place: Value) -> Term {
        match self.place(place) {
            Place::Fixed(contents) => contents,
            Place::Memory(pointer) => self.read(pointer),
            Place::Buffer(pointer, _) => {
                let stored = self.read(Term { ty: Stored::numbers(pointer.ty), ..pointer });
                self.convert(stored, pointer.ty)
            }
        }
    }

    /// A buffer whose `bool`s are written has become words, so nothing here is converted.
    pub(super) fn store(&mut self, place: Value, value: Value) {
        let (pointer, value) = (self.place(place).term(), self.term(value));
        self.write(pointer, value);
    }

    pub(super) fn store_lanes(&mut self, place: Value, lanes: Swizzle, value: Value) {
        let (whole, value) = (self.place(place), self.term(value));
        for (from, to) in (0..).zip(lanes.lanes()) {
            let (pointer, lane) = (self.member(whole, to).term(), self.extract(value, from));
            self.write(pointer, lane);
        }
    }

    pub(super) fn array_length(&mut self, place: Value) -> Term {
        let pointer = self.place(place).term();
        self.add(Expression::ArrayLength(pointer.handle), Type::UINT)
    }
}
