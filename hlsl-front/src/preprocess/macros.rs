//! Defining and expanding macros.

use std::ops::Range;

use smallvec::SmallVec;

use super::Preprocessor;
use crate::arena::{Arena, Id};
use crate::diagnostic::{Result, Warning};
use crate::keyword::Keyword;
use crate::source::Span;
use crate::symbol::{Symbol, SymbolMap};
use crate::token::{Kind, Spacing, Token};
use crate::{lexer, limits};

#[derive(Default)]
pub(super) struct Macros {
    by_name: SymbolMap<Option<Id<Macro>>>,
    definitions: Arena<Macro>,
    /// The bodies of all macros, end to end.
    bodies: Vec<BodyToken>,
}

impl Macros {
    pub(super) fn clear(&mut self) {
        let Self { by_name, definitions, bodies } = self;
        by_name.clear();
        definitions.clear();
        bodies.clear();
    }

    fn get(&self, name: Symbol) -> Option<&Macro> {
        Some(&self.definitions[self.by_name[name]?])
    }
}

#[derive(Clone, Copy)]
struct BodyToken {
    token: Token,
    /// The position of the parameter that the token names.
    parameter: Option<u8>,
}

#[derive(Clone)]
struct Macro {
    defined_at: Span,
    /// `None` for a macro without parentheses.
    parameters: Option<Parameters>,
    body: Range<usize>,
    is_expanding: bool,
}

#[derive(Clone, Copy, PartialEq)]
struct Parameters {
    count: usize,
    /// The last parameter is `...`.
    is_variadic: bool,
}

/// The tokens of a call from `(` to `)`, and where each argument lies among them.
#[derive(Default)]
struct Call {
    tokens: SmallVec<[Token; 16]>,
    arguments: SmallVec<[Range<usize>; 4]>,
}

impl Preprocessor<'_> {
    pub(super) fn is_defined(&self, name: Symbol) -> bool {
        self.macros.by_name[name].is_some() || self.is_predefined(name)
    }

    fn is_predefined(&self, name: Symbol) -> bool {
        matches!(self.symbols.keyword(name), Some(Keyword::LineMacro | Keyword::FileMacro))
    }

    pub(super) fn set_expanding(&mut self, name: Symbol, is_expanding: bool) {
        if let Some(id) = self.macros.by_name[name] {
            self.macros.definitions[id].is_expanding = is_expanding;
        }
    }

    pub(super) fn macro_name(&mut self) -> Result<Token> {
        let name = self.next_in_line();
        match name.kind {
            Kind::Word => Ok(name),
            _ => Err(self.report.error(name.span, "expected the name of a macro")),
        }
    }

    fn changeable_macro_name(&mut self) -> Result<Token> {
        let name = self.macro_name()?;
        match self.is_predefined(name.symbol) {
            true => Err(self.report.error(name.span, "a predefined macro cannot be changed")),
            false => Ok(name),
        }
    }

    pub(super) fn undefine(&mut self) -> Result<()> {
        let name = self.changeable_macro_name()?;
        self.macros.by_name[name.symbol] = None;
        Ok(())
    }

    pub(super) fn define(&mut self) -> Result<()> {
        let name = self.changeable_macro_name()?;
        let mut token = self.next_in_line();
        let mut names = SmallVec::new();
        let mut parameters = None;
        if token.kind == Kind::LeftParen && token.spacing == Spacing::Joined {
            parameters = Some(self.parameters(&mut names)?);
            token = self.next_in_line();
        }
        let start = self.macros.bodies.len();
        while token.kind != Kind::End {
            let position = names.iter().position(|&name| name == token.symbol);
            self.macros.bodies.push(BodyToken { token, parameter: position.map(|it| it as u8) });
            token = self.next_in_line();
        }
        let body = start..self.macros.bodies.len();
        let new = Macro { defined_at: name.span, parameters, body, is_expanding: false };
        if self.macros.get(name.symbol).is_some_and(|old| !self.same_definition(old, &new)) {
            let message = format!("macro `{}` is redefined", &self.symbols[name.symbol]);
            self.report.warn(Warning::MacroRedefined, name.span, message);
        }
        self.macros.by_name[name.symbol] = Some(self.macros.definitions.push(new));
        Ok(())
    }

    fn same_definition(&self, a: &Macro, b: &Macro) -> bool {
        let body = |of: &Macro| {
            self.macros.bodies[of.body.clone()]
                .iter()
                .map(|it| (it.token.kind, it.token.symbol, it.parameter))
        };
        a.parameters == b.parameters && body(a).eq(body(b))
    }

    fn parameters(&mut self, names: &mut SmallVec<[Symbol; 8]>) -> Result<Parameters> {
        loop {
            let name = self.next_in_line();
            let is_variadic = name.kind == Kind::Ellipsis;
            match name.kind {
                Kind::RightParen if names.is_empty() => {
                    return Ok(Parameters { count: 0, is_variadic });
                }
                _ if names.len() >= limits::MACRO_PARAMETERS => {
                    let message =
                        format!("a macro takes at most {} parameters", limits::MACRO_PARAMETERS);
                    return Err(self.report.error(name.span, message));
                }
                Kind::Word => names.push(name.symbol),
                Kind::Ellipsis => names.push(self.symbols.intern("__VA_ARGS__")),
                _ => return Err(self.report.error(name.span, "expected the name of a parameter")),
            }
            let separator = self.next_in_line();
            match separator.kind {
                Kind::RightParen => return Ok(Parameters { count: names.len(), is_variadic }),
                Kind::Comma if !is_variadic => {}
                _ => return Err(self.report.error(separator.span, "expected `,` or `)`")),
            }
        }
    }

    /// The next token that is not a macro call.
    #[inline(always)]
    pub(super) fn next_expanded(&mut self) -> Result<Token> {
        loop {
            let token = self.next_raw()?;
            if token.kind != Kind::Word || token.is_painted || !self.is_defined(token.symbol) {
                return Ok(token);
            }
            if let Some(kept) = self.replace(token)? {
                return Ok(kept);
            }
        }
    }

    /// Queues the expansion of the macro `name`, or else gives the one token that stands for it.
    #[inline(never)]
    fn replace(&mut self, name: Token) -> Result<Option<Token>> {
        Ok(match self.macros.get(name.symbol).cloned() {
            None => Some(self.predefined(name)),
            Some(definition) if definition.is_expanding => Some(Token { is_painted: true, ..name }),
            Some(definition) => (!self.expand(name, &definition)?).then_some(name),
        })
    }

    /// Expands `tokens` by themselves.
    pub(super) fn expanded(&mut self, tokens: &[Token], at: Span) -> Result<Vec<Token>> {
        if self.argument_depth >= limits::MACRO_DEPTH {
            let limit = limits::MACRO_DEPTH;
            let message = format!("macro calls nest deeper than the limit of {limit}");
            return Err(self.report.error(at, message));
        }
        self.argument_depth += 1;
        self.push_fenced(tokens, at)?;
        let mut result = Vec::with_capacity(tokens.len());
        loop {
            match self.next_expanded()? {
                Token { kind: Kind::End, .. } => break,
                token => result.push(token),
            }
        }
        self.argument_depth -= 1;
        Ok(result)
    }

    /// Makes `tokens` the next to be read, followed by a [`Kind::End`].
    pub(super) fn push_fenced(&mut self, tokens: &[Token], at: Span) -> Result<()> {
        self.count_copies(tokens.len(), at)?;
        self.pending.push(Token::new(Kind::End, Symbol::EMPTY, at));
        self.pending.extend(tokens.iter().rev());
        Ok(())
    }

    fn count_copies(&mut self, tokens: usize, at: Span) -> Result<()> {
        self.copied_tokens += tokens;
        if self.copied_tokens > limits::MACRO_TOKENS || self.made_bytes > limits::MACRO_TEXT_BYTES {
            let (tokens, bytes) = (limits::MACRO_TOKENS, limits::MACRO_TEXT_BYTES);
            let message =
                format!("macros expand past the limit of {tokens} tokens or {bytes} bytes");
            return Err(self.report.error(at, message));
        }
        Ok(())
    }

    #[cold]
    fn predefined(&mut self, name: Token) -> Token {
        let (file, line) = self.sources.file_and_line(name.span.start).unwrap_or_default();
        let (kind, text) = match self.symbols.keyword(name.symbol) {
            Some(Keyword::LineMacro) => (Kind::Number, line.to_string()),
            _ => (Kind::String, quoted(file)),
        };
        Token { kind, symbol: self.symbols.intern(&text), ..name }
    }

    /// Queues the expansion of the macro `name`. Returns false if this is no call of it.
    fn expand(&mut self, name: Token, definition: &Macro) -> Result<bool> {
        let is_in_file = self.pending.is_empty();
        let call = match definition.parameters {
            None => Call::default(),
            Some(parameters) => match self.call(name, parameters)? {
                Some(call) => call,
                None => return Ok(false),
            },
        };
        if is_in_file {
            self.sources.add_macro_call(name.span, definition.defined_at);
        }
        let mut result = self.substitute(name, definition, &call)?;
        if let Some(first) = result.first_mut() {
            first.spacing = name.spacing;
        }
        self.set_expanding(name.symbol, true);
        self.pending.push(Token { kind: Kind::MacroEnd, ..name });
        self.pending.extend(result.iter().rev());
        Ok(true)
    }

    fn call(&mut self, name: Token, parameters: Parameters) -> Result<Option<Call>> {
        let open = self.next_raw()?;
        if open.kind != Kind::LeftParen {
            self.pending.push(open);
            return Ok(None);
        }
        let mut call = self.arguments(name, open, parameters)?;
        if parameters.count == 0 && call.tokens.len() == 2 {
            call.arguments.clear();
        } else if parameters.is_variadic && call.arguments.len() + 1 == parameters.count {
            call.arguments.push(0..0);
        }
        if call.arguments.len() == parameters.count {
            return Ok(Some(call));
        }
        let (wanted, given) = (parameters.count, call.arguments.len());
        let spelling = &self.symbols[name.symbol];
        let message = format!("macro `{spelling}` takes {wanted} arguments, not {given}");
        self.report.warn(Warning::Other, name.span, message);
        self.count_copies(call.tokens.len(), name.span)?;
        self.pending.extend(call.tokens.iter().rev());
        Ok(None)
    }

    /// Commas inside any kind of bracket do not end an argument, as in fxc.
    fn arguments(&mut self, name: Token, open: Token, parameters: Parameters) -> Result<Call> {
        let mut call = Call::default();
        call.tokens.push(open);
        let (mut parens, mut brackets, mut start) = (0u32, 0u32, 1);
        loop {
            let token = self.next_raw()?;
            let end = call.tokens.len();
            call.tokens.push(token);
            let takes_rest = parameters.is_variadic && call.arguments.len() + 1 == parameters.count;
            match token.kind {
                Kind::End => {
                    return Err(self.report.error(name.span, "this macro call has no `)`"));
                }
                Kind::LeftParen => parens += 1,
                Kind::RightParen if parens > 0 => parens -= 1,
                Kind::RightParen => {
                    call.arguments.push(start..end);
                    return Ok(call);
                }
                Kind::LeftBrace | Kind::LeftBracket => brackets += 1,
                Kind::RightBrace | Kind::RightBracket => brackets = brackets.saturating_sub(1),
                Kind::Comma if parens == 0 && brackets == 0 && !takes_rest => {
                    call.arguments.push(start..end);
                    start = end + 1;
                }
                _ => {}
            }
        }
    }

    fn substitute(
        &mut self,
        name: Token,
        definition: &Macro,
        call: &Call,
    ) -> Result<SmallVec<[Token; 32]>> {
        let mut result = SmallVec::<[Token; 32]>::new();
        let mut expanded: SmallVec<[Option<Vec<Token>>; 4]> =
            call.arguments.iter().map(|_| None).collect();
        let raw = |position: u8| &call.tokens[call.arguments[usize::from(position)].clone()];
        let (mut pastes, mut left_start) = (false, 0);
        let mut body = definition.body.clone();
        while let Some(index) = body.next() {
            let BodyToken { token, parameter } = self.macros.bodies[index];
            let token = Token { span: name.span, ..token };
            let start = result.len();
            let next = self.macros.bodies[body.clone()].first();
            match (token.kind, parameter, next.and_then(|next| next.parameter)) {
                (Kind::HashHash, ..) => {
                    pastes = true;
                    continue;
                }
                (Kind::Hash, _, Some(position)) => {
                    body.next();
                    let text = quoted(&self.spell(raw(position)));
                    result.push(Token { kind: Kind::String, symbol: self.made(&text), ..token });
                }
                (_, Some(position), _) => {
                    let argument = match &mut expanded[usize::from(position)] {
                        Some(argument) => argument,
                        unset => unset.insert(self.expanded(raw(position), name.span)?),
                    };
                    result.extend_from_slice(argument);
                    if let Some(first) = result.get_mut(start) {
                        first.spacing = token.spacing;
                    }
                }
                _ => result.push(token),
            }
            self.count_copies(result.len() - start + 1, name.span)?;
            if !std::mem::take(&mut pastes) {
                left_start = start;
            } else if left_start < start && start < result.len() {
                let right = result.remove(start);
                let left = result.remove(start - 1);
                let pasted = self.paste(left, right);
                result.insert_many(start - 1, pasted);
            }
        }
        Ok(result)
    }

    /// Joins two spellings and reads them again. They need not make a single token.
    fn paste(&mut self, left: Token, right: Token) -> SmallVec<[Token; 2]> {
        let text = [left.spelling(self.symbols), right.spelling(self.symbols)].concat();
        let mut tokens = SmallVec::new();
        let (mut start, mut spacing) = (0, left.spacing);
        while let (kind, end) = lexer::scan(text.as_bytes(), start)
            && kind != Kind::End
        {
            let is_punctuation = !kind.spelling().is_empty();
            let symbol = if is_punctuation { Symbol::EMPTY } else { self.made(&text[start..end]) };
            tokens.push(Token { spacing, ..Token::new(kind, symbol, left.span) });
            (start, spacing) = (end, Spacing::Joined);
        }
        tokens
    }

    fn made(&mut self, text: &str) -> Symbol {
        self.made_bytes += text.len();
        self.symbols.intern(text)
    }

    /// The text of `tokens`, with one space wherever there was any. Text past the limit is cut.
    pub(super) fn spell(&self, tokens: &[Token]) -> String {
        let mut text = String::new();
        for token in tokens {
            if token.spacing != Spacing::Joined && !text.is_empty() {
                text.push(' ');
            }
            text.push_str(token.spelling(self.symbols));
            if text.len() > limits::MACRO_TEXT_BYTES {
                break;
            }
        }
        text
    }
}

pub(super) fn quoted(text: &str) -> String {
    format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\"").replace(['\r', '\n'], " "))
}
