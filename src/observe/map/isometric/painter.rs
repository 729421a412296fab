//! Paints lines of columns from north to south, so that what is nearer covers the rest.

use rustc_hash::FxHashMap;

use super::appearance::{Appearance, BlockClass};
use super::canvas::{BACKGROUND, Canvas, Sprite, Texel};
use super::column::Column;
use super::shape::Shape;
use crate::observe::colours::Rgb;
use chunkloom_actors::model::hash;

/// The red, green and blue of the light on the faces that look east, up and south.
const SUNLIT: [[f32; 3]; 3] = [[0.58, 0.6, 0.67], [1.08, 1.06, 1.0], [0.86, 0.84, 0.8]];
const SHADED: [[f32; 3]; 3] = [[0.54, 0.56, 0.64], [0.7, 0.73, 0.82], [0.66, 0.68, 0.75]];
const GLOWING: [[f32; 3]; 3] = [[1.1; 3], [1.3; 3], [1.2; 3]];
/// How much each block that stands at a face's corner darkens it.
const OCCLUSION: f32 = 0.13;

static ABSENT: Column = Column::ABSENT;

pub(super) struct Painter {
    canvas: Canvas,
    cube: Sprite,
    sprites: FxHashMap<Shape, Sprite>,
    /// The middle one is painted once the line south of it has come.
    lines: [Vec<Column>; 3],
    pushed: usize,
}

/// A column and the eight around it, by `z` and then `x`.
struct Neighbourhood<'a>([[&'a Column; 3]; 3]);

impl Neighbourhood<'_> {
    fn column(&self, [x, _, z]: [i32; 3]) -> &Column {
        self.0[(z + 1) as usize][(x + 1) as usize]
    }

    fn is_opaque(&self, y: i32, step: [i32; 3]) -> bool {
        self.column(step).opaque.has(y + step[1])
    }
}

/// A step of `out` from a face, and of `u` and `v` along it.
fn step(face: usize, out: i32, u: i32, v: i32) -> [i32; 3] {
    let mut step = [out, u, v];
    step.rotate_right(face);
    step
}

impl Painter {
    pub(super) fn new(canvas: Canvas) -> Self {
        let cube = canvas.sprite(Shape::Cube);
        let sprites = FxHashMap::default();
        Self { canvas, cube, sprites, lines: Default::default(), pushed: 0 }
    }

    pub(super) fn push(&mut self, line: Vec<Column>) {
        let [_, north, middle] = std::mem::take(&mut self.lines);
        let lines = [north, middle, line];
        for x in 0..lines[1].len() {
            let three = |z: usize| {
                [x.wrapping_sub(1), x, x + 1].map(|x| lines[z].get(x).unwrap_or(&ABSENT))
            };
            self.column(x, self.pushed - 1, &Neighbourhood([0, 1, 2].map(three)));
        }
        self.lines = lines;
        self.pushed += 1;
    }

    pub(super) fn finish(mut self) -> Canvas {
        self.push(Vec::new());
        self.canvas
    }

    fn column(&mut self, x: usize, z: usize, around: &Neighbourhood<'_>) {
        let own = around.0[1][1];
        let east = around.0[1][2];
        let south = around.0[2][1];
        let mut start = match own.cut {
            Some(_) => own.start().min(east.start()).min(south.start()),
            None => own.start(),
        };
        if let Some(cut) = own.cut.filter(|_| east.is_absent || south.is_absent) {
            // The caves of the columns behind would hang out under the cut side.
            for y in 0..cut.max(0) as usize {
                let origin = self.canvas.origin(x, y, z);
                let texels = self.cube.iter().flatten();
                texels.for_each(|texel| self.canvas.pixels[origin + texel.offset] = BACKGROUND);
            }
            start = cut.max(0);
        }
        for y in start..own.end {
            let is_buried = own.opaque.has(y + 1) && east.opaque.has(y) && south.opaque.has(y);
            if !is_buried && own.appearance(y).class != BlockClass::Air {
                self.block([x, y as usize, z], own.appearance(y), around);
            }
        }
    }

    fn block(&mut self, [x, y, z]: [usize; 3], appearance: Appearance, around: &Neighbourhood<'_>) {
        let Self { canvas, cube, sprites, .. } = self;
        let origin = canvas.origin(x, y, z);
        let is_cube = appearance.shape == Shape::Cube;
        let sprite = match is_cube {
            true => cube,
            false => {
                sprites.entry(appearance.shape).or_insert_with(|| canvas.sprite(appearance.shape))
            }
        };
        // A little grain lets the eye count blocks on a plain wall.
        let grain = hash::combine(0, (x << 32 | y << 16 | z) as u64) % 64;
        let y = y as i32;
        let grain = 0.975 + grain as f32 / 1280.0;
        let alpha = match appearance.class {
            BlockClass::Water => 0.6,
            BlockClass::Glass => 0.11,
            BlockClass::Window => 0.62,
            _ => 1.0,
        };
        for (face, texels) in sprite.iter().enumerate() {
            // Whatever is not a cube is lit by its own cell.
            let out = step(face, i32::from(is_cube), 0, 0);
            let front = around.column(out);
            let front_y = y + out[1];
            let is_inside = || {
                let front = front.appearance(front_y);
                alpha < 1.0 && front.class == appearance.class && front.shape == Shape::Cube
            };
            if is_cube && (front.opaque.has(front_y) || is_inside()) {
                continue;
            }
            let light = match appearance.class {
                BlockClass::Glowing => GLOWING,
                BlockClass::Glass => [[1.0; 3], [1.25; 3], [1.1; 3]],
                _ if front.shadow.has(front_y) => SHADED,
                _ => SUNLIT,
            };
            let colour =
                [0, 1, 2].map(|i| f32::from(appearance.colour[i]) * light[face][i] * grain);
            let relief = (appearance.is_opaque() && appearance.class != BlockClass::Glowing)
                .then(|| FaceShading::new(around, y, face, canvas.block_width));
            for texel in texels {
                let shade = relief.as_ref().map_or(1.0, |relief| relief.at(texel));
                let pixel = &mut canvas.pixels[origin + texel.offset];
                *pixel = over(*pixel, colour.map(|it| it * shade), alpha * texel.cover);
            }
        }
    }
}

/// What the blocks around a face do to it: dark nooks, and lines along its free edges.
struct FaceShading {
    /// By `u` and then `v`.
    corners: [[f32; 2]; 2],
    /// For each axis, the light on the far edge and on the near one.
    edges: [[f32; 2]; 2],
    edge_width: f32,
}

impl FaceShading {
    fn new(around: &Neighbourhood<'_>, y: i32, face: usize, block_width: usize) -> Self {
        let is_opaque = |out, u, v| around.is_opaque(y, step(face, out, u, v));
        let corner = |u, v| {
            let blocks = [(u, 0), (0, v), (u, v)].into_iter().filter(|(u, v)| is_opaque(1, *u, *v));
            1.0 - OCCLUSION * blocks.count() as f32
        };
        let edge = |u, v, light| if block_width < 8 || is_opaque(0, u, v) { 1.0 } else { light };
        Self {
            corners: [-1, 1].map(|u| [-1, 1].map(|v| corner(u, v))),
            edges: [(1, 0), (0, 1)].map(|(u, v)| [edge(-u, -v, 0.82), edge(u, v, 1.1)]),
            edge_width: 2.0 / block_width as f32,
        }
    }

    fn at(&self, Texel { place: [u, v], .. }: &Texel) -> f32 {
        let between = |[from, to]: [f32; 2], part: f32| from + (to - from) * part;
        let edge = |[far, near]: [f32; 2], place: f32| match place {
            _ if place < self.edge_width => far,
            _ if place > 1.0 - self.edge_width => near,
            _ => 1.0,
        };
        let occlusion = between(self.corners.map(|pair| between(pair, *v)), *u);
        occlusion * edge(self.edges[0], *u) * edge(self.edges[1], *v)
    }
}

fn over(under: Rgb, colour: [f32; 3], alpha: f32) -> Rgb {
    [0, 1, 2].map(|i| (f32::from(under[i]) * (1.0 - alpha) + colour[i] * alpha + 0.5) as u8)
}
