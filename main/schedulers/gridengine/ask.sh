# shellcheck shell=sh
section now date +%s
# -u and -s win over a sge_qstat file. What its other filters hide shows in qhost, which reads no such file.
section jobs qstat -f -r -xml -u '*' -s prs
section hosts qhost -q -xml

# qrstat's XML leaves users' text unescaped. In its plain output, that text cannot start a line.
summary=$(qrstat -u '*' </dev/null) || exit
ids=$(printf '%s\n' "$summary" | awk '$1 ~ /^[0-9]+$/ { printf "%s%s", comma, $1; comma = "," }')
[ -z "$ids" ] || section reservations qrstat -ar "$ids"

# Only an administrative host may read this.
heading gids
qconf -sconf global </dev/null 2>/dev/null | sed -n 's/^gid_range  *//p'
