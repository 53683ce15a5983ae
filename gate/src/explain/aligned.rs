//! Lines two screenshots up row by row, so that content that only moved is not shown as changed.

use std::sync::Arc;
use std::time::{Duration, Instant};

use similar::{Algorithm, DiffOp, capture_diff_slices_deadline};

use crate::load::{Buffer, Samples, Shot};

/// Rows that are shown around each change. Those further from any are left out.
const CONTEXT: usize = 120;
const MOST_ROWS: usize = 4096;
/// Where a build has no row to match the other's.
const GAP: [u8; 4] = [128, 128, 128, 255];
/// Where rows were left out.
const CUT: [[u8; 4]; 2] = [[0, 0, 0, 255], [255; 4]];

/// Which row of each picture a row of the result shows. With neither, it marks a cut.
type Line = [Option<usize>; 2];

fn row_hashes(parts: &[&Shot]) -> Option<Vec<[u8; 32]>> {
    let hashes = |buffer: Arc<Buffer>| {
        Vec::from_iter(
            buffer.bytes().chunks(4 * buffer.width as usize).map(|row| *blake3::hash(row).as_bytes()),
        )
    };
    Some(parts.iter().map(|part| part.buffer().map(hashes)).collect::<Option<Vec<_>>>()?.concat())
}

fn lines(ops: &[DiffOp]) -> Vec<Line> {
    let mut lines = Vec::new();
    for (at, op) in ops.iter().enumerate() {
        let (old, new) = (op.old_range(), op.new_range());
        let line = |row: usize| [old.clone().nth(row), new.clone().nth(row)];
        let length = old.len().max(new.len());
        let [head, tail] = [at > 0, at + 1 < ops.len()].map(|borders| if borders { CONTEXT } else { 0 });
        if matches!(op, DiffOp::Equal { .. }) && length > head + tail + CONTEXT {
            lines.extend((0..head).map(line).chain([[None; 2]; 4]).chain((length - tail..length).map(line)));
        } else {
            lines.extend((0..length).map(line));
        }
    }
    lines.truncate(MOST_ROWS);
    lines
}

fn draw(parts: &[&Shot], lines: &[Line], side: usize) -> Option<Buffer> {
    let width = parts.first()?.facts.width as usize;
    let mut pixels = vec![GAP; width * lines.len()];
    for (row, _) in pixels.chunks_mut(width).zip(lines).filter(|(_, line)| **line == [None; 2]) {
        row.iter_mut().enumerate().for_each(|(x, pixel)| *pixel = CUT[x / 8 % 2]);
    }
    let mut top = 0;
    for part in parts {
        let (buffer, height) = (part.buffer()?, part.facts.height as usize);
        let source: &[[u8; 4]] = bytemuck::cast_slice(buffer.bytes());
        for (row, line) in pixels.chunks_mut(width).zip(lines) {
            if let Some(y) = line[side].and_then(|y| y.checked_sub(top)).filter(|&y| y < height) {
                row.copy_from_slice(&source[y * width..][..width]);
            }
        }
        top += height;
    }
    Some(Buffer {
        width: width as u32,
        height: lines.len() as u32,
        samples: Samples::U8(pixels.into_flattened()),
    })
}

/// The changes of a page, given as its parts, with what they pushed up or down put back beside itself. `None` unless
/// its height changed, or that leaves less than half as many rows different.
pub fn aligned(parts: [&[&Shot]; 2]) -> Option<[Buffer; 2]> {
    parts
        .iter()
        .all(|own| own.first().map(|it| it.facts.width) == parts[0].first().map(|it| it.facts.width))
        .then_some(())?;
    let (old, new) = (row_hashes(parts[0])?, row_hashes(parts[1])?);
    let mut ops = capture_diff_slices_deadline(
        Algorithm::Patience,
        &old,
        &new,
        Some(Instant::now() + Duration::from_secs(2)),
    );
    if old.len() == new.len() {
        // What slid over the bottom edge of the screen is no change of its own.
        ops.pop_if(|op| matches!(op, DiffOp::Delete { .. } | DiffOp::Insert { .. }));
    }
    let changes = ops.iter().filter(|op| !matches!(op, DiffOp::Equal { .. }));
    let left: usize = changes.map(|op| op.old_range().len().max(op.new_range().len())).sum();
    let in_place = old.iter().zip(&new).filter(|(a, b)| a != b).count();
    let lines = (old.len() != new.len() || 2 * left < in_place).then(|| lines(&ops))?;
    Some([draw(parts[0], &lines, 0)?, draw(parts[1], &lines, 1)?])
}
