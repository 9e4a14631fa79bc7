//! What is done with the input, and the flags that choose it.

use crate::{Compiled, Compiler, Error, Input, Options};
use clap::Args;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Task {
    #[default]
    Compile,
    Preprocess,
    RootSignature,
    /// fxc's `/dumpbin`.
    Dump,
}

impl Task {
    pub fn run(
        self,
        compiler: &mut Compiler,
        input: Input<'_>,
        options: &Options,
    ) -> Result<Compiled, Error> {
        match self {
            Task::Compile => compiler.compile(input, options),
            Task::Preprocess => crate::preprocess(input, options),
            Task::RootSignature => crate::compile_root_signature(input, options),
            Task::Dump => crate::strip(input.bytes(), options),
        }
    }
}

#[derive(Args)]
pub struct TaskFlags {
    /// Write the preprocessed HLSL and stop
    #[arg(short = 'P', long)]
    preprocess: bool,
    /// Compile only the root signature in the macro that -E names
    #[arg(long, conflicts_with_all = ["preprocess", "profile"])]
    root_signature: bool,
    /// Write the bytecode that is read as it is, less what is stripped
    #[arg(long, conflicts_with_all = ["preprocess", "root_signature"])]
    dump: bool,
}

impl TaskFlags {
    pub fn task(&self) -> Option<Task> {
        let asked = [
            (self.preprocess, Task::Preprocess),
            (self.root_signature, Task::RootSignature),
            (self.dump, Task::Dump),
        ];
        asked.into_iter().find(|it| it.0).map(|it| it.1)
    }
}
