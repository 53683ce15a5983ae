//! What a selector asks of a page.

use cssparser::Token;

use super::tokens::{Placed, replaced, tokens};
use crate::load::{Needs, Spot};

const ONE_COLON: [&str; 4] = ["before", "after", "first-line", "first-letter"];

fn is_combinator(placed: &Placed) -> bool {
    placed.depth == 0 && matches!(placed.token, Token::WhiteSpace(_) | Token::Delim('>' | '+' | '~'))
}

pub fn escaped(name: &str) -> String {
    let mut text = String::new();
    let _ = cssparser::serialize_identifier(name, &mut text);
    text
}

/// A nested selector, made whole.
pub fn nested_in(selector: &str, parent: &str) -> String {
    let nestings = tokens(selector).into_iter().filter(|placed| placed.token == Token::Delim('&'));
    let is_simple = !tokens(parent).iter().any(|it| it.depth == 0 && it.token == Token::Comma);
    let whole = |at: usize| if is_simple && at == 0 { parent.into() } else { format!(":is({parent})") };
    let spans = Vec::from_iter(nestings.map(|placed| (placed.span.clone(), whole(placed.span.start))));
    if spans.is_empty() { format!("{} {selector}", whole(0)) } else { replaced(selector, spans) }
}

/// A class, an id, or the name or value of an attribute.
pub struct Name {
    /// As the markup has it, after the sign that a selector puts before it: `.`, `#`, `[` or `=`.
    pub text: String,
    pub sign: char,
    pub span: std::ops::Range<usize>,
    /// Nothing matches without it.
    is_needed: bool,
}

pub fn names(selector: &str) -> Vec<Name> {
    let all = tokens(selector);
    let name = |(at, placed): (usize, &Placed)| {
        let before = at.checked_sub(1).map(|at| &all[at]);
        let (text, sign, depth) = match (before.map(|it| &it.token), &placed.token) {
            (_, Token::IDHash(id)) => (id, '#', 0),
            (Some(Token::Delim('.')), Token::Ident(class)) => (class, '.', 0),
            (Some(Token::SquareBracketBlock), Token::Ident(name)) if before?.depth < placed.depth => {
                (name, '[', 1)
            }
            (Some(Token::Delim('=')), Token::Ident(value) | Token::QuotedString(value)) => (value, '=', 1),
            _ => return None,
        };
        let span = if sign == '.' { before?.span.start } else { placed.span.start }..placed.span.end;
        Some(Name { text: text.to_string(), sign, span, is_needed: placed.depth == depth })
    };
    all.iter().enumerate().filter_map(name).collect()
}

/// The classes, ids and values without which it matches nothing.
pub fn needed_names(selector: &str) -> impl Iterator<Item = String> {
    names(selector).into_iter().filter(|name| name.is_needed && name.sign != '[').map(|name| name.text)
}

/// Its elements, be it for them or for a pseudo-element of theirs.
pub fn spot(selector: &str) -> Spot {
    let all = tokens(selector);
    let pseudo = all.array_windows().find(|[colon, next]| {
        let is_old = matches!(&next.token, Token::Ident(name) if ONE_COLON.contains(&&**name));
        colon.depth == 0 && colon.token == Token::Colon && (next.token == Token::Colon || is_old)
    });
    let (own, pseudo) = selector.split_at(pseudo.map_or(selector.len(), |[colon, _]| colon.span.start));
    let any = if own.is_empty() || own.ends_with([' ', '>', '+', '~']) { "*" } else { "" };
    let own = format!("{own}{any}");
    let cut = all.iter().find(|placed| is_combinator(placed) && placed.span.end < own.len());
    let is_foreign = selector.contains(":-moz-") || selector.contains(":-ms-");
    Spot {
        halves: cut.map(|cut| [own[..cut.span.start].into(), own[cut.span.end..].into()]),
        needs: (pseudo == "::selection").then_some(Needs::Selection),
        supports: Vec::from_iter(is_foreign.then(|| format!("selector({selector})"))),
        selector: own,
        ..Spot::default()
    }
}

/// Whether it names a state that a visitor brings about.
pub fn has_state(selector: &str) -> bool {
    [":hover", ":active", ":focus", ":checked", ":target", "::selection"]
        .iter()
        .any(|it| selector.contains(it))
}
