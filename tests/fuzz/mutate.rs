//! Ways to damage a valid input.

use chunkloom::Random;

const EDGES: [i64; 14] = [
    0,
    1,
    -1,
    16,
    17,
    127,
    128,
    255,
    4096,
    32_767,
    65_535,
    i32::MAX as i64,
    i32::MIN as i64,
    i64::MAX,
];
const FLOATS: [f64; 7] = [f64::NAN, f64::INFINITY, 1e300, -1e300, 1e-300, 0.0, -1e9];
const WORDS: &str = "0 1 -1 2 16 17 64 255 256 4096 65536 2147483647 -2147483648 4294967296 30000000 \
    9223372036854775807 18446744073709551616 1e308 -1e308 1e-320 0.5 nan inf 9999 253402300800 \
    \" ' [ ] [] {} \"\" , ; \t \n \r\n \0 é 时间 \u{feff} \u{202e} true null air water";

pub(crate) fn pick<'a, T>(items: &'a [T], random: &mut Random) -> &'a T {
    &items[random.below(items.len() as u32) as usize]
}

/// Half of the places are near the start, where headers are.
fn place(bytes: &[u8], random: &mut Random) -> usize {
    let reach = if random.chance(0.5) { bytes.len().min(600) } else { bytes.len() };
    random.below(reach as u32) as usize
}

pub(crate) fn binary(valid: &[u8], random: &mut Random) -> Vec<u8> {
    let mut bytes = valid.to_vec();
    for _ in 0..*pick(&[1, 1, 2, 3, 8], random) {
        let (at, other) = (place(&bytes, random), place(&bytes, random));
        let (edge, width) = (*pick(&EDGES, random), *pick(&[1, 2, 4, 8], random));
        let (old_length, new) = match random.below(16) {
            0..4 => (1, vec![bytes.get(at).unwrap_or(&0) ^ 1 << random.below(8)]),
            4..6 => (1, vec![random.bits() as u8]),
            6..9 => (width, edge.to_le_bytes()[..width].to_vec()),
            9..11 => (width, edge.to_be_bytes()[8 - width..].to_vec()),
            11 => (8, pick(&FLOATS, random).to_le_bytes().to_vec()),
            12 => (4, (*pick(&FLOATS, random) as f32).to_le_bytes().to_vec()),
            13 => (*pick(&[width, bytes.len()], random), Vec::new()),
            _ => {
                let copy: Vec<_> =
                    bytes.iter().skip(other).take(random.below(64) as usize).copied().collect();
                (*pick(&[0, copy.len()], random), copy)
            }
        };
        bytes.splice(at..bytes.len().min(at + old_length), new);
    }
    bytes
}

/// Mostly it changes whole words and lines, which gets further into a parser than stray bytes do.
pub(crate) fn text(valid: &[u8], random: &mut Random) -> Vec<u8> {
    if random.chance(0.15) {
        return binary(valid, random);
    }
    let (valid, strange) = (String::from_utf8_lossy(valid), WORDS.split(' ').collect::<Vec<_>>());
    let is_word = |c: u8| c.is_ascii_alphanumeric() || b"_.#".contains(&c) || !c.is_ascii();
    let mut parts: Vec<&[u8]> = match random.chance(0.25) {
        true => valid.as_bytes().split_inclusive(|c| *c == b'\n').collect(),
        false => valid.as_bytes().chunk_by(|one, other| is_word(*one) && is_word(*other)).collect(),
    };
    let numbers: Vec<_> = (0..parts.len()).filter(|at| parts[*at][0].is_ascii_digit()).collect();
    for _ in 0..*pick(&[1, 1, 1, 2, 4], random) {
        let is_number = !numbers.is_empty() && random.chance(0.5);
        let at = if is_number {
            *pick(&numbers, random)
        } else {
            random.below(parts.len() as u32) as usize
        };
        parts[at] = match random.below(6) {
            0 => b"",
            1 | 2 => *pick(&parts, random),
            _ => pick(&strange, random).as_bytes(),
        };
    }
    parts.concat()
}
