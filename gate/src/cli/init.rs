//! `ground-gate init`: builds the site that it finds, writes a config for what it sees, and replaces no file.

mod content;
mod deploys;
mod files;
mod find;
mod jobs;
mod look;
mod package;
mod quartz;
mod rewire;
mod setup;
mod site;
mod template;
mod tree;
mod trial;
mod workflow;

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};

use anstream::println;
use anyhow::{Context, Result, ensure};
use files::{CONFIG, copy, create, say};
use ground_gate_reports::Verdict;
use site::{Kind, Site};
use tree::{Tree, spelled};
use trial::Trial;

use crate::process::Scratch;

#[derive(Debug, Clone, clap::Args)]
pub struct Args {
    /// Where to look for a site. The config goes to the root of its repository
    #[arg(long, value_name = "DIR", default_value = ".")]
    repo: PathBuf,
    /// Add the ground's files to a Quartz site, and gate them with the `ground` preset
    #[arg(long)]
    ground: bool,
    /// Take the Storybook, where a folder has another site too
    #[arg(long, conflicts_with = "ground")]
    storybook: bool,
    /// Add a `ground-gate` target to the Makefile
    #[arg(long)]
    make: bool,
    /// Put the gate in front of the deploy in your GitHub workflow, or add one that deploys what has passed
    #[arg(long)]
    workflow: bool,
}

pub async fn run(args: Args) -> Result<Verdict> {
    let tree = Tree::read(&args.repo)?;
    let mut sites = find::find(&tree);
    if args.storybook {
        sites.retain(|site| site.kind == Kind::Storybook);
        ensure!(!sites.is_empty(), "found no script that builds a Storybook: leave out --storybook");
    }
    let first = sites.first().cloned().unwrap_or_default();
    let takes_ground = matches!(first.kind, Kind::Quartz | Kind::QuartzOverlay);
    ensure!(takes_ground || !args.ground, "the ground's files are for Quartz 4 alone: leave out --ground");

    let (site, mut next) = match tree.root.join(CONFIG).exists() {
        true => (first, Vec::new()),
        false => examine(&tree, sites).await?,
    };
    let site = &site;
    next.extend(site.caveat.clone());
    let wrote_config = create(&tree.root, CONFIG.as_ref(), template::config(site, args.ground).as_bytes())?;
    if args.ground {
        copy(&static_ground::QUARTZ, &tree.root, &site.folder.join("quartz"))?;
        next.extend(ground_steps(site, wrote_config));
    }
    if args.make {
        add_make_target(&tree.root)?;
    }
    if args.workflow {
        next.extend(workflow::add(&tree, site)?);
    }
    if !tree.in_git {
        next.push("Run `git init` and commit the site: the gate compares commits.".into());
    }
    next.push("Run `ground-gate run` to compare the working tree with HEAD.".into());

    println!("\nNext:");
    next.iter().for_each(|step| format!("- {step}").lines().for_each(say));
    Ok(Verdict::Pass)
}

/// Takes the first of `sites` that turns out to be one. Gives it with what is left for the user to do.
async fn examine(tree: &Tree, sites: Vec<Site>) -> Result<(Site, Vec<String>)> {
    let scratch = Scratch::new_in(&std::env::temp_dir())?;
    let (repo, log) = (tree.repo(scratch.path())?, scratch.path().join(".git/build.log"));
    let fill_in = format!("In {CONFIG}, set `output` to the folder of the site's pages.");
    for (at, mut site) in sites.iter().cloned().enumerate() {
        let seen = match look::look(tree, &repo, &mut site, &log).await {
            Ok(Some(seen)) => seen,
            Ok(None) => continue,
            Err(error) => {
                format!("{error:#}").lines().for_each(say);
                let again = format!("Mend the build, then delete {CONFIG} and run `ground-gate init` again.");
                let next =
                    [again].into_iter().chain(site.build.output.is_none().then_some(fill_in)).collect();
                return Ok((site, next));
            }
        };
        say(&format!("Found {site}"));
        if let Some(other) = sites[at..].iter().find(|it| it.kind == Kind::Storybook && site.kind != it.kind)
        {
            say(&format!("Passed over {other}: add --storybook to take it instead"));
        }
        site.serve.base_path.iter().for_each(|path| say(&format!("It lives under {path}/")));
        site.has_phone_layout.then(|| say("It has a layout for phones"));
        say("Running it against itself");
        let trial = Trial { root: &tree.root, dist: &seen.dist, draft: scratch.path().join(CONFIG) };
        let next = match trial.settle(&mut site).await {
            Ok((report, _)) if report.verdict == Verdict::Pass => {
                say(&format!("PASS against itself, in {} views", report.views.len()));
                None
            }
            Ok((report, path)) => {
                Some(format!("It is {} against itself: see {}.", report.verdict, path.display()))
            }
            Err(error) => Some(format!("It could not be run against itself: {error:#}")),
        };
        return Ok((site, Vec::from_iter(next)));
    }
    say("Found no site: nothing here makes pages or starts a server");
    Ok((sites.into_iter().next().unwrap_or_default(), vec![fill_in]))
}

/// The edits to the user's own files that the ground needs.
fn ground_steps(site: &Site, wrote_config: bool) -> [String; 3] {
    let within = |file| spelled(&site.folder.join(file));
    let config = if wrote_config {
        "point `blog` and `essay` at pages of your own"
    } else {
        "add `preset = \"ground\"` and its [paths]"
    };
    [
        format!(
            "In {}, import GameCultGround from \"./quartz/components/GameCultGround\" and add GameCultGround() \
             to `afterBody` in sharedPageComponents. In an empty `header` it would push every page down.",
            within("quartz.layout.ts")
        ),
        format!(
            "In {}, add `@use \"./ground.scss\";` at the top, and delete any background of body or html.",
            within("quartz/styles/custom.scss")
        ),
        format!("In {CONFIG}, {config}."),
    ]
}

/// Appends the target to the makefile that `make` would read, unless that has one.
fn add_make_target(root: &Path) -> Result<()> {
    let target = include_str!("../../templates/target.mk");
    let Some(name) =
        ["GNUmakefile", "makefile", "Makefile"].into_iter().find(|name| root.join(name).exists())
    else {
        return create(root, "Makefile".as_ref(), target.as_bytes()).map(drop);
    };
    let path = root.join(name);
    let old = fs::read(&path).with_context(|| format!("cannot read {}", path.display()))?;
    let rule = regex::bytes::Regex::new(r"(?m)^\u{feff}?ground-gate\s*:").expect("the pattern is valid");
    if rule.is_match(&old) {
        say(&format!("Kept {name}, which already has a ground-gate target"));
        return Ok(());
    }
    let gap = if old.ends_with(b"\n") { "\n" } else { "\n\n" };
    (File::options().append(true).open(&path))
        .and_then(|mut file| file.write_all(format!("{gap}{target}").as_bytes()))
        .with_context(|| format!("cannot write {}", path.display()))?;
    say(&format!("Added a ground-gate target to the end of {name}"));
    Ok(())
}
