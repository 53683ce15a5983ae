//! Prints one of `doctor`'s findings.

use anstream::println;
use ground_gate_reports::plain;

pub fn show(what: &str, found: &str, advice: Option<&str>) {
    println!("{:4} {what:14} {}", if advice.is_some() { "!" } else { "ok" }, plain(found));
    advice.into_iter().flat_map(str::lines).for_each(|line| println!("{:19} {}", "", plain(line)));
}
