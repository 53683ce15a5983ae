//! Tells which pages changed in the same way, so that a report can show one for all.

use std::collections::HashMap;

use super::Paired;
use crate::load::{Buffer, Role};

/// In a change of colour, the edges of text that had one colour may come out this many levels apart.
const EDGE_LEVELS: u8 = 24;

type Pixel = [u8; 4];

fn rows(buffer: &Buffer) -> impl Iterator<Item = &[Pixel]> {
    bytemuck::cast_slice(buffer.bytes()).chunks_exact(buffer.width.max(1) as usize)
}

impl Paired {
    /// Whether it is the joined picture of the page, or a part of that, rather than another screen.
    pub fn is_part_of_page(&self) -> bool {
        self.role == Role::Page && (self.row.name == "page" || self.row.name.starts_with("page part "))
    }
}

/// A name that is equal for equal changes of the screenshots, wherever on a page they lie. `None` if those are the same.
pub fn change(pairs: &[Paired]) -> Option<String> {
    let is_in_joined = pairs.iter().any(|pair| pair.is_part_of_page() && pair.row.differs());
    let is_counted =
        |pair: &&Paired| pair.role == Role::Page && !(is_in_joined && pair.row.is_extra_screen());
    let pages = || pairs.iter().filter(is_counted);
    pages().find(|pair| pair.row.differs())?;
    let resized = pages().any(|pair| pair.row.differs() && pair.row.score.is_none());
    Some(if resized {
        replaced_rows(pages())
    } else {
        changed_pixels(pages().filter(|pair| pair.row.differs()))
    })
}

/// The rows between those that both pictures begin and end with.
fn replaced_rows<'a>(pages: impl Iterator<Item = &'a Paired> + Clone) -> String {
    let [old, new] = [0, 1].map(|side| {
        let buffers = pages.clone().filter_map(|pair| pair.shots[side].as_ref()?.buffer());
        Vec::from_iter(
            buffers.flat_map(|it| Vec::from_iter(rows(&it).map(|row| blake3::hash(row.as_flattened())))),
        )
    });
    let head = old.iter().zip(&new).take_while(|(a, b)| a == b).count();
    let tail = old[head..].iter().rev().zip(new[head..].iter().rev()).take_while(|(a, b)| a == b).count();
    let between = [&old, &new].map(|all| &all[head..all.len() - tail]);
    format!("{:.16}", blake3::hash(format!("{between:?}").as_bytes()))
}

/// A change of colour is known by its commonest pair of colours, and any other by each pixel.
fn changed_pixels<'a>(pages: impl Iterator<Item = &'a Paired>) -> String {
    let mut exact = blake3::Hasher::new();
    let mut became: HashMap<Pixel, (Pixel, u64)> = HashMap::new();
    let mut is_recolouring = true;
    for pair in pages {
        let [Some(old), Some(new)] = pair.shots.each_ref().map(|shot| shot.as_ref()?.buffer()) else {
            continue;
        };
        for (old, new) in rows(&old).zip(rows(&new)).filter(|(old, new)| old != new) {
            let changed =
                Vec::from_iter(old.iter().zip(new).map(|(&a, &b)| if a == b { [[0; 4]; 2] } else { [a, b] }));
            exact.update(changed.as_flattened().as_flattened());
            for run in changed.chunk_by(|a, b| a == b).filter(|run| run[0][0] != run[0][1]) {
                if !is_recolouring {
                    break;
                }
                let (first, count) = became.entry(run[0][0]).or_insert((run[0][1], 0));
                *count += run.len() as u64;
                is_recolouring = first.iter().zip(run[0][1]).all(|(a, b)| a.abs_diff(b) <= EDGE_LEVELS);
            }
        }
    }
    let hex = |pixel: Pixel| format!("#{:06x}", u32::from_be_bytes(pixel) >> 8);
    match became.into_iter().max_by_key(|&(from, (_, count))| (count, from)).filter(|_| is_recolouring) {
        Some((from, (to, _))) => format!("{} to {}", hex(from), hex(to)),
        None => format!("{:.16}", exact.finalize()),
    }
}
