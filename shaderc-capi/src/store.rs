//! The memory behind the pointers in a result.

use std::any::Any;
use std::ffi::{CString, c_char};
use std::ptr;

/// Keeps arrays and strings where they are until it is dropped.
#[derive(Default)]
pub(crate) struct Store(Vec<Box<dyn Any>>);

impl Store {
    /// The address of the first item, or null if there is none.
    pub(crate) fn keep<T: 'static>(&mut self, items: Vec<T>) -> *const T {
        if items.is_empty() {
            return ptr::null();
        }
        let start = items.as_ptr();
        self.0.push(Box::new(items));
        start
    }

    /// An array of what `convert` makes of each item.
    pub(crate) fn array<T, C: 'static>(
        &mut self,
        items: &[T],
        convert: impl Fn(&T, &mut Store) -> C,
    ) -> *const C {
        let converted = items.iter().map(|item| convert(item, self)).collect();
        self.keep(converted)
    }

    pub(crate) fn text(&mut self, text: &str) -> *const c_char {
        self.keep(c_string(text).into_bytes_with_nul()).cast()
    }

    pub(crate) fn text_or_null(&mut self, text: Option<&str>) -> *const c_char {
        text.map_or(ptr::null(), |text| self.text(text))
    }
}

/// A NUL would hide the rest from C. It becomes one other byte, so that offsets stay true.
pub(crate) fn c_string(text: &str) -> CString {
    CString::new(text.replace('\0', "?")).unwrap_or_default()
}
