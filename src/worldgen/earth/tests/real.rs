//! Known heights in real files.

use super::*;

fn sample(name: &str) -> PathBuf {
    Path::new(&std::env::var("CHUNKLOOM_SAMPLES").unwrap()).join("elevation").join(name)
}

#[test]
#[ignore = "needs CHUNKLOOM_SAMPLES"]
fn srtm_of_gabon() {
    for (place, blocks) in [((1.0, 10.0), 19), ((0.5, 10.5), 217), ((0.0, 11.0), 72)] {
        assert_eq!(blocks_at(sample("N00E010.hgt"), place, 3.0), blocks, "{place:?}");
    }
    // With a block for each sample, the middle is 600 blocks east and south of the corner.
    let metres_per_block = METRES_PER_DEGREE / 1200.0;
    let earth = open(EarthSettings {
        metres_per_block,
        ..settings(sample("N00E010.hgt"), (0.0, 11.0), 3.0)
    });
    assert_eq!([0, -600, -1200].map(|at| ground(&earth, at, at).0 - 62), [72, 217, 19]);
}

#[test]
#[ignore = "needs CHUNKLOOM_SAMPLES"]
fn terrarium_of_the_grand_canyon() {
    let place = |pixel: f64| {
        let [x, y] = [385.0, 803.0].map(|tile| (tile + (pixel + 0.5) / 256.0) / 2048.0);
        ((std::f64::consts::PI * (1.0 - 2.0 * y)).sinh().atan().to_degrees(), x * 360.0 - 180.0)
    };
    assert_eq!(
        [0.0, 128.0].map(|pixel| blocks_at(sample("terrarium"), place(pixel), 8.0)),
        [225, 147]
    );
}

#[test]
#[ignore = "needs CHUNKLOOM_SAMPLES"]
fn etopo_of_the_whole_earth() {
    let metres_per_block = METRES_PER_DEGREE / 10.0;
    let earth = open(EarthSettings {
        metres_per_block,
        ..settings(sample("etopo1-1deg.tif"), (0.0, 0.0), 40.0)
    });
    let heights =
        [(0, 0), (870, -280), (870 - 3600, -280)].map(|(x, z)| ground(&earth, x, z).0 - 62);
    assert_eq!(heights, [-123, 135, 135]);
}
