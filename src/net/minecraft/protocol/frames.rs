//! Packets for a client, framed and compressed.

use std::cell::RefCell;

use libdeflater::{CompressionLvl, Compressor};

use super::writer::Writer;

thread_local! {
    static COMPRESSOR: RefCell<Compressor> =
        RefCell::new(Compressor::new(CompressionLvl::new(1).unwrap_or_default()));
}

/// All clients of a gateway have one threshold, so these bytes suit any of them.
pub(crate) struct Frames {
    pub(super) framed: Writer,
    body: Writer,
    pub(super) threshold: Option<u32>,
}

impl Frames {
    pub(crate) fn new(threshold: Option<u32>) -> Self {
        Self { framed: Writer::default(), body: Writer::default(), threshold }
    }

    /// The frame of one packet.
    pub(crate) fn single(
        threshold: Option<u32>,
        id: u8,
        fill: impl FnOnce(&mut Writer) -> &mut Writer,
    ) -> Vec<u8> {
        let mut frames = Self::new(threshold);
        frames.packet(id, fill);
        frames.into_bytes()
    }

    #[inline]
    pub(crate) fn packet(&mut self, id: u8, fill: impl FnOnce(&mut Writer) -> &mut Writer) {
        self.body.0.clear();
        fill(self.body.byte(id));
        let body = &self.body.0;
        match self.threshold {
            None => _ = self.framed.sized(body),
            Some(threshold) if body.len() < threshold as usize => {
                self.framed.count(body.len() + 1).byte(0).bytes(body);
            }
            Some(_) => _ = self.framed.sized(&deflated(body)),
        }
    }

    /// Adds frames that were made for the same threshold.
    #[inline]
    pub(crate) fn extend(&mut self, framed: &[u8]) {
        self.framed.bytes(framed);
    }

    pub(crate) fn len(&self) -> usize {
        self.framed.0.len()
    }

    pub(crate) fn into_bytes(self) -> Vec<u8> {
        self.framed.0
    }
}

/// The size of `body`, and its zlib stream.
fn deflated(body: &[u8]) -> Vec<u8> {
    let mut out = Writer::default();
    let start = out.count(body.len()).0.len();
    COMPRESSOR.with_borrow_mut(|compressor| {
        out.0.resize(start + compressor.zlib_compress_bound(body.len()), 0);
        let size = compressor.zlib_compress(body, &mut out.0[start..]);
        out.0.truncate(start + size.expect("the bound is enough"));
    });
    out.0
}
