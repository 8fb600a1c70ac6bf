#!/bin/bash
# Runs on the head node: makes a cell with Debian's own scripts, in the node's overlay of /var.
set -euo pipefail

# Quick reports, no mail, and jobs' leftovers are left, as they are at sites that turn ENABLE_ADDGRP_KILL off.
sed -i -e 's|^mailer .*|mailer /bin/true|' \
  -e 's/^load_report_time .*/load_report_time 00:00:02/' \
  -e 's/^execd_params .*/execd_params ENABLE_ADDGRP_KILL=false/' /usr/share/gridengine/default-configuration
setpriv --reuid=sgeadmin --regid=sgeadmin --init-groups \
  /usr/share/gridengine/scripts/init_cluster /var/lib/gridengine default /var/spool/gridengine/spooldb sgeadmin
