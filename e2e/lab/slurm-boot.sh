#!/bin/bash
# Runs in a lab node's set-up. Argument: its name in Slurm, or nothing on the head node.
set -euo pipefail

mkdir -p /run/munge /var/spool/slurmd "$LAB_DIR/slurm-state"
install -m 600 "$LAB_DIR/munge.key" /run/munge/key
ln -sf "$LAB_DIR"/{slurm,cgroup,gres}.conf /etc/slurm/
munged --force --key-file=/run/munge/key --log-file=/run/munge/log --seed-file=/run/munge/seed

if (($# == 0)); then
  setsid -f slurmctld -D
else
  # Slurm takes any device file for a GPU.
  for index in 0 1; do cp -a /dev/null "/dev/gpu$index"; done
  setsid -f slurmd -D -N "$1"
fi
