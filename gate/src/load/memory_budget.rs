//! Keeps the canvases of the open views within `--memory`. Their size is known only once a page has drawn them.

use tokio::sync::watch;

use super::fault::Fault;

const MEGABYTE: u64 = 1 << 20;
/// A buffer is held for both builds, in the browser and in the gate.
const COPIES: u64 = 4;

#[derive(Default)]
struct Views {
    open: Vec<String>,
    /// The one that may take more than its share.
    large: Option<String>,
}

pub struct MemoryBudget {
    megabytes: u64,
    jobs: u64,
    views: watch::Sender<Views>,
}

/// A view that is being judged. It keeps its buffers until this is dropped.
pub struct Occupant<'a>(&'a MemoryBudget, &'a str);

impl Drop for Occupant<'_> {
    fn drop(&mut self) {
        self.0.views.send_modify(|views| {
            views.open.retain(|name| name != self.1);
            views.large.take_if(|name| name == self.1);
        });
    }
}

impl MemoryBudget {
    pub fn new(megabytes: u64, jobs: usize) -> Self {
        Self { megabytes, jobs: jobs as u64, views: watch::Sender::default() }
    }

    pub fn enter<'a>(&'a self, view: &'a str) -> Occupant<'a> {
        self.views.send_modify(|views| views.open.push(view.into()));
        Occupant(self, view)
    }

    /// The megabytes that it takes to compare so many bytes, if the budget has them.
    pub fn needed(&self, bytes: u64) -> Result<u64, Fault> {
        let needed = (COPIES * bytes).div_ceil(MEGABYTE);
        if needed > self.megabytes {
            return Err(Fault::Unseen(format!(
                "its canvases need {needed} MB to compare, past the {} MB of --memory: raise that, or mask some",
                self.megabytes
            )));
        }
        Ok(needed)
    }

    /// Waits until one load of the view may keep so many bytes in all. Views that need more than their share take turns.
    pub async fn fit(&self, view: &str, bytes: u64) -> Result<(), Fault> {
        let needed = self.needed(bytes)?;
        let mut changes = self.views.subscribe();
        while needed * self.jobs > self.megabytes && self.views.borrow().open.iter().any(|name| name == view)
        {
            self.views.send_if_modified(|views| {
                views.large.is_none() && views.large.replace(view.into()).is_none()
            });
            if changes.borrow_and_update().large.as_deref() == Some(view) || changes.changed().await.is_err()
            {
                break;
            }
        }
        Ok(())
    }
}

#[tokio::test]
async fn large_views_take_turns_and_small_ones_never_wait() {
    use futures::FutureExt;

    let budget = MemoryBudget::new(100, 3);
    let (first, _second, _small) = (budget.enter("first"), budget.enter("second"), budget.enter("small"));
    budget.fit("first", 20 * MEGABYTE).await.unwrap();
    let mut second = Box::pin(budget.fit("second", 20 * MEGABYTE));
    assert_eq!((&mut second).now_or_never(), None);
    assert_eq!(budget.fit("first", 25 * MEGABYTE).now_or_never(), Some(Ok(())));
    assert_eq!(budget.fit("small", 8 * MEGABYTE).now_or_never(), Some(Ok(())));
    drop(first);
    assert_eq!(second.now_or_never(), Some(Ok(())));
}
