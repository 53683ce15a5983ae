//! `ground-gate calibrate`.

use anstream::println;
use anyhow::{Result, ensure};
use ground_gate_reports::{Verdict, plain};

use super::trial;

#[derive(Debug, Clone, clap::Args)]
pub struct Args {
    /// The config's quantities to scale [default: all]
    #[arg(value_delimiter = ',', value_name = "QUANTITIES")]
    quantities: Vec<String>,
    /// Also search for the smallest error that ULP catches under the limits in force
    #[arg(long)]
    smallest: bool,
    #[command(flatten)]
    site: trial::Subject,
}

pub async fn run(args: Args) -> Result<Verdict> {
    let trial = args.site.open("calibration")?;
    let quantities =
        trial::chosen("quantity", &trial.project.config.quantities, &args.quantities, |it| &it.name)?;
    ensure!(
        !quantities.is_empty(),
        "the config names nothing to scale: add a [[quantity]] with a name and a `uniform`, or a `file` and a `find`"
    );
    let calibration =
        args.site.with_rig(&trial, async |rig| rig.calibrate(&quantities, args.smallest).await).await?;
    let markdown = calibration.markdown();
    let path = trial.publish(&calibration, &markdown)?;
    println!("{markdown}\nWritten to {}", plain(&path.display().to_string()));
    Ok(Verdict::Pass)
}
