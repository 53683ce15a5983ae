//! What `report.html` must do alike on a phone and on a desk.

use std::collections::BTreeSet;

use ground_gate::internals::{Buffer, Samples, write_difference};
use ground_gate_reports::{BufferRow, Fetched, LoadFacts, Page, Verdict, ViewRow};
use ground_gate_scenes::ViewName;

use crate::page::{LOADED, PANE, failed, report_with};
use crate::reviewer::{CTRL, Reviewer};
use crate::support::Sandbox;

fn on_both(sandbox: &Sandbox, test: impl Fn(&Reviewer)) {
    [390, 1280].into_iter().for_each(|width| test(&Reviewer::open(&sandbox.out(), width)));
}

/// 32x18: white, with black columns if it `has_bars`.
fn stripes(sandbox: &Sandbox, name: &str, has_bars: bool) -> BufferRow {
    let level = |at: usize| if has_bars && at % 8 < 3 { 0 } else { 255 };
    let buffer =
        Buffer { width: 32, height: 18, samples: Samples::U8((0..32 * 18 * 4).map(level).collect()) };
    let pictures =
        write_difference(&sandbox.out(), &format!("images/{name}"), Some(&buffer), Some(&buffer), false);
    BufferRow { name: name.into(), pictures: Some(pictures.unwrap()), ..BufferRow::default() }
}

#[test]
fn passes_can_be_browsed_panes_are_sharp_and_the_reader_can_scroll() {
    let sandbox = report_with(|sandbox, report| {
        report.views[0].buffers.extend([stripes(sandbox, "white", false), stripes(sandbox, "bars", true)]);
        report.views[0].first_diverged = Some("bars".into());
    });
    on_both(&sandbox, |reader| {
        reader.sees("one('.card img').clientWidth > 0.9 * one('.card').clientWidth");
        reader
            .follows("#exact/home")
            .sees(LOADED)
            .sees("text('.passes').includes('bars (first to diverge)')");
        reader
            .clicks(".passes button:last-child")
            .sees(LOADED)
            .sees("parseInt(text('.zoom')) > 500")
            .presses("+");
        for pane in 1..=2 {
            let seen = reader.colours(&format!(".panes figure:nth-child({pane}) canvas"), [0.1, 0.7], 200);
            assert_eq!(BTreeSet::from_iter(seen), [[0; 3], [255; 3]].into(), "pane {pane}");
        }
        reader.clicks(".passes button").sees(LOADED).presses("0 2");
        assert!(reader.colours(PANE, [0.45, 0.3], 100).contains(&[0; 3]), "the handle shows on white");

        reader.presses("1 b").sees(LOADED).presses("+").sees("count('.zoomed') === 1");
        reader.presses("j").sees(LOADED).sees("text('h2').includes('about') && count('.zoomed') === 0");
        reader.value("for (const type of ['keydown', 'wheel']) addEventListener(type, (it) => { window.taken = `${type} ${it.defaultPrevented}`; })");
        reader.presses("ArrowDown").sees("taken === 'keydown false'");
        reader.turns_wheel(PANE, 0).sees("taken === 'wheel false' && count('.zoomed') === 0");
        reader.turns_wheel(PANE, CTRL).sees("count('.zoomed') === 1");
        reader
            .clicks("#to-unverified")
            .sees("shows('#not-verified', one('#not-verified h3').getBoundingClientRect())");
    });
}

#[test]
fn a_random_scene_a_waterfall_and_a_rise_from_nothing_are_told_as_they_are() {
    let sandbox = report_with(|_, report| {
        report.views[1].buffers.truncate(1);
        report.views[1].buffers[0].pictures.as_mut().unwrap().of_means = true;
        let request =
            |url: &str, bytes: f64| Fetched { url: url.into(), ended: bytes, bytes, ..Fetched::default() };
        let waterfalls = [("/app.1a.js", 100.0), ("/app.2b.js", 900.0)]
            .map(|(url, size)| vec![request("/", 950.0), request(url, size)]);
        let row = &mut report.perf[0];
        row.load = Some(LoadFacts { waterfalls, ..LoadFacts::default() });
        row.metrics[0].confirmed.as_mut().unwrap().ratio = 101.0;
        row.metrics[0].bootstrap.as_mut().unwrap().ratio = 101.0;
    });
    on_both(&sandbox, |reader| {
        reader.follows("#exact/about").sees(LOADED).sees("text('.viewer').includes('This scene is random')");
        reader.sees("!/flip|drift|Worst pixel/.test(text('.viewer'))");
        reader
            .follows("#load/home 640x360@1")
            .sees("text('.callout').includes('Look first at /app.2b.js: it grew from 100 to 900')");
        reader.sees(
            "text('main').includes('▶ /app.2b.js') && text('main').includes('up from next to nothing')",
        );
        reader.sees("!/10000|101\\.0/.test(text('main'))");
    });
}

#[test]
fn accepting_offers_what_it_excuses_keeps_its_ticks_and_gives_a_command_that_can_be_run() {
    let sandbox = report_with(|sandbox, report| {
        let page = |url: &str| ViewRow {
            case: "site".into(),
            page: Some(Page::new(url)),
            ..failed(sandbox, &format!("site {url} 9x9@1"), &[])
        };
        let follower = |at| ViewRow { same_as: Some("site / 9x9@1".into()), ..page(&format!("/docs/{at}")) };
        let threw =
            ViewRow { verdict_apart_from_class: Some(Verdict::Fail), ..failed(sandbox, "threw", &[]) };
        report.options = Default::default();
        report.views =
            [threw, page("/docs/"), page("/")].into_iter().chain((2..2400).map(follower)).collect();
    });
    on_both(&sandbox, |reader| {
        reader.follows("#exact/threw").sees("count('main input') === 0 && count('#rows input') === 2");
        reader
            .follows("#exact/site /docs/ 9x9@1")
            .clicks("main input")
            .reloads()
            .sees("one('main input').checked");
        reader.sees("text('#accept').includes('as this commit draws them')");
        let command = reader.copies("#accept .copy");
        let name = ViewName::new(command.split_once("Gate-Intended: ").unwrap().1.trim_end_matches('\''));
        assert!(
            name.is_any_of(&["site /docs/ 9x9@1"], None)
                && !name.is_any_of(&["site /docs/2 9x9@1"], Some("/docs/2"))
        );

        reader
            .follows("#exact/site / 9x9@1")
            .presses("x")
            .sees("text('#accept b') === '2400 views to accept'");
        reader.sees("text('#accept pre').endsWith(\"'Gate-Intended: site'\") && text('.reach').includes('every other view of site')");
        reader
            .follows("#exact/site /docs/ 9x9@1")
            .presses("x")
            .sees("text('#accept pre').endsWith('--file accept.txt')");
        reader.sees("decodeURIComponent(one('#accept a').href).split('Gate-Intended').length === 2400");
    });
}

#[test]
fn on_a_phone_the_list_has_the_whole_screen_and_a_row_leads_to_the_next() {
    let sandbox = report_with(|_, _| {});
    let phone = Reviewer::open(&sandbox.out(), 390);
    phone.sees("!one('nav').checkVisibility() && one('.card').getBoundingClientRect().top < innerHeight");
    phone
        .clicks("#show-rows")
        .sees("one('#rows').scrollHeight === one('#rows').clientHeight && !one('main').checkVisibility()");
    assert!(phone.swipes("#rows > div:nth-child(3)") > 50.0);
    phone.clicks("#rows a[href$=post-70]").sees("shows('h2', one('h2').getBoundingClientRect())");
    phone
        .clicks("#next")
        .sees("text('h2').includes('post-71')")
        .clicks("#previous")
        .sees("text('h2').includes('post-70')");
}
