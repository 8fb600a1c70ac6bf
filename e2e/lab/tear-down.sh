#!/bin/bash
# Once its input ends: ends every process in the cgroups given, then removes them and $LAB_DIR, if set.
# It runs detached, so that a test runner that is killed still leaves nothing behind.
read -r _

for _ in {1..600}; do
  left=()
  for cgroup in "$@"; do
    [[ -d $cgroup ]] && left+=("$cgroup")
    [[ -e $cgroup/cgroup.kill ]] && echo 1 >"$cgroup/cgroup.kill"
  done
  if ((${#left[@]} == 0)); then
    [[ -z ${LAB_DIR-} ]] || rm -rf -- "$LAB_DIR"
    exit
  fi
  # A process that the v1 freezer holds cannot die.
  find "${left[@]}" -name freezer.state | while read -r state; do echo THAWED >"$state"; done
  find "${left[@]}" -depth -type d -delete || sleep 0.05
done
exit 1
