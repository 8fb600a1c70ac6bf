# shellcheck shell=sh disable=SC2086,SC2154
# Carries out $steps on one user's cgroup, and prints its state. node-script.ts reads that, and decides everything.
export LC_ALL=C
PATH=$PATH:/usr/bin:/bin
me=$(id -u)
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

# Sets root, version and file for a controller. v1 has no memory.high, and its hard limit would bring the OOM killer.
hierarchy() {
  root='' version='' file=''
  while read -r _ at type options _; do
    if [ "$type" = cgroup ]; then
      case ,$options, in *,"$1",*) root=$at version=1 ;; esac
    elif [ "$type" = cgroup2 ] && grep -qsw "$1" "$at/cgroup.controllers"; then
      root=$at version=2
    fi
    [ -z "$root" ] || break
  done </proc/self/mounts
  case $1$version in
    cpu1) file=cpu.cfs_quota_us ;;
    cpu2) file=cpu.max ;;
    memory1) file=memory.soft_limit_in_bytes ;;
    memory2) file=memory.high ;;
  esac
}

property_of() {
  if [ "$1" = cpu ]; then property=CPUQuota shown_as=CPUQuotaPerSecUSec; else property=MemoryHigh shown_as=MemoryHigh; fi
}

shown() {
  printf '%s\n' "$properties" | sed -n "s/^$1=//p"
}

# What the drop-in files give the property: the one that set-property --runtime writes, and the last of all others.
print_files() {
  filed=''
  for path in $(shown FragmentPath) $(shown DropInPaths); do
    case $path in /run/systemd/*/"$unit.d/50-$property.conf") continue ;; esac
    filed=$({ echo "$filed"; sed -n "s/^ *$property *= */=/p" "$path"; } 2>/dev/null | tail -n 1)
  done
  echo "$1 filed ${filed#=}"
  [ ! -e "$pins/50-$property.conf" ] || echo "$1 pinned $(sed -n "s/^$property=//p" "$pins/50-$property.conf")"
}

print_settings() {
  [ "$means" != systemd ] ||
    properties=$(systemctl show -p CPUQuotaPerSecUSec -p MemoryHigh -p FragmentPath -p DropInPaths "$unit") || return
  for resource in cpu memory; do
    hierarchy $resource
    folder=$root$cgroup
    if [ -z "$root" ]; then
      continue
    elif [ "$means" = systemd ]; then
      [ $resource$version != memory1 ] || continue
      property_of $resource
      echo "$resource value $(shown $shown_as)"
      print_files $resource
    elif [ -e "$folder/$file" ]; then
      echo "$resource value $(cat "$folder/$file")$([ $resource$version != cpu1 ] || echo " $(cat "$folder/cpu.cfs_period_us")")"
      [ "$cgroup" = "$own" ] || echo "$resource epoch $(stat -c %i "$folder")"
    elif [ "$cgroup" = "$own" ]; then
      echo "$resource value max"
    else
      continue
    fi
    echo "$resource version $version"
  done
}

create_own() {
  mkdir -p "$root$own" || return
  [ "$version" = 1 ] || for folder in "$root" "$root${own%/*}"; do
    grep -qw "$1" "$folder/cgroup.subtree_control" || echo "+$1" >"$folder/cgroup.subtree_control" || return
  done
}

do_set() {
  property_of "$1"
  [ "$means" != systemd ] || { privileged systemctl set-property --runtime "$unit" "$property=$2"; return; }
  hierarchy "$1"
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

means=renice
if [ -d /run/systemd/system ]; then
  cgroup=/user.slice/$unit
  if [ "$me" = 0 ] || [ -n "$steps" ] ||
    sudo -n -l systemctl set-property --runtime "$unit" CPUQuota=100% </dev/null >/dev/null 2>&1; then
    means=systemd
  else
    echo lacks sudo
  fi
  [ ! -e /run/systemd/units/invocation:systemd-oomd.service ] && [ ! -L /run/systemd/units/invocation:systemd-oomd.service ] || echo oomd
elif [ "$me" = 0 ]; then
  hierarchy cpu
  [ -n "$root" ] || hierarchy memory
  if [ -n "$root" ] && [ -w "$root/cgroup.procs" ]; then means=cgroup; else echo lacks cgroups; fi
  [ -n "$cgroup" ] || if [ -n "$candidate" ] && [ -e "$root$candidate/$file" ]; then cgroup=$candidate; else cgroup=$own; fi
else
  echo lacks root
fi

if [ -n "$steps" ]; then
  # A request that a stalled link delivers late, or that rests on values which have changed, does nothing.
  if [ "$booted" != "$boot" ] || [ "${uptime%.*}" -gt "$deadline" ] ||
    [ "$(print_settings | sed -n 's/^[a-z]* value //p')" != "$expected" ]; then
    echo outdated
  else
    printf '%s\n' "$steps" | while read -r step rest; do
      said=$(case $step in
        set) do_set $rest ;;
        unpin) property_of $rest && privileged rm "$pins/50-$property.conf" ;;
        take) do_take $rest ;;
        release) do_release ;;
        mark) mkdir -p "$mark.$rest" 2>/dev/null || true ;;
        unmark) rmdir "$mark.$rest" 2>/dev/null || true ;;
      esac 2>&1) || echo "failed $step $(printf %s "$said" | tr '\n' ' ')"
    done
  fi
fi

printf '%s\n' "uid $uid" "boot $booted" "uptime ${uptime%.*}" "means $means" "cgroup $cgroup"
[ "$means" = renice ] || print_settings || exit
# Anyone can make a folder there, so only those of root and of this login count.
for path in "$mark".*; do
  case $(stat -c %u "$path" 2>/dev/null) in 0 | "$me") [ -L "$path" ] || echo "mark ${path##*.}" ;; esac
done
sed -n 's/^SwapFree: *\([0-9]*\).*/swap \1/p' /proc/meminfo
hierarchy memory
[ "$version" != 2 ] || awk '$1 == "anon" || $1 == "shmem" { sum += $2 } END { printf "held %.0f\n", sum }' "$root$cgroup/memory.stat" 2>/dev/null
echo end
