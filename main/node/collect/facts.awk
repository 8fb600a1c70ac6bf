function fact(key, value) { print "i " key " " value }

function first_line(file, key,    line) {
  if ((getline line < file) > 0) fact(key, line)
}

function keyed(file, name, key) {
  while ((getline < file) > 0) if ($1 == name) { fact(key, $2); return }
}

BEGIN {
  first_line("/proc/sys/kernel/hostname", "hostname")
  first_line("/proc/sys/kernel/random/boot_id", "boot")
  keyed("/proc/self/status", "Uid:", "uid")
  keyed("/etc/login.defs", "UID_MIN", "uidmin")
  while ((getline < "/proc/self/smaps") > 0) if ($1 == "KernelPageSize:") { fact("page", $2 * 1024); break }
  while ((getline < "/proc/stat") > 0 && /^cpu/) if ($1 != "cpu") cores++
  fact("cores", cores)
  while ((getline < "/etc/subuid") > 0) fact("subuid", $0)
  while ((getline < "/proc/self/mountinfo") > 0) if (/ - (cgroup2?|proc) /) fact("mount", $0)
}
