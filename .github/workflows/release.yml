# Builds the program and its wheel for three systems, and the site, and checks each binary with --verify.
# A tag such as v0.2.0 also makes a draft release of them.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  program:
    strategy:
      fail-fast: false
      matrix:
        include:
          # An older Ubuntu gives a binary that runs on more distributions.
          - { os: ubuntu-22.04, name: linux-x86_64, features: default }
          - { os: windows-latest, name: windows-x86_64, features: static-dxc }
          - { os: macos-latest, name: macos-aarch64, features: default }
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v4
      - uses: dtolnay/rust-toolchain@stable
      - run: cargo build --locked --release --features ${{ matrix.features }}

      # Windows has a software adapter of its own, and the macOS runner has Metal.
      - if: runner.os == 'Linux'
        run: tests/install.sh libvulkan1 mesa-vulkan-drivers
      - run: target/release/emberlife --verify

      - name: Make the archive
        env:
          FOLDER: emberlife-${{ matrix.name }}
          SUFFIX: ${{ runner.os == 'Windows' && '.exe' || '' }}
        run: |
          mkdir dist "$FOLDER"
          cp "target/release/emberlife$SUFFIX" "target/release/emberlife-window$SUFFIX" "$FOLDER"
          cp -R README.md LICENSE-* docs "$FOLDER"
          if [[ $RUNNER_OS == Windows ]]; then
            7z a "dist/$FOLDER.zip" "$FOLDER"
          else
            tar -czf "dist/$FOLDER.tar.gz" "$FOLDER"
          fi
      - name: Make the Debian package
        if: runner.os == 'Linux'
        run: |
          cargo install --locked cargo-deb
          cargo deb --no-build --output dist/
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.name }}
          path: dist

  wheel:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, windows-latest, macos-latest]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.10"
      - uses: PyO3/maturin-action@v1
        with:
          args: --release --out dist
          manylinux: "2_28"
      - name: Install it and use it
        run: |
          python -m pip install dist/*.whl
          python -c 'import emberlife; assert emberlife.Pattern("acorn")[5206].population == 633'
          emberlife identify glider
      - uses: actions/upload-artifact@v4
        with:
          name: wheel-${{ matrix.os }}
          path: dist

  site:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: dtolnay/rust-toolchain@stable
        with:
          targets: wasm32-unknown-unknown
      - run: |
          web/build.sh emberlife-site
          mkdir dist
          tar -czf dist/emberlife-site.tar.gz emberlife-site
      - uses: actions/upload-artifact@v4
        with:
          name: site
          path: dist

  draft:
    if: github.ref_type == 'tag'
    needs: [program, wheel, site]
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          path: dist
          merge-multiple: true
      - run: gh release create "$GITHUB_REF_NAME" dist/* --draft --repo "$GITHUB_REPOSITORY"
        env:
          GH_TOKEN: ${{ github.token }}
