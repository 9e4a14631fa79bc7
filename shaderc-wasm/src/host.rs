//! The objects that JavaScript hands in. `js/` has checked their types, and none of them throws.

use shaderc_cli::{Error, IncludeRequest, IncludedFile, Includes, Input, Profile, StageInput};
use std::io;
use wasm_bindgen::prelude::*;

#[wasm_bindgen]
extern "C" {
    /// The class of `js/includes.ts`.
    #[wasm_bindgen(typescript_type = "object")]
    pub type Includer;
    #[wasm_bindgen(method, js_name = open)]
    fn ask(this: &Includer, name: &str, is_system: bool, includers: Vec<String>) -> Opened;

    type Opened;
    #[wasm_bindgen(method, getter)]
    fn refusal(this: &Opened) -> Option<String>;
    #[wasm_bindgen(method, getter)]
    fn name(this: &Opened) -> String;
    #[wasm_bindgen(method, getter)]
    fn contents(this: &Opened) -> Vec<u8>;

    /// One stage of a pipeline.
    #[wasm_bindgen(typescript_type = "object")]
    pub type Stage;
    #[wasm_bindgen(method, getter)]
    fn name(this: &Stage) -> String;
    #[wasm_bindgen(method, getter)]
    fn contents(this: &Stage) -> Vec<u8>;
    #[wasm_bindgen(method, getter)]
    fn profile(this: &Stage) -> Option<String>;
    #[wasm_bindgen(method, getter)]
    fn entry(this: &Stage) -> Option<String>;
}

impl Includes for Includer {
    fn open(&self, request: IncludeRequest<'_>) -> io::Result<IncludedFile> {
        let includers = request.includers.iter().map(|&name| name.to_owned()).collect();
        let opened = self.ask(request.name, request.is_system, includers);
        if let Some(refusal) = opened.refusal() {
            return Err(io::Error::other(refusal));
        }
        let text = shaderc_cli::decode(&opened.contents()).into_owned();
        Ok(IncludedFile { name: opened.name(), text })
    }
}

/// A [`Stage`] in the module's own memory.
pub(crate) struct OwnedStage {
    pub(crate) name: String,
    contents: Vec<u8>,
    profile: Option<Profile>,
    entry: String,
}

impl Stage {
    pub(crate) fn read(&self) -> Result<OwnedStage, Error> {
        let profile = self.profile().map(|name| name.parse()).transpose().map_err(Error::new)?;
        let entry = self.entry().unwrap_or_else(|| "main".to_owned());
        Ok(OwnedStage { name: self.name(), contents: self.contents(), profile, entry })
    }
}

impl OwnedStage {
    pub(crate) fn input<'a>(&'a self, includer: &'a Includer) -> StageInput<'a> {
        let input = Input::from(&self.contents).named(&self.name).with_includes(includer);
        match self.profile {
            Some(profile) => StageInput::source(input, profile, &self.entry),
            None => StageInput::bytecode(input),
        }
    }
}
