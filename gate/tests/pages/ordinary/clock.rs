//! The first seconds of a page, and what would otherwise run in real time.

use ground_gate_reports::Verdict::{Fail, Pass};

use super::{WHOLE, both, holds, judged, site};

const SLIDES: &str = "<p id=slide>0</p><script>setInterval(() => slide.textContent++, 700)</script>";
const ONE_MORE_TIMER: &str = "<script>if (LEVEL) setTimeout(() => {}, 4000)</script>";

fn spot_between(from: u32, to: u32) -> String {
    format!(
        "Text<div id=it class=spot hidden></div>
        <script>setTimeout(() => it.hidden = false, {from}); setTimeout(() => it.hidden = true, {to})</script>"
    )
}

#[test]
fn what_shows_for_a_while_is_judged_and_an_invisible_timer_changes_nothing() {
    let late_and_long = "<p id=it>Text</p><div class=tall></div><div class=tall></div>
        <script>setTimeout(() => document.body.style.opacity = 0.5, 11000)</script>";
    judged(
        WHOLE,
        &[
            ("first", &spot_between(0, 6000), Fail, "page: "),
            ("meanwhile", &spot_between(2000, 4000), Fail, "page 3 s later: "),
            ("late", &spot_between(8000, 99000), Fail, "page 10 s later: "),
            ("slides", &[SLIDES, ONE_MORE_TIMER].concat(), Pass, ""),
            ("long", &[late_and_long, ONE_MORE_TIMER].concat(), Pass, ""),
        ],
    );
}

#[test]
fn a_case_that_sets_its_frames_sees_the_first_screen_and_a_canvas_that_comes_late() {
    let canvas = "<script>setTimeout(() => {
        const context = document.body.appendChild(document.createElement('canvas')).getContext('2d');
        context.fillRect(0, 0, 9 + SIZE, 9); window.it?.remove() }, 2000)</script>";
    judged(
        "frames = 2",
        &[
            ("first", &spot_between(0, 6000), Fail, "page: "),
            ("canvas", &format!("Text{}", canvas.replace("SIZE", "LEVEL")), Fail, "page: "),
            (
                "splash",
                &format!("<div id=it class=spot></div>{}", canvas.replace("SIZE", "0")),
                Fail,
                "before its canvas",
            ),
            ("slides", &[SLIDES, ONE_MORE_TIMER].concat(), Pass, ""),
        ],
    );
}

const FADING: &str = "<style>@keyframes in { from, 90% { opacity: 0 } }</style>
    <div style='height: 8px; background: rgb(10LEVEL 0 0); animation: in 0.5s both'></div>";

#[test]
fn an_animation_that_no_script_can_list_comes_to_its_end() {
    let placeholder = "<style>@keyframes in { from, 90% { color: #fff } }
        ::placeholder { color: #LEVEL00; transition: color 0.5s 0.3s } .new::placeholder { color: #fff }</style>
        <input id=it size=5 class=new placeholder=Name><script>setTimeout(() => it.className = '', 50)</script>";
    judged(
        WHOLE,
        &[
            (
                "closed",
                &format!("Text<div><template shadowrootmode=closed>{FADING}</template></div>"),
                Fail,
                "at rest",
            ),
            ("built-in", placeholder, Fail, "at rest"),
            (
                "sandboxed",
                &format!("<iframe sandbox height=50 width=90 srcdoc=\"{FADING}\"></iframe>"),
                Fail,
                "page: ",
            ),
            ("scriptless", "<iframe sandbox height=50 width=90 srcdoc=Hello></iframe>", Pass, ""),
            (
                "own-origin",
                "<iframe sandbox=allow-same-origin height=50 width=90 srcdoc=Hello></iframe>",
                Pass,
                "",
            ),
        ],
    );
}

#[test]
fn an_svg_image_holds_still_at_the_end_of_its_animations() {
    let svg = |style: &str, fill: &str| {
        format!(
            "<svg xmlns='http://www.w3.org/2000/svg' width='40' height='40'><style>rect {{ animation: it {style} }} \
             @keyframes it {{ from {{ rotate: 40deg; opacity: 0 }} }}</style><rect width='30' height='30' fill='{fill}'/></svg>"
        )
    };
    let turning = svg("1.3s infinite", "teal");
    let inline = format!("data:image/svg+xml,{}", turning.replace('<', "%3C").replace('>', "%3E"));
    let pages = [
        ("served", "<img src=turning.svg>", Pass, ""),
        ("inline", &format!("<img src=\"{inline}\">"), Pass, ""),
        ("background", &format!("<style>p::after {{ content: url(\"{inline}\") }}</style><p>"), Pass, ""),
        ("entering", "Text<img src=entering.svg>", Fail, "page: "),
    ];
    let sandbox = site(WHOLE, &pages);
    both(&sandbox, "turning.svg", &turning);
    both(&sandbox, "entering.svg", &svg("1s 60s both", "#LEVEL00"));
    holds(&sandbox, &pages);
}

#[test]
fn a_meta_refresh_is_a_timer() {
    let pages = [("waits", "<meta http-equiv=Refresh content=\"2; URL='next.html'\">Wait", Fail, "at rest")];
    let sandbox = site(WHOLE, &pages);
    both(&sandbox, "next.html", "Arrived LEVEL");
    holds(&sandbox, &pages);

    // The real second passes while the clock stands.
    let slow = "<script>crypto.subtle.importKey('raw', new Uint8Array(8), 'PBKDF2', false, ['deriveBits']).then((key) =>
        crypto.subtle.deriveBits({ name: 'PBKDF2', salt: new Uint8Array(8), iterations: 1e7, hash: 'SHA-512' }, key, 8))</script>";
    let pages =
        [("stays", &*format!("<meta http-equiv=refresh content=1;url=next.html>Wait{slow}"), Pass, "")];
    let sandbox = site("frames = 2", &pages);
    both(&sandbox, "next.html", "Arrived LEVEL");
    holds(&sandbox, &pages);
}

/// Each page throws unless what it reads is what the virtual clock says.
fn reads(steps: &str, scripts: &[(&str, &str)]) {
    let kit = "const wait = (ms) => new Promise((done) => setTimeout(done, ms));
        const same = (found, wanted) => { if (Math.abs(found - wanted) > 0.02) throw `${found} is not ${wanted}` };";
    let pages = Vec::from_iter(scripts.iter().map(|(name, script)| {
        (
            *name,
            format!(
                "<button>Go</button><script type=module>{kit}{script}; document.title = 'done LEVEL'</script>"
            ),
        )
    }));
    let pages = Vec::from_iter(
        pages.iter().map(|(name, markup)| (*name, &**markup, Fail, "The title is now \"done 1\"")),
    );
    let sandbox = site(steps, &pages);
    for side in ["base", "cand"] {
        // Three seconds of silence.
        let wav = b"RIFF\xe4\x5d\0\0WAVEfmt \x10\0\0\0\x01\0\x01\0\x40\x1f\0\0\x40\x1f\0\0\x01\0\x08\0data\xc0\x5d\0\0";
        sandbox.write(&format!("{side}/quiet.wav"), [&wav[..], &[128; 24000]].concat());
    }
    holds(&sandbox, &pages);
}

#[test]
fn marks_and_webgpu_timestamps_read_the_clock() {
    let marks = "performance.mark('a'); await wait(900); performance.mark('b');
        same(performance.measure('m', 'a').duration, 900); same(performance.measure('n', 'a', 'b').duration, 900);
        same(performance.measure('o', { start: 'a', duration: 5 }).duration, 5);
        same(performance.measure('p', 'navigationStart', 'loadEventEnd').duration, 1);
        same(performance.getEntriesByType('navigation')[0].duration, 1)";
    let stamps = "const adapter = await navigator.gpu.requestAdapter();
        const device = await adapter.requestDevice({ requiredFeatures: ['timestamp-query'] });
        const querySet = device.createQuerySet({ type: 'timestamp', count: 2 }), encoder = device.createCommandEncoder();
        const [resolved, read] = [0x204, 0x9].map((usage) => device.createBuffer({ size: 16, usage }));
        encoder.beginComputePass({ timestampWrites: { querySet, beginningOfPassWriteIndex: 0, endOfPassWriteIndex: 1 } }).end();
        encoder.resolveQuerySet(querySet, 0, 2, resolved, 0);
        encoder.copyBufferToBuffer(resolved, 0, read, 0, 16);
        device.queue.submit([encoder.finish()]);
        await read.mapAsync(1);
        const [began, ended] = new BigUint64Array(read.getMappedRange());
        same(Number(ended - began), 7e6)";
    reads("emulate.gpu_frame_ms = 7", &[("marks", marks), ("stamps", stamps)]);
}

#[test]
fn sound_plays_by_the_clock() {
    let clicked = "await new Promise((done) => document.querySelector('button').onclick = done);";
    let context = format!(
        "const context = new AudioContext(); {clicked} same(context.currentTime, 0); await context.resume();
        await wait(2000); same(context.currentTime, 2); await context.suspend(); await wait(500); same(context.currentTime, 2)"
    );
    let element = format!(
        "const sound = new Audio('quiet.wav'); {clicked} await sound.play(); await wait(500); same(sound.currentTime, 0.5)"
    );
    reads("steps = [{ click = 'button' }, { frames = 40 }]", &[("context", &context), ("element", &element)]);
}

#[test]
fn a_view_transition_between_pages_ends() {
    let style = "<style>@view-transition { navigation: auto } h2 { view-transition-name: title }</style>";
    let pages = [("from", &*format!("{style}<h2>A</h2><a href=to.html>Next</a>"), Fail, "page")];
    let sandbox = site("steps = [{ click = 'a' }]", &pages);
    both(&sandbox, "to.html", &format!("{style}<p>B</p><h2 style='color: #LEVEL00'>A</h2>"));
    let view = holds(&sandbox, &pages).view("site");
    assert!(view.reasons.last().unwrap().starts_with("page at rest: "), "{:?}", view.reasons);
}
