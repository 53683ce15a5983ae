//! How one config differs from another, in words.

use std::collections::BTreeSet;

use toml::{Table, Value};

const MOST_TOLD: usize = 12;
/// Keys that cannot make the gate judge less.
const HARMLESS: [&str; 7] =
    ["about", "manual", "mutation", "quantity", "timeout_s", "allow", "time_allowance_s"];
/// Tables whose values are not printed, as they may be secrets.
const PRIVATE: [&str; 7] =
    ["env", "headers", "cookies", "local_storage", "session_storage", "steps", "route"];
/// Lists of named entries. A new one only adds to what is judged.
const NAMED: [&str; 3] = ["case", "scenario", "check"];

pub(super) fn between(old: &str, new: &str) -> Vec<String> {
    let [old, new] = [old, new].map(|text| text.parse::<Table>().unwrap_or_default());
    let mut changes = Vec::new();
    compare("", [&old, &new], &mut changes);
    changes
}

/// One warning, if there is any change.
pub(super) fn told(changes: &[String], outcome: &str) -> Option<String> {
    let (named, more) = changes.split_at(changes.len().min(MOST_TOLD));
    let more = if more.is_empty() { String::new() } else { format!("; and {} more", more.len()) };
    (!named.is_empty()).then(|| format!("The config changed: {}{more}. {outcome}.", named.join("; ")))
}

fn compare(place: &str, [old, new]: [&Table; 2], changes: &mut Vec<String>) {
    let empty = Table::new();
    for key in BTreeSet::from_iter(old.keys().chain(new.keys())) {
        let (was, now, key) = (old.get(key), new.get(key), key.as_str());
        if was == now || HARMLESS.contains(&key) {
            continue;
        }
        let entries = |list: Option<&'_ Value>| {
            Vec::from_iter(
                list.and_then(Value::as_array).into_iter().flatten().filter_map(Value::as_table).cloned(),
            )
        };
        if PRIVATE.contains(&key) {
            changes.push(format!("{place}{key} is changed"));
        } else if place.is_empty() && NAMED.contains(&key) {
            let kept = entries(now);
            for entry in entries(was) {
                let name =
                    format!("the {key} {}", entry.get("name").and_then(Value::as_str).unwrap_or_default());
                match kept.iter().find(|own| own.get("name") == entry.get("name")) {
                    Some(own) => compare(&format!("in {name}, "), [&entry, own], changes),
                    None => changes.push(format!("{name} is removed")),
                }
            }
        } else if was.into_iter().chain(now).all(Value::is_table) {
            let tables = [was, now].map(|table| table.and_then(Value::as_table).unwrap_or(&empty));
            compare(&format!("{place}{key}."), tables, changes);
        } else {
            let [was, now] = [was, now]
                .map(|value| value.map_or("not set".into(), |it| format!("{:.200}", it.to_string())));
            changes.push(format!("{place}{key} was {was} and is {now}"));
        }
    }
}

#[test]
fn what_may_judge_less_is_named_and_what_was_added_is_not() {
    let old = "[[case]]\nname = 'a'\n[[case]]\nname = 'b'\npages = ['**']";
    let new = "manual = ['Look']\nlimits.patch = 99\nbuild.env.KEY = 'made-up'\n\
               [[case]]\nname = 'c'\n[[case]]\nname = 'b'\npages = ['**', '!about']";
    let expected = [
        "build.env is changed",
        "the case a is removed",
        r#"in the case b, pages was ["**"] and is ["**", "!about"]"#,
        "limits.patch was not set and is 99",
    ];
    assert_eq!(between(old, new), expected);
}
