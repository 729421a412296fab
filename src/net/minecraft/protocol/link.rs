//! The bytes of one connection, both ways. It does no I/O.

use aes::Aes128;
use aes::cipher::inout::InOutBuf;
use aes::cipher::{BlockDecryptMut, BlockEncryptMut, KeyIvInit};

use super::frames::Frames;
use super::incoming::{Incoming, Phase};
use super::reader::{Fault, Reader};

/// The game allows 2 and 8 MiB. Only items that are packed with books come near these.
const MAX_FRAME_BYTES: usize = 256 << 10;
const MAX_INFLATED_BYTES: usize = 1 << 20;
/// A buffer that a burst has grown past this is given back.
const IDLE_BYTES: usize = 64 << 10;
/// A packet counts once more towards the limit of packets for each this many bytes.
const BYTES_PER_PACKET: usize = 4096;

struct Cipher {
    encryptor: cfb8::Encryptor<Aes128>,
    decryptor: cfb8::Decryptor<Aes128>,
}

pub(crate) struct Link {
    pub(crate) phase: Phase,
    pub(crate) out: Frames,
    /// How much of `out` is written, and how much is ready for that.
    written: usize,
    encrypted: usize,
    received: Vec<u8>,
    /// How much of `received` is read.
    read: usize,
    cipher: Option<Box<Cipher>>,
}

impl Link {
    pub(crate) fn new() -> Self {
        Self {
            phase: Phase::Handshake,
            out: Frames::new(None),
            written: 0,
            encrypted: 0,
            received: Vec::new(),
            read: 0,
            cipher: None,
        }
    }

    pub(crate) fn compress(&mut self, threshold: u32) {
        self.out.threshold = Some(threshold);
    }

    /// It holds for all that is not yet read, and all that is sent from now on.
    pub(crate) fn encrypt(&mut self, secret: &[u8; 16]) {
        let unread = self.received.split_off(self.read);
        self.encrypted = self.out.len();
        self.cipher = Some(Box::new(Cipher {
            encryptor: KeyIvInit::new(secret.into(), secret.into()),
            decryptor: KeyIvInit::new(secret.into(), secret.into()),
        }));
        self.receive(&unread);
    }

    pub(crate) fn receive(&mut self, bytes: &[u8]) {
        self.received.drain(..std::mem::take(&mut self.read));
        let start = self.received.len();
        if start == 0 {
            self.received.shrink_to(IDLE_BYTES);
        }
        self.received.extend_from_slice(bytes);
        if let Some(cipher) = &mut self.cipher {
            let (blocks, _) = InOutBuf::from(&mut self.received[start..]).into_chunks();
            cipher.decryptor.decrypt_blocks_inout_mut(blocks);
        }
    }

    pub(crate) fn unread(&self) -> &[u8] {
        &self.received[self.read..]
    }

    /// The next whole packet, with the number of packets that its size makes it count as.
    pub(crate) fn next_packet(&mut self) -> Result<Option<(Incoming, usize)>, Fault> {
        let mut rest = Reader(&self.received[self.read..]);
        if rest.0.iter().take(3).all(|byte| *byte >= 128) {
            return if rest.0.len() < 3 { Ok(None) } else { Err(Fault::TooLarge) };
        }
        let length = rest.count(MAX_FRAME_BYTES).map_err(|_| Fault::TooLarge)?;
        let Ok(frame) = rest.take(length) else { return Ok(None) };
        self.read = self.received.len() - rest.0.len();
        let mut frame = Reader(frame);
        let size = if self.out.threshold.is_some() { frame.var_int()? as usize } else { 0 };
        let packet = match size {
            0 => Incoming::parse(self.phase, frame.0),
            1..=MAX_INFLATED_BYTES => Incoming::parse(self.phase, &inflated(frame.0, size)?),
            _ => Err(Fault::TooLarge),
        };
        Ok(Some((packet?, 1 + length.max(size) / BYTES_PER_PACKET)))
    }

    pub(crate) fn backlog(&self) -> usize {
        self.out.len() - self.written
    }

    /// What is to be written to the socket.
    pub(crate) fn unwritten(&mut self) -> &[u8] {
        let bytes = &mut self.out.framed.0;
        if let Some(cipher) = &mut self.cipher {
            let (blocks, _) = InOutBuf::from(&mut bytes[self.encrypted..]).into_chunks();
            cipher.encryptor.encrypt_blocks_inout_mut(blocks);
        }
        self.encrypted = bytes.len();
        &bytes[self.written..]
    }

    /// The socket has taken `count` bytes of [`Self::unwritten`].
    pub(crate) fn note_written(&mut self, count: usize) {
        self.written += count;
        let bytes = &mut self.out.framed.0;
        if self.written * 2 >= bytes.len() {
            let is_calm = bytes.len() <= IDLE_BYTES / 2;
            bytes.drain(..self.written);
            self.encrypted -= std::mem::take(&mut self.written);
            if is_calm {
                bytes.shrink_to(IDLE_BYTES);
            }
        }
    }
}

fn inflated(packed: &[u8], size: usize) -> Result<Vec<u8>, Fault> {
    let mut body = vec![0; size];
    match libdeflater::Decompressor::new().zlib_decompress(packed, &mut body) {
        Ok(length) if length == size => Ok(body),
        _ => Err(Fault::Malformed("it does not inflate to the size that it states")),
    }
}
