//! The checker, on small made-up crates.

use crate::NO_IO_IN_SIM;
use crate::check::{self, Rules};
use crate::modules::Crate;

const RULES: Rules = Rules {
    layers: &[&["top"], &["left", "right"], &["sim"]],
    sideways: &[("left", "right")],
    bans: &[NO_IO_IN_SIM],
};

const FILES: &[(&str, &str)] = &[
    (
        "lib.rs",
        "mod top; mod left; mod right; mod sim;
         pub use top::Top; pub use crate::sim::*; pub use other::Foreign; pub use tokio::spawn;",
    ),
    ("top/mod.rs", "mod inner; pub use self::inner::Top;"),
    ("top/inner.rs", "pub struct Top;"),
    ("left.rs", ""),
    ("right.rs", ""),
    ("sim/mod.rs", "pub struct Low;"),
];

/// The violations of [`FILES`] with `changes` made to them.
fn violations(changes: &[(&str, &str)]) -> Vec<String> {
    let read = |name: &str| {
        let file = changes.iter().chain(FILES).find(|(file, _)| *file == name);
        file.map(|(_, text)| (*text).to_owned())
    };
    check::violations(&Crate::read(&read), &RULES)
}

#[test]
fn imports_from_below_and_from_other_crates_pass() {
    for text in [
        "use crate::{Low, Foreign, sim, right::Thing};",
        "use include_dir::include_dir; use crate::*; fn f(top: Low) { top; }",
        "/// See [`crate::top`].\npub(in crate::left) fn f() { \"crate::top::Top\"; }",
    ] {
        assert_eq!(violations(&[("left.rs", text)]), [""; 0], "{text}");
    }
}

#[test]
fn an_upward_import_fails_however_it_is_spelled() {
    for text in [
        "use crate::top::Top;",
        "use crate::{Low, top::{self as other}};",
        "use crate::top::*;",
        "use crate::Top;",
        "use super::top;",
        "use crate::*; fn f(_: Top) {}",
        "use crate as root; fn f(_: root::Top) {}",
        "fn f() { use crate::Top; }",
        "fn f() -> Vec<crate::Top> {}",
        "fn f() { super::top::Top::new(); }",
        "impl crate::Top {}",
        "fn f() { println!(\"{}\", [crate::Top::NAME]); }",
        "macro_rules! m { () => { $crate::top::Top } }",
        "#[cfg(test)] mod tests { use super::super::Top; }",
    ] {
        let expected = ["left.rs:1: `left` imports `top`, which is above it"];
        assert_eq!(violations(&[("left.rs", text)]), expected, "{text}");
    }
}

#[test]
fn an_import_within_a_line_goes_only_the_way_that_the_table_allows() {
    let expected = ["right.rs:2: `right` imports `left`, which is beside it"];
    assert_eq!(violations(&[("right.rs", "\nuse crate::left::Thing;")]), expected);
}

#[test]
fn a_module_that_is_not_in_the_table_fails() {
    let found = violations(&[("lib.rs", "mod extra; mod inline {}"), ("extra.rs", "")]);
    assert_eq!(found, ["`extra` is not in the table of layers"]);
}

#[test]
fn nested_folders_may_not_import_each_other_even_through_their_parent() {
    let with_b = |text| {
        violations(&[
            ("top/mod.rs", "mod a; mod b; use self::a::A;"),
            ("top/a/mod.rs", "pub struct A(super::b::B);"),
            ("top/b.rs", "mod deep; pub struct B;"),
            ("top/b/deep.rs", text),
        ])
    };
    assert_eq!(with_b(""), [""; 0]);
    let expected = "folders import each other: \
                    `top/a` -> `top/b` (top/a/mod.rs:1) -> `top/a` (top/b/deep.rs:1)";
    assert_eq!(with_b("use crate::top::A;"), [expected]);
}

#[test]
fn a_longer_cycle_of_folders_fails() {
    let found = violations(&[
        ("top/mod.rs", "mod a; mod b; mod c;"),
        ("top/a/mod.rs", "use super::b;"),
        ("top/b/mod.rs", "use super::c;"),
        ("top/c/mod.rs", "use super::a;"),
    ]);
    assert!(matches!(&found[..], [cycle] if cycle.matches("->").count() == 3), "{found:?}");
}

#[test]
fn sim_may_use_no_runtime_thread_file_socket_or_clock() {
    for (text, name) in [
        ("use tokio::sync::oneshot;", "tokio"),
        ("use crate::spawn;", "tokio"),
        ("#[tokio::main] async fn f() {}", "tokio"),
        ("struct S(ractor::ActorCell);", "ractor"),
        ("use std::{fmt, thread};", "std::thread"),
        ("fn f() { ::std::fs::read(\"a\"); }", "std::fs"),
        ("use std::net::*;", "std::net"),
        ("use std::time::SystemTime as Wall;", "SystemTime"),
        ("use std::time::Instant as T; fn f() { T::now(); }", "Instant::now"),
        ("use std::time::*; fn f() { at.unwrap_or_else(Instant::now); }", "Instant::now"),
        ("fn f() { began.elapsed(); }", "elapsed"),
        ("fn f() { debug!(took = ?began.elapsed()); }", "elapsed"),
        ("#[cfg(not(test))] use tokio::spawn;", "tokio"),
    ] {
        let expected = [format!("sim/mod.rs:1: `sim` may not use `{name}`")];
        assert_eq!(violations(&[("sim/mod.rs", text)]), expected, "{text}");
        assert_eq!(violations(&[("left.rs", text)]), [""; 0], "{text}");
    }
}

#[test]
fn sim_may_be_told_the_time_and_its_tests_may_use_anything() {
    let text = "use std::time::Instant;
        fn step(now: Instant, elapsed: Duration) { self.elapsed + elapsed; }
        #[cfg(test)] mod tests;
        impl S { #[cfg(test)] fn f() { Instant::now(); } }";
    let found = violations(&[("sim/mod.rs", text), ("sim/tests.rs", "use std::thread;")]);
    assert_eq!(found, [""; 0]);
}
