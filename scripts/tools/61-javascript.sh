#!/usr/bin/env bash
# The linter and the type checker for the plugins that agents load, and the types that those are checked against.
# shellcheck source=scripts/tools/common.sh
. "$(dirname "$0")/common.sh"

packages=(@eslint/js@10.0.1 @opencode-ai/plugin@1.19.3 @types/node@20.19.43 eslint@10.17.0 typescript@7.1.2)

command -v npm >/dev/null || system_packages "nodejs npm" "node"

prefix="$TOOLS/javascript"
if [ "$(cat "$prefix/installed" 2>/dev/null)" != "${packages[*]}" ]; then
  mkdir -p "$prefix"
  # The peers are opencode's drawing library, which no plugin of ours uses.
  npm install --prefix "$prefix" --ignore-scripts --legacy-peer-deps --no-audit --no-fund --no-package-lock \
    --save-exact --loglevel=error "${packages[@]}"
  echo "${packages[*]}" >"$prefix/installed"
fi
