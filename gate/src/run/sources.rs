//! Gives a report's causes and failures their lines in the repository.

use std::collections::{BTreeMap, HashMap};

use anyhow::Result;
use ground_gate_reports::{Reason, Verdict, ViewRow};

use crate::build::{Content, Listing, Repo, Source};
use crate::explain::Diff;

const MOST_FILES: usize = 500;
const LARGEST_FILE: usize = 1 << 20;

fn diff(listings: [&Listing; 2], paths: &[&str]) -> Result<Diff> {
    let is_media = |path: &&str| {
        let kind = mime_guess::from_path(path).first_or_octet_stream();
        // `.ts` is also a kind of video.
        ["image", "audio", "font"].contains(&kind.type_().as_str())
            || path.ends_with(".mp4")
            || path.ends_with(".webm")
    };
    let paths = &paths[..paths.len().min(MOST_FILES)];
    let readable = Vec::from_iter(paths.iter().copied().filter(|path| !is_media(path)));
    let mut texts = [BTreeMap::new(), BTreeMap::new()];
    for (listing, texts) in listings.into_iter().zip(&mut texts) {
        listing.read_each(&readable, |path, bytes| {
            let text = str::from_utf8(bytes).ok().filter(|text| text.len() <= LARGEST_FILE);
            texts.extend(text.map(|text| (path.to_owned(), text.to_owned())));
        })?;
    }
    let mut diff = Diff::default();
    paths
        .iter()
        .for_each(|&path| diff.add(path, texts.each_ref().map(|all| all.get(path).map(String::as_str))));
    Ok(diff)
}

/// `content` are the globs of what both builds were given, which cannot be why they differ.
pub(super) fn add(
    repo: &Repo,
    sources: [&Source; 2],
    content: &[&[String]],
    rows: &mut [ViewRow],
) -> Result<()> {
    // One that is compared with a declaring commit differs by later lines alone, which are among these too.
    let mut rows =
        Vec::from_iter(rows.iter_mut().filter(|row| row.causes.is_some() || row.verdict == Verdict::Fail));
    if rows.is_empty() {
        return Ok(());
    }
    let listings = [&repo.list(sources[0])?, &repo.list(sources[1])?];
    let content = Content::new(content, listings)?;
    let (of_content, of_code): (Vec<_>, Vec<_>) =
        listings[0].changed(listings[1]).into_iter().partition(|path| content.has(path));
    let diffs = [diff(listings, &of_code)?, diff(listings, &of_content)?];

    let mut known = HashMap::new();
    for row in &mut rows {
        let own = &diffs[usize::from(row.content_edited)];
        for cause in row.causes.iter_mut().flatten() {
            let key = format!("{:?}", (row.content_edited, &cause));
            cause.source = known.entry(key).or_insert_with(|| own.of_cause(cause)).clone();
        }
        let of_reason = |diff: &Diff| match row.because.first()? {
            Reason::BrokenLinks { to } => diff.of_name(to.first()?.trim_end_matches('/').rsplit('/').next()?),
            Reason::Title { candidate, .. } | Reason::Leaves { candidate, .. } => diff.of_name(candidate),
            Reason::PageError { text } | Reason::NewProblem { text, .. } => {
                diff.of_error(text.lines().next()?)
            }
            _ => None,
        };
        let is_traced = row.causes.iter().flatten().any(|cause| cause.source.is_some());
        let is_changed = row.verdict == Verdict::Fail || row.differs() && !row.base_against_base;
        let only_place = diffs[0]
            .only_place()
            .filter(|_| !is_traced && is_changed && (row.differs() || of_content.is_empty()));
        row.source = diffs.iter().find_map(of_reason).or(only_place);
    }
    Ok(())
}
