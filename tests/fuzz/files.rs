//! Logs, scenarios, assets and elevation. What is accepted is also used.

use chunkloom::internals::{Scratch, generate};
use chunkloom::{
    ChunkPos, Cities, CityProfile, Dimension, Earth, EarthSettings, Engine, Generator, Registry,
    Scenario,
};
use tempfile::TempDir;

use crate::mutate::{binary, pick, text};
use crate::{files_in, fuzz, runtime, write};

const OVERWORLD: &Dimension = &Dimension::OVERWORLD;

fn generates(generator: &dyn Generator, chunk: ChunkPos, registry: &Registry) -> bool {
    generate(generator, 0, chunk, OVERWORLD.height(), registry, &mut Scratch::default()).is_ok()
}

#[test]
fn logs() {
    let head = |(_, log): (_, Vec<u8>)| {
        log.split_inclusive(|it| *it == b'\n').take(24).flatten().copied().collect()
    };
    let mut logs: Vec<Vec<u8>> = files_in("tests/data/logs").into_iter().map(head).collect();
    logs.push(b"Title\r\ndate;time;name;x;z\r\n25.12.2026;10:00:00;\"a;b\";1,5;2\r\n26.12.2026;10:00:05;b;3;4\r\n".into());
    logs.push(b"time\tplayer\tx\tz\n2026-03-14T18:00:00+02:00\ta\t1\t2\n2026-03-14 16:00:09.5Z\ta\t9\t2\n".into());
    let (folder, runtime) = (TempDir::new().unwrap(), runtime());
    fuzz("logs", 600, |random| {
        write(&folder.path().join("log"), &text(&pick(&logs, random)[..], random));
        let window = *pick(&["seed=0", "traces.log.busiest=5s", "traces.log.from=1s"], random);
        let scenario =
            Scenario::replay(folder.path().join("log"), &[], &["regions_only=true", window]);
        scenario.is_ok_and(|it| runtime.block_on(it.run(Engine::builder())).is_ok())
    });
}

#[test]
fn scenarios() {
    let mut scenarios = files_in("scenarios");
    scenarios.retain(|(path, _)| path.extension().is_some_and(|it| it == "toml"));
    fuzz("scenarios", 600, |random| {
        let damaged = text(&pick(&scenarios, random).1, random);
        Scenario::from_text(&String::from_utf8_lossy(&damaged), &[])
            .map_err(|it| it.to_string())
            .is_ok()
    });
}

#[test]
fn assets() {
    let (assets, registry) = (files_in("src/worldgen/cities/assets/builtin"), Registry::default());
    let profile = CityProfile::named("space").unwrap().with("building_chance", 0.9).unwrap();
    fuzz("assets", 30, |random| {
        let (folder, (path, valid)) = (TempDir::new().unwrap(), pick(&assets, random));
        write(&folder.path().join(path), &text(valid, random));
        let cities = Cities::new(
            random.bits() as i64,
            OVERWORLD,
            profile.clone(),
            Some(folder.path()),
            &registry,
        );
        cities.map_err(|it| it.to_string()).is_ok_and(|cities| {
            let area = ChunkPos::new(0, 0).up_to(ChunkPos::new(30, 30));
            area.filter(|it| cities.site(*it).is_city())
                .take(60)
                .all(|it| generates(&cities, it, &registry))
        })
    });
}

#[test]
fn elevation() {
    let (mut files, registry) =
        (files_in("src/worldgen/earth/tests/fixtures"), Registry::default());
    files.retain(|(path, _)| path.extension().is_some_and(|it| it == "tif"));
    let mut tile = Vec::new();
    let mut encoder = png::Encoder::new(&mut tile, 256, 256);
    encoder.set_color(png::ColorType::Rgb);
    encoder.write_header().unwrap().write_image_data(&[128; 256 * 256 * 3]).unwrap();
    files.extend([("0/0/0.png".into(), tile), ("N10E020.hgt".into(), vec![1; 11 * 11 * 2])]);
    fuzz("elevation", 400, |random| {
        let (folder, (path, valid)) = (TempDir::new().unwrap(), pick(&files, random));
        write(&folder.path().join(path), &binary(valid, random));
        let mut settings = EarthSettings::new(folder.path());
        (settings.lat, settings.lon) = (10.02, 20.02);
        settings.metres_per_block = *pick(&[30.0, 300.0, 1e6], random);
        settings.land_cover = random.chance(0.2).then(|| folder.path().into());
        Earth::new(0, OVERWORLD, settings)
            .is_ok_and(|it| generates(&it, ChunkPos::new(0, 0), &registry))
    });
}
