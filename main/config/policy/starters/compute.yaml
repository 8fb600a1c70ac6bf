# A starter policy for a compute cluster, where users belong only on the nodes of their jobs.
# After each edit, run: rackwarden policy check

# exempt:
#   groups: [hpcadmin]
#   where:
#     - user:backup origin:cron

enforcement:
  # In shadow, rules only record what they would do. Change it to enforce once that looks right.
  mode: shadow
  # The first rule that matches decides.
  rules:
    # Key agents outlive the login that started them. Nobody needs to hear of it.
    - { name: agents, where: 'name:ssh-agent,gpg-agent,dirmngr', action: reap, silent: true }
    # What a finished job has left behind.
    - { name: leftovers, where: reason:job-ended, action: reap }
    # A forgotten VS Code, JetBrains or Jupyter server, with all that runs under it.
    - { name: editors, where: origin:editor age>8h, action: warn, deadline: 30m }
    # Real work without a job takes cores from those who queued.
    - { name: busy, where: cpu>50 age>30m, action: warn, deadline: 15m }
    # Work beside its owner's job, as through ssh, is not rogue. Hold it to one core; the job is not touched.
    - {
        name: outside-job,
        where: flag:outside-job-limits,
        action: limit,
        limit: { cpuPercent: 100, for: 1h },
      }
    # A job that uses almost none of its cores.
    - { name: idle-jobs, where: flag:idle, for: 1h, action: notify }
