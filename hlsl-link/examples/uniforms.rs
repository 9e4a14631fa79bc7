//! Lists a shader's signatures and uniforms: `cargo run --example uniforms -- FILE PROFILE [ENTRY]`.

use hlsl_front::{FileIncludes, Options, Source, Translator, decode};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [file, profile, entry @ ..] = &arguments[..] else {
        return Err("usage: uniforms FILE PROFILE [ENTRY]".into());
    };
    let mut options = Options::new(profile.parse()?);
    options.entry = entry.first().map_or(options.entry, String::as_str);

    let (bytes, includes) = (std::fs::read(file)?, FileIncludes::default());
    let text = decode(&bytes);
    let source = Source::new(file, &text).with_includes(&includes);
    let (mut module, mut diagnostics) = (dxbc_ir::Module::default(), Vec::new());
    let (mut translator, mut linker) = (Translator::default(), hlsl_link::Linker::default());
    let unit = translator.translate(source, &options, &mut module, &mut diagnostics);
    let linked = unit.and_then(|unit| linker.link(&mut module, unit, None, &mut diagnostics));
    diagnostics.iter().for_each(|it| eprintln!("{:?}: {}", it.severity, it.message));
    let (unit, linked) = unit.zip(linked).ok_or("the source has errors")?;

    for element in linked.signature() {
        let register =
            element.register.map_or("no register".to_owned(), |it| format!("register {it}"));
        println!("{:?} {}{}: {register}", element.side, &module[element.semantic], element.index);
    }
    let table = linked.uniform_table(&module, unit);
    for uniform in &table.uniforms {
        let variable = &uniform.variable;
        let bytes = uniform
            .buffer
            .map(|at| format!("byte {} of {}", variable.offset, table.buffers[at].name));
        let places: Vec<String> =
            bytes.into_iter().chain(uniform.registers.iter().map(ToString::to_string)).collect();
        println!("{} {}: {}", variable.type_name, variable.name, places.join(", "));
    }
    Ok(())
}
