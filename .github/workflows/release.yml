# Builds the program and its wheel for three systems, the sdist and the site, and checks each binary with --verify.
# A tag such as v0.2.0 also makes a draft release of them, and puts the site on GitHub Pages.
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
          # Ubuntu is not the latest, since an older one gives a binary that runs on more distributions.
          - { os: ubuntu-24.04, name: linux-x86_64, features: default }
          - { os: ubuntu-24.04-arm, name: linux-aarch64, features: default }
          - { os: windows-latest, name: windows-x86_64, features: static-dxc }
          - { os: macos-latest, name: macos-aarch64, features: default }
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v7
      - uses: dtolnay/rust-toolchain@stable
      - run: cargo build --locked --release --features ${{ matrix.features }}
      - run: .ci/font-licences >LICENSE-FONTS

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
          if [[ $RUNNER_OS == macOS ]]; then
            contents=$FOLDER/emberlife.app/Contents
            mkdir -p "$contents/MacOS" "$contents/Resources"
            mv "$FOLDER/emberlife-window" "$contents/MacOS"
            cp assets/Info.plist "$contents"
            cp LICENSE-* "$contents/Resources"
            codesign --force --sign - "$FOLDER/emberlife.app"
          fi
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
      - uses: actions/upload-artifact@v7
        with:
          name: download-${{ matrix.name }}
          path: dist

  wheel:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, ubuntu-24.04-arm, windows-latest, macos-latest]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version: "3.10"
      - uses: dtolnay/rust-toolchain@stable
      # maturin puts every LICENSE file into the wheel.
      - run: .ci/font-licences >LICENSE-FONTS
      - uses: PyO3/maturin-action@v1
        with:
          args: --release --out dist
          manylinux: "2_28"
      - name: Install it and use it
        run: |
          python -m pip install dist/*.whl
          python -c 'import emberlife; assert emberlife.Pattern("acorn")[5206].population == 633'
          emberlife identify glider
      - uses: actions/upload-artifact@v7
        with:
          name: download-wheel-${{ matrix.os }}
          path: dist

  sdist:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
      - uses: dtolnay/rust-toolchain@stable
      - uses: PyO3/maturin-action@v1
        with:
          command: sdist
          args: --out dist
      - name: Install it and use it
        run: |
          python3 -m venv "$RUNNER_TEMP/venv"
          "$RUNNER_TEMP/venv/bin/pip" install dist/*.tar.gz
          "$RUNNER_TEMP/venv/bin/emberlife" identify glider
      - uses: actions/upload-artifact@v7
        with:
          name: download-sdist
          path: dist

  site:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
      - uses: dtolnay/rust-toolchain@stable
        with:
          targets: wasm32-unknown-unknown
      - run: |
          web/build.sh emberlife-site
          mkdir dist
          tar -czf dist/emberlife-site.tar.gz emberlife-site
      - uses: actions/upload-artifact@v7
        with:
          name: download-site
          path: dist
      - uses: actions/upload-pages-artifact@v5
        with:
          path: emberlife-site

  pages:
    if: github.ref_type == 'tag'
    needs: site
    runs-on: ubuntu-latest
    permissions:
      id-token: write
      pages: write
    environment: github-pages
    steps:
      - uses: actions/deploy-pages@v5

  draft:
    if: github.ref_type == 'tag'
    needs: [program, wheel, sdist, site]
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v8
        with:
          path: dist
          pattern: download-*
          merge-multiple: true
      - run: gh release create "$GITHUB_REF_NAME" dist/* --draft --repo "$GITHUB_REPOSITORY"
        env:
          GH_TOKEN: ${{ github.token }}
