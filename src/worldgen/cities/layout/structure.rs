//! The plan of one whole building or park: every part, for every chunk that it covers.

use std::sync::Arc;

use super::{Planner, Town};
use crate::worldgen::cities::assets::{self, Design, Grid, KEEP, Palette, Part, STOREY, Symbol};
use crate::worldgen::cities::compass::Side;
use crate::{ChunkPos, Random};

pub(in crate::worldgen::cities) struct Structure {
    pub(in crate::worldgen::cities) name: Arc<str>,
    pub(in crate::worldgen::cities) first: ChunkPos,
    pub(in crate::worldgen::cities) last: ChunkPos,
    /// The height of the ground that it stands on, or of the sea.
    pub(in crate::worldgen::cities) y: i32,
    pub(in crate::worldgen::cities) is_afloat: bool,
    pub(in crate::worldgen::cities) front: Side,
    pub(in crate::worldgen::cities) palette: Arc<Palette>,
    pub(in crate::worldgen::cities) floors: i32,
    pub(in crate::worldgen::cities) cellars: i32,
    pub(in crate::worldgen::cities) setback: i32,
    /// For a ruin, about where its ragged top is.
    pub(in crate::worldgen::cities) crumbles_at: Option<i32>,
    pieces: Vec<Piece>,
}

/// One chunk of a structure.
pub(in crate::worldgen::cities) struct Piece {
    chunk: ChunkPos,
    front: Side,
    /// From the bottom up, each with the height of its lowest layer.
    pub(in crate::worldgen::cities) parts: Vec<(i32, Arc<Part>)>,
}

impl Piece {
    pub(in crate::worldgen::cities) fn bottom(&self) -> i32 {
        self.parts[0].0
    }

    pub(in crate::worldgen::cities) fn top(&self) -> i32 {
        self.parts.last().map_or(0, |(y, part)| y + part.layers.len() as i32 - 1)
    }

    /// A column of the chunk, from the top down.
    pub(in crate::worldgen::cities) fn column(
        &self,
        x: i32,
        z: i32,
    ) -> impl Iterator<Item = (i32, Symbol)> {
        let (x, z) = self.front.inverse().turn(x, z);
        self.parts.iter().rev().flat_map(move |(bottom, part)| {
            let layers = part.layers.iter().enumerate().rev();
            layers.map(move |(dy, layer)| (bottom + dy as i32, layer[(z * 16 + x) as usize]))
        })
    }

    pub(in crate::worldgen::cities) fn symbol(&self, x: i32, y: i32, z: i32) -> Symbol {
        let (x, z) = self.front.inverse().turn(x, z);
        let part = self.parts.iter().rfind(|(bottom, _)| *bottom <= y);
        let layer = part.and_then(|(bottom, part)| part.layers.get((y - bottom) as usize));
        layer.map_or(KEEP, |layer| layer[(z * 16 + x) as usize])
    }
}

impl<T> Grid<T> {
    /// Its south-east chunk, if its north-west one is `first` when it faces `front`.
    pub(super) fn last(&self, first: ChunkPos, front: Side) -> ChunkPos {
        let (across, down) = (self.width - 1, self.depth - 1);
        if front.is_east_or_west() {
            first.offset(down, across)
        } else {
            first.offset(across, down)
        }
    }
}

impl Structure {
    /// `stack` gives the parts of each piece of `grid`.
    pub(super) fn new<T>(
        name: Arc<str>,
        (first, y, front): (ChunkPos, i32, Side),
        grid: &Grid<T>,
        palette: Arc<Palette>,
        mut stack: impl FnMut(&T) -> Vec<(i32, Arc<Part>)>,
    ) -> Self {
        let piece = |(index, piece): (i32, &T)| {
            let (dx, dz) = front.turn_in(
                (index % grid.width, index / grid.width),
                (grid.width - 1, grid.depth - 1),
            );
            Piece { chunk: first.offset(dx, dz), front, parts: stack(piece) }
        };
        let last = grid.last(first, front);
        let pieces = (0..).zip(&grid.pieces).map(piece).collect();
        Self {
            name,
            first,
            last,
            y,
            is_afloat: false,
            front,
            palette,
            floors: 0,
            cellars: 0,
            setback: 0,
            crumbles_at: Default::default(),
            pieces,
        }
    }

    /// `place` is its chunk, the height of its ground and its front.
    pub(super) fn park(
        part: &Arc<Part>,
        place: (ChunkPos, i32, Side),
        palette: &Arc<Palette>,
    ) -> Arc<Self> {
        let grid = Grid { width: 1, depth: 1, pieces: vec![part] };
        let stack = |part: &&Arc<_>| vec![(place.1, Arc::clone(part))];
        Arc::new(Self::new("park".into(), place, &grid, palette.clone(), stack))
    }

    pub(in crate::worldgen::cities) fn piece(&self, chunk: ChunkPos) -> Option<&Piece> {
        self.pieces.iter().find(|piece| piece.chunk == chunk)
    }

    pub(in crate::worldgen::cities) fn top(&self) -> i32 {
        self.pieces.iter().map(Piece::top).fold(self.y, i32::max)
    }

    /// The height of its roof's lowest layer.
    pub(in crate::worldgen::cities) fn eaves(&self) -> i32 {
        self.y + STOREY * self.floors
    }
}

impl Design {
    /// The fewest and most floors that all its pieces can have.
    pub(super) fn floors(&self) -> (i32, i32) {
        let limits = self.grid.pieces.iter().map(|piece| piece.floors);
        let (fewest, most) =
            limits.fold((1, 1024), |both, own| (own.0.max(both.0), own.1.min(both.1)));
        (fewest as i32, most as i32)
    }
}

impl Planner {
    /// A building on `towns`, which are its chunks row by row. All of it has the first one's
    /// level. `None` if it cannot be made low enough for the ceiling.
    pub(super) fn building(
        &self,
        (design, palette): (&Design, &Arc<Palette>),
        (first, front): (ChunkPos, Side),
        towns: &[&Town],
        random: &mut Random,
    ) -> Option<Structure> {
        let profile = &self.world.profile;
        let town = towns[0];
        let pieces = &design.grid.pieces;
        let bits = random.bits();
        // Every piece gets the same bits for a storey, so that their choices match.
        let choose = |parts: &assets::Weighted<Arc<Part>>, storey: i32| {
            parts.pick(Random::new(bits ^ (storey as u64) << 32).bits()).cloned()
        };
        let roof = pieces
            .iter()
            .filter_map(|it| choose(&it.tops, 0))
            .map(|it| it.layers.len() as i32)
            .max()?;
        let ceiling = towns.iter().map(|it| it.ceiling).min()?;
        let (fewest, most) = design.floors();
        let most = most.min((ceiling - town.y - roof + 1).div_euclid(STOREY));
        let height = (0.85 * town.factor + 0.7 * random.unit() as f32 - 0.25).clamp(0.0, 0.999);
        let wanted = profile.min_floors
            + (height * (profile.max_floors - profile.min_floors + 1) as f32) as i32;
        let floors = (fewest <= most).then(|| wanted.clamp(fewest, most))?;

        // Where a cellar would meet a railway, the cellar gives way.
        let last = design.grid.last(first, front);
        let has_railway = first.up_to(last).any(|chunk| self.world.railway(chunk).count() > 0);
        let railway_roof = if has_railway { self.world.railway_y() + STOREY } else { i32::MIN };
        let floor = towns.iter().map(|it| it.floor).fold(railway_roof, i32::max);
        let deepest =
            if pieces.iter().any(|it| it.cellars.0.is_empty()) { 0 } else { profile.max_cellars };
        let cellars = random.between(0, deepest).min(town.y.saturating_sub(floor) / STOREY).max(0);

        let stack = |building: &Arc<assets::Building>| {
            let part = |storey: i32| match storey {
                ..0 => choose(&building.cellars, storey),
                0 => choose(&building.grounds, 0),
                _ if storey == floors => choose(&building.tops, 0),
                _ => choose(&building.uppers, storey),
            };
            (-cellars..=floors)
                .filter_map(|storey| Some((town.y + STOREY * storey, part(storey)?)))
                .collect()
        };
        let whole = Structure::new(
            design.name.clone(),
            (first, town.y, front),
            &design.grid,
            palette.clone(),
            stack,
        );
        let is_ruin = random.chance(self.world.decay.ruin_chance) || town.is_wasted;
        let crumbles_at =
            is_ruin.then(|| town.y + 3 + random.below((STOREY * floors) as u32 * 2 / 3) as i32);
        Some(Structure { floors, cellars, setback: pieces[0].setback, crumbles_at, ..whole })
    }
}
