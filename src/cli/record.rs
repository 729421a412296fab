//! `chunkloom record`.

use std::process::ExitCode;
use std::time::{Duration, Instant};

use jiff::Timestamp;
use rustc_hash::{FxHashMap, FxHashSet};
use tokio::time::MissedTickBehavior;

use super::args::RecordArgs;
use super::movement_log::MovementLog;
use super::pseudonyms::Pseudonyms;
use super::{CliError, files, output, signals};
use crate::format::text::{counted, printable, without_secrets};
use crate::net::positions::{self, PollError, Sighting, Source};
use crate::scenario::check_name;

/// For how long a new recording tries a server that has never answered.
const PATIENCE: Duration = Duration::from_secs(10);
/// In a log, a silence longer than this is a leave unless its `gap` says otherwise.
const USUAL_GAP: Duration = Duration::from_secs(30);
/// Who comes back within this long gets a mark, so that a longer `gap` does not join the visits.
const MEMORY: Duration = Duration::from_secs(600);

struct Recording {
    log: MovementLog,
    pseudonyms: Option<Pseudonyms>,
    /// The poll in which each player was last seen, and its time.
    last_seen: FxHashMap<String, (u64, Instant)>,
    polls: u64,
    rows: u64,
    /// Whether the next rows follow a gap.
    is_blind: bool,
    last_failure: Option<PollError>,
    has_warned: bool,
}

pub(super) fn record(args: &RecordArgs) -> Result<ExitCode, CliError> {
    let address =
        printable(&without_secrets(args.source.split(['?', '#']).next().unwrap_or_default()));
    let refusal = |PollError { cause, advice }| {
        let advice = advice.unwrap_or("check the address, and that the server is up");
        CliError::input(format!("cannot record {address}: {}", without_secrets(&cause)), advice)
    };
    let source = positions::source(&args.source).map_err(refusal)?;
    files::check("--out", &args.out, &[])?;
    if args.every >= USUAL_GAP {
        output::note(
            &"warning: rows 30 s or more apart do not show how players group; use --every 5s",
        );
    }
    let key_file = args
        .pseudonyms
        .clone()
        .map(|own| own.unwrap_or_else(|| args.out.with_added_extension("key")));
    let new_key = key_file.as_deref().filter(|it| !it.exists());
    let pseudonyms = key_file.as_deref().map(Pseudonyms::of_key_file).transpose()?;
    let was_there = args.out.exists();
    let fingerprint = pseudonyms.as_ref().map(Pseudonyms::fingerprint);
    // A key that was made just now would be in the way of the right one.
    let forget_key = |_: &CliError| _ = new_key.map(std::fs::remove_file);
    let log = MovementLog::open(&args.out, fingerprint.as_deref()).inspect_err(forget_key)?;
    let mut recording = Recording {
        is_blind: !log.is_new,
        log,
        pseudonyms,
        last_seen: FxHashMap::default(),
        polls: 0,
        rows: 0,
        last_failure: None,
        has_warned: false,
    };

    let runtime = signals::runtime()?;
    let ended = runtime.block_on(async {
        let stop = signals::stop_request()?;
        tokio::select! {
            ended = recording.follow(source, args.every, &address) => ended,
            () = tokio::time::sleep(args.duration.unwrap_or(Duration::MAX)) => Ok(()),
            () = stop => Ok(()),
        }
    });
    // A request may still be waiting for its answer.
    runtime.shutdown_background();
    ended?;
    if recording.polls == 0 {
        if !was_there {
            std::fs::remove_file(&args.out).ok();
        }
        let silence = PollError { cause: "it has not answered".to_owned(), advice: None };
        return Err(refusal(recording.last_failure.unwrap_or(silence)));
    }
    let (rows, polls) = (counted(recording.rows, "row"), counted(recording.polls, "poll"));
    let file = printable(&args.out.to_string_lossy());
    output::print(&format_args!("{file}: {rows} added, from {polls}\n"))?;
    Ok(ExitCode::SUCCESS)
}

impl Recording {
    /// It ends if the file cannot be written, or if a new recording's server has never answered.
    async fn follow(
        &mut self,
        mut source: Box<dyn Source>,
        every: Duration,
        address: &str,
    ) -> Result<(), CliError> {
        let (began, mut timer) = (Instant::now(), tokio::time::interval(every));
        timer.set_missed_tick_behavior(MissedTickBehavior::Skip);
        loop {
            timer.tick().await;
            let polled = tokio::task::spawn_blocking(move || (source.poll(), source)).await;
            let answer;
            (answer, source) = polled.map_err(|error| CliError::Fault(error.to_string()))?;
            match answer {
                Ok(sightings) => {
                    if self.last_failure.take().is_some() || self.polls == 0 {
                        tracing::info!(
                            players = sightings.len(),
                            "recording {} at {address}",
                            source.kind()
                        );
                    }
                    self.add(sightings)?;
                }
                Err(error) => {
                    let is_hopeless = error.advice.is_some() || began.elapsed() >= PATIENCE;
                    let cause = printable(&without_secrets(&error.cause));
                    let before = self.last_failure.replace(error);
                    if self.polls == 0 && self.log.is_new && is_hopeless {
                        return Ok(());
                    }
                    if before.is_none() {
                        tracing::warn!("no positions from {address}: {cause}; it goes on trying");
                    }
                    self.is_blind |= self.polls > 0;
                }
            }
        }
    }

    fn add(&mut self, sightings: Vec<Sighting>) -> Result<(), CliError> {
        let (time, mut names) = (Timestamp::now(), FxHashSet::default());
        if std::mem::take(&mut self.is_blind) {
            self.log.add_gap(time, None);
            self.last_seen.clear();
        }
        self.polls += 1;
        self.last_seen.retain(|_, (_, at)| at.elapsed() < MEMORY);
        for Sighting { player, world, position } in sightings {
            if check_name(&player).is_err() || !position.is_in_bounds() {
                if !std::mem::replace(&mut self.has_warned, true) {
                    tracing::warn!("players whose name or position cannot be are left out");
                }
                continue;
            }
            let player =
                self.pseudonyms.as_ref().map_or(player.trim().to_owned(), |it| it.of(&player));
            if !names.insert(player.clone()) {
                continue;
            }
            let before = self.last_seen.insert(player.clone(), (self.polls, Instant::now()));
            if before.is_some_and(|(poll, _)| poll + 1 < self.polls) {
                self.log.add_gap(time, Some(&player));
            }
            self.log.add_row(time, &player, world_name(&world), position);
            self.rows += 1;
        }
        self.log.write()
    }
}

/// `world` as it is if a log can name a dimension so, and else as near to that as can be.
fn world_name(world: &str) -> String {
    if world.parse::<i64>().is_err() && crate::scenario::dimension_named(world).is_ok() {
        return world.trim().to_owned();
    }
    let plain = |c: char| if c.is_ascii_alphanumeric() { c } else { '_' };
    let start: String = world.chars().take(40).map(plain).collect();
    format!("{start}-{:04x}", chunkloom_actors::model::hash::of_bytes(world.as_bytes()) as u16)
}
