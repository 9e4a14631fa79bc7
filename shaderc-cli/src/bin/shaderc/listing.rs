//! `dis` and `asm`.

use crate::files::Files;
use crate::flags::{Disassemble, Paths};
use crate::messages::Failure;
use shaderc_cli::{Checksum, Floats};

pub(crate) fn disassemble(arguments: &Disassemble, files: &Files) -> Result<(), Failure> {
    let Disassemble { paths: Paths { input, output }, lossless, no_checksum } = arguments;
    let bytes = files.read(input)?;
    let floats = if *lossless { Floats::Exact } else { Floats::SixDecimals };
    let checksum = if *no_checksum { Checksum::Ignore } else { Checksum::Verify };
    let listing = shaderc_cli::disassemble(&bytes, checksum, floats)
        .map_err(|error| Failure::File(input.clone(), error.diagnostics))?;
    files.write(output.as_deref(), listing.into())
}

pub(crate) fn assemble(Paths { input, output }: &Paths, files: &Files) -> Result<(), Failure> {
    let bytes = files.read(input)?;
    let (listing, ..) = encoding_rs::UTF_8.decode(&bytes);
    let bytecode =
        dxbc_parse::text::assemble(&listing).map_err(|error| Failure::new(input, error))?;
    files.write(output.as_deref(), bytecode)
}
