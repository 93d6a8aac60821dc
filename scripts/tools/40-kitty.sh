#!/usr/bin/env bash
# kitty and a virtual display with software OpenGL, for the example backend.
# shellcheck source=scripts/tools/common.sh
. "$(dirname "$0")/common.sh"

if command -v apt-get >/dev/null; then
  apt_install kitty xvfb libgl1 libgl1-mesa-dri fonts-dejavu-core
else
  echo "skipped: kitty under Xvfb is installed only where there is apt" >&2
fi
