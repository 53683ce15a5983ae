//! The verdict of a check on a page: a measured value, how it is shown, and whether it is within its bounds.

use ground_gate_reports::{CheckReason, CheckRow, Reason, rounded};
use ground_gate_scenes::{Check, Measure, PageMeasure};
use serde_json::Value;

/// The most characters of a value that a report shows.
const LONGEST_SHOWN: usize = 300;

#[derive(Debug, Default)]
pub struct Measured {
    pub value: Value,
    /// The measure's own unit, for a check that names none.
    pub unit: &'static str,
    pub details: Vec<String>,
    /// A failure whatever the bounds.
    pub fault: Option<String>,
    /// A part that could not be measured.
    pub doubt: Option<String>,
}

#[derive(Debug)]
pub enum Unmeasured {
    /// The measure could not be taken, which is the candidate's fault.
    Broken(String),
    /// It ran, and there was nothing to look at.
    Nothing(String),
}

impl Measured {
    /// Null, and a list or object that is empty or holds one, are nothing.
    pub fn of(value: Value) -> Result<Self, Unmeasured> {
        let parts = leaves(&value);
        if parts.is_empty() || parts.iter().any(|part| part.is_null()) {
            return Err(Unmeasured::Nothing(format!("the value is {value}")));
        }
        Ok(Self { value, ..Self::default() })
    }

    /// JSON has no NaN or infinity, so they stand as text, which no numeric bound accepts.
    pub fn number(number: f64, unit: &'static str) -> Self {
        let value = if number.is_finite() { number.into() } else { number.to_string().into() };
        Self { value, unit, ..Self::default() }
    }

    pub fn shown(&self, check: &Check) -> String {
        let unit =
            if check.unit.is_empty() { if is_timed(check) { "ms" } else { self.unit } } else { &check.unit };
        with_unit(&show(&self.value).chars().take(LONGEST_SHOWN).collect::<String>(), unit)
    }
}

fn with_unit(text: &str, unit: &str) -> String {
    if unit.is_empty() || unit == "%" { format!("{text}{unit}") } else { format!("{text} {unit}") }
}

fn leaves(value: &Value) -> Vec<&Value> {
    match value {
        Value::Array(items) => items.iter().flat_map(leaves).collect(),
        Value::Object(fields) => fields.values().flat_map(leaves).collect(),
        leaf => vec![leaf],
    }
}

fn show(value: &Value) -> String {
    match value {
        Value::Number(number) => rounded(number.as_f64().unwrap_or(f64::NAN)),
        Value::String(text) => text.clone(),
        Value::Array(items) => items.iter().map(show).collect::<Vec<_>>().join(", "),
        Value::Object(fields) => {
            fields.iter().map(|(key, part)| format!("{key}: {}", show(part))).collect::<Vec<_>>().join(", ")
        }
        other => other.to_string(),
    }
}

/// The check's bounds, in words.
pub fn limit(check: &Check) -> String {
    let unit = if check.unit.is_empty() && is_timed(check) { "ms" } else { &check.unit };
    let parts = [
        check.min.map(|min| with_unit(&format!("at least {min}"), unit)),
        check.max.map(|max| with_unit(&format!("at most {max}"), unit)),
        check.equals.as_ref().map(|value| with_unit(&format!("equals {}", show(value)), unit)),
        check.matches.as_ref().map(|pattern| format!("matches {pattern}")),
    ];
    let of_oracle = check.oracle.iter().flat_map(|oracle| {
        [
            oracle.min_parity.map(|min| format!("parity at least {min}")),
            oracle.max_starved.map(|max| format!("starved at most {max}")),
            oracle.max_missing.map(|max| format!("missing at most {max}")),
        ]
    });
    parts.into_iter().chain(of_oracle).flatten().collect::<Vec<_>>().join(", and ")
}

/// TOML tells 1 from 1.0, and JavaScript does not.
fn equal(a: &Value, b: &Value) -> bool {
    match (a, b) {
        (Value::Number(a), Value::Number(b)) => a.as_f64() == b.as_f64(),
        (Value::Array(a), Value::Array(b)) => a.len() == b.len() && a.iter().zip(b).all(|(a, b)| equal(a, b)),
        (Value::Object(a), Value::Object(b)) => {
            a.len() == b.len() && a.iter().all(|(key, a)| b.get(key).is_some_and(|b| equal(a, b)))
        }
        _ => a == b,
    }
}

fn is_timed(check: &Check) -> bool {
    matches!(check.measure(), Some(Measure::Page(PageMeasure::PassMs { .. })))
}

/// The first bound that the value breaks. `untimed` leaves `max` out.
fn breach(check: &Check, measured: &Measured, untimed: bool) -> Option<CheckReason> {
    let (value, max) = (&measured.value, check.max.filter(|_| !untimed));
    let out_of_range = |part: &Value| {
        let Some(value) = part.as_f64() else { return Some(CheckReason::NotANumber { value: show(part) }) };
        let below = check.min.filter(|&min| value < min).map(|limit| CheckReason::Below { value, limit });
        below.or(max.filter(|&max| value > max).map(|limit| CheckReason::Above { value, limit }))
    };
    let numeric =
        leaves(value).into_iter().filter(|_| check.min.is_some() || max.is_some()).find_map(out_of_range);
    let unequal = check.equals.as_ref().filter(|wanted| !equal(value, wanted));
    let unmatched = check.matches.clone().filter(|pattern| {
        !regex::Regex::new(pattern)
            .is_ok_and(|regex| leaves(value).into_iter().all(|part| regex.is_match(&show(part))))
    });
    (measured.fault.clone().map(|text| CheckReason::Broken { text }))
        .or(numeric)
        .or(unequal.map(|wanted| CheckReason::Unequal { value: measured.shown(check), wanted: show(wanted) }))
        .or(unmatched.map(|pattern| CheckReason::Unmatched { value: measured.shown(check), pattern }))
}

/// Where the base has a list or an object with values in it, and the candidate has none. Bounds hold of nothing.
fn emptied(base: &Value, candidate: &Value, place: String) -> Option<String> {
    let parts: Vec<(&Value, &Value, String)> = match base {
        Value::Array(items) => {
            let others = candidate.as_array().into_iter().flatten();
            items
                .iter()
                .zip(others)
                .enumerate()
                .map(|(at, (old, new))| (old, new, format!("{place}[{at}]")))
                .collect()
        }
        Value::Object(fields) => {
            fields.iter().map(|(key, old)| (old, &candidate[key], format!("{place}.{key}"))).collect()
        }
        _ => return None,
    };
    if !leaves(base).is_empty() && leaves(candidate).iter().all(|leaf| leaf.is_null()) {
        return Some(place);
    }
    parts.into_iter().find_map(|(old, new, place)| emptied(old, new, place))
}

/// Gives a row its verdict and its sentence, from the worst of `reasons`.
pub fn conclude(row: &mut CheckRow, mut reasons: Vec<Reason>) {
    reasons.sort_by_key(|reason| std::cmp::Reverse(reason.verdict()));
    row.verdict = Some(super::view::worst(&reasons));
    row.reason = reasons.first().map(Reason::to_string);
    row.because = reasons;
}

/// The row of a check on a page. `against` is what the certificates of its loads hold against a PASS. `software`
/// says that the renderer's times are not a GPU's.
pub fn row(
    check: &Check,
    base: Option<Measured>,
    candidate: Result<Measured, Unmeasured>,
    mut against: Vec<Reason>,
    software: bool,
) -> CheckRow {
    let untimed = software && is_timed(check);
    let mut row = CheckRow {
        limit: limit(check) + if untimed { ", on hardware only" } else { "" },
        base_value: base.as_ref().map(|measured| measured.shown(check)),
        ..CheckRow::default()
    };
    let reason = match candidate {
        Ok(measured) => {
            row.value = Some(measured.shown(check));
            // `equals` says what each list is to hold, so an empty one has been judged.
            let filled = base.filter(|_| check.equals.is_none());
            let emptied = filled.and_then(|base| emptied(&base.value, &measured.value, "value".into()));
            let reason =
                breach(check, &measured, untimed).or(emptied.map(|place| CheckReason::Emptied { place }));
            row.details = measured.details;
            reason.or(measured.doubt.map(|text| CheckReason::Unjudged { text }))
        }
        Err(Unmeasured::Broken(text)) => Some(CheckReason::Broken { text }),
        // A load that was not certified already says why there is nothing.
        Err(Unmeasured::Nothing(_)) if !against.is_empty() => None,
        Err(Unmeasured::Nothing(text)) if base.is_some() => Some(CheckReason::Lost { text }),
        Err(Unmeasured::Nothing(text)) => Some(CheckReason::Nothing { text }),
    };
    against.extend(reason.map(|check| Reason::Check { check }));
    conclude(&mut row, against);
    if untimed && row.because.is_empty() {
        (row.verdict, row.reason) = (None, Some("a software renderer's times are not a GPU's".into()));
    }
    row
}
