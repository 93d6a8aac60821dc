name: CI

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

env:
  # The minimum version that Cargo.toml states.
  RUSTUP_TOOLCHAIN: "1.95.0"
  CARGO_INCREMENTAL: "0"

defaults:
  run:
    shell: bash

jobs:
  linux:
    name: Test on Linux
    runs-on: ubuntu-24.04
    container:
      # The tests are written for Debian's packages and shell start-up files.
      image: rust:1.95.0-bookworm
      # Something has to reap the processes of closed tabs.
      options: --init
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 22
      # For conda-forge's newer tmux.
      - uses: mamba-org/setup-micromamba@v2
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --no-self-update
      - run: scripts/test

  macos:
    name: Test on macOS
    runs-on: macos-15
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 22
      # For conda-forge's newer tmux.
      - uses: mamba-org/setup-micromamba@v2
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --no-self-update
      - run: scripts/test

  packages:
    name: Package for ${{ matrix.target }}
    strategy:
      fail-fast: false
      matrix:
        # Each on its own processor, so that the packages can be tried.
        include:
          - { target: x86_64-unknown-linux-gnu, runner: ubuntu-24.04 }
          - { target: aarch64-unknown-linux-gnu, runner: ubuntu-24.04-arm }
          - { target: aarch64-apple-darwin, runner: macos-15 }
          - { target: x86_64-apple-darwin, runner: macos-15-intel }
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 45
    env:
      TARGET: ${{ matrix.target }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 22
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --no-self-update
      - run: scripts/package build --target "$TARGET" --repository "$GITHUB_SERVER_URL/$GITHUB_REPOSITORY"
      - run: scripts/checks/24-without-rust dist
      - uses: actions/upload-artifact@v5
        with:
          name: packages-${{ matrix.target }}
          path: dist
          if-no-files-found: error

  # The jobs that may publish run none of the repository's code, and get only what this one has gathered.
  release:
    name: Gather the release
    if: github.event_name == 'push' && github.ref_type == 'tag'
    needs: [linux, macos, packages]
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/download-artifact@v5
        with:
          pattern: packages-*
          merge-multiple: true
          path: dist
      - run: scripts/package release --tag "$GITHUB_REF_NAME" --repository "$GITHUB_SERVER_URL/$GITHUB_REPOSITORY"
      - uses: actions/upload-artifact@v5
        with:
          name: release
          path: dist
          if-no-files-found: error

  github:
    name: Publish on GitHub
    needs: release
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          name: release
          path: dist
      - env:
          GH_TOKEN: ${{ github.token }}
          IS_EARLY: ${{ contains(github.ref_name, '-') }}
        run: |
          gh release create "$GITHUB_REF_NAME" dist/* --repo "$GITHUB_SERVER_URL/$GITHUB_REPOSITORY" \
            --verify-tag --generate-notes --prerelease="$IS_EARLY"

  pypi:
    name: Publish on PyPI
    # A registry never takes a version back, so these two come last.
    needs: github
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    environment: pypi
    permissions:
      id-token: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          name: release
          path: dist
      - run: mkdir wheels && mv dist/*.whl wheels
      - uses: pypa/gh-action-pypi-publish@release/v1
        with:
          packages-dir: wheels
          skip-existing: true

  npm:
    name: Publish on npm
    needs: github
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    environment: npm
    permissions:
      id-token: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          name: release
          path: dist
      - uses: actions/setup-node@v5
        with:
          node-version: 22
          registry-url: https://registry.npmjs.org
      # The launcher is last, so that nobody gets it without its program. A second run goes on where the first stopped.
      - env:
          NODE_AUTH_TOKEN: ${{ secrets.NPM_TOKEN }}
          CHANNEL: ${{ contains(github.ref_name, '-') && 'next' || 'latest' }}
        run: |
          for file in dist/handover-display-*.tgz dist/handover-display.tgz; do
            published=$(npm view "$(basename "$file" .tgz)@${GITHUB_REF_NAME#v}" dist.shasum 2>/dev/null || true)
            if [ "$published  $file" != "$(sha1sum "$file")" ]; then
              npm publish "./$file" --provenance --access public --tag "$CHANNEL"
            fi
          done
