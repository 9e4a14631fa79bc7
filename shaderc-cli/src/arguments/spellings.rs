//! Rewrites fxc's and DXC's arguments as ours, before they are parsed.

use super::foreign::{self, Flag, Meaning};
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

/// What settles the arguments that could be read in two ways.
#[derive(Clone, Copy)]
pub struct Spellings {
    /// Our flags, built. Few command lines leave a doubt that only their whole description can settle.
    pub ours: &'static LazyLock<clap::Command>,
    /// Whether there is a file or folder of this name.
    pub exists: fn(&Path) -> bool,
}

impl Spellings {
    /// Translates the arguments after a command.
    pub fn translate_flags(self, arguments: Vec<OsString>) -> Result<Vec<OsString>, String> {
        let (mut rest, mut out) = (arguments.into_iter(), Vec::<OsString>::new());
        let mut follows_theirs = false;
        while let Some(argument) = rest.next() {
            // A value may start with `/`. And a flag that vanished would let the next argument be one.
            let is_value =
                || !follows_theirs && out.last().is_some_and(|it| self.is_our_value_flag(it));
            let typed = argument.to_string_lossy();
            if let Some(flag) = self.theirs(&argument).filter(|_| !is_value()) {
                let name = &typed[..=flag.name.len()];
                let ours = self.translate_flag(&flag, &mut rest);
                out.extend(ours.map_err(|reason| format!("{name}: {reason}"))?);
                follows_theirs = true;
                continue;
            }
            if let Some(reason) = self.fault_of(&typed).filter(|_| !is_value()) {
                return Err(format!("{typed}: {reason}"));
            }
            let is_end_of_flags = argument == "--";
            out.push(argument);
            if is_end_of_flags {
                out.extend(rest.by_ref());
            }
            follows_theirs = false;
        }
        self.name_preprocessed_output(&mut out);
        Ok(out)
    }

    /// fxc's `/P` is followed by the file to write, where there are two.
    fn name_preprocessed_output(self, out: &mut [OsString]) {
        let is_path = |&at: &usize| {
            let is_flag = out[at] != "-" && out[at].as_encoded_bytes().starts_with(b"-");
            !is_flag && !out[..at].last().is_some_and(|flag| self.is_our_value_flag(flag))
        };
        if let Some(at) = (1..out.len()).find(|at| out[at - 1] == "--preprocess" && is_path(at))
            && (0..out.len()).filter(is_path).count() == 2
        {
            out[at] = long("preprocess-to", output_path(out[at].clone()).as_ref());
        }
    }

    /// Whether the argument after this one is its value.
    pub fn takes_value(self, argument: &OsStr) -> bool {
        match self.theirs(argument) {
            Some(flag) => flag.meaning.takes_value() && flag.joined.is_none(),
            None => self.is_our_value_flag(argument),
        }
    }

    pub fn is_theirs(self, argument: &OsStr) -> bool {
        self.theirs(argument).is_some()
    }

    /// The argument as one of their flags. An absolute path also starts with `/`.
    fn theirs(self, argument: &OsStr) -> Option<Flag<'_>> {
        let text = argument.to_str()?;
        let Some(name) = text.strip_prefix('/') else {
            return foreign::find(text.strip_prefix('-').filter(|name| !is_our_short_flags(name))?);
        };
        let word = name.split('=').next().unwrap_or(name);
        let flag =
            foreign::find(name).filter(|it| it.meaning.takes_path() || !word.contains(['/', '.']));
        let top = Path::new(text).components().take(2).collect::<PathBuf>();
        flag.filter(|_| !(self.exists)(&top))
    }

    /// What is wrong with an argument that is none of their flags, if it cannot be one of ours either.
    fn fault_of(self, text: &str) -> Option<&'static str> {
        if ["-od", "-op", "-o0", "-o1", "-o2", "-o3"].contains(&text) {
            return Some(
                "this could be fxc's flag, which has a capital O, or -o and a file's name",
            );
        }
        let is_unknown = match text.strip_prefix('/') {
            Some(name) => !name.contains(['/', '.']) && !(self.exists)(Path::new(text)),
            None => text.strip_prefix('-').is_some_and(|letters| !is_our_short_flags(letters)),
        };
        is_unknown.then_some("there is no such flag")
    }

    /// Our arguments for one of their flags, whose values may come from `rest`.
    fn translate_flag(
        self,
        flag: &Flag<'_>,
        rest: &mut impl Iterator<Item = OsString>,
    ) -> Result<Vec<OsString>, String> {
        let is_no_flag = |next: &OsString| {
            next == "-" || !next.as_encoded_bytes().starts_with(b"-") && self.theirs(next).is_none()
        };
        let mut value = || {
            let value = flag.joined.map(OsString::from).or_else(|| rest.next().filter(is_no_flag));
            value.ok_or("a value must follow")
        };
        Ok(match flag.meaning {
            Meaning::Harmless => Vec::new(),
            Meaning::HarmlessValue => value().map(|_| Vec::new())?,
            Meaning::Switch(ours) => vec![format!("--{ours}").into()],
            Meaning::Value(ours) => vec![long(ours, &value()?)],
            Meaning::Output(ours) => vec![long(ours, output_path(value()?).as_ref())],
            Meaning::Profile => match value()? {
                root if root.to_string_lossy().to_lowercase().starts_with("rootsig_") => {
                    vec!["--root-signature".into(), long("root-version", &root)]
                }
                profile => vec![long("profile", &profile)],
            },
            Meaning::Include => vec![long("include", self.input_path(value()?).as_ref())],
            Meaning::Preprocess => {
                ["--preprocess"].into_iter().chain(flag.joined).map(Into::into).collect()
            }
            Meaning::Values(ours, pattern) => {
                let count = pattern.matches(|letter: char| letter.is_ascii_digit()).count();
                let values = (0..count).map(|_| value()).collect::<Result<Vec<_>, _>>()?;
                vec![long(ours, fill(pattern, &values).as_ref())]
            }
            Meaning::LanguageVersion => match value()?.to_str() {
                Some("2016" | "2017" | "2018") => Vec::new(),
                _ => {
                    return Err(
                        "only 2016, 2017 and 2018, which have fxc's rules, are supported".into()
                    );
                }
            },
            Meaning::Refused(reason) => return Err(reason.into()),
        })
    }

    /// As [`output_path`], unless there is a file of that very name.
    pub fn input_path(self, typed: OsString) -> PathBuf {
        let is_literal =
            !typed.as_encoded_bytes().contains(&b'\\') || (self.exists)(Path::new(&typed));
        if is_literal { typed.into() } else { output_path(typed) }
    }

    fn is_our_value_flag(self, argument: &OsStr) -> bool {
        let flag = argument.to_str().filter(|it| it.starts_with('-') && !it.contains('='));
        flag.is_some_and(|text| {
            let commands = self.ours.get_subcommands().chain([&**self.ours]);
            let flags = commands.flat_map(clap::Command::get_arguments);
            flags.filter(|it| it.get_action().takes_values()).any(|it| {
                it.get_long().is_some_and(|long| text.strip_prefix("--") == Some(long))
                    || it.get_short().is_some_and(|short| text.chars().eq(['-', short]))
            })
        })
    }
}

/// Whether the letters after a `-` are short flags that only we have, as in `-wO` or `-oa.spv`.
fn is_our_short_flags(letters: &str) -> bool {
    let rest = letters.trim_start_matches(['w', 'g', 'O', 'h', 'V']);
    rest.is_empty() || rest == "o" || letters.starts_with(['-', 'o', 'j'])
}

fn long(name: &str, value: &OsStr) -> OsString {
    let mut argument = OsString::from(format!("--{name}="));
    argument.push(value);
    argument
}

fn fill(pattern: &str, values: &[OsString]) -> String {
    let part = |letter: char| match letter.to_digit(10) {
        Some(number) => values[number as usize - 1].to_string_lossy().into_owned(),
        None => letter.to_string(),
    };
    // Where DXC says `all` for the space, we leave it out.
    pattern.chars().map(part).collect::<String>().replace(":all=", "=")
}

/// A path from a Windows script, in which either slash separates folders.
pub fn output_path(typed: OsString) -> PathBuf {
    typed.to_str().map(|text| text.replace('\\', "/").into()).unwrap_or_else(|| typed.into())
}
