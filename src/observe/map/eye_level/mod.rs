//! A picture of what a player sees, with one ray for each sample.
//!
//! Blocks have the shapes that players collide with, their colours on the map, and their light.

mod looks;

use std::io::{self, Write};

use chunkloom_actors::model::light::Light;
use chunkloom_actors::model::{blocks_along, hash};

use self::looks::{Look, Looks};
use super::{MapError, rows};
use crate::{
    BlockPos, BlockState, Chunk, ChunkPos, Face, Facing, HeightRange, Position, Registry, Vector,
};

/// How far it sees at most, in chunks.
pub(crate) const MAX_RADIUS: u32 = 10;
pub(crate) const WIDTH: usize = 1280;
pub(crate) const HEIGHT: usize = 720;
/// The tangent of half of Minecraft's usual field of view, which is 70° from top to bottom.
const HALF_VIEW: f64 = 0.7;
const EYES: f64 = 1.62;
/// Where in a pixel its rays go.
const SAMPLES: [(f64, f64); 2] = [(0.25, 0.25), (0.75, 0.75)];
const HAZE: Colour = [200.0, 218.0, 240.0];
const ZENITH: Colour = [110.0, 160.0, 235.0];
const LAMPLIGHT: Colour = [1.0, 0.92, 0.78];

type Colour = [f64; 3];

#[derive(Clone, Copy)]
pub(crate) struct Viewpoint {
    pub(crate) feet: Position,
    pub(crate) facing: Facing,
    /// In chunks.
    pub(crate) radius: u32,
    pub(crate) threads: usize,
}

/// A square of chunks, with their light.
struct Scenery<'a> {
    first: ChunkPos,
    side: i32,
    chunks: &'a [Chunk],
    light: Light<'a>,
    height: HeightRange,
}

/// Writes a PNG. A chunk that `source` lacks is air.
pub(crate) fn draw<E: Send>(
    view: Viewpoint,
    height: HeightRange,
    registry: &Registry,
    source: impl Fn(ChunkPos) -> Result<Option<Chunk>, E>,
    png: impl Write,
) -> Result<(), MapError<E>> {
    let radius = view.radius.clamp(1, MAX_RADIUS) as i32;
    let first = view.feet.chunk().offset(-radius, -radius);
    let fetch = |pos| match source(pos) {
        Ok(chunk) => Ok(chunk.unwrap_or_else(|| Chunk::empty(pos, height))),
        Err(error) => Err(MapError::Chunk(pos, error)),
    };
    let chunks: &Vec<_> =
        &first.up_to(first.offset(2 * radius, 2 * radius)).map(fetch).collect::<Result<_, _>>()?;
    let side = 2 * radius + 1;
    let scenery = &Scenery {
        first,
        side,
        chunks,
        light: Light::new(chunks, side as usize, registry),
        height,
    };

    let eye = view.feet + Vector::new(0.0, EYES, 0.0);
    let Facing { yaw, pitch } = view.facing;
    let [ahead, right, down] = [(yaw, pitch), (yaw + 90.0, 0.0), (yaw, pitch + 90.0)]
        .map(|(yaw, pitch)| Facing::new(yaw, pitch).direction());
    let worker = || {
        let mut looks = Looks::new(registry);
        move |row: usize| {
            let mut pixel = |column: usize| {
                let colours = SAMPLES.map(|(dx, dy)| {
                    let scale = 2.0 * HALF_VIEW / HEIGHT as f64;
                    let across = (column as f64 + dx - WIDTH as f64 / 2.0) * scale;
                    let below = (row as f64 + dy - HEIGHT as f64 / 2.0) * scale;
                    let way =
                        (ahead + right * across + down * below).with_length(f64::from(16 * radius));
                    scenery.trace(eye, way, &mut looks)
                });
                mix(colours[0], colours[1], 0.5).map(|it| it as u8)
            };
            Ok((0..WIDTH).flat_map(&mut pixel).collect::<Vec<_>>())
        }
    };
    let mut pixels = Vec::new();
    rows::in_order(HEIGHT, view.threads.clamp(1, super::MAX_THREADS), worker, |_, row| {
        pixels.extend(row);
        Ok(())
    })?;
    let mut encoder = png::Encoder::new(png, WIDTH as u32, HEIGHT as u32);
    encoder.set_color(png::ColorType::Rgb);
    let mut file = encoder.write_header().map_err(io::Error::from)?;
    file.write_image_data(&pixels)
        .and_then(|()| file.finish())
        .map_err(|error| io::Error::from(error).into())
}

fn mix(from: Colour, to: Colour, share: f64) -> Colour {
    std::array::from_fn(|at| from[at] + (to[at] - from[at]) * share)
}

impl Scenery<'_> {
    fn chunk(&self, pos: BlockPos) -> Option<&Chunk> {
        let (x, z) = (pos.chunk().x - self.first.x, pos.chunk().z - self.first.z);
        ((0..self.side).contains(&x) && (0..self.side).contains(&z))
            .then(|| &self.chunks[(z * self.side + x) as usize])
    }

    /// The colour that comes to `eye` along `way`, which is as long as it sees.
    fn trace(&self, eye: Position, way: Vector, looks: &mut Looks<'_>) -> Colour {
        let end = eye + way;
        let sky = mix(HAZE, ZENITH, (1.6 * way.y / way.length()).clamp(0.0, 1.0));
        let (mut seen, mut left) = ([0.0; 3], 1.0);
        let mut last = BlockState::AIR;
        for (pos, _) in blocks_along(eye, end) {
            let chunk = self.chunk(pos);
            let state = chunk.and_then(|it| it.block(pos)).unwrap_or_default();
            // Glass and water show only where they begin.
            let goes_on = std::mem::replace(&mut last, state) == state;
            let Some(biome) = chunk.filter(|_| !state.is_air()).and_then(|it| it.biome(pos)) else {
                continue;
            };
            let look = looks.of(state, biome);
            let corner = Vector::new(pos.x.into(), pos.y.into(), pos.z.into());
            let hits = look.boxes.iter().filter_map(|it| it.moved(corner).ray(eye, end));
            let Some((share, face)) = hits.min_by(|one, other| one.0.total_cmp(&other.0)) else {
                continue;
            };
            let Some(colour) = self
                .shade(look, pos, eye + way * share, face)
                .filter(|_| !goes_on || look.opacity == 1.0)
            else {
                continue;
            };
            let colour = mix(colour, sky, share.powi(3));
            seen = std::array::from_fn(|at| seen[at] + colour[at] * left * look.opacity);
            left *= 1.0 - look.opacity;
            if left < 0.01 {
                return seen;
            }
        }
        std::array::from_fn(|at| seen[at] + sky[at] * left)
    }

    /// The colour of a `point` on a `face` of the block at `pos`. `None` in a gap of a plant.
    fn shade(&self, look: &Look, pos: BlockPos, point: Position, face: Face) -> Option<Colour> {
        let outward = face.beside(BlockPos::new(0, 0, 0));
        let outward = Vector::new(outward.x.into(), outward.y.into(), outward.z.into());
        let inside = point + outward * -0.01;
        let grain = [inside.x, inside.y, inside.z].map(|it| (it * 8.0).floor() as i64 as u64);
        let grain = f64::from(grain.into_iter().fold(0, hash::combine) as u8) / 255.0;
        if grain > look.cover {
            return None;
        }
        let within =
            [point.x - f64::from(pos.x), point.y - f64::from(pos.y), point.z - f64::from(pos.z)];
        let is_seam = within.iter().filter(|it| !(0.03..0.97).contains(*it)).count() > 1;
        let slant = match face {
            Face::Up => 1.0,
            Face::North | Face::South => 0.84,
            Face::East | Face::West => 0.7,
            Face::Down => 0.6,
        };
        let [sky, lamps] = self.light_at(point + outward * 0.5, face, pos);
        let texture = (0.93 + 0.12 * grain) * if is_seam { 0.86 } else { 1.0 };
        let lit = |at: usize| if look.glows { 1.1 } else { slant * sky.max(lamps * LAMPLIGHT[at]) };
        Some(std::array::from_fn(|at| (f64::from(look.colour[at]) * texture * lit(at)).min(255.0)))
    }

    /// How bright the sky and the lamps are at `point`, blended between the four blocks around it
    /// that lie along `face`. Corners come out darker, as in Minecraft.
    fn light_at(&self, point: Position, face: Face, own: BlockPos) -> [f64; 2] {
        let steps = [-0.4, 0.0, 0.4];
        let places = steps.into_iter().flat_map(|u| {
            steps.map(|v| match face {
                Face::Up | Face::Down => Vector::new(u, 0.0, v),
                Face::North | Face::South => Vector::new(u, v, 0.0),
                Face::East | Face::West => Vector::new(0.0, u, v),
            })
        });
        let corner = self.first.block(0, self.height.min_y(), 0);
        let levels = |pos: BlockPos| match self.chunk(pos).is_some() && self.height.contains(pos.y)
        {
            true => self.light.at(pos.x - corner.x, pos.y - corner.y, pos.z - corner.z),
            false => [15, 0],
        };
        let [front, own] = [point.block(), own].map(levels);
        let mut sums = [0.0; 2];
        for near in places.map(|step| levels((point + step).block())) {
            for (kind, sum) in sums.iter_mut().enumerate() {
                let level = near[kind].max(front[kind].max(own[kind]).saturating_sub(3));
                *sum += (0.2 + 0.8 * f64::from(level) / 15.0) / 9.0;
            }
        }
        sums
    }
}
