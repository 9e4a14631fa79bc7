//! Techniques, passes, states, annotations and compiled shaders.
//!
//! None of them means anything to a single shader. Unless an effect is being compiled, their outline
//! is checked and their expressions are passed over.

use super::Parser;
use crate::arena::List;
use crate::ast::effect::{Block, Group, Heading, Quoted, Shader, State, Technique};
use crate::ast::{BinaryOp, ExprId, ExprKind, Name, Path, StmtId, StmtKind};
use crate::diagnostic::Result;
use crate::keyword::Keyword;
use crate::literal::{self, Number};
use crate::token::{Kind, Spacing, Token};

const RENDER_TARGETS: usize = 8;

impl Parser<'_> {
    /// Reads a technique or an `fxgroup`, if one is next.
    pub(super) fn technique_or_group(&mut self) -> Result<Option<StmtKind>> {
        if self.keyword() != Some(Keyword::ReservedByFxc) {
            return Ok(None);
        }
        let is_group = self.text() == "fxgroup";
        if !(is_group || self.is_technique()) || self.is_type_at(0) {
            return Ok(None);
        }
        Ok(Some(if is_group {
            let group = self.group()?;
            StmtKind::Group(self.ast.effects.groups.push(group))
        } else {
            let technique = self.technique()?;
            StmtKind::Technique(self.ast.effects.techniques.push(technique))
        }))
    }

    fn is_technique(&self) -> bool {
        let word = self.text();
        word.eq_ignore_ascii_case("technique") || matches!(word, "technique10" | "technique11")
    }

    #[cold]
    fn group(&mut self) -> Result<Group> {
        let heading = self.heading()?;
        let techniques = self.members(Self::is_technique, "`technique11`", Self::technique)?;
        Ok(Group { heading, techniques })
    }

    #[cold]
    fn technique(&mut self) -> Result<Technique> {
        let heading = self.heading()?;
        let is_pass = |this: &Self| this.text().eq_ignore_ascii_case("pass");
        let pass = |this: &mut Self| Ok((this.heading()?, this.state_block()?));
        Ok(Technique { heading, passes: self.members(is_pass, "`pass`", pass)? })
    }

    fn heading(&mut self) -> Result<Heading> {
        let keyword = self.word()?;
        let name = if self.is(Kind::Word) { Some(self.word()?) } else { None };
        Ok(Heading { keyword, name, annotations: self.annotations()? })
    }

    fn members<T>(
        &mut self,
        is_next: fn(&Self) -> bool,
        wanted: &str,
        read: fn(&mut Self) -> Result<T>,
    ) -> Result<Vec<T>> {
        self.expect(Kind::LeftBrace)?;
        let mut members = Vec::new();
        while !self.eat(Kind::RightBrace) {
            if is_next(self) {
                members.push(read(self)?);
            } else if !self.eat(Kind::Semicolon) {
                return Err(self.expected(wanted));
            }
        }
        Ok(members)
    }

    /// Reads `< type name = value; ... >`, if it is next.
    pub(super) fn annotations(&mut self) -> Result<List<StmtId>> {
        if self.eat(Kind::Less) { self.annotation_list() } else { Ok(List::EMPTY) }
    }

    #[cold]
    fn annotation_list(&mut self) -> Result<List<StmtId>> {
        let mut annotations = Vec::new();
        self.scoped(|this| {
            while !this.eat(Kind::Greater) {
                if this.reads_effect {
                    annotations.push(this.nested(|it| it.attributed(Self::typed_declaration))?);
                } else {
                    this.skip_to(Kind::Semicolon)?;
                }
            }
            Ok(())
        })?;
        Ok(self.ast.stmt_lists.list(&annotations))
    }

    /// Reads an expression that only effects have, if one is next.
    pub(super) fn effect_expression(&mut self) -> Result<Option<ExprKind>> {
        let read = match (self.text(), self.peek_at(1).kind) {
            ("sampler_state", _) | ("stateblock_state", Kind::LeftBrace) => {
                return self.nested(Self::state_expression).map(Some);
            }
            ("compile", Kind::Word) | ("CompileShader", Kind::LeftParen) => Self::compiled,
            ("ConstructGSWithSO" | "BindInterfaces", Kind::LeftParen) => Self::extended_shader,
            (word, Kind::LeftBrace)
                if word.eq_ignore_ascii_case("asm") || word.eq_ignore_ascii_case("decl") =>
            {
                Self::assembly
            }
            _ => return Ok(None),
        };
        let shader = self.nested(read)?;
        Ok(Some(ExprKind::EffectShader(self.ast.effects.shaders.push(shader))))
    }

    #[cold]
    fn state_expression(&mut self) -> Result<ExprKind> {
        let is_sampler = self.text() == "sampler_state";
        self.take();
        let block = self.state_block()?;
        let block = self.ast.effects.blocks.push(block);
        Ok(if is_sampler { ExprKind::SamplerState(block) } else { ExprKind::StateBlock(block) })
    }

    #[cold]
    fn compiled(&mut self) -> Result<Shader> {
        self.take();
        let is_call = self.eat(Kind::LeftParen);
        let profile = self.word()?;
        if is_call {
            self.expect(Kind::Comma)?;
        }
        let (function, arguments) = (self.path()?, self.quoted_arguments()?);
        if is_call {
            self.expect(Kind::RightParen)?;
        }
        Ok(Shader::Compiled { profile, function, arguments })
    }

    #[cold]
    fn extended_shader(&mut self) -> Result<Shader> {
        let binds_interfaces = self.text() == "BindInterfaces";
        self.take();
        let kind = if binds_interfaces { Shader::WithInterfaces } else { Shader::WithStreamOutput };
        self.quoted_arguments().map(kind)
    }

    /// Direct3D 8's `decl { }` may come first. fxc passes over it.
    #[cold]
    fn assembly(&mut self) -> Result<Shader> {
        if self.text().eq_ignore_ascii_case("decl") {
            self.at += 2;
            self.skip_to(Kind::RightBrace)?;
        }
        if !self.text().eq_ignore_ascii_case("asm") {
            return Err(self.expected("`asm`"));
        }
        self.take();
        self.expect(Kind::LeftBrace)?;
        let (start, mut is_comment) = (self.at, false);
        while !self.is(Kind::End) {
            let Token { kind, spacing, .. } = self.peek();
            is_comment = kind == Kind::Semicolon || is_comment && spacing != Spacing::NewLine;
            if kind == Kind::RightBrace && !is_comment {
                break;
            }
            self.take();
        }
        let listing = self.spell(&self.tokens[start..self.at], "\n");
        self.expect(Kind::RightBrace).map(|()| Shader::Assembly(listing))
    }

    /// Reads `{ states }` or `{ { states }, ... }`.
    #[cold]
    pub(super) fn state_blocks(&mut self) -> Result<List<Block>> {
        let is_list = self.take_if(self.peek_at(1).kind == Kind::LeftBrace);
        let mut blocks = vec![self.state_block()?];
        if is_list {
            while self.eat(Kind::Comma) {
                blocks.push(self.state_block()?);
            }
            self.expect(Kind::RightBrace)?;
        }
        Ok(self.ast.effects.blocks.extend(blocks))
    }

    #[cold]
    fn state_block(&mut self) -> Result<Block> {
        self.expect(Kind::LeftBrace)?;
        let mut states = Block::new();
        while !self.eat(Kind::RightBrace) {
            let name = self.word()?;
            match self.is(Kind::LeftParen) {
                true => states.extend(self.state_call(name)?),
                false => states.extend(self.state_assignment(name)?),
            }
        }
        Ok(states)
    }

    fn state_assignment(&mut self, Name { symbol, span }: Name) -> Result<Option<State>> {
        let index = if self.eat(Kind::LeftBracket) { Some(self.state_index()?) } else { None };
        self.expect(Kind::Equal)?;
        if !self.reads_effect {
            return self.skip_to(Kind::Semicolon).map(|()| None);
        }
        let value = self.state_value()?;
        self.expect(Kind::Semicolon)?;
        Ok(Some(State { name: self.symbols[symbol].to_owned(), span, index, value }))
    }

    fn state_index(&mut self) -> Result<u32> {
        let Some((Number::Int(index), _)) = literal::number(self.text()) else {
            return Err(self.expected("a number"));
        };
        self.take();
        self.expect(Kind::RightBracket).map(|()| u32::try_from(index).unwrap_or(u32::MAX))
    }

    fn state_value(&mut self) -> Result<Quoted> {
        if self.eat(Kind::Less) {
            let value = self.quoted(|this| this.binary(BinaryOp::ShiftRight.precedence()))?;
            return self.expect(Kind::Greater).map(|()| value);
        }
        let is_enclosed = self.is(Kind::LeftParen) && self.peek_at(2).kind == Kind::RightParen;
        let (place, length) = if is_enclosed { (1, 3) } else { (0, 1) };
        let Token { kind, symbol, span, .. } = self.peek_at(place);
        // Constants such as `linear`, `Texture` and `1WEIGHTS` could be no name anywhere else.
        let is_name = match kind {
            Kind::Word => {
                !matches!(self.symbols.keyword(symbol), Some(Keyword::True | Keyword::False))
            }
            Kind::Number => literal::number(&self.symbols[symbol]).is_none(),
            _ => false,
        };
        if !is_name || self.peek_at(length).kind != Kind::Semicolon {
            return self.quoted(Self::initializer);
        }
        self.quoted(|this| {
            this.at += length;
            let path = Path { scopes: List::EMPTY, name: Name { symbol, span } };
            Ok(this.expr(ExprKind::Path(path), span))
        })
    }

    /// A call such as `SetBlendState(a, b, c);` stands for one assignment for each argument.
    fn state_call(&mut self, Name { symbol, span }: Name) -> Result<Block> {
        let values = self.quoted_list()?;
        self.expect(Kind::Semicolon)?;
        let Some(states) = states_of_call(&self.symbols[symbol], values.len()) else {
            let message = "no state function has this name and number of arguments";
            return Err(self.report.error(span, message));
        };
        let state = |((name, index), value): ((&str, _), _)| State {
            name: name.into(),
            span,
            index,
            value,
        };
        Ok(states.into_iter().zip(values).map(state).collect())
    }

    fn quoted_arguments(&mut self) -> Result<Vec<Quoted>> {
        if self.reads_effect {
            return self.quoted_list();
        }
        self.expect(Kind::LeftParen)?;
        self.skip_to(Kind::RightParen).map(|()| Vec::new())
    }

    fn quoted_list(&mut self) -> Result<Vec<Quoted>> {
        self.expect(Kind::LeftParen)?;
        let mut items = Vec::new();
        while !self.eat(Kind::RightParen) {
            if !items.is_empty() && !self.eat(Kind::Comma) {
                return Err(self.expected("`,` or `)`"));
            }
            items.push(self.quoted(Self::assignment)?);
        }
        Ok(items)
    }

    fn quoted(&mut self, read: impl FnOnce(&mut Self) -> Result<ExprId>) -> Result<Quoted> {
        let start = self.at;
        let expr = self.nested(read)?;
        let tokens = if self.reads_effect { &self.tokens[start..self.at] } else { &[] };
        Ok(Quoted { expr, text: self.spell(without_parentheses(tokens), " ") })
    }

    fn spell(&self, tokens: &[Token], line_break: &str) -> String {
        let mut text = String::new();
        for token in tokens {
            text += match token.spacing {
                _ if text.is_empty() => "",
                Spacing::Joined => "",
                Spacing::Space => " ",
                Spacing::NewLine => line_break,
            };
            text += token.spelling(self.symbols);
        }
        text
    }

    /// Passes over balanced tokens up to and including `end`.
    #[cold]
    fn skip_to(&mut self, end: Kind) -> Result<()> {
        let mut open = 0u32;
        while open > 0 || !self.is(end) {
            match self.peek().kind {
                Kind::Word
                    if self.peek_at(1).kind == Kind::LeftBrace
                        && self.text().eq_ignore_ascii_case("asm") =>
                {
                    self.assembly()?;
                    continue;
                }
                Kind::LeftParen | Kind::LeftBrace => open += 1,
                Kind::RightParen | Kind::RightBrace if open > 0 => open -= 1,
                Kind::RightParen | Kind::RightBrace | Kind::End => break,
                _ => {}
            }
            self.take();
        }
        self.expect(end)
    }
}

/// Takes off one pair of parentheses, if it is around the whole expression.
fn without_parentheses(tokens: &[Token]) -> &[Token] {
    let [first, inner @ .., _] = tokens else { return tokens };
    let depth_inside = inner.iter().try_fold(0u32, |open, token| match token.kind {
        Kind::LeftParen => Some(open + 1),
        Kind::RightParen => open.checked_sub(1),
        _ => Some(open),
    });
    if first.kind == Kind::LeftParen && depth_inside.is_some() { inner } else { tokens }
}

/// The name and index of the state that each argument sets. The names are those of fxc's listing.
fn states_of_call(function: &str, arguments: usize) -> Option<Vec<(&str, Option<u32>)>> {
    let names = match function {
        "SetBlendState" => vec!["BlendState", "AB_BlendFactor", "AB_SampleMask"],
        "SetDepthStencilState" => vec!["DepthStencilState", "DS_StencilRef"],
        "SetRasterizerState" | "SetVertexShader" | "SetHullShader" | "SetDomainShader"
        | "SetGeometryShader" | "SetPixelShader" | "SetComputeShader" => {
            vec![function.strip_prefix("Set")?]
        }
        "GenerateMips" => vec![function],
        "OMSetRenderTargets" | "SetRenderTargets"
            if (2..=RENDER_TARGETS + 1).contains(&arguments) =>
        {
            let targets = (0..).take(arguments - 1).map(|at| ("RenderTargetView", Some(at)));
            return Some(targets.chain([("DepthStencilView", None)]).collect());
        }
        _ => return None,
    };
    (names.len() == arguments).then(|| names.into_iter().map(|name| (name, None)).collect())
}
