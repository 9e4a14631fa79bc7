//! Which file a path leads to, however it is spelt.

use file_id::FileId;
use std::path::{Path, PathBuf};

/// As many as Linux follows.
const MAX_LINKS: usize = 40;

/// Two paths have the same identity if a write to one would be a write to the other.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) enum Identity {
    /// A file that exists.
    File(FileId),
    /// A path without links, in lower case because many file systems ignore case.
    Place(String),
}

impl Identity {
    pub(crate) fn of(path: &Path) -> Identity {
        Identity::of_file(path).unwrap_or_else(|| Identity::of_place(path))
    }

    /// `None` if there is no such file.
    pub(crate) fn of_file(path: &Path) -> Option<Identity> {
        file_id::get_file_id(path).ok().map(Identity::File)
    }

    /// That of the name, which stays the same when its file is made or replaced.
    pub(crate) fn of_place(path: &Path) -> Identity {
        Identity::Place(resolve(path).to_string_lossy().to_lowercase())
    }
}

/// `path`, and then the target of each link that it leads through.
pub(super) fn links(path: &Path) -> impl Iterator<Item = PathBuf> {
    let target = |link: &PathBuf| Some(link.parent()?.join(link.read_link().ok()?));
    std::iter::successors(Some(path.to_owned()), target).take(MAX_LINKS)
}

/// As [`Path::canonicalize`], for a path whose last parts may not exist yet.
fn resolve(path: &Path) -> PathBuf {
    let path = Path::new(".").join(links(path).last().unwrap_or_default());
    let existing = |start| Some((Path::canonicalize(start).ok()?, path.strip_prefix(start).ok()?));
    // Asking takes one system call, where canonicalising takes one for each folder on the way.
    let found = path.ancestors().filter(|start| start.exists()).find_map(existing);
    found.map(|(start, rest)| start.components().chain(rest.components()).collect()).unwrap_or(path)
}
