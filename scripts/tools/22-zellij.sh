#!/usr/bin/env bash
# zellij 0.45 or later: the one on PATH, or else one built here once. No distribution has it yet.
# shellcheck source=scripts/tools/common.sh
. "$(dirname "$0")/common.sh"

new_enough() {
  "$1" --version 2>/dev/null | awk -F '[ .]' '$2 > 0 || $3 >= 45 { found = 1 } END { exit !found }'
}

if new_enough "$TOOLS/bin/zellij"; then
  exit
elif new_enough zellij; then
  ln -sf "$(command -v zellij)" "$TOOLS/bin/zellij"
else
  system_packages "libssl-dev pkg-config" "openssl pkgconf"
  # Without optimisation it builds in a fifth of the time. But each start parses 41 themes, which then takes long.
  CARGO_PROFILE_RELEASE_OPT_LEVEL=0 CARGO_PROFILE_RELEASE_LTO=off CARGO_PROFILE_RELEASE_CODEGEN_UNITS=16 \
    cargo install --quiet --locked --no-default-features --root "$TOOLS/zellij" zellij@0.45.1 \
    --config profile.release.package.kdl.opt-level=2 --config profile.release.package.nom.opt-level=2
  ln -sf ../zellij/bin/zellij "$TOOLS/bin/zellij"
fi
