//! `bindgen MODULE FOLDER` is `wasm-bindgen --target web --out-name core MODULE --out-dir FOLDER`.

use wasm_bindgen_cli_support::Bindgen;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let arguments: Vec<_> = std::env::args_os().skip(1).collect();
    let [module, folder] = arguments.as_slice() else {
        return Err("expected a module and a folder".into());
    };
    let mut bindgen = Bindgen::new();
    bindgen.input_path(module).out_name("core").web(true)?.typescript(true);
    // A trap leaves the memory in any state, so the package then starts afresh.
    bindgen.reset_state_function(true).omit_default_module_path(true).demangle(false);
    Ok(bindgen.generate(folder)?)
}
