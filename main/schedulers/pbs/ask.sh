# shellcheck shell=sh
section now date +%s
section uid id -u
section server qstat -B -f
# Nodes are read on both sides of the jobs, so that one that starts or ends meanwhile is not taken as hidden.
section before pbsnodes -a -v
# With -w each attribute is one line, and the newlines in users' text are escaped.
section jobs qstat -f -w -t
section vnodes pbsnodes -a -v
heading reservations
# It reports most failures only on its error output, and exits with 0.
{ complaint=$(pbs_rstat -f </dev/null 2>&1 >&3) || complaint=${complaint:-it exited with $?}; } 3>&1
heading complaint
printf '%s\n' "$complaint"
