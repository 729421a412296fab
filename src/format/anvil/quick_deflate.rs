//! zlib for a chunk that fits one sector, in under half the time that libdeflate's fastest level takes.
//!
//! A region file gives a chunk whole sectors, so below 4 kB nothing is gained by compressing well.
//! And a chunk is mostly rows of blocks that are like the row before or the row below. So this looks
//! in just those two places and at one earlier copy of the row, and uses one fixed Huffman code.

use std::sync::LazyLock;

/// The bytes of one row, and of one layer, of four-bit indices.
const ROW: usize = 8;
const LAYER: usize = 16 * ROW;
const SHORTEST_MATCH: usize = 3;
const LONGEST_MATCH: usize = 256;
const WINDOW: usize = 32_768;
const END_OF_BLOCK: usize = 256;

/// For each literal and length, and for each distance, the bits of its code, as a hexadecimal digit.
/// They are the Huffman codes of this matcher's symbols over 1,100 chunks of `terrain`.
const SYMBOL_BITS: &str = "45677889898999995478899aacccbbcb6759aaabccccdddd78969abbbbacddcc89a969abbaccbcad\
    89aa97abbacccdd896887678a7c878778b7669a8a9bcddddbbcbbbbb8cccddddcccbbcccc9ccddddccccccccccacdddd\
    dcccccdccccbddcccccdcccdccddcdcdddddccdddddddcddddddcdddddddcdcdcdddddddddddabb9d566564666657667\
    7777877789ab8d";
const DISTANCE_BITS: &str = "8cccc297666652555667673656577a";

/// Bits in the order of their sending from the lowest up, and how many they are.
#[derive(Clone, Copy, Default)]
struct Code(u64, u32);

impl Code {
    fn then(self, Self(bits, count): Self) -> Self {
        Self(self.0 | bits << self.1, self.1 + count)
    }

    /// A Huffman code goes out with its highest bit first.
    fn reversed(bits: u32, count: u32) -> Self {
        Self((bits.reverse_bits() >> (32 - count)).into(), count)
    }
}

struct Codes {
    symbols: [Code; 286],
    distances: [Code; 30],
    /// By the length of a match, with the extra bits.
    lengths: [Code; LONGEST_MATCH + 1],
    /// zlib's header, and that of one block with these codes.
    header: (Vec<u8>, Bits),
}

static CODES: LazyLock<Codes> = LazyLock::new(|| {
    let symbols: [_; 286] = canonical_codes(SYMBOL_BITS);
    let distances: [_; 30] = canonical_codes(DISTANCE_BITS);
    let length = |length: usize| {
        let (symbol, extra) = bucket(length.saturating_sub(SHORTEST_MATCH), 2);
        symbols[END_OF_BLOCK + 1 + symbol].then(extra)
    };
    // zlib's two bytes. Then the last block, with all 286 and 30 codes, whose lengths take four bits.
    let start =
        [Code(0x0178, 16), Code(0b101, 3), Code(29, 5), Code(29, 5), Code(15, 4), Code(0, 9)];
    let own = symbols.iter().chain(&distances).map(|code| Code::reversed(code.1, 4));
    let (mut bytes, mut bits) = (vec![0; 256], Bits::default());
    start.into_iter().chain([Code(4, 3); 16]).chain(own).for_each(|it| bits.push(&mut bytes, it));
    Codes { lengths: std::array::from_fn(length), symbols, distances, header: (bytes, bits) }
});

fn canonical_codes<const N: usize>(digits: &str) -> [Code; N] {
    let counts: Vec<_> = digits.chars().filter_map(|digit| digit.to_digit(16)).collect();
    let (mut codes, mut next) = ([Code::default(); N], 0);
    for count in 1..16 {
        next *= 2;
        for (code, _) in codes.iter_mut().zip(&counts).filter(|(_, own)| **own == count) {
            *code = Code::reversed(next, count);
            next += 1;
        }
    }
    codes
}

/// Deflate's symbol for `value`, and its extra bits. Each doubling has 2^`precision` symbols.
#[inline]
fn bucket(value: usize, precision: u32) -> (usize, Code) {
    let extra = (value | 1).ilog2().saturating_sub(precision);
    (
        ((extra as usize) << precision) + (value >> extra),
        Code(value as u64 & ((1 << extra) - 1), extra),
    )
}

#[derive(Clone, Copy, Default)]
struct Bits {
    /// The whole bytes that have been written.
    length: usize,
    /// Fewer than eight, which follow those.
    pending: u64,
    count: u32,
}

impl Bits {
    /// `bytes` must have eight to spare.
    #[inline]
    fn push(&mut self, bytes: &mut [u8], Code(bits, count): Code) {
        self.pending |= bits << self.count;
        self.count += count;
        bytes[self.length..][..8].copy_from_slice(&self.pending.to_le_bytes());
        self.length += self.count as usize / 8;
        self.pending >>= self.count & !7;
        self.count &= 7;
    }
}

#[inline]
fn word(bytes: &[u8], at: usize) -> u64 {
    u64::from_le_bytes(bytes[at..at + 8].try_into().expect("these are eight bytes"))
}

/// How many of the bytes from `at` on are the same as those from `from` on, given that eight are.
#[inline]
fn match_length(bytes: &[u8], from: usize, at: usize) -> usize {
    let (most, mut length) = (LONGEST_MATCH.min(bytes.len() - at), 8);
    while length + 8 <= most {
        match word(bytes, from + length) ^ word(bytes, at + length) {
            0 => length += 8,
            other => return length + other.trailing_zeros() as usize / 8,
        }
    }
    length
}

/// `None` if it would take more than `limit` bytes.
pub(super) fn deflate(plain: &[u8], limit: usize) -> Option<Vec<u8>> {
    if plain.len() > usize::from(u16::MAX) {
        return None;
    }
    let Codes { symbols, distances, lengths, header } = &*CODES;
    let (mut bytes, mut out) = (vec![0; limit + header.0.len()], header.1);
    bytes[..header.0.len()].copy_from_slice(&header.0);
    let (mut last_seen, mut at) = ([0_u16; 4096], ROW.min(plain.len()));
    plain[..at].iter().for_each(|byte| out.push(&mut bytes, symbols[usize::from(*byte)]));
    while at + 8 <= plain.len() && out.length <= limit {
        let next = word(plain, at);
        let slot = &mut last_seen[(next.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 52) as usize];
        let earlier = usize::from(std::mem::replace(slot, at as u16));
        let alike = |from| ((word(plain, from) ^ next).trailing_zeros() as usize / 8, from);
        let (before, below) = (alike(at - ROW), alike(at.saturating_sub(LAYER)));
        let (length, from) = match if below.0 > before.0 { below } else { before } {
            near @ (SHORTEST_MATCH.., _) => near,
            _ if word(plain, earlier) == next && at - earlier <= WINDOW => (8, earlier),
            _ => {
                out.push(&mut bytes, symbols[usize::from(next as u8)]);
                at += 1;
                continue;
            }
        };
        let length = if length == 8 { match_length(plain, from, at) } else { length };
        let (symbol, extra) = bucket(at - from - 1, 1);
        out.push(&mut bytes, lengths[length].then(distances[symbol]).then(extra));
        at += length;
    }
    plain[at..].iter().take(8).for_each(|byte| out.push(&mut bytes, symbols[usize::from(*byte)]));
    out.push(&mut bytes, symbols[END_OF_BLOCK]);
    out.push(&mut bytes, Code(0, (8 - out.count) % 8));
    bytes.truncate(out.length);
    bytes.extend(libdeflater::adler32(plain).to_be_bytes());
    Some(bytes).filter(|bytes| bytes.len() <= limit)
}

#[cfg(test)]
mod tests {
    use std::io::Read;

    use proptest::prelude::*;

    use super::*;

    #[test]
    fn both_codes_are_complete() {
        for codes in [&CODES.symbols[..], &CODES.distances] {
            assert_eq!(codes.iter().map(|code| 1 << (15 - code.1)).sum::<u32>(), 1 << 15);
        }
    }

    proptest! {
        /// The bytes are new ones and copies of earlier ones, from near and from beyond the window.
        #[test]
        fn another_zlib_reads_it_back(
            steps in prop::collection::vec((any::<u8>(), 0..17_u32, any::<u16>(), 0..700_usize), 0..180),
            limit in prop_oneof![Just(4091), Just(200_000)],
        ) {
            let mut plain = Vec::new();
            for (byte, shift, distance, length) in steps {
                plain.push(byte);
                let from = plain.len().saturating_sub(1 + (usize::from(distance) >> shift));
                (from..from + length).for_each(|at| plain.push(plain[at]));
            }
            plain.truncate(u16::MAX.into());
            match deflate(&plain, limit) {
                Some(packed) => {
                    let mut read = Vec::new();
                    flate2::read::ZlibDecoder::new(&packed[..]).read_to_end(&mut read).unwrap();
                    prop_assert!(read == plain && packed.len() <= limit);
                }
                None => prop_assert_eq!(limit, 4091),
            }
        }
    }
}
