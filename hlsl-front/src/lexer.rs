//! Cuts text into tokens. It accepts anything: the parser complains about what it cannot use.

use std::hint::select_unpredictable;
use std::ops::Range;

use crate::lexed::Replay;
use crate::source::Span;
use crate::symbol::{Symbol, Symbols};
use crate::token::{Kind, Spacing, Token};

/// What a byte can be.
#[derive(Clone, Copy, PartialEq)]
enum Class {
    /// Also `_`.
    Letter,
    Digit,
    /// It is a token by itself, whatever follows.
    Single,
    Other,
    /// It may be the second byte of an operator.
    Joining,
    Blank,
    NewLine,
    /// Either slash, which may start a comment or join two lines.
    Slash,
}

static CLASSES: [Class; 256] = {
    let (mut classes, mut byte) = ([Class::Other; 256], 0u8);
    while byte.is_ascii() {
        classes[byte as usize] = match byte {
            b'a'..=b'z' | b'A'..=b'Z' | b'_' => Class::Letter,
            b'0'..=b'9' => Class::Digit,
            b'(' | b')' | b'[' | b']' | b'{' | b'}' | b',' | b';' => Class::Single,
            b'=' | b'+' | b'-' | b'&' | b'|' | b'<' | b'>' | b':' | b'.' | b'#' => Class::Joining,
            b' ' | b'\t' | 0x0b | 0x0c => Class::Blank,
            b'\n' | b'\r' => Class::NewLine,
            b'/' | b'\\' => Class::Slash,
            _ => Class::Other,
        };
        byte += 1;
    }
    classes
};

/// A position in one file. The text is passed to each call, because includes add to it.
pub(crate) struct Lexer {
    at: usize,
    end: usize,
    at_line_start: bool,
    replay: Option<Replay>,
    /// Where a comment starts that runs to the end of the file.
    pub(crate) open_comment: Option<Span>,
    /// The first backslash that ends a comment which was not UTF-8.
    pub(crate) doubtful_backslash: Option<Span>,
}

impl Lexer {
    pub(crate) fn new(range: Range<u32>) -> Self {
        let (at, end) = (range.start as usize, range.end as usize);
        let (replay, open_comment, doubtful_backslash) = (None, None, None);
        Self { at, end, at_line_start: true, replay, open_comment, doubtful_backslash }
    }

    /// As [`Self::new`], for a file whose tokens may be known already.
    pub(crate) fn replaying(range: Range<u32>, replay: Option<Replay>) -> Self {
        Self { replay, ..Self::new(range) }
    }

    pub(crate) fn position(&self) -> u32 {
        self.at as u32
    }

    /// The next token, or [`Kind::End`] at the end of the file.
    pub(crate) fn next(&mut self, text: &str, symbols: &mut Symbols) -> Token {
        self.token(text, symbols, true)
    }

    /// The next token of this line, or [`Kind::End`].
    pub(crate) fn next_in_line(&mut self, text: &str, symbols: &mut Symbols) -> Token {
        self.token(text, symbols, false)
    }

    /// Whether `byte` is next, after nothing but blanks.
    pub(crate) fn is_before(&self, text: &str, byte: u8) -> bool {
        let mut rest = text.as_bytes()[self.at..self.end].iter();
        rest.find(|&&it| CLASSES[usize::from(it)] != Class::Blank) == Some(&byte)
    }

    /// Moves to the end of this line.
    pub(crate) fn skip_line(&mut self, text: &str) {
        let bytes = &text.as_bytes()[..self.end];
        let matters = |byte| is_newline(byte) | (byte == b'/') | (byte == b'\\') | (byte == b'"');
        loop {
            self.at = run_end(bytes, self.at, |byte| !matters(byte));
            self.at = match bytes.get(self.at) {
                None | Some(b'\n' | b'\r') => return,
                Some(b'"') => quoted_end(bytes, self.at),
                Some(_) => self.comment_or_splice_end(bytes, self.at).unwrap_or(self.at + 1),
            };
        }
    }

    /// Moves to the end of this line and returns what it passed.
    pub(crate) fn rest_of_line<'a>(&mut self, text: &'a str) -> &'a str {
        let bytes = &text.as_bytes()[..self.end];
        self.skip_space(bytes, false);
        let (start, mut end) = (self.at, self.at);
        while let Some(&byte) = bytes.get(self.at).filter(|&&byte| !is_newline(byte)) {
            self.at = if byte == b'"' { quoted_end(bytes, self.at) } else { self.at + 1 };
            end = self.at;
            self.skip_space(bytes, false);
        }
        &text[start..end]
    }

    /// Passes over lines until one starts with `#`, or the file ends.
    pub(crate) fn skip_to_directive(&mut self, text: &str) {
        let bytes = &text.as_bytes()[..self.end];
        loop {
            self.skip_space(bytes, true);
            if bytes.get(self.at).is_none_or(|&byte| byte == b'#' && self.at_line_start) {
                return;
            }
            self.skip_line(text);
        }
    }

    /// Gives tokens to `take`, up to one that it refuses, a `#` or anything unusual. [`Self::next`]
    /// then reads that one.
    #[inline(always)]
    pub(crate) fn feed(
        &mut self,
        text: &str,
        symbols: &mut Symbols,
        mut take: impl FnMut(Token, &Symbols) -> bool,
    ) {
        let end = match &mut self.replay {
            Some(replay) if !self.at_line_start => {
                replay.feed(self.at, |token| token.kind != Kind::Hash && take(token, symbols))
            }
            Some(_) => return,
            None => self.feed_from_text(text, symbols, take),
        };
        self.at_line_start &= end == self.at;
        self.at = end;
    }

    /// Gives the end of the last token that was taken.
    #[inline(always)]
    fn feed_from_text(
        &mut self,
        text: &str,
        symbols: &mut Symbols,
        mut take: impl FnMut(Token, &Symbols) -> bool,
    ) -> usize {
        let bytes = &text.as_bytes()[..self.end];
        let (mut start, mut taken_end) = (self.at, self.at);
        let mut spacing = if self.at_line_start { Spacing::NewLine } else { Spacing::Joined };
        while let Some(&byte) = bytes.get(start) {
            let class = CLASSES[usize::from(byte)];
            let (kind, end) = if class == Class::Letter {
                (Kind::Word, run_end(bytes, start, is_in_word))
            } else if class == Class::Single {
                (Kind::OF_BYTE[usize::from(byte)], start + 1)
            } else if let Some((end, space)) = self.space_at(bytes, start) {
                (start, spacing) = (end, spacing.max(space));
                continue;
            } else {
                scan(bytes, start)
            };
            let symbol = match kind {
                Kind::Word | Kind::Number if bytes.get(end) != Some(&b'\\') => {
                    symbols.intern_part(text, start..end)
                }
                Kind::Word | Kind::Number | Kind::String | Kind::Character | Kind::Stray => break,
                Kind::Hash => break,
                _ => Symbol::EMPTY,
            };
            let span = Span { start: start as u32, end: end as u32 };
            if !take(Token { spacing, ..Token::new(kind, symbol, span) }, symbols) {
                break;
            }
            // Whether a blank follows is more than the processor can guess.
            let is_spaced = bytes.get(end) == Some(&b' ');
            start = select_unpredictable(is_spaced, end + 1, end);
            spacing = select_unpredictable(is_spaced, Spacing::Space, Spacing::Joined);
            taken_end = end;
        }
        taken_end
    }

    /// The end and the kind of the blank, line break or comment at `at`, if there is one.
    #[inline(always)]
    fn space_at(&mut self, bytes: &[u8], at: usize) -> Option<(usize, Spacing)> {
        match CLASSES[usize::from(*bytes.get(at)?)] {
            Class::Blank => Some((at + 1, Spacing::Space)),
            Class::NewLine => Some((indentation_end(bytes, at), Spacing::NewLine)),
            Class::Slash => Some((self.comment_or_splice_end(bytes, at)?, Spacing::Space)),
            _ => None,
        }
    }

    #[inline(never)]
    fn token(&mut self, text: &str, symbols: &mut Symbols, cross_lines: bool) -> Token {
        if let Some(replay) = self.replay.as_mut().filter(|_| !self.at_line_start)
            && let Some(token) = replay.next(self.at, cross_lines)
        {
            self.at = token.span.end as usize;
            return token;
        }
        let bytes = &text.as_bytes()[..self.end];
        let previous_end = self.at;
        self.skip_space(bytes, cross_lines);
        let start = self.at;
        let (kind, end) = scan(bytes, start);
        self.at = end;
        let symbol = match kind {
            Kind::Word if bytes.get(end) == Some(&b'\\') => self.spliced_word(text, start, symbols),
            Kind::Word | Kind::Number | Kind::String | Kind::Character | Kind::Stray => {
                symbols.intern_part(text, start..end)
            }
            _ => Symbol::EMPTY,
        };
        let spacing = match std::mem::take(&mut self.at_line_start) {
            true => Spacing::NewLine,
            false if start == previous_end => Spacing::Joined,
            false => Spacing::Space,
        };
        let span = Span { start: start as u32, end: self.at as u32 };
        Token { spacing, ..Token::new(kind, symbol, span) }
    }

    /// A word may go on after a backslash at the end of a line.
    #[cold]
    fn spliced_word(&mut self, text: &str, start: usize, symbols: &mut Symbols) -> Symbol {
        let bytes = &text.as_bytes()[..self.end];
        let mut word = text[start..self.at].to_owned();
        while let Some(next) = splice_end(bytes, self.at).filter(|&at| word_end(bytes, at) > at) {
            self.at = word_end(bytes, next);
            word.push_str(&text[next..self.at]);
        }
        symbols.intern(&word)
    }

    #[inline(always)]
    fn skip_space(&mut self, bytes: &[u8], cross_lines: bool) {
        while let Some((end, space)) = self.space_at(bytes, self.at)
            && (cross_lines || space != Spacing::NewLine)
        {
            self.at = end;
            self.at_line_start |= space == Spacing::NewLine;
        }
    }

    #[inline(never)]
    fn comment_or_splice_end(&mut self, bytes: &[u8], at: usize) -> Option<usize> {
        match bytes[at..] {
            [b'/', b'/', ..] => Some(self.line_comment_end(bytes, at)),
            [b'/', b'*', ..] => Some(self.block_comment_end(bytes, at)),
            _ => splice_end(bytes, at),
        }
    }

    fn line_comment_end(&mut self, bytes: &[u8], mut at: usize) -> usize {
        loop {
            let Some(end) = line_end(bytes, at) else { return bytes.len() };
            let Some(next_line) = splice_end(bytes, end - 1) else { return end };
            if may_end_in_half_a_character(&bytes[at..end - 1]) {
                let backslash = Span { start: end as u32 - 1, end: end as u32 };
                self.doubtful_backslash.get_or_insert(backslash);
                return end;
            }
            at = next_line;
        }
    }

    fn block_comment_end(&mut self, bytes: &[u8], start: usize) -> usize {
        let mut slash = start + 2;
        while let Some(next) = find(bytes, slash + 1, |byte| byte == b'/') {
            if bytes[next - 1] == b'*' {
                return next + 1;
            }
            slash = next;
        }
        self.open_comment = Some(Span { start: start as u32, end: start as u32 + 2 });
        bytes.len()
    }
}

/// The end of the bytes from `start` on that `belong`. A block is tested without a branch, which
/// vectorises, and spares the wrong guess at where a loop over bytes ends.
#[inline(always)]
fn run_end(bytes: &[u8], start: usize, belongs: impl Fn(u8) -> bool) -> usize {
    let mut at = start;
    while let Some(block) = bytes[at..].first_chunk::<16>() {
        let mut stops = [0; 16];
        for (stop, &byte) in stops.iter_mut().zip(block) {
            *stop = if belongs(byte) { 0 } else { u8::MAX };
        }
        let stops = u128::from_le_bytes(stops);
        if stops != 0 {
            return at + stops.trailing_zeros() as usize / 8;
        }
        at += block.len();
    }
    at + bytes[at..].iter().take_while(|&&byte| belongs(byte)).count()
}

/// The first wanted byte from `start` on.
#[inline(always)]
fn find(bytes: &[u8], start: usize, is_wanted: impl Fn(u8) -> bool) -> Option<usize> {
    let end = run_end(bytes, start.min(bytes.len()), |byte| !is_wanted(byte));
    (end < bytes.len()).then_some(end)
}

/// Passes line breaks, and the spaces and tabs after them.
#[inline(never)]
fn indentation_end(bytes: &[u8], start: usize) -> usize {
    run_end(bytes, start, |byte| is_newline(byte) | (byte == b' ') | (byte == b'\t'))
}

/// The first line break from `start` on.
#[inline(never)]
pub(crate) fn line_end(bytes: &[u8], start: usize) -> Option<usize> {
    find(bytes, start, is_newline)
}

fn is_newline(byte: u8) -> bool {
    (byte == b'\n') | (byte == b'\r')
}

/// Where the next line starts, if a backslash at `at` ends this one.
fn splice_end(bytes: &[u8], at: usize) -> Option<usize> {
    match bytes.get(at..)? {
        [b'\\', b'\r', b'\n', ..] => Some(at + 3),
        [b'\\', b'\n' | b'\r', ..] => Some(at + 2),
        _ => None,
    }
}

/// In Shift-JIS, the second byte of a character can be that of a backslash.
#[cold]
fn may_end_in_half_a_character(line: &[u8]) -> bool {
    line.last().is_some_and(|byte| !byte.is_ascii())
        && line.windows(3).any(|it| it == "\u{fffd}".as_bytes())
}

#[inline(never)]
fn word_end(bytes: &[u8], start: usize) -> usize {
    run_end(bytes, start, is_in_word)
}

#[inline(always)]
fn is_in_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() | (byte == b'_')
}

/// A dot that follows the fraction starts a swizzle: `1.0.xx`, `2..xx`, `1.xx`.
#[inline(never)]
fn number_end(bytes: &[u8], start: usize) -> usize {
    let is_hex = matches!(bytes[start..], [b'0', b'x' | b'X', ..]);
    let mut end = word_end(bytes, start);
    if !is_hex && bytes[start..end].iter().all(u8::is_ascii_digit) {
        end = match bytes[end..] {
            [b'.', b'x' | b'r', ..] => end,
            [b'.', b'#', ..] => word_end(bytes, end + 2),
            [b'.', ..] => word_end(bytes, end + 1),
            _ => end,
        };
    }
    match bytes[end - 1..] {
        [b'e' | b'E', b'+' | b'-', b'0'..=b'9', ..] if !is_hex => word_end(bytes, end + 1),
        _ => end,
    }
}

/// The end of a string or character that opens at `start`. An open one stops with its line.
fn quoted_end(bytes: &[u8], start: usize) -> usize {
    let mut at = start + 1;
    while let Some(&byte) = bytes.get(at).filter(|&&byte| !is_newline(byte)) {
        if byte == bytes[start] {
            return at + 1;
        }
        at = splice_end(bytes, at).unwrap_or(at + if byte == b'\\' { 2 } else { 1 });
    }
    at.min(bytes.len())
}

/// The kind and end of the token at `start`.
#[inline(always)]
pub(crate) fn scan(bytes: &[u8], start: usize) -> (Kind, usize) {
    let class_at = |at: usize| bytes.get(at).map_or(Class::NewLine, |&it| CLASSES[usize::from(it)]);
    let kind = match class_at(start) {
        Class::Letter => return (Kind::Word, word_end(bytes, start + 1)),
        Class::Digit => Kind::Number,
        Class::NewLine => return (Kind::End, start),
        _ => Kind::OF_BYTE[usize::from(bytes[start])],
    };
    match (kind, class_at(start + 1)) {
        (Kind::Number, _) | (Kind::Dot, Class::Digit) => (Kind::Number, number_end(bytes, start)),
        (Kind::Stray, _) => quoted_or_stray(bytes, start),
        (_, Class::Joining) => match long_operator(&bytes[start..]) {
            Some(kind) => (kind, start + kind.spelling().len()),
            None => (kind, start + 1),
        },
        _ => (kind, start + 1),
    }
}

#[cold]
fn quoted_or_stray(bytes: &[u8], start: usize) -> (Kind, usize) {
    match bytes[start..] {
        [b'"', ..] => (Kind::String, quoted_end(bytes, start)),
        [b'\'', b'\\', b' '..=b'~', ref rest @ ..]
            if rest.get(escape_digits(bytes[start + 2], rest)) == Some(&b'\'') =>
        {
            (Kind::Character, start + 4 + escape_digits(bytes[start + 2], rest))
        }
        [b'\'', b' '..=b'~', b'\'', ..] => (Kind::Character, start + 3),
        // The first byte of a character in UTF-8 gives its length.
        _ => (Kind::Stray, start + bytes[start].leading_ones().max(1) as usize),
    }
}

/// How many bytes of `rest` belong to an escape such as `\x41` or `\101` that starts with `first`.
fn escape_digits(first: u8, rest: &[u8]) -> usize {
    let (radix, most) = match first {
        b'x' => (16, 8),
        b'0'..=b'7' => (8, 2),
        _ => return 0,
    };
    rest.iter().take(most).take_while(|&&byte| char::from(byte).is_digit(radix)).count()
}

#[inline(never)]
fn long_operator(bytes: &[u8]) -> Option<Kind> {
    Some(match bytes {
        [b':', b':', ..] => Kind::ColonColon,
        [b'.', b'.', b'.', ..] => Kind::Ellipsis,
        [b'+', b'+', ..] => Kind::PlusPlus,
        [b'+', b'=', ..] => Kind::PlusEqual,
        [b'-', b'-', ..] => Kind::MinusMinus,
        [b'-', b'=', ..] => Kind::MinusEqual,
        [b'*', b'=', ..] => Kind::StarEqual,
        [b'/', b'=', ..] => Kind::SlashEqual,
        [b'%', b'=', ..] => Kind::PercentEqual,
        [b'&', b'&', ..] => Kind::AndAnd,
        [b'&', b'=', ..] => Kind::AmpersandEqual,
        [b'|', b'|', ..] => Kind::BarBar,
        [b'|', b'=', ..] => Kind::BarEqual,
        [b'^', b'=', ..] => Kind::CaretEqual,
        [b'!', b'=', ..] => Kind::BangEqual,
        [b'=', b'=', ..] => Kind::EqualEqual,
        [b'<', b'<', b'=', ..] => Kind::ShiftLeftEqual,
        [b'<', b'<', ..] => Kind::ShiftLeft,
        [b'<', b'=', ..] => Kind::LessEqual,
        [b'>', b'>', b'=', ..] => Kind::ShiftRightEqual,
        [b'>', b'>', ..] => Kind::ShiftRight,
        [b'>', b'=', ..] => Kind::GreaterEqual,
        [b'#', b'#', ..] => Kind::HashHash,
        _ => return None,
    })
}
