//! All reading and writing. A command reads through [`Files`], which then refuses to write over
//! anything that was read, or to write two outputs to one file.

mod destination;
mod identity;

pub(crate) use destination::names_folder;
pub(crate) use identity::Identity;

use crate::messages::Failure;
use destination::{Destination, Waiting};
use shaderc_cli::{FileIncludes, IncludeRequest, IncludedFile, Includes};
use std::cell::RefCell;
use std::collections::HashMap;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

/// A file to write. The path `-` is standard output.
pub(crate) struct Output {
    pub(crate) path: PathBuf,
    pub(crate) bytes: Vec<u8>,
}

/// The files that one command reads.
#[derive(Default)]
pub(crate) struct Files {
    read: RefCell<HashMap<Identity, PathBuf>>,
}

impl Files {
    pub(crate) fn read(&self, path: &Path) -> Result<Vec<u8>, Failure> {
        self.protect(path);
        read(path)
    }

    /// Notes that the command reads a file.
    pub(crate) fn protect(&self, path: &Path) {
        let file = if path == Path::new("-") { Path::new("/dev/stdin") } else { path };
        // A terminal or a socket may well be both read and written.
        if file.metadata().map_or(true, |it| it.is_file()) {
            self.read.borrow_mut().entry(Identity::of(file)).or_insert_with(|| path.to_owned());
        }
    }

    /// Finds the includes of `input` beside it and in `folders`.
    pub(crate) fn includes(&self, input: &Path, folders: &[PathBuf]) -> impl Includes + use<'_> {
        Protected { files: self, finder: FileIncludes::new(folders), names: Names::beside(input) }
    }

    /// Fails if an output is a file that was read so far, or another output.
    pub(crate) fn check<'a>(
        &self,
        outputs: impl IntoIterator<Item = &'a PathBuf>,
    ) -> Result<(), Failure> {
        let (read, mut written) = (self.read.borrow(), HashMap::new());
        for path in outputs {
            // A path that leads nowhere is reported when it is written.
            let Some(identity) = Destination::of(path).ok().and_then(|it| it.identity()) else {
                continue;
            };
            let (role, other) = match read.get(&identity) {
                Some(input) => ("is read as", Some(input)),
                None => ("so is", written.insert(identity, path)),
            };
            if let Some(other) = other {
                let [path, other] = [path, other].map(|it| it.display());
                let message =
                    format!("one file is named twice: `{path}` is an output, and {role} `{other}`");
                return Err(Failure::Call(message));
            }
        }
        Ok(())
    }

    /// Writes to a file, or to standard output if there is none.
    pub(crate) fn write(&self, path: Option<&Path>, bytes: Vec<u8>) -> Result<(), Failure> {
        self.write_all(&[Output { path: path.unwrap_or(Path::new("-")).to_owned(), bytes }])
    }

    /// No file is replaced until all are complete.
    pub(crate) fn write_all(&self, outputs: &[Output]) -> Result<(), Failure> {
        self.check(outputs.iter().map(|output| &output.path))?;
        Batch::new(outputs, None)?.put_in_place()
    }
}

/// Reads a file that is already protected, or standard input for `-`.
pub(crate) fn read(path: &Path) -> Result<Vec<u8>, Failure> {
    let bytes = if path == Path::new("-") {
        let mut bytes = Vec::new();
        io::stdin().read_to_end(&mut bytes).map(|_| bytes)
    } else {
        std::fs::read(path)
    };
    bytes.map_err(|error| Failure::new(path, format_args!("cannot read it: {error}")))
}

/// Whether the extension is one that shader sources and their headers have.
pub(crate) fn is_named_as_source(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
    matches!(extension.as_str(), "hlsl" | "hlsli" | "fx" | "fxh" | "h" | "usf" | "ush" | "cginc")
}

/// The text of a manifest or a response file, however an editor on Windows saved it.
pub(crate) fn text(bytes: &[u8]) -> Result<String, &'static str> {
    let text = hlsl_front::decode(bytes);
    match text.trim_end_matches(['\0', '\x1a']) {
        text if text.contains('\0') => Err("a NUL byte is not text; save the file as UTF-8"),
        text => Ok(text.to_owned()),
    }
}

pub(crate) fn unwritable(path: &Path) -> impl Fn(io::Error) -> Failure {
    move |error| Failure::new(path, format_args!("cannot write it: {error}"))
}

/// Outputs that are complete, and have replaced nothing yet.
pub(crate) struct Batch(Vec<(PathBuf, Waiting)>);

impl Batch {
    /// The files wait in `scratch`, or else beside their paths.
    pub(crate) fn new(outputs: &[Output], scratch: Option<&Path>) -> Result<Batch, Failure> {
        let mut planned = Vec::new();
        for output in outputs {
            let destination = Destination::of(&output.path).map_err(unwritable(&output.path))?;
            if destination.is_terminal() && output.bytes.contains(&0) {
                let message = "binary output would garble the terminal; name a file with -o";
                return Err(Failure::Call(message.into()));
            }
            planned.push((output, destination));
        }
        // What a stream has taken cannot be taken back, so streams come last.
        planned.sort_by_key(|(_, destination)| !matches!(destination, Destination::File(_)));
        let mut files = Vec::new();
        for (Output { path, bytes }, destination) in planned {
            let waiting = destination.write(bytes, scratch).map_err(unwritable(path))?;
            files.extend(waiting.map(|waiting| (path.clone(), waiting)));
        }
        Ok(Batch(files))
    }

    pub(crate) fn put_in_place(self) -> Result<(), Failure> {
        self.0
            .into_iter()
            .try_for_each(|(path, file)| file.put_in_place().map_err(unwritable(&path)))
    }
}

/// Names included files. Beside a relative input, those under the current folder are named from
/// there, so that depfiles and debug information are the same wherever the tree is.
#[derive(Clone)]
pub(crate) struct Names {
    here: Option<PathBuf>,
}

impl Names {
    pub(crate) fn beside(input: &Path) -> Names {
        Names { here: input.is_relative().then(|| Path::new(".").canonicalize().ok()).flatten() }
    }

    pub(crate) fn of(&self, file: &Path) -> String {
        let short = self.here.as_ref().and_then(|here| file.strip_prefix(here).ok());
        short.unwrap_or(file).to_string_lossy().into_owned()
    }
}

struct Protected<'a> {
    files: &'a Files,
    finder: FileIncludes,
    names: Names,
}

impl Includes for Protected<'_> {
    fn open(&self, request: IncludeRequest<'_>) -> io::Result<IncludedFile> {
        let path = self.finder.find(request)?;
        self.files.protect(&path);
        Ok(IncludedFile { name: self.names.of(&path), text: FileIncludes::read(&path)? })
    }
}
