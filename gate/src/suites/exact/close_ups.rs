//! Gives a row the pictures that a reviewer looks at first.

use std::path::Path;

use anyhow::Result;
use ground_gate_reports::{Build, CauseKind, CloseUp, Region, Verdict, ViewRow};

use super::explain::{differs, split_at_rest};
use super::illustrate::{sides, slug};
use crate::explain::{Tall, Window, windows};
use crate::judge::Paired;
use crate::judge::view::AT_REST;
use crate::load::{Rect, Role, Shot};
use crate::pictures::close_up::{write_alone, write_pair};

/// So many pages that are new or broken are shown at a size that can be read. The others have a thumbnail.
const MOST_ALONE: usize = 8;
const ALONE: &str = "-alone.png";

/// Of the pictures in the report's folder whose names pass a test.
pub(super) fn sizes(dir: &Path, test: impl Fn(&str) -> bool) -> impl Iterator<Item = u64> {
    let files = std::fs::read_dir(dir.join("images")).into_iter().flatten().flatten();
    files
        .filter(move |it| test(&it.file_name().to_string_lossy()))
        .filter_map(|it| Some(it.metadata().ok()?.len()))
}

/// Each build's parts of the joined page, if that differs.
pub(super) fn parts(pairs: &[Paired]) -> Option<[Vec<&Shot>; 2]> {
    let is_part = |pair: &&Paired| pair.is_part_of_page();
    let parts = [0, 1]
        .map(|side| Vec::from_iter(pairs.iter().filter(is_part).filter_map(|it| it.shots[side].as_ref())));
    let is_whole = parts.iter().all(|own| !own.is_empty());
    (is_whole && pairs.iter().filter(is_part).any(|pair| pair.row.differs())).then_some(parts)
}

/// `boxes` are those of the row's causes.
pub(super) fn of_change(
    row: &mut ViewRow,
    pairs: &[Paired],
    boxes: &[Option<[Rect; 2]>],
    (dir, stem): (&Path, &str),
) -> Result<()> {
    let causes = row.causes.as_deref().unwrap_or_default();
    let mut boxes = Vec::from_iter(
        boxes.iter().copied().enumerate().filter(|(at, _)| causes[*at].kind != CauseKind::Moved),
    );
    boxes.sort_by_key(|(at, _)| !causes[*at].is_of_content());
    let file = |nth: usize| format!("{stem}-{}-close-up-{}.png", slug(&row.name), nth + 1);

    let noticed =
        row.extent.as_ref().and_then(|extent| pairs.iter().find(|pair| pair.row.name == extent.buffer));
    let is_plain = |pair: &&Paired| pair.row.score.as_ref().is_none_or(|score| score.flips > 0);
    let screens = || pairs.iter().filter(|pair| pair.role == Role::Page && pair.row.differs());
    let screen =
        noticed.filter(|pair| pair.role == Role::Page).or(screens().find(is_plain)).or(screens().next());
    let (first, rest) = split_at_rest(pairs);
    let is_joined =
        |pair: &Paired| pair.is_part_of_page() || pair.row.name.strip_suffix(AT_REST) == Some("page");
    let joined = parts(if differs(first) { first } else { rest }).filter(|_| screen.is_some_and(is_joined));
    // Only the joined page is known to lie where the document does.
    let boxes = if joined.is_some() { &boxes[..] } else { &[] };
    let alone = || Some([vec![screen?.shots[0].as_ref()?], vec![screen?.shots[1].as_ref()?]]);

    let mut close_ups = Vec::new();
    if let Some([old, new]) = joined.or_else(alone) {
        let whole = Region { width: new[0].facts.width, ..Region::default() };
        let area =
            row.seen.as_ref().and_then(|seen| seen.area).filter(|_| !boxes.is_empty() || new.len() > 1);
        let (old, new) = (Tall(&old), Tall(&new));
        for (nth, Window { region, shift, focus, causes }) in
            windows([old, new], area.unwrap_or(whole), boxes).into_iter().enumerate()
        {
            let focus =
                Region { x: focus.x.saturating_sub(region.x), y: focus.y.saturating_sub(region.y), ..focus };
            write_pair(
                &dir.join(file(nth)),
                [Some(&old.crop(region, shift)), Some(&new.crop(region, 0))],
                Some(focus),
            )?;
            close_ups.push(CloseUp { file: file(nth), causes });
        }
    }
    let other = noticed.or(pairs.iter().find(|pair| pair.role != Role::Pick && pair.row.differs()));
    if let Some([old, new]) = other.filter(|_| close_ups.is_empty()).map(sides)
        && old != new
    {
        write_pair(&dir.join(file(0)), [old.as_deref(), new.as_deref()], None)?;
        close_ups.push(CloseUp { file: file(0), causes: Vec::new() });
    }
    row.close_ups = close_ups;
    Ok(())
}

/// The first screen of a page that is new, or that went wrong without looking otherwise.
pub(super) fn of_page(row: &mut ViewRow, pairs: &[Paired], (dir, stem): (&Path, &str)) -> Result<()> {
    let is_new = row.page.as_ref().is_some_and(|page| page.only_in == Some(Build::Candidate));
    let is_wanted = is_new || row.verdict != Verdict::Pass && row.same_as.is_none();
    let page = pairs.iter().find(|pair| pair.row.name == "page").and_then(|pair| pair.shots[1].as_ref());
    if let Some(page) =
        page.filter(|_| is_wanted && sizes(dir, |name| name.ends_with(ALONE)).count() < MOST_ALONE)
    {
        let (file, width) = (format!("{stem}-{}{ALONE}", slug(&row.name)), page.facts.width);
        let screen = Region { x: 0, y: 0, width, height: page.facts.height.min(width.max(1200) * 3 / 5) };
        write_alone(&dir.join(&file), &Tall(&[page]).crop(screen, 0))?;
        row.close_ups.push(CloseUp { file, causes: Vec::new() });
    }
    Ok(())
}
