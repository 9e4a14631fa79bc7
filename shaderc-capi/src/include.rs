//! Where `#include` finds its files.

use crate::boundary::{Outcome, given, guard, slice, text};
use crate::store::Store;
use crate::{dxsc_options, dxsc_status};
use indexmap::IndexSet;
use shaderc_cli::{FileIncludes, IncludeRequest, IncludedFile, Includes};
use std::cell::RefCell;
use std::ffi::{c_char, c_void};
use std::io;
use std::path::PathBuf;

/// What an `#include` asks for. It lives until the callback returns.
#[repr(C)]
pub struct dxsc_include_request {
    /// The name as written, without its quotes or angle brackets.
    pub name: *const c_char,
    /// Whether the name stood in angle brackets.
    pub is_system: bool,
    /// The names of the open files, from the one with the directive out to the input.
    pub includers: *const *const c_char,
    /// At least 1.
    pub includer_count: usize,
    /// The folders of `-I`, in order.
    pub folders: *const *const c_char,
    /// How many there are.
    pub folder_count: usize,
}

/// Takes a callback's answer. It lives until the callback returns.
pub struct dxsc_include_reply(io::Result<IncludedFile>);

/// Answers a request with `dxsc_include_reply_file` or `dxsc_include_reply_error`. With neither, there
/// is no such file. It runs on the thread that compiles, and must return: no exception or `longjmp`
/// may leave it.
pub type dxsc_include_callback = Option<
    unsafe extern "C" fn(
        user_data: *mut c_void,
        request: *const dxsc_include_request,
        reply: *mut dxsc_include_reply,
    ),
>;

/// Lets `#include` read from disk, beside the including files and in the folders of `-I`, in place of
/// any callback. Unless `root` is NULL, whatever lies outside that folder counts as missing.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dxsc_options_include_from_disk(
    options: Option<&mut dxsc_options>,
    root: *const c_char,
) -> dxsc_status {
    guard(|| {
        // SAFETY: It is null or a string.
        let root = unsafe { text(root) }?.map(PathBuf::from);
        given(options)?.includes = Source::Disk { root };
        Ok(())
    })
}

/// Lets `#include` ask `callback`, in place of the disk. `user_data` may be NULL, and must last as long
/// as these options or their copies are used.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dxsc_options_include_from_callback(
    options: Option<&mut dxsc_options>,
    callback: dxsc_include_callback,
    user_data: *mut c_void,
) -> dxsc_status {
    guard(|| {
        given(options)?.includes =
            Source::Callback(Callback { function: given(callback)?, user_data });
        Ok(())
    })
}

/// Answers with a file's contents, which are copied. Messages and `#pragma once` know the file by
/// `name`, so give each file one name however it is asked for.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dxsc_include_reply_file(
    reply: Option<&mut dxsc_include_reply>,
    name: *const c_char,
    data: *const c_void,
    size: usize,
) -> dxsc_status {
    answer(reply, || {
        // SAFETY: The caller gives a string and `size` bytes.
        let (name, bytes) = unsafe { (given(text(name)?)?, slice(data.cast(), size)?) };
        Ok(Ok(IncludedFile { name: name.into(), text: shaderc_cli::decode(bytes).into_owned() }))
    })
}

/// Answers with the reason why the file cannot be given, which becomes an error at the directive.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dxsc_include_reply_error(
    reply: Option<&mut dxsc_include_reply>,
    message: *const c_char,
) -> dxsc_status {
    // SAFETY: It is null or a string.
    answer(reply, || Ok(Err(io::Error::other(given(unsafe { text(message) }?)?))))
}

/// Few callbacks will look at the status, so a wrong answer is an error at the directive too.
fn answer(
    reply: Option<&mut dxsc_include_reply>,
    read: impl FnOnce() -> Outcome<io::Result<IncludedFile>>,
) -> dxsc_status {
    guard(|| {
        let reply = given(reply)?;
        reply.0 = read().inspect_err(|status| {
            let reason = status.text().to_string_lossy();
            reply.0 = Err(io::Error::other(format!("in the callback's reply, {reason}")));
        })?;
        Ok(())
    })
}

#[derive(Clone, Default)]
pub(crate) enum Source {
    #[default]
    Nowhere,
    Disk {
        root: Option<PathBuf>,
    },
    Callback(Callback),
}

#[derive(Clone, Copy)]
pub(crate) struct Callback {
    function:
        unsafe extern "C" fn(*mut c_void, *const dxsc_include_request, *mut dxsc_include_reply),
    user_data: *mut c_void,
}

impl Callback {
    fn ask(self, request: IncludeRequest<'_>, folders: &[PathBuf]) -> io::Result<IncludedFile> {
        let mut store = Store::default();
        let request = dxsc_include_request {
            name: store.text(request.name),
            is_system: request.is_system,
            includers: store.array(request.includers, |name, store| store.text(name)),
            includer_count: request.includers.len(),
            folders: store.array(folders, |folder, store| store.text(&folder.to_string_lossy())),
            folder_count: folders.len(),
        };
        let mut reply = dxsc_include_reply(Err(io::Error::other("no such file was found")));
        // SAFETY: Whoever set the callback promised that it may be called with its user data. The
        // request, its store and the reply outlive the call.
        unsafe { (self.function)(self.user_data, &request, &mut reply) };
        reply.0
    }
}

/// The includes of one call. It notes their names, since a host watches them after a failure too.
pub(crate) struct Opener<'a> {
    options: &'a dxsc_options,
    disk: FileIncludes,
    opened: RefCell<IndexSet<String>>,
}

impl Opener<'_> {
    pub(crate) fn new(options: &dxsc_options) -> Opener<'_> {
        let mut disk = FileIncludes::new(&options.request.include);
        if let Source::Disk { root: Some(root) } = &options.includes {
            disk = disk.confined_to(root);
        }
        Opener { options, disk, opened: RefCell::default() }
    }

    pub(crate) fn into_names(self) -> Vec<String> {
        self.opened.into_inner().into_iter().collect()
    }
}

impl Includes for Opener<'_> {
    fn open(&self, request: IncludeRequest<'_>) -> io::Result<IncludedFile> {
        let file = match self.options.includes {
            Source::Nowhere => Err(io::Error::other(
                "includes are off; call dxsc_options_include_from_disk or dxsc_options_include_from_callback",
            )),
            Source::Disk { .. } => self.disk.open(request),
            Source::Callback(callback) => callback.ask(request, &self.options.request.include),
        }?;
        self.opened.borrow_mut().insert(file.name.clone());
        Ok(file)
    }
}
