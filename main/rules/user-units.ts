import type { Judgement } from '../../shared/verdict';
import { memoised } from '../base/memoise';
import { parentOf } from '../node/model/ancestry';
import type { NodeSnapshot, Process } from '../node/model/snapshot';
import { mayBeReaped } from './exempt-relatives';
import { programOf } from './programs';

const IN_USERS_SYSTEMD = /^(.*?\/user@\d+\.service\/)(?:[^/]+\.slice\/)*([^/]+)/;

interface Place {
  /** The cgroup of the user's systemd. */
  manager: string;
  unit: string;
}

/**
 * A user's systemd stops all its units when it ends, and a whole service when that one's main process ends. This puts a
 * caution on each process whose end would thus end one that must be spared.
 */
export function cautionUserUnits(
  { processes }: NodeSnapshot,
  suspects: Iterable<Process>,
  judgements: Map<Process, Judgement>,
): void {
  const placeIn = memoised((cgroup: string): Place | null => {
    const [, manager, unit] = IN_USERS_SYSTEMD.exec(cgroup) ?? [];
    return manager === undefined || unit === undefined ? null : { manager, unit };
  });
  const placeOf = (process: Process | undefined): Place | null =>
    process?.cgroup ? placeIn(process.cgroup) : null;
  const isManager = (process: Process | undefined): boolean =>
    process?.name === 'systemd' && process.ppid === 1 && placeOf(process)?.unit === 'init.scope';
  const mayStopOthers = [...suspects].filter((process) => {
    if (isManager(process)) return true;
    return placeOf(process)?.unit.endsWith('.service') && isManager(parentOf(processes, process));
  });
  if (mayStopOthers.length === 0) return;

  const sparedIn = new Map<string, Process>();
  for (const [process, given] of judgements) {
    const place = placeOf(process);
    const isSpared = given.caution !== undefined || !(mayBeReaped(given) || given.reason === 'protected');
    if (!place || !isSpared || place.unit === 'init.scope') continue;
    sparedIn.set(place.manager, process);
    // Or a service that keeps forking would always have a newborn to hide behind.
    if (given.reason !== 'awaiting-evidence') sparedIn.set(place.manager + place.unit, process);
  }

  for (const process of mayStopOthers) {
    const [place, given] = [placeOf(process), judgements.get(process)];
    if (!place || !given || !mayBeReaped(given) || given.caution !== undefined) continue;
    const spared = sparedIn.get(isManager(process) ? place.manager : place.manager + place.unit);
    if (!spared) continue;
    const stops = isManager(process) ? "stops all of its user's units" : `may stop ${place.unit}`;
    const caution = `Its end ${stops}, and so ${programOf(spared)} (PID ${spared.pid}), which is to be spared`;
    judgements.set(process, { ...given, caution });
  }
}
