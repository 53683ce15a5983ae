//! What a visitor would call an element.

use crate::load::Snapshot;

const LONGEST_NAME: usize = 40;

fn noun(tag: &str) -> Option<&'static str> {
    Some(match tag {
        "a" => "link",
        "button" | "summary" => "button",
        "img" | "picture" | "svg" => "picture",
        "h1" | "h2" | "h3" | "h4" | "h5" | "h6" => "heading",
        "p" => "paragraph",
        "li" => "list item",
        "input" | "select" | "textarea" => "field",
        "html" | "body" => "page",
        _ => return None,
    })
}

/// As `the link "Docs"`, or else its selector.
pub(super) fn in_words(snapshot: &Snapshot, at: usize) -> String {
    let element = &snapshot.elements[at];
    let Some(noun) = noun(&element.tag) else { return element.label.clone() };
    let inside =
        snapshot.elements[at + 1..].iter().take_while(|it| it.parent.is_some_and(|parent| parent >= at));
    let texts = [element].into_iter().chain(inside).filter(|_| noun != "page").map(|it| it.text.as_str());
    let mut words = Vec::from_iter(texts.flat_map(str::split_whitespace).take(LONGEST_NAME));
    if words.is_empty() {
        words.extend(element.called.split_whitespace());
    }
    // Whole words only, since half of a secret would not be masked.
    let mut length = 0;
    let fit = words.iter().take_while(|word| {
        length += word.chars().count() + 1;
        length <= LONGEST_NAME
    });
    match fit.count() {
        0 if noun == "page" => "the page".into(),
        0 => format!("the {noun} {}", element.label),
        count => format!(
            "the {noun} \"{}{}\"",
            words[..count].join(" "),
            if count < words.len() { "…" } else { "" }
        ),
    }
}
