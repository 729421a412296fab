//! `level.dat`, by which Minecraft and its tools know a folder for a world. We read nothing back
//! from our own: the database has the truth.

use std::io::{self, Write};
use std::path::Path;

use chunkloom_actors::model::Weather;
use chunkloom_actors::ports::SavedTime;
use flate2::Compression;
use flate2::write::GzEncoder;

use crate::format::anvil::compression::gunzip;
use crate::format::anvil::versions;
use crate::format::nbt::{self, Compound, Fields, Writer};
use crate::store::disk::{Disk, open_if_there, read_at};
use crate::{BlockPos, Chunk, ChunkPos, Registry, Tag};

pub(in crate::store) const FILE: &str = "level.dat";
const ANVIL_VERSION: i32 = 19133;
/// The search for a spawn looks at every eighth chunk, out to this many rings of them.
const SPAWN_RINGS: i32 = 12;

fn read(root: &Path) -> Option<Compound> {
    let bytes = read_at(&open_if_there(&root.join(FILE)).ok()??, 0, 32 << 20).ok()?;
    nbt::read(&gunzip(&bytes).ok()?).ok()?.take_compound("Data")
}

/// The version of the Minecraft that last saved a world, if its `level.dat` says.
pub(in crate::store) fn data_version(root: &Path) -> Option<i32> {
    i32::try_from(read(root)?.take_number("DataVersion")?).ok()
}

/// The x and z at which a world's new players appear, if its `level.dat` says.
pub(crate) fn spawn_of(root: &Path) -> Option<(i32, i32)> {
    let mut data = read(root)?;
    let (x, z) = match data.take_compound("spawn").and_then(|mut spawn| spawn.remove("pos")) {
        // As it is from 1.21.9 on.
        Some(Tag::IntArray(pos)) => (*pos.first()?, *pos.get(2)?),
        _ => (
            data.take_number("SpawnX")?.try_into().ok()?,
            data.take_number("SpawnZ")?.try_into().ok()?,
        ),
    };
    BlockPos::new(x, 0, z).is_in_bounds().then_some((x, z))
}

pub(super) fn is_readable(root: &Path) -> bool {
    read(root).is_some()
}

/// Puts the time in. All else stays, since Minecraft may have added to it.
pub(super) fn update(disk: &Disk, root: &Path, time: SavedTime) -> io::Result<()> {
    let Some(mut data) = read(root) else { return Ok(()) };
    let fields = [
        ("Time", Tag::Long(time.game_time as i64)),
        ("DayTime", Tag::Long(time.day_time.into())),
        ("raining", Tag::Byte((time.weather != Weather::Clear).into())),
        ("thundering", Tag::Byte((time.weather == Weather::Thunder).into())),
    ];
    data.extend(fields.map(|(name, tag)| (name.to_owned(), tag)));
    write(disk, root, |out| out.fields(&data))
}

pub(super) fn create(disk: &Disk, root: &Path, seed: i64, spawn: BlockPos) -> io::Result<()> {
    let folder = root.canonicalize()?;
    write(disk, root, |data| {
        data.int("version", ANVIL_VERSION);
        data.int("DataVersion", versions::CURRENT);
        data.compound("Version", |version| {
            version.int("Id", versions::CURRENT);
            version.string("Name", "1.21.1");
            version.string("Series", "main");
            version.field("Snapshot", &Tag::Byte(0));
        });
        data.string("LevelName", &folder.file_name().unwrap_or_default().to_string_lossy());
        data.int("GameType", 1);
        data.field("allowCommands", &Tag::Byte(1));
        data.field("initialized", &Tag::Byte(1));
        data.int("SpawnX", spawn.x);
        data.int("SpawnY", spawn.y);
        data.int("SpawnZ", spawn.z);
        data.compound("DataPacks", |packs| {
            packs.strings("Enabled", ["vanilla"].iter());
            packs.field("Disabled", &Tag::List(Vec::new()));
        });
        data.compound("WorldGenSettings", |settings| {
            settings.field("seed", &Tag::Long(seed));
            settings.field("generate_features", &Tag::Byte(1));
            settings.field("bonus_chest", &Tag::Byte(0));
            settings.compound("dimensions", write_dimensions);
        });
    })
}

/// Minecraft's own generators, which it uses beyond the chunks that we have stored.
fn write_dimensions(out: &mut Writer) {
    for (name, noise) in [("overworld", "overworld"), ("the_nether", "nether"), ("the_end", "end")]
    {
        let (name, noise) = (format!("minecraft:{name}"), format!("minecraft:{noise}"));
        out.compound(&name, |dimension| {
            dimension.string("type", &name);
            dimension.compound("generator", |generator| {
                generator.string("type", "minecraft:noise");
                generator.string("settings", &noise);
                generator.compound("biome_source", |source| {
                    if noise == "minecraft:end" {
                        source.string("type", &name);
                    } else {
                        source.string("type", "minecraft:multi_noise");
                        source.string("preset", &noise);
                    }
                });
            });
        });
    }
}

fn write(disk: &Disk, root: &Path, fill: impl FnOnce(&mut Writer)) -> io::Result<()> {
    let mut packed = GzEncoder::new(Vec::new(), Compression::default());
    packed.write_all(&Writer::document(|document| document.compound("Data", fill)))?;
    let packed = packed.finish()?;
    disk.replace(&root.join(FILE), |out| out.write_all(&packed))
}

/// The place to stand on dry ground under the open sky that is nearest the origin. In a world
/// with none in reach, it is above the origin.
pub(super) fn find_spawn(
    registry: &Registry,
    chunk_at: impl Fn(ChunkPos) -> Option<Chunk>,
) -> BlockPos {
    let corner = ChunkPos::new(SPAWN_RINGS, SPAWN_RINGS);
    let mut places: Vec<_> = ChunkPos::new(-corner.x, -corner.z).up_to(corner).collect();
    places.sort_by_key(|place| place.x.pow(2) + place.z.pow(2));
    let is_ground = |state| {
        let name = registry.name(state);
        registry.opacity(state) == 15
            && registry.is_solid(state)
            && !name.ends_with("_log")
            && !name.contains("mushroom")
    };
    let open_ground = |chunk: Chunk| {
        (0..256).find_map(|column| {
            let BlockPos { x, z, .. } = chunk.pos().block(column % 16, 0, column / 16);
            let (y, top) = chunk.top_block(x, z)?;
            (is_ground(top) && y + 2 <= chunk.height().max_y()).then(|| BlockPos::new(x, y + 1, z))
        })
    };
    let mut chunks =
        places.into_iter().filter_map(|place| chunk_at(ChunkPos::new(place.x * 8, place.z * 8)));
    chunks.find_map(open_ground).unwrap_or_else(|| {
        let top = chunk_at(ChunkPos::new(0, 0)).and_then(|chunk| chunk.top_block(0, 0));
        BlockPos::new(0, top.map_or(64, |(y, _)| y + 1), 0)
    })
}
