//! Switches generators to new assets while the engine runs.

use std::sync::Arc;

use futures_channel::oneshot;

use super::{Connection, Kernel};
use crate::model::{DimensionId, Error, Event, guarded};
use crate::ports::{FeatureGenerator, GenerationPause, Generator, Reload};
use crate::sim::protocol::{Action, Job, JobKind, LodMessage, StorageMessage, WorldClock};
use crate::sim::sources::Sources;

#[expect(missing_docs, reason = "`chunkloom::Engine` documents each of these")]
impl Kernel {
    pub async fn reload_assets(&self) -> Result<(), Error> {
        let (connection, reloading) = (self.connection.clone(), self.reloading.clone());
        let (sources, clock) = (self.observed.sources.clone(), self.observed.clock.clone());
        self.block_on(move || {
            let _turn = reloading.lock();
            reload(&connection, &sources, &clock)
        })
        .await
    }

    pub async fn clear_caches(&self) -> Result<(), Error> {
        let sources = self.observed.sources.clone();
        self.block_on(move || {
            guarded(|| sources.generators.all().iter().for_each(|(_, it)| it.clear_caches()))
                .map_err(|panic| Error::Generator(format!("cannot clear the caches: {panic}")))
        })
        .await
    }

    /// Runs `work` on a thread that may block.
    async fn block_on(
        &self,
        work: impl FnOnce() -> Result<(), Error> + Send + 'static,
    ) -> Result<(), Error> {
        let connection = &self.connection;
        connection.lifecycle.check_running()?;
        let (reply, answer) = oneshot::channel();
        connection.host.act(Action::Run(Job::once(JobKind::Disk, connection.now(), |_| {
            reply.send(work()).ok();
            None
        })));
        answer.await.map_err(|_| connection.lifecycle.why_stopped())?
    }
}

fn reload(connection: &Connection, sources: &Sources, clock: &WorldClock) -> Result<(), Error> {
    let Connection { lifecycle, host, .. } = connection;
    let generators = sources.generators.all();
    let switches = prepare(sources, &generators).map_err(|reason| {
        host.act(Action::Emit(Event::AssetsRefused { reason: reason.clone() }));
        Error::Generator(reason)
    })?;
    let ids: Vec<_> = switches.iter().map(|(id, ..)| *id).collect();
    // All stop before any switches, since two dimensions may share their assets.
    let pauses: Vec<_> = switches.iter().map(|(_, generator, _)| generator.pause()).collect();
    lifecycle.check_running()?;
    if !ids.is_empty() {
        connection.send(StorageMessage::NewAssets);
    }
    let switched = guarded(|| {
        switches.into_iter().for_each(|(.., switch)| switch());
        pauses.iter().for_each(GenerationPause::clear_caches);
        // Before chunks are made again, so that none is saved ahead of its assets' record.
        ids.iter().try_for_each(|id| record(sources, *id, clock.time().game_time))
    });
    if let Err(reason) = switched.flatten() {
        lifecycle.check_running()?;
        // Nothing says which assets are in use now, so the engine must not go on.
        let fault = Error::Fault(format!("cannot switch to the new assets: {reason}"));
        lifecycle.fail(fault.clone());
        return Err(fault);
    }
    drop(pauses);
    ids.iter().for_each(|id| connection.send(LodMessage::Resample(*id)));
    let dimensions = ids.iter().map(|id| sources.dimensions.name(*id)).collect();
    host.act(Action::Emit(Event::AssetsReloaded { dimensions }));
    Ok(())
}

fn prepare<'a>(
    sources: &Sources,
    generators: &'a [(DimensionId, Arc<FeatureGenerator>)],
) -> Result<Vec<(DimensionId, &'a FeatureGenerator, Reload<'a>)>, String> {
    let mut switches = Vec::new();
    for (id, generator) in generators {
        let read = || generator.reload(&sources.registry).map_err(|it| it.to_string());
        let switch = guarded(read).flatten().map_err(|reason| {
            format!("cannot reload the assets of the {}: {reason}", sources.dimensions.name(*id))
        })?;
        switches.extend(switch.map(|switch| (*id, &**generator, switch)));
    }
    Ok(switches)
}

fn record(sources: &Sources, id: DimensionId, game_time: u64) -> Result<(), String> {
    let fixed = sources.generators.get(id).ok().filter(|_| sources.dimensions.is_fixed(id));
    let Some(fingerprint) = fixed.and_then(|generator| generator.assets()) else { return Ok(()) };
    let recorded =
        sources.store.record_assets(&sources.dimensions.name(id), &fingerprint, game_time);
    recorded.map_err(|error| error.to_string())
}
