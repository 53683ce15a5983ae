//! What a visitor sees that a picture of the whole page leaves out.

use ground_gate_reports::Verdict::{Fail, Incomplete, Pass};

use super::{WHOLE, both, holds, judged, site};

const TALL: &str = "<div class=tall></div>";

#[test]
fn scrollbars_take_their_room_and_are_judged() {
    let styled = "<style>::-webkit-scrollbar { width: 9px } ::-webkit-scrollbar-thumb { background: var(--spot) }</style>";
    let wide = "<style>.tall { width: calc(LEVEL * 100vw + (1 - LEVEL) * 100%) }</style>";
    let run = judged(
        WHOLE,
        &[
            ("styled", &[styled, TALL].concat(), Fail, "page scrollbar: "),
            ("wide", &[wide, TALL].concat(), Fail, ""),
        ],
    );
    run.says("now scrolls sideways, by 15 px");
}

#[test]
fn screens_in_mid_scroll_are_judged_as_they_are() {
    let header = "<div style='position: sticky; top: 0; height: 12px; background: #cde; z-index: calc(1 - LEVEL)'></div>";
    // It is under the header at no whole or half screen.
    let card = "<div style='height: 98px'></div><div style='position: relative; height: 9px; background: teal'></div>";
    let sidebar = "<div id=it style='float: left; width: 30px; height: 30px; top: 0; background: teal'></div>
        <script>it.style.position = LEVEL ? 'static' : 'sticky'</script>";
    let story = "<div id=it style='position: fixed; top: 20px; width: 30px; height: 30px; background: teal'></div>
        <script>onscroll = () => it.style.background = scrollY > 30 && scrollY < 70 ? 'var(--spot)' : 'teal'</script>";
    let invisible =
        "<script>if (LEVEL) document.write('<div style=\"position: fixed; inset: 0 0 80%\"></div>')</script>
        <p id=slide>0</p><script>setInterval(() => slide.textContent++, 100)</script>";
    judged(
        WHOLE,
        &[
            ("header", &[header, card, TALL].concat(), Fail, "only the candidate scrolls its content over"),
            (
                "sidebar",
                &[sidebar, TALL, TALL].concat(),
                Fail,
                "only the base shows something fixed or sticky",
            ),
            ("story", &[story, TALL, TALL].concat(), Fail, "page screen 1.5: "),
            ("invisible", &[TALL, invisible, TALL].concat(), Pass, ""),
        ],
    );
}

#[test]
fn a_sidebar_or_a_closed_drawer_is_not_the_pages_scroller() {
    let panel = |style: &str| {
        format!("<nav style='position: fixed; top: 0; bottom: 0; overflow: auto; {style}'>{TALL}</nav>")
    };
    let main = format!(
        "<main style='height: 90px; width: 100px; overflow: auto'>{TALL}<div class=spot></div></main>"
    );
    let drawer = panel("width: 90vw; translate: -100%");
    judged(
        WHOLE,
        &[
            ("drawer", &[&*drawer, TALL].concat(), Pass, ""),
            (
                "below",
                &format!(
                    "{TALL}<main style='height: 80px; overflow: auto'><div style='height: 85px'></div><div class=spot></div>{TALL}</main>"
                ),
                Fail,
                "page scroller: ",
            ),
            ("main", &(drawer.clone() + &main), Fail, "page scroller: "),
        ],
    );

    let locked = "<script>if (LEVEL) document.documentElement.style.overflow = 'hidden'</script>";
    let run = judged("", &[("locked", &[&*panel("width: 45px"), TALL, locked].concat(), Fail, "")]);
    run.says("no longer scrolls down");
}

#[test]
fn a_wrapper_that_eases_its_scroll_is_waited_for() {
    let eased = "<div style='position: fixed; inset: 0'><div id=it><div class=tall></div><div class=spot></div></div></div>
        <script>document.body.style.height = '143px'; let y = 0;
        (function frame() { y += (scrollY - y) * 0.2; it.style.translate = `0 ${-Math.round(y)}px`; requestAnimationFrame(frame) })()
        </script>";
    let view = judged("full_page = true\nframes = 2", &[("eased", eased, Fail, "page: ")]).view("site");
    assert_eq!(view.buffers[0].score.as_ref().unwrap().differing, 60 * 8);
}

#[test]
fn an_element_is_every_match_with_what_it_paints_around_it() {
    let tile = |style: &str| format!("<div class=tile style='margin: 9px; {style}'>Tile</div>");
    let shadowed = tile("box-shadow: 0 4px var(--spot)");
    let pages = [
        (
            "third",
            &*[tile(""), TALL.into(), tile(""), tile("background: var(--spot)")].concat(),
            Fail,
            "page match 3: ",
        ),
        ("outline", &tile("outline: 2px solid var(--spot)"), Fail, "page outline: "),
        ("below", &[TALL, &shadowed, TALL].concat(), Fail, "page outline: "),
        ("neighbour", &[&tile("outline: 2px solid red"), "<div class=spot></div>"].concat(), Pass, ""),
        ("many", &tile("").repeat(201), Incomplete, "matches 201 elements, past the limit of 200"),
    ];
    judged("element = '.tile'", &pages);
}

#[test]
fn the_title_and_the_icon_are_judged_unless_they_are_masked() {
    let icon = |fill: &str| {
        format!(
            "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 2 2'><circle r='2' fill='{fill}'/></svg>"
        )
    };
    let pages = [
        ("title", "<title>Shop LEVEL</title>Text", Fail, "The title is now \"Shop 1\", and was \"Shop 0\""),
        ("icon", "<link rel='shortcut icon' href=tinted.svg>Text", Fail, "icon: "),
        (
            "lost",
            "<link rel=icon href=only-0.svg><script>document.querySelector('link').href = 'only-LEVEL.svg'</script>Text",
            Fail,
            "answered 404",
        ),
        ("renamed", "<link rel=icon href=hashed-LEVEL.svg>Text", Pass, ""),
        (
            "masked",
            "<title class=masked>Shop LEVEL</title><link class=masked rel=icon href=tinted.svg>Text",
            Pass,
            "",
        ),
    ];
    let sandbox = site("masks = ['.masked']", &pages);
    both(&sandbox, "tinted.svg", &icon("#LEVEL00"));
    for (name, fill) in [("only-0", "red"), ("hashed-0", "red"), ("hashed-1", "#f00")] {
        both(&sandbox, &format!("{name}.svg"), &icon(fill));
    }
    holds(&sandbox, &pages);
}

#[test]
fn a_page_that_needs_an_unsafe_webgpu_feature_fails() {
    let page = |script: &str| {
        format!(
            "Text<script type=module>const adapter = await navigator.gpu.requestAdapter(); {script}</script>"
        )
    };
    let feature = "await adapter.requestDevice({ requiredFeatures: ['chromium-experimental-timestamp-query-inside-passes'] })";
    let shader = "(await adapter.requestDevice()).createShaderModule({ code: 'enable chromium_disable_uniformity_analysis;' })";
    judged(
        "",
        &[
            ("feature", &page(feature), Fail, "requestDevice"),
            ("shader", &page(shader), Fail, "is not allowed"),
            ("safe", &page("await adapter.requestDevice()"), Pass, ""),
        ],
    );
}
