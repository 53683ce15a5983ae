//! What a run says as it goes. Terminal output only listens to these.

use ground_gate_reports::Verdict;

#[derive(Debug, Clone, Copy)]
pub enum Event<'a> {
    /// A stage of the run begins, with this many items.
    Began {
        stage: &'a str,
        items: usize,
    },
    /// An item is done. A build, a round and a check that does not apply have no verdict.
    Done {
        item: &'a str,
        verdict: Option<Verdict>,
    },
    Note(&'a str),
    /// A page was refused a font, a stylesheet or a script of this host.
    Refused(&'a str),
}

pub type Listener<'a> = &'a dyn Fn(Event);
