# shellcheck shell=sh disable=SC2086,SC2154
# Prints the state of one user's cgroup, then carries out $steps on it. node-script.ts reads that, and decides everything.
# It starts few programs, since the nodes that need it are those where that is slow.
export LC_ALL=C
PATH=$PATH:/usr/bin:/bin
while read -r key _ me _; do [ "$key" != Uid: ] || break; done </proc/self/status
cpu_v1='' v2='' controllers='' values=''
while read -r _ at type options _; do
  case $type,$options, in
    cgroup,*,cpu,*) cpu_v1=${cpu_v1:-$at} ;;
    cgroup2,*) v2=${v2:-$at} ;;
  esac
done </proc/self/mounts
[ -z "$v2" ] || read -r controllers <"$v2/cgroup.controllers"
read -r booted </proc/sys/kernel/random/boot_id
read -r uptime _ </proc/uptime
[ -n "$uid" ] || uid=$(id -u -- "$user" 2>/dev/null) || { echo nobody; exit; }
unit=user-$uid.slice
own=/rackwarden.slice/$unit
pins=/run/systemd/system.control/$unit.d
mark=/tmp/.rackwarden-limit.$booted.$uid

privileged() {
  if [ "$me" = 0 ]; then "$@"; else sudo -n "$@"; fi </dev/null
}

# Sets root, version and file for a controller. Memory needs v2, as v1's only cap brings the OOM killer.
hierarchy() {
  root='' version='' file=cpu.max property=CPUQuota shown_as=CPUQuotaPerSecUSec
  [ "$1" = cpu ] || file=memory.high property=MemoryHigh shown_as=MemoryHigh
  if [ "$1" = cpu ] && [ -n "$cpu_v1" ]; then
    root=$cpu_v1 version=1 file=cpu.cfs_quota_us
  else
    case " $controllers " in *" $1 "*) root=$v2 version=2 ;; esac
  fi
}

# Sets found to the last value of the key $1 in the lines of the input, if there is one.
look_up() {
  while read -r line; do
    case $line in "$1="*) found=${line#*=} ;; esac
  done
}

shown() {
  found=''
  look_up "$1" <<END
$properties
END
}

# What the drop-in files give the property: the one that set-property --runtime writes, and the last of all others.
print_files() {
  shown DropInPaths
  paths=$found found=''
  for path in $paths; do
    case $path in /run/systemd/*/"$unit.d/50-$property.conf") continue ;; esac
    [ ! -r "$path" ] || look_up "$property" <"$path"
  done
  echo "$1 filed $found"
  [ -r "$pins/50-$property.conf" ] || return 0
  look_up "$property" <"$pins/50-$property.conf"
  echo "$1 pinned $found"
}

print_settings() {
  [ "$means" != systemd ] ||
    properties=$(systemctl show -p CPUQuotaPerSecUSec -p MemoryHigh -p DropInPaths "$unit") || return
  for resource in cpu memory; do
    hierarchy $resource
    folder=$root$cgroup period=''
    if [ -z "$root" ]; then
      continue
    elif [ "$means" = systemd ]; then
      shown $shown_as
      value=$found
      print_files $resource
    elif [ -e "$folder/$file" ]; then
      read -r value <"$folder/$file"
      [ "$version" = 2 ] || read -r period <"$folder/cpu.cfs_period_us"
      [ "$cgroup" = "$own" ] || echo "$resource epoch $(stat -c %i "$folder")"
    elif [ "$cgroup" = "$own" ]; then
      value=max
    else
      continue
    fi
    echo "$resource value $value${period:+ $period}"
    values="$values$value${period:+ $period};"
  done
}

create_own() {
  mkdir -p "$root$own" || return
  [ "$version" = 1 ] || for folder in "$root" "$root${own%/*}"; do
    grep -qw "$1" "$folder/cgroup.subtree_control" || echo "+$1" >"$folder/cgroup.subtree_control" || return
  done
}

do_set() {
  hierarchy "$1"
  [ "$means" != systemd ] || { privileged systemctl set-property --runtime "$unit" "$property=$2"; return; }
  [ "$cgroup" != "$own" ] || create_own "$1" || return
  case $version$2 in 1max) value=-1 ;; 1*) value=$2 ;; *) value="$2${3:+ $3}" ;; esac
  echo "$value" >"$root$cgroup/$file"
}

# Only from the top of the hierarchy, so that no process leaves a cgroup that the site has put it in.
do_take() {
  hierarchy "$1"
  [ "$version" = 2 ] && line='^0::/$' || line="^[0-9]*:\([^:]*,\)\{0,1\}$1\(,[^:]*\)\{0,1\}:/\$"
  shift
  for pid; do
    grep -qs "^Uid:.${uid}[^0-9]" "/proc/$pid/status" && grep -qs "$line" "/proc/$pid/cgroup" &&
      echo "$pid" 2>/dev/null >"$root$own/cgroup.procs"
  done
  return 0
}

do_release() {
  for resource in cpu memory; do
    hierarchy $resource
    [ -n "$root" ] || continue
    # They may fork meanwhile.
    for _ in 1 2 3 4 5; do
      [ -d "$root$own" ] || break
      while read -r pid; do echo "$pid" >"$root/cgroup.procs"; done <"$root$own/cgroup.procs"
      rmdir "$root$own"
    done 2>/dev/null
    rmdir "$root${own%/*}" 2>/dev/null
  done
  return 0
}

means='renice'
if [ -d /run/systemd/system ]; then
  cgroup=/user.slice/$unit
  if [ "$me" = 0 ] || [ -z "$probes" ] ||
    sudo -n -l systemctl set-property --runtime "$unit" CPUQuota=100% </dev/null >/dev/null 2>&1; then
    means=systemd
  else
    echo lacks sudo
  fi
  [ ! -L /run/systemd/units/invocation:systemd-oomd.service ] || echo oomd
elif [ "$me" = 0 ]; then
  hierarchy cpu
  [ -n "$root" ] || hierarchy memory
  if [ -n "$root" ] && [ -w "$root/cgroup.procs" ]; then means=cgroup; else echo lacks cgroups; fi
  [ -n "$cgroup" ] || if [ -n "$candidate" ] && [ -e "$root$candidate/$file" ]; then cgroup=$candidate; else cgroup=$own; fi
else
  echo lacks root
fi

printf '%s\n' "uid $uid" "boot $booted" "uptime ${uptime%.*}" "means $means" "cgroup $cgroup"
[ "$means" = renice ] || print_settings || exit
# Anyone can make a folder there, so only those of root and of this login count.
for path in "$mark".*; do
  # shellcheck disable=SC3067
  [ -d "$path" ] && [ ! -L "$path" ] && { [ -O "$path" ] || [ "$(stat -c %u "$path")" = 0 ]; } && echo "mark ${path##*.}"
done
while read -r key amount _; do [ "$key" != SwapFree: ] || echo "swap $amount"; done </proc/meminfo
[ ! -r "$v2$cgroup/memory.stat" ] || while read -r key amount; do
  case $key in anon | shmem) echo "held $amount" ;; esac
done <"$v2$cgroup/memory.stat"

if [ -z "$steps" ]; then
  :
# A request that a stalled link delivers late, or that rests on values which have changed, does nothing.
elif [ "$booted" != "$boot" ] || [ "${uptime%.*}" -gt "$deadline" ] || [ "$values" != "$expected" ]; then
  echo outdated
else
  printf '%s\n' "$steps" | while read -r step rest; do
    said=$(case $step in
      set) do_set $rest ;;
      unpin) hierarchy $rest && privileged rm "$pins/50-$property.conf" ;;
      take) do_take $rest ;;
      release) do_release ;;
      mark) mkdir "$mark.$rest" || true ;;
      unmark) rmdir "$mark.$rest" || true ;;
    esac 2>&1) && continue
    echo "failed $step $(printf %s "$said" | tr '\n' ' ')"
    # A drop-in that could not be restored must stay, to show that it is ours.
    [ "$step" = unpin ] || break
  done
fi
echo end
