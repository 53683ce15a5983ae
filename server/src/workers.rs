//! Puts a script before each worker's own, for a browser that has no other way in.

use std::sync::LazyLock;

use axum::body::Body;
use axum::http::{HeaderMap, HeaderValue, StatusCode, header};
use axum::response::Response;
use regex::bytes::Regex;

/// What counts only at the very start of a script: a byte order mark, `#!`, and `"use strict"`.
static OPENING: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r#"^\x{feff}?(#!.*\n)?((\s|//.*\n|/\*(?s:.*?)\*/)*["']use strict["'])?"#;
    Regex::new(pattern).expect("a valid pattern")
});

/// A function that each worker is to call first.
#[derive(Debug, Clone)]
pub struct Prelude {
    pub name: &'static str,
    pub declaration: String,
}

impl Prelude {
    /// The declaration goes at the end, so that each line of the script keeps its number.
    fn put_into(&self, script: &[u8]) -> Vec<u8> {
        let (opening, rest) = script.split_at(OPENING.find(script).map_or(0, |found| found.end()));
        [opening, b";", self.name.as_bytes(), b"();", rest, b"\n;", self.declaration.as_bytes()].concat()
    }

    /// `is_for_worker` holds for a worker's script, and for each module that it imports.
    pub(crate) async fn apply(&self, mut response: Response, is_for_worker: bool) -> Response {
        let kind = response.headers().get(header::CONTENT_TYPE).and_then(|kind| kind.to_str().ok());
        if !kind.is_some_and(|kind| kind.contains("script")) || response.status() != StatusCode::OK {
            return response;
        }
        response.headers_mut().append(header::VARY, HeaderValue::from_static("sec-fetch-dest"));
        if !is_for_worker {
            return response;
        }
        let (mut parts, body) = response.into_parts();
        parts.headers.remove(header::CONTENT_LENGTH);
        let script = axum::body::to_bytes(body, usize::MAX).await.unwrap_or_default();
        Response::from_parts(parts, Body::from(self.put_into(&script)))
    }
}

pub(crate) fn is_for_worker(request: &HeaderMap) -> bool {
    request.get("sec-fetch-dest").is_some_and(|dest| dest.as_bytes().ends_with(b"worker"))
}

#[test]
fn a_script_keeps_its_strictness_and_its_lines() {
    let prelude = Prelude { name: "f", declaration: "function f() {}".into() };
    for (script, wanted) in [
        ("a()", ";f();a()"),
        ("/* c */\n'use strict';\na()", "/* c */\n'use strict';f();;\na()"),
        ("\u{feff}#!/bin/node\na() // c", "\u{feff}#!/bin/node\n;f();a() // c"),
    ] {
        assert_eq!(prelude.put_into(script.as_bytes()), format!("{wanted}\n;function f() {{}}").as_bytes());
    }
}
