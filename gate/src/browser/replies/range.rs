//! Answers a request for a range of bytes, as a video makes, from a whole body or from a recorded part of one.

use super::Reply;

impl Reply {
    /// Where its body begins in the whole file, and that file's length.
    fn place(&self) -> Option<(usize, usize)> {
        if self.status != 206 {
            return Some((0, self.body.len()));
        }
        let (_, range) = self.headers.iter().find(|(name, _)| name == "content-range")?;
        let (span, length) = range.strip_prefix("bytes ")?.split_once('/')?;
        Some((span.split('-').next()?.parse().ok()?, length.parse().ok()?))
    }

    fn with(&self, status: u16, body: &[u8], range: Option<String>) -> Self {
        let others = self.headers.iter().filter(|(name, _)| name != "content-range").cloned();
        let headers = others.chain(range.map(|range| ("content-range".into(), range))).collect();
        Self { status, headers, body: body.into() }
    }

    /// Takes in a recorded part that begins within this one, or where it ends. Says whether it did.
    pub(super) fn join(&mut self, next: &Self) -> bool {
        let Some(((start, length), (from, next_length))) = self.place().zip(next.place()) else {
            return false;
        };
        let end = start + self.body.len();
        let follows =
            [self.status, next.status] == [206; 2] && length == next_length && (start..=end).contains(&from);
        if follows {
            self.body.extend(next.body.iter().skip(end - from));
        }
        follows
    }

    /// The answer to a request with this `Range` header. `None` if this is a part that does not have its first byte.
    pub(super) fn for_range(&self, range: Option<&str>) -> Option<Self> {
        if ![200, 206].contains(&self.status) {
            return Some(self.clone());
        }
        let (start, length) = self.place()?;
        let wanted = range.and_then(|range| match range.strip_prefix("bytes=")?.split_once('-')? {
            ("", last) => Some((length.saturating_sub(last.parse().ok()?), length)),
            (first, "") => Some((first.parse().ok()?, length)),
            (first, last) => Some((first.parse().ok()?, last.parse::<usize>().ok()?.saturating_add(1))),
        });
        let Some((from, to)) = wanted.filter(|(from, to)| from < to || *from >= length) else {
            return (self.body.len() == length).then(|| self.with(200, &self.body, None));
        };
        if from >= length {
            return Some(self.with(416, &[], Some(format!("bytes */{length}"))));
        }
        let to = to.min(start + self.body.len());
        let part =
            self.body.get(from.checked_sub(start)?..to.checked_sub(start)?).filter(|it| !it.is_empty())?;
        Some(self.with(206, part, Some(format!("bytes {from}-{}/{length}", to - 1))))
    }
}
