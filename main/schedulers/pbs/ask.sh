# shellcheck shell=sh
section now date +%s
section uid id -u
section server qstat -B -f
# Nodes are read on both sides of the jobs, so that one that starts or ends meanwhile is not taken as hidden.
section before pbsnodes -a -v
# With -w each attribute is one line, and the newlines in users' text are escaped.
section jobs qstat -f -w -t
section vnodes pbsnodes -a -v
section reservations pbs_rstat -f
