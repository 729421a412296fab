//! A view that is rebuilt from a player's feed equals the world.

use std::collections::BTreeMap;

use chunkloom::{
    BlockEntity, Chunk, ChunkPos, Clock, Dimension, EntityId, Feed, FeedEvent, Player, Position,
    Rule,
};

use crate::support::*;

/// What a client would keep. It also checks that each event makes sense after those before.
struct View {
    feed: Feed,
    dimension: Option<Dimension>,
    chunks: BTreeMap<ChunkPos, Chunk>,
    entities: BTreeMap<EntityId, Position>,
    resets: usize,
}

impl View {
    fn of(player: &Player) -> Self {
        let (chunks, entities) = Default::default();
        Self { feed: player.feed(), dimension: None, chunks, entities, resets: 0 }
    }

    /// Returns how many events were waiting.
    fn catch_up(&mut self) -> usize {
        let events: Vec<_> = std::iter::from_fn(|| self.feed.try_next()).collect();
        events.iter().cloned().for_each(|event| self.apply(event));
        events.len()
    }

    fn apply(&mut self, event: FeedEvent) {
        assert!(self.dimension.is_some() || matches!(event, FeedEvent::Reset(_)));
        match event {
            FeedEvent::Reset(dimension) => {
                (self.chunks, self.entities) = Default::default();
                (self.dimension, self.resets) = (Some(dimension), self.resets + 1);
            }
            FeedEvent::ChunkEntered(chunk) => drop(self.chunks.insert(chunk.pos(), *chunk)),
            FeedEvent::ChunkLeft(pos) => assert!(self.chunks.remove(&pos).is_some()),
            FeedEvent::BlockChanged(pos, state) => {
                self.chunks.get_mut(&pos.chunk()).unwrap().set_block(pos, state);
            }
            FeedEvent::EntityAppeared(it) => {
                assert!(self.entities.insert(it.id, it.position).is_none());
            }
            FeedEvent::EntityMoved(id, to) => assert!(self.entities.insert(id, to).is_some()),
            FeedEvent::EntityGone(id) => assert!(self.entities.remove(&id).is_some()),
            other => panic!("{other:?} is not handled"),
        }
    }

    /// Whether it has the 3x3 chunks around `center`, as they are now.
    async fn has_chunks(&self, world: &World, dimension: &Dimension, center: ChunkPos) -> bool {
        let mut equal = self.dimension.as_ref() == Some(dimension) && self.chunks.len() == 9;
        for pos in center.offset(-1, -1).up_to(center.offset(1, 1)) {
            let real = world.chunk(dimension, pos).await.unwrap().digest(world.registry());
            equal &= self.chunks.get(&pos).map(|it| it.digest(world.registry())) == Some(real);
        }
        equal
    }

    /// On the lockstep clock. It takes a tick, whose first task sees what the last tick left.
    async fn check(&mut self, world: &World, player: &Player) {
        self.catch_up();
        let (dimension, me) = (self.dimension.clone().unwrap(), self.entities[&player.id()]);
        assert!(self.has_chunks(world, &dimension, me.chunk()).await);
        let real = world.at(&dimension, me.block()).run(move |context| {
            let near = context.entities_near(me, 64.0);
            let seen = near.filter(|it| it.position.chunk().distance(me.chunk()) <= 1);
            seen.map(|it| (it.id, it.position)).collect()
        });
        assert_eq!(world.outcome(real.unwrap()).await.as_ref(), Ok(&self.entities));
    }
}

#[tokio::test]
async fn view_equals_the_world_after_every_merge_split_and_teleport() {
    let world = World::start(flat().rules(Rule::ALL)).await;
    let players = [world.player("ann", HOME).await, world.player("bob", AWAY).await];
    let mut views = players.each_ref().map(View::of);
    let mut check = async |round: i32| {
        for pos in [HOME, AWAY] {
            world.put(pos.offset(round % 9, 3, -7), ["water", "sand", "air"][round as usize % 3]);
        }
        for (view, player) in views.iter_mut().zip(&players) {
            view.check(&world, player).await;
        }
        views[1].resets
    };
    world.ticks(20).await;
    let [ann, _] = &players;
    for round in 0..4 {
        let bridge = world.merge().await;
        check(round).await;
        world.split(bridge).await;
        check(round + 1).await;
        let near = HOME.offset(16, 0, -16);
        let stops = [(OVERWORLD, near), (OVERWORLD, AWAY), (NETHER, near), (OVERWORLD, HOME)];
        for (dimension, pos) in stops {
            world.outcome(ann.teleport(dimension, pos.foot()).unwrap()).await.unwrap();
            assert_eq!(check(round + 2).await, 1, "only the traveller's view may start over");
        }
    }
    assert!(views[1].entities.len() > 2, "there were no mobs to compare");
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn view_catches_up_in_real_time_after_merges_splits_and_teleports() {
    let world = World::start(flat().clock(Clock::Realtime)).await;
    let (_away, ann) = (world.keep(AWAY, 1), world.player("ann", HOME).await);
    let mut view = View::of(&ann);
    let mut check = async |dimension, pos: chunkloom::BlockPos, text| {
        let written = world.set_block(dimension, pos.offset(9, 0, 0), block(text)).unwrap();
        world.outcome(written).await.unwrap();
        guarded(async {
            while !view.has_chunks(&world, dimension, pos.chunk()).await {
                world.ticks(1).await;
                view.catch_up();
            }
        })
        .await;
        assert_eq!(view.entities, BTreeMap::from([(ann.id(), pos.foot())]));
    };
    let bridge = world.merge().await;
    check(OVERWORLD, HOME, "glass").await;
    world.split(bridge).await;
    check(OVERWORLD, HOME, "stone").await;
    for dimension in [OVERWORLD, NETHER] {
        ann.teleport(dimension, AWAY.foot()).unwrap();
        check(dimension, AWAY, "glass").await;
    }
}

#[tokio::test]
async fn view_follows_a_walk_a_fill_and_a_block_entity() {
    let world = World::start(flat()).await;
    let ann = world.player("ann", HOME).await;
    let mut view = View::of(&ann);
    world.spawn(CRATE, HOME).await;
    for step in (0..8).chain((0..8).rev()) {
        let pos = HOME.offset(step * 7, 0, step * -5);
        ann.move_to(pos.foot()).unwrap();
        world.fill(OVERWORLD, pos, pos.offset(20, step, 3), block("chest")).unwrap();
        world.ticks(1).await;
        view.check(&world, &ann).await;
        world
            .run_at(pos, move |it| it.set_block_entity(pos, BlockEntity::new("minecraft:chest")))
            .await;
        view.check(&world, &ann).await;
        assert!(view.chunks[&pos.chunk()].block_entity(pos).is_some());
    }
    assert_eq!((view.resets, view.entities.len()), (1, 2));
}

#[tokio::test]
async fn reader_that_falls_behind_gets_a_bounded_fresh_start() {
    let world = World::start(flat()).await;
    let ann = world.player("ann", HOME).await;
    let mut view = View::of(&ann);
    world.ticks(1).await;
    view.catch_up();
    for layer in 0..50 {
        let flood = move |context: &mut chunkloom::Context<'_>| {
            for n in 0..1024 {
                context.set_block(HOME.offset(n % 32 - 16, layer, n / 32 - 16), block("glass"));
            }
        };
        world.run_at(HOME, flood).await;
    }
    assert!(view.catch_up() <= 16_384);
    assert_eq!(view.resets, 2);
    view.check(&world, &ann).await;
}

#[tokio::test]
async fn feed_ends_when_it_is_replaced_or_its_player_leaves_or_the_engine_stops() {
    let world = World::start(flat()).await;
    let (ann, bob) = (world.player("ann", HOME).await, world.player("bob", HOME).await);
    let (replaced, stopped) = (ann.feed(), bob.feed());
    world.ticks(1).await;
    let to_end = async |mut feed: Feed| while guarded(feed.next()).await.is_some() {};
    let left = ann.feed();
    world.ticks(1).await;
    to_end(replaced).await;
    ann.leave();
    world.ticks(1).await;
    to_end(left).await;
    to_end(ann.feed()).await;
    world.shutdown().await.unwrap();
    to_end(stopped).await;
}

#[tokio::test]
async fn viewers_who_walk_through_one_crowd_each_see_their_own_part() {
    let builder = flat().rules([Rule::Mobs]).world(|it| it.mobs_per_player = 150);
    let world = World::start(builder).await;
    let mut players = Vec::new();
    for n in 0..4 {
        players.push(world.player(&format!("player {n}"), HOME.offset(n * 11, 0, n * -7)).await);
    }
    world.ticks(60).await;
    let mut views: Vec<_> = players.iter().map(View::of).collect();
    let mut crowded_views = 0;
    for step in 0..30 {
        for (n, player) in (0..).zip(&players) {
            let way = [step * 3 % 50, -step * n, if step % 9 == n { 56 } else { 0 }];
            player.move_to(HOME.offset(way[0] - n * 11, 0, way[1] % 40 + way[2]).foot()).unwrap();
        }
        world.ticks(1).await;
        for (view, player) in views.iter_mut().zip(&players) {
            view.check(&world, player).await;
            crowded_views += usize::from(view.entities.len() > 100);
        }
    }
    assert!(views.iter().all(|view| view.resets == 1));
    assert!(crowded_views >= 30, "only {crowded_views} of 120 views had a crowd");
}
