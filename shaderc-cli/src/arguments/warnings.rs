//! The flags that say what becomes of warnings.

use crate::{Diagnostic, Error, Severity};
use clap::Args;

#[derive(Args, Clone, Copy, Debug, Default)]
pub struct Warnings {
    /// Fail on a warning
    #[arg(long)]
    pub warnings_as_errors: bool,
    /// Print no warnings
    #[arg(short = 'w', long)]
    pub no_warnings: bool,
}

impl Warnings {
    /// The warnings that are to be shown, unless they are errors.
    pub fn judge(self, mut warnings: Vec<Diagnostic>) -> Result<Vec<Diagnostic>, Error> {
        if self.warnings_as_errors && !warnings.is_empty() {
            warnings.iter_mut().for_each(|warning| warning.severity = Severity::Error);
            let mut error = Error::default();
            error.diagnostics = warnings;
            return Err(error);
        }
        Ok(if self.no_warnings { Vec::new() } else { warnings })
    }

    pub fn add(&mut self, other: Warnings) {
        self.warnings_as_errors |= other.warnings_as_errors;
        self.no_warnings |= other.no_warnings;
    }
}
