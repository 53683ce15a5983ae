//! Makes `probe/protocol.d.ts`, and fails while the file is out of date.

use ground_gate_reports::{Api, Elements, Format, Gap, Problem, Wait};
use serde::Serialize;
use ts_rs::{Config, TS};

use super::*;
use crate::browser::protocol::*;
use crate::explain::gpu::trace::{Fact, FactKind, Program, ScopeTrace, TracedDraw, TracedPass};
use crate::load::{
    Canvas, Control, Hider, Mark, Milestone, Needs, PageElement, Rect, Role, Rule, Scaling, Scrolling, Sight,
    Spot, Way,
};

/// The report's types know nothing of TypeScript, so each is declared as the values that the probe may send.
fn union<T: Serialize>(name: &str, values: &[T]) -> String {
    let values: Vec<_> = values.iter().map(|value| json!(value).to_string()).collect();
    format!("type {name} = {};", values.join(" | "))
}

#[test]
fn the_probes_declarations_are_current() {
    let config = Config::new().with_large_int("number");
    macro_rules! declared {
        ($($type:ty),*) => { [$(<$type>::decl(&config)),*] };
    }
    let own = declared![
        Settings,
        WantedBuffer,
        Scaling,
        ShaderValue,
        Told,
        Milestone,
        WorkTime,
        Mark,
        Idle,
        Stepped,
        Listing,
        Canvas,
        ListedBuffer,
        Role,
        Held,
        Framing,
        Subject,
        Showing,
        Label,
        Snapshot,
        PageElement,
        Rule,
        Scrolling,
        Rect,
        StartUp,
        Followed,
        ScopeTrace,
        TracedPass,
        TracedDraw,
        Program,
        Fact,
        FactKind,
        Wanted,
        Spot,
        Needs,
        Scene,
        Control,
        Sighting,
        Sight,
        Way,
        Hider
    ];
    let gaps = [Gap::ScriptNeverRan { script: None }, Gap::Video];
    let of_reports = [
        union("Format", &[Format::U8, Format::U16, Format::F16, Format::F32, Format::U32]),
        union("Api", &[Api::Webgl, Api::Webgl2, Api::Webgpu, Api::Canvas2d, Api::Bitmaprenderer]),
        union("Problem", &[Problem::Error, Problem::GpuError, Problem::ConsoleError]),
        union("Wait", &[Wait::NeverIdle, Wait::ServiceWorker, Wait::Video, Wait::SlowBody]),
        union("Gap", &gaps).replace("null", "string | null"),
        union("Elements", &[Elements::default()]).replace('0', "number"),
    ];
    let types: String =
        own.iter().chain(&of_reports).map(|declaration| format!("export {declaration}\n\n")).collect();
    let made = format!(
        "// Made from ../src/browser/protocol.rs, which says how to update it.\n\n{types}{}\n{}\n{}",
        of_every_scope(&config),
        of_the_page(&config),
        of_explaining_loads(&config)
    );

    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/probe/protocol.d.ts");
    if std::env::var_os("UPDATE_PROTOCOL").is_some() {
        std::fs::write(path, &made).unwrap();
    }
    assert_eq!(std::fs::read_to_string(path).unwrap(), made);
}

#[test]
fn only_a_load_that_explains_parses_the_recorder() {
    for function in ["function recordStep(", "function snapshot("] {
        assert!(bundle!("explaining-window").contains(function));
        assert!(!bundle!("window").contains(function) && !bundle!("worker").contains(function));
    }
}
