//! What a Minecraft client, or a proxy, may send.

use std::path::Path;

use crate::minecraft::login::read_forwarded;
use crate::minecraft::protocol::{Link, Phase};

const PHASES: [Phase; 5] =
    [Phase::Handshake, Phase::Status, Phase::Login, Phase::Configuration, Phase::Play];
const IS_COMPRESSED: u8 = 8;

pub(super) fn run(choice: u8, bytes: &[u8], _: &Path) {
    let Some(phase) = PHASES.get(usize::from(choice % 8)) else {
        return drop(read_forwarded(bytes));
    };
    let mut link = Link::new();
    link.phase = *phase;
    if choice & IS_COMPRESSED != 0 {
        link.compress(256);
    }
    for piece in bytes.chunks(1 + usize::from(choice >> 4) * 100) {
        link.receive(piece);
        loop {
            match link.next_packet() {
                Ok(Some(_)) => {}
                Ok(None) => break,
                Err(_) => return,
            }
        }
    }
}

/// A frame of zeros for each phase and id, plain and deflated.
pub(super) fn seeds() -> Vec<Vec<u8>> {
    let mut compressor = libdeflater::Compressor::default();
    let mut all = Vec::new();
    for (choice, id) in (0..6).flat_map(|choice| (0..0x3a).map(move |id| (choice, id))) {
        let (body, mut packed) = ([&[id][..], &[0; 40]].concat(), [0; 100]);
        let length = compressor.zlib_compress(&body, &mut packed).unwrap();
        all.push([&[choice, 41][..], &body].concat());
        all.push([&[choice | IS_COMPRESSED, length as u8 + 1, 41][..], &packed[..length]].concat());
    }
    all
}
