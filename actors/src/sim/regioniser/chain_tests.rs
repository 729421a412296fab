//! What `territory` says of a region's shape, against the region rules themselves.

use proptest::prelude::*;

use super::{Change, RegionMap};
use crate::model::settings::RegionSettings;
use crate::model::{CauseKind, ChunkPos, RegionId, RegionIds, SectionPos, Square};
use crate::sim::territory::{Chain, TicketHistory, TicketHolder};

fn player(name: &str, chunk_x: i32, chunk_z: i32) -> TicketHolder {
    let held = Square::new(ChunkPos::new(chunk_x, chunk_z), 4);
    TicketHolder { player: Some(name.into()), x: chunk_x * 16, y: 0, z: chunk_z * 16, held }
}

fn sections(holder: &TicketHolder, settings: &RegionSettings) -> Vec<SectionPos> {
    holder.held.sections_minus(None, settings.shift()).collect()
}

fn map_of(holders: &[TicketHolder], settings: &RegionSettings) -> (RegionMap, RegionId) {
    let mut map = RegionMap::new(settings, RegionIds::default());
    holders.iter().for_each(|it| drop(map.claim(&sections(it, settings), |_| false)));
    let first = map.owner(sections(&holders[0], settings)[0]).unwrap();
    (map, first)
}

proptest! {
    #[test]
    fn a_sole_link_is_exactly_one_whose_leaving_splits_the_region(
        places in prop::collection::vec((0..130, 0..60), 1..9),
        section_shift in 3..5_u32,
        max_dead_fraction in prop::sample::select(vec![0.0, 1.0 / 6.0]),
    ) {
        let settings = RegionSettings { section_shift, max_dead_fraction, ..Default::default() };
        let mut holders: Vec<_> = places.iter().map(|(x, z)| player("p", *x, *z)).collect();
        let (map, region) = map_of(&holders, &settings);
        holders.retain(|it| map.owner(sections(it, &settings)[0]) == Some(region));
        let chain = Chain::of(&holders, map.sections(region).len(), &settings);
        prop_assert_eq!((chain.groups, chain.dead_sections), (1, 0));

        for (index, leaver) in holders.iter().enumerate() {
            let (mut map, region) = map_of(&holders, &settings);
            sections(leaver, &settings).into_iter().for_each(|it| map.release(it));
            let splits = map.end_tick(region).iter().any(|it| matches!(it, Change::Split { .. }));
            let sole_link = chain.sole_links.iter().find(|it| it.index == index && it.at_once);
            prop_assert_eq!(sole_link.is_some(), splits);

            let mut parts = std::collections::BTreeMap::<_, usize>::new();
            for (_, other) in holders.iter().enumerate().filter(|(other, _)| *other != index) {
                *parts.entry(map.owner(sections(other, &settings)[0])).or_default() += 1;
            }
            let mut parts: Vec<_> = parts.into_values().collect();
            parts.sort_unstable_by(|one, other| other.cmp(one));
            prop_assert!(sole_link.is_none_or(|it| it.parts == parts));
        }
    }
}

#[test]
fn a_long_chain_has_a_sole_link_at_every_inner_player() {
    let holders: Vec<_> = (0..50_000).map(|n| player("p", 8 + n * 32, 8)).collect();
    let chain = Chain::of(&holders, 300_000, &RegionSettings::default());
    assert_eq!((chain.links.len(), chain.sole_links.len()), (49_999, 49_998));
    assert_eq!(chain.sole_links[2].parts, [49_996, 3]);
}

#[test]
fn a_split_is_put_down_to_who_broke_the_link_and_not_to_who_moved_last() {
    let (settings, mut trails) = (RegionSettings::default(), TicketHistory::default());
    let (bridge, stroller) = (player("bridge", 56, 8), player("ann", -24, 8));
    for (until, holder, kind) in [(10, bridge, CauseKind::Left), (90, stroller, CauseKind::Moved)] {
        trails.note(&settings, (holder.held, None), until, || holder.cause(kind));
    }
    let west = vec![player("ann", -8, 8), player("bob", 8, 8)];
    let cause = trails.split_cause(&settings, &[west, vec![player("cy", 104, 8)]]);
    assert_eq!((cause.kind, cause.player.as_deref()), (CauseKind::Left, Some("bridge")));
    assert_eq!((cause.x, cause.others), (56 * 16, vec!["bob".into(), "cy".into()]));
}
