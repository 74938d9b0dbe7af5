#!/usr/bin/env bash
# Runs every test, after installing the system packages that they need. Arguments go to `cargo test`,
# and then the tests of the package for Python are left out.
set -euo pipefail
cd "$(dirname "$0")/.."

packages=(
    libvulkan1 mesa-vulkan-drivers libegl1 libgl1-mesa-dri                       # adapters without a GPU
    libx11-6 libx11-xcb1 libxcursor1 libxi6 libxkbcommon0 libxkbcommon-x11-0     # the window
    fonts-wqy-microhei libfontconfig1                                            # a system font with Chinese
    xvfb xdotool xclip tmux bsdutils                                             # driving the viewers
    ffmpeg                                                                       # videos
    golly time                                                                   # bgolly, its patterns, and peak memory
)

tests/install.sh "${packages[@]}"

python/install.sh

# This one build serves the Rust tests and the package for Python, which is tested in place.
cargo build --locked --workspace --all-targets
cp "$(ls target/debug/libemberlife_native.{so,dylib} 2>/dev/null)" python/emberlife/_native.abi3.so
export EMBERLIFE_PYTHON=$PWD/target/venv/bin/python PYTHONPATH=$PWD/python

cargo test --locked --workspace "$@"
if (($# == 0)); then
    "$EMBERLIFE_PYTHON" -m pytest --quiet
fi
