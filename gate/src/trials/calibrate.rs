//! Scales a quantity by rounding and by real errors, and proposes limits that tell the two apart.

use anyhow::{Context, Result, ensure};
use futures::{StreamExt, TryStreamExt, stream};
use ground_gate_reports::{Class, Limits, Score, Verdict, ViewRow, markdown_text, plain};
use ground_gate_scenes::{Quantity, View};
use serde::Serialize;

use super::mutant::{Mutant, Place};
use super::{Rig, Setting, table};
use crate::events::Event;
use crate::load::{Scaling, ShaderValue, Side};

const ULP: f64 = f32::EPSILON as f64;
/// The relative changes tried: two of rounding, then two real errors.
const ARMS: [(&str, f64); 4] = [("1 ulp", ULP), ("8 ulps", 8.0 * ULP), ("1e-4", 1e-4), ("1e-3", 1e-3)];
/// The errors among which the smallest one caught is sought.
const LADDER: [f64; 12] = [2e-6, 5e-6, 1e-5, 2e-5, 5e-5, 1e-4, 2e-4, 5e-4, 1e-3, 2e-3, 5e-3, 1e-2];

/// The keys of `[limits]` that are calibrated, in the order of `measures`.
const KEYS: [&str; 4] = ["energy", "tile_p999", "mean_level", "tile_level"];

fn measures(score: &Score) -> [f64; 4] {
    let light = |value: Option<f64>| value.map_or(f64::INFINITY, f64::abs);
    match (score.channels, score.levels) {
        _ if score.picks.is_some() => [0.0; 4],
        (_, Some(levels)) => [0.0, 0.0, levels.mean_change.abs(), levels.tile_p999],
        (Some(_), _) => [light(score.energy_change), light(score.tile_p999), 0.0, 0.0],
        (None, None) => [0.0; 4],
    }
}

/// What `calibration.json` holds.
#[derive(Debug, Serialize)]
pub struct Calibration {
    pub schema: u32,
    #[serde(flatten)]
    pub setting: Setting,
    pub limits: Limits,
    pub arms: Vec<Arm>,
    pub proposals: Vec<Proposal>,
    /// By quantity, if it was sought: the smallest error of the ladder that fails ULP.
    pub smallest_caught: Vec<(String, Option<f64>)>,
}

/// One quantity, scaled by `1 + change`.
#[derive(Debug, Serialize)]
pub struct Arm {
    pub quantity: String,
    pub change: f64,
    /// The worst of any view, since one view fails a run: energy, tile p99.9, and their two 8-bit counterparts.
    pub worst: [f64; 4],
    pub views: usize,
    pub differing: usize,
    /// Views that fail ULP under the limits in force.
    pub failing: usize,
}

/// Where one limit would lie.
#[derive(Debug, PartialEq, Serialize)]
pub struct Proposal {
    pub key: &'static str,
    /// The most that rounding gave.
    pub rounding: f64,
    /// The least that a real error gave.
    pub error: f64,
    /// `None` if the two groups overlap.
    pub limit: Option<f64>,
}

impl Arm {
    fn is_rounding(&self) -> bool {
        self.change < LADDER[0]
    }
}

impl Proposal {
    fn new(at: usize, arms: &[Arm]) -> Self {
        let group =
            |rounding| arms.iter().filter(move |arm| arm.is_rounding() == rounding).map(|arm| arm.worst[at]);
        let (rounding, error) = (group(true).fold(0.0, f64::max), group(false).fold(f64::INFINITY, f64::min));
        // Midway on a log scale, which rounding that changed nothing would pull down to zero.
        let limit = if rounding > 0.0 { (rounding * error).sqrt() } else { error / 4.0 };
        let short = format!("{limit:.1e}").parse().ok().filter(|short| (rounding..error).contains(short));
        Self { key: KEYS[at], rounding, error, limit: (rounding < error).then(|| short.unwrap_or(limit)) }
    }

    fn words(&self) -> String {
        match self.limit {
            None if self.rounding == 0.0 => "none: a real error did not move it".into(),
            None => "none: the two groups overlap".into(),
            Some(limit) if self.rounding == 0.0 => format!("{limit:.1e}: rounding gave 0, errors 4x above"),
            Some(limit) => {
                let (below, above) = (limit / self.rounding, self.error / limit);
                format!("{limit:.1e}: rounding {below:.1}x below, errors {above:.1}x above")
            }
        }
    }
}

impl Rig<'_> {
    pub async fn calibrate(&mut self, quantities: &[&Quantity], seek_smallest: bool) -> Result<Calibration> {
        let (mut arms, mut smallest_caught) = (Vec::new(), Vec::new());
        for quantity in quantities {
            let trial = async {
                let mut views = self.plan(&quantity.only)?.exact;
                views.retain(|view| !view.case.stochastic);
                ensure!(
                    !views.is_empty(),
                    "it needs a view that is not stochastic, as only those have pixels to score"
                );
                self.prepare(&views).await?;
                (self.loader.events)(Event::Began { stage: "arms", items: ARMS.len() });
                for (name, change) in ARMS {
                    arms.push(self.arm(quantity, change, &views).await?);
                    (self.loader.events)(Event::Done {
                        item: &format!("{} {name}", quantity.name),
                        verdict: None,
                    });
                }
                ensure!(
                    arms.last().is_some_and(|arm| arm.differing > 0),
                    "scaling it by 1e-3 changes no view. Correct its `uniform`, `find` or `only`"
                );
                if seek_smallest {
                    smallest_caught
                        .push((quantity.name.clone(), self.smallest_caught(quantity, &views).await?));
                }
                Ok(())
            };
            trial.await.with_context(|| format!("the quantity `{}`", plain(&quantity.name)))?;
        }
        let proposals = (0..KEYS.len()).map(|at| Proposal::new(at, &arms)).collect();
        let (setting, limits) = (self.setting(), crate::run::limits(&self.config));
        Ok(Calibration { schema: 1, setting, limits, arms, proposals, smallest_caught })
    }

    /// Takes a larger error to be no easier to miss.
    async fn smallest_caught(&self, quantity: &Quantity, views: &[View]) -> Result<Option<f64>> {
        let (mut low, mut high) = (0, LADDER.len());
        while low < high {
            let middle = low.midpoint(high);
            match self.arm(quantity, LADDER[middle], views).await?.failing {
                0 => low = middle + 1,
                _ => high = middle,
            }
        }
        Ok(LADDER.get(low).copied())
    }

    async fn arm(&self, quantity: &Quantity, change: f64, views: &[View]) -> Result<Arm> {
        let factor = 1.0 + change;
        let scaling = quantity
            .uniform
            .clone()
            .map(|uniform| Scaling { value: ShaderValue::Uniform { uniform }, factor });
        let mutant = quantity.file.as_deref().zip(quantity.find.as_deref()).map(|(file, find)| {
            Mutant::new(&self.site.built.site, Place { file, find }, &format!("(({find}) * {factor:.12})"))
        });
        let mutant = mutant.transpose()?;
        let served =
            self.project.serve(mutant.as_ref().map_or(&self.site.built.site, |mutant| &mutant.site)).await?;
        let changed = &Side { scaling, ..served };
        let each = stream::iter(views).map(|view| self.compare(changed, view, Class::Ulp));
        let rows: Vec<ViewRow> = each.buffered(2 * self.loader.jobs).try_concat().await?;
        // A page that the change broke is no measure of the change.
        if let Some(row) = rows.iter().find(|row| row.verdict_apart_from_class != Some(Verdict::Pass)) {
            anyhow::bail!("scaling it broke {}", plain(&format!("{}: {}", row.name, row.reasons.join(" "))));
        }
        let scores = rows.iter().flat_map(|row| &row.buffers).filter_map(|buffer| buffer.score.as_ref());
        Ok(Arm {
            quantity: quantity.name.clone(),
            change,
            worst: scores.map(measures).fold([0.0; 4], |a, b| std::array::from_fn(|at| a[at].max(b[at]))),
            views: rows.len(),
            differing: rows.iter().filter(|row| row.differs()).count(),
            failing: rows.iter().filter(|row| row.verdict == Verdict::Fail).count(),
        })
    }
}

fn figure(value: f64) -> String {
    if value == 0.0 { "0".into() } else { format!("{value:.1e}") }
}

impl Calibration {
    pub fn markdown(&self) -> String {
        let arms = self.arms.iter().zip(ARMS.iter().cycle()).map(|(arm, (name, _))| {
            let [energy, tile, mean_level, tile_level] = arm.worst.map(figure);
            let views = format!("{} / {} / {}", arm.failing, arm.differing, arm.views);
            [arm.quantity.clone(), (*name).into(), energy, tile, mean_level, tile_level, views]
        });
        let head = [
            "Quantity",
            "Change",
            "Energy",
            "Tile p99.9",
            "8-bit mean",
            "8-bit tile",
            "Fail / differ / views",
        ];
        let Limits { energy, tile_p999, mean_level, tile_level, .. } = self.limits;
        let proposals =
            self.proposals.iter().zip([energy, tile_p999, mean_level, tile_level]).map(|(each, now)| {
                [each.key.into(), figure(now), figure(each.rounding), figure(each.error), each.words()]
            });
        let mut text = format!(
            "# ground-gate calibration\n\n{}\n\nThe worst view of each arm:\n\n{}\n{}\n{}\n",
            self.setting.markdown(),
            table(head, arms),
            table(["Limit", "In force", "Rounding, at most", "Errors, at least", "Proposed"], proposals),
            self.conclusion()
        );
        let proposed =
            self.proposals.iter().filter_map(|each| Some(format!("{} = {:e}\n", each.key, each.limit?)));
        if proposed.clone().next().is_some() {
            text += &format!("\n```toml\n[limits]\n{}```\n", proposed.collect::<String>());
        }
        for (quantity, smallest) in &self.smallest_caught {
            let smallest = smallest.map_or("above 1e-2".into(), |error| format!("{error:e}"));
            text += &format!(
                "\nThe smallest error in {} that ULP catches is {smallest}.\n",
                markdown_text(quantity)
            );
        }
        text
    }

    /// What the limits in force made of the two groups.
    fn conclusion(&self) -> String {
        let count = |rounding| {
            let group = self.arms.iter().filter(|arm| arm.is_rounding() == rounding);
            format!("{} of {}", group.clone().filter(|arm| arm.failing > 0).count(), group.count())
        };
        format!("The limits in force fail {} rounding arms, and {} real errors.", count(true), count(false))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn proposal(energies: [f64; 4]) -> Proposal {
        let arm = |((_, change), energy)| Arm {
            quantity: String::new(),
            change,
            worst: [energy, 0.0, 0.0, 0.0],
            views: 1,
            differing: 1,
            failing: 0,
        };
        Proposal::new(0, &ARMS.into_iter().zip(energies).map(arm).collect::<Vec<_>>())
    }

    #[test]
    fn a_limit_lies_between_the_groups_or_is_not_proposed() {
        assert_eq!(
            proposal([1e-7, 1e-6, 1e-4, 1e-3]).words(),
            "1.0e-5: rounding 10.0x below, errors 10.0x above"
        );
        assert_eq!(proposal([0.0, 0.0, 4e-4, 1e-3]).limit, Some(1e-4));
        assert!(proposal([1e-7, 1.01e-4, 1.02e-4, 1e-3]).limit.is_some_and(|limit| limit > 1.01e-4));
        assert_eq!(proposal([2e-4, 1e-6, 1e-4, 1e-3]).words(), "none: the two groups overlap");
        assert_eq!(proposal([0.0, 0.0, 0.0, 1e-3]).limit, None);
    }
}
