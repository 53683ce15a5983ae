//! `ground-gate audit`.

use std::io::Write;
use std::path::Path;
use std::time::Duration;

use anstream::eprintln;
use anyhow::{Result, ensure};
use ground_gate_reports::{Class, Verdict, plain};

use super::{flags, trial};
use crate::trials::audit::Audit;
use crate::trials::generated::{Search, Stop};
use crate::trials::{Rig, Setting};

#[derive(Debug, Clone, clap::Args)]
pub struct Args {
    /// Only these listed mutations, or with --generate, only these cases and views
    #[arg(long, value_delimiter = ',', value_name = "NAMES")]
    only: Vec<String>,
    /// Scale each float of the shaders, and break some style rules and listeners, in place of the listed mutations
    #[arg(long)]
    generate: bool,
    /// What --generate scales by
    #[arg(long, value_name = "FACTOR", default_value_t = 1.1, requires = "generate")]
    factor: f64,
    /// The class that --generate judges by: IDENTICAL or ULP
    #[arg(long, default_value_t, requires = "generate")]
    class: Class,
    /// With --generate, only what is in the built files that this glob matches. It may be repeated
    #[arg(long, value_name = "GLOB", requires = "generate")]
    files: Vec<String>,
    /// Seconds for --generate once the site is built, after which it reports what it has, as INCOMPLETE
    #[arg(long, value_name = "SECONDS", requires = "generate", value_parser = clap::value_parser!(u32).range(1..))]
    time_allowance: Option<u32>,
    #[command(flatten)]
    site: trial::Subject,
}

pub async fn run(args: Args) -> Result<Verdict> {
    ensure!(args.factor.is_finite() && args.factor != 1.0, "--factor must change a number: try 1.1");
    let trial = args.site.open("audit")?;
    if args.generate {
        return args.site.with_rig(&trial, async |rig| generate(&args, &trial, rig).await).await;
    }
    let mutations = trial::chosen("mutation", &trial.project.config.mutations, &args.only, |it| &it.name)?;
    ensure!(!mutations.is_empty(), "the config lists no mutation: add a [[mutation]], or pass --generate");
    let work = args.site.with_rig(&trial, async |rig| {
        let listed = rig.audit(&mutations).await?;
        Ok(Audit::new(rig.setting(), listed, None))
    });
    let audit = work.await?;
    tell(&audit, audit.tally(), &trial.publish(&audit, &audit.markdown(&audit.tally()))?);
    Ok(audit.verdict)
}

async fn generate(args: &Args, trial: &trial::Trial, rig: &mut Rig<'_>) -> Result<Verdict> {
    let search = Search::new(args.factor, args.class, args.files.clone());
    let mut draft = Draft { trial, setting: rig.setting(), search, published: false };
    let allowance = args.time_allowance.map_or(Duration::MAX, |seconds| Duration::from_secs(seconds.into()));
    let only = flags::names(&args.only);
    let stopped = match tokio::time::timeout(allowance, rig.search(&only, &mut draft.search)).await {
        Ok(finished) => finished.map(|()| None)?,
        Err(_) => Some(Stop::TimeAllowance),
    };
    draft.publish(stopped)
}

/// A search and where its report goes. A signal drops the command, so dropping this is what saves its findings.
struct Draft<'a> {
    trial: &'a trial::Trial,
    setting: Setting,
    search: Search,
    published: bool,
}

impl Draft<'_> {
    fn publish(&mut self, stopped: Option<Stop>) -> Result<Verdict> {
        self.published = true;
        let findings = self.search.findings(self.setting.clone(), stopped);
        tell(&findings.audit, findings.tally(), &self.trial.publish(&findings, &findings.markdown())?);
        Ok(findings.audit.verdict)
    }
}

impl Drop for Draft<'_> {
    fn drop(&mut self) {
        if !self.published
            && self.search.has_listed()
            && let Err(error) = self.publish(Some(Stop::Interrupted))
        {
            eprintln!("error: cannot keep what was found so far: {error:#}");
        }
    }
}

/// A closed pipe is ignored: Ctrl-C also ends whatever reads the output.
fn tell(audit: &Audit, tally: Vec<String>, path: &Path) {
    let broken = audit.listed.iter().filter(|listed| !listed.held());
    let broken = broken.map(|listed| format!("{}: {}", listed.name, listed.outcome()));
    let survivors = audit.generated.iter().flat_map(|generated| generated.survivor_names());
    let survivors = survivors.map(|name| format!("survived: {name}"));
    let last = format!("{} {}", audit.verdict, path.display());
    for line in broken.chain(survivors).chain(tally).chain([last]) {
        let _ = writeln!(std::io::stdout(), "{}", plain(&line));
    }
}
