//! Whether something else is using this machine's processors.

use std::time::{Duration, Instant};

/// A thread that loses the processor for this long was put aside for another.
const GAP: Duration = Duration::from_micros(500);
const BUSY: f64 = 0.25;

/// Spins on every core for `span`, and gives the share of that time that went to others. A load average would
/// still be counting the gate's own builds.
pub async fn busy_share(span: Duration) -> f64 {
    let spin = move || {
        let began = Instant::now();
        let (mut last, mut lost) = (began, Duration::ZERO);
        while last - began < span {
            let now = Instant::now();
            lost += Some(now - last).filter(|gap| *gap > GAP).unwrap_or_default();
            last = now;
        }
        lost.div_duration_f64(last - began)
    };
    // The last page's process may still be ending.
    tokio::time::sleep(span).await;
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    let shares = futures::future::join_all((0..cores).map(|_| tokio::task::spawn_blocking(spin))).await;
    shares.into_iter().flatten().sum::<f64>() / cores as f64
}

pub fn warning(share: f64) -> Option<String> {
    (share > BUSY).then(|| {
        format!(
            "The host was busy: other work took up to {:.0}% of its processors. Timings will be noisy and may stay \
             undecided. Close what else is running, and run the perf suite again.",
            100.0 * share
        )
    })
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicBool, Ordering};

    use super::*;

    #[test]
    fn a_crowded_host_is_warned_of_and_an_idle_share_is_not() {
        let stop = AtomicBool::new(false);
        let share = std::thread::scope(|scope| {
            for _ in 0..4 * std::thread::available_parallelism().unwrap().get() {
                scope.spawn(|| {
                    while !stop.load(Ordering::Relaxed) {
                        std::hint::spin_loop()
                    }
                });
            }
            let share =
                tokio::runtime::Runtime::new().unwrap().block_on(busy_share(Duration::from_millis(200)));
            stop.store(true, Ordering::Relaxed);
            share
        });
        assert!(warning(share).unwrap().contains("busy"));
        assert_eq!(warning(0.05), None);
    }
}
