//! Light, rays and collisions.

use super::{Context, MAX_REACH};
use crate::model::light::{ChunkLight, LightLevel};
use crate::model::{
    BlockHit, BlockPos, BlockState, BoundingBox, Error, Position, Square, Vector, blocks_along,
};

/// How far a block's collision boxes may reach out of it: a fence's by half a block upward, and a
/// piston head's by a quarter.
const OVERHANG: Vector = Vector::new(0.25, 0.5, 0.25);

impl Context<'_> {
    /// The light at `pos`, if its chunk is in reach, and that chunk's eight neighbours are loaded
    /// and within 8 chunks of the call.
    ///
    /// The first call lights the whole chunk, which is kept until one of the nine changes.
    pub fn light(&self, pos: BlockPos) -> Option<LightLevel> {
        let chunk = pos.chunk();
        let loaded = self.loaded(chunk).filter(|_| self.origin.distance(chunk) < MAX_REACH)?;
        let around = self.world.chunks.around(chunk, Square::new(chunk, 1))?;
        let mut kept = loaded.light.lock();
        kept.take_if(|light| light.0 != around.version());
        let compute =
            || Box::new((around.version(), ChunkLight::new(&around.copy(), self.registry())));
        kept.get_or_insert_with(compute).1.at(pos)
    }

    /// The block at `pos` with its collision boxes. Above and below the world there is air.
    fn obstacle(&self, pos: BlockPos) -> Option<(BlockState, impl Iterator<Item = BoundingBox>)> {
        let state = self.loaded(pos.chunk())?.chunk.block(pos).unwrap_or_default();
        let corner = Vector::new(pos.x.into(), pos.y.into(), pos.z.into());
        Some((state, self.registry().collision_boxes(state).iter().map(move |it| it.moved(corner))))
    }

    /// The first block whose collision boxes the line from `from` to `to` meets within that
    /// block's own cube. It passes through what has none, such as water and grass.
    ///
    /// # Errors
    /// If a point is outside the world, or the line leaves the loaded chunks in reach before it
    /// meets anything.
    pub fn raycast(&self, from: Position, to: Position) -> Result<Option<BlockHit>, Error> {
        if !(from.is_in_bounds() && to.is_in_bounds()) {
            return Err(Error::OutOfBounds);
        }
        let height = self.height();
        let Some((start, end)) = between_heights(from, to, height.min_y(), height.max_y()) else {
            return Ok(None);
        };
        for (pos, leaves) in blocks_along(start, end) {
            let (state, boxes) = self.obstacle(pos).ok_or(Error::OutOfReach)?;
            let hits = boxes.filter_map(|it| it.ray(start, end)).filter(|(at, _)| *at <= leaves);
            if let Some((share, face)) = hits.min_by(|one, other| one.0.total_cmp(&other.0)) {
                return Ok(Some(BlockHit {
                    pos,
                    state,
                    face,
                    point: start + (end - start) * share,
                }));
            }
        }
        Ok(None)
    }

    /// Whether the line between two points is in reach and meets no block.
    pub fn can_see(&self, from: Position, to: Position) -> bool {
        self.raycast(from, to) == Ok(None)
    }

    /// The collision boxes of blocks that overlap `area`, or `None` if a part of it is out of reach
    /// or not loaded.
    pub fn collisions(&self, area: BoundingBox) -> Option<Vec<BoundingBox>> {
        let (low, high) = (area.min.block(), area.max.block());
        let is_in_reach = area.min.is_in_bounds()
            && area.max.is_in_bounds()
            && self.reaches(low.chunk())
            && self.reaches(high.chunk())
            && low.chunk().up_to(high.chunk()).all(|chunk| self.loaded(chunk).is_some());
        if !is_in_reach {
            return None;
        }
        let (low, high) = ((area.min + OVERHANG * -1.0).block(), (area.max + OVERHANG).block());
        let mut found = Vec::new();
        for y in low.y.max(self.height().min_y())..=high.y.min(self.height().max_y()) {
            for z in low.z..=high.z {
                for x in low.x..=high.x {
                    if let Some((_, boxes)) = self.obstacle(BlockPos::new(x, y, z)) {
                        found.extend(boxes.filter(|it| it.overlaps(area)));
                    }
                }
            }
        }
        Some(found)
    }

    /// How much of `way` a `body` can go before blocks stop it, sliding along them. It cannot go
    /// at all if the way leads out of the loaded chunks in reach.
    pub fn slide(&self, body: BoundingBox, way: Vector) -> Vector {
        let obstacles = self.collisions(body.stretched(way)).filter(|_| way.is_finite());
        obstacles.map_or(Vector::ZERO, |obstacles| body.slide(way, &obstacles))
    }
}

/// The part of a line that is near the heights that have blocks, so that no ray takes long.
fn between_heights(
    from: Position,
    to: Position,
    min_y: i32,
    max_y: i32,
) -> Option<(Position, Position)> {
    let (low, high, way) = (f64::from(min_y - 1), f64::from(max_y + 2), to - from);
    let clip = |end: Position| match end.y.clamp(low, high) {
        y if y == end.y => end,
        y => from + way * ((y - from.y) / way.y),
    };
    (from.y.max(to.y) > low && from.y.min(to.y) < high).then(|| (clip(from), clip(to)))
}
