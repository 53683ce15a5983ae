//! What flags and commits say of speed: `CASE:METRIC=win`, and costs that are accepted.

use anyhow::{Result, anyhow, bail};
use ground_gate_reports::{Claim, ClaimKind};
use ground_gate_scenes::{Config, Plan, Selection, Suite, View, ViewName, unknown_name};

use super::request::Flags;
use crate::build::{Key, Trailers};
use crate::suites::perf::{figures, is_about};

const SUITES: [Suite; 2] = [Suite::Perf, Suite::Load];

fn expected(value: Option<&str>) -> Result<ClaimKind, &'static str> {
    match value.unwrap_or_default() {
        "win" => Ok(ClaimKind::Win),
        "same" => Ok(ClaimKind::Same),
        "zero" => Ok(ClaimKind::Zero),
        _ => Err("write it as home:gpuMs=win, with win, same or zero"),
    }
}

fn accepted(value: Option<&str>) -> Result<ClaimKind, &'static str> {
    let Some(value) = value else { return Ok(ClaimKind::AnyCost) };
    let rise = value.trim_start_matches('+').trim_end_matches('%').trim().parse::<f64>().ok();
    let rise = rise.filter(|rise| rise.is_finite() && *rise >= 0.0);
    let rise = rise.ok_or("write it as home:uploadedBytes, and bound it with =768 or =10%")?;
    Ok(if value.ends_with('%') { ClaimKind::CostShare(rise / 100.0) } else { ClaimKind::Cost(rise) })
}

type Kind = fn(Option<&str>) -> Result<ClaimKind, &'static str>;

/// A view's name may have colons and equals signs of its own.
fn parse(text: &str, from: &str, kind: Kind) -> Result<Claim> {
    let bad = |why: &str| anyhow!("`{text}`, from {from}: {why}");
    let (view, rest) = text.rsplit_once(':').ok_or_else(|| bad("name the case first, as in home:gpuMs"))?;
    let (metric, value) = rest.split_once('=').map_or((rest, None), |(metric, value)| (metric, Some(value)));
    let kind = kind(value.map(|value| value.trim().to_lowercase()).as_deref()).map_err(bad)?;
    Ok(Claim { view: view.trim().into(), metric: metric.trim().into(), from: from.into(), kind })
}

/// A claim that came from a flag, as that flag.
pub fn as_flag(Claim { view, metric, kind, from, .. }: &Claim) -> String {
    let value = match kind {
        ClaimKind::AnyCost => String::new(),
        ClaimKind::Cost(rise) => format!("={rise}"),
        ClaimKind::CostShare(share) => format!("={}%", 100.0 * share),
        word => format!("={word:?}").to_lowercase(),
    };
    format!("{from}={view}:{metric}{value}")
}

/// Each flag overrides its trailers.
pub fn declared(flags: &Flags, trailers: &Trailers) -> Result<Vec<Claim>> {
    let mut claims = Vec::new();
    let kinds: [(_, _, _, Kind); 2] = [
        (&flags.expect, "--expect", Key::Expect, expected),
        (&flags.accept, "--accept", Key::Accept, accepted),
    ];
    for (given, flag, key, kind) in kinds {
        let texts = match given {
            Some(texts) => Vec::from_iter(texts.iter().map(|text| (text.clone(), flag.to_owned()))),
            None => trailers.with(key).map(|it| (it.value.clone(), it.origin())).collect(),
        };
        for (text, from) in texts {
            claims.push(parse(&text, &from, kind)?);
        }
    }
    Ok(claims)
}

/// Says of each commit's claim that this run cannot judge why not. A flag's is an error. `plan` is before sharding.
pub fn unjudged(
    claims: &[Claim],
    config: &Config,
    selection: &Selection,
    plan: &Plan,
) -> Result<Vec<String>> {
    let suites = || SUITES.into_iter().filter(|suite| selection.runs(*suite));
    let measured = Vec::from_iter(config.cases.iter().filter(|case| case.suites.contains(&Suite::Perf)));
    let mut lines = Vec::new();
    for claim in claims {
        if suites().any(|suite| plan.perf.iter().any(|view| is_about(claim, suite, view))) {
            continue;
        }
        let name = ViewName::new(&claim.view);
        let view: Option<View> = measured.iter().flat_map(|case| case.views()).find(|view| name.names(view));
        let why = match view.map(|view| SUITES.map(|suite| figures(suite, &view.case))) {
            None => unknown_name("measured case", &claim.view, measured.iter().map(|case| &*case.name)),
            Some(known) => match known.iter().position(|names| names.contains(&claim.metric)) {
                Some(at) => format!("it needs that view in the run, and --suite {}", SUITES[at].name()),
                None => unknown_name(
                    "metric or counter",
                    &claim.metric,
                    known.iter().flatten().map(String::as_str),
                ),
            },
        };
        if claim.from.starts_with("--") {
            bail!("{} {}:{}: {why}", claim.from, claim.view, claim.metric);
        }
        lines.push(format!("That in {}, {claim}: {why}.", claim.view));
    }
    Ok(lines)
}

#[test]
fn claims_are_read_as_people_type_them() {
    let read = |text, kind| parse(text, "a test", kind).map(|it| (it.view, it.metric, it.kind)).ok();
    let claim = |view: &str, metric: &str, kind| Some((view.into(), metric.into(), kind));
    assert_eq!(read("home : gpuMs = WIN", expected), claim("home", "gpuMs", ClaimKind::Win));
    assert_eq!(
        read("a:b n=2 9x9@1:bytes=+10 %", accepted),
        claim("a:b n=2 9x9@1", "bytes", ClaimKind::CostShare(0.1))
    );
    assert_eq!(read("*:bytes", accepted), claim("*", "bytes", ClaimKind::AnyCost));
    for text in ["gpuMs=win", "home:gpuMs", "home:gpuMs=faster"] {
        assert_eq!(read(text, expected), None, "{text}");
    }
    for text in ["home:bytes=-1", "home:bytes=NaN", "home:bytes=win", "home:bytes="] {
        assert_eq!(read(text, accepted), None, "{text}");
    }
}
