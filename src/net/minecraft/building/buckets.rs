//! Pouring and scooping. The client names no block for these, so the line of sight is followed.

use super::neighbours;
use crate::block_rules::block::Block;
use crate::block_rules::direction::Direction;
use crate::block_rules::draft::{Changes, Draft, Surroundings};
use crate::{BlockPos, BoundingBox, Face, Facing, Position, Vector};

/// The farthest that Minecraft lets a player reach, in blocks.
const MAX_REACH: f64 = 64.0;

const CUBE: BoundingBox =
    BoundingBox { min: Position::new(0.0, 0.0, 0.0), max: Position::new(1.0, 1.0, 1.0) };

/// Stands in for the outline of a sign, a coral or the like, which has no collision box.
const SMALL_OUTLINE: BoundingBox =
    BoundingBox { min: Position::new(0.25, 0.0, 0.25), max: Position::new(0.75, 1.0, 0.75) };

/// What changes when `water_bucket`, `lava_bucket` or `bucket` is used along the line of sight from
/// `eye`, up to `reach` blocks. `None` for other items, and if nothing changes.
pub(crate) fn use_bucket(
    item: &str,
    eye: Position,
    facing: Facing,
    reach: f64,
    world: &Surroundings<'_>,
) -> Option<Changes> {
    let end = eye + facing.direction() * reach.clamp(0.0, MAX_REACH);
    if !eye.is_in_bounds() || !(end - eye).length().is_normal() {
        return None;
    }
    let mut draft = Draft::new(world);
    let (pos, new) = match item {
        "water_bucket" => pour("water", eye, end, &draft)?,
        "lava_bucket" => pour("lava", eye, end, &draft)?,
        "bucket" => scoop(eye, end, &draft)?,
        _ => return None,
    };
    if draft.get(pos)?.state == new.state {
        return None;
    }
    draft.set(pos, new);
    neighbours::update(&mut draft);
    Some(draft.into_changes())
}

fn pour<'a>(
    fluid: &str,
    eye: Position,
    end: Position,
    draft: &Draft<'a>,
) -> Option<(BlockPos, Block<'a>)> {
    let (hit, face) = first_hit(eye, end, draft, outline)?;
    for pos in [hit, face.beside(hit)] {
        let old = draft.get(pos)?;
        if fluid == "water" && old.can_be_waterlogged() {
            return Some((pos, old.waterlogged(true)));
        }
    }
    let pos = face.beside(hit);
    let old = draft.get(pos)?;
    let stays = old.is_firm()
        || matches!(old.name(), "nether_portal" | "end_portal" | "end_gateway")
        || (fluid == "water" && old.holds_water());
    (!stays).then(|| (pos, old.turned_into(fluid)))
}

fn scoop<'a>(eye: Position, end: Position, draft: &Draft<'a>) -> Option<(BlockPos, Block<'a>)> {
    let is_source = |it: Block<'_>| it.is_fluid() && it.get("level").is_none_or(|it| it == "0");
    let shape =
        |it: Block<'_>| if is_source(it) || it.holds_water() { &[CUBE] } else { outline(it) };
    let (pos, _) = first_hit(eye, end, draft, shape)?;
    let old = draft.get(pos)?;
    Some((pos, if is_source(old) { old.turned_into("air") } else { old.waterlogged(false) }))
}

fn outline(block: Block<'_>) -> &'static [BoundingBox] {
    match block.boxes() {
        [] if block.can_be_waterlogged() && !block.is_replaceable() => &[SMALL_OUTLINE],
        boxes => boxes,
    }
}

/// The first block whose `shape` the line meets, and the face that it enters by.
fn first_hit(
    from: Position,
    to: Position,
    draft: &Draft<'_>,
    shape: impl Fn(Block<'_>) -> &'static [BoundingBox],
) -> Option<(BlockPos, Face)> {
    blocks_along(from, to).find_map(|pos| {
        let hits = shape(draft.get(pos)?).iter().filter_map(|&(mut part)| {
            // Fences and walls stop entities above their tops, but not the line of sight.
            part.max.y = part.max.y.min(1.0);
            part.moved(corner(pos) - CUBE.min).ray(from, to)
        });
        hits.min_by(|one, other| one.0.total_cmp(&other.0)).map(|(_, face)| (pos, face))
    })
}

fn corner(pos: BlockPos) -> Position {
    Position::new(pos.x.into(), pos.y.into(), pos.z.into())
}

/// The blocks that the line passes through, in order.
fn blocks_along(from: Position, to: Position) -> impl Iterator<Item = BlockPos> {
    let way = to - from;
    let sides = [Face::East, Face::Up, Face::South]
        .map(|side| if side.component(way) < 0.0 { side.opposite() } else { side });
    std::iter::successors(Some(from.block()), move |pos| {
        let to_middle = corner(*pos) + Vector::new(0.5, 0.5, 0.5) - from;
        let exits = sides.into_iter().filter(|side| side.component(way) > 0.0);
        let exits =
            exits.map(|side| ((side.component(to_middle) + 0.5) / side.component(way), side));
        let (share, side) = exits.min_by(|one, other| one.0.total_cmp(&other.0))?;
        (share <= 1.0).then(|| side.beside(*pos))
    })
}
