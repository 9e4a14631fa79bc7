//! What is done to code after compiling, by `dxbc-parse`, `spirv-read` and the installed SPIRV-Tools.

use crate::job::Job;
use dxbc_parse::text::Floats;
use shaderc_cli::{Checksum, Code, Vulkan};
use spirv_read::Module;
use spirv_tools::opt::Optimizer;
use spirv_tools::val::Validator;
use spirv_tools::{SpirvResult, TargetEnv};

const HEADER_WORDS: usize = 5;

pub(crate) fn finish(words: &mut Vec<u32>, job: &Job) -> Result<(), String> {
    let environment = Some(match job.options.vulkan {
        Vulkan::V1_0 => TargetEnv::Vulkan_1_0,
        Vulkan::V1_1 => TargetEnv::Vulkan_1_1,
        Vulkan::V1_2 => TargetEnv::Vulkan_1_2,
        _ => TargetEnv::Vulkan_1_3,
    });
    if job.checks.optimize {
        // The reflection, and so the host's layouts, must stay right.
        let options = spirv_tools::opt::Options {
            preserve_bindings: true,
            preserve_spec_constants: true,
            ..Default::default()
        };
        let mut optimizer = spirv_tools::opt::create(environment);
        let optimized =
            optimizer.register_performance_passes().optimize(&*words, &mut |_| {}, Some(options));
        *words = optimized.map_err(|error| explain("spirv-opt", error))?.as_words().to_vec();
    }
    if job.checks.validate {
        let verdict = spirv_tools::val::create(environment).validate(&*words, None);
        verdict.map_err(|error| explain("spirv-val", error))?;
    }
    Ok(())
}

fn explain(tool: &str, error: spirv_tools::Error) -> String {
    let reason = error.diagnostic.map(|it| it.message).unwrap_or_default();
    match error.inner {
        SpirvResult::Unsupported => format!("cannot run {tool}; install SPIRV-Tools ({reason})"),
        _ => format!("{tool} rejects the module: {reason}"),
    }
}

/// Disassembles SPIR-V and bytecode, and leaves text as it is.
pub(crate) fn as_text(code: &Code) -> Result<String, String> {
    match code {
        Code::Words(words) => Ok(parse(words)?.to_string()),
        Code::Bytes(bytes) => {
            shaderc_cli::disassemble(bytes, Checksum::Ignore, Floats::SixDecimals)
                .map_err(|error| error.diagnostics.into_iter().map(|it| it.message).collect())
        }
        Code::Text(text) => Ok(text.clone()),
    }
}

/// The byte offset, the words and the name of each instruction, as comments of a listing.
pub(crate) fn as_hex(code: &Code) -> Result<String, String> {
    let words = match code {
        Code::Words(words) => words,
        Code::Bytes(bytes) => return bytecode_as_hex(bytes).map_err(|error| error.to_string()),
        Code::Text(_) => return Ok(String::new()),
    };
    let (mut text, mut offset) = (String::from("\n"), 0);
    let mut add = |words: &[u32], name: &str| {
        let digits: String = words.iter().map(|word| format!(" {word:08x}")).collect();
        text += &format!("; {offset:06x}:{digits}  {name}\n");
        offset += size_of_val(words);
    };
    add(&words[..HEADER_WORDS], "header");
    for instruction in parse(words)?.instructions() {
        add(
            instruction.words(),
            &instruction.op().map(|op| format!("Op{op:?}")).unwrap_or_default(),
        );
    }
    Ok(text)
}

fn bytecode_as_hex(bytes: &[u8]) -> dxbc_parse::Result<String> {
    let mut code = dxbc_parse::Container::parse(bytes, Checksum::Ignore)?.program().instructions();
    let mut text = String::from("\n");
    while let (left @ 1.., Some(instruction)) = (code.word_count(), code.next().transpose()?) {
        let (offset, count) = (instruction.offset() as usize, left - code.word_count());
        let words = bytes[offset..].as_chunks().0.iter().take(count);
        let digits: String =
            words.map(|&word| format!(" {:08x}", u32::from_le_bytes(word))).collect();
        text += &format!("// {offset:06x}:{digits}  {}\n", instruction.opcode().name());
    }
    Ok(text)
}

fn parse(words: &[u32]) -> Result<Module<'_>, String> {
    Module::from_words(words).map_err(|error| error.to_string())
}
