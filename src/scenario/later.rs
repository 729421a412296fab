//! Names that are reserved for features which this version lacks. They are refused as such,
//! rather than as slips of the pen.

/// Each scope, with its reserved names. A scope is a table of the scenario, a key that takes a
/// word, a table of the report, or the command line.
const RESERVED: &[(&str, &[&str])] = &[
    ("scenario", &["regions_only", "generation", "lod", "cost"]),
    ("players", &["lod"]),
    ("swarms", &["lod"]),
    ("traces", &["lod", "from", "to", "busiest"]),
    ("generator", &["cities", "earth"]),
    ("do", &["pause_generation", "resume_generation", "reload_assets", "configure"]),
    ("report", &["forecast", "generation", "lod"]),
    ("report.chunks", &["skipped_saves", "promoted"]),
    ("report.players", &["lod_bytes"]),
    ("command line", &["sweep", "watch", "worker", "init", "assets"]),
    ("command line", &["--html", "--events", "--isometric"]),
    ("command line", &["--dashboard", "--listen", "--nats"]),
];

/// Why `name` is refused in `scope`, if it is reserved there.
pub(crate) fn refusal(scope: &str, name: &str) -> Option<String> {
    let is_reserved = RESERVED.iter().any(|(at, names)| *at == scope && names.contains(&name));
    is_reserved.then(|| format!("`{name}` is not available in this version of chunkloom"))
}
