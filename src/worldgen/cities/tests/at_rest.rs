//! Nothing hangs or leaks, and every state agrees with its neighbours, however damaged the city.

use std::collections::BTreeSet;

use super::super::compass::Side;
use super::shapes::{SIDES, Shape, beside, shape, side_named};
use super::*;

/// One block, with all its neighbours known.
struct Spot<'a> {
    fixture: &'a Fixture,
    blocks: &'a Blocks,
    pos: BlockPos,
}

impl Spot<'_> {
    fn shape(&self) -> &'static Shape {
        shape(self.blocks.at(self.pos).unwrap_or_default())
    }

    fn get(&self, property: &str) -> &str {
        let state = self.blocks.at(self.pos).unwrap_or_default();
        self.fixture.registry.property(state, property).unwrap_or("")
    }

    fn on(&self, side: Side) -> Self {
        Self { pos: beside(self.pos, side), ..*self }
    }

    fn up(&self, dy: i32) -> Self {
        Self { pos: self.pos.offset(0, dy, 0), ..*self }
    }

    fn facing(&self) -> Side {
        side_named(self.get("facing"))
    }

    fn is_solid(&self) -> bool {
        self.blocks.at(self.pos).is_none_or(|state| self.fixture.registry.is_solid(state))
    }

    fn is_wet(&self) -> bool {
        self.shape().is(&["water", "lava", "kelp", "kelp_plant", "seagrass"]) && !self.is_solid()
    }

    fn has_wall_on(&self, side: Side) -> bool {
        self.on(side).shape().is_whole[side.opposite() as usize]
    }

    /// The kind of block that it is, and whether it is as it should be.
    fn judge(&self) -> Option<(&'static str, bool)> {
        let shape = self.shape();
        let below = self.up(-1);
        let is_like = |other: &Self| other.shape().name == shape.name;
        Some(match &*shape.name {
            _ if self.is_wet() => {
                let holds = |it: &Self| it.is_wet() || it.is_solid();
                ("fluid", holds(&below) && Side::ALL.iter().all(|side| holds(&self.on(*side))))
            }
            "sand" | "red_sand" | "gravel" | "anvil" => ("falling", below.is_solid()),
            "grass_block" => (
                "grass",
                !self.up(1).is_wet()
                    && self.fixture.registry.opacity(self.blocks.at(self.up(1).pos)?) < 15,
            ),
            "short_grass" | "poppy" | "dandelion" => {
                ("plant", below.shape().is(&["grass_block", "dirt", "podzol", "mud"]))
            }
            "ladder" => ("ladder", self.has_wall_on(self.facing().opposite())),
            "vine" => (
                "vine",
                Side::ALL
                    .iter()
                    .all(|it| self.get(SIDES[*it as usize]) == "false" || self.has_wall_on(*it)),
            ),
            "lantern" | "soul_lantern" => {
                ("lantern", self.up(if self.get("hanging") == "true" { 1 } else { -1 }).is_solid())
            }
            "rail" => ("rail", below.shape().has_whole_top && self.is_on_a_line()),
            _ if shape.is(&["wall_torch", "_wall_sign"]) => {
                ("on a wall", self.on(self.facing().opposite()).is_solid())
            }
            _ if shape.is(&["torch", "candle"]) => ("torch", below.is_solid()),
            _ if shape.is(&["_carpet"]) => ("carpet", &*below.shape().name != "air"),
            _ if shape.is(&["_door"]) && self.get("half") == "upper" => {
                ("door", is_like(&below) && below.get("half") == "lower")
            }
            _ if shape.is(&["_door"]) => {
                ("door", is_like(&self.up(1)) && below.shape().has_whole_top)
            }
            _ if shape.is(&["_bed"]) => {
                let other = self.on(if self.get("part") == "foot" {
                    self.facing()
                } else {
                    self.facing().opposite()
                });
                ("bed", is_like(&other) && other.get("part") != self.get("part"))
            }
            _ if shape.is(&["_fence"]) => ("fence", self.has_right_arms(&["_fence"])),
            _ if shape.is(&["_pane", "_bars"]) => {
                ("pane", self.has_right_arms(&["_pane", "_bars", "_wall"]))
            }
            _ if shape.is(&["_wall"]) => {
                ("wall", self.has_right_arms(&["_pane", "_bars", "_wall"]) && self.has_right_top())
            }
            _ if shape.is(&["_stairs"]) => ("stairs", self.get("shape") == self.corner()),
            _ => return None,
        })
    }

    fn is_on_a_line(&self) -> bool {
        let ends = |rail: &Self| {
            Vec::from_iter(
                rail.get("shape").split('_').filter(|it| SIDES.contains(it)).map(side_named),
            )
        };
        ends(self).into_iter().all(|side| ends(&self.on(side)).contains(&side.opposite()))
    }

    fn has_right_arms(&self, kin: &[&str]) -> bool {
        Side::ALL.into_iter().all(|side| {
            let other = self.on(side).shape();
            let is_spurned = other.is(&["_leaves", "melon", "pumpkin", "shulker_box"]);
            let joins = other.is(kin) || (self.has_wall_on(side) && !is_spurned);
            joins != matches!(self.get(SIDES[side as usize]), "false" | "none")
        })
    }

    /// Under air or a whole block, which are the plain cases.
    fn has_right_top(&self) -> bool {
        let above = self.up(1).shape();
        let arms = SIDES.map(|side| self.get(side));
        let is_straight = arms[0] == arms[2] && arms[1] == arms[3] && arms != ["none"; 4];
        let wrong_arm = match &*above.name {
            "air" => "tall",
            _ if above.is_cube => "low",
            _ => return true,
        };
        !arms.contains(&wrong_arm) && (self.get("up") == "false") == is_straight
    }

    fn corner(&self) -> &'static str {
        let facing = self.facing();
        let facing_on = |side| {
            let other = self.on(side);
            (other.shape().is(&["_stairs"]) && other.get("half") == self.get("half"))
                .then(|| other.facing())
        };
        let across =
            |side| facing_on(side).filter(|it| it.is_east_or_west() != facing.is_east_or_west());
        let is_left = |turn| turn == facing.turned(Side::West);
        match (across(facing), across(facing.opposite())) {
            (Some(turn), _) if facing_on(turn.opposite()) != Some(facing) => {
                ["outer_right", "outer_left"][usize::from(is_left(turn))]
            }
            (_, Some(turn)) if facing_on(turn) != Some(facing) => {
                ["inner_right", "inner_left"][usize::from(is_left(turn))]
            }
            _ => "straight",
        }
    }
}

/// The faults in the chunks within `radius` of `middle`, and the kinds of block that they have.
fn inspect(
    fixture: &Fixture,
    middle: ChunkPos,
    radius: i32,
) -> (Vec<String>, BTreeSet<&'static str>) {
    let blocks = &fixture.chunks(square(middle, radius + 1));
    let lowest = fixture.cities.planner().world.railway_y() - 8;
    let mut faults = Vec::new();
    let mut kinds = BTreeSet::new();
    let mut is_plain = vec![false; 1 << 15];
    for chunk in square(middle, radius).map(|pos| &blocks.0[&pos]) {
        for (x, z) in crate::worldgen::canvas::columns() {
            let at = chunk.pos().block(x, 0, z);
            for pos in (lowest..=chunk.top_block(at.x, at.z).map_or(0, |it| it.0))
                .map(|y| at.offset(0, y, 0))
            {
                let state = chunk.block(pos).unwrap();
                if is_plain[state.id() as usize] {
                    continue;
                }
                match (Spot { fixture, blocks, pos }).judge() {
                    None => is_plain[state.id() as usize] = true,
                    Some((kind, true)) => drop(kinds.insert(kind)),
                    Some(_) => {
                        faults.push(format!("{} at {pos:?}", fixture.registry.describe(state)))
                    }
                }
            }
        }
    }
    (faults, kinds)
}

fn all_is_at_rest(profile: &str) {
    let (seeds, radius) = survey();
    let mut faults = Vec::new();
    let mut kinds = BTreeSet::new();
    for seed in seeds {
        let harsh = [
            ("age", 0.8),
            ("small_explosion_chance", 0.3),
            ("explosion_chance", 0.02),
            ("building_chance", 0.6),
        ];
        let numbers =
            if seed % 2 == 0 { [&harsh[..], &SHORT_HIGHWAYS].concat() } else { Vec::new() };
        let fixture = Fixture::seeded(seed, profile, &numbers);
        let middle = fixture.best_area(radius, |_, site| {
            usize::from(site.is_city())
                + 8 * usize::from(site.street == Some(crate::Street::Bridge))
        });
        let (found, seen) = inspect(&fixture, middle, radius);
        faults.extend(found.iter().map(|fault| format!("seed {seed}: {fault}")));
        kinds.extend(seen);
    }
    assert_no_faults(&faults);
    let wanted = ["fluid", "ladder", "vine", "door", "bed", "fence", "pane", "wall", "stairs"];
    assert!(wanted.iter().all(|it| kinds.contains(it)), "the areas have only {kinds:?}");
}

macro_rules! each_profile {
    ($($test:ident: $profile:literal,)*) => {$(
        #[test]
        fn $test() {
            all_is_at_rest($profile);
        }
    )*};
}

each_profile! {
    all_is_at_rest_in_the_default_profile: "default",
    all_is_at_rest_on_floating_islands: "floating",
    all_is_at_rest_in_a_cavern: "cavern",
    all_is_at_rest_in_space: "space",
    all_is_at_rest_in_spheres: "sphere",
}

#[test]
fn the_check_finds_the_water_that_hangs_in_version_1() {
    let pond = BlockPos::new(-123, 72, -56);
    let faults = |version| {
        inspect(
            &Fixture::build((2, version), &Dimension::OVERWORLD, ("default", &[]), |_| {}),
            pond.chunk(),
            1,
        )
        .0
    };
    assert!(faults(Version::One).contains(&format!("minecraft:water[level=0] at {pond:?}")));
    assert_no_faults(&faults(Version::Two));
}

#[test]
fn a_blast_drains_a_pond() {
    let only_ponds = |assets: &mut Assets| {
        let style = Arc::get_mut(assets.styles.get_mut("default").unwrap()).unwrap();
        let palette = &style.palettes.0[0].1;
        let is_water = |symbol: &u16| {
            palette.materials[usize::from(*symbol)]
                .iter()
                .any(|it| &*shape(it.0[0].1.states[0]).name == "water")
        };
        style.parks.0.retain(|(_, park)| park.layers.iter().flatten().any(is_water));
    };
    let water = |blasts| {
        let numbers =
            [("building_chance", 0.0), ("park_chance", 1.0), ("small_explosion_chance", blasts)];
        let fixture = Fixture::of(&Dimension::OVERWORLD, "space", &numbers, only_ponds);
        assert_no_faults(&inspect(&fixture, ChunkPos::new(0, 0), 3).0);
        fixture
            .chunks(square(ChunkPos::new(0, 0), 3))
            .all(71..76)
            .filter(|it| &*shape(it.1).name == "water")
            .count()
    };
    assert!(water(1.0) * 2 < water(0.0));
}

#[test]
fn no_piece_of_a_ruin_floats() {
    let numbers = [
        ("ruin_chance", 1.0),
        ("small_explosion_chance", 0.3),
        ("multi_max", 0.0),
        ("multi_min", 0.0),
        ("vine_chance", 0.0),
    ];
    let fixture = Fixture::new("space", &numbers);
    let ruins: Vec<_> =
        fixture.sites(4).filter_map(|(pos, site)| Some((pos, site.building?.top_y))).collect();
    assert!(ruins.len() > 5);
    for (chunk, top) in ruins {
        let blocks = fixture.chunks([chunk]);
        let mut loose: BTreeSet<_> =
            blocks.all(69..top + 1).filter(|it| !it.1.is_air()).map(|it| it.0).collect();
        let mut held: Vec<_> = loose.extract_if(.., |pos| pos.y == 69).collect();
        while let Some(pos) = held.pop() {
            let around = (0..27).map(|it| pos.offset(it % 3 - 1, it / 3 % 3 - 1, it / 9 - 1));
            held.extend(around.filter(|near| loose.remove(near)));
        }
        // A ladder or a lamp that held a block may itself have lost its support.
        assert!(loose.len() < 4, "{loose:?}");
    }
}
