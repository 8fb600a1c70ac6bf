#!/bin/bash
# Becomes PID 1 of a lab node. Its namespaces are new, so no mount here reaches the machine.
# Arguments: the paths of the machine that the node shares. It prints its PID as the machine sees it.
set -euo pipefail

read -r machine_pid _ </proc/self/stat
echo "$machine_pid"

mount -t proc proc /proc
echo "$LAB_NODE" >/proc/sys/kernel/hostname

# Open descriptors still reach these paths once /tmp, /home and /root are covered.
shared=("$LAB_DIR" "$@")
descriptors=()
for path in "${shared[@]}"; do
  exec {descriptor}<"$path"
  descriptors+=("$descriptor")
done

scratch=$LAB_NODE_DIR/scratch
mount -t tmpfs -o mode=755 scratch "$scratch"
mkdir -p "$scratch"/{upper,work}/{etc,usr,var,opt} "$scratch"/dev/{pts,shm}
cp -a /dev/{null,zero,full,random,urandom,tty,fd,stdin,stdout,stderr} "$scratch/dev"
ln -s pts/ptmx "$scratch/dev/ptmx"
umount --lazy /sys/fs/cgroup
mount --all --fstab "$LAB_NODE_DIR/fstab"

for index in "${!shared[@]}"; do
  descriptor=${descriptors[index]}
  access=$([[ $index == 0 ]] && echo rw || echo ro)
  mount --no-canonicalize -o "bind,$access,X-mount.mkdir" "/proc/self/fd/$descriptor" "${shared[index]}"
  exec {descriptor}<&-
done
mount -o remount,bind,ro /
cd /
exec >>"$LAB_NODE_DIR/node.log" 2>&1

mkdir /run/sshd /run/lock
: >/run/utmp
[[ -z $LAB_SETUP ]] || bash -ec "$LAB_SETUP" </dev/null
setsid bash -ec "$LAB_SERVER" </dev/null &
echo $! >/run/lab-server.pid

# bash reaps orphans while it waits. Its input ends with the test runner, and the node ends with it.
exec env -i bash -c 'exec -a init bash -c "read -r _"'
