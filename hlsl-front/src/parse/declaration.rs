//! Types, variables, functions, structs, buffers and namespaces.

use smallvec::SmallVec;

use super::{Meaning, Parser};
use crate::arena::{Id, List};
use crate::ast::{
    BinaryOp, Declarator, Dimension, ExprId, ExprKind, Function, Name, PackOffset, Parameter, Path,
    Register, StmtId, StmtKind, Struct, TypeSpec, TypeSpecKind,
};
use crate::diagnostic::Result;
use crate::keyword::{Keyword, Modifiers};
use crate::symbol::Symbol;
use crate::token::{Kind, Token};

impl Parser<'_> {
    /// An item of a file, namespace, buffer or struct.
    pub(super) fn declaration(&mut self) -> Result<StmtId> {
        self.attributed(Self::declaration_kind)
    }

    fn declaration_kind(&mut self) -> Result<StmtKind> {
        if self.eat(Kind::Semicolon) {
            return Ok(StmtKind::Empty);
        }
        if let Some(kind) = self.technique_or_group()? {
            return Ok(kind);
        }
        let start = self.at;
        let modifiers = self.modifiers(Modifiers::empty())?;
        match self.keyword() {
            Some(Keyword::Cbuffer | Keyword::Tbuffer) => self.buffer(),
            Some(Keyword::Namespace) if modifiers.is_empty() => {
                self.take();
                let name = self.name()?;
                self.check_new_name(name);
                Ok(StmtKind::Namespace(name, self.braced(Self::declaration)?))
            }
            _ => {
                self.at = start;
                self.typed_declaration()
            }
        }
    }

    #[inline(never)]
    fn buffer(&mut self) -> Result<StmtKind> {
        let is_texture = self.keyword() == Some(Keyword::Tbuffer);
        let span = self.take().span;
        let name =
            if self.is(Kind::Word) { self.name()? } else { Name { span, ..Name::default() } };
        self.check_new_name(name);
        let mut header = Declarator { name, ..Declarator::default() };
        self.colon_parts(&mut header)?;
        let header = self.ast.declarators.push(header);
        Ok(StmtKind::Buffer { is_texture, header, members: self.braced(Self::declaration)? })
    }

    /// Whatever starts with a type: variables, a function, a typedef or a bare struct.
    pub(super) fn typed_declaration(&mut self) -> Result<StmtKind> {
        let is_typedef = self.eat_keyword(Keyword::Typedef);
        let ty = self.type_spec()?;
        let defines_struct = matches!(self.ast.types[ty].kind, TypeSpecKind::Struct(_));
        if defines_struct && self.eat(Kind::Semicolon) {
            return Ok(StmtKind::Variables(ty, List::EMPTY));
        }
        if !is_typedef && self.peek_at(self.path_end(0) + 1).kind == Kind::LeftParen {
            return self.function(ty);
        }
        let declarators =
            self.declarators(if is_typedef { Meaning::Type } else { Meaning::Other })?;
        Ok(match is_typedef {
            true => StmtKind::Typedef(ty, declarators),
            false => StmtKind::Variables(ty, declarators),
        })
    }

    fn declarators(&mut self, meaning: Meaning) -> Result<List<Declarator>> {
        let mut declarators = SmallVec::<[Declarator; 1]>::new();
        loop {
            let Path { scopes, name } = self.path()?;
            declarators.push(Declarator { scopes, ..self.declarator(name)? });
            self.declare(name, meaning);
            if !self.eat(Kind::Comma) {
                self.expect(Kind::Semicolon)?;
                return Ok(self.ast.declarators.list(&declarators));
            }
        }
    }

    /// `type name = value`, in the parentheses of an `if`, `while` or `switch`.
    #[cold]
    pub(super) fn declaration_as_condition(&mut self) -> Result<ExprId> {
        let start = self.peek().span;
        let (ty, name) = (self.type_spec()?, self.name()?);
        self.expect(Kind::Equal)?;
        let initializer = Some(self.nested(Self::initializer)?);
        self.declare(name, Meaning::Other);
        let declarator =
            self.ast.declarators.push(Declarator { name, initializer, ..Default::default() });
        Ok(self.expr(ExprKind::Declaration(ty, declarator), start))
    }

    fn declarator(&mut self, name: Name) -> Result<Declarator> {
        let dimensions = self.dimensions()?;
        let mut declarator = Declarator { name, dimensions, ..Declarator::default() };
        self.colon_parts(&mut declarator)?;
        if self.eat(Kind::Equal) {
            let outer = std::mem::replace(&mut self.unused_in_initializer, name.symbol);
            let (structs, initializer) = (self.ast.structs.len(), self.initializer());
            let unused = std::mem::replace(&mut self.unused_in_initializer, outer);
            declarator.initializer = Some(initializer?);
            // The checker may go over such an initializer twice, which must not define a struct again.
            declarator.names_itself = unused == Symbol::EMPTY && structs == self.ast.structs.len();
        } else if self.is(Kind::LeftBrace) {
            declarator.state_blocks = self.state_blocks()?;
        }
        Ok(declarator)
    }

    pub(super) fn dimensions(&mut self) -> Result<List<Dimension>> {
        if !self.is(Kind::LeftBracket) {
            return Ok(List::EMPTY);
        }
        let mut dimensions = SmallVec::<[Dimension; 2]>::new();
        while self.is(Kind::LeftBracket) {
            let start = self.take().span;
            let is_empty = self.is(Kind::RightBracket);
            let length = if is_empty { None } else { Some(self.nested(Self::expression)?) };
            self.expect(Kind::RightBracket)?;
            dimensions.push(Dimension { length, span: self.span_from(start) });
        }
        Ok(self.ast.dimensions.list(&dimensions))
    }

    /// Semantics, `register` and `packoffset` in any order, then annotations.
    fn colon_parts(&mut self, declarator: &mut Declarator) -> Result<()> {
        if !matches!(self.peek().kind, Kind::Colon | Kind::Less) {
            return Ok(());
        }
        let mut registers = SmallVec::<[Register; 1]>::new();
        while self.eat(Kind::Colon) {
            let word = self.word()?;
            match &self.symbols[word.symbol] {
                "register" => registers.push(self.register()?),
                "packoffset" => declarator.pack_offset = Some(self.pack_offset()?),
                _ => declarator.semantic = Some(word),
            }
        }
        declarator.registers = self.ast.registers.list(&registers);
        declarator.annotations = self.annotations()?;
        Ok(())
    }

    #[inline(never)]
    fn register(&mut self) -> Result<Register> {
        self.expect(Kind::LeftParen)?;
        let mut parts = SmallVec::<[_; 3]>::new();
        while parts.is_empty() || self.eat(Kind::Comma) {
            let name = self.word()?;
            let offset = self.dimensions()?;
            parts.push((name, self.ast.dimensions[offset].first().and_then(|part| part.length)));
        }
        let is_space = |name: Name| {
            self.symbols[name.symbol].get(..5).is_some_and(|it| it.eq_ignore_ascii_case("space"))
        };
        let (profile, (slot, offset), space) = match parts[..] {
            [slot] => (None, slot, None),
            [slot, (space, _)] if is_space(space) => (None, slot, Some(space)),
            [(profile, _), slot] => (Some(profile), slot, None),
            [(profile, _), slot, (space, _)] => (Some(profile), slot, Some(space)),
            _ => return Err(self.report.error(parts[0].0.span, "`register` has too many parts")),
        };
        self.expect(Kind::RightParen).map(|()| Register { profile, slot, offset, space })
    }

    #[inline(never)]
    fn pack_offset(&mut self) -> Result<PackOffset> {
        self.expect(Kind::LeftParen)?;
        let register = self.word()?;
        let component = if self.eat(Kind::Dot) { Some(self.word()?) } else { None };
        self.expect(Kind::RightParen).map(|()| PackOffset { register, component })
    }

    fn function(&mut self, result: Id<TypeSpec>) -> Result<StmtKind> {
        let path = self.path()?;
        self.declare(path.name, Meaning::Other);
        self.scoped(|this| {
            let parameters = this.parameters()?;
            let semantic = this.result_semantic(path.name)?;
            let body = if this.eat(Kind::Semicolon) { None } else { Some(this.block()?) };
            let function = Function { result, path, parameters, semantic, body };
            Ok(StmtKind::Function(this.ast.functions.push(function)))
        })
    }

    fn result_semantic(&mut self, function: Name) -> Result<Option<Name>> {
        let mut suffix = Declarator::default();
        self.colon_parts(&mut suffix)?;
        match suffix.pack_offset {
            Some(_) => Err(self.report.error(function.span, "a function cannot have a packoffset")),
            None => Ok(suffix.semantic),
        }
    }

    fn parameters(&mut self) -> Result<List<Parameter>> {
        self.expect(Kind::LeftParen)?;
        if self.text() == "void" && self.peek_at(1).kind == Kind::RightParen {
            self.take();
        }
        let mut parameters = SmallVec::<[Parameter; 4]>::new();
        while !self.eat(Kind::RightParen) {
            if !parameters.is_empty() && !self.eat(Kind::Comma) {
                return Err(self.expected("`,` or `)`"));
            }
            let attributes = self.attributes()?;
            let ty = self.type_spec()?;
            let unnamed = Name { span: self.ast.types[ty].span, ..Name::default() };
            let name = if self.is(Kind::Word) { self.name()? } else { unnamed };
            parameters.push(Parameter { attributes, ty, declarator: self.declarator(name)? });
            self.declare(name, Meaning::Other);
        }
        Ok(self.ast.parameters.list(&parameters))
    }

    fn modifiers(&mut self, mut modifiers: Modifiers) -> Result<Modifiers> {
        while let Some(keyword @ Keyword::Modifier(modifier)) = self.keyword() {
            if !keyword.is_reserved() && (self.peek_at(1).kind != Kind::Word || self.is_type_at(0))
            {
                break;
            }
            let span = self.take().span;
            if modifiers.contains(modifier) {
                return Err(self.report.error(span, "this modifier is given twice"));
            }
            modifiers |= modifier;
        }
        Ok(modifiers)
    }

    pub(super) fn type_spec(&mut self) -> Result<Id<TypeSpec>> {
        let (first, next) = (self.peek(), self.peek_at(1));
        let is_one_word = first.kind == Kind::Word
            && !matches!(next.kind, Kind::Less | Kind::ColonColon)
            && [first, next].iter().all(|token| self.symbols.keyword(token.symbol).is_none());
        if !is_one_word {
            return self.longer_type_spec();
        }
        let Token { symbol, span, pack_matrix, .. } = self.take();
        let kind = TypeSpecKind::Named(Path { scopes: List::EMPTY, name: Name { symbol, span } });
        Ok(self.ast.types.push(TypeSpec { kind, modifiers: Modifiers::empty(), pack_matrix, span }))
    }

    fn longer_type_spec(&mut self) -> Result<Id<TypeSpec>> {
        let modifiers = self.modifiers(Modifiers::empty())?;
        let first = self.peek();
        let kind = match self.keyword() {
            Some(Keyword::Struct | Keyword::Class | Keyword::Interface) => self.struct_type()?,
            _ if self.is_name(first) && self.peek_at(1).kind == Kind::Less => self.template()?,
            _ if self.is_path() => TypeSpecKind::Named(self.path()?),
            _ => return Err(self.expected("a type")),
        };
        let span = self.span_from(first.span);
        let modifiers = self.modifiers(modifiers)?;
        Ok(self.ast.types.push(TypeSpec { kind, modifiers, pack_matrix: first.pack_matrix, span }))
    }

    #[inline(never)]
    fn template(&mut self) -> Result<TypeSpecKind> {
        let name = self.name()?;
        self.take();
        let element = self.nested(Self::type_spec)?;
        let mut sizes = SmallVec::<[_; 2]>::new();
        while self.eat(Kind::Comma) {
            sizes.push(self.nested(|this| this.binary(BinaryOp::ShiftRight.precedence()))?);
        }
        match self.is(Kind::ShiftRight) {
            // `>>` closes two templates; leave the second half for the outer one.
            true => self.tokens[self.at].kind = Kind::Greater,
            false => self.expect(Kind::Greater)?,
        }
        Ok(TypeSpecKind::Template(name, element, self.ast.expr_lists.list(&sizes)))
    }

    #[inline(never)]
    fn struct_type(&mut self) -> Result<TypeSpecKind> {
        let is_interface = self.keyword() == Some(Keyword::Interface);
        let mut name = Name { span: self.take().span, ..Name::default() };
        if self.is(Kind::Word) {
            if !matches!(self.peek_at(1).kind, Kind::LeftBrace | Kind::Colon) {
                return Ok(TypeSpecKind::Tagged(self.path()?));
            }
            name = self.name()?;
            self.declare(name, Meaning::Type);
        }
        let first_base = self.ast.paths.len();
        let mut separator = Kind::Colon;
        while self.eat(std::mem::replace(&mut separator, Kind::Comma)) {
            let base = self.path()?;
            self.ast.paths.push(base);
        }
        let bases = self.ast.paths.since(first_base);
        let members = self.scoped(|this| this.braced(Self::declaration))?;
        let definition = Struct { name, is_interface, bases, members };
        Ok(TypeSpecKind::Struct(self.ast.structs.push(definition)))
    }
}
