//! The model of a column: it is most likely as those to its west and north are.

use chunkloom_actors::model::Y_LIMIT;
use chunkloom_actors::model::light::MAX;

use super::range::{Coder, Context, Way};

/// A run, with its block and biome as places in the tile's palettes.
#[derive(Clone, Copy, Default)]
pub(super) struct Numbered {
    pub(super) top: i32,
    pub(super) bottom: i32,
    pub(super) block: u32,
    pub(super) biome: u32,
    pub(super) sky_light: u8,
    pub(super) block_light: u8,
}

/// All columns go from the top down. `near` has those to the west, north and north-west. `own` gets
/// the result, unless a run would lie outside any world.
#[inline]
pub(super) fn code_column(
    coder: &mut Coder<impl Way>,
    near: [&[Numbered]; 3],
    given: &[Numbered],
    own: &mut Vec<Numbered>,
) -> Option<()> {
    let [west, north, _] = near;
    let mut rising = given.iter().rev().copied();
    let lowest = rising.next();
    if !coder.bit(Context(1).and(west.is_empty()), lowest.is_some()) {
        return Some(());
    }
    let mut next = Some(ground(coder, near, lowest.unwrap_or_default()));
    let mut free = -Y_LIMIT;
    while let Some(run) = next {
        (free <= run.bottom && run.bottom <= run.top && run.top < Y_LIMIT).then_some(())?;
        free = run.top + 1;
        own.push(run);
        next = run_above(coder, run, [west, north], rising.next());
    }
    own.reverse();
    for index in 0..own.len() {
        let (cover, wanted) = (own[..index].last().copied(), given.get(index).copied());
        light(coder, (&mut own[index], cover), [west, north], wanted.unwrap_or_default());
    }
    Some(())
}

#[inline]
fn ground(coder: &mut Coder<impl Way>, near: [&[Numbered]; 3], given: Numbered) -> Numbered {
    let [west, north, corner] = near.map(|column| column.last().copied());
    let (west, north) = (west.or(north).unwrap_or_default(), north.or(west).unwrap_or_default());
    let corner = corner.unwrap_or(west);
    let mut run = west;
    let is_as_west = (given.biome, given.bottom) == (west.biome, west.bottom);
    if !coder.bit(Context(2).and(west.biome == north.biome), is_as_west) {
        let biome = coder.guess(Context(3), [north.biome, west.biome].map(Some), given.biome);
        run.biome = biome.unwrap_or_else(|| coder.number(Context(4), given.biome));
        let bottom = coder.guess(Context(5), [west.bottom, north.bottom].map(Some), given.bottom);
        run.bottom = bottom.unwrap_or_else(|| coder.signed(Context(6), given.bottom));
    }
    let context = Context(7).and(west.block).and(west.block == corner.block);
    let block = coder.guess(context, [west.block, north.block].map(Some), given.block);
    run.block = block.unwrap_or_else(|| coder.number(Context(8).and(west.block), given.block));

    let (low, high) = (west.top.min(north.top), west.top.max(north.top));
    let on_slope = (west.top + north.top - corner.top).clamp(low, high);
    let [one, other] = [west, north].map(|it| (it.top - corner.top).clamp(-2, 2));
    let is_alike = run.block == west.block && run.block == north.block;
    let context = Context(9).and(one).and(other).and(is_alike);
    run.top = on_slope + coder.signed(context, given.top - on_slope);
    run
}

/// Crowns and water lie at the same heights from column to column, whatever the ground does.
#[inline]
fn run_above(
    coder: &mut Coder<impl Way>,
    below: Numbered,
    near: [&[Numbered]; 2],
    given: Option<Numbered>,
) -> Option<Numbered> {
    let free = below.top + 1;
    let near = near.map(|column| column.iter().rev().skip(1).find(|run| run.top >= free));
    let [one, other] = near.map(|run| match run {
        None => 0,
        Some(run) if run.bottom > free => 1,
        Some(run) => 2 + u8::from(run.top == run.bottom),
    });
    if !coder.bit(Context(10).and(below.block).and(one).and(other), given.is_some()) {
        return None;
    }
    let given = given.unwrap_or_default();
    let blocks = near.map(|run| Some(run?.block));
    let context = Context(11).and(below.block).and(blocks[0].or(blocks[1]).map_or(0, |it| it + 1));
    let block = coder.guess(context, blocks, given.block);
    let block = block.unwrap_or_else(|| coder.number(Context(12).and(below.block), given.block));

    let alike = near.map(|run| run.filter(|it| it.block == block));
    let model = alike[0].or(alike[1]);
    let mut bottom = free;
    if !coder.bit(Context(13).and(below.block).and(block), given.bottom == free) {
        let bottoms = alike.map(|run| Some(run?.bottom).filter(|it| *it > free));
        let guessed = coder.guess(Context(14).and(block), bottoms, given.bottom);
        bottom = guessed.unwrap_or_else(|| match model {
            Some(run) => run.bottom + coder.signed(Context(15), given.bottom - run.bottom),
            None => {
                free + coder.number(Context(16).and(block), (given.bottom - free) as u32) as i32
            }
        });
    }
    let context = Context(17).and(block).and(alike[0].is_some_and(|run| run.bottom == bottom));
    let tops = alike.map(|run| Some(run?.top).filter(|it| *it >= bottom));
    let top = coder.guess(context, tops, given.top).unwrap_or_else(|| {
        let rise = model.map_or(-2, |run| (run.top - bottom).clamp(-1, 6));
        bottom + coder.number(Context(18).and(block).and(rise), (given.top - bottom) as u32) as i32
    });
    Some(Numbered { top, bottom, block, ..below })
}

/// `cover` is the run above it.
#[inline]
fn light(
    coder: &mut Coder<impl Way>,
    (run, cover): (&mut Numbered, Option<Numbered>),
    near: [&[Numbered]; 2],
    given: Numbered,
) {
    let [west, north] = near.map(|column| {
        let beside = column.iter().find(|other| other.bottom <= run.top + 1);
        beside.map_or((MAX, 0), |it| (it.sky_light, it.block_light))
    });
    let context = match cover.map(|it| (it, it.top - it.bottom)) {
        None => Context(19),
        Some((it, depth)) if it.bottom == run.top + 1 => {
            Context(20).and(it.block).and(it.sky_light).and(depth.min(15))
        }
        Some((_, depth)) => Context(21).and(west.0).and(north.0).and(depth.min(2)),
    };
    (run.sky_light, run.block_light) = (MAX, 0);
    let lamps = west.1.max(north.1);
    let is_daylight = (given.sky_light, given.block_light) == (MAX, 0);
    if !coder.bit(context.and(lamps > 0), is_daylight) {
        let mut known = 1;
        for at in (0..4).rev() {
            let bit = coder.bit(context.and(known + 1), given.sky_light >> at & 1 == 1);
            known = known << 1 | u8::from(bit);
        }
        run.sky_light = known & MAX;
        let level = coder.number(Context(22).and(lamps), given.block_light.into());
        run.block_light = level as u8 & MAX;
    }
}
