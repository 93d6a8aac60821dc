# shellcheck shell=bash disable=SC1090,SC1091,SC2154
# Reads a bash user's start-up files, each once. By itself bash reads the profile
# or .bashrc and never both, and a profile may or may not read .bashrc.

# Runs before each of their commands.
_hd_watch() {
  if [[ ${BASH_SOURCE[1]-} -ef ~/.bashrc ]]; then _hd_has_read_rc=1; fi
  case $BASH_SUBSHELL:$BASH_COMMAND in
    *[\<\>]*) ;;
    '0:exec '*) eval "_hd_follow ${BASH_COMMAND#exec }" ;;
  esac
}

# `exec zsh` is how many people choose their shell, so the program starts there.
_hd_follow() {
  case ${*:2} in '' | -l | --login | -i) ;; *) return 0 ;; esac
  case ${1##*/} in
    bash | zsh) exec "$@" -i -c "$_hd_for_posix" ;;
    fish) exec "$@" -i -c "$_hd_for_fish" ;;
  esac
}

set +m -T
trap '_hd_watch "$_"' DEBUG
if [[ -r /etc/profile ]]; then . /etc/profile; fi
for _hd_profile in ~/.bash_profile ~/.bash_login ~/.profile ''; do
  if [[ -r $_hd_profile ]]; then break; fi
done
if [[ -n $_hd_profile ]]; then . "$_hd_profile"; fi
if [[ -z ${_hd_has_read_rc-} && -r ~/.bashrc ]]; then . ~/.bashrc; fi
trap - DEBUG
set +T
