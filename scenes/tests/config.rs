//! Configs as users type and save them, and what is said of those that are wrong.

use ground_gate_scenes::{Config, Plan, Selection};

const CLEAN: &str = "version = 1\nclass = \"ULP\"\n\n[[case]]\nname = \"été\"\nviewports = [\"64x36@1.5\"]\n";

#[track_caller]
fn refused(text: &str, words: &[&str]) {
    let problem = Config::parse(text).unwrap_err();
    assert!(words.iter().all(|word| problem.contains(word)), "{problem}");
}

#[test]
fn a_bom_crlf_and_any_case_read_as_the_clean_file() {
    let read = |text: &str| format!("{:?}", Config::parse(text).unwrap()).to_lowercase();
    let saved = [format!("\u{feff}{CLEAN}"), CLEAN.replace('\n', "\r\n"), CLEAN.replace("ULP", "uLp")];
    for text in saved.into_iter().chain([CLEAN.trim_end().into(), CLEAN.replace("64x36", "64 X 36")]) {
        assert_eq!(read(&text), read(CLEAN), "{text:?}");
    }
}

#[test]
fn a_typo_gets_its_line_and_a_suggestion() {
    refused(&CLEAN.replace("viewports", "veiwports"), &["line 6", "did you mean `viewports`?"]);
    refused(&format!("{CLEAN}steps = [{{ clik = 'a' }}]"), &["line 7", "did you mean `click`?"]);
    refused(&CLEAN.replace("ULP", "UPL"), &["UPL", "ULP"]);
    refused(&CLEAN.replace("\"ULP\"", "“ULP”"), &["line 2", "curly quotes"]);
    let check = "[[check]]\nname = 'dark'\ncase = 'ete'\nvalue = '1'\nmax = 1";
    refused(&format!("{CLEAN}{check}"), &["line 8", "été"]);
}

#[test]
fn the_version_is_required_and_a_later_one_is_named() {
    refused("", &["version = 1"]);
    refused("version = 2\nnew_key = 1", &["upgrade ground-gate"]);
}

#[test]
fn what_is_past_a_limit_is_refused() {
    refused(&CLEAN.replace("64x36", "6000x36"), &["limit of 8192"]);
    refused(&format!("{CLEAN}frames = 100001"), &["limit of 100000"]);
    let values = format!("{:?}", Vec::from_iter(0..1000));
    refused(&format!("{CLEAN}matrix = {{ a = {values}, b = {values}, c = {values} }}"), &["limit of 10000"]);
}

#[test]
fn a_check_that_could_never_fail_is_refused() {
    let check = format!("{CLEAN}[[check]]\nname = 'idle'\ncase = 'été'\n");
    refused(&format!("{check}value = '1'"), &["could never fail"]);
    refused(&format!("{check}agree.buffer = 'page'\nmax = 0"), &["with itself"]);
}

#[test]
fn an_entry_replaces_the_presets_of_its_name() {
    let own =
        "version = 1\npreset = 'ground'\npaths.blog = '/Notes/'\n[[case]]\nname = 'essay'\npath = '/mine'";
    let plan = Plan::new(&Config::parse(own).unwrap(), &Selection::default()).unwrap();
    let paths = |case: &str| {
        Vec::from_iter(plan.exact.iter().filter(|view| view.case.name == case).map(|view| &*view.path))
    };
    assert_eq!([paths("essay"), paths("blog")], [["/mine"], ["/Notes/"]]);
    refused("version = 1\npreset = 'ground'\npaths.blgo = '/'", &["blog"]);
}
