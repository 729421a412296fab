//! How the global actor leads a lockstep tick, and the last rounds before a shutdown.
//!
//! Regions keep what they send in [`Shared`]'s trays. Between the stages, when nothing moves,
//! it is sorted and sent on. So even the ids of regions are the same from run to run.

use std::collections::BTreeMap;

use super::actor::Global;
use crate::Error;
use crate::env::DimensionId;
use crate::post::Post;
use crate::region::Stage;
use crate::regioniser::Message;
use crate::settings::Clock;
use crate::stats::Statistics;

/// Tasks may send more tasks at shutdown, and this ends a chain that would not end itself.
const MAX_LAST_ROUNDS: u32 = 16;

impl Global {
    pub(super) async fn step(&mut self) -> Result<(), Error> {
        self.shared.check_running()?;
        self.round(None).await;
        // Within the step and in order, so that a rejoin races with nothing that the caller does.
        let mut departed = self.shared.take_departed();
        departed.sort_by(|one, other| one.player.name.cmp(&other.player.name));
        departed.into_iter().for_each(|player| self.see_out(player));
        self.shared.check_fault()?;
        self.time.advance(self.shared.env.seed);
        self.shared.set_time(self.time);
        self.shared.stats.note_peaks();
        self.autosave();
        Ok(())
    }

    pub(super) async fn wind_down(&mut self) -> Statistics {
        self.shared.start_stepping();
        // The last rounds stand for the next tick, which only the lockstep clock shows already.
        if self.shared.env.clock == Clock::Realtime {
            self.time.advance(self.shared.env.seed);
        }
        self.broadcast(|| Message::StopClocks).await;
        self.send_reports().await;
        self.shared.stats.note_peaks();
        let regions = self.shared.stats.read().regions;
        for round in 0..MAX_LAST_ROUNDS {
            self.round(Some(round)).await;
            if !self.shared.has_posts() || self.shared.check_fault().is_err() {
                break;
            }
        }
        Statistics { regions, ..self.shared.stats.read() }
    }

    async fn round(&mut self, last_round: Option<u32>) {
        self.send_posts().await;
        self.run_tasks(last_round.map_or(0, |round| round + 1));
        self.broadcast(|| Message::Stage(Stage::Inputs { last_round })).await;
        self.send_reports().await;
        self.broadcast(|| Message::Stage(Stage::Tick { last_round })).await;
        self.send_reports().await;
    }

    pub(super) async fn broadcast(&mut self, message: impl Fn() -> Message) {
        self.shared.env.dimension_ids().for_each(|id| self.shared.regioniser(id).send(message()));
        self.shared.activity.settled().await;
    }

    async fn send_posts(&mut self) {
        let mut posts = self.shared.take_posts();
        posts.sort_by_key(|(stamp, _)| *stamp);
        let mut mail = Vec::new();
        for (_, post) in posts {
            match post {
                Post::Place(dimension, item) => mail.push((dimension, Message::Mail(item))),
                Post::Global(task) => self.accept(task, 0),
                other => self.shared.dispatch(other),
            }
        }
        self.send_by_dimension(mail).await;
    }

    async fn send_reports(&mut self) {
        let mut reports = self.shared.take_reports();
        reports.sort_by_key(|(_, report)| report.region);
        let (mut messages, mut mail) = (Vec::new(), Vec::new());
        for (dimension, mut report) in reports {
            mail.extend(report.mail.drain(..).map(|(to, item)| (to, Message::Mail(item))));
            messages.push((dimension, Message::Report(report)));
        }
        messages.append(&mut mail);
        self.send_by_dimension(messages).await;
    }

    /// One dimension at a time, because they draw region ids from one count.
    async fn send_by_dimension(&mut self, messages: Vec<(DimensionId, Message)>) {
        let mut grouped = BTreeMap::<_, Vec<_>>::new();
        for (dimension, message) in messages {
            grouped.entry(dimension).or_default().push(message);
        }
        for (dimension, messages) in grouped {
            messages
                .into_iter()
                .for_each(|message| self.shared.regioniser(dimension).send(message));
            self.shared.activity.settled().await;
        }
    }
}
