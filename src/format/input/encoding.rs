//! Text as editors and spreadsheets save it.

use std::io::{self, Cursor, Read};

use encoding_rs_io::DecodeReaderBytesBuilder;

/// Up to `count` bytes from the front of `source`, to look at and chain back on.
pub(crate) fn head(source: &mut impl Read, count: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    source.take(count).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// `source` without its byte-order mark, and turned into UTF-8 if it is UTF-16.
pub(crate) fn utf8(mut source: impl Read) -> io::Result<impl Read> {
    let head = head(&mut source, 4)?;
    let missing_mark: &[u8] = match head[..] {
        [1..=0x7f, 0, 1..=0x7f, 0] => &[0xff, 0xfe],
        [0, 1..=0x7f, 0, 1..=0x7f] => &[0xfe, 0xff],
        _ => &[],
    };
    let marked = missing_mark.chain(Cursor::new(head)).chain(source);
    Ok(DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(marked))
}
