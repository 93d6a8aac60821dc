#!/usr/bin/env bash
# opencode lists a skill's files with ripgrep, and would otherwise try to download it.
# shellcheck source=scripts/tools/common.sh
. "$(dirname "$0")/common.sh"

system_packages ripgrep ripgrep
