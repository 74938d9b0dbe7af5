#!/usr/bin/env bash
# Installs what the package's tests and linters need, in target/venv.
set -euo pipefail
cd "$(dirname "$0")/.."

if ! cmp -s python/requirements.txt target/venv/requirements.txt; then
    tests/install.sh python3 python3-venv
    python3 -m venv target/venv
    target/venv/bin/python -m pip install --quiet --requirement python/requirements.txt
    cp python/requirements.txt target/venv/
fi
