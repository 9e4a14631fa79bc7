//! Code as text.

use crate::{Checksum, Error, Floats};
use dxbc_parse::root_signature::RootSignature;
use dxbc_parse::{Container, ErrorKind, sm1};
use spirv_read::Module;

/// The listing of SPIR-V, or of bytecode as fxc writes it.
pub fn disassemble(bytes: &[u8], checksum: Checksum, floats: Floats) -> Result<String, Error> {
    match Module::is_spirv(bytes) {
        true => Ok(Module::from_bytes(bytes).map_err(Error::new)?.to_string()),
        false => of_bytecode(bytes, checksum, floats).map_err(Error::new),
    }
}

/// A container that holds only a root signature is listed as that.
fn of_bytecode(bytes: &[u8], check: Checksum, floats: Floats) -> dxbc_parse::Result<String> {
    if sm1::Shader::is_sm1(bytes) {
        return dxbc_parse::text::disassemble_sm1(&sm1::Shader::parse(bytes)?, floats);
    }
    match Container::parse(bytes, check) {
        Ok(container) => dxbc_parse::text::disassemble(&container, floats),
        Err(error) if error.kind() == ErrorKind::NoProgram => {
            RootSignature::from_container(bytes, check)?
                .map(|root| format!("{root}\n"))
                .ok_or(error)
        }
        Err(error) => Err(error),
    }
}
