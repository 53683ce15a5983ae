//! Lets the three loads of a round, each a task of its own, run one at a time.

use tokio::sync::watch;

/// Each arm comes first, and follows each other arm, equally often.
const ORDERS: [[usize; 3]; 6] = [[0, 1, 2], [1, 2, 0], [2, 0, 1], [0, 2, 1], [2, 1, 0], [1, 0, 2]];

pub struct Turns {
    round: usize,
    /// How many turns each arm has had. One that has left has had them all.
    taken: watch::Sender<[usize; 3]>,
}

impl Turns {
    pub fn new(round: usize) -> Self {
        Self { round, taken: watch::Sender::new([0; 3]) }
    }

    /// Does `work` once the arms before this one have had as many turns.
    pub async fn take<T>(&self, arm: usize, work: impl Future<Output = T>) -> T {
        let is_next = |taken: &[usize; 3]| {
            let order = ORDERS[self.round.wrapping_add(taken[arm]) % ORDERS.len()];
            taken[arm] == usize::MAX || order.into_iter().min_by_key(|&other| taken[other]) == Some(arm)
        };
        drop(self.taken.subscribe().wait_for(is_next).await);
        let outcome = work.await;
        self.taken.send_modify(|taken| taken[arm] = taken[arm].saturating_add(1));
        outcome
    }

    /// Waits for every other arm to come as far.
    pub async fn meet(&self, arm: usize) {
        for _ in 0..2 {
            self.take(arm, async {}).await;
        }
    }

    pub fn leave(&self, arm: usize) {
        self.taken.send_modify(|taken| taken[arm] = usize::MAX);
    }
}

#[tokio::test]
async fn arms_take_turns_in_changing_order_and_one_that_leaves_holds_up_none() {
    let (turns, log) = (Turns::new(0), std::cell::RefCell::new(String::new()));
    let play = async |arm: usize, count| {
        for _ in 0..count {
            let work = async {
                *log.borrow_mut() += &arm.to_string();
                tokio::task::yield_now().await;
                *log.borrow_mut() += ".";
            };
            turns.take(arm, work).await;
        }
        turns.leave(arm);
    };
    tokio::join!(play(2, 4), play(1, 2), play(0, 4));
    assert_eq!(log.take(), "0.1.2.1.2.0.2.0.0.2.");
}
