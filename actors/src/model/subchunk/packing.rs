//! A chunk's blocks in about 2 kB. These bytes never leave the process, so they are no format.
//!
//! First come the palettes, and then the cells, both from the top down, so that the surface can be
//! had without the rest. Each row is given by how it differs from the one before or the one below.
//! zstd then has an eighth of the bytes to compress, and does better than on plain cells.

use std::cell::RefCell;
use std::io::Cursor;
use std::sync::Arc;

use zstd::bulk::{Compressor, Decompressor};
use zstd::zstd_safe;

use super::{BlockState, Bytes, CELLS, Form, Nibbles, ROWS, Subchunk};

const IS_OURS: &str = "these bytes were packed here";

/// Allocators round a size up by as much as a quarter, but not a small multiple of this.
const EXACT_BYTES: usize = 512;

/// The changed bytes are compressed apart from the rest, whose statistics differ.
#[derive(Default)]
struct Plain<T> {
    outline: T,
    changes: T,
}

/// Two zstd frames, cut where the first piece wastes no memory.
#[derive(Debug)]
pub(super) struct Packed([Box<[u8]>; 2]);

impl Packed {
    pub(super) fn heap_bytes(&self) -> usize {
        size_of::<Self>() + self.0[0].len() + self.0[1].len()
    }
}

thread_local! {
    /// With room for the plain bytes and the packed ones.
    static PACKING: RefCell<(Compressor<'static>, Plain<Vec<u8>>, Vec<u8>)> =
        RefCell::new((Compressor::new(1).expect("1 is a level"), Plain::default(), Vec::new()));
    static UNPACKING: RefCell<(Decompressor<'static>, Plain<Vec<u8>>, Vec<u8>)> = RefCell::default();
}

/// `subchunks` are from the bottom up.
pub(super) fn pack(subchunks: &[&Subchunk]) -> Packed {
    PACKING.with_borrow_mut(|(compressor, plain, frames)| {
        write_plain(subchunks, plain);
        frames.clear();
        for stream in [&mut plain.outline, &mut plain.changes] {
            frames.reserve(zstd_safe::compress_bound(stream.len()));
            let mut end = Cursor::new(&mut *frames);
            end.set_position(end.get_ref().len() as u64);
            compressor.compress_to_buffer(stream, &mut end).expect("the bound is enough");
            stream.clear();
        }
        let (most, rest) = frames.split_at(frames.len() / EXACT_BYTES * EXACT_BYTES);
        Packed([most.into(), rest.into()])
    })
}

fn write_plain(subchunks: &[&Subchunk], plain: &mut Plain<Vec<u8>>) {
    plain.outline.extend([subchunks.len() as u8, lowest_of_surface(subchunks) as u8]);
    for subchunk in subchunks.iter().rev() {
        let palette = if let Form::Direct(_) = subchunk.0 { &[] } else { subchunk.palette() };
        write_number(palette.len() as u32, &mut plain.outline);
        palette.iter().for_each(|state| write_number(state.0, &mut plain.outline));
    }
    for subchunk in subchunks.iter().rev() {
        match (subchunk.rows(), &subchunk.0) {
            (Some(rows), _) => write_words(&rows, plain),
            (_, Form::Bytes(bytes)) => {
                let words = bytes.cells.as_chunks().0.iter().map(|it| u64::from_le_bytes(*it));
                write_words(&words.collect::<Vec<_>>(), plain);
            }
            (_, Form::Direct(states)) => {
                let pair =
                    |[low, high]: &[BlockState; 2]| u64::from(high.0) << 32 | u64::from(low.0);
                write_words(&states.as_chunks().0.iter().map(pair).collect::<Vec<_>>(), plain);
            }
            _ => {}
        }
    }
    plain.changes.extend([0; 8]);
}

/// Seven bits to a byte, from the lowest up.
fn write_number(mut number: u32, out: &mut Vec<u8>) {
    while number >= 128 {
        out.push(number as u8 | 128);
        number >>= 7;
    }
    out.push(number as u8);
}

fn read_number(bytes: &mut &[u8]) -> u32 {
    match take(bytes) {
        [low @ 128..=255] => u32::from(low & 127) | read_number(bytes) << 7,
        [last] => last.into(),
    }
}

/// The lowest subchunk that something on the surface is likely to read.
fn lowest_of_surface(subchunks: &[&Subchunk]) -> usize {
    let highest_full_layer = subchunks.iter().enumerate().rev().find_map(|(index, subchunk)| {
        let layer = match subchunk.find(BlockState::is_air) {
            Some(air) => air.0.iter().rposition(|quads| *quads == 0)?,
            None => 15,
        };
        Some(index * 16 + layer)
    });
    highest_full_layer.unwrap_or(0).saturating_sub(2) / 16
}

/// Where the words of the row before and of the row below are, among so many `words`. Where there
/// is none, the first stands in.
#[inline(always)]
fn neighbours(words: usize, at: usize) -> [usize; 2] {
    let row = words / ROWS;
    [at.saturating_sub(row), at.saturating_sub(16 * row)]
}

/// A word whose bytes are 1 where those of `word` are not zero.
#[inline]
fn nonzero_flags(word: u64) -> u64 {
    const LOW: u64 = 0x7f7f_7f7f_7f7f_7f7f;
    ((((word & LOW) + LOW) | word) & !LOW) >> 7
}

#[inline]
fn count_nonzero(word: u64) -> u64 {
    nonzero_flags(word).wrapping_mul(0x0101_0101_0101_0101) >> 56
}

/// Each 64 words have a bit for each that is nearer to the row below than to the row before, and one
/// for each that differs from that row. Each that differs has a bit for each byte, and the changed bytes.
#[inline(always)]
fn write_words(words: &[u64], out: &mut Plain<Vec<u8>>) {
    out.outline.extend(words[0].to_le_bytes());
    let change = |at: usize, which: usize| words[at] ^ words[neighbours(words.len(), at)[which]];
    let (mut masks, mut group) = ([0; 64], [0; 512]);
    for first in (0..words.len()).step_by(64) {
        let mut differing =
            (0..64).rfold(0, |bits, bit| bits << 1 | u64::from(change(first + bit, 0) != 0));
        let (mut rest, mut below, mut count, mut length) = (differing, 0_u64, 0, 0);
        while rest != 0 {
            let bit = rest.trailing_zeros() as usize;
            rest &= rest - 1;
            let [from_before, from_below] = [0, 1].map(|which| change(first + bit, which));
            let is_below = count_nonzero(from_below) < count_nonzero(from_before);
            let change = if is_below { from_below } else { from_before };
            below |= u64::from(is_below) << bit;
            masks[count % 64] =
                (nonzero_flags(change).wrapping_mul(0x0102_0408_1020_4080) >> 56) as u8;
            count += usize::from(change != 0);
            differing ^= u64::from(change == 0) << bit;
            for byte in change.to_le_bytes() {
                group[length % 512] = byte;
                length += usize::from(byte != 0);
            }
        }
        out.outline.extend_from_slice([differing, below].map(u64::to_le_bytes).as_flattened());
        out.outline.extend_from_slice(&masks[..count]);
        out.changes.extend_from_slice(&group[..length]);
    }
}

fn take<const N: usize>(bytes: &mut &[u8]) -> [u8; N] {
    let (first, rest) = bytes.split_first_chunk().expect(IS_OURS);
    *bytes = rest;
    *first
}

#[inline(always)]
fn read_words(plain: &mut Plain<&[u8]>, words: &mut [[u8; 8]]) {
    let Plain { outline, changes: bytes } = plain;
    words[0] = take(outline);
    for first in (0..words.len()).step_by(64) {
        let [mut rest, below] = [(); 2].map(|()| u64::from_le_bytes(take(outline)));
        let mut changes = [0; 64];
        while rest != 0 {
            let [mask] = take(outline);
            // Eight bytes follow, since the whole ends with that many to spare.
            let next: &[u8; 8] = bytes.first_chunk().expect(IS_OURS);
            let (mut change, mut used) = (0, 0);
            for byte in 0..8 {
                let is_changed = mask >> byte & 1;
                change |= u64::from(next[used % 8] * is_changed) << (byte * 8);
                used += usize::from(is_changed);
            }
            *bytes = &bytes[used..];
            changes[rest.trailing_zeros() as usize] = change;
            rest &= rest - 1;
        }
        for (bit, change) in changes.into_iter().enumerate() {
            let like = neighbours(words.len(), first + bit)[(below >> bit & 1) as usize];
            words[first + bit] = (u64::from_le_bytes(words[like]) ^ change).to_le_bytes();
        }
    }
}

/// Gives the uniform subchunks, those of the surface, and all down to the lowest that `is_needed`,
/// each with its index and with how many there are in all. `is_needed` is asked with an index and a
/// palette, which is empty if it is not known.
pub(super) fn unpack(
    packed: &Packed,
    is_needed: impl Fn(usize, &[BlockState]) -> bool,
    mut found: impl FnMut(usize, usize, Subchunk),
) {
    UNPACKING.with_borrow_mut(|(decompressor, plain, frames)| {
        frames.clear();
        packed.0.iter().for_each(|piece| frames.extend_from_slice(piece));
        let frames = frames.split_at(zstd_safe::find_frame_compressed_size(frames).expect(IS_OURS));
        for (frame, stream) in [(frames.0, &mut plain.outline), (frames.1, &mut plain.changes)] {
            let length = zstd_safe::get_frame_content_size(frame).ok().flatten().expect(IS_OURS);
            stream.clear();
            stream.reserve(length as usize);
            decompressor.decompress_to_buffer(frame, stream).expect(IS_OURS);
        }
        let mut plain = Plain { outline: &plain.outline[..], changes: &plain.changes[..] };
        let [count, mut lowest] = take(&mut plain.outline).map(usize::from);
        let (mut states, mut mixed) = (Vec::with_capacity(128), Vec::with_capacity(16));
        for index in (0..count).rev() {
            let (first, length) = (states.len(), read_number(&mut plain.outline));
            states.extend((0..length).map(|_| BlockState(read_number(&mut plain.outline))));
            match &states[first..] {
                [only] => found(index, count, Subchunk::uniform(*only)),
                palette => {
                    lowest = if is_needed(index, palette) { lowest.min(index) } else { lowest };
                    mixed.push((index, first..states.len()));
                }
            }
        }
        for (index, palette) in mixed.into_iter().take_while(|(index, _)| *index >= lowest) {
            found(index, count, read_subchunk(&states[palette], &mut plain));
        }
    });
}

fn read_subchunk(palette: &[BlockState], plain: &mut Plain<&[u8]>) -> Subchunk {
    Subchunk(match palette.len() {
        0 => {
            let mut cells = [0; CELLS * 4];
            read_words(plain, cells.as_chunks_mut().0);
            let state = |cell: usize| BlockState(u32::from_le_bytes(cells.as_chunks().0[cell]));
            Form::Direct(Arc::new(std::array::from_fn(state)))
        }
        used @ 1..=16 => {
            let mut nibbles =
                Nibbles { palette: [BlockState::AIR; 16], used: used as u8, cells: [0; _] };
            nibbles.palette[..used].copy_from_slice(palette);
            read_words(plain, nibbles.cells.as_chunks_mut().0);
            Form::Nibbles(Arc::new(nibbles))
        }
        _ => {
            let mut cells = [0; CELLS];
            read_words(plain, cells.as_chunks_mut().0);
            Form::Bytes(Arc::new(Bytes { palette: palette.to_vec(), cells }))
        }
    })
}
