name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-latest
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: rustup toolchain install 1.95.0 --profile minimal --component rustfmt,clippy && rustup default 1.95.0
      - run: bash .ci/run
      - name: Show whether the science moved, and the snapshot diffs
        if: failure()
        run: |
          {
            echo '## Stored results'
            echo '```text'
            cargo xtask reproduce all --check 2>&1 || true
            echo '```'
            echo '## Snapshots'
            echo '```diff'
            shopt -s nullglob
            for new in snapshots/*.snap.new; do diff -uN "${new%.new}" "$new" || true; done
            echo '```'
          } | tee -a "$GITHUB_STEP_SUMMARY"
