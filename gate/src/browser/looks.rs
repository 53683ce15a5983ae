//! Lets time pass, and keeps the screens that show something only for a while.

use super::rest::{Stretch, length_ms};
use super::tab::Tab;
use super::{rest, screenshot};
use crate::load::{Fault, Shot, Task};

/// The screens of a run of stretches, each with the seconds that had passed. Stretches with nothing to do have none.
pub(super) type Looks = Vec<(u32, Shot)>;

/// Those that show something that neither the look before does, nor `end`. `when` ends their names.
pub(super) fn passing<'a>(
    looks: &'a Looks,
    end: Option<&'a (u32, Shot)>,
    when: &'a str,
) -> impl Iterator<Item = Shot> {
    let last = end.map(|(_, shot)| &shot.facts);
    looks.array_windows().filter_map(move |[(_, before), (seconds, shot)]| {
        let is_new = shot.facts != before.facts && Some(&shot.facts) != last;
        is_new.then(|| Shot { name: format!("page {seconds} s {when}"), ..shot.clone() })
    })
}

pub(super) async fn look_through(tab: &Tab<'_>, stretches: &[Stretch]) -> Result<Looks, Fault> {
    // Under some seeds a screen would be kept, and under others not.
    let is_captured = matches!(tab.spec.task, Task::Capture(_)) && !tab.view.case.stochastic;
    let is_watched = is_captured && rest::is_due_within(tab, length_ms(stretches)).await?;
    let look = async |seconds, is_due: bool| match is_watched && is_due {
        true => Ok::<_, Fault>(screenshot::glance(tab).await?.map(|shot| (seconds, shot.packed()))),
        false => Ok(None),
    };
    let mut looks = Vec::from_iter(look(0, true).await?);
    for stretch in stretches {
        looks.extend(look(stretch.seconds, rest::pass(tab, stretch).await?).await?);
    }
    Ok(looks)
}

/// The `watch` step. It looks every other second.
pub(super) async fn watch(tab: &Tab<'_>, seconds: u32) -> Result<(), Fault> {
    let before = tab.watch.borrow().watched.len();
    let stretch = |nth: u32| Stretch { seconds: 2 * nth, frames_ms: &[2000.0] };
    let looks = look_through(tab, &Vec::from_iter((1..=seconds.div_ceil(2)).map(stretch))).await?;
    let when =
        if before == 0 { "into the wait".into() } else { format!("into the wait after {before} screens") };
    tab.watch.send_modify(|watch| watch.watched.extend(passing(&looks, None, &when)));
    Ok(())
}
