//! Terrarium tiles, from a folder and from a server on loopback.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use super::*;

fn tile(metres: u16) -> Vec<u8> {
    let mut bytes = Vec::new();
    let [high, low] = (32768 + metres).to_be_bytes();
    let mut encoder = png::Encoder::new(&mut bytes, 256, 256);
    encoder.set_color(png::ColorType::Rgb);
    encoder.write_header().unwrap().write_image_data(&[high, low, 0].repeat(65536)).unwrap();
    bytes
}

#[derive(Default)]
struct Log {
    requests: Vec<(String, Instant)>,
    open: usize,
    most_open: usize,
}

/// `answer` is given the number of the request.
fn serve(answer: fn(usize) -> (u16, Vec<u8>)) -> (EarthSettings, Arc<Mutex<Log>>, TempDir) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let folder = TempDir::new().unwrap();
    let url = format!("http://{}/{{z}}/{{x}}/{{y}}.png?key=secret", listener.local_addr().unwrap());
    let log = Arc::new(Mutex::new(Log::default()));
    let shared = log.clone();
    std::thread::spawn(move || {
        for (mut stream, log) in listener.incoming().flatten().zip(std::iter::repeat(shared)) {
            std::thread::spawn(move || {
                let lines = BufReader::new(&stream).lines().map_while(Result::ok);
                let lines: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
                let mut held = log.lock();
                let number = held.requests.len();
                held.requests.push((lines.concat(), Instant::now()));
                held.open += 1;
                held.most_open = held.most_open.max(held.open);
                drop(held);
                let (status, body) = answer(number);
                log.lock().open -= 1;
                let wait = if status == 429 { "retry-after: 1\r\n" } else { "" };
                let head = format!(
                    "HTTP/1.1 {status} X\r\n{wait}connection: close\r\ncontent-length: {}\r\n\r\n",
                    body.len()
                );
                stream.write_all(&[head.as_bytes(), &body].concat()).ok();
            });
        }
    });
    let download_folder = Some(folder.path().to_owned());
    (EarthSettings { download_folder, max_zoom: 8, ..settings(url, (0.7, 0.7), 10.0) }, log, folder)
}

#[test]
fn failures_are_retried_with_back_off_and_only_a_good_tile_is_kept() {
    let (settings, log, _folder) = serve(|number| match number {
        0 => (503, Vec::new()),
        1 => (200, tile(500)[..200].to_vec()),
        _ => (200, tile(500)),
    });
    for _ in 0..2 {
        assert_eq!(ground(&open(settings.clone()), 0, 0).0, 112);
    }
    let [(path, first), (_, second), (_, third)] = &log.lock().requests[..] else {
        panic!("not three")
    };
    assert!(path.starts_with("GET /8/128/127.png?key=secret "), "{path}");
    assert!(
        *second - *first >= Duration::from_millis(250)
            && *third - *second >= Duration::from_millis(500)
    );
}

#[test]
fn a_refusal_or_a_silent_server_is_an_error_that_keeps_the_key_secret() {
    let silent = |_| {
        std::thread::sleep(Duration::from_secs(20));
        (200, tile(1))
    };
    for ((settings, _, folder), phrase) in
        [(serve(|_| (403, Vec::new())), "403, at try 1"), (serve(silent), "timeout")]
    {
        let earth = open(EarthSettings {
            download_timeout: Duration::from_secs(1),
            download_retries: 1,
            ..settings
        });
        let why = chunk(&earth, ChunkPos::new(0, 0)).err().unwrap();
        assert!(
            why.contains(phrase) && why.contains("/8/128/127.png") && !why.contains("secret"),
            "{why}"
        );
        assert_eq!(std::fs::read_dir(folder.path()).unwrap().count(), 0);
    }
}

#[test]
fn a_server_is_left_alone_for_as_long_as_it_asks() {
    let (settings, log, _folder) =
        serve(|number| if number == 0 { (429, Vec::new()) } else { (200, tile(500)) });
    assert_eq!(ground(&open(settings), 0, 0).0, 112);
    let [(_, first), (_, second)] = &log.lock().requests[..] else { panic!("not two") };
    assert!(*second - *first >= Duration::from_secs(1));
}

#[test]
fn a_missing_tile_gives_way_to_a_coarser_one_and_then_to_the_ocean() {
    let (settings, log, _folder) =
        serve(|number| if number < 2 { (404, Vec::new()) } else { (200, tile(500)) });
    assert_eq!(ground(&open(settings), 0, 0).0, 112);
    assert!(log.lock().requests[2].0.starts_with("GET /6/32/31.png"));
    let (settings, log, _folder) = serve(|_| (404, Vec::new()));
    assert_eq!((ground(&open(settings), 0, 0).0, log.lock().requests.len()), (62 - 24, 9));
}

#[test]
fn a_server_that_has_never_answered_is_not_asked_again_for_each_tile() {
    let (settings, log, _folder) = serve(|_| {
        std::thread::sleep(Duration::from_secs(20));
        (200, tile(1))
    });
    let earth = open(EarthSettings {
        download_timeout: Duration::from_millis(200),
        download_retries: 0,
        ..settings
    });
    let errors = [0, 5000].map(|x| chunk(&earth, ChunkPos::new(x, 0)).err().unwrap());
    assert!(errors[0] == errors[1] && log.lock().requests.len() <= 1, "{errors:?}");
}

#[test]
fn downloads_are_capped_and_shared() {
    let (settings, log, _folder) = serve(|_| {
        std::thread::sleep(Duration::from_millis(100));
        (200, tile(500))
    });
    let earth = &open(EarthSettings { max_downloads: 2, ..settings });
    std::thread::scope(|scope| {
        for thread in 0..12 {
            scope.spawn(move || assert_eq!(ground(earth, thread % 6 * 5218, 0).0, 112));
        }
    });
    let log = log.lock();
    assert!(log.requests.len() == 6 && log.most_open <= 2, "{} at once", log.most_open);
}

#[test]
fn wide_columns_use_a_coarser_zoom() {
    let folder = TempDir::new().unwrap();
    for (name, metres) in [("8/128/127.png", 800), ("4/8/7.png", 400)] {
        let path = folder.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, tile(metres)).unwrap();
    }
    let earth = open(EarthSettings {
        metres_per_block: 100.0,
        ..settings(folder.path(), (0.7, 0.7), 10.0)
    });
    let metres = |width, x| {
        earth
            .elevation
            .reader(&earth.projection, width)
            .metres(earth.projection.place(x, 0))
            .unwrap()
            .map(f64::round)
    };
    let found = [metres(1, 0), metres(128, 0), metres(1, 3000), metres(1, -3000)];
    assert_eq!(found, [Some(800.0), Some(400.0), Some(400.0), None]);
}
