# shellcheck shell=sh disable=SC2086,SC2154
# Answers the commands in protocol.ts. Lists hold only digits and colons, so they are split unquoted.
export LC_ALL=C
exec 2>/dev/null
stopped='' held='' skipped='' answers='' journal='' watchdog=''
newline='
'

privileged() {
  if [ "$me" = 0 ]; then "$@"; else sudo -n "$@"; fi </dev/null >/dev/null
}

slurp() {
  content=''
  while IFS= read -r line; do content="$content $line"; done <"$1"
}

# Sets state, ppid and start. A process may put anything in its name, so fields count from the last ")".
inspect() {
  start=''
  inspected=$1
  slurp "/proc/$1/stat"
  set -- ${content##*) }
  [ $# -ge 20 ] || return 1
  state=$1 ppid=$2 start=${20}
  case $state:${18} in Z:[01] | X:*) return 1 ;; esac
  [ "$state" = Z ] || return 0
  # Its main thread has exited, so another tells whether it is stopped.
  for thread in "/proc/$inspected/task/"*; do
    slurp "$thread/stat"
    content=${content##*) }
    case $content in [!ZX]*) state=${content%% *} && break ;; esac
  done
}

is_alive() {
  inspect "${1%:*}" && [ "$start" = "${1#*:}" ]
}

# Answers wait until nothing is stopped for their sake, since a stalled link blocks a write.
answer() {
  answers="$answers$marker $1 ${2%:*} ${2#*:}${3:+ $3}$newline"
}

pids_of() {
  pids=''
  for item; do pids="$pids ${item%:*}"; done
}

# Leaves in targets those that are who they were and may be signalled.
verify() {
  until=$1 targets=''
  shift
  for target; do
    read -r now _ </proc/uptime
    if ! is_alive "$target"; then
      answer gone "$target"
    elif [ "${now%.*}" -gt "$until" ]; then
      answer late "$target"
    elif [ "${target%:*}" -le 1 ] || [ "${target%:*}" = $$ ]; then
      answer denied "$target"
    else
      targets="$targets $target"
    fi
  done
}

# One call for all the targets, since sudo is slow. Drops those that refuse the signal.
deliver() {
  pids_of $targets
  if [ -z "$pids" ] || privileged kill -s "$1" $pids; then return; fi
  reached=''
  for target in $targets; do
    # Among several, the failure may have been another's.
    if ! is_alive "$target" || { [ "$pids" != " ${target%:*}" ] && privileged kill -0 "${target%:*}"; }; then
      reached="$reached $target"
    else
      answer denied "$target"
    fi
  done
  targets=$reached
}

# A stopped process cannot exit and give its PID away, so the second check holds until it is continued.
freeze() {
  verify "$@"
  for target in $targets; do
    is_alive "$target" && [ "$state" = T ] || stopped="$stopped $target"
  done
  deliver STOP
  frozen=''
  for target in $targets; do
    if is_alive "$target"; then
      frozen="$frozen $target"
    elif [ -n "$start" ] && [ "$start" != "${target#*:}" ]; then
      privileged kill -s CONT "${target%:*}"
      answer reused "$target"
    else
      answer gone "$target"
    fi
  done
  targets=$frozen
}

thaw() {
  living=''
  for item; do is_alive "$item" && living="$living $item"; done
  pids_of $living
  [ -z "$pids" ] || privileged kill -s CONT $pids
}

children_of() {
  children=''
  for file in /proc/"$1"/task/*/children; do
    list=''
    read -r list <"$file"
    for child in $list; do
      inspect "$child" && [ "$ppid" = "$1" ] && children="$children $child:$start"
    done
  done
}

# Sets place to a process's real uid and cgroups.
locate() {
  slurp "/proc/$1/cgroup"
  while read -r key uid _; do [ "$key" = Uid: ] && break; done <"/proc/$1/status"
  place=$uid$content
}

do_check() {
  for target; do
    if is_alive "$target"; then answer alive "$target" "$state"; else answer gone "$target"; fi
  done
}

do_signal() {
  name=$1
  shift
  case $name in
    CONT | TSTP | TTIN | TTOU) verify "$@" ;; # STOP and CONT around these would undo them
    *) freeze "$@" ;;
  esac
  for target in $targets; do
    children_of "${target%:*}"
    for child in $children; do answer child "$child"; done
  done
  [ "$name" = STOP ] || deliver "$name"
  for target in $targets; do answer sent "$target"; done
  case $name in
    STOP) ;;
    TERM) thaw $stopped $targets ;; # a paused process must run to hear it
    *) thaw $stopped ;;
  esac
  stopped=''
}

do_renice() {
  value=$1 until=$2
  shift 2
  for each; do
    verify "$until" "$each"
    [ -n "$targets" ] || continue
    if privileged renice "$value" -p "${each%:*}"; then
      answer sent "$each"
      # Niceness belongs to a thread.
      pids=''
      for file in /proc/"${each%:*}"/task/*; do pids="$pids ${file##*/}"; done
      [ "$pids" = " ${each%:*}" ] || privileged renice "$value" -p $pids
    else
      answer denied "$each"
    fi
  done
}

# Sets kin to the descendants that share their parent's place and have not been met yet.
kin_of() {
  kin=''
  while [ $# -gt 0 ]; do
    locate "${1%:*}"
    parent_place=$place
    children_of "${1%:*}"
    shift
    for child in $children; do
      case " $skipped " in *" ${child%:*} "*) continue ;; esac
      locate "${child%:*}"
      [ "$place" = "$parent_place" ] || continue
      kin="$kin $child" skipped="$skipped ${child%:*}"
      set -- "$@" "$child"
    done
  done
}

do_hold() {
  # A link that stalls gives no end of input.
  [ -n "$watchdog" ] || {
    (
      trap 'kill $!; exit' TERM
      sleep "$hold_seconds" &
      wait $! && kill -s TERM $$
    ) </dev/null >/dev/null &
    watchdog=$!
  }
  until=$1 status=sent passes=0
  shift
  kin=$*
  pids_of $kin
  skipped="$skipped $pids"
  # The last of them may fork while sudo starts. One that always does so cannot be caught.
  while [ -n "$kin" ] && [ $((passes += 1)) -le 10 ]; do
    freeze "$until" $kin
    held="$held $stopped" stopped=''
    for target in $targets; do answer "$status" "$target"; done
    status=child
    kin_of $targets
  done
}

do_release() {
  thaw $held $stopped
  held='' stopped='' skipped=''
  [ -z "$watchdog" ] || kill "$watchdog"
  watchdog=''
}

do_tell() {
  found=0 told=0 through='sudo -n'
  [ "$me" != 0 ] || through=''
  for terminal in /dev/pts/[0-9]* /dev/tty[0-9]*; do
    [ "$(stat -c %u "$terminal")" = "${1%% *}" ] || continue
    found=$((found + 1))
    # A terminal held by Ctrl-S blocks its writer.
    printf %b "${1#* }" | timeout 3 $through tee "$terminal" >/dev/null && told=$((told + 1))
  done
  answer told "$told:$found"
}

# In the background, since a stuck syslog blocks its writer.
flush_journal() {
  [ -z "$journal" ] || printf %s "$journal" | timeout 10 logger -t rackwarden -p authpriv.notice >/dev/null &
  journal=''
}

trap '' HUP PIPE
trap exit INT TERM
trap 'trap "" INT TERM; do_release; flush_journal' EXIT

me=$(id -u)
read -r booted </proc/sys/kernel/random/boot_id
if [ "$booted" != "$boot" ]; then
  echo "$newline$marker rebooted"
  exit
fi
# This also warms sudo, whose first call can take seconds.
if ! privileged kill -0 $$; then
  echo "$newline$marker unprivileged"
  exit
fi
echo "$newline$marker ready"

# `read` fails on a line that was cut off, so half a command is never run.
while read -r command rest; do
  case $command in
    check) do_check $rest ;;
    signal) do_signal $rest ;;
    renice) do_renice $rest ;;
    hold) do_hold $rest ;;
    skip) skipped="$skipped $rest" ;;
    release) do_release ;;
    tell) do_tell "$rest" ;;
    log) journal="$journal$rest$newline" ;;
  esac
  [ "$command" = log ] || [ -z "$journal" ] || flush_journal
  printf '%s%s done\n' "$answers" "$marker" || exit
  answers=''
done
