use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc;

use super::*;
use crate::model::RegionId;
use crate::model::settings::TICK;
use crate::sim::protocol::Activity;
use crate::sim::tick::Runner;

fn submit(pool: &Pool, region: u64, deadline: Instant, work: impl FnOnce() + Send + 'static) {
    let job = Job::once(JobKind::Tick(RegionId(region)), deadline, |_| {
        work();
        None
    });
    let busy = Arc::<Activity>::default().busy();
    pool.submit(job, Some(busy));
}

#[test]
fn a_hung_job_is_named_once_and_the_rest_run_earliest_deadline_first() {
    let (pool, now) =
        (Pool::new(PoolKind::Generation, 1, Activities::default(), drop), Instant::now());
    pool.start().unwrap();
    let ((_unblock, blocked), (done, order)) = (mpsc::channel::<()>(), mpsc::channel());
    let started = done.clone();
    submit(&pool, 7, now, move || {
        started.send(0).unwrap();
        blocked.recv().ok();
    });
    assert_eq!(order.recv(), Ok(0));
    for n in [3, 1, 2] {
        let done = done.clone();
        submit(&pool, 0, now + Duration::from_secs(n), move || done.send(n).unwrap());
    }
    let hung = JobKind::Tick(RegionId(7));
    assert_eq!(pool.find_hung(|_| Duration::ZERO), [hung]);
    assert_eq!(order.iter().take(3).collect::<Vec<_>>(), [1, 2, 3]);
    assert!(pool.find_hung(|_| Duration::from_secs(60)).is_empty());
    pool.abandon_hung(|kind| kind == hung);
    assert!(pool.0.state.lock().running[0].busy.is_none());
}

#[test]
#[cfg(target_os = "linux")]
fn a_tick_that_computes_keeps_its_place_and_one_that_sleeps_gives_it_up() {
    let (pool, now) = (Pool::new(PoolKind::Tick, 1, Activities::default(), drop), Instant::now());
    pool.start().unwrap();
    let ((_unblock, blocked), (done, ran)) = (mpsc::channel::<()>(), mpsc::channel());
    let computes = Arc::new(AtomicBool::new(true));
    let flag = computes.clone();
    submit(&pool, 1, now, move || {
        while flag.load(Ordering::Relaxed) {
            std::hint::spin_loop();
        }
        blocked.recv().ok();
    });
    submit(&pool, 2, now, move || done.send(()).unwrap());
    assert!(ran.recv_timeout(TICK * 2).is_err());
    computes.store(false, Ordering::Relaxed);
    assert_eq!(ran.recv_timeout(Duration::from_secs(60)), Ok(()));
}

#[test]
fn a_tick_waits_for_its_deadline_and_a_long_one_holds_up_no_other() {
    let (pool, now) = (Pool::new(PoolKind::Tick, 4, Activities::default(), drop), Instant::now());
    pool.start().unwrap();
    let (computes, (done, ran)) = (Arc::new(AtomicBool::new(true)), mpsc::channel());
    for n in 1..=4 {
        let (computes, done, deadline) = (computes.clone(), done.clone(), now + TICK * n);
        let work = move |_: &dyn Runner| {
            done.send(Instant::now() >= deadline).unwrap();
            while computes.load(Ordering::Relaxed) {
                std::thread::yield_now();
            }
            None
        };
        pool.submit(Job::once(JobKind::Tick(RegionId(n.into())), deadline, work), None);
    }
    let started = [(); 4].map(|()| ran.recv_timeout(Duration::from_secs(60)));
    computes.store(false, Ordering::Relaxed);
    assert_eq!(started, [Ok(true); 4]);
}

/// On how many threads a phase runs in a pool of two, which has `another` tick that computes.
fn threads_of_a_phase(another: bool) -> usize {
    let (pool, now) = (Pool::new(PoolKind::Tick, 2, Activities::default(), drop), Instant::now());
    pool.start().unwrap();
    let (computes, (done, ran)) = (Arc::new(AtomicBool::new(another)), mpsc::channel());
    let (flag, started) = (computes.clone(), done.clone());
    submit(&pool, 1, now, move || {
        started.send(0).unwrap();
        while flag.load(Ordering::Relaxed) {
            std::thread::yield_now();
        }
    });
    ran.recv().unwrap();
    let phase = move |runner: &dyn Runner| {
        let threads = Mutex::new(std::collections::HashSet::new());
        let patience = Instant::now() + if another { TICK * 4 } else { Duration::from_secs(60) };
        runner.run_all(runner.runs_for(100, true), &|_| {
            threads.lock().insert(std::thread::current().id());
            while threads.lock().len() < 2 && Instant::now() < patience {
                std::thread::yield_now();
            }
        });
        done.send(threads.into_inner().len()).unwrap();
        None
    };
    pool.submit(Job::once(JobKind::Tick(RegionId(2)), now, phase), None);
    let threads = ran.recv().unwrap();
    computes.store(false, Ordering::Relaxed);
    threads
}

#[test]
fn a_long_phase_gets_help_only_from_a_place_that_is_idle() {
    assert_eq!([false, true].map(threads_of_a_phase), [2, 1]);
}
