# A starter policy for login nodes, where heavy users are told, then slowed down, and their work is not ended.
# After each edit, run: rackwarden policy check

loginNodes:
  # Users need no job on these nodes.
  hosts: 'login[1-2]'
  # What one user may use on one of them; 100 is one core.
  cpuPercent: 400
  memory: 16GiB
  # How long they may be over that before it counts as an offence.
  for: 10m
  # Compilers and file transfers do not count.
  uncounted: [cc1, cc1plus, f951, ld, make, rsync, scp, sftp-server, tar]

enforcement:
  # In shadow, steps only record what they would do. Change it to enforce once that looks right.
  mode: shadow
  escalation:
    # A user goes back one step after this long without an offence.
    fade: 3h
    # Each offence is one step. To end the work after the last limit, add: { warn: 15m }
    steps:
      - notify
      - { limit: 80%, for: 30m }
      - { limit: 50%, for: 1h }
      - { limit: 30%, for: 2h }
