//! Landscapes in which a column is one slab of ground, perhaps under a roof: islands, a cavern,
//! the ground in spheres, and a wasteland.

use chunkloom_actors::model::hash::{self, Random};

use super::{Ground, Spheres};
use crate::worldgen::blocks::Block::{self, *};
use crate::worldgen::canvas::{self, Canvas};
use crate::worldgen::cities::profile::{CityProfile, Kind};
use crate::worldgen::cities::seeds::Seeds;
use crate::worldgen::column::{self, Column};
use crate::worldgen::fields::{Field, lerp, ramp, salted};
use crate::worldgen::grade::Grade;
use crate::worldgen::habitat::Habitat;
use crate::worldgen::habitat::table::{
    BIRCH_FOREST, CAVERN, CHERRY_GROVE, FOREST, PLAINS, WASTELAND,
};
use crate::worldgen::{ores, plants, surface, trees};
use crate::{BlockPos, ChunkDraft, TileDraft};

/// The top of the cavern's roof, which is bedrock.
const CAP: i32 = 127;
const BOTTOMLESS: i32 = -4096;

pub(in crate::worldgen::cities) struct Slabs {
    kind: Kind,
    level: f32,
    cavern_height: f32,
    seed: u64,
    spheres: Spheres,
    /// Islands, or the cavern's pillars.
    masses: Field,
    hills: Field,
    rough: Field,
    life: Field,
}

#[derive(Clone, Copy)]
struct Slab {
    column: Column,
    bottom: i32,
    /// The roof's lowest block, or past every height.
    roof: i32,
    has_room_for_trees: bool,
}

impl Slab {
    fn exists(&self) -> bool {
        self.bottom <= self.column.top
    }
}

impl Slabs {
    pub(super) fn new(profile: &CityProfile, seeds: Seeds) -> Self {
        let field = |name, width, octaves| Field::new(salted(seeds.0, name), width, octaves, 0.5);
        Self {
            kind: profile.kind,
            level: profile.ground_level as f32,
            cavern_height: profile.cavern_height as f32,
            seed: seeds.0,
            spheres: Spheres::new(profile, seeds),
            masses: field("masses", if profile.kind == Kind::Cavern { 110.0 } else { 330.0 }, 3),
            hills: field("hills", 150.0, 2),
            rough: field("rough", 15.0, 2),
            life: field("life", 240.0, 1),
        }
    }

    pub(super) fn water_level(&self) -> Option<i32> {
        (self.kind == Kind::Cavern).then_some(self.level as i32 - 5)
    }

    /// `pad` is the height of the column's own chunk, if that is levelled.
    fn slab(&self, at: BlockPos, grade: &Grade, pad: Option<i32>) -> Slab {
        let (x, z) = (f64::from(at.x), f64::from(at.z));
        let (hills, rough) = (self.hills.at(x, z), self.rough.at(x, z));
        let (mut top, mut bottom, mut roof) =
            (self.level + 0.5 + 2.0 * hills, BOTTOMLESS as f32, f32::MAX);
        let (mut habitat, has_room_for_trees);
        habitat = self.greenery(x, z, rough);
        let sphere = self.spheres.of(at.chunk()).map(|it| (it, it.distance(at.x, at.z)));
        let inside = sphere.and_then(|(sphere, distance)| sphere.inside(distance));
        match self.kind {
            Kind::Floating => {
                // Players start at the origin, so an island is there.
                let home = ramp(150.0, 40.0, (x * x + z * z).sqrt() as f32);
                let mass = self.masses.at(x, z) - 0.1;
                let mass = lerp(mass, mass.max(0.7), home) + 0.025 * rough;
                top += 4.0 * mass.max(0.0) - 3.0 * ramp(0.12, 0.0, mass);
                let depth = mass.max(0.0).sqrt() * (40.0 + 4.0 * rough);
                bottom = if mass > 0.0 { top - depth } else { f32::MAX };
                has_room_for_trees = mass > 0.05;
            }
            Kind::Cavern => {
                let pillar = ramp(1.0, 2.2, self.masses.at(x, z) + 0.06 * rough);
                top += 3.0 * hills + 0.4 * rough + 60.0 * pillar * pillar;
                roof = self.cavern_height + 8.0 + 3.0 * (hills + rough) - 60.0 * pillar;
                habitat = &CAVERN;
                has_room_for_trees = false;
            }
            _ => {
                has_room_for_trees = inside.is_some_and(|inside| inside > 45);
                if self.kind == Kind::Space {
                    bottom = inside.map_or(f32::MAX, |inside| self.level - inside as f32);
                } else if inside.is_none() {
                    top += 0.35 * rough;
                    habitat = &WASTELAND;
                }
            }
        }
        let (shaped, wildness) = grade.shape(at.x, at.z, top);
        let mut top = pad.unwrap_or(shaped.floor() as i32);
        if self.kind == Kind::Space {
            top = top.min(self.level as i32 + inside.unwrap_or(0));
        }
        let bottom = (bottom.ceil() as i32).min(pad.map_or(i32::MAX, |pad| pad - 3));
        let roof =
            lerp(roof.max(self.cavern_height), roof, if pad.is_some() { 0.0 } else { wildness });
        let roof = if self.kind == Kind::Cavern { (roof as i32).min(CAP - 3) } else { i32::MAX };
        let random_bits = column::random_bits(self.seed, at);
        let column = Column {
            top: top.min(roof),
            slope: 0.0,
            habitat,
            patch: rough,
            random_bits,
            is_dry: false,
        };
        Slab { column, bottom, roof, has_room_for_trees }
    }

    fn greenery(&self, x: f64, z: f64, detail: f32) -> &'static Habitat {
        match self.life.at(x, z) + 0.05 * detail {
            ..-1.4 => &CHERRY_GROVE,
            ..0.3 => &PLAINS,
            ..1.1 => &FOREST,
            _ => &BIRCH_FOREST,
        }
    }

    pub(super) fn ground(&self, x: i32, z: i32) -> Ground {
        let Slab { column, bottom, .. } =
            self.slab(BlockPos::new(x, 0, z), &Grade::default(), None);
        let is_under_water = self.water_level().is_some_and(|level| column.top < level);
        Ground { top: column.top, bottom, is_under_water, biome: column.habitat.biome() }
    }

    pub(super) fn paint(&self, draft: &mut ChunkDraft<'_>, grade: &Grade) {
        let (chunk, heights) = (draft.pos(), draft.height());
        let pad = grade.pad(chunk);
        let slabs: Vec<_> =
            canvas::columns().map(|(x, z)| self.slab(chunk.block(x, 0, z), grade, pad)).collect();
        let mut random = Random::new(hash::combine(!self.seed, chunk.bits()));
        Canvas::paint(draft, |canvas| {
            self.cast(&slabs, heights.min_y(), canvas);
            if slabs[0].bottom == BOTTOMLESS {
                ores::bedrock(canvas, heights.min_y(), 1, &mut random);
            }
            let present = || canvas::columns().zip(&slabs).filter(|(_, slab)| slab.exists());
            for ((x, z), slab) in present().filter(|(_, slab)| slab.column.top + 1 < slab.roof) {
                canvas.set(x, slab.column.top, z, top_block(slab));
                let soil = (slab.column.top - 2).max(slab.bottom)..slab.column.top;
                soil.for_each(|y| canvas.set(x, y, z, slab.column.habitat.soil.under));
                if slab.roof <= CAP && (slab.column.random_bits >> 16).is_multiple_of(150) {
                    canvas.set(x, slab.roof, z, Glowstone);
                }
            }
            ores::scatter(canvas, ores::OVERWORLD, &mut random);
            let ground = |x, z| {
                let at = chunk.block(x, 0, z);
                let slab = grade.has_room_for_tree(at).then(|| self.slab(at, grade, None))?;
                (slab.exists() && slab.has_room_for_trees).then_some(slab.column)
            };
            trees::plan(salted(self.seed, "trees"), chunk, ground)
                .for_each(|tree| tree.draw(canvas, chunk));
            for ((x, z), slab) in present().filter(|_| pad.is_none()) {
                plants::grow(canvas, x, z, &slab.column);
            }
        });
        draft.set_biome_columns(column::biomes(|x, z| slabs[(z * 16 + x) as usize].column.habitat));
    }

    /// Rock and water, a layer at a time.
    fn cast(&self, slabs: &[Slab], min_y: i32, canvas: &mut Canvas) {
        let of =
            |part: fn(&Slab) -> i32| -> [i32; 256] { std::array::from_fn(|at| part(&slabs[at])) };
        let bottoms = of(|it| it.bottom);
        let tops = of(|it| it.column.top);
        let roofs = of(|it| it.roof);
        let lowest = bottoms.into_iter().min().unwrap_or(min_y).max(min_y);
        let highest =
            if self.kind == Kind::Cavern { CAP } else { tops.into_iter().max().unwrap_or(0) };
        for y in lowest..=highest {
            let rock = if y == CAP && self.kind == Kind::Cavern {
                Bedrock
            } else if y < 0 {
                Deepslate
            } else {
                Stone
            };
            let gap = if Some(y) <= self.water_level() { Water } else { Air };
            let Some(layer) = canvas.layer(y) else { continue };
            for (at, cell) in layer.iter_mut().enumerate() {
                let is_rock = ((bottoms[at] <= y) & (y <= tops[at])) | (y >= roofs[at]);
                *cell = if is_rock { rock as u8 } else { gap as u8 };
            }
        }
    }

    pub(super) fn sample(&self, draft: &mut TileDraft<'_>) {
        let middle = draft.column_width() / 2;
        let grade = Grade::default();
        for (x, z) in (0..TileDraft::SIDE).flat_map(|z| (0..TileDraft::SIDE).map(move |x| (x, z))) {
            let (west, north) = draft.corner(x, z);
            let slab = self.slab(BlockPos::new(west + middle, 0, north + middle), &grade, None);
            let top = slab.column.top;
            let water = self.water_level().unwrap_or(i32::MIN);
            let under = if slab.bottom == BOTTOMLESS { top_block(&slab) } else { Stone };
            let runs = [
                (slab.roof.max(CAP)..=CAP, Bedrock),
                (slab.roof..=CAP, Stone),
                (top + 1..=water, Water),
                (
                    if under == Stone { top.max(slab.bottom) } else { slab.bottom }..=top,
                    top_block(&slab),
                ),
                (slab.bottom..=top, under),
            ];
            draft.set_column(
                x,
                z,
                slab.column.habitat.biome(),
                runs.map(|(ys, block)| (ys, block.state())),
            );
        }
    }
}

/// A profile's ground may lie under the ordinary sea level, and still be dry.
fn top_block(slab: &Slab) -> Block {
    surface::soil(&Column { top: slab.column.top.clamp(63, 80), ..slab.column }).top
}
