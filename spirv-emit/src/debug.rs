//! Source-level debug information: the text of each file, and the line of each instruction.

use crate::limits;
use crate::section::{Id, Section};
use crate::writer::Writer;
use dxbc_ir::{Span, Value};
use foldhash::HashMap;
use spirv::{Op, SourceLanguage};

/// The HLSL that a module was made from, for a debugger such as RenderDoc.
pub struct DebugSource<'a> {
    /// The name and the text of each file, the main one first. Those of one name are one file.
    pub files: Vec<(&'a str, &'a str)>,
    /// The shader model, such as 510 for 5.1.
    pub version: u32,
    /// Where in those files a span is.
    pub position_of: &'a dyn Fn(Span) -> Option<SourcePosition>,
}

/// A place in one of [`DebugSource::files`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SourcePosition {
    /// The file's index among them.
    pub file: usize,
    /// The line, from 1.
    pub line: u32,
    /// The column, from 1.
    pub column: u32,
}

/// Writes the debug information of one module.
pub(crate) struct Lines<'a> {
    source: &'a DebugSource<'a>,
    file_ids: Vec<Id>,
    /// The `OpString`s and `OpSource`s.
    pub(crate) section: Section,
    last: Option<Line>,
}

/// An `OpLine` that was written. It holds until the next one, or to the end of its block.
struct Line {
    operands: [u32; 3],
    block: Id,
    /// The length of the code just after it.
    end: usize,
}

const LINE_WORDS: usize = 4;

impl<'a> Writer<'a> {
    pub(crate) fn describe_source(&mut self, source: &'a DebugSource<'a>) {
        let (mut by_name, mut section) = (HashMap::default(), Section::default());
        let declare = |&(name, text): &(&'a str, &str)| {
            *by_name.entry(name).or_insert_with(|| {
                let id = self.new_id();
                section.text(Op::String, &[id], name, &[]);
                let operands = [SourceLanguage::HLSL as u32, source.version, id];
                // WebGPU's naga cannot read `OpSourceContinued`.
                match self.options.for_wgpu && text.len() > limits::NAME_BYTES {
                    true => section.op(Op::Source, operands),
                    false => write_text(&mut section, operands, text),
                }
                id
            })
        };
        let file_ids = source.files.iter().map(declare).collect();
        self.lines = Some(Lines { source, file_ids, section, last: None });
    }

    /// Says where the code that is written next comes from.
    #[cold]
    pub(crate) fn mark_line(&mut self, value: Value) -> Option<()> {
        let (lines, block, code) = (self.lines.as_mut()?, self.block?, &mut self.out.code);
        let position = (lines.source.position_of)(self.module.span(value)?)?;
        let operands = [*lines.file_ids.get(position.file)?, position.line, position.column];
        match lines.last.as_ref().filter(|last| last.block == block) {
            Some(last) if last.operands == operands => return None,
            // No instruction came of that line.
            Some(last) if last.end == code.words.len() => {
                code.words.truncate(last.end - LINE_WORDS)
            }
            _ => {}
        }
        code.op(Op::Line, operands);
        lines.last = Some(Line { operands, block, end: code.words.len() });
        Some(())
    }
}

/// An `OpSource`, and as many `OpSourceContinued` as the limit on a string makes necessary.
fn write_text(section: &mut Section, operands: [u32; 3], text: &str) {
    // A NUL would end the string.
    let text = text.replace('\0', " ");
    let (first, mut rest) = split_string(&text);
    section.text(Op::Source, &operands, first, &[]);
    while !rest.is_empty() {
        let (part, after) = split_string(rest);
        section.text(Op::SourceContinued, &[], part, &[]);
        rest = after;
    }
}

fn split_string(text: &str) -> (&str, &str) {
    let longest = text.len().min(limits::NAME_BYTES);
    (0..=longest).rev().find_map(|at| text.split_at_checked(at)).unwrap_or((text, ""))
}
