//! Names that are reserved for features which this version lacks. They are refused as such,
//! rather than as slips of the pen.

/// Each scope, with its reserved names. A scope is a table of the scenario, a key that takes a
/// word, or the command line.
const RESERVED: &[(&str, &[&str])] = &[
    ("generator", &["earth"]),
    ("command line", &["worker", "init", "--nats"]),
];

/// Why `name` is refused in `scope`, if it is reserved there.
pub(crate) fn refusal(scope: &str, name: &str) -> Option<String> {
    let is_reserved = RESERVED.iter().any(|(at, names)| *at == scope && names.contains(&name));
    is_reserved.then(|| format!("`{name}` is not available in this version of chunkloom"))
}
