//! `--shard` and `merge`.

use ground_gate_reports::Verdict;

use crate::changed_site;

#[test]
#[ignore = "make soak"]
fn three_shards_merged_are_one_run_and_fewer_never_pass() {
    let repo = changed_site();
    // So that the whole run remembers the base, as the shards will.
    repo.run(&[]).exits(1);
    let whole = repo.run(&[]).exits(1).report();
    let folder = |name: &str| repo.beside(name).display().to_string();
    let shard = |part: &str, name: &str| repo.gate(&["run", "--shard", part, "--out", &folder(name)]).code;
    assert_eq!([shard("1/3", "one"), shard("2/3", "two"), shard("3/3", "three")], [1, 0, 0]);
    let merge = |names: &[&str]| {
        let folders: Vec<_> = names.iter().map(|name| folder(name)).collect();
        let mut args = vec!["merge", "--out", "../out"];
        args.extend(folders.iter().map(String::as_str));
        repo.gate(&args)
    };

    let merged = merge(&["three", "one", "two"]).exits(1).report();
    assert_eq!((merged.verdict, &merged.views, &merged.checks), (Verdict::Fail, &whole.views, &whole.checks));
    assert!(repo.out().join(&merged.views[1].close_ups[0].file).is_file());

    merge(&["two", "three"]).exits(3).says("1/3");
    repo.write("b.html", "Page b");
    assert_eq!(shard("1/3", "one"), 0);
    merge(&["one", "two", "three"]).exits(3).says("candidate");
}
