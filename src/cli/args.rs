//! The commands and their flags.

use std::num::NonZero;
use std::path::PathBuf;
use std::time::Duration;

use chunkloom_actors::model::settings::{MAX_HORIZON_RADIUS, MAX_THREADS, TICK};
use chunkloom_actors::model::{BlockPos, Dimension, Facing, Position};
use clap::{Args, Parser, Subcommand, ValueEnum, value_parser};

use super::network::{Address, Token};
use crate::Builder;
use crate::observe::map::MAX_RADIUS;

/// Some 13 billion chunks, which is more than a disk holds.
pub(super) const MAX_PREGEN_RADIUS: u32 = 65_536;

/// A headless engine for Minecraft-shaped voxel worlds, with one actor per region
#[derive(Parser)]
#[command(name = "chunkloom", version, after_help = EXIT_CODES)]
pub(super) struct Cli {
    #[command(subcommand)]
    pub(super) command: Command,
    /// How the log on standard error is written
    #[arg(long, global = true, value_name = "FORMAT", default_value = "text")]
    pub(super) log_format: LogFormat,
}

#[derive(Clone, Copy, ValueEnum)]
pub(super) enum LogFormat {
    Text,
    Json,
}

const EXIT_CODES: &str = "Exit codes: 0 done; 1 an expectation failed; 2 bad usage or input; \
                          3 a fault while running, or a damaged world.\nSet RUST_LOG for logs, as in RUST_LOG=debug.";

#[derive(Subcommand)]
pub(super) enum Command {
    /// Run a scenario and report on it
    Run {
        /// A TOML file
        scenario: PathBuf,
        #[command(flatten)]
        flags: RunFlags,
    },
    /// Let Minecraft Java 1.21.1 clients play in a world, until it is stopped
    Serve {
        /// A TOML file [default: the stored world's seed and generators]
        scenario: Option<PathBuf>,
        #[command(flatten)]
        flags: RunFlags,
    },
    /// Write where a running server's players are, from its web map or over RCON
    Record(RecordArgs),
    /// Say from a movement log whether Folia would help, and with which settings
    Advise(AdviseArgs),
    /// Run a movement log, with no scenario
    Replay {
        /// CSV, TSV or JSON Lines, gzipped or not
        log: PathBuf,
        /// Name a column that is not recognised: time, player, dimension, x, y, z or date
        #[arg(long = "column", value_name = "ROLE=NAME")]
        columns: Vec<String>,
        #[command(flatten)]
        flags: RunFlags,
    },
    /// Validate a scenario, and estimate its chunks, memory and disk
    Check {
        /// A TOML file
        scenario: PathBuf,
        #[command(flatten)]
        overrides: Overrides,
        /// Print the estimate as JSON
        #[arg(long)]
        json: bool,
    },
    /// Run a scenario with every combination of some values, and compare the runs
    Sweep {
        /// A TOML file
        scenario: PathBuf,
        /// A key and its values, as in world.view_distance=6,8,10. Several make a grid
        #[arg(long, value_name = "KEY=V1,V2,...", required = true)]
        vary: Vec<String>,
        #[command(flatten)]
        flags: RunFlags,
    },
    /// Show what changed between two reports of `run --json`
    Compare {
        old: PathBuf,
        new: PathBuf,
        /// Exit with 1 if a figure is worse by more than this, as in ticks.mspt_p99=10
        #[arg(long = "fail-over", value_name = "KEY=PERCENT")]
        limits: Vec<String>,
        /// Print the result as JSON
        #[arg(long)]
        json: bool,
    },
    /// Copy a world folder, also while it is being served
    Backup {
        /// The world
        #[arg(value_name = "DIR")]
        world: PathBuf,
        /// A folder that is not there yet, or is empty
        to: PathBuf,
    },
    /// Generate an area into a world folder, nearest first
    Pregen(PregenArgs),
    /// Draw a scenario's terrain, or a stored world, from above
    Map(MapArgs),
    /// Verify and describe a world of chunkloom's or Minecraft's, changing nothing
    Inspect(InspectArgs),
    /// Receive distant terrain from `run --listen`, until it is up to date
    Watch(WatchArgs),
    /// Generate chunks for the runs and pre-generations that share a NATS server
    Worker(WorkerArgs),
    /// Write a starter scenario, with comments
    Init {
        /// A file that is not there yet
        #[arg(default_value = "scenario.toml")]
        file: PathBuf,
    },
    /// Print a script that completes chunkloom's commands and flags in a shell
    Completions {
        /// As in `source <(chunkloom completions bash)`
        shell: clap_complete::Shell,
    },
    /// Write out the built-in city assets, to edit
    Assets {
        /// A folder, which is made if need be. No file in it is overwritten
        dir: PathBuf,
    },
}

#[derive(Args, Clone)]
pub(super) struct RunFlags {
    #[command(flatten)]
    pub(super) folders: Folders,
    /// What makes time pass [default: the scenario's]
    #[arg(long, value_parser = ["lockstep", "realtime"])]
    pub(super) clock: Option<String>,
    #[command(flatten)]
    pub(super) threads: Threads,
    #[command(flatten)]
    pub(super) overrides: Overrides,
    /// Print the report as JSON
    #[arg(long)]
    pub(super) json: bool,
    /// Write a report with charts and a map, as one HTML file
    #[arg(long, value_name = "FILE")]
    pub(super) html: Option<PathBuf>,
    /// Write merges, splits, joins and faults as JSON Lines
    #[arg(long, value_name = "FILE")]
    pub(super) events: Option<PathBuf>,
    /// Serve a live dashboard, /metrics and /healthz at HOST:PORT, or at a port on 127.0.0.1
    #[arg(long, value_name = "ADDR")]
    pub(super) dashboard: Option<Address>,
    /// Keep the engine up after the scenario, until Ctrl-C
    #[arg(long)]
    pub(super) hold: bool,
    /// Start even if the estimate of memory is more than there is
    #[arg(long)]
    pub(super) no_memory_check: bool,
    /// Serve distant terrain at HOST:PORT, or at a port on 127.0.0.1
    #[arg(long, value_name = "ADDR")]
    pub(super) listen: Option<Address>,
    /// Let Minecraft clients in at HOST:PORT, or at a port on 127.0.0.1 [default for serve: 25565]
    #[arg(long, value_name = "ADDR")]
    pub(super) minecraft: Option<Address>,
    /// Write where Minecraft clients go as a movement log, or add to one
    #[arg(long, value_name = "FILE")]
    pub(super) record: Option<PathBuf>,
    #[command(flatten)]
    pub(super) token: Token,
    #[command(flatten)]
    pub(super) nats: Nats,
}

#[derive(Args, Clone)]
pub(super) struct Nats {
    /// Have the workers on this NATS server generate the background chunks
    #[arg(long = "nats", value_name = "URL")]
    pub(super) url: Option<String>,
}

#[derive(Args)]
pub(super) struct RecordArgs {
    /// A BlueMap, Dynmap or squaremap site, or rcon://HOST:PORT with $CHUNKLOOM_RCON_PASSWORD
    pub(super) source: String,
    /// The movement log to write, or to add to
    #[arg(long, value_name = "FILE")]
    pub(super) out: PathBuf,
    /// How often to ask
    #[arg(long, value_name = "TIME", default_value = "5s", value_parser = duration)]
    pub(super) every: Duration,
    /// When to stop, as in 3d [default: at Ctrl-C]
    #[arg(long = "for", value_name = "TIME", value_parser = duration)]
    pub(super) duration: Option<Duration>,
    /// Replace names, by the key in a file that is made if need be [default: FILE.key]
    #[arg(long, value_name = "KEY_FILE", require_equals = true)]
    pub(super) pseudonyms: Option<Option<PathBuf>>,
}

#[derive(Args)]
pub(super) struct AdviseArgs {
    /// A movement log, such as `record` writes
    pub(super) log: PathBuf,
    /// The server's processor cores [default: this machine's]
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    #[arg(value_parser = value_parser!(u32).range(1..=4096))]
    pub(super) cores: Option<u32>,
    /// The server's folder, for its server.properties and config/paper-global.yml
    #[arg(long, value_name = "DIR")]
    pub(super) server: Option<PathBuf>,
    /// What a tick takes on the server now, in milliseconds, as /mspt shows it
    #[arg(long, value_name = "MS", allow_negative_numbers = true)]
    pub(super) mspt: Option<f64>,
    /// When that was read, as in "2026-03-14 20:15" or 90m [default: with the most players online]
    #[arg(long, value_name = "TIME", requires = "mspt")]
    pub(super) at: Option<String>,
    /// Name a column that is not recognised: time, player, dimension, x, y, z or date
    #[arg(long = "column", value_name = "ROLE=NAME")]
    pub(super) columns: Vec<String>,
    #[command(flatten)]
    pub(super) overrides: Overrides,
    /// Print the advice as JSON
    #[arg(long)]
    pub(super) json: bool,
    /// Write the advice as one HTML page too
    #[arg(long, value_name = "FILE")]
    pub(super) html: Option<PathBuf>,
}

#[derive(Args)]
pub(super) struct WorkerArgs {
    /// The server, as in nats://127.0.0.1:4222. NATS_CREDS, NATS_CA and the like are read too
    #[arg(long, value_name = "URL")]
    pub(super) nats: String,
    #[command(flatten)]
    pub(super) threads: Threads,
    /// Its name in owners' logs and metrics [default: the host and the process id]
    #[arg(long)]
    pub(super) name: Option<String>,
    /// The folder that elevation data is in here [default: the owner's own path]
    #[arg(long, value_name = "DIR")]
    pub(super) data: Option<PathBuf>,
}

#[derive(Args)]
pub(super) struct WatchArgs {
    /// HOST:PORT, or a port on 127.0.0.1
    #[arg(value_name = "ADDR")]
    pub(super) address: Address,
    /// Where to stand, in blocks
    #[arg(long, value_name = "X,Z", default_value = "0,0", allow_hyphen_values = true)]
    #[arg(value_parser = column)]
    pub(super) at: BlockPos,
    /// How far to see [default: the server's lod.radius]
    #[arg(long, value_name = "CHUNKS", allow_negative_numbers = true)]
    #[arg(value_parser = value_parser!(u32).range(0..=i64::from(MAX_HORIZON_RADIUS)))]
    pub(super) radius: Option<u32>,
    /// The dimension to see
    #[arg(long, value_name = "NAME", default_value = "overworld", allow_negative_numbers = true)]
    pub(super) dimension: Dimension,
    /// Surfaces, or whole chunks [default: the server's lod.detail]
    #[arg(long, value_parser = ["tiles", "full"])]
    pub(super) detail: Option<String>,
    #[command(flatten)]
    pub(super) token: Token,
    /// Draw what was received, from above
    #[arg(long, value_name = "FILE")]
    pub(super) png: Option<PathBuf>,
    /// Print the result as JSON
    #[arg(long)]
    pub(super) json: bool,
}

#[derive(Args)]
pub(super) struct MapArgs {
    /// A TOML file. It is not needed with --world or --base
    #[arg(required_unless_present_any = ["world", "base"])]
    pub(super) scenario: Option<PathBuf>,
    /// The image to write
    #[arg(long, value_name = "FILE")]
    pub(super) png: PathBuf,
    #[command(flatten)]
    pub(super) folders: Folders,
    /// How far to draw from the centre
    #[arg(long, value_name = "CHUNKS", default_value_t = 32, allow_negative_numbers = true)]
    #[arg(value_parser = value_parser!(u32).range(0..=i64::from(MAX_RADIUS)))]
    pub(super) radius: u32,
    /// The centre, in blocks
    #[arg(long, value_name = "X,Z", default_value = "0,0", allow_hyphen_values = true)]
    #[arg(value_parser = column)]
    pub(super) center: BlockPos,
    /// Draw the blocks as cubes, seen from the south-east
    #[arg(long)]
    pub(super) isometric: bool,
    /// Draw what a player sees who stands here, as Minecraft's F3 screen gives it
    #[arg(long, value_name = "X,Y,Z[,YAW,PITCH]", allow_hyphen_values = true)]
    #[arg(value_parser = pose, conflicts_with_all = ["isometric", "center"])]
    pub(super) from: Option<(Position, Facing)>,
    /// The dimension to draw
    #[arg(long, value_name = "NAME", default_value = "overworld", allow_negative_numbers = true)]
    pub(super) dimension: Dimension,
    #[command(flatten)]
    pub(super) threads: Threads,
    #[command(flatten)]
    pub(super) overrides: Overrides,
}

#[derive(Args)]
pub(super) struct PregenArgs {
    /// A TOML file, for the seed and the generators
    pub(super) scenario: PathBuf,
    /// The folder that the world is kept in
    #[arg(long, value_name = "DIR")]
    pub(super) world: PathBuf,
    /// A Minecraft world under it, whose finished chunks are not generated
    #[arg(long, value_name = "DIR")]
    pub(super) base: Option<PathBuf>,
    /// The radius of a disc, rounded up to whole batches of 4x4 chunks
    #[arg(
        long,
        value_name = "CHUNKS",
        required_unless_present = "rect",
        allow_negative_numbers = true
    )]
    #[arg(value_parser = value_parser!(u32).range(0..=i64::from(MAX_PREGEN_RADIUS)))]
    pub(super) radius: Option<u32>,
    /// The disc's centre, in blocks
    #[arg(long, value_name = "X,Z", default_value = "0,0", allow_hyphen_values = true)]
    #[arg(value_parser = column)]
    pub(super) center: BlockPos,
    /// Two corners of a rectangle, in blocks
    #[arg(long, value_name = "X,Z,X,Z", conflicts_with_all = ["radius", "center"])]
    #[arg(value_parser = corners, allow_hyphen_values = true)]
    pub(super) rect: Option<[BlockPos; 2]>,
    /// The dimension to generate
    #[arg(long, value_name = "NAME", default_value = "overworld", allow_negative_numbers = true)]
    pub(super) dimension: Dimension,
    /// Store light and heightmaps too, for map renderers
    #[arg(long)]
    pub(super) light: bool,
    #[command(flatten)]
    pub(super) nats: Nats,
    #[command(flatten)]
    pub(super) threads: Threads,
    #[command(flatten)]
    pub(super) overrides: Overrides,
    /// Print the result as JSON
    #[arg(long)]
    pub(super) json: bool,
}

#[derive(Args)]
pub(super) struct InspectArgs {
    /// The folder that has `level.dat` or `region` in it
    #[arg(value_name = "DIR")]
    pub(super) world: PathBuf,
    /// Show the top block of a column, in blocks
    #[arg(long = "column", value_name = "X,Z", allow_hyphen_values = true, value_parser = column)]
    pub(super) columns: Vec<BlockPos>,
    /// Read only this dimension [default: read all, and describe the overworld]
    #[arg(long, value_name = "NAME", allow_negative_numbers = true)]
    pub(super) dimension: Option<Dimension>,
    /// Print the result as JSON
    #[arg(long)]
    pub(super) json: bool,
}

#[derive(Args, Clone)]
pub(super) struct Folders {
    /// The folder that the world is kept in [default: none]
    #[arg(long, value_name = "DIR")]
    pub(super) world: Option<PathBuf>,
    /// A Minecraft world of 1.18 or later to lay under it, read-only
    #[arg(long, value_name = "DIR")]
    pub(super) base: Option<PathBuf>,
}

impl Folders {
    pub(super) fn is_empty(&self) -> bool {
        self.world.is_none() && self.base.is_none()
    }

    pub(super) fn apply_to(&self, mut builder: Builder) -> Builder {
        if let Some(world) = &self.world {
            builder = builder.world_folder(world);
        }
        if let Some(base) = &self.base {
            builder = builder.base(base);
        }
        builder
    }
}

#[derive(Args, Clone)]
pub(super) struct Overrides {
    /// Change a key of the scenario, as in world.view_distance=6
    #[arg(long = "set", value_name = "KEY=VALUE")]
    assignments: Vec<String>,
}

impl Overrides {
    pub(super) fn texts(&self) -> Vec<&str> {
        self.assignments.iter().map(String::as_str).collect()
    }
}

#[derive(Args, Clone)]
pub(super) struct Threads {
    /// Threads in each pool [default: one for each core]
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    #[arg(value_parser = value_parser!(u16).range(1..=MAX_THREADS as i64))]
    threads: Option<u16>,
}

impl Threads {
    pub(super) fn count(&self) -> usize {
        let cores = || std::thread::available_parallelism().map_or(1, NonZero::get);
        self.threads.map_or_else(|| cores().min(MAX_THREADS), usize::from)
    }
}

fn duration(text: &str) -> Result<Duration, &'static str> {
    let ticks = crate::format::input::time::ticks(text).ok().filter(|ticks| *ticks > 0);
    Ok(TICK
        * ticks.ok_or("write a time of 50ms or more with its unit, as in 5s, 10m or 3d")? as u32)
}

/// The block at y = 0 in the column `X,Z`.
fn column(text: &str) -> Result<BlockPos, &'static str> {
    let numbers: Vec<_> = text.split(',').map(|part| part.trim().parse()).collect();
    let [Ok(x), Ok(z)] = numbers[..] else {
        return Err("write two numbers of blocks, as in -100,200");
    };
    let point = Position::new(x, 0.0, z);
    point.is_in_bounds().then(|| point.block()).ok_or("the limit is ±30,000,000 blocks")
}

fn pose(text: &str) -> Result<(Position, Facing), &'static str> {
    let numbers: Result<Vec<f64>, _> = text.split(',').map(|part| part.trim().parse()).collect();
    let (feet, yaw, pitch) = match numbers.as_deref() {
        Ok(&[x, y, z]) => (Position::new(x, y, z), 0.0, 0.0),
        Ok(&[x, y, z, yaw, pitch]) => (Position::new(x, y, z), yaw, pitch),
        _ => return Err("write a place, and if you like a yaw and a pitch, as in 8,72,-20,180,0"),
    };
    if yaw.abs() <= 360.0 && pitch.abs() <= 90.0 {
        let facing = Facing::new(yaw as f32, pitch as f32);
        return feet
            .is_in_bounds()
            .then_some((feet, facing))
            .ok_or("the limit is ±30,000,000 blocks");
    }
    Err("a yaw is within ±360 degrees, and a pitch within ±90")
}

fn corners(text: &str) -> Result<[BlockPos; 2], &'static str> {
    match text.match_indices(',').map(|(index, _)| index).collect::<Vec<_>>()[..] {
        [_, middle, _] => Ok([column(&text[..middle])?, column(&text[middle + 1..])?]),
        _ => Err("write four numbers of blocks, as in -100,-200,300,400"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn negative_coordinates_work_as_typed() {
        let words = "chunkloom map a.toml --center -100,-200.5 --png a.png".split(' ');
        let Command::Map(map) = Cli::parse_from(words).command else { panic!("not a map") };
        assert_eq!(map.center, BlockPos::new(-100, 0, -201));
    }
}
