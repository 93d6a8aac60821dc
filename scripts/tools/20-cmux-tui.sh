#!/usr/bin/env bash
# cmux-tui, from its makers' Python package.
# shellcheck source=scripts/tools/common.sh
. "$(dirname "$0")/common.sh"

python_packages cmux==0.13.4

# The native program, without the package's Python launcher. The link is relative, so the checkout can move.
cd "$TOOLS/bin"
native=(../venv/lib/python3*/site-packages/cmux_tui/bin/cmux-tui)
chmod +x "${native[0]}"
ln -sf "${native[0]}" cmux-tui
