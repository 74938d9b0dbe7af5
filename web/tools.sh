#!/usr/bin/env bash
# Installs Node and the packages that shrink, check and test the page.
set -euo pipefail
cd "$(dirname "$0")"

command -v npm >/dev/null || ../tests/install.sh nodejs npm
npm install --silent --ignore-scripts --no-package-lock --no-audit --no-fund
