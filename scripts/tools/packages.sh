#!/usr/bin/env bash
# zig, which links against an old glibc, and uv. No test needs their 500 MB, so `scripts/install-tools` leaves them out.
# shellcheck source=scripts/tools/common.sh
. "$(dirname "$0")/common.sh"

python_packages cargo-zigbuild==0.24.0 ziglang==0.17.1 uv==0.13.8
