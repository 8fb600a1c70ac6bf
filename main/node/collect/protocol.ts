/**
 * The lines that cross a collector's channel. The console asks and the node answers, so a node does no work
 * that nobody will read, and a frame is known to be newer than its request.
 *
 * Node to console. In text marked *, `\` is `\\`, a newline is `\n`, and arguments are separated by `\0`.
 * ```
 * MARKER hello                 anything before it is a login banner
 * i KEY VALUE                  a fact: see `FACT_KEYS`; `mount`, `subuid` and `tool` repeat
 * MARKER ready                 requests may now be sent
 * MARKER begin N full|delta UPTIME
 * p PID STATE MAJFLT UTIME STIME VSIZE RSS PPID SESSION TTY FLAGS NICE THREADS START NAME*   from /proc/PID/stat
 * u PID STATE MAJFLT UTIME STIME VSIZE RSS      only these have changed
 * t PID TICKS                  it ran, and of these only UTIME + STIME may have changed
 * c PID TICKS                  CUTIME + CSTIME, the time of its finished children, where it is not 0
 * d PID UID SWAP_KB GID,GID… CGROUP*            from status and cgroup; `-` where not given
 * x PID                        it went away
 * f HANDLE VALUE<tab>VALUE…    a watched file changed: one value a key, or its first line; `-` if unreadable
 * s +|- FOLDER                 a user's slice has come or gone
 * l                            last in a quiet frame: a sleeper may have ended, so the next should `relist`
 * r PS_LINE                    on a node without /proc, in place of the above
 * MARKER end N
 * ```
 * Once a process's main thread has exited, a live thread gives its state, memory, owner, cgroup and arguments.
 *
 * Look-ups answer on stderr: see lookup-kinds.ts.
 *
 * Console to node:
 * ```
 * sample N full|delta|quiet|relist least|fast|slow PID… -PID…
 * slices PATTERN…              where to look for users' slices
 * watch HANDLE fast|shown|slow KEY,KEY…|- PATH     a ^KEY gives only the first word of its value
 * unwatch HANDLE
 * lookup KIND JOB ARGUMENT…
 * cancel JOB
 * ```
 * A full frame repeats every process and file, and replaces all that came before. A quiet one reads only the processes
 * that are new, have moved of late, or are named. A PID also gets a `d` line if that differs, as new and renamed ones
 * always do; a -PID is only read. Any file is read when first watched, and in slow and full samples; a `shown` file
 * in fast ones too, and a `fast` file in all.
 */
export const COLLECTOR_PURPOSE = 'collect';

export const FACT_KEYS = [
  'source', // proc or ps
  'hostname',
  'boot',
  'ticks',
  'page',
  'cores',
  'uid',
  'pid', // the collector's own shell
  'uidmin',
  'subuid', // a line of /etc/subuid
  'mount', // a cgroup, cgroup2 or proc line of /proc/self/mountinfo
  'tool', // squeue, slurmd, yarn, qstat, qhost, pbsnodes, condor_status or nvidia-smi is on the PATH
] as const;
export type FactKey = (typeof FACT_KEYS)[number];
