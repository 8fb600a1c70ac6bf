# shellcheck shell=sh disable=SC2154
set -- "$(command -v pbsnodes)" "$flag" -C "$reason" "$node"
"$@" </dev/null || sudo -n "$@" </dev/null || exit
