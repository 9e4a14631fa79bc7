//! Finds the command in a whole command line, so that the flags after it can be translated.

use super::Arguments;
use clap::CommandFactory;
use shaderc_cli::arguments::spellings::Spellings;
use std::ffi::OsString;
use std::path::Path;
use std::sync::LazyLock;

static OURS: LazyLock<clap::Command> = LazyLock::new(|| {
    let mut command = Arguments::command();
    command.build();
    command
});

pub(crate) static SPELLINGS: Spellings = Spellings { ours: &OURS, exists: Path::exists };

/// The commands that take compilation flags.
const COMMANDS: [&str; 5] = ["compile", "fxc", "build", "reflect", "graph"];

/// Translates a whole command line. One that has their flags and no command is for `compile`,
/// unless the program is named `fxc`.
pub(crate) fn translate(mut arguments: Vec<OsString>) -> Result<Vec<OsString>, String> {
    let ours = Arguments::command();
    let program = arguments.first().and_then(|it| Path::new(it).file_stem());
    if program.is_some_and(|name| name.eq_ignore_ascii_case("fxc")) {
        arguments.splice(..1, ["shaderc".into(), "fxc".into()]);
    }
    // Only the flags for messages, which all have values, may come before a command.
    let mut at = 1;
    while let Some(flag) = arguments.get(at).and_then(|it| it.to_str()?.strip_prefix("--")) {
        at += if flag.contains('=') { 1 } else { 2 };
    }
    let word = arguments.get(at).and_then(|it| it.to_str()).unwrap_or_default();
    let is_command = word == "help" || ours.find_subcommand(word).is_some();
    let rest = if COMMANDS.contains(&word) {
        arguments.split_off(at + 1)
    } else if !is_command && arguments.iter().skip(1).any(|it| SPELLINGS.is_theirs(it)) {
        arguments.splice(1.., ["compile".into()]).collect()
    } else {
        return Ok(arguments);
    };
    arguments.extend(SPELLINGS.translate_flags(rest)?);
    Ok(arguments)
}
