//! Statics, group-shared memory, and the private copies of uniforms that are written.

use dxbc_ir::{Global, GlobalKind, Value};

use super::object::{Objects, Slot};
use super::place::{Data, Home};
use super::{Lowerer, Operand};
use crate::diagnostic::Result;
use crate::hir::{Storage, Variable, VariableId};

impl Lowerer<'_> {
    /// Gives a home to each global in use, and returns the function that sets them up, if one is needed.
    pub(super) fn initialize_globals(&mut self) -> Result<Option<dxbc_ir::FunctionId>> {
        let mut pending = Vec::new();
        for position in 0..self.shader.plan.globals.len() {
            let id = self.shader.plan.globals[position];
            if let Some(source) = self.declare_global(id)? {
                pending.push((id, source));
            }
        }
        // Uniforms come first, and then the order of the initializers, not of the declarations.
        pending.sort_by_key(|&(id, _)| {
            let Variable { storage, initializer, .. } = self.program.variables[id];
            initializer.filter(|_| !matches!(storage, Storage::Uniform(_))).map(|it| it.index())
        });
        if pending.is_empty() { Ok(None) } else { self.initializer(&pending).map(Some) }
    }

    #[inline(never)]
    fn initializer(&mut self, pending: &[(VariableId, Home)]) -> Result<dxbc_ir::FunctionId> {
        let name = self.b.name("initialize_globals");
        let function = self.b.begin_function(name, dxbc_ir::Type::VOID, &[]);
        for &(id, uniform) in pending {
            let value = match (
                self.program.variables[id].storage,
                self.program.variables[id].initializer,
            ) {
                (Storage::Static | Storage::GroupShared, Some(initializer)) => {
                    self.operand(initializer)?
                }
                _ => self.load_home(uniform)?,
            };
            self.initialize(id, value)?;
        }
        self.b.end_function();
        Ok(function)
    }

    fn initialize(&mut self, id: VariableId, value: Operand) -> Result<()> {
        let variable = &self.program.variables[id];
        let value = self.convert(value, variable.ty)?;
        if !variable.has_objects_assigned {
            // What the initializer computes at run time is not visible to other functions.
            let mut slots = self.slots(value.objects, value.ty)?;
            if slots.iter_mut().find_map(Slot::value_mut).is_none() && value.ty == variable.ty {
                self.home(id).objects = value.objects;
                return self.home_place(id).and_then(|place| self.store_numbers(&place, value));
            }
            self.home(id).objects = self.static_objects(id);
        }
        self.home_place(id).and_then(|place| self.store(&place, value))
    }

    /// A new global for the objects of a static, which start unset.
    fn static_objects(&mut self, id: VariableId) -> Objects {
        let Some(ty) = self.storage_type(self.program.variables[id].ty) else {
            return Objects::NONE;
        };
        let (name, unset) = (self.name(self.program.variables[id].name.symbol), self.b.zero(ty));
        let global = self.b.add_global(Global::new(name, ty, GlobalKind::Private(Some(unset))));
        let array = self.b.global(global);
        self.stored_in(array)
    }

    fn check_constant_id_is_free(&mut self, id: u32) -> Result<()> {
        let Some(owner) = self.b.specialization_name(id) else { return Ok(()) };
        let message = format!("this needs the constant ID {id}, which `{}` has", &self.b[owner]);
        Err(self.error(message))
    }

    pub(super) fn rasterizer_samples(&mut self) -> Result<Value> {
        self.check_constant_id_is_free(dxbc_ir::Builder::RASTERIZER_SAMPLES_ID)?;
        Ok(self.b.rasterizer_samples())
    }

    /// Returns the variable's earlier home if it must be filled at run time.
    fn declare_global(&mut self, id: VariableId) -> Result<Option<Home>> {
        let variable = &self.program.variables[id];
        self.span = variable.name.span;
        let earlier = *self.home(id);
        let constant = variable.initializer.and_then(|it| self.folded(it));
        let ty = self.ir_type(variable.ty);
        let (kind, is_pending) = match variable.storage {
            Storage::SpecializationConstant => {
                let number =
                    self.program.placement(variable).and_then(|it| it.constant_id).unwrap_or(0);
                let default =
                    constant.ok_or_else(|| self.error("this default value is not constant"))?;
                self.check_constant_id_is_free(number)?;
                let name = self.name(variable.name.symbol);
                let value = self.b.declare_specialized(number, name, default);
                *self.home(id) = Home::new(variable.ty, Data::Value(value));
                return Ok(None);
            }
            Storage::Uniform(_) if !variable.is_written => return Ok(None),
            Storage::Uniform(_) => (GlobalKind::Private(None), true),
            // As in fxc, every thread stores the initial value, and waits for no other.
            Storage::GroupShared => (GlobalKind::Shared, variable.initializer.is_some()),
            // A static member that was named before it was given its value.
            _ if variable.constant.is_some() => return Ok(None),
            _ if variable.initializer.is_none() => {
                (GlobalKind::Private(ty.map(|ty| self.b.zero(ty))), false)
            }
            _ => (GlobalKind::Private(constant), constant.is_none()),
        };
        let data = ty.map_or(Data::None, |ty| Data::Pointer(self.add_variable(id, ty, kind)));
        let objects =
            if variable.has_objects_assigned { self.static_objects(id) } else { Objects::NONE };
        *self.home(id) = Home { objects, ..Home::new(variable.ty, data) };
        Ok(is_pending.then_some(earlier))
    }

    /// Adds a global for the variable, and returns its place.
    pub(super) fn add_variable(
        &mut self,
        id: VariableId,
        ty: dxbc_ir::Type,
        kind: GlobalKind,
    ) -> Value {
        let variable = &self.program.variables[id];
        let mut global = Global::new(self.name(variable.name.symbol), ty, kind);
        global.is_constant = !variable.is_written && matches!(kind, GlobalKind::Private(Some(_)));
        global.precision = self.precision(variable.ty);
        let global = self.b.add_global(global);
        self.b.global(global)
    }
}
