# shellcheck shell=sh disable=SC2154,SC2016
# Given: the awk program totals, groups, seconds, and the limits most_entries and most_files. It only reads.
# Each step prints records that end in NUL. They reach awk as lines, with a slash for each newline in a name.
PATH=$PATH:/usr/bin:/bin
export LC_ALL=C PATH
if [ ! -r /proc/self/mountinfo ] || ! timeout 5 find /proc/self -maxdepth 0 -printf '' 2>/dev/null; then
  echo 'it needs Linux with GNU find and timeout' >&2
  exit 1
fi
renice 19 -p $$ >/dev/null 2>&1
ionice -c 3 -p $$ >/dev/null 2>&1

# Runs a script with a limit of time and of records. `done` comes only if it met neither.
step() {
  most=$1 script=$2
  shift 2
  timeout -s KILL "$seconds" sh -c "$script"'
    printf "done\0"' - "$@" 2>/dev/null | tr '\n\0' '/\n' | head -n "$most"
  echo
}

# Even find -xdev looks at a mount point, and hangs on a dead one. A pattern reads only the names.
entries='cd "$1" && [ -r . ] || exit
  for name in * .[!.]* ..?*; do
    case $2 in */"$name"/*) continue ;; esac
    printf "./%s\0" "$name"
  done | xargs -0 sh -c "$3" -'
own_sizes='find "$@" -maxdepth 0 -printf "entry %U %k %Ts %y %n %i %H\0"'
contents='find "$@" -xdev -type d ! \( -readable -executable \) -printf "closed %U %k %Ts %y %n %i %H\0" -prune \
  -o ! -path "./*/*" -printf "next %H\0" -o -printf "file %U %k %Ts %y %n %i %H\0"'

# Prints the type of the folder's file system, then the entries that are mount points (=) or hold one (<).
mounts='{
  point = $5 == "/" ? "/" : $5 "/"
  if (index(folder "/", point) == 1 && length(point) >= longest) {
    longest = length(point)
    for (i = 7; $i != "-"; i++);
    type = $(i + 1)
  } else if (index($5, folder "/") == 1) {
    depth = split(substr($5, length(folder) + 2), parts, "/")
    gsub(/\\/, "&0", parts[1])
    if (below[parts[1]] != "=") below[parts[1]] = depth > 1 ? "<" : "="
  }
} END { print type; for (entry in below) print below[entry] entry }'

read_folder() {
  kind=$1 folder=$2
  case $(readlink "$folder") in /*) folder=$(readlink "$folder") ;; ?*) folder=${folder%/*}/$(readlink "$folder") ;; esac
  folder=${folder%/}
  printf 'folder %s %s\n' "$kind" "$folder"
  awk -v folder="$folder" "$mounts" /proc/self/mountinfo | {
    read -r type
    case $type in
      tmpfs | devtmpfs | ramfs | rootfs | ext[234] | xfs | btrfs | zfs | f2fs | overlay) ;;
      *) printf 'remote %s\n' "$type" && exit ;;
    esac
    skipped=/
    while read -r entry; do
      name=$(printf '%b/' "${entry#?}")
      skipped=$skipped$name
      # The list also has mounts that a later one covers.
      case $entry in '<'*) [ ! -d "$folder/$name" ] || echo holds-mount ;; esac
    done
    echo 'step entries'
    step "$most_entries" "$entries" "$folder" "$skipped" "$own_sizes"
    echo 'step contents'
    step "$most_files" "$entries" "$folder" "$skipped" "$contents"
  }
}

# Links and shared mappings, never the files themselves. A login other than root sees just its own processes.
open_files='cd /proc && printf "%s\0" [0-9]*/cwd [0-9]*/exe [0-9]*/fd |
  xargs -0 sh -c "find \"\$@\" -maxdepth 1 -type l -printf \"open %l\\0\"" -
  printf "%s\0" [0-9]*/maps | xargs -0 grep -hE " [rwx-]{3}s .* /" | sed "s|^[^/]*|open |" | tr "\n" "\0"'

{
  read_folder shm /dev/shm
  read_folder tmp /tmp
  echo 'step open'
  step "$most_files" "$open_files"
  sed 's/^/segment /' /proc/sysvipc/shm 2>/dev/null
} | awk "$totals" | while IFS= read -r line; do
  case $line in
    owners*)
      # shellcheck disable=SC2086
      step "$most_entries" 'for uid; do
        name=$(getent passwd "$uid") || [ $? = 2 ] || continue
        name=${name%%:*}
        printf "owner %s %s\0" "$uid" "$name"
        [ -z "$name" ] || [ -z "'"$groups"'" ] || printf "groups %s %s\0" "$uid" "$(id -G "$name") $(id -Gn "$name")"
      done' ${line#owners}
      ;;
    *) printf '%s\n' "$line" ;;
  esac
done
