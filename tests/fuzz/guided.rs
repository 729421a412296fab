//! The program that `guided.sh` builds: libFuzzer, around the target that `$TARGET` names.

#![no_main]

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use chunkloom::fuzz::{TARGETS, Target};

static TARGET: LazyLock<(&Target, PathBuf)> = LazyLock::new(|| {
    let name = std::env::var("TARGET").expect("$TARGET names a target");
    let target = TARGETS.iter().find(|it| it.name == name).expect("there is such a target");
    let folder = Path::new("target/fuzz").join(name);
    for (number, seed) in (target.seeds)().iter().enumerate() {
        std::fs::write(folder.join(format!("corpus/seed-{number}")), seed).unwrap();
    }
    (target, folder.join("scratch"))
});

libfuzzer_sys::fuzz_target!(init: LazyLock::force(&TARGET), |input: &[u8]| {
    let (target, scratch) = &*TARGET;
    if let Some((choice, bytes)) = input.split_first() {
        (target.run)(*choice, bytes, scratch);
    }
});
