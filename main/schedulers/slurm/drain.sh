# shellcheck shell=sh disable=SC2154
set -- "$(command -v scontrol)" update "NodeName=$node" "State=$state" ${reason:+"Reason=$reason"}
# Root, SlurmUser and Slurm's administrators need no sudo.
"$@" </dev/null || sudo -n "$@" </dev/null || exit
