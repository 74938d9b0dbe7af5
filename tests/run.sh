#!/usr/bin/env bash
# Runs every test, after installing the system packages that they need. Arguments go to `cargo test`.
set -euo pipefail
cd "$(dirname "$0")/.."

packages=(
    libvulkan1 mesa-vulkan-drivers libegl1 libgl1-mesa-dri                       # adapters without a GPU
    libx11-6 libx11-xcb1 libxcursor1 libxi6 libxkbcommon0 libxkbcommon-x11-0     # the window
    xvfb xdotool xclip tmux bsdutils                                             # driving the viewers
    golly time                                                                   # bgolly, its patterns, and peak memory
)

if command -v apt-get >/dev/null && command -v dpkg-query >/dev/null; then
    missing=()
    for package in "${packages[@]}"; do
        [[ $(dpkg-query -W -f='${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] || missing+=("$package")
    done
    if ((${#missing[@]})); then
        echo "Installing the missing system packages: ${missing[*]}"
        as_root=(env DEBIAN_FRONTEND=noninteractive)
        ((EUID == 0)) || as_root=(sudo "${as_root[@]}")
        "${as_root[@]}" apt-get update -qq
        "${as_root[@]}" apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
    fi
else
    echo "The tests need this system's versions of these Debian packages: ${packages[*]}"
fi

exec cargo test --locked "$@"
