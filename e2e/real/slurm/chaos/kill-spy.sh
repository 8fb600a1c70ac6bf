#!/bin/bash
# Stands in for a lab node's /usr/bin/kill, and writes down each signal apart from the product's own records.
# Lines: HOST:BOOT:PID:START SIGNAL planted|other UID
if [[ $1 != -0 ]]; then
  for pid in "${@:3}"; do
    stat=$(<"/proc/$pid/stat") || continue
    read -ra fields <<<"${stat##*) }"
    kind=other
    grep -qz '^PLANTED=' "/proc/$pid/environ" && kind=planted
    echo "$HOSTNAME:$(</proc/sys/kernel/random/boot_id):$pid:${fields[19]} $2 $kind $(stat -c %u "/proc/$pid")"
  done >>/run/signals 2>/dev/null
fi
kill "$@"
