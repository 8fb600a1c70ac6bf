# A starter policy for a GPU lab, where a forgotten process can hold a whole card.
# After each edit, run: rackwarden policy check

# Without a scheduler, book the machines here, or everyone on them is a rogue:
# scheduler: none
# reservations:
#   - { user: alice, hosts: 'gpu[01-02]', until: 2030-01-31 }

enforcement:
  # In shadow, rules only record what they would do. Change it to enforce once that looks right.
  mode: shadow
  # The first rule that matches decides.
  rules:
    # What a finished job has left behind, which often still holds GPU memory.
    - { name: leftovers, where: reason:job-ended, action: reap }
    # On a GPU with no allocation. The owner gets time to save a checkpoint.
    - { name: unbooked-gpu, where: gpus>0 age>5m, action: warn, deadline: 30m }
    # A forgotten editor or notebook server, with its kernels.
    - { name: editors, where: origin:editor age>8h, action: warn, deadline: 30m }
    # On a GPU that was granted to someone else's job.
    - { name: foreign-gpu, where: flag:foreign-gpu, action: notify }
    # A job that leaves its GPUs idle.
    - { name: idle-gpus, where: flag:idle-gpus, for: 30m, action: notify }
