//! The tool's heap. A third of reading a large scene is the kernel handing out fresh pages, one fault at a time.

/// The system's allocator grows a thread's heap in small steps, which is much of reading a large scene.
/// Huge pages are off: in a virtual machine they can triple the time.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Has another core fetch the pages that a scene of `size` bytes is about to take.
///
/// The allocator hands out a freed block's addresses again, so one block shows where the heap will grow.
/// A wrong guess costs some idle memory, and nothing else.
#[cfg(target_os = "linux")]
pub fn prepare_for(size: u64) {
    const STEP: usize = 1 << 20;
    let size = size.min(64 << 20) as usize;
    if size < STEP / 2 || std::thread::available_parallelism().is_ok_and(|cores| cores.get() == 1) {
        return;
    }
    // The text, and then either many small nodes or a few long lists.
    let room = size + (5 * size).min(size.max(40 << 20));
    let block = std::hint::black_box(Vec::<u8>::with_capacity(room));
    let start = block.as_ptr().addr();
    drop(block);
    let fetch = move || {
        (start.next_multiple_of(1 << 16)..start + room - STEP).step_by(STEP).all(|address| {
            // SAFETY: this advice changes no byte of any page, and fails where nothing is mapped.
            unsafe {
                libc::madvise(std::ptr::without_provenance_mut(address), STEP, libc::MADV_POPULATE_WRITE) == 0
            }
        })
    };
    // Without the thread, the reader fetches its own pages.
    let _ = std::thread::Builder::new().spawn(fetch);
}

#[cfg(not(target_os = "linux"))]
pub fn prepare_for(_size: u64) {}
