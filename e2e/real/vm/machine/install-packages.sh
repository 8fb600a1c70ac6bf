#!/bin/bash
# Makes the guest's root file system, as its packages leave it. Arguments: the folder, and a Debian release.
set -euo pipefail
root=$1 release=$2

packages=(
  linux-image-cloud-amd64 initramfs-tools zstd kmod udev
  systemd systemd-sysv dbus dbus-user-session libpam-systemd
  openssh-server sudo procps cron busybox-static
  slurmctld slurmd slurm-client libpam-slurm-adopt munge
  podman crun docker.io rootlesskit uidmap slirp4netns fuse3 fuse-overlayfs
)
[[ $release == bookworm ]] || packages+=(docker-cli)

# shellcheck disable=SC2016
mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | sed -n 1p)

# shellcheck disable=SC2016
mmdebstrap --mode=root --variant=minbase --architectures=amd64 --include="${packages[*]}" \
  --aptopt='Acquire::Retries "5"' --aptopt='Acquire::Check-Valid-Until "false"' \
  --dpkgopt=force-unsafe-io --dpkgopt='path-exclude=/usr/share/man/*' --dpkgopt='path-exclude=/usr/share/locale/*' \
  --setup-hook='mkdir -p "$1/etc/initramfs-tools/conf.d"' \
  --setup-hook='echo MODULES=list BUSYBOX=n RESUME=none COMPRESSLEVEL=1 >"$1/etc/initramfs-tools/conf.d/small"' \
  --setup-hook='mkdir -p "$1/usr/share/initramfs-tools/modules.d"' \
  --setup-hook='printf "%s\n" virtio_pci virtio_blk ext4 >"$1/usr/share/initramfs-tools/modules.d/disk"' \
  "$release" "$root" "deb ${mirror:-http://deb.debian.org/debian} $release main"

micromamba create --quiet --yes --override-channels --channel conda-forge --always-copy \
  --prefix "$root/opt/conda" --relocate-prefix /opt/conda apptainer=1.4 nodejs=20
