import { listFigures, PROCESS_FIGURES, type ProcessFigures } from '../../../shared/figures';
import type { Process } from './snapshot';

const FIGURES = listFigures(PROCESS_FIGURES).map(({ name }) => name);

export function figuresOf(process: Process): ProcessFigures {
  const figures: Partial<Record<keyof ProcessFigures, number | null>> = {};
  for (const name of FIGURES) figures[name] = process[name];
  return figures as ProcessFigures;
}

/** A copy that stands alone, and can cross to another thread. */
export function plainProcess(process: Process): Process {
  const {
    pid,
    startTicks,
    startSeconds,
    firstSeenAt,
    inspectedIn,
    ppid,
    session,
    tty,
    name,
    state,
    kernelThread,
  } = process;
  const { nice, uid, gids, executable, args, cgroup, cgroups, container, gpus } = process;
  return {
    pid,
    startTicks,
    startSeconds,
    firstSeenAt,
    inspectedIn,
    ppid,
    session,
    tty,
    name,
    state,
    kernelThread,
    nice,
    uid,
    gids,
    executable,
    args,
    cgroup,
    cgroups,
    container,
    gpus,
    ...figuresOf(process),
    ...(process.lastedSeconds === undefined ? null : { lastedSeconds: process.lastedSeconds }),
  };
}
