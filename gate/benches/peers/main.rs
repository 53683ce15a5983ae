//! The gate's own speed beside its peers, as a Markdown table. Arguments pick rows by name.
//!
//! `cargo bench` measures. `cargo test --bench peers` runs every row once at a small size, to see that it works.

mod compare;
mod edits;
mod floor;
mod ground;
mod pages;
mod scoring;
mod table;
mod transfer;
mod workshop;

use anyhow::{Result, ensure};

use table::Row;
use workshop::Workshop;

type Measure = fn(&Workshop) -> Result<Vec<Row>>;

const BENCHES: [(&str, Measure); 10] = [
    ("score", scoring::measure),
    ("compare", compare::measure),
    ("transfer", transfer::measure),
    ("pages", pages::beside_playwright),
    ("full", pages::full_pages),
    ("many", pages::many_pages),
    ("ground", ground::measure),
    ("edits", edits::measure),
    ("tall", pages::tall_page),
    ("scale", pages::at_scale),
];

fn main() -> Result<()> {
    ground_gate::internals::return_freed_frames();
    let (flags, filters): (Vec<_>, Vec<_>) = std::env::args().skip(1).partition(|arg| arg.starts_with('-'));
    let names = BENCHES.map(|(name, _)| name);
    for filter in &filters {
        ensure!(names.contains(&filter.as_str()), "`{filter}` is not a benchmark: use {}", names.join(", "));
    }
    let workshop = Workshop::new(flags.iter().any(|flag| flag == "--bench"))?;
    let (mut rows, mut broken) = (Vec::new(), Vec::new());
    for (name, measure) in BENCHES {
        if filters.is_empty() || filters.iter().any(|filter| filter == name) {
            eprintln!("measuring {name}");
            match measure(&workshop) {
                Ok(measured) => rows.extend(measured),
                Err(error) => broken.push(format!("{name}: {error:#}")),
            }
        }
    }
    println!("{}", table::render(&rows));
    if !workshop.full {
        println!("\nA trial at reduced size: these figures mean nothing.");
    }
    ensure!(broken.is_empty(), "{}", broken.join("\n"));
    Ok(())
}
