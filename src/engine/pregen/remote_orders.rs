//! The batches of a pre-generation that are out with workers.

use std::sync::Arc;
use std::sync::mpsc::SyncSender;
use std::time::Duration;

use chunkloom_actors::ports::{BatchOrder, Workers};
use parking_lot::{Condvar, Mutex};

use super::Finished;
use crate::Dimension;

/// These wait at the owner beyond what the workers can take, so that none of them idles.
const SPARE_ORDERS: usize = 4;
/// How often a waiting thread looks for new workers, and for a request to stop.
const POLL: Duration = Duration::from_millis(50);

#[derive(Default)]
pub(super) struct RemoteOrders {
    state: Mutex<State>,
    changed: Condvar,
}

#[derive(Default)]
struct State {
    out: usize,
    /// Those that no worker has made.
    returned: Vec<BatchOrder>,
}

pub(super) enum Step {
    /// Take a new batch, which may be sent out.
    Next,
    MakeHere(BatchOrder),
    Wait,
    Done,
}

impl RemoteOrders {
    /// What a thread is to do next. `capacity` is `None` with no workers.
    pub(super) fn step(&self, has_more: bool, capacity: Option<usize>) -> Step {
        let mut state = self.state.lock();
        match state.returned.pop() {
            Some(order) => Step::MakeHere(order),
            None if has_more && capacity.is_none_or(|it| state.out < it + SPARE_ORDERS) => {
                Step::Next
            }
            None if !has_more && state.out == 0 => Step::Done,
            None => {
                self.changed.wait_for(&mut state, POLL);
                Step::Wait
            }
        }
    }

    /// A batch counts as out until `results` has taken it, so a slow disk slows the workers too.
    pub(super) fn send(
        self: &Arc<Self>,
        workers: &dyn Workers,
        dimension: &Dimension,
        order: BatchOrder,
        results: &SyncSender<Finished>,
    ) {
        self.state.lock().out += 1;
        let (remote_orders, results) = (self.clone(), results.clone());
        let receipt = move |delivery| {
            let returned = match delivery {
                Some(delivery) => {
                    results.send(Finished::Remote(delivery)).ok();
                    None
                }
                None => Some(order),
            };
            let mut state = remote_orders.state.lock();
            state.out -= 1;
            state.returned.extend(returned);
            drop(state);
            remote_orders.changed.notify_one();
        };
        workers.order(dimension, order, Box::new(receipt));
    }
}
