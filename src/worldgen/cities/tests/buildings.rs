//! Buildings are whole, at one height, under the ceiling, and on the horizon.

use std::collections::BTreeSet;

use chunkloom_actors::ports::{drafted, tile_draft};

use super::super::assets::{self, *};
use super::super::compass::Side;
use super::*;
use crate::TileKey;

/// The pieces of a 3x2 building, and then of a 2x2 scattered one.
const COLOURS: [&str; 10] =
    ["red", "orange", "yellow", "lime", "cyan", "blue", "purple", "pink", "white", "black"];

fn colour(index: usize) -> BlockState {
    BlockState::vanilla(&format!("{}_shulker_box", COLOURS[index])).unwrap()
}

fn one<T>(thing: T) -> Weighted<T> {
    Weighted(vec![(1, thing)])
}

/// Puts in a style whose buildings are solid, with each piece in its own colour.
fn paint(assets: &mut Assets) {
    let material = |index| {
        Some(one(Variant {
            states: [colour(index); 4],
            connected: None,
            entities: None,
            is_glass: false,
            shines: false,
        }))
    };
    let materials = [None, None, None, None].into_iter().chain((0..10).map(material)).collect();
    let palette = Arc::new(Palette { materials, damaged: Default::default() });
    let part = |index: u16, height| Arc::new(Part { layers: vec![[4 + index; 256]; height] });
    let piece = |index| {
        let [grounds, uppers, tops] = [6, 6, 1].map(|height| one(part(index, height)));
        let name = "piece".into();
        let cellars = Weighted(Vec::new());
        Arc::new(assets::Building {
            name,
            floors: (1, 64),
            setback: 0,
            cellars,
            grounds,
            uppers,
            tops,
        })
    };
    let design = Arc::new(Design {
        name: "six".into(),
        grid: Grid { width: 3, depth: 2, pieces: (0..6).map(piece).collect() },
    });
    let scattered = |setting| {
        let grid =
            Grid { width: 2, depth: 2, pieces: (6..10).map(|index| part(index, 4)).collect() };
        (1, Arc::new(Scattered { name: "four".into(), grid, setting, sink: 0, max_slope: 12 }))
    };
    let style = Style {
        name: "default".into(),
        biomes: Vec::new(),
        parent: None,
        palettes: one(palette.clone()),
        buildings: Weighted(Vec::new()),
        multi_buildings: one(design.clone()),
        scattered: Weighted(
            [Placement::Land, Placement::Water, Placement::Highway].map(scattered).into(),
        ),
        parks: Weighted(Vec::new()),
        roadworks: assets.styles["default"].roadworks.clone(),
    };
    assets.styles = [("default".into(), Arc::new(style))].into();
    // Across the corner of four districts.
    let pin =
        |x, z, what| Pin { dimension: Dimension::OVERWORLD, chunk: ChunkPos::new(x, z), what };
    assets.pins = vec![
        pin(9, 9, Pinned::Building(design, palette)),
        pin(3, 12, Pinned::Street),
        pin(-500, 0, Pinned::City(300)),
    ];
}

#[test]
fn every_building_of_several_chunks_is_whole_or_absent_at_one_height() {
    let numbers = [
        &UNDAMAGED[..],
        &[
            ("scattered_chance", 1.0),
            ("scattered_area", 5.0),
            ("multi_min", 5.0),
            ("city_chance", 0.008),
        ],
    ]
    .concat();
    let fixture = Fixture::of(&Dimension::OVERWORLD, "default", &numbers, paint);
    let radius = 36;
    let colours: Vec<_> = (0..10).map(colour).collect();
    // By the blocks alone: which piece a chunk has, with its top and, above the sea, its bottom.
    let piece_in = |pos: ChunkPos| {
        let blocks = fixture.chunks([pos]);
        let (top, state) = blocks.0[&pos].top_block(pos.x * 16 + 3, pos.z * 16 + 3)?;
        let bottom = (62..=top).find(|y| blocks.at(pos.block(3, *y, 3)) == Some(state))?;
        Some((pos, (colours.iter().position(|it| *it == state)?, bottom, top)))
    };
    let pieces: BTreeMap<_, _> = square(ChunkPos::new(0, 0), radius).filter_map(piece_in).collect();

    let mut kinds = BTreeSet::new();
    let planner = fixture.cities.planner();
    for (pos, &(index, bottom, top)) in
        pieces.iter().filter(|it| it.0.distance(ChunkPos::new(0, 0)) + 3 <= radius as u32)
    {
        let (base, width, count) = if index < 6 { (0, 3, 6) } else { (6, 2, 4) };
        let place = |index: usize, front: Side| {
            front
                .turn_in((((index - base) % width) as i32, ((index - base) / width) as i32), (0, 0))
        };
        let sibling = |other, front| {
            pos.offset(
                place(other, front).0 - place(index, front).0,
                place(other, front).1 - place(index, front).1,
            )
        };
        let is_whole = |front: &Side| {
            (base..base + count)
                .all(|other| pieces.get(&sibling(other, *front)) == Some(&(other, bottom, top)))
        };
        let front = Side::ALL
            .into_iter()
            .find(is_whole)
            .unwrap_or_else(|| panic!("a piece is missing near {pos}"));
        let all = || (base..base + count).map(|other| sibling(other, front));
        let levels: BTreeSet<_> = all().map(|it| planner.town(it).map(|town| town.level)).collect();
        let biomes: BTreeSet<_> = all()
            .map(|it| planner.world.landscape.ground(it.x * 16, it.z * 16).biome)
            .map(|it| fixture.registry.biome_name(it))
            .collect();
        kinds.extend([format!("{count} pieces"), format!("{front:?}")]);
        kinds.extend((levels.len() > 1).then(|| "across levels".to_owned()));
        kinds.extend((biomes.len() > 1).then(|| format!("{count} across biomes")));
    }
    assert_eq!(kinds.len(), 9, "the area lacks a case: {kinds:?}");
    assert_eq!(pieces[&ChunkPos::new(9, 9)].0, 0, "the pinned building");
    assert!(fixture.cities.site(ChunkPos::new(3, 12)).street.is_some());
    assert!(
        square(ChunkPos::new(-500, 0), 12).filter(|it| planner.town(*it).is_some()).count() > 100
    );
}

#[test]
fn no_building_is_cut_off_by_the_ceiling_a_roof_or_a_sphere() {
    let tall =
        [("min_floors", 40.0), ("max_floors", 64.0), ("building_chance", 1.0), ("hub_links", 0.0)];
    for (profile, level) in
        [("floating", 225.0), ("cavern", 40.0), ("space", 71.0), ("default", 71.0)]
    {
        let numbers = [&UNDAMAGED[..], &tall, &[("ground_level", level)]].concat();
        let fixture = Fixture::of(&Dimension::NETHER, profile, &numbers, |_| {});
        let planner = fixture.cities.planner();
        let buildings = fixture.sites(24).filter_map(|(pos, site)| Some((pos, site.building?)));
        let mut tallest: Vec<_> = buildings.filter(|(_, it)| it.floors > 0).collect();
        tallest.sort_by_key(|(_, building)| -building.top_y);
        assert!(tallest.len() > 20, "{profile}");
        for (pos, building) in tallest.iter().take(8).chain(tallest.iter().step_by(9).take(8)) {
            let blocks = fixture.chunks([*pos]);
            let lot = LocalPlans::new(&planner).lot(*pos);
            let piece = lot.structure().unwrap().piece(*pos).unwrap();
            assert!(building.top_y <= 255);
            // The roof is as its asset has it: no rock or glass is in it, and nothing is missing.
            for (at, state) in blocks.all(lot.structure().unwrap().eaves()..building.top_y + 1) {
                assert_eq!(
                    state.is_air(),
                    piece.symbol(at.x & 15, at.y, at.z & 15) <= AIR,
                    "{profile}: {} at {at:?}",
                    building.name
                );
            }
        }
    }
}

#[test]
fn skylines_stand_on_the_horizon_at_every_level() {
    let fixture = Fixture::new("default", &UNDAMAGED);
    let (pos, site) = fixture
        .sites(20)
        .max_by_key(|(_, site)| site.building.as_ref().map(|it| it.floors))
        .unwrap();
    let chunk = &fixture.chunks([pos]).0[&pos];
    let street = site.ground_y.unwrap();
    for level in 0..=8 {
        let key = TileKey { level, x: pos.x >> (2 + level), z: pos.z >> (2 + level) };
        let mut draft = tile_draft(key, fixture.height, 5, &fixture.registry);
        fixture.cities.sample(&mut draft).unwrap();
        let (west, north) = draft.corner(0, 0);
        let runs = |at: BlockPos| {
            drafted(&draft, (((at.z - north) >> level) * 64 + ((at.x - west) >> level)) as usize).1
        };
        let columns = || crate::worldgen::canvas::columns().map(|(x, z)| pos.block(x, 0, z));
        match level {
            0 => columns().for_each(|at| {
                assert_eq!(*runs(at)[0].0.end(), chunk.top_block(at.x, at.z).unwrap().0)
            }),
            1..=4 => {
                assert!(columns().any(|at| *runs(at)[0].0.end() >= street + 36), "level {level}")
            }
            _ => {
                assert!((0..4096).map(|it| drafted(&draft, it).1).any(|runs| runs.len() == 3
                    && *runs[1].0.start() == 71
                    && *runs[0].0.end() > 90))
            }
        }
    }
}

#[test]
fn leaves_persist_and_chests_have_entities() {
    let fixture = Fixture::new("space", &[&UNDAMAGED[..], &[("building_chance", 0.8)]].concat());
    let blocks = fixture.chunks(square(ChunkPos::new(0, 0), 2));
    let registry = &fixture.registry;
    let mut seen = BTreeSet::new();
    for (pos, state) in blocks.all(59..110).filter(|(_, state)| !state.is_air()) {
        let name = registry.name(state);
        if name.ends_with("_leaves") {
            assert_eq!(registry.property(state, "persistent"), Some("true"));
            seen.insert("leaves");
        } else if name.ends_with(":chest") {
            assert_eq!(blocks.0[&pos.chunk()].block_entity(pos).unwrap().id, "minecraft:chest");
            seen.insert("chest");
        }
    }
    assert_eq!(seen.len(), 2, "{seen:?}");
}
