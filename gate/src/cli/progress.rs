//! Shows a run's events: a progress bar on a terminal, plain lines in a log.

use std::cell::RefCell;
use std::io::{IsTerminal, Write};
use std::time::Duration;

use ground_gate_reports::{Verdict, plain};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use crate::events::Event;

pub fn listener() -> impl Fn(Event) {
    let on_terminal = std::io::stderr().is_terminal();
    let bar = RefCell::new(ProgressBar::hidden());
    move |event| {
        let line = match event {
            Event::Began { items: 0, .. } | Event::Refused(_) => return,
            Event::Began { stage, items } if on_terminal => return drop(bar.replace(new_bar(stage, items))),
            Event::Began { stage, items } => format!("{stage} ({items})"),
            Event::Done { item, verdict } => {
                bar.borrow().inc(1);
                bar.borrow().set_message(plain(item));
                match verdict {
                    None | Some(Verdict::Pass) if on_terminal => return,
                    None => format!("  {:10} {}", "-", plain(item)),
                    Some(verdict) => format!("  {verdict:10} {}", plain(item)),
                }
            }
            Event::Note(note) => plain(note),
        };
        bar.borrow().suspend(|| drop(writeln!(std::io::stderr(), "{line}")));
    }
}

fn new_bar(stage: &str, items: usize) -> ProgressBar {
    let style = ProgressStyle::with_template("{prefix:>18} [{bar:24}] {pos}/{len} {elapsed} {wide_msg}");
    let bar =
        ProgressBar::new(items as u64).with_prefix(stage.to_owned()).with_finish(ProgressFinish::AndClear);
    bar.set_style(style.expect("a valid template").progress_chars("=> "));
    bar.enable_steady_tick(Duration::from_secs(1));
    bar
}
