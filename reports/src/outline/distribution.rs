//! Words and figures for a view that was judged over seeds.

use super::Table;
use super::figures::percent;
use crate::{Distribution, Shift, Spread, Statistic};

/// What the seeds showed, where no reason says more.
pub(crate) fn gist(distribution: &Distribution) -> String {
    let (seeds, [light, region]) = (distribution.seeds, distribution.bounds().map(percent));
    let moved = distribution.buffers.iter().find(|buffer| !buffer.moved.is_empty());
    match (moved, distribution.findings.first()) {
        _ if distribution.identical => format!("identical under {seeds} seeds"),
        (Some(buffer), _) => format!("{}: the distribution has changed, over {seeds} seeds", buffer.name),
        (None, Some(finding)) => finding.to_string(),
        (None, None) => format!(
            "One distribution: {seeds} seeds rule out a bias of {light} in the light, and of {region} in a region or the grain."
        ),
    }
}

pub fn note(Distribution { first_seed, seeds, chance, level, .. }: &Distribution) -> String {
    format!(
        "Seeds {first_seed} to {}. Builds of one distribution differ as clearly as these in {} of runs, and the view \
         fails at {} or less. Each interval is of 99%.",
        first_seed.saturating_add(seeds.saturating_sub(1)),
        percent(*chance),
        percent(*level)
    )
}

/// A column for each buffer.
pub fn table(distribution: &Distribution) -> Table {
    let row = |title: &str, limit: Option<f64>, cell: &dyn Fn(&Spread) -> String| {
        let cells = distribution.buffers.iter().map(cell);
        [title.into()].into_iter().chain(cells).chain([limit.map(percent).unwrap_or_default()]).collect()
    };
    let is_finest = |shift: &&Shift| matches!(shift.statistic, Statistic::Light { side: 8, .. });
    let beside = |[own, base]: [f64; 2]| format!("{:.2}% ({:.2}%)", 100.0 * own, 100.0 * base);
    let region = Some(distribution.certify_region);
    let rows = [
        row("Light, worst colour", Some(distribution.certify_light), &|it| it.light.size()),
        row("Worst region", region, &|it| it.region.size()),
        row("Grain", region, &|it| it.grain.size()),
        row("Cells that changed, of 64", None, &|it| it.moved.iter().filter(is_finest).count().to_string()),
        row("Parity (the base with itself)", None, &|it| beside(it.parity)),
        row("Starved bins (the base with itself)", None, &|it| beside(it.starved)),
    ];
    let names = distribution.buffers.iter().map(|buffer| buffer.name.as_str());
    Table::new(&Vec::from_iter(["Buffer"].into_iter().chain(names).chain(["A PASS rules out"])), rows)
}
