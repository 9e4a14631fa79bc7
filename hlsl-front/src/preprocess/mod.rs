//! The preprocessor: text in, tokens out.
//!
//! It differs from C's where fxc's does: arguments are expanded before they are split, quoted or
//! joined, a macro that leads to itself is not expanded at all, `#if` computes in unsigned 32 bits,
//! and a call with the wrong number of arguments stays as written.

mod condition;
mod directive;
mod expand;
mod macros;
mod print;

use crate::diagnostic::{Report, Result, Warning};
use crate::include::Includes;
use crate::lexed::LexedFiles;
use crate::lexer::Lexer;
use crate::source::{Sources, Span};
use crate::symbol::{Symbol, Symbols};
use crate::token::{Kind, Spacing, Token};
use crate::types::Majorness;
use crate::{Source, limits};

use expand::OpenCalls;
use macros::Macros;

/// The tokens of a whole compilation. The last is [`Kind::End`].
#[derive(Default)]
pub(crate) struct Preprocessed {
    pub(crate) tokens: Vec<Token>,
    /// Each `#pragma` line, with the number of tokens before it.
    pragmas: Vec<(usize, Span)>,
}

/// What the preprocessor keeps from one compilation to the next.
#[derive(Default)]
pub(crate) struct Memory {
    outer_files: Vec<OpenFile>,
    groups: Vec<Group>,
    once_only: foldhash::HashMap<String, Once>,
    macros: Macros,
    open: OpenCalls,
    pending: Vec<Token>,
    output: Preprocessed,
    /// Present if files are lexed once for all compilations.
    lexed: Option<LexedFiles>,
}

impl Memory {
    pub(crate) fn keeping_tokens() -> Memory {
        Memory { lexed: Some(LexedFiles::default()), ..Memory::default() }
    }

    /// Makes ready for a source of this many bytes.
    fn reset(&mut self, symbols: &mut Symbols, source_bytes: usize) {
        let Self { outer_files, groups, once_only, macros, open, pending, output, lexed } = self;
        let Preprocessed { tokens, pragmas } = output;
        if lexed.as_ref().is_none_or(|it| !it.are_worth_keeping(symbols, tokens.len())) {
            symbols.reset(source_bytes);
            lexed.iter_mut().for_each(|it| *it = LexedFiles::default());
        }
        outer_files.clear();
        groups.clear();
        once_only.clear();
        macros.clear();
        open.clear();
        pending.clear();
        tokens.clear();
        pragmas.clear();
    }
}

struct OpenFile {
    lexer: Lexer,
    /// How many `#if` groups were open when the file was entered.
    outer_groups: usize,
    /// How many tokens had been read when the file was entered.
    tokens_before: usize,
    /// The macro of a closed `#ifndef` that began the file, and how many tokens had been read then.
    guard: Option<(Symbol, usize)>,
}

/// Why a file need not be read again.
#[derive(Clone, Copy)]
enum Once {
    Pragma,
    /// All of it is inside an `#ifndef` of this macro.
    Guard(Symbol),
}

/// An `#if` whose `#endif` is still to come.
struct Group {
    opened_at: Span,
    was_taken: bool,
    has_else: bool,
    /// The macro that it tests, if it may be an include guard.
    guard: Option<Symbol>,
}

struct Preprocessor<'a> {
    sources: &'a mut Sources,
    symbols: &'a mut Symbols,
    report: &'a mut Report,
    includes: &'a dyn Includes,
    file: OpenFile,
    outer_files: &'a mut Vec<OpenFile>,
    groups: &'a mut Vec<Group>,
    once_only: &'a mut foldhash::HashMap<String, Once>,
    include_count: usize,
    macros: &'a mut Macros,
    /// Tokens to read before any more of the file, the next one last.
    pending: &'a mut Vec<Token>,
    open: &'a mut OpenCalls,
    read_tokens: usize,
    copied_tokens: usize,
    made_bytes: usize,
    pack_matrix: Option<Majorness>,
    output: &'a mut Preprocessed,
    lexed: Option<&'a mut LexedFiles>,
}

/// What is preprocessed.
pub(crate) struct Input<'a> {
    pub(crate) source: Source<'a>,
    pub(crate) defines: &'a [(String, String)],
    /// Text to expand with the source's macros. Its tokens are then given in place of the source's.
    pub(crate) query: Option<&'a str>,
}

pub(crate) fn run<'m>(
    Input { source, defines, query }: Input<'_>,
    sources: &mut Sources,
    symbols: &mut Symbols,
    report: &mut Report,
    memory: &'m mut Memory,
) -> Result<&'m mut Preprocessed> {
    sources.clear();
    memory.reset(symbols, source.text.len());
    if source.text.len() > limits::SOURCE_BYTES {
        return Err(report.error(Span::default(), too_much_source()));
    }
    let Memory { outer_files, groups, once_only, macros, open, pending, output, lexed } = memory;
    output.tokens.reserve((source.text.len() / 4).min(1 << 16) + 16);
    let mut preprocessor = Preprocessor {
        sources,
        symbols,
        report,
        includes: source.includes,
        file: OpenFile { lexer: Lexer::new(0..0), outer_groups: 0, tokens_before: 0, guard: None },
        outer_files,
        groups,
        once_only,
        include_count: 0,
        macros,
        pending,
        open,
        read_tokens: 0,
        copied_tokens: 0,
        made_bytes: 0,
        pack_matrix: None,
        output,
        lexed: lexed.as_mut(),
    };
    for (name, value) in defines {
        let range = preprocessor.sources.add("<command line>", &[name, " ", value].concat(), None);
        preprocessor.file.lexer = Lexer::new(range);
        preprocessor.define()?;
    }
    // The file that is added last counts as the main one.
    let query = query.map(|text| preprocessor.sources.add("<command line>", text, None));
    preprocessor.file.lexer = preprocessor.add_file(source.name, source.text, None);
    let expanded = preprocessor.expand_everything();
    preprocessor.refuse_nul();
    expanded?;
    if let Some(range) = query {
        preprocessor.output.tokens.clear();
        preprocessor.output.pragmas.clear();
        preprocessor.file.lexer = Lexer::new(range);
        preprocessor.expand_everything()?;
    }
    preprocessor.report.status()?;
    Ok(&mut memory.output)
}

fn too_much_source() -> String {
    format!("the source is longer than the limit of {} bytes", limits::SOURCE_BYTES)
}

impl Preprocessor<'_> {
    fn add_file(&mut self, name: &str, text: &str, included_at: Option<Span>) -> Lexer {
        let (range, all_text) = (self.sources.add(name, text, included_at), self.sources.text());
        let replay = (self.lexed.as_mut())
            .and_then(|lexed| lexed.replay(name, all_text, range.clone(), self.symbols));
        Lexer::replaying(range, replay)
    }

    fn expand_everything(&mut self) -> Result<()> {
        loop {
            if self.pending.is_empty() {
                self.copy_plain_tokens();
            }
            let token = self.next_expanded()?;
            self.output.tokens.push(Token { pack_matrix: self.pack_matrix, ..token });
            if token.kind == Kind::End {
                return Ok(());
            }
            self.check_tokens(self.output.tokens.len(), token.span)?;
        }
    }

    /// Outputs the tokens up to the next directive or macro. Most are such, and this is their short way.
    #[inline(never)]
    fn copy_plain_tokens(&mut self) {
        let (macros, pack_matrix) = (&*self.macros, self.pack_matrix);
        let tokens = &mut self.output.tokens;
        let before = tokens.len();
        let most = before + limits::TOKENS.saturating_sub(self.read_tokens);
        self.file.lexer.feed(self.sources.text(), self.symbols, |token, symbols| {
            let is_macro = token.kind == Kind::Word
                && macros.meaning(token.symbol, symbols) != macros::Meaning::None;
            let is_taken = !is_macro && tokens.len() < most;
            if is_taken {
                tokens.push(Token { pack_matrix, ..token });
            }
            is_taken
        });
        self.read_tokens += tokens.len() - before;
    }

    /// The errors that a NUL among the tokens leads to would not name it.
    fn refuse_nul(&mut self) {
        if self.symbols.find("\0").is_some()
            && let Some(at) = self.sources.text().find('\0')
        {
            let span = Span { start: at as u32, end: at as u32 + 1 };
            self.report.error(span, "a NUL byte is not text; save the file as UTF-8");
        }
    }

    #[inline]
    fn check_tokens(&mut self, count: usize, span: Span) -> Result<()> {
        if count <= limits::TOKENS { Ok(()) } else { Err(self.too_many_tokens(span)) }
    }

    #[cold]
    fn too_many_tokens(&mut self, span: Span) -> crate::diagnostic::Reported {
        self.report
            .error(span, format!("the source is past the limit of {} tokens", limits::TOKENS))
    }

    /// The next token before macro expansion.
    #[inline(always)]
    fn next_raw(&mut self) -> Result<Token> {
        if let Some(token) = self.pending.pop() {
            return Ok(token);
        }
        loop {
            let token = self.file.lexer.next(self.sources.text(), self.symbols);
            self.read_tokens += 1;
            self.check_tokens(self.read_tokens, token.span)?;
            match token.kind {
                Kind::Hash if token.spacing == Spacing::NewLine => self.directive(token.span)?,
                Kind::End if self.leave_file() => {}
                _ => return Ok(token),
            }
        }
    }

    /// Ends the current file. Returns whether another goes on.
    fn leave_file(&mut self) -> bool {
        if let Some(comment) = self.file.lexer.open_comment.take() {
            self.report.warn(Warning::Other, comment, "this comment runs to the end of the file");
        }
        if let Some(backslash) = self.file.lexer.doubtful_backslash.take() {
            let message = "this comment is not UTF-8, so its last byte is read as half a \
                character, not as a backslash that joins the next line; save the file as UTF-8";
            self.report.warn(Warning::Other, backslash, message);
        }
        for group in self.groups.drain(self.file.outer_groups..) {
            self.report.error(group.opened_at, "this #if has no #endif");
        }
        // The end of the file is the one token since the guard's `#endif`.
        if let Some((guard, read)) = self.file.guard.take()
            && read + 1 == self.read_tokens
            && !self.outer_files.is_empty()
        {
            let name = self.sources.real_name(self.file.lexer.position() - 1);
            self.once_only.entry(name.to_owned()).or_insert(Once::Guard(guard));
        }
        self.outer_files.pop().map(|outer| self.file = outer).is_some()
    }

    /// Past the limit the line ends early, and [`Self::next_raw`] then refuses the source.
    fn next_in_line(&mut self) -> Token {
        let token = self.file.lexer.next_in_line(self.sources.text(), self.symbols);
        self.read_tokens += 1;
        if self.read_tokens <= limits::TOKENS { token } else { Token { kind: Kind::End, ..token } }
    }

    fn tokens_of_line(&mut self) -> Vec<Token> {
        std::iter::from_fn(|| Some(self.next_in_line()).filter(|token| token.kind != Kind::End))
            .collect()
    }
}
