//! What the suites decide, with a fake in place of the browser.

mod exact;
mod random;
mod retries;
mod speed;

use std::cell::RefCell;

use anyhow::Result;
use async_trait::async_trait;
use ground_gate_reports::{Options, ViewRow};
use ground_gate_scenes::{Config, View};
use ground_gate_server::Site;

use super::exact::{Builds, Sides};
use crate::judge::Policy;
use crate::load::{
    Backend, Buffer, LoadRecord, LoadSpec, Loader, MemoryBudget, Pose, Role, Samples, Shot, Side,
};
use crate::pages::Pages;

/// Gives the record of a load from its side's name, its spec, and how many loads that side has had.
type Answer = Box<dyn Fn(&str, LoadSpec, usize) -> LoadRecord>;

struct Fake {
    answer: Answer,
    has_gpu: bool,
    /// The side of each load so far.
    sides: RefCell<Vec<String>>,
}

#[async_trait(?Send)]
impl Backend for Fake {
    async fn attempt(
        &self,
        side: &Side,
        _: &View,
        spec: LoadSpec<'_>,
        _: &MemoryBudget,
    ) -> Result<LoadRecord> {
        let name = &side.site.base_path[1..];
        let earlier = self.sides.borrow().iter().filter(|own| *own == name).count();
        self.sides.borrow_mut().push(name.into());
        Ok((self.answer)(name, spec, earlier))
    }

    fn is_software(&self) -> bool {
        !self.has_gpu
    }

    async fn busy_share(&self) -> f64 {
        0.0
    }
}

fn fake(answer: impl Fn(&str, LoadSpec, usize) -> LoadRecord + 'static) -> Loader<'static, Fake> {
    Loader::new(
        Fake { answer: Box::new(answer), has_gpu: false, sides: RefCell::default() },
        2,
        1000,
        &|_| (),
    )
}

impl Fake {
    /// Of the base, and of the candidate.
    fn loads(&self) -> [usize; 2] {
        ["base", "cand"].map(|name| self.sides.borrow().iter().filter(|own| *own == name).count())
    }
}

/// A server of nothing, which the fake knows by its name.
async fn side(name: &str) -> Side {
    let root = tempfile::tempdir().unwrap();
    Side::serve(Site { root: root.path().into(), base_path: format!("/{name}"), ..Site::default() })
        .await
        .unwrap()
}

/// A config of one case, which ends with `keys`.
fn config(keys: &str) -> Config {
    Config::parse(&format!("version = 1\n[[case]]\nname = 'home'\nframes = 1\n{keys}")).unwrap()
}

fn record_of(name: &str, role: Role, buffer: Buffer) -> LoadRecord {
    let pose = Pose {
        shots: vec![Shot::new(name, role, buffer)],
        area: Some(Default::default()),
        ..Pose::default()
    };
    LoadRecord { poses: vec![pose], ..LoadRecord::default() }
}

/// A page with one pixel of this level on black.
fn page(level: u8) -> LoadRecord {
    let samples = Samples::U8(vec![level, 0, 0, 255, 0, 0, 0, 255]);
    record_of("page", Role::Page, Buffer { width: 2, height: 1, samples })
}

/// The first row of the exact suite.
async fn exact_row(loader: &Loader<'_>, config: &Config) -> ViewRow {
    let (base, cand, folder) = (&side("base").await, &side("cand").await, tempfile::tempdir().unwrap());
    std::fs::write(folder.path().join("index.html"), "").unwrap();
    let site = ground_gate_server::Site { root: folder.path().into(), ..Default::default() };
    let pages = &Pages::find(config, [&site; 3]).unwrap();
    let builds = Builds::plain(Sides { base, cand }, pages);
    let (policy, views) = (Policy::new(Options::default(), config), config.cases[0].views());
    super::exact::run(loader, &policy, &views, builds, folder.path()).await.unwrap().rows.remove(0)
}
