#!/bin/bash
# Runs the guest until this script's input ends, then removes the run's folder. It runs detached, so that a test
# runner that is killed still leaves nothing behind. Arguments: the image's folder, the run's folder, a port for SSH.
image=$1 dir=$2 port=$3
trap 'rm -rf -- "$dir"' EXIT

# Emulation needs no rights, and is the same everywhere. With a thread for each processor, QEMU 7 can crash a guest
# that patches its own code, as Linux does. `restrict` keeps the guest from reaching anything.
TMPDIR=$dir setpriv --pdeathsig KILL qemu-system-x86_64 -nodefaults -no-user-config -no-reboot -display none \
  -accel tcg,thread=single -cpu Nehalem -smp 2 -m 2048 -serial "file:$dir/console.log" \
  -kernel "$image/kernel" -initrd "$image/initrd" \
  -append 'root=/dev/vda rw console=ttyS0 quiet panic=-1 no_timer_check nowatchdog mitigations=off apparmor=0 audit=0 cryptomgr.notests fsck.mode=skip systemd.service_watchdogs=0' \
  -drive "file=$image/disk.img,format=raw,if=virtio,snapshot=on" -device virtio-rng-pci \
  -netdev "user,id=net,restrict=on,ipv6=off,hostfwd=tcp:127.0.0.1:$port-:22" -device virtio-net-pci,netdev=net,romfile= &
qemu=$!

# A status above 128 says that the second is over, and the input still open.
while read -rt 1 _ || (($? > 128)); do
  [[ -d /proc/$qemu ]] || { cat "$dir/console.log" >&2 && exit 1; }
done
kill "$qemu"
wait
