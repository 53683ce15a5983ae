//! To come.

use ground_gate_reports::Verdict;

#[derive(Debug, Clone, clap::Args)]
pub struct Args {}

pub async fn run(_args: Args) -> anyhow::Result<Verdict> {
    anyhow::bail!("`compare` is not built yet")
}
