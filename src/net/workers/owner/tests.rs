use std::time::{Duration, Instant};

use chunkloom_actors::model::BatchPos;
use chunkloom_actors::model::hash::Random;
use chunkloom_actors::ports::BatchOrder;

use super::tracker::{ORDER_TIMEOUT, OrderTracker};
use super::worker_table::SILENCE_TIMEOUT;
use crate::net::workers::message::{Fragment, OrderId, Status, WorkerId, WorkerStage};

fn tracker(orders: u32, now: Instant) -> OrderTracker<u32> {
    let mut tracker = OrderTracker::new(now);
    let batch = BatchPos::new(0, 0);
    let wants_chunks = true;
    let wants_light = false;
    let wants_tile = false;
    let order =
        BatchOrder { batch, chunks: 1, game_time: 0, wants_chunks, wants_light, wants_tile };
    tracker.announced(now);
    (0..orders).for_each(|number| tracker.add(order, number, now));
    tracker
}

fn ready(worker: WorkerId, window: usize, held: &[OrderId]) -> Status {
    Status { worker, name: "w".into(), stage: WorkerStage::Ready(window), held: held.to_vec() }
}

fn due(tracker: &mut OrderTracker<u32>, now: Instant) -> Vec<OrderId> {
    tracker.due(now).into_iter().map(|(id, _)| id).collect()
}

#[test]
fn as_many_are_out_as_the_workers_can_take() {
    let now = Instant::now();
    let mut tracker = tracker(9, now);
    assert_eq!(due(&mut tracker, now), [] as [u64; 0]);
    tracker.handle_status(&ready(1, 2, &[]), now);
    assert_eq!(due(&mut tracker, now), [1, 2]);
    tracker.handle_status(&ready(2, 3, &[]), now);
    assert_eq!(due(&mut tracker, now), [3, 4, 5]);
    tracker.receive(4, &Fragment::of(2, b"x", 0, 9)).unwrap();
    assert_eq!(due(&mut tracker, now), [6]);
}

#[test]
fn a_dead_workers_orders_go_to_another_and_a_hung_ones_come_back() {
    let mut now = Instant::now();
    let mut tracker = tracker(2, now);
    [1, 2].into_iter().for_each(|worker| tracker.handle_status(&ready(worker, 2, &[]), now));
    assert_eq!(due(&mut tracker, now), [1, 2]);
    now += SILENCE_TIMEOUT;
    tracker.handle_status(&ready(2, 2, &[2]), now);
    assert!(tracker.review(now).is_empty());
    assert_eq!((due(&mut tracker, now), tracker.workers.capacity(), tracker.lost), (vec![1], 2, 1));
    now += ORDER_TIMEOUT;
    tracker.handle_status(&ready(2, 2, &[1, 2]), now);
    assert_eq!((tracker.review(now), tracker.workers.dismissed()), (vec![0, 1], vec![2]));
    assert!(!tracker.has_workers(now));
}

#[test]
fn each_order_ends_once_with_one_workers_whole_reply_whatever_the_network_does() {
    for seed in 0..200 {
        let mut now = Instant::now();
        let mut random = Random::new(seed);
        let mut tracker = tracker(20, now);
        let mut ended = Vec::new();
        let mut wire = Vec::new();
        let replies = [[0; 3], [1; 3], [2; 3]];
        while tracker.len() > 0 {
            now += Duration::from_millis(random.below(300).into());
            tracker.handle_status(&ready(random.below(3).into(), 4, &[]), now);
            for id in due(&mut tracker, now) {
                for _ in 0..random.below(3) {
                    let from = random.below(3) as usize;
                    wire.extend(
                        (0..3).map(|at| (id, Fragment::of(from as u64, &replies[from], at, 1))),
                    );
                }
            }
            for _ in 0..wire.len().min(8) {
                let (id, fragment) =
                    wire.remove(usize::from(wire.len() > 1 && random.below(8) == 0));
                if let Some((_, number, reply)) = tracker.receive(id, &fragment) {
                    assert_eq!(reply, replies[fragment.from as usize]);
                    ended.push(number);
                }
            }
            ended.extend(tracker.review(now));
        }
        ended.sort_unstable();
        assert_eq!(ended, (0..20).collect::<Vec<_>>());
    }
}
