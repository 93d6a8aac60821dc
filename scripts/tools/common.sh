# shellcheck shell=bash
# Shared by the numbered installers beside this file.
set -euo pipefail

TOOLS="$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)/.tools"
mkdir -p "$TOOLS/bin"

# apt_install PACKAGE...: installs those that are missing.
apt_install() {
  local missing=() package as_root=(env DEBIAN_FRONTEND=noninteractive)
  for package in "$@"; do
    dpkg-query -W -f '${Status}' "$package" 2>/dev/null | grep -q 'ok installed' || missing+=("$package")
  done
  [ ${#missing[@]} -gt 0 ] || return 0
  [ "$(id -u)" = 0 ] || as_root=(sudo "${as_root[@]}")
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" apt-get install -y -qq --no-install-recommends "${missing[@]}"
}

# system_packages "DEBIAN PACKAGES" "HOMEBREW FORMULAE"
system_packages() {
  local names name
  if [ "$(uname -s)" = Darwin ]; then
    read -r -a names <<<"$2"
    for name in ${names[@]+"${names[@]}"}; do
      brew list "$name" >/dev/null 2>&1 || brew install "$name"
    done
  else
    read -r -a names <<<"$1"
    apt_install "${names[@]}"
  fi
}

# python_packages NAME==VERSION...: installs into the project's own environment.
python_packages() {
  [ -x "$TOOLS/venv/bin/pip" ] || python3 -m venv "$TOOLS/venv"
  "$TOOLS/venv/bin/pip" install --quiet "$@"
}
