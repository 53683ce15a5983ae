//! The pages whose content changed the most. One new post may also change a menu on every page.

use std::collections::{BTreeMap, BTreeSet};

use super::Files;

/// Each costs two more loads.
const MOST_PAGES: usize = 4;

/// Of the base as it was committed, and with the candidate's content. Pages that changed in the same words count once.
pub(super) fn most_edited([old, new]: [&Files; 2]) -> BTreeSet<String> {
    let mut by_words = BTreeMap::new();
    for (url, file) in new {
        let [Some(before), Some(now)] = [old.get(url), Some(file)].map(|file| std::fs::read(file?).ok())
        else {
            continue;
        };
        if before != now {
            let [before, now] = [&before, &now].map(|text| {
                BTreeSet::from_iter(text.split(|byte| byte.is_ascii() && !byte.is_ascii_alphanumeric()))
            });
            let words = Vec::from_iter(before.symmetric_difference(&now).copied());
            by_words.entry((words.len(), *blake3::hash(&words.join(&b' ')).as_bytes())).or_insert(url);
        }
    }
    by_words.into_values().rev().take(MOST_PAGES).cloned().collect()
}
