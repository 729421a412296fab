//! A view that is rebuilt from a player's updates is what that player may know of the world.

use std::collections::BTreeMap;

use chunkloom::{
    Audience, BlockEntity, BlockPos, BlockState, Chunk, ChunkPos, ChunkSnapshot, ClientMove,
    Context, Data, DataChange, EntityId, EntityView, Facing, Player, PlayerUpdate, PlayerUpdates,
    Random, Rule, Tag, Terrain, UpdateRun, Vector,
};
use serde::{Deserialize, Serialize};

use crate::support::*;

#[derive(Serialize, Deserialize)]
struct Secret(u32);

impl Data for Secret {
    const KEY: &'static str = "test:secret";
}

fn read(updates: &mut PlayerUpdates) -> Vec<PlayerUpdate> {
    std::iter::from_fn(|| updates.try_next()).collect()
}

/// One word for each update but those of chunks.
fn words(updates: &mut PlayerUpdates) -> String {
    let change = |change: DataChange| match change {
        DataChange::Set(value) => format!("{}={}", &value.key()[5..], value.bytes()[0]),
        DataChange::Removed(key) => format!("-{}", &key[5..]),
    };
    let word = |update| match update {
        PlayerUpdate::BlockChanged(..) => Some("block".to_owned()),
        PlayerUpdate::BlockEntityChanged(_, it) => Some(format!("{:?}", it.data.keys())),
        PlayerUpdate::EntityAppeared(_, name) => {
            Some(format!("+{}", name.as_deref().unwrap_or("?")))
        }
        PlayerUpdate::EntityGone(_) => Some("gone".to_owned()),
        PlayerUpdate::EntityData(_, it) => Some(change(it)),
        PlayerUpdate::ChunkData(_, it) => Some(format!("chunk:{}", change(it))),
        PlayerUpdate::GlobalData(it) => Some(format!("global:{}", change(it))),
        PlayerUpdate::Event(value) => {
            Some(format!("!{}", value.get::<Count>().unwrap().unwrap().0))
        }
        PlayerUpdate::ChunkEntered(_) => Some("chunk".to_owned()),
        PlayerUpdate::TickEnded { tick, .. } => Some(format!("@{tick}")),
        _ => None,
    };
    read(updates).into_iter().filter_map(word).collect::<Vec<_>>().join(" ")
}

/// Ann and Bob at home, and Cy far away, each with nothing left to read. The next tick is the 4th.
async fn three(builder: chunkloom::Builder) -> (World, EntityId, [PlayerUpdates; 3]) {
    let world = World::start(builder).await;
    let players = [
        world.player("ann", HOME).await,
        world.player("bob", HOME).await,
        world.player("cy", AWAY).await,
    ];
    let mut all = players.each_ref().map(Player::updates);
    world.ticks(1).await;
    let first = all.each_mut().map(words);
    assert!(first[0].contains("+bob") && first[2].ends_with("chunk +cy @3"), "{first:?}");
    (world, players[0].id(), all)
}

#[tokio::test]
async fn data_reaches_its_audience_and_nobody_else() {
    let (world, ann, mut all) =
        three(flat().show::<Count>(Audience::Viewers).show::<Secret>(Audience::Owner)).await;
    world
        .global()
        .run(|it| *it.data_mut() = chunkloom::DataMap::default().with(Count(5)).with(Secret(6)))
        .unwrap();
    let set = |it: &mut chunkloom::Entity, context: &mut Context<'_>| {
        it.data_mut().insert(Count(1));
        it.data_mut().insert(Secret(2));
        context.update_chunk_data(|count: &mut Count| count.0 = 3);
    };
    world.run_on(ann, set).await;
    world.run_on(ann, set).await;
    world.run_on(ann, |it, _| it.data_mut().remove::<Count>()).await;
    assert_eq!(
        all.each_mut().map(words),
        [
            "count=1 secret=2 chunk:count=3 global:count=5 @4 @5 -count @6",
            "count=1 chunk:count=3 global:count=5 @4 @5 -count @6",
            "global:count=5 @4 @5 @6"
        ]
    );
}

#[tokio::test]
async fn events_come_in_order_with_the_changes_around_them() {
    let (world, ann, mut all) = three(flat()).await;
    let told = world.run_at(HOME, move |context| {
        context.tell(ann, &Count(1))?;
        context.set_block(HOME, block("stone"));
        let id = context.spawn(CRATE, HOME.foot(), Default::default())?;
        context.announce(HOME, &Count(2))?;
        context.set_block(HOME, block("dirt"));
        context.tell(ann, &Count(3))?;
        assert!(context.announce(AWAY, &Count(4)).is_err() && context.tell(id, &Count(5)).is_err());
        Ok::<_, chunkloom::Error>(())
    });
    told.await.unwrap();
    assert_eq!(
        all.each_mut().map(words),
        ["+? !1 block !2 block !3 @4", "+? block !2 block @4", "@4"]
    );
}

#[tokio::test]
async fn a_chest_keeps_its_contents_and_bystanders_hear_nothing_of_them() {
    let (world, _, [_, mut bob, _]) = three(flat().private_field("minecraft:chest", "Pin")).await;
    let fill_chest = async |gold: i32| {
        let mut chest = BlockEntity::new("minecraft:chest");
        chest.data = ["Items", "Pin"].map(|field| (field.to_owned(), Tag::Int(gold))).into();
        chest.data.insert("CustomName".to_owned(), Tag::String("a".to_owned()));
        chest.insert(&Secret(gold as u32)).unwrap();
        world.run_at(HOME, |it| it.set_block_entity(HOME, chest)).await
    };
    let gold =
        async || world.run_at(HOME, |it| Some(it.block_entity(HOME)?.data["Items"].clone())).await;
    world.put(HOME, "chest");
    fill_chest(1).await;
    fill_chest(2).await;
    world.put(HOME, "chest[facing=east]");
    assert_eq!(gold().await, Some(Tag::Int(2)));
    assert_eq!(words(&mut bob), r#"block ["CustomName"] @4 @5 block ["CustomName"] @6"#);
    world.fill(OVERWORLD, HOME, HOME.offset(1, 1, 1), block("chest[facing=west]")).unwrap();
    assert_eq!(gold().await, Some(Tag::Int(2)));
    let Some(PlayerUpdate::ChunkEntered(sent)) = bob.try_next() else { panic!() };
    assert_eq!(sent.chunk().block_entity(HOME).unwrap().data.len(), 1);
    world.put(HOME, "barrel");
    assert_eq!(gold().await, None);
}

#[tokio::test]
async fn a_correction_wins_over_moves_that_were_made_before_the_client_heard_of_it() {
    let world = World::start(flat()).await;
    let ann = world.player("ann", HOME).await;
    let mut updates = ann.updates();
    let mut corrections = async || {
        world.ticks(1).await;
        let sequence = |it| {
            if let PlayerUpdate::Corrected { sequence, .. } = it { Some(sequence) } else { None }
        };
        read(&mut updates).into_iter().filter_map(sequence).collect::<Vec<_>>()
    };
    let report = |sequence, east| {
        let (position, facing) = (HOME.offset(east, 0, 0).foot(), Facing::new(east as f32, 0.0));
        ann.report_move(ClientMove { sequence, position, facing, velocity: Vector::ZERO }).unwrap();
    };
    let state = async || {
        world.run_on(ann.id(), |it, _| (it.position().block().x - HOME.x, it.facing().yaw)).await
    };
    assert_eq!(corrections().await, [1]);
    report(1, 2);
    assert_eq!((corrections().await, state().await), (vec![], (2, 2.0)));
    world.run_on(ann.id(), |it, _| it.set_position(HOME.offset(-5, 0, 0).foot())).await;
    report(1, 3);
    assert_eq!((corrections().await, state().await), (vec![2], (-5, 2.0)));
    ann.teleport(OVERWORLD, HOME.foot()).unwrap();
    report(2, 4);
    assert_eq!((corrections().await, state().await), (vec![3], (0, 2.0)));
    for sequence in [4, 5] {
        ann.tasks().run(|it, _| it.set_velocity(Vector::new(1.0, 0.0, 0.0))).unwrap();
        assert_eq!(corrections().await, [sequence], "the same push again is news");
    }
    report(5, 6);
    assert_eq!(state().await, (6, 6.0));
}

/// Flat land that comes only once its gate is open.
struct Late(Barrier);

impl chunkloom::Generator for Late {
    fn name(&self) -> &str {
        "late"
    }

    fn base(&self, draft: &mut chunkloom::ChunkDraft<'_>) -> Result<(), chunkloom::GenerateError> {
        self.0.wait();
        draft.fill_layers(0, 99, block("stone"));
        Ok(())
    }
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn a_player_bound_for_the_surface_is_not_placed_by_their_client() {
    let (gate, barrier) = gate();
    let builder =
        flat().clock(chunkloom::Clock::Realtime).generator(OVERWORLD.clone(), Late(barrier));
    let world = World::start(builder).await;
    let ann = world.join("ann", OVERWORLD, chunkloom::Spot::surface(0.5, 0.5)).await.unwrap();
    let (mut updates, mut gate, mut ticks) = (ann.updates(), Some(gate), 0);
    loop {
        match guarded(updates.next()).await.unwrap() {
            PlayerUpdate::Corrected { position, .. } => break assert_eq!(position.y, 100.0),
            PlayerUpdate::TickEnded { .. } => ticks += 1,
            _ => {}
        }
        let (position, facing) = (HOME.foot(), Facing::default());
        ann.report_move(ClientMove { sequence: 1, position, facing, velocity: Vector::ZERO })
            .unwrap();
        gate.take_if(|_| ticks == 3);
    }
}

#[tokio::test]
async fn a_view_distance_of_2_loads_25_chunks() {
    let world = World::start(flat().world(|it| it.view_distance = 10)).await;
    let ann = world.join_with_view_distance("ann", OVERWORLD, HOME.foot(), 2).await.unwrap();
    let mut view = View::of(&ann);
    for (distance, generated) in [(2, 25), (12, 625), (0, 625)] {
        ann.set_view_distance(distance).unwrap();
        world.ticks(2).await;
        view.catch_up();
        let (counts, chunks) = (world.statistics(), u64::from(2 * distance + 1).pow(2));
        assert_eq!(
            [view.chunks.len() as u64, counts.chunks_loaded, counts.chunks_generated],
            [chunks, chunks, generated]
        );
    }
    assert!(ann.set_view_distance(33).unwrap_err().to_string().contains("from 0 to 32"));
}

#[tokio::test]
async fn a_snapshot_has_palettes_ids_light_and_a_version_that_viewers_share() {
    let world = World::start(flat().generator(OVERWORLD.clone(), Terrain::new(0, OVERWORLD))).await;
    let players = [world.player("ann", HOME).await, world.player("bob", HOME).await];
    let mut versions = Vec::new();
    for step in 0..3 {
        match step {
            1 => world.put(HOME.offset(8, 90, 0), "torch"),
            // More kinds of block than a byte can number.
            2 => (0..300).for_each(|n| {
                drop(world.set_block(
                    OVERWORLD,
                    HOME.chunk().block(n % 16, n / 256, n / 16 % 16),
                    world.registry().state(n as u32 + 1).unwrap(),
                ))
            }),
            _ => {}
        }
        let mut views = players.each_ref().map(View::of);
        world.ticks(1).await;
        views.iter_mut().for_each(View::catch_up);
        let [own, other] = views.each_ref().map(|view| &view.chunks[&HOME.chunk()].1);
        assert!(
            own.version() == other.version()
                && !versions.contains(&own.version())
                && own.is_light_exact()
        );
        versions.push(own.version());
        assert_eq!(
            own.light().at(HOME.offset(7, 90, 0)).unwrap().block,
            if step > 0 { 13 } else { 0 }
        );
        assert_eq!(own.light().sky(23), Some(&[0xff; 2048][..]));
        for part in own.chunk().palettes() {
            for cell in 0..4096 {
                let pos = HOME.chunk().block(cell % 16, part.min_y + cell / 256, cell / 16 % 16);
                let index = part.indices.get(cell as usize).map_or(0, |it| usize::from(*it));
                assert_eq!(Some(part.palette[index]), own.chunk().block(pos));
            }
            assert_eq!(
                Some(part.biomes[63]),
                own.chunk().biome(HOME.chunk().block(15, part.min_y + 15, 15))
            );
        }
    }
    assert_eq!(["air", "stone", "grass_block"].map(|it| block(it).id()), [0, 1, 9]);
    assert_eq!(world.registry().state(26_684), None::<BlockState>);
}

/// What a client would keep. It also checks that each update makes sense after those before.
struct View {
    updates: PlayerUpdates,
    /// Each as it is now, and as it was last sent.
    chunks: BTreeMap<ChunkPos, (Chunk, ChunkSnapshot)>,
    entities: BTreeMap<EntityId, EntityView>,
    resets: usize,
}

impl View {
    fn of(player: &Player) -> Self {
        Self {
            updates: player.updates(),
            chunks: BTreeMap::new(),
            entities: BTreeMap::new(),
            resets: 0,
        }
    }

    fn catch_up(&mut self) {
        for update in read(&mut self.updates) {
            match update {
                PlayerUpdate::Reset(..) => {
                    self.chunks.clear();
                    self.entities.clear();
                    self.resets += 1;
                }
                PlayerUpdate::ChunkEntered(it) => {
                    _ = self.chunks.insert(it.chunk().pos(), (it.chunk().clone(), it))
                }
                PlayerUpdate::ChunkRelit(it) => {
                    self.chunks.get_mut(&it.chunk().pos()).unwrap().1 = it.clone()
                }
                PlayerUpdate::ChunkLeft(pos) => assert!(self.chunks.remove(&pos).is_some()),
                PlayerUpdate::BlockChanged(pos, state) => {
                    _ = self.chunks.get_mut(&pos.chunk()).unwrap().0.set_block(pos, state)
                }
                PlayerUpdate::EntityAppeared(it, _) => {
                    assert!(self.entities.insert(it.id, it).is_none())
                }
                PlayerUpdate::EntityMoved(it, from) => {
                    let old = self.entities.insert(it.id, it).unwrap();
                    assert_eq!((old.position, old.facing), (from.position, from.facing));
                }
                PlayerUpdate::EntityGone(id) => assert!(self.entities.remove(&id).is_some()),
                _ => {}
            }
        }
    }

    /// It takes a tick, whose first task sees what the last tick left.
    async fn check(&mut self, world: &World, center: BlockPos, distance: u32) {
        self.catch_up();
        assert_eq!(self.chunks.len() as u32, (2 * distance + 1).pow(2));
        for (pos, (chunk, sent)) in &self.chunks {
            let real = world.chunk(OVERWORLD, *pos).await.unwrap();
            assert_eq!(chunk.digest(world.registry()), real.digest(world.registry()), "{pos}");
            assert!(sent.is_light_exact() || pos.distance(center.chunk()) == distance, "{pos}");
        }
        let real = world.run_at(center, move |context| {
            let near = context.entities_near(center.foot(), 128.0);
            let seen = near.filter(|it| it.position.chunk().distance(center.chunk()) <= distance);
            seen.map(|it| (it.id, it)).collect::<BTreeMap<_, _>>()
        });
        assert_eq!(real.await, self.entities);
    }
}

#[tokio::test]
async fn the_view_equals_the_world_and_no_merge_split_or_teleport_resets_it() {
    let world = World::start(flat().rules(Rule::ALL).regions(|it| it.section_shift = 0)).await;
    let (ann, _bob) =
        (world.player("ann", HOME).await, world.player("bob", HOME.offset(400, 0, 0)).await);
    let (mut view, random, mut here) = (View::of(&ann), &mut Random::new(1), HOME);
    for round in 0..120 {
        let far = if round % 10 == 9 { 200 } else { 14 };
        here = BlockPos::new(
            (here.x + random.between(-far, far)).clamp(0, 600),
            64,
            HOME.z + random.between(-20, 20),
        );
        let distance = if round % 15 == 0 { 7 } else { 1 + round / 5 % 3 };
        ann.move_to(here.foot()).and(ann.set_view_distance(distance)).unwrap();
        world.put(here.offset(9, 2, 0), ["water", "sand", "glass"][round as usize % 3]);
        if round % 4 == 0 {
            world.fill(OVERWORLD, here, here.offset(20, 1, -3), block("dirt")).unwrap();
        }
        world.ticks(1).await;
        view.check(&world, here, distance).await;
    }
    let counts = world.statistics();
    assert!(
        view.resets == 1 && counts.merges > 0 && counts.entities > 0,
        "{} resets; {counts:?}",
        view.resets
    );
}

#[tokio::test]
async fn a_reader_that_falls_behind_starts_afresh_and_the_stream_ends_with_the_visit() {
    let world = World::start(flat()).await;
    let ann = world.player("ann", HOME).await;
    let mut view = View::of(&ann);
    world.ticks(1).await;
    view.catch_up();
    for text in ["glass", "stone"] {
        let flood = move |context: &mut Context<'_>| {
            (0..40 * 1024).for_each(|n| {
                _ = context
                    .set_block(HOME.offset(n % 32 - 16, n / 1024, n / 32 % 32 - 16), block(text))
            });
        };
        world.run_at(HOME, flood).await;
    }
    view.check(&world, HOME, 1).await;
    assert_eq!(view.resets, 2);
    ann.leave();
    world.ticks(1).await;
    while guarded(view.updates.next()).await.is_some() {}
    assert!(guarded(ann.updates().next()).await.is_none());
}

#[tokio::test]
async fn a_torch_that_was_lit_out_of_view_lights_the_chunk_beside_it() {
    let world = World::start(flat()).await;
    let ann = world.player("ann", HOME).await;
    let mut view = View::of(&ann);
    for west in [0, 16, 0] {
        ann.move_to(HOME.offset(-west, 0, 0).foot()).unwrap();
        if west > 0 {
            world.put(HOME.offset(8, 0, 0), "torch");
        }
        world.ticks(1).await;
    }
    view.catch_up();
    assert_eq!(view.chunks[&HOME.chunk()].1.light().at(HOME.offset(7, 0, 0)).unwrap().block, 13);
}

#[tokio::test]
async fn viewers_of_a_crowd_share_one_encoding_of_its_moves() {
    let turning = Each(CRATE, |it: &mut chunkloom::Entity, context: &mut Context<'_>| {
        it.set_facing(Facing::new(context.tick() as f32, 1.0));
    });
    let world = World::start(flat().entity_system(turning)).await;
    let players = [world.player("ann", HOME).await, world.player("bob", HOME).await];
    let mut streams = players.each_ref().map(Player::updates);
    for _ in 0..40 {
        world.spawn(CRATE, HOME).await;
    }
    world.ticks(2).await;
    streams.iter_mut().for_each(|stream| drop(read(stream)));
    world.ticks(1).await;
    let mut encodings = 0;
    for stream in &mut streams {
        let Some(UpdateRun::Moves(moves)) = stream.try_next_run() else {
            panic!("no shared moves")
        };
        let turns = moves.derive(7, || {
            encodings += 1;
            Vec::from_iter(moves.all().map(|(now, from)| now.facing.yaw - from.facing.yaw))
        });
        assert_eq!(turns[moves.part()], [1.0; 40]);
        assert!(moves.derive(8, Vec::<f32>::new).is_empty());
    }
    assert_eq!(encodings, 1);
}

#[tokio::test]
async fn the_view_of_a_walker_stays_whole_while_a_thousand_change_chunks_in_each_tick() {
    let hopping = Each(CRATE, |it: &mut chunkloom::Entity, context: &mut Context<'_>| {
        let [x, z, fate] = [0; 3].map(|_| context.random().unit());
        if context.game_time() < 30 && fate < 0.01 {
            context.despawn(it.id());
        } else if context.game_time() < 30 && fate < 0.8 {
            it.set_position(HOME.foot() + Vector::new(x - 0.5, 0.0, z - 0.5) * 70.0);
        }
    });
    let builder = flat().entity_system(hopping).world(|world| {
        world.view_distance = 2;
        world.simulation_distance = 2;
    });
    let world = World::start(builder).await;
    let players = [world.player("ann", HOME).await, world.player("bob", HOME).await];
    let mut views = players.each_ref().map(View::of);
    let spawned = world.run_at(HOME, |context| {
        (0..1500).try_for_each(|_| context.spawn(CRATE, HOME.foot(), Default::default()).map(drop))
    });
    spawned.await.unwrap();
    let mut place = HOME;
    for (x, z) in [(1, 0), (1, 1), (0, 1), (-2, 1), (-2, -2), (1, -1), (0, 0), (1, -2)] {
        place = HOME.offset(x * 16, 0, z * 16);
        world.run_on(players[1].id(), move |it, _| it.set_position(place.foot())).await;
        world.ticks(1).await;
        views.iter_mut().for_each(View::catch_up);
    }
    for _ in 0..30 {
        world.ticks(1).await;
        views.iter_mut().for_each(View::catch_up);
    }
    for (view, center) in views.iter_mut().zip([HOME, place]) {
        view.check(&world, center, 2).await;
        assert!(view.entities.len() > 300 && view.resets == 1, "{}", view.entities.len());
    }
}

#[tokio::test]
async fn chunks_that_are_lit_together_have_the_light_that_each_has_alone() {
    let builder = flat().generator(OVERWORLD.clone(), Terrain::new(3, OVERWORLD));
    let world = World::start(builder.world(|world| world.view_distance = 4)).await;
    let player = world.player("ann", HOME).await;
    let mut views = Vec::new();
    for round in 0..4 {
        // The second two are of a later moment than the first two.
        if round == 2 {
            world.put(HOME.offset(7, 100, 7), "glowstone");
        }
        let mut view = View::of(&player);
        world.ticks(2).await;
        view.catch_up();
        let kept = view.chunks.into_iter().filter(|(pos, _)| (pos.x + pos.z * 3) % 5 != 0);
        views.push(Vec::from_iter(kept.map(|(_, (_, snapshot))| snapshot)));
    }
    let mix = |old: &[ChunkSnapshot], new: &[ChunkSnapshot]| -> Vec<_> {
        let is_old = |it: &ChunkSnapshot| it.chunk().pos().x <= HOME.chunk().x;
        old.iter().zip(new).map(|(old, new)| if is_old(old) { old } else { new }.clone()).collect()
    };
    let (together, alone) = (mix(&views[0], &views[2]), mix(&views[1], &views[3]));
    ChunkSnapshot::light_together(&together);
    assert!(together.len() > 60);
    for (together, alone) in together.iter().zip(&alone) {
        assert!(format!("{:?}", together.light()) == format!("{:?}", alone.light()), "{alone:?}");
    }
}

#[tokio::test]
async fn a_crowd_is_told_of_less_often_and_the_view_stays_whole_through_a_merge() {
    let drifting = Each(CRATE, |it: &mut chunkloom::Entity, context: &mut Context<'_>| {
        if context.game_time() < 100 {
            let step =
                Vector::new(context.random().unit() - 0.5, 0.0, context.random().unit() - 0.5);
            it.set_position(it.position() + step * 3.0);
        }
    });
    let world =
        World::start(flat().entity_system(drifting).limit_entity_updates(4, usize::MAX)).await;
    let players = [world.player("ann", HOME).await, world.player("bob", AWAY).await];
    let mut views = players.each_ref().map(View::of);
    let mut crates = Vec::new();
    for _ in 0..50 {
        crates.push(world.spawn(CRATE, HOME).await);
    }
    let (mut told, mut before) = (0, views[0].entities.clone());
    for tick in 0..40 {
        // They are seen in one region while the other still has them for its own.
        if let Some(id) = crates.pop_if(|_| (20..26).contains(&tick)) {
            world.on_entity(id).teleport(OVERWORLD, AWAY.foot()).unwrap();
        }
        if tick == 26 {
            std::mem::forget(world.keep(BRIDGE, 1));
        }
        world.ticks(1).await;
        views.iter_mut().for_each(View::catch_up);
        told += u32::from(std::mem::replace(&mut before, views[0].entities.clone()) != before);
    }
    assert!((2..10).contains(&told), "{told}");
    assert_eq!(world.regions().await.unwrap().len(), 1);
    world.ticks(40).await;
    for (view, center) in views.iter_mut().zip([HOME, AWAY]) {
        view.check(&world, center, 1).await;
        assert_eq!(view.resets, 1);
    }
}

#[tokio::test]
async fn a_viewer_with_too_many_in_view_is_told_of_the_nearer_until_there_is_room() {
    let builder = flat().world(|world| world.view_distance = 4).limit_entity_updates(usize::MAX, 8);
    let world = World::start(builder).await;
    let mut view = View::of(&world.player("ann", HOME).await);
    let mut crates = Vec::new();
    for chunks in [2, 2, 4, 3, 3, 3, 3, 3, 3] {
        crates.push(world.spawn(CRATE, HOME.offset(16 * chunks, 0, 0)).await);
    }
    world.ticks(25).await;
    view.catch_up();
    assert_eq!(view.entities.len(), 3);
    let far = crates.split_off(4);
    world.run_at(HOME, move |context| far.iter().all(|id| context.despawn(*id))).await;
    world.ticks(25).await;
    view.check(&world, HOME, 4).await;
    assert_eq!(view.entities.len(), 5);
}

#[tokio::test]
async fn a_viewer_sees_less_far_while_too_many_come_and_go() {
    let hopping = Each(CRATE, |it: &mut chunkloom::Entity, context: &mut Context<'_>| {
        let [x, z] = [0; 2].map(|_| context.random().unit() - 0.5);
        let next = it.position() + Vector::new(x, 0.0, z) * 30.0;
        if context.game_time() < 100 && next.chunk().distance(HOME.chunk()) <= 4 {
            it.set_position(next);
        }
    });
    let builder = flat().entity_system(hopping).limit_entity_updates(320, 400).world(|world| {
        world.view_distance = 3;
        world.simulation_distance = 3;
    });
    let world = World::start(builder).await;
    let _hold = world.keep(HOME, 4);
    let mut view = View::of(&world.player("ann", HOME).await);
    let spawned = world.run_at(HOME, |context| {
        (0..300).try_for_each(|_| context.spawn(CRATE, HOME.foot(), Default::default()).map(drop))
    });
    spawned.await.unwrap();
    let mut counts = Vec::new();
    for _ in 0..300 {
        world.ticks(1).await;
        view.catch_up();
        counts.push(view.entities.len());
    }
    assert!(counts[95] < 60 && counts[299] > 150, "{counts:?}");
    view.check(&world, HOME, 3).await;
    assert_eq!(view.resets, 1);
}

#[tokio::test]
async fn a_reader_that_falls_behind_is_told_less_and_catches_up_with_no_reset() {
    let turning = Each(CRATE, |it: &mut chunkloom::Entity, context: &mut Context<'_>| {
        it.set_facing(Facing::new(context.tick() as f32, 1.0));
    });
    let builder = flat().entity_system(turning).limit_entity_updates(usize::MAX, usize::MAX);
    let world = World::start(builder).await;
    let mut updates = world.player("ann", HOME).await.updates();
    for _ in 0..50 {
        world.spawn(CRATE, HOME).await;
    }
    world.ticks(400).await;
    let resets = read(&mut updates).into_iter().filter(|it| matches!(it, PlayerUpdate::Reset(..)));
    let mut counts = vec![resets.count()];
    for _ in 0..250 {
        world.ticks(1).await;
        counts.push(read(&mut updates).len());
    }
    assert_eq!((counts[0], counts[1..20].contains(&0), &counts[248..]), (1, true, &[51; 3][..]));
}
