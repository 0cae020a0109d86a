# The first program of a session's sandbox. It outlives the shell, so that background jobs and /tmp
# do too, and it does for the daemon what can only be done from inside.
# It runs as `bash -m`: only job control that is on from the start keeps the terminal once stderr is gone.
# shellcheck shell=bash

__conifer_key=$1
. /run/conifer/report.bash
pipes=/run/conifer-pipes

# SIGNAL SHELL. A command substitution runs in the shell's own group.
signal_substitutions() {
  local process stat
  for process in /proc/[0-9]*; do
    read -r <"$process/stat" && read -ra stat <<<"${REPLY##*) }" || continue
    ((stat[2] == $2 && ${process#/proc/} != $2)) && kill "-$1" "${process#/proc/}"
  done
}

# Ends the foreground job. Background jobs have process groups of their own and are left alone.
take_orders() {
  local order shell stat group groups=()
  trap : TERM
  while read -r order shell; do
    read -ra stat </proc/self/stat
    group=${stat[7]}
    case $order in
      terminal) python3 -I /run/conifer/terminal.py "$shell" "$__conifer_key" </dev/null & ;;
      interrupt | kill)
        # First, so that the shell drops the rest of the command once the job has ended.
        kill -URG "$shell"
        ((group > 1 && group != $$)) || continue
        ((group == shell)) || groups+=("-$group")
        if [[ $order == kill ]]; then
          kill -KILL -- "${groups[@]}"
          signal_substitutions KILL "$shell"
        elif ((group == shell)); then
          # Not the shell itself: an interrupt on top of the one that URG causes corrupts bash's memory.
          signal_substitutions INT "$shell"
        else
          kill -INT -- "-$group"
        fi
        ;;
      replace) kill -KILL -- "-$shell" "${groups[@]}" ;;
      sweep)
        kill -KILL -- "${groups[@]}"
        groups=()
        __conifer_mark S
        ;;
    esac
  done
}

mkfifo -m 600 "$pipes"/{requests,reports,orders} || exit
exec 0<>"$pipes/requests" 3<>"$pipes/reports" 4<>"$pipes/orders" >/dev/null 2>&1
trap : INT QUIT TERM
take_orders <&4 3>&- 4>&- &
disown
exec 4>&-
__conifer_mark R

while [[ -p $pipes/reports ]]; do
  __conifer_key=$1 bash --rcfile /run/conifer/exec.bash --noediting +H +o history -i 3>&-
  __conifer_report exit "$?" >&3
  __conifer_mark E
  # A shell that was only stopped.
  kill -KILL %%
  # This also skips whatever the last shell left unread.
  while read -r && [[ $REPLY != restart ]]; do :; done
done
