//! Builds: starting them, taking their results, and doing them again when the world has changed.

use std::sync::{Arc, Weak};

use super::{Step, TileScheduler, offer};
use crate::model::view::{MAX_TILE_LEVEL, TileKey, tile_of};
use crate::model::{Area, BatchPos, DimensionId};
use crate::ports::{FastPath, Piece};
use crate::sim::protocol::{BatchKey, BatchNews, BuildKey, Form, Interest, Reply};
use crate::sim::sources::TileParts;

const MAX_BUILD_TRIES: u32 = 3;

pub(super) struct Building {
    /// It has changed since the build began.
    is_outdated: bool,
    tries: u32,
    interest: Weak<()>,
    maps: Vec<(Reply<Result<Piece, String>>, Interest)>,
}

impl TileScheduler {
    pub(in crate::sim::lod) fn hear(&mut self, key: BatchKey, news: BatchNews, is_settled: bool) {
        let (dimension, batch) = key;
        let progress = &mut self.progress[dimension];
        progress.settled.insert_batch(batch, if is_settled { u16::MAX } else { 0 });
        if news != BatchNews::Failed {
            progress.finish(batch);
        }
        for tile in (0..=MAX_TILE_LEVEL).map(|level| tile_of(batch, level)) {
            let build = BuildKey { dimension, tile, form: Form::Tile };
            if self.completes_order(build) || news == BatchNews::Refreshed {
                self.unrefined.remove(&build);
                self.invalidate(build);
            } else {
                self.refine(build);
            }
            self.invalidate(BuildKey { form: Form::MapTile, ..build });
        }
        let in_dimension =
            self.clients.iter_mut().filter(|(_, it)| it.request.dimension == dimension);
        for (id, client) in in_dimension.filter(|_| news != BatchNews::Finished) {
            if client.outdated.as_mut().is_some_and(|outdated| outdated.remove(&batch)) {
                self.to_serve.insert(*id);
            }
        }
        // An edit's light can reach into the batches around it.
        let reach = i32::from(news == BatchNews::Refreshed);
        for (dx, dz) in (-reach..=reach).flat_map(|dx| (-reach..=reach).map(move |dz| (dx, dz))) {
            self.invalidate_chunks((dimension, BatchPos::new(batch.x + dx, batch.z + dz)));
        }
    }

    pub(super) fn invalidate_chunks(&mut self, (dimension, batch): BatchKey) {
        for form in [Form::Chunks, Form::OwnChunks] {
            self.invalidate(BuildKey { dimension, tile: tile_of(batch, 0), form });
        }
    }

    /// Has the tiles that may hold samples built again, when they are next wanted.
    pub(in crate::sim::lod) fn resample(&mut self, dimension: DimensionId) {
        let known = self.cache.builds().chain(self.building.keys().copied());
        let stale = known.filter(|it| it.dimension == dimension && !it.form.is_full());
        Vec::from_iter(stale).into_iter().for_each(|build| self.invalidate(build));
    }

    /// Generation has left `area`, so tiles may be waiting in vain for a batch there.
    pub(super) fn refine_within(&mut self, dimension: DimensionId, area: Area) {
        let waiting = self.unrefined.iter().filter(|(build, _)| build.dimension == dimension);
        let waiting = waiting.filter(|(_, batch)| area.chunks_in(**batch) != 0);
        Vec::from_iter(waiting.map(|(build, _)| *build)).into_iter().for_each(|it| self.refine(it));
    }

    /// Has `build` done again, unless it is wanted and more of its batches are coming.
    fn refine(&mut self, build: BuildKey) {
        let progress = &self.progress[build.dimension];
        let known = self.unrefined.remove(&build).filter(|batch| progress.is_coming(*batch));
        let is_wanted = self.clients.values().any(|client| client.wants(build));
        match is_wanted.then(|| known.or_else(|| progress.coming_in(build.tile))).flatten() {
            Some(batch) => drop(self.unrefined.insert(build, batch)),
            None => self.invalidate(build),
        }
    }

    pub(super) fn invalidate(&mut self, build: BuildKey) {
        self.cache.remove(build);
        self.building.entry(build).and_modify(|building| building.is_outdated = true);
        if build.form == Form::MapTile {
            return;
        }
        for (id, client) in self.clients.iter_mut().filter(|(_, client)| client.wants(build)) {
            client.queue(build.tile);
            self.to_serve.insert(*id);
        }
    }

    /// `None` if it is not being built.
    pub(super) fn join_build(&self, build: BuildKey) -> Option<Interest> {
        // One that was cancelled comes back as such, and is then started anew.
        Some(self.building.get(&build)?.interest.upgrade().unwrap_or_default())
    }

    /// Without samples a tile waits for all its batches that are coming.
    pub(super) fn try_build(&mut self, build: BuildKey) -> Option<Interest> {
        let BuildKey { dimension, tile, form } = build;
        let progress = &self.progress[dimension];
        if form.is_full() || self.fast_path(dimension) == FastPath::None {
            // Whole chunks are read where they are, so stored ones need not wait for their tile.
            let is_stored = form.is_full() && progress.is_stored(BatchPos::new(tile.x, tile.z));
            let coming = progress.coming_in(tile).filter(|_| !(is_stored && self.settings.paused));
            self.unrefined.extend(coming.filter(|_| tile.level > 0).map(|batch| (build, batch)));
            let is_empty = !is_stored && progress.finished.batches_in(tile).next().is_none();
            if coming.is_some() || is_empty {
                return None;
            }
        }
        Some(self.begin_build(build))
    }

    fn begin_build(&mut self, build: BuildKey) -> Interest {
        let interest = Interest::default();
        let (weak, maps) = (Arc::downgrade(&interest), Vec::new());
        self.run_build(build, Building { is_outdated: false, tries: 1, interest: weak, maps });
        interest
    }

    fn run_build(&mut self, build: BuildKey, building: Building) {
        let BuildKey { dimension, tile, form } = build;
        let (progress, interest) = (&self.progress[dimension], building.interest.clone());
        self.steps.push(if form.is_full() {
            Step::BuildChunks(build, interest)
        } else {
            let parts = TileParts {
                finished: progress.finished.batches_in(tile).collect(),
                unknown: progress.unknown_in(tile).collect(),
                samples: FastPath::None
                    != match form {
                        Form::MapTile => self.sources.fast_path(dimension),
                        _ => self.fast_path(dimension),
                    },
            };
            Step::BuildTile(build, parts, interest)
        });
        self.building.insert(build, building);
    }

    /// Answers with the tile as it is known now, and has what it lacks made for the next time.
    pub(in crate::sim::lod) fn map_tile(
        &mut self,
        (dimension, tile): (DimensionId, TileKey),
        reply: Reply<Result<Piece, String>>,
    ) {
        let build = BuildKey { dimension, tile, form: Form::MapTile };
        self.steps.push(Step::Order(build, self.progress[dimension].open_stored_in(tile), None));
        if let Some(pieces) = self.cache.get(build) {
            return self.steps.push(Step::Answer(reply, Ok(pieces[0].clone())));
        }
        let interest = self.join_build(build).unwrap_or_else(|| self.begin_build(build));
        self.building.entry(build).and_modify(|building| building.maps.push((reply, interest)));
    }

    pub(in crate::sim::lod) fn cancelled(&mut self, build: BuildKey) {
        self.building.entry(build).and_modify(|building| building.is_outdated = true);
        self.built(build, None);
    }

    /// `None` if tiles were lost: those are made again, which invalidates the build.
    pub(in crate::sim::lod) fn built(
        &mut self,
        build: BuildKey,
        result: Option<Result<Vec<Piece>, String>>,
    ) {
        let Some(building) = self.building.remove(&build) else { return };
        if matches!(result, Some(Err(_))) && building.tries < MAX_BUILD_TRIES {
            let tries = building.tries + 1;
            return self.run_build(build, Building { is_outdated: false, tries, ..building });
        }
        for (reply, _) in building.maps {
            let answer = result.clone().unwrap_or_else(|| Err("it is being made again".to_owned()));
            self.steps.push(Step::Answer(reply, answer.map(|mut pieces| pieces.remove(0))));
        }
        let pieces: Arc<[Piece]> = match result {
            Some(Ok(pieces)) => {
                self.failed.remove(&build);
                pieces.into()
            }
            Some(Err(reason)) if build.form != Form::MapTile => {
                self.note_failure(build, reason);
                Arc::default()
            }
            _ => Arc::default(),
        };
        for (id, client) in self.clients.iter_mut().filter(|(_, client)| client.wants(build)) {
            if client.awaited.remove(&build.tile).is_some() {
                offer(*id, client, &pieces, &mut self.steps);
                client.parked.extend(pieces.is_empty().then_some(build.tile));
                self.to_serve.insert(*id);
            }
        }
        // Even an outdated build is sent, or a place that always changes would never arrive.
        if building.is_outdated {
            self.invalidate(build);
        } else if !pieces.is_empty() {
            self.cache.insert(build, pieces);
        }
    }

    fn note_failure(&mut self, build: BuildKey, reason: String) {
        if !std::mem::replace(&mut self.is_retry_due, true) {
            tracing::warn!(reason, "distant terrain cannot be built, and will be tried again");
            self.steps.push(Step::RetryLater);
        }
        self.failed.insert(build, reason);
    }

    /// Has the builds that failed tried again, if they are still wanted.
    pub(in crate::sim::lod) fn retry(&mut self) {
        self.is_retry_due = false;
        self.failed.retain(|build, _| self.clients.values().any(|client| client.wants(*build)));
        Vec::from_iter(self.failed.keys().copied()).into_iter().for_each(|it| self.invalidate(it));
    }

    /// Why a client lacks something that it wants, if that could not be built.
    pub(in crate::sim::lod) fn failure(&self) -> Option<&String> {
        let is_wanted = |build| self.clients.values().any(|client| client.wants(build));
        self.failed.iter().find_map(|(build, reason)| is_wanted(*build).then_some(reason))
    }
}
