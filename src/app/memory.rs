//! The page's allocator.

use std::alloc::{GlobalAlloc, Layout, System};
use std::arch::wasm32::memory_size;

/// The standard allocator, made to grow the memory in large steps. On its own it grows by 64 KB at
/// a time, and each step is a call into the browser; for a scene of many nodes that is a third of the load.
struct InLargeSteps;

const STEP: Layout = Layout::new::<[u8; 4 << 20]>();

#[global_allocator]
static ALLOCATOR: InLargeSteps = InLargeSteps;

// SAFETY: every call goes to `System` unchanged. The extra block is freed at once and never touched.
unsafe impl GlobalAlloc for InLargeSteps {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        let pages = memory_size::<0>();
        let block = unsafe { System.alloc(layout) };
        if memory_size::<0>() != pages {
            let spare = std::hint::black_box(unsafe { System.alloc(STEP) });
            if !spare.is_null() {
                unsafe { System.dealloc(spare, STEP) };
            }
        }
        block
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        unsafe { System.dealloc(block, layout) }
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        unsafe { System.realloc(block, layout, size) }
    }
}
