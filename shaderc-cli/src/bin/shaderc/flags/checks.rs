//! The flags for what happens between compiling and writing.

use crate::messages::Failure;
use clap::Args;
use shaderc_cli::Diagnostic;
use shaderc_cli::arguments::scope::{self, Scope, Stated};
use shaderc_cli::arguments::warnings::Warnings;
use std::path::Path;

// A doc comment here would open the commands' help.
#[derive(Args, Clone, Copy, Debug, Default)]
#[command(next_help_heading = "Checks")]
pub(crate) struct Checks {
    #[command(flatten)]
    pub(crate) warnings: Warnings,
    /// Check SPIR-V with the installed spirv-val
    #[arg(long)]
    pub(crate) validate: bool,
    /// Optimise SPIR-V with the installed spirv-opt, keeping all bindings
    #[arg(short = 'O', long)]
    pub(crate) optimize: bool,
}

impl Checks {
    /// The warnings about `file` that are to be printed, unless they are errors.
    pub(crate) fn judge(
        self,
        file: &Path,
        warnings: Vec<Diagnostic>,
    ) -> Result<Vec<Diagnostic>, Failure> {
        self.warnings
            .judge(warnings)
            .map_err(|error| Failure::File(file.to_owned(), error.diagnostics))
    }

    pub(crate) fn stated(self) -> Vec<Stated> {
        scope::given(&[
            (self.validate, "--validate", Scope::Spirv),
            (self.optimize, "-O", Scope::Spirv),
        ])
    }

    pub(crate) fn add(&mut self, other: Checks) {
        self.warnings.add(other.warnings);
        self.validate |= other.validate;
        self.optimize |= other.optimize;
    }
}
