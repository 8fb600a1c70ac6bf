# shellcheck shell=sh disable=SC2154
export LC_ALL=C

heading() {
  printf '\n%s %s\n' "$marker" "$1"
}

# section NAME COMMAND...: the whole reply fails with the command.
section() {
  heading "$1"
  shift
  "$@" </dev/null || exit
}
