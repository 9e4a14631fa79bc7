//! Included files, with a note of what each job asked for.
//!
//! A later build asks the same questions again, in their order, each on behalf of the files that
//! now answer the earlier ones. If every answer has the same text, the compiler would have seen
//! what it saw before. So a changed file is noticed, and so is one that hides another, a new search
//! folder and a link that leads elsewhere. A record keeps no text, only its hash.

use crate::files::{Identity, Names};
use crate::job::Job;
use hlsl_front::FolderCache;
use indexmap::{IndexMap, IndexSet};
use serde::{Deserialize, Serialize};
use shaderc_cli::{FileIncludes, IncludeRequest, IncludedFile, Includes};
use std::cell::RefCell;
use std::collections::{HashMap, HashSet};
use std::hash::{Hash, Hasher};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};
use xxhash_rust::xxh3::{Xxh3, xxh3_64};

/// The most text that a build keeps of the files that are included again and again.
const KEPT_BYTES: usize = 16 << 20;

/// An `#include`: its name, whether that is in angle brackets, and the open files by their numbers
/// in [`Trail::files`]. It is a tuple because a record has many.
#[derive(Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
struct Question(String, bool, Vec<usize>);

/// What a job included.
#[derive(Serialize, Deserialize)]
pub(super) struct Inclusions {
    questions: Vec<Question>,
    /// The hash of all the answers.
    answers: u64,
}

/// A file that an `#include` found.
struct Source {
    path: PathBuf,
    is_output: bool,
    /// The hash of its text, if it can be read.
    hash: OnceLock<Option<u64>>,
    /// Present once it has been read twice, if there was room.
    kept: OnceLock<Text>,
    reads: AtomicUsize,
}

#[derive(Clone)]
struct Text {
    text: String,
    hash: u64,
}

impl Text {
    fn read(path: &Path) -> io::Result<Text> {
        let text = FileIncludes::read(path)?;
        Ok(Text { hash: xxh3_64(text.as_bytes()), text })
    }
}

/// What all the jobs of a build have found.
pub(super) struct Sources {
    outputs: HashSet<Identity>,
    folders: FolderCache,
    /// By the hash of a name and of the folders that are searched for it.
    searches: Mutex<HashMap<u128, Arc<Source>>>,
    by_path: Mutex<HashMap<PathBuf, Arc<Source>>>,
    /// The files that some job has included, or tried to.
    found: Mutex<HashSet<Identity>>,
    /// What is left of [`KEPT_BYTES`].
    room: AtomicUsize,
    /// For the inputs that have relative paths.
    relative_names: Names,
}

pub(super) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// That of the file finds its other names, and that of the name outlasts a replacement.
fn identities(path: &Path) -> [Identity; 2] {
    let place = Identity::of_place(path);
    [Identity::of_file(path).unwrap_or_else(|| place.clone()), place]
}

impl Sources {
    /// No job may include one of `outputs`: what it read would depend on the order of the jobs.
    pub(super) fn new<'a>(outputs: impl Iterator<Item = &'a PathBuf>) -> Sources {
        Sources {
            outputs: outputs.flat_map(|path| identities(path)).collect(),
            folders: FolderCache::default(),
            searches: Mutex::default(),
            by_path: Mutex::default(),
            found: Mutex::default(),
            room: KEPT_BYTES.into(),
            relative_names: Names::beside(Path::new(".")),
        }
    }

    /// Whether any job has included this file, or tried to.
    pub(super) fn was_read(&self, path: &Path) -> bool {
        let found = lock(&self.found);
        !found.is_empty() && identities(path).iter().any(|it| found.contains(it))
    }

    pub(super) fn for_job<'a>(&'a self, job: &'a Job) -> JobIncludes<'a> {
        JobIncludes {
            sources: self,
            job,
            finder: FileIncludes::new(&job.include).with_cache(&self.folders),
            names: match job.input.is_relative() {
                true => self.relative_names.clone(),
                false => Names::beside(&job.input),
            },
            trail: RefCell::new(Trail::new(job)),
        }
    }

    fn source(&self, path: PathBuf) -> Arc<Source> {
        let new = |path: &PathBuf| {
            let identities = identities(path);
            let is_output = identities.iter().any(|it| self.outputs.contains(it));
            lock(&self.found).extend(identities);
            let (hash, kept, reads) = Default::default();
            Arc::new(Source { path: path.clone(), is_output, hash, kept, reads })
        };
        lock(&self.by_path).entry(path).or_insert_with_key(new).clone()
    }

    fn text(&self, source: &Source) -> io::Result<Text> {
        if let Some(kept) = source.kept.get() {
            return Ok(kept.clone());
        }
        let read = Text::read(&source.path)?;
        let take = |room: usize| room.checked_sub(read.text.len());
        if source.reads.fetch_add(1, Relaxed) == 1
            && self.room.fetch_update(Relaxed, Relaxed, take).is_ok()
        {
            source.kept.get_or_init(|| read.clone());
        }
        Ok(read)
    }
}

/// The questions of one job so far, and their answers.
struct Trail {
    /// The names of the inputs and then of each file found.
    files: IndexSet<String>,
    /// Each with the hash of the text that last answered it.
    questions: IndexMap<Question, u64>,
    answers: Xxh3,
    /// Debug information holds the names, which are otherwise of no account.
    hashes_names: bool,
}

impl Trail {
    fn new(job: &Job) -> Trail {
        let files = job.inputs().map(|path| path.to_string_lossy().into_owned()).collect();
        let (questions, answers) = Default::default();
        Trail { files, questions, answers, hashes_names: job.options.debug_source }
    }

    fn add(&mut self, question: Question, name: String, text_hash: u64) {
        // A second text for one question means that the file changed meanwhile. No later build
        // arrives at the same hash then.
        if self.questions.insert(question, text_hash) != Some(text_hash) {
            // `#pragma once` depends on which answers are the same file.
            let (number, _) = self.files.insert_full(name);
            (number, text_hash).hash(&mut self.answers);
        }
    }

    fn finish(mut self) -> Inclusions {
        if self.hashes_names {
            self.files.as_slice().hash(&mut self.answers);
        }
        Inclusions {
            questions: self.questions.into_keys().collect(),
            answers: self.answers.finish(),
        }
    }
}

pub(super) struct JobIncludes<'a> {
    sources: &'a Sources,
    job: &'a Job,
    finder: FileIncludes,
    names: Names,
    trail: RefCell<Trail>,
}

impl JobIncludes<'_> {
    pub(super) fn are_unchanged(&self, earlier: Inclusions) -> bool {
        self.ask_again(earlier.questions).is_some_and(|now| now.answers == earlier.answers)
    }

    pub(super) fn finish(self) -> Inclusions {
        self.trail.into_inner().finish()
    }

    fn ask_again(&self, questions: Vec<Question>) -> Option<Inclusions> {
        let mut trail = Trail::new(self.job);
        for question in questions {
            let Question(name, is_system, numbers) = &question;
            let includer = |&number: &usize| trail.files.get_index(number).map(String::as_str);
            let includers = numbers.iter().map(includer).collect::<Option<Vec<_>>>()?;
            let source = self.find(IncludeRequest::new(name, *is_system, &includers)).ok()?;
            let hash = || Some(Text::read(&source.path).ok()?.hash);
            trail.add(question, self.names.of(&source.path), (*source.hash.get_or_init(hash))?);
        }
        Some(trail.finish())
    }

    fn find(&self, request: IncludeRequest<'_>) -> io::Result<Arc<Source>> {
        let mut search = Xxh3::new();
        let beside: Vec<_> = request
            .includers
            .iter()
            .map(|it| Path::new(it).parent().map(Path::as_os_str))
            .collect();
        let listed: Vec<_> = self.job.include.iter().map(|it| it.as_os_str()).collect();
        (request.name, request.is_system, beside, listed).hash(&mut search);
        let (key, searches) = (search.digest128(), &self.sources.searches);
        let known = lock(searches).get(&key).cloned();
        let source = match known {
            Some(source) => source,
            None => {
                let source = self.sources.source(self.finder.find(request)?);
                lock(searches).entry(key).or_insert(source).clone()
            }
        };
        match source.is_output {
            true => Err(io::Error::other("it is an output of this build")),
            false => Ok(source),
        }
    }
}

impl Includes for JobIncludes<'_> {
    fn open(&self, request: IncludeRequest<'_>) -> io::Result<IncludedFile> {
        let source = self.find(request)?;
        let (name, Text { text, hash }) =
            (self.names.of(&source.path), self.sources.text(&source)?);
        let mut trail = self.trail.borrow_mut();
        let numbers = request.includers.iter().filter_map(|it| trail.files.get_index_of(*it));
        let question = Question(request.name.to_owned(), request.is_system, numbers.collect());
        trail.add(question, name.clone(), hash);
        Ok(IncludedFile { name, text })
    }
}
