//! From words to a [`Request`].

use super::Request;
use super::scope::Scope;
use super::settings::Settings;
use super::spellings::Spellings;
use super::task::{Task, TaskFlags};
use super::values;
use super::warnings::Warnings;
use clap::error::{ContextKind, ErrorKind};
use clap::{CommandFactory, Parser};
use std::ffi::OsString;
use std::sync::LazyLock;

#[derive(Parser)]
#[command(no_binary_name = true, args_override_self = true, disable_help_flag = true)]
struct Flags {
    #[command(flatten)]
    task: TaskFlags,
    #[command(flatten)]
    warnings: Warnings,
    #[command(flatten)]
    settings: Settings,
}

static OURS: LazyLock<clap::Command> = LazyLock::new(|| {
    let mut command = Flags::command();
    command.build();
    command
});

static SPELLINGS: Spellings = Spellings { ours: &OURS, exists: |_| false };

/// Why a list of flags was refused.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct ArgumentError(String);

impl ArgumentError {
    fn explain(error: &clap::Error) -> ArgumentError {
        let unknown = error.get(ContextKind::InvalidArg);
        let Some(word) = unknown.filter(|_| error.kind() == ErrorKind::UnknownArgument) else {
            let text = error.to_string();
            let paragraph = text.trim_start_matches("error: ").split("\n\n").next();
            return ArgumentError(paragraph.unwrap_or_default().trim_end().replace("\n ", ""));
        };
        let hint = error.get(ContextKind::SuggestedArg).map(|it| format!("; did you mean {it}?"));
        ArgumentError(format!(
            "`{word}` is not an option of the library, which takes no inputs, outputs, stages or outside tools as arguments{}",
            hint.unwrap_or_default()
        ))
    }
}

impl Request {
    /// Reads flags in our spelling, fxc's or DXC's, with one word in each string.
    ///
    /// Inputs, outputs, `--stage`, `--validate`, `-O`, the flags for messages and `@FILE` are the
    /// command's own, and are errors here.
    pub fn parse(
        arguments: impl IntoIterator<Item = impl AsRef<str>>,
    ) -> Result<Request, ArgumentError> {
        let mut request = Request::default();
        request.add(arguments)?;
        Ok(request)
    }

    /// Reads more flags, which override the earlier ones. An error changes nothing.
    pub fn add(
        &mut self,
        arguments: impl IntoIterator<Item = impl AsRef<str>>,
    ) -> Result<(), ArgumentError> {
        let words: Vec<OsString> = arguments.into_iter().map(|word| word.as_ref().into()).collect();
        words.iter().filter_map(|word| word.to_str()).try_for_each(check_is_one_word)?;
        let words = SPELLINGS.translate_flags(words).map_err(ArgumentError)?;
        let Flags { task, warnings, settings } =
            Flags::try_parse_from(words).map_err(|error| ArgumentError::explain(&error))?;
        // A profile takes the place of `-T rootsig_1_1`.
        if settings.profile.is_some() && self.task == Task::RootSignature {
            self.task = Task::Compile;
        }
        settings.apply(&mut self.options, &mut self.effect);
        self.stated.extend(settings.stated());
        self.include.extend(settings.include);
        self.task = task.task().unwrap_or(self.task);
        self.warnings.add(warnings);
        Ok(())
    }

    /// Does what `-D NAME=VALUE` does, without the time that reading flags takes.
    pub fn define(&mut self, name: &str, value: &str) -> Result<(), ArgumentError> {
        let (name, value) = values::define(&format!("{name}={value}"))
            .map_err(|reason| ArgumentError(format!("`{name}`: {reason}")))?;
        self.options.define(&name, Some(&value));
        self.stated.insert(("-D", Scope::Hlsl));
        Ok(())
    }
}

/// No shell has split these words, and `-I include` would name a folder that starts with a space.
fn check_is_one_word(word: &str) -> Result<(), ArgumentError> {
    match word.split_once(' ') {
        Some((flag, _)) if SPELLINGS.takes_value(flag.as_ref()) => {
            Err(ArgumentError(format!("`{word}`: give {flag} and its value as two strings")))
        }
        _ => Ok(()),
    }
}
