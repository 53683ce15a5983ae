//! Numbers as a reader wants them.

pub(crate) const NOT_REPORTED: &str = "n/a";

/// Three significant digits, or every digit of a larger number.
pub fn number(value: f64) -> String {
    written(value, 0.01)
}

/// With an exponent below `smallest_plain`.
fn written(value: f64, smallest_plain: f64) -> String {
    let size = value.abs();
    if size == 0.0 {
        "0".into()
    } else if (1000.0..1e12).contains(&size) {
        format!("{value:.0}")
    } else {
        let rounded: f64 = format!("{value:.2e}").parse().unwrap_or(value);
        if (smallest_plain..1e12).contains(&size) { rounded.to_string() } else { format!("{rounded:e}") }
    }
}

/// A measure of a [`crate::Score`], which is `None` when it has no finite value.
pub fn measure(value: Option<f64>) -> String {
    value.map_or("not finite".into(), number)
}

pub fn percent(share: f64) -> String {
    format!("{}%", written(share * 100.0, 1e-5))
}

/// `1 view`, `2 views`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

pub fn median(samples: &[f64]) -> Option<f64> {
    let mut sorted = samples.to_vec();
    sorted.sort_by(f64::total_cmp);
    let last = sorted.len().checked_sub(1)?;
    Some(sorted[last / 2].midpoint(sorted[last.div_ceil(2)]))
}
