# shellcheck shell=sh disable=SC2329,SC2317
# The first process of every tab. It is kept in the tab's private folder, beside
# the FIFO "gate", and appends what happens to the file "progress".
_hd_folder=${0%/*}

# Prints "KIND PID START". Only a process in the tab can be sure that the pid is
# still the one meant. The start time has the form that our process table gives.
_hd_describe() {
  # shellcheck disable=SC2046,SC2086
  if [ -r "/proc/$2/stat" ]; then
    IFS= read -r _hd_line <"/proc/$2/stat"
    set -- "$1" "$2" ${_hd_line##*) }
    [ $# -lt 22 ] || echo "$1 $2 ${22}"
  else
    set -- "$1" "$2" $(TZ=UTC LC_ALL=C /bin/ps -o lstart= -p "$2")
    [ $# -ne 7 ] || echo "$1 $2 $3-$4-$5-$6-$7"
  fi
}

# Run again by the process that lasts as long as the program does.
if [ "${1-}" = job ]; then
  _hd_describe job "$PPID" 2>/dev/null >>"$_hd_folder/progress"
  exit 0
fi

# The /bin/sh of macOS is bash 3.2, which in a script never notices that a job
# has stopped, so Ctrl-Z would freeze the program. macOS also has dash.
case ${BASH_VERSION-} in
  3.*) unset BASH_VERSION && [ -x /bin/dash ] && exec /bin/dash "$0" ;;
esac

# The host runs this again to wake the tab, and resumes the program by itself.
if [ -e "$_hd_folder/wake.sh" ] && [ -e "$_hd_folder/progress" ]; then
  _hd_line=$(echo woken; echo "pid $$"; _hd_describe root $$; _hd_describe job $$) 2>/dev/null
  printf '%s\n' "$_hd_line" >>"$_hd_folder/progress"
  # shellcheck disable=SC1091
  . "$_hd_folder/wake.sh"
fi

# Run at most once: a second run cannot create the file.
set -C
{ { echo "pid $$"; _hd_describe root $$; :; } >"$_hd_folder/progress"; } 2>/dev/null || exit 1
set +C

_hd_note() {
  printf '%s\n' "$1" >>"$_hd_folder/progress"
}

# Keeps the last screen, and keeps all input from whatever would run next.
_hd_hold() {
  trap '' INT QUIT TSTP
  _hd_note "exited $1"
  # Before the notice: in raw mode Ctrl-D is no end of input, and a late Ctrl-C would discard the output.
  command -p stty sane -echo noflsh
  printf '\n[exited with status %s] Ctrl-D closes this tab\n' "$1"
  command -p cat >/dev/null 4<&-
  exit "$1"
}

# Runs the user's shell in a tab with a log. A hang-up reaches this script and the
# foreground job, but the shell needs it too, to end its other jobs. So a watcher
# in the shell's group passes it on, once the FIFO shows that this script has gone.
_hd_shell() {
  command -p mkfifo "$_hd_folder/alive" || _hd_hold 1
  exec 3<>"$_hd_folder/alive"
  (
    /bin/sh "$0" job
    (
      set +m
      trap '' INT QUIT TSTP
      { read -r _hd_line; kill -HUP 0; } <&5 >/dev/null 2>&1 &
    )
    # bash counts itself, and from version 5 does not take that back in a subshell.
    case ${BASH_VERSION-} in [5-9].*) SHLVL=$((${SHLVL:-1} - 1)) ;; esac
    exec "$1" -l 5<&-
  ) 5<"$_hd_folder/alive" 3>&- 4<&-
}

# Opening read-write first keeps the second open from blocking when the opener
# is dead. The opener then is the only writer, and its death is end-of-file.
exec 3<>"$_hd_folder/gate"
exec 4<"$_hd_folder/gate" 3>&-

# The orders come through the FIFO, so that no argument or variable is on disk.
# A line with the folder's random name ends them, as they also mention it.
# The FIFO stays open as a sign of life.
# The shell's own "read" would make a system call for each byte.
_hd_orders=$(command -p cat <&4)
_hd_end="
${_hd_folder##*/}"
case $_hd_orders in
  *"$_hd_end") eval "${_hd_orders%"$_hd_end"}" ;;
esac

# Never released. Where an ended tab can stay listed, our first line has code that
# prints "BACKEND ID", by which the entry can be closed later.
if [ -n "${_hd_identify-}" ] && _hd_line=$(eval "$_hd_identify"); then
  _hd_note "unclaimed $_hd_line"
  exit 0
fi

# A saved handle is left for the next opener to deal with.
[ -e "$_hd_folder/tab.json" ] || command -p rm -rf "$_hd_folder"
exit 0
