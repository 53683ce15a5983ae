//! `ground-gate report`: judges a stored report again from its scores and samples, and renders it.

use std::collections::BTreeSet;
use std::path::PathBuf;

use anyhow::{Result, bail};
use ground_gate_reports::{Class, Folder, Intended, PerfRule, Report, Verdict, folder_of, load};
use ground_gate_scenes::{ViewName, unknown_name};

use super::flags;
use crate::judge::perf::judge_row;
use crate::judge::{Allowance, view};
use crate::run::{declare_edits, is_named};

#[derive(Debug, Clone, clap::Args)]
pub struct Args {
    /// A report.json, or its folder
    report: PathBuf,
    /// Judge views by this class: IDENTICAL or ULP [default: the report's]
    #[arg(long)]
    class: Option<Class>,
    /// Cases, views and pages that are meant to change, by name or glob [default: the report's]
    #[arg(long, value_delimiter = ',', value_name = "CASES")]
    intended: Option<Vec<String>>,
    /// Fail an INTENDED view whose mean perceptual error is past this, such as 0.02 [default: the report's]
    #[arg(long, value_name = "ERROR", value_parser = crate::build::perceptual_limit)]
    intended_within: Option<f64>,
    /// Let the counts of drawn elements differ; pixels are still judged [default: the report's]
    #[arg(long, value_name = "BOOL", num_args = 0..=1, require_equals = true, default_missing_value = "true", value_parser = clap::builder::BoolishValueParser::new())]
    any_counts: Option<bool>,
    /// Judge timings by this rule: confirmed or bootstrap [default: the report's]
    #[arg(long, value_name = "RULE")]
    perf_rule: Option<PerfRule>,
    /// The folder to write to [default: the report's own]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
}

pub async fn run(args: Args) -> Result<Verdict> {
    let mut report = load(&args.report)?;
    if let Some(any) = args.any_counts.filter(|&any| any != report.options.any_counts.is_some()) {
        report.options.any_counts = any.then(|| "--any-counts".into());
        report.views.iter_mut().for_each(|row| row.rerun += &format!(" --any-counts={any}"));
    }
    if let Some(limit) = args.intended_within {
        report.options.intended_within = Some((limit, "--intended-within".into()));
        report.views.iter_mut().for_each(|row| row.rerun += &format!(" --intended-within {limit}"));
    }
    if let Some(own) = &mut report.base_options {
        own.any_counts = args.any_counts.map_or(own.any_counts.take(), |_| report.options.any_counts.clone());
        (own.class, own.perf_rule) =
            (args.class.unwrap_or(own.class), args.perf_rule.unwrap_or(own.perf_rule));
        own.intended_within.clone_from(&report.options.intended_within);
    }
    judge_views(&mut report, args.class, args.intended.as_deref().map(flags::names))?;
    report.options.perf_rule = args.perf_rule.unwrap_or(report.options.perf_rule);
    for row in &mut report.perf {
        let options = report.base_options.as_ref().filter(|_| row.by_base_config).unwrap_or(&report.options);
        judge_row(row, options, report.machine.software);
    }
    report.verdict = report.overall();
    let path =
        Folder::republish(&report, &args.report, args.out.as_deref().unwrap_or(folder_of(&args.report)))?;
    super::ending::tell(&report, &path)?;
    Ok(report.verdict)
}

fn judge_views(report: &mut Report, class: Option<Class>, intended: Option<Vec<String>>) -> Result<()> {
    if let Some(names) = &intended {
        declare_edits(report, &Vec::from_iter(names.iter().map(String::as_str)));
    }
    let Report { views, edits, options, base_options, .. } = report;
    let before = options.class;
    if let Some(class) = class {
        (options.class, options.class_from) = (class, "--class".into());
    }
    if let Some(names) = &intended {
        let unknown = names.iter().find(|name| {
            let name = ViewName::new(name);
            views.iter().all(|row| !is_named(row, &name))
                && edits.iter().all(|it| !name.is_any_of(&[&it.name], None))
        });
        if let Some(name) = unknown {
            bail!(
                "--intended: {}",
                unknown_name("case", name, BTreeSet::from_iter(views.iter().map(|row| &*row.case)))
            );
        }
        options.intended =
            names.iter().map(|name| Intended { name: name.clone(), from: "--intended".into() }).collect();
    }
    let intended = intended.map(|names| Vec::from_iter(names.iter().map(|name| ViewName::new(name))));
    for row in views {
        view::read_stored_reasons(row);
        row.intended =
            intended.as_ref().map_or(row.intended, |names| names.iter().any(|name| is_named(row, name)));
        if options.class != before {
            row.rerun += &format!(" --class {}", options.class);
        }
        view::settle(
            row,
            Allowance::of(base_options.as_ref().filter(|_| row.by_base_config).unwrap_or(options)),
        );
    }
    Ok(())
}
