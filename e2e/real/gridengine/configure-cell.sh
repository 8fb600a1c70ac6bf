#!/bin/bash
# Runs on the head node once sge_qmaster answers. Arguments: the execution hosts.
set -euo pipefail
cd "$(mktemp -d)"

qconf -ssconf | sed -e 's/^schedule_interval .*/schedule_interval 0:0:1/' \
  -e 's/^\(flush_submit_sec\|flush_finish_sec\) .*/\1 1/' \
  -e 's/^job_load_adjustments .*/job_load_adjustments NONE/' >scheduler
qconf -Msconf scheduler

for host in head "$@"; do qconf -as "$host"; done
for host; do qconf -ah "$host"; done
qconf -au u2001,u2002,u2003,u2004 arusers

sed -e 's/^pe_name .*/pe_name mpi/' -e "s/^allocation_rule .*/allocation_rule \$round_robin/" \
  /usr/share/gridengine/util/resources/pe/smp >mpi
qconf -Ap mpi

# `qconf -sq` with no name prints the template.
for queue in batch.q long.q; do
  qconf -sq | sed -e "s/^qname .*/qname $queue/" -e "s/^hostlist .*/hostlist $*/" \
    -e 's/^load_thresholds .*/load_thresholds NONE/' -e 's/^pe_list .*/pe_list mpi/' \
    -e 's/^slots .*/slots 8/' -e 's|^shell .*|shell /bin/sh|' >settings
  qconf -Aq settings
done
