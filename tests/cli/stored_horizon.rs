//! Stored and edited land in `watch`, on the dashboard and in the HTML report.

use std::io::Cursor;
use std::time::{Duration, Instant};

use base64::Engine as _;
use base64::prelude::BASE64_STANDARD;

use crate::folder::Folder;
use crate::observe::data_of;
use crate::served::Served;

/// In the case's red wool, and on a roof that an event builds.
const WOOL: [usize; 2] = [288, 32];
const ROOF: [usize; 2] = [32, 288];
const BUILDING: &str = "--set events=[{do='fill',from=[0,90,256],to=[63,90,319],block='red_wool'}]";

fn pixel(png: &[u8], [x, z]: [usize; 2]) -> Vec<u8> {
    let mut reader = png::Decoder::new(Cursor::new(png)).read_info().unwrap();
    let mut pixels = vec![0; reader.output_buffer_size().unwrap()];
    let frame = reader.next_frame(&mut pixels).unwrap();
    let size = frame.color_type.samples();
    pixels[z * frame.line_size + x * size..][..size].to_vec()
}

fn is_red(pixel: &[u8]) -> bool {
    u32::from(pixel[0]) > 2 * u32::from(pixel[1]) && pixel.get(3) != Some(&0)
}

/// The square of `level` that has a block, and the block's pixel in it.
fn square_of(level: usize, block: [usize; 2]) -> (String, [usize; 2]) {
    let [x, z] = block.map(|axis| axis >> level);
    (format!("0/{level}/{}/{}", x / 128, z / 128), [x % 128, z % 128])
}

#[test]
fn watch_shows_a_base_from_afar() {
    let folder = Folder::copy_of("cases/stored-horizon");
    let command = folder.command("run scenario.toml --base world --listen 0 --hold");
    let server = Served::start(command, "listening on ");
    let watched = folder.run(&format!("watch {} --png h.png", server.address)).stdout;
    assert!(watched.contains("1088x1088 pixels at 1:1"), "{watched}");
    let png = std::fs::read(folder.path("h.png")).unwrap();
    let at = |block: [usize; 2]| pixel(&png, block.map(|axis| axis + 512));
    assert!(is_red(&at(WOOL)) && !is_red(&at(ROOF)));
}

#[test]
fn the_dashboard_has_a_base_and_an_edit_at_every_level_and_never_grass_over_the_base() {
    let folder = Folder::copy_of("cases/stored-horizon");
    let run = format!("run scenario.toml --base world --dashboard 0 --hold {BUILDING}");
    let mut server = Served::dashboard(folder.command(&run));
    server.await_note("Ctrl-C");
    let deadline = Instant::now() + Duration::from_secs(60);
    for (level, block) in (0..=8).rev().flat_map(|level| [(level, WOOL), (level, ROOF)]) {
        let (square, at) = square_of(level, block);
        loop {
            let seen = pixel(&server.get(&format!("/data/tiles/{square}")).1, at);
            if is_red(&seen) {
                break;
            }
            assert!(
                (block == ROOF || seen[3] == 0) && Instant::now() < deadline,
                "{square}: {seen:?}"
            );
            std::thread::sleep(Duration::from_millis(20));
        }
    }
    let state = server.json_when("/data/state", |it| it["generation"]["stored_shown"] == 16);
    assert_eq!(state["generation"]["stored"], 16);
}

#[test]
fn the_html_report_has_a_base_and_an_edit() {
    for world in ["", " --world w"] {
        let folder = Folder::copy_of("cases/stored-horizon");
        let player = "--set players.a={lod=false,path=[{x=160,z=160}]} --set duration=2t";
        folder.json(&format!(
            "run scenario.toml --base world --json --html r.html {player} {BUILDING}{world}"
        ));
        let tiles = &data_of(&folder, "r.html")["tiles"];
        for block in [WOOL, ROOF] {
            let drawn = (0..=8).map(|level| square_of(level, block)).filter_map(|(square, at)| {
                let png = tiles[square].as_str()?.strip_prefix("data:image/png;base64,")?;
                Some(is_red(&pixel(&BASE64_STANDARD.decode(png).unwrap(), at)))
            });
            let drawn: Vec<_> = drawn.collect();
            assert!(!drawn.is_empty() && !drawn.contains(&false), "{block:?}{world}: {drawn:?}");
        }
    }
}
