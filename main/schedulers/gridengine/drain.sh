# shellcheck shell=sh disable=SC2154
qmod=$(command -v qmod) || { echo 'qmod was not found' >&2 && exit 1; }
# Managers and operators need no sudo. sudo would drop the variables that name the cell. qmod refuses on stdout.
"$qmod" "$flag" "*@$node" </dev/null >&2 ||
  sudo -n ${SGE_ROOT:+"SGE_ROOT=$SGE_ROOT"} ${SGE_CELL:+"SGE_CELL=$SGE_CELL"} \
    ${SGE_QMASTER_PORT:+"SGE_QMASTER_PORT=$SGE_QMASTER_PORT"} "$qmod" "$flag" "*@$node" </dev/null >&2 || exit
