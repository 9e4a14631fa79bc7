//! Response files: `@FILE` stands for the arguments in the file.

use super::SPELLINGS;
use crate::files::{Files, Identity};
use crate::messages::Failure;
use std::ffi::OsString;
use std::path::Path;

/// Files that each name the next one twice would otherwise take for ever.
const MAX_FILES: usize = 1_000;

pub(crate) fn expand(arguments: Vec<OsString>, files: &Files) -> Result<Vec<OsString>, Failure> {
    let mut expansion =
        Expansion { files, open: Vec::new(), count: 0, arguments: Vec::new(), is_literal: false };
    arguments.into_iter().try_for_each(|argument| expansion.add(argument))?;
    Ok(expansion.arguments)
}

struct Expansion<'a> {
    files: &'a Files,
    /// The files being read, outermost first.
    open: Vec<Identity>,
    count: usize,
    arguments: Vec<OsString>,
    /// Whether `--` has been seen.
    is_literal: bool,
}

impl Expansion<'_> {
    fn add(&mut self, argument: OsString) -> Result<(), Failure> {
        let is_value = || self.arguments.last().is_some_and(|flag| SPELLINGS.takes_value(flag));
        match argument
            .to_str()
            .and_then(|text| text.strip_prefix('@'))
            .filter(|name| !name.is_empty())
        {
            Some(name) if !self.is_literal && !Path::new(&argument).exists() && !is_value() => {
                self.add_file(&SPELLINGS.input_path(name.into()))
            }
            _ => {
                self.is_literal |= argument == "--";
                self.arguments.push(argument);
                Ok(())
            }
        }
    }

    fn add_file(&mut self, path: &Path) -> Result<(), Failure> {
        let wrong = |reason: &str| Failure::Call(format!("@{}: {reason}", path.display()));
        let identity = Identity::of(path);
        if self.open.contains(&identity) {
            return Err(wrong("this response file leads back to itself"));
        }
        self.count += 1;
        if self.count > MAX_FILES {
            return Err(wrong(&format!("this is past the limit of {MAX_FILES} response files")));
        }
        let text = self.files.read(path).map(|bytes| crate::files::text(&bytes))?.map_err(wrong)?;
        self.open.push(identity);
        let lines = text.lines().filter(|line| !line.trim_start().starts_with('#'));
        lines.flat_map(winsplit::split).try_for_each(|argument| self.add(argument.into()))?;
        self.open.pop();
        Ok(())
    }
}
