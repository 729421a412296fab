//! Switches generators to new assets while the engine runs. All of this blocks.

use crate::env::DimensionId;
use crate::events::Event;
use crate::ports::{Generator, Reload, Stillness};
use crate::runtime::guarded;
use crate::shared::Shared;
use crate::{Error, network};

pub(crate) fn reload(shared: &Shared) -> Result<(), Error> {
    let (_turn, env) = (shared.reloading.lock(), &shared.env);
    let switches = prepare(shared).map_err(|reason| {
        shared.emit(Event::AssetsRefused { reason: reason.clone() });
        Error::Generator(reason)
    })?;
    let ids: Vec<_> = switches.iter().map(|(id, _)| *id).collect();
    // All stop before any switches, since two dimensions may share their assets.
    let still: Vec<_> = ids.iter().map(|id| env.dimension(*id).generator.still()).collect();
    shared.check_running()?;
    shared.has_new_assets.fetch_or(!ids.is_empty(), std::sync::atomic::Ordering::SeqCst);
    let switched = guarded(|| {
        switches.into_iter().for_each(|(_, switch)| switch());
        still.iter().for_each(Stillness::clear_caches);
        // Before chunks are made again, so that none is saved ahead of its assets' record.
        ids.iter().try_for_each(|id| record(shared, *id))
    });
    if let Err(reason) = switched.flatten() {
        shared.check_running()?;
        // Nothing says which assets are in use now, so the engine must not go on.
        let fault = Error::Fault(format!("cannot switch to the new assets: {reason}"));
        shared.fail(fault.clone());
        return Err(fault);
    }
    drop(still);
    ids.iter().for_each(|id| shared.network().send(network::Message::Resample(*id)));
    let dimensions = ids.iter().map(|id| env.dimension(*id).name.clone()).collect();
    shared.emit(Event::AssetsReloaded { dimensions });
    Ok(())
}

pub(crate) fn clear_caches(shared: &Shared) -> Result<(), Error> {
    let env = &shared.env;
    guarded(|| env.dimension_ids().for_each(|id| env.dimension(id).generator.clear_caches()))
        .map_err(|panic| Error::Generator(format!("cannot clear the caches: {panic}")))
}

fn prepare(shared: &Shared) -> Result<Vec<(DimensionId, Reload<'_>)>, String> {
    let (env, mut switches) = (&shared.env, Vec::new());
    for id in env.dimension_ids() {
        let dimension = env.dimension(id);
        let read = || dimension.generator.reload(&env.game.registry).map_err(|it| it.to_string());
        let switch = guarded(read).flatten().map_err(|reason| {
            format!("cannot reload the assets of the {}: {reason}", dimension.name)
        })?;
        switches.extend(switch.map(|switch| (id, switch)));
    }
    Ok(switches)
}

fn record(shared: &Shared, id: DimensionId) -> Result<(), String> {
    let dimension = shared.env.dimension(id);
    let Some(fingerprint) = dimension.generator.assets() else { return Ok(()) };
    let recorded =
        shared.store.record_assets(&dimension.name, &fingerprint, shared.time().game_time);
    recorded.map_err(|error| error.to_string())
}
