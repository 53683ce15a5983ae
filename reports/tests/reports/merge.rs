//! Joining shards.

use ground_gate_reports::{Class, Machine, Report, Shard, Verdict, merge};

use crate::{passing, sample};

/// Deals the rows of `whole` round, last shard first.
fn split(whole: &Report, count: usize) -> Vec<Report> {
    let shard = |index: usize| {
        let mut shard = whole.clone();
        shard.options.shard = Some(Shard { index, count });
        shard.views.retain(|row| row.order % count == index - 1);
        shard.checks.retain(|row| row.order % count == index - 1);
        shard.perf.retain(|row| row.order % count == index - 1);
        shard.sweeps.retain(|_| index == 2);
        shard.verdict = shard.overall();
        shard
    };
    (1..=count).rev().map(shard).collect()
}

fn gaps(spoil: impl FnOnce(&mut Vec<Report>)) -> String {
    let mut shards = split(&passing(), 3);
    spoil(&mut shards);
    let merged = merge(shards, Vec::new());
    assert_eq!(merged.verdict, Verdict::Incomplete);
    merged.gaps.join("\n")
}

#[test]
fn shards_join_into_the_whole_even_when_some_have_no_rows() {
    for (whole, count) in [(sample(), 3), (passing(), 3), (passing(), 12)] {
        assert_eq!(merge(split(&whole, count), Vec::new()), whole);
    }
}

#[test]
fn a_missing_or_repeated_shard_is_never_a_pass() {
    assert_eq!(gaps(|shards| drop(shards.remove(1))), "Shard 2/3 is missing.");
    assert_eq!(gaps(|shards| shards.push(shards[0].clone())), "Shard 3/3 was given 2 times.");
    assert!(gaps(|shards| shards[0].options.shard = None).contains("some are of 1, and some of 3"));
    assert_eq!(gaps(Vec::clear), "There is no shard.");
}

#[test]
fn shards_of_different_runs_are_never_a_pass() {
    assert!(gaps(|shards| shards[0].base.commit = Some("abc".into())).contains("the base commit"));
    assert!(gaps(|shards| shards[0].candidate.content = "edited".into()).contains("the candidate's content"));
    assert!(gaps(|shards| shards[1].options.config = "other".into()).contains("the option config"));
    assert!(gaps(|shards| shards[2].options.class = Class::Identical).contains("the option class"));
    assert!(gaps(|shards| shards[2].gate_version = "9".into()).contains("the gate's version"));
}

#[test]
fn a_failure_outranks_a_missing_shard() {
    assert_eq!(merge(split(&sample(), 3)[1..].to_vec(), Vec::new()).verdict, Verdict::Fail);
}

#[test]
fn the_renderer_is_that_of_the_shards_that_had_one() {
    let mut shards = split(&passing(), 3);
    shards[2].machine = Machine::default();
    shards[1].machine = Machine { renderer: "a GPU".into(), software: false, ..passing().machine };
    let merged = merge(shards, Vec::new());
    assert_eq!((merged.machine.renderer.as_str(), merged.machine.software), ("a GPU", true));
    assert_eq!(merged.warnings.last().unwrap(), "Shard 3 ran on SwiftShader, in Chrome/156.");
}
