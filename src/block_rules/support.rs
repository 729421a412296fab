//! Which neighbour holds a block up, and whether it is fit to.

use super::block::Block;
use super::catalogue::Family;
use super::direction::{ALL, Direction};
use super::draft::Draft;
use super::faces::{self, has_sturdy_centre, has_sturdy_rim, is_sturdy};
use super::plants;
use crate::{BlockPos, Face};

/// What a block asks of the neighbour that holds it.
#[derive(Clone, Copy)]
enum Need {
    SturdyFace,
    SturdyCentre,
    SturdyRim,
    SturdyRimOrCentre,
    Firm,
    NotAir,
    Soil,
    /// More of the same plant, or a sturdy face.
    Column,
    /// More of the same block, or a sturdy centre.
    Stack,
    JungleLog,
    Leaves,
}

fn requirement(block: Block<'_>) -> Option<(Face, Need)> {
    let behind = || block.facing().map(Face::opposite);
    let below = |need| Some((Face::Down, need));
    match block.family() {
        // The lower half holds it.
        _ if block.has("half", "upper") => None,
        Family::Door | Family::Coral => below(Need::SturdyFace),
        Family::Torch | Family::Candle => below(Need::SturdyCentre),
        Family::Sign | Family::Banner => below(Need::Firm),
        Family::Carpet => below(Need::NotAir),
        Family::Rail => below(Need::SturdyRim),
        Family::PressurePlate => below(Need::SturdyRimOrCentre),
        Family::HangingSign => Some((Face::Up, Need::Stack)),
        Family::Lantern if block.flag("hanging") => Some((Face::Up, Need::SturdyCentre)),
        Family::Lantern => below(Need::SturdyCentre),
        Family::WallFixture | Family::Crystal => Some((behind()?, Need::SturdyFace)),
        Family::WallSign => Some((behind()?, Need::Firm)),
        Family::Switch => match block.get("face")? {
            "floor" => below(Need::SturdyFace),
            "ceiling" => Some((Face::Up, Need::SturdyFace)),
            _ => Some((behind()?, Need::SturdyFace)),
        },
        _ => requirement_by_name(block),
    }
}

fn requirement_by_name(block: Block<'_>) -> Option<(Face, Need)> {
    if let Some(growth) = plants::growth(block) {
        return Some((growth.opposite(), Need::Column));
    }
    Some(match block.name() {
        "redstone_wire" | "repeater" | "comparator" => (Face::Down, Need::SturdyRim),
        "sea_pickle" => (Face::Down, Need::SturdyRimOrCentre),
        "snow" | "fire" | "soul_fire" => (Face::Down, Need::SturdyFace),
        "hanging_roots" => (Face::Up, Need::SturdyFace),
        "spore_blossom" => (Face::Up, Need::SturdyCentre),
        "cocoa" => (block.facing()?, Need::JungleLog),
        "mangrove_propagule" if block.flag("hanging") => (Face::Up, Need::Leaves),
        "pointed_dripstone" if block.has("vertical_direction", "up") => (Face::Down, Need::Stack),
        "pointed_dripstone" => (Face::Up, Need::Stack),
        "bell" => match block.get("attachment")? {
            "floor" => (Face::Down, Need::SturdyFace),
            "ceiling" => (Face::Up, Need::SturdyCentre),
            _ => (block.facing()?, Need::SturdyFace),
        },
        name if name.ends_with("cake") => (Face::Down, Need::Firm),
        _ => plants::grows_on(block, block).map(|_| (Face::Down, Need::Soil))?,
    })
}

/// The side on which the neighbour that holds `block` is, if it needs one.
pub(crate) fn supporting_side(block: Block<'_>) -> Option<Face> {
    requirement(block).map(|(side, _)| side)
}

/// Whether `block` would stay at `pos`.
pub(crate) fn is_supported(block: Block<'_>, pos: BlockPos, draft: &Draft<'_>) -> bool {
    let Some((side, need)) = requirement(block) else { return true };
    let Some(holder) = draft.beside(pos, side) else { return false };
    let face = side.opposite();
    match need {
        Need::SturdyFace if block.name() == "snow" => holds_snow(holder),
        Need::SturdyFace => is_sturdy(holder, face),
        Need::SturdyCentre => has_sturdy_centre(holder, face),
        Need::SturdyRim => has_sturdy_rim(holder),
        Need::SturdyRimOrCentre => has_sturdy_rim(holder) || has_sturdy_centre(holder, face),
        Need::Firm => holder.is_firm(),
        Need::NotAir => !holder.state.is_air(),
        Need::Soil => plants::grows_on(block, holder) == Some(true),
        Need::Column => plants::is_same_column(block, holder) || is_sturdy(holder, face),
        Need::Stack => {
            let is_sign = |it: Block<'_>| it.name().ends_with("_hanging_sign");
            holder.name() == block.name()
                || (is_sign(block) && is_sign(holder))
                || has_sturdy_centre(holder, face)
        }
        Need::JungleLog => {
            matches!(holder.name().trim_start_matches("stripped_"), "jungle_log" | "jungle_wood")
        }
        Need::Leaves => holder.family() == Family::Leaves,
    }
}

fn holds_snow(block: Block<'_>) -> bool {
    match block.name() {
        "ice" | "packed_ice" | "barrier" => false,
        _ => block.family() == Family::Leaves || is_sturdy(block, Face::Up),
    }
}

/// A vine or lichen without the faces that nothing holds any more.
pub(crate) fn clinging<'a>(block: Block<'a>, pos: BlockPos, draft: &Draft<'a>) -> Block<'a> {
    let covered = ALL.into_iter().filter(|side| block.flag(side.name()));
    let loose = covered.filter(|side| can_cling(block, pos, *side, draft) == Some(false));
    let rest = loose.fold(block, |rest, side| rest.with_flag(side.name(), false));
    if ALL.iter().any(|side| rest.flag(side.name())) { rest } else { block.remains() }
}

/// Whether a vine or lichen at `pos` can cover its `side`. Unknown neighbours give `None`.
pub(crate) fn can_cling(
    block: Block<'_>,
    pos: BlockPos,
    side: Face,
    draft: &Draft<'_>,
) -> Option<bool> {
    let hangs_from = |above: Block<'_>| above.name() == "vine" && above.flag(side.name());
    let can_hang = block.name() == "vine" && side.is_horizontal();
    if can_hang && draft.beside(pos, Face::Up).is_some_and(hangs_from) {
        return Some(true);
    }
    let holder = draft.beside(pos, side)?;
    let face = side.opposite();
    Some(is_sturdy(holder, face) || faces::covers(holder, face, faces::WHOLE))
}
