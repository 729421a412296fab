use super::*;
use crate::model::view::tile_of;
use crate::sim::protocol::{Interest, LandOrder, Wanted};

const WORLD: DimensionId = DimensionId(0);
const HANG_LIMIT: Duration = Duration::from_secs(60);

struct Bench {
    scheduler: Scheduler,
    now: Instant,
    tps: Option<f64>,
}

impl Bench {
    /// One client at each x, in chunks.
    fn new(clients: &[i32], radius: u32) -> Self {
        let scheduler =
            Scheduler::new(LiveSettings::default(), HANG_LIMIT, vec![Progress::default()]);
        let mut bench = Self { scheduler, now: Instant::now(), tps: None };
        (1..).zip(clients).for_each(|(client, x)| bench.place(client, *x, radius));
        bench
    }

    fn place(&mut self, client: ClientId, x: i32, radius: u32) {
        let area = Area::disc(ChunkPos::new(x, 0), radius);
        let demand = Demand { dimension: WORLD, generates: Some(area), sees: area };
        self.scheduler.set_demand(client, Some(demand), self.now);
    }

    fn start_all(&mut self) -> Vec<Attempt> {
        std::iter::from_fn(|| self.scheduler.next(self.tps, self.now)).collect()
    }

    /// How many batches start in `millis`, if each takes one.
    fn run_for(&mut self, millis: u64) -> usize {
        let mut started = 0;
        for _ in 0..millis {
            for attempt in self.start_all() {
                started += usize::from(self.scheduler.succeeded(attempt, false).is_some());
            }
            self.now += Duration::from_millis(1);
        }
        started
    }
}

#[test]
fn clients_take_turns_and_no_batch_is_worked_twice() {
    let mut bench = Bench::new(&[0, 8, 4000], 32);
    let first = bench.start_all();
    assert_eq!(first.iter().filter(|attempt| attempt.batch.1.x > 500).count(), 6);
    assert_eq!(first.iter().map(|attempt| attempt.batch).collect::<BTreeSet<_>>().len(), 20);
    let remaining = bench.scheduler.remaining();
    first
        .iter()
        .for_each(|attempt| assert!(bench.scheduler.succeeded(*attempt, false).unwrap().is_first));
    assert_eq!((20 + bench.run_for(100) as u64) * 16, remaining);
    assert_eq!((bench.scheduler.remaining(), bench.scheduler.next_wake()), (0, None));
}

#[test]
fn limits_hold_when_they_are_lowered_live() {
    let mut bench = Bench::new(&[0], 512);
    let running = bench.start_all();
    bench.scheduler.settings.generation.max_active_tasks = 3;
    running[..17].iter().for_each(|attempt| _ = bench.scheduler.succeeded(*attempt, false));
    assert_eq!(bench.start_all(), []);
    running[17..].iter().for_each(|attempt| _ = bench.scheduler.succeeded(*attempt, false));
    assert_eq!(bench.run_for(1), 3);
    bench.scheduler.settings.generation.max_queue_size = 32;
    assert_eq!(bench.run_for(1), 2);
    bench.scheduler.settings.generation.max_rate = 160;
    assert_eq!(bench.run_for(2000), 20);
}

#[test]
fn resuming_after_a_long_pause_causes_no_burst() {
    let mut bench = Bench::new(&[0], 512);
    bench.scheduler.settings.generation.max_rate = 1600;
    assert_eq!(bench.run_for(100), 10);
    bench.scheduler.settings.paused = true;
    assert_eq!((bench.run_for(10_000), bench.scheduler.next_wake()), (0, None));
    bench.scheduler.settings.paused = false;
    assert_eq!(bench.run_for(100), 10);
}

#[test]
fn a_slow_region_throttles_it_to_a_trickle_until_it_has_well_recovered() {
    let mut bench = Bench::new(&[0], 512);
    let mut run_at = |tps, millis| {
        bench.tps = Some(tps);
        bench.run_for(millis)
    };
    assert_eq!(
        [run_at(18.5, 1), run_at(17.0, 3000), run_at(18.5, 2000), run_at(19.5, 1)],
        [20, 3, 2, 20]
    );
    assert_eq!(bench.scheduler.throttle.throttled, Duration::from_secs(5));
}

#[test]
fn a_batch_that_fails_or_hangs_is_retried_and_then_given_up() {
    let mut bench = Bench::new(&[0], 0);
    let hung = bench.start_all()[0];
    bench.now += HANG_LIMIT;
    assert_eq!(bench.scheduler.hung(bench.now), [hung]);
    let mut attempt = hung;
    for wait in BACK_OFF {
        assert!(!bench.scheduler.failed(attempt, bench.now));
        assert_eq!(
            (bench.start_all(), bench.scheduler.next_wake()),
            (vec![], Some(bench.now + wait))
        );
        bench.now += wait;
        attempt = bench.start_all()[0];
        assert_eq!(bench.scheduler.succeeded(hung, false), None);
    }
    assert!(bench.scheduler.failed(attempt, bench.now));
    assert!(bench.start_all().is_empty() && !bench.scheduler.is_finished(attempt.batch));
}

#[test]
fn work_that_nobody_wants_any_more_is_dropped() {
    let mut bench = Bench::new(&[0], 64);
    bench
        .start_all()
        .into_iter()
        .for_each(|attempt| _ = bench.scheduler.failed(attempt, bench.now));
    bench.place(1, 9000, 64);
    bench.now += Duration::from_secs(5);
    assert!(bench.start_all().iter().all(|attempt| attempt.batch.1.x > 2000));
}

#[test]
fn edits_are_coalesced_and_a_chunk_near_a_player_is_promoted() {
    let mut bench = Bench::new(&[0], 0);
    bench.scheduler.settings.generation.save_normal_chunks = false;
    assert_eq!(bench.run_for(1), 1);
    let edits = [0, 0, 1].map(|x| bench.scheduler.edited(WORLD, ChunkPos::new(x, 0), bench.now));
    assert_eq!((edits, bench.run_for(400), bench.run_for(2000)), ([true, false, true], 0, 1));
    assert_eq!(bench.scheduler.approached(WORLD, Square::new(ChunkPos::new(4, 4), 1)), 1);
    let attempt = bench.start_all()[0];
    assert_eq!(bench.scheduler.succeeded(attempt, false).unwrap().keep, 0x8003);
}

fn order(bench: &mut Bench, xs: std::ops::Range<i32>) -> Interest {
    let interest = Interest::default();
    let batches: Vec<_> = xs.map(|x| BatchPos::new(x, 0)).collect();
    let wanted = Wanted::While(std::sync::Arc::downgrade(&interest));
    let order = LandOrder { dimension: WORLD, tile: tile_of(batches[0], 8), batches, wanted };
    bench.scheduler.order(order, bench.now);
    interest
}

#[test]
fn stored_land_goes_smallest_order_first_also_in_a_pause_and_only_while_it_is_wanted() {
    let mut bench = Bench::new(&[], 0);
    bench.scheduler.settings.paused = true;
    let (large, _small) = (order(&mut bench, 100..200), order(&mut bench, 10..12));
    let first = bench.start_all();
    assert_eq!(Vec::from_iter(first[..3].iter().map(|it| it.batch.1.x)), [11, 10, 199]);
    first.into_iter().for_each(|attempt| _ = bench.scheduler.succeeded(attempt, true));
    drop(large);
    assert_eq!(bench.run_for(10), 0);
}

#[test]
fn a_batch_that_is_only_partly_stored_is_saved_once_generation_gets_there() {
    let mut bench = Bench::new(&[], 0);
    let _interest = order(&mut bench, 5..6);
    let finish = |bench: &mut Bench| {
        let attempt = bench.start_all()[0];
        let it = bench.scheduler.succeeded(attempt, false).unwrap();
        (it.news, it.is_settled, it.is_first, it.keep)
    };
    assert_eq!(finish(&mut bench), (Some(BatchNews::Finished), false, false, 0));
    bench.place(1, 20, 0);
    assert_eq!(finish(&mut bench), (Some(BatchNews::Finished), true, true, u16::MAX));
}

#[test]
fn an_edit_out_of_sight_waits_for_someone_to_look() {
    let mut bench = Bench::new(&[], 0);
    bench.scheduler.edited(WORLD, ChunkPos::new(400, 0), bench.now);
    assert_eq!((bench.run_for(2000), bench.scheduler.next_wake()), (0, None));
    bench.scheduler.settings.paused = true;
    bench.place(1, 390, 16);
    assert_eq!(Vec::from_iter(bench.start_all().iter().map(|it| it.cause)), [Cause::Refresh]);
}
