//! How many views to have open at once: as many as the cores can use and the memory can hold.

use ground_gate_scenes::View;

const MEGABYTE: u64 = 1 << 20;
/// What the browser takes for the loads of one view, before any pixel.
const VIEW_BYTES: u64 = 300 * MEGABYTE;
/// For each device pixel: the canvases, float targets and screenshots of three loads, in the browser and in the gate.
const PIXEL_BYTES: f64 = 160.0;

/// A view spends much of its time waiting for frames, so two do not fill two cores.
pub fn for_cores() -> usize {
    (std::thread::available_parallelism().map_or(1, usize::from) / 2).max(3)
}

/// Half of the machine's memory, or of its container's, in megabytes.
pub fn default_budget() -> u64 {
    // SAFETY: `sysconf` only reads.
    let physical =
        unsafe { libc::sysconf(libc::_SC_PHYS_PAGES).saturating_mul(libc::sysconf(libc::_SC_PAGESIZE)) };
    let limits = ["/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes"];
    let limits = limits.iter().filter_map(|path| std::fs::read_to_string(path).ok()?.trim().parse().ok());
    limits.fold(physical.unsigned_abs(), u64::min) / 2 / MEGABYTE
}

/// How many of the largest of these views fit in `megabytes`. One is always tried.
pub fn that_fit<'a>(megabytes: u64, views: impl Iterator<Item = &'a View>) -> usize {
    let pixels = |view: &View| {
        f64::from(view.viewport.size.width)
            * f64::from(view.viewport.size.height)
            * view.viewport.scale.powi(2)
    };
    let each = VIEW_BYTES + (views.map(pixels).fold(0.0, f64::max) * PIXEL_BYTES) as u64;
    (megabytes.saturating_mul(MEGABYTE) / each).max(1) as usize
}
