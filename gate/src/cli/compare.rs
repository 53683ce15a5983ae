//! `ground-gate compare`: judges two picture files as a run judges two buffers.

use std::io::Write;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use ground_gate_reports::{Class, Format, Limits, Score, Verdict};
use serde::Serialize;

use crate::judge;
use crate::load::{Buffer, Samples};
use crate::pictures;

#[derive(Debug, Clone, clap::Args)]
pub struct Args {
    /// The base: a PNG or an EXR
    base: PathBuf,
    /// The candidate: a file of the same type
    candidate: PathBuf,
    /// How much they may differ: IDENTICAL or ULP
    #[arg(long, default_value_t)]
    class: Class,
    /// Print the verdict and every measure as JSON
    #[arg(long)]
    json: bool,
    /// Write a PNG: black where they agree, blue for drift, red for a flip
    #[arg(long, value_name = "FILE")]
    heatmap: Option<PathBuf>,
    /// Also measure the mean perceptual error (NVIDIA's FLIP), from 0 to 1. It decides nothing
    #[arg(long)]
    perceptual: bool,
}

#[derive(Serialize)]
struct Outcome {
    verdict: Verdict,
    class: Class,
    /// The precision that they were compared at.
    format: Format,
    reasons: Vec<String>,
    #[serde(flatten)]
    score: Score,
    /// Only if it was asked for, and then null for pictures of two sizes.
    #[serde(skip_serializing_if = "Option::is_none")]
    perceptual_mean: Option<Option<f64>>,
}

pub async fn run(args: Args) -> Result<Verdict> {
    tokio::task::spawn_blocking(move || {
        let outcome = compare(&args)?;
        let text = if args.json { serde_json::to_string_pretty(&outcome)? } else { describe(&outcome) };
        writeln!(std::io::stdout(), "{text}")?;
        Ok(outcome.verdict)
    })
    .await?
}

fn compare(args: &Args) -> Result<Outcome> {
    let (base, cand) = rayon::join(|| pictures::read(&args.base), || pictures::read(&args.candidate));
    let (base, cand) = (base?, cand?);
    ensure!(
        base.is_float() == cand.is_float(),
        "one of {} and {} is a PNG and the other an EXR; give two of the same type",
        args.base.display(),
        args.candidate.display()
    );
    let (base, cand) = if base.format() == cand.format() { (base, cand) } else { (widen(base), widen(cand)) };
    let (format, class) = (base.format(), args.class);
    let perceptual_mean = args.perceptual.then(|| pictures::perceptual_mean(&base, &cand));
    let Some(mut score) = judge::score(&base, &cand, None) else {
        let size = |buffer: &Buffer| format!("{}x{}", buffer.width, buffer.height);
        let unmapped = if args.heatmap.is_some() { ", so no heatmap was written" } else { "" };
        let reasons =
            vec![format!("the base is {} and the candidate {}{unmapped}", size(&base), size(&cand))];
        // No pixel has a counterpart, so all of them differ.
        let pixels = base.pixels().max(cand.pixels()) as u64;
        let score = Score { pixels, differing: pixels, flips: pixels, ..Score::default() };
        return Ok(Outcome { verdict: Verdict::Fail, class, format, reasons, score, perceptual_mean });
    };
    if let Some(path) = &args.heatmap {
        let target = path.canonicalize().ok();
        let is_input = [&args.base, &args.candidate].iter().any(|input| input.canonicalize().ok() == target);
        ensure!(!is_input, "the heatmap would overwrite {}; give --heatmap another file", path.display());
        pictures::write_heatmap(path, &base, &cand)?;
    }
    if class == Class::Ulp || args.json {
        score.local = judge::local(&base, &cand, &score, false);
    }
    let reasons = judge::breaches(&score, format, class, &Limits::default());
    let verdict = if reasons.is_empty() { Verdict::Pass } else { Verdict::Fail };
    Ok(Outcome { verdict, class, format, reasons, score, perceptual_mean })
}

/// The same picture at the greater precision of its type of file.
fn widen(buffer: Buffer) -> Buffer {
    let samples = match buffer.samples {
        Samples::U8(samples) => {
            Samples::U16(samples.into_iter().map(|level| u16::from(level) * 257).collect())
        }
        Samples::F16(samples) => Samples::F32(samples.into_iter().map(f32::from).collect()),
        samples => samples,
    };
    Buffer { samples, ..buffer }
}

fn describe(Outcome { verdict, class, reasons, score, perceptual_mean, .. }: &Outcome) -> String {
    let mut lines = Vec::new();
    if let Some(region) = score.region {
        let measure = |value: Option<f64>| value.map_or("unbounded".into(), |value| format!("{value:.2e}"));
        let unit = if score.levels.is_some() { "levels" } else { "ULP16" };
        lines.extend([
            format!("differing      {} of {} pixels", score.differing, score.pixels),
            format!("drift, flips   {}, {}", score.drift, score.flips),
            format!("region         {}x{} at {}, {}", region.width, region.height, region.x, region.y),
            format!("worst pixel    {} {unit}", score.max_distance.unwrap_or(f64::INFINITY) as f32),
            format!("energy change  {}", measure(score.energy_change)),
            format!("tile p99.9     {}", measure(score.tile_p999)),
        ]);
    }
    lines.extend(perceptual_mean.map(|mean| match mean {
        Some(mean) => format!("perceptual error {mean:.6}"),
        None => "perceptual error needs pictures of one size".into(),
    }));
    lines.push(match verdict {
        Verdict::Pass if score.differing == 0 => format!("{verdict}: all {} pixels agree", score.pixels),
        Verdict::Pass => format!("{verdict}: within the limits of {class}"),
        _ => format!("{verdict}: {}", reasons.join("; ")),
    });
    lines.join("\n")
}
