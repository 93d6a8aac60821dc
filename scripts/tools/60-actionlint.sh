#!/usr/bin/env bash
# actionlint, the linter for GitHub Actions workflows. Debian has no package of it.
# shellcheck source=scripts/tools/common.sh
. "$(dirname "$0")/common.sh"

if [ -x "$TOOLS/bin/actionlint" ] || command -v actionlint >/dev/null; then
  exit
elif [ "$(uname -s)" = Darwin ]; then
  system_packages "" actionlint
elif command -v micromamba >/dev/null; then
  micromamba create --yes --quiet --prefix "$TOOLS/actionlint" --override-channels --channel conda-forge actionlint=1.7.12
  ln -sf ../actionlint/bin/actionlint "$TOOLS/bin/actionlint"
else
  echo "skipped: actionlint is installed only with Homebrew or micromamba; no test needs it" >&2
fi
