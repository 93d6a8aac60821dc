#!/bin/sh
# Finds the native program in this platform's npm package, and becomes it.
#
# It is not JavaScript because Node.js 20 can only start a child. Between a terminal and that child it could not tell
# Ctrl-C, which both get, from a signal that it should pass on, and every call would wait for Node.js to start.

# In a subshell, so that no variable of the caller's is changed on its way to the program.
program() (
  case $(command -p uname -sm) in
    'Linux x86_64') platforms=linux-x64 ;;
    'Linux aarch64' | 'Linux arm64') platforms=linux-arm64 ;;
    # Under Rosetta, npm and this shell can disagree on the processor.
    'Darwin arm64') platforms='darwin-arm64 darwin-x64' ;;
    'Darwin x86_64') platforms='darwin-x64 darwin-arm64' ;;
    *)
      echo "handover-display: there is no npm package for $(command -p uname -sm). Build it with Cargo." >&2
      exit 1
      ;;
  esac

  case $0 in
    /*) file=$0 ;;
    *) file=$PWD/$0 ;;
  esac
  while [ -L "$file" ]; do
    link=$(command -p readlink "$file") || exit
    case $link in
      /*) file=$link ;;
      *) file=${file%/*}/$link ;;
    esac
  done
  cd -P "${file%/*}" || exit

  # Upwards, as Node.js looks for a package.
  folder=$PWD
  while [ -n "$folder" ]; do
    folder=${folder%/*}
    for platform in $platforms; do
      file=$folder/node_modules/handover-display-$platform/bin/handover-display
      if [ -x "$file" ]; then
        printf %s "$file"
        exit
      fi
    done
  done
  echo "handover-display: the npm package handover-display-${platforms%% *} is missing." \
    "Install again without --omit=optional. On Linux it needs glibc; with musl, build it with Cargo." >&2
  exit 1
)

# npx exports the flags of this one call, and receivers get the caller's variables. Their own npx would then run our
# package and install others without asking, and nvm refuses to load beside a prefix.
case ${npm_lifecycle_event-}:${npm_lifecycle_script-} in
  npx:handover-display* | npx:?handover-display*)
    unset npm_config_yes npm_config_package npm_config_call npm_config_offline npm_config_prefix \
      npm_config_local_prefix npm_command npm_lifecycle_event npm_lifecycle_script
    ;;
esac

set -- "$(program)" "$@"
[ -n "$1" ] || exit 127
exec "$@"
