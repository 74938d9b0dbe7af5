#!/usr/bin/env bash
# Builds the site and drives it in headless Chromium. Arguments go to `node`, such as --test-name-pattern=touch.
# Screenshots are left in target/web/shots.
set -euo pipefail
cd "$(dirname "$0")/.."

work=$PWD/target/web
command -v chromium >/dev/null || tests/install.sh chromium
tests/install.sh fonts-wqy-microhei
command -v npm >/dev/null || tests/install.sh nodejs npm
[[ -d $work/node_modules/playwright-core && -d $work/node_modules/pngjs ]] ||
    npm install --silent --no-save --ignore-scripts --prefix "$work" playwright-core@1.64.1 pngjs@7.0.0

web/build.sh "$work/site"
NODE_PATH=$work/node_modules CHROMIUM=$(command -v chromium) node --test-reporter=spec "$@" web/tests/viewer.js
