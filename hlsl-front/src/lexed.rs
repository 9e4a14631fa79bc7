//! The tokens of the files that one compilation after another reads, such as a build's headers.
//!
//! What the lexer reads from the end of a token on depends on nothing but the text. So wherever it
//! stands at the end of a kept token, it may take the next kept one. Anywhere else, as after a skipped
//! branch, it reads the text until it is in step again.

use std::ops::Range;
use std::sync::Arc;

use crate::lexer::Lexer;
use crate::source::Span;
use crate::symbol::Symbols;
use crate::token::{Kind, Spacing, Token};

/// The most text whose tokens are kept. They take about four times as much memory.
const KEPT_BYTES: usize = 4 << 20;
/// How many more symbols may be kept than the last compilation had tokens. Tables by symbol are filled
/// anew for each compilation, which should not cost more than reading it does.
const SPARE_SYMBOLS: usize = 8192;

/// Its tokens name symbols, so it is cleared whenever those are.
#[derive(Default)]
pub(crate) struct LexedFiles {
    /// By name. Most files are read only once, so each is `None` until it is read again.
    files: foldhash::HashMap<String, Option<Lexed>>,
    bytes: usize,
}

struct Lexed {
    text: String,
    /// Their spans count from the start of the file.
    tokens: Arc<[Token]>,
}

impl LexedFiles {
    /// Whether these files and the `symbols` may stay, after a compilation of `last_tokens`. A NUL
    /// among the symbols is an error, which is not the next compilation's.
    pub(crate) fn are_worth_keeping(&self, symbols: &Symbols, last_tokens: usize) -> bool {
        !self.files.is_empty()
            && symbols.count() <= SPARE_SYMBOLS + last_tokens
            && symbols.find("\0").is_none()
    }

    /// The tokens of the file that is this `range` of all `text`, unless it is new or there is no room.
    pub(crate) fn replay(
        &mut self,
        name: &str,
        text: &str,
        range: Range<u32>,
        symbols: &mut Symbols,
    ) -> Option<Replay> {
        let own_text = &text[range.start as usize..range.end as usize];
        let Some(kept) = self.files.get_mut(name) else {
            self.files.insert(name.to_owned(), None);
            return None;
        };
        // A NUL is allowed in a branch that is skipped, so it must not become a symbol.
        if kept.is_none() && self.bytes + own_text.len() <= KEPT_BYTES && !own_text.contains('\0') {
            self.bytes += own_text.len();
            *kept = Some(Lexed { text: own_text.to_owned(), tokens: lex(text, &range, symbols) });
        }
        let Lexed { tokens, .. } = kept.as_ref().filter(|it| it.text == own_text)?;
        Some(Replay { tokens: tokens.clone(), file_start: range.start, next: 0 })
    }
}

/// There are none for a file that the lexer warns about, which it must then read itself.
fn lex(text: &str, range: &Range<u32>, symbols: &mut Symbols) -> Arc<[Token]> {
    let (mut lexer, mut tokens) = (Lexer::new(range.clone()), Vec::new());
    loop {
        lexer.feed(text, symbols, |token, _| {
            tokens.push(token);
            true
        });
        match lexer.next(text, symbols) {
            Token { kind: Kind::End, .. } => break,
            token => tokens.push(token),
        }
    }
    if lexer.open_comment.or(lexer.doubtful_backslash).is_some() {
        tokens.clear();
    }
    tokens.into_iter().map(|token| moved(token, range.start.wrapping_neg())).collect()
}

#[inline(always)]
fn moved(token: Token, by: u32) -> Token {
    let Span { start, end } = token.span;
    Token { span: Span { start: start.wrapping_add(by), end: end.wrapping_add(by) }, ..token }
}

/// The kept tokens of a file that is being read.
pub(crate) struct Replay {
    tokens: Arc<[Token]>,
    file_start: u32,
    /// The token that is most likely to be wanted next.
    next: usize,
}

impl Replay {
    /// Moves to the token after the one that ends at `at`, and says whether one does.
    #[inline(always)]
    fn seek(&mut self, at: usize) -> bool {
        let at = at as u32 - self.file_start;
        let follows =
            |next: usize| next.checked_sub(1).is_some_and(|last| self.tokens[last].span.end == at);
        follows(self.next) || {
            let next = self.tokens.partition_point(|token| token.span.end <= at);
            let is_in_step = follows(next);
            self.next = next;
            is_in_step
        }
    }

    /// The token after `at`, if it is known, and is on the same line or may be on another.
    #[inline(always)]
    pub(crate) fn next(&mut self, at: usize, cross_lines: bool) -> Option<Token> {
        let token = self.seek(at).then(|| self.tokens.get(self.next).copied())??;
        if token.spacing == Spacing::NewLine && !cross_lines {
            return None;
        }
        self.next += 1;
        Some(moved(token, self.file_start))
    }

    /// Gives the known tokens after `at` to `take` until it refuses one, and gives where that leaves off.
    #[inline(always)]
    pub(crate) fn feed(&mut self, at: usize, mut take: impl FnMut(Token) -> bool) -> usize {
        if !self.seek(at) {
            return at;
        }
        let (rest, file_start) = (&self.tokens[self.next..], self.file_start);
        self.next += rest.iter().take_while(|&&token| take(moved(token, file_start))).count();
        (file_start + self.tokens[self.next - 1].span.end) as usize
    }
}
