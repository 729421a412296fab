//! A distant chunk, as the mod Voxy World Gen V2 takes it.

use super::looks::Looks;
use super::section::Section;
use crate::net::minecraft::protocol::ids::play;
use crate::net::minecraft::protocol::{Frames, Writer};
use crate::net::minecraft::tables::level_name;
use crate::{Chunk, ChunkLight, Dimension, Registry};

pub(crate) const LOD_CHANNEL: &str = "voxyworldgenv2:lod_data";
/// The mod's own server keeps a payload under 32 KiB, and its head needs some of that.
const MAX_SECTION_BYTES: usize = 31 << 10;
const DARK: &[u8] = &[0; 2048];

/// Frames, and how many sections they have.
pub(crate) struct VoxyChunk<'a> {
    pub(crate) frames: &'a [u8],
    pub(crate) sections: usize,
}

impl<'a> VoxyChunk<'a> {
    /// The frames of the sections that have blocks, and then those of the empty ones. In front are
    /// the counts of the first and of all, and the length of the first.
    pub(crate) fn encode(
        dimension: &Dimension,
        (chunk, light): (&Chunk, &ChunkLight),
        blocks: (&Looks, &Registry),
        threshold: Option<u32>,
    ) -> Vec<u8> {
        let above = light.at(chunk.pos().block(0, chunk.height().max_y() + 1, 0));
        let has_sky = above.is_some_and(|level| level.sky > 0);
        let (mut filled, mut empty) = (Vec::new(), Vec::new());
        for (index, stored) in chunk.palettes().enumerate() {
            let section = Section::new(stored, blocks);
            // Voxy takes a section with neither light for air.
            let lights = match has_sky {
                true => [light.block(index), light.sky(index).or(Some(DARK))],
                false => [light.block(index).or(Some(DARK)), None],
            };
            let list = if section.filled_cells() > 0 { &mut filled } else { &mut empty };
            list.push(section_bytes(&section, lights));
        }
        let mut frames = Frames::new(threshold);
        write_payloads(dimension, chunk, &filled, &mut frames);
        let mut out = Writer::default();
        out.bytes(&[filled.len() as u8, (filled.len() + empty.len()) as u8])
            .int(frames.len() as i32);
        write_payloads(dimension, chunk, &empty, &mut frames);
        out.bytes(&frames.into_bytes());
        out.0
    }

    /// What to send of `encoded`. Voxy keeps a section until it gets another in its place, so a
    /// client that has an older version must get the empty ones too.
    pub(crate) fn of(encoded: &'a [u8], is_replacement: bool) -> Option<Self> {
        let (&[filled, all, length @ ..], frames) = encoded.split_first_chunk::<6>()?;
        Some(match is_replacement {
            true => Self { frames, sections: all.into() },
            false => Self {
                frames: frames.get(..u32::from_be_bytes(length) as usize)?,
                sections: filled.into(),
            },
        })
    }
}

fn section_bytes(section: &Section, lights: [Option<&[u8]>; 2]) -> Vec<u8> {
    let mut out = Writer::default();
    out.int(section.stored.min_y >> 4);
    out.sized(&section.write_states(&mut Writer::default()).0);
    out.sized(&section.write_biomes(&mut Writer::default()).0);
    for light in lights {
        match light {
            Some(levels) => out.bool(true).sized(levels),
            None => out.bool(false),
        };
    }
    out.0
}

fn write_payloads(
    dimension: &Dimension,
    chunk: &Chunk,
    mut sections: &[Vec<u8>],
    out: &mut Frames,
) {
    while !sections.is_empty() {
        let mut bytes = 0;
        let fits = |section: &&Vec<u8>| {
            bytes += section.len();
            bytes <= MAX_SECTION_BYTES
        };
        let (own, rest) = sections.split_at(sections.iter().take_while(fits).count().max(1));
        out.packet(play::PAYLOAD, |it| {
            it.string(LOD_CHANNEL).string(&level_name(dimension));
            it.int(chunk.pos().z).int(chunk.pos().x).int(chunk.height().min_y() >> 4);
            it.list(own, |it, section| it.bytes(section))
        });
        sections = rest;
    }
}
