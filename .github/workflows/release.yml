# Builds a wheel and a binary for each platform, runs a formula with both, and for a tag attaches them to a draft release.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          - {name: linux-x86_64, os: ubuntu-22.04}
          - {name: linux-aarch64, os: ubuntu-22.04-arm}
          - {name: macos-arm64, os: macos-15}
          - {name: macos-x86_64, os: macos-15-intel}
          - {name: windows-x86_64, os: windows-2025, suffix: .exe}
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: rustup toolchain install 1.95.0 --profile minimal && rustup default 1.95.0
      - name: Build the binary
        run: |
          cargo build --release --locked --package difflab-cli
          mkdir dist
          tar -czf "dist/difflab-${{ matrix.name }}.tar.gz" -C target/release "difflab${{ matrix.suffix }}"
      - name: Build the wheel
        uses: PyO3/maturin-action@v1
        with:
          rust-toolchain: 1.95.0
          manylinux: auto
          args: --release --manifest-path crates/python/Cargo.toml --target-dir target/wheel --out dist
      - name: Run a formula with both
        run: |
          python -m pip install dist/*.whl
          python xtask/release_check.py "target/release/difflab${{ matrix.suffix }}" | tee "bits-${{ matrix.name }}.txt"
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.name }}
          path: |
            dist/*
            bits-*.txt

  publish:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - name: Check that all platforms gave the same bits
        run: test "$(cat bits-*.txt | tr -d '\r' | sort -u | wc -l)" = 1
      - if: github.ref_type == 'tag'
        env:
          GH_TOKEN: ${{ github.token }}
        run: gh release create "$GITHUB_REF_NAME" dist/* --draft --repo "$GITHUB_REPOSITORY" --notes "See CHANGELOG.md."
