//! Explosions. Every chunk finds the same ones, and takes its own share of each.

use super::{LandUse, LocalPlans};
use crate::worldgen::cities::seeds::Decision;
use crate::{BlockPos, ChunkPos};

/// Below its centre a blast reaches only a third as far, so it leaves a bowl and not a shaft.
const SQUASH: i32 = 3;

#[derive(Clone, Copy)]
pub(in crate::worldgen::cities) struct Blast {
    pub(in crate::worldgen::cities) centre: BlockPos,
    pub(in crate::worldgen::cities) radius: i32,
}

impl Blast {
    /// The chance that it breaks the block at `pos`. Past 1 it is certain.
    #[inline]
    pub(in crate::worldgen::cities) fn force(self, pos: BlockPos) -> f32 {
        let rise = pos.y - self.centre.y;
        let offsets = [
            pos.x - self.centre.x,
            if rise < 0 { rise * SQUASH } else { rise },
            pos.z - self.centre.z,
        ];
        let distance = (offsets.iter().map(|it| it * it).sum::<i32>() as f32).sqrt();
        3.0 * (1.0 - distance / self.radius as f32)
    }

    /// The lowest and highest blocks that it can break.
    pub(in crate::worldgen::cities) fn heights(self) -> (i32, i32) {
        (self.centre.y - self.radius / SQUASH, self.centre.y + self.radius)
    }

    /// The most force that it has anywhere in `chunk`.
    pub(in crate::worldgen::cities) fn force_in(self, chunk: ChunkPos) -> f32 {
        let corner = chunk.block(0, 0, 0);
        let BlockPos { x, y, z } = self.centre;
        self.force(BlockPos::new(
            x.clamp(corner.x, corner.x + 15),
            y,
            z.clamp(corner.z, corner.z + 15),
        ))
    }
}

impl LocalPlans<'_> {
    /// The blasts that reach `chunk` or its neighbours.
    pub(in crate::worldgen::cities) fn blasts(&self, chunk: ChunkPos) -> Vec<Blast> {
        let world = &self.planner.world;
        let it = &self.planner.world.profile;
        let kinds = [
            (
                Decision::Explosion,
                world.decay.explosion_chance,
                it.explosion_min_radius,
                it.explosion_max_radius,
            ),
            (
                Decision::SmallExplosion,
                world.decay.small_explosion_chance,
                it.small_explosion_min_radius,
                it.small_explosion_max_radius,
            ),
        ];
        let of_kind = |(roll, chance, least, most): (Decision, f64, i32, i32)| {
            let reach = (most + 15) / 16 + 1;
            chunk.offset(-reach, -reach).up_to(chunk.offset(reach, reach)).filter_map(
                move |origin| {
                    let mut random = world.seeds.random(roll, origin);
                    let lot = random.chance(chance).then(|| self.lot(origin))?;
                    let street = lot.town.as_ref()?.y;
                    let top = if let LandUse::Building(building) = &lot.what {
                        building.eaves()
                    } else {
                        street
                    };
                    let (x, z) = (random.between(0, 15), random.between(0, 15));
                    let centre = origin.block(x, random.between(street + 1, top + 3), z);
                    Some(Blast { centre, radius: random.between(least, most) })
                },
            )
        };
        kinds.into_iter().flat_map(of_kind).collect()
    }
}
