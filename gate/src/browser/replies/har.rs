//! Reads the answers in a HAR file, as browsers and Playwright save it.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use base64::prelude::{BASE64_STANDARD, Engine};
use serde::Deserialize;

use super::Reply;
use super::reply::{Fixed, UrlTest, other_host};

#[derive(Deserialize)]
struct Har {
    log: Log,
}

#[derive(Deserialize)]
struct Log {
    entries: Vec<Entry>,
}

#[derive(Deserialize)]
struct Entry {
    request: Request,
    response: Response,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Request {
    method: String,
    url: String,
    post_data: Option<Content>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Response {
    status: i32,
    headers: Vec<Header>,
    content: Content,
}

#[derive(Deserialize)]
struct Header {
    name: String,
    value: String,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Content {
    size: f64,
    mime_type: Option<String>,
    text: Option<String>,
    encoding: Option<String>,
    /// Playwright keeps a body in a file beside the HAR.
    #[serde(rename = "_file")]
    file: Option<String>,
}

/// Firefox saves no more of a body than this.
const FIREFOX_LIMIT: usize = 1 << 20;

impl Content {
    /// `None` if nothing was saved. Beside a file, Playwright writes an empty text.
    fn bytes(&self, folder: &Path) -> Result<Option<Vec<u8>>> {
        Ok(match (&self.file, self.text.as_ref().filter(|text| !text.is_empty())) {
            (_, Some(text)) if self.encoding.as_deref() == Some("base64") => {
                Some(BASE64_STANDARD.decode(text)?)
            }
            (_, Some(text)) => Some(text.clone().into()),
            (Some(file), None) => {
                Some(std::fs::read(folder.join(file)).with_context(|| format!("cannot read {file}"))?)
            }
            (None, None) => None,
        })
    }
}

impl Response {
    /// `None` if there was a body, and it was not saved whole.
    fn body(&self, method: &str, folder: &Path) -> Result<Option<Vec<u8>>> {
        let Content { size, text, .. } = &self.content;
        let length = self.headers.iter().find(|header| header.name.eq_ignore_ascii_case("content-length"));
        // A size of -1 is unknown, and Chrome gives 0 for a body that it no longer has.
        let is_empty = match length {
            _ if method == "HEAD" || matches!(self.status, 204 | 205 | 300..=303 | 307 | 308) => true,
            Some(length) => length.value.trim() == "0",
            None => *size == 0.0 || *size < 0.0 && text.is_some(),
        };
        let is_cut = |body: &Vec<u8>| {
            (3 * FIREFOX_LIMIT / 4..=FIREFOX_LIMIT).contains(&body.len()) && *size > FIREFOX_LIMIT as f64
        };
        Ok(self.content.bytes(folder)?.or(is_empty.then(Vec::new)).filter(|body| !is_cut(body)))
    }
}

/// Only other hosts are answered: a recording of the site's own files would hide what a build did to them.
pub(super) fn read(path: &Path) -> Result<Vec<Fixed>> {
    let text = std::fs::read_to_string(path)?;
    let har: Har = serde_json::from_str(text.trim_start_matches('\u{feff}')).context(
        "it is not a HAR: save one from the Network panel of a browser, and unzip it if it is zipped",
    )?;
    let (mut answers, folder) = (Vec::<Fixed>::new(), path.parent().unwrap_or(path));
    for Entry { request, response } in har.log.entries {
        let Some(mut url) = other_host(&request.url).filter(|_| (200..600).contains(&response.status)) else {
            continue;
        };
        let body = response.body(&request.method, folder).with_context(|| format!("the body of {url}"))?;
        let sent = request.post_data.unwrap_or_default().bytes(folder);
        let sent = sent.with_context(|| format!("what was sent to {url}"))?;
        let Response { status, headers, content } = response;
        // A 304 says only that the browser had it already, though some save the body with it.
        let Some(body) = body.filter(|body| status != 304 || !body.is_empty()) else { continue };
        let mut headers = Vec::from_iter(headers.into_iter().map(|header| (header.name, header.value)));
        if headers.iter().all(|(name, _)| !name.eq_ignore_ascii_case("content-type")) {
            headers.extend(content.mime_type.map(|mime| ("content-type".into(), mime)));
        }
        // Playwright joins a repeated header with line breaks.
        let lines =
            headers.iter().flat_map(|(name, value)| value.lines().map(|line| (name.clone(), line.into())));
        url.set_fragment(None);
        let reply = Reply::new(if status == 304 { 200 } else { status as u16 }, lines.collect(), body);
        if !answers.iter_mut().any(|earlier| earlier.url.holds(url.as_str()) && earlier.reply.join(&reply)) {
            let (method, request_body) = (Some(request.method), Some(sent.unwrap_or_default()));
            answers.push(Fixed { url: UrlTest::Is(url.into()), method, request_body, reply });
        }
    }
    ensure!(!answers.is_empty(), "it has no answer from another host: record it again, with its content");
    Ok(answers)
}
