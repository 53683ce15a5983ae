//! What must hold of a config beyond its types: names, references and limits.

use std::collections::BTreeSet;

use crate::date::is_date;
use crate::pages::PageGlob;
use crate::{
    Case, Check, Config, FileMeasure, LOAD_COUNTERS, Measure, Mutation, Oracle, PERF_COUNTERS,
    PROBE_COUNTERS, PageMeasure, Quantity, Route, START_COUNTERS, Seeds, Step, Suite, Viewport, unknown_name,
};

/// The most frames in a case, its steps included, and in a perf load.
const MAX_FRAMES: u64 = 100_000;
/// The most views in a config.
pub(crate) const MAX_VIEWS: usize = 10_000;

pub(crate) struct Problem {
    /// The table and name of the entry at fault.
    pub entry: Option<(&'static str, String)>,
    pub message: String,
}

macro_rules! require {
    ($holds:expr, $($message:tt)+) => {
        let holds: bool = $holds;
        if !holds {
            return Err(format!($($message)+));
        }
    };
}

pub(crate) fn validate(config: &Config) -> Result<(), Problem> {
    let mut names = BTreeSet::new();
    let mut entry = |table: &'static str, name: &str, outcome: Result<(), String>| {
        let family = if table == "scenario" { "case" } else { table };
        let named = if name.is_empty() || name.trim() != name || name.contains(',') {
            Err("needs a name with no comma, and no space at either end".into())
        } else if !names.insert((family, name.to_owned())) {
            Err(format!("another {family} has this name: rename one"))
        } else {
            outcome
        };
        named.map_err(|message| Problem {
            entry: Some((table, name.into())),
            message: format!("{table} `{name}`: {message}"),
        })
    };
    config.cases.iter().try_for_each(|each| entry("case", &each.name, case(each)))?;
    config.scenarios.iter().try_for_each(|each| entry("scenario", &each.name, scenario(each)))?;
    config.checks.iter().try_for_each(|each| entry("check", &each.name, check(each, config)))?;
    config.mutations.iter().try_for_each(|each| entry("mutation", &each.name, mutation(each, config)))?;
    config.quantities.iter().try_for_each(|each| entry("quantity", &each.name, quantity(each, config)))?;
    settings(config).map_err(|message| Problem { entry: None, message })
}

fn known<'a>(kind: &str, name: &str, names: impl IntoIterator<Item = &'a str> + Clone) -> Result<(), String> {
    require!(names.clone().into_iter().any(|known| known == name), "{}", unknown_name(kind, name, names));
    Ok(())
}

fn one_of(key: &str, value: Option<&String>, choices: &[&str]) -> Result<(), String> {
    match value.filter(|value| !choices.iter().any(|choice| choice.eq_ignore_ascii_case(value))) {
        Some(value) => Err(unknown_name(key, value, choices.iter().copied())),
        None => Ok(()),
    }
}

fn regex(pattern: &str) -> Result<(), String> {
    regex::Regex::new(pattern).map(drop).map_err(|error| error.to_string())
}

fn globs(globs: &[String]) -> Result<(), String> {
    globs.iter().try_for_each(|glob| globset::Glob::new(glob).map(drop).map_err(|error| error.to_string()))
}

fn channels(text: &str) -> Result<(), String> {
    require!(
        !text.is_empty() && text.chars().all(|channel| "rgba".contains(channel)),
        "`{text}` is not a set of channels: use letters of `rgba`"
    );
    Ok(())
}

fn positive(key: &str, value: Option<f64>) -> Result<(), String> {
    require!(value.is_none_or(|value| value.is_finite() && value > 0.0), "`{key}` must be above zero");
    Ok(())
}

fn settings(config: &Config) -> Result<(), String> {
    let views = config.all_cases().map(Case::view_count).fold(0, usize::saturating_add);
    require!(views <= MAX_VIEWS, "{views} views are past the limit of {MAX_VIEWS}: shrink a matrix");
    require!(
        config.preset.is_some() || config.paths.is_empty(),
        "[paths] is for a preset: name one, or remove it"
    );
    one_of("class", config.class.as_ref(), &["IDENTICAL", "ULP"])?;
    one_of("perf rule", config.perf.rule.as_ref(), &["confirmed", "bootstrap"])?;
    for name in &config.enable {
        known("check", name, config.checks.iter().map(|check| check.name.as_str()))?;
    }
    for (name, tolerance) in &config.perf.tolerance {
        let counters = PERF_COUNTERS.into_iter().chain(START_COUNTERS.map(|(name, _)| name));
        known("counter", name, counters.chain(LOAD_COUNTERS))?;
        require!(
            tolerance.over(1.0).is_some(),
            "the tolerance of `{name}` must be a count or a share, such as \"5%\""
        );
    }
    require!(
        config.perf.certify.is_none_or(|certify| (0.02..=0.1).contains(&certify)),
        "`certify` must be from 0.02 to 0.1"
    );
    positive("time_allowance_s", config.perf.time_allowance_s)?;
    positive("timeout_s", config.timeout_s.map(|seconds| seconds as f64))?;
    positive("perf_frames", config.software.perf_frames.map(f64::from))?;
    positive("perf_renders", config.software.perf_renders.map(f64::from))?;
    let limits = &config.limits;
    let limits = [
        limits.energy,
        limits.tile_p999,
        limits.pick_nodes,
        limits.mean_level,
        limits.tile_level,
        limits.drift_level,
        limits.patch,
        limits.large_flips,
    ];
    require!(
        limits.into_iter().flatten().all(|limit| limit.is_finite() && limit >= 0.0),
        "each of [limits] must be a number, zero or more"
    );
    globs(&config.build.content).map_err(|why| format!("`content` in [build]: {why}"))?;
    require!(
        config.build.base.as_ref().is_none_or(|base| base.content.is_empty()),
        "`content` is for both sides: move it from [build.base] to [build]"
    );
    config.serve.routes.iter().try_for_each(route)?;
    for host in &config.serve.allow_hosts {
        require!(
            !host.is_empty() && host.chars().all(|c| c.is_ascii_alphanumeric() || ".-:*".contains(c)),
            "`{host}` in `allow_hosts` is not a host: write it as cdn.example.com, with no scheme or path"
        );
    }
    Ok(())
}

fn site_path(path: &str) -> Result<(), String> {
    require!(
        !path.contains("://") || path.starts_with('/'),
        "`{path}` must be a path in the site, such as /Blog/rain"
    );
    Ok(())
}

fn route(route: &Route) -> Result<(), String> {
    let url = &route.url;
    require!(
        ["/", "http://", "https://"].iter().any(|start| url.starts_with(start)),
        "the route `{url}` must begin with /, http:// or https://"
    );
    require!(
        route.status.is_none_or(|status| (200..600).contains(&status)),
        "the route `{url}` needs a `status` from 200 to 599"
    );
    Ok(())
}

fn pages(case: &Case) -> Result<(), String> {
    require!(case.pages.is_empty() || case.path == "/", "has both `path` and `pages`: keep one");
    require!(
        case.pages.is_empty() || case.pages.iter().any(|glob| !glob.starts_with('!')),
        "`pages` only leaves pages out: start it with \"**\""
    );
    case.pages.iter().try_for_each(|glob| PageGlob::new(glob).map(drop).map_err(|error| error.to_string()))
}

fn visitor(case: &Case) -> Result<(), String> {
    for (name, value) in &case.emulate.cookies {
        let is_plain = |text: &str| !text.contains(|c: char| c == ';' || c.is_control());
        require!(
            !name.is_empty() && !name.contains(['=', ' ']) && is_plain(name) && is_plain(value),
            "`{name}` in `emulate.cookies` is not a cookie: write name = \"value\", with no `;` in either"
        );
    }
    require!(
        case.emulate.phone || case.steps.iter().all(|step| !matches!(step, Step::Tap(_))),
        "has a `tap` and no touch screen: set `emulate.phone = true`, or use `click`"
    );
    Ok(())
}

fn seeds(case: &Case) -> Result<(), String> {
    let Seeds { query, first, most, certify_light, certify_region } = &case.seeds;
    require!(case.stochastic || case.seeds == Seeds::default(), "has `seeds`: add `stochastic = true`");
    require!(
        !case.stochastic || !case.every_frame,
        "`every_frame` compares checksums, which a stochastic case has no use for: keep one"
    );
    require!((12..=1536).contains(most), "`seeds.most` must be from 12 to 1536");
    require!((1..=1_000_000_000).contains(first), "`seeds.first` must be from 1 to 1000000000");
    require!(
        [certify_light, certify_region].iter().all(|&&share| share > 0.0 && share < 1.0),
        "`seeds.certify_light` and `seeds.certify_region` are shares, above 0 and below 1: write 5% as 0.05"
    );
    let Some(name) = query else { return Ok(()) };
    require!(
        !name.is_empty() && !name.contains(['?', '&', '=']),
        "`seeds.query` is the name of a query parameter alone, such as \"seed\""
    );
    require!(
        !case.matrix.contains_key(name),
        "`{name}` is both `seeds.query` and a key of the matrix: keep one"
    );
    Ok(())
}

fn scenario(scenario: &Case) -> Result<(), String> {
    require!(!scenario.stochastic, "`stochastic` is for a [[case]]: a check takes one load");
    require!(scenario.pages.is_empty(), "`pages` is for a [[case]]: give a scenario one `path`");
    case(scenario)
}

fn case(case: &Case) -> Result<(), String> {
    site_path(&case.path)?;
    pages(case)?;
    visitor(case)?;
    seeds(case)?;
    require!(!case.viewports.is_empty(), "`viewports` is empty: list one, or leave the key out");
    require!(
        !case.suites.contains(&Suite::Checks),
        "`suites` takes exact and perf: a check names its own case"
    );
    require!(
        !case.suites.contains(&Suite::Load),
        "`suites` takes exact and perf: the load suite runs the cases of perf"
    );
    require!(!case.full_page || case.element.is_none(), "has both `full_page` and `element`: keep one");
    for (key, values) in &case.matrix {
        let scalar = |value: &serde_json::Value| !value.is_array() && !value.is_object();
        require!(
            values.as_array().is_some_and(|values| !values.is_empty() && values.iter().all(scalar)),
            "`matrix.{key}` must be a list of strings, numbers or booleans"
        );
    }
    require!(
        case.view_count() <= MAX_VIEWS,
        "its views are past the limit of {MAX_VIEWS}: shrink its matrix"
    );
    let mut views = BTreeSet::new();
    for view in case.views() {
        require!(views.insert(view.name.clone()), "has the view `{}` twice: remove one", view.name);
    }

    let mut poses = BTreeSet::new();
    for step in &case.steps {
        match step {
            Step::Goto(path) => site_path(path)?,
            Step::SlowFrames { frame_ms, .. } => positive("frame_ms", Some(*frame_ms))?,
            Step::Resize(size) => {
                for viewport in &case.viewports {
                    let resized = Viewport { size: *size, ..*viewport }.to_string();
                    resized.parse::<Viewport>().map_err(|why| format!("after its `resize`, {why}"))?;
                }
            }
            Step::Watch(seconds) => {
                require!(*seconds <= 600, "`watch` is past the limit of 600 seconds: use `slow_frames`");
            }
            Step::GpuFrameMs(ms) => positive("gpu_frame_ms", Some(*ms))?,
            Step::Capture(pose) => {
                require!(!pose.is_empty() && !pose.contains(','), "a pose needs a name with no comma");
                require!(poses.insert(pose), "captures the pose `{pose}` twice: rename one");
            }
            _ => {}
        }
    }
    let most = case.all_frames().max(case.perf.frames.into()).max(case.perf.renders.into());
    require!(
        most <= MAX_FRAMES,
        "{most} frames are past the limit of {MAX_FRAMES}: use `slow_frames` for long waits"
    );
    require!(
        case.perf.frames > 0 && case.perf.renders > 0,
        "`perf.frames` and `perf.renders` must be above zero"
    );
    positive("gpu_frame_ms", case.emulate.gpu_frame_ms)?;
    positive("budget_ms", case.perf.budget_ms)?;

    let mut buffers = BTreeSet::new();
    for buffer in &case.buffers {
        let taken =
            buffer.name == "page" || buffer.name.starts_with("canvas") || !buffers.insert(&buffer.name);
        require!(!taken, "the buffer name `{}` is taken: choose another", buffer.name);
        buffer.pick_node.as_deref().map_or(Ok(()), channels)?;
    }
    if let Some(date) = &case.emulate.date {
        require!(
            is_date(date),
            "`emulate.date` is not a date: write `{date}` as 2026-01-01 or 2026-01-01T12:00:00Z"
        );
    }
    for pattern in &case.ignore_errors {
        let compiled = regex::Regex::new(pattern).map_err(|error| error.to_string())?;
        // `a|` and `(a)?` are empty too. `.*` says that it means everything.
        let matches_nothingness = compiled.find("\u{0}").is_some_and(|found| found.is_empty());
        require!(
            !pattern.trim().is_empty() && !matches_nothingness,
            "the empty pattern `{pattern}` in `ignore_errors` would hide every error: remove it, or name the error"
        );
    }
    Ok(())
}

/// The case of this name, once it is known to have this pose.
fn posed<'a>(config: &'a Config, name: &str, pose: Option<&String>) -> Result<&'a Case, String> {
    let names = || config.all_cases().map(|case| case.name.as_str());
    let case = config.case(name).ok_or_else(|| unknown_name("case or scenario", name, names()))?;
    pose.map_or(Ok(()), |pose| known("pose", pose, case.poses()))?;
    Ok(case)
}

fn check(check: &Check, config: &Config) -> Result<(), String> {
    let measure = check.measure().ok_or(
        "needs exactly one of buffer, value, counter, pass_ms, agree, vectors, oracle, pattern, changed_files and pin",
    )?;
    let numeric = check.min.is_some() || check.max.is_some();
    let bounded = numeric || check.equals.is_some() || check.matches.is_some();
    require!(check.min.into_iter().chain(check.max).all(f64::is_finite), "`min` and `max` must be finite");
    require!(check.since.is_none() || check.counter.is_some(), "`since` goes with `counter`");
    check.matches.as_deref().map_or(Ok(()), regex)?;

    let measure = match measure {
        Measure::Page(measure) => measure,
        Measure::Files(measure) => {
            require!(check.case.is_none() && !bounded, "looks at files, so it takes no `case` and no bounds");
            return on_files(measure);
        }
    };
    require!(
        !bounded || check.oracle.is_none(),
        "an oracle holds its own bounds: use `min_parity`, `max_starved` and `max_missing` inside it"
    );
    require!(
        bounded || check.oracle.is_some(),
        "could never fail: give it `min`, `max`, `equals` or `matches`"
    );
    let name = check.case.as_ref().ok_or("needs `case`: the case or scenario to measure")?;
    let case = posed(config, name, check.at.as_ref())?;
    let at = case.pose_index(check.at.as_deref());
    match measure {
        PageMeasure::Counter { name: counter, since } => {
            known("counter", counter, PROBE_COUNTERS)?;
            posed(config, name, check.since.as_ref())?;
            require!(
                since.is_none() || case.pose_index(since) < at,
                "would count nothing: `since` must name a pose before the one in `at`, or before the last"
            );
        }
        PageMeasure::Buffer(buffer) => buffer.channels.as_deref().map_or(Ok(()), channels)?,
        PageMeasure::PassMs { renders } => {
            require!((1..=1000).contains(&renders), "`pass_ms` takes 1 to 1000 renders");
        }
        PageMeasure::Agree(agree) => {
            let other = posed(config, agree.case.as_ref().unwrap_or(name), agree.at.as_ref())?;
            require!(
                other.view_count() == case.view_count(),
                "`{name}` and `{}` need as many views",
                other.name
            );
            require!(other.pages == case.pages, "`{name}` and `{}` need the same `pages`", other.name);
            let itself = other.name == case.name
                && case.pose_index(agree.at.as_deref()) == at
                && agree.other_buffer.as_ref().is_none_or(|buffer| *buffer == agree.buffer);
            require!(!itself, "compares a capture with itself: name another case, pose or buffer in `agree`");
            require!(
                agree.points.iter().flatten().all(|share| (0.0..=1.0).contains(share)),
                "`points` are shares of the width and height, from 0 to 1"
            );
        }
        PageMeasure::Oracle(reference) => oracle(reference, case)?,
        PageMeasure::Value(_) | PageMeasure::Vectors(_) => {}
    }
    Ok(())
}

fn oracle(oracle: &Oracle, case: &Case) -> Result<(), String> {
    let bounds = [oracle.min_parity, oracle.max_starved, oracle.max_missing];
    require!(
        bounds.iter().any(Option::is_some),
        "could never fail: give its oracle `min_parity`, `max_starved` or `max_missing`"
    );
    require!(
        bounds.iter().flatten().all(|share| (0.0..=1.0).contains(share)),
        "an oracle's bounds are shares, from 0 to 1: write 95% as 0.95"
    );
    for (key, _) in oracle.reference.split('{').skip(1).filter_map(|rest| rest.split_once('}')) {
        known("matrix key", key, case.matrix.keys().map(String::as_str))?;
    }
    oracle.channels.as_deref().map_or(Ok(()), channels)
}

fn on_files(measure: FileMeasure) -> Result<(), String> {
    match measure {
        FileMeasure::Pattern(pattern) => {
            globs(&pattern.files).and(globs(&pattern.except))?;
            if pattern.loose { Ok(()) } else { regex(&pattern.regex) }
        }
        FileMeasure::ChangedFiles(allowed) => globs(allowed),
        FileMeasure::Pin(_) => Ok(()),
    }
}

fn selects(only: &[String], config: &Config) -> Result<(), String> {
    let names: Vec<&str> = config.selectable().collect();
    only.iter().try_for_each(|name| known("case or check", name, names.iter().copied()))
}

fn mutation(mutation: &Mutation, config: &Config) -> Result<(), String> {
    require!(
        !mutation.find.is_empty() && mutation.find != mutation.replace,
        "changes nothing: see `find` and `replace`"
    );
    one_of("class", mutation.class.as_ref(), &["IDENTICAL", "ULP"])?;
    one_of("verdict", mutation.expect.as_ref(), &["FAIL", "PASS", "INCOMPLETE"])?;
    selects(&mutation.only, config)
}

fn quantity(quantity: &Quantity, config: &Config) -> Result<(), String> {
    let in_file = quantity.file.is_some();
    require!(
        quantity.uniform.is_some() != in_file && quantity.find.is_some() == in_file,
        "needs either `uniform`, or both `file` and `find`"
    );
    selects(&quantity.only, config)
}
