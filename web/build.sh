#!/usr/bin/env bash
# Builds the browser's viewer as a static site in FOLDER.
set -euo pipefail

if (($# != 1)); then
    echo "Usage: web/build.sh FOLDER" >&2
    exit 2
fi
mkdir -p "$1"
site=$(cd "$1" && pwd)
cd "$(dirname "$0")/.."

target=wasm32-unknown-unknown
work=$PWD/target/web
most_bytes=4000000

targets=("$target")
source .ci/toolchain
web/tools.sh

# Little is inlined or unrolled, which keeps the download short. Optimising for size would not vectorise loops.
export CARGO_TARGET_DIR=$work/build
CARGO_TARGET_WASM32_UNKNOWN_UNKNOWN_RUSTFLAGS="-C target-feature=+simd128 -C link-arg=-zstack-size=8388608 \
    -C llvm-args=-inline-threshold=25 -C llvm-args=-unroll-runtime=false -C llvm-args=-unroll-allow-partial=false \
    --remap-path-prefix=${CARGO_HOME:-$HOME/.cargo}=cargo" \
    cargo rustc --locked --lib --crate-type cdylib --profile web --target $target --no-default-features --features gui \
    -- -C link-arg=--keep-section=target_features
cargo run --locked --manifest-path web/bind/Cargo.toml -- "$CARGO_TARGET_DIR/$target/web/emberlife.wasm" "$site"

# Functions with like names have like code, and gzip finds a likeness only within 32 KB.
module=$site/emberlife_bg.wasm
web/node_modules/.bin/wasm-opt "$module" --reorder-functions-by-name --strip-debug --output "$module"

cp web/site/* LICENSE-{APACHE,MIT} "$site"
.ci/font-licences >"$site/LICENSE-FONTS"

bytes=$(cat web/site/* "$site"/emberlife{.js,_bg.wasm} | gzip | wc -c)
echo "Wrote $site: $((bytes)) bytes gzipped. Serve it over https, or from localhost."
if ((bytes > most_bytes)); then
    echo "That is more than the $most_bytes allowed." >&2
    exit 1
fi
