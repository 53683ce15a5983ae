//! Takes in captured buffers: one POST each, to a secret path that the gate hands to its own page.

use std::collections::HashMap;
use std::future::poll_fn;
use std::pin::Pin;
use std::sync::{Arc, Mutex, MutexGuard};

use axum::body::{Body, HttpBody};
use axum::extract::Request;
use axum::http::{Method, StatusCode, header};

pub(crate) const PREFIX: &str = "/.ground-gate/intake/";

#[derive(Debug)]
enum Slot {
    Open { len: usize },
    Used,
    Filled(Vec<u8>),
}

/// The uploads that the gate expects, by path.
#[derive(Debug, Clone, Default)]
pub struct Intake(Arc<Mutex<HashMap<String, Slot>>>);

impl Intake {
    fn slots(&self) -> MutexGuard<'_, HashMap<String, Slot>> {
        self.0.lock().expect("nothing panics while holding the slots")
    }

    pub fn expect(&self, len: usize) -> Upload {
        let mut secret = [0; 16];
        getrandom::fill(&mut secret).expect("the system has a source of randomness");
        let path = format!("{PREFIX}{:032x}", u128::from_le_bytes(secret));
        self.slots().insert(path.clone(), Slot::Open { len });
        Upload { path, intake: self.clone() }
    }

    /// `origin` is the one that the request was sent to.
    pub async fn receive(&self, origin: &str, request: Request) -> StatusCode {
        let (parts, body) = request.into_parts();
        let path = parts.uri.path();
        if parts.method != Method::POST || parts.headers.get(header::ORIGIN).is_none_or(|from| from != origin)
        {
            return StatusCode::FORBIDDEN;
        }
        let Some(len) = self.claim(path) else { return StatusCode::NOT_FOUND };
        let Some(bytes) = collect(body, len).await else { return StatusCode::BAD_REQUEST };
        match self.slots().get_mut(path) {
            Some(slot) => *slot = Slot::Filled(bytes),
            None => return StatusCode::NOT_FOUND,
        }
        StatusCode::NO_CONTENT
    }

    /// Uses up an open path, and gives the length that it expects.
    fn claim(&self, path: &str) -> Option<usize> {
        let mut slots = self.slots();
        let slot = slots.get_mut(path)?;
        let Slot::Open { len } = *slot else { return None };
        *slot = Slot::Used;
        Some(len)
    }
}

/// The body, if it arrives whole and has exactly `len` bytes.
async fn collect(mut body: Body, len: usize) -> Option<Vec<u8>> {
    let mut bytes = Vec::with_capacity(len);
    while let Some(frame) = poll_fn(|context| Pin::new(&mut body).poll_frame(context)).await {
        let data = frame.ok()?.into_data().ok()?;
        if data.len() > len - bytes.len() {
            return None;
        }
        bytes.extend_from_slice(&data);
    }
    (bytes.len() == len).then_some(bytes)
}

/// One expected buffer. Dropping it withdraws its path.
#[derive(Debug)]
pub struct Upload {
    path: String,
    intake: Intake,
}

impl Upload {
    /// Where to POST, from the origin's root.
    pub fn path(&self) -> &str {
        &self.path
    }

    /// The bytes, once their POST has been answered. They are given once.
    pub fn take(&self) -> Option<Vec<u8>> {
        let mut slots = self.intake.slots();
        let slot = slots.get_mut(&self.path)?;
        let Slot::Filled(bytes) = slot else { return None };
        let bytes = std::mem::take(bytes);
        *slot = Slot::Used;
        Some(bytes)
    }
}

impl Drop for Upload {
    fn drop(&mut self) {
        self.intake.slots().remove(&self.path);
    }
}
