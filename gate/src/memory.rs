//! Keeps the process's memory as flat as what it holds.

/// glibc learns to keep freed blocks of a frame's size, apart for each thread, which doubles a long run's peak.
/// A fixed threshold has it return them at once.
pub fn return_freed_frames() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: this sets one of the allocator's own options, under the allocator's lock.
    unsafe {
        libc::mallopt(libc::M_MMAP_THRESHOLD, 1 << 20);
    }
}

/// Small blocks that a thread has freed stay with it, and would add to the peak of whatever comes next.
pub fn return_freed_blocks() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: this gives back only free pages, under the allocator's lock.
    unsafe {
        libc::malloc_trim(0);
    }
}
