//! Lets consecutive translations of one source share its checking.
//!
//! Checking is a function of the text, the macros, [`Options::for_checking`] and the answers to its
//! `#include`s. So it is shared only if all of those are the same, byte for byte. Each `#include` is
//! asked again in its order, which also shows the caller every file that the shader depends on.

use std::cell::RefCell;
use std::io;

use dxbc_ir::Module;
use dxbc_ir::hlsl::Unit;

use crate::check::Wanted;
use crate::diagnostic::{Report, Result};
use crate::{IncludeRequest, IncludedFile, Includes, Map, Options, Source, Translator, preprocess};

/// The attributes of each entry point add a little to the checked program, so it is not kept for ever.
const MOST_USES: u32 = 256;

/// All that the program in a translator was made from.
pub(crate) struct LastCheck {
    name: String,
    text: String,
    defines: Vec<(String, String)>,
    options: Options<'static>,
    inclusions: Inclusions,
    /// The warnings of the check, which each translation gives again.
    report: Report,
    uses: u32,
}

#[derive(Default)]
struct Inclusions {
    questions: Vec<Question>,
    /// The text of each included file, by its name.
    files: Map<String, String>,
    /// Whether one name has had two texts.
    is_unsteady: bool,
}

/// An `#include`. Files are positions in [`Inclusions::files`].
struct Question {
    name: String,
    is_system: bool,
    /// `None` is the main file.
    includers: Vec<Option<usize>>,
    answer: usize,
}

/// Notes what passes between the preprocessor and the caller's includes.
struct Recorder<'a> {
    includes: &'a dyn Includes,
    noted: RefCell<Inclusions>,
}

impl Includes for Recorder<'_> {
    fn open(&self, request: IncludeRequest<'_>) -> io::Result<IncludedFile> {
        let file = self.includes.open(request)?;
        self.noted.borrow_mut().add(request, &file);
        Ok(file)
    }
}

impl Inclusions {
    fn add(&mut self, request: IncludeRequest<'_>, file: &IncludedFile) {
        let includers = request.includers.iter().map(|&it| self.files.get_index_of(it)).collect();
        let known = self.files.entry(file.name.clone());
        let answer = known.index();
        self.is_unsteady |= *known.or_insert_with(|| file.text.clone()) != file.text;
        let (name, is_system) = (request.name.to_owned(), request.is_system);
        self.questions.push(Question { name, is_system, includers, answer });
    }

    fn are_unchanged(&self, source: Source<'_>) -> bool {
        let name_of = |file: &Option<usize>| {
            file.and_then(|at| self.files.get_index(at)).map_or(source.name, |(name, _)| name)
        };
        let has_same_answer = |question: &Question| {
            let includers: Vec<&str> = question.includers.iter().map(name_of).collect();
            let request = IncludeRequest::new(&question.name, question.is_system, &includers);
            let now = source.includes.open(request);
            now.is_ok_and(|it| self.files.get_index(question.answer) == Some((&it.name, &it.text)))
        };
        !self.is_unsteady && self.questions.iter().all(has_same_answer)
    }
}

impl LastCheck {
    fn holds_for(&self, source: Source<'_>, options: &Options<'_>) -> bool {
        self.uses < MOST_USES
            && (self.name.as_str(), self.text.as_str()) == (source.name, source.text)
            && self.defines == options.defines
            && self.options == options.for_checking()
            && self.inclusions.are_unchanged(source)
    }
}

impl Translator {
    /// A translator that checks a source only once when [`translate`](Self::translate) is given it
    /// several times in a row, for other entry points or targets. It also lexes a file only once
    /// when many sources include it. The results are the same as without. It keeps a copy of such
    /// files, and may ask twice for an include.
    pub fn sharing_checks() -> Translator {
        let preprocessor = preprocess::Memory::keeping_tokens();
        Translator { shares_checks: true, preprocessor, ..Translator::default() }
    }

    pub(crate) fn translate_sharing(
        &mut self,
        source: Source<'_>,
        options: &Options<'_>,
        module: &mut Module,
    ) -> Result<Unit> {
        if let Some(last) = self.last_check.take().filter(|it| it.holds_for(source, options)) {
            self.forget_unit();
            self.report = last.report.clone();
            // An error is given only by a new check, which has all of each limit left.
            match self.lower_and_keep(last, options, module) {
                Ok(unit) => return Ok(unit),
                Err(_) => module.reset(options.profile.stage()),
            }
        }
        let recorder = Recorder { includes: source.includes, noted: RefCell::default() };
        self.check_source(source.with_includes(&recorder), options)?;
        let check = LastCheck {
            name: source.name.to_owned(),
            text: source.text.to_owned(),
            defines: options.defines.to_vec(),
            options: options.for_checking(),
            inclusions: recorder.noted.into_inner(),
            report: self.report.clone(),
            uses: 0,
        };
        self.lower_and_keep(Box::new(check), options, module)
    }

    fn lower_and_keep(
        &mut self,
        mut check: Box<LastCheck>,
        options: &Options<'_>,
        module: &mut Module,
    ) -> Result<Unit> {
        let events = self.program.events.len();
        let unit = self.lower_entry(Wanted::Named, options, module)?;
        check.uses += 1;
        // An attribute that names a variable may have changed what is known of it.
        self.last_check = (self.program.events.len() == events).then_some(check);
        Ok(unit)
    }
}
