//! What new content did to a page. It is in both of the builds that are compared, so they share what it breaks, and only
//! the base as it was committed can tell.

use anyhow::Result;
use ground_gate_reports::{Problem, Reason, Verdict};
use ground_gate_scenes::View;

use super::Candidate;
use super::rows::Judged;
use crate::browser::{Keep, Manner, Served};
use crate::judge::{self, Coverage, Scrolling};
use crate::pages::Pages;
use crate::suites::Stage;

impl Stage<'_> {
    /// Loads the committed base's version of the view, or else its nearest pages, until one is `enough`.
    async fn ask_committed(
        &self,
        (served, pages): (&Served, &Pages),
        view: &View,
        mut enough: impl FnMut(Coverage) -> bool,
    ) -> Result<()> {
        let paths = match view.case.page() {
            Some(url) => {
                Vec::from_iter(pages.forerunners(url).into_iter().map(|own| view.path.replacen(url, own, 1)))
            }
            None => vec![view.path.clone()],
        };
        for path in paths {
            let (there, from) = (View { path, ..view.clone() }, Candidate { served, scaling: None });
            if enough(self.capture_poses(from, &there, (Keep::Checksums, false), Manner::default()).await?) {
                break;
            }
        }
        Ok(())
    }

    /// The problems that the committed base has where `load` is.
    pub(super) async fn known_problems(
        &self,
        committed: &Served,
        pages: &Pages,
        view: &View,
        load: &Coverage,
    ) -> Result<Vec<(Problem, String)>> {
        let mut known = Coverage::default();
        if judge::has_new_problems(load, &known) {
            let explains = |seen: Coverage| {
                known.problems.extend(seen.problems);
                !judge::has_new_problems(load, &known)
            };
            self.ask_committed((committed, pages), view, explains).await?;
        }
        Ok(known.problems)
    }

    /// Marks the view's last row if the page has become wider than its screen, or blank.
    pub(super) async fn hold_to_committed(
        &self,
        committed: (&Served, &Pages),
        view: &View,
        judged: &mut Judged,
    ) -> Result<()> {
        let Some(row) = judged.rows.last_mut().filter(|row| row.verdict_apart_from_class.is_some()) else {
            return Ok(());
        };
        let scrolling = |sideways| Scrolling { sideways, down: 0 };
        let is_judged = view.case.element.is_none() && row.scrolling.is_empty();
        let (now, mut widest) = (scrolling(if is_judged { judged.sideways } else { 0 }), 0);
        let mut blanked = !view.case.allow_blank
            && row.because.is_empty()
            && row.seen.as_ref().is_some_and(|seen| seen.blank);
        if now.sideways == 0 && !blanked {
            return Ok(());
        }
        let explains = |seen: Coverage| {
            (widest, blanked) = (widest.max(seen.sideways()), blanked && !seen.is_blank());
            widest >= now.sideways && !blanked
        };
        self.ask_committed(committed, view, explains).await?;
        row.scrolling.extend(scrolling(widest).changes(now));
        if blanked {
            row.because.push(Reason::BlankView);
            row.verdict_apart_from_class = Some(Verdict::Incomplete);
        }
        Ok(())
    }
}
