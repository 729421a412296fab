#!/usr/bin/env bash
# Fuzzes a parser with coverage feedback: tests/fuzz/guided.sh TARGET [SECONDS] [more for libFuzzer].
# The targets are in src/fuzz. What it learns and what it finds stay in target/fuzz/TARGET.
set -euo pipefail
cd "$(dirname "$0")/../.."

export TARGET=$1
host=$(rustc --print host-tuple)
coverage="-Cpasses=sancov-module"
for option in level=4 inline-8bit-counters pc-table trace-compares; do
  coverage+=" -Cllvm-args=-sanitizer-coverage-$option"
done
# With a named target the flags stay out of build scripts. The dev profile checks for overflow.
RUSTFLAGS=$coverage cargo build --example fuzz --no-default-features --features fuzz --target "$host" \
  --config profile.dev.debug=false
mkdir -p "target/fuzz/$TARGET/corpus"
exec "${CARGO_TARGET_DIR:-target}/$host/debug/examples/fuzz" -max_total_time="${2:-600}" -max_len=65536 -timeout=20 \
  -artifact_prefix="target/fuzz/$TARGET/" "${@:3}" "target/fuzz/$TARGET/corpus"
