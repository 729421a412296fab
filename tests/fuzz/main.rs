//! Feeds damaged input to every parser that we wrote. Each must accept it or refuse it, and never
//! panic. `CHUNKLOOM_FUZZ_SECONDS=180 cargo test --test fuzz` runs each for that long on new input.

mod files;
mod mutate;
mod wire;
mod worlds;

use std::sync::Once;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant, SystemTime};

use chunkloom::Random;

/// The engine catches panics, so only a hook sees them all.
static HAS_PANICKED: AtomicBool = AtomicBool::new(false);

/// Runs `case` with the seeds 0 to `usual_cases`, or with new ones for a time. It says whether its
/// input was accepted. `CHUNKLOOM_FUZZ_SEED` runs one case again.
fn fuzz(name: &str, usual_cases: u64, mut case: impl FnMut(&mut Random) -> bool) {
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let usual = std::panic::take_hook();
        std::panic::set_hook(Box::new(move |panic| {
            HAS_PANICKED.store(true, Ordering::SeqCst);
            usual(panic);
        }));
    });
    let number = |variable| std::env::var(variable).ok().map(|it| it.parse::<u64>().unwrap());
    let (time, began) = (number("CHUNKLOOM_FUZZ_SECONDS").map(Duration::from_secs), Instant::now());
    let seeds = match (number("CHUNKLOOM_FUZZ_SEED"), time) {
        (Some(seed), _) => seed..seed + 1,
        (None, Some(_)) => SystemTime::UNIX_EPOCH.elapsed().unwrap().as_micros() as u64..u64::MAX,
        (None, None) => 0..usual_cases,
    };
    let (mut counts, mut slowest) = ([0_u64; 2], (Duration::ZERO, 0));
    for seed in seeds.take_while(|_| time.is_none_or(|time| began.elapsed() < time)) {
        let (start, run) = (Instant::now(), || case(&mut Random::new(seed)));
        let accepted = std::panic::catch_unwind(std::panic::AssertUnwindSafe(run)).unwrap_or(false);
        assert!(!HAS_PANICKED.load(Ordering::SeqCst), "a panic, while {name} had the seed {seed}");
        counts[usize::from(accepted)] += 1;
        slowest = slowest.max((start.elapsed(), seed));
    }
    println!(
        "{name}: {} refused, {} accepted; the slowest, with its seed: {slowest:?}",
        counts[0], counts[1]
    );
    assert!(counts[0] + counts[1] == 1 || !counts.contains(&0), "the damage is of no use");
}

fn runtime() -> tokio::runtime::Runtime {
    tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap()
}

/// Every file under a folder of the project, with its path from there.
fn files_in(folder: &str) -> Vec<(std::path::PathBuf, Vec<u8>)> {
    let root = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join(folder);
    let (mut files, mut open) = (Vec::new(), vec![root.clone()]);
    while let Some(path) = open.pop() {
        match std::fs::read_dir(&path) {
            Ok(entries) => open.extend(entries.map(|entry| entry.unwrap().path())),
            Err(_) => files
                .push((path.strip_prefix(&root).unwrap().into(), std::fs::read(&path).unwrap())),
        }
    }
    files.sort();
    files
}

fn write(path: &std::path::Path, bytes: &[u8]) {
    std::fs::create_dir_all(path.parent().unwrap()).unwrap();
    std::fs::write(path, bytes).unwrap();
}
