//! Takes away the last report of a `run` whose flags were refused, so that its verdict is not taken for this one's.

use super::ending::masked;
use super::run::Args;

/// The flags that decide which folder a run reports to.
const NAMING: [&str; 8] =
    ["--out", "--label", "--repo", "--base", "--cand", "--base-dist", "--cand-dist", "--shard"];

pub fn withdraw_report(message: &str) -> Option<()> {
    let mut given = std::env::args_os().map(|word| word.to_string_lossy().into_owned());
    let mut words = vec![given.nth(1).filter(|command| command == "run")?];
    while let Some(word) = given.next() {
        let flag = if NAMING.contains(&word.as_str()) {
            format!("{word}={}", given.next().unwrap_or_default())
        } else {
            word
        };
        if NAMING.iter().any(|own| flag.starts_with(&format!("{own}="))) {
            words.push(flag);
            if Args::parse(&words).is_err() {
                words.pop();
            }
        }
    }
    let args = Args::parse(&words).ok()?;
    let root = args.place.find().map(|place| place.root).ok().or(args.output.out.clone())?;
    if args.output.out.is_none() && !root.join(".ground-gate").exists() {
        return None;
    }
    args.claim(&root).ok()?.0.publish_failure(&masked(message)).ok().map(drop)
}
