//! Words for the exact suite: how much each buffer differs, where, and against which limit.

use super::figures::{counted, measure, number, percent};
use super::{Entry, Status, Suite, SweepSheet, Table, Told, changes, distribution};
use crate::{
    BufferFacts, BufferRow, Build, Class, Elements, Format, Options, Page, Reason, Region, Score, Sweep,
    Verdict, ViewRow,
};

pub fn entry<'a>(view: &'a ViewRow, options: &Options) -> Entry<'a> {
    let mut differing: Vec<_> = view.buffers.iter().filter(|buffer| buffer.differs()).collect();
    let is_lead =
        |buffer: &BufferRow| view.extent.as_ref().is_some_and(|extent| extent.buffer == buffer.name);
    // After the one that a visitor would notice, the buffer with the most flips shows the change best.
    differing.sort_by_key(|buffer| {
        std::cmp::Reverse((
            is_lead(buffer),
            buffer.score.as_ref().map(|score| (score.flips, score.differing)),
        ))
    });
    let explaining = view.buffers.iter().filter(|buffer| !buffer.judged && buffer.pictures.is_some());
    let diverged = view.first_diverged.iter().map(|pass| format!("First pass that diverged: {pass}"));
    // One change shows in many screens of a page.
    let first_screen = differing.iter().position(|buffer| buffer.is_screenshot());
    let is_told =
        |(at, buffer): &(usize, &&BufferRow)| !buffer.is_extra_screen() || Some(*at) == first_screen;
    let told = || differing.iter().enumerate().filter(is_told).map(|(_, buffer)| *buffer);
    let scored: Vec<_> = told().filter_map(|row| Some((row, row.score.as_ref()?))).collect();
    let mut notes: Vec<_> = told().filter_map(mismatch).collect();
    notes.extend(view.same_as.iter().map(|lead| {
        format!(
            "It shows the same edits as {lead}, whose causes these are. For its own pictures, run it alone."
        )
    }));
    let excused = view.scrolling.iter().filter(|_| view.intended).map(|change| format!("{change}."));
    notes.extend(excused.chain(
        view.page.iter().flat_map(|page| &page.leaves_for).map(|(_, url)| format!("It leads to {url}")),
    ));
    notes.extend(diverged.chain(view.notes.iter().cloned()));
    let tested = view.distribution.as_ref().filter(|distribution| !distribution.buffers.is_empty());
    notes.extend(tested.map(distribution::note));
    let scores = (!scored.is_empty()).then(|| scores(&scored, view.intended, options));
    let (aligned, behind): (Vec<_>, Vec<_>) = explaining.partition(|buffer| buffer.name == "page, aligned");
    let mut gist = view.reasons.first().cloned().unwrap_or_else(|| gist(view, differing.first().copied()));
    let is_difference = matches!(view.because.first(), None | Some(Reason::Differs { .. }));
    if let Some(opening) = opening(view).filter(|_| is_difference) {
        let cause = view.causes.iter().flatten().next().map(|cause| format!("{cause}. "));
        gist = format!("{opening} {}{gist}", cause.unwrap_or_default());
    }
    if let Some(commit) = &view.declared_in {
        gist = format!(
            "Changed again after its declaration, and compared with {commit} in place of the base: {gist}"
        );
    }
    if view.by_base_config && view.verdict != Verdict::Pass {
        gist = format!("Under the base's config: {gist}");
    }
    if view.drawn_smaller {
        gist = format!("Drawn at only {}: {gist}", view.viewport);
        notes.insert(
            0,
            format!("A software renderer drew this view at {}, as [software] sizes says.", view.viewport),
        );
    }
    let is_more = |(at, _): &(usize, &String)| !matches!(view.because.get(*at), Some(Reason::Differs { .. }));
    Entry {
        suite: Suite::Exact,
        name: &view.name,
        group: &view.case,
        status: status(view),
        gist,
        reasons: view.reasons.clone(),
        notes,
        tables: scores.into_iter().chain(tested.map(distribution::table)).collect(),
        buffers: aligned
            .into_iter()
            .chain(differing)
            .chain(behind)
            .filter(|buffer| buffer.pictures.is_some())
            .collect(),
        opening: opening(view).or(tested.filter(|_| view.reasons.is_empty()).map(distribution::gist)),
        causes: view.causes.as_ref().map(|causes| causes.iter().map(Told::from).collect()),
        thumbnail: view.thumbnail.as_deref(),
        rerun: &view.rerun,
        keep: view.added.as_deref(),
        broke: Vec::from_iter(view.reasons.iter().enumerate().filter(is_more).map(|(_, text)| text.as_str())),
        first_diverged: view.first_diverged.as_deref(),
        is_excusable: view.is_excusable(),
        is_random: view.distribution.is_some(),
        advice: changes::advice(view, status(view)),
        close_ups: view.close_ups.iter().map(|close_up| close_up.file.as_str()).collect(),
        ..Entry::default()
    }
}

fn opening(view: &ViewRow) -> Option<String> {
    let itself =
        "The pictures and causes are of two loads of the base, the second in the candidate's place. ";
    let heights = [|it: &BufferRow| it.base.clone(), |it: &BufferRow| it.candidate.clone()].map(|side| {
        let parts = view.buffers.iter().filter(|it| it.name == "page" || it.name.starts_with("page part "));
        parts
            .filter(|it| !it.name.ends_with("at rest"))
            .filter_map(side)
            .map(|facts| facts.height)
            .sum::<u32>()
    });
    let resized = (heights[0] != heights[1] && !heights.contains(&0)).then(|| {
        let way = if heights[1] > heights[0] { "taller" } else { "shorter" };
        format!("{} {way}", counted(heights[0].abs_diff(heights[1]) as usize, "pixel"))
    });
    let sentence = match (resized, &view.extent) {
        (Some(resized), Some(extent)) => format!("{resized}, and {}", extent.to_string().to_lowercase()),
        (Some(resized), None) => format!("{resized}."),
        (None, extent) => extent.as_ref()?.to_string(),
    };
    Some(format!("{}{sentence}", if view.base_against_base { itself } else { "" }))
}

pub fn sweep<'a>(sweep: &'a Sweep, views: &[ViewRow]) -> SweepSheet<'a> {
    let cell = |name: &String| {
        let Some(view) = views.iter().find(|view| view.name == *name) else { return name.clone() };
        let values: Vec<_> = view.matrix.iter().map(|(key, value)| format!("{key}={value}")).collect();
        let outcome = match status(view) {
            Status::Pass => "identical",
            Status::Within => "within ULP",
            Status::Equivalent => "one distribution",
            other => other.word(),
        };
        format!("{} {}: {outcome}", view.viewport, values.join(" "))
    };
    let columns = sweep.columns.clamp(1, sweep.views.len().max(1));
    let legend = Table {
        head: (1..=columns).map(|column| format!("Column {column}")).collect(),
        rows: sweep.views.chunks(columns).map(|row| row.iter().map(cell).collect()).collect(),
    };
    SweepSheet { title: format!("Sweep of {}", sweep.case), sheet: &sweep.sheet, legend }
}

fn status(view: &ViewRow) -> Status {
    let only_in = view.page.as_ref().and_then(|page| page.only_in);
    match view.verdict {
        Verdict::Pass if view.differs() && view.intended => Status::Intended,
        Verdict::Pass if only_in == Some(Build::Candidate) => Status::Added,
        Verdict::Pass if view.content_edited => Status::Content,
        Verdict::Pass if only_in == Some(Build::Base) => Status::Removed,
        Verdict::Pass if view.distribution.as_ref().is_some_and(|it| !it.buffers.is_empty()) => {
            let is_proven = view.distribution.iter().all(|it| it.findings.is_empty());
            if is_proven { Status::Equivalent } else { Status::Intended }
        }
        Verdict::Pass if view.buffers.iter().any(pixels_differ) => Status::Within,
        verdict => verdict.into(),
    }
}

/// A view whose counts alone differ passes under `--any-counts`, with nothing for ULP to excuse.
fn pixels_differ(buffer: &BufferRow) -> bool {
    buffer.judged && buffer.score.as_ref().is_some_and(|score| score.differing > 0)
}

fn gist(view: &ViewRow, worst: Option<&BufferRow>) -> String {
    let Some(buffer) = worst else {
        match &view.page {
            Some(Page { leaves_for: Some((_, url)), .. }) => return format!("leads to {url}"),
            Some(Page { only_in: Some(Build::Base), .. }) => {
                return "removed, and nothing links to it".into();
            }
            Some(Page { only_in: Some(_), .. }) => return "new, and loads with no new error".into(),
            _ => {}
        }
        if let Some(change) = view.scrolling.first() {
            return change.to_string();
        }
        if !view.broken_links.is_empty() {
            return format!(
                "links to {}, which the site does not have",
                crate::words::first_few(&view.broken_links)
            );
        }
        if let Some(frame) = view.first_differing_frame {
            return format!("frame {frame} is the first that differs");
        }
        if let Some(distribution) = &view.distribution {
            return distribution::gist(distribution);
        }
        if view.seen.as_ref().is_some_and(|seen| seen.not_loaded) {
            return "not loaded: both builds give it the very bytes that an earlier run drew and certified"
                .into();
        }
        if view.seen.as_ref().is_some_and(|seen| seen.same_bytes) {
            return "loaded in the candidate alone: the base answers each of its requests with the same bytes".into();
        }
        let judged = counted(view.buffers.iter().filter(|buffer| buffer.judged).count(), "judged buffer");
        let declared = if view.intended { ", though declared INTENDED" } else { "" };
        let apis = view.seen.iter().flat_map(|seen| &seen.apis).map(ToString::to_string);
        let apis =
            apis.reduce(|all, api| format!("{all} and {api}")).map(|apis| format!(", drawn by {apis}"));
        return format!("no difference in {judged}{declared}{}", apis.unwrap_or_default());
    };
    let pixels =
        |score: &Score| format!("{}: {} of {} pixels differ", buffer.name, score.differing, score.pixels);
    mismatch(buffer).or(buffer.score.as_ref().map(pixels)).unwrap_or(format!("{} differs", buffer.name))
}

/// A difference that no score can express.
fn mismatch(buffer: &BufferRow) -> Option<String> {
    let shape = |facts: &BufferFacts| format!("{}x{} {:?}", facts.width, facts.height, facts.format);
    let counts = |Elements { points, lines, triangles }| {
        format!("{points} points, {lines} lines and {triangles} triangles")
    };
    let drawn = |facts: &BufferFacts| counts(facts.elements);
    let behind = |facts: &BufferFacts| format!("{} behind it", counts(facts.behind.unwrap_or_default()));
    let name = &buffer.name;
    match (&buffer.base, &buffer.candidate) {
        (Some(_), None) => Some(format!("{name} is only in the base")),
        (None, Some(_)) => Some(format!("{name} is only in the candidate")),
        (Some(base), Some(candidate)) => [&shape as &dyn Fn(&BufferFacts) -> String, &drawn, &behind]
            .iter()
            .map(|words| (words(base), words(candidate)))
            .find(|(base, candidate)| base != candidate)
            .map(|(base, candidate)| format!("{name}: {base} in the base, {candidate} in the candidate")),
        (None, None) => None,
    }
}

/// A column a buffer and a row a measure, less the measures that no buffer has.
fn scores(scored: &[(&BufferRow, &Score)], intended: bool, options: &Options) -> Table {
    let limits = options.limits;
    let ulp = |limit: f64| (options.class == Class::Ulp && !intended).then(|| number(limit));
    let identical = (options.class == Class::Identical && !intended).then(|| "0".to_owned());
    let row = |title: &str, limit: Option<String>, cell: &dyn Fn(&Score, bool) -> Option<String>| {
        let cells: Vec<_> = scored.iter().map(|(buffer, score)| cell(score, is_float(buffer))).collect();
        cells.iter().any(Option::is_some).then(|| {
            let cells = [Some(title.to_owned())].into_iter().chain(cells).chain([limit]);
            cells.map(Option::unwrap_or_default).collect()
        })
    };
    let share = |part: u64, whole: u64| part as f64 / whole.max(1) as f64;
    let if_changed = |value: Option<f64>| (value != Some(0.0)).then(|| measure(value));
    let rows = [
        row("Pixels that differ", identical, &|score, _| {
            Some(format!("{} ({})", score.differing, percent(share(score.differing, score.pixels))))
        }),
        row("Drift / flips", None, &|score, _| Some(format!("{} / {}", score.drift, score.flips))),
        row("Where", None, &|score, _| {
            score.region.map(|Region { x, y, width, height }| format!("{width}x{height} at ({x}, {y})"))
        }),
        row("Worst pixel", None, &|score, float| {
            let levels = if score.max_distance == Some(1.0) { "level" } else { "levels" };
            let unit = if float { "ULP16" } else { levels };
            score.picks.is_none().then(|| format!("{} {unit}", measure(score.max_distance)))
        }),
        row("Largest flip", None, &|score, _| {
            let flip = score.largest_flip.filter(|_| score.flips > 0 && score.picks.is_none())?;
            Some(format!("{} of the peak", percent(flip)))
        }),
        row(
            "Perceptual error",
            options.intended_within.as_ref().filter(|_| intended).map(|it| number(it.0)),
            &|score, _| score.perceptual_mean.map(number),
        ),
        row("Energy change", ulp(limits.energy), &|score, float| float.then(|| measure(score.energy_change))),
        row("Tile p99.9", ulp(limits.tile_p999), &|score, float| float.then(|| measure(score.tile_p999))),
        row("Change in one colour", ulp(limits.energy), &|score, _| {
            Some(measure(score.channels?.colour_shift))
        }),
        row("Alpha change", ulp(limits.energy), &|score, _| if_changed(score.channels?.alpha_change)),
        row("Alpha tile p99.9", ulp(limits.tile_p999), &|score, _| {
            if_changed(score.channels?.alpha_tile_p999)
        }),
        row("Mean change, levels", ulp(limits.mean_level), &|score, _| {
            Some(number(score.levels?.mean_change))
        }),
        row("Tile p99.9, levels", ulp(limits.tile_level), &|score, _| Some(number(score.levels?.tile_p999))),
        row("Mean drift, levels", ulp(limits.drift_level), &|score, _| {
            Some(number(score.local?.drift_sum? / score.pixels as f64))
        }),
        row("Largest patch, pixels", ulp(limits.patch), &|score, _| {
            Some(score.local?.patch).filter(|&patch| patch > 0).map(|patch| patch.to_string())
        }),
        row("Share of large flips", ulp(limits.large_flips), &|score, _| {
            Some(score.local?.large_flips)
                .filter(|&flips| flips > 0)
                .map(|flips| number(share(flips, score.pixels)))
        }),
        row("Pixels outside canvases", ulp(0.0), &|score, _| {
            Some(score.local?.outside_canvases?.to_string())
        }),
        row("Picks of another node", ulp(limits.pick_nodes), &|score, _| {
            let picks = score.picks?;
            let moved = number(share(picks.node_mismatches, picks.hit));
            Some(format!("{moved} ({} of {})", picks.node_mismatches, picks.hit))
        }),
        row("NaN or infinite in one build", None, &|score, _| {
            (score.non_finite > 0).then(|| score.non_finite.to_string())
        }),
    ];
    let limit = match intended {
        true if options.intended_within.is_some() => "Limit (INTENDED)".into(),
        true => "No limit (INTENDED)".into(),
        false => format!("Limit ({})", options.class),
    };
    let names = scored.iter().map(|(buffer, _)| buffer.name.as_str());
    let head: Vec<_> = ["Buffer"].into_iter().chain(names).chain([limit.as_str()]).collect();
    Table::new(&head, rows.into_iter().flatten())
}

fn is_float(buffer: &BufferRow) -> bool {
    let float = buffer.base.as_ref().is_some_and(|facts| matches!(facts.format, Format::F16 | Format::F32));
    float && buffer.score.as_ref().is_some_and(|score| score.picks.is_none())
}
