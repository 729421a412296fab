//! Highways, monorails, bridges and railways can be followed from end to end.

use rustc_hash::FxHashSet;

use super::super::compass::Side;
use super::super::layout::LandUse;
use super::*;

/// Whether one can go from the middle of a chunk to that of another on a floor at `y`, with
/// three blocks of headroom and `room` more on each side.
fn is_passable(
    fixture: &Fixture,
    blocks: &Blocks,
    [from, to]: [ChunkPos; 2],
    y: i32,
    room: i32,
) -> bool {
    let is_solid = |pos| blocks.at(pos).map(|state| fixture.registry.is_solid(state));
    let is_lane = |pos: BlockPos| {
        is_solid(pos) == Some(true)
            && (1..=3).all(|up| is_solid(pos.offset(0, up, 0)) == Some(false))
    };
    let fits = |pos: BlockPos| {
        (-room..=room).all(|dx| (-room..=room).all(|dz| is_lane(pos.offset(dx, 0, dz))))
    };
    let mut open = vec![from.block(8, y, 8)];
    let mut seen = FxHashSet::default();
    while let Some(pos) = open.pop() {
        if seen.insert(pos) && fits(pos) {
            open.extend(Side::ALL.map(|side| pos.offset(side.step().0, 0, side.step().1)));
        }
    }
    seen.contains(&to.block(8, y, 8)) && fits(to.block(8, y, 8))
}

/// Returns how many of its chunks a blast reaches from a neighbour.
fn follow_highways(fixture: &Fixture, most: usize) -> usize {
    let planner = fixture.cities.planner();
    let mut blasted = 0;
    let links = planner.links(ChunkPos::new(0, 0));
    assert!(!links.is_empty());
    for hubs in links.into_iter().take(most) {
        let [from, to] = hubs.map(|hub| hub.chunk);
        let y = hubs.map(|hub| planner.town(hub.chunk).unwrap().y).into_iter().max().unwrap() + 6;
        let (first, last) = (
            ChunkPos::new(from.x.min(to.x), from.z.min(to.z)),
            ChunkPos::new(from.x.max(to.x), from.z.max(to.z)),
        );
        let rim = first
            .up_to(last)
            .filter(|it| [first.x, last.x].contains(&it.x) || [first.z, last.z].contains(&it.z));
        let blocks =
            fixture.chunks(rim.filter(|it| fixture.cities.site(*it).highways.contains(&y)));
        assert!(is_passable(fixture, &blocks, [from, to], y, 3), "from {from} to {to} at {y}");
        let plans = LocalPlans::new(&planner);
        let is_hit = |it: &&ChunkPos| {
            plans
                .blasts(**it)
                .iter()
                .any(|blast| blast.centre.chunk() != **it && blast.force(it.block(0, y, 8)) > 1.0)
        };
        blasted += blocks.0.keys().filter(is_hit).count();
    }
    blasted
}

#[test]
fn every_highway_runs_unbroken_from_hub_to_hub_also_under_explosions_at_borders() {
    for profile in ["default", "floating", "cavern"] {
        let fixture = Fixture::new(
            profile,
            &[&SHORT_HIGHWAYS[..], &[("explosion_chance", 0.08), ("vine_chance", 0.0)]].concat(),
        );
        assert!(follow_highways(&fixture, usize::MAX) > 0, "{profile}");
    }
    follow_highways(&Fixture::new("default", &[]), 3);
}

#[test]
fn an_explosion_leaves_no_hole_with_a_chunks_edges() {
    let numbers = [
        &UNDAMAGED[..],
        &[
            ("building_chance", 0.0),
            ("multi_min", 0.0),
            ("multi_max", 0.0),
            ("explosion_chance", 0.05),
        ],
    ]
    .concat();
    let fixture = Fixture::new("space", &numbers);
    let planner = fixture.cities.planner();
    let mut certain = 0;
    for (pos, _) in fixture.sites(20).filter(|(_, site)| site.is_city() && site.highways.is_empty())
    {
        let blasts = LocalPlans::new(&planner).blasts(pos);
        let force = |at| blasts.iter().map(|it| it.force(at)).fold(f32::MIN, f32::max);
        for (at, state) in fixture.chunks(blasts.first().map(|_| pos)).all(70..71) {
            assert!(force(at) < 1.0 || state.is_air(), "{at:?}");
            assert!(force(at) > 0.0 || !state.is_air(), "{at:?}");
            certain +=
                usize::from(force(at) >= 1.0 && blasts.iter().all(|it| it.centre.chunk() != pos));
        }
    }
    assert!(certain > 500, "{certain}");
}

#[test]
fn a_monorail_joins_two_spheres_only_if_both_want_one() {
    let joined = |chance| {
        let fixture = Fixture::new("space", &[("sphere_chance", 1.0), ("monorail_chance", chance)]);
        let ends = [ChunkPos::new(0, 0), ChunkPos::new(16, 0)];
        let count = (0..200)
            .filter(|cell| {
                !fixture.cities.site(ChunkPos::new(cell * 16 + 8, 0)).highways.is_empty()
            })
            .count();
        (is_passable(&fixture, &fixture.chunks(ends[0].up_to(ends[1])), ends, 77, 0), count)
    };
    assert_eq!((joined(1.0), joined(0.0)), ((true, 200), (false, 0)));
    assert!((30..70).contains(&joined(0.5).1));
}

#[test]
fn a_bridge_has_a_street_at_each_end() {
    let fixture = Fixture::new("default", &[("city_chance", 0.05)]);
    let planner = fixture.cities.planner();
    let mut bridges = 0;
    let plans = LocalPlans::new(&planner);
    for pos in square(ChunkPos::new(0, 0), 70) {
        let LandUse::Bridge { along, y } = plans.lot(pos).what else { continue };
        let ends = [along, along.opposite()].map(|side| side.from(pos, 1));
        assert!(ends.iter().all(|end| plans.lot(*end).street_y(along) >= Some(y)), "{pos}");
        bridges += 1;
    }
    assert!(bridges > 5, "{bridges}");
}

#[test]
fn a_railway_runs_dry_under_cellars_and_seas() {
    let numbers = [
        ("railway_spacing", 7.0),
        ("max_cellars", 8.0),
        ("city_chance", 0.04),
        ("road_spacing", 4.0),
        ("building_chance", 1.0),
        ("explosion_chance", 0.1),
    ];
    let fixture = Fixture::new("default", &numbers);
    let ends = [ChunkPos::new(-60, 7), ChunkPos::new(60, 7)];
    let blocks = fixture.chunks(ends[0].up_to(ends[1]));
    assert!(
        blocks.0.keys().filter_map(|it| fixture.cities.site(*it).building).any(|it| it.cellars > 0)
    );
    assert!(is_passable(&fixture, &blocks, ends, 53, 1));
    let water = BlockState::vanilla("water").unwrap();
    assert!(
        blocks.all(54..58).all(|(pos, state)| state != water || !(6..10).contains(&(pos.z & 15)))
    );
}
