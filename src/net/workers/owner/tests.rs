use std::time::{Duration, Instant};

use chunkloom_actors::ports::Order;
use chunkloom_actors::world::BatchPos;
use chunkloom_actors::world::hash::Random;

use super::crew::SILENCE;
use super::ledger::{Ledger, PATIENCE};
use crate::net::workers::message::{OrderId, Piece, Stage, Status, WorkerId};

fn ledger(orders: u32, now: Instant) -> Ledger<u32> {
    let (mut ledger, batch) = (Ledger::new(now), BatchPos::new(0, 0));
    let (wants_chunks, wants_light, wants_tile) = (true, false, false);
    let order = Order { batch, chunks: 1, game_time: 0, wants_chunks, wants_light, wants_tile };
    ledger.announced(now);
    (0..orders).for_each(|number| ledger.add(order, number, now));
    ledger
}

fn ready(worker: WorkerId, window: usize, held: &[OrderId]) -> Status {
    Status { worker, name: "w".into(), stage: Stage::Ready(window), held: held.to_vec() }
}

fn due(ledger: &mut Ledger<u32>, now: Instant) -> Vec<OrderId> {
    ledger.due(now).into_iter().map(|(id, _)| id).collect()
}

#[test]
fn as_many_are_out_as_the_workers_can_take() {
    let now = Instant::now();
    let mut ledger = ledger(9, now);
    assert_eq!(due(&mut ledger, now), [] as [u64; 0]);
    ledger.hear(&ready(1, 2, &[]), now);
    assert_eq!(due(&mut ledger, now), [1, 2]);
    ledger.hear(&ready(2, 3, &[]), now);
    assert_eq!(due(&mut ledger, now), [3, 4, 5]);
    ledger.receive(4, &Piece::of(2, b"x", 0, 9)).unwrap();
    assert_eq!(due(&mut ledger, now), [6]);
}

#[test]
fn a_dead_workers_orders_go_to_another_and_a_hung_ones_come_back() {
    let mut now = Instant::now();
    let mut ledger = ledger(2, now);
    [1, 2].into_iter().for_each(|worker| ledger.hear(&ready(worker, 2, &[]), now));
    assert_eq!(due(&mut ledger, now), [1, 2]);
    now += SILENCE;
    ledger.hear(&ready(2, 2, &[2]), now);
    assert!(ledger.review(now).is_empty());
    assert_eq!((due(&mut ledger, now), ledger.crew.capacity(), ledger.lost), (vec![1], 2, 1));
    now += PATIENCE;
    ledger.hear(&ready(2, 2, &[1, 2]), now);
    assert_eq!((ledger.review(now), ledger.crew.dismissed()), (vec![0, 1], vec![2]));
    assert!(!ledger.is_staffed(now));
}

#[test]
fn each_order_ends_once_with_one_workers_whole_reply_whatever_the_network_does() {
    for seed in 0..200 {
        let (mut now, mut random) = (Instant::now(), Random::new(seed));
        let (mut ledger, mut ended, mut wire) = (ledger(20, now), Vec::new(), Vec::new());
        let replies = [[0; 3], [1; 3], [2; 3]];
        while ledger.len() > 0 {
            now += Duration::from_millis(random.below(300).into());
            ledger.hear(&ready(random.below(3).into(), 4, &[]), now);
            for id in due(&mut ledger, now) {
                for _ in 0..random.below(3) {
                    let from = random.below(3) as usize;
                    wire.extend(
                        (0..3).map(|at| (id, Piece::of(from as u64, &replies[from], at, 1))),
                    );
                }
            }
            for _ in 0..wire.len().min(8) {
                let (id, piece) = wire.remove(usize::from(wire.len() > 1 && random.below(8) == 0));
                if let Some((_, number, reply)) = ledger.receive(id, &piece) {
                    assert_eq!(reply, replies[piece.from as usize]);
                    ended.push(number);
                }
            }
            ended.extend(ledger.review(now));
        }
        ended.sort_unstable();
        assert_eq!(ended, (0..20).collect::<Vec<_>>());
    }
}
