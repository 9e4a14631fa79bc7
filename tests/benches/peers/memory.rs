//! Heap allocations and peak memory, from an allocator that counts when asked to.

use crate::engines::{self, Figure};
use shaderc_cli::{Compiler, Options};
use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

/// What happened on the heap during [`measure`].
#[derive(Clone, Copy, Default)]
pub(crate) struct Heap {
    pub(crate) allocations: usize,
    live: isize,
    pub(crate) peak: isize,
}

thread_local!(static HEAP: Cell<Option<Heap>> = const { Cell::new(None) });

fn count(allocations: usize, bytes: isize) {
    if let Some(heap) = HEAP.get() {
        let (allocations, live) = (heap.allocations + allocations, heap.live + bytes);
        HEAP.set(Some(Heap { allocations, live, peak: heap.peak.max(live) }));
    }
}

struct Counting;

// Each call goes to the system's allocator with its own arguments.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        count(1, layout.size() as isize);
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        count(0, -(layout.size() as isize));
        unsafe { System.dealloc(pointer, layout) }
    }

    unsafe fn realloc(&self, pointer: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        count(1, size as isize - layout.size() as isize);
        unsafe { System.realloc(pointer, layout, size) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

pub(crate) fn measure(work: impl FnOnce()) -> Heap {
    HEAP.set(Some(Heap::default()));
    work();
    HEAP.take().unwrap_or_default()
}

/// The allocations of a warm compiler for one timed shader: the median, and the most.
pub(crate) fn allocations() -> String {
    let (shaders, options, mut compiler) =
        (crate::bytecode::shaders(), Options::default(), Compiler::default());
    let mut count =
        |bytes| measure(|| drop(compiler.compile(bytes, &options).unwrap())).allocations;
    let mut counts: Vec<usize> = shaders.iter().chain(&shaders).map(&mut count).collect();
    let warm = &mut counts[shaders.len()..];
    warm.sort_unstable();
    format!("value={} (the median; the most is {})", warm[warm.len() / 2], warm[warm.len() - 1])
}

/// The highest peak of a new compiler over the engine jobs and the targets, in MiB.
pub(crate) fn peak() -> Figure {
    let mut highest = (0, String::new());
    for target in ["spirv", "glsl450", "essl300", "dxbc", "wgsl", "msl"] {
        for job in engines::jobs(1..=5, target.parse().unwrap())? {
            let peak = measure(|| _ = job.compiles(&mut Compiler::default())).peak;
            let [file, entry] = ["file", "entry"].map(|column| job.row.get(column));
            highest = highest.max((peak, format!("{entry} of {file} to {target}")));
        }
    }
    Ok(format!("value={:.2} (MiB: {})", highest.0 as f64 / f64::from(1 << 20), highest.1))
}
