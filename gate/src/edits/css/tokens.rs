//! The tokens of a piece of CSS, and what they say of URLs, variables and colours.

use std::collections::BTreeSet;
use std::ops::Range;

use cssparser::{ParseError, Parser, ParserInput, Token};
use lightningcss::traits::Parse;
use lightningcss::values::color::{CssColor, SRGB};

pub struct Placed<'a> {
    pub token: Token<'a>,
    /// That of a function or a bracket takes in all up to its end.
    pub span: Range<usize>,
    pub depth: usize,
}

pub fn tokens(text: &str) -> Vec<Placed<'_>> {
    fn walk<'a>(parser: &mut Parser<'a, '_>, depth: usize, all: &mut Vec<Placed<'a>>) {
        loop {
            let (start, at) = (parser.position().byte_index(), all.len());
            let Ok(token) = parser.next_including_whitespace().cloned() else { return };
            let opens = matches!(
                token,
                Token::Function(_)
                    | Token::ParenthesisBlock
                    | Token::SquareBracketBlock
                    | Token::CurlyBracketBlock
            );
            all.push(Placed { token, span: start..start, depth });
            if opens {
                let _: Result<(), ParseError<()>> = parser.parse_nested_block(|inner| {
                    walk(inner, depth + 1, all);
                    Ok(())
                });
            }
            all[at].span.end = parser.position().byte_index();
        }
    }
    let mut all = Vec::new();
    walk(&mut Parser::new(&mut ParserInput::new(text)), 0, &mut all);
    all
}

/// `text` with these spans of it replaced. They are in order, and one inside another is left alone.
pub fn replaced(text: &str, spans: impl IntoIterator<Item = (Range<usize>, String)>) -> String {
    let (mut all, mut at) = (String::new(), 0);
    for (span, new) in spans {
        if span.start >= at {
            all.extend([&text[at..span.start], &new]);
            at = span.end;
        }
    }
    all + &text[at..]
}

/// Each URL of a value, with its span.
pub fn urls(value: &str) -> Vec<(Range<usize>, String)> {
    if !value.contains("url(") && !value.contains("image-set(") {
        return Vec::new();
    }
    let mut function = (0, false);
    let url = |Placed { token, span, depth }| match token {
        Token::Function(name) => {
            function = (depth + 1, name.ends_with("url") || name.ends_with("image-set"));
            None
        }
        Token::UnquotedUrl(url) => Some((span, url.to_string())),
        Token::QuotedString(url) if function == (depth, true) => Some((span, url.to_string())),
        _ => None,
    };
    tokens(value).into_iter().filter_map(url).collect()
}

/// The names in a value: of variables, animations and fonts.
pub fn names_in(value: &str) -> Vec<String> {
    let name = |placed: Placed| match placed.token {
        Token::Ident(name) | Token::QuotedString(name) => Some(name.to_string()),
        _ => None,
    };
    tokens(value).into_iter().filter_map(name).collect()
}

/// The colours of a value that are outside sRGB, rounded to two levels, so that two spellings of one are equal.
pub fn wide_colours(value: &str) -> BTreeSet<[i32; 3]> {
    let wide = |placed: Placed| {
        let Token::Function(_) = placed.token else { return None };
        let SRGB { r, g, b, .. } = SRGB::try_from(CssColor::parse_string(&value[placed.span]).ok()?).ok()?;
        let is_wide = [r, g, b].iter().any(|channel| !(-0.02..=1.02).contains(channel));
        is_wide.then(|| [r, g, b].map(|channel| (channel * 128.0).round() as i32))
    };
    tokens(value).into_iter().filter_map(wide).collect()
}

/// The longest length in a value, in pixels.
pub fn longest(value: &str) -> f32 {
    let pixels = |placed: Placed| match placed.token {
        Token::Dimension { value, unit, .. } => Some(if unit.ends_with("em") { 16.0 * value } else { value }),
        _ => None,
    };
    tokens(value).into_iter().filter_map(pixels).fold(0.0, f32::max)
}
