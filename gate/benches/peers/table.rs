//! The rows of the result, each a ratio held against its target.

#[derive(Clone, Copy)]
pub enum Target {
    /// The gate's figure over the peer's.
    AtMost(f64),
    /// The peer's figure over the gate's.
    Faster(f64),
}

pub struct Row {
    pub work: String,
    pub beside: String,
    /// The gate's, then the peer's.
    pub figures: [f64; 2],
    pub unit: &'static str,
    pub target: Target,
}

impl Row {
    pub fn timed(work: &str, beside: &str, figures: [f64; 2], target: Target) -> Self {
        Self { work: work.into(), beside: beside.into(), figures, unit: "ms", target }
    }
}

pub fn render(rows: &[Row]) -> String {
    let head = "| Work | Beside | Gate | Peer | Ratio | Target | Result |\n| --- | --- | --- | --- | --- | --- | --- |";
    let lines = rows.iter().map(|Row { work, beside, figures, unit, target }| {
        let [gate, peer] = *figures;
        let (ratio, goal, met) = match *target {
            Target::AtMost(limit) => {
                (format!("{:.2}x", gate / peer), format!("at most {limit}x"), gate / peer <= limit)
            }
            Target::Faster(limit) => {
                (format!("{:.2}x faster", peer / gate), format!("at least {limit}x"), peer / gate >= limit)
            }
        };
        let [gate, peer] = figures.map(|figure| format!("{figure:.*} {unit}", usize::from(figure < 100.0)));
        format!(
            "\n| {work} | {beside} | {gate} | {peer} | {ratio} | {goal} | {} |",
            if met { "met" } else { "short" }
        )
    });
    lines.fold(head.to_owned(), |table, line| table + &line)
}
