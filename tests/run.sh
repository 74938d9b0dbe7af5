#!/usr/bin/env bash
# Runs every test, after installing the system packages that they need. Arguments go to `cargo test`.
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

exec cargo test --locked "$@"
