//! Function declarations and bodies.

use smallvec::SmallVec;

use super::scope::{Binding, Overloads, ScopeId};
use super::{Body, Checker};
use crate::arena::List;
use crate::ast::{self, Name};
use crate::diagnostic::Result;
use crate::hir::{Function, FunctionId, Qualifiers, Storage, Variable, VariableId};
use crate::keyword::Modifiers;
use crate::limits;
use crate::symbol::Symbol;
use crate::types::{StructId, Type};

impl Checker<'_> {
    pub(super) fn function(&mut self, stmt: &ast::Stmt, function: &ast::Function) -> Result<()> {
        let scope = self.path_scope(function.path)?.unwrap_or(self.scopes.current);
        self.in_scope(scope, |this| {
            let id = this.declare_function(stmt, function)?;
            this.function_body(id, function)
        })
    }

    pub(super) fn declare_function(
        &mut self,
        stmt: &ast::Stmt,
        written: &ast::Function,
    ) -> Result<FunctionId> {
        let scope = self.scopes.current;
        let name = written.path.name;
        let mut function = self.signature(stmt, written)?;
        let overloads = Overloads::from_slice(self.scopes.overloads_mut(scope, name.symbol));
        let is_same =
            |&id: &FunctionId| self.same_parameters(&self.program.functions[id], &function);
        let earlier = overloads.iter().copied().find(is_same);
        let is_static = function.result_qualifiers.has(Modifiers::STATIC)
            || earlier.is_some_and(|id| !self.program.functions[id].is_method);
        if let Some(owner) = self.scopes.owner(scope).filter(|_| !is_static) {
            function.parameters.insert(0, self.this_parameter(owner, name));
            function.is_method = true;
        }
        match earlier {
            Some(id) => self.redeclare(id, function, written).map(|()| id),
            None if !written.path.scopes.is_empty() => {
                Err(self.name_error(name, "no {} with these parameters was declared there"))
            }
            None if overloads.len() >= limits::OVERLOADS => {
                let limit = limits::OVERLOADS;
                self.fail(name.span, format!("this is past the limit of {limit} overloads"))
            }
            None => Ok(self.add_function(scope, function, stmt.attributes)),
        }
    }

    fn add_function(
        &mut self,
        scope: ScopeId,
        function: Function,
        attributes: List<ast::Attribute>,
    ) -> FunctionId {
        let (name, is_method) = (function.name.symbol, function.is_method);
        let id = self.program.functions.push(function);
        self.function_attributes.push(attributes);
        self.scopes.overloads_mut(scope, name).push(id);
        if let Some(owner) = self.scopes.owner(scope).filter(|_| is_method) {
            self.program.types[owner].methods.push(id);
        }
        id
    }

    /// A definition's names and semantics replace the prototype's; default arguments stay.
    #[inline(never)]
    fn redeclare(&mut self, id: FunctionId, new: Function, written: &ast::Function) -> Result<()> {
        let old = &self.program.functions[id];
        if old.result != new.result {
            return Err(self.name_error(new.name, "{} was declared with another return type"));
        }
        if written.body.is_none() {
            return Ok(());
        }
        if old.body.is_some() {
            return Err(self.name_error(new.name, "{} is already defined"));
        }
        let variables = &mut self.program.variables;
        for (&old, &new) in old.parameters.iter().zip(&new.parameters) {
            variables[new].initializer = variables[new].initializer.or(variables[old].initializer);
        }
        self.program.functions[id] = new;
        Ok(())
    }

    /// Whether two functions take the same arguments, `this` aside.
    pub(super) fn same_parameters(&self, a: &Function, b: &Function) -> bool {
        let key = |&id: &VariableId| {
            let parameter = &self.program.variables[id];
            (parameter.ty, parameter.qualifiers.modifiers & Modifiers::INOUT)
        };
        let [a, b] = [a, b].map(|it| it.parameters[usize::from(it.is_method)..].iter().map(key));
        a.eq(b)
    }

    fn signature(&mut self, stmt: &ast::Stmt, function: &ast::Function) -> Result<Function> {
        let name = function.path.name;
        self.check_attribute_list(stmt.attributes)?;
        let result = self.type_spec(function.result)?;
        let storage = Modifiers::UNIFORM | Modifiers::GROUPSHARED | Modifiers::INOUT;
        self.only_modifiers(result.modifiers, !storage, stmt.span, "a function")?;
        if result.ty == Type::Void && function.semantic.is_some() {
            self.glslang_form(name.span, "a `void` function cannot have a semantic")?;
        }
        let result_qualifiers =
            self.qualifiers(result.modifiers, function.semantic, stmt.attributes)?;
        let mut parameters = SmallVec::new();
        let mut has_defaults = false;
        for parameter in &self.ast.parameters[function.parameters] {
            let has_default = parameter.declarator.initializer.is_some();
            if has_defaults && !has_default {
                return Err(self.name_error(parameter.declarator.name, "{} needs a default value"));
            }
            has_defaults = has_default;
            parameters.push(self.parameter(parameter)?);
        }
        let (result, events) = (result.ty, List::EMPTY);
        Ok(Function {
            name,
            parameters,
            is_method: false,
            result,
            result_qualifiers,
            body: None,
            events,
        })
    }

    fn parameter(&mut self, parameter: &ast::Parameter) -> Result<VariableId> {
        let declarator = &parameter.declarator;
        let name = declarator.name;
        let specified = self.type_spec(parameter.ty)?;
        let mut modifiers = specified.modifiers;
        let storage = Modifiers::STATIC | Modifiers::GROUPSHARED | Modifiers::EXTERN;
        self.only_modifiers(modifiers, !storage, name.span, "a parameter")?;
        if !modifiers.contains(Modifiers::OUT) {
            modifiers |= Modifiers::IN;
        } else if modifiers.contains(Modifiers::UNIFORM) || declarator.initializer.is_some() {
            return Err(
                self.name_error(name, "{} is an output: it cannot be uniform or have a default")
            );
        }
        if specified.ty == Type::Void || declarator.pack_offset.is_some() {
            return Err(self.name_error(name, "parameter {} cannot be `void` or have a packoffset"));
        }
        let ty = self.with_dimensions(specified.ty, declarator.dimensions)?;
        let initializer =
            declarator.initializer.map(|value| self.initializer(value, ty)).transpose()?;
        let variable = Variable {
            qualifiers: self.qualifiers(modifiers, declarator.semantic, parameter.attributes)?,
            placement: self.optional_placement(declarator, parameter.attributes, ty)?,
            initializer,
            is_reference: self.program.types.is_interface(ty),
            ..Variable::new(name, ty, Storage::Parameter)
        };
        Ok(self.program.variables.push(variable))
    }

    #[cold]
    fn this_parameter(&mut self, owner: StructId, function: Name) -> VariableId {
        let name = Name { symbol: Symbol::THIS, ..function };
        let qualifiers = Qualifiers { modifiers: Modifiers::IN, ..Qualifiers::default() };
        let this = Variable::new(name, Type::Struct(owner), Storage::Parameter);
        self.program.variables.push(Variable { qualifiers, ..this })
    }

    pub(super) fn function_body(&mut self, id: FunctionId, written: &ast::Function) -> Result<()> {
        let Some(stmts) = written.body else { return Ok(()) };
        let outer_body =
            std::mem::replace(&mut self.body, Body { function: Some(id), ..Body::default() });
        let outer_block = self.scopes.open_block();
        let first_event = self.program.events.len();
        let mut status = Ok(());
        for position in 0..self.program.functions[id].parameters.len() {
            let parameter = self.program.functions[id].parameters[position];
            let name = self.program.variables[parameter].name;
            status = status.and(self.declare(name, Binding::Variable(parameter)));
        }
        let body = self.block(|this| this.statements(&this.ast.stmt_lists[stmts]));
        self.scopes.close_block(outer_block);
        self.body = outer_body;
        let function = &mut self.program.functions[id];
        (function.body, function.events) = (Some(body), self.program.events.since(first_event));
        if function.is_method && self.program.variables[function.parameters[0]].is_written {
            self.program.variables[function.parameters[0]].qualifiers.modifiers |= Modifiers::OUT;
        }
        status
    }
}
