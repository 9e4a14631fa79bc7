//! The operands of binary operators: literals, names, calls, casts, prefixes and suffixes.

use smallvec::SmallVec;

use super::Parser;
use crate::arena::List;
use crate::ast::{BinaryOp, Expr, ExprId, ExprKind, Name, Path, UnaryOp};
use crate::diagnostic::Result;
use crate::keyword::Keyword;
use crate::literal::{self, Number};
use crate::source::Span;
use crate::symbol::Symbol;
use crate::token::{Kind, Token};
use crate::types::Scalar;

impl Parser<'_> {
    pub(super) fn expr(&mut self, kind: ExprKind, start: Span) -> ExprId {
        let span = self.span_from(start);
        self.ast.exprs.push(Expr { kind, span })
    }

    pub(super) fn unary(&mut self) -> Result<ExprId> {
        let token = self.peek();
        let operand = |this: &mut Self| {
            this.take();
            this.nested(Self::unary)
        };
        let step = |op, target| ExprKind::Step { target, op, is_postfix: false };
        let kind = match token.kind {
            Kind::Plus => ExprKind::Unary(UnaryOp::Plus, operand(self)?),
            Kind::Minus => ExprKind::Unary(UnaryOp::Negate, operand(self)?),
            Kind::Bang => ExprKind::Unary(UnaryOp::Not, operand(self)?),
            Kind::Tilde => ExprKind::Unary(UnaryOp::Complement, operand(self)?),
            Kind::PlusPlus => step(BinaryOp::Add, operand(self)?),
            Kind::MinusMinus => step(BinaryOp::Subtract, operand(self)?),
            Kind::Word if self.is_variable() => {
                let variable = self.variable();
                return self.suffixes(variable, token.span);
            }
            Kind::LeftParen if self.is_cast() => self.nested(Self::cast)?,
            _ => return self.postfix(),
        };
        Ok(self.expr(kind, token.span))
    }

    /// At a word: whether it is a name that stands alone, as most are.
    fn is_variable(&self) -> bool {
        self.keyword().is_none()
            && !matches!(self.peek_at(1).kind, Kind::LeftParen | Kind::Less | Kind::ColonColon)
    }

    fn variable(&mut self) -> ExprId {
        let Token { symbol, span, .. } = self.take();
        let kind = self.use_of(Path { scopes: List::EMPTY, name: Name { symbol, span } });
        self.ast.exprs.push(Expr { kind, span })
    }

    /// At `(`. A type followed by `(` is a constructor inside parentheses, not a cast.
    pub(super) fn is_cast(&mut self) -> bool {
        match self.symbols.keyword(self.peek_at(1).symbol) {
            Some(Keyword::Struct) => return true,
            Some(keyword @ Keyword::Modifier(_)) if keyword.is_reserved() => return true,
            _ if !self.is_type_at(1) => return false,
            _ => {}
        }
        let mut ahead = self.path_end(1) + 1;
        if self.peek_at(ahead).kind == Kind::Less {
            let ends = |kind| matches!(kind, Kind::Greater | Kind::Semicolon | Kind::End);
            while !ends(self.peek_at(ahead - 1).kind) {
                ahead += 1;
            }
        }
        matches!(self.peek_at(ahead).kind, Kind::RightParen | Kind::LeftBracket)
    }

    fn cast(&mut self) -> Result<ExprKind> {
        self.take();
        let ty = self.type_spec()?;
        let dimensions = self.dimensions()?;
        self.expect(Kind::RightParen)?;
        Ok(ExprKind::Cast(ty, dimensions, self.unary()?))
    }

    fn postfix(&mut self) -> Result<ExprId> {
        let start = self.peek().span;
        let base = self.primary()?;
        self.suffixes(base, start)
    }

    /// Each suffix puts all that has been read of the operand one level deeper.
    pub(super) fn suffixes(&mut self, mut base: ExprId, start: Span) -> Result<ExprId> {
        while let Kind::Dot | Kind::LeftBracket | Kind::PlusPlus | Kind::MinusMinus =
            self.peek().kind
        {
            self.deepest += 1;
            self.check_depth(self.deepest)?;
            let kind = self.suffix(base)?;
            base = self.expr(kind, start);
        }
        Ok(base)
    }

    fn suffix(&mut self, base: ExprId) -> Result<ExprKind> {
        let step = |op| ExprKind::Step { target: base, op, is_postfix: true };
        Ok(match self.take().kind {
            Kind::Dot => {
                let name = self.word()?;
                match self.is(Kind::LeftParen) {
                    true => ExprKind::Method(base, name, self.arguments()?),
                    false => ExprKind::Member(base, name),
                }
            }
            Kind::LeftBracket => {
                let index = self.nested(Self::expression)?;
                self.expect(Kind::RightBracket)?;
                ExprKind::Index(base, index)
            }
            Kind::PlusPlus => step(BinaryOp::Add),
            _ => step(BinaryOp::Subtract),
        })
    }

    fn primary(&mut self) -> Result<ExprId> {
        let start = self.peek().span;
        if self.eat(Kind::LeftParen) {
            let inner = self.nested(Self::expression)?;
            return self.expect(Kind::RightParen).map(|()| inner);
        }
        let kind = match self.is_path() {
            true => self.named()?,
            false => self.literal()?,
        };
        Ok(self.expr(kind, start))
    }

    fn literal(&mut self) -> Result<ExprKind> {
        let token = self.peek();
        let boolean = |value| ExprKind::Number(Number::Int(value), Scalar::Bool);
        let kind = match (token.kind, self.keyword()) {
            (Kind::Number, _) => match literal::number(self.text()) {
                Some((value, scalar)) => ExprKind::Number(value, scalar),
                None => return Err(self.report.error(token.span, "this is not a valid number")),
            },
            (Kind::Character, _) => {
                let code = literal::character(self.text());
                ExprKind::Number(Number::Int(code.into()), Scalar::Uint)
            }
            (Kind::String, _) => {
                let start = self.ast.names.len();
                while self.is(Kind::String) {
                    let part = self.take();
                    self.ast.names.push(Name { symbol: part.symbol, span: part.span });
                }
                return Ok(ExprKind::String(self.ast.names.since(start)));
            }
            (_, Some(Keyword::True)) => boolean(1),
            (_, Some(Keyword::False)) => boolean(0),
            _ => return Err(self.expected("an expression")),
        };
        self.take();
        Ok(kind)
    }

    fn named(&mut self) -> Result<ExprKind> {
        if let Some(kind) = self.effect_expression()? {
            return Ok(kind);
        }
        let follower = self.peek_at(self.path_end(0) + 1).kind;
        if matches!(follower, Kind::LeftParen | Kind::Less) && self.is_type_at(0) {
            let ty = self.type_spec()?;
            return Ok(ExprKind::Construct(ty, self.arguments()?));
        }
        let path = self.path()?;
        if self.is(Kind::LeftParen) {
            return Ok(ExprKind::Call(path, self.arguments()?));
        }
        Ok(self.use_of(path))
    }

    fn use_of(&mut self, path: Path) -> ExprKind {
        if path.name.symbol == self.unused_in_initializer {
            self.unused_in_initializer = Symbol::EMPTY;
        }
        ExprKind::Path(path)
    }

    pub(super) fn arguments(&mut self) -> Result<List<ExprId>> {
        self.expect(Kind::LeftParen)?;
        let mut items = SmallVec::<[ExprId; 8]>::new();
        while !self.eat(Kind::RightParen) {
            if !items.is_empty() && !self.eat(Kind::Comma) {
                return Err(self.expected("`,` or `)`"));
            }
            items.push(self.nested(Self::assignment)?);
        }
        Ok(self.ast.expr_lists.list(&items))
    }

    pub(super) fn initializer(&mut self) -> Result<ExprId> {
        let start = self.peek().span;
        if !self.eat(Kind::LeftBrace) {
            return self.assignment();
        }
        let mut items = SmallVec::<[ExprId; 8]>::new();
        while !self.is(Kind::RightBrace) {
            items.push(self.nested(Self::initializer)?);
            if !self.eat(Kind::Comma) {
                break;
            }
        }
        self.expect(Kind::RightBrace)?;
        let items = self.ast.expr_lists.list(&items);
        Ok(self.expr(ExprKind::Braces(items), start))
    }
}
