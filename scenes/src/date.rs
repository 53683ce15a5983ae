//! Which texts `emulate.date` takes: those that Chrome's `Date.parse` reads as the day that they name.

use regex::Regex;

const MONTHS: [&str; 12] =
    ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];
const ZONE: &str = r"[+-](?:[01]\d|2[0-3]):?[0-5]\d";
const SECONDS: &str = r"(?::[0-5]\d(?:\.\d+)?)?";
const ISO_DAY: &str = r"(?<year>\d{4})(?:-(?<month>\d\d)(?:-(?<day>\d\d))?)?";
/// `2026/3/14`, `3/14/2026`, `March 14, 2026` and `Sat, 14 Mar 2026`.
const OTHER_DAYS: [&str; 4] = [
    r"(?<year>\d{4})[-/](?<month>\d\d?)[-/](?<day>\d\d?)",
    r"(?<month>\d\d?)/(?<day>\d\d?)/(?<year>\d{4})",
    r"(?:[a-z]+,? )?(?<month>[a-z]{3})[a-z]* (?<day>\d\d?),? (?<year>\d{4})",
    r"(?:[a-z]+,? )?(?<day>\d\d?) (?<month>[a-z]{3})[a-z]*,? (?<year>\d{4})",
];

fn patterns() -> impl Iterator<Item = String> {
    let iso = format!(r"{ISO_DAY}(?:t(?:(?:[01]\d|2[0-3]):[0-5]\d{SECONDS}|24:00(?::00)?)(?:z|{ZONE})?)?");
    let clock = format!(r"(?:[01]?\d|2[0-3]):[0-5]\d{SECONDS}|(?:0?\d|1[0-2]):[0-5]\d{SECONDS} [ap]m");
    let time = format!("(?:,? (?:{clock})(?: ?(?:z|utc|gmt|[ecmp][sd]t|(?:gmt|utc)?{ZONE}))?)?");
    std::iter::once(iso).chain(OTHER_DAYS.map(|day| format!("{day}{time}")))
}

/// `Date.parse` is no test of this: it takes 30 February for 2 March, and "release 1" for the year 2001.
pub(crate) fn is_date(text: &str) -> bool {
    let text = text.to_lowercase();
    let parts = patterns().find_map(|pattern| {
        Regex::new(&format!("(?-u)^{pattern}$")).expect("a valid pattern").captures(&text)
    });
    let Some(parts) = parts else { return false };
    let number = |name: &str| {
        let part = parts.name(name).map_or("1", |part| part.as_str());
        part.parse().ok().or(MONTHS.iter().position(|month| *month == part).map(|at| at + 1)).unwrap_or(0)
    };
    jiff::civil::Date::new(number("year") as i16, number("month") as i8, number("day") as i8).is_ok()
}
