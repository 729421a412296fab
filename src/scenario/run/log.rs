//! What a run in real time tells its operator as it goes. One in lockstep says nothing.

use crate::format::text::{printable, span};
use crate::scenario::report::names;
use crate::scenario::script::Input;
use crate::scenario::{Report, Scenario};
use crate::{Clock, Engine};

pub(super) fn start(scenario: &Scenario, engine: &Engine) {
    if scenario.clock == Clock::Realtime {
        tracing::info!(
            scenario = printable(&scenario.name),
            seed = %scenario.seed,
            threads = engine.kernel().options().threads,
            game_time = engine.game_time(),
            "chunkloom {} has started",
            env!("CARGO_PKG_VERSION")
        );
    }
}

/// Of the scripted players, in one line for each tick.
pub(super) fn visits(scenario: &Scenario, inputs: &[Input]) {
    let (mut joined, mut left) = (Vec::new(), Vec::new());
    for input in inputs {
        match input {
            Input::Join { player, .. } => joined.push(&*scenario.player_names()[*player]),
            Input::Leave { player } => left.push(&*scenario.player_names()[*player]),
            _ => {}
        }
    }
    for (players, deed) in [(joined, "joined"), (left, "left")] {
        if !players.is_empty() {
            tracing::info!("{} {deed}", printable(&names(&players)));
        }
    }
}

pub(super) fn stop(report: &Report) {
    if report.clock == Clock::Realtime {
        tracing::info!("stopped after {}", span(report.run.ticks));
    }
}
