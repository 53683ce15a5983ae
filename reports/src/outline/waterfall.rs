//! The requests of a load as a table with bars of text, which every format can show.

use super::Table;
use crate::{Fetched, LoadFacts};

const MOST_REQUESTS: usize = 40;
const CELLS: usize = 24;

/// The candidate's request that costs the most more than in the base, and what to say of it.
pub fn suspect(load: &LoadFacts) -> Option<(&Fetched, String)> {
    let [old, new] = &load.waterfalls;
    let took = |request: &Fetched| request.ended - request.began;
    // A name with a hash in it is known by how it begins and ends.
    let stem = |url: &str| {
        let (folder, name) = url.rsplit_once('/').unwrap_or(("", url));
        (
            folder.to_owned(),
            name.split(['.', '-']).next().map(String::from),
            name.rsplit('.').next().map(String::from),
        )
    };
    let before = |request: &Fetched| {
        let same = old.iter().find(|it| it.url == request.url);
        let is_renamed =
            |it: &&Fetched| stem(&it.url) == stem(&request.url) && new.iter().all(|now| now.url != it.url);
        same.or_else(|| old.iter().find(is_renamed))
    };
    let rise = |request: &Fetched| took(request) - before(request).map_or(0.0, took);
    let has_grown = |request: &&Fetched| before(request).is_none_or(|it| request.bytes > it.bytes);
    let most = |a: &&Fetched, b: &&Fetched| rise(a).total_cmp(&rise(b));
    let delay = |request: &Fetched| before(request).map_or(0.0, |it| request.began - it.began);
    let longest_delay = new.iter().map(delay).fold(0.0, f64::max);
    let first_late = || new.iter().find(|it| longest_delay >= 1.0 && delay(it) >= longest_delay / 2.0);
    let request = new.iter().filter(has_grown).max_by(most).or_else(first_late)?;
    let what = match before(request) {
        None => format!("is new, and takes {:.0} ms for {:.0} bytes", took(request), request.bytes),
        Some(it) if request.bytes > it.bytes => {
            format!("grew from {:.0} to {:.0} bytes", it.bytes, request.bytes)
        }
        Some(_) => format!("is asked for {:.0} ms later", delay(request)),
    };
    Some((request, format!("Look first at {}: it {what}.", request.url)))
}

/// The base's and the candidate's, on one scale.
pub fn waterfalls(load: &LoadFacts) -> [Table; 2] {
    let shown = load.waterfalls.each_ref().map(|all| &all[..all.len().min(MOST_REQUESTS)]);
    let span = shown.into_iter().flatten().map(|request| request.ended).fold(1.0, f64::max);
    let scale = format!("0 to {span:.0} ms: ▒ waits, █ arrives");
    let suspect = suspect(load).map(|(request, _)| request);
    [("Base", 0), ("Candidate", 1)].map(|(name, side)| {
        let row = |request: &Fetched| {
            let when = if request.before_first_frame { "before" } else { "after" };
            let sign = if suspect.is_some_and(|it| std::ptr::eq(it, request)) { "▶ " } else { "" };
            vec![
                format!("{sign}{}", request.url),
                bar(request, span),
                format!("{:.0}", request.bytes),
                when.into(),
            ]
        };
        let more = load.waterfalls[side].len() - shown[side].len();
        let rest =
            (more > 0).then(|| vec![format!("and {more} more"), String::new(), String::new(), String::new()]);
        let head = [&format!("{name}'s request"), &*scale, "Bytes", "First frame"];
        Table::new(&head, shown[side].iter().map(row).chain(rest))
    })
}

fn bar(request: &Fetched, span: f64) -> String {
    let [began, answered, ended] = [request.began, request.answered, request.ended]
        .map(|ms| ((ms / span * CELLS as f64) as usize).min(CELLS - 1));
    let cell = |at| match at {
        _ if at < began || at > ended => '░',
        _ if at < answered => '▒',
        _ => '█',
    };
    (0..CELLS).map(cell).collect()
}

#[test]
fn a_bar_shows_the_wait_and_the_transfer() {
    let request = Fetched { began: 20.0, answered: 50.0, ended: 65.0, ..Fetched::default() };
    assert_eq!(bar(&request, 240.0), format!("░░▒▒▒██{}", "░".repeat(17)));
}
