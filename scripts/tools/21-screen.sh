#!/usr/bin/env bash
# GNU screen, the host that the example plugin drives.
# shellcheck source=scripts/tools/common.sh
. "$(dirname "$0")/common.sh"

system_packages screen screen
