//! Reads the fields of a packet.

use crate::{BlockPos, Face, Facing, Position};

/// Why a client's bytes are refused. The client is shown this text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub(crate) enum Fault {
    #[error("Your client sent a malformed packet: {0}")]
    Malformed(&'static str),
    #[error("Your client sent a packet that is too large")]
    TooLarge,
}

pub(crate) struct Reader<'a>(pub(crate) &'a [u8]);

impl<'a> Reader<'a> {
    pub(crate) fn take(&mut self, count: usize) -> Result<&'a [u8], Fault> {
        self.0.split_off(..count).ok_or(Fault::Malformed("it ends too soon"))
    }

    pub(crate) fn array<const N: usize>(&mut self) -> Result<[u8; N], Fault> {
        let mut bytes = [0; N];
        bytes.copy_from_slice(self.take(N)?);
        Ok(bytes)
    }

    pub(crate) fn byte(&mut self) -> Result<u8, Fault> {
        Ok(self.take(1)?[0])
    }

    pub(crate) fn bool(&mut self) -> Result<bool, Fault> {
        Ok(self.byte()? != 0)
    }

    pub(crate) fn short(&mut self) -> Result<i16, Fault> {
        self.array().map(i16::from_be_bytes)
    }

    pub(crate) fn long(&mut self) -> Result<i64, Fault> {
        self.array().map(i64::from_be_bytes)
    }

    pub(crate) fn uuid(&mut self) -> Result<u128, Fault> {
        self.array().map(u128::from_be_bytes)
    }

    pub(crate) fn var_int(&mut self) -> Result<i32, Fault> {
        let mut value = 0;
        for shift in [0, 7, 14, 21, 28] {
            let byte = self.byte()?;
            value |= i32::from(byte & 127) << shift;
            if byte < 128 {
                return Ok(value);
            }
        }
        Err(Fault::Malformed("a number is too long"))
    }

    /// A length or a count, up to `most`.
    pub(crate) fn count(&mut self, most: usize) -> Result<usize, Fault> {
        let count = usize::try_from(self.var_int()?).ok().filter(|count| *count <= most);
        count.ok_or(Fault::Malformed("a number is out of range"))
    }

    pub(crate) fn sized(&mut self, most: usize) -> Result<&'a [u8], Fault> {
        let length = self.count(most)?;
        self.take(length)
    }

    /// `most` counts UTF-16 units, as the game does.
    pub(crate) fn string(&mut self, most: usize) -> Result<&'a str, Fault> {
        let text = str::from_utf8(self.sized(most * 3)?).ok();
        let text = text.filter(|text| text.encode_utf16().count() <= most);
        text.ok_or(Fault::Malformed("a text is too long, or is not UTF-8"))
    }

    pub(crate) fn float(&mut self) -> Result<f32, Fault> {
        Some(f32::from_be_bytes(self.array()?)).filter(|it| it.is_finite()).ok_or(NOT_FINITE)
    }

    fn double(&mut self) -> Result<f64, Fault> {
        Some(f64::from_be_bytes(self.array()?)).filter(|it| it.is_finite()).ok_or(NOT_FINITE)
    }

    pub(crate) fn position(&mut self) -> Result<Position, Fault> {
        Ok(Position::new(self.double()?, self.double()?, self.double()?))
    }

    pub(crate) fn facing(&mut self) -> Result<Facing, Fault> {
        Ok(Facing::new(self.float()? % 360.0, self.float()?.clamp(-90.0, 90.0)))
    }

    pub(crate) fn block_pos(&mut self) -> Result<BlockPos, Fault> {
        let bits = self.long()?;
        Ok(BlockPos::new((bits >> 38) as i32, (bits << 52 >> 52) as i32, (bits << 26 >> 38) as i32))
    }

    pub(crate) fn face(&mut self) -> Result<Face, Fault> {
        use Face::{Down, East, North, South, Up, West};
        Ok([Down, Up, North, South, West, East][self.count(5)?])
    }
}

const NOT_FINITE: Fault = Fault::Malformed("a number is not finite");
