# shellcheck shell=sh disable=SC2154
PATH=${path:+$path:}$PATH
section now date +%s
section slots condor_status -json -attributes "$slot_attributes"
# A schedd that cannot be reached may only be mentioned on stderr. Kept in the output, that fails the answer.
if ! jobs=$(condor_q -global -allusers -json -attributes "$job_attributes" </dev/null 2>&1); then
  printf '%s\n' "$jobs" >&2
  exit 1
fi
section jobs printf '%s\n' "$jobs"
