//! The shape of each species.

use chunkloom_actors::model::hash::Random;

use super::Species;
use crate::worldgen::blocks::Block::{self, *};

const DIRECTIONS: [(i32, i32); 4] = [(1, 0), (0, 1), (-1, 0), (0, -1)];

/// Calls `put` with each block of one tree, and its offset from the foot.
pub(super) fn grow(species: Species, random: Random, put: impl FnMut([i32; 3], Block)) {
    let (wood, leaves) = match species {
        Species::Oak | Species::GreatOak | Species::SwampOak => (OakLog, OakLeaves),
        Species::DarkOak => (DarkOakLog, DarkOakLeaves),
        Species::Birch => (BirchLog, BirchLeaves),
        Species::Spruce | Species::GreatSpruce => (SpruceLog, SpruceLeaves),
        Species::Jungle | Species::GreatJungle | Species::Bush => (JungleLog, JungleLeaves),
        Species::Acacia => (AcaciaLog, AcaciaLeaves),
        Species::Cherry => (CherryLog, CherryLeaves),
        Species::CrimsonFungus => (CrimsonStem, NetherWart),
        Species::WarpedFungus => (WarpedStem, WarpedWart),
        Species::Chorus => (ChorusStem, ChorusFlower),
    };
    let mut tree = TreeBuilder { random, put, wood, leaves };
    // A crown is a list of squared radii, from its lowest layer up.
    match species {
        Species::Oak => tree.plain(4, 6, &[6, 6, 2, 1]),
        Species::Birch => tree.plain(6, 8, &[2, 5, 5, 2, 1]),
        Species::SwampOak => tree.plain(5, 6, &[13, 11, 6, 2]),
        Species::Jungle => tree.plain(6, 11, &[6, 8, 4, 1]),
        Species::Bush => tree.plain(1, 1, &[6, 2]),
        Species::GreatOak => tree.branching(7, 10, &[5, 10, 10, 6, 2]),
        Species::Cherry => tree.branching(5, 7, &[13, 17, 11, 4]),
        Species::DarkOak => tree.massive(6, 8, &[9, 16, 11, 4]),
        Species::GreatJungle => tree.massive(15, 26, &[16, 16, 11, 4]),
        Species::Spruce => tree.spruce(),
        Species::GreatSpruce => tree.great_spruce(),
        Species::Acacia => tree.acacia(),
        Species::CrimsonFungus | Species::WarpedFungus => tree.fungus(),
        Species::Chorus => tree.chorus(),
    }
}

struct TreeBuilder<F> {
    random: Random,
    put: F,
    wood: Block,
    leaves: Block,
}

impl<F: FnMut([i32; 3], Block)> TreeBuilder<F> {
    fn plain(&mut self, shortest: i32, tallest: i32, crown: &[i32]) {
        let height = self.random.between(shortest, tallest);
        self.trunk([0, 0, 0], height);
        self.crown([0, height, 0], 1, crown);
    }

    fn branching(&mut self, shortest: i32, tallest: i32, crown: &[i32]) {
        let height = self.random.between(shortest, tallest);
        self.trunk([0, 0, 0], height);
        self.crown([0, height + 1, 0], 1, crown);
        let first = self.random.below(4) as usize;
        for turn in 0..self.random.between(2, 3) as usize {
            let (dx, dz) = DIRECTIONS[(first + turn * 3) % 4];
            let y = height - self.random.between(3, 4).min(height - 3);
            self.trunk([dx, y, dz], 1);
            self.trunk([dx * 2, y, dz * 2], 2);
            self.crown([dx * 2, y + 3, dz * 2], 1, &[5, 5, 1]);
        }
    }

    fn massive(&mut self, shortest: i32, tallest: i32, crown: &[i32]) {
        let height = self.random.between(shortest, tallest);
        self.thick_trunk(height);
        self.crown([0, height + 1, 0], 2, crown);
        for y in (8..height - 5).step_by(5) {
            let (dx, dz) = self.direction();
            self.trunk([dx, y, dz], 1);
            self.trunk([dx * 2, y, dz * 2], 1);
            self.crown([dx * 2, y + 1, dz * 2], 1, &[5, 2]);
        }
    }

    fn spruce(&mut self) {
        const CONE: [i32; 10] = [10, 4, 8, 2, 5, 1, 4, 1, 1, 0];
        let height = self.random.between(6, 11);
        self.trunk([0, 0, 0], height);
        self.crown([0, height + 1, 0], 1, &CONE[(11 - height) as usize..]);
    }

    fn great_spruce(&mut self) {
        let height = self.random.between(16, 24);
        self.thick_trunk(height);
        self.crown([0, height + 1, 0], 2, &[16, 7, 13, 7, 11, 5, 9, 3, 7, 3, 3, 1, 1]);
    }

    fn acacia(&mut self) {
        let fork = self.random.between(2, 4);
        let (dx, dz) = self.direction();
        self.trunk([0, 0, 0], fork + 1);
        self.trunk([dx, fork, dz], 3);
        self.crown([dx, fork + 4, dz], 1, &[11, 4]);
        if self.random.chance(0.6) {
            self.trunk([-dx, fork - 1, -dz], 1);
            self.trunk([-dx * 2, fork - 1, -dz * 2], 2);
            self.crown([-dx * 2, fork + 1, -dz * 2], 1, &[5]);
        }
    }

    fn fungus(&mut self) {
        let height = self.random.between(5, 10);
        self.trunk([0, 0, 0], height);
        let (dx, dz) = self.direction();
        (self.put)([dx * 2, height - 2, dz * 2], Shroomlight);
        self.crown([0, height, 0], 1, &[6, 8, 5, 2]);
    }

    /// A stem that forks once or twice. Each block names the sides that it joins.
    fn chorus(&mut self) {
        let (mut x, mut y, mut z) = (0, 0, 0);
        for _ in 0..self.random.between(1, 2) {
            let length = self.random.between(2, 4);
            self.trunk([x, y, z], length);
            y += length;
            let (dx, dz) = self.direction();
            (self.put)([x, y, z], if dx == 0 { ChorusForkZ } else { ChorusForkX });
            for side in [1, -1] {
                let elbow = match (dx * side, dz * side) {
                    (1, _) => ChorusFromWest,
                    (-1, _) => ChorusFromEast,
                    (_, 1) => ChorusFromNorth,
                    _ => ChorusFromSouth,
                };
                (self.put)([x + dx * side, y, z + dz * side], elbow);
            }
            (self.put)([x - dx, y + 1, z - dz], self.leaves);
            (x, y, z) = (x + dx, y + 1, z + dz);
        }
        self.trunk([x, y, z], 2);
        (self.put)([x, y + 2, z], self.leaves);
    }

    fn direction(&mut self) -> (i32, i32) {
        DIRECTIONS[self.random.below(4) as usize]
    }

    fn trunk(&mut self, [x, y, z]: [i32; 3], length: i32) {
        (y..y + length).for_each(|y| (self.put)([x, y, z], self.wood));
    }

    /// 2x2 blocks. Only the foot's own ground is known, so the others reach down for theirs.
    fn thick_trunk(&mut self, height: i32) {
        self.trunk([0, 0, 0], height);
        for (x, z) in [(1, 0), (0, 1), (1, 1)] {
            self.trunk([x, -3, z], height + 3);
        }
    }

    /// Discs of leaves with ragged rims, up to the height `top`, around a trunk `width` wide.
    fn crown(&mut self, [x, top, z]: [i32; 3], width: i32, squared_radii: &[i32]) {
        for (y, limit) in (top + 1 - squared_radii.len() as i32..).zip(squared_radii) {
            // In half blocks, since the middle of a thick trunk lies between blocks.
            let limit = limit * 4;
            let mut random_bits = self.random.bits();
            let half = ((limit as f32).sqrt() as i32 + 1 - width) / 2;
            for dz in -half..half + width {
                for dx in -half..half + width {
                    let (east, south) = (2 * dx + 1 - width, 2 * dz + 1 - width);
                    let distance = east * east + south * south;
                    random_bits = random_bits.rotate_left(3);
                    let is_gap =
                        distance > 4 && distance * 4 > limit * 3 && random_bits.is_multiple_of(4);
                    if distance <= limit && !is_gap {
                        (self.put)([x + dx, y, z + dz], self.leaves);
                    }
                }
            }
        }
    }
}
