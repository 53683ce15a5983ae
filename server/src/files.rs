//! Answers a GET with a file, in a way that does not depend on when the file was written.

use std::path::Path;

use axum::body::Body;
use axum::extract::Request;
use axum::http::{HeaderMap, HeaderValue, StatusCode, header};
use axum::response::{IntoResponse, Response};
use tower_http::services::ServeFile;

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

    match routes.find(parts.uri.path(), navigation) {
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
        Route::NotFound(Some(page)) => (StatusCode::NOT_FOUND, send(&page, plain).await).into_response(),
        Route::NotFound(None) => (StatusCode::NOT_FOUND, "Not found\n").into_response(),
    }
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
