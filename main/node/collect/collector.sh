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

names() {
  database=$1
  shift
  if has getent; then
    getent "$database" "$@"
  elif [ $source = ps ] && [ "$database" = passwd ]; then
    for id; do echo "$(id -un "$id")::$(id -u "$id")"; done
  else
    cat "/etc/$database"
  fi | while IFS=: read -r name _ id _; do printf '%s %s\n' "$id" "$name"; done
}

# Each name comes in octal escapes, after its kind. One is asked at a time, since a directory may respell it.
listed() {
  index=0
  for question; do
    wanted=$(printf %b "${question#*:}")
    case $question in
      *:\\0055*) ;; # getent would take a dash for an option
      program:*)
        for folder in /usr/bin /bin /usr/sbin /sbin /usr/local/bin /usr/local/sbin; do
          if [ -e "$folder/$wanted" ]; then printf '0 %s\n' "$wanted"; fi
        done
        ;;
      user:*) names passwd "$wanted" ;;
      group:*) names group "$wanted" ;;
    esac | while read -r id name; do
      if has getent || [ "$name" = "$wanted" ]; then printf '%s\n' "$index $id $name"; fi
    done
    index=$((index + 1))
  done
}

gpus() {
  nvidia-smi --query-gpu=index,uuid --format=csv,noheader,nounits | sed 's/^/gpu /'
  nvidia-smi --query-compute-apps=pid,gpu_uuid,used_memory --format=csv,noheader,nounits | sed 's/^/app /'
}

# Listing first keeps an account without the right out of sudo's incident log.
privilege() {
  if sudo -n -l kill -0 $$ && sudo -n kill -0 $$; then echo sudo >&3; else echo none >&3; fi 3>&1 >/dev/null
}

# Which of these accounts may kill as root. Only a login that may act as them can find out. A listing alone would
# also pass an account that needs a password, as every account does under `targetpw`.
consoles() {
  for uid; do
    name=$(id -un "$uid") && sudo -n -l -u "$name" sudo && sudo -n -l -U "$name" kill -0 1 &&
      sudo -n -u "$name" sudo -k -n kill -0 1 && echo "$uid" >&3
  done 3>&1 >/dev/null
}

# Arguments: a daemon's uid, and containers' ids. The socket is named, since the login's own settings may name another.
docker_names() {
  socket=/run/user/$1/docker.sock
  [ "$1" != 0 ] || socket=/var/run/docker.sock
  owner=$1 filters=
  shift
  for id; do filters="$filters --filter id=$id"; done
  set -- ps --all --no-trunc $filters --format \
    '{{.ID}}\t{{printf "%.500s\t%.70q\t%.70q" .Names (.Label "owner") (.Label "user")}}'
  if [ -w "$socket" ] && [ ! -h "$socket" ]; then
    docker --host "unix://$socket" "$@"
  elif [ "$owner" = 0 ] && sudo -n -l docker "$@" >/dev/null; then
    sudo -n docker "$@" || echo refused
  elif [ -e "$socket" ] || [ ! -x "${socket%/*}" ]; then
    echo refused
  fi | cut -c 1-1000
}

# The kernel keeps the uid of a login through sudo, and hands it down.
starters() {
  for pid; do
    uid=$(cat "$pid/loginuid") && [ "$uid" != 4294967295 ] && printf '%s %s\n' "$pid" "$(id -un "$uid" || echo "$uid")"
  done
}

lookup() {
  kind=$1 job=$2
  shift 2
  if [ "$kind" = args ]; then
    job=$job $awk "$args_reader" "$@" &
    reader=$!
    trap 'kill -KILL $reader' TERM
    wait $reader
  else
    case $kind in
      users) names passwd "$@" ;;
      groups) names group "$@" ;;
      docker) docker_names "$@" ;;
      listed | gpus | privilege | consoles | starters) $kind "$@" ;;
    esac | while IFS= read -r line; do printf '%s\n' "$marker $kind $job $line"; done
  fi 2>/dev/null
  echo "$marker done $job $?"
}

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
dispatch() {
  trap '' USR1
  watchdog >/dev/null 2>&1 &
  dog=$!
  while read -r verb rest; do
    case $verb in
      sample)
        kill -USR1 $dog
        if [ $source = proc ]; then echo "sample $rest /" [0-9]* .; else echo "sample $rest / ."; fi
        ;;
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
