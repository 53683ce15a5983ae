//! `ground-gate audit`.

use anyhow::{Result, ensure};
use ground_gate_reports::{Class, Verdict, plain};

use super::{flags, trial};
use crate::trials::audit::Audit;

#[derive(Debug, Clone, clap::Args)]
pub struct Args {
    /// Only these listed mutations, or with --generate, only these cases and views
    #[arg(long, value_delimiter = ',', value_name = "NAMES")]
    only: Vec<String>,
    /// Scale each float literal and uniform of the shaders, in place of the listed mutations
    #[arg(long)]
    generate: bool,
    /// What --generate scales by
    #[arg(long, value_name = "FACTOR", default_value_t = 1.1, requires = "generate")]
    factor: f64,
    /// The class that --generate judges by: IDENTICAL or ULP
    #[arg(long, default_value_t, requires = "generate")]
    class: Class,
    #[command(flatten)]
    site: trial::Subject,
}

pub async fn run(args: Args) -> Result<Verdict> {
    ensure!(args.factor.is_finite() && args.factor != 1.0, "--factor must change a number: try 1.1");
    let trial = args.site.open("audit")?;
    let audit = if args.generate {
        let only = flags::names(&args.only);
        let work = args.site.with_rig(&trial, async |rig| {
            let generated = rig.generate(&only, args.factor, args.class).await?;
            Ok(Audit::new(rig.setting(), Vec::new(), Some(generated)))
        });
        work.await?
    } else {
        let mutations =
            trial::chosen("mutation", &trial.project.config.mutations, &args.only, |it| &it.name)?;
        ensure!(
            !mutations.is_empty(),
            "the config lists no mutation: add a [[mutation]], or pass --generate"
        );
        let work = args.site.with_rig(&trial, async |rig| {
            let listed = rig.audit(&mutations).await?;
            Ok(Audit::new(rig.setting(), listed, None))
        });
        work.await?
    };
    let path = trial.publish(&audit, &audit.markdown())?;

    let broken = audit.listed.iter().filter(|listed| !listed.held());
    let broken = broken.map(|listed| format!("{}: {}", listed.name, listed.outcome()));
    let survivors = audit.generated.iter().flat_map(|generated| generated.survivors());
    let survivors = survivors.map(|mutant| format!("survived: {}", mutant.name()));
    let last = format!("{} {}", audit.verdict, path.display());
    broken.chain(survivors).chain(audit.tally()).chain([last]).for_each(|line| println!("{}", plain(&line)));
    Ok(audit.verdict)
}
