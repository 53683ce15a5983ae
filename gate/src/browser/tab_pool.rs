//! Tabs that are used again for the next page of a site. Opening one costs more than loading a page in it.

use std::cell::RefCell;
use std::sync::{Arc, Weak};

use ground_gate_scenes::View;
use ground_gate_server::{Server, Tap};

use super::driver::Page;
use super::probe::probe;
use super::tab::Tab;
use crate::load::{LoadSpec, Side, TabUse};

/// A tab is closed after so many loads, which bounds what its process can leak.
const MOST_LOADS: u32 = 50;
const MOST_TABS: usize = 32;

struct Idle {
    server: Weak<Server>,
    kind: String,
    page: Box<dyn Page>,
    tap: Option<Tap>,
    loads: u32,
}

#[derive(Default)]
pub(super) struct TabPool(RefCell<Vec<Idle>>);

fn kind_of(side: &Side, view: &View, spec: LoadSpec) -> String {
    format!("{:?}", (side.server.addr(), &view.case.name, &view.case.emulate, view.viewport, spec.svg))
}

impl TabPool {
    /// A page, and how many loads it has had. Every load asks, so the tabs of a side that is gone are closed first.
    pub fn take(
        &self,
        side: &Side,
        view: &View,
        spec: LoadSpec,
    ) -> Option<(Box<dyn Page>, Option<Tap>, u32)> {
        let (mut tabs, kind) = (self.0.borrow_mut(), kind_of(side, view, spec));
        tabs.retain(|tab| tab.server.strong_count() > 0);
        let at = tabs.iter().position(|tab| tab.kind == kind && spec.tab == TabUse::Shared)?;
        let Idle { page, tap, loads, .. } = tabs.remove(at);
        Some((page, tap, loads))
    }

    /// Wipes all that the page has stored, and keeps the tab. Not if the page had input, workers or frames of other
    /// origins, whose traces are not all wiped.
    pub async fn keep(&self, tab: Tab<'_>) {
        let is_plain =
            tab.seat.is_none() && tab.view.case.steps.is_empty() && !tab.watch.borrow().has_had_scopes;
        let wipe = async {
            probe(&tab).silence().await?;
            tab.guarded(tab.page.wipe()).await
        };
        if is_plain && tab.loads < MOST_LOADS && wipe.await.is_ok() {
            let (server, kind) = (Arc::downgrade(&tab.side.server), kind_of(tab.side, tab.view, tab.spec));
            let mut tabs = self.0.borrow_mut();
            tabs.insert(0, Idle { server, kind, page: tab.page, tap: tab.tap, loads: tab.loads });
            tabs.truncate(MOST_TABS);
        }
    }

    pub fn clear(&self) {
        self.0.take();
    }
}
