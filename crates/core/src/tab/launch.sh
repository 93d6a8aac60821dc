# shellcheck shell=sh disable=SC2329,SC2317
# The first process of every tab. It is kept in the tab's private folder, beside
# the FIFO "gate", and appends what happens to the file "progress".
_hd_folder=${0%/*}

# The /bin/sh of macOS is bash 3.2, which in a script never notices that a job
# has stopped, so Ctrl-Z would freeze the program. macOS also has dash.
case ${BASH_VERSION-} in
  3.*) unset BASH_VERSION && [ -x /bin/dash ] && exec /bin/dash "$0" ;;
esac

_hd_identify=${HANDOVER_DISPLAY_IDENTIFY-}
unset HANDOVER_DISPLAY_IDENTIFY

# Run at most once: a second run cannot create the file.
set -C
{ echo "pid $$" >"$_hd_folder/progress"; } 2>/dev/null || exit 1
set +C

_hd_note() {
  printf '%s\n' "$1" >>"$_hd_folder/progress"
}

# Keeps the last screen, and keeps all input from whatever would run next.
_hd_hold() {
  trap '' INT QUIT TSTP
  _hd_note "exited $1"
  printf '\n[exited with status %s] Ctrl-D closes this tab\n' "$1"
  command -p stty sane -echo
  command -p cat >/dev/null
  exit "$1"
}

# Opening read-write first keeps the second open from blocking when the opener
# is dead. The opener then is the only writer, and its death is end-of-file.
exec 3<>"$_hd_folder/gate"
exec 4<"$_hd_folder/gate" 3>&-

# The orders come through the FIFO, so that no argument or variable is on disk.
# The folder's random name ends them.
_hd_orders=
while IFS= read -r _hd_line <&4; do
  if [ "$_hd_line" = "${_hd_folder##*/}" ]; then
    exec 4<&-
    eval "$_hd_orders"
  fi
  _hd_orders="$_hd_orders$_hd_line
"
done

# Never released. Where an ended tab stays listed, its backend gave us code that
# prints "BACKEND ID", by which the entry can be closed later.
if [ -n "$_hd_identify" ] && _hd_line=$(eval "$_hd_identify"); then
  _hd_note "unclaimed $_hd_line"
  exit 0
fi

# A saved handle is left for the next opener to deal with.
[ -e "$_hd_folder/tab.json" ] || command -p rm -rf "$_hd_folder"
exit 0
