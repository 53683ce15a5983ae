//! Gets the buffers of a pose's canvases out of the page.

use ground_gate_reports::{Format, Gap};
use ground_gate_server::ORIGIN;
use half::slice::HalfFloatSliceExt;

use super::probe::{Probe, probe};
use super::protocol::{ListedBuffer, Listing};
use super::scopes::in_scope;
use super::tab::Tab;
use crate::load::{Buffer, Canvas, Fault, Keep, Pose, Random, Role, Samples, Scrolling, Shot, TabUse};

/// The most pixels in one captured buffer.
pub(super) const MAX_PIXELS: u64 = 8192 * 8192;

/// A pose with no screenshots.
pub async fn read_canvases(tab: &Tab<'_>, keep: Keep<'_>) -> Result<Pose, Fault> {
    let mut pose = Pose::default();
    let listing = probe(tab).list(0, &[]).await?;
    let (mut numbered, mut shown) = (listing.numbered, listing.shown.clone());
    add_scope(tab, &mut pose, probe(tab), listing, keep).await?;
    for scope in &tab.awake_scopes() {
        let read = async |probe: Probe| {
            let listing = probe.list(numbered, &shown).await?;
            numbered = listing.numbered;
            shown.extend(listing.shown.iter().cloned());
            add_scope(tab, &mut pose, probe, listing, keep).await
        };
        in_scope(tab, scope, read).await?;
    }
    if pose.canvases.iter().any(|canvas| canvas.tag.is_some() && canvas.visible) {
        pose.ungoverned.push(Gap::WorkerCanvas);
    }
    Ok(pose)
}

/// Adds the canvases of one scope to the pose, and reads its buffers.
async fn add_scope(
    tab: &Tab<'_>,
    pose: &mut Pose,
    probe: Probe<'_>,
    listing: Listing,
    keep: Keep<'_>,
) -> Result<(), Fault> {
    let mut places = Vec::new();
    for canvas in listing.canvases {
        // A worker's canvas takes the place of the element that it was taken from.
        let element = pose.canvases.iter().position(|own| own.tag.is_some() && own.tag == canvas.tag);
        places.push(element.unwrap_or(pose.canvases.len()));
        match element.map(|at| &mut pose.canvases[at]) {
            Some(own) => *own = Canvas { id: own.id.clone(), place: own.place, tag: None, ..canvas },
            None => pose.canvases.push(canvas),
        }
    }
    pose.passes += listing.passes;
    pose.ungoverned.extend(listing.ungoverned);
    pose.scrolling = pose.scrolling.or(listing.scrolling.map(Scrolling::coarse));
    pose.animating |= listing.animating;
    pose.timers_pending |= listing.timers_pending;
    pose.random_calls += listing.random_calls;

    let is_kept = |listed: &&ListedBuffer| {
        let canvas = listed.canvas.and_then(|at| places.get(at)).map(|&at| &pose.canvases[at]);
        keep.keeps(listed.role) && keep.reads(&listed.name, listed.role, canvas)
    };
    make_room(tab, listing.buffers.iter().filter(is_kept)).await?;

    let mut images: Vec<(usize, usize)> = Vec::new();
    for listed in listing.buffers {
        let ListedBuffer { role, layers, .. } = listed;
        let place = listed.canvas.and_then(|at| places.get(at)).copied();
        let canvas = place.map(|at| &pose.canvases[at]);
        let is_taken = || role != Role::Pass && pose.get(&listed.name).is_some();
        // The passes of a case's first seeds are enough.
        let is_unwanted =
            role == Role::Pass && tab.spec.random != Random::default() && tab.spec.tab == TabUse::Shared;
        if !keep.reads(&listed.name, role, canvas) || is_taken() || is_unwanted {
            continue;
        }
        let read = match images.iter().find(|(image, _)| *image == listed.image) {
            Some(&(_, earlier)) => pose.shots[earlier].clone(),
            None => match fetch(tab, probe, &listed).await {
                // A pass only explains, so it is no loss.
                Err(Fault::Unseen(_)) if role == Role::Pass => continue,
                fetched => {
                    let mut shot = Shot::new(&listed.name, role, fetched?);
                    shot.facts.elements = listed.elements;
                    shot
                }
            },
        };
        let mut shot = Shot { name: listed.name, role, canvas: place, layers, ..read };
        shot.facts.behind = canvas.filter(|_| role == Role::Canvas).and_then(|canvas| canvas.behind);
        shot.pixels.take_if(|_| !keep.keeps(role));
        images.push((listed.image, pose.shots.len()));
        pose.shots.push(shot);
    }
    Ok(())
}

async fn make_room(tab: &Tab<'_>, buffers: impl Iterator<Item = &ListedBuffer>) -> Result<(), Fault> {
    let bytes = |listed: &ListedBuffer| {
        let pixels = u64::from(listed.width) * u64::from(listed.height);
        // One that is too large by itself is refused as it is read.
        if pixels > MAX_PIXELS { 0 } else { pixels * pixel_bytes(listed.format) as u64 }
    };
    let all = tab.watch.borrow().kept_bytes + buffers.map(bytes).sum::<u64>();
    tab.watch.send_modify(|watch| watch.kept_bytes = all);
    // The view whose turn it is may be waiting for this seat.
    if tab.seat.is_some() {
        tab.budget.needed(all).map(drop)
    } else {
        tab.budget.fit(&tab.view.name, all).await
    }
}

async fn fetch(tab: &Tab<'_>, probe: Probe<'_>, listed: &ListedBuffer) -> Result<Buffer, Fault> {
    let ListedBuffer { name, width, height, .. } = listed;
    let unseen = |why: &str| Fault::Unseen(format!("the buffer {name} could not be read: {why}"));
    let pixels = u64::from(*width) * u64::from(*height);
    if pixels > MAX_PIXELS {
        return Err(unseen(&format!("{width}x{height} is past the limit of 8192x8192 pixels")));
    }
    let held = probe.read_buffer(listed.image).await.map_err(|fault| match fault {
        Fault::Threw(message) => unseen(&message),
        other => other,
    })?;
    let expected = pixels as usize * pixel_bytes(held.wire);
    let bytes = if held.bytes == expected { receive(tab, probe, expected).await? } else { Vec::new() };
    if bytes.len() != expected || expected == 0 {
        return Err(unseen("it did not arrive whole"));
    }
    let row = expected / *height as usize;
    let samples = match (held.wire, listed.format) {
        (Format::F32, Format::F16) => {
            let wide: Vec<f32> = top_down(&bytes, row, held.bottom_up);
            let mut narrow = vec![half::f16::ZERO; wide.len()];
            narrow.convert_from_f32_slice(&wide);
            Samples::F16(narrow)
        }
        (Format::U8, _) => Samples::U8(top_down(&bytes, row, held.bottom_up)),
        (Format::U16, _) => Samples::U16(top_down(&bytes, row, held.bottom_up)),
        (Format::F16, _) => Samples::F16(top_down(&bytes, row, held.bottom_up)),
        (Format::F32, _) => Samples::F32(top_down(&bytes, row, held.bottom_up)),
        (Format::U32, _) => Samples::U32(top_down(&bytes, row, held.bottom_up)),
    };
    Ok(Buffer { width: *width, height: *height, samples })
}

/// The bytes that the probe holds.
async fn receive(tab: &Tab<'_>, probe: Probe<'_>, len: usize) -> Result<Vec<u8>, Fault> {
    let upload = tab.side.server.expect(len);
    let url = format!("{ORIGIN}{}", upload.path());
    tab.watch.send_modify(|watch| watch.uploads.push(url.clone()));
    probe.send_buffer(&url).await?;
    match upload.take() {
        Some(bytes) => Ok(bytes),
        // The page's content security policy forbids the post. Lifting it would hide what else it breaks.
        None => probe.held_bytes(len).await,
    }
}

fn pixel_bytes(format: Format) -> usize {
    match format {
        Format::U8 => 4,
        Format::U16 | Format::F16 => 8,
        Format::F32 | Format::U32 => 16,
    }
}

fn top_down<T: bytemuck::Pod>(bytes: &[u8], row: usize, bottom_up: bool) -> Vec<T> {
    let mut samples: Vec<T> = bytemuck::zeroed_vec(bytes.len() / size_of::<T>());
    let rows = bytemuck::cast_slice_mut::<T, u8>(&mut samples).chunks_exact_mut(row);
    for (y, to) in rows.enumerate() {
        let start = if bottom_up { bytes.len() - (y + 1) * row } else { y * row };
        to.copy_from_slice(&bytes[start..start + row]);
    }
    samples
}
