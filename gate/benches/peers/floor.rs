//! What the browser alone takes to open pages and give a screenshot of each screen. No run that loads them can be quicker.

use std::path::Path;
use std::time::Instant;

use anyhow::Result;
use futures::{StreamExt, TryStreamExt};
use ground_gate::internals::{Launch, MemoryBudget, Side, Task, hosted, start_chrome};
use ground_gate_scenes::{Config, Plan};

/// Milliseconds, from the browser's start, for so many tabs to go through so many pages each. Four are open at once.
pub fn bare_loads(site: &Path, tabs: usize, pages: usize, screens: usize) -> Result<f64> {
    let config = Config::parse("version = 1\n[[case]]\nname = 'site'").map_err(anyhow::Error::msg)?;
    let (view, budget) = (config.cases[0].views().remove(0), MemoryBudget::new(u32::MAX.into(), 1));
    tokio::runtime::Runtime::new()?.block_on(async {
        let start = Instant::now();
        let side = Side::serve(hosted(site, &config.serve, site)).await?;
        let fleet = start_chrome(Launch::default(), &config, site, &Plan::default()).await?;
        let in_tab = async |_| {
            let tab = fleet.open(&side, &view, Task::WarmUp.into(), &budget).await??;
            for number in 0..pages {
                tab.bare_load(&format!("/{number}"), screens).await?;
            }
            anyhow::Ok(())
        };
        futures::stream::iter(0..tabs).map(in_tab).buffer_unordered(4).try_collect::<()>().await?;
        Ok(start.elapsed().as_secs_f64() * 1e3)
    })
}
