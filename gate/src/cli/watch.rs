//! `ground-gate run --watch`: gates again whenever a side or the config has changed.

use std::rc::Rc;
use std::time::Duration;

use anstream::eprintln;
use anyhow::Result;
use ground_gate_reports::Verdict;

use super::ending;
use super::run::Args;
use crate::build;
use crate::run::Kept;

const POLL: Duration = Duration::from_millis(250);

/// All that a run would read of the user's files. An error is a state too, since the next save may mend it.
fn state(args: &Args) -> String {
    let read = || {
        let project = args.place.find()?.open()?;
        let side = |(name, dist): (&String, &Option<_>)| match dist {
            Some::<std::path::PathBuf>(dir) => build::checksum(dir),
            None => Ok(project.repo()?.resolve(name)?.side().content),
        };
        let sides = [
            args.base_url.clone().map_or_else(|| side((&args.base, &args.base_dist)), Ok)?,
            args.cand_url.clone().map_or_else(|| side((&args.cand, &args.cand_dist)), Ok)?,
        ];
        anyhow::Ok(format!("{} {sides:?}", project.checksum))
    };
    read().unwrap_or_else(|error| error.to_string())
}

/// Only a signal ends it.
pub async fn run(mut args: Args) -> Result<Verdict> {
    args.kept = Some(Rc::new(Kept::default()));
    let mut judged = state(&args);
    loop {
        if let Err(error) = super::run::run(args.clone()).await {
            ending::tell_failure(&format!("{error:#}"));
        }
        eprintln!("Watching for a change. Ctrl+C stops.");
        // Until it has changed, and an editor or a build has finished writing.
        let mut last = judged.clone();
        judged = loop {
            tokio::time::sleep(POLL).await;
            match state(&args) {
                now if now == last && now != judged => break now,
                now => last = now,
            }
        };
    }
}
