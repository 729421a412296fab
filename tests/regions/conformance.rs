//! What Folia's `ThreadedRegionizer` (commit 9a19e42) answered for made-up movement.
//!
//! In a step every player holds the chunks within `radius`. The new chunks are added, then the
//! old ones are removed, and then every region ends a tick.

use std::collections::BTreeMap;
use std::fmt::Write;

use chunkloom::{ChunkPos, Engine, RegionSettings, Scenario};
use chunkloom_actors::model::{RegionIds, SectionShift, Square};
use chunkloom_actors::sim::regioniser::RegionMap;
use serde::Deserialize;

#[derive(Deserialize)]
struct Case {
    name: String,
    section_shift: u8,
    radius: i32,
    steps: Vec<Step>,
}

#[derive(Deserialize)]
struct Step {
    /// Each player's chunk.
    at: Vec<[i32; 2]>,
    /// Each region's players.
    groups: Vec<Vec<usize>>,
    /// How many sections each region owns.
    sections: Vec<usize>,
}

fn cases() -> Vec<Case> {
    #[derive(Deserialize)]
    struct File {
        cases: Vec<Case>,
    }
    let File { cases } = serde_json::from_str(include_str!("../data/regions.json")).unwrap();
    assert!(!cases.is_empty());
    cases
}

impl Case {
    /// `regions` has the players and the number of sections of every region.
    fn check(&self, step: usize, regions: impl Iterator<Item = (Vec<usize>, usize)>) {
        let Step { groups, sections, .. } = &self.steps[step];
        let mut expected: Vec<_> = groups.iter().cloned().zip(sections.iter().copied()).collect();
        let mut found: Vec<_> = regions.collect();
        found.iter_mut().for_each(|(players, _)| players.sort_unstable());
        found.sort();
        expected.sort();
        assert_eq!(found, expected, "step {step} of {:?}", self.name);
    }

    fn scenario(&self) -> String {
        let Self { section_shift, radius, steps, .. } = self;
        let ticks: Vec<_> = (0..steps.len()).map(|tick| format!("{tick}t")).collect();
        let mut text = format!(
            "duration = '{}t'\nsnapshots = {ticks:?}\n\
             world = {{ view_distance = {radius}, ticket_margin = 0, unload_delay = '0t' }}\n\
             regions.section_shift = {section_shift}\n\
             dimensions.overworld.generator = 'flat'\n",
            steps.len()
        );
        for player in 0..steps[0].at.len() {
            for (tick, step) in ticks.iter().zip(steps) {
                let [x, z] = step.at[player].map(|chunk| chunk * 16 + 8);
                let point = format!("at = '{tick}'\nx = {x}\nz = {z}\nteleport = true");
                writeln!(text, "[[players.{player}.path]]\n{point}").unwrap();
            }
        }
        text
    }
}

#[test]
fn the_region_map_groups_players_as_folia_does() {
    for case in cases() {
        let mut settings = RegionSettings::default();
        settings.section_shift = case.section_shift.into();
        let shift = SectionShift::new(case.section_shift).unwrap();
        let (mut map, mut held) = (RegionMap::new(&settings, RegionIds::default()), Vec::new());
        for (number, step) in case.steps.iter().enumerate() {
            let square = |&[x, z]: &[i32; 2]| Square::new(ChunkPos::new(x, z), case.radius);
            let before = std::mem::replace(&mut held, step.at.iter().map(square).collect());
            for (player, new) in held.iter().enumerate() {
                let gained = new.sections_minus(before.get(player).copied(), shift);
                map.claim(&gained.collect::<Vec<_>>(), |_| false);
            }
            for (old, new) in before.iter().zip(&held) {
                old.sections_minus(Some(*new), shift).for_each(|lost| map.release(lost));
            }
            for region in map.regions().collect::<Vec<_>>() {
                assert!(map.start_tick(region));
                map.end_tick(region);
            }
            let mut groups: BTreeMap<_, _> = map.regions().map(|id| (id, Vec::new())).collect();
            for (player, square) in held.iter().enumerate() {
                let owner = map.owner(shift.section(square.center)).unwrap();
                groups.get_mut(&owner).unwrap().push(player);
            }
            let regions = groups.into_iter().map(|(id, group)| (group, map.sections(id).len()));
            case.check(number, regions);
        }
    }
}

#[tokio::test]
async fn the_running_actors_group_players_as_folia_does() {
    for case in cases() {
        let scenario = Scenario::from_text(&case.scenario(), &["lod.enabled=false"]).unwrap();
        let report = scenario.run(Engine::builder()).await.unwrap();
        assert_eq!(report.snapshots.len(), case.steps.len());
        for (step, snapshot) in report.snapshots.iter().enumerate() {
            let regions = snapshot.regions.iter().map(|region| {
                let players = region.players.iter().map(|name| name.parse().unwrap());
                (players.collect(), region.sections as usize)
            });
            case.check(step, regions);
        }
    }
}
