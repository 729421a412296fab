//! The `earth` generator's samples are final, so they must be those of its chunks.

use super::*;
use crate::{Earth, EarthSettings, Run};

#[test]
fn level_0_tiles_agree_with_the_chunks() {
    let mut settings =
        EarthSettings::new(concat!(env!("CARGO_MANIFEST_DIR"), "/scenarios/data/island.tif"));
    settings.lat = 45.0;
    settings.lon = -30.0;
    settings.vertical_metres_per_block = Some(20.0);
    let world = World {
        generator: Box::new(Earth::new(3, &Dimension::OVERWORLD, settings).unwrap()),
        ..World::flat()
    };
    let name = |run: &Run| world.registry.name(run.block);
    let is_tree = |run: &Run| name(run).ends_with("_leaves") || name(run).ends_with("_log");
    let ground = |runs: &[Run]| {
        let run = runs.iter().find(|it| !is_tree(it) && world.registry.opacity(it.block) > 0);
        run.map(|run| (run.top, name(run)))
    };
    let mut kinds = std::collections::BTreeSet::new();
    let mut wooded = 0;
    let mut unlike = Vec::new();
    // From the sea, over the summit.
    for key in (-12..6).map(|x| TileKey { level: 0, x, z: -3 }) {
        let [sampled, exact] =
            [world.sampled(key), world.exact(key)].map(|it| world.decode(key, &it));
        for (sampled, exact) in sampled.columns().zip(exact.columns()) {
            let crown = |runs: &[Run]| runs.iter().find(|it| is_tree(it)).map(|it| it.top);
            let pair = [sampled, exact].map(|runs| (ground(runs), crown(runs)));
            // A trunk hides the ground under it, and stands on dirt.
            let has_trunk = exact.iter().any(|run| name(run).ends_with("_log"));
            let is_alike = pair[0] == pair[1] || (has_trunk && pair[0].1 == pair[1].1);
            unlike.extend((!is_alike).then_some(pair));
            wooded += u32::from(crown(exact).is_some());
            kinds.extend(ground(exact).map(|it| it.1));
        }
    }
    assert!(
        unlike.is_empty(),
        "{} differ: {:?}",
        unlike.len(),
        unlike.iter().step_by(unlike.len() / 20 + 1).collect::<Vec<_>>()
    );
    assert!(wooded > 1000 && kinds.len() >= 5, "{wooded} {kinds:?}");
}
