//! One event, with a sentence that tells it.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use serde::Serialize;

use crate::{Cause, CauseKind, Dimension, Event, RegionId};

#[derive(Clone, Serialize)]
pub(crate) struct Entry {
    tick: u64,
    #[serde(flatten)]
    subject: Subject,
    #[serde(skip_serializing_if = "Option::is_none")]
    dimension: Option<Dimension>,
    #[serde(flatten)]
    place: Option<EventPlace>,
    text: String,
}

#[derive(Clone, Serialize)]
struct EventPlace {
    x: i32,
    z: i32,
}

#[derive(Clone, Serialize)]
#[serde(tag = "event", rename_all = "snake_case")]
pub(crate) enum Subject {
    RegionCreated { region: RegionId },
    RegionEnded { region: RegionId },
    RegionsMerged { survivor: RegionId, absorbed: RegionId, cause: Cause },
    RegionSplit { region: RegionId, parts: Vec<RegionId>, cause: Cause },
    RegionFailed { region: RegionId, reason: String, halted: bool },
    RegionHung { region: RegionId, phase: String },
    CallPanicked { name: String, reason: String },
    PlayerJoined { player: Arc<str>, region: RegionId },
    PlayerChangedDimension { player: Arc<str>, region: RegionId },
    PlayerLeft { player: Arc<str> },
    AssetsReloaded { dimensions: Vec<Dimension> },
    AssetsRefused { reason: String },
    Missed { count: u64 },
}

impl Entry {
    pub(crate) fn new(tick: u64, subject: Subject, dimension: Option<Dimension>) -> Self {
        let place = match &subject {
            Subject::RegionsMerged { cause, .. } | Subject::RegionSplit { cause, .. } => {
                Some(EventPlace { x: cause.x, z: cause.z })
            }
            _ => None,
        };
        let text = subject.sentence(dimension.as_ref().map_or("world", Dimension::name));
        Self { tick, subject, dimension, place, text }
    }

    /// Where only some entries can be kept, those of each rank have room of their own.
    pub(in crate::observe) fn rank(&self) -> usize {
        match self.subject {
            Subject::RegionFailed { halted: true, .. } | Subject::RegionHung { .. } => 2,
            Subject::RegionFailed { .. }
            | Subject::CallPanicked { .. }
            | Subject::AssetsRefused { .. } => 1,
            _ => 0,
        }
    }
}

impl Subject {
    fn sentence(&self, dimension: &str) -> String {
        match self {
            Self::RegionCreated { region } => format!("Region {region} started in the {dimension}"),
            Self::RegionEnded { region } => format!("Region {region} ended"),
            Self::RegionsMerged { survivor, absorbed, cause } => {
                format!("Region {survivor} absorbed {absorbed}{}", because(cause, true))
            }
            Self::RegionSplit { region, parts, cause } => {
                format!("Region {region} split off {}{}", listed(parts), because(cause, false))
            }
            Self::RegionFailed { region, reason, halted } => {
                let outcome = if *halted { "halted" } else { "restarted" };
                format!("Region {region} failed and {outcome}: {reason}")
            }
            Self::RegionHung { region, phase } => format!("Region {region} is hung, in {phase}"),
            Self::CallPanicked { name, reason } => format!("A panic in {name}: {reason}"),
            Self::PlayerJoined { player, region } => format!("{player} joined, in region {region}"),
            Self::PlayerChangedDimension { player, .. } => {
                format!("{player} teleported to the {dimension}")
            }
            Self::PlayerLeft { player } => format!("{player} left"),
            Self::AssetsReloaded { dimensions } if dimensions.is_empty() => {
                "No dimension has assets to reload".to_owned()
            }
            Self::AssetsReloaded { dimensions } => {
                format!("The assets of the {} were reloaded", listed(dimensions))
            }
            Self::AssetsRefused { reason } => format!("The old assets stay: {reason}"),
            Self::Missed { count } => format!("{count} events came too fast to be recorded"),
        }
    }
}

fn because(Cause { kind, player, x, z, others, .. }: &Cause, merges: bool) -> String {
    let deed = match (kind, merges) {
        (CauseKind::Joined, _) => "joined at",
        (CauseKind::Moved, true) => "moved to",
        (CauseKind::Moved, false) => "moved away from",
        (CauseKind::Teleported, true) => "teleported to",
        (CauseKind::Teleported, false) => "teleported away from",
        (CauseKind::Left, _) => "left at",
        (CauseKind::Work, true) => "loaded",
        (CauseKind::Work, false) => "let go of",
        _ => return String::new(),
    };
    let neighbours = match (others.len(), merges) {
        (0, _) => String::new(),
        (1, true) => format!(", near {}", others[0]),
        (1, false) => format!(", parting from {}", others[0]),
        (_, true) => format!(", linking {}", listed(others)),
        (_, false) => format!(", parting {}", listed(others)),
    };
    format!(": {} {deed} {x}, {z}{neighbours}", player.as_deref().unwrap_or("a task"))
}

/// `a`, `a and b`, `a, b and c`, or the first few and how many more.
fn listed(items: &[impl ToString]) -> String {
    let mut words: Vec<_> = items.iter().take(4).map(ToString::to_string).collect();
    words.extend((items.len() > 4).then(|| format!("{} more", items.len() - 4)));
    match words.split_last() {
        Some((last, most)) if !most.is_empty() => format!("{} and {last}", most.join(", ")),
        _ => words.concat(),
    }
}

/// Turns the engine's events into entries. It remembers where each player is.
#[derive(Default)]
pub(crate) struct EventDescriber(FxHashMap<Arc<str>, Dimension>);

impl EventDescriber {
    pub(crate) fn describe(&mut self, tick: u64, event: Event) -> Option<Entry> {
        let (subject, dimension) = match event {
            Event::RegionCreated { region, dimension, .. } => {
                (Subject::RegionCreated { region }, Some(dimension))
            }
            Event::RegionEnded { region, .. } => (Subject::RegionEnded { region }, None),
            Event::RegionsMerged { survivor, absorbed, dimension, cause, .. } => {
                (Subject::RegionsMerged { survivor, absorbed, cause }, Some(dimension))
            }
            Event::RegionSplit { region, parts, dimension, cause, .. } => {
                (Subject::RegionSplit { region, parts, cause }, Some(dimension))
            }
            Event::RegionFailed { region, reason, halted, .. } => {
                (Subject::RegionFailed { region, reason, halted }, None)
            }
            Event::RegionHung { region, phase, .. } => {
                (Subject::RegionHung { region, phase }, None)
            }
            Event::CallPanicked { name, dimension, chunk, reason, .. } => {
                let entry =
                    Entry::new(tick, Subject::CallPanicked { name, reason }, Some(dimension));
                let middle = chunk.block(8, 0, 8);
                return Some(Entry {
                    place: Some(EventPlace { x: middle.x, z: middle.z }),
                    ..entry
                });
            }
            Event::PlayerMoved { name: player, dimension, from, to: region, .. } => {
                let subject = match self.0.insert(player.clone(), dimension.clone()) {
                    _ if from.is_none() => Subject::PlayerJoined { player, region },
                    Some(before) if before != dimension => {
                        Subject::PlayerChangedDimension { player, region }
                    }
                    _ => return None,
                };
                (subject, Some(dimension))
            }
            Event::PlayerLeft { name, .. } => {
                let dimension = self.0.remove(&name);
                (Subject::PlayerLeft { player: name }, dimension)
            }
            Event::AssetsReloaded { dimensions, .. } => {
                (Subject::AssetsReloaded { dimensions }, None)
            }
            Event::AssetsRefused { reason, .. } => (Subject::AssetsRefused { reason }, None),
            Event::Missed { count, .. } => (Subject::Missed { count }, None),
            _ => return None,
        };
        Some(Entry::new(tick, subject, dimension))
    }
}
