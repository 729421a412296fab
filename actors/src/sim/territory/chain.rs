//! The chain of tickets that holds a region together, and its weak links.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use serde::Serialize;

use super::footprint::{Footprint, TicketHolder, UnionFind, link_reach};
use crate::model::SectionPos;
use crate::model::settings::RegionSettings;

/// What holds one region together. Holders are known by their index.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Chain {
    /// The fewest links that join all that are linked, with short ones preferred.
    pub links: Vec<[usize; 2]>,
    /// How many groups have no link between them. With more than one, a split is waiting.
    pub groups: usize,
    /// The sections that no holder keeps alive.
    pub dead_sections: usize,
    /// The holders whose going would part the others.
    #[serde(rename = "keystones")]
    pub sole_links: Vec<SoleLink>,
}

/// A holder that is the only link between others.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct SoleLink {
    /// Which holder.
    pub index: usize,
    /// The players in each part that it joins, most first.
    pub parts: Vec<usize>,
    /// Whether enough sections would die for the region to split without anyone else moving.
    pub at_once: bool,
}

/// Holders of the same sections, who stand in for each other.
struct Cluster {
    footprint: Footprint,
    members: Vec<usize>,
    players: usize,
    linked: Vec<usize>,
}

impl Chain {
    /// The chain of `holders`, in a region that owns this many `sections`.
    pub fn of(holders: &[TicketHolder], sections: usize, settings: &RegionSettings) -> Self {
        if settings.single {
            return Self { groups: 1, ..Self::default() };
        }
        let clusters = clusters(holders, settings);
        let mut supports = FxHashMap::<SectionPos, u32>::default();
        for section in clusters.iter().flat_map(|it| it.footprint.with_buffer(settings)) {
            *supports.entry(section).or_default() += 1;
        }
        let dead_sections = sections.saturating_sub(supports.len());

        let sole_link = |(cluster, mut parts): (usize, Vec<usize>)| {
            let Cluster { footprint, members, .. } = &clusters[cluster];
            let [index] = members[..] else { return None };
            let own = footprint.with_buffer(settings).filter(|it| supports[it] == 1).count();
            parts.sort_unstable_by(|one, other| other.cmp(one));
            Some(SoleLink { index, parts, at_once: settings.tidies(dead_sections + own, sections) })
        };
        let mut sole_links: Vec<_> = cuts(&clusters).into_iter().filter_map(sole_link).collect();
        sole_links.sort_unstable_by_key(|it| it.index);
        let links = spanning_links(holders, &clusters);
        Self { groups: holders.len() - links.len(), links, dead_sections, sole_links }
    }
}

fn clusters(holders: &[TicketHolder], settings: &RegionSettings) -> Vec<Cluster> {
    let mut by_footprint = BTreeMap::<_, Vec<_>>::new();
    for (index, holder) in holders.iter().enumerate() {
        by_footprint.entry(Footprint::of(holder.held, settings)).or_default().push(index);
    }
    let cluster = |(footprint, members): (Footprint, Vec<usize>)| {
        let players = members.iter().filter(|it| holders[**it].player.is_some()).count();
        Cluster { footprint, members, players, linked: Vec::new() }
    };
    let mut clusters: Vec<_> = by_footprint.into_iter().map(cluster).collect();

    // In cells this wide, linked clusters are in the same cell or in neighbouring ones.
    let span = |Footprint { first, last }| (last.x - first.x).max(last.z - first.z);
    let widest = clusters.iter().map(|it| span(it.footprint)).max().unwrap_or(0);
    let width = widest + link_reach(settings);
    let mut cells = FxHashMap::<SectionPos, Vec<usize>>::default();
    for index in 0..clusters.len() {
        let footprint = clusters[index].footprint;
        let [x, z] = [footprint.first.x, footprint.first.z].map(|it| it.div_euclid(width));
        for &other in SectionPos::new(x, z).around(1).filter_map(|it| cells.get(&it)).flatten() {
            if footprint.is_linked(clusters[other].footprint, settings) {
                clusters[index].linked.push(other);
                clusters[other].linked.push(index);
            }
        }
        cells.entry(SectionPos::new(x, z)).or_default().push(index);
    }
    clusters
}

fn spanning_links(holders: &[TicketHolder], clusters: &[Cluster]) -> Vec<[usize; 2]> {
    let (mut links, mut candidates) = (Vec::new(), Vec::new());
    for Cluster { members, linked, .. } in clusters {
        let (own, TicketHolder { x, z, .. }) = (members[0], &holders[members[0]]);
        links.extend(members[1..].iter().map(|member| [own, *member]));
        let others = linked.iter().map(|it| clusters[*it].members[0]).filter(|it| *it > own);
        candidates.extend(others.map(|it| (holders[it].distance_squared(*x, *z), [own, it])));
    }
    candidates.sort_unstable();
    let mut sets = UnionFind::new(holders.len());
    links.extend(candidates.into_iter().map(|(_, it)| it).filter(|[a, b]| sets.join(*a, *b)));
    links
}

#[derive(Clone, Default)]
struct Visit {
    /// When the search came here, counted from 1.
    order: usize,
    /// The earliest cluster that its subtree has a link to.
    lowest: usize,
    /// The players in its subtree.
    players: usize,
    /// The players in each subtree that is linked to the rest only through this cluster.
    cut_off: Vec<usize>,
}

/// The articulation points, each with the players in the parts that it joins. The search keeps
/// its own stack, since a chain may be as long as there are players.
fn cuts(clusters: &[Cluster]) -> Vec<(usize, Vec<usize>)> {
    let (mut visits, mut found) = (vec![Visit::default(); clusters.len()], Vec::new());
    for root in 0..clusters.len() {
        if visits[root].order != 0 {
            continue;
        }
        let (mut group, mut stack) = (Vec::new(), vec![(root, 0)]);
        while let Some((own, next)) = stack.pop() {
            if next == 0 {
                group.push(own);
                let (order, players) = (group.len(), clusters[own].players);
                visits[own] = Visit { order, lowest: order, players, cut_off: Vec::new() };
            }
            if let Some(&other) = clusters[own].linked.get(next) {
                stack.push((own, next + 1));
                match visits[other].order {
                    0 => stack.push((other, 0)),
                    order => visits[own].lowest = visits[own].lowest.min(order),
                }
            } else if let Some(&(parent, _)) = stack.last() {
                let Visit { lowest, players, .. } = visits[own];
                let parent = &mut visits[parent];
                parent.cut_off.extend((lowest >= parent.order).then_some(players));
                (parent.lowest, parent.players) =
                    (parent.lowest.min(lowest), parent.players + players);
            }
        }
        for own in group {
            let mut parts = std::mem::take(&mut visits[own].cut_off);
            let rest = visits[root].players - clusters[own].players - parts.iter().sum::<usize>();
            parts.extend((own != root).then_some(rest));
            found.extend((parts.len() > 1).then_some((own, parts)));
        }
    }
    found
}
