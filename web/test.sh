#!/usr/bin/env bash
# Builds the site and drives it in Chromium and Firefox. Arguments go to `node`, such as
# --test-name-pattern=phone. Screenshots are left in target/web/shots.
set -euo pipefail
cd "$(dirname "$0")/.."

command -v chromium >/dev/null || tests/install.sh chromium
tests/install.sh firefox-esr fonts-wqy-microhei xvfb xauth libvulkan1 mesa-vulkan-drivers libegl1 libgl1-mesa-dri

web/build.sh target/web/site
mkdir -p target/web/shots
CHROMIUM=$(command -v chromium) FIREFOX=$(command -v firefox-esr) \
    xvfb-run -a node --test --test-concurrency=2 --test-reporter=spec "$@" web/tests/{viewer,browsers,phone,lessons,articles,readers,autosaves}.js
