//! Puts every animation on the clock. The browser tells of each that it makes, wherever that is: in a closed shadow
//! root, in one of its own such as a progress bar's, or in a frame that runs no script.

use super::driver::PROBE;
use super::probe::probe;
use super::scopes::unless_navigated;
use super::tab::Tab;
use crate::load::Fault;

/// Gives `this` to the probe that steps its frame. Where none can, one that has an end is taken there.
fn hand_over() -> String {
    let probe = PROBE.replace("globalThis", "frame");
    format!(
        "function () {{
            let frame = window;
            while (frame.frameElement) frame = frame.parent;
            if ({probe}) {probe}.adoptAnimation(this);
            else if (Number.isFinite(this.effect?.getComputedTiming().endTime)) this.finish();
        }}"
    )
}

/// Most often the probe can list all the new ones for itself, and that takes one call.
pub(super) async fn adopt_animations(tab: &Tab<'_>) -> Result<(), Fault> {
    if tab.watch.borrow().new_animations.is_empty() {
        return Ok(());
    }
    let listed = unless_navigated(probe(tab).count_new_animations().await)?;
    let mut ids = Vec::new();
    tab.watch.send_modify(|watch| ids = std::mem::take(&mut watch.new_animations));
    if listed == Some(ids.len()) {
        return Ok(());
    }
    for id in ids {
        match tab.guarded(tab.page.call_on_animation(id, &hand_over())).await {
            // It has been collected, or its frame has gone.
            Ok(()) | Err(Fault::Refused { .. }) => {}
            Err(fault) => return Err(fault),
        }
    }
    Ok(())
}
