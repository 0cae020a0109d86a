# The shell that runs exec's commands. It reads requests from a pipe, and only a command itself gets
# the terminal, so prompts, echo and job notices never reach the output.
#
# It is interactive because only then does SIGINT drop a whole command and keep the shell. Commands
# run from PROMPT_COMMAND because there, unlike in a sourced file, bash keeps job notices back.
# State is in arrays, which `set -a` cannot export.
# shellcheck shell=bash

. /run/conifer/report.bash
unset HISTFILE MAILCHECK
PS1= PS2=
# A user's EXIT trap runs after the command's redirections are undone.
exec >/dev/tty

# Before 1.7, jq colours what it writes to a terminal whatever NO_COLOR says.
alias jq='jq -M'

# The running command: its number, its source, its own directory, and the directory to return to.
__conifer_command=()
__conifer_status=(0)

__conifer_tell() {
  [[ -p /run/conifer-pipes/reports ]] || builtin exit
  __conifer_report "$@" >|/run/conifer-pipes/reports
}

__conifer_run() {
  __conifer_command=("$@")
  PROMPT_COMMAND=('PROMPT_COMMAND=(__conifer_end); __conifer_begin && :
builtin eval -- "${__conifer_command[1]}" 0<>/dev/tty >&0 2>&0; __conifer_end')
}

__conifer_begin() {
  if [[ ${__conifer_command[2]} ]]; then
    __conifer_command[3]=${PWD-}
    if ! builtin cd -- "${__conifer_command[2]}"; then
      __conifer_command[1]=
      __conifer_mark N
      builtin return
    fi
    __conifer_command[2]=$PWD
  fi
  __conifer_mark B
  # So that $? is what the last command left.
  builtin return "${__conifer_status[0]}"
}

# After an interrupt the next prompt runs this, and runs it again if it is itself interrupted.
__conifer_end() {
  __conifer_status=("$?")
  if [[ ${__conifer_command[3]-} && ${PWD-} == "${__conifer_command[2]}" ]]; then
    builtin cd -- "${__conifer_command[3]}" || :
  fi
  __conifer_tell "done ${__conifer_command[0]-}" "${__conifer_status[0]}"
  __conifer_mark E
  PROMPT_COMMAND=() __conifer_command=()
}

# Undoes what an ended or killed program may have left: unread input, and a raw or silent terminal.
__conifer_tidy() {
  local rest
  while builtin read -rs -t 0.002 -N 4096 rest || [[ $rest ]]; do :; done </dev/tty
  [[ ${1-} ]] && builtin command -p stty sane </dev/tty
  :
}

# Bash goes on to the next line when a job ends by anything but SIGINT, or when SIGINT is trapped.
trap '[[ ${__conifer_command[0]-} ]] && builtin trap - INT && builtin kill -INT $$ || :' URG
trap '__conifer_tell state 0' EXIT
__conifer_tell ready $$
