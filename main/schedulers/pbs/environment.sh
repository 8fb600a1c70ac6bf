# shellcheck shell=sh
unset PBS_DEFAULT
export TZ=UTC
PATH=${path:+$path:}$PATH:/opt/pbs/bin
