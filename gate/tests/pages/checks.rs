//! Checks that find nothing to look at, and the base's value beside the candidate's.

use ground_gate_reports::Verdict::{Fail, Incomplete, Pass};

use crate::{case, fixtures};

#[test]
fn a_check_passes_only_on_what_it_measured_within_its_limit() {
    let on_page = |measure: &str| format!("case = 'steady'\n{measure}");
    let checks = [
        ("holds", on_page("value = 'level'\nmax = 1"), Pass),
        ("past", on_page("value = 'level'\nmax = 0"), Fail),
        ("nan", on_page("value = '0 / 0'\nmax = 1"), Fail),
        ("says-ok", on_page("value = '({ ok: true, worst: 9 }).worst'\nmax = 1"), Fail),
        ("gone", on_page("value = 'level ? null : 0'\nmax = 1"), Fail),
        ("no-record", on_page("value = 'gate.records(\"absent\")'\nmax = 1"), Incomplete),
        ("throws", on_page("value = 'absent.field'\nmax = 1"), Incomplete),
        ("no-buffer", on_page("buffer = { name = 'canvas2', stat = 'max' }\nmax = 1"), Incomplete),
        ("counter", on_page("counter = 'drawCalls'\nequals = 8"), Pass),
        ("no-file", "pattern = { regex = 'x', files = ['*.glsl'], within = 'built' }".into(), Incomplete),
        ("no-sources", "pattern = { regex = 'x', files = ['*.js'] }".into(), Incomplete),
    ];
    let config: String =
        checks.iter().map(|(name, keys, _)| format!("[[check]]\nname = '{name}'\n{keys}\n")).collect();
    let sandbox = fixtures(&(case("steady", "") + &config));
    let run = sandbox.run_dists(&["--suite", "checks"]);
    for (name, _, verdict) in checks {
        assert_eq!(run.exits(1).check(name).verdict, Some(verdict), "{:?}", run.check(name));
    }
    let past = run.check("past");
    assert_eq!(
        (past.base_value.as_deref(), past.value.as_deref(), &*past.limit),
        (Some("0"), Some("1"), "at most 0")
    );
}
