//! Following the change: how long it takes to find the edits, and to take the views that they call for.

use std::fmt::Write;
use std::fs;

use anyhow::{Result, ensure};
use ground_gate::internals::find_edits;
use ground_gate_server::Site;

use crate::pages::{articles, gate};
use crate::table::{Row, Target};
use crate::workshop::{Workshop, run};

/// Two builds of one page, whose file `name` is what `text` gives for each side.
fn builds(shop: &Workshop, name: &str, text: impl Fn(usize) -> String) -> Result<[Site; 2]> {
    let sites = [0, 1].map(|side| Site { root: shop.file(&format!("{name}-{side}")), ..Site::default() });
    for (side, site) in sites.iter().enumerate() {
        fs::create_dir_all(&site.root)?;
        let tag = if name.ends_with(".js") { "script src" } else { "link rel=stylesheet href" };
        fs::write(site.root.join("index.html"), format!("<{tag}={name}></script>"))?;
        fs::write(site.root.join(name), text(side))?;
    }
    Ok(sites)
}

fn find(sites: &[Site; 2], expected: usize) -> Result<()> {
    let found = find_edits(sites.each_ref())?.all.len();
    ensure!(found == expected, "found {found} edits, and planted {expected}");
    Ok(())
}

pub fn measure(shop: &Workshop) -> Result<Vec<Row>> {
    let size = if shop.full { 100 } else { 1 };
    // Every name differs, as after a minifier, and one function in a hundred does.
    let bundle = builds(shop, "bundle.js", |side| {
        let (v, mut text) = (["a", "b"][side], String::new());
        for n in 0..400 * size {
            let limit = n + side * usize::from(n % 100 == 0);
            let _ = writeln!(
                text,
                "function {v}{n}({v},e){{for(let t of {v}.items)if(t.key{n}>{limit})e.push({{name:\"item {n}\",get:()=>t.value+{v}{}}});return e}}",
                n / 2
            );
        }
        text
    })?;
    let megabytes = fs::metadata(bundle[1].root.join("bundle.js"))?.len() as f64 / 1e6;
    let [bundle_ms] = shop.race(3, [&mut || find(&bundle, 4 * size)])?;

    let sheet = |rules: usize| {
        builds(shop, &format!("{rules}.css"), |side| {
            let rule = |n: usize| {
                let pad = n + side * usize::from(n.is_multiple_of(100));
                format!(
                    "@media(min-width:{}px){{.card{n}>a:hover{{color:var(--c{});padding:{pad}px}}}}\n",
                    n % 7 * 100,
                    n % 50
                )
            };
            (0..rules).map(rule).collect()
        })
    };
    let (few, many) = (sheet(100 * size)?, sheet(1000 * size)?);
    let rules_ms = shop.race(3, [&mut || find(&many, 10 * size), &mut || find(&few, size)])?;

    Ok(vec![
        Row::timed(
            &format!("Finding the edits of a {megabytes:.1} MB bundle"),
            "The limit",
            [bundle_ms, 3000.0],
            Target::AtMost(1.0),
        ),
        Row::timed(
            &format!("Finding the edits of {} rules", 1000 * size),
            "A tenth of the rules",
            rules_ms,
            Target::AtMost(12.0),
        ),
        added_views(shop)?,
    ])
}

/// A refactor of a script, a rule for hover and a rule for phones, which all pages share.
fn added_views(shop: &Workshop) -> Result<Row> {
    let pages = if shop.full { 30 } else { 1 };
    let sites = articles(shop, pages)?;
    for (side, site) in sites.iter().enumerate() {
        let (order, toggle) = [("left", "!more.hidden"), ("start", "more.hidden === false")][side];
        let shared = format!(
            "<style>button:hover{{color:red;text-align:{order}}}@media(max-width:600px){{p{{text-align:{order}}}}}</style>\
             <button>More</button><p id=more hidden>More</p><input type=search>\
             <script>document.querySelector('button').onclick = () => {{ more.hidden = {toggle} }}</script>"
        );
        for page in (0..pages).map(|number| site.join(format!("{number}.html"))) {
            fs::write(&page, fs::read_to_string(&page)? + &shared)?;
        }
    }
    let whole_run = |explore: bool| {
        let case = format!("[[case]]\nname = 'site'\npages = ['**']\nfull_page = true\nexplore = {explore}");
        run(gate(shop, &case, [&sites[0], &sites[1]])?.arg("--fresh"), 0).map(drop)
    };
    let [with, without] = shop.race(1, [&mut || whole_run(true), &mut || whole_run(false)])?;
    let work = format!("The views added for three harmless edits to {pages} pages");
    Ok(Row::timed(&work, "The config's views", [with - without, without], Target::AtMost(1.0)))
}
