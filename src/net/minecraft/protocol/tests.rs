use proptest::prelude::*;

use super::{Fault, Frames, Incoming, Link, Phase, Reader, Writer};
use crate::BlockPos;

fn playing(threshold: Option<u32>) -> Link {
    let mut link = Link::new();
    link.phase = Phase::Play;
    if let Some(threshold) = threshold {
        link.compress(threshold);
    }
    link
}

#[test]
fn packets_survive_compression_the_cipher_and_any_cut() {
    for threshold in [None, Some(0), Some(64)] {
        let [mut sender, mut receiver] = [(); 2].map(|()| playing(threshold));
        sender.encrypt(&[7; 16]);
        receiver.encrypt(&[7; 16]);
        let texts = ["hi".to_owned(), "é".repeat(256)];
        texts.iter().for_each(|text| sender.out.packet(0x06, |it| it.string(text)));
        let mut heard = Vec::new();
        while let Some(byte) = sender.unwritten().first().copied() {
            sender.note_written(1);
            receiver.receive(&[byte]);
            heard.extend(receiver.next_packet().unwrap().map(|(packet, _)| packet));
        }
        assert_eq!(heard, texts.map(Incoming::Chat));
    }
}

#[test]
fn a_large_frame_is_refused_before_it_has_come() {
    for start in [&[0xff, 0xff, 0x7f][..], &[0x80, 0x80, 0x80], &[4, 0x81, 0x80, 0x40, 0]] {
        let mut link = playing(Some(256));
        link.receive(start);
        assert_eq!(link.next_packet(), Err(Fault::TooLarge));
    }
}

#[test]
fn a_packet_that_inflates_to_much_counts_as_many() {
    let mut link = playing(Some(256));
    link.receive(&Frames::single(Some(256), 0x12, |it| it.bytes(&[0; 409_600])));
    assert!(matches!(link.next_packet(), Ok(Some((Incoming::Payload(..), 101)))));
}

#[test]
fn a_block_position_keeps_its_signs() {
    let pos = BlockPos::new(-30_000_000, -2032, 29_999_999);
    assert_eq!(Reader(&Writer::default().block_pos(pos).0).block_pos(), Ok(pos));
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(4096))]

    #[test]
    fn a_whole_frame_is_read_or_refused(id in 0..0x40_u8, body: Vec<u8>, phase in 0..5_usize) {
        use Phase::{Configuration, Handshake, Login, Play, Status};
        let mut link = Link::new();
        link.phase = [Handshake, Status, Login, Configuration, Play][phase];
        link.receive(&Frames::single(None, id, |it| it.bytes(&body)));
        prop_assert_ne!(link.next_packet(), Ok(None));
        prop_assert!(link.unread().is_empty());
    }
}
