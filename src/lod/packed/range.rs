//! A binary range coder whose odds adapt to each context. A model is written once, for both ways:
//! it gives each value that it has, and goes on with the one that it gets back.

const TABLE_BITS: u32 = 14;
/// A context's odds move less with each bit that it has seen, up to this many.
const SLOWEST: u16 = 40;
/// Larger numbers take a bit for each doubling.
const UNARY: u32 = 6;

/// Names a decision by its kind and its circumstances.
#[derive(Clone, Copy)]
pub(super) struct Context(pub(super) u32);

impl Context {
    #[inline]
    pub(super) fn and(self, value: impl Into<i64>) -> Self {
        Self(
            (self.0.rotate_left(9) ^ value.into() as u32).wrapping_add(1).wrapping_mul(0x9e37_79b1),
        )
    }
}

/// Where the bytes go, or come from.
pub(super) trait Way {
    /// The bit, given the number that splits the range between ones and zeros.
    fn decide(&self, split: u32, bit: bool) -> bool;

    fn shift(&mut self, settled: u8);
}

pub(super) struct Writing(Vec<u8>);

impl Way for Writing {
    #[inline]
    fn decide(&self, _: u32, bit: bool) -> bool {
        bit
    }

    #[inline]
    fn shift(&mut self, settled: u8) {
        self.0.push(settled);
    }
}

pub(super) struct Reading<'a> {
    code: u32,
    rest: &'a [u8],
}

impl Way for Reading<'_> {
    #[inline]
    fn decide(&self, split: u32, _: bool) -> bool {
        self.code <= split
    }

    #[inline]
    fn shift(&mut self, _: u8) {
        self.code = self.code << 8 | u32::from(*self.rest.split_off_first().unwrap_or(&0));
    }
}

pub(super) struct Coder<W> {
    way: W,
    low: u32,
    high: u32,
    /// The chance of a one, of 65,536, and how many bits that is from.
    odds: Box<[(u16, u16); 1 << TABLE_BITS]>,
}

impl Coder<Writing> {
    pub(super) fn writing() -> Self {
        Self::new(Writing(Vec::new()))
    }

    pub(super) fn finish(mut self) -> Vec<u8> {
        self.way.0.extend(self.low.to_be_bytes());
        self.way.0
    }
}

impl<'a> Coder<Reading<'a>> {
    pub(super) fn reading(bytes: &'a [u8]) -> Self {
        let mut way = Reading { code: 0, rest: bytes };
        (0..4).for_each(|_| way.shift(0));
        Self::new(way)
    }
}

impl<W: Way> Coder<W> {
    fn new(way: W) -> Self {
        Self { way, low: 0, high: u32::MAX, odds: Box::new([(1 << 15, 0); 1 << TABLE_BITS]) }
    }

    #[inline(always)]
    pub(super) fn bit(&mut self, context: Context, bit: bool) -> bool {
        const STEPS: [i32; 64] = {
            let (mut steps, mut seen) = ([0; 64], 0);
            while seen < 64 {
                steps[seen] = 65_536 / (2 * seen as i32 + 3);
                seen += 1;
            }
            steps
        };
        let (chance, seen) = &mut self.odds[(context.0 >> (32 - TABLE_BITS)) as usize];
        let split =
            self.low + ((u64::from(self.high - self.low) * u64::from(*chance)) >> 16) as u32;
        let bit = self.way.decide(split, bit);
        (self.low, self.high) = if bit { (self.low, split) } else { (split + 1, self.high) };
        let goal = if bit { 65_500 } else { 36 };
        *chance = (i32::from(*chance)
            + (((goal - i32::from(*chance)) * STEPS[usize::from(*seen) % 64]) >> 15))
            as u16;
        *seen = (*seen + 1).min(SLOWEST);
        while (self.low ^ self.high) >> 24 == 0 {
            self.way.shift((self.low >> 24) as u8);
            self.low <<= 8;
            self.high = self.high << 8 | 255;
        }
        bit
    }

    /// A number below 2^18, of which the small ones are the likely ones.
    #[inline]
    pub(super) fn number(&mut self, context: Context, value: u32) -> u32 {
        if let Some(small) = (0..UNARY).find(|at| self.bit(context.and(*at), value == *at)) {
            return small;
        }
        let rest = value.wrapping_sub(UNARY - 1);
        let is_width = |width: &u32| self.bit(context.and(UNARY + width), rest >> width == 1);
        let width = (0..17).find(is_width).unwrap_or(17);
        let mut known = 1;
        for at in (0..width).rev() {
            known =
                known << 1 | u32::from(self.bit(Context(width).and(known), rest >> at & 1 == 1));
        }
        known + UNARY - 1
    }

    /// As [`Self::number`], for one that is likely to be near 0.
    #[inline]
    pub(super) fn signed(&mut self, context: Context, value: i32) -> i32 {
        let zigzag = self.number(context, (value << 1 ^ value >> 31) as u32) as i32;
        zigzag >> 1 ^ -(zigzag & 1)
    }

    /// Whichever of two guesses is `value`, if any is.
    #[inline]
    pub(super) fn guess<T: Copy + PartialEq>(
        &mut self,
        context: Context,
        [first, second]: [Option<T>; 2],
        value: T,
    ) -> Option<T> {
        let context = context.and(u8::from(first == second) + 2 * u8::from(first.is_some()));
        let first_try = first.filter(|it| self.bit(context, value == *it));
        first_try.or_else(|| {
            second.filter(|it| first != second && self.bit(context.and(1), value == *it))
        })
    }
}
