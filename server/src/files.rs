//! Answers a GET with a file, in a way that does not depend on when the file was written.

use std::path::Path;

use axum::body::Body;
use axum::extract::Request;
use axum::http::{HeaderMap, HeaderValue, StatusCode, header};
use axum::response::{IntoResponse, Response};
use tower_http::services::ServeFile;

use crate::own::localised;
use crate::routes::{Route, Routes};
use crate::svg::stilled_svg;

pub async fn serve(routes: &Routes, request: Request) -> Response {
    let (parts, _) = request.into_parts();
    let accept = parts.headers.get(header::ACCEPT).and_then(|accept| accept.to_str().ok());
    let navigation = accept.is_some_and(|accept| accept.contains("text/html"));
    let is_image = accept.is_some_and(|accept| accept.starts_with("image/"));

    // A fresh request, since a condition in the browser's would be tested against the file's time.
    let mut plain = Request::new(Body::empty());
    *plain.method_mut() = parts.method;

    match routes.find(parts.uri.path(), parts.uri.query().unwrap_or_default(), navigation) {
        Route::File(path) => {
            if is_image
                && path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("svg"))
                && let Some(stilled) = tokio::fs::read(&path).await.ok().and_then(|svg| stilled_svg(&svg))
            {
                return ([(header::CONTENT_TYPE, "image/svg+xml")], stilled).into_response();
            }
            if let Some(range) = parts.headers.get(header::RANGE) {
                plain.headers_mut().insert(header::RANGE, range.clone());
            }
            send(&path, plain).await
        }
        Route::AddSlash => {
            let query = parts.uri.query().map(|query| format!("?{query}")).unwrap_or_default();
            // Two leading slashes would name another host.
            let location = format!("/{}/{query}", parts.uri.path().trim_start_matches('/'));
            (StatusCode::MOVED_PERMANENTLY, [(header::LOCATION, location)]).into_response()
        }
        Route::Redirect(status, location) => (status, [(header::LOCATION, location)]).into_response(),
        Route::Error(status, Some(page)) => (status, send(&page, plain).await).into_response(),
        Route::Error(status, None) => (status, "Not found\n").into_response(),
    }
}

/// Turns a page's references to the site's own origins to the gate's. With `stills`, an SVG image is stilled too.
pub async fn adapt(response: Response, origins: &[String], routes: &Routes, stills: bool) -> Response {
    let own = response.headers().get(header::CONTENT_TYPE).cloned();
    let is = |kind: &str| own.as_ref().is_some_and(|own| own.as_bytes().starts_with(kind.as_bytes()));
    let (is_page, is_svg) = (is("text/html") && !origins.is_empty(), is("image/svg") && stills);
    if !is_page && !is_svg || response.status() == StatusCode::PARTIAL_CONTENT {
        return response;
    }
    let (mut parts, body) = response.into_parts();
    let body = axum::body::to_bytes(body, usize::MAX).await.unwrap_or_default();
    parts.headers.remove(header::CONTENT_LENGTH);
    let changed = if is_page {
        Some(localised(&body, origins, |path| routes.is_within(path)))
    } else {
        stilled_svg(&body)
    };
    Response::from_parts(parts, changed.map_or(body.into(), Body::from))
}

/// Says how long a browser may keep a file, as its host would with no rule for that. `cached` is the copy that it has.
pub fn as_cacheable(
    mut response: Response,
    routes: &Routes,
    path: &str,
    cached: Option<HeaderValue>,
) -> Response {
    let tag = HeaderValue::from_str(&format!("\"{}\"", routes.answer_to(path))).ok();
    let Some(tag) = tag.filter(|_| response.status() == StatusCode::OK) else { return response };
    if cached.as_ref() == Some(&tag) {
        response = StatusCode::NOT_MODIFIED.into_response();
    }
    // Those of GitHub Pages, and of Netlify and Cloudflare Pages.
    let rule =
        if routes.rules.checksum.is_none() { "max-age=600" } else { "public, max-age=0, must-revalidate" };
    response
        .headers_mut()
        .extend([(header::ETAG, tag), (header::CACHE_CONTROL, HeaderValue::from_static(rule))]);
    response
}

async fn send(path: &Path, request: Request) -> Response {
    match ServeFile::new(path).try_call(request).await {
        Ok(mut response) => {
            let headers = response.headers_mut();
            headers.remove(header::LAST_MODIFIED);
            headers.remove(header::ETAG);
            if let Some(text_type) = text_type(path, headers) {
                headers.insert(header::CONTENT_TYPE, text_type);
            }
            response.map(Body::new)
        }
        Err(error) => (StatusCode::INTERNAL_SERVER_ERROR, error.to_string()).into_response(),
    }
}

/// The type of a text file, declared as UTF-8: a browser would otherwise guess.
fn text_type(path: &Path, headers: &HeaderMap) -> Option<HeaderValue> {
    let mime = match path.extension()?.to_str()?.to_ascii_lowercase().as_str() {
        "mjs" | "cjs" => "text/javascript",
        _ => headers.get(header::CONTENT_TYPE)?.to_str().ok()?,
    };
    mime.starts_with("text/").then(|| format!("{mime}; charset=utf-8"))?.parse().ok()
}
