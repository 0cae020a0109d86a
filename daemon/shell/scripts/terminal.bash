# The shell of an interactive terminal. Before each prompt it tells the daemon its directory and
# exported variables, and takes over what the session's other shells have changed.
# shellcheck shell=bash

. /run/conifer/report.bash
export -n __conifer_link
unset HISTFILE NO_COLOR PAGER GIT_PAGER
export TERM=xterm-256color
PS1='\[\e[1;32m\]\h\[\e[0m\]:\[\e[1;34m\]\w\[\e[0m\]\$ '
alias ls='ls --color=auto' grep='grep --color=auto'

__conifer_share() {
  local __conifer_changes
  __conifer_report prompt 0 >&"$__conifer_link"
  builtin read -r -t 5 -u "$__conifer_link" __conifer_changes && builtin eval -- "$__conifer_changes"
  :
}

# Not the first element, which is the one that a user's own assignment replaces.
PROMPT_COMMAND[1]='{ __conifer_share; } 2>/dev/null'
trap '__conifer_report state 0 >&"$__conifer_link"' EXIT
