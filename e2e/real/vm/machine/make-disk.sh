#!/bin/bash
# Sets the guest up, and writes its disk. Arguments: the installed packages, which stay as they are, and the folder
# for the image, which holds the keys. Run it in a mount namespace of its own.
set -euo pipefail
packages=$1 image=$2
here=$(dirname "$0")
root=$image/scratch/root

mkdir "$image/scratch"
mount -t tmpfs scratch "$image/scratch"
mkdir "$image"/scratch/{upper,work,root}
mount -t overlay guest -o "lowerdir=$packages,upperdir=$image/scratch/upper,workdir=$image/scratch/work" "$root"

rm "$root"/etc/ssh/ssh_host_*
install -m 600 "$image/host_key" "$root/etc/ssh/ssh_host_ed25519_key"
install -m 644 "$image/id_ed25519.pub" "$root/etc/ssh/authorized_keys"
chroot "$root" /usr/bin/env -i PATH=/usr/sbin:/usr/bin bash <"$here/set-up-guest.sh"

cp "$root"/boot/vmlinuz-* "$image/kernel"
cp "$root"/boot/initrd.img-* "$image/initrd"
mke2fs -q -t ext4 -O ^has_journal -E lazy_itable_init=0 -d "$root" "$image/disk.img" 4G
