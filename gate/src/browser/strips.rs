//! Joins rows of screenshots into the parts of a tall picture, in memory that does not grow with its height.

use crate::load::{Buffer, Role, Samples, Shot};

/// A picture of more pixels is judged in parts: 4096 rows of a desktop's width.
const PART_PIXELS: usize = 1280 * 4096;

/// What is kept of a screenshot.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kept {
    Checksums,
    Parts,
    /// One buffer, as a check needs it.
    Whole,
}

impl Kept {
    pub fn shot(self, name: &str, buffer: Buffer) -> Shot {
        let mut shot = Shot::new(name, Role::Page, buffer);
        shot.pixels.take_if(|_| self == Self::Checksums);
        shot
    }
}

pub(super) struct Strips {
    name: String,
    kept: Kept,
    pub width: usize,
    /// Those that have been added.
    pub rows: usize,
    part: Vec<[u8; 4]>,
    done: Vec<Shot>,
}

impl Strips {
    pub fn new(name: &str, kept: Kept, width: usize) -> Self {
        Self { name: name.into(), kept, width: width.max(1), rows: 0, part: Vec::new(), done: Vec::new() }
    }

    pub fn add(&mut self, pixels: &[[u8; 4]]) {
        for row in pixels.chunks_exact(self.width) {
            if self.kept != Kept::Whole && self.part.len() + self.width > PART_PIXELS {
                self.end_part(true);
            }
            self.part.extend_from_slice(row);
            self.rows += 1;
        }
    }

    fn end_part(&mut self, packed: bool) {
        let name = match self.done.len() {
            0 => self.name.clone(),
            before => format!("{} part {}", self.name, before + 1),
        };
        let (width, height) = (self.width as u32, (self.part.len() / self.width) as u32);
        let samples = Samples::U8(std::mem::take(&mut self.part).into_flattened());
        let shot = self.kept.shot(&name, Buffer { width, height, samples });
        self.done.push(if packed { shot.packed() } else { shot });
    }

    pub fn finish(mut self) -> Vec<Shot> {
        self.end_part(!self.done.is_empty());
        self.done
    }
}
