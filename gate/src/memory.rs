//! Keeps the process's memory as flat as what it holds.

/// glibc learns to keep freed blocks of a frame's size, apart for each thread, which doubles a long run's peak.
/// A fixed threshold has it return them at once.
pub fn return_freed_frames() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    {
        const M_MMAP_THRESHOLD: i32 = -3;
        unsafe extern "C" {
            safe fn mallopt(parameter: i32, value: i32) -> i32;
        }
        mallopt(M_MMAP_THRESHOLD, 1 << 20);
    }
}
