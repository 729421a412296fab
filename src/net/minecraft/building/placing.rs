//! Placing a block: where it goes, and whether it fits there.

use super::click::Click;
use super::site::Site;
use super::{items, mounting, neighbours, orientation};
use crate::block_rules::block::Block;
use crate::block_rules::catalogue::Family;
use crate::block_rules::direction::Direction;
use crate::block_rules::draft::{Changes, Draft, Surroundings};
use crate::block_rules::{connections, halves, plants, support};
use crate::{BlockPos, Face};

/// The properties that count how many of an item share a block.
const COUNTS: [&str; 5] = ["layers", "candles", "pickles", "eggs", "flower_amount"];

/// What changes when the player clicks with `item`, which is named without `minecraft:`.
/// `None` if it places nothing there, and for buckets.
pub(crate) fn place(item: &str, click: Click, world: &Surroundings<'_>) -> Option<Changes> {
    let block = items::block_of(item, world.registry)?;
    let mut draft = Draft::new(world);
    let site = site_for(block, click, &draft)?;
    let pos = site.pos;
    let block = stacked(block, &site).or_else(|| new_block(block, &site))?;
    let block = block.waterlogged(site.old.holds_water());
    draft.set(pos, block);
    if let Some(side) = halves::other_side(block) {
        let old = draft.beside(pos, side).filter(|it| it.is_replaceable())?;
        draft.set(side.beside(pos), halves::second_half(block).waterlogged(old.holds_water()));
    }
    neighbours::update(&mut draft);
    // A carpet that replaces the top of tall grass takes away its own support.
    let has_stayed = draft.get(pos)?.name() == block.name();
    has_stayed.then(|| draft.into_changes())
}

/// The clicked block if `block` can go there, or else the one beside the clicked face.
fn site_for<'d, 'a>(block: Block<'a>, click: Click, draft: &'d Draft<'a>) -> Option<Site<'d, 'a>> {
    let site = |pos: BlockPos| Some(Site { draft, click, pos, old: draft.get(pos)? });
    let has_room = |site: &Site<'_, 'a>| {
        if site.old.name() != block.name() {
            return site.old.is_replaceable();
        }
        block.family() == Family::Multiface || stacked(block, site).is_some()
    };
    Some(site(click.pos)?)
        .filter(has_room)
        .or_else(|| site(click.face.beside(click.pos)).filter(has_room))
}

/// What is at the site with one more of `block` in it, if they stack.
fn stacked<'a>(block: Block<'a>, site: &Site<'_, 'a>) -> Option<Block<'a>> {
    let old = Some(site.old).filter(|old| old.name() == block.name())?;
    let face = site.click.face;
    if block.family() == Family::Slab {
        let is_upper_half = match face.is_horizontal() {
            true => site.half() == "top",
            false => face == Face::Up,
        };
        let is_empty_half = !site.is_clicked() || is_upper_half == old.has("type", "bottom");
        return (is_empty_half && !old.has("type", "double")).then(|| old.with("type", "double"));
    }
    let is_meant = match block.name() {
        "snow" => face == Face::Up || !site.is_clicked(),
        _ => !site.click.is_sneaking,
    };
    let (property, count) = COUNTS.into_iter().find_map(|it| Some((it, old.get(it)?)))?;
    let more = old.with(property, &(count.parse::<u8>().ok()? + 1).to_string());
    (is_meant && more.state != old.state).then_some(more)
}

fn new_block<'a>(block: Block<'a>, site: &Site<'_, 'a>) -> Option<Block<'a>> {
    if mounting::is_mounted(block) {
        return mounting::mounted(block, site);
    }
    let block = match (block.name(), site.beside(Face::Down).map(Block::name)) {
        ("fire", _) if !site.old.state.is_air() => return None,
        ("fire", Some("soul_sand" | "soul_soil")) => block.turned_into("soul_fire"),
        _ => orientation::oriented(block, site),
    };
    let can_stay = support::is_supported(block, site.pos, site.draft)
        && plants::can_be_planted(block, site.pos, site.draft);
    can_stay.then(|| connections::shaped(block, site.pos, site.draft))
}
