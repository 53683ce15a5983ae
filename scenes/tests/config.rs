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

#[test]
fn counting_since_the_pose_itself_or_a_later_one_is_refused() {
    let steps = "steps = [{ capture = 'a' }, { frames = 2 }, { capture = 'b' }]";
    let check =
        format!("{CLEAN}{steps}\n[[check]]\nname = 'idle'\ncase = 'été'\ncounter = 'frames'\nmax = 0\n");
    for poses in ["since = 'b'", "since = 'a'\nat = 'a'", "since = 'b'\nat = 'a'"] {
        refused(&format!("{check}{poses}"), &["line 9", "would count nothing"]);
    }
    Config::parse(&format!("{check}since = 'a'")).unwrap();
}

#[test]
fn a_pattern_that_ignores_every_error_is_refused() {
    for pattern in ["", " ", "tracker|", "(beacon)?"] {
        refused(&format!("{CLEAN}ignore_errors = ['a', '{pattern}']"), &["line 5", "would hide every error"]);
    }
    Config::parse(&format!("{CLEAN}ignore_errors = ['.*', '^$']")).unwrap();
}

#[test]
fn a_date_must_name_a_day_that_exists() {
    let with = |date: &str| format!("{CLEAN}emulate.date = '{date}'");
    let wrong = ["", "tomorrow", "release 1", "2026-13-01", "2026-02-29", "31/12/2026", "2026-01-01T25:00"];
    for date in wrong.into_iter().chain(["2026-01-01T1:00Z", "2026-1-1T10:00Z", "2026-01-01 13:00 PM"]) {
        refused(&with(date), &["line 5", "`emulate.date` is not a date"]);
    }
    let iso =
        ["2026", "2028-02-29", "2026-01-01T12:00", "2026-01-01 12:00:00", "2026-03-04T05:06:07.8+02:00"];
    for date in
        iso.into_iter().chain(["3/14/2026", "March 14, 2026 9:30 PM", "Sat, 14 Mar 2026 09:30:00 GMT"])
    {
        Config::parse(&with(date)).unwrap();
    }
}

#[test]
fn keys_for_a_whole_site_say_what_is_wrong_with_them() {
    for (keys, words) in [
        ("pages = ['**']\npath = '/a'", "keep one"),
        ("pages = ['!tags/**']", "only leaves pages out"),
        ("pages = ['posts/[a']", "posts/[a"),
        ("emulate.cookies = { a = 'b; Secure' }", "is not a cookie"),
        ("steps = [{ tap = 'a' }]", "emulate.phone = true"),
        ("[[scenario]]\nname = 's'\npages = ['**']", "give a scenario one `path`"),
        ("[[serve.route]]\nurl = 'api/user'\nfile = 'a'", "must begin with /"),
        ("[[serve.route]]\nurl = '/api'\nfile = 'a'\nstatus = 99", "from 200 to 599"),
        ("[build]\noutput = 'dist'\nbase.content = ['posts']", "is for both sides"),
    ] {
        refused(&format!("{CLEAN}{keys}"), &[words]);
    }
}

#[test]
fn seeds_and_oracles_that_could_not_work_are_refused() {
    refused(&format!("{CLEAN}seeds.most = 24"), &["add `stochastic = true`"]);
    for (keys, words) in [
        ("every_frame = true", "keep one"),
        ("seeds.most = 11", "from 12 to 1536"),
        ("seeds.first = 0", "from 1 to"),
        ("seeds.certify_light = 5", "write 5% as 0.05"),
        ("seeds.query = '?seed='", "alone"),
        ("seeds.query = 's'\nmatrix.s = [1]", "key of the matrix"),
    ] {
        refused(&format!("{CLEAN}stochastic = true\n{keys}"), &[words]);
    }
    let check =
        format!("{CLEAN}matrix.view = [1]\n[[check]]\nname = 'a'\ncase = 'été'\noracle.buffer = 'canvas'\n");
    for (keys, words) in [
        ("oracle.reference = 'a.png'", "could never fail"),
        ("oracle.reference = 'a.png'\nmin = 0.9", "its own bounds"),
        ("oracle.reference = 'a.png'\noracle.min_parity = 95", "write 95% as 0.95"),
        ("oracle.reference = '{veiw}.png'\noracle.min_parity = 0.9", "view"),
    ] {
        refused(&format!("{check}{keys}"), &[words]);
    }
}

#[test]
fn shards_are_dealt_by_cost() {
    let case = |name: &str, size: &str| format!("[[case]]\nname = '{name}'\nviewports = ['{size}']\n");
    let cases = [case("a", "64x64"), case("b", "64x64"), case("large", "1920x1080@2"), case("c", "64x64")];
    let config = Config::parse(&format!("version = 1\n{}", cases.concat())).unwrap();
    let part = |index| {
        let mut plan = ground_gate_scenes::Plan::new(&config, &Default::default()).unwrap();
        ground_gate_scenes::Plan::keep_shard([&mut plan], index, 2);
        Vec::from_iter(plan.exact.iter().map(|view| view.case.name.clone()))
    };
    assert_eq!([part(1), part(2)], [vec!["large"], vec!["a", "b", "c"]]);
}
