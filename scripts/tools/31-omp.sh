#!/usr/bin/env bash
# omp (oh-my-pi) and the Bun that runs it, for the tests that read its sessions.
# shellcheck source=scripts/tools/common.sh
. "$(dirname "$0")/common.sh"

system="$(uname -s | tr '[:upper:]' '[:lower:]')"
case "$(uname -m)" in
  arm64 | aarch64) cpu=arm64 bun="bun-$system-aarch64" ;;
  *) cpu=x64 bun="bun-$system-x64" ;;
esac

# The packages that hold native code are named directly, so that no install script has to run.
packages=(@oh-my-pi/pi-coding-agent@18.2.3 "@oh-my-pi/pi-natives-$system-$cpu@18.2.3" "@oven/$bun@1.4.4")

command -v npm >/dev/null || system_packages "nodejs npm" "node"

prefix="$TOOLS/omp"
if [ "$(cat "$prefix/installed" 2>/dev/null)" != "${packages[*]}" ]; then
  mkdir -p "$prefix"
  npm install --prefix "$prefix" --ignore-scripts --omit=optional --no-audit --no-fund --no-package-lock \
    --save-exact --loglevel=error "${packages[@]}"
  echo "${packages[*]}" >"$prefix/installed"
fi

chmod +x "$prefix/node_modules/@oven/$bun/bin/bun" "$prefix/node_modules/@oh-my-pi/pi-coding-agent/dist/cli.js"
ln -sf "../omp/node_modules/@oven/$bun/bin/bun" "$TOOLS/bin/bun"
ln -sf ../omp/node_modules/@oh-my-pi/pi-coding-agent/dist/cli.js "$TOOLS/bin/omp"
