//! Explains a change once. The first page to differ by some edits is their lead, and later ones share its causes.

use std::cell::RefCell;
use std::collections::HashMap;

use ground_gate_reports::{Reason, Verdict, ViewRow};

use super::loads::Subject;
use super::rows::IfDiffers;
use crate::edits::Edits;
use crate::load::TabUse;

pub struct Leads<'a> {
    edits: &'a Edits,
    /// By what their views are, and the edits in them.
    rows: RefCell<HashMap<blake3::Hash, ViewRow>>,
}

/// It is certified, and nothing is against it but its picture.
fn only_differs(row: &ViewRow) -> bool {
    row.verdict_apart_from_class == Some(Verdict::Pass)
        && row.buffers.iter().any(|buffer| buffer.differs())
        && row.scrolling.is_empty()
        && row.because.iter().all(|reason| matches!(reason, Reason::Differs { .. }))
}

impl<'a> Leads<'a> {
    pub fn new(edits: &'a Edits) -> Self {
        Self { edits, rows: RefCell::default() }
    }

    /// `None` until the candidate has been surveyed, and for a view that is no page or has no edit in it.
    fn key(&self, Subject { loader, view, .. }: Subject) -> Option<blake3::Hash> {
        view.case.page().filter(|_| view.case.poses().len() == 1)?;
        let surveys = loader.surveys.borrow();
        let names = self.edits.met_in(view, surveys.get(&view.name)?);
        let kind =
            (&view.case.name, view.viewport, &view.matrix, view.backend, view.browser, view.is_added());
        (!names.is_empty()).then(|| blake3::hash(format!("{:?}", (kind, names)).as_bytes()))
    }

    /// What a view that differs still needs, if its lead spares it a control. A declared one can pass, so it must
    /// repeat itself. Otherwise the run fails by its lead, whatever it shows.
    pub(super) fn needs(&self, it: Subject, tab: TabUse) -> Option<IfDiffers> {
        let lead = self.rows.borrow().get(&self.key(it)?)?.verdict;
        match it.policy.intends(it.view, 0) {
            true => Some(IfDiffers::LoadAgain(tab)),
            false => (lead == Verdict::Fail).then_some(IfDiffers::Trust),
        }
    }

    /// Gives the row its lead's causes, if it has one and differs in nothing more. Says whether it did.
    pub(super) fn follow(&self, it: Subject, rows: &mut [ViewRow]) -> bool {
        let all = self.rows.borrow();
        let (Some(lead), [row]) = (self.key(it).and_then(|key| all.get(&key)), rows) else { return false };
        let follows = only_differs(row) && (row.verdict, row.intended) == (lead.verdict, lead.intended);
        if follows {
            (row.same_as, row.causes) = (Some(lead.name.clone()), lead.causes.clone());
        }
        follows
    }

    pub(super) fn offer(&self, it: Subject, rows: &[ViewRow]) {
        if let (Some(key), [row]) = (self.key(it), rows)
            && only_differs(row)
        {
            self.rows.borrow_mut().entry(key).or_insert_with(|| row.clone());
        }
    }
}
