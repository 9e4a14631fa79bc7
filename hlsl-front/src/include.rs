//! Where `#include` finds its files.

use std::collections::HashMap;
use std::ffi::{OsStr, OsString};
use std::io;
use std::path::{Component, Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use crate::limits;
use crate::source::decode;

/// What an `#include` asks for.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct IncludeRequest<'a> {
    /// The name as written, without its quotes or angle brackets.
    pub name: &'a str,
    /// Whether the name stood in angle brackets.
    pub is_system: bool,
    /// The names of the open files, from the one with the directive out to the main file.
    pub includers: &'a [&'a str],
}

impl<'a> IncludeRequest<'a> {
    /// A request like the preprocessor's, for a build tool that asks again what it once asked.
    pub fn new(name: &'a str, is_system: bool, includers: &'a [&'a str]) -> Self {
        Self { name, is_system, includers }
    }
}

/// The answer to an [`IncludeRequest`].
#[derive(Clone, Debug)]
pub struct IncludedFile {
    /// The name for diagnostics and dependency lists. `#pragma once` tells files apart by it.
    pub name: String,
    /// The file's text.
    pub text: String,
}

/// Supplies included files. The front end reads nothing by itself.
pub trait Includes {
    /// Finds and reads one file.
    ///
    /// # Errors
    /// The error's text becomes a diagnostic at the directive.
    fn open(&self, request: IncludeRequest<'_>) -> io::Result<IncludedFile>;
}

/// Refuses every `#include`.
#[derive(Clone, Copy, Debug, Default)]
pub struct NoIncludes;

impl Includes for NoIncludes {
    fn open(&self, _: IncludeRequest<'_>) -> io::Result<IncludedFile> {
        Err(io::Error::new(io::ErrorKind::PermissionDenied, "includes are turned off"))
    }
}

/// Reads includes from disk and finds them as Windows would: with either slash, in any letter case.
///
/// A quoted name is looked for beside each open file, innermost first, and then in the search
/// directories. A name in angle brackets takes the search directories first.
#[derive(Clone, Debug, Default)]
pub struct FileIncludes {
    directories: Vec<PathBuf>,
    root: Option<PathBuf>,
    cache: Option<FolderCache>,
}

impl FileIncludes {
    /// Searches `directories`, in order.
    pub fn new(directories: impl IntoIterator<Item = impl Into<PathBuf>>) -> Self {
        Self { directories: directories.into_iter().map(Into::into).collect(), ..Self::default() }
    }

    /// Treats files outside `root` as missing, once `..` and symbolic links are resolved.
    #[must_use]
    pub fn confined_to(self, root: impl Into<PathBuf>) -> Self {
        Self { root: Some(root.into()), ..self }
    }

    /// Lists each folder only once for all the users of `cache`.
    #[must_use]
    pub fn with_cache(self, cache: &FolderCache) -> Self {
        Self { cache: Some(cache.clone()), ..self }
    }

    /// The canonical path of the file that answers a request. That is its one name, however the
    /// directive spelt it.
    ///
    /// # Errors
    /// If there is no such file.
    pub fn find(&self, request: IncludeRequest<'_>) -> io::Result<PathBuf> {
        let name = PathBuf::from(request.name.replace('\\', "/"));
        let root = self.root.as_deref().map(Path::canonicalize).transpose()?;
        let beside = request.includers.iter().filter_map(|file| Path::new(file).parent());
        let listed = self.directories.iter().map(PathBuf::as_path);
        let directories: Vec<&Path> = match request.is_system {
            true => listed.chain(beside).collect(),
            false => beside.chain(listed).collect(),
        };
        let cache = self.cache.clone().unwrap_or_default();
        (directories.into_iter())
            .filter_map(|directory| cache.find_in_any_case(directory, &name)?.canonicalize().ok())
            .find(|path| path.is_file() && root.as_ref().is_none_or(|root| path.starts_with(root)))
            .ok_or_else(|| io::Error::new(io::ErrorKind::NotFound, "no such file was found"))
    }

    /// The text of a file that [`find`](Self::find) gave.
    ///
    /// # Errors
    /// If it cannot be read, or is past the limit on a source's size.
    pub fn read(path: &Path) -> io::Result<String> {
        if path.metadata()?.len() > limits::SOURCE_BYTES as u64 {
            return Err(io::ErrorKind::FileTooLarge.into());
        }
        Ok(decode(&std::fs::read(path)?).into_owned())
    }
}

impl Includes for FileIncludes {
    fn open(&self, request: IncludeRequest<'_>) -> io::Result<IncludedFile> {
        let path = self.find(request)?;
        Ok(IncludedFile { name: path.to_string_lossy().into_owned(), text: Self::read(&path)? })
    }
}

/// The names in folders, which a search in any letter case has to list.
///
/// Sharing one keeps a build of many shaders from listing a folder again for each. It never sees a
/// later change to a folder, so make a new one for each build.
#[derive(Clone, Debug, Default)]
pub struct FolderCache(Arc<Mutex<HashMap<PathBuf, Listing>>>);

/// The first of a folder's names for each name in lower case.
type Listing = HashMap<String, OsString>;

impl FolderCache {
    fn find_in_any_case(&self, directory: &Path, name: &Path) -> Option<PathBuf> {
        let mut path = Path::new(".").join(directory);
        if let Some(exact) = Some(path.join(name)).filter(|it| it.exists()) {
            return Some(exact);
        }
        for component in name.components() {
            let exact = path.join(component);
            path = match component {
                Component::Normal(wanted) if !exact.exists() => {
                    path.join(self.spell(&path, wanted)?)
                }
                _ => exact,
            };
        }
        Some(path)
    }

    fn spell(&self, folder: &Path, name: &OsStr) -> Option<OsString> {
        let folder = folder.canonicalize().ok()?;
        let mut listings = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        listings.entry(folder).or_insert_with_key(|it| list(it)).get(&lower_case(name)).cloned()
    }
}

fn list(folder: &Path) -> Listing {
    let entries = folder.read_dir().into_iter().flatten().flatten();
    let mut names: Vec<OsString> = entries.map(|entry| entry.file_name()).collect();
    names.sort_unstable();
    names.into_iter().rev().map(|name| (lower_case(&name), name)).collect()
}

fn lower_case(name: &OsStr) -> String {
    name.to_string_lossy().to_lowercase()
}
