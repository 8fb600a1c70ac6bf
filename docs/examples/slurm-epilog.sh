#!/bin/sh
# For EpilogSlurmctld. Slurm sets no PATH, and throws the output away.
PATH=/usr/local/bin:/usr/bin:/bin
export PATH

clean() {
  # A cancelled array ends thousands of jobs at once. To spare this machine's memory, 32 commands run at a time.
  slots=/tmp/rackwarden-epilog-$(id -u)
  mkdir -m 700 "$slots" 2>/dev/null
  if [ "$(stat -c %F%u "$slots")" = "directory$(id -u)" ]; then
    exec 9>>"$slots/$((SLURM_JOB_ID % 32))"
    flock -w 60 9 || { echo "Job $SLURM_JOB_ID: not known to be clean; too many jobs ended at once"; return; }
  fi
  rackwarden epilog --job "$SLURM_JOB_ID"
}

clean 2>&1 | logger -t rackwarden-epilog
exit 0
