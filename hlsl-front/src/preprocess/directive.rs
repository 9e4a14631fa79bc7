//! Lines that start with `#`.

use smallvec::SmallVec;

use super::{Group, Once, OpenFile, Preprocessor, too_much_source};
use crate::diagnostic::{Result, Severity, Warning, WarningRule};
use crate::include::IncludeRequest;
use crate::limits;
use crate::source::{Span, join};
use crate::symbol::Symbol;
use crate::token::{Kind, Token, unquote};
use crate::types::Majorness;

#[derive(Clone, Copy, PartialEq)]
enum Directive {
    If,
    Ifdef,
    Ifndef,
    Elif,
    Else,
    Endif,
    Define,
    Undef,
    Include,
    Line,
    Error,
    Pragma,
    /// GLSL's, which glslang also takes in HLSL.
    Extension,
    Empty,
    Unknown,
}

impl Preprocessor<'_> {
    #[inline(never)]
    pub(super) fn directive(&mut self, hash: Span) -> Result<()> {
        let (directive, name) = self.directive_name();
        let span = join(hash, name);
        match directive {
            Directive::If | Directive::Ifdef | Directive::Ifndef => {
                return self.open_group(directive, span);
            }
            Directive::Elif | Directive::Else | Directive::Endif => {
                if !self.continue_group(directive, span)? {
                    self.skip_branch()?;
                }
            }
            Directive::Define => self.define()?,
            Directive::Undef => self.undefine()?,
            Directive::Include => return self.include(span),
            Directive::Line => self.line(span)?,
            Directive::Pragma => self.pragma(span),
            Directive::Error => {
                let message = self.file.lexer.rest_of_line(self.sources.text());
                self.report.error(span, format!("#error {message}").trim_end());
            }
            Directive::Extension => self.report.warn_of_rejected(span, "#extension is ignored"),
            Directive::Unknown => _ = self.report.error(span, "unknown preprocessor directive"),
            Directive::Empty => {}
        }
        self.file.lexer.skip_line(self.sources.text());
        Ok(())
    }

    fn directive_name(&mut self) -> (Directive, Span) {
        let name = self.next_in_line();
        let directive = match name.spelling(self.symbols) {
            "if" => Directive::If,
            "ifdef" => Directive::Ifdef,
            "ifndef" => Directive::Ifndef,
            "elif" => Directive::Elif,
            "else" => Directive::Else,
            "endif" => Directive::Endif,
            "define" => Directive::Define,
            "undef" => Directive::Undef,
            "include" => Directive::Include,
            "line" => Directive::Line,
            "error" => Directive::Error,
            "pragma" => Directive::Pragma,
            "extension" => Directive::Extension,
            "" => Directive::Empty,
            _ => Directive::Unknown,
        };
        (directive, name.span)
    }

    fn open_group(&mut self, directive: Directive, span: Span) -> Result<()> {
        // Only the `#` and the directive's name have been read.
        let starts_file = self.read_tokens == self.file.tokens_before + 2;
        let (holds, guard) = if directive == Directive::If {
            let line = self.tokens_of_line();
            let guard = self.undefined_name(&line);
            (self.condition(line, span)?, guard)
        } else {
            let name = self.macro_name()?;
            let is_negated = directive == Directive::Ifndef;
            (
                self.is_defined(name.symbol, name.span)? != is_negated,
                is_negated.then_some(name.symbol),
            )
        };
        self.file.lexer.skip_line(self.sources.text());
        let guard = guard.filter(|_| starts_file);
        self.groups.push(Group { opened_at: span, was_taken: holds, has_else: false, guard });
        if holds { Ok(()) } else { self.skip_branch() }
    }

    /// The name in `!defined(NAME)` or `!defined NAME`.
    fn undefined_name(&self, line: &[Token]) -> Option<Symbol> {
        let ([not, operator, name] | [not, operator, Token { kind: Kind::LeftParen, .. }, name, _]) =
            *line
        else {
            return None;
        };
        (not.kind == Kind::Bang && &self.symbols[operator.symbol] == "defined")
            .then_some(name.symbol)
    }

    /// Handles `#elif`, `#else` or `#endif`. Returns whether the lines after it count.
    fn continue_group(&mut self, directive: Directive, span: Span) -> Result<bool> {
        let Some(mut group) =
            (self.groups.len() > self.file.outer_groups).then(|| self.groups.pop()).flatten()
        else {
            return Err(self.report.error(span, "this directive has no #if before it"));
        };
        let mut is_live = true;
        if directive == Directive::Endif {
            self.file.guard = group.guard.map(|guard| (guard, self.read_tokens));
        } else {
            group.guard = None;
            if group.has_else {
                return Err(self.report.error(span, "only #endif may follow #else"));
            }
            group.has_else = directive == Directive::Else;
            is_live = !group.was_taken;
            if is_live && !group.has_else {
                let line = self.tokens_of_line();
                is_live = self.condition(line, span)?;
            }
            group.was_taken |= is_live;
            self.groups.push(group);
        }
        self.file.lexer.skip_line(self.sources.text());
        Ok(is_live)
    }

    /// Passes over lines up to the next branch that is taken, or the group's end.
    fn skip_branch(&mut self) -> Result<()> {
        let mut inner_groups = 0;
        loop {
            self.file.lexer.skip_to_directive(self.sources.text());
            let hash = self.next_in_line();
            if hash.kind == Kind::End {
                return Ok(());
            }
            let (directive, name) = self.directive_name();
            match directive {
                Directive::If | Directive::Ifdef | Directive::Ifndef => inner_groups += 1,
                Directive::Endif if inner_groups > 0 => inner_groups -= 1,
                Directive::Elif | Directive::Else | Directive::Endif
                    if inner_groups == 0
                        && self.continue_group(directive, join(hash.span, name))? =>
                {
                    return Ok(());
                }
                _ => {}
            }
        }
    }

    fn include(&mut self, span: Span) -> Result<()> {
        let (name, is_system) = self.include_name(span)?;
        self.include_count += 1;
        if self.outer_files.len() >= limits::INCLUDE_DEPTH {
            let limit = limits::INCLUDE_DEPTH;
            let message = format!("includes nest deeper than the limit of {limit}");
            return Err(self.report.error(span, message));
        }
        if self.include_count > limits::INCLUDES {
            let message = format!("there are more includes than the limit of {}", limits::INCLUDES);
            return Err(self.report.error(span, message));
        }
        let open_files = std::iter::once(&self.file).chain(self.outer_files.iter().rev());
        let includers: Vec<&str> =
            open_files.map(|file| self.sources.real_name(file.lexer.position())).collect();
        let request = IncludeRequest { name: &name, is_system, includers: &includers };
        let file = (self.includes.open(request)).map_err(|error| {
            self.report.error(span, format!("cannot include `{name}`: {error}"))
        })?;
        let is_spent = match self.once_only.get(&file.name) {
            Some(&Once::Guard(guard)) => self.is_defined(guard, span)?,
            once => once.is_some(),
        };
        if is_spent {
            return Ok(());
        }
        if self.sources.text().len() + file.text.len() > limits::SOURCE_BYTES {
            return Err(self.report.error(span, too_much_source()));
        }
        let lexer = self.add_file(&file.name, &file.text, Some(span));
        let (outer_groups, tokens_before) = (self.groups.len(), self.read_tokens);
        let inner = OpenFile { lexer, outer_groups, tokens_before, guard: None };
        self.outer_files.push(std::mem::replace(&mut self.file, inner));
        Ok(())
    }

    /// The name to include, and whether it is in angle brackets.
    fn include_name(&mut self, span: Span) -> Result<(String, bool)> {
        let mut tokens = self.tokens_of_line();
        if tokens.first().is_some_and(|token| token.kind == Kind::Word) {
            tokens = self.expanded(&tokens, span)?;
        }
        let text = self.spell(&tokens);
        let between = |open, close| Some(text.strip_prefix(open)?.split_once(close)?.0.to_owned());
        (between('"', '"').map(|name| (name, false)))
            .or_else(|| between('<', '>').map(|name| (name, true)))
            .ok_or_else(|| self.report.error(span, "#include takes \"file\" or <file>"))
    }

    fn line(&mut self, span: Span) -> Result<()> {
        let tokens = self.tokens_of_line();
        let tokens = self.expanded(&tokens, span)?;
        let Some(line) = tokens.first().and_then(|token| self.symbols[token.symbol].parse().ok())
        else {
            return Err(self.report.error(span, "#line takes a line number"));
        };
        let name = tokens.get(1).filter(|token| token.kind == Kind::String);
        let name = name.map(|token| unquote(&self.symbols[token.symbol]).replace("\\\\", "\\"));
        self.sources.add_line_directive(self.file.lexer.position(), line, name.as_deref());
        Ok(())
    }

    /// Macros are not expanded in a pragma, whatever the documentation says.
    fn pragma(&mut self, span: Span) {
        let tokens = self.tokens_of_line();
        let span = join(span, tokens.last().map_or(span, |token: &Token| token.span));
        let words: SmallVec<[&str; 8]> =
            tokens.iter().map(|token| token.spelling(self.symbols)).collect();
        match words[..] {
            ["once", ..] => {
                self.once_only.insert(self.sources.real_name(span.start).to_owned(), Once::Pragma);
                return;
            }
            ["pack_matrix", "(", "row_major", ")", ..] => self.pack_matrix = Some(Majorness::Row),
            ["pack_matrix", "(", "column_major", ")", ..] => {
                self.pack_matrix = Some(Majorness::Column);
            }
            ["pack_matrix", "(", ")", ..] => self.pack_matrix = None,
            ["warning", ref rules @ ..] => self.report.rules.extend(warning_rules(rules, span)),
            ["def" | "message", ..] => {}
            _ => self.report.warn(Warning::UnknownPragma, span, "this pragma is ignored"),
        }
        self.output.pragmas.push((self.output.tokens.len(), span));
    }
}

/// Reads `(disable: 1 2; error: 3)`.
fn warning_rules(words: &[&str], at: Span) -> impl Iterator<Item = WarningRule> {
    let mut severity = Some(Severity::Warning);
    words.iter().filter_map(move |&word| {
        match word {
            "disable" => severity = None,
            "error" => severity = Some(Severity::Error),
            "default" | "once" => severity = Some(Severity::Warning),
            _ => {}
        }
        Some(WarningRule { at, number: word.parse().ok()?, severity })
    })
}
