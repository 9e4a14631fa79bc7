//! The text of every file read, and the way back from a [`Span`] to a file, line and column.

use std::borrow::Cow;
use std::ops::Range;

use dxbc_ir::diagnostic::{Diagnostic, Location, Note};

use crate::Set;
use crate::{lexer, literal};

pub(crate) use dxbc_ir::hlsl::TextRange as Span;

/// Turns a file's bytes into text: UTF-8, or UTF-16 with a byte-order mark.
///
/// Bytes of other encodings become U+FFFD, which is harmless in comments and strings.
pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    #[cfg(not(target_family = "wasm"))]
    let (text, ..) = encoding_rs::UTF_8.decode(bytes);
    #[cfg(target_family = "wasm")]
    let text = encoding::decode(bytes, encoding::DecoderTrap::Replace, encoding::all::UTF_8)
        .0
        .unwrap_or_default()
        .into();
    text
}

/// One inclusion of a file.
struct File {
    /// A part of [`Sources::names`].
    name: Range<usize>,
    range: Range<u32>,
    included_at: Option<Span>,
    line_starts: std::sync::OnceLock<Vec<u32>>,
    line_directives: Vec<LineDirective>,
}

struct LineDirective {
    at: u32,
    next_line: u32,
    file: String,
}

/// The files of one compilation. Spans are offsets into their joined text.
#[derive(Default)]
pub struct Sources {
    text: String,
    names: String,
    files: Vec<File>,
    /// The main file's index. The definitions of the command line come before it.
    main: usize,
    included: Set<String>,
    /// Each macro call in a file, with the name in its `#define`.
    macro_calls: Vec<(Span, Span)>,
}

impl std::fmt::Debug for Sources {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_list().entries(self.files.iter().map(|file| self.name(file))).finish()
    }
}

impl Sources {
    /// The names of the included files, each once, in the order first read.
    pub fn included_files(&self) -> impl Iterator<Item = &str> {
        self.included.iter().map(String::as_str)
    }

    /// The name and the text of each file as often as it was read, the main one first.
    pub fn texts(&self) -> impl Iterator<Item = (&str, &str)> {
        let text = |file: &File| &self.text[file.range.start as usize..file.range.end as usize];
        self.files[self.main..].iter().map(move |file| (self.name(file), text(file)))
    }

    /// Where an offset is in [`Sources::texts`], whatever `#line` directives say: the file's index,
    /// and from 1 the line and the column in bytes.
    pub fn position_in_text(&self, offset: u32) -> Option<(usize, u32, u32)> {
        let index = self.file_index(offset)?;
        let line = self.line_index(&self.files[index], offset);
        let column = offset - self.line_starts(&self.files[index])[line];
        Some((index.checked_sub(self.main)?, line as u32 + 1, column + 1))
    }

    /// Gives a diagnostic about these files its location, and its notes on how that text came to be
    /// compiled.
    pub fn explain(&self, diagnostic: &mut Diagnostic) {
        let note = |(message, span): (&str, Span)| {
            Some(Note { message: message.to_owned(), location: self.locate(span)? })
        };
        diagnostic.location = self.locate(diagnostic.span);
        diagnostic.notes = self.origins(diagnostic.span).filter_map(note).collect();
    }

    /// Where `span` starts, or `None` if it is not in any file.
    pub fn locate(&self, span: Span) -> Option<Location> {
        let (file_name, line) = self.file_and_line(span.start)?;
        let file = self.file_at(span.start)?;
        let line_start = self.line_starts(file)[self.line_index(file, span.start)] as usize;
        let rest = &self.text[line_start..file.range.end as usize];
        let line_text = &rest[..lexer::line_end(rest.as_bytes(), 0).unwrap_or(rest.len())];
        let within = |offset: u32| {
            let offset = (offset as usize).saturating_sub(line_start).min(line_text.len());
            (0..=offset).rev().find(|&at| line_text.is_char_boundary(at)).unwrap_or(0)
        };
        let highlight = within(span.start)..within(span.end.max(span.start));
        Some(Location::new(file_name, line, line_text, highlight))
    }

    /// The file name and line of an offset. Cheaper than [`Sources::locate`].
    pub fn file_and_line(&self, offset: u32) -> Option<(&str, u32)> {
        let file = self.file_at(offset)?;
        let index = self.line_index(file, offset) as u32;
        let before = file.line_directives.partition_point(|directive| directive.at < offset);
        Some(match file.line_directives[..before].last() {
            Some(directive) => {
                let lines_after = index - self.line_index(file, directive.at) as u32;
                (&directive.file, directive.next_line.saturating_add(lines_after).saturating_sub(1))
            }
            None => (self.name(file), index + 1),
        })
    }

    /// How the text at `span` came to be compiled: the macro that made it, then the `#include`
    /// directives that led to it, innermost first. Each comes with a few words that say which.
    fn origins(&self, span: Span) -> impl Iterator<Item = (&'static str, Span)> {
        let call = self.macro_calls.iter().find(|(call, _)| call.start == span.start);
        let definition = call.map(|&(_, definition)| ("in the macro defined here", definition));
        let includes = self.include_sites(span.start).map(|site| ("included from here", site));
        definition.into_iter().chain(includes)
    }

    /// A key that sorts offsets in the order that the preprocessor met them.
    pub(crate) fn reading_order(&self, offset: u32) -> Vec<u32> {
        let mut path = vec![offset];
        path.extend(self.include_sites(offset).map(|site| site.start));
        path.reverse();
        path
    }

    pub(crate) fn clear(&mut self) {
        let Self { text, names, files, main, included, macro_calls } = self;
        text.clear();
        names.clear();
        files.clear();
        *main = 0;
        included.clear();
        macro_calls.clear();
    }

    pub(crate) fn text(&self) -> &str {
        &self.text
    }

    pub(crate) fn add(&mut self, name: &str, text: &str, included_at: Option<Span>) -> Range<u32> {
        // A byte before each file keeps files apart, and leaves offset 0 to mean "nowhere".
        self.text.reserve(text.len() + 1);
        self.text.push('\n');
        let start = self.text.len() as u32;
        let (text, _padding) = literal::split_suffix(text, |byte| matches!(byte, 0 | 0x1a));
        self.text.push_str(text.trim_start_matches('\u{feff}'));
        self.names.push_str(name);
        if included_at.is_some() {
            self.included.insert(name.to_owned());
        } else {
            self.main = self.files.len();
        }
        let range = start..self.text.len() as u32;
        self.files.push(File {
            name: self.names.len() - name.len()..self.names.len(),
            range: range.clone(),
            included_at,
            line_starts: Default::default(),
            line_directives: Vec::new(),
        });
        range
    }

    pub(crate) fn add_line_directive(&mut self, at: u32, next_line: u32, name: Option<&str>) {
        let current = self.file_and_line(at).map(|(file, _)| file);
        let file = name.or(current).unwrap_or_default().to_owned();
        if let Some(index) = self.file_index(at) {
            self.files[index].line_directives.push(LineDirective { at, next_line, file });
        }
    }

    pub(crate) fn add_macro_call(&mut self, call: Span, definition: Span) {
        self.macro_calls.push((call, definition));
    }

    /// The name that the file at `offset` was opened by.
    pub(crate) fn real_name(&self, offset: u32) -> &str {
        self.file_at(offset).map_or("", |file| self.name(file))
    }

    fn name(&self, file: &File) -> &str {
        &self.names[file.name.clone()]
    }

    fn include_sites(&self, offset: u32) -> impl Iterator<Item = Span> {
        let site_of = |offset| self.file_at(offset)?.included_at;
        std::iter::successors(site_of(offset), move |site| site_of(site.start))
    }

    fn file_index(&self, offset: u32) -> Option<usize> {
        let index = self.files.partition_point(|file| file.range.start <= offset).checked_sub(1)?;
        (offset <= self.files[index].range.end).then_some(index)
    }

    fn file_at(&self, offset: u32) -> Option<&File> {
        Some(&self.files[self.file_index(offset)?])
    }

    fn line_starts<'a>(&self, file: &'a File) -> &'a [u32] {
        file.line_starts.get_or_init(|| {
            let bytes = &self.text.as_bytes()[..file.range.end as usize];
            let next_line = |&start: &u32| {
                let end = lexer::line_end(bytes, start as usize)?;
                Some(end as u32 + if bytes[end..].starts_with(b"\r\n") { 2 } else { 1 })
            };
            std::iter::successors(Some(file.range.start), next_line).collect()
        })
    }

    fn line_index(&self, file: &File, offset: u32) -> usize {
        self.line_starts(file).partition_point(|&start| start <= offset) - 1
    }
}

/// The span from the start of `first` to the end of `last`.
pub(crate) fn join(first: Span, last: Span) -> Span {
    Span { start: first.start, end: last.end.max(first.end) }
}
