#!/bin/sh
# OpenSSH runs this to ask a question. The question reaches the console on ssh's own stderr, and the answer
# comes back through a named pipe, so that it is never in a file, an argument or the environment.
[ "$SSH_ASKPASS_PROMPT" = none ] && exit 0
pipe=${0%/*}/answer-$$
mkfifo -m 600 "$pipe" && exec 3<>"$pipe" || exit 1
printf '\n%s %s %s\n' "$RACKWARDEN_ASKPASS" "$$" "$(printf %s "$1" | tr '\r\n' '  ')" >&2
IFS= read -r answer <&3
rm -f "$pipe"
printf '%s\n' "$answer"
