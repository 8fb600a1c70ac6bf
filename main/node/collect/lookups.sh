# shellcheck shell=sh disable=SC2154,SC2086
# The collector's look-ups, which may block. lookup-kinds.ts describes their lines.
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
  nvidia-smi --query-gpu=index,uuid,utilization.gpu --format=csv,noheader,nounits | sed 's/^/gpu /'
  nvidia-smi --query-compute-apps=pid,gpu_uuid,used_memory --format=csv,noheader,nounits | sed 's/^/app /'
}

# Only file systems on the node itself are touched, and none that lies on or under another kind, such as NFS.
disks() {
  $awk '
    $3 == "rootfs" { next }
    $3 !~ /^(ext[234]|xfs|btrfs|zfs|f2fs|vfat|overlay|tmpfs|devtmpfs)$/ { if ($2 != "/") other[$2 "/"] = 1; else remote_root = 1; next }
    $4 ~ /^rw/ && $3 != "devtmpfs" && ($3 != "overlay" || $2 == "/") && $2 !~ /\\|^\/run\/.|^\/var\/lib\/(kubelet|docker)\/./ { own[++count] = $2 }
    END {
      for (i = 1; i <= count && shown < 100; i++) {
        is_safe = !(remote_root && own[i] == "/")
        for (point in other) if (index(own[i] "/", point) == 1) is_safe = 0
        if (is_safe) { print own[i]; shown++ }
      }
    }' self/mounts | {
    set --
    while read -r point; do set -- "$@" "$point"; done
    stat -f -c '%i %S %b %f %a %c %d %n' "$@"
  }
}

io() {
  grep -sHE '^((read|write)_bytes:|(file|total)_(dirty|writeback)) |rbytes=|^[0-9]+\.[0-9]+ ' uptime "$@"
}

waits() {
  for pid; do
    place=
    read -r place <"$pid/wchan"
    printf '%s\n' "$pid $place"
  done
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
      listed | gpus | disks | io | waits | privilege | consoles | starters) $kind "$@" ;;
    esac | while IFS= read -r line; do printf '%s\n' "$marker $kind $job $line"; done
  fi 2>/dev/null
  echo "$marker done $job $?"
}
