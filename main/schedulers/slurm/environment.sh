# shellcheck shell=sh
# A login's own filters would hide jobs, and its choice of cluster would name other nodes.
for name in $(env | sed -n 's/^\(SQUEUE_[A-Z0-9_]*\)=.*/\1/p; s/^\(SCONTROL_[A-Z0-9_]*\)=.*/\1/p'); do
  unset "$name"
done
unset SLURM_CLUSTERS
export SLURM_TIME_FORMAT=%s
# Else a long list of an array's tasks is cut off.
export SLURM_BITSTR_LEN=0
PATH=${path:+$path:}$PATH:/usr/local/bin:/opt/slurm/bin:/cm/shared/apps/slurm/current/bin
