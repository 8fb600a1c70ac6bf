#!/bin/bash
# Runs in the guest's root file system, before its first boot.
set -euo pipefail
umask 022

write() {
  mkdir -p "$(dirname "$1")"
  cat >"$1"
}

write /etc/hostname <<<n01
write /etc/hosts <<<'127.0.0.1 localhost n01'
write /etc/resolv.conf <<<'nameserver 127.0.0.1'
write /etc/systemd/network/ethernet.network <<END
[Match]
Name=e*
[Network]
Address=10.0.2.15/24
LinkLocalAddressing=no
END
systemd-machine-id-setup

for account in admin:1500 viewer:1501 u200{1,2,3,4,5}; do
  useradd --create-home --shell /bin/bash --password '*' --uid "${account#*[:u]}" "${account%:*}"
done
write /etc/sudoers.d/admin <<<'admin ALL=(root) NOPASSWD: /usr/bin/kill, /bin/kill'
write /etc/ssh/sshd_config.d/test.conf <<END
AuthorizedKeysFile /etc/ssh/authorized_keys .ssh/authorized_keys
PasswordAuthentication no
MaxSessions 100
LoginGraceTime 0
END
sed -i '/pam_motd\|pam_mail/d' /etc/pam.d/sshd

write /etc/slurm/slurm.conf <<END
ClusterName=vm
SlurmctldHost=n01(127.0.0.1)
SlurmUser=slurm
StateSaveLocation=/var/lib/slurm/slurmctld
SlurmdSpoolDir=/var/lib/slurm/slurmd
SlurmctldPidFile=/run/slurmctld.pid
SlurmdPidFile=/run/slurmd.pid
SlurmdParameters=config_overrides
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU_Memory
DefMemPerCPU=100
SchedulerParameters=batch_sched_delay=0,sched_interval=2,sched_min_interval=0
SchedulerType=sched/builtin
MessageTimeout=60
BatchStartTimeout=300
ReturnToService=2
KillWait=1
MailProg=/bin/true
ProctrackType=proctrack/cgroup
TaskPlugin=task/cgroup
PrologFlags=Contain
NodeName=n01 NodeAddr=127.0.0.1 CPUs=2 RealMemory=1000
PartitionName=batch Nodes=ALL Default=YES OverSubscribe=FORCE:4
END
write /etc/slurm/cgroup.conf <<END
CgroupPlugin=cgroup/v2
ConstrainCores=yes
ConstrainRAMSpace=yes
ConstrainSwapSpace=yes
END

write /etc/docker/daemon.json <<<'{ "bridge": "none", "iptables": false, "ip6tables": false }'
ln -s /opt/conda/bin/{apptainer,node} /usr/local/bin/
mkdir -p /opt/busybox/{bin,dev,etc,proc,run,sys,tmp,var/tmp}
touch /opt/busybox/etc/{passwd,group,hosts,hostname,resolv.conf}
ln -s /proc/mounts /opt/busybox/etc/mtab
cp /bin/busybox /opt/busybox/bin/
chroot /opt/busybox /bin/busybox --install -s /bin
tar -C /opt/busybox -cf /opt/busybox.tar .

# Under emulation on a busy machine, anything may take minutes.
for manager in system user; do
  write "/etc/systemd/$manager.conf.d/slow.conf" <<<$'[Manager]\nDefaultTimeoutStartSec=10min'
done
systemctl --root=/ enable systemd-networkd
# The tests that need these start them. Docker starts at the first use of its socket.
systemctl --root=/ disable docker.service containerd.service slurmctld slurmd munge
systemctl --root=/ mask {apt-daily,apt-daily-upgrade,dpkg-db-backup,e2scrub_all,fstrim,systemd-tmpfiles-clean}.timer \
  podman{,-restart,-clean-transient,-auto-update}.service podman-auto-update.timer podman.socket getty.target \
  modprobe@{dm_mod,efi_pstore,drm,configfs}.service sys-kernel-{config,debug,tracing}.mount dev-hugepages.mount \
  {e2scrub_reap,ldconfig,serial-getty@ttyS0,systemd-networkd-wait-online,systemd-journal-catalog-update}.service
rm -f /etc/cron.d/* /etc/cron.daily/* /etc/systemd/user/*.wants/podman*
