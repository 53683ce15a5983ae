//! A measured value, how it is shown, and whether it is within a check's bounds.

use ground_gate_reports::Verdict;
use ground_gate_scenes::Check;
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
    /// The scenario itself went wrong.
    Trouble(Verdict, String),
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
        let unit = if check.unit.is_empty() {
            if check.pass_ms.is_some() { "ms" } else { self.unit }
        } else {
            &check.unit
        };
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

/// Four significant digits, or all of a whole number's.
pub fn rounded(number: f64) -> String {
    let short = format!("{number:.3e}").parse().unwrap_or(number);
    if number.fract() == 0.0 { number } else { short }.to_string()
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
    let unit = if check.unit.is_empty() && check.pass_ms.is_some() { "ms" } else { &check.unit };
    let parts = [
        check.min.map(|min| with_unit(&format!("at least {min}"), unit)),
        check.max.map(|max| with_unit(&format!("at most {max}"), unit)),
        check.equals.as_ref().map(|value| with_unit(&format!("equals {}", show(value)), unit)),
        check.matches.as_ref().map(|pattern| format!("matches {pattern}")),
    ];
    parts.into_iter().flatten().collect::<Vec<_>>().join(", and ")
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

/// The first bound that the value breaks.
pub fn breach(check: &Check, measured: &Measured, ignore_max: bool) -> Option<String> {
    let (value, max) = (&measured.value, check.max.filter(|_| !ignore_max));
    let out_of_range = |part: &Value| {
        let Some(number) = part.as_f64() else {
            return Some(format!("{} is not a finite number", show(part)));
        };
        // In full where rounding would hide the breach.
        let past =
            |limit: f64| if rounded(number) == rounded(limit) { number.to_string() } else { rounded(number) };
        let below = check
            .min
            .filter(|&min| number < min)
            .map(|min| format!("{} is below the limit of {min}", past(min)));
        below.or(max
            .filter(|&max| number > max)
            .map(|max| format!("{} is past the limit of {max}", past(max))))
    };
    let numeric =
        leaves(value).into_iter().filter(|_| check.min.is_some() || max.is_some()).find_map(out_of_range);
    let unequal = check.equals.as_ref().filter(|wanted| !equal(value, wanted));
    let unmatched = check.matches.as_ref().filter(|pattern| {
        !regex::Regex::new(pattern)
            .is_ok_and(|regex| leaves(value).into_iter().all(|part| regex.is_match(&show(part))))
    });
    (measured.fault.clone())
        .or(numeric)
        .or(unequal.map(|wanted| format!("{} is not {}", measured.shown(check), show(wanted))))
        .or(unmatched.map(|pattern| format!("{} does not match {pattern}", measured.shown(check))))
}
