#!/usr/bin/env bash
# The real agents that tests run against a loopback model: Claude Code, Codex, omx and opencode.
# shellcheck source=scripts/tools/common.sh
. "$(dirname "$0")/common.sh"

case "$(uname -m)" in
  arm64 | aarch64) cpu=arm64 ;;
  *) cpu=x64 ;;
esac
platform="$(uname -s | tr '[:upper:]' '[:lower:]')-$cpu"

# The packages that hold the native programs are named directly, so that no install script has to run.
packages=(
  "@anthropic-ai/claude-code-$platform@2.1.358"
  @openai/codex@0.177.3
  oh-my-codex@0.21.6
  "opencode-$platform@1.19.5"
)

command -v npm >/dev/null || system_packages "nodejs npm" "node"

prefix="$TOOLS/agents"
if [ "$(cat "$prefix/installed" 2>/dev/null)" != "${packages[*]}" ]; then
  mkdir -p "$prefix"
  npm install --prefix "$prefix" --ignore-scripts --no-audit --no-fund --no-package-lock --save-exact \
    --loglevel=error "${packages[@]}"
  echo "${packages[*]}" >"$prefix/installed"
fi

# link NAME PATH: the link is relative, so the checkout can move.
link() {
  chmod +x "$prefix/node_modules/$2"
  ln -sf "../agents/node_modules/$2" "$TOOLS/bin/$1"
}
link claude "@anthropic-ai/claude-code-$platform/claude"
link codex @openai/codex/bin/codex.js
link opencode "opencode-$platform/bin/opencode"

[ -e "$TOOLS/bin/node" ] || ln -sf "$(node -p process.execPath)" "$TOOLS/bin/node"
if [ "$("$TOOLS/bin/node" -p 'parseInt(process.versions.node)')" -ge 20 ]; then
  link omx oh-my-codex/dist/cli/omx.js
else
  echo "Skipping omx: it needs Node.js 20 or later. Install one, delete .tools/bin/node and run this again." >&2
fi
