//! What a generator's fast path shows of a column: its ground, water, snow and trees.

mod canopy;

use std::ops::RangeInclusive;

use chunkloom_actors::model::BlockState;
use chunkloom_actors::ports::TileDraft;

pub(super) use self::canopy::Canopy;
use super::blocks::Block::*;
use super::column::Column;
use super::{SEA_LEVEL, surface};

pub(super) type Run = (RangeInclusive<i32>, BlockState);

/// Describes an overworld column. Water covers it up to `water`, if it is lower than that.
#[inline]
pub(super) fn set_column(
    draft: &mut TileDraft<'_>,
    (x, z): (usize, usize),
    column: &Column,
    crown: Option<Run>,
    water: i32,
) {
    let (top, biome) = (column.top, column.habitat.biome());
    let mut soil = surface::top_block(column);
    // Most columns are one of these, which need no list.
    if !column.habitat.frozen {
        let ground = (i32::MIN..=top, soil.state());
        match (&crown, top < water) {
            (None, false) => return draft.set_column(x, z, biome, [ground]),
            (None, true) => {
                return draft.set_column(x, z, biome, [(top + 1..=water, Water.state()), ground]);
            }
            (Some(crown), false) => return draft.set_column(x, z, biome, [crown.clone(), ground]),
            (Some(_), true) => {}
        }
    }
    let mut cover = surface::is_iced(column).then_some((SEA_LEVEL, Ice));
    if column.habitat.frozen && !column.is_under_sea() && surface::holds_snow(soil) {
        cover = Some((top + 1, SnowLayer));
        soil = if soil == Grass { SnowyGrass } else { soil };
    }
    let bough =
        crown.as_ref().filter(|_| column.habitat.frozen && surface::has_snowy_bough(column));
    let bough = bough.map(|(heights, _)| (heights.end() + 1, SnowLayer));
    let [bough, cover] = [bough, cover].map(|it| it.map(|(y, block)| (y..=y, block.state())));
    let sea = (top < water).then(|| (top + 1..=water, Water.state()));
    let runs = [bough, crown, cover, sea, Some((i32::MIN..=top, soil.state()))];
    draft.set_column(x, z, biome, runs.into_iter().flatten());
}
