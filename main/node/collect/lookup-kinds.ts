/**
 * Look-ups that can block run beside the sampler, and answer on stderr in lines short enough to be atomic:
 * ```
 * MARKER KIND JOB TEXT         one line of a look-up's answer
 * MARKER done JOB STATUS
 * ```
 * | KIND        | Arguments | TEXT                                                         |
 * | ----------- | --------- | ------------------------------------------------------------ |
 * | `args`      | PIDs      | `PID START LAST ARGS*`, in pieces; LAST is 1 on the last one |
 * | `users`     | uids      | `UID NAME`, for those that have one; a name may be given too |
 * | `groups`    | gids      | `GID NAME`, likewise                                         |
 * | `listed`    | KIND:NAME | `INDEX ID NAME`, for each user, group or program that exists |
 * | `gpus`      |           | `gpu INDEX, UUID, PERCENT` and `app PID, UUID, MIB`          |
 * | `disks`     |           | `ID BLOCK_SIZE BLOCKS FREE AVAILABLE INODES FREE PATH`       |
 * | `io`        | files     | `FILE:LINE`, for the uptime and each count of disk traffic   |
 * | `waits`     | PIDs      | `PID FUNCTION`, from wchan                                   |
 * | `privilege` |           | `root`, `sudo` or `none`                                     |
 * | `consoles`  | uids      | `UID`, for those that may kill as root with no password      |
 * | `docker`    | UID, ids  | `ID NAMES "OWNER" "USER"` with tabs between, or `refused`    |
 * | `starters`  | PIDs      | `PID NAME`, for those that descend from someone's login      |
 */
export type LookupKind =
  | 'args'
  | 'users'
  | 'groups'
  | 'listed'
  | 'gpus'
  | 'disks'
  | 'io'
  | 'waits'
  | 'privilege'
  | 'consoles'
  | 'docker'
  | 'starters';
