//! Minecraft's DataVersions.

use chunkloom_actors::model::RENAMED_BLOCKS;

/// 1.21.1's, which we write.
pub(crate) const CURRENT: i32 = 3955;
/// 1.18's: the first release with today's layout of chunks.
pub(crate) const OLDEST: i32 = 2860;

/// From here on a palette has `id` and `properties`, or a bare name for a block's default state.
pub(super) const BARE_PALETTES: i32 = 5006;

/// What the block that 1.21.1 calls `name` is called in a chunk of this version.
pub(super) fn block_name(name: &str, data_version: i32) -> &str {
    let renamed =
        RENAMED_BLOCKS.iter().find(|it| it.name == name && it.versions.contains(&data_version));
    renamed.map_or(name, |it| it.other_name)
}

const OLD_RELEASES: [(i32, &str); 16] = [
    (169, "1.9"),
    (510, "1.10"),
    (819, "1.11"),
    (1139, "1.12"),
    (1519, "1.13"),
    (1952, "1.14"),
    (2225, "1.15"),
    (2566, "1.16"),
    (2567, "1.16.1"),
    (2578, "1.16.2"),
    (2580, "1.16.3"),
    (2584, "1.16.4"),
    (2586, "1.16.5"),
    (2724, "1.17"),
    (2730, "1.17.1"),
    (2731, "1.18's snapshots"),
];

/// Why `what`, which has this DataVersion, cannot be read, and how to mend that.
pub(crate) fn refusal(what: impl std::fmt::Display, data_version: i32) -> String {
    let release = OLD_RELEASES.iter().rev().find(|(first, _)| *first <= data_version);
    let name = release.map_or("1.8 or earlier", |(_, name)| name);
    format!(
        "{what} is from Minecraft {name} (DataVersion {data_version}), and chunkloom reads 1.18 and \
         later; upgrade a copy with Minecraft's \"Optimize World\" or a server's --forceUpgrade"
    )
}
