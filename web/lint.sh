#!/usr/bin/env bash
# Checks the page's JavaScript. With --write, it formats it first.
set -euo pipefail
cd "$(dirname "$0")"

./tools.sh
PATH=$PWD/node_modules/.bin:$PATH

# These files are older than the checks, and are left out of them.
older='site/(main|page|storage|worker)|tests/(rig|viewer)'
mapfile -t files < <(printf '%s\n' site/*.js tests/*.js eslint.config.js | grep -vE "^($older)\.js")
mapfile -t sources < <(printf '%s\n' "${files[@]}" | grep '^site/')

prettier --print-width 100 "${1:---check}" "${files[@]}"
eslint "${files[@]}"
tsc --noEmit --allowJs --checkJs --strict --skipLibCheck --target es2022 --types @webgpu/types "${sources[@]}"
