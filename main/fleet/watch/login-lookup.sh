# shellcheck shell=sh disable=SC2154
LC_ALL=C
export LC_ALL
who 2>/dev/null
for session in $sessions; do
  echo "session $session $(loginctl show-session -p Service -p RemoteHost "$session" 2>/dev/null | tr '\n' ' ')"
done
