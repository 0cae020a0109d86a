# How the sandbox speaks to the daemon; framing.ts reads both forms.
# `builtin` throughout, since a user's functions may have any name.
# shellcheck shell=bash

export -n __conifer_key

# A place in the terminal's output.
__conifer_mark() {
  builtin printf '\036%s%s' "$__conifer_key" "$1" >/dev/tty
}

# KIND NUMBER, with the shell's directory and exported variables.
__conifer_report() {
  builtin printf '\0%s\0%s\0%s\0%s\0' "$__conifer_key" "$1" "$2" "${PWD-}"
  builtin declare -px
  builtin printf '\0.\0'
}
