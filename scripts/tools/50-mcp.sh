#!/usr/bin/env bash
# The official MCP client for Python, and a reader for the man page, which macOS has already.
# shellcheck source=scripts/tools/common.sh
. "$(dirname "$0")/common.sh"

system_packages mandoc ""
python_packages mcp==2.4.1
# A link would leave the environment that holds the package.
printf '#!/bin/sh\nexec %q "$@"\n' "$TOOLS/venv/bin/python3" >"$TOOLS/bin/mcp-python"
chmod +x "$TOOLS/bin/mcp-python"
