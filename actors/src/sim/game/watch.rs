//! Which entities one viewer knows, and what it must be told of them.
//!
//! Most of the time it knows just those that were in its view, so the region's [`Sightings`] say
//! all, and it shares their moves with other viewers. It keeps a list of its own only while that is
//! not so: when it has travelled, or has yet to meet some.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashMap;

use super::queue::{DEFER_FROM, Items, Run};
use super::shown::Shown;
use super::sightings::{MovesOfRow, Seen, SharedLists};
use super::{Entity, Scene, Sightings};
use crate::model::{ChunkPos, EntityId, EntityView, Square};

/// How many items wait for a reader before its view starts over.
pub(crate) const CAPACITY: usize = 16_384;
/// A view is built only while fewer than this many items wait.
pub(super) const INTRODUCE_BELOW: usize = CAPACITY / 2;
/// With fewer moves than this in a region, each viewer looks at them all.
const SHARE_FROM: usize = 32;
/// A viewer's part of a much longer list would be copied, and not shared.
const CROSSINGS_PER_RUN: usize = 256;
/// A viewer who meets fewer than one in this many of a region's entities keeps no copy of them all alive.
const COPIED_PER_NEWCOMER: usize = 128;

/// The items of a stream that tells of entities.
pub(super) trait EntityNews: Clone + Send + Sync + 'static {
    fn appeared(view: EntityView, name: Option<&Arc<str>>) -> Self;

    /// `None` if this stream does not tell of such a change.
    fn moved(before: &EntityView, now: &Entity) -> Option<Self>;

    /// What the player `owner` is told when the data of `id` goes from the one to the other.
    fn of_data(_id: EntityId, _data: [&Shown; 2], _owner: EntityId) -> Vec<Self> {
        Vec::new()
    }

    fn shared_moves(sightings: &Sightings) -> &OnceLock<SharedLists<Self>>;
}

pub(super) enum Watch {
    /// It knows the entities that were in this view when the last tick ended.
    InStep(Square),
    Listing(FxHashMap<EntityId, Seen>),
}

impl Default for Watch {
    fn default() -> Self {
        Self::Listing(FxHashMap::default())
    }
}

/// How the entities in a view differ from those that the viewer knew.
#[derive(Default)]
pub(super) struct Turnover {
    /// In order.
    pub(super) gone: Vec<EntityId>,
    /// The slots of the newcomers, for a viewer that is in step.
    pub(super) new: Vec<usize>,
}

fn tell_changes<E: EntityNews>(before: &Seen, now: &Entity, owner: EntityId, out: &mut Items<E>) {
    out.extend(E::moved(&before.view, now));
    if before.has_other_data(now) {
        out.extend(E::of_data(now.id, [&before.data, &now.tracking.shown], owner));
    }
}

fn introduction<E: EntityNews>(
    (Seen { view, data }, name): (&Seen, Option<&Arc<str>>),
    owner: EntityId,
) -> impl Iterator<Item = E> + use<E> {
    std::iter::once(E::appeared(*view, name)).chain(E::of_data(view.id, [&None, data], owner))
}

/// Tells of the entities in `slots`. Many are left to the reader, to pick from a copy of them all.
fn tell_new<E: EntityNews>(
    scene: Scene<'_>,
    slots: Vec<usize>,
    owner: EntityId,
    out: &mut Items<E>,
) {
    let Scene { entities, sightings, .. } = scene;
    if slots.len() < 4 * DEFER_FROM + entities.len() / COPIED_PER_NEWCOMER {
        for entity in slots.into_iter().map(|slot| &entities[slot]) {
            out.extend(introduction((&Seen::of(entity), entity.name()), owner));
        }
        return;
    }
    let copy = || entities.iter().map(|it| (Seen::of(it), it.name().cloned())).collect();
    let all = sightings.copy.get_or_init(copy).clone();
    let introduce = move |slot: usize| introduction((&all[slot].0, all[slot].1.as_ref()), owner);
    out.defer(slots.len(), slots.into_iter().flat_map(introduce));
}

impl Watch {
    /// The viewer leaves the region between two ticks.
    pub(super) fn set_off(&mut self, sightings: &Sightings) {
        if let Self::InStep(view) = self {
            *self = Self::Listing(sightings.last_seen(*view));
        }
    }

    /// Tells of the entities that it knows and still sees.
    pub(super) fn follow<E: EntityNews>(
        &mut self,
        scene: Scene<'_>,
        (owner, view): (EntityId, Square),
        out: &mut Items<E>,
    ) -> Turnover {
        let Scene { entities, sightings, .. } = scene;
        let mut turnover = Turnover::default();
        if let Self::InStep(old) = *self {
            turnover = turnover_between(scene, old, view);
            if !turnover.new.is_empty() && out.len() + turnover.new.len() > INTRODUCE_BELOW {
                turnover = Turnover::default();
                *self = Self::Listing(sightings.last_seen(old));
            }
        }
        match self {
            Self::InStep(old) => {
                tell_of_stayers(scene, owner, [std::mem::replace(old, view), view], out)
            }
            Self::Listing(known) => known.retain(|id, before| {
                let now = entities.slot_of(*id).map(|slot| &entities[slot]);
                let Some(now) = now.filter(|it| view.contains(it.position.chunk())) else {
                    turnover.gone.push(*id);
                    return false;
                };
                tell_changes(&std::mem::replace(before, Seen::of(now)), now, owner, out);
                true
            }),
        }
        turnover.gone.sort_unstable();
        turnover
    }

    /// Tells of the entities that are new to it. It follows [`Self::follow`], or a reset.
    pub(super) fn introduce<E: EntityNews>(
        &mut self,
        (scene, new): (Scene<'_>, Vec<usize>),
        (owner, view): (EntityId, Square),
        out: &mut Items<E>,
    ) {
        let Self::Listing(known) = self else {
            return tell_new(scene, new, owner, out);
        };
        let entities = scene.entities;
        let is_new = |slot: &usize| known.is_empty() || !known.contains_key(&entities[*slot].id);
        let mut new: Vec<_> = entities.index().inside(view).filter(is_new).collect();
        let room = INTRODUCE_BELOW.saturating_sub(out.len());
        if new.len() <= room {
            *self = Self::InStep(view);
        } else {
            let own = new.drain(room..).find(|slot| entities[*slot].id == owner);
            new.extend(own);
            known.extend(new.iter().map(|slot| (entities[*slot].id, Seen::of(&entities[*slot]))));
        }
        tell_new(scene, new, owner, out);
    }
}

/// The places in `sorted` of those whose row `z_of` is one of `view`'s.
fn rows_of<T>(view: Square, sorted: &[T], z_of: impl Fn(&T) -> i32) -> Range<usize> {
    sorted.partition_point(|it| z_of(it) < view.min().z)
        ..sorted.partition_point(|it| z_of(it) <= view.max().z)
}

fn turnover_between(scene: Scene<'_>, old: Square, view: Square) -> Turnover {
    let Scene { entities, sightings, .. } = scene;
    let Sightings { crossings, departures, .. } = sightings;
    let is_in = |area: Square, chunk: Option<ChunkPos>| chunk.is_some_and(|it| area.contains(it));
    let left = departures[rows_of(old, departures, |it| it.from.z)].iter();
    let left = left.filter(|it| old.contains(it.from) && !is_in(view, it.to));
    let came = crossings[rows_of(view, crossings, |it| it.to.z)].iter();
    let came = came.filter(|it| view.contains(it.to) && !is_in(old, it.from));
    let (mut gone, mut new): (Vec<_>, Vec<_>) =
        (left.map(|it| it.id).collect(), came.map(|it| it.slot).collect());
    if old != view {
        let index = entities.index();
        let only_in = |own: Square, other: Square| {
            own.rectangles_minus(other).flat_map(|corners| index.between(corners)).filter_map(
                |slot| {
                    let before = &sightings.before[slot].as_ref()?.view;
                    let has_stayed =
                        before.position.chunk() == index.views()[slot].position.chunk();
                    has_stayed.then_some((slot, before.id))
                },
            )
        };
        gone.extend(only_in(old, view).map(|(_, id)| id));
        new.extend(only_in(view, old).map(|(slot, _)| slot));
    }
    Turnover { gone, new }
}

/// Tells of the entities that were in the `old` view, and are in the new one.
fn tell_of_stayers<E: EntityNews>(
    scene: Scene<'_>,
    owner: EntityId,
    [old, view]: [Square; 2],
    out: &mut Items<E>,
) {
    let Scene { entities, sightings, .. } = scene;
    let stays = |from: ChunkPos, to| old.contains(from) && view.contains(to);
    if sightings.moved.len() + sightings.crossings.len() < SHARE_FROM {
        let within = sightings.moved.iter().map(|(chunk, slot)| ([*chunk; 2], *slot));
        let near = within.chain(crossings(sightings)).filter(|([from, to], _)| stays(*from, *to));
        out.extend(near.filter_map(|(_, slot)| move_of(scene, slot)));
    } else {
        let SharedLists { rows, crossings: (ways, runs) } =
            E::shared_moves(sightings).get_or_init(|| shared_lists(scene));
        tell_rows(rows, [old, view], out);
        let Range { start: mut next, end } = rows_of(view, ways, |[_, to]| to.z);
        while next < end {
            let (run, first) = (next / CROSSINGS_PER_RUN, next % CROSSINGS_PER_RUN);
            let of_run = ways[next..end].iter().take(CROSSINGS_PER_RUN - first);
            let seen = of_run.take_while(|[from, to]| stays(*from, *to)).count();
            if seen > 0 {
                out.share(&runs[run], first..first + seen);
            }
            next += seen.max(1);
        }
    }
    for (_, slot) in sightings.changed.iter().filter(|([from, to], _)| stays(*from, *to)) {
        if let (Some(before), now) = (&sightings.before[*slot], &entities[*slot]) {
            out.extend(E::of_data(now.id, [&before.data, &now.tracking.shown], owner));
        }
    }
}

fn move_of<E: EntityNews>(scene: Scene<'_>, slot: usize) -> Option<E> {
    E::moved(&scene.sightings.before[slot].as_ref()?.view, &scene.entities[slot])
}

/// The slots of the entities that have gone from one chunk to another.
fn crossings(sightings: &Sightings) -> impl Iterator<Item = ([ChunkPos; 2], usize)> {
    sightings.crossings.iter().filter_map(|it| Some(([it.from?, it.to], it.slot)))
}

fn shared_lists<E: EntityNews>(scene: Scene<'_>) -> SharedLists<E> {
    let mut within = scene.sightings.moved.clone();
    within.sort_unstable_by_key(|(chunk, _)| (chunk.z, chunk.x));
    let rows = within.chunk_by(|one, other| one.0.z == other.0.z).map(|row| {
        let moves = row.iter().filter_map(|(chunk, slot)| Some((chunk.x, move_of(scene, *slot)?)));
        let (xs, moves) = moves.unzip();
        MovesOfRow { z: row[0].0.z, xs, moves: Run::new(moves) }
    });
    let across = crossings(scene.sightings);
    let (ways, moves): (_, Vec<_>) =
        across.filter_map(|(way, slot)| Some((way, move_of(scene, slot)?))).unzip();
    let runs = moves.chunks(CROSSINGS_PER_RUN).map(|moves| Run::new(moves.to_vec()));
    SharedLists { rows: rows.collect(), crossings: (ways, runs.collect()) }
}

/// Tells of the moves within the chunks that are in both views.
fn tell_rows<E: Clone>(rows: &[MovesOfRow<E>], [old, view]: [Square; 2], out: &mut Items<E>) {
    let low = ChunkPos::new(old.min().x.max(view.min().x), old.min().z.max(view.min().z));
    let high = ChunkPos::new(old.max().x.min(view.max().x), old.max().z.min(view.max().z));
    let from_first = rows[rows.partition_point(|row| row.z < low.z)..].iter();
    for MovesOfRow { xs, moves, .. } in
        from_first.take_while(|row| row.z <= high.z && low.x <= high.x)
    {
        out.share(moves, xs.partition_point(|x| *x < low.x)..xs.partition_point(|x| *x <= high.x));
    }
}
