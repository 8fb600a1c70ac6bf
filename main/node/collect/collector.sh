# shellcheck shell=sh disable=SC2154,SC2086
# Given: marker, patience, and the awk programs facts, sampler and args_reader. protocol.ts describes the lines.
PATH=$PATH:/usr/bin:/bin:/usr/sbin:/sbin
export LC_ALL=C TZ=UTC marker PATH
renice 10 -p $$ >/dev/null 2>&1

has() { command -v "$1" >/dev/null 2>&1; }

# Helpers may be blocked in a read, so they are killed rather than waited for. The group is this shell's own.
end_all() { kill -KILL -$$ 2>/dev/null; }

# mawk is the fastest, but waits for a full buffer of input unless it is told not to.
awk=awk interactive=
if has mawk; then awk=mawk interactive='-W interactive'; fi
has $awk || { echo "awk is not installed" >&2; exit 127; }

printf '\n%s hello\n' "$marker"
if [ -r /proc/sys/kernel/random/boot_id ] && cd /proc; then
  source=proc
  echo "i ticks $(getconf CLK_TCK 2>/dev/null)"
  $awk "$facts"
else
  source=ps
  echo "i hostname $(uname -n)"
  echo "i boot $(sysctl -n kern.bootsessionuuid 2>/dev/null)"
  echo "i cores $(getconf _NPROCESSORS_ONLN)"
  echo "i uid $(id -u)"
fi
export source
echo "i source $source"
echo "i pid $$"
for tool in squeue slurmd yarn qstat qhost pbsnodes condor_status nvidia-smi; do
  if has $tool; then echo "i tool $tool"; fi
done

# A network that drops silently brings no end of input, so a long silence ends the collector too.
watchdog() {
  trap 'heard=1' USR1
  heard=1
  while [ "$heard" ]; do
    heard=
    sleep "$patience"
  done
  end_all
}

# awk cannot list a folder, so the shell adds the PIDs. The dot ends a request, since mawk splits long lines.
# A listing costs as much as the rest of a quiet sample, so it is left out while few PIDs are handed out.
request_sample() {
  if [ $source = ps ]; then echo "sample $* / ."; return; fi
  earlier=${newest:-0}
  read -r _ _ _ tasks newest <loadavg
  births=$((${newest:=0} - earlier))
  if [ "$2 $3" = "quiet least" ] && [ "$newest" -gt 0 ] && [ $births -ge 0 ] && [ $births -le 64 ]; then
    echo "sample $* / = : $newest ${tasks#*/} ."
  else
    echo "sample $* /" [0-9]* : "$newest" "${tasks#*/}" $slices .
  fi
}

dispatch() {
  trap '' USR1
  watchdog >/dev/null 2>&1 &
  dog=$!
  slices='' newest=''
  while read -r verb rest; do
    case $verb in
      sample)
        kill -USR1 $dog
        request_sample $rest
        ;;
      slices) slices=$rest ;;
      watch | unwatch) printf '%s\n' "$verb $rest ." ;;
      lookup)
        lookup $rest >&2 &
        case $rest in args*) args_job=$! ;; esac
        ;;
      cancel) kill -TERM "$args_job" 2>/dev/null ;;
    esac
    # Some shells remember every finished background job until it is listed.
    jobs >/dev/null
  done
  end_all
  kill $dog
}

# mawk exits when a process ends between the opening and the reading of its file. `ready` makes the console start over.
dispatch | while echo "$marker ready"; do
  $awk $interactive "$sampler" && break
done
