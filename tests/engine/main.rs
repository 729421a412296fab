//! The engine as an embedder sees it, through the public API only.
//!
//! Nothing here depends on speed: a test that needs a tick to be slow stops it at a gate, and
//! time-outs only turn a hang into a failure.

mod assets;
mod blocks;
mod builder;
mod causes;
mod cities;
mod claims;
mod crashes;
mod crowds;
mod data;
mod dimensions;
mod distant_chunks;
mod events;
mod faults;
mod features;
mod feed;
mod generators;
mod handover;
mod heights;
mod horizon;
mod horizon_support;
mod hosting;
mod light;
mod messages;
mod metrics;
mod mobs;
mod panics;
mod reach;
mod rules;
mod schedulers;
mod senses;
mod shutdown;
mod slow_disk;
mod storage;
mod stored_horizon;
mod support;
mod teleports;
mod unreadable;
mod updates;
mod versions;
mod visits;
mod wire;
