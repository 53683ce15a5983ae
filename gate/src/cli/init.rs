//! `ground-gate init`: writes a config for the site that it finds, and replaces no file.

mod content;
mod deploys;
mod files;
mod find;
mod generators;
mod jobs;
mod package;
mod quartz;
mod rewire;
mod script;
mod setup;
mod site;
mod template;
mod tools;
mod tree;
mod workflow;

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};

use anstream::println;
use anyhow::{Context, Result, bail, ensure};
use files::{CONFIG, copy, create, say};
use ground_gate_reports::Verdict;
use site::{Kind, Site};
use tree::{Tree, spelled};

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
        ensure!(
            !sites.is_empty(),
            "found no .storybook/main.js or script that builds one: leave out --storybook"
        );
    }
    let Some((site, others)) = sites.split_first() else {
        bail!(
            "found no site in {}: init looks for Quartz, Astro, Vite, VitePress, Hugo, Jekyll, Storybook, a build script that writes \
             pages, or an index.html that git does not ignore. Name the site's folder with --repo, or write {CONFIG} by hand \
             (`ground-gate schema` describes it)",
            tree.root.join(&tree.start).display()
        );
    };
    if args.ground && site.kind == Kind::Quartz5 {
        bail!(
            "the ground's files are for Quartz 4, which has a quartz.layout.ts, and this is {site}: leave out --ground"
        );
    }
    if args.ground && !matches!(site.kind, Kind::Quartz | Kind::QuartzOverlay) {
        bail!("the ground's files are for Quartz, and this is {site}: leave out --ground");
    }
    say(&format!("Found {site}"));
    for other in others {
        let how =
            if other.kind == Kind::Storybook { "add --storybook" } else { "name its folder with --repo" };
        say(&format!("Passed over {other}: {how} to take it instead"));
    }

    let mut next = Vec::from_iter(site.caveat.clone());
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
