# shellcheck shell=sh disable=SC2154
# A distribution's client without a configuration belongs to no cluster, and would search DNS for one.
if [ -n "$probing" ] && [ "$(command -v scontrol)" = /usr/bin/scontrol ] && [ -z "$SLURM_CONF$SLURM_CONF_SERVER" ]; then
  [ -e /etc/slurm/slurm.conf ] || [ -e /etc/slurm-llnl/slurm.conf ] || [ -e /run/slurm/conf/slurm.conf ] || exit 1
fi

config=$(scontrol --local show config </dev/null) || exit
heading config
printf '%s\n' "$config" | grep -E '^(CompleteWait|KillWait|MinJobAge|PrivateData|SlurmUser) '
section uid id -u
if printf '%s\n' "$config" | grep -Eq '^PrivateData .*(jobs|nodes|reservations)'; then
  heading adminlevel
  sacctmgr -nP show user "$(id -un)" format=adminlevel </dev/null 2>/dev/null
fi
section now date +%s
heading sdiag
sdiag </dev/null 2>/dev/null

# Nodes are read on both sides of the jobs, so that one that starts or ends meanwhile is not taken as hidden.
nodes=$(scontrol --local --all --details --oneliner show node </dev/null) || exit
heading busy
printf '%s\n' "$nodes" | sed -n 's/^NodeName=\([^ ]*\) .* CPUAlloc=\([1-9][0-9]*\).*/\1 \2/p'

sluid=
states=all
case $(squeue --version </dev/null) in
  # There "all" leaves out a job that is stopped, being signalled, resized or requeued. These are the short names.
  *\ 19.* | *\ 2[01].*) states=PD,R,S,CD,CA,F,TO,NF,PR,BF,DL,OOM,CG,CF,RV,SE,ST,SI,SO,RS,RQ,RF,RH ;;
  *\ 2[6-9].* | *\ [3-9][0-9].*) sluid=Sluid ;;
esac
# The format holds the marker, so it goes in the environment, which other users cannot read.
SQUEUE_FORMAT2=
for field in $fields $sluid SubmitTime; do SQUEUE_FORMAT2="$SQUEUE_FORMAT2${SQUEUE_FORMAT2:+,}$field:|$marker|"; done
export SQUEUE_FORMAT2
heading sluid
echo "$sluid"
heading submitted
echo SubmitTime
section jobs squeue --local --all --noheader --states="$states"

section nodes scontrol --local --all --details --oneliner show node
section reservations scontrol --local --oneliner show reservation
if printf '%s\n' "$nodes" | grep -Eq ' GresUsed=[^ ]*gpu:([^ ,]*:)?[1-9]'; then
  heading gpus
  scontrol --local --all --details --oneliner show job </dev/null 2>/dev/null
fi
